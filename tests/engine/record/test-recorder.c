/* A recording's life: limits, settings, processes, output, stopping and quitting. */
#include "tests/engine/record/harness.h"
#include "tests/support/sessions.h"
#include "tests/support/targets.h"

typedef struct {
    const char *name;
    const char *script;
    uint32_t startup_frames;
    uint32_t submits;
} LimitCase;

#define LIMIT 5

static const LimitCase limit_cases[] = {
    {"compute", "exec agent stream frames=20 hang", 0, LIMIT},
    {"exact", "exec agent stream frames=5 unfinished end", 0, LIMIT},
    {"work-in-flight", "exec agent stream frames=3 ahead=1 ahead=2 frames=9 hang", 0, LIMIT + 1},
    {"short-start-up", "exec agent stream=present frames=2 swapchain frames=20 hang", 2, LIMIT + 2},
    {"long-start-up", "exec agent stream=present frames=12 swapchain frames=20 hang", 12,
     LIMIT + 12},
    {"work-before-swapchain-is-known",
     "exec agent stream=present frames=6 ahead=4 ahead=5 swapchain frames=9 hang", 6, LIMIT + 7},
    {"no-swapchain", "exec agent stream=present endless", 0, LIMIT},
    {"too-much-to-hold",
     "exec agent stream=present frames=5 draws=100000 frames=20 swapchain frames=9 hang", 0, LIMIT},
};

static void test_frame_limit(gconstpointer data)
{
    const LimitCase *test = data;
    g_autoptr(DrtRecorder) recorder =
        record_script(test->script, (DrtRecorderOptions){.frame_limit = LIMIT});
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_assert_cmpuint(drt_recorder_get_status(recorder)->frames, ==, LIMIT);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, LIMIT, test->submits * FAKE_DRAWS);
    const DrtStream *stream = &info->streams[0];
    g_assert_cmpuint(stream->startup_frames, ==, test->startup_frames);
    g_assert_cmpuint(drt_frame_list_get_length(stream->frames), ==, test->startup_frames + LIMIT);
    /* The last frame's span on the CPU came after the frame. */
    g_assert_cmpuint(stream->tracks[1].event_count, ==, test->startup_frames + LIMIT);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_LIMIT);
    quit_and_wait(recorder);
}

static void test_limit_is_for_one_stream(void)
{
    g_autoptr(DrtRecorder) recorder =
        record_script("agent stream frames=4 stream frames=4 frames=4 hang",
                      (DrtRecorderOptions){.frame_limit = LIMIT});
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 4, 4 * FAKE_DRAWS);
    assert_frames(info, 2, LIMIT, LIMIT * FAKE_DRAWS);
    quit_and_wait(recorder);
}

static void test_processes_at_once(void)
{
    g_autoptr(DrtRecorder) recorder =
        record_script("agent stream frames=3 touch=a await=b frames=4 &"
                      "agent await=a stream frames=7 touch=b; wait; exit 6",
                      NO_OPTIONS);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 7, 7 * FAKE_DRAWS);
    assert_frames(info, 2, 7, 7 * FAKE_DRAWS);
    g_assert_cmpuint(info->streams[0].about.pid + info->streams[1].about.pid, ==,
                     wait_for_pid("a") + wait_for_pid("b"));
    g_assert_cmpint(info->ending, ==, DRT_ENDING_EXITED);
    g_assert_cmpint(info->status, ==, 6);
}

/* The writer stores a stream's last sums when it frees its memory. */
static void test_killed_process(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("agent stream frames=3 raise=9; agent await=go", NO_OPTIONS);
    g_autoptr(DrtSession) session = drt_test_open_session(drt_recorder_get_path(recorder));
    drt_test_wait_until(drt_test_select(session, "SELECT count(*) FROM cost_batches"));
    touch("go");
    wait_until_finished(recorder);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
    g_assert_false(info->streams[0].ended);
}

static void test_launcher_leaves(gconstpointer script)
{
    g_autoptr(DrtRecorder) recorder = start_script(script, NO_OPTIONS);
    drt_test_wait_until(drt_recorder_get_status(recorder)->exited);
    touch("go");
    wait_until_finished(recorder);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 8, 8 * FAKE_DRAWS);
}

static void test_daemon_stays(void)
{
    g_autoptr(DrtRecorder) recorder =
        record_script("agent touch=pid hang & agent stream frames=2", NO_OPTIONS);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_assert_no_errno(kill(wait_for_pid("pid"), SIGKILL));
}

static void test_settings(void)
{
    g_autoptr(DrtRecorder) recorder = start_script(
        "agent stream frames=1 setting setting; agent stream setting touch=done", NO_OPTIONS);
    drt_test_wait_until(drt_recorder_get_status(recorder)->state == DRT_RECORDER_RECORDING);
    drt_recorder_set_setting(recorder, DRT_SETTING_SAMPLING_MODE, DRT_MODE_SUBMIT);
    drt_test_wait_until(*drt_recorder_get_output(recorder));
    drt_recorder_set_setting(recorder, DRT_SETTING_SAMPLING_MODE, DRT_MODE_PIPELINE);
    wait_until_finished(recorder);
    g_assert_cmpstr(drt_recorder_get_output(recorder), ==,
                    "sampling_mode=submit\nsampling_mode=pipeline\nsampling_mode=pipeline\n");
}

static void append_text(DrtRecorder *recorder, const char *text, GString *all)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_string_append(all, text);
}

static void test_output(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("cat; printf 'a\\303'; agent await=go stream frames=1 note=hi note=hi;"
                     "printf '\\274\\377\\n' >&2",
                     NO_OPTIONS);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_signal_connect(recorder, "output", G_CALLBACK(append_text), output);
    g_signal_connect(recorder, "note", G_CALLBACK(append_text), notes);
    drt_test_wait_until(output->len > 0);
    g_assert_cmpint(drt_recorder_get_status(recorder)->state, ==, DRT_RECORDER_WAITING);
    touch("go");
    wait_until_finished(recorder);
    g_assert_cmpstr(output->str, ==, "aü\uFFFD\n");
    g_assert_cmpstr(notes->str, ==, "hi");

    g_autoptr(DrtSession) session = drt_session_open(drt_recorder_get_path(recorder), NULL);
    g_autofree char *saved = drt_session_dup_output(session, NULL);
    g_assert_cmpstr(saved, ==, output->str);
}

/* More than a pipe holds, once nobody of ours reads any longer. */
#define TALKER "agent stream frames=3 await=go && seq 200000 && agent touch=survived"

static void test_program_outlives_recording(void)
{
    DrtRecorder *recorder = start_script(TALKER, NO_OPTIONS);
    drt_test_wait_until(drt_recorder_get_status(recorder)->frames == 3);
    g_autofree char *path = g_strdup(drt_recorder_get_path(recorder));
    g_object_unref(recorder);

    g_autoptr(DrtSessionInfo) info = read_session(path);
    g_assert_cmpint(info->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_STOPPED);
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
    touch("go");
    drt_test_wait_until(exists("survived"));
}

static int record_and_die(const char *script, const char *folder)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("sh", DRT_STRV("-c", script));
    launch->folder = g_strdup(folder);
    g_autofree char *path = g_build_filename(folder, "session", NULL);
    g_autoptr(DrtRecorder) recorder =
        drt_test_record_launch(launch, &(DrtRecorderOptions){path, .capture_output = TRUE}, NULL);
    drt_test_wait_until(drt_recorder_get_status(recorder)->frames == 3);
    return raise(SIGKILL);
}

static void test_program_outlives_window(void)
{
    g_autoptr(DrtLaunch) launch = make_script_launch(TALKER);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV(self, "record-and-die", launch->arguments[1], launch->folder), NULL);
    drt_test_assert_status(run, 128 + SIGKILL);
    touch("go");
    drt_test_wait_until(exists("survived"));
}

static void close_reader(DrtRecorder *recorder, DrtSession **reader)
{
    g_assert_cmpint(drt_recorder_get_status(recorder)->state, ==, DRT_RECORDER_FINISHING);
    g_clear_pointer(reader, drt_session_free);
}

static void test_live_then_stop(void)
{
    g_autofree char *path = drt_test_dup_temp_path("live");
    g_autoptr(DrtRecorder) recorder =
        start_script("exec agent stream endless", (DrtRecorderOptions){path});
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    DrtSession *reader = drt_session_open(path, NULL);
    g_signal_connect(recorder, "finishing", G_CALLBACK(close_reader), &reader);
    drt_test_wait_until(status->frames > 10);
    g_assert_true(drt_session_refresh(reader, NULL));
    g_assert_cmpuint(drt_frame_list_get_counted(drt_session_get_info(reader)->streams[0].frames),
                     >=, status->frames);
    g_assert_cmpint(status->mode, ==, DRT_MODE_DRAWCALL);
    g_assert_cmpuint(status->size_bytes, >, 0);

    drt_recorder_stop(recorder);
    wait_until_finished(recorder);
    g_assert_null(reader);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_assert_false(exists("live-wal"));
    g_assert_true(status->running && is_alive(status->pid));

    quit_and_wait(recorder);
    g_assert_true(status->quit);
    g_assert_cmpint(status->exit_signal, ==, SIGTERM);
    g_assert_null(drt_recorder_dup_exit_text(recorder));
}

static void test_quit_stubborn_child(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("setsid agent ignore=15 touch=pid stream endless & wait", NO_OPTIONS);
    drt_test_wait_until(drt_recorder_get_status(recorder)->has_work);
    quit_and_wait(recorder);
    g_assert_false(is_alive(wait_for_pid("pid")));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_assert_cmpint(info->ending, ==, DRT_ENDING_STOPPED);
}

int main(int argc, char **argv)
{
    if (argc == 4 && g_str_equal(argv[1], "record-and-die"))
        return record_and_die(argv[2], argv[3]);

    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(limit_cases); i++) {
        g_autofree char *path = g_strconcat("/recorder/frame-limit/", limit_cases[i].name, NULL);
        g_test_add_data_func(path, &limit_cases[i], test_frame_limit);
    }
    g_test_add_func("/recorder/frame-limit/one-stream", test_limit_is_for_one_stream);
    g_test_add_func("/recorder/processes-at-once", test_processes_at_once);
    g_test_add_func("/recorder/killed-process", test_killed_process);
    g_test_add_data_func("/recorder/child-lives-on",
                         "agent stream frames=3 touch=a await=go frames=5 & agent await=a",
                         test_launcher_leaves);
    g_test_add_data_func("/recorder/child-connects-later",
                         "(agent await=go; sleep 0.5; agent stream frames=8) &",
                         test_launcher_leaves);
    g_test_add_func("/recorder/daemon-stays", test_daemon_stays);
    g_test_add_func("/recorder/settings", test_settings);
    g_test_add_func("/recorder/output", test_output);
    g_test_add_func("/recorder/program-outlives-recording", test_program_outlives_recording);
    g_test_add_func("/recorder/program-outlives-window", test_program_outlives_window);
    g_test_add_func("/recorder/live-then-stop", test_live_then_stop);
    g_test_add_func("/recorder/quit-stubborn-child", test_quit_stubborn_child);
    return g_test_run();
}
