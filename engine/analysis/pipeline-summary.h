/* One pipeline in words, alike in the window and the CLI: its cost, its making, its counters and
 * its shaders.
 *
 * A pure function: any thread. */
#pragma once

#include "engine/analysis/pipeline-counters.h"
#include "engine/analysis/pipeline-details.h"
#include "engine/analysis/pipelines.h"

#define DRT_SUMMARY_STAGES 24

/* An array of DrtFactGroup, translated. The counters may be NULL. Its text is in the pool. */
GArray *drt_pipeline_summarise(const DrtPipeline *pipeline, const DrtPipelineDetails *details,
                               const DrtPipelineCounters *counters, GStringChunk *pool);
