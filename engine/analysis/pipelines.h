/* A stream's pipelines, with what each cost over a range of frames.
 *
 * Load and search on the session's thread. The list is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/compiles.h"
#include "engine/session/costs.h"

typedef struct {
    uint32_t id;
    DrtPipelineKind kind;
    DrtCompileKind made_as; /* DRT_COMPILED_KINDS if the session does not say */
    DrtCacheResult cache;
    uint64_t hash; /* of its shaders; 0 if they are not known */
    const char *name;
    int64_t compile_ns; /* with a slow first draw's; may be unmeasured */

    /* If it was not timed in the range, the tally is all 0 and the rest is unmeasured or NaN. */
    DrtCostTally tally;
    int64_t frame_ns;   /* these two are means over the list's frames */
    double frame_calls; /* draws, dispatches or traces; NaN too if the session does not say */
    double share;       /* of the time of all pipelines: 0 to 1 */
} DrtPipeline;

typedef struct {
    uint32_t stream;
    uint32_t first_frame;
    uint32_t frame_count;
    const DrtPipeline *items; /* those that were timed, the costliest first; then the rest, by id */
    uint32_t count;
    uint32_t timed_count;
    uint32_t frames; /* of the range, in which pipelines were timed */
    double slowdown; /* the passes' time in detail frames over that in plain ones; 0 if unknown */
} DrtPipelines;

/* Over `count` frames from `first`, as far as they exist. */
DrtPipelines *drt_pipelines_load(DrtSession *session, uint32_t stream, uint32_t first,
                                 uint32_t count, GError **error);
DrtPipelines *drt_pipelines_ref(DrtPipelines *self);
void drt_pipelines_unref(DrtPipelines *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtPipelines, drt_pipelines_unref)

/* The indices, as uint32_t, of those that have the text in their name or hash, or in a shader's, in
 * any letter case. With in_code, the names inside their SPIR-V count too. NULL after a fault. */
GArray *drt_pipelines_search(const DrtPipelines *self, DrtSession *session, const char *text,
                             bool in_code, GError **error);

/* Translated: "Graphics", "Graphics library", "Compute, shader objects". */
const char *drt_pipeline_get_label(const DrtPipeline *self);

/* Translated sentences on what the figures cover, or on why there are none and what to do. */
char *drt_pipelines_describe(const DrtPipelines *self, const DrtStream *stream);
