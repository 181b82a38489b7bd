/* The columns that pages scan of a long table of rows, stored again in blocks when a session is
 * finished. They are read several times as fast as SQLite gives them.
 *
 * A stream has all of such a table in blocks or none of it, so each reader keeps its SQL for short
 * tables and for sessions that are live, interrupted or older.
 *
 * The thread of the writer or the session, and there between drt_session_begin() and its end. */
#pragma once

#include "engine/session/rows.h"

/* A shorter table gets no blocks. */
#define DRT_BLOCKED_ROWS 16384

typedef enum {
    /* id, kind, size_bytes, parent, type; the text is the name */
    DRT_ROWS_OF_RESOURCES,
    /* heap, time_ns, allocated_bytes, peak_bytes, usage_bytes, budget_bytes; in the order of ids */
    DRT_ROWS_OF_HEAP_SAMPLES,
    DRT_ROW_SOURCES
} DrtRowSource;

/* When the wanted rows begin and end, limits included. One that never ended does at INT64_MAX, and
 * one without a beginning is left out. */
typedef struct {
    int64_t min_start_ns;
    int64_t max_start_ns;
    int64_t min_end_ns;
    int64_t max_end_ns;
} DrtRowBounds;

/* NULL comes as DRT_UNMEASURED. The text is any bytes and lasts for the call. */
typedef void (*DrtRowFunc)(const int64_t *values, const char *text, void *data);

bool drt_row_blocks_exist(DrtSession *session, uint32_t stream, DrtRowSource source);
/* The text is NULL unless it is asked for. */
void drt_row_blocks_visit(DrtSession *session, uint32_t stream, DrtRowSource source,
                          DrtRowBounds bounds, bool with_text, DrtRowFunc visit, void *data);

/* For the writer, after its last commit. It makes a transaction of its own. */
void drt_row_blocks_write(DrtDatabase *database);
