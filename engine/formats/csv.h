/* A stream's tables as CSV, in flat memory. docs/session-format.md lists the columns.
 *
 * Call on the session's thread. */
#pragma once

#include "engine/session/formula-files.h"
#include "engine/session/session.h"

typedef enum {
    DRT_CSV_EVENTS,
    DRT_CSV_FRAMES,
    DRT_CSV_COUNTERS,
    DRT_CSV_TABLE_COUNT
} DrtCsvTable;

/* "events", "frames", "counters" */
const char *drt_csv_table_name(DrtCsvTable table);

/* Stream 0 is the default stream; a session without one gives the header alone. It buffers its
 * writes, and leaves `out` open. The errors of `out` are passed on as they are. The formulas are as
 * for drt_counters_load(), and may be NULL. */
bool drt_csv_export(DrtSession *session, uint32_t stream, const DrtFormulaFiles *formulas,
                    DrtCsvTable table, GOutputStream *out, GCancellable *cancellable,
                    GError **error);
