/* Auto mode on the worker: marks the frames that a detail frame held up, measures what it cost
 * from them, and decides when the budget allows the next.
 *
 * For the worker. */
#pragma once

#include "engine/wire/message.h"

#define DRT_PACER_HISTORY 9

/* The latest few values of something. */
typedef struct {
    int64_t ns[DRT_PACER_HISTORY];
    uint32_t count; /* ever added */
} DrtRecent;

typedef struct {
    DrtRecent plain; /* frame times */
    DrtRecent plain_gpu;
    DrtRecent costs;

    /* The detail frame and the disturbed ones around it, until a plain frame follows. */
    struct {
        uint32_t frames;
        uint32_t timed_frames;
        int64_t duration_ns;
        int64_t longest_gpu_ns;
        int64_t gpu_end_ns;
        uint32_t frames_due; /* to be marked whatever the times say */
    } burst;

    uint32_t plain_frames; /* since the last burst */
    int64_t burst_end_ns;
    int64_t paid_ns;     /* when the budget will have covered the bursts so far */
    int64_t interval_ns; /* in which it covers one */
    bool is_waiting;     /* for the detail frame that it asked for */
} DrtPacer;

/* Takes each finished frame of auto mode in order, and may add DRT_FRAME_DISTURBED. Returns whether
 * to ask for a detail frame. */
bool drt_pacer_add_frame(DrtPacer *pacer, DrtFrameMessage *frame, uint32_t budget_percent);
