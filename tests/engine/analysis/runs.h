/* Made-up runs of one program, for comparisons: through the real writer, with seeded noise that
 * lasts for many frames, and a speed that differs from run to run. The test's thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

#define RUN_PASSES 12
#define RUN_PASS_NS(pass) (200000.0 * (1 + (pass) % 4))

/* Pass N is "Pass A" and on, and has the pipeline "Shader A" and on. */
typedef struct {
    uint32_t seed;             /* 0 for no noise */
    uint32_t frames;           /* 400 */
    double slowed[RUN_PASSES]; /* by this share; -1 leaves the pass out */
    uint32_t edited;           /* a bit for each pipeline with other shaders */
    bool is_nameless;          /* no labels or names, and the pipelines are made in reverse */
    bool is_auto;              /* every 20th frame is a detail frame, and twice as slow */
    uint32_t cold_frames;      /* at the start, three times as slow */
    double starved;            /* the share of the run that its thread waited for a core */
    int64_t keep_ns;
    double clock_hz; /* or 0 */
    const char *first_label;
    const char *device;
    const char *variable;
    const char *present_mode;
} RunRecipe;

/* In a folder of the test's. */
char *write_run(const RunRecipe *recipe);

/* One step of noise with a deviation of 1, which keeps `memory` of its last value. */
double wander(GRand *random, double last, double memory);
