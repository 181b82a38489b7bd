/* The agent's Unix sockets. None blocks, is inherited, or has the number of a standard stream.
 *
 * Any thread. Each function that makes a descriptor returns -1 if it cannot. */
#pragma once

#include <stdbool.h>

/* Moves a new descriptor past the standard three. A program that was started without those would
 * otherwise print into it. Passes -1 on. */
int drt_fd_move_past_standard(int fd);

/* Only to a process of the same user. */
int drt_socket_connect(const char *name, bool is_abstract);
/* To a profiler that waits for a process of this name (engine/wire/attach.h). */
int drt_socket_connect_to_waiter(const char *process);

int drt_socket_listen(const char *abstract_name);
int drt_socket_accept(int listener);
bool drt_socket_is_same_user(int fd);
