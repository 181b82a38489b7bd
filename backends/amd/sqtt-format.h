/* What each generation's SQTT tokens are.
 *
 * A stream is a run of tokens, each a whole number of nibbles, lowest bit first. A token's low
 * byte gives its type and its length, and most say how many cycles have passed since the last.
 * Starts and ends of waves come from the whole engine, and instructions from one SIMD of it.
 *
 * Constant tables and pure functions: any thread. */
#pragma once

#include "backends/amd/sqtt.h"
#include "engine/session/wave-model.h"

#define DRT_SQTT_HEADER_BYTES 8
/* The hardware writes so many bytes at once, and stops even in the middle of a token. */
#define DRT_SQTT_LINE_BYTES 32

typedef enum {
    DRT_TOKEN_PASSIVE, /* only its time matters */
    DRT_TOKEN_INSTRUCTION,
    DRT_TOKEN_WAITS, /* several waves have finished an instruction that needs no unit */
    DRT_TOKEN_READY, /* waves that could issue, but were not chosen */
    DRT_TOKEN_START,
    DRT_TOKEN_END,
    DRT_TOKEN_FIRST_RARE,
    DRT_TOKEN_REGISTER = DRT_TOKEN_FIRST_RARE,
    DRT_TOKEN_TIMESTAMP,
    DRT_TOKEN_STATE,
    DRT_TOKEN_UNKNOWN,
} DrtSqttTokenType;

typedef struct {
    uint8_t shift;
    uint8_t bits;
} DrtSqttField;

static inline uint64_t drt_sqtt_get(uint64_t token, DrtSqttField field)
{
    return token >> field.shift & ((UINT64_C(1) << field.bits) - 1);
}

typedef struct {
    uint8_t type; /* DrtSqttTokenType */
    uint8_t delta_shift;
    uint8_t least_delta;
    uint8_t delta_mask;
    /* Of an instruction, so that all its forms are read alike: a branch on them would be guessed
     * wrong half of the time. */
    uint8_t first_opcode;
    uint8_t opcode_shift;
    uint8_t opcode_mask;
    uint8_t slot_shift;
} DrtSqttToken;

/* In the table of opcodes, those that short tokens stand for come before the GPU's own. */
enum {
    DRT_SQTT_VECTOR,
    DRT_SQTT_WAIT,
    DRT_SQTT_OWN_OPCODES
};

/* Beside DrtInstructionClass. */
enum {
    DRT_OPCODE_ELSEWHERE = DRT_INSTRUCTION_CLASSES, /* of a wave on the SIMD next door */
    DRT_OPCODE_UNKNOWN,
};

typedef struct {
    uint8_t type;
    uint8_t cycles; /* that issuing it takes */
} DrtSqttOpcode;

/* From `shift` on lie a bit for the shader array, two for the SIMD, and the processor's. */
typedef struct {
    uint8_t shift;
    uint8_t processor_mask;
    uint8_t slot_shift;
} DrtSqttPlace;

/* A token has the bits `value` under `mask`. */
typedef struct {
    uint32_t mask;
    uint32_t value;
} DrtSqttTest;

typedef struct {
    DrtSqttPlace start;
    DrtSqttPlace end;
    DrtSqttField timestamp;
    DrtSqttTest is_delta; /* a timestamp is otherwise another clock's */
    DrtSqttTokenType loss_type;
    DrtSqttTest is_loss;
    bool has_early_barriers; /* a barrier's token comes as the wait begins, not as it ends */
} DrtSqttLayout;

typedef struct {
    char name[16];
    DrtSqttLayout layout;
    uint8_t nibbles[256]; /* apart, since each token's place waits for the last one's length */
    DrtSqttToken tokens[256];
    DrtSqttOpcode opcodes[DRT_SQTT_OWN_OPCODES + 256];
    int traced_place; /* of slot 0 of the traced SIMD; -1 without a header */
} DrtSqttFormat;

/* An engine's unit is a work-group processor, of one of its two shader arrays. */
static inline uint32_t drt_sqtt_make_place(uint32_t array, uint32_t processor, uint32_t simd)
{
    return (array << 4 | processor) * DRT_UNIT_LANES + simd * DRT_SIMD_SLOTS;
}

static inline uint32_t drt_sqtt_get_place(uint64_t token, const DrtSqttPlace *place)
{
    const uint32_t bits = token >> place->shift;
    return drt_sqtt_make_place(bits & 1, bits >> 3 & place->processor_mask, bits >> 1 & 3) +
           (token >> place->slot_shift) % DRT_SIMD_SLOTS;
}

char *drt_sqtt_dup_unit_name(uint32_t unit);

/* The version in the stream's header; -1 if it does not begin with one. */
int drt_sqtt_read_version(const uint8_t *bytes, size_t size_bytes);

/* By the header, or without one by `generation`. False if that is none that is known. */
bool drt_sqtt_format_init(DrtSqttFormat *self, const uint8_t *bytes, size_t size_bytes,
                          DrtSqttGeneration generation);
