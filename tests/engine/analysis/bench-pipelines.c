/* What the Pipelines page reads, on large sessions. The argument scales their lengths. */
#include "engine/analysis/pipeline-counters.h"
#include "engine/analysis/pipeline-details.h"
#include "engine/analysis/pipelines.h"
#include "tests/engine/session/generate-pages.h"
#include "tests/engine/session/stopwatch.h"

#include <glib/gstdio.h>

static const struct {
    const char *name;
    DrtGenerateOptions options;
} shapes[] = {
    {"1,000 pipelines", {.frames = 9000, .draws = 10000, .pipelines = 1000}},
    {"50,000 pipelines", {.frames = 220, .draws = 400000, .pipelines = 50000}},
    {"1,000, 8 counters", {.frames = 900, .draws = 10000, .pipelines = 1000, .counters = 8}},
};

static void measure(const char *path, uint32_t frames)
{
    const uint32_t stream = DRT_GENERATED_STREAM;
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    printf(" %7.1f", (double)drt_session_get_info(session)->streams->tracks->event_count / 1e6);
    double clock_ms = get_ms();
    g_autoptr(DrtPipelines) all = drt_pipelines_load(session, stream, 0, UINT32_MAX, NULL);
    printf(" %7.1f", lap(&clock_ms));
    drt_pipelines_unref(drt_pipelines_load(session, stream, frames / 3, frames / 3, NULL));
    printf(" %7.1f", lap(&clock_ms));
    g_array_unref(drt_pipelines_search(all, session, "77.frag", false, NULL));
    printf(" %7.1f", lap(&clock_ms));
    drt_pipeline_details_unref(drt_pipeline_details_load(session, stream, 77, NULL));
    printf(" %7.1f", lap(&clock_ms));
    g_autoptr(DrtCounters) counters = drt_counters_load(session, stream, NULL, NULL);
    lap(&clock_ms);
    drt_pipeline_counters_unref(drt_pipeline_counters_load(session, counters, 0, UINT32_MAX, NULL));
    printf(" %8.1f\n", lap(&clock_ms));
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    printf("%-22s %s\n%-22s %s\n", "Session", " events    list a third  search details counters",
           "", "      M      ms      ms      ms      ms       ms");
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        uint32_t frames = MAX(3, (uint32_t)(shapes[i].options.frames * scale));
        drt_generate_with_pipelines(path, &shapes[i].options, frames);
        printf("%-22s", shapes[i].name);
        measure(path, frames);
    }
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
