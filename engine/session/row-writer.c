#include "engine/session/row-writer.h"

#include <zstd.h>

#define SHA256_BYTES 32
#define MAX_WAITING_ROWS 8192
#define MAX_WAITING_TEXT_BYTES (4u << 20)

typedef struct {
    uint32_t stream;
    DrtRow row; /* a blob's number is its id */
} Waiting;

struct DrtRowWriter {
    DrtDatabase *database;
    ZSTD_CCtx *context;
    Waiting *rows; /* only the pages that get used take memory */
    GHashTable *waiting;
    GStringChunk *texts;
    size_t text_bytes;
};

static guint hash_row(const void *key)
{
    const Waiting *at = key;
    uint64_t id = at->row.id ^ (uint64_t)at->row.table << 56 ^ (uint64_t)at->stream << 40;
    return (id ^ id >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static gboolean is_same_row(const void *first, const void *second)
{
    const Waiting *a = first;
    const Waiting *b = second;
    return a->row.id == b->row.id && a->row.table == b->row.table && a->stream == b->stream;
}

DrtRowWriter *drt_row_writer_new(DrtDatabase *database)
{
    DrtRowWriter *self = g_new(DrtRowWriter, 1);
    *self = (DrtRowWriter){database, ZSTD_createCCtx(), g_new(Waiting, MAX_WAITING_ROWS),
                           g_hash_table_new(hash_row, is_same_row), g_string_chunk_new(16384)};
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_checksumFlag, 1);
    return self;
}

void drt_row_writer_free(DrtRowWriter *self)
{
    ZSTD_freeCCtx(self->context);
    g_free(self->rows);
    g_hash_table_unref(self->waiting);
    g_string_chunk_free(self->texts);
    g_free(self);
}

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

static int64_t add_blob(DrtRowWriter *self, const uint8_t *hash, const DrtCell *cell)
{
    DrtDatabase *database = self->database;
    size_t room_bytes = ZSTD_compressBound(cell->number);
    g_autofree void *packed = g_malloc(room_bytes);
    size_t size_bytes = ZSTD_compress2(self->context, packed, room_bytes, cell->data, cell->number);
    if (ZSTD_isError(size_bytes))
        g_error("Cannot compress a blob: %s", ZSTD_getErrorName(size_bytes));

    DrtQuery query = DRT_QUERY(
        database, "INSERT INTO blobs (size_bytes, sha256, data) VALUES (?, ?, ?)", cell->number);
    drt_query_bind_blob(&query, hash, SHA256_BYTES);
    drt_query_bind_blob(&query, packed, size_bytes);
    DRT_RUN(query);
    return sqlite3_last_insert_rowid(database->handle);
}

static int64_t store_blob(DrtRowWriter *self, const DrtCell *cell)
{
    uint8_t hash[SHA256_BYTES];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, cell->data, cell->number);
    g_checksum_get_digest(checksum, hash, &(gsize){sizeof hash});

    g_auto(DrtQuery) known = DRT_QUERY(self->database, "SELECT id FROM blobs WHERE sha256 = ?");
    drt_query_bind_blob(&known, hash, sizeof hash);
    return drt_query_step(&known) ? drt_query_read_integer(&known) : add_blob(self, hash, cell);
}

static void write_row(DrtDatabase *database, uint32_t stream, const DrtRow *row)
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
        else
            drt_query_bind_integer(&query, cell->number);
    }
    DRT_RUN(query);
}

void drt_row_writer_save(DrtRowWriter *self)
{
    for (uint32_t i = 0; i < g_hash_table_size(self->waiting); i++)
        write_row(self->database, self->rows[i].stream, &self->rows[i].row);
    g_hash_table_remove_all(self->waiting);
    g_string_chunk_clear(self->texts);
    self->text_bytes = 0;
}

void drt_row_writer_add(DrtRowWriter *self, uint32_t stream, const DrtRow *row)
{
    Waiting *next = &self->rows[g_hash_table_size(self->waiting)];
    next->stream = stream;
    next->row.table = row->table;
    next->row.id = row->id;
    next->row.present = 0;
    Waiting *to = g_hash_table_lookup(self->waiting, next);
    if (!to) {
        to = next;
        g_hash_table_add(self->waiting, to);
    }
    for (uint32_t rest = row->present; rest; rest &= rest - 1) {
        unsigned column = __builtin_ctz(rest);
        DrtCell cell = row->cells[column];
        DrtColumnType type = drt_tables[row->table].columns[column].type;
        if (type == DRT_COLUMN_BLOB) {
            cell.number = store_blob(self, &cell);
        } else if (type == DRT_COLUMN_TEXT && cell.number) {
            cell.data = g_string_chunk_insert_len(self->texts, cell.data, cell.number);
            self->text_bytes += cell.number;
        }
        if (cell.number != DRT_UNMEASURED)
            drt_row_set_blob(&to->row, column, cell.data, cell.number);
    }
    if (g_hash_table_size(self->waiting) == MAX_WAITING_ROWS ||
        self->text_bytes > MAX_WAITING_TEXT_BYTES)
        drt_row_writer_save(self);
}
