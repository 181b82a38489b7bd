/* The sockets that agents connect to: one with a random abstract name, which crosses containers'
 * file systems, and one in a private folder, which crosses network namespaces.
 *
 * One thread at a time. */
#pragma once

#include <glib.h>
#include <sys/socket.h>

#define DRT_LISTENER_SOCKETS 2

typedef struct DrtListener DrtListener;

DrtListener *drt_listener_new(GError **error);
/* Instead, one socket that dormant agents look for: those of processes with this name, or with an
 * empty one, all. */
DrtListener *drt_listener_new_waiting(const char *process_name, GError **error);
void drt_listener_free(DrtListener *self);

/* Adds the sockets' addresses, in the manner of g_environ_setenv(). */
GStrv drt_listener_announce(const DrtListener *self, GStrv environment);

/* To wait on. */
int drt_listener_get_fd(const DrtListener *self, int index);

/* The next connection, which does not block, and who made it; -1 if none waits. Anyone on the
 * machine can reach the abstract socket, so check the user. */
int drt_listener_accept(DrtListener *self, struct ucred *peer);
