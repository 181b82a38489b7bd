/* A range of a stream's frames summed up: statistics, what bound them, hitches with their causes,
 * findings, and the costliest passes, pipelines and commands. docs/analysis.md defines them.
 *
 * Build on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/findings.h"
#include "engine/analysis/hitches.h"
#include "engine/analysis/pacing.h"
#include "engine/analysis/rankings.h"
#include "engine/analysis/threads.h"

typedef struct {
    uint32_t counter; /* in the catalogue */
    /* Over the frames that the statistics cover, or without any the whole stream. */
    DrtCounterSummary summary;
    /* Of a discrete counter, over the executions of each of the report's passes. NULL for another,
     * and in a report on a part of the stream. */
    const DrtCounterSummary *passes;
} DrtCounterTotals;

typedef struct {
    DrtSessionInfo *info;
    const DrtStream *stream; /* NULL in a session without GPU work; all below is then empty */
    /* The frames that it covers, all of which exist, and their time on the CPU. */
    uint32_t first_frame;
    uint32_t frame_count;
    bool is_whole; /* they are all of the stream's, and the time is all time */
    int64_t start_ns;
    int64_t end_ns;
    DrtTotals counts;         /* everything executed in them */
    DrtTotals counts_outside; /* of those, the ones in start-up and unfinished frames */
    uint64_t dropped_events;

    DrtFrameStatistics statistics;
    DrtPacing pacing;
    DrtDistribution latency; /* from a frame's last submit to the display */
    DrtBounds bounds;
    const char *headline; /* translated: "Bound by the GPU" */
    const char *verdict;  /* the evidence for it */
    DrtQueues queues;
    DrtThreadTime threads[DRT_MAX_THREADS]; /* the busiest first */
    uint32_t thread_count;

    DrtFindings findings;
    const DrtHitch *hitches; /* worst first */
    uint32_t hitch_count;
    uint32_t hitches_found; /* above hitch_count if there were more than DRT_MAX_HITCHES */
    int64_t hitches_lost_ns;

    const DrtCost *passes; /* both by total_ns, largest first */
    uint32_t pass_count;
    const DrtCost *pipelines;
    uint32_t pipeline_count;
    DrtCommands commands;
    DrtBarriers *barriers; /* by place; NULL where there are too few for a finding */
    DrtHeaps *heaps;

    DrtCounters *counters;
    const DrtCounterTotals *totals; /* of the counters that have values, but raw ones not chosen */
    uint32_t total_count;
} DrtReport;

/* Of `count` frames from `first`, as far as they exist: 0 and UINT32_MAX give all. Stream 0 is the
 * default stream. The formulas are as for drt_counters_load(), and may be NULL. */
DrtReport *drt_report_new(DrtSession *session, uint32_t stream, uint32_t first, uint32_t count,
                          const DrtFormulaFiles *formulas, GError **error);
void drt_report_unref(DrtReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtReport, drt_report_unref)

/* How many commands of a kind a counted frame has, on average. */
double drt_report_get_mean_count(const DrtReport *self, DrtKind kind);

/* Whether a note is about the report's stream or the whole session. */
static inline bool drt_report_has_note(const DrtReport *self, const DrtNote *note)
{
    return !note->stream || !self->stream || note->stream == self->stream->id;
}

/* How the recording ended, as a translated sentence: "The program exited with status 1." */
char *drt_describe_ending(const DrtSessionInfo *info);
