/* A report as text for people and as JSON. Both end with a newline, and are NULL after a fault.
 *
 * Some sections read the report's session, so call these on its thread. */
#pragma once

#include "engine/analysis/report.h"

/* UTF-8 that is safe to print on a terminal. */
char *drt_report_to_text(const DrtReport *report, DrtSession *session, GError **error);

/* What was not measured is null. docs/json.md lists the members. Its sentences are in the locale
 * in which the report was made. */
char *drt_report_to_json(const DrtReport *report, DrtSession *session, GError **error);
