/* Evaluates a compiled catalogue's derived counters over columns of values.
 *
 * It reads the catalogue only: any thread. */
#pragma once

#include "engine/counters/catalogue.h"

#define DRT_MAX_FORMULA_INPUTS 512
#define DRT_MAX_FORMULA_STEPS 4096 /* with the derived counters that it uses written out */
#define DRT_MAX_FORMULA_DEPTH 32   /* of brackets and calls */

/* The measured counters that a counter needs, through any derived ones, each once. For a measured
 * counter that is itself; for an unavailable one, none. */
const uint32_t *drt_catalogue_get_inputs(const DrtCatalogue *self, uint32_t index, uint32_t *count);

/* Columns of one length. NaN is no value, and a NULL column has none in any row. */
typedef struct {
    const double *const *inputs; /* in the order of drt_catalogue_get_inputs() */
    const double *elapsed_ns;    /* the rows' durations */
    const double *pixels; /* width times height of the row's pass, or the sum of its passes */
    size_t row_count;
} DrtFormulaColumns;

/* Fills in a value for each row: NaN where an input that matters has none, or on a division by
 * zero. It allocates nothing, and takes about 10 kB of stack. */
void drt_catalogue_evaluate(const DrtCatalogue *self, uint32_t index,
                            const DrtFormulaColumns *columns, double *values);
