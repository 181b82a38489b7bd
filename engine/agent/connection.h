/* The process's socket to the recorder. It never blocks: what the socket will not take yet waits
 * in a buffer, and the caller drops work while that is too full. Without a recorder, or after it
 * has gone, sending does nothing.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/packet.h"
#include "engine/agent/socket.h"
#include "engine/wire/attach.h"
#include "engine/wire/settings.h"

#include <poll.h>
#include <sys/types.h>

typedef struct {
    int fd; /* -1 without a recorder */
    DrtBytes out;
    size_t sent_bytes;     /* of `out` */
    size_t replayed_bytes; /* of definitions for a late recorder, until it has caught up */
    DrtBytes in;
    ino_t shelved_inode; /* of the socket, once it has been shelved */
} DrtConnection;

/* Connects to the recorder named in the environment, or else to one that waits for this process,
 * and says hello. */
void drt_connection_open(DrtConnection *connection);
void drt_connection_say_hello(DrtConnection *connection);
void drt_connection_close(DrtConnection *connection);
/* Says why, as far as the socket takes it, and closes. */
void drt_connection_refuse(DrtConnection *connection, DrtRefusal reason);

/* While a program has no device, it may close all descriptors and use their numbers again. So the
 * connection is shelved when the last stream ends, and forgotten if it is not found as it was. */
void drt_connection_shelve(DrtConnection *connection);
void drt_connection_unshelve(DrtConnection *connection);

void drt_connection_send(DrtConnection *connection, const DrtPacket *packet);
/* Writes what the socket takes. */
void drt_connection_flush(DrtConnection *connection);
/* The next whole message, until the next call; or NULL. It is one for an agent, and valid,
 * since anything else closes the connection. */
const DrtMessageHeader *drt_connection_receive(DrtConnection *connection);
/* Sleeps until a message comes, or the socket takes more of what is waiting. */
void drt_connection_wait(const DrtConnection *connection, int timeout_ms);

static inline bool drt_connection_is_open(const DrtConnection *connection)
{
    return connection->fd >= 0;
}

static inline size_t drt_connection_backlog_bytes(const DrtConnection *connection)
{
    return connection->out.count - connection->sent_bytes;
}

static inline struct pollfd drt_connection_get_poll(const DrtConnection *connection)
{
    return (struct pollfd){connection->fd,
                           POLLIN | (drt_connection_backlog_bytes(connection) ? POLLOUT : 0)};
}
