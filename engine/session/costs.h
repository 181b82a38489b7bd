/* What each pass and pipeline cost over any range of frames, from one frame to the whole stream.
 *
 * The writer sums batches of frames, so only the ends of a range are read event by event. As in
 * the frame statistics, start-up is left out, and so is a first frame without a frame time, unless
 * there is no other in the range. So are disturbed frames, on the same terms. Work after the last
 * frame counts. Frames that a flight recording trimmed count in the whole stream, but mostly not in
 * a part of it.
 *
 * Reading happens between drt_session_begin() and drt_session_end(), on the session's thread. The
 * result needs the session no longer. */
#pragma once

#include "engine/session/events.h"

typedef struct {
    int64_t total_ns;
    int64_t max_ns;      /* of one run */
    uint64_t executions; /* of a pass, or unbroken uses of a pipeline */
    uint64_t commands;   /* in those runs; 0 if the session does not say */
    uint32_t frames;     /* in which it was measured */
    uint32_t max_frame;  /* has that longest run; DRT_NO_FRAME if the session does not say */
} DrtCostTally;

typedef enum {
    DRT_COSTS_OF_PASSES,
    DRT_COSTS_OF_PIPELINES,
    DRT_COST_KINDS
} DrtCostKind;

typedef struct {
    uint32_t id; /* of a pass, the one that stands for all that proved to be the same */
    /* The figures to show; frames is above 0. A pass's are from plain frames, if it was in any. A
     * pipeline's are from the frames that timed every pipeline, if the range has any: plain frames
     * in auto mode time a few commands at most. */
    DrtCostTally tally;
    /* Of a pass that ran in both kinds of frame, its figures in detail frames; else all 0. */
    DrtCostTally detail;
} DrtItemCost;

typedef struct {
    DrtItemCost *items; /* by tally.total_ns, largest first */
    uint32_t count;
    int64_t total_ns; /* of all their tallies */
    uint32_t frames;  /* in which any of them was measured, of the kind that the tallies are from */
} DrtCostList;

typedef struct {
    DrtCostList of[DRT_COST_KINDS];
} DrtCosts;

/* Over `count` frames from `first`, as far as they exist: 0 and UINT32_MAX give all. Empty after a
 * fault. The result may be shared: do not change it. */
DrtCosts *drt_session_read_costs(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count);
void drt_costs_free(DrtCosts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtCosts, drt_costs_free)

/* Cuts a range into at most `most` consecutive parts of about equal length, for a series of costs.
 * Where it can, it cuts between the writer's batches, so that the parts are read without events.
 * Part i is from bounds[i] up to bounds[i + 1]. Returns how many there are. */
uint32_t drt_session_split_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count,
                                  uint32_t most, uint32_t *bounds);

/* By how much per-draw timing slowed a run of the pass: 1.25 is a quarter longer. 0 if unknown. */
static inline double drt_item_cost_get_slowdown(const DrtItemCost *self)
{
    const DrtCostTally *plain = &self->tally;
    return self->detail.executions && plain->executions && plain->total_ns > 0
               ? (double)self->detail.total_ns / (double)self->detail.executions /
                     ((double)plain->total_ns / (double)plain->executions)
               : 0;
}
