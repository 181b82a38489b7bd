/* Decides whether a comparison fails a check in CI.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

typedef struct {
    double percent;
    GPtrArray *failures; /* of DrtChange: significantly worse, by more than that */
    /* Of those that were checked and are not failures, the one whose interval reaches furthest to
     * the worse, if noise could hide a failure there; or NULL. */
    const DrtChange *doubt;
} DrtGate;

/* A metric is a row's name or id, or a pattern with * and ?; "pass:" and the like may come before
 * it, and "less:" before that if less is worse. Without any, the mean frame time is checked. One
 * that has no row that can be judged is an error. The gate borrows from the comparison. */
DrtGate *drt_gate_new(const DrtComparison *comparison, const char *const *metrics, double percent,
                      GError **error);
void drt_gate_free(DrtGate *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtGate, drt_gate_free)

/* A translated sentence. */
char *drt_gate_dup_result(const DrtGate *self);
