/* The benchmark's one statistic. A pure function: any thread. */
#pragma once

#include <stddef.h>

/* Sorts the values. NAN if there are none, or if one is NAN. */
double median(double *values, size_t count);
