/* A report as text for people and as JSON. Both end with a newline.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/analysis/report.h"

/* UTF-8 that is safe to print on a terminal. */
char *drt_report_to_text(const DrtReport *report);

/* What was not measured is null. docs/analysis.md lists the members. */
char *drt_report_to_json(const DrtReport *report);
