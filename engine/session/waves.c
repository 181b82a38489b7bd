/* The summary of a thread trace, and its markers. wave-lists.c reads the rest. */
#include "engine/session/waves.h"

#include "engine/session/rows.h"

typedef struct {
    DrtWaveTrace public;
    GStringChunk *pool;
    DrtWaveEngine engines[DRT_MAX_ENGINES];
    GArray *units;
} Trace;

static void trace_clear(void *data)
{
    Trace *self = data;
    g_string_chunk_free(self->pool);
    g_array_unref(self->units);
}

DrtWaveTrace *drt_wave_trace_ref(DrtWaveTrace *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_wave_trace_unref(DrtWaveTrace *self)
{
    g_atomic_rc_box_release_full(self, trace_clear);
}

static int64_t read_up_to(DrtQuery *query, uint64_t most)
{
    const uint64_t value = drt_query_read_count(query);
    return (int64_t)MIN(value, most);
}

static void read_engines(Trace *self, DrtSession *session)
{
    DrtWaveTrace *trace = &self->public;
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT id, end_cycle, waves, early_waves, whole_waves, lifetime_cycles, longest_cycles,"
        " first_cycle, last_cycle, busy_cycles, wave_cycles, peak, traced_waves, traced_cycles,"
        " clock_hz, origin_ns, format FROM wave_engines WHERE stream = ?1 AND id >= 0 AND id < ?2"
        " ORDER BY id LIMIT ?2",
        trace->stream, DRT_MAX_ENGINES);
    while (drt_query_step(&query)) {
        DrtWaveEngine *engine = &self->engines[trace->engine_count++];
        engine->number = read_up_to(&query, DRT_MAX_ENGINES - 1);
        engine->end = read_up_to(&query, DRT_MAX_CYCLES);
        engine->waves = read_up_to(&query, DRT_MAX_ENGINE_WAVES);
        engine->early_waves = read_up_to(&query, engine->waves);
        engine->whole_waves = read_up_to(&query, engine->waves);
        engine->lifetimes = (double)drt_query_read_count(&query);
        engine->longest = read_up_to(&query, engine->end);
        engine->occupancy.first = read_up_to(&query, engine->end);
        engine->occupancy.last = read_up_to(&query, engine->end);
        engine->occupancy.busy_cycles = read_up_to(&query, engine->end);
        engine->occupancy.wave_cycles = drt_query_read_count(&query);
        engine->occupancy.peak = read_up_to(&query, engine->waves);
        trace->costs.waves += read_up_to(&query, engine->waves);
        trace->costs.cycles += drt_query_read_count(&query);
        trace->clock_hz = drt_query_read_count(&query);
        trace->origin_ns = drt_clamp_time(drt_query_read_integer(&query));
        const char *format = drt_query_read_text(&query, self->pool);
        trace->format = *format ? format : trace->format;
    }
}

static void read_units(Trace *self, DrtSession *session)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT id >> 8, id & 255, name, waves, traced_waves FROM wave_units"
                   " WHERE stream = ? ORDER BY id LIMIT ?",
                   self->public.stream, (int64_t)DRT_MAX_ENGINES * DRT_ENGINE_UNITS);
    while (drt_query_step(&query)) {
        DrtWaveUnit unit = {read_up_to(&query, DRT_MAX_ENGINES - 1)};
        unit.number = read_up_to(&query, DRT_ENGINE_UNITS - 1);
        unit.name = drt_query_read_text(&query, self->pool);
        unit.waves = read_up_to(&query, DRT_MAX_ENGINE_WAVES);
        unit.traced_waves = read_up_to(&query, unit.waves);
        g_array_append_val(self->units, unit);
    }
    self->public.units = (const DrtWaveUnit *)self->units->data;
    self->public.unit_count = self->units->len;
}

static void read_totals(DrtWaveTrace *trace, DrtSession *session)
{
    g_auto(DrtQuery) classes = DRT_SELECT(
        session,
        "SELECT id & 255, instructions, cycles, stall_cycles FROM wave_classes WHERE stream = ?",
        trace->stream);
    while (drt_query_step(&classes)) {
        DrtClassTotal *total = &trace->costs.of[read_up_to(&classes, DRT_INSTRUCTION_OTHER)];
        total->instructions += drt_query_read_count(&classes);
        total->cycles += drt_query_read_count(&classes);
        total->stall_cycles += drt_query_read_count(&classes);
    }
    g_auto(DrtQuery) markers =
        DRT_SELECT(session, "SELECT kind, count(*) FROM wave_markers WHERE stream = ? GROUP BY 1",
                   trace->stream);
    while (drt_query_step(&markers)) {
        const DrtKind kind = read_up_to(&markers, DRT_KIND_OTHER);
        trace->markers[kind] += drt_query_read_count(&markers);
    }
}

DrtWaveTrace *drt_wave_trace_load(DrtSession *session, uint32_t stream, GError **error)
{
    Trace *self = g_atomic_rc_box_new0(Trace);
    g_autoptr(DrtWaveTrace) trace = &self->public;
    self->public = (DrtWaveTrace){stream, "", .engines = self->engines};
    self->pool = g_string_chunk_new(1024);
    self->units = g_array_new(FALSE, FALSE, sizeof(DrtWaveUnit));
    drt_session_begin(session);
    read_engines(self, session);
    read_units(self, session);
    read_totals(trace, session);
    return drt_session_end(session, error) ? g_steal_pointer(&trace) : NULL;
}

typedef struct {
    GArray *markers;
    GStringChunk *pool;
} Markers;

static void markers_free(void *data)
{
    Markers *self = data;
    g_array_unref(self->markers);
    g_string_chunk_free(self->pool);
    g_free(self);
}

static void read_markers(Markers *self, DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT queue, kind, depth, start_cycle, end_cycle, name FROM wave_markers"
                   " WHERE stream = ? ORDER BY id LIMIT ?",
                   stream, DRT_MAX_MARKERS);
    while (drt_query_step(&query)) {
        DrtMarker marker = {.queue = read_up_to(&query, DRT_MARKER_QUEUES - 1)};
        marker.kind = read_up_to(&query, DRT_KIND_OTHER);
        marker.depth = read_up_to(&query, DRT_LABEL_DEPTHS - 1);
        marker.start = read_up_to(&query, DRT_MAX_CYCLES);
        marker.end = read_up_to(&query, DRT_MAX_CYCLES);
        marker.end = MAX(marker.end, marker.start);
        marker.name = drt_query_read_text(&query, self->pool);
        g_array_append_val(self->markers, marker);
    }
}

static int compare_markers(const void *first, const void *second)
{
    const DrtMarker *a = first;
    const DrtMarker *b = second;
    const int lanes = drt_marker_get_lane(a) - drt_marker_get_lane(b);
    return lanes ? lanes : (a->start > b->start) - (a->start < b->start);
}

const GArray *drt_wave_trace_get_markers(const DrtWaveTrace *self, DrtSession *session,
                                         GError **error)
{
    g_autofree char *key = g_strdup_printf("markers %u", self->stream);
    Markers *kept = g_datalist_get_data(drt_session_get_kept(session), key);
    if (kept)
        return kept->markers;
    kept = g_new(Markers, 1);
    *kept = (Markers){g_array_new(FALSE, FALSE, sizeof(DrtMarker)), g_string_chunk_new(16384)};
    drt_session_begin(session);
    read_markers(kept, session, self->stream);
    if (!drt_session_end(session, error)) {
        markers_free(kept);
        return NULL;
    }
    g_array_sort(kept->markers, compare_markers);
    g_datalist_set_data_full(drt_session_get_kept(session), key, kept, markers_free);
    return kept->markers;
}
