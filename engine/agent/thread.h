/* The agent's own threads, and what it needs to know of the program's. Any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t id;
    char name[16];
} DrtThreadIdentity;

/* It takes none of the program's signals. The name has at most 15 bytes. */
bool drt_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

/* Of the calling thread. The kernel is asked once, so a later name is not seen. */
const DrtThreadIdentity *drt_thread_get_identity(void);

/* Runs when the calling thread ends, or first of all when it calls exit(). The newest runs first.
 */
void drt_thread_call_at_end(void (*handler)(void *unused));
