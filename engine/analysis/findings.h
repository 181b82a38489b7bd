/* Findings: habits of a program that are known to cost time, with the evidence and what to try.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/barriers.h"
#include "engine/analysis/commands.h"
#include "engine/analysis/heaps.h"
#include "engine/analysis/inquiry.h"
#include "engine/analysis/queues.h"

#define DRT_SOME_BARRIERS 4 /* in a frame: fewer are no finding, however costly */

typedef enum {
    DRT_FINDING_BARRIERS,
    DRT_FINDING_IDLE_GAPS,
    DRT_FINDING_TINY_DRAWS,
    DRT_FINDING_TINY_SUBMITS,
    DRT_FINDING_REDUNDANT_BINDS,
    DRT_FINDING_OVERDRAW,
    DRT_FINDING_COMPILING,
    DRT_FINDING_MEMORY_BUDGET,
    DRT_FINDING_KINDS
} DrtFindingKind;

/* All but the id are marked with N_(). */
typedef struct {
    const char *id;      /* in files and scripts */
    const char *subject; /* "redundant binds" */
    const char *title;
    const char *advice;
} DrtFindingText;

const DrtFindingText *drt_finding_get_text(DrtFindingKind kind);

typedef struct {
    DrtFindingKind kind;
    /* The mean for a frame of the time that goes into it, not all of which can be won. Unmeasured
     * where that is no time. */
    int64_t stake_ns;
    const char *evidence;
    DrtEventRef event; /* an example, or no event */
    uint32_t frame;    /* where to look, or DRT_NO_FRAME */
} DrtFinding;

typedef struct {
    DrtFindingKind kind;
    const char *reason;
} DrtUnchecked;

typedef struct {
    DrtFinding found[DRT_FINDING_KINDS]; /* by stake_ns, largest first */
    uint32_t count;
    DrtUnchecked unchecked[DRT_FINDING_KINDS]; /* the session lacks what it takes to tell */
    uint32_t unchecked_count;
} DrtFindings;

/* What is known of a range of frames, all of which exist. */
typedef struct {
    uint32_t first;
    uint32_t count;
    const DrtFrameStatistics *statistics;
    const DrtBounds *bounds;
    const DrtQueues *queues;
    const DrtCommands *commands;
    const DrtBarriers *barriers; /* NULL if a frame has fewer than DRT_SOME_BARRIERS */
    const DrtHeaps *heaps;       /* NULL after a fault */
} DrtFindingFacts;

void drt_findings_find(DrtFindings *self, DrtInquiry *inquiry, const DrtFindingFacts *facts);
