/* The near end of mirror.h: applies a stranger's changes to a session. */
#include "engine/session/columns.h"
#include "engine/session/mirror-layout.h"
#include "engine/session/mirror.h"
#include "engine/session/writer-state.h"

struct DrtReplica {
    DrtWriter *writer;
    GPtrArray *statements; /* by the number of a change; NULL for one that makes no sense */
};

G_GNUC_PRINTF(3, 4)
static void prepare(DrtReplica *self, DrtDatabase *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    g_ptr_array_add(self->statements, statement);
}

DrtReplica *drt_replica_new(DrtWriter *writer)
{
    DrtReplica *self = g_new(DrtReplica, 1);
    *self = (DrtReplica){writer, g_ptr_array_new_with_free_func(drt_statement_free)};
    DrtDatabase *database = drt_writer_change(writer);
    if (!database)
        return self;
    g_auto(DrtLayout) layout = drt_layout_read(database);
    for (guint i = 0; i < layout.tables->len; i++) {
        const DrtMirroredTable *table = &g_array_index(layout.tables, DrtMirroredTable, i);
        const char *columns = drt_layout_join(&layout, table->columns, "[%s]");
        const char *values = drt_layout_join(&layout, table->columns, "?%.0s");
        if (table->key->len == 0) {
            prepare(self, database, "UPDATE %s SET (%s) = (%s)", table->name, columns, values);
            g_ptr_array_add(self->statements, NULL);
            continue;
        }
        prepare(self, database, "REPLACE INTO %s (%s) VALUES (%s)", table->name, columns, values);
        prepare(self, database, "DELETE FROM %s WHERE (%s) = (%s)", table->name,
                drt_layout_join(&layout, table->key, "[%s]"),
                drt_layout_join(&layout, table->key, "?%.0s"));
    }
    return self;
}

void drt_replica_free(DrtReplica *self)
{
    g_ptr_array_unref(self->statements);
    g_free(self);
}

static bool take_number(DrtBlobColumn *input, uint64_t *number)
{
    *number = drt_take_unsigned(input);
    return input->at <= input->size_bytes;
}

/* This and the next return an SQLite result. */
static int bind_value(DrtBlobColumn *input, sqlite3_stmt *statement, int parameter)
{
    uint64_t type, number = 0;
    if (!take_number(input, &type) || (type != SQLITE_NULL && !take_number(input, &number)))
        return SQLITE_MISMATCH;
    if (type == SQLITE_NULL)
        return sqlite3_bind_null(statement, parameter);
    if (type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, parameter, (int64_t)number);
    if (type == SQLITE_FLOAT) {
        double real;
        memcpy(&real, &number, sizeof real);
        return sqlite3_bind_double(statement, parameter, real);
    }
    if ((type != SQLITE_TEXT && type != SQLITE_BLOB) || number > input->size_bytes - input->at)
        return SQLITE_MISMATCH;
    const char *bytes = (const char *)input->bytes + input->at;
    input->at += number;
    return type == SQLITE_BLOB
               ? sqlite3_bind_blob64(statement, parameter, bytes, number, SQLITE_STATIC)
               : sqlite3_bind_text64(statement, parameter, bytes, number, SQLITE_STATIC,
                                     SQLITE_UTF8);
}

static int apply_change(DrtReplica *self, DrtBlobColumn *input)
{
    uint64_t number;
    if (!take_number(input, &number) || number >= self->statements->len ||
        !self->statements->pdata[number])
        return SQLITE_MISMATCH;
    sqlite3_stmt *statement = self->statements->pdata[number];
    int result = SQLITE_OK;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement) && result == SQLITE_OK; i++)
        result = bind_value(input, statement, i);
    if (result != SQLITE_OK)
        return result;
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

bool drt_replica_apply(DrtReplica *self, GBytes *changes)
{
    DrtDatabase *database = drt_writer_change(self->writer);
    size_t size_bytes;
    const uint8_t *start = g_bytes_get_data(changes, &size_bytes);
    if (!database || !start)
        return true;

    drt_database_execute(database, "SAVEPOINT changes");
    DrtBlobColumn input = {start, 0, size_bytes};
    int result = SQLITE_OK;
    while (input.at < size_bytes && result == SQLITE_OK)
        result = apply_change(self, &input);
    const bool is_nonsense =
        result == SQLITE_MISMATCH || result == SQLITE_CONSTRAINT || result == SQLITE_TOOBIG;
    if (is_nonsense)
        drt_database_execute(database, "ROLLBACK TO changes");
    else
        drt_database_check_result(database, result);
    drt_database_execute(database, "RELEASE changes");
    return !is_nonsense;
}

DrtEnding drt_replica_get_ending(DrtReplica *self, int *status)
{
    DrtDatabase *database = drt_writer_change(self->writer);
    if (!database)
        return DRT_ENDING_NONE;
    *status = (int)drt_database_read_integer(database, "SELECT status FROM session");
    const uint64_t ending = drt_database_read_integer(database, "SELECT ending FROM session");
    return ending < DRT_ENDING_COUNT ? ending : DRT_ENDING_FAILED;
}
