#include "backends/amd/sqtt-format.h"

#define HEADER_PREFIX 0x11
#define HEADER_PREFIX_MASK 0x7f
#define LONG_START_PREFIX 0x1c
#define LONG_START_PREFIX_BITS 5
/* RDNA 4's long start is a byte shorter in this mode, in which it names the work group. */
#define START_MODE_OF_GROUPS 3

static const DrtSqttField version_field = {7, 6};
static const DrtSqttField start_mode_field = {25, 2};
static const DrtSqttField array_field = {19, 1}, processor_field = {15, 3}, simd_field = {13, 2};

/* In both tables, a row holds from its generation on, and replaces the rows above it. */
static const struct {
    uint8_t since;
    uint8_t prefix;
    uint8_t prefix_bits;
    uint8_t type;
    uint8_t bits;
    DrtSqttField delta;
    uint8_t least_delta;
    uint8_t slot_shift;
    DrtSqttField opcode;
    uint8_t first_opcode;
} tokens[] = {
    {2, 0x00, 0, DRT_TOKEN_UNKNOWN},
    {2, 0x00, 4, DRT_TOKEN_PASSIVE, 4},            /* padding */
    {2, 0x08, 4, DRT_TOKEN_PASSIVE, 8, {4, 4}, 4}, /* a short pause */
    {2, 0x0e, 4, DRT_TOKEN_PASSIVE, 8, {4, 2}},    /* an ALU executes */
    {2, 0x0f, 4, DRT_TOKEN_PASSIVE, 8, {4, 2}},    /* memory does */
    {2, 0x05, 5, DRT_TOKEN_PASSIVE, 20, {5, 3}},   /* a wave gets export space */
    {2, 0x06, 5, DRT_TOKEN_PASSIVE, 52, {5, 3}},   /* a shader's own data */
    {2, 0x16, 5, DRT_TOKEN_PASSIVE, 28, {5, 3}},
    {2, 0x21, 7, DRT_TOKEN_PASSIVE, 64, {8, 3}}, /* a jump's target */
    {2, 0x31, 7, DRT_TOKEN_PASSIVE, 64, {7, 2}}, /* utilisation */
    {2, 0x71, 7, DRT_TOKEN_PASSIVE, 64, {7, 3}}, /* a draw or dispatch is set off */
    {2, 0x61, 8, DRT_TOKEN_PASSIVE, 24, {8, 3}}, /* an event of the pipeline */
    {2, 0xe1, 8, DRT_TOKEN_PASSIVE, 32, {8, 3}},
    {2, HEADER_PREFIX, 7, DRT_TOKEN_PASSIVE, 64},
    {2, 0x02, 3, DRT_TOKEN_INSTRUCTION, 20, {4, 3}, .slot_shift = 8, {13, 7}, DRT_SQTT_OWN_OPCODES},
    {2, 0x03, 3, DRT_TOKEN_INSTRUCTION, 12, {3, 3}, .slot_shift = 7, {0}, DRT_SQTT_VECTOR},
    {2, 0x0d, 4, DRT_TOKEN_INSTRUCTION, 12, {4, 3}, .slot_shift = 7, {0}, DRT_SQTT_WAIT},
    {2, 0x04, 5, DRT_TOKEN_WAITS, 24, {5, 3}},
    {2, 0x14, 5, DRT_TOKEN_READY, 24, {5, 3}},
    {2, 0x0c, 5, DRT_TOKEN_START, 32, {5, 2}},
    {2, LONG_START_PREFIX, LONG_START_PREFIX_BITS, DRT_TOKEN_START, 48, {5, 2}},
    {2, 0x15, 5, DRT_TOKEN_END, 20, {5, 3}},
    {2, 0x09, 4, DRT_TOKEN_REGISTER, 64, {4, 3}},
    {2, 0x51, 7, DRT_TOKEN_STATE, 24},
    {2, 0x01, 7, DRT_TOKEN_TIMESTAMP, 64},

    {3, 0x31, 7, DRT_TOKEN_PASSIVE, 48, {7, 2}},
    {3, 0x01, 7, DRT_TOKEN_TIMESTAMP, 48},

    {4, 0x05, 5, DRT_TOKEN_PASSIVE, 24, {5, 3}},
    {4, 0x06, 4, DRT_TOKEN_UNKNOWN},
    {4, 0x06, 7, DRT_TOKEN_PASSIVE, 56, {7, 3}},
    {4, 0x46, 7, DRT_TOKEN_PASSIVE, 32, {7, 3}},
    {4, 0x66, 7, DRT_TOKEN_PASSIVE, 24, {7, 3}}, /* a wave's active threads */
    {4, 0x16, 6, DRT_TOKEN_PASSIVE, 48, {6, 3}}, /* three waves' */
    {4, 0x21, 7, DRT_TOKEN_PASSIVE, 72, {8, 3}},
    {4, 0x02, 3, DRT_TOKEN_INSTRUCTION, 20, {3, 3}, .slot_shift = 7, {12, 8}, DRT_SQTT_OWN_OPCODES},
    {4, 0x01, 7, DRT_TOKEN_TIMESTAMP, 64},
};

static const struct {
    uint8_t since;
    uint8_t first;
    uint8_t last;
    uint8_t type;
    uint8_t cycles; /* of the first */
    uint8_t step;   /* what each further one takes more */
} opcodes[] = {
    {2, 0, 255, DRT_OPCODE_UNKNOWN, 1},
    {2, 0, 0, DRT_INSTRUCTION_SCALAR_ALU, 1},
    {2, 1, 2, DRT_INSTRUCTION_SCALAR_MEMORY, 1},
    {2, 3, 5, DRT_INSTRUCTION_BRANCH, 1},
    {2, 6, 9, DRT_INSTRUCTION_OTHER, 1}, /* traps and messages */
    {2, 7, 7, DRT_INSTRUCTION_SCALAR_ALU, 1},
    {2, 10, 11, DRT_INSTRUCTION_VECTOR_ALU, 1, 3},
    {2, 12, 13, DRT_INSTRUCTION_VECTOR_ALU, 1, 1},
    {2, 14, 15, DRT_INSTRUCTION_VECTOR_ALU, 4, 12},
    {2, 16, 18, DRT_INSTRUCTION_VECTOR_ALU, 1},
    {2, 19, 19, DRT_INSTRUCTION_BARRIER, 1},
    {2, 20, 21, DRT_INSTRUCTION_EXPORT, 1},
    {2, 30, 34, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1}, /* flat */
    {2, 35, 35, DRT_INSTRUCTION_VECTOR_MEMORY, 1},    /* global */
    {2, 36, 40, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1},
    {2, 41, 41, DRT_INSTRUCTION_SHARED_MEMORY, 1},
    {2, 42, 46, DRT_INSTRUCTION_SHARED_MEMORY, 1, 1},
    {2, 47, 48, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1}, /* buffers */
    {2, 49, 54, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1},
    {2, 55, 66, DRT_INSTRUCTION_IMAGE, 1, 1},
    {2, 68, 71, DRT_INSTRUCTION_IMAGE, 1, 1},
    {2, 72, 78, DRT_INSTRUCTION_IMAGE, 2, 1},
    {2, 79, 102, DRT_OPCODE_ELSEWHERE},
    {2, 103, 104, DRT_INSTRUCTION_RAY, 8, 1},
    {2, 105, 106, DRT_INSTRUCTION_RAY, 11, 1},
    {2, 110, 111, DRT_INSTRUCTION_SHARED_MEMORY, 1},
    {2, 112, 113, DRT_INSTRUCTION_SCALAR_ALU, 1},

    {3, 28, 32, DRT_INSTRUCTION_VECTOR_MEMORY, 2, 1},
    {3, 33, 34, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1},
    {3, 35, 40, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1},
    {3, 114, 114, DRT_INSTRUCTION_SCALAR_ALU, 1},
    {3, 115, 116, DRT_INSTRUCTION_VECTOR_ALU, 1, 1},
    {3, 117, 117, DRT_INSTRUCTION_OTHER, 1},
    {3, 118, 118, DRT_INSTRUCTION_RAY, 6},
    {3, 119, 119, DRT_OPCODE_ELSEWHERE},

    {4, 120, 120, DRT_OPCODE_ELSEWHERE},
    {4, 121, 121, DRT_INSTRUCTION_RAY, 10},
    {4, 122, 122, DRT_INSTRUCTION_OTHER, 1}, /* signals a barrier, without waiting */
    {4, 135, 137, DRT_INSTRUCTION_SCALAR_ALU, 1},
    {4, 138, 138, DRT_INSTRUCTION_OTHER, 1},
    {4, 140, 141, DRT_INSTRUCTION_MATRIX, 8, 8},
    {4, 142, 143, DRT_INSTRUCTION_MATRIX, 32, 32},
    {4, 146, 147, DRT_INSTRUCTION_VECTOR_ALU, 1},
    {4, 150, 151, DRT_INSTRUCTION_SCALAR_MEMORY, 1},
    {4, 152, 152, DRT_INSTRUCTION_SCALAR_ALU, 3},
    {4, 153, 153, DRT_INSTRUCTION_VECTOR_ALU, 1},
    {4, 155, 156, DRT_INSTRUCTION_SCALAR_ALU, 2, 3},
    {4, 188, 221, DRT_OPCODE_ELSEWHERE},
    {4, 222, 255, DRT_INSTRUCTION_VECTOR_MEMORY, 1, 1},
};

static const DrtSqttLayout layouts[] = {
    [DRT_SQTT_RDNA2] = {.start = {7, 7, 13},
                        .end = {8, 7, 15},
                        .timestamp = {16, 48},
                        .is_delta = {3 << 14, 1 << 14},
                        .loss_type = DRT_TOKEN_STATE,
                        .is_loss = {1 << 16, 1 << 16},
                        .has_early_barriers = true},
    [DRT_SQTT_RDNA3] = {.start = {7, 7, 13},
                        .end = {8, 7, 15},
                        .timestamp = {12, 36},
                        .is_delta = {1 << 9, 0},
                        .loss_type = DRT_TOKEN_TIMESTAMP,
                        .is_loss = {3 << 8, 1 << 8},
                        .has_early_barriers = true},
    [DRT_SQTT_RDNA4] = {.start = {7, 15, 15},
                        .end = {8, 15, 15},
                        .timestamp = {12, 52},
                        .is_delta = {1 << 7, 0},
                        .loss_type = DRT_TOKEN_TIMESTAMP,
                        .is_loss = {3 << 7, 1 << 8}},
};

char *drt_sqtt_dup_unit_name(uint32_t unit)
{
    return g_strdup_printf("SA %u, WGP %u", unit >> 4, unit & 15);
}

static uint32_t read_header(const uint8_t *bytes)
{
    uint32_t header;
    memcpy(&header, bytes, sizeof header);
    return GUINT32_FROM_LE(header);
}

int drt_sqtt_read_version(const uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes < DRT_SQTT_HEADER_BYTES || (bytes[0] & HEADER_PREFIX_MASK) != HEADER_PREFIX)
        return -1;
    return (int)drt_sqtt_get(read_header(bytes), version_field);
}

static void fill_tables(DrtSqttFormat *self, int generation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tokens) && tokens[i].since <= generation; i++) {
        for (int low = tokens[i].prefix; low < 256; low += 1 << tokens[i].prefix_bits) {
            self->nibbles[low] = tokens[i].bits / 4;
            self->tokens[low] = (DrtSqttToken){
                tokens[i].type,

                tokens[i].delta.shift,  tokens[i].least_delta,  (1u << tokens[i].delta.bits) - 1,
                tokens[i].first_opcode, tokens[i].opcode.shift, (1u << tokens[i].opcode.bits) - 1,
                tokens[i].slot_shift};
        }
    }
    self->opcodes[DRT_SQTT_VECTOR] = (DrtSqttOpcode){DRT_INSTRUCTION_VECTOR_ALU, 1};
    self->opcodes[DRT_SQTT_WAIT] = (DrtSqttOpcode){DRT_INSTRUCTION_WAIT, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes) && opcodes[i].since <= generation; i++) {
        for (int code = opcodes[i].first; code <= opcodes[i].last; code++)
            self->opcodes[DRT_SQTT_OWN_OPCODES + code] = (DrtSqttOpcode){
                opcodes[i].type, opcodes[i].cycles + (code - opcodes[i].first) * opcodes[i].step};
    }
}

bool drt_sqtt_format_init(DrtSqttFormat *self, const uint8_t *bytes, size_t size_bytes,
                          DrtSqttGeneration generation)
{
    const int own = drt_sqtt_read_version(bytes, size_bytes);
    const int version = own < 0 ? (int)generation : own;
    if (version < 1 || version > DRT_SQTT_RDNA4)
        return false;
    /* The first RDNA has the second's tokens. */
    generation = MAX(version, DRT_SQTT_RDNA2);
    *self = (DrtSqttFormat){.layout = layouts[generation], .traced_place = -1};
    g_snprintf(self->name, sizeof self->name, "RDNA %d", version);
    fill_tables(self, generation);
    if (own < 0)
        return true;
    const uint32_t header = read_header(bytes);
    self->traced_place = (int)drt_sqtt_make_place(drt_sqtt_get(header, array_field),
                                                  drt_sqtt_get(header, processor_field),
                                                  drt_sqtt_get(header, simd_field));
    if (generation == DRT_SQTT_RDNA4 &&
        drt_sqtt_get(header, start_mode_field) == START_MODE_OF_GROUPS) {
        for (int low = LONG_START_PREFIX; low < 256; low += 1 << LONG_START_PREFIX_BITS)
            self->nibbles[low] -= 2;
    }
    return true;
}
