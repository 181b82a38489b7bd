#include "engine/session/database.h"

#include "engine/wire/tables.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <math.h>

#define MAX_ROW_BYTES (DRT_MAX_CELL_BYTES + (1 << 20))
#define MAX_TEXT_BYTES (256 << 10) /* Linux allows half of it in one argument */
#define BUSY_TIMEOUT_MS 10000

G_DEFINE_QUARK(drt_session_error, drt_session_error)

void drt_database_init(DrtDatabase *self, const char *path, bool writing)
{
    *self = (DrtDatabase){.name = g_filename_display_name(path), .writing = writing};
}

void drt_database_clear(DrtDatabase *self)
{
    drt_database_disconnect(self);
    g_clear_pointer(&self->name, g_free);
    g_clear_error(&self->error);
}

static const char *get_message_format(const DrtDatabase *self, DrtSessionError code)
{
    switch (code) {
    case DRT_SESSION_ERROR_EXISTS:
        return _("Cannot write %s: the file exists. Choose another name, or replace it with "
                 "--force.");
    case DRT_SESSION_ERROR_IN_USE:
        return _("Cannot write %s: another recording is being written to it. Stop that one, or "
                 "choose another name.");
    case DRT_SESSION_ERROR_FULL:
        return _("Cannot write %s: the disk is full. Free some space, or record to another disk.");
    case DRT_SESSION_ERROR_NOT_A_SESSION:
        return _("Cannot open %s: it is not a Drawtime session. Choose a .drawtime file, or make "
                 "one with \"drawtime record\".");
    case DRT_SESSION_ERROR_NEWER_FORMAT:
        return _("Cannot open %s: it was written by a newer Drawtime. Update Drawtime to read it.");
    case DRT_SESSION_ERROR_DAMAGED:
        return _("Cannot read %s: the session is damaged (%s). Copy it again from its source, or "
                 "save what is intact with \"drawtime copy\".");
    case DRT_SESSION_ERROR_CUT_SHORT:
        return _("Cannot read %s: it is cut short by %s. Copy it again from its source, or save "
                 "what is intact with \"drawtime copy\".");
    case DRT_SESSION_ERROR_NOT_FOUND:
    case DRT_SESSION_ERROR_IO:
        break;
    }
    return self->writing
               ? _("Cannot write %s: %s. Choose a file in a folder that you can write to.")
               : _("Cannot read %s: %s. Check the file's name and its permissions.");
}

void drt_database_fail(DrtDatabase *self, DrtSessionError code, const char *cause)
{
    if (!self->error)
        self->error =
            g_error_new(DRT_SESSION_ERROR, code, get_message_format(self, code), self->name, cause);
}

void drt_database_fail_errno(DrtDatabase *self, int number)
{
    DrtSessionError code = DRT_SESSION_ERROR_IO;
    if (self->writing && (number == ENOSPC || number == EDQUOT))
        code = DRT_SESSION_ERROR_FULL;
    else if (!self->writing && number == ENOENT)
        code = DRT_SESSION_ERROR_NOT_FOUND;
    drt_database_fail(self, code, g_strerror(number));
}

bool drt_database_check(const DrtDatabase *self, GError **error)
{
    if (self->error)
        g_propagate_error(error, g_error_copy(self->error));
    return !self->error;
}

void drt_database_check_result(DrtDatabase *self, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    /* SQLite's own message may quote the file, which is a stranger's. */
    const char *cause = sqlite3_errstr(result);
    int number = sqlite3_system_errno(self->handle);
    if (result == SQLITE_FULL)
        drt_database_fail(self, DRT_SESSION_ERROR_FULL, cause);
    else if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && number)
        drt_database_fail_errno(self, number);
    else if (result == SQLITE_NOTADB && !self->writing)
        drt_database_fail(self, DRT_SESSION_ERROR_NOT_A_SESSION, cause);
    else if (result == SQLITE_ERROR && !self->writing)
        drt_database_fail(self, DRT_SESSION_ERROR_DAMAGED, _("a table is missing or altered"));
    else if ((result == SQLITE_CORRUPT || result == SQLITE_TOOBIG) && !self->writing)
        drt_database_fail(self, DRT_SESSION_ERROR_DAMAGED, cause);
    else
        drt_database_fail(self, DRT_SESSION_ERROR_IO, cause);
}

void drt_statement_free(void *statement)
{
    sqlite3_finalize(statement);
}

static void visit_row(sqlite3_context *context, int count, sqlite3_value **columns)
{
    const DrtDatabase *self = sqlite3_user_data(context);
    int64_t values[DRT_MAX_VISITED];
    for (int i = 0; i < MIN(count, DRT_MAX_VISITED); i++) {
        values[i] = sqlite3_value_int64(columns[i]);
        if (!values[i] && sqlite3_value_type(columns[i]) == SQLITE_NULL)
            values[i] = DRT_UNMEASURED;
    }
    self->visit(values, self->visit_data);
}

static void end_visit(sqlite3_context *context)
{
}

void drt_database_connect(DrtDatabase *self, const char *path, const char *parameters)
{
    drt_database_disconnect(self);
    if (self->error)
        return;
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strdup_printf("file://%s?%s", escaped, parameters);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    drt_database_check_result(self, sqlite3_open_v2(uri, &self->handle, flags, NULL));
    if (self->error) {
        drt_database_disconnect(self);
        return;
    }
    self->statements = g_hash_table_new_full(NULL, NULL, NULL, drt_statement_free);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(self->handle, NULL);
    sqlite3_create_function(self->handle, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, self, NULL,
                            visit_row, end_visit);
    sqlite3_limit(self->handle, SQLITE_LIMIT_LENGTH, MAX_ROW_BYTES);
    sqlite3_busy_timeout(self->handle, BUSY_TIMEOUT_MS);
    drt_database_execute(self, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

void drt_database_disconnect(DrtDatabase *self)
{
    g_clear_pointer(&self->statements, g_hash_table_unref);
    sqlite3_close(g_steal_pointer(&self->handle));
}

void drt_database_execute(DrtDatabase *self, const char *script)
{
    if (!self->error)
        drt_database_check_result(self, sqlite3_exec(self->handle, script, NULL, NULL, NULL));
}

int64_t drt_database_read_integer(DrtDatabase *self, const char *sql)
{
    g_auto(DrtQuery) query = DRT_QUERY(self, sql);
    return drt_query_step(&query) ? drt_query_read_integer(&query) : 0;
}

uint64_t drt_database_read_size(DrtDatabase *self)
{
    return drt_database_read_integer(self, "PRAGMA page_count") *
           drt_database_read_integer(self, "PRAGMA page_size");
}

DrtQuery drt_query_start(DrtDatabase *database, const char *sql, const int64_t *values,
                         size_t count)
{
    DrtQuery query = {.database = database};
    if (database->error)
        return query;
    query.statement = g_hash_table_lookup(database->statements, sql);
    if (!query.statement) {
        drt_database_check_result(database, sqlite3_prepare_v3(database->handle, sql, -1,
                                                               SQLITE_PREPARE_PERSISTENT,
                                                               &query.statement, NULL));
        if (!query.statement)
            return query;
        g_hash_table_insert(database->statements, (void *)sql, query.statement);
    }
    for (size_t i = 0; i < count; i++)
        drt_query_bind_integer(&query, values[i]);
    return query;
}

void drt_query_clear(DrtQuery *self)
{
    sqlite3_reset(g_steal_pointer(&self->statement));
}

void drt_query_bind_integer(DrtQuery *self, int64_t value)
{
    if (!self->statement)
        return;
    if (value == DRT_UNMEASURED)
        sqlite3_bind_null(self->statement, ++self->parameter);
    else
        sqlite3_bind_int64(self->statement, ++self->parameter, value);
}

void drt_query_bind_sized_text(DrtQuery *self, const char *text, size_t size_bytes)
{
    if (!self->statement)
        return;
    size_bytes = MIN(size_bytes, MAX_TEXT_BYTES);
    if (!size_bytes || g_utf8_validate_len(text, size_bytes, NULL))
        sqlite3_bind_text(self->statement, ++self->parameter, size_bytes ? text : "",
                          (int)size_bytes, SQLITE_STATIC);
    else
        sqlite3_bind_text(self->statement, ++self->parameter,
                          g_utf8_make_valid(text, (gssize)size_bytes), -1, g_free);
}

void drt_query_bind_text(DrtQuery *self, const char *text)
{
    drt_query_bind_sized_text(self, text, text ? strlen(text) : 0);
}

void drt_query_bind_real(DrtQuery *self, double value)
{
    if (self->statement)
        sqlite3_bind_double(self->statement, ++self->parameter, value);
}

void drt_query_bind_blob(DrtQuery *self, const void *bytes, size_t size_bytes)
{
    if (self->statement)
        drt_database_check_result(self->database,
                                  sqlite3_bind_blob64(self->statement, ++self->parameter, bytes,
                                                      size_bytes, SQLITE_STATIC));
}

bool drt_query_step(DrtQuery *self)
{
    if (self->database->error)
        return false;
    int result = sqlite3_step(self->statement);
    drt_database_check_result(self->database, result);
    self->column = 0;
    return result == SQLITE_ROW;
}

void drt_query_visit(DrtQuery query, DrtVisitFunc visit, void *data)
{
    query.database->visit = visit;
    query.database->visit_data = data;
    while (drt_query_step(&query))
        continue;
    drt_query_clear(&query);
}

void drt_query_run(DrtQuery query, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        drt_query_bind_text(&query, texts[i]);
    drt_query_step(&query);
    drt_query_clear(&query);
}

int64_t drt_query_read_integer(DrtQuery *self)
{
    return sqlite3_column_int64(self->statement, self->column++);
}

uint64_t drt_query_read_count(DrtQuery *self)
{
    int64_t value = drt_query_read_integer(self);
    return MAX(value, 0);
}

double drt_query_read_real(DrtQuery *self)
{
    bool measured = sqlite3_column_type(self->statement, self->column) != SQLITE_NULL;
    double value = sqlite3_column_double(self->statement, self->column++);
    return measured && isfinite(value) ? value : NAN;
}

int64_t drt_query_read_optional(DrtQuery *self)
{
    bool measured = sqlite3_column_type(self->statement, self->column) != SQLITE_NULL;
    int64_t value = drt_query_read_integer(self);
    return measured ? value : DRT_UNMEASURED;
}

int64_t drt_query_read_time(DrtQuery *self)
{
    int64_t value = drt_query_read_optional(self);
    return value == DRT_UNMEASURED ? value : drt_clamp_time(value);
}

const char *drt_query_peek_text(DrtQuery *self)
{
    return (const char *)sqlite3_column_text(self->statement, self->column++) ?: "";
}

const char *drt_query_read_text(DrtQuery *self, GStringChunk *pool)
{
    const char *text = drt_query_peek_text(self);
    if (!*text)
        return "";
    size_t length = strnlen(text, MAX_TEXT_BYTES);
    if (g_utf8_validate_len(text, length, NULL))
        return g_string_chunk_insert_len(pool, text, length);
    g_autofree char *valid = g_utf8_make_valid(text, length);
    return g_string_chunk_insert(pool, valid);
}

const void *drt_query_read_blob(DrtQuery *self, size_t *size_bytes)
{
    const void *bytes = sqlite3_column_blob(self->statement, self->column);
    *size_bytes = sqlite3_column_bytes(self->statement, self->column++);
    return bytes;
}
