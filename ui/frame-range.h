/* Between a range of frames and their time. Pure functions: any thread. */
#pragma once

#include "ui/document.h"
#include "widgets/paint/axis.h"

/* The frames that a span of time touches, or else the nearest. The list is not empty. */
static inline DrtFrameRange drt_frames_in(const DrtFrameList *frames, DrtTimeRange time)
{
    const uint32_t first = drt_frame_list_find(frames, time.start_ns);
    return (DrtFrameRange){first, drt_frame_list_find(frames, time.end_ns) - first + 1};
}

/* Of frames that exist. */
static inline DrtTimeRange drt_frames_get_time(const DrtFrameList *frames, DrtFrameRange range)
{
    return (DrtTimeRange){drt_frame_list_get(frames, range.first).start_ns,
                          drt_frame_list_get(frames, range.first + range.count - 1).end_ns};
}

/* Its range, or else the frame being inspected; empty without one. */
static inline DrtFrameRange drt_selection_get_frames(const DrtSelection *selection)
{
    const DrtFrame *frame = drt_selection_get_frame(selection);
    return selection->range.count || !frame ? selection->range : (DrtFrameRange){frame->number, 1};
}
