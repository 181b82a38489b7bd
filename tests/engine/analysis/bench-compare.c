/* How long a comparison of two large sessions takes, opening included. */
#include "engine/formats/comparison.h"
#include "tests/engine/session/generate.h"
#include "tests/engine/session/stopwatch.h"

#include <glib/gstdio.h>

static const struct {
    const char *name;
    DrtGenerateOptions options;
} shapes[] = {
    {"50,000 pipelines", {.frames = 100, .draws = 100000, .pipelines = 50000}},
    {"a million frames", {.frames = 1000000, .passes = 1, .draws = 1}},
    {"100 million events", {.frames = 9000, .draws = 10000}},
};

int main(void)
{
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        drt_generate_session(path, &shapes[i].options);
        double since_ms = get_ms();
        g_autoptr(DrtSession) baseline = drt_session_open(path, NULL);
        g_autoptr(DrtSession) candidate = drt_session_open(path, NULL);
        const DrtRunChoice choices[] = {{baseline, path, DRT_BASELINE, .count = UINT32_MAX},
                                        {candidate, path, DRT_CANDIDATE, .count = UINT32_MAX}};
        g_autoptr(DrtComparison) comparison =
            drt_comparison_new(choices, 2, NULL, NULL, NULL, NULL, NULL);
        g_free(drt_comparison_to_text(comparison, NULL, false));
        const double text_ms = lap(&since_ms);
        g_free(drt_comparison_to_json(comparison, NULL));
        g_print("%-20s %6u rows  %6.0f ms  JSON %4.0f ms more\n", shapes[i].name,
                comparison->change_count, text_ms, lap(&since_ms));
    }
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
