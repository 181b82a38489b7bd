/* Measures storing and querying counters.
 *
 * bench-counters [SCALE]: at 1, an hour of eight counters at 1 kHz, and 1,000 frames of 10,000
 * draws with eight discrete counters in two passes. */
#include "engine/analysis/tree-counters.h"
#include "engine/formats/export.h"
#include "engine/formats/report.h"
#include "engine/session/counter-writer.h"
#include "tests/engine/session/generate.h"
#include "tests/engine/session/stopwatch.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <stdio.h>

#define STREAM DRT_GENERATED_STREAM
#define COUNTERS 8
#define DRAWS 10000
#define PERIOD_NS INT64_C(1000000)
#define SAMPLES_IN_COMMIT 200
#define FRAMES_IN_COMMIT 12
#define WIDTH_PX 1920

static void show(const char *what, double value, const char *unit)
{
    printf("%-58s %9.2f %s\n", what, value, unit);
    fflush(stdout);
}

static DrtSession *finish(DrtWriter *writer, const char *path)
{
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
    return drt_session_open(path, NULL);
}

static void time_formats(DrtSession *session, DrtCsvTable table, double rows)
{
    double clock_ms = get_ms();
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_free(drt_report_to_json(report, session, NULL));
    show("  report", lap(&clock_ms), "ms");
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(open("/dev/null", O_WRONLY), TRUE);
    g_assert_true(drt_export(session, &(DrtExportOptions){.table = table}, out, NULL, NULL));
    show("  CSV", rows / lap(&clock_ms) / 1e3, "M rows/s");
}

static double time_zooms(DrtSession *session, const DrtCounters *counters, const char *id,
                         int64_t end_ns)
{
    double worst_ms = 0;
    for (int64_t span_ns = end_ns; span_ns > PERIOD_NS; span_ns /= 2) {
        DrtCounterSummary graph[WIDTH_PX];
        int64_t start_ns = (end_ns - span_ns) / 3;
        double clock_ms = get_ms();
        g_assert_true(drt_counters_read_graph(counters, session,
                                              drt_catalogue_find_id(counters->catalogue, id),
                                              start_ns, start_ns + span_ns, WIDTH_PX, graph, NULL));
        worst_ms = MAX(worst_ms, get_ms() - clock_ms);
    }
    return worst_ms;
}

/* Half are noisy whole numbers and half noisy reals, with jitter in their times. */
static void measure_streaming(const char *path, int64_t samples)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    drt_writer_add_stream(writer, STREAM, &(DrtStreamDescription){"bench"});
    drt_writer_add_formulas(writer, &(DrtFormulaFile){"bench", "[ratio]\nformula = s.0 / s.1"});
    uint32_t numbers[COUNTERS];
    for (uint32_t i = 0; i < COUNTERS; i++)
        numbers[i] = drt_writer_add_counter(
            writer, STREAM,
            &(DrtCounter){(char[]){'s', '.', (char)('0' + i), 0}, .period_ns = PERIOD_NS});
    double clock_ms = get_ms();
    for (int64_t sample = 1; sample <= samples; sample++) {
        int64_t end_ns = sample * PERIOD_NS + g_rand_int_range(random, 0, 64);
        for (uint32_t i = 0; i < COUNTERS; i++)
            drt_writer_add_sample(writer, STREAM, numbers[i], 0, end_ns,
                                  g_rand_int_range(random, 0, 100000) / (i % 2 ? 999.0 : 1));
        if (sample % SAMPLES_IN_COMMIT == 0)
            drt_writer_commit(writer, NULL);
    }
    g_autoptr(DrtSession) session = finish(writer, path);
    double total = (double)samples * COUNTERS;
    show("Streaming samples", total / 1e6, "M");
    show("  write", total / lap(&clock_ms) / 1e3, "M/s");
    show("  size", (double)drt_session_get_info(session)->size_bytes / total, "B/sample");
    g_autoptr(DrtCounters) counters = drt_counters_load(session, STREAM, NULL, NULL);
    show("  load the catalogue", lap(&clock_ms), "ms");
    show("  graph, at the slowest zoom", time_zooms(session, counters, "s.1", samples * PERIOD_NS),
         "ms");
    show("  graph of a formula, at the slowest zoom",
         time_zooms(session, counters, "ratio", samples * PERIOD_NS), "ms");
    time_formats(session, DRT_CSV_COUNTERS, total);
}

static void measure_discrete(const char *path, uint32_t frames, uint32_t counter_count)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(DrtGenerator) generator = drt_generator_new(
        writer, &(DrtGenerateOptions){.draws = DRAWS, .passes = 12, .counters = counter_count});
    double committing_ms = 0;
    for (uint32_t frame = 1; frame <= frames; frame++) {
        drt_generator_add_frame(generator);
        double clock_ms = get_ms();
        if (frame % FRAMES_IN_COMMIT == 0)
            drt_writer_commit(writer, NULL);
        committing_ms += lap(&clock_ms);
    }
    g_autoptr(DrtSession) session = finish(writer, path);
    const DrtSessionInfo *info = drt_session_get_info(session);
    double events = (double)info->streams->tracks->event_count;
    show("Discrete counters, half of them in each frame", counter_count, "");
    show("  write",
         events / (committing_ms + (double)drt_generator_get_writer_us(generator) / 1e3) / 1e3,
         "M events/s");
    show("  size", (double)info->size_bytes / frames / DRAWS, "B/draw");

    g_autoptr(DrtCounters) counters = drt_counters_load(session, STREAM, NULL, NULL);
    g_autoptr(DrtTree) tree = drt_tree_load(session, STREAM, frames / 2, DRT_TREE_GPU, NULL);
    double clock_ms = get_ms();
    drt_tree_counters_unref(drt_tree_counters_load(session, counters, tree, counters->recorded,
                                                   counters->recorded_count, NULL));
    show("  a frame's columns, derived and merged ones too", lap(&clock_ms), "ms");
    time_formats(session, DRT_CSV_EVENTS, events);
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    measure_streaming(path, MAX((int64_t)(3600000 * scale), 1000));
    measure_discrete(path, MAX((uint32_t)(1000 * scale), 4), 0);
    measure_discrete(path, MAX((uint32_t)(1000 * scale), 4), COUNTERS);
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
