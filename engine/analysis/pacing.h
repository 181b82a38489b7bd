/* How evenly frames follow one another, and a histogram of their times.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/statistics.h"

#define DRT_HISTOGRAM_BINS 48
#define DRT_STEADY_PERCENT 20

/* Bins are equal on a logarithmic scale, so that a hitch does not squeeze the usual frames into
 * one. Bin i holds the times from edges_ns[i] up to, but not with, edges_ns[i + 1]. */
typedef struct {
    int64_t edges_ns[DRT_HISTOGRAM_BINS + 1];
    uint32_t counts[DRT_HISTOGRAM_BINS];
    uint32_t longest[DRT_HISTOGRAM_BINS]; /* each bin's longest frame */
} DrtHistogram;

typedef struct {
    int64_t change_ns;   /* the mean difference between a frame and the next; may be unmeasured */
    double steady_share; /* of frames within DRT_STEADY_PERCENT of the median; or NaN */
    DrtHistogram histogram; /* all zero without frame times */
} DrtPacing;

/* The frames exist, and the statistics are theirs. */
DrtPacing drt_pacing_of(const DrtFrameList *frames, uint32_t first, uint32_t count,
                        const DrtFrameStatistics *statistics);
