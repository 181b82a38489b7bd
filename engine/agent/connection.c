#include "engine/agent/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Asked for; the kernel grants what it allows. */
#define SOCKET_BUFFER_BYTES (4 << 20)

static int connect_to(const char *name, bool is_abstract)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = name ? strlen(name) : 0;
    if (!length || length >= sizeof address.sun_path)
        return -1;
    memcpy(address.sun_path + is_abstract, name, length);

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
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

bool drt_connection_receive(DrtConnection *connection, DrtSettingMessage *setting)
{
    while (connection->received_bytes < sizeof connection->in) {
        if (!drt_connection_is_open(connection))
            return false;
        ssize_t received =
            recv(connection->fd, (char *)&connection->in + connection->received_bytes,
                 sizeof connection->in - connection->received_bytes, 0);
        if (received < 0 && (errno == EAGAIN || errno == EINTR))
            return false;
        if (received <= 0)
            drt_connection_close(connection);
        else
            connection->received_bytes += received;
    }

    connection->received_bytes = 0;
    *setting = connection->in.body;
    if (connection->in.header.type == DRT_MESSAGE_SETTING &&
        connection->in.header.size_bytes == sizeof connection->in &&
        drt_setting_is_valid(setting->setting, setting->value))
        return true;
    drt_connection_close(connection);
    return false;
}

bool drt_connection_wait(int fd, bool has_backlog, int wake_fd, int timeout_ms)
{
    struct pollfd fds[] = {{fd, POLLIN | (has_backlog ? POLLOUT : 0)}, {wake_fd, POLLIN}};
    return poll(fds, DRT_COUNT(fds), timeout_ms) > 0 && fds[1].revents;
}
