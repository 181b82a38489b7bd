/* The stretches of a range in which the program plays, as against showing a loading screen.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/session/session.h"

/* Programs that make their pipelines on first use do so in the first of a scene. */
#define DRT_OPENING_FRAMES 10

typedef struct {
    uint32_t first;
    uint32_t last;
} DrtPlay;

/* An array of DrtPlay, in order: the frames, which exist, less each loading screen and the opening
 * frames after it, and less those of the main scene. */
GArray *drt_play_find(DrtSession *session, const DrtStream *stream, DrtPlay frames);
