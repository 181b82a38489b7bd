/* Auto mode on the program's threads: which command buffers time every command.
 *
 * A detail frame is asked for (pacer.h decides when), and at the next boundary a window opens.
 * Buffers that are begun while it is open time every command. It closes once a frame has been
 * submitted whose new buffers all did, which takes two frames where one thread records ahead of
 * the one that presents.
 *
 * A buffer that may be submitted for ever cannot be slowed for ever, nor will it meet a window. So
 * it times its first DRT_FIRST_COMMANDS singly, whenever it is begun.
 *
 * Any thread, unless a function says otherwise. */
#pragma once

#include "engine/agent/submission.h"

#define DRT_FIRST_COMMANDS 64
#define DRT_OPENING_FRAMES 2 /* the first has no time, or is not whole */

typedef struct {
    _Atomic uint32_t wanted; /* detail frames in a row */
    _Atomic bool is_open;
    _Atomic bool has_newcomers; /* every frame brings new reusable buffers, so none is lasting */
    _Atomic uint32_t seen;      /* in this frame */

    uint32_t tries;
    uint32_t newcomer_frames;
} DrtDetailWindow;

void drt_detail_request(DrtDetailWindow *window, uint32_t frames);
/* For a stream's first frames, without waiting for a boundary. */
void drt_detail_open(DrtDetailWindow *window, uint32_t frames);

/* Sets the level of a buffer that is being begun. `last` is its previous recording, or NULL. */
void drt_detail_choose_level(DrtDetailWindow *window, bool is_reusable, const DrtRecording *last,
                             DrtRecordingOptions *options);
/* Returns false if it resubmits a buffer that was meant for one detail frame. */
bool drt_detail_add_submission(DrtDetailWindow *window, const DrtSubmission *submission);

/* This frame pays for an earlier detail frame. */
void drt_detail_disturb(DrtDetailWindow *window);

/* Returns the frame's DrtFrameFlags. One thread at a time. */
uint8_t drt_detail_end_frame(DrtDetailWindow *window);
