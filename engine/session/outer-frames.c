#include "engine/session/outer-frames.h"

#include "engine/session/rows.h"

bool drt_session_read_any_frame(DrtSession *self, const DrtStream *stream, int64_t number,
                                DrtFrame *frame)
{
    if (number >= 0 && number < drt_frame_list_get_length(stream->frames))
        return drt_session_read_frames(self, stream->id, number, 1, frame, NULL);
    if (!(stream->about.flags & DRT_STREAM_EXCERPT))
        return false;
    g_auto(DrtQuery) query =
        DRT_SELECT(self,
                   "SELECT ifnull(start_ns, 0), ifnull(end_ns, 0), gpu_busy_ns, gpu_start_ns,"
                   " gpu_end_ns, flags, submits FROM outer_frames WHERE stream = ? AND id = ?",
                   stream->id, number);
    if (!drt_query_step(&query))
        return false;
    *frame = (DrtFrame){.time.start_ns = drt_query_read_time(&query)};
    const int64_t end_ns = drt_query_read_time(&query);
    frame->time.end_ns = MAX(end_ns, frame->time.start_ns);
    const int64_t busy_ns = drt_query_read_time(&query);
    frame->time.gpu_busy_ns = busy_ns < 0 ? DRT_UNMEASURED : busy_ns;
    frame->gpu_start_ns = drt_query_read_time(&query);
    frame->gpu_end_ns = drt_query_read_time(&query);
    frame->time.flags = drt_query_read_count(&query);
    frame->submits = drt_query_read_count(&query);
    return true;
}

bool drt_session_find_opening(DrtSession *self, const DrtStream *stream, int64_t *number,
                              DrtFrame *frame)
{
    for (*number = stream->startup_frames;
         *number >= -DRT_OUTER_FRAMES && drt_session_read_any_frame(self, stream, *number, frame) &&
         !(frame->time.flags & DRT_FRAME_STARTUP);
         --*number) {
        if (frame->time.flags & DRT_FRAME_FIRST)
            return true;
    }
    return false;
}
