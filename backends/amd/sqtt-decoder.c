#include "backends/amd/sqtt-decoder.h"

#include "engine/wire/each.h"

#define NEVER INT64_MAX
#define BATCH_TOKENS 256

/* These lie alike in all generations. */
static const DrtSqttField slots_field = {8, 16}, threads_field = {25, 7},
                          state_delta_field = {7, 9};

/* In place of its threads, a start may say that the wave is being put aside or brought back. */
#define FIRST_SWITCH 66
#define SWITCHES 24
#define SAVES 0x033u
#define RESTORES 0x3ccu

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

G_ALWAYS_INLINE static inline void hand_on(DrtSqttDecoder *self, const DrtSqttSlot *slot,
                                           int64_t latest_end)
{
    if (G_UNLIKELY(!slot->has_instruction))
        return;
    if (G_UNLIKELY(!slot->instructions->room) &&
        !drt_wave_writer_make_room(self->waves, slot->instructions)) {
        self->dropped_instructions++;
        return;
    }
    int64_t cycles = MIN(slot->end, latest_end) - slot->start;
    int64_t stall_cycles = slot->issue - slot->start;
    if (G_UNLIKELY(cycles > DRT_MAX_INSTRUCTION_CYCLES)) {
        cycles = DRT_MAX_INSTRUCTION_CYCLES;
        stall_cycles = MIN(stall_cycles, cycles);
    }
    drt_instruction_list_add(slot->instructions, slot->type, slot->start, cycles, stall_cycles);
}

/* Without a branch, as classes follow each other in no order that can be guessed. */
static inline int64_t choose(bool is_first, int64_t first, int64_t second)
{
    return second ^ ((first ^ second) & -(int64_t)is_first);
}

/* A wait has lasted since the last instruction; anything else since the wave was ready for it. */
G_ALWAYS_INLINE static inline void issue(DrtSqttDecoder *self, uint32_t number,
                                         DrtSqttOpcode opcode, int64_t time)
{
    DrtSqttSlot *slot = &self->slots[number];
    if (!slot->instructions)
        return;
    const bool is_barrier = opcode.type == DRT_INSTRUCTION_BARRIER;
    const bool waits = is_barrier | (opcode.type == DRT_INSTRUCTION_WAIT);
    const int64_t since = choose(waits & slot->has_instruction, slot->end, slot->ready);
    const int64_t start = MIN(time, MAX(since, slot->issue + slot->has_instruction));
    hand_on(self, slot, start);
    slot->has_instruction = true;
    slot->type = opcode.type;
    slot->start = start;
    slot->issue = choose(waits, start, time);
    slot->end = is_barrier && self->format.layout.has_early_barriers ? NEVER : time + opcode.cycles;
    slot->ready = NEVER;
}

static inline void take_instruction(DrtSqttDecoder *self, const DrtSqttToken *about, uint64_t token,
                                    int64_t time)
{
    const unsigned code = about->first_opcode + (token >> about->opcode_shift & about->opcode_mask);
    DrtSqttOpcode opcode = self->format.opcodes[code];
    if (G_UNLIKELY(opcode.type >= DRT_INSTRUCTION_CLASSES)) {
        if (opcode.type == DRT_OPCODE_ELSEWHERE)
            return;
        self->unknown_instructions++;
        self->unknown_opcode = code - DRT_SQTT_OWN_OPCODES;
        opcode.type = DRT_INSTRUCTION_OTHER;
    }
    issue(self, (token >> about->slot_shift) % DRT_SIMD_SLOTS, opcode, time);
}

static void take_waits(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    for (uint32_t rest = drt_sqtt_get(token, slots_field); rest; rest &= rest - 1)
        issue(self, __builtin_ctz(rest), self->format.opcodes[DRT_SQTT_WAIT], time);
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
    return slot >= 0 && slot < DRT_SIMD_SLOTS && self->format.traced_place >= 0 ? &self->slots[slot]
                                                                                : NULL;
}

static void empty_slot(DrtSqttDecoder *self, DrtSqttSlot *slot, int64_t time)
{
    hand_on(self, slot, time);
    *slot = (DrtSqttSlot){0};
}

static inline void end_wave(DrtSqttDecoder *self, uint32_t place, int64_t time, DrtWaveFlags flags)
{
    DrtSqttSlot *slot = find_slot(self, place);
    if (slot)
        empty_slot(self, slot, time);
    self->unpaired += !drt_wave_writer_end(self->waves, place, time, flags);
    self->last_wave_time = time;
}

/* False if the engine has too many. */
static bool take_start(DrtSqttDecoder *self, uint64_t token, int64_t time)
{
    const uint32_t place = drt_sqtt_get_place(token, &self->format.layout.start);
    const uint64_t reason = drt_sqtt_get(token, threads_field) - FIRST_SWITCH;
    const bool is_switch = reason < SWITCHES;
    const bool was_running = drt_wave_writer_is_running(self->waves, place);
    if (is_switch && SAVES >> reason & 1 && was_running)
        end_wave(self, place, time, DRT_WAVE_NO_END);
    if (is_switch && !(RESTORES >> reason & 1))
        return true;
    DrtSqttSlot *slot = find_slot(self, place);
    if (slot)
        empty_slot(self, slot, time);
    if (!drt_wave_writer_start(self->waves, place, time, is_switch ? DRT_WAVE_NO_START : 0))
        return false;
    if (slot)
        *slot = (DrtSqttSlot){drt_wave_writer_get_instructions(self->waves, place), .start = time,
                              time, time, NEVER};
    self->unpaired += was_running;
    self->last_wave_time = time;
    return true;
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
    if (type == DRT_TOKEN_STATE) {
        time += (int64_t)drt_sqtt_get(token, state_delta_field);
    } else if (passes(token, layout->is_delta)) {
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

/* At least 60 bits from a nibble on, with zeros past the end. */
static inline uint64_t peek(const uint8_t *bytes, size_t size_bytes, size_t nibble)
{
    uint64_t word = 0;
    if (G_LIKELY(nibble / 2 + sizeof word <= size_bytes))
        memcpy(&word, bytes + nibble / 2, sizeof word);
    else if (nibble / 2 < size_bytes)
        memcpy(&word, bytes + nibble / 2, size_bytes - nibble / 2);
    return GUINT64_FROM_LE(word) >> nibble % 2 * 4;
}

static inline int64_t get_delta(const DrtSqttToken *about, uint64_t token)
{
    return (int64_t)(token >> about->delta_shift & about->delta_mask) + about->least_delta;
}

typedef struct {
    uint64_t token;
    int64_t time;
} Timed;

/* Gathers the frequent tokens that matter, up to any other. Finding them apart from following them
 * keeps a branch that was guessed wrong from holding up the next token's place. */
G_GNUC_NO_INLINE static uint32_t scan(DrtSqttDecoder *self, Timed *batch)
{
    const size_t end = 2 * self->size_bytes;
    size_t nibble = self->nibble;
    int64_t time = self->time;
    uint32_t count = 0;
    for (int i = 0; i < BATCH_TOKENS && nibble < end; i++) {
        const uint64_t token = peek(self->bytes, self->size_bytes, nibble);
        const DrtSqttToken *about = &self->format.tokens[token & 0xff];
        const size_t next = nibble + self->format.nibbles[token & 0xff];
        if (G_UNLIKELY(about->type >= DRT_TOKEN_FIRST_RARE || next > end))
            break;
        time += get_delta(about, token);
        batch[count] = (Timed){token, time};
        count += about->type != DRT_TOKEN_PASSIVE;
        nibble = next;
    }
    self->nibble = nibble;
    self->time = time;
    return count;
}

static void follow(DrtSqttDecoder *self, const Timed *batch, uint32_t count)
{
    DRT_FOR_EACH (const Timed, at, batch, count) {
        const DrtSqttToken *about = &self->format.tokens[at->token & 0xff];
        if (about->type == DRT_TOKEN_INSTRUCTION) {
            take_instruction(self, about, at->token, at->time);
        } else if (about->type == DRT_TOKEN_END) {
            end_wave(self, drt_sqtt_get_place(at->token, &self->format.layout.end), at->time, 0);
        } else if (about->type == DRT_TOKEN_READY) {
            take_ready(self, at->token, at->time);
        } else if (about->type == DRT_TOKEN_WAITS) {
            take_waits(self, at->token, at->time);
        } else if (!take_start(self, at->token, at->time)) {
            self->state = DRT_SQTT_TOO_MANY_WAVES;
            self->time = at->time;
            return;
        }
    }
}

/* If the next token is one that scan() stops at. */
static void take_rare(DrtSqttDecoder *self)
{
    const uint64_t low = peek(self->bytes, self->size_bytes, self->nibble);
    const DrtSqttToken *about = &self->format.tokens[low & 0xff];
    const size_t next = self->nibble + self->format.nibbles[low & 0xff];
    self->stop_byte = low & 0xff;
    if (next > 2 * self->size_bytes)
        self->state = DRT_SQTT_DONE;
    else if (about->type == DRT_TOKEN_UNKNOWN)
        self->state = DRT_SQTT_UNKNOWN_TOKEN;
    if (self->state || about->type < DRT_TOKEN_FIRST_RARE)
        return;
    const uint64_t token = low | peek(self->bytes, self->size_bytes, self->nibble + 2) << 8;
    self->time += get_delta(about, token);
    if (about->type == DRT_TOKEN_REGISTER)
        drt_sqtt_markers_add(self->markers, token, self->time);
    else
        self->time = take_status(self, about->type, token, self->time);
    self->nibble = self->state ? self->nibble : next;
}

static void close_waves(DrtSqttDecoder *self)
{
    for (uint32_t i = 0; i < DRT_SIMD_SLOTS; i++)
        empty_slot(self, &self->slots[i], self->time);
    self->unfinished_waves = drt_wave_writer_close(self->waves, self->time);
}

bool drt_sqtt_decoder_run(DrtSqttDecoder *self, size_t size_bytes)
{
    Timed batch[BATCH_TOKENS];
    for (size_t first = self->nibble; !self->state && (self->nibble - first) / 2 <= size_bytes;) {
        follow(self, batch, scan(self, batch));
        if (!self->state)
            take_rare(self);
    }
    if (self->state)
        close_waves(self);
    return !self->state;
}
