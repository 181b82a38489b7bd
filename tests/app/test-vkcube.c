/* The whole way, from a real program through the real agent to the report. */
#include "tests/app/cli-harness.h"

#include <pty.h>

#define RECORD "exec drawtime record -o s "
/* With the program's pid in a file. */
#define VKCUBE "-- sh -c 'echo $$ >new; mv new pid; exec vkcube --c 1000000'"

static void assert_cubes(gint64 count)
{
    g_assert_cmpint(get_reported("s", "frames"), ==, count);
    g_assert_cmpint(get_reported("s", "draws"), ==, count);
    g_assert_cmpint(get_reported("s", "dropped_events"), ==, 0);
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtTestCsv) events = drt_test_export(path, NULL);
    g_assert_cmpuint(drt_test_csv_count(events, "kind", "draw"), ==, count);
}

static void test_hundred(gconstpointer script)
{
    g_autoptr(DrtTestRun) run = run_shell(script);
    drt_test_assert_status(run, 0);
    assert_cubes(100);
}

static void test_comparison(void)
{
    g_autoptr(DrtTestRun) run = run_shell("cube() { drawtime record -o $1 -- vkcube --c 20 --width "
                                          "$1 --height 50 --present_mode $2; };"
                                          "cube 60 0 && cube 70 2 && "
                                          "drawtime compare 60 70");
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "Resolution: 60×50 → 70×50");
    drt_test_assert_contains(run->out, "Present mode: IMMEDIATE → FIFO");
    drt_test_assert_contains(run->out, "Arguments: … --width 60 … --present_mode 0 → ");
    g_assert_null(strstr(run->out, "Program build"));
}

static void test_no_submit(void)
{
    g_autoptr(DrtTestRun) run = run_shell(RECORD "-- vulkaninfo --summary");
    drt_test_assert_status(run, 125);
    drt_test_assert_contains(run->err, "Nothing was recorded");
    drt_test_assert_contains(run->err, "device");
    drt_test_assert_contains(run->out, "llvmpipe");
    g_assert_false(exists("s"));
}

static gint64 wait_for_frames(void)
{
    wait_for_pid("pid");
    gint64 frames = 0;
    drt_test_wait_until((frames = get_reported("s", "frames")) >= 20);
    return frames;
}

static void assert_session(gint64 least_frames, DrtSessionState state, DrtEnding ending)
{
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtSessionInfo) info = read_session(path);
    g_assert_cmpint(info->state, ==, state);
    g_assert_cmpint(info->ending, ==, ending);
    g_assert_cmpint(get_reported("s", "frames"), >=, least_frames);
    g_autoptr(DrtTestCsv) events = drt_test_export(path, NULL);
    g_assert_cmpuint(drt_test_csv_count(events, "kind", "draw"), >=, least_frames);
}

static void test_program_killed(void)
{
    g_autoptr(DrtTestRun) run = start_shell(RECORD VKCUBE);
    gint64 frames = wait_for_frames();
    g_assert_no_errno(kill(wait_for_pid("pid"), SIGKILL));
    drt_test_finish(run);
    drt_test_assert_status(run, 128 + SIGKILL);
    assert_session(frames, DRT_SESSION_FINISHED, DRT_ENDING_SIGNALED);
}

static void test_recorder_killed(void)
{
    g_autoptr(DrtTestRun) run = start_shell(
        RECORD "-- sh -c 'echo $$ >new; mv new pid; vkcube --c 2000; echo $? >new; mv new status'");
    gint64 frames = wait_for_frames();
    g_subprocess_force_exit(run->process);
    drt_test_finish(run);
    assert_session(frames, DRT_SESSION_INTERRUPTED, DRT_ENDING_NONE);
    g_autofree char *status = wait_and_read("status");
    g_assert_cmpstr(status, ==, "0\n");
}

static gboolean has_printed(const DrtTestRun *run, const char *part)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(run->out_path, &text, NULL, NULL) && strstr(text, part);
}

/* The program draws four times, says so, and pauses. Half a second later the recorder is killed. */
static gboolean keeps_all_when_killed(void)
{
    g_autoptr(DrtTestRun) run =
        start_shell("rm -f s s-*; mkdir gates$$; ln -sfn gates$$ gates; " RECORD
                    "-- \"$G_TEST_BUILDDIR/tests/workloads/workload\" late-names gates$$");
    drt_test_wait_until(has_printed(run, "gate\tname\n"));
    g_usleep(G_USEC_PER_SEC / 2);
    g_subprocess_force_exit(run->process);
    drt_test_finish(run);
    touch("gates/name");
    drt_test_assert_status(run, 128 + SIGKILL);

    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtTestCsv) events = drt_test_export(path, NULL);
    return drt_test_csv_count(events, "kind", "draw") == 4 && get_reported("s", "draws") == 4;
}

/* A loaded machine may keep the recorder from running at all, so a miss is tried again. */
static void test_last_half_second(void)
{
    int in_a_row = 0;
    for (int tries = 0; in_a_row < 2; tries++) {
        g_assert_cmpint(tries, <, 20);
        in_a_row = keeps_all_when_killed() ? in_a_row + 1 : 0;
    }
}

static void test_ctrl_c(void)
{
    int keyboard = -1;
    int terminal = -1;
    g_assert_no_errno(openpty(&keyboard, &terminal, NULL, NULL, NULL));
    g_autofree char *script = g_strdup_printf(
        "exec setsid --ctty drawtime record -o s " VKCUBE " <%s", ttyname(terminal));
    g_autoptr(DrtTestRun) run = start_shell(script);
    gint64 frames = wait_for_frames();
    g_assert_cmpint(write(keyboard, "\003", 1), ==, 1);
    drt_test_finish(run);
    drt_test_assert_status(run, 128 + SIGINT);
    g_assert_false(is_alive(wait_for_pid("pid")));
    assert_session(frames, DRT_SESSION_FINISHED, DRT_ENDING_STOPPED);
    close(keyboard);
    close(terminal);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    drt_test_start_display();
    g_test_add_data_func("/vkcube/hundred", RECORD "-- vkcube --c 100", test_hundred);
    g_test_add_data_func("/vkcube/frames", RECORD "--frames 100 -- vkcube --c 400", test_hundred);
    g_test_add_data_func("/vkcube/frames-kill", RECORD "--frames 100 --kill -- vkcube",
                         test_hundred);
    g_test_add_data_func("/vkcube/launcher", RECORD "-- sh -c 'vkcube --c 100 &'", test_hundred);
    g_test_add_func("/vkcube/program-killed", test_program_killed);
    g_test_add_func("/vkcube/recorder-killed", test_recorder_killed);
    g_test_add_func("/workload/last-half-second", test_last_half_second);
    g_test_add_func("/vkcube/comparison", test_comparison);
    g_test_add_func("/vkcube/ctrl-c", test_ctrl_c);
    g_test_add_func("/vulkaninfo/no-submit", test_no_submit);
    return g_test_run();
}
