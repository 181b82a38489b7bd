/* Chooses the frames of a range whose events a view can afford to read: all of them in a small
 * range, and an even spread in a large one, so that the time does not grow with the session.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/session/session.h"

typedef struct {
    uint32_t read;     /* frames that the figures come from */
    uint32_t eligible; /* frames of the range that have such figures */
    bool is_unusual;   /* they are detail frames with far more commands than the plain ones */
} DrtFrameSample;

/* Returns their numbers as uint32_t, in order. They were recorded at `level` or finer, so for
 * DRT_MODE_DRAWCALL they are the detail frames of auto mode. Start-up, the first frame,
 * unfinished and incomplete ones, and those slowed by more detail than was asked for, are taken
 * only from a range that has no other. So are
 * unusual detail frames: one taken at the start or after a hitch may be busy loading. */
GArray *drt_frame_sample_choose(DrtSession *session, const DrtStream *stream, uint32_t first,
                                uint32_t count, DrtMode level, DrtFrameSample *sample);

/* A spread misses what is rare. So these are the frames with the most GPU time that `chosen` lacks,
 * of those that it was chosen from with the same arguments: about a quarter as many, in order. */
GArray *drt_frame_sample_list_costliest(DrtSession *session, const DrtStream *stream,
                                        uint32_t first, uint32_t count, DrtMode level,
                                        const GArray *chosen);

/* Whether figures from it need the sentence below. */
static inline bool drt_frame_sample_is_partial(DrtFrameSample sample)
{
    return sample.read < sample.eligible || sample.is_unusual;
}

/* A translated sentence: "From a sample of 24 of 9,000 frames." */
char *drt_frame_sample_describe(DrtFrameSample sample);
