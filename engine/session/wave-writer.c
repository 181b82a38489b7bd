#include "engine/session/wave-writer.h"

#include "engine/session/counter-writer.h"

#include <glib/gi18n.h>

#define PLACES (DRT_ENGINE_UNITS * DRT_UNIT_LANES)
#define MAX_RECORD_BYTES 64
#define BATCH_INSTRUCTIONS 64
#define BATCH_BYTES ((size_t)BATCH_INSTRUCTIONS * MAX_RECORD_BYTES)
#define MIN_PERIOD_NS 1000
#define MAX_SAMPLES 16384

typedef struct {
    uint8_t *bytes;
    size_t size_bytes;
    size_t room_bytes;
} List;

typedef struct {
    DrtInstructionList filling;
    List instructions;          /* up to the batch that is filling */
    uint32_t instruction_count; /* with all of that batch */
    uint8_t flags;
    bool is_running;
    bool was_used;
    int64_t start;
    int64_t last_end;
} Place;

typedef struct {
    List list;
    uint32_t waves;
    uint32_t traced_waves;
} Unit;

struct DrtWaveWriter {
    Place places[PLACES];
    Unit units[DRT_ENGINE_UNITS];
    List occupancy;
    List instructions;
    size_t instruction_bytes; /* with those of running waves */
    int64_t time;             /* of the last start or end; at last, of the trace's end */
    uint32_t waves;
    uint32_t early_waves;
    uint32_t whole_waves;
    int64_t lifetimes;
    int64_t longest;
    DrtWaveCosts costs;
};

static inline uint8_t *reserve(List *list, size_t size_bytes)
{
    if (G_UNLIKELY(list->size_bytes + size_bytes > list->room_bytes)) {
        list->room_bytes = 2 * (list->size_bytes + size_bytes);
        list->bytes = g_realloc(list->bytes, list->room_bytes);
    }
    return list->bytes + list->size_bytes;
}

DrtWaveWriter *drt_wave_writer_new(void)
{
    return g_new0(DrtWaveWriter, 1);
}

void drt_wave_writer_free(DrtWaveWriter *self)
{
    for (uint32_t i = 0; i < PLACES; i++)
        g_free(self->places[i].instructions.bytes);
    for (uint32_t i = 0; i < DRT_ENGINE_UNITS; i++)
        g_free(self->units[i].list.bytes);
    g_free(self->occupancy.bytes);
    g_free(self->instructions.bytes);
    g_free(self);
}

bool drt_wave_writer_is_running(const DrtWaveWriter *self, uint32_t place)
{
    return self->places[place].is_running;
}

static inline void change_occupancy(DrtWaveWriter *self, int64_t time, bool is_end)
{
    const uint8_t *at = drt_put_small(reserve(&self->occupancy, MAX_RECORD_BYTES),
                                      (uint64_t)(time - self->time) << 1 | is_end, true);
    self->occupancy.size_bytes = at - self->occupancy.bytes;
    self->time = time;
}

bool drt_wave_writer_start(DrtWaveWriter *self, uint32_t place, int64_t time, DrtWaveFlags flags)
{
    Place *wave = &self->places[place];
    if (self->waves >= DRT_MAX_ENGINE_WAVES)
        return false;
    if (wave->is_running)
        drt_wave_writer_end(self, place, time, DRT_WAVE_NO_END);
    self->waves++;
    wave->is_running = true;
    wave->flags = flags;
    wave->start = wave->filling.end = time;
    change_occupancy(self, time, false);
    return true;
}

DrtInstructionList *drt_wave_writer_get_instructions(DrtWaveWriter *self, uint32_t place)
{
    self->places[place].filling.totals = self->costs.of;
    return &self->places[place].filling;
}

static void end_batch(DrtWaveWriter *self, Place *wave)
{
    const size_t size_bytes = wave->filling.at - wave->instructions.bytes;
    self->instruction_bytes += size_bytes - wave->instructions.size_bytes;
    wave->instructions.size_bytes = size_bytes;
}

bool drt_wave_writer_make_room(DrtWaveWriter *self, DrtInstructionList *list)
{
    Place *wave = (Place *)list;
    if (wave->instruction_count)
        end_batch(self, wave);
    if (wave->instruction_count == DRT_MAX_WAVE_INSTRUCTIONS ||
        self->instruction_bytes > DRT_MAX_LIST_BYTES - (size_t)PLACES * BATCH_BYTES)
        return false;
    list->at = reserve(&wave->instructions, BATCH_BYTES);
    list->room = BATCH_INSTRUCTIONS;
    wave->instruction_count += BATCH_INSTRUCTIONS;
    return true;
}

/* Returns the end of the wave's record. */
static uint8_t *keep_instructions(DrtWaveWriter *self, Place *wave, uint8_t *record)
{
    end_batch(self, wave);
    const size_t size_bytes = wave->instructions.size_bytes;
    drt_put_unsigned(&record, wave->instruction_count - wave->filling.room);
    drt_put_unsigned(&record, self->instructions.size_bytes);
    drt_put_unsigned(&record, size_bytes);
    memcpy(reserve(&self->instructions, size_bytes), wave->instructions.bytes, size_bytes);
    self->instructions.size_bytes += size_bytes;
    wave->instructions.size_bytes = 0;
    wave->instruction_count = wave->filling.room = 0;
    return record;
}

bool drt_wave_writer_end(DrtWaveWriter *self, uint32_t place, int64_t time, DrtWaveFlags flags)
{
    Place *wave = &self->places[place];
    Unit *unit = &self->units[place / DRT_UNIT_LANES];
    if (!wave->is_running) {
        if (wave->was_used || self->waves >= DRT_MAX_ENGINE_WAVES)
            return false;
        wave->flags = DRT_WAVE_NO_START;
        self->early_waves++;
        self->waves++;
    }
    const int64_t cycles = time - wave->start;
    uint8_t *at = reserve(&unit->list, MAX_RECORD_BYTES);
    *at++ = place % DRT_UNIT_LANES;
    *at++ = wave->flags | flags;
    at = drt_put_small(at, wave->start - wave->last_end, true);
    at = drt_put_small(at, cycles, true);
    if (!wave->instruction_count) {
        *at++ = 0;
    } else {
        at = keep_instructions(self, wave, at);
        unit->traced_waves++;
        self->costs.waves++;
        self->costs.cycles += cycles;
    }
    unit->list.size_bytes = at - unit->list.bytes;
    unit->waves++;
    if (!(wave->flags | flags)) {
        self->whole_waves++;
        self->lifetimes += cycles;
        self->longest = MAX(self->longest, cycles);
    }
    wave->is_running = false;
    wave->was_used = true;
    wave->last_end = time;
    change_occupancy(self, time, true);
    return true;
}

uint32_t drt_wave_writer_close(DrtWaveWriter *self, int64_t time)
{
    uint32_t running = 0;
    for (uint32_t place = 0; place < PLACES; place++) {
        if (self->places[place].is_running)
            running += drt_wave_writer_end(self, place, time, DRT_WAVE_NO_END);
    }
    self->time = time;
    return running;
}

typedef struct {
    DrtWriter *writer;
    uint32_t stream;
    const DrtEngineDescription *engine;
} Target;

static void save_list(const Target *to, uint32_t number, const List *list)
{
    for (size_t done = 0; done < list->size_bytes; done += DRT_PAGE_BYTES) {
        DrtRow row = {DRT_TABLE_WAVE_PAGES,
                      drt_wave_page_id(to->engine->number, number, done / DRT_PAGE_BYTES)};
        drt_row_set_blob(&row, DRT_WAVE_PAGE_DATA, list->bytes + done,
                         (int64_t)MIN(list->size_bytes - done, DRT_PAGE_BYTES));
        drt_writer_add_row(to->writer, to->stream, &row);
    }
}

static void save_unit(const Target *to, uint32_t number, const Unit *unit)
{
    g_autofree char *name = to->engine->dup_unit_name(number);
    DrtRow row = {DRT_TABLE_WAVE_UNITS, to->engine->number << 8 | number};
    drt_row_set_text(&row, DRT_WAVE_UNIT_NAME, name);
    drt_row_set(&row, DRT_WAVE_UNIT_WAVES, unit->waves);
    drt_row_set(&row, DRT_WAVE_UNIT_TRACED_WAVES, unit->traced_waves);
    drt_writer_add_row(to->writer, to->stream, &row);
    save_list(to, number, &unit->list);
}

static void save_class(const Target *to, DrtInstructionClass type, const DrtClassTotal *total)
{
    DrtRow row = {DRT_TABLE_WAVE_CLASSES, to->engine->number << 8 | type};
    drt_row_set(&row, DRT_CLASS_INSTRUCTIONS, (int64_t)total->instructions);
    drt_row_set(&row, DRT_CLASS_CYCLES, (int64_t)total->cycles);
    drt_row_set(&row, DRT_CLASS_STALL_CYCLES, (int64_t)total->stall_cycles);
    drt_writer_add_row(to->writer, to->stream, &row);
}

static int64_t to_ns(const DrtEngineDescription *engine, int64_t cycle)
{
    return drt_cycle_to_ns(cycle, engine->clock_hz, engine->origin_ns);
}

static void save_counter(const Target *to, const DrtOccupancy *occupancy)
{
    const DrtEngineDescription *engine = to->engine;
    const DrtOccupancyTotals totals = drt_occupancy_get_totals(occupancy);
    const int64_t period = MAX((totals.last - totals.first) / MAX_SAMPLES + 1,
                               (int64_t)(engine->clock_hz / (1000000000 / MIN_PERIOD_NS)));
    g_autofree char *id = g_strdup_printf(DRT_OCCUPANCY_PREFIX "se%u", engine->number);
    g_autofree char *name = g_strdup_printf(_("Waves in shader engine %u"), engine->number);
    const uint32_t number = drt_writer_add_counter(
        to->writer, to->stream,
        &(DrtCounter){id, name, _("Occupancy"),
                      _("The mean number of waves that the engine held in each period."),
                      _("Thread trace"), .period_ns = to_ns(engine, period) - to_ns(engine, 0),
                      .traits = {.unit = DRT_UNIT_COUNT,
                                 .type = DRT_COUNTER_REAL,
                                 .sampling = DRT_SAMPLING_STREAMING,
                                 .aggregation = DRT_AGGREGATE_MEAN,
                                 .flags = DRT_COUNTER_DEFAULT}});
    for (int64_t start = totals.first; start < totals.last; start += period) {
        const int64_t end = MIN(start + period, totals.last);
        drt_writer_add_sample(to->writer, to->stream, number, to_ns(engine, start),
                              to_ns(engine, end), drt_occupancy_sum(occupancy, start, end).sum);
    }
}

static void save_engine(const DrtWaveWriter *self, const Target *to, DrtOccupancyTotals totals)
{
    DrtRow row = {DRT_TABLE_WAVE_ENGINES, to->engine->number};
    drt_row_set_text(&row, DRT_ENGINE_FORMAT, to->engine->format);
    if (to->engine->clock_hz) {
        drt_row_set(&row, DRT_ENGINE_CLOCK_HZ, (int64_t)to->engine->clock_hz);
        drt_row_set(&row, DRT_ENGINE_ORIGIN_NS, to->engine->origin_ns);
    }
    drt_row_set(&row, DRT_ENGINE_END, self->time);
    drt_row_set(&row, DRT_ENGINE_WAVES, self->waves);
    drt_row_set(&row, DRT_ENGINE_EARLY_WAVES, self->early_waves);
    drt_row_set(&row, DRT_ENGINE_WHOLE_WAVES, self->whole_waves);
    if (self->whole_waves) {
        drt_row_set(&row, DRT_ENGINE_LIFETIMES, self->lifetimes);
        drt_row_set(&row, DRT_ENGINE_LONGEST, self->longest);
    }
    if (totals.busy_cycles) {
        drt_row_set(&row, DRT_ENGINE_FIRST, totals.first);
        drt_row_set(&row, DRT_ENGINE_LAST, totals.last);
    }
    drt_row_set(&row, DRT_ENGINE_BUSY, (int64_t)totals.busy_cycles);
    drt_row_set(&row, DRT_ENGINE_WAVE_CYCLES, (int64_t)totals.wave_cycles);
    drt_row_set(&row, DRT_ENGINE_PEAK, totals.peak);
    drt_row_set(&row, DRT_ENGINE_TRACED_WAVES, (int64_t)self->costs.waves);
    drt_row_set(&row, DRT_ENGINE_TRACED_CYCLES, (int64_t)self->costs.cycles);
    drt_writer_add_row(to->writer, to->stream, &row);
}

void drt_wave_writer_save(DrtWaveWriter *self, DrtWriter *writer, uint32_t stream,
                          const DrtEngineDescription *engine)
{
    const Target to = {writer, stream, engine};
    g_autoptr(GBytes) changes =
        g_bytes_new_static(self->occupancy.bytes, self->occupancy.size_bytes);
    g_autoptr(DrtOccupancy) occupancy = drt_occupancy_new(changes, self->early_waves, self->time);
    save_engine(self, &to, drt_occupancy_get_totals(occupancy));
    if (engine->clock_hz && self->waves)
        save_counter(&to, occupancy);
    save_list(&to, DRT_LIST_OCCUPANCY, &self->occupancy);
    save_list(&to, DRT_LIST_INSTRUCTIONS, &self->instructions);
    for (uint32_t unit = 0; unit < DRT_ENGINE_UNITS; unit++) {
        if (self->units[unit].waves)
            save_unit(&to, unit, &self->units[unit]);
    }
    for (DrtInstructionClass type = 0; type < DRT_INSTRUCTION_CLASSES; type++) {
        if (self->costs.of[type].instructions)
            save_class(&to, type, &self->costs.of[type]);
    }
}

void drt_writer_add_marker(DrtWriter *writer, uint32_t stream, uint32_t id, const DrtMarker *marker)
{
    DrtRow row = {DRT_TABLE_WAVE_MARKERS, id};
    drt_row_set(&row, DRT_MARKER_QUEUE, marker->queue);
    drt_row_set(&row, DRT_MARKER_KIND, marker->kind);
    drt_row_set(&row, DRT_MARKER_DEPTH, marker->depth);
    drt_row_set(&row, DRT_MARKER_START, marker->start);
    drt_row_set(&row, DRT_MARKER_END, marker->end);
    drt_row_set_text(&row, DRT_MARKER_NAME, marker->name);
    drt_writer_add_row(writer, stream, &row);
}
