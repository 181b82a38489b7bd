/* The counters' part of an export: which there are, and their values.
 *
 * Private to engine/formats. The session's thread, between its begin and its end. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/session/events.h"

/* The measured counters that have values or were chosen, then the derived ones that were chosen.
 * `samplings` has a bit for each DrtSampling wanted. Gives indices in the catalogue. */
GArray *drt_export_choose_counters(const DrtCounters *counters, unsigned samplings);

/* Discrete counters' values for stretches of events, as measured in the events' own frames. */
typedef struct DrtEventValues DrtEventValues;

DrtEventValues *drt_event_values_new(DrtSession *session, const DrtCounters *counters,
                                     const GArray *columns);
void drt_event_values_free(DrtEventValues *self);

#define DRT_EVENT_VALUES_ROWS 1024

/* For the cursor's events from `first`, and at most DRT_EVENT_VALUES_ROWS of them: so many values
 * for each column in turn, until the next call. */
const double *drt_event_values_read(DrtEventValues *self, const DrtEventCursor *cursor,
                                    uint32_t first);
