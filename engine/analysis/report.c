#include "engine/analysis/report.h"

#include "engine/analysis/counter-reader.h"
#include "engine/analysis/hitches.h"
#include "engine/session/events.h"

#include <glib/gi18n.h>

typedef struct {
    DrtReport public;
    GStringChunk *pool;
    DrtHitch hitches[DRT_MAX_HITCHES];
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
    g_string_chunk_free(self->pool);
}

DrtReport *drt_report_ref(DrtReport *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_report_unref(DrtReport *self)
{
    g_atomic_rc_box_release_full(self, report_clear);
}

/* Passes without labels can read alike, and then their first pipelines tell them apart. */
static const char *name_pass(Report *self, DrtNames *names, const DrtStoredTotal *totals,
                             uint32_t count, const DrtStoredTotal *total)
{
    const char *name = drt_names_get_pass(names, total->id)->name;
    for (uint32_t i = 0; total->first_pipeline && i < count; i++) {
        if (&totals[i] != total &&
            g_str_equal(drt_names_get_pass(names, totals[i].id)->name, name)) {
            g_autofree char *longer = g_strdup_printf(
                "%s (%s)", name, drt_names_get_pipeline(names, total->first_pipeline));
            return g_string_chunk_insert(self->pool, longer);
        }
    }
    return g_string_chunk_insert(self->pool, name);
}

static uint32_t rank(Report *self, DrtSession *session, DrtNames *names, DrtTotalsTable table,
                     DrtCost *costs)
{
    DrtStoredTotal totals[DRT_MAX_RANKED];
    int64_t sum_ns;
    uint32_t count = drt_session_read_totals(session, self->public.stream->id, table, totals,
                                             DRT_MAX_RANKED, &sum_ns);
    for (uint32_t i = 0; i < count; i++) {
        const DrtStoredTotal *total = &totals[i];
        costs[i] = (DrtCost){
            .id = total->id,
            .name = "",
            .total_ns = total->total_ns,
            .mean_ns = total->total_ns / (int64_t)total->frames,
            .max_ns = total->max_ns,
            .frames = total->frames,
            .executions = total->executions,
            .share = sum_ns ? MIN((double)total->total_ns / (double)sum_ns, 1) : 0,
        };
        if (table == DRT_TOTALS_OF_PASSES) {
            costs[i].name = name_pass(self, names, totals, count, total);
            costs[i].colour = drt_names_get_pass(names, total->id)->colour;
        } else if (total->id) {
            costs[i].name =
                g_string_chunk_insert(self->pool, drt_names_get_pipeline(names, total->id));
        }
    }
    return count;
}

/* From the first frame that has a frame time to the last; else all time. */
static void find_range(const DrtReport *report, int64_t *start_ns, int64_t *end_ns)
{
    *start_ns = INT64_MIN;
    *end_ns = INT64_MAX;
    const DrtFrameList *frames = report->stream->frames;
    uint32_t length = drt_frame_list_get_length(frames);
    for (uint32_t i = 0; i < length && *start_ns == INT64_MIN; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        if (drt_frame_get_time_ns(&frame) != DRT_UNMEASURED) {
            *start_ns = frame.start_ns;
            *end_ns = drt_frame_list_get(frames, drt_frame_list_get_latest(frames)).end_ns;
        }
    }
}

static void sum_counters(DrtReport *report, DrtSession *session)
{
    const DrtCounters *counters = report->counters;
    DrtCounterTotals *totals = g_new(DrtCounterTotals, counters->recorded_count + 1);
    report->totals = totals;
    int64_t start_ns;
    int64_t end_ns;
    find_range(report, &start_ns, &end_ns);
    for (uint32_t i = 0; i < counters->recorded_count; i++) {
        uint32_t index = counters->recorded[i];
        const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
        if (!drt_counter_is_listed(counter, drt_counters_is_chosen(counters, index)))
            continue;
        DrtCounterTotals *total = &totals[report->total_count++];
        *total = (DrtCounterTotals){index};
        g_autoptr(DrtCounterReader) reader = drt_counter_reader_new(counters, session, index);
        drt_counter_reader_summarise(reader, start_ns, end_ns, 1, &total->summary);
        if (counter->traits.sampling != DRT_SAMPLING_DISCRETE)
            continue;
        DrtCounterSummary *passes = g_new(DrtCounterSummary, report->pass_count + 1);
        total->passes = passes;
        for (uint32_t pass = 0; pass < report->pass_count; pass++)
            passes[pass] = drt_counter_reader_get_pass(reader, report->passes[pass].id);
    }
}

DrtReport *drt_report_new(DrtSession *session, uint32_t stream, const DrtFormulaFiles *formulas,
                          GError **error)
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
        .hitches = self->hitches,
        .passes = self->passes,
        .pipelines = self->pipelines,
    };
    if (!chosen)
        return g_steal_pointer(&report);

    report->frame_count = drt_frame_list_get_length(chosen->frames);
    report->is_whole = true;
    report->start_ns = INT64_MIN;
    report->end_ns = INT64_MAX;
    report->statistics = drt_frame_statistics(chosen->frames, 0, UINT32_MAX);

    g_autoptr(DrtNames) names = drt_names_new(session, chosen->id);
    drt_session_begin(session);
    report->counters = drt_counters_load(session, chosen->id, formulas, NULL);
    DrtSlowFrame slow[DRT_MAX_HITCHES];
    report->hitches_found = drt_find_slow_frames(session, chosen, slow);
    report->hitch_count = MIN(report->hitches_found, DRT_MAX_HITCHES);
    drt_explain_slow_frames(session, chosen, names, report->counters, slow, report->hitch_count,
                            self->hitches, self->pool);
    report->pass_count = rank(self, session, names, DRT_TOTALS_OF_PASSES, self->passes);
    report->pipeline_count = rank(self, session, names, DRT_TOTALS_OF_PIPELINES, self->pipelines);
    if (report->counters)
        sum_counters(report, session);
    return drt_session_end(session, error) ? g_steal_pointer(&report) : NULL;
}

char *drt_describe_ending(const DrtSessionInfo *info)
{
    if (info->state == DRT_SESSION_RECORDING)
        return g_strdup(_("The recording is still going on."));
    switch (info->ending) {
    case DRT_ENDING_EXITED:
        return info->status ? g_strdup_printf(_("The program exited with status %d."), info->status)
                            : g_strdup(_("The program exited normally."));
    case DRT_ENDING_SIGNALED:
        return g_strdup_printf(_("The program was ended by signal %d (%s)."), info->status,
                               strsignal(info->status));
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
