#include "tests/engine/record/harness.h"
#include "tests/support/sessions.h"
#include "tests/support/targets.h"

DrtLaunch *make_script_launch(const char *script)
{
    g_autofree char *agent = drt_test_dup_built_path(FAKE_AGENT);
    g_autofree char *link = drt_test_dup_temp_path("agent");
    g_assert_true(exists("agent") || symlink(agent, link) == 0);

    g_autofree char *with_path = g_strconcat("PATH=$PWD:$PATH; ", script, NULL);
    DrtLaunch *launch = drt_launch_new("sh", DRT_STRV("-c", with_path));
    launch->folder = g_path_get_dirname(link);
    return launch;
}

DrtRecorder *start_script(const char *script, DrtRecorderOptions options)
{
    g_autoptr(DrtLaunch) launch = make_script_launch(script);
    g_autoptr(GError) error = NULL;
    options.capture_output = TRUE;
    DrtRecorder *recorder = drt_test_record_launch(launch, &options, &error);
    g_assert_no_error(error);
    return recorder;
}

DrtRecorder *record_script(const char *script, DrtRecorderOptions options)
{
    DrtRecorder *recorder = start_script(script, options);
    wait_until_finished(recorder);
    return recorder;
}

void wait_until_finished(DrtRecorder *recorder)
{
    drt_test_wait_until(drt_recorder_get_status(recorder)->state == DRT_RECORDER_FINISHED);
}

void quit_and_wait(DrtRecorder *recorder)
{
    drt_recorder_quit_program(recorder);
    wait_until_finished(recorder);
    drt_test_wait_until(!drt_recorder_get_status(recorder)->running);
}

DrtSessionInfo *read_session(const char *path)
{
    g_autoptr(DrtSession) session = drt_test_open_session(path);
    return drt_session_info_ref(drt_session_get_info(session));
}

void assert_frames(const DrtSessionInfo *info, uint32_t stream, uint32_t frames, uint64_t draws)
{
    const DrtStream *found = drt_session_info_get_stream(info, stream);
    g_assert_nonnull(found);
    g_assert_cmpuint(drt_frame_list_get_counted(found->frames), ==, frames);
    g_assert_cmpuint(drt_totals_get(&found->counts, DRT_KIND_DRAW), ==, draws);
}

void touch(const char *name)
{
    g_autofree char *path = drt_test_dup_temp_path(name);
    g_assert_true(g_file_set_contents(path, name, -1, NULL));
}

gboolean exists(const char *name)
{
    g_autofree char *path = drt_test_dup_temp_path(name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *wait_and_read(const char *name)
{
    drt_test_wait_until(exists(name));
    g_autofree char *path = drt_test_dup_temp_path(name);
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

int wait_for_pid(const char *name)
{
    g_autofree char *text = wait_and_read(name);
    int pid = (int)g_ascii_strtoll(text, NULL, 10);
    g_assert_cmpint(pid, >, 1);
    return pid;
}

gboolean is_alive(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && !strstr(text, ") Z ");
}
