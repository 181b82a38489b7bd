/* The process's socket to the recorder. It never blocks: what the socket will not take yet waits
 * in a buffer, and the caller drops work while that is too full. Without a recorder, or after it
 * has gone, sending does nothing.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/packet.h"
#include "engine/wire/settings.h"

typedef struct {
    int fd; /* -1 without a recorder */
    DrtBytes out;
    size_t sent_bytes; /* of `out` */
    DrtBytes in;
} DrtConnection;

/* Moves a new descriptor past the standard three. A program that was started without those would
 * otherwise print into it. Passes -1 on. */
int drt_fd_move_past_standard(int fd);

/* Connects to the recorder named in the environment, if there is one, and says hello. */
void drt_connection_open(DrtConnection *connection);
void drt_connection_say_hello(DrtConnection *connection);
void drt_connection_close(DrtConnection *connection);

void drt_connection_send(DrtConnection *connection, const DrtPacket *packet);
/* Writes what the socket takes. */
void drt_connection_flush(DrtConnection *connection);
/* The next whole message, until the next call; or NULL. It is a valid setting or a choice of
 * counters, since anything else closes the connection. */
const DrtMessageHeader *drt_connection_receive(DrtConnection *connection);
/* Sleeps until the socket or wake_fd, if not -1, needs attention. A timeout of -1 is none.
 * Returns whether wake_fd does. */
bool drt_connection_wait(int fd, bool has_backlog, int wake_fd, int timeout_ms);

static inline bool drt_connection_is_open(const DrtConnection *connection)
{
    return connection->fd >= 0;
}

static inline size_t drt_connection_backlog_bytes(const DrtConnection *connection)
{
    return connection->out.count - connection->sent_bytes;
}
