/* How fast a recording grows. Its file grows in steps that may lie many seconds apart, so the rate
 * is a mean over a span that always holds one. Any thread. */
#pragma once

#include <stdint.h>

#define DRT_GROWTH_SPAN_S 20

typedef struct {
    int64_t time_us;
    uint64_t size_bytes;
} DrtGrowthStep;

/* Begins as zeros. */
typedef struct {
    DrtGrowthStep steps[DRT_GROWTH_SPAN_S + 2]; /* the oldest first, and a second apart or more */
    uint32_t count;
} DrtGrowth;

/* Returns bytes per second; 0 until the file has grown, and for the first second. */
uint64_t drt_growth_measure(DrtGrowth *self, int64_t now_us, uint64_t size_bytes);
