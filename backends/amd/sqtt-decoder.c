#include "backends/amd/sqtt-decoder.h"

#define NEVER INT64_MAX

/* These lie alike in all generations. */
static const DrtSqttField slot_field = {7, 5}, slots_field = {8, 16}, threads_field = {25, 7};

/* In place of its threads, a start may say that the wave is being put aside or brought back. */
#define FIRST_SWITCH 66
#define SWITCHES 24
#define SAVES 0x033u
#define RESTORES 0x3ccu

static const DrtSqttOpcode vector_opcode = {DRT_INSTRUCTION_VECTOR_ALU, 1};
static const DrtSqttOpcode wait_opcode = {DRT_INSTRUCTION_WAIT, 1};

DrtSqttDecoder *drt_sqtt_decoder_new(const uint8_t *bytes, size_t size_bytes,
                                     DrtSqttGeneration generation)
{
    g_autofree DrtSqttDecoder *self = g_new0(DrtSqttDecoder, 1);
    if (!drt_sqtt_format_init(&self->format, bytes, size_bytes, generation))
        return NULL;
    self->bytes = bytes;
    self->size_bytes = size_bytes;
    self->waves = drt_wave_writer_new();
    self->markers = drt_sqtt_markers_new();
    return g_steal_pointer(&self);
}

void drt_sqtt_decoder_free(DrtSqttDecoder *self)
{
    drt_wave_writer_free(self->waves);
    drt_sqtt_markers_free(self->markers);
    g_free(self);
}

static inline void hand_on(DrtSqttDecoder *self, const DrtSqttSlot *slot, int64_t latest_end)
{
    if (!slot->has_instruction)
        return;
    const DrtInstruction instruction = {
        slot->start, MIN(MIN(slot->end, latest_end) - slot->start, DRT_MAX_INSTRUCTION_CYCLES),
        MIN(slot->issue - slot->start, DRT_MAX_INSTRUCTION_CYCLES), slot->type};
    drt_wave_writer_add_instruction(self->waves, self->format.traced_place + (slot - self->slots),
                                    &instruction, &self->dropped_instructions);
}

/* A wait has lasted since the last instruction; anything else since the wave was ready for it. */
static inline void issue(DrtSqttDecoder *self, uint32_t number, DrtSqttOpcode opcode, int64_t time)
{
    DrtSqttSlot *slot = &self->slots[number];
    if (!slot->is_running)
        return;
    const bool is_barrier = opcode.type == DRT_INSTRUCTION_BARRIER;
    const bool waits = is_barrier || opcode.type == DRT_INSTRUCTION_WAIT;
    const int64_t since = waits && slot->has_instruction ? slot->end : slot->ready;
    const int64_t start = MIN(time, MAX(since, slot->issue + slot->has_instruction));
    hand_on(self, slot, start);
    slot->has_instruction = true;
    slot->type = opcode.type;
    slot->start = start;
    slot->issue = waits ? start : time;
    slot->end = is_barrier && self->format.layout.has_early_barriers ? NEVER : time + opcode.cycles;
    slot->ready = NEVER;
}

static inline void take_instruction(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    const uint8_t code = drt_sqtt_get(token, self->format.layout.opcode);
    DrtSqttOpcode opcode = self->format.opcodes[code];
    if (G_UNLIKELY(opcode.type >= DRT_INSTRUCTION_CLASSES)) {
        if (opcode.type == DRT_OPCODE_ELSEWHERE)
            return;
        self->unknown_instructions++;
        self->unknown_opcode = code;
        opcode.type = DRT_INSTRUCTION_OTHER;
    }
    issue(self, drt_sqtt_get(token, self->format.layout.instruction_slot), opcode, time);
}

static void take_waits(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    for (uint32_t rest = drt_sqtt_get(token, slots_field); rest; rest &= rest - 1)
        issue(self, __builtin_ctz(rest), wait_opcode, time);
}

/* The token is a cycle late, so it may be about an instruction that has just been issued. */
static void take_ready(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    for (uint32_t rest = drt_sqtt_get(token, slots_field); rest; rest &= rest - 1) {
        DrtSqttSlot *slot = &self->slots[__builtin_ctz(rest)];
        if (slot->issue < time)
            slot->ready = MIN(slot->ready, time - 1);
    }
}

static DrtSqttSlot *find_slot(DrtSqttDecoder *self, uint32_t place)
{
    const int slot = (int)place - self->format.traced_place;
    return self->format.traced_place >= 0 && slot >= 0 && slot < DRT_SIMD_SLOTS ? &self->slots[slot]
                                                                                : NULL;
}

static void empty_slot(DrtSqttDecoder *self, DrtSqttSlot *slot, int64_t time)
{
    hand_on(self, slot, time);
    *slot = (DrtSqttSlot){0};
}

static void end_wave(DrtSqttDecoder *self, uint32_t place, int64_t time, DrtWaveFlags flags)
{
    DrtSqttSlot *slot = find_slot(self, place);
    if (slot)
        empty_slot(self, slot, time);
    self->unpaired += !drt_wave_writer_end(self->waves, place, time, flags);
    self->last_wave_time = time;
}

static void take_start(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    const uint32_t place = drt_sqtt_get_place(token, &self->format.layout.start);
    const uint64_t reason = drt_sqtt_get(token, threads_field) - FIRST_SWITCH;
    const bool is_switch = reason < SWITCHES;
    const bool was_running = drt_wave_writer_is_running(self->waves, place);
    if (is_switch && SAVES >> reason & 1 && was_running)
        end_wave(self, place, time, DRT_WAVE_NO_END);
    if (is_switch && !(RESTORES >> reason & 1))
        return;
    DrtSqttSlot *slot = find_slot(self, place);
    if (slot)
        empty_slot(self, slot, time);
    if (!drt_wave_writer_start(self->waves, place, time, is_switch ? DRT_WAVE_NO_START : 0)) {
        self->state = DRT_SQTT_TOO_MANY_WAVES;
        return;
    }
    if (slot)
        *slot = (DrtSqttSlot){true, .start = time, time, time, NEVER};
    self->unpaired += was_running;
    self->last_wave_time = time;
}

static bool passes(uint64_t token, DrtSqttTest test)
{
    return (token & test.mask) == test.value;
}

/* Returns the time after it. */
static int64_t take_status(DrtSqttDecoder *self, DrtSqttTokenType type, uint64_t token,
                           int64_t time)
{
    const DrtSqttLayout *layout = &self->format.layout;
    if (type == DRT_TOKEN_TIMESTAMP && passes(token, layout->is_delta)) {
        /* Half the limit leaves room for what all other tokens can add. */
        const int64_t later = time + (int64_t)drt_sqtt_get(token, layout->timestamp);
        if (later > DRT_MAX_CYCLES / 2) {
            self->state = DRT_SQTT_TOO_LATE;
            return time;
        }
        time = later;
    }
    if (type == layout->loss_type && passes(token, layout->is_loss)) {
        self->first_loss_time = self->losses++ ? self->first_loss_time : time;
        drt_sqtt_markers_stop(self->markers);
    }
    return time;
}

/* The 64 bits from a nibble on, with zeros past the end. */
static inline uint64_t peek(const uint8_t *bytes, size_t size_bytes, size_t nibble)
{
    uint8_t last[sizeof(uint64_t) + 1];
    const uint8_t *from = bytes + nibble / 2;
    if (G_UNLIKELY(nibble / 2 + sizeof last > size_bytes)) {
        memset(last, 0, sizeof last);
        from = memcpy(last, from, size_bytes - nibble / 2);
    }
    uint64_t word;
    memcpy(&word, from, sizeof word);
    const unsigned shift = nibble % 2 * 4;
    return GUINT64_FROM_LE(word) >> shift | (uint64_t)from[sizeof word] << 60 << (4 - shift);
}

static inline int64_t take_token(DrtSqttDecoder *self, DrtSqttTokenType type, uint64_t token,
                                 int64_t time)
{
    switch (type) {
    case DRT_TOKEN_PASSIVE:
        break;
    case DRT_TOKEN_INSTRUCTION:
        take_instruction(self, token, time);
        break;
    case DRT_TOKEN_VECTOR:
        issue(self, drt_sqtt_get(token, slot_field), vector_opcode, time);
        break;
    case DRT_TOKEN_WAIT:
        issue(self, drt_sqtt_get(token, slot_field), wait_opcode, time);
        break;
    case DRT_TOKEN_WAITS:
        take_waits(self, token, time);
        break;
    case DRT_TOKEN_READY:
        take_ready(self, token, time);
        break;
    case DRT_TOKEN_START:
        take_start(self, token, time);
        break;
    case DRT_TOKEN_END:
        end_wave(self, drt_sqtt_get_place(token, &self->format.layout.end), time, 0);
        break;
    case DRT_TOKEN_REGISTER:
        drt_sqtt_markers_add(self->markers, token, time);
        break;
    case DRT_TOKEN_TIMESTAMP:
    case DRT_TOKEN_STATE:
        return take_status(self, type, token, time);
    case DRT_TOKEN_UNKNOWN:
        self->state = DRT_SQTT_UNKNOWN_TOKEN;
        break;
    }
    return time;
}

static void close_waves(DrtSqttDecoder *self)
{
    for (uint32_t i = 0; i < DRT_SIMD_SLOTS; i++)
        empty_slot(self, &self->slots[i], self->time);
    self->unfinished_waves = drt_wave_writer_close(self->waves, self->time);
}

bool drt_sqtt_decoder_run(DrtSqttDecoder *self, size_t size_bytes)
{
    const size_t end = 2 * self->size_bytes;
    size_t nibble = self->nibble;
    int64_t time = self->time;
    for (size_t stop = nibble + MIN(end - nibble, 2 * size_bytes); nibble < stop;) {
        const uint64_t token = peek(self->bytes, self->size_bytes, nibble);
        const DrtSqttToken *about = &self->format.tokens[token & 0xff];
        if (G_UNLIKELY(nibble + about->nibbles > end)) {
            self->state = DRT_SQTT_DONE;
            break;
        }
        time += (int64_t)(token >> about->delta_shift & about->delta_mask) + about->least_delta;
        time = take_token(self, about->type, token, time);
        if (G_UNLIKELY(self->state)) {
            self->stop_byte = token & 0xff;
            break;
        }
        nibble += about->nibbles;
    }
    self->nibble = nibble;
    self->time = time;
    if (!self->state && nibble == end)
        self->state = DRT_SQTT_DONE;
    if (self->state)
        close_waves(self);
    return !self->state;
}
