/* The agent's main thread, and the life of the process's connection.
 *
 * The thread runs while there is a stream. It looks at the streams every few milliseconds while
 * they are in use, so that the program's threads need no system call to wake it, and sleeps
 * without a timeout once they are not. It takes none of the program's signals. At exit it sends
 * what is left; a forked child starts afresh.
 *
 * Any thread. */
#pragma once

#include "engine/agent/include/drawtime.h"
#include "engine/agent/stream.h"

bool drt_worker_add(DrtStream *stream, const DrtStreamInfo *info);
void drt_worker_remove(DrtStream *stream);
void drt_worker_wake(void);
/* Whether the process is ending, and the worker sends the last that it will. */
bool drt_worker_is_exiting(void);

/* Does one round of the worker's work on the calling thread. */
void drt_worker_flush(DrtStream *stream);
void drt_worker_set_log(DrtStream *stream, DrawtimeLogCallback log, void *data);
