/* Reads one counter, measured or derived, from the series of its inputs. This is where values are
 * aggregated, for graphs, trees, reports and exports alike.
 *
 * It lives between one drt_session_begin() and its end, on the session's thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/session/series.h"

typedef struct DrtCounterReader DrtCounterReader;

DrtCounterReader *drt_counter_reader_new(const DrtCounters *counters, DrtSession *session,
                                         uint32_t counter);
void drt_counter_reader_free(DrtCounterReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtCounterReader, drt_counter_reader_free)

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    double value;
} DrtSample;

/* A derived counter has a sample for each of its slowest input's. Reading returns how many it
 * filled in, from index `first`. */
uint64_t drt_counter_reader_find(DrtCounterReader *self, int64_t time_ns);
uint32_t drt_counter_reader_read(DrtCounterReader *self, uint64_t first, uint32_t count,
                                 DrtSample *samples);

/* A range in equal parts. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t count;
} DrtTimeParts;

DrtTimeParts drt_time_parts_make(int64_t start_ns, int64_t end_ns, uint32_t count);

/* Without overflow: the range is under 2^58 ns, and both remainder and part are under 2^32. */
static inline int64_t drt_time_parts_get_edge(const DrtTimeParts *self, uint32_t part)
{
    const uint64_t span_ns = self->end_ns - self->start_ns;
    return self->start_ns +
           (int64_t)(span_ns / self->count * part + span_ns % self->count * part / self->count);
}

/* A summary for each of `count` equal parts of the range; exact if there is one. Those of a derived
 * counter have only a mean: see extremes.h. */
void drt_counter_reader_summarise(DrtCounterReader *self, int64_t start_ns, int64_t end_ns,
                                  uint32_t count, DrtCounterSummary *summaries);

/* A streaming counter's value for some work: none unless samples cover it and are shorter. */
double drt_counter_reader_attribute(DrtCounterReader *self, int64_t start_ns, int64_t end_ns);

/* A discrete counter's total, or a streaming one's value while the GPU worked on the frame. */
double drt_counter_reader_get_frame(DrtCounterReader *self, const DrtFrame *frame);

/* Of a discrete counter, over the executions of a pass. A derived one has only a mean. */
DrtCounterSummary drt_counter_reader_get_pass(DrtCounterReader *self, uint32_t pass);

/* Of one sample; NaN if they cannot be put together. */
double drt_sample_total_get_mean(const DrtSampleTotal *total, DrtAggregation aggregation);

/* NULL for a derived counter. */
const DrtStoredCounter *drt_counters_get_stored(const DrtCounters *self, uint32_t counter);
