/* Measures writing, opening and querying sessions of several shapes.
 *
 * bench-session [SCALE [SHAPE]]: the scale multiplies the numbers of frames, and at 1 the first
 * session has 100 million events. The shape, from 0, measures one row alone. */
#include "engine/analysis/tree-view.h"
#include "engine/formats/export.h"
#include "engine/formats/report.h"
#include "engine/session/costs.h"
#include "engine/session/timeline.h"
#include "tests/engine/session/generate.h"
#include "tests/engine/session/stopwatch.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>

#define COMMIT_US 200000
#define WIDTH_PX 1920

typedef struct {
    const char *name;
    DrtGenerateOptions options;
} Shape;

static const Shape shapes[] = {
    {"10,000 draws a frame", {.frames = 8900, .draws = 10000, .passes = 12, .pipelines = 400}},
    {"100,000 draws a pass", {.frames = 100, .draws = 100000, .passes = 1}},
    {"1 draw a frame", {.frames = 1000000, .draws = 1, .passes = 1}},
    {"50,000 pipelines", {.frames = 1000, .draws = 10000, .pipelines = 50000}},
    {"a label for each draw",
     {.frames = 20, .draws = 100000, .passes = 1, .label_each_draw = true}},
};

/* Returns the milliseconds in the writer: its share of the wall time, times the time run. */
static double write_session(const char *path, const DrtGenerateOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.replace = true}, &error);
    g_assert_no_error(error);
    g_autoptr(DrtGenerator) generator = drt_generator_new(writer, options);
    double clock_ms = get_ms();
    double adding_ms = 0;
    double committing_ms = 0;
    int64_t adding_us = 0;
    for (uint32_t frame = 0; frame < options->frames;) {
        int64_t start_us = g_get_monotonic_time();
        for (; frame < options->frames && g_get_monotonic_time() - start_us < COMMIT_US; frame++)
            drt_generator_add_frame(generator);
        adding_us += g_get_monotonic_time() - start_us;
        adding_ms += lap(&clock_ms);
        drt_writer_commit(writer, &error);
        g_assert_no_error(error);
        committing_ms += lap(&clock_ms);
    }
    drt_writer_finish(writer, DRT_ENDING_EXITED, 0, &error);
    g_assert_no_error(error);
    return adding_ms * (double)drt_generator_get_writer_us(generator) / (double)adding_us +
           committing_ms + lap(&clock_ms);
}

static void query_timeline(DrtSession *session, int64_t start_ns, int64_t span_ns)
{
    g_autoptr(DrtTimeline) timeline = drt_timeline_query(
        session, &(DrtTimelineQuery){DRT_GENERATED_STREAM, start_ns, start_ns + span_ns, WIDTH_PX},
        NULL);
    g_assert_nonnull(timeline);
}

/* The slowest of all zooms, each at a place that has not been read. */
static double time_zooms(DrtSession *session, const DrtStream *stream)
{
    double worst_ms = 0;
    double clock_ms = get_ms();
    uint32_t step = 0;
    for (int64_t span_ns = stream->end_ns; span_ns > 1000; span_ns /= 2) {
        query_timeline(session, (stream->end_ns - span_ns) / 31 * (step++ * 7 % 31), span_ns);
        double zoom_ms = lap(&clock_ms);
        worst_ms = MAX(worst_ms, zoom_ms);
    }
    return worst_ms;
}

static void time_tree(DrtSession *session, uint32_t frame)
{
    double clock_ms = get_ms();
    g_autoptr(DrtTree) tree =
        drt_tree_load(session, DRT_GENERATED_STREAM, frame, DRT_TREE_GPU, NULL);
    g_autoptr(DrtTreeView) view = drt_tree_view_new(tree, NULL);
    printf(" %7.1f", lap(&clock_ms));
    drt_tree_view_set_sort(view, DRT_SORT_DURATION, true);
    double by_time_ms = lap(&clock_ms);
    drt_tree_view_set_sort(view, DRT_SORT_NAME, true);
    double by_name_ms = lap(&clock_ms);
    printf(" %7.1f", MAX(by_time_ms, by_name_ms));
    drt_tree_view_set_search(view, "material 1");
    printf(" %7.1f", lap(&clock_ms));
}

static void time_costs(DrtSession *session, uint32_t frames)
{
    double clock_ms = get_ms();
    drt_session_begin(session);
    drt_costs_free(
        drt_session_read_costs(session, DRT_GENERATED_STREAM, frames / 7, frames / 4 * 3));
    g_assert_true(drt_session_end(session, NULL));
    printf(" %7.1f", lap(&clock_ms));
}

static void time_formats(DrtSession *session, const DrtStream *stream)
{
    double clock_ms = get_ms();
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_free(drt_report_to_json(report, session, NULL));
    printf(" %7.1f", lap(&clock_ms));
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(open("/dev/null", O_WRONLY), TRUE);
    for (DrtExportFormat format = 0; format < DRT_EXPORT_FORMAT_COUNT; format++) {
        g_assert_true(drt_export(session, &(DrtExportOptions){format}, out, NULL, NULL));
        printf(" %7.1f", (double)stream->tracks[0].event_count / lap(&clock_ms) / 1e3);
    }
}

static void measure(const char *path, const Shape *shape, double scale)
{
    DrtGenerateOptions options = shape->options;
    options.frames = MAX(2, (uint32_t)(options.frames * scale));
    options.hitch_frame = options.frames / 3;
    double write_ms = write_session(path, &options);

    double clock_ms = get_ms();
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtSessionInfo *info = drt_session_get_info(session);
    const DrtStream *stream = drt_session_info_get_default_stream(info);
    DrtFrameBucket buckets[WIDTH_PX];
    drt_frame_list_fill_buckets(stream->frames, 0, UINT32_MAX, buckets, WIDTH_PX);
    query_timeline(session, 0, stream->end_ns);
    double open_ms = lap(&clock_ms);

    double events = (double)(stream->tracks[0].event_count + stream->tracks[1].event_count);
    printf("%-22s %7.1f %7.1f %7.2f %7.1f %7.1f", shape->name, events / 1e6,
           events / write_ms / 1e3,
           (double)info->size_bytes / (double)drt_totals_get(&stream->counts, DRT_KIND_DRAW),
           open_ms, time_zooms(session, stream));
    time_tree(session, options.frames / 2);
    time_costs(session, options.frames);
    time_formats(session, stream);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf(" %7ld\n", usage.ru_maxrss / 1000);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    printf("%-22s %s\n%-22s %s\n", "Session",
           " events   write    size    open    zoom   frame    sort  search   range  report     "
           "CSV pftrace    JSON    peak",
           "",
           "      M     M/s  B/draw      ms      ms      ms      ms      ms      ms      ms     "
           "M/s     M/s     M/s      MB");
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (argc < 3 || g_ascii_strtoull(argv[2], NULL, 10) == i)
            measure(path, &shapes[i], scale);
    }
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
