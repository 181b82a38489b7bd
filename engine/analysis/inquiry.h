/* What the search for hitches and findings works with.
 *
 * It lives between one drt_session_begin() and its end, on the session's thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/saying.h"
#include "engine/analysis/statistics.h"
#include "engine/session/names.h"

typedef struct {
    DrtSession *session;
    const DrtStream *stream;
    DrtNames *names;
    const DrtCounters *counters; /* or NULL */
    DrtSaying *saying;           /* all text goes in its pool */

    /* Kept by the search for hitches. */
    DrtFrameFilter filter;
    uint64_t events_read;
    uint64_t spans_read;
} DrtInquiry;

/* The index of a counter that has values, or DRT_NO_COUNTER. */
static inline uint32_t drt_inquiry_find_counter(const DrtInquiry *self, const char *id)
{
    const DrtCounters *counters = self->counters;
    uint32_t index = counters ? drt_catalogue_find_id(counters->catalogue, id) : DRT_NO_COUNTER;
    return index != DRT_NO_COUNTER && drt_counters_is_recorded(counters, index) ? index
                                                                                : DRT_NO_COUNTER;
}
