#include "engine/analysis/report.h"

#include "engine/analysis/extremes.h"
#include "engine/analysis/latency.h"
#include "engine/analysis/verdict.h"
#include "engine/session/rows.h"

typedef struct {
    DrtReport public;
    GStringChunk *pool;
    DrtHitches hitches;
    DrtCost passes[DRT_MAX_RANKED];
    DrtCost pipelines[DRT_MAX_RANKED];
} Report;

static void report_clear(void *data)
{
    Report *self = data;
    drt_session_info_unref(self->public.info);
    for (uint32_t i = 0; i < self->public.total_count; i++)
        g_free((void *)self->public.totals[i].passes);
    g_free((void *)self->public.totals);
    g_clear_pointer(&self->public.counters, drt_counters_unref);
    g_clear_pointer(&self->public.barriers, drt_barriers_unref);
    g_clear_pointer(&self->public.heaps, drt_heaps_unref);
    g_string_chunk_free(self->pool);
}

void drt_report_unref(DrtReport *self)
{
    g_atomic_rc_box_release_full(self, report_clear);
}

/* From the first frame that has a frame time to the last; false if none has. */
static bool find_timed_span(const DrtReport *report, int64_t *start_ns, int64_t *end_ns)
{
    const DrtFrameList *frames = report->stream->frames;
    uint32_t end = report->first_frame + report->frame_count;
    for (uint32_t i = report->first_frame; i < end; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        if (drt_frame_get_time_ns(&frame) != DRT_UNMEASURED) {
            *start_ns = frame.start_ns;
            *end_ns =
                drt_frame_list_get(frames, MIN(drt_frame_list_get_latest(frames), end - 1)).end_ns;
            return true;
        }
    }
    return false;
}

static void sum_counters(DrtReport *report, DrtSession *session)
{
    const DrtCounters *counters = report->counters;
    DrtCounterTotals *totals = g_new(DrtCounterTotals, counters->recorded_count + 1);
    report->totals = totals;
    int64_t start_ns = report->start_ns;
    int64_t end_ns = report->end_ns;
    find_timed_span(report, &start_ns, &end_ns);
    for (uint32_t i = 0; i < counters->recorded_count; i++) {
        uint32_t index = counters->recorded[i];
        const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
        if (!drt_counters_is_listed(counters, index))
            continue;
        DrtCounterTotals *total = &totals[report->total_count++];
        *total = (DrtCounterTotals){index};
        g_autoptr(DrtCounterReader) reader = drt_counter_reader_new(counters, session, index);
        drt_counter_reader_summarise(reader, start_ns, end_ns, 1, &total->summary);
        if (counter->formula)
            drt_extremes_find_once(reader, drt_time_parts_make(start_ns, end_ns, 1),
                                   &total->summary);
        if (counter->traits.sampling != DRT_SAMPLING_DISCRETE || !report->is_whole)
            continue;
        DrtCounterSummary *passes = g_new(DrtCounterSummary, report->pass_count + 1);
        total->passes = passes;
        for (uint32_t pass = 0; pass < report->pass_count; pass++)
            passes[pass] = drt_counter_reader_get_pass(reader, report->passes[pass].id);
    }
}

static void set_range(DrtReport *report, uint32_t first, uint32_t count)
{
    const DrtStream *stream = report->stream;
    uint32_t length = drt_frame_list_get_length(stream->frames);
    report->first_frame = first = MIN(first, length);
    report->frame_count = count = MIN(count, length - first);
    report->is_whole = count == length;
    report->start_ns = report->is_whole ? INT64_MIN : stream->end_ns;
    report->end_ns = report->is_whole ? INT64_MAX : stream->end_ns;
    if (count && (!report->is_whole || stream->about.flags & DRT_STREAM_EXCERPT)) {
        report->start_ns = drt_frame_list_get(stream->frames, first).start_ns;
        report->end_ns = drt_frame_list_get(stream->frames, first + count - 1).end_ns;
    }
}

static void count_commands(DrtReport *report, DrtSession *session)
{
    const DrtStream *stream = report->stream;
    uint32_t length = drt_frame_list_get_length(stream->frames);
    uint32_t first = report->first_frame;
    uint32_t end = first + report->frame_count;
    DrtFrameSums sums = {0};
    if (report->frame_count < length / 2) {
        drt_session_sum_frames(session, stream->id, first, end, &sums);
    } else { /* the stream's totals, less the fewer frames */
        drt_session_sum_frames(session, stream->id, 0, first, &sums);
        drt_session_sum_frames(session, stream->id, end, length, &sums);
        sums.dropped_events =
            stream->dropped_events - MIN(sums.dropped_events, stream->dropped_events);
        for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
            sums.counts.of[i] = stream->counts.of[i] - MIN(sums.counts.of[i], stream->counts.of[i]);
    }
    report->counts = sums.counts;
    report->dropped_events = sums.dropped_events;

    DrtFrameSums outside = {0};
    drt_session_sum_frames(session, stream->id, first, MIN(stream->startup_frames, end), &outside);
    drt_session_sum_frames(session, stream->id,
                           MAX(drt_frame_list_get_latest(stream->frames) + 1, first), end,
                           &outside);
    report->counts_outside = outside.counts;
}

static void read_work(Report *self, DrtInquiry *inquiry)
{
    DrtReport *report = &self->public;
    DrtSession *session = inquiry->session;
    const DrtStream *stream = report->stream;
    uint32_t first = report->first_frame;
    uint32_t count = report->frame_count;
    count_commands(report, session);
    report->latency = drt_latency_read(session, stream, first, count);
    drt_bounds_read(&report->bounds, session, stream, first, count, &report->statistics);
    drt_queues_read(&report->queues, session, stream, first, count, &report->statistics,
                    &report->bounds);
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, stream->id, first, count);
    drt_commands_read(&report->commands, inquiry, first, count, &costs->of[DRT_COSTS_OF_PASSES]);
    if (report->commands.barriers >= DRT_SOME_BARRIERS)
        report->barriers = drt_barriers_load(session, stream->id, first, count, true, NULL);
    report->heaps = drt_heaps_load(session, stream->id, NULL);
    int64_t start_ns;
    int64_t end_ns;
    if (find_timed_span(report, &start_ns, &end_ns))
        report->thread_count =
            drt_threads_read(session, stream, start_ns, end_ns, self->pool, report->threads);

    report->pass_count = drt_rank_costs(session, stream->id, inquiry->names, costs,
                                        DRT_COSTS_OF_PASSES, self->pool, self->passes);
    report->pipeline_count = drt_rank_costs(session, stream->id, inquiry->names, costs,
                                            DRT_COSTS_OF_PIPELINES, self->pool, self->pipelines);
}

static void draw_conclusions(Report *self, DrtInquiry *inquiry)
{
    DrtReport *report = &self->public;
    drt_findings_find(&report->findings, inquiry,
                      &(DrtFindingFacts){report->first_frame, report->frame_count,
                                         &report->statistics, &report->bounds, &report->queues,
                                         &report->commands, report->barriers, report->heaps});
    drt_hitches_find(&self->hitches, inquiry, report->first_frame, report->frame_count);
    report->hitch_count = self->hitches.count;
    report->hitches_found = self->hitches.found;
    report->hitches_lost_ns = self->hitches.lost_ns;
    drt_report_give_verdict(report, inquiry->saying);
}

DrtReport *drt_report_new(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                          const DrtFormulaFiles *formulas, GError **error)
{
    DrtSessionInfo *info = drt_session_get_info(session);
    const DrtStream *chosen = stream ? drt_session_get_stream(session, stream, error)
                                     : drt_session_info_get_default_stream(info);
    if (stream && !chosen)
        return NULL;

    Report *self = g_atomic_rc_box_new0(Report);
    self->pool = g_string_chunk_new(4096);
    g_autoptr(DrtReport) report = &self->public;
    *report = (DrtReport){
        .info = drt_session_info_ref(info),
        .stream = chosen,
        .statistics.frame_time = drt_distribution_of(NULL, 0),
        .statistics.gpu_busy = drt_distribution_of(NULL, 0),
        .latency = drt_distribution_of(NULL, 0),
        .hitches = self->hitches.worst,
        .passes = self->passes,
        .pipelines = self->pipelines,
    };
    if (!chosen)
        return g_steal_pointer(&report);

    set_range(report, first, count);
    report->statistics = drt_frame_statistics(chosen->frames, first, count);
    report->pacing = drt_pacing_of(chosen->frames, report->first_frame, report->frame_count,
                                   &report->statistics);

    g_autoptr(DrtNames) names = drt_names_new(session, chosen->id);
    g_auto(DrtSaying) saying;
    drt_saying_init(&saying, self->pool);
    drt_session_begin(session);
    report->counters = drt_counters_load(session, chosen->id, formulas, NULL);
    DrtInquiry inquiry = {session, chosen, names, report->counters, &saying};
    read_work(self, &inquiry);
    draw_conclusions(self, &inquiry);
    if (report->counters)
        sum_counters(report, session);
    return drt_session_end(session, error) ? g_steal_pointer(&report) : NULL;
}

char *drt_describe_ending(const DrtSessionInfo *info)
{
    if (*info->imported_from)
        return g_strdup_printf(_("This is a log of %s."), info->imported_from);
    if (info->state == DRT_SESSION_RECORDING)
        return g_strdup(_("The recording is still going on."));
    switch (info->ending) {
    case DRT_ENDING_EXITED:
        return info->status ? g_strdup_printf(_("The program exited with status %d."), info->status)
                            : g_strdup(_("The program exited normally."));
    case DRT_ENDING_SIGNALED:
        return g_strdup_printf(_("The program was ended by signal %d (%s)."), info->status,
                               strsignal(info->status));
    case DRT_ENDING_GONE:
        return g_strdup(_("The program ended."));
    case DRT_ENDING_STOPPED:
        return g_strdup(_("The recording was stopped."));
    case DRT_ENDING_LIMIT:
        return g_strdup(_("The recording reached the length that was asked for."));
    case DRT_ENDING_DISK_FULL:
        return g_strdup(_("The recording stopped because the disk was nearly full."));
    case DRT_ENDING_FAILED:
        return g_strdup(_("The recording failed. What came before that was kept."));
    default:
        return g_strdup(_("The recording was interrupted. Its last moment may be missing."));
    }
}

double drt_report_get_mean_count(const DrtReport *self, DrtKind kind)
{
    const uint64_t total = drt_totals_get(&self->counts, kind);
    const uint64_t in_frames = total - MIN(total, drt_totals_get(&self->counts_outside, kind));
    return (double)in_frames / MAX(self->statistics.frames, 1);
}
