#include "engine/analysis/play.h"

#include "engine/analysis/statistics.h"
#include "engine/session/rows.h"

/* A loading screen is so many frames in a row that each do less than this part of the usual. */
#define LOADING_FRAMES 5
#define LOADING_DIVISOR 10
#define SAMPLES 32

#define WORK "draws + dispatches + raytraces"

/* The upper quartile of frames that are spread evenly in time, since a loading screen may have most
 * of the frames, and much of the time. */
static int64_t read_usual_work(DrtSession *session, const DrtStream *stream, DrtPlay frames)
{
    int64_t start_ns = drt_frame_list_get(stream->frames, frames.first).start_ns;
    int64_t step_ns = (drt_frame_list_get(stream->frames, frames.last).end_ns - start_ns) / SAMPLES;
    int64_t work[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        g_auto(DrtQuery) query = DRT_SELECT(
            session, "SELECT " WORK " FROM frames WHERE stream = ? AND number = ?", stream->id,
            drt_frame_list_find(stream->frames, start_ns + step_ns * i + step_ns / 2));
        work[i] = drt_query_step(&query) ? (int64_t)drt_query_read_count(&query) : 0;
    }
    return drt_select_rank(work, SAMPLES, SAMPLES * 3 / 4);
}

static void add_stretches(GArray *found, DrtSession *session, const DrtStream *stream,
                          DrtPlay frames, int64_t usual_work)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT number FROM frames WHERE stream = ? AND number BETWEEN ? AND ? AND " WORK
        " < ? ORDER BY number",
        stream->id, frames.first - MIN(frames.first, LOADING_FRAMES + DRT_OPENING_FRAMES),
        frames.last, usual_work / LOADING_DIVISOR);
    uint64_t first = frames.first; /* of the stretch that is open */
    for (uint64_t row_start = 0, next = 0; drt_query_step(&query);) {
        uint64_t number = drt_query_read_count(&query);
        if (number != next)
            row_start = number;
        next = number + 1;
        if (next - row_start < LOADING_FRAMES || number > frames.last)
            continue;
        if (first < row_start)
            g_array_append_vals(found, &(DrtPlay){first, row_start - 1}, 1);
        first = MAX(first, next + DRT_OPENING_FRAMES);
    }
    if (first <= frames.last)
        g_array_append_vals(found, &(DrtPlay){first, frames.last}, 1);
}

/* Some loading screens draw a good deal, so the main scene opens where the work first comes to
 * half of the usual. */
GArray *drt_play_find(DrtSession *session, const DrtStream *stream, DrtPlay frames)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(DrtPlay));
    const int64_t usual_work = read_usual_work(session, stream, frames);
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT number FROM frames WHERE stream = ? AND number >= ? AND " WORK
                   " >= ? ORDER BY number LIMIT 1",
                   stream->id, frames.first, usual_work / 2);
    const uint64_t scene = drt_query_step(&query) ? drt_query_read_count(&query) : 0;
    if (scene > frames.first && scene <= frames.last) {
        add_stretches(found, session, stream, (DrtPlay){frames.first, scene - 1}, usual_work);
        frames.first = MIN(scene + DRT_OPENING_FRAMES, frames.last + UINT64_C(1));
    }
    add_stretches(found, session, stream, frames, usual_work);
    return found;
}
