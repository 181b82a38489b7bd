#include "engine/session/file.h"
#include "engine/session/made.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"
#include "engine/session/table-copy.h"
#include "engine/session/writer-state.h"

#include <glib/gi18n.h>

#define COMMIT_BYTES (16u << 20)

bool drt_copy_advance(DrtCopy *self, uint64_t size_bytes, double fraction)
{
    const DrtCopyOptions *options = self->options;
    self->done_bytes += size_bytes;
    if (self->done_bytes - self->committed_bytes >= COMMIT_BYTES) {
        self->committed_bytes = self->done_bytes;
        drt_writer_commit(self->writer, NULL);
        drt_database_execute(self->to, "PRAGMA wal_checkpoint(PASSIVE)");
        drt_writer_change(self->writer);
        if (fraction < 0 && !options->frame_count)
            fraction = (double)self->done_bytes / (double)self->from->info->size_bytes;
        if (options->progress && fraction >= 0)
            options->progress(MIN(fraction, 1), options->progress_data);
    }
    return !self->to->error && !self->from->database.error &&
           !g_cancellable_is_cancelled(self->cancellable);
}

/* Statements are known by the address of their SQL. */
static G_GNUC_PRINTF(1, 2) const char *intern(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

void drt_copy_table(DrtCopy *self, const char *table, const char *columns, const char *condition)
{
    g_autoptr(GStringChunk) pool = g_string_chunk_new(256);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) places = g_string_new(NULL);
    g_auto(DrtQuery) about = DRT_QUERY(self->to, intern("PRAGMA table_info(%s)", table));
    int count = 0;
    for (; drt_query_step(&about); count++) {
        drt_query_read_integer(&about);
        g_string_append_printf(names, "%s[%s]", count ? ", " : "",
                               drt_query_read_text(&about, pool));
        g_string_append(places, count ? ", ?" : "?");
    }
    const char *insert = intern("REPLACE INTO %s (%s) VALUES (%s)", table, names->str, places->str);
    g_auto(DrtQuery) rows = drt_query_start(
        &self->from->database,
        intern("SELECT %s FROM %s WHERE %s", columns ? columns : names->str, table, condition),
        self->range, G_N_ELEMENTS(self->range));

    for (uint64_t size_bytes = 0;
         drt_copy_advance(self, size_bytes, -1) && drt_query_step(&rows);) {
        DrtQuery query = DRT_QUERY(self->to, insert);
        size_bytes = 0;
        for (int i = 0; i < count && query.statement; i++) {
            sqlite3_value *value = sqlite3_column_value(rows.statement, i);
            sqlite3_bind_value(query.statement, i + 1, value);
            int type = sqlite3_value_type(value);
            size_bytes +=
                type == SQLITE_BLOB || type == SQLITE_TEXT ? sqlite3_value_bytes(value) : 3;
        }
        DRT_RUN(query);
    }
    drt_copy_note_loss(self, table);
}

static bool is_copied_apart(const char *table)
{
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        if (g_str_equal(table, drt_tables[id].name))
            return true;
    }
    return g_strv_contains((const char *const[]){"session", "output", "blobs", "row_blocks", NULL},
                           table);
}

static void copy_whole(DrtCopy *self)
{
    g_autoptr(GStringChunk) pool = g_string_chunk_new(256);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    DrtQuery query = DRT_QUERY(self->to, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    while (drt_query_step(&query))
        g_ptr_array_add(tables, (void *)drt_query_read_text(&query, pool));
    drt_query_clear(&query);
    for (uint32_t i = 0; i < tables->len; i++) {
        if (!is_copied_apart(tables->pdata[i]))
            drt_copy_table(self, tables->pdata[i], NULL, "true");
    }
    /* Its blocks are the old ones. */
    drt_database_execute(self->to, intern("PRAGMA user_version = %d", (int)self->from->format));
}

/* A row that ends counts if it was there during the range. */
static const char *get_row_condition(const DrtCopy *self, DrtTableId table)
{
    const char *start = drt_table_find_column(table, DRT_COLUMN_TIME);
    const char *end = drt_table_find_column(table, DRT_COLUMN_END_TIME);
    if (!self->options->frame_count)
        return "true";
    if (table == DRT_TABLE_MARKS || table == DRT_TABLE_TRACE_FILES)
        return "time_ns BETWEEN ?4 AND ?5";
    if (table == DRT_TABLE_TRACE_PARTS)
        return "id >> 32 IN (SELECT id FROM trace_files WHERE time_ns BETWEEN ?4 AND ?5)";
    if (table == DRT_TABLE_OUTER_FRAMES)
        return "false";
    /* A heap's sample holds until its next. */
    if (table == DRT_TABLE_HEAP_SAMPLES)
        return "stream = ?1 AND time_ns <= ?5 AND (time_ns >= ?4 OR id IN (SELECT max(id)"
               " FROM heap_samples WHERE stream = ?1 AND time_ns < ?4 GROUP BY heap))";
    return end ? intern("stream = ?1 AND ifnull([%s], ?4) >= ?4 AND ifnull([%s], ?5) <= ?5", end,
                        start ? start : end)
               : "stream = ?1";
}

static void copy_rows(DrtCopy *self)
{
    for (DrtTableId id = 0; id < DRT_TABLE_COUNT; id++) {
        const DrtTable *table = &drt_tables[id];
        if (table->holds_shaders && self->options->without_shaders)
            continue;
        const char *condition = get_row_condition(self, id);
        drt_copy_table(self, table->name, NULL, condition);
        for (unsigned i = 0; i < drt_table_count_columns(id); i++) {
            if (table->columns[i].type == DRT_COLUMN_BLOB)
                drt_copy_table(self, "blobs", NULL,
                               intern("id IN (SELECT [%s] FROM %s WHERE %s)",
                                      table->columns[i].name, table->name, condition));
        }
    }
}

static void copy_description(DrtCopy *self)
{
    const DrtSessionInfo *info = self->from->info;
    DRT_RUN(DRT_QUERY(self->to, "UPDATE session SET (folder, date, system, kernel, processor,"
                                " version) = (?, ?, ?, ?, ?, ?)"),
            info->folder, info->date, info->system, info->kernel, info->processor, info->version);
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->from->database, "SELECT data FROM output ORDER BY end_byte");
    while (drt_query_step(&query)) {
        size_t size_bytes;
        const void *bytes = drt_query_read_blob(&query, &size_bytes);
        drt_writer_add_output(self->writer, bytes, size_bytes);
    }
    drt_copy_note_loss(self, "output");
}

static bool check_range(DrtSession *session, const DrtCopyOptions *options, GError **error)
{
    DrtFrame last;
    uint64_t end = (uint64_t)options->first_frame + options->frame_count;
    return !options->frame_count ||
           drt_session_read_frames(session, options->stream, MIN(end - 1, UINT32_MAX), 1, &last,
                                   error);
}

static bool fill(DrtWriter *writer, void *data, GError **error)
{
    DrtCopy *self = data;
    self->writer = writer;
    self->to = drt_writer_change(writer);
    if (!self->to)
        return drt_writer_commit(writer, error);
    const DrtSessionInfo *info = self->from->info;
    drt_session_begin(self->from);
    if (self->options->frame_count)
        drt_copy_range(self);
    else
        copy_whole(self);
    copy_rows(self);
    copy_description(self);
    if (self->cut_tables)
        drt_copy_mend(self);
    return drt_session_end(self->from, error) &&
           !g_cancellable_set_error_if_cancelled(self->cancellable, error) &&
           drt_writer_finish(self->writer, info->ending, info->status, error);
}

bool drt_copy_save(DrtCopy *self, const char *path, GError **error)
{
    g_autofree char *real_path = drt_file_resolve(path);
    if (g_str_equal(real_path, self->from->info->path)) {
        g_autofree char *name = g_filename_display_name(path);
        g_set_error(
            error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_EXISTS,
            _("Cannot write %s: it is the session that is being copied. Choose another name."),
            name);
        return false;
    }
    return check_range(self->from, self->options, error) &&
           drt_session_make(path, self->options->replace, fill, self, error);
}

bool drt_session_save_copy(DrtSession *self, const char *path, const DrtCopyOptions *options,
                           GCancellable *cancellable, GError **error)
{
    return drt_copy_save(&(DrtCopy){self, .options = options, cancellable}, path, error);
}
