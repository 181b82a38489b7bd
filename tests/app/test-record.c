/* drawtime record, on the fake agent: exit statuses, messages, files and signals. */
#include "tests/app/cli-harness.h"

#define RECORD "drawtime record -o s "
#define WORK "agent stream frames=3 "
#define FRAMES(count)                                                                              \
    "[ $(drawtime export s --format csv --table frames | wc -l) = $((" #count " + 1)) ]"
#define ONLY(names) "[ \"$(echo $(ls -A))\" = '" names "' ]"
#define OLD_IS_KEPT ONLY("s") "; [ $(cat s) = old ]"
/* The first 28: after them come the C library's own, which depend on how the test was started. */
#define SIGNALS "sed -nE 's/^(SigIgn|SigBlk).*(.{7})$/\\1 \\2/p' /proc/self/status"

static const ShellCase cases[] = {
    {"stale-socket",
     "drawtime record -- sh -c 'echo $DRAWTIME_SOCKET_PATH >stale; kill -9 $PPID'; "
     "drawtime record -- sh -c 'drawtime record -- true; agent connect=path stream frames=2'",
     0, "Recorded 2 frames", "grep '^/tmp/.*/socket$' stale; [ ! -e \"$(dirname $(cat stale))\" ]"},
    {"success", RECORD "-- " WORK, 0, "Recorded 3 frames", FRAMES(3) ";" ONLY("s")},
    {"without-separator", RECORD "sh -c '" WORK "' --frames 1", 0, NULL, FRAMES(3)},
    {"library", "drawtime record -- " WORK "&& drawtime record -- " WORK, 0, "/data/drawtime/",
     "[ $(ls data/drawtime/sessions/agent-*.drawtime | wc -l) = 2 ]"},
    {"status", RECORD "-- " WORK "exit=7", 7, "status 7", FRAMES(3)},
    {"crash", RECORD "-- " WORK "raise=11", 128 + SIGSEGV, "crashed", FRAMES(3)},
    {"killed", RECORD "-- " WORK "raise=9", 128 + SIGKILL, "signal 9", FRAMES(3)},
    {"garbage", RECORD "-- " WORK "poke=7,0,4,1 frames=1", 125, "wrong size", FRAMES(3)},
    {"note-is-escaped", RECORD "-- " WORK "note=$(printf 'a\\033b') 2>err", 0, NULL,
     "grep 'drawtime: a.*b' err; ! grep $(printf '\\033') err"},

    {"missing", RECORD "-- ./game", 127, "\"./game\"", ONLY("")},
    {"not-executable", "touch game; " RECORD "-- ./game", 126, "chmod +x", ONLY("game")},
    {"no-vulkan", RECORD "-- true", 125, "never used Vulkan", ONLY("")},
    {"no-device", RECORD "-- agent connect", 125, "opened no device", ONLY("")},
    {"no-submit", RECORD "-- agent stream end", 125, "submitted no work", ONLY("")},
    {"early-crash", RECORD "-- agent raise=6", 125, "crashed with signal 6", ONLY("")},

    {"no-folder", "drawtime record -o gone/s -- touch ran", 125, "gone/s", ONLY("")},
    {"onto-folder", "mkdir s; " RECORD "--force -- touch ran", 125, "not a plain file", ONLY("s")},
    {"no-library", "touch data; drawtime record -- touch ran", 125, "library", ONLY("data")},
    {"exists", "echo old >s; " RECORD "-- touch ran", 125, "--force", OLD_IS_KEPT},
    {"force", "echo old >s; " RECORD "--force -- " WORK, 0, NULL, FRAMES(3) ";" ONLY("s")},
    {"force-through-link", "echo old >t; ln -s t s; " RECORD "--force -- " WORK, 0, NULL,
     FRAMES(3) "; [ -L s ]"},
    {"force-missing", "echo old >s; " RECORD "--force -- ./game", 127, NULL, OLD_IS_KEPT},
    {"force-no-work", "echo old >s; " RECORD "--force -- true", 125, NULL, OLD_IS_KEPT},
    {"force-in-use", RECORD "-- sh -c '" RECORD "--force -- touch ran; " WORK "'", 0,
     "being recorded", FRAMES(3) ";" ONLY("s")},

    {"no-program", RECORD "--", 125, "No program", ONLY("")},
    {"unknown-option", RECORD "--fast -- true", 125, "--fast", ONLY("")},
    {"bad-mode", RECORD "--mode all -- true", 125, "drawcall, pipeline", ONLY("")},
    {"zero-frames", RECORD "--frames 0 -- true", 125, "--frames", ONLY("")},
    {"too-many-frames", RECORD "--frames 4294967296 -- true", 125, "--frames", ONLY("")},
    {"bad-duration", RECORD "--duration nan -- true", 125, "--duration", ONLY("")},
    {"counters", RECORD "--counters x -- true", 125, "no counter or set", ONLY("")},

    {"settings",
     RECORD "--mode Present --sync-mode 1 --enable-render-pass-begin-end-profiling -- "
            "sh -c 'env >env; " WORK "'",
     0, NULL,
     "grep -x DRAWTIME_SAMPLING_MODE=frame env; grep -x DRAWTIME_SYNC_MODE=submit env;"
     "grep -x DRAWTIME_ENABLE_RENDER_PASS_BEGIN_END_PROFILING=true env; ! grep DELIMITER env"},
    {"streams",
     "echo in | " RECORD "-- sh -c 'cat; echo oops >&2; echo 3 >&3; " WORK "' >out 3>more", 0,
     "oops\n", "[ \"$(cat out)\" = in ]; [ $(cat more) = 3 ]"},
    {"descriptors", "ls /proc/self/fd >bare; " RECORD "-- ls /proc/self/fd >ours", 125, NULL,
     "cmp bare ours"},
    {"dispositions", "trap '' HUP; " SIGNALS " >bare; " RECORD "-- " SIGNALS " >ours", 125, NULL,
     "grep SigIgn ours; cmp bare ours"},
    {"process-group",
     "cut -d' ' -f5,6 /proc/self/stat >bare; " RECORD "-- cut -d' ' -f5,6 /proc/self/stat >ours",
     125, NULL, "cmp bare ours"},

    {"frames-kill", RECORD "--frames 9 --kill -- agent stream endless", 0, NULL, FRAMES(9)},
    {"frames-kill-stubborn", RECORD "--frames 9 --kill -- agent ignore=15 stream endless", 0, NULL,
     FRAMES(9)},
    {"frames-then-wait",
     RECORD "--frames 2 -- " WORK "await=go exit=4 2>err &"
            "until grep -qs Waiting err; do sleep 0.02; done; touch go; wait $!",
     4, NULL, FRAMES(2)},
    {"duration-without-work", RECORD "--duration 0.1 --kill -- agent hang", 125,
     "Record for longer", ONLY("")},
};

static DrtSessionInfo *read_own_session(void)
{
    g_autofree char *path = drt_test_dup_temp_path("s");
    return read_session(path);
}

static void test_duration(void)
{
    g_autoptr(DrtTestRun) run = run_shell(RECORD "--duration 2 --kill -- agent stream endless");
    drt_test_assert_status(run, 0);
    g_autoptr(DrtSessionInfo) info = read_own_session();
    g_assert_cmpint(info->ending, ==, DRT_ENDING_LIMIT);
}

static void test_signal(gconstpointer data)
{
    int number = GPOINTER_TO_INT(data);
    g_autoptr(DrtTestRun) run = start_shell("exec " RECORD "-- " WORK "touch=pid hang");
    int pid = wait_for_pid("pid");
    g_subprocess_send_signal(run->process, number);
    drt_test_finish(run);
    drt_test_assert_status(run, 128 + number);
    g_assert_false(is_alive(pid));
    g_assert_false(exists("s-wal"));
    g_autoptr(DrtSessionInfo) info = read_own_session();
    g_assert_cmpint(info->state, ==, DRT_SESSION_FINISHED);
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
}

static void test_nohup(void)
{
    g_autoptr(DrtTestRun) run =
        start_shell("trap '' HUP; exec " RECORD "-- " WORK "touch=pid await=go frames=2");
    wait_for_pid("pid");
    g_assert_no_errno(kill(run->pid, SIGHUP));
    touch("go");
    drt_test_finish(run);
    drt_test_assert_status(run, 0);
    g_assert_cmpint(get_reported("s", "frames"), ==, 5);
}

static gint64 count_live_frames(void)
{
    return exists("pid") ? get_reported("s", "frames") : 0;
}

static void test_write_error(void)
{
    g_autoptr(DrtTestRun) run = start_shell("ulimit -f 2000; exec " RECORD "-- " WORK
                                            "touch=pid await=go frames=300000 touch=survived");
    drt_test_wait_until(count_live_frames() == 3);
    touch("go");
    drt_test_finish(run);
    drt_test_assert_status(run, 125);
    drt_test_assert_contains(run->err, "Cannot write");
    g_assert_true(exists("survived"));
    g_assert_cmpint(get_reported("s", "frames"), >=, 3);
}

static void test_disk_fills(void)
{
    g_autoptr(DrtTestRun) probe = run_shell("mkdir disk; unshare -rm mount -t tmpfs none disk");
    if (probe->status != 0) {
        g_test_skip("A small disk cannot be mounted here");
        return;
    }
    /* The program takes most of the space, once its first frames are saved. */
    g_autoptr(DrtTestRun) run = run_shell(
        "unshare -rm sh -c 'mount -t tmpfs -o size=32m none disk;"
        "drawtime record -o disk/s --kill -- sh -c \"" WORK ";"
        "  until drawtime report disk/s | grep -q Fake; do sleep 0.02; done;"
        "  fallocate -l 29M disk/ballast; exec agent hang\";"
        "echo $?; cp disk/s s; drawtime record -o disk/t -- touch ran; echo $?; ls disk'");
    g_assert_cmpstr(run->out, ==, "125\n125\nballast\ns\n");
    drt_test_assert_contains(run->err, "nearly full");
    g_assert_false(exists("ran"));
    g_autoptr(DrtSessionInfo) info = read_own_session();
    g_assert_cmpint(info->ending, ==, DRT_ENDING_DISK_FULL);
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/record", "", cases, G_N_ELEMENTS(cases));
    g_test_add_func("/record/duration", test_duration);
    g_test_add_data_func("/record/sigint", GINT_TO_POINTER(SIGINT), test_signal);
    g_test_add_data_func("/record/sigterm", GINT_TO_POINTER(SIGTERM), test_signal);
    g_test_add_data_func("/record/sighup", GINT_TO_POINTER(SIGHUP), test_signal);
    g_test_add_func("/record/nohup", test_nohup);
    g_test_add_func("/record/write-error", test_write_error);
    g_test_add_func("/record/disk-fills", test_disk_fills);
    return g_test_run();
}
