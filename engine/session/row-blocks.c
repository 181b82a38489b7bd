/* `data` has a column for the start, the end and each value, as differences from the row before.
 * `texts` has a byte for each row that says whether its text is new, and those, each with its 0. */
#include "engine/session/row-blocks.h"

#include "engine/session/reader.h"

#define BLOCK_ROWS 4096
#define BLOCK_TEXT_BYTES (256 << 10) /* twice this fits a column */

/* Rows that last longer have blocks of their own, so that a moment is in few of the others. */
#define BRIEF_NS 1000000000

enum {
    COLUMN_START,
    COLUMN_END,
    COLUMN_VALUES,
    MAX_COLUMNS = COLUMN_VALUES + DRT_MAX_VISITED
};

enum {
    TEXTS_ARE_NEW,
    TEXTS_BYTES,
    TEXTS_COLUMNS
};

#define SOURCE(table, start, end, count, values, text)                                             \
    {                                                                                              \
        table, COLUMN_VALUES + (count),                                                            \
            "SELECT id FROM streams s WHERE EXISTS"                                                \
            " (SELECT 1 FROM " table " WHERE stream = s.id LIMIT 1 OFFSET ? - 1)",                 \
            "SELECT " start ", " end ", " values ", " text " FROM " table                          \
            " WHERE stream = ? AND +" start " NOT NULL ORDER BY id"                                \
    }

static const struct {
    const char *table;
    uint32_t column_count;
    const char *select_streams;
    const char *select_rows;
} sources[DRT_ROW_SOURCES] = {
    [DRT_ROWS_OF_RESOURCES] = SOURCE("resources", "created_ns", "destroyed_ns", 5,
                                     "id, kind, size_bytes, parent, type", "name"),
    [DRT_ROWS_OF_HEAP_SAMPLES] =
        SOURCE("heap_samples", "time_ns", "time_ns", 6,
               "heap, time_ns, allocated_bytes, peak_bytes, usage_bytes, budget_bytes", "''"),
};

typedef struct {
    int64_t rows[BLOCK_ROWS][MAX_COLUMNS];
    uint8_t are_new[BLOCK_ROWS];
    char texts[2 * BLOCK_TEXT_BYTES];
    size_t text_bytes;
    size_t last_text; /* its offset */
    uint32_t count;
} Block;

typedef struct {
    DrtDatabase *database;
    DrtPacker *packer;
    DrtRowSource source;
    int64_t stream;
    int64_t block_count;
} Output;

static GBytes *pack_texts(DrtPacker *packer, const Block *block)
{
    uint8_t *to[TEXTS_COLUMNS];
    drt_packer_begin(packer, to, TEXTS_COLUMNS);
    to[TEXTS_ARE_NEW] = mempcpy(to[TEXTS_ARE_NEW], block->are_new, block->count);
    to[TEXTS_BYTES] = mempcpy(to[TEXTS_BYTES], block->texts, block->text_bytes);
    const GByteArray *blob = drt_packer_end(packer, to, TEXTS_COLUMNS);
    return g_bytes_new(blob->data, blob->len);
}

static void write_block(Output *output, Block *block)
{
    if (!block->count)
        return;
    g_autoptr(GBytes) texts = pack_texts(output->packer, block);
    const uint32_t column_count = sources[output->source].column_count;
    DrtRowBounds bounds = {INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN};
    uint8_t *to[MAX_COLUMNS];
    drt_packer_begin(output->packer, to, column_count);
    for (uint32_t i = 0; i < block->count; i++) {
        const int64_t *row = block->rows[i];
        for (uint32_t column = 0; column < column_count; column++)
            drt_put_signed(&to[column], row[column] - (i ? block->rows[i - 1][column] : 0));
        bounds = (DrtRowBounds){MIN(bounds.min_start_ns, row[COLUMN_START]),
                                MAX(bounds.max_start_ns, row[COLUMN_START]),
                                MIN(bounds.min_end_ns, row[COLUMN_END]),
                                MAX(bounds.max_end_ns, row[COLUMN_END])};
    }
    const GByteArray *data = drt_packer_end(output->packer, to, column_count);

    DrtQuery query =
        DRT_QUERY(output->database, "INSERT INTO row_blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  output->stream, output->block_count, bounds.min_start_ns, bounds.max_start_ns,
                  bounds.min_end_ns, bounds.max_end_ns);
    drt_query_bind_text(&query, sources[output->source].table);
    drt_query_bind_blob(&query, data->data, data->len);
    drt_query_bind_blob(&query, g_bytes_get_data(texts, NULL), g_bytes_get_size(texts));
    DRT_RUN(query);
    output->block_count++;
    block->count = block->text_bytes = 0;
}

static void add_row(Block *block, const int64_t *row, const char *text)
{
    bool is_new = !block->count || strcmp(text, block->texts + block->last_text) != 0;
    if (is_new) {
        size_t length = strnlen(text, BLOCK_TEXT_BYTES);
        block->last_text = block->text_bytes;
        *(char *)mempcpy(block->texts + block->text_bytes, text, length) = '\0';
        block->text_bytes += length + 1;
    }
    block->are_new[block->count] = is_new;
    memcpy(block->rows[block->count++], row, sizeof *block->rows);
}

static void write_stream(Output *output)
{
    g_autofree Block *blocks = g_new0(Block, 2);
    g_auto(DrtQuery) query =
        DRT_QUERY(output->database, sources[output->source].select_rows, output->stream);
    while (drt_query_step(&query)) {
        int64_t row[MAX_COLUMNS] = {0};
        for (uint32_t i = 0; i < sources[output->source].column_count; i++)
            row[i] = drt_query_read_optional(&query);
        bool has_ended = row[COLUMN_END] != DRT_UNMEASURED;
        Block *block = &blocks[has_ended && row[COLUMN_END] - row[COLUMN_START] < BRIEF_NS];
        row[COLUMN_END] = has_ended ? row[COLUMN_END] : INT64_MAX;
        add_row(block, row, drt_query_peek_text(&query));
        if (block->count == BLOCK_ROWS || block->text_bytes >= BLOCK_TEXT_BYTES)
            write_block(output, block);
    }
    write_block(output, &blocks[0]);
    write_block(output, &blocks[1]);
}

void drt_row_blocks_write(DrtDatabase *database)
{
    DrtPacker *packer = drt_packer_new();
    drt_database_execute(database, "BEGIN");
    for (DrtRowSource source = 0; source < DRT_ROW_SOURCES; source++) {
        g_auto(DrtQuery) streams =
            DRT_QUERY(database, sources[source].select_streams, DRT_BLOCKED_ROWS);
        while (drt_query_step(&streams))
            write_stream(&(Output){database, packer, source, drt_query_read_integer(&streams)});
    }
    drt_database_execute(database, "COMMIT");
    drt_packer_free(packer);
}

bool drt_row_blocks_exist(DrtSession *session, uint32_t stream, DrtRowSource source)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session, "SELECT 1 FROM row_blocks WHERE stream = ? AND source = ?", stream);
    drt_query_bind_text(&query, sources[source].table);
    return drt_query_step(&query);
}

static bool open_next(DrtQuery *query, DrtUnpacker *unpacker, DrtBlobColumn *columns,
                      uint32_t count)
{
    size_t size_bytes;
    const void *blob = drt_query_read_blob(query, &size_bytes);
    return drt_unpacker_open(unpacker, blob, size_bytes, columns, count);
}

/* NULL if there is none, or it has no end. */
static const char *take_text(DrtBlobColumn *texts, const char *last)
{
    DrtBlobColumn *bytes = &texts[TEXTS_BYTES];
    if (!drt_take_byte(&texts[TEXTS_ARE_NEW]))
        return last;
    const char *text = (const char *)bytes->bytes + bytes->at;
    size_t length = strnlen(text, bytes->size_bytes - bytes->at);
    bytes->at += length + 1;
    return bytes->at <= bytes->size_bytes ? text : NULL;
}

/* False if it is damaged. `texts` may be NULL. */
static bool visit_block(DrtBlobColumn *from, uint32_t column_count, DrtBlobColumn *texts,
                        DrtRowBounds bounds, DrtRowFunc visit, void *data)
{
    int64_t row[MAX_COLUMNS] = {0};
    const char *text = NULL;
    for (uint32_t i = 0; i < BLOCK_ROWS && from->at < from->size_bytes; i++) {
        for (uint32_t column = 0; column < column_count; column++)
            row[column] += drt_take_signed(&from[column]);
        text = texts ? take_text(texts, text) : NULL;
        if (texts && !text)
            return false;
        if (row[COLUMN_START] >= bounds.min_start_ns && row[COLUMN_START] <= bounds.max_start_ns &&
            row[COLUMN_END] >= bounds.min_end_ns && row[COLUMN_END] <= bounds.max_end_ns)
            visit(row + COLUMN_VALUES, text, data);
    }
    return drt_columns_are_spent(from, column_count) &&
           (!texts || drt_columns_are_spent(texts, TEXTS_COLUMNS));
}

void drt_row_blocks_visit(DrtSession *session, uint32_t stream, DrtRowSource source,
                          DrtRowBounds bounds, bool with_text, DrtRowFunc visit, void *data)
{
    const uint32_t column_count = sources[source].column_count;
    DrtUnpacker *text_unpacker = drt_unpacker_new();
    /* The least number of all would be bound as NULL. */
    g_auto(DrtQuery) query =
        DRT_SELECT(session,
                   "SELECT data, iif(?, texts, NULL) FROM row_blocks WHERE max_start_ns >= ?"
                   " AND min_start_ns <= ? AND max_end_ns >= ? AND min_end_ns <= ?"
                   " AND stream = ? AND source = ? ORDER BY number",
                   with_text, MAX(bounds.min_start_ns, INT64_MIN + 1), bounds.max_start_ns,
                   MAX(bounds.min_end_ns, INT64_MIN + 1), bounds.max_end_ns, stream);
    drt_query_bind_text(&query, sources[source].table);
    while (drt_query_step(&query)) {
        DrtBlobColumn from[MAX_COLUMNS], texts[TEXTS_COLUMNS];
        if (!open_next(&query, session->unpacker, from, column_count) ||
            (with_text && !open_next(&query, text_unpacker, texts, TEXTS_COLUMNS)) ||
            !visit_block(from, column_count, with_text ? texts : NULL, bounds, visit, data))
            drt_session_fail_damaged(session);
    }
    drt_unpacker_free(text_unpacker);
}
