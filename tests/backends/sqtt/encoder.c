#include "tests/backends/sqtt/encoder.h"

#define SIMDS 32
#define SLOTS 12
#define WAVES_IN_DRAW 5000

void encode_bits(Encoder *self, uint64_t value, unsigned bits)
{
    for (; bits; bits -= 4, value >>= 4, self->nibbles++) {
        if (self->nibbles % 2)
            self->bytes->data[self->nibbles / 2] |= (value & 15) << 4;
        else
            g_byte_array_append(self->bytes, &(uint8_t){value & 15}, 1);
    }
}

Encoder encoder_begin(int generation, Place traced)
{
    Encoder self = {generation, g_byte_array_new()};
    encode_bits(&self,
                0x11 | generation << 7 | traced.simd << 13 | traced.processor << 15 |
                    traced.array << 19,
                64);
    return self;
}

GBytes *encoder_finish(Encoder *self)
{
    while (self->nibbles % 64)
        encode_bits(self, 0, 4);
    return g_byte_array_free_to_bytes(self->bytes);
}

static void encode_timestamp(Encoder *self, uint64_t value, uint64_t flags)
{
    encode_bits(self, 1 | flags | value << (self->generation == 2 ? 16 : 12),
                self->generation == 3 ? 48 : 64);
}

/* Returns what is left for a token's own field. */
static uint64_t reach(Encoder *self, int64_t time, uint64_t most)
{
    g_assert_cmpint(time, >=, self->time);
    const uint64_t cycles = time - self->time;
    self->time = time;
    if (cycles <= most)
        return cycles;
    if (cycles < 20)
        encode_bits(self, 8 | (cycles - 4) << 4, 8);
    else if (cycles < 512)
        encode_bits(self, 0x51 | cycles << 7, 24);
    else
        encode_timestamp(self, cycles, self->generation == 2 ? 1 << 14 : 0);
    return 0;
}

void encode_other_clock(Encoder *self)
{
    static const uint64_t flags[] = {[2] = 2 << 14, [3] = 1 << 9, [4] = 1 << 7};
    encode_timestamp(self, 123456789, flags[self->generation]);
}

void encode_loss(Encoder *self)
{
    if (self->generation == 2)
        encode_bits(self, 0x51 | 1 << 16, 24);
    else
        encode_timestamp(self, 0, 1 << 8);
}

void encode_start(Encoder *self, int64_t time, Place place, unsigned threads)
{
    encode_bits(self,
                0x0c | reach(self, time, 3) << 5 | place.array << 7 | place.simd << 8 |
                    place.processor << 10 | place.slot << (self->generation == 4 ? 15 : 13) |
                    threads << 25,
                32);
}

void encode_end(Encoder *self, int64_t time, Place place)
{
    encode_bits(self,
                0x15 | reach(self, time, 7) << 5 | place.array << 8 | place.simd << 9 |
                    place.processor << 11 | place.slot << 15,
                20);
}

void encode_instruction(Encoder *self, int64_t time, unsigned slot, unsigned opcode)
{
    const uint64_t fields = reach(self, time, 7) | slot << 4 | opcode << 9;
    encode_bits(self, 2 | fields << (self->generation == 4 ? 3 : 4), 20);
}

void encode_vector(Encoder *self, int64_t time, unsigned slot)
{
    encode_bits(self, 3 | reach(self, time, 7) << 3 | slot << 7, 12);
}

void encode_wait(Encoder *self, int64_t time, unsigned slot)
{
    encode_bits(self, 0x0d | reach(self, time, 7) << 4 | slot << 7, 12);
}

void encode_waits(Encoder *self, int64_t time, unsigned slots)
{
    encode_bits(self, 0x04 | reach(self, time, 7) << 5 | slots << 8, 24);
}

void encode_ready(Encoder *self, int64_t time, unsigned slots)
{
    encode_bits(self, 0x14 | reach(self, time, 7) << 5 | slots << 8, 24);
}

void encode_marker(Encoder *self, int64_t time, unsigned pipe, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encode_bits(self,
                    9 | reach(self, time, 7) << 4 | pipe << 7 | (0xc342 + i % 2) << 16 |
                        (uint64_t)words[i] << 32,
                    64);
}

static void encode_any_instruction(Encoder *self, uint32_t dice, const gboolean *running)
{
    static const unsigned opcodes[] = {OP_SCALAR,         OP_SCALAR,      OP_SCALAR_LOAD,
                                       OP_BRANCH,         OP_BUFFER_LOAD, OP_SAMPLE,
                                       OP_TRANSCENDENTAL, OP_SHARED_LOAD};
    const int64_t time = self->time + (dice & 1);
    size_t slot = (dice >> 1 & 255) % SLOTS;
    for (int i = 0; i < SLOTS && !running[slot * SIMDS]; i++)
        slot = (slot + 1) % SLOTS;
    const unsigned kind = dice >> 9 & 15;
    if (kind < 7)
        encode_vector(self, time, slot);
    else if (kind < 13)
        encode_instruction(self, time, slot, opcodes[dice >> 13 & 7]);
    else if (kind < 15)
        encode_wait(self, time, slot);
    else
        encode_ready(self, time, 1 << slot);
    /* As in real traces, about half are followed by a token of their execution. */
    if (dice >> 16 & 1)
        encode_bits(self, 0x8e, 8);
}

static Place get_place(unsigned number)
{
    return (Place){number >> 4 & 1, number >> 2 & 3, number & 3, number / SIMDS};
}

GBytes *encode_workload(int generation, uint32_t seed, size_t size_bytes, unsigned instructions,
                        uint32_t *waves)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Encoder self = encoder_begin(generation, (Place){0});
    gboolean running[SIMDS * SLOTS] = {0};
    for (*waves = 0; self.bytes->len < size_bytes;) {
        const uint32_t dice = g_rand_int(random);
        const unsigned number = (dice >> 8) % (SIMDS * SLOTS);
        /* Each draw keeps the engine more or less full. */
        const gboolean is_wanted = (dice >> 2 & 7) <= *waves / WAVES_IN_DRAW * 5 % 8;
        if (running[number])
            encode_end(&self, self.time + (dice & 3), get_place(number));
        running[number] = is_wanted;
        if (!is_wanted)
            continue;
        if (*waves % WAVES_IN_DRAW == 0) {
            ENCODE_MARKER(&self, self.time, 0, 3, 0);
            ENCODE_MARKER(&self, self.time + 300, 0, 4, 0, 1 << 7, 0, 0);
        }
        encode_start(&self, self.time + (dice & 3), get_place(number), 64);
        ++*waves;
        for (unsigned i = 0; i < instructions / SIMDS; i++)
            encode_any_instruction(&self, g_rand_int(random), running);
    }
    for (unsigned number = 0; number < SIMDS * SLOTS; number++) {
        if (running[number])
            encode_end(&self, self.time + 1, get_place(number));
    }
    return encoder_finish(&self);
}
