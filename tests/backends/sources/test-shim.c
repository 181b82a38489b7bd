/* Stable clocks and the survey, with the real RADV and libdrm_amdgpu over Mesa's stand-in for the
 * kernel. Nothing runs on a GPU, and no clock changes. */
#include "tests/backends/counters/shim.h"
#include "tests/support/support.h"

#define HELD "drawtime set 1\ndrawtime free 0\n"

static char *spy_log;

/* "$demo" is a short run of the demo. Returns NULL after skipping the test. */
static DrtTestRun *run_on_shim(const char *script)
{
    if (!has_shim()) {
        skip_for_lack_of_shim();
        return NULL;
    }
    g_autofree char *build = drt_test_dup_built_path(".");
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *whole =
        g_strconcat("cd \"$1\" && touch log || exit; PATH=\"$2/app:$2/app/demo:$PATH\"; "
                    "demo='drawtime-demo --headless --draws 100 --frames 300'; "
                    "export LD_PRELOAD=\"$2/tests/backends/sources/libclock-spy.so:$3\"; "
                    "export VK_ICD_FILENAMES=\"$4\" VK_DRIVER_FILES=\"$4\"; ",
                    script, NULL);
    DrtTestRun *run =
        drt_test_run(DRT_STRV("sh", "-c", whole, "sh", folder, build, get_shim(), get_radv_icd()),
                     DRT_STRV("AMDGPU_GPU_ID=navi21", "DRT_SPY_LOG=log", "RADV_PROFILE_PSTATE"));
    g_autofree char *path = drt_test_dup_temp_path("log");
    g_clear_pointer(&spy_log, g_free);
    g_assert_true(g_file_get_contents(path, &spy_log, NULL, NULL));
    return run;
}

typedef struct {
    const char *name;
    const char *script;
    int status;
    const char *log; /* exactly; or NULL if only drawtime must not be in it */
    const char *out;
} Case;

#define RECORD "drawtime record -o s "
#define REPORT " 2>/dev/null; status=$?; drawtime report s; exit $status"

static const Case cases[] = {
    {"off-by-default", RECORD "-- sh -c \"echo [\\$RADV_PROFILE_PSTATE]; $demo\"", 0, "", "[]"},
    {"held", RECORD "--stable-clocks -- $demo" REPORT, 0, HELD, "held at a stable level"},
    {"program-killed", RECORD "--stable-clocks -- sh -c \"$demo; kill -9 \\$\\$\"", 137, HELD, ""},
    {"interrupted",
     RECORD "--stable-clocks -- drawtime-demo --headless & "
            "until [ -s log ]; do sleep 0.05; done; kill $!; wait $!",
     0, HELD, ""},
    {"taken", "DRT_SPY_BUSY=1 " RECORD "--stable-clocks -- $demo" REPORT, 0, "", "Another program"},
    {"left-to-radv",
     RECORD "--stable-clocks --counters hw.waves -- $demo 2>/dev/null; "
            "echo; drawtime report s | grep -c 'GPU.s clocks'; drawtime report s --json | grep -q "
            "PSTATE=standard",
     0, NULL, "\n1\n"},
    {"two-passes", "drawtime counters 'hw.*'", 0, "", "Passes: 2"},
};

static void test_case(gconstpointer data)
{
    const Case *test = data;
    g_autoptr(DrtTestRun) run = run_on_shim(test->script);
    if (!run)
        return;
    drt_test_assert_status(run, test->status);
    drt_test_assert_contains(run->out, test->out);
    if (test->log)
        g_assert_cmpstr(spy_log, ==, test->log);
    else
        g_assert_null(strstr(spy_log, "drawtime set"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/shim/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    return g_test_run();
}
