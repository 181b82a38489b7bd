/* SQLite reads the whole pages of a file that is cut short, and each table is copied up to its
 * first missing page. The copy is then made to agree with itself: frames that may have lost events
 * become trimmed ones, and sums of what is gone are worked out again or left out. */
#include "engine/session/block.h"
#include "engine/session/file.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"
#include "engine/session/table-copy.h"

#include <glib/gi18n.h>

void drt_copy_note_loss(DrtCopy *self, const char *table)
{
    GError **error = &self->from->database.error;
    if (self->cut_tables && g_error_matches(*error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED)) {
        g_clear_error(error);
        g_hash_table_add(self->cut_tables, (void *)g_intern_string(table));
    }
}

static bool is_cut(const DrtCopy *self, const char *table)
{
    return g_hash_table_contains(self->cut_tables, g_intern_string(table));
}

static void mend_frames(DrtCopy *self)
{
    DRT_RUN(DRT_QUERY(self->to,
                      "DELETE FROM frame_blocks WHERE (stream, number) NOT IN (SELECT stream,"
                      " number / ?1 FROM frames WHERE number % ?1 = ?1 - 1)",
                      DRT_BLOCK_FRAMES));
    drt_database_execute(
        self->to,
        "UPDATE streams SET (end_ns, gpu_busy_ns, dropped_events, " DRT_SQL_COUNTS ") = (SELECT"
        " max(max(end_ns, ifnull(gpu_end_ns, end_ns))), total(gpu_busy_ns), " DRT_SQL_SUMS
        " FROM frames WHERE stream = streams.id);"
        "DELETE FROM event_blocks WHERE (stream, first_frame) NOT IN"
        " (SELECT stream, number FROM frames);"
        "DELETE FROM pass_values");
}

/* A block is drawn from its summaries, which are surely there only if the next block's is. */
static void drop_unsummarised(DrtCopy *self)
{
    DRT_RUN(DRT_QUERY(self->to,
                      "DELETE FROM event_blocks AS b WHERE (number OR (SELECT events >= iif(kind,"
                      " ?, ?) FROM tracks WHERE stream = b.stream AND id = b.track)) AND NOT EXISTS"
                      " (SELECT 1 FROM summaries s WHERE s.stream = b.stream AND s.track = b.track"
                      " AND level = 0 AND s.number > b.number)",
                      DRT_THREAD_BLOCK_EVENTS, DRT_QUEUE_BLOCK_EVENTS));
}

/* clang-format off */
#define LENGTH "(SELECT count(*) FROM frames WHERE stream = s.id)"
#define OF_BLOCKS(what) "(SELECT " what " FROM event_blocks WHERE stream = t.stream AND track = t.id)"

/* Of the stream `s`, the first frame that one of those tracks may not have whole. */
#define FIRST_LOST(tracks) \
    "(SELECT ifnull(min(" OF_BLOCKS("ifnull(max(last_frame), 0)") "), " LENGTH ") FROM tracks t" \
    " WHERE stream = s.id AND " tracks " AND events > " OF_BLOCKS("total(events)") ")"

/* A thread's block fills slowly, and is stored last. Some threads without the others would mislead,
 * so all go if they would cost the queues more than half of their frames. */
static void trim_frames(DrtCopy *self)
{
    G_STATIC_ASSERT(DRT_TRACK_QUEUE == 0);
    drt_database_execute(
        self->to,
        "UPDATE tracks SET events = 0, depths = 0 WHERE kind AND stream IN (SELECT id FROM"
        " streams s WHERE 2 * " FIRST_LOST("kind") " < " FIRST_LOST("NOT kind") ");"
        "DELETE FROM event_blocks WHERE (stream, track) IN"
        " (SELECT stream, id FROM tracks WHERE NOT events);"
        "REPLACE INTO trims SELECT s.id, f.start_ns, f.end_ns, f.number, " LENGTH " FROM streams s"
        " CROSS JOIN frames f ON f.stream = s.id AND f.number = " FIRST_LOST("true") ";"
        "UPDATE tracks AS t SET events = " OF_BLOCKS("total(events)"));
}
/* clang-format on */

static void drop_rows_without_blobs(DrtCopy *self)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        const char *column = drt_table_find_column(id, DRT_COLUMN_BLOB);
        if (column)
            g_string_append_printf(
                script, "DELETE FROM %s WHERE [%s] AND [%s] NOT IN (SELECT id FROM blobs);",
                drt_tables[id].name, column, column);
    }
    drt_database_execute(self->to, script->str);
}

void drt_copy_mend(DrtCopy *self)
{
    if (is_cut(self, "streams") || is_cut(self, "tracks"))
        drt_session_fail_damaged(self->from);
    if (is_cut(self, "frames"))
        mend_frames(self);
    if (is_cut(self, "summaries"))
        drop_unsummarised(self);
    if (is_cut(self, "frames") || is_cut(self, "summaries") || is_cut(self, "event_blocks"))
        trim_frames(self);
    if (is_cut(self, "series") || is_cut(self, "sample_blocks") || is_cut(self, "counters"))
        drt_database_execute(self->to, "DELETE FROM series; DELETE FROM sample_blocks;"
                                       "DELETE FROM pass_values");
    drop_rows_without_blobs(self);
    drt_database_execute(self->to, "REPLACE INTO annotations VALUES ('salvaged', 'yes')");
    drt_writer_add_note(
        self->writer, 0,
        N_("This is what was intact of a file that was damaged or cut short. Later frames, "
           "CPU calls, names, counters and other details may be missing."));
}

bool drt_session_salvage(const char *cut_path, const char *path, const DrtCopyOptions *options,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(GMappedFile) pages = NULL;
    g_autoptr(DrtSession) session = drt_session_new(cut_path, NULL);
    DrtDatabase *database = &session->database;
    pages = drt_file_connect_to_remains(database, session->path);
    if (!pages)
        return drt_database_check(database, error);
    /* For good, so that it never connects in the usual way. */
    session->nesting = 1;
    session->format = drt_database_read_integer(database, "PRAGMA user_version");
    drt_schema_add_missing(database);
    if (!drt_database_check(database, error))
        return false;

    g_autoptr(GHashTable) cut_tables = g_hash_table_new(NULL, NULL);
    DrtCopy copy = {session, .options = options, cancellable, .cut_tables = cut_tables};
    session->info = drt_session_info_read(session);
    drt_copy_note_loss(&copy, "session");
    return drt_database_check(database, error) && drt_copy_save(&copy, path, error);
}
