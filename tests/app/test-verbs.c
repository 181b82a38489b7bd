/* The command as a whole, `report` and `export`. */
#include "config.h"

#include "tests/app/cli-harness.h"

/* The second stream has the most GPU time. */
#define TWO_STREAMS "drawtime record -o s -- agent stream frames=2 stream frames=6 && cp s copy"
#define EXPORT "drawtime export s --format csv "
#define UNHARMED "cmp s copy"
#define NOTHING_NEW "[ \"$(echo $(ls -A))\" = 'copy s' ]"

static const ShellCase plain_cases[] = {
    {"help", "drawtime --help >out", 0, NULL,
     "grep 'drawtime record' out; grep 'drawtime attach' out"},
    {"verb-help", "drawtime record --help >out", 0, NULL, "grep -e '--mode.*renderpass' out"},
    {"version", "drawtime --version >out", 0, NULL, "grep -x 'drawtime " DRT_VERSION "' out"},
    {"mistyped", "drawtime recrod -- true", 2, "\"recrod\""},
    {"unknown-option", "drawtime --fast", 2, "\"--fast\""},
    {"import-nowhere", "drawtime import x", 2, "-o game.drawtime"},
    {"no-gtk", "ldd $(command -v drawtime) >out", 0, NULL, "grep glib out; ! grep gtk out"},
    {"no-file", "drawtime report", 2, "one session file"},
    {"missing-file", "drawtime report gone.drawtime", 2, "gone.drawtime", "[ -z \"$(ls -A)\" ]"},
    {"not-a-session", "echo text >notes; drawtime export notes --format csv -o out", 2, "notes",
     "[ $(cat notes) = text ]; [ ! -e out ]"},
};

static const ShellCase session_cases[] = {
    {"report-text", "drawtime report s >out", 0, NULL, "grep 'Fake GPU' out;" UNHARMED},
    {"report-two-files", "drawtime report s copy", 2, "one session file"},
    {"separator", "cp s ./-s; drawtime compare s -- -s >out", 0, NULL, "grep 'Candidate: -s' out"},
    {"report-no-stream", "drawtime report s --stream 3", 2, "3"},
    {"report-bad-stream", "drawtime report s --stream x", 2, "--stream"},
    {"report-frames", "drawtime report s --frames ' 2 – 4' >out", 0, NULL,
     "grep 'Frames 2 to 4' out; drawtime report s --frames=2..4 | cmp - out"},
    {"report-to-end", "drawtime report s --json --frames 3- >out", 0, NULL,
     "grep '\"last_frame\" : 5' out; drawtime report s --json --frames 3-99 | cmp - out"},
    {"report-seconds", "drawtime report s --seconds 0s- >out", 0, NULL,
     "drawtime report s | cmp - out"},
    {"report-backwards", "drawtime report s --frames 4-2", 2, "such as 100-200"},
    {"report-past-end", "drawtime report s --frames 6", 2, "Choose from 0-5"},
    {"report-past-time", "drawtime report s --seconds 9999-", 2, "holds no frame"},
    {"report-comma", "drawtime report s --seconds 1,5-2", 2, "such as 2.5-10"},
    {"report-two-ranges", "drawtime report s --seconds 1- --frames 1-", 2, "only one"},
    {"report-full", "drawtime report s >/dev/full", 2, "No space"},

    {"to-file", EXPORT "-o out", 0, NULL, EXPORT "| cmp - out"},
    {"to-pipe", "mkfifo out; cat out >got & " EXPORT "-o out && wait", 0, NULL,
     "[ -p out ];" EXPORT "| cmp - got"},
    {"exists", "echo old >out; " EXPORT "-o out", 2, "--force", "[ $(cat out) = old ]"},
    {"force", "echo old >out; chmod 660 out; umask 22; " EXPORT "-o out --force", 0, NULL,
     EXPORT "| cmp - out; [ $(stat -c %a out) = 660 ]"},
    {"onto-input", EXPORT "-o ./s --force", 2, "session itself", UNHARMED},
    {"onto-link", "ln s out; " EXPORT "-o out --force", 2, "session itself", UNHARMED},
    {"append-to-input", EXPORT ">>s", 2, "session itself", UNHARMED},
    {"no-folder", EXPORT "-o gone/out", 2, "gone/out"},
    {"full", EXPORT ">/dev/full", 2, "No space"},
    {"cut-short", "ulimit -f 1; " EXPORT "-o out", 2, "too large", NOTHING_NEW},
    {"cut-short-force", "ulimit -f 1; " EXPORT "-o copy --force", 2, "too large",
     NOTHING_NEW ";" UNHARMED},
    {"no-format", "drawtime export s", 2, "--format csv"},
    {"other-format", "drawtime export s --format xml -o out", 2, "\"xml\"", NOTHING_NEW},
    {"trace-table", "drawtime export s --format chrome --table frames", 2, "--table"},
    {"trace", "drawtime export s --format chrome -o out", 0, NULL,
     "[ $(grep -c process_name out) = 2 ]"},
    {"range", EXPORT "--table frames --frames 2-3 -o out", 0, NULL,
     "[ \"$(echo $(cut -d, -f1 out))\" = 'frame 2 3' ]"},
    {"import", "printf 'fps,frametime,elapsed\\n50,20,0\\n' >log; drawtime import log -o out", 0,
     NULL, "drawtime report out | grep -q '50.0 fps'"},
    {"log-hitches",
     "{ echo fps,frametime,elapsed; for i in $(seq 130); do t=$((i % 40 ? 10 : 50));"
     " echo $((1000 / t)),$t,$((i * 50000000)); done; } >log;"
     "drawtime report log >out",
     0, NULL,
     "[ $(grep -c 'took 50.0 ms' out) = 3 ]; [ $(grep -c 'not say why' out) = 1 ];"
     "[ $(grep -c unknown: out) = 0 ]"},
    {"import-onto-log",
     "printf 'fps,frametime,elapsed\\n50,20,0\\n' >log; drawtime import log -o ./log --force", 2,
     "log itself", "grep -q fps log"},
    {"import-session", "drawtime import s -o out", 2, "not a log", NOTHING_NEW},
    {"import-to-output", "drawtime import log -o -", 2, "only be saved to a file", NOTHING_NEW},
    {"copy-to-output", "drawtime copy s -o -", 2, "only be saved to a file", NOTHING_NEW},
    {"log-pipelines",
     "printf 'fps,frametime,elapsed\\n50,20,0\\n' >log; drawtime pipelines log >out", 0, NULL,
     "[ \"$(cat out)\" = 'The session holds no pipelines.' ]"},
    {"other-table", EXPORT "--table draws", 2, "\"draws\""},
};

static void test_streams_and_tables(void)
{
    g_autoptr(DrtTestRun) run = run_shell(TWO_STREAMS);
    drt_test_assert_status(run, 0);
    g_autofree char *path = drt_test_dup_temp_path("s");

    g_assert_cmpint(get_reported("s", "frames"), ==, 6);
    g_autoptr(JsonObject) first = drt_test_report(path, DRT_STRV("--stream", "1"));
    g_assert_cmpint(json_object_get_int_member(first, "frames"), ==, 2);

    g_autoptr(DrtTestCsv) events = drt_test_export(path, NULL);
    g_assert_cmpstrv(events->header, DRT_STRV("frame", "queue", "depth", "kind", "name", "pipeline",
                                              "start_ns", "duration_ns"));
    g_assert_cmpuint(drt_test_csv_count(events, "kind", "draw"), ==, 6 * FAKE_DRAWS);
    g_assert_cmpint(drt_test_csv_get_int(events, FAKE_FIRST_DRAW, "duration_ns"), ==, FAKE_DRAW_NS);
    g_autoptr(DrtTestCsv) frames =
        drt_test_export(path, DRT_STRV("--table", "frames", "--stream", "1"));
    g_assert_cmpuint(frames->rows->len, ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/verbs", "", plain_cases, G_N_ELEMENTS(plain_cases));
    add_shell_cases("/verbs/session", TWO_STREAMS, session_cases, G_N_ELEMENTS(session_cases));
    g_test_add_func("/verbs/streams-and-tables", test_streams_and_tables);
    return g_test_run();
}
