/* Under another language and a decimal comma: people get translations, and files and scripts get
 * what they always do. Translated text is known by its "§". */
#include "tests/app/cli-harness.h"

/* With a hitch, whose evidence has decimals. */
#define LOG                                                                                        \
    "{ echo fps,frametime,gpu_load,elapsed; for i in $(seq 100); do"                               \
    " echo 80,12.5,7.5,$((i * 12500000)); done; echo 16,62.5,7.5,1312500000; } >a.csv;"            \
    "cp a.csv bä.csv"
#define RECORD "$GERMAN record -o s.drawtime --counters overdraw -- game known >/dev/null && "
#define IS_ENGLISH(file) "test -s " file "; test $(grep -ac § " file ") = 0; "
#define SAME(words) "$GERMAN " words " >de; LC_ALL=C drawtime " words " >en; cmp de en; "

/* Session files differ in their random ids, so they are compared by their reports. */
#define SAME_SESSION(words)                                                                        \
    "$GERMAN " words " -o de.drawtime; LC_ALL=C drawtime " words " -o en.drawtime; "               \
    "drawtime report de.drawtime --json >de; drawtime report en.drawtime --json | cmp - de; "      \
    "test $(grep -ac § de.drawtime) = 0; rm de.drawtime en.drawtime; "

/* clang-format off */
static const char recording_check[] =
    IS_ENGLISH("s.drawtime") "grep '§Overdraw' out; grep '[0-9],[0-9]* [mµ]s' out;"
    "$GERMAN compare s.drawtime s.drawtime --all | grep '§Overdraw (overdraw)';"
    SAME("report s.drawtime --json")
    SAME("pipelines s.drawtime --json")
    SAME("pipelines s.drawtime 1 --json")
    SAME("compare s.drawtime a.csv --json")
    SAME("compare s.drawtime a.csv --markdown --all")
    SAME("export s.drawtime --format chrome")
    SAME("export s.drawtime --format perfetto")
    SAME("export s.drawtime --format csv")
    SAME("export s.drawtime --format csv --table frames")
    SAME("export s.drawtime --format csv --table counters")
    SAME_SESSION("copy s.drawtime --frames 0");
/* clang-format on */

static const ShellCase cases[] = {
    {"recording", RECORD "$GERMAN report s.drawtime >out", 0, "§", recording_check},
    {"import", "$GERMAN report bä.csv --json >out", 0, NULL,
     "grep 'delay of 50.0 ms' out;" SAME("report bä.csv --json") SAME("compare a.csv bä.csv --json")
         SAME_SESSION("import bä.csv")},
    {"import-error", "echo 80,many,1,1 >>a.csv; $GERMAN import a.csv -o s.drawtime", 2,
     "§\"many\" in row 103, column frametime, is not a number."},
    {"agent-note", "DRAWTIME_SYNC_MODE=often $GERMAN record -o s.drawtime -- game known >/dev/null",
     0, "§Ignoring \"often\" for",
     IS_ENGLISH("s.drawtime") "$GERMAN report s.drawtime | grep '§Ignoring \"often\" for'"},
    {"counters", "$GERMAN counters overdraw >out; $GERMAN counters >all", 0, NULL,
     "grep '§Fragment shader invocations for each pixel' out; grep 'geometry  *§' all;" //
     SAME("counters --json")},
    /* What these two tell of may change between two runs. */
    {"doctor", "$GERMAN doctor --json >out", 0, NULL, IS_ENGLISH("out")},
    {"list",
     "agent door touch=ready version=99 refuse=1 & trap 'kill $!' EXIT; "
     "until [ -e ready ]; do sleep 0.02; done; $GERMAN list --json >out",
     0, NULL, "grep '\"problem\" : \"' out;" IS_ENGLISH("out")},
    {"program-untouched",
     "$GERMAN record -o s.drawtime -- sh -c 'env >env; exec agent stream frames=2'", 0, NULL,
     "test \"$(grep -E '^(LC_ALL|LANGUAGE)=' env | sort | xargs)\" = 'LANGUAGE=de "
     "LC_ALL=de_DE.UTF-8';"
     "test \"$(grep -c ^LC_ env)\" = \"$(env | grep -c ^LC_)\""},
};

int main(int argc, char **argv)
{
    try_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    g_autofree char *tree = g_dir_make_tmp("drawtime-language-XXXXXX", NULL);
    g_autofree char *script =
        g_test_build_filename(G_TEST_DIST, "tests", "app", "pseudo-language", NULL);
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(script, tree), NULL);
    drt_test_assert_status(run, 0);
    g_autofree char *command = g_build_filename(tree, "in-german", NULL);
    g_setenv("GERMAN", command, TRUE);

    add_shell_cases("/language", LOG, cases, G_N_ELEMENTS(cases));
    int status = g_test_run();
    drt_test_run_free(drt_test_run(DRT_STRV("rm", "-r", tree), NULL));
    return status;
}
