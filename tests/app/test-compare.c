/* `drawtime compare`: its arguments, exit statuses and outputs. */
#include "tests/app/cli-harness.h"

/* MangoHud's logs, of frames of 10 and of 12 ms; and a recording. */
#define PREPARATION                                                                                \
    "log() { echo fps,frametime,elapsed; for i in $(seq 100); do"                                  \
    " echo $((1000 / $1)),$1,$((i * $1 * 1000000)); done; };"                                      \
    "log 10 >a.csv; log 12 >b.csv; cp a.csv a2.csv; cp b.csv b2.csv"
#define RECORD "drawtime record -o s.drawtime -- agent stream frames=40 && "

static const ShellCase cases[] = {
    {"slower", "drawtime compare a.csv b.csv --json >out", 0, NULL,
     "grep '\"verdict\" *: \"slower\"' out; grep '\"candidate\" *: 12' out"},
    {"faster", "drawtime compare b.csv a.csv --fail-above 0 >out", 0, NULL, "grep '^Faster' out"},
    {"fails", "drawtime compare a.csv a2.csv vs b.csv b2.csv --fail-above 19% --markdown >out", 1,
     "Failed", "grep '^| Frame time | 10.0 ms | 12.0 ms |' out"},
    {"passes", "drawtime compare a.csv b.csv --fail-above 21", 0},
    {"ranges",
     RECORD "drawtime compare s.drawtime s.drawtime --frames 5-19 --candidate-frames 20-30 >out", 0,
     NULL, "grep 'Baseline.*5.*19$' out; grep 'Candidate.*20.*30$' out"},
    {"folders", RECORD "mkdir d; cp s.drawtime d; drawtime compare d s.drawtime >out", 0, NULL,
     "grep '^The same' out"},
    {"three-files", "drawtime compare a.csv b.csv b2.csv", 2, "\"vs\""},
    {"twice", "drawtime compare a.csv ./a.csv vs b.csv", 2, "twice"},
    {"missing", "drawtime compare a.csv gone.csv", 2, "gone.csv"},
    {"bad-limit", "drawtime compare a.csv b.csv --fail-above 2,5", 2, "\"2,5\""},
    {"bad-metric", "drawtime compare a.csv b.csv --fail-above 5 --metric fsp", 2, "\"fsp\""},
};

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/compare", PREPARATION, cases, G_N_ELEMENTS(cases));
    return g_test_run();
}
