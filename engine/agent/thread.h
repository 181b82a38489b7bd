/* Starts the agent's own threads, which take none of the program's signals. Any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The name has at most 15 bytes. */
bool drt_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);
