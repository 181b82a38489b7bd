/* One pipeline: its cost and making, its state, its shaders, and the driver's statistics.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/pipeline-counters.h"
#include "engine/analysis/pipelines.h"
#include "ui/pane.h"

#define DRT_TYPE_PIPELINE_PANE (drt_pipeline_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtPipelinePane, drt_pipeline_pane, DRT, PIPELINE_PANE, DrtPane)

/* The pipeline is one of the list, or NULL for none. The counters may be NULL. */
void drt_pipeline_pane_show(DrtPipelinePane *self, DrtPipelines *pipelines,
                            const DrtPipeline *pipeline, DrtPipelineCounters *counters);

/* Leads to its longest run, if it was timed. */
void drt_pipeline_pane_go_to_run(DrtPipelinePane *self);

/* Shows the code, and finds the text in it. */
void drt_pipeline_pane_find(DrtPipelinePane *self, const char *text);
/* Opens the bar for that, if the code is on show. */
gboolean drt_pipeline_pane_search(DrtPipelinePane *self);
