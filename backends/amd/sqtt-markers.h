/* The markers that a driver writes into an SQTT stream, a word at a time, through two registers:
 * command buffers, labels, barriers, draws and dispatches. They are timed as the command processor
 * comes to them, which is before their waves run.
 *
 * One thread at a time. */
#pragma once

#include "engine/session/wave-model.h"

typedef struct DrtSqttMarkers DrtSqttMarkers;

DrtSqttMarkers *drt_sqtt_markers_new(void);
void drt_sqtt_markers_free(DrtSqttMarkers *self);

/* Takes any token of the type DRT_TOKEN_REGISTER. */
void drt_sqtt_markers_add(DrtSqttMarkers *self, uint64_t token, int64_t time);

/* Words were lost, so it is not known where the next marker begins. */
void drt_sqtt_markers_stop(DrtSqttMarkers *self);

/* Ends what is still open, at that time at the earliest. Of DrtMarker; borrowed. */
const GArray *drt_sqtt_markers_close(DrtSqttMarkers *self, int64_t time);

/* Why some could not be read, as a translated sentence; or NULL. */
const char *drt_sqtt_markers_get_problem(const DrtSqttMarkers *self);
