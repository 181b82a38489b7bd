#include "engine/session/mirror-layout.h"

#include "engine/session/mirror.h"
#include "engine/session/schema.h"

/* Each file keeps these for itself. */
#define OWN_TABLES "'output', 'row_blocks'"
#define OWN_SESSION_COLUMNS "'id', 'revision', 'finished', 'output_bytes'"

static void clear_table(void *data)
{
    g_ptr_array_unref(((DrtMirroredTable *)data)->columns);
    g_ptr_array_unref(((DrtMirroredTable *)data)->key);
}

void drt_layout_clear(DrtLayout *layout)
{
    g_array_unref(layout->tables);
    g_string_chunk_free(layout->pool);
}

static void read_columns(DrtDatabase *database, GStringChunk *pool, DrtMirroredTable *table,
                         bool has_row_id)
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

DrtLayout drt_layout_read(DrtDatabase *database)
{
    const DrtLayout layout = {g_string_chunk_new(4096),
                              g_array_new(FALSE, FALSE, sizeof(DrtMirroredTable))};
    g_array_set_clear_func(layout.tables, clear_table);
    g_auto(DrtQuery) query =
        DRT_QUERY(database, "SELECT name, sql NOT LIKE '%WITHOUT ROWID' FROM sqlite_schema"
                            " WHERE type = 'table' AND name NOT IN (" OWN_TABLES ") ORDER BY name");
    while (drt_query_step(&query)) {
        DrtMirroredTable table = {drt_query_read_text(&query, layout.pool), g_ptr_array_new(),
                                  g_ptr_array_new()};
        read_columns(database, layout.pool, &table, drt_query_read_integer(&query));
        g_array_append_val(layout.tables, table);
    }
    return layout;
}

const char *drt_layout_join(const DrtLayout *layout, const GPtrArray *names, const char *format)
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
    g_auto(DrtLayout) layout = drt_layout_read(&database);
    GString *text = g_string_new(G_STRINGIFY(DRT_FORMAT_VERSION));
    for (guint i = 0; i < layout.tables->len; i++) {
        const DrtMirroredTable *table = &g_array_index(layout.tables, DrtMirroredTable, i);
        g_string_append_printf(text, " %s(%s)", table->name,
                               drt_layout_join(&layout, table->columns, "%s"));
    }
    return g_string_free(text, FALSE);
}
