#include "config.h"

#include "ui/waves/wave-scene.h"

#include "engine/session/language.h"
#include "engine/wire/each.h"
#include "ui/counter-graphs.h"

#include <glib/gi18n.h>

/* Ids of tracks. */
enum {
    FIRST_SIMD = 1,
    FIRST_QUEUE = FIRST_SIMD + DRT_UNIT_SIMDS,
    FIRST_GRAPH = FIRST_QUEUE + DRT_MARKER_QUEUES,
};

#define FEW_GRAPHS 2

static const char *intern_cycles(DrtScene *scene, DrtTimeRange time)
{
    return drt_scene_intern(scene,
                            drt_format_cycles((double)(time.end_ns - time.start_ns), 0).text);
}

static DrtTimeRange get_marker_time(const void *items, guint index)
{
    const DrtMarker *marker = (const DrtMarker *)items + index;
    return (DrtTimeRange){marker->start, marker->end};
}

static void describe_marker(const void *items, guint index, DrtSpan *span, DrtScene *for_text)
{
    static const uint32_t hues[DRT_KIND_COUNT] = {
        [DRT_KIND_LABEL] = DRT_HUE_PURPLE,    [DRT_KIND_DRAW] = DRT_HUE_GREEN,
        [DRT_KIND_DISPATCH] = DRT_HUE_ORANGE, [DRT_KIND_RAYTRACE] = DRT_HUE_PINK,
        [DRT_KIND_BUILD] = DRT_HUE_BROWN,     [DRT_KIND_TRANSFER] = DRT_HUE_YELLOW,
        [DRT_KIND_BARRIER] = DRT_HUE_RED,
    };
    const DrtMarker *marker = (const DrtMarker *)items + index;
    span->hue = hues[marker->kind];
    span->tone = DRT_TONE_SOFT;
    span->id = marker->kind;
    /* The tooltip needs it, however narrow it is. */
    span->label = marker->name;
    if (for_text && marker->kind == DRT_KIND_BARRIER)
        span->detail = intern_cycles(for_text, span->time);
}

static const char *get_marker_lane_name(DrtKind kind)
{
    return kind == DRT_KIND_COMMAND_BUFFER ? _("Buffers")
           : kind == DRT_KIND_LABEL        ? _("Labels")
           : kind == DRT_KIND_BARRIER      ? _("Barriers")
                                           : _("Commands");
}

static guint find_lane_end(const DrtMarker *markers, guint first, guint end)
{
    const int lane = drt_marker_get_lane(&markers[first]);
    while (first < end) {
        const guint middle = first + (end - first) / 2;
        if (drt_marker_get_lane(&markers[middle]) == lane)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void add_markers(DrtScene *scene, const GArray *all, DrtWaveView view)
{
    const DrtMarker *markers = (const DrtMarker *)all->data;
    DrtSceneTrack *track = NULL;
    for (guint first = 0, end; first < all->len; first = end) {
        const uint32_t id = FIRST_QUEUE + markers[first].queue;
        if (!track || track->id != id)
            track = drt_scene_add_track(scene, id, "", NULL);
        end = find_lane_end(markers, first, all->len);
        GArray *spans = drt_cycle_lane_add(scene, track, get_marker_lane_name(markers[first].kind));
        drt_cycle_lane_fill(scene, spans,
                            &(DrtCycleLane){markers, first, end, get_marker_time, describe_marker},
                            view);
        DRT_FOR_EACH (DrtSpan, span, (DrtSpan *)spans->data, spans->len)
            span->label = drt_scene_intern(scene, span->label);
    }
}

static DrtGraph *add_graph(DrtScene *scene, const char *name, const char *caption, DrtGraph graph,
                           DrtWaveView view)
{
    DrtSceneTrack *track =
        drt_scene_add_track(scene, FIRST_GRAPH + scene->tracks->len, name, caption);
    graph.id = track->name;
    graph.description = drt_scene_intern(scene, graph.description);
    graph.range = view.range;
    graph.column_count = MIN(view.width_px, view.range.end_ns - view.range.start_ns);
    graph.columns = g_new(DrtGraphColumn, graph.column_count);
    graph.format = drt_graph_format_counter;
    track->graph = g_memdup2(&graph, sizeof graph);
    return track->graph;
}

static char *dup_engine_name(const DrtWaveEngine *engine)
{
    return g_strdup_printf(_("Engine %u"), engine->number);
}

static DrtCounterSummary summarise(const DrtOccupancy *occupancy, int64_t start, int64_t end)
{
    const DrtSampleTotal total = drt_occupancy_sum(occupancy, start, end);
    return (DrtCounterSummary){total.min, total.samples > 0 ? total.sum : NAN, total.max};
}

GHashTable *drt_wave_scene_read_figures(DrtSession *session, const DrtWaveTrace *trace,
                                        DrtTimeRange range, GError **error)
{
    g_autoptr(GHashTable) figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    DRT_FOR_EACH (const DrtWaveEngine, engine, trace->engines, trace->engine_count) {
        const DrtOccupancy *occupancy = drt_wave_trace_get_occupancy(trace, session, engine, error);
        if (!occupancy)
            return NULL;
        g_hash_table_insert(
            figures, dup_engine_name(engine),
            drt_graph_dup_figures(summarise(occupancy, range.start_ns, range.end_ns),
                                  DRT_UNIT_COUNT, FALSE));
    }
    return g_steal_pointer(&figures);
}

static void add_occupancy(DrtScene *scene, const DrtWaveEngine *engine,
                          const DrtOccupancy *occupancy, int lanes, DrtWaveView view)
{
    g_autofree char *name = dup_engine_name(engine);
    DrtGraph *graph =
        /* Translators: a wave is a wavefront, a group of shader threads. */
        add_graph(scene, name, _("waves in flight"),
                  (DrtGraph){.description = _("Occupancy: how many waves the shader engine holds."),
                             DRT_HUE_TEAL,
                             lanes,
                             .unit = DRT_UNIT_COUNT},
                  view);
    const double width = (double)(view.range.end_ns - view.range.start_ns) / graph->column_count;
    for (guint x = 0; x < graph->column_count; x++) {
        const DrtCounterSummary summary =
            summarise(occupancy, view.range.start_ns + llround(x * width),
                      view.range.start_ns + llround((x + 1) * width));
        graph->columns[x] = (DrtGraphColumn){summary.min, summary.mean, summary.max};
    }
}

static gboolean add_counters(DrtScene *scene, DrtSession *session, const DrtWaveTrace *trace,
                             const DrtCounters *counters, DrtWaveView view, GError **error)
{
    const int64_t start_ns =
        drt_cycle_to_ns(view.range.start_ns, trace->clock_hz, trace->origin_ns);
    const int64_t end_ns = drt_cycle_to_ns(view.range.end_ns, trace->clock_hz, trace->origin_ns);
    for (uint32_t i = 0; start_ns < end_ns && i < counters->recorded_count; i++) {
        const uint32_t index = counters->recorded[i];
        const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
        if (counter->traits.sampling != DRT_SAMPLING_STREAMING ||
            counter->traits.flags & DRT_COUNTER_RAW ||
            g_str_has_prefix(counter->id, DRT_OCCUPANCY_PREFIX))
            continue;
        DrtGraph *graph = add_graph(scene, drt_translate(counter->name), NULL,
                                    (DrtGraph){.description = drt_translate(counter->description),
                                               index + 1,
                                               3,
                                               .unit = counter->traits.unit},
                                    view);
        if (!drt_graph_read_counter(graph, counters, session, index,
                                    (DrtTimeRange){start_ns, end_ns}, error))
            return FALSE;
    }
    return TRUE;
}

uint32_t drt_wave_get_hue(const DrtWave *wave)
{
    return wave->instruction_count ? DRT_HUE_BLUE : DRT_HUE_NONE;
}

char *drt_wave_dup_place(const DrtWave *wave)
{
    return g_strdup_printf(_("SIMD %u, slot %u"), wave->lane / DRT_SIMD_SLOTS,
                           wave->lane % DRT_SIMD_SLOTS);
}

static DrtTimeRange get_wave_time(const void *items, guint index)
{
    const DrtWave *wave = (const DrtWave *)items + index;
    return (DrtTimeRange){wave->start, wave->end};
}

static void describe_wave(const void *items, guint index, DrtSpan *span, DrtScene *for_text)
{
    const DrtWave *wave = (const DrtWave *)items + index;
    span->hue = drt_wave_get_hue(wave);
    span->tone = wave->flags ? DRT_TONE_FAINT : DRT_TONE_SOFT;
    if (for_text)
        span->label = wave->flags ? _("Seen in part") : intern_cycles(for_text, span->time);
}

static gboolean is_used(const DrtUnitWaves *unit, guint lane)
{
    return unit->firsts[lane] < unit->firsts[lane + 1];
}

/* The traced SIMD comes first. */
static void add_waves(DrtScene *scene, const DrtUnitWaves *unit, DrtWaveView view)
{
    DrtSceneTrack *track = NULL;
    for (guint i = 0; i < DRT_UNIT_LANES; i++) {
        const guint lane = (unit->traced_simd * DRT_SIMD_SLOTS + i) % DRT_UNIT_LANES;
        const uint32_t id = FIRST_SIMD + lane / DRT_SIMD_SLOTS;
        if (!is_used(unit, lane))
            continue;
        if (!track || track->id != id)
            track = drt_scene_add_track(scene, id, "", NULL);
        g_autofree char *name = drt_wave_dup_place(&unit->waves[unit->firsts[lane]]);
        drt_cycle_lane_fill(scene, drt_cycle_lane_add(scene, track, name),
                            &(DrtCycleLane){unit->waves, unit->firsts[lane], unit->firsts[lane + 1],
                                            get_wave_time, describe_wave},
                            view);
    }
}

DrtScene *drt_wave_scene_new(DrtSession *session, const DrtWaveTrace *trace,
                             const DrtCounters *counters, const DrtUnitWaves *unit,
                             DrtWaveView view, GError **error)
{
    g_autoptr(DrtScene) scene = drt_scene_new();
    scene->cycles_name = _("Cycle");
    const GArray *markers = drt_wave_trace_get_markers(trace, session, error);
    if (!markers)
        return NULL;
    add_markers(scene, markers, view);
    for (uint32_t i = 0; i < trace->engine_count; i++) {
        const DrtOccupancy *occupancy =
            drt_wave_trace_get_occupancy(trace, session, &trace->engines[i], error);
        if (!occupancy)
            return NULL;
        add_occupancy(scene, &trace->engines[i], occupancy,
                      trace->engine_count <= FEW_GRAPHS ? 5 : 3, view);
    }
    if (trace->clock_hz && !add_counters(scene, session, trace, counters, view, error))
        return NULL;
    if (unit)
        add_waves(scene, unit, view);
    return g_steal_pointer(&scene);
}

const DrtWave *drt_wave_scene_get_wave(const DrtUnitWaves *unit, const DrtHit *hit)
{
    return hit && hit->place.track - FIRST_SIMD < DRT_UNIT_SIMDS ? &unit->waves[hit->span->id]
                                                                 : NULL;
}

DrtTimelinePlace drt_wave_scene_locate(const DrtUnitWaves *unit, const DrtWave *wave)
{
    DrtTimelinePlace place = {FIRST_SIMD + wave->lane / DRT_SIMD_SLOTS, 0, get_wave_time(wave, 0)};
    for (guint lane = wave->lane - wave->lane % DRT_SIMD_SLOTS; lane < wave->lane; lane++)
        place.lane += is_used(unit, lane);
    return place;
}

char *drt_wave_scene_dup_tooltip(const DrtWaveTrace *trace, const DrtUnitWaves *unit,
                                 const DrtHit *hit)
{
    const DrtSpan *span = hit->span;
    const DrtWave *wave = drt_wave_scene_get_wave(unit, hit);
    const DrtText start = drt_format_count(span->time.start_ns);
    const DrtText length =
        drt_format_cycles((double)(span->time.end_ns - span->time.start_ns), trace->clock_hz);
    if (span->count > 1)
        return drt_cycle_lane_describe_run(span);
    if (wave && wave->flags)
        return g_strdup_printf(_("A wave whose start or end the trace lacks\nSeen for %s"),
                               length.text);
    if (!wave && drt_kind_is_command(span->id) && span->id != DRT_KIND_BARRIER)
        return g_strdup_printf(_("%s\nIssued at cycle %s. The bar runs to the next command, and is "
                                 "not the time that its waves took."),
                               span->label, start.text);
    return g_strdup_printf(_("%s\n%s, from cycle %s"), wave ? _("Wave") : span->label, length.text,
                           start.text);
}
