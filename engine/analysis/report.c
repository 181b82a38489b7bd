#include "engine/analysis/report.h"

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

DrtReport *drt_report_new(DrtSession *session, uint32_t stream, GError **error)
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

    report->statistics = drt_frame_statistics(chosen->frames, 0, UINT32_MAX);
    DrtSlowFrame slow[DRT_MAX_HITCHES];
    report->hitches_found = drt_find_slow_frames(chosen->frames, slow);
    report->hitch_count = MIN(report->hitches_found, DRT_MAX_HITCHES);

    g_autoptr(DrtNames) names = drt_names_new(session, chosen->id);
    drt_session_begin(session);
    drt_explain_slow_frames(session, chosen, names, slow, report->hitch_count, self->hitches,
                            self->pool);
    report->pass_count = rank(self, session, names, DRT_TOTALS_OF_PASSES, self->passes);
    report->pipeline_count = rank(self, session, names, DRT_TOTALS_OF_PIPELINES, self->pipelines);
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
