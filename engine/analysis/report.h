/* A stream summed up: statistics, hitches with their causes, and the costliest passes and
 * pipelines.
 *
 * Build on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/statistics.h"

#define DRT_MAX_HITCHES 50
#define DRT_MAX_RANKED 50

typedef enum {
    DRT_CAUSE_GPU,
    DRT_CAUSE_CPU,
    DRT_CAUSE_PIPELINE_COMPILE,
    DRT_CAUSE_ALLOCATION,
    DRT_CAUSE_WAIT,
    DRT_CAUSE_PRESENT,
    DRT_CAUSE_THROTTLE,
    DRT_CAUSE_UNKNOWN,
} DrtCause;

/* The word in files and scripts: "gpu", "pipeline-compile". */
const char *drt_cause_name(DrtCause cause);

/* A frame far above the median of its neighbours. */
typedef struct {
    uint32_t frame;
    int64_t duration_ns;
    int64_t usual_ns; /* that median */
    DrtCause cause;
    const char *detail;       /* the evidence, as a translated sentence */
    const char *plain_detail; /* the same in the C locale, for files */
} DrtHitch;

/* The GPU time of a pass or a pipeline, over the frames that the statistics cover if there are any.
 */
typedef struct {
    uint32_t id; /* as in DrtNode's pass and event.pipeline */
    const char *name;
    DrtColourKey colour; /* of a pass */
    int64_t total_ns;
    int64_t mean_ns; /* for each frame in which it was measured */
    int64_t max_ns;  /* of one execution, or of one run of a pipeline */
    uint64_t frames; /* in which it was measured */
    uint64_t executions;
    double share; /* of the time of all passes, or of all pipelines: 0 to 1 */
} DrtCost;

typedef struct {
    uint32_t counter; /* in the catalogue */
    /* Over the frames that the statistics cover, or without any the whole stream. */
    DrtCounterSummary summary;
    /* Of a discrete counter, over the executions of each of the report's passes; else NULL. */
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
    DrtFrameStatistics statistics;
    const DrtHitch *hitches; /* worst first */
    uint32_t hitch_count;
    uint32_t hitches_found; /* above hitch_count if there were more than DRT_MAX_HITCHES */
    const DrtCost *passes;  /* both by total_ns, largest first */
    uint32_t pass_count;
    const DrtCost *pipelines;
    uint32_t pipeline_count;
    DrtCounters *counters;
    const DrtCounterTotals *totals; /* of the counters that have values, but raw ones not chosen */
    uint32_t total_count;
} DrtReport;

/* Stream 0 is the default stream. The formulas are as for drt_counters_load(), and may be NULL. */
DrtReport *drt_report_new(DrtSession *session, uint32_t stream, const DrtFormulaFiles *formulas,
                          GError **error);
DrtReport *drt_report_ref(DrtReport *self);
void drt_report_unref(DrtReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtReport, drt_report_unref)

/* Whether a note is about the report's stream or the whole session. */
static inline bool drt_report_has_note(const DrtReport *self, const DrtNote *note)
{
    return !note->stream || !self->stream || note->stream == self->stream->id;
}

/* How the recording ended, as a translated sentence: "The program exited with status 1." */
char *drt_describe_ending(const DrtSessionInfo *info);
