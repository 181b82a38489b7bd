/* Tells a change from noise. docs/compare.md gives the reasoning.
 *
 * Frames depend on those before them, so a run's noise is taken from its slowest swings alone: the
 * first few cosines over its length, each of which varies as much as its mean does. One side's are
 * subtracted from the other's, so a scene that both play alike is no noise. To that is added how
 * runs differ from each other, as far as that can be seen, and an allowance for what cannot.
 *
 * Pure functions: any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define DRT_WAVES 8
#define DRT_MAX_RUN_PARTS 128
#define DRT_MAX_SIDE_RUNS 32

/* A run in consecutive parts. Those without weight were not measured, and are passed over. */
typedef struct {
    uint32_t count;
    uint32_t wave_count; /* 0 if there are too few parts to tell anything of noise */
    double total_weight;
    uint32_t index[DRT_MAX_RUN_PARTS];
    double weights[DRT_MAX_RUN_PARTS];
    double cosines[DRT_MAX_RUN_PARTS][DRT_WAVES];
} DrtParts;

void drt_parts_init(DrtParts *self, const double *weights, uint32_t count);

/* Takes a total for each of the weights, and returns the mean. It adds to `waves`, and to each of
 * the points of `course` the mean at that place in the run. */
double drt_parts_estimate(const DrtParts *self, const double *totals, double waves[DRT_WAVES],
                          float *course, uint32_t points);

/* By how much two single runs may differ for no reason: both together. */
typedef struct {
    double share;
    double amount;
} DrtAllowance;

typedef struct {
    const double *means; /* of each run, the baseline's first; NaN where it was not measured */
    double waves[2][DRT_WAVES]; /* the means over each side's runs */
    uint32_t wave_count;
    DrtAllowance allowance;

    /* The results. NaN is no value. */
    double values[2];
    double margin; /* the true change is within this of the one seen */
} DrtEvidence;

typedef struct {
    uint32_t runs[2];
    double risk; /* that any row's true change lies outside its margin */
    /* They are times of parts of one frame, measured in the same runs: what moves most of them
     * tells how runs differ, and the costly ones take more of the risk. */
    bool are_alike;
} DrtFamily;

void drt_judge(const DrtFamily *family, DrtEvidence *const *rows, uint32_t count);

/* What Student's t exceeds, on either side, with this probability. */
double drt_student_limit(uint32_t freedom, double risk);
