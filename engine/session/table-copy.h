/* Copies a session's rows into a new file, for copy.c, range-copy.c and salvage.c.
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

    /* Of a file that is cut short, the interned names of the tables that are too. Else NULL. */
    GHashTable *cut_tables;
} DrtCopy;

/* Does it all, given `from`, the options, the cancellable and cut_tables. */
bool drt_copy_save(DrtCopy *self, const char *path, GError **error);

/* Counts work done, and commits now and then. A fraction below 0 is worked out from the bytes.
 * Returns whether to go on. */
bool drt_copy_advance(DrtCopy *self, uint64_t size_bytes, double fraction);

/* `columns` is what to select, or NULL for the table's own. A row replaces one of the same key. */
void drt_copy_table(DrtCopy *self, const char *table, const char *columns, const char *condition);

/* All but the tables of rows, for the range. */
void drt_copy_range(DrtCopy *self);

/* In a file that is cut short, damage that was met in a table only ends that table. */
void drt_copy_note_loss(DrtCopy *self, const char *table);

/* Makes what was left of the tables agree. */
void drt_copy_mend(DrtCopy *self);
