#include "engine/agent/connection.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A buffer that grew past this, for a replay or a stalled recorder, is given back once empty. */
#define KEPT_BUFFER_BYTES (16 << 20)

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
    connection->fd = drt_socket_connect(secure_getenv(DRT_ENV_SOCKET), true);
    if (connection->fd < 0)
        connection->fd = drt_socket_connect(secure_getenv(DRT_ENV_SOCKET_PATH), false);
    bool is_launched = connection->fd >= 0;
    if (!is_launched) {
        char name[256];
        get_process_name(name, sizeof name);
        connection->fd = drt_socket_connect_to_waiter(name);
    }
    drt_connection_say_hello(connection);
    if (!is_launched && drt_connection_is_open(connection)) {
        drt_connection_flush(connection);
        drt_connection_wait(connection, DRT_WAITER_PATIENCE_MS);
    }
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

void drt_connection_refuse(DrtConnection *connection, DrtRefusal reason)
{
    DrtRefusalMessage refusal = {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, reason};
    drt_connection_send(connection, &(DrtPacket){DRT_MESSAGE_REFUSAL, DRT_BODY(refusal)});
    drt_connection_flush(connection);
    drt_connection_close(connection);
}

static ino_t read_inode(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

void drt_connection_shelve(DrtConnection *connection)
{
    connection->shelved_inode = read_inode(connection->fd);
}

void drt_connection_unshelve(DrtConnection *connection)
{
    if (connection->shelved_inode && connection->shelved_inode != read_inode(connection->fd)) {
        connection->fd = -1;
        drt_connection_close(connection);
    }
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
    if (!backlog_bytes) {
        connection->replayed_bytes = 0;
        if (out->capacity > KEPT_BUFFER_BYTES)
            drt_array_finish(out);
    }
}

static size_t get_wanted_bytes(const DrtBytes *in)
{
    return in->count < sizeof(DrtMessageHeader) ? sizeof(DrtMessageHeader)
                                                : ((const DrtMessageHeader *)in->at)->size_bytes;
}

static bool is_valid_picture(const DrtMessageHeader *header, bool is_whole)
{
    const uint32_t most = DRT_MAX_PICTURE_SIDE;
    if (header->size_bytes < drt_picture_get_message_bytes(1, 1) ||
        header->size_bytes > drt_picture_get_message_bytes(most, most))
        return false;
    const DrtPictureMessage *picture = (const void *)(header + 1);
    return !is_whole ||
           (picture->width <= most && picture->height <= most &&
            header->size_bytes == drt_picture_get_message_bytes(picture->width, picture->height));
}

static bool is_valid(const DrtMessageHeader *header, bool is_whole)
{
    const DrtSettingMessage *setting = (const void *)(header + 1);
    size_t size_bytes = header->size_bytes - sizeof *header;
    if (header->type == DRT_MESSAGE_TAKE_DETAIL || header->type == DRT_MESSAGE_YIELD)
        return size_bytes == 0;
    if (header->type == DRT_MESSAGE_PICTURE)
        return is_valid_picture(header, is_whole);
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
        if (!is_valid(header, is_whole)) {
            drt_connection_refuse(connection, DRT_REFUSED_NONSENSE);
        } else if (is_whole) {
            in->count = 0;
            return header;
        }
    }
    drt_connection_close(connection);
    return NULL;
}

void drt_connection_wait(const DrtConnection *connection, int timeout_ms)
{
    struct pollfd socket = drt_connection_get_poll(connection);
    poll(&socket, 1, timeout_ms);
}
