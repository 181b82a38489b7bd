/* A session file's life: creating, replacing, sealing and recovering it. */
#include "engine/analysis/report.h"
#include "engine/analysis/tree.h"
#include "engine/session/timeline.h"
#include "tests/engine/session/fixture.h"
#include "tests/engine/session/generate.h"
#include "tests/support/sessions.h"

#include <glib/gstdio.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static uint32_t count_files_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    uint32_t count = 0;
    while (g_dir_read_name(listing))
        count++;
    return count;
}

static uint32_t count_frames(const char *path)
{
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    const DrtStream *stream = drt_session_info_get_default_stream(drt_session_get_info(session));
    return stream ? drt_frame_list_get_counted(stream->frames) : 0;
}

static void assert_refused(const char *path, bool replace, DrtSessionError code, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_writer_new(path, &(DrtWriterOptions){.replace = replace}, &error));
    g_assert_error(error, DRT_SESSION_ERROR, (int)code);
    drt_test_assert_contains(error->message, path);
    drt_test_assert_contains(error->message, cause);
}

/* Returns the child's status from waitpid(). */
static int run_in_child(void (*function)(const char *), const char *path)
{
    pid_t child = fork();
    if (child == 0) {
        function(path);
        _exit(0);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    return status;
}

/* Commits 20 frames and the start of another, adds more, and is killed. */
static void record_and_die(const char *path)
{
    DrtWriter *writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    DrtGenerator *generator = drt_generator_new(writer, &(DrtGenerateOptions){.draws = 2000});
    for (int i = 0; i < 20; i++)
        drt_generator_add_frame(generator);
    drt_writer_add_events(writer, STREAM, &(DrtEventsMessage){QUEUE, 20, 1, .counts = {{7}}},
                          &(DrtEvent){9000 * MS, MS, .kind = DRT_KIND_SUBMIT});
    drt_writer_commit(writer, NULL);
    for (uint32_t id = 100; id < 200000; id++)
        drt_writer_add_string(writer, STREAM, id, "Enough to spill from the cache into the log");
    raise(SIGKILL);
}

static void check_killed_session(const char *path)
{
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpint(report->info->state, ==, DRT_SESSION_INTERRUPTED);
    g_assert_cmpuint(report->statistics.frames, ==, 20);
    g_assert_cmpuint(drt_totals_get(&report->stream->counts, DRT_KIND_DRAW), ==, 20 * 2000 + 7);
    g_assert_cmpuint(report->pass_count, ==, 4);
    g_assert_cmpuint(report->passes[0].frames, ==, 19);

    g_autoptr(DrtTree) tree = drt_tree_load(session, STREAM, 20, DRT_TREE_GPU, NULL);
    g_assert_true(tree->frame.time.flags & DRT_FRAME_UNFINISHED);
    g_assert_cmpuint(drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), ==, 7);
    g_assert_cmpuint(tree->node_count, ==, 1);
    g_assert_cmpint(tree->nodes[0].event.start_ns, ==, 9000 * MS);
}

static char *make_path(void)
{
    g_autofree char *folder = drt_test_make_folder();
    return g_build_filename(folder, "test.drawtime", NULL);
}

static char *make_killed_session(void)
{
    char *path = make_path();
    g_assert_cmpint(WTERMSIG(run_in_child(record_and_die, path)), ==, SIGKILL);
    g_assert_cmpuint(count_files_beside(path), ==, 3);
    return path;
}

static void test_killed(void)
{
    g_autofree char *path = make_killed_session();
    check_killed_session(path);
    g_assert_cmpuint(count_files_beside(path), ==, 1);
    check_killed_session(path);
}

/* Root may write anywhere, so the child first gives up its privileges. */
static void read_without_writing(const char *path)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {{0}};
    g_assert_cmpint(syscall(SYS_capset, &header, none), ==, 0);
    check_killed_session(path);
    assert_refused(path, true, DRT_SESSION_ERROR_IO, "Permission denied");
}

static void check_read_only(const char *path, uint32_t files)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_chmod(folder, 0555);
    int status = run_in_child(read_without_writing, path);
    g_chmod(folder, 0755);
    g_assert_cmpint(status, ==, 0);
    g_assert_cmpuint(count_files_beside(path), ==, files);
}

static void test_read_only(void)
{
    g_autofree char *path = make_killed_session();
    g_autofree char *index = g_strconcat(path, "-shm", NULL);
    g_unlink(index);
    check_read_only(path, 2);
    check_killed_session(path);
    check_read_only(path, 1);
}

static void test_existing(void)
{
    g_autofree char *path = make_killed_session();
    assert_refused(path, false, DRT_SESSION_ERROR_EXISTS, "--force");
    check_killed_session(path);
    assert_refused(path, false, DRT_SESSION_ERROR_EXISTS, "--force");
    g_assert_cmpuint(count_files_beside(path), ==, 1);
}

static void test_stale_log(void)
{
    for (int deleted = 0; deleted < 2; deleted++) {
        g_autofree char *path = make_killed_session();
        if (deleted)
            g_unlink(path);
        g_autoptr(DrtWriter) writer =
            drt_writer_new(path, &(DrtWriterOptions){.replace = !deleted}, NULL);
        g_assert_cmpuint(count_frames(path), ==, 0);
        g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));
        g_assert_cmpuint(count_frames(path), ==, 0);
        g_assert_cmpuint(count_files_beside(path), ==, 1);
    }
}

static void test_in_use(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_end_frame(fixture, MS, 0, MS);
    assert_refused(fixture->path, true, DRT_SESSION_ERROR_IN_USE, "another recording");
    fixture_finish(fixture);
    g_assert_cmpuint(count_frames(fixture->path), ==, 1);
}

static void test_unwritable(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *missing = g_build_filename(folder, "missing", "a.drawtime", NULL);
    g_autofree char *pipe = g_build_filename(folder, "pipe", NULL);
    assert_refused(missing, false, DRT_SESSION_ERROR_IO, "No such file");
    assert_refused(folder, true, DRT_SESSION_ERROR_IO, "it is a folder");
    mkfifo(pipe, 0600);
    assert_refused(pipe, true, DRT_SESSION_ERROR_IO, "not a regular file");
    g_assert_cmpuint(count_files_beside(pipe), ==, 1);
}

static void test_discard(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    drt_writer_discard(g_steal_pointer(&fixture->writer));
    g_assert_cmpuint(count_files_beside(fixture->path), ==, 0);
}

static void limit_file_size(rlim_t size_bytes)
{
    signal(SIGXFSZ, SIG_IGN);
    g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_bytes, size_bytes}), ==, 0);
}

static void replace_without_room(const char *path)
{
    limit_file_size(8192);
    assert_refused(path, true, DRT_SESSION_ERROR_IO, "Cannot write");
}

static void record_until_refused(const char *path)
{
    limit_file_size(2 << 20);
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.draws = 10000});
    uint32_t committed = 0;
    for (drt_generator_add_frame(generator); drt_writer_commit(writer, NULL); committed++)
        drt_generator_add_frame(generator);
    drt_generator_add_frame(generator);
    g_autoptr(GError) error = NULL;
    g_assert_false(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, &error));
    drt_test_assert_contains(error->message, path);
    g_assert_cmpuint(committed, >, 0);
    g_assert_cmpuint(count_frames(path) - committed, <=, 1);
}

static void test_no_room(void)
{
    g_autofree char *path = make_path();
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 5});
    g_assert_cmpint(run_in_child(replace_without_room, path), ==, 0);
    g_assert_cmpuint(count_frames(path), ==, 5);
    g_assert_cmpuint(count_files_beside(path), ==, 1);
    g_assert_cmpint(run_in_child(record_until_refused, path), ==, 0);
}

static void test_refresh(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, QUEUE, "0 submit 0 10");
    fixture_commit(fixture);
    g_autoptr(DrtSessionInfo) first =
        drt_session_info_ref(drt_session_get_info(fixture_read(fixture)));
    g_assert_cmpint(first->state, ==, DRT_SESSION_RECORDING);
    g_assert_cmpuint(drt_frame_list_get_length(first->streams[0].frames), ==, 1);
    fixture_commit(fixture);
    g_assert_true(drt_session_get_info(fixture_read(fixture)) == first);

    fixture_add(fixture, QUEUE, "0 submit 10 10");
    fixture_end_frame(fixture, 100, 0, 20);
    fixture_commit(fixture);
    g_autoptr(DrtTree) before = drt_tree_load(fixture->session, STREAM, 0, DRT_TREE_GPU, NULL);
    g_autoptr(DrtTree) after = drt_tree_load(fixture_read(fixture), STREAM, 0, DRT_TREE_GPU, NULL);
    g_assert_cmpuint(before->node_count, ==, 1);
    g_assert_cmpuint(after->node_count, ==, 2);
    g_assert_cmpuint(drt_frame_list_get_counted(first->streams[0].frames), ==, 0);
    g_assert_cmpuint(drt_frame_list_get_counted(fixture_get_stream(fixture)->frames), ==, 1);

    const DrtSessionInfo *last = drt_session_get_info(fixture_finish(fixture));
    g_assert_cmpint(last->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpint(last->status, ==, 3);
    g_assert_cmpuint(count_files_beside(fixture->path), ==, 1);
    GStatBuf status;
    g_stat(fixture->path, &status);
    g_assert_cmpuint(last->size_bytes, ==, status.st_size);
    g_assert_cmpuint(drt_writer_get_usage(fixture->writer).size_bytes, ==, status.st_size);
}

/* Every snapshot must hold whole frames. */
static void *read_until_finished(void *data)
{
    DrtSession *session = data;
    while (drt_session_get_info(session)->state == DRT_SESSION_RECORDING) {
        g_autoptr(GError) error = NULL;
        drt_session_refresh(session, &error);
        g_assert_no_error(error);
        const DrtStream *stream = drt_session_get_stream(session, STREAM, NULL);
        uint32_t frame = drt_frame_list_get_latest(stream->frames);
        g_autoptr(DrtTree) tree = drt_tree_load(session, STREAM, frame, DRT_TREE_GPU, &error);
        g_assert_no_error(error);
        DrtTotals counts = drt_tree_count_commands(tree, 0);
        g_assert_cmpuint(drt_totals_get(&counts, DRT_KIND_DRAW), ==, 3000);
        g_autoptr(DrtTimeline) timeline = drt_timeline_query(
            session, &(DrtTimelineQuery){STREAM, 0, stream->end_ns, 500}, &error);
        g_assert_no_error(error);
        g_assert_nonnull(find_slice(timeline->tracks, 0, tree->frame.gpu_start_ns, 0));
    }
    return NULL;
}

static void test_holding_on(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_commit(fixture);
    DrtSession *session = fixture_read(fixture);
    drt_session_hold_on(session);
    for (uint32_t i = 1; i <= 2; i++) {
        fixture_end_frame(fixture, i * INT64_C(100), DRT_UNMEASURED, DRT_UNMEASURED);
        fixture_commit(fixture);
        fixture_read(fixture);
        g_assert_cmpuint(drt_frame_list_get_counted(fixture_get_stream(fixture)->frames), ==, i);
    }
    g_clear_pointer(&fixture->session, drt_session_free);
    g_assert_cmpint(drt_session_get_info(fixture_finish(fixture))->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpuint(count_files_beside(fixture->path), ==, 1);
}

static void test_busy_reader(void)
{
    g_autofree char *path = make_path();
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.draws = 3000});
    drt_generator_add_frame(generator);
    drt_writer_commit(writer, NULL);
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    GThread *reader = g_thread_new("reader", read_until_finished, session);
    for (int i = 1; i < 200; i++) {
        drt_generator_add_frame(generator);
        g_assert_true(drt_writer_commit(writer, NULL));
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));
    g_thread_join(reader);
    g_assert_cmpint(drt_session_get_info(session)->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpuint(count_files_beside(path), ==, 1);
    g_assert_cmpuint(count_frames(path), ==, 200);
}

/* A stream may lose its process, and then its place to a stream of another API. */
static void test_abandoned_twice(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_end_frame(fixture, MS, 0, MS);
    for (int i = 0; i < 2; i++) {
        drt_writer_abandon_stream(fixture->writer, STREAM);
        fixture_commit(fixture);
    }
    fixture_finish(fixture);
    g_assert_false(fixture_get_stream(fixture)->ended);
    g_assert_cmpuint(drt_frame_list_get_length(fixture_get_stream(fixture)->frames), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/file/killed", test_killed);
    g_test_add_func("/file/read-only", test_read_only);
    g_test_add_func("/file/existing", test_existing);
    g_test_add_func("/file/stale-log", test_stale_log);
    g_test_add_func("/file/in-use", test_in_use);
    g_test_add_func("/file/unwritable", test_unwritable);
    g_test_add_func("/file/abandoned-twice", test_abandoned_twice);
    g_test_add_func("/file/discard", test_discard);
    g_test_add_func("/file/no-room", test_no_room);
    g_test_add_func("/file/refresh", test_refresh);
    g_test_add_func("/file/holding-on", test_holding_on);
    g_test_add_func("/file/busy-reader", test_busy_reader);
    return g_test_run();
}
