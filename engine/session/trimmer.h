/* What a flight recording keeps, and the deleting of the rest.
 *
 * The times that are neither recent nor held form gaps. Whatever lies wholly inside a gap is
 * deleted, and `trims` names the frames that lost events by that, so all other frames are whole.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"

typedef struct DrtTrimmer DrtTrimmer;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} DrtStretch;

/* For a new file: what makes the deleting quick. */
void drt_trimmer_add_indexes(DrtDatabase *database);

DrtTrimmer *drt_trimmer_new(DrtDatabase *database, int64_t keep_ns);
void drt_trimmer_free(DrtTrimmer *self);

void drt_trimmer_hold(DrtTrimmer *self, DrtStretch stretch, int64_t weight);

/* Whether it is time to trim again. If so, the blocks that began before close_ns must be ended
 * first, since only whole blocks are deleted. */
bool drt_trimmer_begin(DrtTrimmer *self, int64_t now_ns, int64_t *close_ns);

/* Frames that have lost events, with those that had before. */
typedef void (*DrtTrimmedFrames)(void *data, uint32_t first_frame, uint32_t end_frame);

/* `last` is the stream's last frames, or unmeasured. `gaps` is an array of
 * DrtStretch that the stream keeps from call to call. */
void drt_trimmer_trim(DrtTrimmer *self, uint32_t stream, DrtStretch last, GArray *gaps,
                      DrtTrimmedFrames trimmed, void *data);
