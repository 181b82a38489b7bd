/* The barriers of a range of frames, grouped, with what they cost.
 *
 * A barrier's cost is its duration: the time from the end of the command before it to its own.
 * Only frames that list every command have barriers to read, and of many a sample is taken.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/frame-sample.h"
#include "engine/analysis/tree.h"

/* Where a barrier stands, by the work that it holds up. */
typedef enum {
    DRT_PLACE_ANY,    /* the group has several, or the frame has no pass */
    DRT_PLACE_BEFORE, /* the pass */
    DRT_PLACE_INSIDE,
    DRT_PLACE_AFTER, /* nothing follows on its queue in that frame */
} DrtBarrierPlace;

/* Sums over the frames that were read. */
typedef struct {
    uint64_t count;
    uint64_t adjacent; /* those right after another barrier, with which they could be merged */
    int64_t total_ns;  /* unmeasured if none was timed */
} DrtBarrierSum;

/* Barriers of one command with the same stages and changes of layout. Text may be empty. */
typedef struct {
    const char *command;
    const char *from;
    const char *to;
    const char *layouts;
    bool drains; /* no later work can start until all earlier work has ended */

    DrtBarrierPlace place;
    const char *pass;
    uint32_t pass_id; /* as in DrtNode */
    DrtColourKey colour;

    DrtBarrierSum sum;
    uint64_t buffers; /* that they name, summed likewise */
    uint64_t images;
    int64_t max_ns;
    DrtEventRef longest; /* or the first, if none was timed */
} DrtBarrierGroup;

typedef struct {
    DrtFrameSample sample;
    uint64_t executed;   /* in the frames read; above all.count if some have no row */
    int64_t gpu_busy_ns; /* of those frames; unmeasured unless all have it */
    DrtBarrierSum all;
    DrtBarrierSum draining;
    const DrtBarrierGroup *groups; /* costliest first */
    uint32_t group_count;
} DrtBarriers;

/* Of `count` frames from `first`, as far as they exist. With by_place, like barriers in different
 * places are different groups. */
DrtBarriers *drt_barriers_load(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                               bool by_place, GError **error);
DrtBarriers *drt_barriers_ref(DrtBarriers *self);
void drt_barriers_unref(DrtBarriers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtBarriers, drt_barriers_unref)

/* A sum as the mean for a frame. The time may be unmeasured. */
double drt_barriers_get_per_frame(const DrtBarriers *self, uint64_t count);
int64_t drt_barriers_get_frame_ns(const DrtBarriers *self, const DrtBarrierSum *sum);
/* Of the GPU's busy time, from 0 to 1; or NAN. */
double drt_barriers_get_share(const DrtBarriers *self, const DrtBarrierSum *sum);

/* The group that a barrier in a frame's tree belongs to, or NULL. */
const DrtBarrierGroup *drt_barriers_find(const DrtBarriers *self, const DrtTree *tree,
                                         uint32_t node);

/* "COMPUTE_SHADER → FRAGMENT_SHADER" */
char *drt_barrier_group_dup_stages(const DrtBarrierGroup *group);
/* Translated: "Before Lighting"; and sentences on where the figures come from, or why there are
 * none. */
char *drt_barrier_group_dup_place(const DrtBarrierGroup *group);
char *drt_barriers_dup_origin(const DrtBarriers *self);
