#include "engine/analysis/detail-frames.h"

uint32_t drt_find_detail_frame(const DrtFrameList *frames, int64_t from, int64_t to)
{
    const uint8_t telling =
        DRT_FRAME_DETAIL | DRT_FRAME_UNFINISHED | DRT_FRAME_TRIMMED | DRT_FRAME_STARTUP;
    int64_t first = MAX(MIN(from, to), 0);
    int64_t last = MIN(MAX(from, to), (int64_t)drt_frame_list_get_length(frames) - 1);
    for (int64_t i = 0; i <= last - first; i++) {
        int64_t number = from <= to ? first + i : last - i;
        if ((drt_frame_list_get(frames, number).flags & telling) == DRT_FRAME_DETAIL)
            return number;
    }
    return DRT_NO_FRAME;
}

uint32_t drt_find_nearest_detail_frame(const DrtFrameList *frames, uint32_t number)
{
    uint32_t before = drt_find_detail_frame(frames, number, 0);
    uint32_t after = drt_find_detail_frame(
        frames, number, before == DRT_NO_FRAME ? UINT32_MAX : 2 * (int64_t)number - before - 1);
    return after == DRT_NO_FRAME ? before : after;
}
