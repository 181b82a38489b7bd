/* The thread traces of one recording: asks the driver for them (tracer.h), has them kept, tells
 * which frames they held up, and says why when none comes.
 *
 * The user's recorders take turns, since two programs of one name would write to the same file. A
 * file is taken if it was asked for or was seen being written; any other stays where it is, and a
 * note names it. One thread at a time, but for the first two functions. */
#pragma once

#include "engine/record/recorder.h"
#include "engine/record/sink.h"

/* The name of a device that does not open once the driver is set up for traces, or an empty one.
 * A helper tries it, which takes as long as opening a device. */
char *drt_tracing_find_refused_device(const DrtLaunch *launch, GCancellable *cancellable);
/* Sets the driver up if the launch wants traces, in the manner of g_environ_setenv(); or, if a
 * device is refused, gives that as the `obstacle`. With NULL for that device it finds out itself.
 */
GStrv drt_tracing_prepare(const DrtLaunch *launch, GStrv environment, const char *refused_device,
                          char **obstacle);

/* The sink is borrowed. The environment is a launched program's and the obstacle is from preparing
 * it; both may be NULL. */
DrtTracing *drt_tracing_new(DrtSink *sink, const DrtLaunch *launch, GStrv environment,
                            const char *obstacle);
/* Before any stream is added: the session's start. */
void drt_tracing_begin(DrtTracing *self, int64_t origin_ns);
/* Waits some seconds for a trace that is on its way, and keeps all that were found. */
void drt_tracing_close(DrtTracing *self);
void drt_tracing_free(DrtTracing *self);

void drt_tracing_add_stream(DrtTracing *self, uint32_t stream, const DrtStreamDescription *about);
/* For each frame, before it is written. `presented` counts from 1, and is 0 for start-up. */
gboolean drt_tracing_holds_up(DrtTracing *self, uint32_t stream, const DrtFrameMessage *frame,
                              uint32_t presented);

void drt_tracing_request(DrtTracing *self);
/* Call it often; at once again while it returns TRUE. */
gboolean drt_tracing_update(DrtTracing *self);
void drt_tracing_fill_status(const DrtTracing *self, DrtRecorderStatus *status);

/* For a launched program that ended before any work: why, if tracing may be the cause; or NULL. */
GError *drt_tracing_explain_exit(const DrtLaunch *launch, int exit_status);
