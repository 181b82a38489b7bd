/* The rows of a comparison while its runs are read, one after another, and matched.
 *
 * Private to engine/analysis/compare. The sessions' thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

#define DRT_COST_PARTS 32

typedef struct {
    DrtSession *session;
    const DrtStream *stream;
    DrtComparedRun about;
    DrtSide side;
    uint32_t index;  /* among all runs, the baseline's first */
    uint32_t number; /* among its side's */
    /* The frames that have events and counters: fewer in a flight recording. */
    uint32_t kept_first;
    uint32_t kept_count;
    DrtFrameStatistics statistics;
    uint32_t width; /* of a frame's last render pass, or 0 */
    uint32_t height;
} DrtRunReading;

/* What may show that two rows are one, if their keys differ. */
typedef enum {
    DRT_ALIAS_SHADERS,
    DRT_ALIAS_NAME,
    DRT_ALIASES
} DrtAlias;

typedef struct DrtChangeRow DrtChangeRow;
struct DrtChangeRow {
    DrtChange change;
    DrtEvidence evidence;
    uint64_t runs; /* a bit for each that has it */
    float *courses[DRT_SIDES];
    double place_costs[DRT_SIDES];
    const char *aliases[DRT_ALIASES]; /* any may be NULL */
    bool has_given_name;              /* by the program, so namesakes belong together */
    DrtChangeRow *merged_into;
    DrtChangeRow *pass;
    bool is_shared; /* by several passes */
    bool is_tally;  /* of work, which a busy machine does not change */
    bool is_listed;
    bool is_mixed; /* a pass, one of whose pipelines went the other way */
    double means[];
};

typedef struct {
    uint32_t run_counts[DRT_SIDES];
    GStringChunk *pool;
    GPtrArray *rows[DRT_CHANGE_KINDS];
    GHashTable *by_key[DRT_CHANGE_KINDS];
    /* Of passes and pipelines: the runs that timed them, in which a row that is missing took no
     * time, and the fewest waves of any. */
    uint64_t timed_runs[DRT_CHANGE_KINDS];
    uint32_t wave_counts[DRT_CHANGE_KINDS];
    uint64_t traced_engines; /* a bit for each number of engines that a thread trace had */
    double starved;          /* the largest share of any run that one thread waited for a core */
} DrtChangeRows;

void drt_change_rows_init(DrtChangeRows *self, const uint32_t run_counts[DRT_SIDES]);
void drt_change_rows_clear(DrtChangeRows *self);

uint64_t drt_change_rows_get_side_mask(const DrtChangeRows *self, DrtSide side);

/* A new row has no name yet. */
DrtChangeRow *drt_change_rows_get(DrtChangeRows *self, DrtChangeKind kind, const char *key);

/* Adds to what the row has of this run. */
void drt_change_row_add(DrtChangeRow *row, const DrtRunReading *run, const DrtParts *parts,
                        const double *totals);

/* Once all runs are read: joins rows by their aliases. Those that went are marked, but stay. */
void drt_change_rows_match(DrtChangeRows *self, DrtChangeKind kind);

static inline DrtChangeRow *drt_change_row_resolve(DrtChangeRow *row)
{
    while (row && row->merged_into)
        row = row->merged_into;
    return row;
}

static inline int64_t drt_run_get_start_ns(const DrtRunReading *run)
{
    return run->about.count ? drt_frame_list_get(run->stream->frames, run->about.first).start_ns
                            : run->stream->about.start_ns;
}

static inline int64_t drt_run_get_end_ns(const DrtRunReading *run)
{
    const uint32_t last = run->about.first + run->about.count - 1;
    return run->about.count ? drt_frame_list_get(run->stream->frames, last).end_ns
                            : run->stream->end_ns;
}

/* Each reads one run, between drt_session_begin() and drt_session_end(). */
void drt_compare_read_frames(DrtChangeRows *rows, DrtRunReading *run);
void drt_compare_read_costs(DrtChangeRows *rows, DrtRunReading *run);
void drt_compare_read_waves(DrtChangeRows *rows, const DrtRunReading *run);
bool drt_compare_read_counters(DrtChangeRows *rows, const DrtRunReading *run,
                               const DrtFormulaFiles *formulas, GError **error);

/* After all runs' frames are read. */
DrtOverlaidTimes drt_compare_bin_frames(const DrtRunReading *runs, uint32_t count,
                                        DrtFrameFigure figure);
DrtChangeRow *drt_compare_find_figure(const DrtChangeRows *rows, DrtFrameFigure figure);
/* Of thread traces; or NULL. */
DrtChangeRow *drt_compare_find_busy_cycles(const DrtChangeRows *rows);

/* Of DrtCondition, once everything is read. */
GArray *drt_compare_find_conditions(const DrtChangeRows *rows, const DrtRunReading *runs,
                                    uint32_t count, GError **error);
