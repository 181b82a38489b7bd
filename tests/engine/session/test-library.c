/* Saved sessions: annotating, copying, listing and trashing them. */
#include "engine/formats/export.h"
#include "engine/session/annotations.h"
#include "engine/session/copy.h"
#include "engine/session/costs.h"
#include "engine/session/listing.h"
#include "engine/session/rows.h"
#include "engine/session/trash.h"
#include "tests/engine/session/fixture.h"
#include "tests/support/sessions.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sqlite3.h>
#include <sys/wait.h>

#define SECRET "A shader's entry point"

static char *copy_sample(const char *folder, const char *name)
{
    g_autoptr(GFile) from = g_file_new_for_path(SAMPLES "/format-1.drawtime");
    g_autoptr(GFile) to = g_file_new_build_filename(folder, name, NULL);
    g_assert_true(g_file_copy(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, NULL));
    return g_file_get_path(to);
}

static bool file_holds(const char *path, const char *text)
{
    g_autofree char *bytes = NULL;
    size_t size_bytes;
    g_assert_true(g_file_get_contents(path, &bytes, &size_bytes, NULL));
    return memmem(bytes, size_bytes, text, strlen(text));
}

static char *export(DrtSession *session, DrtCsvTable table)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(drt_export(session, &(DrtExportOptions){.table = table}, out, NULL, NULL));
    GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(out);
    return g_strndup(g_memory_output_stream_get_data(memory),
                     g_memory_output_stream_get_data_size(memory));
}

static void test_annotations(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = copy_sample(folder, "old.drawtime");
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    g_autofree char *before = export(session, DRT_CSV_EVENTS);

    g_autoptr(GError) error = NULL;
    drt_session_annotate(
        path, &(DrtAnnotations){" Town'); DROP ", "Regretted", DRT_STRV("GPU", " ", "gpu", " v2")},
        &error);
    g_assert_no_error(error);
    g_assert_true(drt_session_annotate(path, &(DrtAnnotations){.comment = "A\nB"}, NULL));
    g_assert_false(file_holds(path, "Regretted"));
    uint64_t late = drt_session_add_mark(path, 9 * MS, "Late", NULL);
    uint64_t early = drt_session_add_mark(path, MS, "", NULL);
    uint64_t wrong = drt_session_add_mark(path, 5 * MS, "Wrong", NULL);
    g_assert_true(drt_session_rename_mark(path, early, "Early", NULL));
    g_assert_true(drt_session_remove_mark(path, wrong, NULL));
    g_assert_false(drt_session_remove_mark(path, wrong, &error));
    g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND);
    g_autofree char *long_tag = g_strnfill(DRT_MAX_TITLE_BYTES + 1, 'x');
    g_assert_false(
        drt_session_annotate(path, &(DrtAnnotations){"Lost", NULL, DRT_STRV(long_tag)}, NULL));

    g_assert_true(drt_session_refresh(session, NULL));
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpstr(info->title, ==, "Town'); DROP");
    g_assert_cmpstr(info->comment, ==, "A\nB");
    g_assert_cmpstrv(info->tags, DRT_STRV("GPU", "v2"));
    g_assert_cmpuint(info->mark_count, ==, 2);
    g_assert_cmpstr(info->marks[0].text, ==, "Early");
    g_assert_cmpuint(info->marks[1].id, ==, late);
    g_autofree char *after = export(session, DRT_CSV_EVENTS);
    g_assert_cmpstr(after, ==, before);
    g_assert_true(drt_session_refresh(session, NULL));
    g_assert_true(drt_session_get_info(session) == info);
}

static void test_killed_edit(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = copy_sample(folder, "old.drawtime");
    pid_t child = fork();
    if (child == 0) {
        sqlite3 *database;
        sqlite3_open(path, &database);
        sqlite3_exec(database, "BEGIN; DELETE FROM frames", NULL, NULL, NULL);
        sqlite3_db_cacheflush(database);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    g_assert_cmpuint(drt_frame_list_get_counted(drt_session_get_info(session)->streams->frames), ==,
                     12);
}

static void test_live(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GError) error = NULL;
    g_assert_cmpuint(drt_session_add_mark(fixture->path, 0, "", &error), ==, 0);
    g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IN_USE);
    g_clear_error(&error);
    g_assert_null(drt_session_trash(fixture->path, &error));
    g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IN_USE);
}

static DrtSession *save_copy(DrtSession *session, const char *name, const DrtCopyOptions *options)
{
    g_autofree char *path = drt_test_dup_temp_path(name);
    g_autoptr(GError) error = NULL;
    drt_session_save_copy(session, path, options, NULL, &error);
    g_assert_no_error(error);
    return drt_test_open_session(path);
}

static GBytes *dup_shader(DrtSession *session, uint32_t *blobs)
{
    drt_session_begin(session);
    DrtQuery query =
        DRT_SELECT(session, "SELECT (SELECT count(*) FROM blobs), max(spirv) FROM shader_code");
    drt_query_step(&query);
    *blobs = drt_query_read_count(&query);
    GBytes *code = drt_session_dup_blob(session, drt_query_read_integer(&query));
    drt_query_clear(&query);
    g_assert_true(drt_session_end(session, NULL));
    return code;
}

static void test_shaders(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint64_t id = 1; id <= 2; id++) {
        DrtRow row = {DRT_TABLE_SHADER_CODE, id << 62};
        drt_row_set_text(&row, DRT_CODE_SPIRV, SECRET);
        drt_writer_add_row(fixture->writer, STREAM, &row);
    }
    drt_writer_add_output(fixture->writer, "Hello", 5);
    fixture_commit(fixture);

    g_autoptr(DrtSession) whole = save_copy(fixture_read(fixture), "whole", &(DrtCopyOptions){0});
    uint32_t blobs;
    g_autoptr(GBytes) code = dup_shader(whole, &blobs);
    g_assert_cmpuint(blobs, ==, 1);
    g_assert_cmpmem(g_bytes_get_data(code, NULL), g_bytes_get_size(code), SECRET, strlen(SECRET));
    g_assert_true(file_holds(drt_session_get_info(whole)->path, SECRET));
    g_autofree char *output = drt_session_dup_output(whole, NULL);
    g_assert_cmpstr(output, ==, "Hello");

    g_autoptr(DrtSession) bare =
        save_copy(whole, "bare", &(DrtCopyOptions){.without_shaders = true});
    g_assert_null(dup_shader(bare, &blobs));
    g_assert_false(file_holds(drt_session_get_info(bare)->path, SECRET));
    g_assert_cmpstr(drt_session_get_info(bare)->program, ==, "game");
}

/* The rows of frames in the range, as a copy of it would number them. */
static char *cut_rows(const char *csv, uint32_t first, uint32_t count)
{
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    GString *text = g_string_append_c(g_string_new(lines[0]), '\n');
    for (char **line = lines + 1; **line; line++) {
        char *rest;
        uint32_t frame = g_ascii_strtoull(*line, &rest, 10) - first;
        if (frame < count)
            g_string_append_printf(text, "%u%s\n", frame, rest);
    }
    return g_string_free(text, FALSE);
}

static void test_copies(void)
{
    g_autoptr(DrtSession) session = drt_test_open_session(SAMPLES "/format-1.drawtime");
    g_autoptr(DrtSession) whole = save_copy(session, "whole", &(DrtCopyOptions){0});
    g_autoptr(DrtSession) part = save_copy(session, "part", &(DrtCopyOptions){STREAM, 4, 6});
    for (DrtCsvTable table = 0; table < DRT_CSV_TABLE_COUNT; table++) {
        g_autofree char *original = export(session, table);
        g_autofree char *copied = export(whole, table);
        g_assert_cmpstr(copied, ==, original);
        if (table == DRT_CSV_COUNTERS)
            continue;
        g_autofree char *expected = cut_rows(original, 4, 6);
        g_autofree char *cut = export(part, table);
        g_assert_cmpstr(cut, ==, expected);
    }
    const DrtSessionInfo *info = drt_session_get_info(part);
    g_assert_cmpstr(info->date, ==, drt_session_get_info(session)->date);
    g_assert_cmpuint(drt_totals_get(&info->streams[0].counts, DRT_KIND_DRAW), ==, 6 * 150);

    drt_session_begin(session);
    drt_session_begin(part);
    g_autoptr(DrtCosts) theirs = drt_session_read_costs(session, STREAM, 4, 6);
    g_autoptr(DrtCosts) ours = drt_session_read_costs(part, STREAM, 0, UINT32_MAX);
    g_assert_true(drt_session_end(session, NULL) && drt_session_end(part, NULL));
    for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++) {
        g_assert_cmpuint(ours->of[kind].count, ==, theirs->of[kind].count);
        g_assert_cmpint(ours->of[kind].total_ns, ==, theirs->of[kind].total_ns);
    }
}

static void assert_no_copy(DrtSession *session, const char *path, const DrtCopyOptions *options,
                           GCancellable *cancellable, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(drt_session_save_copy(session, path, options, cancellable, &error));
    drt_test_assert_contains(error->message, cause);
}

static void test_refused_copies(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = copy_sample(folder, "a.drawtime");
    g_autofree char *other = g_build_filename(folder, "b.drawtime", NULL);
    g_assert_true(g_file_set_contents(other, "Precious", -1, NULL));
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_cancellable_cancel(cancelled);

    assert_no_copy(session, path, &(DrtCopyOptions){.replace = true}, NULL, "being copied");
    assert_no_copy(session, other, &(DrtCopyOptions){0}, NULL, "exists");
    assert_no_copy(session, other, &(DrtCopyOptions){STREAM, 9, 9, .replace = true}, NULL,
                   "no frame");
    assert_no_copy(session, other, &(DrtCopyOptions){.replace = true}, cancelled, "cancelled");
    assert_no_copy(session, "/no/such/folder", &(DrtCopyOptions){0}, NULL, "/no/such/folder:");
    g_assert_true(file_holds(other, "Precious"));
    g_assert_cmpint(g_unlink(path) + g_unlink(other) + g_rmdir(folder), ==, 0);
}

static void test_listing(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *old = copy_sample(folder, "old.drawtime");
    g_free(copy_sample(folder, "other \xff.drawtime"));
    g_autofree char *broken = g_build_filename(folder, "broken.drawtime", NULL);
    g_assert_true(g_file_set_contents(broken, "Nothing", -1, NULL));
    for (uint32_t pending = 3; pending--;) {
        g_autoptr(DrtListing) listing = drt_listing_new(folder, 0, NULL);
        g_assert_cmpuint(listing->count, ==, 3);
        g_assert_cmpuint(listing->pending, ==, pending);
        g_assert_false(listing->sessions[2 - pending].is_pending);
    }

    g_assert_true(
        drt_session_annotate(old, &(DrtAnnotations){"Straße", .tags = DRT_STRV("slow")}, NULL));
    g_autoptr(DrtListing) listing = drt_listing_new(folder, 0, NULL);
    uint64_t size_bytes = 0;
    uint32_t found = 0;
    for (const DrtListedSession *at = listing->sessions; at < listing->sessions + 3; at++) {
        size_bytes += at->size_bytes;
        found += drt_listed_session_matches(at, " SLOW strasse llvm");
        if (g_str_equal(at->path, broken)) {
            drt_test_assert_contains(at->problem, "not a Drawtime session");
            continue;
        }
        g_assert_null(at->problem);
        g_assert_cmpstr(at->program, ==, "drawtime-demo");
        g_assert_cmpstr(at->arguments, ==, "--headless --size 160x120 --draws 150");
        g_assert_cmpuint(at->frames, ==, 12);
        g_assert_cmpint(at->mean_frame_ns, ==, 29255898);
        g_assert_cmpuint(at->sparkline_count, ==, 12);
        g_assert_true(isnan(at->sparkline_ms[0]) && at->sparkline_ms[1] > 17);
    }
    g_assert_cmpuint(found, ==, 1);
    g_assert_cmpuint(listing->size_bytes, ==, size_bytes);

    g_autoptr(DrtListing) none = drt_listing_new("/no/such/folder", 0, NULL);
    g_assert_cmpuint(none->count, ==, 0);
}

static void test_trash(void)
{
    const char *folder = g_get_user_data_dir();
    g_mkdir_with_parents(folder, 0700);
    g_mkdir_with_parents(g_get_home_dir(), 0700);
    g_autofree char *path = copy_sample(folder, "same.drawtime");
    g_assert_true(drt_session_annotate(path, &(DrtAnnotations){"First"}, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtTrashed) first = drt_session_trash(path, &error);
    g_assert_no_error(error);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

    g_free(copy_sample(folder, "same.drawtime"));
    g_assert_false(drt_trashed_restore(first, NULL));
    g_autoptr(DrtTrashed) second = drt_session_trash(path, NULL);
    g_assert_nonnull(second);
    g_assert_true(drt_trashed_restore(first, NULL));
    g_assert_true(file_holds(path, "First"));
    g_assert_false(drt_trashed_restore(first, &error));
    g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/library/annotations", test_annotations);
    g_test_add_func("/library/killed-edit", test_killed_edit);
    g_test_add_func("/library/live", test_live);
    g_test_add_func("/library/shaders", test_shaders);
    g_test_add_func("/library/copies", test_copies);
    g_test_add_func("/library/refused-copies", test_refused_copies);
    g_test_add_func("/library/listing", test_listing);
    g_test_add_func("/library/trash", test_trash);
    return g_test_run();
}
