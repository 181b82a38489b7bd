/* Files that are no sessions, or damaged ones, get an error and nothing worse. */
#include "engine/analysis/tree-view.h"
#include "engine/formats/export.h"
#include "engine/formats/report.h"
#include "engine/session/block.h"
#include "engine/session/copy.h"
#include "engine/session/cost-sums.h"
#include "engine/session/summary.h"
#include "engine/session/timeline.h"
#include "tests/engine/session/generate.h"
#include "tests/support/support.h"

#include <sqlite3.h>

#define SALVAGED_DRAWS UINT64_C(20)

static char *good_bytes;
static size_t good_size_bytes;

static char *write_file(const char *bytes, size_t size_bytes)
{
    char *path = drt_test_dup_temp_path("test.drawtime");
    g_assert_true(
        g_file_set_contents_full(path, bytes, size_bytes, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static char *write_altered(const char *sql)
{
    char *path = write_file(good_bytes, good_size_bytes);
    sqlite3 *database;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    sqlite3_exec(database, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);
    return path;
}

/* Does all that the window and the CLI would, and returns the first error. */
static GError *read_everything(const char *path)
{
    GError *error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    g_autoptr(DrtReport) report =
        session ? drt_report_new(session, 0, 0, UINT32_MAX, NULL, &error) : NULL;
    if (!report || !report->stream)
        return error;
    g_free(drt_report_to_text(report, session, NULL));
    g_free(drt_report_to_json(report, session, NULL));
    g_free(drt_session_dup_output(session, &error));

    const DrtStream *stream = report->stream;
    for (int64_t end_ns = stream->end_ns; end_ns > 1000 && !error; end_ns /= 100) {
        g_autoptr(DrtTimeline) timeline =
            drt_timeline_query(session, &(DrtTimelineQuery){stream->id, 0, end_ns, 300}, &error);
        g_assert_true(!timeline != !error);
    }
    g_autoptr(DrtTree) tree =
        error ? NULL : drt_tree_load(session, stream->id, 1, DRT_TREE_GPU, &error);
    if (tree)
        drt_tree_view_free(drt_tree_view_new(tree, NULL));
    for (uint32_t node = 0; tree && node < tree->node_count; node++)
        g_strfreev(drt_tree_dup_arguments(tree, node));
    for (DrtCsvTable table = 0; table < DRT_CSV_TABLE_COUNT && !error; table++) {
        g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
        drt_export(session, &(DrtExportOptions){.table = table}, out, NULL, &error);
    }
    return error;
}

static void assert_fails(char *path, DrtSessionError code)
{
    g_autoptr(GError) error = read_everything(path);
    g_assert_error(error, DRT_SESSION_ERROR, (int)code);
    drt_test_assert_contains(error->message, path);
    g_free(path);
}

static void test_not_a_session(void)
{
    g_autofree char *text = g_strnfill(5000, 'x');
    assert_fails(drt_test_dup_temp_path("missing"), DRT_SESSION_ERROR_NOT_FOUND);
    assert_fails(drt_test_make_folder(), DRT_SESSION_ERROR_IO);
    assert_fails(write_file("", 0), DRT_SESSION_ERROR_NOT_A_SESSION);
    assert_fails(write_file(text, 5), DRT_SESSION_ERROR_NOT_A_SESSION);
    assert_fails(write_file(text, 5000), DRT_SESSION_ERROR_NOT_A_SESSION);
    assert_fails(write_altered("PRAGMA user_version = 4"), DRT_SESSION_ERROR_NEWER_FORMAT);

    g_autofree char *other = write_altered("PRAGMA application_id = 0; PRAGMA journal_mode = WAL");
    g_autofree char *log = g_strconcat(other, "-wal", NULL);
    assert_fails(g_strdup(other), DRT_SESSION_ERROR_NOT_A_SESSION);
    g_assert_false(g_file_test(log, G_FILE_TEST_EXISTS));
}

static void test_damaged(void)
{
    static const char *const alterations[] = {
        "DELETE FROM session",
        "DROP TABLE passes",
        ("DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE forever(stream, text) AS"
         " (SELECT 0, '' UNION ALL SELECT * FROM forever) SELECT * FROM forever"),
        "DELETE FROM frames WHERE number = 2060",
        "DELETE FROM frames WHERE number = 1",
        "UPDATE frames SET mode = 200",
        "UPDATE frame_blocks SET data = zeroblob(100)",
        "UPDATE tracks SET events = 9000000000000000000",
        "UPDATE tracks SET depths = 1000",
        "UPDATE event_blocks SET events = events + 1",
        "UPDATE event_blocks SET data = substr(data, 1, 500) || x'5a' || substr(data, 502)",
        "UPDATE event_blocks SET data = NULL",
        "UPDATE summaries SET spans = 4000000000",
        "UPDATE summaries SET spans = spans - 1",
        "DELETE FROM summaries",
        "UPDATE cost_batches SET data = substr(data, 1, 20)",
    };
    g_autofree char *good = write_file(good_bytes, good_size_bytes);
    g_assert_null(read_everything(good));
    for (size_t i = 0; i < G_N_ELEMENTS(alterations); i++) {
        g_test_message("%s", alterations[i]);
        assert_fails(write_altered(alterations[i]), DRT_SESSION_ERROR_DAMAGED);
    }
}

static void test_cut_short(void)
{
    const size_t sizes_bytes[] = {100, good_size_bytes / 2, good_size_bytes - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes_bytes); i++) {
        g_autofree char *path = write_file(good_bytes, sizes_bytes[i]);
        g_autoptr(GError) error = read_everything(path);
        g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_CUT_SHORT);
        drt_test_assert_contains(error->message, "cut short");
    }
}

/* Every frame that is kept is as it was, with all of its events or none. Returns how many have. */
static uint32_t check_salvaged(const char *path, DrtSession *whole)
{
    g_autoptr(GError) error = read_everything(path);
    g_assert_no_error(error);
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    drt_test_assert_contains(drt_session_get_info(session)->notes[0].text, "cut short");
    const DrtStream *stream = drt_session_get_stream(session, 1, NULL);
    const uint32_t length = drt_frame_list_get_length(stream->frames);
    g_assert_cmpuint(drt_totals_get(&stream->counts, DRT_KIND_DRAW), ==, length * SALVAGED_DRAWS);
    uint32_t kept = 0;
    for (uint32_t frame = 0; frame < length; frame++) {
        const DrtFrameTime time = drt_frame_list_get(stream->frames, frame);
        kept += !(time.flags & DRT_FRAME_TRIMMED);
        if (frame % 500 && frame + 1 < length &&
            drt_frame_list_get(stream->frames, frame + 1).flags == time.flags)
            continue;
        for (DrtTreeSide side = DRT_TREE_GPU; side <= DRT_TREE_CPU; side++) {
            g_autoptr(DrtTree) tree = drt_tree_load(session, 1, frame, side, NULL);
            g_autoptr(DrtTree) original = drt_tree_load(whole, 1, frame, side, NULL);
            g_assert_cmpint(time.end_ns, ==, original->frame.time.end_ns);
            const bool is_lost = time.flags & DRT_FRAME_TRIMMED ||
                                 (side == DRT_TREE_CPU && !stream->tracks[1].event_count);
            g_assert_cmpuint(tree->node_count, ==, is_lost ? 0 : original->node_count);
        }
    }
    g_test_message("%u frames, %u with events", length, kept);
    return kept;
}

static void test_salvage(void)
{
    g_autofree char *whole_path = drt_test_dup_temp_path("whole.drawtime");
    g_autofree char *saved = drt_test_dup_temp_path("saved.drawtime");
    drt_generate_session(whole_path,
                         &(DrtGenerateOptions){.frames = 9000, .draws = SALVAGED_DRAWS});
    g_autoptr(DrtSession) whole = drt_session_open(whole_path, NULL);
    g_autofree char *bytes = NULL;
    size_t size_bytes;
    g_assert_true(g_file_get_contents(whole_path, &bytes, &size_bytes, NULL));

    /* Each table takes a page even when empty, so the cuts are measured from after those. */
    g_autofree char *least_path = drt_test_dup_temp_path("least.drawtime");
    drt_generate_session(least_path, &(DrtGenerateOptions){.frames = 1, .draws = 1});
    g_autoptr(GMappedFile) least = g_mapped_file_new(least_path, FALSE, NULL);
    const size_t quarter_bytes = (size_bytes - g_mapped_file_get_length(least)) / 4;
    g_test_message("%zu bytes, in quarters of %zu", size_bytes, quarter_bytes);

    const DrtCopyOptions options = {.replace = true};
    const size_t sizes_bytes[] = {100, 9000, size_bytes - 2 * quarter_bytes,
                                  size_bytes - quarter_bytes, size_bytes - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes_bytes); i++) {
        g_autofree char *path = write_file(bytes, sizes_bytes[i]);
        g_autoptr(GError) error = NULL;
        drt_session_salvage(path, saved, &options, NULL, &error);
        if (i < 2) {
            g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED);
            continue;
        }
        g_assert_no_error(error);
        g_assert_cmpuint(check_salvaged(saved, whole), >=, 3000 * (i - 2));
        g_autofree char *after = NULL;
        g_assert_true(g_file_get_contents(path, &after, NULL, NULL));
        g_assert_cmpmem(after, sizes_bytes[i], bytes, sizes_bytes[i]);
    }
}

/* Most of a short session is the first pages of its tables, so whole tables are lost. */
static void test_salvage_short(void)
{
    g_autofree char *whole_path = drt_test_dup_temp_path("short.drawtime");
    g_autofree char *saved = drt_test_dup_temp_path("saved-short.drawtime");
    drt_generate_session(whole_path, &(DrtGenerateOptions){.frames = 10, .draws = 4});
    g_autofree char *bytes = NULL;
    size_t size_bytes;
    g_assert_true(g_file_get_contents(whole_path, &bytes, &size_bytes, NULL));
    const size_t kept_bytes = size_bytes * 9 / 10;
    memset(bytes + kept_bytes, 0xff, size_bytes - kept_bytes);
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        g_autofree char *path = write_file(bytes, is_cut ? kept_bytes : size_bytes);
        g_assert_true(
            drt_session_salvage(path, saved, &(DrtCopyOptions){.replace = true}, NULL, NULL));
        g_autoptr(DrtSession) session = drt_session_open(saved, NULL);
        g_assert_cmpuint(drt_frame_list_get_counted(drt_session_get_info(session)->streams->frames),
                         ==, 10);
    }
}

static void test_bad_block(void)
{
    g_autofree char *path =
        write_altered("UPDATE event_blocks SET data = x'00' WHERE track = 1 AND number = 0");
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_assert_null(drt_tree_load(session, 1, 5, DRT_TREE_GPU, NULL));
    g_autoptr(DrtTree) intact = drt_tree_load(session, 1, 2099, DRT_TREE_GPU, NULL);
    g_assert_cmpuint(intact->node_count, >, 20);
}

static void test_older_tables(void)
{
    g_autofree char *path = write_altered("DROP TABLE compiles; ALTER TABLE marks DROP COLUMN text;"
                                          "INSERT INTO marks VALUES (0, 1, 5)");
    g_assert_null(read_everything(path));
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_assert_cmpint(drt_session_get_info(session)->marks[0].time_ns, ==, 5);
}

static void test_flipped_bytes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint32_t refused = 0;
    for (int round = 0; round < 150; round++) {
        g_autofree char *bytes = g_memdup2(good_bytes, good_size_bytes);
        for (int i = 0; i <= round % 20; i++)
            bytes[g_rand_int(random) % good_size_bytes] = (char)g_rand_int(random);
        g_autofree char *path = write_file(bytes, good_size_bytes);
        g_autoptr(GError) error = read_everything(path);
        refused += error != NULL;
        g_assert_true(!error || error->domain == DRT_SESSION_ERROR);
    }
    g_assert_cmpuint(refused, >, 50);
}

/* Noise under a right checksum gets past zstd, to the decoders themselves. */
static void test_noise_in_blobs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    DrtPacker *packer = drt_packer_new();
    DrtUnpacker *unpacker = drt_unpacker_new();
    for (int round = 0; round < 3000; round++) {
        uint32_t count = 1 + round % DRT_MAX_BLOB_COLUMNS;
        uint8_t *cursors[DRT_MAX_BLOB_COLUMNS];
        drt_packer_begin(packer, cursors, count);
        for (int i = 0; i < 1000; i++)
            *cursors[g_rand_int(random) % count]++ = g_rand_int(random) >> (round % 7 + 24);
        const GByteArray *blob = drt_packer_end(packer, cursors, count);

        static DrtStoredEvent events[200];
        static DrtSpan spans[200];
        static DrtFrameTime frames[DRT_BLOCK_FRAMES];
        g_assert_false(drt_block_unpack_events(unpacker, blob->data, blob->len, events, 200));
        g_assert_false(drt_block_unpack_events_1(unpacker, blob->data, blob->len, events, 200));
        g_auto(DrtCostSums) sums;
        drt_cost_sums_init(&sums);
        g_assert_false(drt_cost_sums_unpack(&sums, unpacker, blob->data, blob->len));
        g_assert_false(drt_summary_unpack(unpacker, blob->data, blob->len, spans, 200));
        g_assert_false(drt_block_unpack_frames(unpacker, blob->data, blob->len, frames));
    }
    drt_unpacker_free(unpacker);
    drt_packer_free(packer);
}

/* The same for a real block with a few bytes changed, which the decoder follows much further. */
static void test_noise_in_events(void)
{
    g_autofree char *path = write_file(good_bytes, good_size_bytes);
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    DrtEventCursor cursor = {session, 1, drt_session_get_stream(session, 1, NULL)->tracks, 0};
    drt_session_begin(session);
    g_assert_true(drt_event_cursor_next(&cursor));
    g_assert_true(drt_session_end(session, NULL));

    enum {
        EVENTS = 200,
        COLUMNS = 18
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    DrtPacker *packer = drt_packer_new();
    DrtUnpacker *good = drt_unpacker_new();
    DrtUnpacker *unpacker = drt_unpacker_new();
    const GByteArray *blob = drt_block_pack_events(packer, cursor.events, EVENTS);
    DrtBlobColumn columns[COLUMNS];
    g_assert_true(drt_unpacker_open(good, blob->data, blob->len, columns, COLUMNS));
    for (int round = 0; round < 2000; round++) {
        uint8_t *cursors[COLUMNS];
        drt_packer_begin(packer, cursors, COLUMNS);
        for (int i = 0; i < COLUMNS; i++) {
            for (size_t at = 0; at < columns[i].size_bytes; at++)
                *cursors[i]++ =
                    g_rand_int(random) % 500 ? columns[i].bytes[at] : g_rand_int(random);
        }
        blob = drt_packer_end(packer, cursors, COLUMNS);
        static DrtStoredEvent events[EVENTS];
        bool is_taken = drt_block_unpack_events(unpacker, blob->data, blob->len, events, EVENTS);
        for (const DrtStoredEvent *at = events; is_taken && at < events + EVENTS; at++)
            g_assert_true(at->event.kind < DRT_KIND_COUNT && at->event.depth < DRT_MAX_DEPTH &&
                          (at->event.duration_ns >= 0 || at->event.start_ns == DRT_UNMEASURED));
    }
    drt_unpacker_free(unpacker);
    drt_unpacker_free(good);
    drt_packer_free(packer);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "good.drawtime", NULL);
    drt_generate_session(path,
                         &(DrtGenerateOptions){.frames = 2100, .draws = 20, .hitch_frame = 9});
    g_assert_true(g_file_get_contents(path, &good_bytes, &good_size_bytes, NULL));

    g_test_add_func("/damage/not-a-session", test_not_a_session);
    g_test_add_func("/damage/damaged", test_damaged);
    g_test_add_func("/damage/cut-short", test_cut_short);
    g_test_add_func("/damage/salvage", test_salvage);
    g_test_add_func("/damage/salvage-short", test_salvage_short);
    g_test_add_func("/damage/bad-block", test_bad_block);
    g_test_add_func("/damage/older-tables", test_older_tables);
    g_test_add_func("/damage/flipped-bytes", test_flipped_bytes);
    g_test_add_func("/damage/noise-in-blobs", test_noise_in_blobs);
    g_test_add_func("/damage/noise-in-events", test_noise_in_events);
    return g_test_run();
}
