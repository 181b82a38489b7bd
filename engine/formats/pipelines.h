/* Pipelines as text and as JSON, for the report and for `drawtime pipelines`.
 *
 * Pure functions, unless they take a session: then its thread. */
#pragma once

#include "engine/analysis/pipeline-summary.h"

#include <json-glib/json-glib.h>

typedef struct {
    const DrtPipelines *pipelines;
    const DrtPipelineCounters *counters; /* may be NULL */
    const uint32_t *chosen;              /* indices into the list, or NULL for its first */
    uint32_t count;
} DrtPipelineChoice;

void drt_pipelines_add_table(GString *out, const DrtPipelineChoice *choice);
void drt_pipeline_add_text(GString *out, const DrtPipeline *pipeline,
                           const DrtPipelineDetails *details, const DrtPipelineCounters *counters);

/* Adds the member "pipelines". Given a session, each has its details too; a fault in reading them
 * is left for drt_session_end(). */
void drt_pipelines_add_array(JsonBuilder *json, const DrtPipelineChoice *choice,
                             DrtSession *session);

/* Members that a pipeline and a compile both have. */
void drt_json_add_hash(JsonBuilder *json, const char *name, uint64_t hash);
void drt_json_add_made_as(JsonBuilder *json, DrtCompileKind kind);
void drt_json_add_cache_hit(JsonBuilder *json, DrtCacheResult cache);
