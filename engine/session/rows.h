/* Read-only SQL on a session's tables of rows (engine/wire/tables.h), and on the plain tables of
 * docs/session-format.md, which they can be joined with.
 *
 *     drt_session_begin(session);
 *     {
 *         g_auto(DrtQuery) query =
 *             DRT_SELECT(session, "SELECT time_ns, text FROM marks WHERE stream = ?", 0);
 *         while (drt_query_step(&query)) ...
 *     }
 *     return drt_session_end(session, error);
 *
 * A query is cleared before the end. A file that is older than a table has no rows in it, and one
 * that is older than a column has NULL there. A live session's rows are as of its last commit,
 * which may be later than the last refresh. The values are a stranger's: check whatever is used as
 * an index. The session's thread. */
#pragma once

#include "engine/session/events.h"
#include "engine/session/query.h"
#include "engine/wire/tables.h"

#define DRT_SELECT(session, ...) DRT_QUERY(drt_session_get_database(session), __VA_ARGS__)

DrtDatabase *drt_session_get_database(DrtSession *self);

/* For what was worked out from rows and is asked for again. It is emptied when the session changes.
 */
GData **drt_session_get_kept(DrtSession *self);

/* What a column of the type DRT_COLUMN_BLOB stands for, given its value as an integer. NULL for 0,
 * or after a fault. */
GBytes *drt_session_dup_blob(DrtSession *self, int64_t id);
