/* A replica has the original's rows, and takes no harm from nonsense. */
#include "engine/session/mirror.h"
#include "tests/engine/record/harness.h"

#include <sqlite3.h>

static void keep_changes(GBytes *changes, void *commits)
{
    g_ptr_array_add(commits, g_bytes_ref(changes));
}

static GPtrArray *record(const char *script, int64_t keep_ns)
{
    GPtrArray *commits = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *path = drt_test_dup_temp_path("original");
    g_autoptr(DrtRecorder) recorder =
        start_script(script, (DrtRecorderOptions){path, .keep_ns = keep_ns, .mirror = keep_changes,
                                                  .mirror_data = commits});
    drt_test_wait_until(drt_recorder_get_status(recorder)->has_work);
    drt_recorder_trigger(recorder, DRT_TRIGGER_MARK, "here");
    drt_test_wait_until(drt_recorder_get_status(recorder)->marks == 1);
    touch("go");
    wait_until_finished(recorder);
    g_assert_no_error((GError *)drt_recorder_get_error(recorder));
    return commits;
}

/* Returns how many commits were taken, up to the first that was nonsense. */
static guint replicate(const GPtrArray *commits, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.replace = true}, &error);
    g_assert_no_error(error);
    DrtReplica *replica = drt_replica_new(writer);
    guint taken = 0;
    while (taken < commits->len && drt_replica_apply(replica, commits->pdata[taken]))
        taken++;
    int status = 0;
    const DrtEnding ending = drt_replica_get_ending(replica, &status);
    drt_replica_free(replica);
    drt_writer_finish(writer, ending, status, &error);
    g_assert_no_error(error);
    return taken;
}

static int assert_same_table(void *database, int count, char **values, char **names)
{
    const char *columns = g_str_equal(values[0], "session")
                              ? "finished, ending, status, folder, date, system, kernel"
                              : "*";
    g_autofree char *sql = g_strdup_printf(
        "SELECT 1 FROM (SELECT %1$s FROM main.%2$s EXCEPT SELECT %1$s FROM other.%2$s) UNION ALL "
        "SELECT 1 WHERE (SELECT count(*) FROM main.%2$s) != (SELECT count(*) FROM other.%2$s)",
        columns, values[0]);
    sqlite3_stmt *differences = NULL;
    g_assert_cmpint(sqlite3_prepare_v2(database, sql, -1, &differences, NULL), ==, SQLITE_OK);
    if (sqlite3_step(differences) != SQLITE_DONE)
        g_error("The table %s differs", values[0]);
    sqlite3_finalize(differences);
    return 0;
}

static void assert_same_rows(const char *path)
{
    g_autofree char *original = drt_test_dup_temp_path("original");
    g_autofree char *script = g_strdup_printf(
        "ATTACH '%s' AS other; SELECT name FROM main.sqlite_schema WHERE type = 'table'", path);
    sqlite3 *database = NULL;
    g_assert_cmpint(sqlite3_open(original, &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(database, script, assert_same_table, database, NULL), ==,
                    SQLITE_OK);
    sqlite3_close(database);
}

#define VARIED                                                                                     \
    "agent stream=present counters plan=1 frames=3 await=go swapchain draws=300 frames=90 link "   \
    "row=1 note=Hello stream counters plan=1 frames=2 unfinished exit=3"

static void test_same(void)
{
    g_autoptr(GPtrArray) commits = record(VARIED, 0);
    g_autofree char *path = drt_test_dup_temp_path("replica");
    g_assert_cmpuint(replicate(commits, path), ==, commits->len);
    assert_same_rows(path);
    g_autoptr(DrtSessionInfo) info = read_session(path);
    assert_frames(info, 1, 90, 3 * FAKE_DRAWS + 90 * 300);
    g_assert_cmpint(info->status, ==, 3);
}

static void test_trimmed(void)
{
    g_autoptr(GPtrArray) commits =
        record("agent stream frames=1 await=go draws=50 frames=6000", 200000000);
    g_autofree char *path = drt_test_dup_temp_path("replica");
    g_assert_cmpuint(replicate(commits, path), ==, commits->len);
    assert_same_rows(path);
    g_autoptr(DrtSessionInfo) info = read_session(path);
    g_assert_cmpuint(info->streams[0].trim_count, >, 0);
}

static int64_t count_stored_events(const char *path)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *sum = NULL;
    sqlite3_open(path, &database);
    sqlite3_prepare_v2(database, "SELECT sum(events) FROM event_blocks WHERE track = 1", -1, &sum,
                       NULL);
    g_assert_cmpint(sqlite3_step(sum), ==, SQLITE_ROW);
    const int64_t count = sqlite3_column_int64(sum, 0);
    sqlite3_finalize(sum);
    sqlite3_close(database);
    return count;
}

static void test_forgetting(void)
{
    g_autoptr(GPtrArray) commits =
        record("agent stream draws=997 frames=1 await=go frames=1999", 0);
    g_autofree char *original = drt_test_dup_temp_path("original");
    g_autofree char *path = drt_test_dup_temp_path("replica");
    g_assert_cmpuint(replicate(commits, path), ==, commits->len);
    g_assert_cmpint(count_stored_events(path), ==, 2000 * (997 + FAKE_FIRST_DRAW));
    g_assert_cmpint(count_stored_events(original), <, 1200000);
}

/* Whatever is taken gives a session that opens or is called damaged. */
static void test_nonsense(void)
{
    g_autoptr(GPtrArray) commits = record(VARIED, 0);
    g_autofree char *path = drt_test_dup_temp_path("replica");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint refusals = 0;
    for (int round = 0; round < (g_test_thorough() ? 3000 : 30); round++) {
        const guint index = g_rand_int_range(random, 0, (int)commits->len);
        GBytes *whole = commits->pdata[index];
        GByteArray *bytes = g_bytes_unref_to_array(g_bytes_ref(whole));
        bytes->data[g_rand_int_range(random, 0, (int)bytes->len)] = g_rand_int(random);
        if (round % 3 == 0)
            g_byte_array_set_size(bytes, g_rand_int_range(random, 1, (int)bytes->len));
        commits->pdata[index] = g_byte_array_free_to_bytes(bytes);
        refusals += replicate(commits, path) < commits->len;
        g_bytes_unref(commits->pdata[index]);
        commits->pdata[index] = whole;

        g_autoptr(GError) error = NULL;
        g_autoptr(DrtSession) session = drt_session_open(path, &error);
        if (!session)
            g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED);
    }
    g_assert_cmpuint(refusals, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mirror/same", test_same);
    g_test_add_func("/mirror/trimmed", test_trimmed);
    g_test_add_func("/mirror/forgetting", test_forgetting);
    g_test_add_func("/mirror/nonsense", test_nonsense);
    return g_test_run();
}
