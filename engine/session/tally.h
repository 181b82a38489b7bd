/* The running cost of one pass or pipeline.
 *
 * Private to engine/session. Plain data: any thread. */
#pragma once

#include "engine/session/model.h"

#define DRT_SQL_TALLY "total_ns, max_ns, frames, executions"
#define DRT_TALLY_VALUES(tally) (tally).total_ns, (tally).max_ns, (tally).frames, (tally).executions

typedef struct {
    int64_t total_ns;
    int64_t max_ns;
    uint64_t frames;
    uint64_t executions;
    /* Queues run a few frames apart, so frames do not come in order. Bit N is set if the frame N
     * before last_frame was counted. */
    uint64_t recent;
    uint32_t last_frame;
} DrtTally;

static inline uint64_t drt_tally_get_recent(const DrtTally *self, uint32_t last_frame)
{
    uint32_t age = last_frame - self->last_frame;
    return age < 64 ? self->recent << age : 0;
}

static inline void drt_tally_merge(DrtTally *self, const DrtTally *other)
{
    uint32_t last_frame = MAX(self->last_frame, other->last_frame);
    uint64_t ours = drt_tally_get_recent(self, last_frame);
    uint64_t theirs = drt_tally_get_recent(other, last_frame);
    self->frames += other->frames;
    for (uint64_t shared = ours & theirs; shared; shared &= shared - 1)
        self->frames--;
    self->recent = ours | theirs;
    self->last_frame = last_frame;
    self->total_ns += other->total_ns;
    self->max_ns = MAX(self->max_ns, other->max_ns);
    self->executions += other->executions;
}

/* Takes a measured event. */
static inline void drt_tally_add(DrtTally *self, uint32_t frame, const DrtEvent *event)
{
    drt_tally_merge(self, &(DrtTally){
                              .total_ns = event->duration_ns,
                              .max_ns = event->duration_ns,
                              .frames = 1,
                              .executions = !(event->flags & DRT_EVENT_CONTINUED),
                              .recent = 1,
                              .last_frame = frame,
                          });
}

/* A stream's opening frame, the first after start-up, has no frame time and is left out of the
 * statistics. It is kept apart, and counts only for as long as there is no other. */
typedef struct {
    DrtTally opening;
    DrtTally rest;
} DrtTallies;

/* Returns whether it counted: start-up does not. */
static inline bool drt_tallies_add(DrtTallies *self, uint32_t opening_frame, uint32_t frame,
                                   const DrtEvent *event)
{
    if (frame < opening_frame || event->start_ns == DRT_UNMEASURED)
        return false;
    drt_tally_add(frame == opening_frame ? &self->opening : &self->rest, frame, event);
    return true;
}

static inline DrtTally drt_tallies_get(const DrtTallies *self, bool with_opening)
{
    DrtTally tally = self->rest;
    if (with_opening)
        drt_tally_merge(&tally, &self->opening);
    return tally;
}
