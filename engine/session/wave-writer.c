#include "engine/session/wave-writer.h"

#include "engine/session/counter-writer.h"
#include "engine/session/wave-coding.h"

#include <glib/gi18n.h>

#define PLACES (DRT_ENGINE_UNITS * DRT_UNIT_LANES)
#define MAX_RECORD_BYTES 64
#define MIN_PERIOD_NS 1000
#define MAX_SAMPLES 16384

typedef struct {
    uint8_t *bytes;
    size_t size_bytes;
    size_t room_bytes;
} List;

typedef struct {
    List instructions;
    int64_t instructions_end;
    uint32_t instruction_count;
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

static void change_occupancy(DrtWaveWriter *self, int64_t time, bool is_end)
{
    uint8_t *at = reserve(&self->occupancy, MAX_RECORD_BYTES);
    drt_put_unsigned(&at, (uint64_t)(time - self->time) << 1 | is_end);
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
    wave->start = wave->instructions_end = time;
    change_occupancy(self, time, false);
    return true;
}

static void keep_instructions(DrtWaveWriter *self, Place *wave, uint8_t **record)
{
    const size_t size_bytes = wave->instructions.size_bytes;
    drt_put_unsigned(record, self->instructions.size_bytes);
    drt_put_unsigned(record, size_bytes);
    memcpy(reserve(&self->instructions, size_bytes), wave->instructions.bytes, size_bytes);
    self->instructions.size_bytes += size_bytes;
    wave->instructions.size_bytes = 0;
    wave->instruction_count = 0;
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
    drt_put_unsigned(&at, wave->start - wave->last_end);
    drt_put_unsigned(&at, cycles);
    drt_put_unsigned(&at, wave->instruction_count);
    if (wave->instruction_count) {
        keep_instructions(self, wave, &at);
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

void drt_wave_writer_add_instruction(DrtWaveWriter *self, uint32_t place,
                                     const DrtInstruction *instruction, uint64_t *dropped)
{
    Place *wave = &self->places[place];
    if (G_UNLIKELY(wave->instruction_count == DRT_MAX_WAVE_INSTRUCTIONS ||
                   self->instruction_bytes > DRT_MAX_LIST_BYTES - MAX_RECORD_BYTES)) {
        ++*dropped;
        return;
    }
    const uint64_t gap = instruction->start - wave->instructions_end;
    const bool has_cycles = instruction->cycles != 1 || instruction->stall_cycles;
    uint8_t *const first = reserve(&wave->instructions, MAX_RECORD_BYTES);
    uint8_t *at = first;
    *at++ = instruction->type | MIN(gap, DRT_LONG_GAP) << DRT_GAP_SHIFT |
            (has_cycles ? DRT_HAS_CYCLES : 0);
    if (gap >= DRT_LONG_GAP)
        drt_put_unsigned(&at, gap - DRT_LONG_GAP);
    if (has_cycles) {
        drt_put_unsigned(&at, instruction->cycles);
        drt_put_unsigned(&at, instruction->stall_cycles);
    }
    wave->instructions.size_bytes += at - first;
    self->instruction_bytes += at - first;
    wave->instructions_end = instruction->start + instruction->cycles;
    wave->instruction_count++;
    drt_wave_costs_add(&self->costs, instruction);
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
