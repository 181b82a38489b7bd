/* The min and max of a derived counter, which only evaluating each of its samples can give. What is
 * found is remembered for runs of samples, so that no zoom needs them all again.
 *
 * Between drt_session_begin() and its end, on the session's thread. A memo may be shared. */
#pragma once

#include "engine/analysis/counter-reader.h"

typedef struct DrtExtremesMemo DrtExtremesMemo;

DrtExtremesMemo *drt_extremes_memo_new(void);
void drt_extremes_memo_free(DrtExtremesMemo *self);

/* Sets the min and max of each part's summary, evaluating about DRT_MAX_DERIVED_SAMPLES at most.
 * False if that is too few: the later parts then have none, and another call gets further. */
bool drt_extremes_find(DrtExtremesMemo *memo, DrtCounterReader *reader, uint32_t counter,
                       DrtTimeParts parts, DrtCounterSummary *summaries);

/* For a range that is asked for once. It does nothing if there are too many samples. */
void drt_extremes_find_once(DrtCounterReader *reader, DrtTimeParts parts,
                            DrtCounterSummary *summaries);
