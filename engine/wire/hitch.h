/* How far a frame must stand above the usual to be a hitch.
 *
 * A pure function: any thread. */
#pragma once

#include "engine/wire/event.h"

/* Just under twice, so that a missed refresh of the display counts. */
#define DRT_HITCH_RATIO 1.9
#define DRT_HITCH_EXCESS_NS 4000000 /* one refresh at 240 Hz */

static inline bool drt_is_hitch(int64_t duration_ns, int64_t usual_ns)
{
    return usual_ns != DRT_UNMEASURED &&
           (double)duration_ns >= DRT_HITCH_RATIO * (double)usual_ns &&
           duration_ns - usual_ns >= DRT_HITCH_EXCESS_NS;
}
