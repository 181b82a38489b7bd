/* Reads a counter's values over time: a streaming counter's samples, or a discrete one's totals for
 * frames. Every 16 entries of a level of its pyramid make one of the next, so a range of any length
 * is summed from a few of them.
 *
 * It lives between one drt_session_begin() and its end, on the session's thread. */
#pragma once

#include "engine/session/session.h"

#include <math.h>

/* Discrete counters keep the agent's numbers, and streaming ones follow. */
#define DRT_PIXELS_NUMBER 0 /* the area of the passes, as if it were a counter */
#define DRT_FIRST_STREAMING_NUMBER (DRT_MAX_COUNTERS + 1)

/* Some samples summed up. One that a range cuts counts in part. */
typedef struct {
    double min;
    double max;
    double samples;
    double sum;
    double elapsed_ns; /* that the samples cover; of frames, their GPU time */
    double area;       /* each value times its elapsed_ns */
} DrtSampleTotal;

#define DRT_NO_SAMPLES ((DrtSampleTotal){NAN, NAN})

static inline DrtSampleTotal drt_sample_total_of(double value, double elapsed_ns)
{
    return (DrtSampleTotal){value, value, 1, value, elapsed_ns, value * elapsed_ns};
}

static inline void drt_sample_total_add(DrtSampleTotal *self, const DrtSampleTotal *other,
                                        double share)
{
    if (!other->samples)
        return;
    self->min = self->min < other->min ? self->min : other->min;
    self->max = self->max > other->max ? self->max : other->max;
    self->samples += other->samples * share;
    self->sum += other->sum * share;
    self->elapsed_ns += other->elapsed_ns * share;
    self->area += other->area * share;
}

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    DrtSampleTotal total;
} DrtSeriesEntry;

typedef struct DrtSeries DrtSeries;

DrtSeries *drt_series_open(DrtSession *session, uint32_t stream, uint32_t number);
void drt_series_free(DrtSeries *self);

/* Indices count the samples that were not trimmed. Until the next call; NULL past the last sample,
 * or after a fault. */
const DrtSeriesEntry *drt_series_get_sample(DrtSeries *self, uint64_t index);

/* The index of the first sample that ends after the time, or the number of samples. */
uint64_t drt_series_find(DrtSeries *self, int64_t time_ns);

/* Exact at a resolution of 0. Otherwise a run of samples that is no longer than the resolution
 * counts whole where its middle is, and is not read. */
DrtSampleTotal drt_series_sum(DrtSeries *self, int64_t start_ns, int64_t end_ns,
                              int64_t resolution_ns);
