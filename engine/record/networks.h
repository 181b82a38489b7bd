/* The network namespaces of this user's sandboxes. An abstract socket is seen and reached only from
 * inside its own, so an agent in a sandbox without the network needs these. Any thread. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* An array with the pid of one process in each, but for our own. */
GArray *drt_list_other_networks(void);

/* A Unix socket inside the process's namespace, as from socket(). The kernel allows that to the
 * user who made the sandbox. */
int drt_network_open_socket(pid_t pid, int type);
gboolean drt_network_can_enter(pid_t pid);
