/* The counters of a whole recording: the user's request, the formulas in force, a meter for each
 * open stream, and the stable clocks. The recorder's thread. */
#pragma once

#include "engine/record/launch.h"
#include "engine/record/meter.h"

#define DRT_MAX_SAMPLED_STREAMS 32

/* The text that asks an agent for a request's counters, or NULL if it is too long. Any thread. */
char *drt_meters_dup_choice(const char *request, GError **error);

/* Adds to a launch's environment what its counters and stable clocks need, in the manner of
 * g_environ_setenv(). Frees it and returns NULL if the request is too long. Any thread. */
GStrv drt_meters_prepare(const DrtLaunch *launch, GStrv environment, GError **error);

/* The sink is borrowed. */
DrtMeters *drt_meters_new(DrtSink *sink, const DrtLaunch *launch);
/* Before any stream is started: the session's start, and the program's environment. */
void drt_meters_begin(DrtMeters *self, int64_t origin_ns, GStrv environment);
/* Gives the clocks back, and writes the last samples, waiting a little for those. */
void drt_meters_free(DrtMeters *self);

void drt_meters_add_stream(DrtMeters *self, uint32_t stream, const DrtStreamMessage *message,
                           const DrtStreamDescription *about);
DrtMeter *drt_meters_get(const DrtMeters *self, uint32_t stream);
/* At its first GPU work, so that a device that the program only looks at is left alone. */
void drt_meters_start_stream(DrtMeters *self, uint32_t stream);
/* drt_sink_end_samples() follows: at once, or when its last samples are written. */
void drt_meters_end_stream(DrtMeters *self, uint32_t stream);

/* Reads the user's formulas again. Returns the text for DRT_MESSAGE_CHOOSE_COUNTERS, or NULL if
 * the request is too long and nothing has changed. */
char *drt_meters_set_request(DrtMeters *self, const char *request);

/* Call it often: it writes what the samplers have found. */
void drt_meters_update(DrtMeters *self);

/* The most that any stream's latest plan has. */
uint32_t drt_meters_get_pass_count(const DrtMeters *self);
