/* The discrete counters of each pipeline, for a mean frame of a range.
 *
 * They come from a sample of the frames that timed pipelines. A derived counter is its formula of
 * its inputs' means, and its pixels are those of the passes that the pipeline drew in.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/frame-sample.h"

typedef struct {
    DrtCounters *counters;
    const uint32_t *columns; /* in the catalogue: the discrete counters that reports list */
    uint32_t column_count;
    DrtFrameSample sample;
} DrtPipelineCounters;

DrtPipelineCounters *drt_pipeline_counters_load(DrtSession *session, DrtCounters *counters,
                                                uint32_t first, uint32_t count, GError **error);
DrtPipelineCounters *drt_pipeline_counters_ref(DrtPipelineCounters *self);
void drt_pipeline_counters_unref(DrtPipelineCounters *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtPipelineCounters, drt_pipeline_counters_unref)

/* NaN is no value. */
double drt_pipeline_counters_get(const DrtPipelineCounters *self, uint32_t pipeline,
                                 uint32_t column);

static inline const DrtCounter *drt_pipeline_counters_get_counter(const DrtPipelineCounters *self,
                                                                  uint32_t column)
{
    return drt_catalogue_get(self->counters->catalogue, self->columns[column]);
}
