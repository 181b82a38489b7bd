/* The arithmetic of units: what a quantity measures, and in which power of ten.
 *
 * Private to engine/counters. Pure functions: any thread. */
#pragma once

#include "engine/wire/counter.h"

#include <stdbool.h>

#define DRT_BASE_UNITS 7

typedef struct {
    int32_t powers[DRT_BASE_UNITS];
    int32_t exponent; /* of ten: -9 for nanoseconds, -2 for percent */
} DrtDimension;

DrtDimension drt_dimension_of(DrtUnit unit);

/* Whether they measure the same thing, at any scale. */
bool drt_dimensions_agree(const DrtDimension *a, const DrtDimension *b);

/* Multiplies for a sign of 1, divides for -1. False if a power grows absurd. */
bool drt_dimension_combine(DrtDimension *self, const DrtDimension *other, int sign);

/* The unit to show it in, a count for any plain number; DRT_UNITS if there is none. */
DrtUnit drt_dimension_get_unit(const DrtDimension *self);

/* A word that may follow a number, in lower case: "ms" is 1e6 of DRT_UNIT_NANOSECONDS. */
bool drt_suffix_find(const char *word, DrtUnit *unit, double *factor);

double drt_power_of_ten(int exponent); /* which is not negative */
