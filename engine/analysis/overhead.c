#include "engine/analysis/overhead.h"

#include "engine/analysis/detail-frames.h"
#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "engine/session/rows.h"

#include <glib/gi18n.h>
#include <math.h>

#define NEIGHBOURS 16
#define MIN_STRETCHES 2

/* The mean time of the plain frames from this one on. */
static int64_t get_plain_ns(const DrtFrameList *frames, uint32_t first, uint32_t end)
{
    int64_t sum_ns = 0;
    uint32_t count = 0;
    for (; count < NEIGHBOURS && first + count < end; count++) {
        const DrtFrameTime frame = drt_frame_list_get(frames, first + count);
        if (drt_frame_is_slowed(&frame) || drt_frame_get_time_ns(&frame) == DRT_UNMEASURED)
            break;
        sum_ns += drt_frame_get_time_ns(&frame);
    }
    return sum_ns / MAX(count, 1);
}

/* Each stretch of slowed frames is compared with its plain neighbours. The median stretch stands
 * for all, since a hitch of the program's own may fall into any of them. One that no plain frame
 * precedes holds the program's warming up, and is only counted. */
static void measure_detail(DrtOverhead *overhead, const DrtFrameList *frames, uint32_t first,
                           uint32_t end)
{
    g_autoptr(GArray) excesses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    double plain_total_ns = 0;
    uint32_t timed = 0;
    uint32_t plain = 0;
    uint32_t stretches = 0;
    uint32_t slowed = 0;
    int64_t slowed_ns = 0;
    bool is_auto = true;
    for (uint32_t i = first; i < end; i++) {
        const DrtFrameTime frame = drt_frame_list_get(frames, i);
        const int64_t time_ns = drt_frame_get_time_ns(&frame);
        if (time_ns == DRT_UNMEASURED || frame.flags & DRT_FRAME_TRACED)
            continue;
        timed++;
        is_auto &= frame.mode == DRT_MODE_AUTO;
        overhead->detail_frames += (frame.flags & DRT_FRAME_DETAIL) != 0;
        if (drt_frame_is_slowed(&frame)) {
            stretches += !slowed++;
            slowed_ns += time_ns;
            continue;
        }
        if (slowed && plain) {
            const int64_t excess_ns = slowed_ns - slowed * get_plain_ns(frames, i, end);
            g_array_append_val(excesses, excess_ns);
        }
        slowed = 0;
        slowed_ns = 0;
        plain++;
        plain_total_ns += (double)time_ns;
    }
    if (!is_auto || excesses->len < MIN_STRETCHES || plain_total_ns <= 0)
        return;
    const int64_t usual_ns =
        drt_distribution_of((int64_t *)excesses->data, excesses->len).median_ns;
    overhead->detail_share =
        (double)MAX(usual_ns, 0) * stretches / (plain_total_ns / plain * timed);
}

static void read_own_figures(DrtOverhead *overhead, DrtSession *session, const DrtStream *stream,
                             int64_t start_ns, int64_t end_ns)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT max(clock_error_ns), total(timestamps) / total(frames),"
                   " total(submit_ns) / total(end_ns - start_ns),"
                   " total(worker_ns) / total(iif(worker_ns IS NULL, 0, end_ns - start_ns))"
                   " FROM overhead WHERE stream = ? AND end_ns > ? AND start_ns < ?",
                   stream->id, start_ns, end_ns);
    if (!drt_query_step(&query))
        return;
    overhead->clock_error_ns = drt_query_read_time(&query);
    overhead->timestamps = drt_query_read_real(&query);
    overhead->submit_share = drt_query_read_real(&query);
    overhead->worker_share = drt_query_read_real(&query);
}

DrtOverhead drt_overhead_read(DrtSession *session, const DrtStream *stream, uint32_t first,
                              uint32_t count)
{
    DrtOverhead overhead = {NAN, NAN, NAN, NAN, NAN, 0, DRT_UNMEASURED, stream->dropped_events};
    const uint32_t length = drt_frame_list_get_length(stream->frames);
    if (first >= length || !count)
        return overhead;
    const uint32_t end = first + MIN(count, length - first);
    if (end - first < length && stream->dropped_events) {
        DrtFrameSums sums = {0};
        drt_session_sum_frames(session, stream->id, first, end, &sums);
        overhead.dropped_events = sums.dropped_events;
    }
    measure_detail(&overhead, stream->frames, first, end);
    read_own_figures(&overhead, session, stream, drt_frame_list_get(stream->frames, first).start_ns,
                     drt_frame_list_get(stream->frames, end - 1).end_ns);
    overhead.share = overhead.detail_share + overhead.submit_share;
    return overhead;
}

char *drt_overhead_describe(const DrtOverhead *overhead)
{
    if (isnan(overhead->submit_share))
        return NULL;
    GString *text = g_string_new(NULL);
    if (!isnan(overhead->share))
        g_string_printf(text,
                        _("Detail frames added %s to the program’s time, and the agent’s "
                          "work in submits %s."),
                        drt_format_share(overhead->detail_share).text,
                        drt_format_share(overhead->submit_share).text);
    else
        g_string_printf(text, _("The agent’s work in submits took %s of the time."),
                        drt_format_share(overhead->submit_share).text);
    if (!isnan(overhead->worker_share))
        g_string_append_printf(g_string_append_c(text, ' '), _("Its own thread used %s of a core."),
                               drt_format_share(overhead->worker_share).text);
    if (isnan(overhead->share) && !isnan(overhead->timestamps)) {
        const uint64_t count = (uint64_t)llround(CLAMP(overhead->timestamps, 0, 1e15));
        g_string_append_printf(
            g_string_append_c(text, ' '),
            ngettext("The cost of %s timestamp a frame is part of the times shown.",
                     "The cost of %s timestamps a frame is part of the times shown.", count),
            drt_format_count(count).text);
    }
    return g_string_free(text, FALSE);
}
