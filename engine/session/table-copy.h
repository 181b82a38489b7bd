/* Copies a session's rows into a new file, for copy.c and range-copy.c.
 *
 * Private to engine/session. The session's thread, between drt_session_begin() and its end. */
#pragma once

#include "engine/session/copy.h"
#include "engine/session/database.h"
#include "engine/session/writer.h"

typedef struct {
    DrtSession *from;
    DrtWriter *writer;
    DrtDatabase *to; /* the writer's */
    const DrtCopyOptions *options;
    GCancellable *cancellable;

    /* The parameters ?1 to ?5 of every clause: the stream, the first frame and the one past the
     * last, and the start and end of their time. */
    int64_t range[5];

    uint64_t done_bytes;
    uint64_t committed_bytes;
} DrtCopy;

/* Counts work done, and commits now and then. A fraction below 0 is worked out from the bytes.
 * Returns whether to go on. */
bool drt_copy_advance(DrtCopy *self, uint64_t size_bytes, double fraction);

/* `columns` is what to select, or NULL for the table's own. A row replaces one of the same key. */
void drt_copy_table(DrtCopy *self, const char *table, const char *columns, const char *condition);

/* All but the tables of rows, for the range. */
void drt_copy_range(DrtCopy *self);
