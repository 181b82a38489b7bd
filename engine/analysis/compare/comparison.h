/* A baseline against a candidate, each of one or more runs: what changed, and whether that stands
 * out from noise. docs/compare.md describes the method.
 *
 * Make it on the sessions' thread. The result is immutable, needs them no longer, and may go to any
 * thread. */
#pragma once

#include "engine/analysis/compare/noise.h"
#include "engine/analysis/saying.h"
#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "engine/session/formula-files.h"
#include "engine/session/session.h"

typedef enum {
    DRT_BASELINE,
    DRT_CANDIDATE,
    DRT_SIDES
} DrtSide;

typedef struct {
    DrtSession *session;
    const char *path; /* as the user knows it: of a log, not of the session made from it */
    DrtSide side;
    uint32_t stream; /* 0 for the default one */
    /* 0 and UINT32_MAX give all but the warm-up. Any other range is taken as it is. */
    uint32_t first;
    uint32_t count;
} DrtRunChoice;

typedef struct {
    const char *path;
    uint32_t stream;
    uint32_t first; /* the frames that were compared */
    uint32_t count;
    uint32_t warm_up; /* frames left out before them */
    bool has_waves;
} DrtComparedRun;

typedef enum {
    DRT_CHANGE_FRAME,
    DRT_CHANGE_PASS,
    DRT_CHANGE_PIPELINE,
    DRT_CHANGE_COUNTER,
    DRT_CHANGE_KINDS
} DrtChangeKind;

typedef enum {
    DRT_FIGURE_FRAME_TIME,
    DRT_FIGURE_GPU_TIME,
    DRT_FIGURE_FRAME_P99,
    DRT_FIGURES
} DrtFrameFigure;

typedef enum {
    DRT_MATCH_BOTH,
    DRT_MATCH_EDITED, /* the same name, with other shaders */
    DRT_MATCH_APPEARED,
    DRT_MATCH_VANISHED,
    DRT_MATCH_UNMEASURED, /* on one side */
} DrtMatch;

/* Where a row can be seen on one side. */
typedef struct {
    uint32_t run; /* among the side's */
    uint32_t id;  /* of a pass or a pipeline there; else 0 */
    uint32_t frame;
} DrtChangePlace;

typedef struct DrtChange DrtChange;
struct DrtChange {
    DrtChangeKind kind;
    DrtMatch match;
    const char *name; /* not translated */
    const char *id;   /* a frame figure's or a counter's, or the hash of shaders; may be empty */
    DrtUnit unit;
    const DrtChange *pass; /* of a pipeline that was seen in one pass only; or NULL */

    /* Times are means for a frame. NaN on a side that lacks it. */
    double values[DRT_SIDES];
    double difference; /* what appeared or vanished counts as 0 where it is not */
    double margin;     /* of the confidence interval around that; NaN with too few frames */
    bool is_significant;
    double effect_ns; /* what a pass or a pipeline that stands out adds or saves; else 0 */

    DrtChangePlace places[DRT_SIDES];
    const float *courses[DRT_SIDES]; /* from the runs' start to their end; NULL without a value */
    uint32_t course_points;
};

/* The interval's lower end. A time cannot fall by more than all of it; a counter may be negative.
 */
static inline double drt_change_get_low(const DrtChange *self)
{
    const double low = self->difference - self->margin;
    const double least = -self->values[DRT_BASELINE];
    return self->kind != DRT_CHANGE_COUNTER && low < least ? least : low;
}

/* Something that makes the runs less comparable. */
typedef struct {
    const char *id;
    const char *label;             /* marked with N_(); or a variable's name */
    const char *values[DRT_SIDES]; /* several if a side's runs differ; empty if it is not set */
} DrtCondition;

#define DRT_OVERLAID_BINS 48

typedef struct {
    double low_ns; /* NaN if nothing was measured */
    double high_ns;
    float shares[DRT_SIDES][DRT_OVERLAID_BINS]; /* the outer bins hold all that lies beyond */
} DrtOverlaidTimes;

typedef enum {
    DRT_OUTCOME_SAME,
    DRT_OUTCOME_SLOWER,
    DRT_OUTCOME_FASTER,
} DrtOutcome;

typedef struct {
    DrtOutcome outcome; /* by the mean frame time, or else by `busy_cycles` */
    const DrtComparedRun *runs[DRT_SIDES];
    uint32_t run_counts[DRT_SIDES];

    /* Those that stand out, and then the rest. In each part passes and pipelines come first, by the
     * time that they add or save; then the frame's totals; then counters, by their ratio. */
    const DrtChange *const *changes;
    uint32_t change_count;
    uint32_t significant_count;
    const DrtChange *figures[DRT_FIGURES]; /* any may be NULL */
    DrtOverlaidTimes histograms[2];        /* of the first two figures */
    const DrtChange *busy_cycles; /* of thread traces, if no run has frame times; else NULL */

    const DrtCondition *conditions;
    uint32_t condition_count;
    const char *const *notes; /* on what could not be compared */
    uint32_t note_count;
} DrtComparison;

/* That each has from 1 to DRT_MAX_SIDE_RUNS runs. The sessions need not be open yet. */
bool drt_comparison_check_sides(const DrtRunChoice *choices, uint32_t count, GError **error);

/* The formulas, the progress and the cancellable may be NULL. */
DrtComparison *drt_comparison_new(const DrtRunChoice *choices, uint32_t count,
                                  const DrtFormulaFiles *formulas,
                                  void (*progress)(double fraction, void *data),
                                  void *progress_data, GCancellable *cancellable, GError **error);
void drt_comparison_free(DrtComparison *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtComparison, drt_comparison_free)

/* A difference as a share of the baseline's value; not finite if that is 0 or missing. */
double drt_change_get_share(const DrtChange *self, double difference);
