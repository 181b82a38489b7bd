/* How a thread trace lies in the table `wave_pages`: each engine has lists of bytes, cut into
 * pages. Integers are as in columns.h.
 *
 * A unit's list has its waves in the order of their ends: the lane, the flags, the cycles since the
 * lane's last wave, its own cycles, its number of instructions and, if it has any, their place in
 * the engine's list of instructions and their size.
 *
 * An instruction is a byte with its class, the cycles since the last one's end, and a bit for
 * whether its own cycles follow; if not, it took one. They are doubled, plus 1 if its stall
 * follows.
 *
 * The occupancy has an integer for each start or end of a wave: twice the cycles since the last,
 * plus 1 for an end.
 *
 * For engine/session. Constants: any thread. */
#pragma once

#include "engine/session/columns.h"

#define DRT_PAGE_BYTES (1u << 18)
#define DRT_MAX_LIST_BYTES (1u << 29)

/* The lists below these are the units'. */
enum {
    DRT_LIST_OCCUPANCY = 254,
    DRT_LIST_INSTRUCTIONS = 255,
};

static inline int64_t drt_wave_page_id(uint32_t engine, uint32_t list, uint32_t page)
{
    return (int64_t)engine << 40 | (int64_t)list << 32 | page;
}

#define DRT_CLASS_MASK 15u
#define DRT_GAP_SHIFT 4
#define DRT_LONG_GAP 7u /* the rest of it follows */
#define DRT_HAS_CYCLES 0x80u
