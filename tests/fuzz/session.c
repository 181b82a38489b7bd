/* Sessions from strangers: sound databases that hold anything. A few cells of a sample are
 * edited, or a blob's bytes under the compression. A run is too slow for small steps to get far, so
 * the input only seeds the choice, and each run is all new. Most runs read one part of the session.
 *
 * G_MESSAGES_DEBUG=all shows the edits as SQL. A case is the sample's digit, and such SQL. */
#include "engine/session/copy.h"
#include "tests/fuzz/engine.h"

#include <sqlite3.h>
#include <zstd.h>

#define EDITS 6

typedef struct {
    uint8_t rows;
    uint8_t value;
    uint32_t number;
} Edit;

typedef struct {
    char *bytes;
    size_t size_bytes;
    GPtrArray *columns; /* of the tables that have rows: each a GStrv of table, name and type */
} Sample;

static Sample samples[FUZZ_SAMPLE_COUNT];

/* patch(blob, offset, byte, count) */
static void patch(sqlite3_context *context, int count, sqlite3_value **values)
{
    const void *blob = sqlite3_value_blob(values[0]);
    const size_t blob_bytes = sqlite3_value_bytes(values[0]);
    const unsigned long long size_bytes = ZSTD_getFrameContentSize(blob, blob_bytes);
    if (!size_bytes || size_bytes > INT32_MAX)
        return;
    g_autofree uint8_t *content = g_malloc0(size_bytes);
    ZSTD_decompress(content, size_bytes, blob, blob_bytes);
    for (int i = 0; i < sqlite3_value_int(values[3]); i++)
        content[(sqlite3_value_int64(values[1]) + i) % size_bytes] = sqlite3_value_int(values[2]);
    void *packed = g_malloc(ZSTD_compressBound(size_bytes));
    sqlite3_result_blob64(
        context, packed,
        ZSTD_compress(packed, ZSTD_compressBound(size_bytes), content, size_bytes, 1), g_free);
}

static bool read_edited(const Sample *sample, const char *sql)
{
    g_debug("%d %s", (int)(sample - samples), sql);
    const char *path = fuzz_write("edited.drawtime", sample->bytes, sample->size_bytes);
    sqlite3 *database;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    sqlite3_create_function(database, "patch", 4, SQLITE_UTF8, NULL, patch, NULL, NULL);
    sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);

    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    const bool is_deep = fuzz_goes_deep(64, (const uint8_t *)sql, strlen(sql));
    if (session)
        error = fuzz_read_parts(session, is_deep ? UINT32_MAX : 1u << g_str_hash(sql) % FUZZ_PARTS);
    /* These write what they read. */
    const char *copy = fuzz_get_path("copy.drawtime");
    const bool copies = is_deep || fuzz_is_one_in(23, (const uint8_t *)sql, strlen(sql));
    if (copies && !session)
        drt_session_salvage(path, copy, &(DrtCopyOptions){.replace = true}, NULL, NULL);
    else if (copies)
        drt_session_save_copy(session, copy, &(DrtCopyOptions){1, 1, 3, .replace = true}, NULL,
                              NULL);
    return !error;
}

static void append_value(GString *sql, const Edit *edit, const char *name, const char *type)
{
    static const char *const numbers[] = {
        "NULL",    "0",        "-1",      "255",      "65536",       "2147483647", "4294967295",
        "1 << 55", "-1 << 55", "1 << 62", "-1 << 63", "~(-1 << 63)", "1e999",
    };
    static const char *const texts[] = {
        "NULL",
        "''",
        "CAST(x'ff1b5b0ac3' AS TEXT)",
        "'%s%n<&' || char(9, 10, 44, 58)",
        "hex(zeroblob(3000))",
        "'b:a,b:b,e:c,s:d,p:e'",
    };
    const unsigned choice = edit->value;
    if (g_str_equal(type, "BLOB"))
        g_string_append_printf(sql, "patch([%s], %u, %u, %u)", name, edit->number >> 2, choice,
                               edit->number % 4 ? 1 : 9);
    else if (g_str_equal(type, "TEXT") && choice < 128)
        g_string_append(sql, texts[choice % G_N_ELEMENTS(texts)]);
    else if (g_str_equal(type, "TEXT"))
        g_string_append_printf(sql, "substr([%s], 1, %u) || char(%u) || substr([%s], %u)", name,
                               edit->number % 64, choice - 128, name, edit->number % 64 + 2);
    else if (choice < 208)
        g_string_append(sql, numbers[choice % G_N_ELEMENTS(numbers)]);
    else
        g_string_append_printf(sql, "[%s] + %d", name, (int32_t)edit->number >> choice % 32);
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return false;
    g_autoptr(GBytes) input = g_bytes_new_static(bytes, size_bytes);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_bytes_hash(input));
    const Sample *sample = &samples[g_bytes_hash(input) % FUZZ_SAMPLE_COUNT];
    g_autoptr(GString) sql = g_string_new(NULL);
    const bool is_seed = size_bytes == 1 && *bytes < FUZZ_SAMPLE_COUNT;
    for (int i = 0; !is_seed && i < EDITS; i++) {
        GStrv column = sample->columns->pdata[g_rand_int(random) % sample->columns->len];
        const uint32_t bits = g_rand_int(random);
        const Edit edit = {bits, bits >> 8, g_rand_int(random)};
        g_string_append_printf(sql, "UPDATE OR IGNORE %s SET [%s] = ", column[0], column[1]);
        append_value(sql, &edit, column[1], column[2]);
        if (edit.rows >= 128)
            g_string_append_printf(sql, " LIMIT 1 OFFSET %u %% (SELECT count(*) FROM %s)",
                                   edit.rows - 128, column[0]);
        g_string_append(sql, ";\n");
    }
    return read_edited(sample, sql->str);
}

static bool replay(const uint8_t *bytes, size_t size_bytes)
{
    g_autofree char *text = fuzz_dup_text(bytes, size_bytes);
    return read_edited(&samples[*text - '0'], text + 1);
}

static int add_column(void *columns, int count, char **values, char **names)
{
    g_ptr_array_add(columns, g_strdupv((char *[]){values[0], values[1], values[2], NULL}));
    return 0;
}

typedef struct {
    sqlite3 *database;
    GPtrArray *columns;
} Listing;

/* Blobs count several times, since each has many places. A row's id can only be an integer. */
static int add_table(void *data, int count, char **values, char **names)
{
    const Listing *listing = data;
    g_autofree char *sql = g_strdup_printf(
        "SELECT '%1$s', name, c.type FROM pragma_table_info('%1$s') c, json_each('[0,1,2,3,4,5]')"
        " WHERE EXISTS (SELECT 1 FROM %1$s) AND (value = 0 OR name = 'data') AND NOT (pk AND"
        " (SELECT max(pk) FROM pragma_table_info('%1$s')) = 1)",
        values[0]);
    return sqlite3_exec(listing->database, sql, add_column, listing->columns, NULL);
}

static void prepare(GPtrArray *seeds)
{
    for (unsigned i = 0; i < FUZZ_SAMPLE_COUNT; i++) {
        const char *path = fuzz_get_sample(i);
        g_assert_true(g_file_get_contents(path, &samples[i].bytes, &samples[i].size_bytes, NULL));
        Listing listing = {NULL, samples[i].columns = g_ptr_array_new()};
        sqlite3_open_v2(path, &listing.database, SQLITE_OPEN_READONLY, NULL);
        g_assert_cmpint(sqlite3_exec(listing.database,
                                     "SELECT name FROM sqlite_schema WHERE type = 'table'",
                                     add_table, &listing, NULL),
                        ==, SQLITE_OK);
        sqlite3_close(listing.database);
        fuzz_add_seed(seeds, &(uint8_t){i}, 1);
    }
}

const FuzzTarget fuzz_session = {"session", prepare, run, 100, replay};
