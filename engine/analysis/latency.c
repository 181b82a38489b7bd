#include "engine/analysis/latency.h"

#include "engine/analysis/tree.h"
#include "engine/session/rows.h"

#define MAX_PRESENTS_PER_FRAME 16

static bool has_any(DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session, "SELECT 1 FROM displays WHERE stream = ? LIMIT 1", stream);
    return drt_query_step(&query);
}

static void read_frame(DrtSession *session, uint32_t stream, const DrtFrameTime *frame,
                       GArray *values_ns)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT submit_ns, shown_ns FROM displays"
                   " WHERE stream = ? AND present_ns >= ? AND present_ns < ? LIMIT ?",
                   stream, frame->start_ns, frame->end_ns, MAX_PRESENTS_PER_FRAME);
    while (drt_query_step(&query)) {
        const int64_t submit_ns = drt_query_read_time(&query);
        const int64_t shown_ns = drt_query_read_time(&query);
        if (submit_ns != DRT_UNMEASURED && shown_ns >= submit_ns)
            g_array_append_vals(values_ns, &(int64_t){shown_ns - submit_ns}, 1);
    }
}

DrtDistribution drt_latency_read(DrtSession *session, const DrtStream *stream, uint32_t first,
                                 uint32_t count)
{
    const uint32_t length = drt_frame_list_get_length(stream->frames);
    if (first >= length || !has_any(session, stream->id))
        return drt_distribution_of(NULL, 0);
    count = MIN(count, length - first);

    const DrtFrameFilter filter = drt_frame_filter(stream->frames, first, count);
    const uint32_t parts = MIN(count, DRT_MAX_LATENCY_FRAMES);
    g_autoptr(GArray) values_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (uint64_t part = 0; part < parts; part++) {
        const uint32_t start = count * part / parts;
        const uint32_t size = count * (part + 1) / parts - start;
        /* Not always a part's first frame, or a rhythm in the program could fool it. */
        const DrtFrameTime frame =
            drt_frame_list_get(stream->frames, first + start + drt_hash_mix(part, count) % size);
        if (drt_filter_get_time_ns(filter, &frame) != DRT_UNMEASURED)
            read_frame(session, stream->id, &frame, values_ns);
    }
    return drt_distribution_of((int64_t *)values_ns->data, values_ns->len);
}
