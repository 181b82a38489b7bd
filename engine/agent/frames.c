#include "engine/agent/frames.h"

#include "engine/agent/clock.h"

#include <string.h>

#define PATIENCE_NS (250 * DRT_MS)
#define MAX_INTERVALS 65536

static bool begin_frame(DrtFrames *frames, uint32_t number, int64_t start_ns)
{
    DrtFrameMessage message = {
        .start_ns = start_ns,
        .gpu_start_ns = DRT_UNMEASURED,
        .gpu_end_ns = DRT_UNMEASURED,
        .gpu_busy_ns = DRT_UNMEASURED,
        .number = number,
        .flags = number ? 0 : DRT_FRAME_FIRST,
    };
    return drt_array_push(&frames->frames, (DrtFrame){message});
}

bool drt_frames_init(DrtFrames *frames, int64_t start_ns)
{
    *frames = (DrtFrames){0};
    return begin_frame(frames, 0, start_ns);
}

void drt_frames_finish(DrtFrames *frames)
{
    for (size_t i = frames->finished; i < frames->frames.count; i++) {
        drt_array_finish(&frames->frames.at[i].busy);
        drt_snapshot_finish(&frames->frames.at[i].snapshot);
    }
    drt_array_finish(&frames->frames);
}

DrtFrame *drt_frames_find(DrtFrames *frames, uint32_t number)
{
    DrtFrame *oldest = &frames->frames.at[frames->finished];
    return number >= oldest->message.number ? oldest + (number - oldest->message.number) : NULL;
}

void drt_frames_end_current(DrtFrames *frames, int64_t end_ns, uint8_t mode, uint8_t flags)
{
    /* Threads may reach the inbox in another order than they read the clock. */
    DrtFrameMessage current = drt_frames_get_current(frames)->message;
    current.end_ns = DRT_MAX(end_ns, current.start_ns);
    current.mode = mode;
    current.flags |= flags;
    if (begin_frame(frames, current.number + 1, current.end_ns))
        drt_frames_get_current(frames)[-1].message = current;
}

static int compare_intervals(const void *a, const void *b)
{
    int64_t a_ns = ((const DrtInterval *)a)->start_ns;
    int64_t b_ns = ((const DrtInterval *)b)->start_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

/* Adds up the earliest intervals, counting overlap once, and keeps the rest. */
static void fold_intervals(DrtFrame *frame, size_t count)
{
    DrtInterval *busy = frame->busy.at;
    qsort(busy, frame->busy.count, sizeof *busy, compare_intervals);
    int64_t end_ns = busy[0].start_ns;
    for (size_t i = 0; i < frame->busy.count; i++) {
        DrtInterval rest = {DRT_MAX(busy[i].start_ns, end_ns), DRT_MAX(busy[i].end_ns, end_ns)};
        if (i < count) {
            frame->folded_ns += rest.end_ns - rest.start_ns;
            end_ns = rest.end_ns;
        } else {
            busy[i - count] = rest;
        }
    }
    frame->busy.count -= count;
}

void drt_frame_add_work(DrtFrame *frame, const DrtInterval *span)
{
    DrtFrameMessage *message = &frame->message;
    frame->pending--;
    if (span && span->start_ns == DRT_UNMEASURED)
        return;
    if (frame->busy.count == MAX_INTERVALS)
        fold_intervals(frame, MAX_INTERVALS / 2);
    if (!span || !drt_array_push(&frame->busy, *span)) {
        message->flags |= DRT_FRAME_INCOMPLETE;
        return;
    }
    if (message->gpu_start_ns == DRT_UNMEASURED || span->start_ns < message->gpu_start_ns)
        message->gpu_start_ns = span->start_ns;
    message->gpu_end_ns = DRT_MAX(message->gpu_end_ns, span->end_ns);
}

static bool is_overtaken(DrtFrames *frames, const DrtFrame *oldest, int64_t now_ns)
{
    if (now_ns - oldest->message.end_ns < PATIENCE_NS)
        return false;
    for (const DrtFrame *later = oldest + 1; later < drt_frames_get_current(frames); later++) {
        if (later->submitted && !later->pending)
            return true;
    }
    return false;
}

bool drt_frames_take(DrtFrames *frames, int64_t now_ns, DrtFrame *frame)
{
    DrtFrame *oldest = &frames->frames.at[frames->finished];
    if (oldest == drt_frames_get_current(frames) ||
        (oldest->pending && !is_overtaken(frames, oldest, now_ns)))
        return false;

    *frame = *oldest;
    if (++frames->finished > frames->frames.count / 2) {
        frames->frames.count -= frames->finished;
        memmove(frames->frames.at, oldest + 1, frames->frames.count * sizeof *oldest);
        frames->finished = 0;
    }

    DrtFrameMessage *message = &frame->message;
    if (frame->pending)
        message->flags |= DRT_FRAME_INCOMPLETE;
    if (message->flags & DRT_FRAME_INCOMPLETE) {
        message->gpu_start_ns = message->gpu_end_ns = DRT_UNMEASURED;
    } else if (frame->busy.count) {
        fold_intervals(frame, frame->busy.count);
        message->gpu_busy_ns = frame->folded_ns;
    }
    drt_array_finish(&frame->busy);
    return true;
}
