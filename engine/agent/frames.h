/* The frames of a stream that have begun and are not yet finished on the GPU.
 *
 * The last is the current one, which no boundary has ended. Frames are finished in order. One
 * whose work outlasts later frames, or never ends, is given up after a while, so that it cannot
 * hold back the rest.
 *
 * For the worker. */
#pragma once

#include "engine/agent/snapshot.h"
#include "engine/wire/message.h"

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} DrtInterval;

typedef struct {
    DrtFrameMessage message;
    uint32_t submitted;
    uint32_t pending;
    bool is_cut; /* it began in the middle, when a profiler attached */
    DRT_ARRAY(DrtInterval) busy;
    int64_t folded_ns; /* of intervals that were dropped from `busy` */
    DrtSnapshot snapshot;
} DrtFrame;

typedef struct {
    DRT_ARRAY(DrtFrame) frames;
    size_t finished; /* how many at the front are no longer in use */
} DrtFrames;

bool drt_frames_init(DrtFrames *frames, int64_t start_ns);
void drt_frames_finish(DrtFrames *frames);

static inline DrtFrame *drt_frames_get_current(DrtFrames *frames)
{
    return &frames->frames.at[frames->frames.count - 1];
}

/* NULL once it is finished. */
DrtFrame *drt_frames_find(DrtFrames *frames, uint32_t number);
void drt_frames_end_current(DrtFrames *frames, int64_t end_ns, uint8_t mode, uint8_t flags);

/* One of the frame's submissions is over. `span` is NULL if it was not measured, and has no times
 * if there was nothing to measure. */
void drt_frame_add_work(DrtFrame *frame, const DrtInterval *span);

/* Takes the oldest frame if it is finished, with its GPU times filled in. The caller finishes its
 * snapshot. */
bool drt_frames_take(DrtFrames *frames, int64_t now_ns, DrtFrame *frame);
