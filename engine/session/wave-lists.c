/* Reads the lists of wave-coding.h. */
#include "engine/session/reader.h"
#include "engine/session/rows.h"
#include "engine/session/wave-coding.h"
#include "engine/session/waves.h"

#define TO_THE_END UINT32_MAX

/* Whole pages, from the one that holds `offset`. Incomplete after a fault. */
static GByteArray *read_pages(DrtSession *session, uint32_t stream, uint32_t engine, uint32_t list,
                              uint32_t offset, uint32_t size_bytes)
{
    const uint64_t end = MIN((uint64_t)offset + size_bytes, DRT_MAX_LIST_BYTES);
    GByteArray *bytes = g_byte_array_new();
    int64_t next_id = drt_wave_page_id(engine, list, offset / DRT_PAGE_BYTES);
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT id, data FROM wave_pages WHERE stream = ? AND id >= ? AND id < ? ORDER BY id",
        stream, next_id,
        drt_wave_page_id(engine, list, (end + DRT_PAGE_BYTES - 1) / DRT_PAGE_BYTES));
    while (drt_query_step(&query)) {
        const bool follows =
            drt_query_read_integer(&query) == next_id++ && bytes->len % DRT_PAGE_BYTES == 0;
        g_autoptr(GBytes) page = drt_session_dup_blob(session, drt_query_read_integer(&query));
        if (!follows || !page || g_bytes_get_size(page) > DRT_PAGE_BYTES) {
            drt_session_fail_damaged(session);
            break;
        }
        g_byte_array_append(bytes, g_bytes_get_data(page, NULL), g_bytes_get_size(page));
    }
    return bytes;
}

const DrtOccupancy *drt_wave_trace_get_occupancy(const DrtWaveTrace *self, DrtSession *session,
                                                 const DrtWaveEngine *engine, GError **error)
{
    g_autofree char *key = g_strdup_printf("occupancy %u %u", self->stream, engine->number);
    DrtOccupancy *kept = g_datalist_get_data(drt_session_get_kept(session), key);
    if (kept)
        return kept;
    drt_session_begin(session);
    g_autoptr(GBytes) changes = g_byte_array_free_to_bytes(
        read_pages(session, self->stream, engine->number, DRT_LIST_OCCUPANCY, 0, TO_THE_END));
    if (engine->waves && !g_bytes_get_size(changes))
        drt_session_fail_damaged(session);
    if (!drt_session_end(session, error))
        return NULL;
    kept = drt_occupancy_new(changes, engine->early_waves, engine->end);
    g_datalist_set_data_full(drt_session_get_kept(session), key, kept,
                             (GDestroyNotify)drt_occupancy_free);
    return kept;
}

static int64_t advance(int64_t time, uint64_t cycles)
{
    return time + (int64_t)MIN(cycles, (uint64_t)(DRT_MAX_CYCLES - time));
}

/* Turns counts, each one place late, into where each kind begins. */
static void accumulate(uint32_t *firsts, uint32_t *cursors, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        cursors[i] = firsts[i];
        firsts[i + 1] += firsts[i];
    }
}

static inline DrtWave take_wave(DrtBlobColumn *list, int64_t *lane_ends)
{
    DrtWave wave = {.lane = drt_take_byte(list) % DRT_UNIT_LANES};
    wave.flags = drt_take_byte(list) & (DRT_WAVE_NO_START | DRT_WAVE_NO_END);
    wave.start = advance(lane_ends[wave.lane], drt_take_unsigned(list));
    wave.end = lane_ends[wave.lane] = advance(wave.start, drt_take_unsigned(list));
    wave.instruction_count = drt_take_unsigned(list);
    if (wave.instruction_count) {
        wave.instructions_offset = drt_take_unsigned(list);
        wave.instructions_bytes = drt_take_unsigned(list);
    }
    return wave;
}

/* In two passes, of which the first counts. */
static bool unpack_waves(DrtUnitWaves *self, const GByteArray *bytes)
{
    const uint32_t count = self->unit->waves;
    uint32_t cursors[DRT_UNIT_LANES];
    int64_t lane_ends[2][DRT_UNIT_LANES] = {0};
    DrtBlobColumn list = {bytes->data, 0, bytes->len};
    for (uint32_t i = 0; i < count && list.at <= list.size_bytes; i++)
        self->firsts[take_wave(&list, lane_ends[0]).lane + 1]++;
    if (!drt_columns_are_spent(&list, 1))
        return false;
    accumulate(self->firsts, cursors, DRT_UNIT_LANES);
    self->waves = g_new(DrtWave, count);
    list.at = 0;
    for (uint32_t i = 0; i < count; i++) {
        const DrtWave wave = take_wave(&list, lane_ends[1]);
        self->waves[cursors[wave.lane]++] = wave;
        if (wave.instruction_count)
            self->traced_simd = wave.lane / DRT_SIMD_SLOTS;
    }
    return true;
}

DrtUnitWaves *drt_unit_waves_load(const DrtWaveTrace *trace, DrtSession *session,
                                  const DrtWaveUnit *unit, GError **error)
{
    g_autoptr(DrtUnitWaves) self = g_atomic_rc_box_new0(DrtUnitWaves);
    self->unit = unit;
    drt_session_begin(session);
    g_autoptr(GByteArray) bytes =
        read_pages(session, trace->stream, unit->engine, unit->number, 0, TO_THE_END);
    if (!unpack_waves(self, bytes))
        drt_session_fail_damaged(session);
    return drt_session_end(session, error) ? g_steal_pointer(&self) : NULL;
}

DrtUnitWaves *drt_unit_waves_ref(DrtUnitWaves *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void unit_waves_clear(void *self)
{
    g_free(((DrtUnitWaves *)self)->waves);
}

void drt_unit_waves_unref(DrtUnitWaves *self)
{
    g_atomic_rc_box_release_full(self, unit_waves_clear);
}

static inline DrtInstruction take_instruction(DrtBlobColumn *list, int64_t *time)
{
    const uint32_t head = drt_take_byte(list);
    uint64_t gap = head >> DRT_GAP_SHIFT & DRT_LONG_GAP;
    if (gap == DRT_LONG_GAP)
        gap += drt_take_unsigned(list);
    DrtInstruction instruction = {advance(*time, gap), 1,
                                  .type = MIN(head & DRT_CLASS_MASK, DRT_INSTRUCTION_OTHER)};
    if (head & DRT_HAS_CYCLES) {
        const uint64_t cycles = drt_take_unsigned(list);
        const uint64_t stall_cycles = cycles & 1 ? drt_take_unsigned(list) : 0;
        instruction.cycles = cycles >> 1 & DRT_MAX_INSTRUCTION_CYCLES;
        instruction.stall_cycles = MIN(stall_cycles, instruction.cycles);
    }
    *time = advance(instruction.start, instruction.cycles);
    return instruction;
}

static bool unpack_instructions(DrtWaveInstructions *self, const DrtWave *wave,
                                const GByteArray *bytes)
{
    const size_t offset = wave->instructions_offset % DRT_PAGE_BYTES;
    const uint32_t count = wave->instruction_count;
    if (count > MIN(DRT_MAX_WAVE_INSTRUCTIONS, wave->instructions_bytes) ||
        offset + wave->instructions_bytes > bytes->len)
        return false;
    DrtBlobColumn list = {bytes->data, offset, offset + wave->instructions_bytes};
    int64_t time = wave->start;
    for (uint32_t i = 0; i < count; i++) {
        const DrtInstruction instruction = take_instruction(&list, &time);
        drt_wave_costs_add(&self->costs, &instruction);
        self->firsts[instruction.type + 1]++;
    }
    uint32_t cursors[DRT_INSTRUCTION_CLASSES];
    accumulate(self->firsts, cursors, DRT_INSTRUCTION_CLASSES);
    self->instructions = g_new(DrtInstruction, count);
    list.at = offset;
    time = wave->start;
    for (uint32_t i = 0; i < count; i++) {
        const DrtInstruction instruction = take_instruction(&list, &time);
        self->instructions[cursors[instruction.type]++] = instruction;
    }
    return drt_columns_are_spent(&list, 1);
}

DrtWaveInstructions *drt_wave_instructions_load(const DrtWaveTrace *trace, DrtSession *session,
                                                const DrtWaveUnit *unit, const DrtWave *wave,
                                                GError **error)
{
    g_autoptr(DrtWaveInstructions) self = g_atomic_rc_box_new0(DrtWaveInstructions);
    if (!wave->instruction_count)
        return g_steal_pointer(&self);
    self->costs = (DrtWaveCosts){1, wave->end - wave->start};
    drt_session_begin(session);
    g_autoptr(GByteArray) bytes =
        read_pages(session, trace->stream, unit->engine, DRT_LIST_INSTRUCTIONS,
                   wave->instructions_offset, wave->instructions_bytes);
    if (!unpack_instructions(self, wave, bytes))
        drt_session_fail_damaged(session);
    return drt_session_end(session, error) ? g_steal_pointer(&self) : NULL;
}

DrtWaveInstructions *drt_wave_instructions_ref(DrtWaveInstructions *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void instructions_clear(void *self)
{
    g_free(((DrtWaveInstructions *)self)->instructions);
}

void drt_wave_instructions_unref(DrtWaveInstructions *self)
{
    g_atomic_rc_box_release_full(self, instructions_clear);
}
