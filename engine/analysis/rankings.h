/* The costliest passes and pipelines of a range of frames.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/session/costs.h"
#include "engine/session/names.h"

#define DRT_MAX_RANKED 50

/* The GPU time of a pass or a pipeline, over the frames that costs.h describes. */
typedef struct {
    uint32_t id; /* as in DrtNode's pass and event.pipeline */
    const char *name;
    DrtColourKey colour; /* of a pass */
    int64_t total_ns;
    int64_t mean_ns; /* for each frame in which it was measured */
    int64_t max_ns;  /* of one execution, or of one run of a pipeline */
    uint64_t frames; /* in which it was measured */
    uint64_t executions;
    double share;       /* of the time of all passes, or of all pipelines: 0 to 1 */
    double slowdown;    /* of a pass in detail frames: 1.25 is a quarter longer; NaN if unknown */
    uint32_t max_frame; /* has the longest run; or DRT_NO_FRAME */
} DrtCost;

/* Fills in at most DRT_MAX_RANKED, by total_ns, and returns how many. Names go in the pool. */
uint32_t drt_rank_costs(DrtSession *session, uint32_t stream, DrtNames *names,
                        const DrtCosts *costs, DrtCostKind kind, GStringChunk *pool,
                        DrtCost *ranked);

/* Passes without labels can read alike, and then their first pipelines tell them apart:
 * "Render pass 160×120 (Water)", and "#2" after that if need be. Afterwards all their names are in
 * the pool. */
void drt_tell_passes_apart(DrtSession *session, uint32_t stream, DrtNames *names,
                           GStringChunk *pool, DrtPassName *passes, uint32_t count);
