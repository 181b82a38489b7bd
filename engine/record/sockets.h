/* Abstract Unix sockets, by which agents, recorders and triggers find each other. Anyone on the
 * machine can reach or make one, so every connection comes with its peer, to be checked. None of
 * the descriptors blocks. Any thread. */
#pragma once

#include <gio/gio.h>
#include <sys/socket.h>

GSocket *drt_listen_at(const char *address, GUnixSocketAddressType type, GError **error);

/* The names of those that listen, and begin like this. */
GStrv drt_list_sockets(const char *prefix);
/* The agents', in sandboxes without the network too: such a name begins with the pid of a process
 * that is in there. */
GStrv drt_list_agent_sockets(void);

/* Both give a descriptor, or -1 and errno. The peer's pid is 0 if it is out of our sight. */
int drt_connect_to(const char *name, struct ucred *peer);
int drt_accept(GSocket *socket, struct ucred *peer);
