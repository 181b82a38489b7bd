/* Gives counter values to a submission's tree: each reading goes to its row, and from there into
 * the rows above it.
 *
 * For the worker. */
#pragma once

#include "engine/agent/tree.h"

/* Sets a value for each counter of the part's pass, in that order; NaN where there is none. */
typedef void (*DrtReadCounters)(const DrtSubmission *submission, const DrtPart *part,
                                uint32_t reading, double *values);

typedef struct {
    DRT_ARRAY(DrtPassCounter) columns; /* of any part's pass */
    size_t row_count;
    bool is_too_large; /* the last submission had values, but no room for them */
    DrtBytes tail;     /* as a DRT_MESSAGE_VALUES has it */
    double *values;

    DRT_ARRAY(uint32_t) parents;
    const DrtCounterPass *pass; /* the last one that was read, and where its values go */
    DRT_ARRAY(uint32_t) places;
    DRT_ARRAY(double) reading;
} DrtTally;

/* False, with no columns, if no part collected counters or memory ran out. */
bool drt_tally_build(DrtTally *tally, const DrtTree *tree, const DrtSubmission *submission,
                     DrtReadCounters read);
void drt_tally_finish(DrtTally *tally);

/* NULL if it has no such column. */
const double *drt_tally_find_column(const DrtTally *tally, uint32_t number);
