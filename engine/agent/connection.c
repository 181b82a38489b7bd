#include "engine/agent/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Asked for; the kernel grants what it allows. */
#define SOCKET_BUFFER_BYTES (4 << 20)

int drt_fd_move_past_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

static int connect_to(const char *name, bool is_abstract)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = name ? strlen(name) : 0;
    if (!length || length >= sizeof address.sun_path)
        return -1;
    memcpy(address.sun_path + is_abstract, name, length);

    int fd =
        drt_fd_move_past_standard(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (fd < 0)
        return -1;
    struct ucred peer;
    socklen_t peer_bytes = sizeof peer;
    if (connect(fd, (struct sockaddr *)&address,
                offsetof(struct sockaddr_un, sun_path) + length + 1) ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) || peer.uid != geteuid()) {
        close(fd);
        return -1;
    }
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    return fd;
}

/* The kernel's name for the process is the game's under Wine, but is cut at 15 bytes. */
static void get_process_name(char *name, size_t size_bytes)
{
    FILE *file = fopen("/proc/self/comm", "re");
    if (!file || !fgets(name, size_bytes, file))
        name[0] = '\0';
    if (file)
        fclose(file);
    name[strcspn(name, "\n")] = '\0';
    if (!strncmp(program_invocation_short_name, name, strlen(name)))
        snprintf(name, size_bytes, "%s", program_invocation_short_name);
}

void drt_connection_open(DrtConnection *connection)
{
    const char *abstract_name = secure_getenv(DRT_ENV_SOCKET);
    const char *path = secure_getenv(DRT_ENV_SOCKET_PATH);
    connection->fd = connect_to(abstract_name, true);
    if (connection->fd < 0)
        connection->fd = connect_to(path, false);
    drt_connection_say_hello(connection);
}

void drt_connection_say_hello(DrtConnection *connection)
{
    char name[256];
    get_process_name(name, sizeof name);
    DrtHelloMessage hello = {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, getpid(), sizeof(void *) * 8};
    drt_connection_send(connection,
                        &(DrtPacket){DRT_MESSAGE_HELLO, DRT_BODY(hello), .texts = {name}});
}

void drt_connection_close(DrtConnection *connection)
{
    if (drt_connection_is_open(connection))
        close(connection->fd);
    drt_array_finish(&connection->out);
    drt_array_finish(&connection->in);
    *connection = (DrtConnection){.fd = -1};
}

void drt_connection_send(DrtConnection *connection, const DrtPacket *packet)
{
    /* A missing definition would make later messages wrong, so it is all or nothing. */
    if (drt_connection_is_open(connection) && !drt_packet_append(&connection->out, packet))
        drt_connection_close(connection);
}

void drt_connection_flush(DrtConnection *connection)
{
    DrtBytes *out = &connection->out;
    while (drt_connection_backlog_bytes(connection)) {
        ssize_t sent = send(connection->fd, out->at + connection->sent_bytes,
                            drt_connection_backlog_bytes(connection), MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN)
            break;
        if (sent < 0 && errno != EINTR) {
            drt_connection_close(connection);
            return;
        }
        connection->sent_bytes += DRT_MAX(sent, 0);
    }

    size_t backlog_bytes = drt_connection_backlog_bytes(connection);
    if (connection->sent_bytes > backlog_bytes) {
        memmove(out->at, out->at + connection->sent_bytes, backlog_bytes);
        out->count = backlog_bytes;
        connection->sent_bytes = 0;
    }
}

static size_t get_wanted_bytes(const DrtBytes *in)
{
    return in->count < sizeof(DrtMessageHeader) ? sizeof(DrtMessageHeader)
                                                : ((const DrtMessageHeader *)in->at)->size_bytes;
}

static bool is_valid(const DrtMessageHeader *header, bool is_whole)
{
    const DrtSettingMessage *setting = (const void *)(header + 1);
    size_t size_bytes = header->size_bytes - sizeof *header;
    if (header->type == DRT_MESSAGE_SETTING)
        return size_bytes == sizeof *setting &&
               (!is_whole || drt_setting_is_valid(setting->setting, setting->value));
    return header->type == DRT_MESSAGE_CHOOSE_COUNTERS && size_bytes > 0 &&
           size_bytes <= DRT_MAX_CHOICE_BYTES && (!is_whole || memchr(header + 1, 0, size_bytes));
}

const DrtMessageHeader *drt_connection_receive(DrtConnection *connection)
{
    DrtBytes *in = &connection->in;
    while (drt_connection_is_open(connection)) {
        size_t missing_bytes = get_wanted_bytes(in) - in->count;
        char *room = drt_array_add(in, missing_bytes);
        if (!room)
            break;
        ssize_t received = recv(connection->fd, room, missing_bytes, 0);
        in->count -= missing_bytes - DRT_MAX(received, 0);
        if (received < 0 && (errno == EAGAIN || errno == EINTR))
            return NULL;
        if (received <= 0)
            break;
        if (in->count < sizeof(DrtMessageHeader))
            continue;

        const DrtMessageHeader *header = (const DrtMessageHeader *)in->at;
        bool is_whole = in->count == header->size_bytes;
        if (!is_valid(header, is_whole))
            break;
        if (is_whole) {
            in->count = 0;
            return header;
        }
    }
    drt_connection_close(connection);
    return NULL;
}

bool drt_connection_wait(int fd, bool has_backlog, int wake_fd, int timeout_ms)
{
    struct pollfd fds[] = {{fd, POLLIN | (has_backlog ? POLLOUT : 0)}, {wake_fd, POLLIN}};
    return poll(fds, DRT_COUNT(fds), timeout_ms) > 0 && fds[1].revents;
}
