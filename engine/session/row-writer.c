#include "engine/session/row-writer.h"

#include <zstd.h>

#define SHA256_BYTES 32

/* One statement serves every choice of columns: NULL leaves a column as it was. */
static char *dup_statement(DrtTableId id)
{
    const DrtTable *table = &drt_tables[id];
    unsigned count = drt_table_count_columns(id);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?, ?", table->name);
    for (unsigned i = 0; i < count; i++)
        g_string_append(sql, ", ?");
    g_string_append(sql, ") ON CONFLICT DO UPDATE SET");
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(sql, "%s [%s] = ifnull(?%u, [%s])", i ? "," : "",
                               table->columns[i].name, i + 3, table->columns[i].name);
    return g_string_free(sql, FALSE);
}

static const char *get_statement(DrtTableId id)
{
    static char *statements[DRT_TABLE_COUNT];
    if (g_once_init_enter(&statements[id]))
        g_once_init_leave(&statements[id], dup_statement(id));
    return statements[id];
}

static int64_t add_blob(DrtDatabase *database, const uint8_t *hash, const DrtCell *cell)
{
    size_t room_bytes = ZSTD_compressBound(cell->number);
    g_autofree void *packed = g_malloc(room_bytes);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size_bytes = ZSTD_compress2(context, packed, room_bytes, cell->data, cell->number);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size_bytes))
        g_error("Cannot compress a blob: %s", ZSTD_getErrorName(size_bytes));

    DrtQuery query = DRT_QUERY(
        database, "INSERT INTO blobs (size_bytes, sha256, data) VALUES (?, ?, ?)", cell->number);
    drt_query_bind_blob(&query, hash, SHA256_BYTES);
    drt_query_bind_blob(&query, packed, size_bytes);
    DRT_RUN(query);
    return sqlite3_last_insert_rowid(database->handle);
}

static int64_t store_blob(DrtDatabase *database, const DrtCell *cell)
{
    uint8_t hash[SHA256_BYTES];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, cell->data, cell->number);
    g_checksum_get_digest(checksum, hash, &(gsize){sizeof hash});

    g_auto(DrtQuery) known = DRT_QUERY(database, "SELECT id FROM blobs WHERE sha256 = ?");
    drt_query_bind_blob(&known, hash, sizeof hash);
    return drt_query_step(&known) ? drt_query_read_integer(&known) : add_blob(database, hash, cell);
}

void drt_row_write(DrtDatabase *database, uint32_t stream, const DrtRow *row)
{
    const DrtColumn *columns = drt_tables[row->table].columns;
    DrtQuery query = DRT_QUERY(database, get_statement(row->table), stream);
    if (!query.statement)
        return;
    /* Every id is one, even that which stands for NULL elsewhere. */
    sqlite3_bind_int64(query.statement, ++query.parameter, (int64_t)row->id);
    for (unsigned i = 0, count = drt_table_count_columns(row->table); i < count; i++) {
        const DrtCell *cell = &row->cells[i];
        if (!drt_row_has(row, i))
            drt_query_bind_integer(&query, DRT_UNMEASURED);
        else if (columns[i].type == DRT_COLUMN_TEXT)
            drt_query_bind_sized_text(&query, cell->data, cell->number);
        else if (columns[i].type == DRT_COLUMN_BLOB)
            drt_query_bind_integer(&query, store_blob(database, cell));
        else
            drt_query_bind_integer(&query, cell->number);
    }
    DRT_RUN(query);
}
