/* A session for other tools: tables as CSV, and traces for Perfetto and Chrome. All of them stream
 * in flat memory. docs/exchange.md describes what they hold.
 *
 * Call on the session's thread. */
#pragma once

#include "engine/session/formula-files.h"
#include "engine/session/session.h"

typedef enum {
    DRT_EXPORT_CSV,
    DRT_EXPORT_PERFETTO,
    DRT_EXPORT_CHROME,
    DRT_EXPORT_FORMAT_COUNT
} DrtExportFormat;

typedef enum {
    DRT_CSV_EVENTS,
    DRT_CSV_FRAMES,
    DRT_CSV_COUNTERS,
    DRT_CSV_TABLE_COUNT
} DrtCsvTable;

/* "csv", "perfetto", "chrome" */
const char *drt_export_format_name(DrtExportFormat format);
/* "events", "frames", "counters" */
const char *drt_csv_table_name(DrtCsvTable table);

typedef struct {
    DrtExportFormat format;
    DrtCsvTable table;
    uint32_t stream; /* 0 is the default stream; for a trace without a range, all of them */
    uint32_t first_frame;
    uint32_t frame_count;            /* 0 for all */
    const DrtFormulaFiles *formulas; /* as for drt_counters_load(); may be NULL */

    void (*progress)(double fraction, void *data); /* may be NULL; on the calling thread */
    void *progress_data;
} DrtExportOptions;

/* It buffers its writes, and leaves `out` open. The errors of `out` are passed on as they are. */
bool drt_export(DrtSession *session, const DrtExportOptions *options, GOutputStream *out,
                GCancellable *cancellable, GError **error);

/* Sentences on what that export lacks, such as the frames that a flight recording let go. */
GStrv drt_export_dup_notes(const DrtSessionInfo *info, const DrtExportOptions *options);
