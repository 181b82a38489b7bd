/* Finding dormant agents and attaching to them, with fake ones that behave well or badly. */
#include "engine/record/discovery.h"
#include "engine/record/sockets.h"
#include "engine/session/rows.h"
#include "engine/wire/attach.h"
#include "tests/engine/record/harness.h"
#include "tests/support/targets.h"

#include <math.h>

/* It has opened its door on return. */
static DrtTestRun *start_agent(const char *steps)
{
    static int count;
    g_autofree char *agent = drt_test_dup_built_path(FAKE_AGENT);
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *ready = g_strdup_printf("ready-%d", ++count);
    g_autofree char *script =
        g_strdup_printf("cd \"$1\"; exec \"$2\" door touch=%s %s", ready, steps);
    DrtTestRun *run = drt_test_start(
        DRT_STRV("sh", "-c", script, "sh", folder, agent),
        DRT_STRV("RADV_DEBUG=info", "SECRET=key", "DRAWTIME_SSH=sshpass -p key ssh"));
    wait_for_pid(ready);
    return run;
}

static void end_agent(DrtTestRun *run)
{
    g_assert_true(is_alive(run->pid));
    g_subprocess_force_exit(run->process);
    drt_test_finish(run);
}

static const DrtRunningProgram *find(const GPtrArray *programs, pid_t pid)
{
    for (guint i = 0; programs && i < programs->len; i++) {
        if (((const DrtRunningProgram *)programs->pdata[i])->pid == pid)
            return programs->pdata[i];
    }
    return NULL;
}

/* An agent that a loaded machine holds up is listed as silent at first. */
static gboolean has_answered(DrtDiscovery *discovery, pid_t pid)
{
    const DrtRunningProgram *program = find(drt_discovery_get_programs(discovery), pid);
    return program && !(program->problem && strstr(program->problem, "does not answer"));
}

static DrtRecorder *attach_to_end(pid_t pid, const DrtLaunch *how)
{
    g_autoptr(GError) error = NULL;
    DrtRecorder *recorder = drt_test_record_running(pid, how, NULL, &error);
    g_assert_no_error(error);
    wait_until_finished(recorder);
    return recorder;
}

static void count_change(DrtDiscovery *discovery, int *count)
{
    (*count)++;
}

static void test_come_and_go(void)
{
    g_autoptr(DrtDiscovery) discovery = drt_discovery_new();
    int changes = 0;
    g_signal_connect(discovery, "changed", G_CALLBACK(count_change), &changes);
    drt_test_wait_until(changes == 1);
    g_assert_cmpuint(drt_discovery_get_programs(discovery)->len, ==, 0);
    g_assert_null(drt_choose_game(drt_discovery_get_programs(discovery)));

    g_autoptr(DrtTestRun) run = start_agent("admit");
    drt_test_wait_until(has_answered(discovery, run->pid));
    const DrtRunningProgram *program = drt_choose_game(drt_discovery_get_programs(discovery));
    g_assert_cmpint(program->pid, ==, run->pid);
    g_assert_cmpstr(program->name, ==, "fake\ufffd");
    g_assert_cmpstr(program->api, ==, "Vulkan");
    g_assert_cmpstr(program->device, ==, "Fake GPU");
    g_assert_cmpfloat(program->frames_per_s, ==, 60);
    g_assert_true(program->has_agent && program->presents && !program->is_recorded);

    end_agent(run);
    drt_test_wait_until(drt_discovery_get_programs(discovery)->len == 0);
}

static void test_session(void)
{
    g_autoptr(DrtTestRun) run = start_agent("admit setting stream row=1 frames=5");
    g_autoptr(DrtLaunch) how = drt_launch_new("", NULL);
    how->settings[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_SUBMIT;
    g_autoptr(DrtRecorder) recorder = attach_to_end(run->pid, how);
    g_assert_no_error(drt_recorder_get_error(recorder));
    drt_test_finish(run);
    g_assert_cmpstr(run->out, ==, "sampling_mode=submit\n");

    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 5, 5 * FAKE_DRAWS);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_GONE);
    g_assert_cmpstr(info->program, ==, "fake-agent");
    g_assert_cmpstr(info->argv[1], ==, "door");
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *real_folder = realpath(folder, NULL);
    g_assert_cmpstr(info->folder, ==, real_folder);
    g_assert_cmpstr(drt_recorder_get_launch(recorder)->folder, ==, real_folder);
    g_assert_cmpstr(g_environ_getenv((GStrv)info->environment, "RADV_DEBUG"), ==, "info");
    g_assert_null(g_environ_getenv((GStrv)info->environment, "SECRET"));
    g_assert_null(g_environ_getenv((GStrv)info->environment, "DRAWTIME_SSH"));
}

static void test_shaders(gconstpointer data)
{
    const DrtShaders shaders = GPOINTER_TO_INT(data);
    g_autoptr(DrtTestRun) run = start_agent("admit setting stream shader frames=1");
    g_autoptr(DrtLaunch) how = drt_launch_new("", NULL);
    how->settings[DRT_SETTING_SHADERS] = (int)shaders;
    g_autoptr(DrtRecorder) recorder = attach_to_end(run->pid, how);
    drt_test_finish(run);

    g_autoptr(DrtSession) session = drt_session_open(drt_recorder_get_path(recorder), NULL);
    drt_session_begin(session);
    {
        g_auto(DrtQuery) query =
            DRT_SELECT(session, "SELECT id FROM shader_code WHERE stream = ?", 1);
        g_assert_cmpint(drt_query_step(&query), ==, shaders != DRT_SHADERS_NONE);
    }
    g_assert_true(drt_session_end(session, NULL));
}

typedef struct {
    const char *name;
    const char *steps;
    const char *message;
} BadAgent;

static const BadAgent bad_agents[] = {
    {"refused-version", "version=99 refuse=1", "another version of Drawtime (protocol 99"},
    {"other-hello", "version=99 admit hang", "another version of Drawtime (protocol 99"},
    {"refused-user", "refuse=3", "another user"},
    {"refused-nonsense", "refuse=4", "could not make sense"},
    {"garbage", "babble=1", "not what an agent says"},
};

static void test_bad_agent(gconstpointer data)
{
    const BadAgent *bad = data;
    g_autoptr(DrtTestRun) run = start_agent(bad->steps);
    g_autoptr(DrtDiscovery) discovery = drt_discovery_new();
    drt_test_wait_until(has_answered(discovery, run->pid));
    const DrtRunningProgram *program = find(drt_discovery_get_programs(discovery), run->pid);
    drt_test_assert_contains(program->problem, bad->message);
    g_assert_true(isnan(program->frames_per_s));
    g_assert_null(drt_choose_game(drt_discovery_get_programs(discovery)));

    g_autoptr(DrtRecorder) recorder = attach_to_end(run->pid, NULL);
    g_assert_error(drt_recorder_get_error(recorder), DRT_RECORD_ERROR, DRT_RECORD_ERROR_ATTACH);
    g_autofree char *start = g_strdup_printf("Cannot attach to %d (fake-agent): ", run->pid);
    drt_test_assert_contains(drt_recorder_get_error(recorder)->message, start);
    drt_test_assert_contains(drt_recorder_get_error(recorder)->message, bad->message);
    g_assert_false(g_file_test(drt_recorder_get_path(recorder), G_FILE_TEST_EXISTS));
    end_agent(run);
}

static void test_later_garbage(void)
{
    g_autoptr(DrtTestRun) run = start_agent("admit stream frames=3 poke=7,0,4,1 frames=1 hang");
    g_autoptr(DrtRecorder) recorder = attach_to_end(run->pid, NULL);
    g_assert_error(drt_recorder_get_error(recorder), DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_FAILED);
    end_agent(run);
}

static void test_silent(void)
{
    g_autoptr(DrtTestRun) run = start_agent("hang");
    g_autoptr(GPtrArray) programs = drt_discover();
    drt_test_assert_contains(find(programs, run->pid)->problem, "does not answer");
    if (g_test_thorough()) {
        g_autoptr(DrtRecorder) recorder = attach_to_end(run->pid, NULL);
        drt_test_assert_contains(drt_recorder_get_error(recorder)->message, "does not answer");
    }
    end_agent(run);
}

static gint64 read_date_s(DrtRecorder *recorder)
{
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(info->date, NULL);
    return g_date_time_to_unix(date);
}

/* The wait counts towards neither the date nor the duration, nor does a launcher that only opens a
 * device. */
static void test_long_wait(void)
{
    const DrtRecorderOptions options = {.duration_limit_ns = 100000000};
    g_autoptr(DrtRecorder) recorder = drt_test_record_next(&options, NULL);
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    const gint64 made_s = read_date_s(recorder);
    drt_test_wait_until(g_get_real_time() >
                        (made_s + 1) * G_USEC_PER_SEC + 2000 * DRT_WAITER_PATIENCE_MS);

    g_auto(GStrv) waiters = drt_list_sockets(DRT_WAITER_SOCKET_PREFIX);
    g_setenv(DRT_ENV_SOCKET, waiters[0], TRUE);
    g_autoptr(DrtTestRun) launcher = start_agent("stream hang");
    drt_test_wait_until(status->elapsed_ns > 4 * options.duration_limit_ns ||
                        status->state != DRT_RECORDER_WAITING);
    g_assert_cmpint(status->state, ==, DRT_RECORDER_WAITING);
    g_autoptr(DrtTestRun) game = start_agent("stream endless");
    g_unsetenv(DRT_ENV_SOCKET);
    wait_until_finished(recorder);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_assert_cmpint(status->pid, ==, game->pid);
    g_assert_cmpint(read_date_s(recorder), >, made_s);
    end_agent(launcher);
    end_agent(game);
}

int main(int argc, char **argv)
{
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/discovery/come-and-go", test_come_and_go);
    g_test_add_func("/discovery/session", test_session);
    g_test_add_data_func("/discovery/with-shaders", GINT_TO_POINTER(DRT_SHADERS_AUTO),
                         test_shaders);
    g_test_add_data_func("/discovery/without-shaders", GINT_TO_POINTER(DRT_SHADERS_NONE),
                         test_shaders);
    for (size_t i = 0; i < G_N_ELEMENTS(bad_agents); i++) {
        g_autofree char *path = g_strconcat("/discovery/", bad_agents[i].name, NULL);
        g_test_add_data_func(path, &bad_agents[i], test_bad_agent);
    }
    g_test_add_func("/discovery/later-garbage", test_later_garbage);
    g_test_add_func("/discovery/silent", test_silent);
    g_test_add_func("/discovery/long-wait", test_long_wait);
    return g_test_run();
}
