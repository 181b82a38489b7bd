/* What the worker keeps for a program that reads its own frames: the frames that are being put
 * together, and the last finished one.
 *
 * For the worker, except drt_reader_copy_frame(). */
#pragma once

#include "engine/agent/frames.h"
#include "engine/agent/ledger.h"
#include "engine/agent/tally.h"

typedef struct {
    pthread_mutex_t lock; /* of the last frame */
    bool has_last_frame;
    DrtSnapshot last_frame;
} DrtReader;

#define DRT_READER_INIT ((DrtReader){.lock = PTHREAD_MUTEX_INITIALIZER})

void drt_reader_finish(DrtReader *reader);

void drt_reader_add_submit(DrtLedger *ledger, DrtSnapshot *snapshot, const DrtEventsMessage *submit,
                           uint32_t queue, const DrtTree *tree, const DrtTally *tally);
/* Takes the frame's snapshot, and leaves one to finish in its place. */
void drt_reader_publish(DrtReader *reader, DrtFrame *frame);

/* Any thread. For free(). */
DrawtimeFrame *drt_reader_copy_frame(DrtReader *reader);
