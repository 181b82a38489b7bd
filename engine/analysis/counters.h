/* A stream's counters, measured and derived, and their values over time.
 *
 * Call these on the session's thread. A DrtCounters is immutable and may go to any thread; the
 * values that a query gives are all that the recorder has committed. Counters are known by their
 * index in its catalogue, which holds for that object only: across objects, keep the id. */
#pragma once

#include "engine/analysis/units.h"
#include "engine/session/counter-list.h"
#include "engine/session/formula-files.h"

typedef struct {
    uint32_t stream;
    /* All that was on offer, recorded or not, and the problems in the formulas. */
    const DrtCatalogue *catalogue;
    /* The counters that have values, by index: the measured ones, then the derived ones. */
    const uint32_t *recorded;
    uint32_t recorded_count;
    const DrtCounterGap *gaps; /* unavailable sources first, then by time */
    uint32_t gap_count;
    uint32_t pass_count; /* of the agent's latest plan; 0 without one */
} DrtCounters;

/* The session's own formulas are in force. Of `formulas`, which may be NULL, the user's are added
 * and replace the session's of the same id; shipped ones only add. The file is never changed. */
DrtCounters *drt_counters_load(DrtSession *session, uint32_t stream,
                               const DrtFormulaFiles *formulas, GError **error);
DrtCounters *drt_counters_ref(DrtCounters *self);
void drt_counters_unref(DrtCounters *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtCounters, drt_counters_unref)

/* False once a refresh has brought a new counter, first values, a plan or a gap: load it again.
 * More values alone leave it current. Reads nothing from the disk. */
bool drt_counters_is_current(const DrtCounters *self, DrtSession *session);

bool drt_counters_is_recorded(const DrtCounters *self, uint32_t counter);

/* Whether it was asked for while recording, rather than needed by a formula or derivable. */
bool drt_counters_is_chosen(const DrtCounters *self, uint32_t counter);

/* Whether reports show it: a raw one only if it was chosen. */
bool drt_counters_is_listed(const DrtCounters *self, uint32_t counter);
/* Whether it has values, is not raw, and comes from one of the user's files among `formulas`. */
bool drt_counters_is_users(const DrtCounters *self, uint32_t counter);

/* A counter over a span of time: of a streaming counter's samples, or of a discrete counter's
 * totals for frames, each lasting for its frame. NaN is no value. A counter of DRT_AGGREGATE_NONE
 * has a mean only where its min and max agree.
 *
 * A derived counter's mean is its formula of its inputs' means. Its min and max are of single
 * samples. One query evaluates about DRT_MAX_DERIVED_SAMPLES that no earlier one has, and leaves
 * out the min and max where that is too few. */
typedef struct {
    double min;
    double mean;
    double max;
} DrtCounterSummary;

#define DRT_MAX_DERIVED_SAMPLES 50000

/* Fills in one summary for each of `pixels` equal parts of the range, at a cost that depends on the
 * pixels alone. A sample that is wider than a pixel fills all that it covers, and every spike is in
 * the min or max of its pixel or of a neighbour. Pixels in a gap have no value. */
bool drt_counters_read_graph(const DrtCounters *self, DrtSession *session, uint32_t counter,
                             int64_t start_ns, int64_t end_ns, uint32_t pixels,
                             DrtCounterSummary *summaries, GError **error);

/* Exact, for a range of any length. */
bool drt_counters_read_summary(const DrtCounters *self, DrtSession *session, uint32_t counter,
                               int64_t start_ns, int64_t end_ns, DrtCounterSummary *summary,
                               GError **error);

/* Whether a min and max were left out since the last call. Repeating the query gets further. */
bool drt_counters_take_unfinished(const DrtCounters *self);
