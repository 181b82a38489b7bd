/* What a thread trace holds, as its writer takes it and its reader gives it back.
 *
 * A GPU has shader engines, an engine has units, a unit has SIMDs, and a SIMD has slots that each
 * hold one wave at a time. Every time is in cycles of the shader clock, from 0 up to
 * DRT_MAX_CYCLES. Plain data: any thread. */
#pragma once

#include "engine/session/model.h"

#define DRT_MAX_ENGINES 32
#define DRT_ENGINE_UNITS 32
#define DRT_UNIT_SIMDS 4
#define DRT_SIMD_SLOTS 32
#define DRT_UNIT_LANES (DRT_UNIT_SIMDS * DRT_SIMD_SLOTS)

#define DRT_MAX_CYCLES (INT64_C(1) << 48) /* about a day */
#define DRT_MAX_ENGINE_WAVES (1u << 24)
#define DRT_MAX_WAVE_INSTRUCTIONS (1u << 23)
#define DRT_MAX_MARKERS (1u << 20)
#define DRT_MARKER_QUEUES 16
#define DRT_LABEL_DEPTHS 8

/* The streaming counters that repeat the occupancy, where the clock's rate is known. */
#define DRT_OCCUPANCY_PREFIX "waves."

static inline int64_t drt_cycle_to_ns(int64_t cycle, uint64_t clock_hz, int64_t origin_ns)
{
    const double time_ns = (double)origin_ns + (double)cycle * 1e9 / (double)clock_hz;
    return (int64_t)CLAMP(time_ns + 0.5, -1e18, 1e18);
}

typedef enum {
    DRT_WAVE_NO_START = 1 << 0, /* it began earlier than its start says */
    DRT_WAVE_NO_END = 1 << 1,
} DrtWaveFlags;

typedef struct {
    int64_t start;
    int64_t end;
    uint32_t instruction_count; /* 0 unless its SIMD was traced */
    uint32_t instructions_offset;
    uint32_t instructions_bytes;
    uint8_t lane;  /* its SIMD times DRT_SIMD_SLOTS, plus its slot */
    uint8_t flags; /* DrtWaveFlags */
} DrtWave;

static inline int64_t drt_wave_get_lifetime(const DrtWave *wave)
{
    return wave->flags ? DRT_UNMEASURED : wave->end - wave->start;
}

/* Sessions store these values: only ever append, up to 16. */
typedef enum {
    DRT_INSTRUCTION_VECTOR_ALU,
    DRT_INSTRUCTION_MATRIX,
    DRT_INSTRUCTION_SCALAR_ALU,
    DRT_INSTRUCTION_VECTOR_MEMORY,
    DRT_INSTRUCTION_IMAGE,
    DRT_INSTRUCTION_SCALAR_MEMORY,
    DRT_INSTRUCTION_SHARED_MEMORY,
    DRT_INSTRUCTION_RAY,
    DRT_INSTRUCTION_EXPORT,
    DRT_INSTRUCTION_BRANCH,
    DRT_INSTRUCTION_BARRIER,
    DRT_INSTRUCTION_WAIT,
    DRT_INSTRUCTION_OTHER,
    DRT_INSTRUCTION_CLASSES
} DrtInstructionClass;

#define DRT_MAX_INSTRUCTION_CYCLES ((1u << 28) - 1)

/* A wave's instructions are in order, and do not overlap. */
typedef struct {
    int64_t start;
    uint32_t cycles;
    uint32_t stall_cycles : 28; /* the first of its cycles, in which it was ready but not issued */
    uint32_t type : 4;          /* DrtInstructionClass */
} DrtInstruction;

typedef struct {
    uint64_t instructions;
    uint64_t cycles;
    uint64_t stall_cycles;
} DrtClassTotal;

/* Where the time of some waves went. */
typedef struct {
    uint64_t waves;
    uint64_t cycles; /* of their lives: what no class has lies between instructions */
    DrtClassTotal of[DRT_INSTRUCTION_CLASSES];
} DrtWaveCosts;

static inline void drt_wave_costs_add(DrtWaveCosts *self, const DrtInstruction *instruction)
{
    DrtClassTotal *total = &self->of[instruction->type];
    total->instructions++;
    total->cycles += instruction->cycles;
    total->stall_cycles += instruction->stall_cycles;
}

/* A command buffer, a label, a barrier or a command. A command has no end of its own, and lasts
 * until its queue's next one. */
typedef struct {
    int64_t start;
    int64_t end;
    const char *name;
    uint8_t queue; /* below DRT_MARKER_QUEUES */
    uint8_t kind;  /* DrtKind */
    uint8_t depth; /* of a label, below DRT_LABEL_DEPTHS; else 0 */
} DrtMarker;
