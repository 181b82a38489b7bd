/* Takes that record counters, and the values in their sessions.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/tree-counters.h"
#include "tests/backends/vulkan/checks.h"
#include "tests/workloads/sizes.h"

#define HAS_COUNTERS "DRT_FAULT_COUNTERS=all"

typedef struct {
    Scene scene;
    const char *counters; /* ids, separated by commas */
    /* Hardware counters may be missing from any row, but are right where they are. */
    bool has_holes;
    uint32_t view_count; /* of the stage's pass, if it has several */
} Case;

/* As takes_init(), with draws of known sizes. */
void counted_init(int *argc, char ***argv);

/* `drawtime record --counters`. Finish it with take_finish(). */
Take *counted_start(const Case *self, const Scene *scene, DrtMode mode);

/* The column of one counter, which the device must offer, for a tree of the take. */
DrtTreeCounters *counted_load(const Take *take, const DrtTree *tree, const char *id);
/* A node's value if it was measured in the tree's own frame, or else NaN. */
double counted_get_own(const DrtTreeCounters *values, uint32_t node);

/* Plays the case bare, in drawcall mode, and with the other way of reading results in one more
 * mode; or with `is_thorough` in every mode both ways. Checks that the program came to no harm and
 * that every value is right. Returns the drawcall take, or NULL as take_play() does. */
Take *check_case(const Case *self, bool is_thorough);

/* The profiling lock was taken at least once, and released each time. */
void check_lock(const Take *take);

/* The first device of `drawtime counters --json` in a scene's environment, with a request's plan.
 */
JsonObject *counted_list(const Scene *scene, const char *request);
/* "cycles integer sum" */
char *counted_describe(JsonObject *device, const char *id);

/* expected.c */

/* Every row and frame of a take has the value that its journal implies. `finest` is a take of the
 * same scene in drawcall mode, and may be the take itself. */
void check_values(const Case *self, const Take *take, const Take *finest, const char *id);
