#include "config.h"

#include "ui/waves/wave-scene.h"

#include "engine/session/language.h"
#include "ui/counter-graphs.h"

#include <glib/gi18n.h>

/* Ids of tracks. */
enum {
    FIRST_SIMD = 1,
    FIRST_QUEUE = FIRST_SIMD + DRT_UNIT_SIMDS,
    FIRST_GRAPH = FIRST_QUEUE + DRT_MARKER_QUEUES,
};

#define MIN_TEXT_PX 8
#define FEW_GRAPHS 2

enum {
    BLUE = 1,
    ORANGE,
    GREEN,
    PURPLE,
    YELLOW,
    TEAL,
    RED,
    LIME,
    VIOLET,
    BROWN,
    PINK
};

/* Things in time order that do not overlap. */
typedef struct {
    const void *items;
    guint first;
    guint end;
    DrtTimeRange (*get_time)(const void *items, guint index);
    void (*describe)(const void *items, guint index, DrtSpan *span, DrtScene *for_text);
    int64_t origin;
} Lane;

/* The first from `index` on that ends no earlier, or starts no earlier. */
static guint search(const Lane *lane, guint index, int64_t time, gboolean by_end)
{
    for (guint end = lane->end; index < end;) {
        const guint middle = index + (end - index) / 2;
        const DrtTimeRange own = lane->get_time(lane->items, middle);
        if ((by_end ? own.end_ns : own.start_ns) - lane->origin < time)
            index = middle + 1;
        else
            end = middle;
    }
    return index;
}

/* Small things fold into runs that end before any wide one, which so stays visible. */
static void fill_lane(DrtScene *scene, GArray *spans, const Lane *lane, DrtWaveView view)
{
    const double pixel = (double)(view.range.end_ns - view.range.start_ns) / view.width_px;
    const int64_t fold = (int64_t)(DRT_FOLD_WIDTH * pixel);
    for (guint i = search(lane, lane->first, view.range.start_ns, TRUE), next; i < lane->end;
         i = next) {
        const int64_t start = lane->get_time(lane->items, i).start_ns - lane->origin;
        if (start > view.range.end_ns)
            break;
        next = search(lane, i + 1, start + fold, FALSE);
        const DrtTimeRange last = lane->get_time(lane->items, next - 1);
        next -= next > i + 1 && last.end_ns - last.start_ns >= fold;
        const int64_t end = lane->get_time(lane->items, next - 1).end_ns - lane->origin;
        DrtSpan span = {{start, end}, .id = i, .count = next - i};
        lane->describe(lane->items, i, &span,
                       span.count == 1 && (double)(end - start) >= MIN_TEXT_PX * pixel ? scene
                                                                                       : NULL);
        g_array_append_val(spans, span);
    }
}

static GArray *add_lane(DrtScene *scene, DrtSceneTrack *track, const char *name)
{
    g_ptr_array_add(track->lane_names, (char *)drt_scene_intern(scene, name));
    return drt_scene_track_get_lane(track, track->lanes->len);
}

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
        [DRT_KIND_LABEL] = PURPLE,  [DRT_KIND_DRAW] = GREEN,  [DRT_KIND_DISPATCH] = ORANGE,
        [DRT_KIND_RAYTRACE] = PINK, [DRT_KIND_BUILD] = BROWN, [DRT_KIND_TRANSFER] = YELLOW,
        [DRT_KIND_BARRIER] = RED,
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
        GArray *spans = add_lane(scene, track, get_marker_lane_name(markers[first].kind));
        fill_lane(scene, spans, &(Lane){markers, first, end, get_marker_time, describe_marker},
                  view);
        for (DrtSpan *span = (DrtSpan *)spans->data; span < (DrtSpan *)spans->data + spans->len;
             span++)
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
    for (const DrtWaveEngine *engine = trace->engines;
         engine < trace->engines + trace->engine_count; engine++) {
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
                             TEAL,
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
    return wave->instruction_count ? BLUE : DRT_HUE_NONE;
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
        fill_lane(scene, add_lane(scene, track, name),
                  &(Lane){unit->waves, unit->firsts[lane], unit->firsts[lane + 1], get_wave_time,
                          describe_wave},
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

static char *dup_run_tooltip(const DrtSpan *span)
{
    return g_strdup_printf(_("A run of %s, too small to tell apart. Zoom in to see each."),
                           drt_format_count(span->count).text);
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
        return dup_run_tooltip(span);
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

uint32_t drt_instruction_class_get_hue(uint32_t type)
{
    static const uint32_t hues[DRT_WAVE_SHARES] = {
        [DRT_INSTRUCTION_VECTOR_ALU] = GREEN,   [DRT_INSTRUCTION_MATRIX] = LIME,
        [DRT_INSTRUCTION_SCALAR_ALU] = BLUE,    [DRT_INSTRUCTION_VECTOR_MEMORY] = PURPLE,
        [DRT_INSTRUCTION_IMAGE] = PINK,         [DRT_INSTRUCTION_SCALAR_MEMORY] = VIOLET,
        [DRT_INSTRUCTION_SHARED_MEMORY] = TEAL, [DRT_INSTRUCTION_RAY] = YELLOW,
        [DRT_INSTRUCTION_EXPORT] = YELLOW,      [DRT_INSTRUCTION_BRANCH] = BROWN,
        [DRT_INSTRUCTION_BARRIER] = RED,        [DRT_INSTRUCTION_WAIT] = ORANGE,
    };
    return hues[type];
}

static DrtTimeRange get_instruction_time(const void *items, guint index)
{
    const DrtInstruction *instruction = (const DrtInstruction *)items + index;
    return (DrtTimeRange){instruction->start, instruction->start + instruction->cycles};
}

static void describe_instruction(const void *items, guint index, DrtSpan *span, DrtScene *for_text)
{
    const DrtInstruction *instruction = (const DrtInstruction *)items + index;
    span->hue = drt_instruction_class_get_hue(instruction->type);
    span->tone = for_text ? DRT_TONE_STRONG : DRT_TONE_SOLID;
    if (for_text)
        span->label = drt_scene_intern(for_text, drt_format_count(instruction->cycles).text);
    if (for_text && instruction->stall_cycles)
        span->detail = _("stalled");
}

DrtScene *drt_instruction_scene_new(const DrtWave *wave, const DrtWaveInstructions *instructions,
                                    DrtWaveView view)
{
    DrtScene *scene = drt_scene_new();
    scene->cycles_name = _("Wave’s cycle");
    DrtSceneTrack *track = drt_scene_add_track(scene, 1, "", NULL);
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(&instructions->costs, shares);
    for (const DrtWaveShare *share = shares; share < shares + count; share++) {
        if (share->type != DRT_BETWEEN_INSTRUCTIONS)
            fill_lane(scene, add_lane(scene, track, _(drt_instruction_classes[share->type].name)),
                      &(Lane){instructions->instructions, instructions->firsts[share->type],
                              instructions->firsts[share->type + 1], get_instruction_time,
                              describe_instruction, wave->start},
                      view);
    }
    return scene;
}

char *drt_instruction_scene_dup_tooltip(const DrtWaveInstructions *instructions, const DrtHit *hit)
{
    const DrtInstruction *instruction = &instructions->instructions[hit->span->id];
    const DrtInstructionClassType *type = &drt_instruction_classes[instruction->type];
    if (hit->span->count > 1)
        return dup_run_tooltip(hit->span);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("%s: %s\n%s, from cycle %s"), _(type->name), _(type->description),
                    drt_format_cycles(instruction->cycles, 0).text,
                    drt_format_count(hit->span->time.start_ns).text);
    if (instruction->stall_cycles)
        g_string_append_printf(text, _("\nReady but not issued for %s"),
                               drt_format_cycles(instruction->stall_cycles, 0).text);
    return g_string_free(text, FALSE);
}
