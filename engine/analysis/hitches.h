/* Finds the frames that took far longer than their neighbours, and what the session says of why.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/inquiry.h"

#define DRT_MAX_HITCHES 50

typedef enum {
    DRT_CAUSE_GPU,
    DRT_CAUSE_CPU,
    DRT_CAUSE_PIPELINE_COMPILE,
    DRT_CAUSE_ALLOCATION,
    DRT_CAUSE_WAIT,
    DRT_CAUSE_PRESENT,
    DRT_CAUSE_THROTTLE,
    DRT_CAUSE_UNKNOWN,
    DRT_CAUSES
} DrtCause;

/* The word in files and scripts, "pipeline-compile"; and the translated one, "Compiling". */
const char *drt_cause_name(DrtCause cause);
const char *drt_cause_get_label(DrtCause cause);

/* A frame far above the median of its neighbours. */
typedef struct {
    uint32_t frame;
    int64_t duration_ns;
    int64_t usual_ns; /* that median */
    DrtCause cause;
    const char *evidence; /* never empty */
    const char *detail;   /* the same, to show: empty if a log shows no cause */
    DrtEventRef culprit;  /* the pass, command or call that grew; or no event */
} DrtHitch;

typedef struct {
    DrtHitch worst[DRT_MAX_HITCHES]; /* first */
    uint32_t count;
    uint32_t found;  /* in all */
    int64_t lost_ns; /* by all of them, beyond their usual times */
} DrtHitches;

/* Among `count` frames from `first`, which exist. What it reads from the disk is bounded. */
void drt_hitches_find(DrtHitches *self, DrtInquiry *inquiry, uint32_t first, uint32_t count);
