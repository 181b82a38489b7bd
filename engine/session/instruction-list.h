/* The instructions of a running wave, in the form of wave-coding.h. It is inline since a decoder
 * adds tens of millions a second, and without branches since their classes follow no pattern.
 *
 * One thread at a time. */
#pragma once

#include "engine/session/wave-coding.h"
#include "engine/session/wave-model.h"

typedef struct {
    uint8_t *at;
    int64_t end;   /* of the last one, or the wave's start */
    uint32_t room; /* for so many more: see drt_wave_writer_make_room() */
    DrtClassTotal *totals;
} DrtInstructionList;

/* As drt_put_unsigned(), and quicker for two bytes. Returns the end, or `at` if it is not wanted,
 * which only a value below 128 may be. */
G_ALWAYS_INLINE static inline uint8_t *drt_put_small(uint8_t *at, uint64_t value, bool is_wanted)
{
    if (G_UNLIKELY(value >> 14)) {
        drt_put_unsigned(&at, value);
        return at;
    }
    const uint64_t high = value & 0x3f80;
    const uint64_t more = high != 0;
    const uint16_t bytes = GUINT16_TO_LE((uint16_t)(value + high + (more << 7)));
    memcpy(at, &bytes, sizeof bytes);
    return at + is_wanted + more;
}

/* There is room. It starts within the wave, and after the last one's end. */
G_ALWAYS_INLINE static inline void drt_instruction_list_add(DrtInstructionList *self,
                                                            DrtInstructionClass type, int64_t start,
                                                            uint32_t cycles, uint32_t stall_cycles)
{
    const uint64_t gap = start - self->end;
    const uint64_t short_gap = MIN(gap, DRT_LONG_GAP);
    const bool has_cycles = ((cycles ^ 1) | stall_cycles) != 0;
    DrtClassTotal *total = &self->totals[type];
    total->instructions++;
    total->cycles += cycles;
    total->stall_cycles += stall_cycles;
    self->end = start + cycles;
    self->room--;

    uint8_t *at = self->at;
    *at++ = type | short_gap << DRT_GAP_SHIFT | has_cycles * DRT_HAS_CYCLES;
    at = drt_put_small(at, gap - short_gap, short_gap == DRT_LONG_GAP);
    self->at = drt_put_small(at, (uint64_t)cycles << 1 | (stall_cycles != 0), has_cycles);
    if (stall_cycles)
        self->at = drt_put_small(self->at, stall_cycles, true);
}
