#include "config.h"

#include "ui/counter-graphs.h"

#include "engine/counters/formula.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>
#include <math.h>

/* Above the ids of a stream's own tracks. */
#define FIRST_GRAPH_TRACK 0x80000000u

void drt_graph_format_counter(double value, int unit, char *text, size_t size_bytes)
{
    g_strlcpy(text, drt_format_counter(value, unit).text, size_bytes);
}

static gboolean needs_source(const DrtCounters *counters, uint32_t index, const char *source)
{
    uint32_t count;
    const uint32_t *inputs = drt_catalogue_get_inputs(counters->catalogue, index, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(drt_catalogue_get(counters->catalogue, inputs[i])->source, source))
            return TRUE;
    }
    return FALSE;
}

static void add_gaps(DrtScene *scene, DrtSceneTrack *track, const DrtCounters *counters,
                     uint32_t index, int64_t stream_end_ns)
{
    int64_t covered_ns = INT64_MIN; /* a formula's sources may fail at the same time */
    for (uint32_t i = 0; i < counters->gap_count; i++) {
        const DrtCounterGap *gap = &counters->gaps[i];
        int64_t end_ns = gap->end_ns == DRT_UNMEASURED ? stream_end_ns : gap->end_ns;
        if (gap->start_ns == DRT_UNMEASURED || end_ns <= MAX(covered_ns, gap->start_ns) ||
            !needs_source(counters, index, gap->source))
            continue;
        DrtSpan span = {{MAX(gap->start_ns, covered_ns), end_ns},
                        _("No samples"),
                        drt_scene_intern(scene, drt_translate_message(gap->reason)),
                        .count = 1};
        g_array_append_val(track->gaps, span);
        covered_ns = end_ns;
    }
}

static DrtSceneTrack *add_track(DrtScene *scene, const DrtBoardEntry *entry, int lanes)
{
    const DrtCounter *counter = entry->counter;
    g_autofree char *caption = NULL;
    if (counter->traits.sampling == DRT_SAMPLING_DISCRETE)
        caption = g_strdup(_("each frame"));
    else if (counter->period_ns > 0)
        caption = g_strdup_printf(_("every %s"), drt_format_duration(counter->period_ns).text);

    DrtSceneTrack *track = drt_scene_add_track(scene, FIRST_GRAPH_TRACK + entry->index,
                                               drt_translate(counter->name), caption);
    track->graph = g_new(DrtGraph, 1);
    *track->graph = (DrtGraph){
        .id = drt_scene_intern(scene, counter->id),
        .description = drt_scene_intern(scene, drt_translate_message(counter->description)),
        .hue = entry->index + 1,
        .lanes = lanes,
        .unit = counter->traits.unit,
        .format = drt_graph_format_counter,
    };
    return track;
}

gboolean drt_graph_read_counter(DrtGraph *graph, const DrtCounters *counters, DrtSession *session,
                                uint32_t counter, DrtTimeRange time, GError **error)
{
    g_autofree DrtCounterSummary *summaries = g_new(DrtCounterSummary, graph->column_count);
    if (!drt_counters_read_graph(counters, session, counter, time.start_ns, time.end_ns,
                                 graph->column_count, summaries, error))
        return FALSE;
    for (guint x = 0; x < graph->column_count; x++)
        graph->columns[x] = (DrtGraphColumn){summaries[x].min, summaries[x].mean, summaries[x].max};
    return TRUE;
}

gboolean drt_graphs_add_to_scene(const DrtGraphQuery *query, DrtSession *session, DrtScene *scene,
                                 DrtTimeRange range, guint width_px, GError **error)
{
    const DrtCounterBoard *board = query->board;
    for (guint i = 0, place = 0; board && i < board->count; i++) {
        const DrtBoardEntry *entry = &board->entries[i];
        if (!(entry->shown & query->where))
            continue;
        DrtSceneTrack *track = add_track(scene, entry, drt_graph_query_get_lanes(query));
        if (place++ < query->first || place > query->end)
            continue;
        DrtGraph *graph = track->graph;
        graph->range = range;
        graph->column_count = width_px;
        graph->columns = g_new(DrtGraphColumn, width_px);
        if (!drt_graph_read_counter(graph, board->counters, session, entry->index, range, error))
            return FALSE;
        add_gaps(scene, track, board->counters, entry->index,
                 drt_session_get_stream(session, board->counters->stream, NULL)->end_ns);
    }
    return TRUE;
}

char *drt_graph_dup_figures(DrtCounterSummary summary, DrtUnit unit, gboolean is_selection)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {{_("Min"), summary.min}, {_("Mean"), summary.mean}, {_("Max"), summary.max}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (!isnan(figures[i].value))
            g_string_append_printf(text, "%s%s %s", text->len ? "  ·  " : "", figures[i].name,
                                   drt_format_counter(figures[i].value, unit).text);
    }
    if (text->len == 0)
        return g_strdup(is_selection ? _("No values in the selection") : _("No values in view"));
    return is_selection ? g_strdup_printf(_("Selection:  %s"), text->str) : g_strdup(text->str);
}

GHashTable *drt_graphs_read_figures(const DrtGraphQuery *query, DrtSession *session,
                                    DrtTimeRange range, gboolean is_selection, GError **error)
{
    const DrtCounterBoard *board = query->board;
    g_autoptr(GHashTable) figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0, place = 0; board && i < board->count; i++) {
        const DrtBoardEntry *entry = &board->entries[i];
        DrtCounterSummary summary;
        if (!(entry->shown & query->where) || place++ < query->first || place > query->end)
            continue;
        if (!drt_counters_read_summary(board->counters, session, entry->index, range.start_ns,
                                       range.end_ns, &summary, error))
            return NULL;
        g_hash_table_insert(
            figures, g_strdup(entry->counter->id),
            drt_graph_dup_figures(summary, entry->counter->traits.unit, is_selection));
    }
    return g_steal_pointer(&figures);
}
