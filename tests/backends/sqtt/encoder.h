/* Writes SQTT streams for tests. It shares no table with the decoder. One thread at a time. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int generation; /* 2, 3 or 4 */
    GByteArray *bytes;
    size_t nibbles;
    int64_t time;
} Encoder;

typedef struct {
    unsigned array;
    unsigned processor;
    unsigned simd;
    unsigned slot;
} Place;

/* Opcodes that all generations have. */
enum {
    OP_SCALAR = 0,
    OP_SCALAR_LOAD = 1,
    OP_BRANCH = 3,
    OP_TRANSCENDENTAL = 11,
    OP_BARRIER = 19,
    OP_EXPORT = 21,
    OP_SHARED_LOAD = 41,
    OP_BUFFER_LOAD = 47,
    OP_SAMPLE = 56,
    OP_NEXT_DOOR = 80,
};

/* Begins with a header, which names the traced SIMD. */
Encoder encoder_begin(int generation, Place traced);
/* Pads the stream as the hardware does, and frees the rest. */
GBytes *encoder_finish(Encoder *self);

void encode_bits(Encoder *self, uint64_t value, unsigned bits);

/* Each is at a time, which is never before the last one. */
void encode_start(Encoder *self, int64_t time, Place place, unsigned threads);
void encode_end(Encoder *self, int64_t time, Place place);
void encode_instruction(Encoder *self, int64_t time, unsigned slot, unsigned opcode);
void encode_vector(Encoder *self, int64_t time, unsigned slot);
void encode_wait(Encoder *self, int64_t time, unsigned slot);
void encode_waits(Encoder *self, int64_t time, unsigned slots);
void encode_ready(Encoder *self, int64_t time, unsigned slots);
void encode_marker(Encoder *self, int64_t time, unsigned pipe, const uint32_t *words, size_t count);
#define ENCODE_MARKER(self, time, pipe, ...)                                                       \
    encode_marker(self, time, pipe, (const uint32_t[]){__VA_ARGS__},                               \
                  sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* These take no time. */
void encode_other_clock(Encoder *self);
void encode_loss(Encoder *self);

/* Seeded work of about that size, on 8 processors, with a marker now and then. Each wave on the
 * traced SIMD has about so many instructions, in random order. Gives how many waves there are. */
GBytes *encode_workload(int generation, uint32_t seed, size_t size_bytes, unsigned instructions,
                        uint32_t *waves);
