#include "tests/soak/subject.h"

#include "engine/record/sockets.h"
#include "engine/wire/attach.h"
#include "tests/support/targets.h"

#define PROOF_FRAMES 2

const Subject subjects[SUBJECT_COUNT] = {
    {"vulkan", "tests/workloads/workload", "steady"},
    {"opengl", "tests/backends/opengl/gl-workload", "endless"},
    {"opencl", "tests/backends/opencl/drawtime-opencl-workload", "endless never"},
};

void subjects_init(int *argc, char ***argv)
{
    enter_own_namespaces();
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    g_setenv("LP_NUM_THREADS", "1", TRUE);
    g_setenv("OCL_ICD_VENDORS", "pocl.icd", TRUE);
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    g_setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", TRUE);
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    g_test_init(argc, argv, NULL);
}

char *subject_dup_script(const Subject *subject, const char *folder)
{
    g_autofree char *path = drt_test_dup_built_path(subject->program);
    g_autofree char *program = g_shell_quote(path);
    g_autofree char *place = g_shell_quote(folder);
    return g_strdup_printf("cd %s && ln -s $$ pid && exec %s %s", place, program,
                           subject->arguments);
}

int subject_read_pid(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "pid", NULL);
    g_autofree char *pid = g_file_read_link(path, NULL);
    return pid ? (int)g_ascii_strtoll(pid, NULL, 10) : 0;
}

int subject_settle_pid(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "pid", NULL);
    return symlink("0", path) == 0 ? 0 : subject_read_pid(folder);
}

DrtTestRun *subject_start(const Subject *subject, const char *folder, const char *const *arguments)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *script = subject_dup_script(subject, folder);
    g_autofree char *quiet = g_strconcat(script, " >/dev/null", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, drawtime);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_strv_builder_add_many(builder, "--", "sh", "-c", quiet, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return drt_test_start((const char *const *)argv, NULL);
}

static bool has_agent(int pid)
{
    g_assert_true(is_alive(pid));
    g_auto(GStrv) sockets = drt_list_sockets(DRT_AGENT_SOCKET_PREFIX);
    return *sockets;
}

void subject_wait_for_agent(int pid)
{
    drt_test_wait_until(has_agent(pid));
}

void subject_assert_draws(int pid)
{
    subject_wait_for_agent(pid);
    g_autofree char *path = drt_test_dup_temp_path("proof.drawtime");
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRecorder) recorder = drt_test_record_running(
        pid, NULL, &(DrtRecorderOptions){path, .frame_limit = PROOF_FRAMES}, &error);
    g_assert_no_error(error);
    wait_until_finished(recorder);
    g_assert_no_error((GError *)drt_recorder_get_error(recorder));
    g_assert_cmpuint(count_frames(path), ==, PROOF_FRAMES);
    g_assert_true(is_alive(pid));
    g_assert_no_errno(unlink(path));
}

static bool is_gone(int pid)
{
    g_auto(GStrv) sockets = drt_list_sockets(DRT_AGENT_SOCKET_PREFIX);
    return !is_alive(pid) && !*sockets;
}

void subject_end(int pid)
{
    g_assert_cmpint(pid, >, 0);
    kill(pid, SIGKILL);
    drt_test_wait_until(is_gone(pid));
}

uint32_t count_frames(const char *session_path)
{
    if (!g_file_test(session_path, G_FILE_TEST_EXISTS))
        return 0;
    g_autoptr(DrtSessionInfo) info = read_session(session_path);
    const DrtStream *stream = drt_session_info_get_default_stream(info);
    return stream ? drt_frame_list_get_counted(stream->frames) : 0;
}
