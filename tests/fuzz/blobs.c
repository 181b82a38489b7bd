/* The blobs of a session, past their compression and checksum. An input is a byte for the kind of
 * blob, two for the number in its row, and its columns with a mark between them. */
#include "engine/session/block.h"
#include "engine/session/cost-sums.h"
#include "engine/session/series-block.h"
#include "engine/session/summary.h"
#include "engine/session/value-block.h"
#include "tests/fuzz/engine.h"

#define MARK "\xfe\xed\xfe"
#define MARK_BYTES 3
#define HEAD_BYTES 3
#define MAX_SEED_BYTES 16384
#define SUMMARY 3

static DrtPacker *packer;
static DrtUnpacker *unpacker;

static bool check_events(bool is_taken, const DrtStoredEvent *events, uint32_t count)
{
    for (uint32_t i = 0; is_taken && i < count; i++) {
        const DrtEvent *event = &events[i].event;
        g_assert_true(event->kind < DRT_KIND_COUNT && event->depth < DRT_MAX_DEPTH);
        g_assert_true(
            event->start_ns == DRT_UNMEASURED ||
            (event->duration_ns >= 0 && event->start_ns + event->duration_ns >= event->start_ns));
    }
    return is_taken;
}

static bool unpack_events_1(const GByteArray *blob, uint32_t count)
{
    g_autofree DrtStoredEvent *events = g_new(DrtStoredEvent, count);
    return check_events(
        count && drt_block_unpack_events_1(unpacker, blob->data, blob->len, events, count), events,
        count);
}

static bool unpack_events(const GByteArray *blob, uint32_t count)
{
    g_autofree DrtStoredEvent *events = g_new(DrtStoredEvent, count);
    return check_events(count &&
                            drt_block_unpack_events(unpacker, blob->data, blob->len, events, count),
                        events, count);
}

static bool unpack_frames(const GByteArray *blob, uint32_t unused)
{
    static DrtFrameTime frames[DRT_BLOCK_FRAMES];
    return drt_block_unpack_frames(unpacker, blob->data, blob->len, frames);
}

static bool unpack_summary(const GByteArray *blob, uint32_t count)
{
    g_autofree DrtSpan *spans = g_new(DrtSpan, count);
    if (!count || !drt_summary_unpack(unpacker, blob->data, blob->len, spans, count))
        return false;
    DrtFolder folder;
    drt_folder_init(&folder, 1000000, INT64_MIN / 2, INT64_MAX / 2);
    drt_folder_add_spans(&folder, spans, count);
    g_array_unref(drt_folder_finish(&folder));
    return true;
}

static bool unpack_values(const GByteArray *blob, uint32_t unused)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(DrtValueRun));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    const bool is_taken = drt_value_block_unpack(unpacker, blob->data, blob->len, runs, values);
    for (guint i = 0; is_taken && i < runs->len; i++) {
        const DrtValueRun *run = &g_array_index(runs, DrtValueRun, i);
        g_assert_cmpuint((uint64_t)run->offset + run->count, <=, values->len);
    }
    return is_taken;
}

static bool unpack_series(const GByteArray *blob, uint32_t level)
{
    static DrtSeriesEntry entries[DRT_SERIES_BLOCK];
    return drt_series_unpack(unpacker, blob->data, blob->len, level % DRT_SERIES_LEVELS, entries);
}

/* Twice, since batches are added up. */
static bool unpack_costs(const GByteArray *blob, uint32_t unused)
{
    g_auto(DrtCostSums) sums;
    drt_cost_sums_init(&sums);
    const bool is_taken = drt_cost_sums_unpack(&sums, unpacker, blob->data, blob->len);
    drt_cost_sums_unpack(&sums, unpacker, blob->data, blob->len);
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++)
        drt_cost_sums_get(&sums, kind, 1);
    return is_taken;
}

static const struct {
    bool (*unpack)(const GByteArray *blob, uint32_t number);
    const char *query;
} kinds[] = {
    {unpack_events_1, "events, data FROM event_blocks, pragma_user_version WHERE user_version = 1"},
    {unpack_events, "events, data FROM event_blocks, pragma_user_version WHERE user_version > 1"},
    {unpack_frames, "0, data FROM frame_blocks"},
    [SUMMARY] = {unpack_summary, "spans, data FROM summaries"},
    {unpack_values, "0, data FROM value_blocks"},
    {unpack_series, "level, data FROM sample_blocks GROUP BY level"},
    {unpack_costs, "0, data FROM cost_batches"},
};

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes < HEAD_BYTES || size_bytes > DRT_MAX_COLUMN_VALUES)
        return false;
    uint8_t *cursors[DRT_MAX_BLOB_COLUMNS];
    drt_packer_begin(packer, cursors, DRT_MAX_BLOB_COLUMNS);
    uint32_t count = 0;
    for (size_t at = HEAD_BYTES; at <= size_bytes && count < DRT_MAX_BLOB_COLUMNS; count++) {
        const uint8_t *mark = memmem(bytes + at, size_bytes - at, MARK, MARK_BYTES);
        const size_t column_bytes = (mark ? (size_t)(mark - bytes) : size_bytes) - at;
        cursors[count] = mempcpy(cursors[count], bytes + at, column_bytes);
        at += column_bytes + MARK_BYTES;
    }
    return kinds[*bytes % G_N_ELEMENTS(kinds)].unpack(drt_packer_end(packer, cursors, count),
                                                      bytes[1] | bytes[2] << 8);
}

static bool add_blob(GPtrArray *seeds, uint8_t kind, uint16_t number, const void *blob,
                     size_t size_bytes)
{
    DrtBlobColumn columns[DRT_MAX_BLOB_COLUMNS];
    uint32_t count = DRT_MAX_BLOB_COLUMNS;
    while (count && !drt_unpacker_open(unpacker, blob, size_bytes, columns, count))
        count--;
    number = GUINT16_TO_LE(number);
    g_autoptr(GByteArray) seed = g_byte_array_new();
    g_byte_array_append(seed, (const uint8_t *)&number, sizeof number);
    for (uint32_t i = 0; i < count; i++) {
        g_byte_array_append(seed, (const uint8_t *)MARK, i ? MARK_BYTES : 0);
        g_byte_array_append(seed, columns[i].bytes, columns[i].size_bytes);
    }
    if (seed->len <= MAX_SEED_BYTES)
        fuzz_add_tagged_seed(seeds, kind, seed->data, seed->len);
    return seed->len <= MAX_SEED_BYTES;
}

static void prepare(GPtrArray *seeds)
{
    packer = drt_packer_new();
    unpacker = drt_unpacker_new();
    /* Those in sessions are large. */
    const DrtSpan spans[] = {{0, 90, 1, 90},
                             {100, 190, 7, 20, 3, 1, 1},
                             {10, 50, 2, 30, 1, .width = 64, .kind = DRT_KIND_PASS, .depth = 1}};
    const GByteArray *summary = drt_summary_pack(packer, spans, G_N_ELEMENTS(spans));
    uint32_t found = add_blob(seeds, SUMMARY, G_N_ELEMENTS(spans), summary->data, summary->len)
                     << SUMMARY;
    for (unsigned sample = 0; sample < FUZZ_SAMPLE_COUNT; sample++) {
        sqlite3 *database;
        sqlite3_open_v2(fuzz_get_sample(sample), &database, SQLITE_OPEN_READONLY, NULL);
        for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
            g_autofree char *sql = g_strconcat("SELECT ", kinds[kind].query, " LIMIT 2", NULL);
            sqlite3_stmt *row = NULL;
            sqlite3_prepare_v2(database, sql, -1, &row, NULL);
            while (row && sqlite3_step(row) == SQLITE_ROW)
                found |= add_blob(seeds, kind, sqlite3_column_int(row, 0),
                                  sqlite3_column_blob(row, 1), sqlite3_column_bytes(row, 1))
                         << kind;
            sqlite3_finalize(row);
        }
        sqlite3_close(database);
    }
    g_assert_cmphex(found, ==, (1u << G_N_ELEMENTS(kinds)) - 1);
}

const FuzzTarget fuzz_blobs = {"blobs", prepare, run, 2000};
