/* Follows one SQTT stream, token by token, and hands on its waves, instructions and markers.
 *
 * It takes any bytes, and its time and memory grow no faster than they do. One thread at a time. */
#pragma once

#include "backends/amd/sqtt-format.h"
#include "backends/amd/sqtt-markers.h"
#include "engine/session/wave-writer.h"

typedef enum {
    DRT_SQTT_GOING,
    DRT_SQTT_DONE, /* no whole token is left */
    DRT_SQTT_UNKNOWN_TOKEN,
    DRT_SQTT_TOO_LATE, /* its time is past DRT_MAX_CYCLES */
    DRT_SQTT_TOO_MANY_WAVES,
} DrtSqttState;

/* A slot of the traced SIMD. An instruction's end is known only once the next has come. */
typedef struct {
    DrtInstructionList *instructions; /* NULL while it is empty */
    bool has_instruction;
    uint8_t type;
    int64_t start; /* of the last instruction; before any, all three are the wave's start */
    int64_t issue;
    int64_t end;
    int64_t ready; /* since when it has been passed over; else INT64_MAX */
} DrtSqttSlot;

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes;
    DrtSqttFormat format;
    DrtWaveWriter *waves;
    DrtSqttMarkers *markers;

    DrtSqttState state;
    size_t nibble;     /* where the next token begins, or the one that it stopped at */
    uint8_t stop_byte; /* that token's low byte */
    int64_t time;
    int64_t last_wave_time;
    DrtSqttSlot slots[DRT_SIMD_SLOTS];

    /* What was amiss. */
    uint64_t losses; /* how often the GPU says that it dropped tokens */
    int64_t first_loss_time;
    uint64_t unpaired; /* starts in a slot that was taken, and ends in one that was free */
    uint32_t unfinished_waves;
    uint64_t dropped_instructions;
    uint64_t unknown_instructions;
    uint8_t unknown_opcode; /* the last of those */
} DrtSqttDecoder;

/* The bytes must outlast it. NULL if drt_sqtt_format_init() fails. */
DrtSqttDecoder *drt_sqtt_decoder_new(const uint8_t *bytes, size_t size_bytes,
                                     DrtSqttGeneration generation);
void drt_sqtt_decoder_free(DrtSqttDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSqttDecoder, drt_sqtt_decoder_free)

/* Reads about so many more bytes, and returns whether any are left. If not, the waves are closed,
 * and it is not to be called again. */
bool drt_sqtt_decoder_run(DrtSqttDecoder *self, size_t size_bytes);
