/* A comparison for the terminal, for a pull request and for scripts. Each ends with a newline, and
 * names from programs stay text in it. The gate may be NULL.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/compare/gate.h"

/* Without `lists_all`, only the first rows that stand out, appeared or vanished. */
char *drt_comparison_to_text(const DrtComparison *comparison, const DrtGate *gate, bool lists_all);
char *drt_comparison_to_markdown(const DrtComparison *comparison, const DrtGate *gate,
                                 bool lists_all);

/* What was not measured is null. docs/json.md lists the members. */
char *drt_comparison_to_json(const DrtComparison *comparison, const DrtGate *gate);
