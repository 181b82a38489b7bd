#include "engine/session/mirror.h"

#include "engine/session/columns.h"
#include "engine/session/mirror-layout.h"
#include "engine/session/writer-state.h"

typedef struct {
    DrtMirrorFunc function;
    void *data;
    GByteArray *changes;
    bool is_forgetting;
} Mirror;

static void put_number(GByteArray *to, uint64_t number)
{
    uint8_t bytes[16];
    uint8_t *end = bytes;
    drt_put_unsigned(&end, number);
    g_byte_array_append(to, bytes, end - bytes);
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
static void append_triggers(GString *script, const DrtLayout *layout, guint index)
{
    const DrtMirroredTable *table = &g_array_index(layout->tables, DrtMirroredTable, index);
    g_autofree char *put = g_strdup_printf("SELECT changed(%u, %s);", 2 * index,
                                           drt_layout_join(layout, table->columns, "new.[%s]"));
    g_string_append_printf(script, "SELECT changed(%u, %s) FROM %s;", 2 * index,
                           drt_layout_join(layout, table->columns, "[%s]"), table->name);
    if (table->key->len == 0) {
        g_string_append_printf(
            script, "CREATE TEMP TRIGGER u%u AFTER UPDATE OF %s ON %s BEGIN %s END;", index,
            drt_layout_join(layout, table->columns, "[%s]"), table->name, put);
        return;
    }
    const char *old_key = drt_layout_join(layout, table->key, "old.[%s]");
    g_autofree char *delete = g_strdup_printf("SELECT changed(%u, %s)", 2 * index + 1, old_key);
    g_string_append_printf(script,
                           "CREATE TEMP TRIGGER i%1$u AFTER INSERT ON %2$s BEGIN %3$s END;"
                           "CREATE TEMP TRIGGER d%1$u AFTER DELETE ON %2$s BEGIN %4$s; END;"
                           "CREATE TEMP TRIGGER u%1$u AFTER UPDATE ON %2$s BEGIN %4$s WHERE (%5$s) "
                           "!= (%6$s); %3$s END;",
                           index, table->name, put, delete, old_key,
                           drt_layout_join(layout, table->key, "new.[%s]"));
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

    g_auto(DrtLayout) layout = drt_layout_read(database);
    g_autoptr(GString) script = g_string_new(NULL);
    for (guint i = 0; i < layout.tables->len; i++)
        append_triggers(script, &layout, i);
    for (size_t i = 0; forgets && i < G_N_ELEMENTS(forgetting); i++)
        g_string_append(script, forgetting[i]);
    drt_database_execute(database, script->str);
}
