/* A change is a number, twice its table's index and 1 more for a deletion, and then a value for
 * each column, or for a deletion each of the key's. A value is its SQLite type and then a number:
 * itself, its bits, or the count of the bytes that follow. Numbers take 7 bits of each byte. */
#include "engine/session/mirror.h"

#include "engine/session/schema.h"
#include "engine/session/writer-state.h"

/* Each file keeps these for itself. */
#define OWN_TABLES "'output', 'row_blocks'"
#define OWN_SESSION_COLUMNS "'id', 'revision', 'finished', 'output_bytes'"

typedef struct {
    const char *name;
    GPtrArray *columns; /* of names; a row id counts as one */
    GPtrArray *key;     /* empty for `session`, whose one row is only ever updated */
} Table;

typedef struct {
    GStringChunk *pool;
    GArray *tables;
} Layout;

static void clear_table(void *data)
{
    g_ptr_array_unref(((Table *)data)->columns);
    g_ptr_array_unref(((Table *)data)->key);
}

static void clear_layout(Layout *layout)
{
    g_array_unref(layout->tables);
    g_string_chunk_free(layout->pool);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, clear_layout)

static void read_columns(DrtDatabase *database, GStringChunk *pool, Table *table, bool has_row_id)
{
    const bool is_session = g_str_equal(table->name, "session");
    if (has_row_id && !is_session) {
        g_ptr_array_add(table->columns, "rowid");
        g_ptr_array_add(table->key, "rowid");
    }
    /* It leaves out generated columns. */
    g_auto(DrtQuery) query = DRT_QUERY(database,
                                       "SELECT name, pk FROM pragma_table_info(?2) WHERE NOT"
                                       " (?1 AND name IN (" OWN_SESSION_COLUMNS ")) ORDER BY cid",
                                       is_session);
    drt_query_bind_text(&query, table->name);
    while (drt_query_step(&query)) {
        char *name = (char *)drt_query_read_text(&query, pool);
        g_ptr_array_add(table->columns, name);
        if (drt_query_read_integer(&query) && !has_row_id)
            g_ptr_array_add(table->key, name);
    }
}

static Layout read_layout(DrtDatabase *database)
{
    const Layout layout = {g_string_chunk_new(4096), g_array_new(FALSE, FALSE, sizeof(Table))};
    g_array_set_clear_func(layout.tables, clear_table);
    g_auto(DrtQuery) query =
        DRT_QUERY(database, "SELECT name, sql NOT LIKE '%WITHOUT ROWID' FROM sqlite_schema"
                            " WHERE type = 'table' AND name NOT IN (" OWN_TABLES ") ORDER BY name");
    while (drt_query_step(&query)) {
        Table table = {drt_query_read_text(&query, layout.pool), g_ptr_array_new(),
                       g_ptr_array_new()};
        read_columns(database, layout.pool, &table, drt_query_read_integer(&query));
        g_array_append_val(layout.tables, table);
    }
    return layout;
}

/* Each name goes in place of the format's "%s". The text lasts as long as the layout. */
static const char *join(const Layout *layout, const GPtrArray *names, const char *format)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_string_append(text, i ? ", " : "");
        g_string_append_printf(text, format, names->pdata[i]);
    }
    return g_string_chunk_insert(layout->pool, text->str);
}

char *drt_mirror_dup_layout(void)
{
    g_auto(DrtDatabase) database;
    drt_database_init(&database, "", true);
    drt_database_connect(&database, "/layout", "mode=memory");
    drt_schema_create(&database);
    g_auto(Layout) layout = read_layout(&database);
    GString *text = g_string_new(G_STRINGIFY(DRT_FORMAT_VERSION));
    for (guint i = 0; i < layout.tables->len; i++) {
        const Table *table = &g_array_index(layout.tables, Table, i);
        g_string_append_printf(text, " %s(%s)", table->name, join(&layout, table->columns, "%s"));
    }
    return g_string_free(text, FALSE);
}

typedef struct {
    DrtMirrorFunc function;
    void *data;
    GByteArray *changes;
    bool is_forgetting;
} Mirror;

static void put_number(GByteArray *to, uint64_t number)
{
    uint8_t bytes[10];
    guint count = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[count++] = number | 0x80;
    bytes[count++] = number;
    g_byte_array_append(to, bytes, count);
}

static void put_value(GByteArray *to, sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    put_number(to, type);
    if (type == SQLITE_INTEGER) {
        put_number(to, sqlite3_value_int64(value));
    } else if (type == SQLITE_FLOAT) {
        const double real = sqlite3_value_double(value);
        uint64_t bits;
        memcpy(&bits, &real, sizeof bits);
        put_number(to, bits);
    } else if (type != SQLITE_NULL) {
        const void *bytes = sqlite3_value_blob(value);
        put_number(to, sqlite3_value_bytes(value));
        g_byte_array_append(to, bytes, sqlite3_value_bytes(value));
    }
}

static void on_change(sqlite3_context *context, int count, sqlite3_value **values)
{
    Mirror *self = sqlite3_user_data(context);
    if (self->is_forgetting)
        return;
    put_number(self->changes, sqlite3_value_int64(values[0]));
    for (int i = 1; i < count; i++)
        put_value(self->changes, values[i]);
}

static void on_forgetting(sqlite3_context *context, int count, sqlite3_value **values)
{
    ((Mirror *)sqlite3_user_data(context))->is_forgetting = sqlite3_value_int(values[0]);
}

/* The writer never reads these back. The last million events or so stay, for the overlay. */
#define FORGET(table, condition)                                                                   \
    "CREATE TEMP TRIGGER forget_" table " AFTER INSERT ON " table " BEGIN SELECT forgetting(1);"   \
    " DELETE FROM " table " WHERE stream = new.stream AND track = new.track AND " condition ";"    \
    " SELECT forgetting(0); END;"

static const char *const forgetting[] = {
    FORGET("event_blocks", "number < new.number - 16"),
    FORGET("summaries", "level = new.level AND number < new.number - 16"),
    FORGET("value_blocks", "end_event < new.first_event - 1000000"),
};

static int on_commit(void *data)
{
    Mirror *self = data;
    if (self->changes->len > 0) {
        g_autoptr(GBytes) changes = g_byte_array_free_to_bytes(self->changes);
        self->changes = g_byte_array_new();
        self->function(changes, self->data);
    }
    return 0;
}

static void free_mirror(void *data)
{
    g_byte_array_unref(((Mirror *)data)->changes);
    g_free(data);
}

/* What REPLACE removes fires no trigger, and need not: the replica replaces too. */
static void append_triggers(GString *script, const Layout *layout, guint index)
{
    const Table *table = &g_array_index(layout->tables, Table, index);
    g_autofree char *put = g_strdup_printf("SELECT changed(%u, %s);", 2 * index,
                                           join(layout, table->columns, "new.[%s]"));
    g_string_append_printf(script, "SELECT changed(%u, %s) FROM %s;", 2 * index,
                           join(layout, table->columns, "[%s]"), table->name);
    if (table->key->len == 0) {
        g_string_append_printf(script,
                               "CREATE TEMP TRIGGER u%u AFTER UPDATE OF %s ON %s BEGIN %s END;",
                               index, join(layout, table->columns, "[%s]"), table->name, put);
        return;
    }
    const char *old_key = join(layout, table->key, "old.[%s]");
    g_autofree char *delete = g_strdup_printf("SELECT changed(%u, %s)", 2 * index + 1, old_key);
    g_string_append_printf(script,
                           "CREATE TEMP TRIGGER i%1$u AFTER INSERT ON %2$s BEGIN %3$s END;"
                           "CREATE TEMP TRIGGER d%1$u AFTER DELETE ON %2$s BEGIN %4$s; END;"
                           "CREATE TEMP TRIGGER u%1$u AFTER UPDATE ON %2$s BEGIN %4$s WHERE (%5$s) "
                           "!= (%6$s); %3$s END;",
                           index, table->name, put, delete, old_key,
                           join(layout, table->key, "new.[%s]"));
}

void drt_mirror_start(DrtWriter *original, bool forgets, DrtMirrorFunc function, void *data)
{
    DrtDatabase *database = drt_writer_change(original);
    if (!database)
        return;
    Mirror *self = g_new(Mirror, 1);
    *self = (Mirror){function, data, g_byte_array_new()};
    sqlite3_create_function_v2(database->handle, "changed", -1, SQLITE_UTF8, self, on_change, NULL,
                               NULL, free_mirror);
    sqlite3_create_function(database->handle, "forgetting", 1, SQLITE_UTF8, self, on_forgetting,
                            NULL, NULL);
    sqlite3_commit_hook(database->handle, on_commit, self);

    g_auto(Layout) layout = read_layout(database);
    g_autoptr(GString) script = g_string_new(NULL);
    for (guint i = 0; i < layout.tables->len; i++)
        append_triggers(script, &layout, i);
    for (size_t i = 0; forgets && i < G_N_ELEMENTS(forgetting); i++)
        g_string_append(script, forgetting[i]);
    drt_database_execute(database, script->str);
}

struct DrtReplica {
    DrtWriter *writer;
    GPtrArray *statements; /* by the number of a change; NULL for one that makes no sense */
};

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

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
    *self = (DrtReplica){writer, g_ptr_array_new_with_free_func(finalize_statement)};
    DrtDatabase *database = drt_writer_change(writer);
    if (!database)
        return self;
    g_auto(Layout) layout = read_layout(database);
    for (guint i = 0; i < layout.tables->len; i++) {
        const Table *table = &g_array_index(layout.tables, Table, i);
        const char *columns = join(&layout, table->columns, "[%s]");
        const char *values = join(&layout, table->columns, "?%.0s");
        if (table->key->len == 0) {
            prepare(self, database, "UPDATE %s SET (%s) = (%s)", table->name, columns, values);
            g_ptr_array_add(self->statements, NULL);
            continue;
        }
        prepare(self, database, "REPLACE INTO %s (%s) VALUES (%s)", table->name, columns, values);
        prepare(self, database, "DELETE FROM %s WHERE (%s) = (%s)", table->name,
                join(&layout, table->key, "[%s]"), join(&layout, table->key, "?%.0s"));
    }
    return self;
}

void drt_replica_free(DrtReplica *self)
{
    g_ptr_array_unref(self->statements);
    g_free(self);
}

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} Input;

static bool take_number(Input *input, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && input->at < input->end; shift += 7) {
        *number |= (uint64_t)(*input->at & 0x7f) << shift;
        if (*input->at++ < 0x80)
            return true;
    }
    return false;
}

/* This and the next return an SQLite result. */
static int bind_value(Input *input, sqlite3_stmt *statement, int parameter)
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
    if ((type != SQLITE_TEXT && type != SQLITE_BLOB) || number > (size_t)(input->end - input->at))
        return SQLITE_MISMATCH;
    const char *bytes = (const char *)input->at;
    input->at += number;
    return type == SQLITE_BLOB
               ? sqlite3_bind_blob64(statement, parameter, bytes, number, SQLITE_STATIC)
               : sqlite3_bind_text64(statement, parameter, bytes, number, SQLITE_STATIC,
                                     SQLITE_UTF8);
}

static int apply_change(DrtReplica *self, Input *input)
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
    Input input = {start, start + size_bytes};
    int result = SQLITE_OK;
    while (input.at < input.end && result == SQLITE_OK)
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
