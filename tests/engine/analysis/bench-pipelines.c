/* What the Pipelines page reads, on large sessions. The argument scales their lengths. */
#include "engine/analysis/pipeline-counters.h"
#include "engine/analysis/pipeline-details.h"
#include "engine/analysis/pipelines.h"
#include "tests/engine/session/generate.h"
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

static void write_session(const char *path, const DrtGenerateOptions *options, uint32_t frames)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(DrtGenerator) generator = drt_generator_new(writer, options);
    for (uint32_t id = 1; id <= options->pipelines; id++) {
        g_autofree char *stages = g_strdup_printf(
            "VERTEX\t%016x\tmain\t\t%u.vert\nFRAGMENT\t%016x\tmain\t\t%u.frag\n", id, id, ~id, id);
        DrtRow row = {DRT_TABLE_PIPELINE_DETAILS, id};
        drt_row_set_text(&row, DRT_DETAILS_STAGES, stages);
        drt_row_set(&row, DRT_DETAILS_COMPILE_NS, id);
        drt_writer_add_row(writer, DRT_GENERATED_STREAM, &row);
    }
    for (uint32_t frame = 0; frame < frames; frame++) {
        drt_generator_add_frame(generator);
        if (frame % 64 == 0)
            drt_writer_commit(writer, NULL);
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
}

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
        write_session(path, &shapes[i].options, frames);
        printf("%-22s", shapes[i].name);
        measure(path, frames);
    }
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
