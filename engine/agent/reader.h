/* What the worker keeps for a program that reads its own frames: pipeline names, the frames that
 * are being put together, and the last finished one.
 *
 * For the worker, except drt_reader_copy_frame(). */
#pragma once

#include "engine/agent/frames.h"
#include "engine/agent/map.h"
#include "engine/agent/tally.h"

typedef struct {
    DrtMap pipeline_names;
    DRT_ARRAY(uint32_t) gone_pipelines;

    pthread_mutex_t lock; /* of the last frame */
    bool has_last_frame;
    DrtSnapshot last_frame;
} DrtReader;

#define DRT_READER_INIT ((DrtReader){DRT_MAP_INIT, .lock = PTHREAD_MUTEX_INITIALIZER})

void drt_reader_finish(DrtReader *reader);

void drt_reader_name_pipeline(DrtReader *reader, uint32_t id, const char *name);
/* Its name is kept until the end of the round, in which its last use is still to be read. */
void drt_reader_forget_pipeline(DrtReader *reader, uint32_t id);
void drt_reader_end_round(DrtReader *reader);

void drt_reader_add_submit(DrtReader *reader, DrtSnapshot *snapshot, const DrtEventsMessage *submit,
                           uint32_t queue, const DrtTree *tree, const DrtTally *tally);
/* Takes the frame's snapshot, and leaves one to finish in its place. */
void drt_reader_publish(DrtReader *reader, DrtFrame *frame);

/* Any thread. For free(). */
DrawtimeFrame *drt_reader_copy_frame(DrtReader *reader);
