/* What makes a frame a hitch: the one rule by which the analysis reports them and a flight
 * recording keeps them.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/session/model.h"
#include "engine/wire/hitch.h"

#define DRT_HITCH_REACH 16 /* neighbours on each side */
#define DRT_HITCH_MIN_NEIGHBOURS 4

/* Where a quarter of the neighbours are about as long, long frames are the program's rhythm. */
#define DRT_HITCH_RHYTHM_RATIO 1.5

typedef struct {
    const int64_t *times_ns; /* of frames in order; DRT_UNMEASURED for those that do not count */
    uint32_t frame;
    uint32_t first;
    uint32_t end;
} DrtNeighbourhood;

static inline DrtNeighbourhood drt_neighbourhood_of(const int64_t *times_ns, uint32_t count,
                                                    uint32_t frame)
{
    return (DrtNeighbourhood){times_ns, frame, frame - MIN(frame, DRT_HITCH_REACH),
                              MIN(frame + DRT_HITCH_REACH + 1, count)};
}

static inline bool drt_is_neighbour(const DrtNeighbourhood *around, uint32_t frame)
{
    return frame != around->frame && around->times_ns[frame] != DRT_UNMEASURED;
}

/* The neighbours' median, or DRT_UNMEASURED if the frame does not stand out among them. That rules
 * out nearly every frame without a sort. */
static inline int64_t drt_hitch_get_usual_ns(const DrtNeighbourhood *around)
{
    const int64_t *times_ns = around->times_ns;
    if (times_ns[around->frame] < DRT_HITCH_EXCESS_NS)
        return DRT_UNMEASURED;

    const int64_t alike_ns = (int64_t)((double)times_ns[around->frame] / DRT_HITCH_RHYTHM_RATIO);
    int64_t sorted_ns[2 * DRT_HITCH_REACH];
    uint32_t count = 0;
    uint32_t alike = 0;
    for (uint32_t i = around->first; i < around->end && alike < DRT_HITCH_REACH / 2; i++) {
        if (drt_is_neighbour(around, i)) {
            sorted_ns[count++] = times_ns[i];
            alike += times_ns[i] > alike_ns;
        }
    }
    if (count < DRT_HITCH_MIN_NEIGHBOURS || alike * 4 >= count)
        return DRT_UNMEASURED;

    for (uint32_t i = 1; i < count; i++) {
        const int64_t time_ns = sorted_ns[i];
        uint32_t place = i;
        for (; place > 0 && sorted_ns[place - 1] > time_ns; place--)
            sorted_ns[place] = sorted_ns[place - 1];
        sorted_ns[place] = time_ns;
    }
    const int64_t lower_ns = sorted_ns[(count - 1) / 2];
    return lower_ns + (sorted_ns[count / 2] - lower_ns) / 2;
}
