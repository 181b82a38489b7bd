/* drawtime-bench: what recording costs a program. Each shape is run bare, with timestamps of its
 * own and recorded to disk, in interleaved rounds, and the medians are printed as a table. */
#include "tests/bench/median.h"
#include "tests/bench/trial.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GPU_FRAMES 2000 /* over all rounds */
#define GPU_SECONDS 2
#define SOFTWARE_FRAMES 4
/* The peer is tens of times slower when it saves, and writes megabytes for each frame. */
#define PEER_SAVING_FRAMES 40
#define MAX_ROUNDS 99
#define EXIT_ERROR 2

enum {
    BARE,
    OWN_TIMESTAMPS,
    AUTO,
    DRAWCALL,
    RENDERPASS,
    FRAME,
    DORMANT,
    PEER_DRAWCALL,
    PEER_RENDERPASS,
    PEER_SAVING,
    MANGOHUD,
    MANGOHUD_HIDDEN,
    MESA_OVERLAY,
    MESA_HIDDEN,
    VARIANT_COUNT
};

#define MANGOHUD_LAYER(config)                                                                     \
    .layer = "VK_LAYER_MANGOHUD", .variables = {{"MANGOHUD", "1"}, {"MANGOHUD_CONFIG", config}}
#define MESA_LAYER(config)                                                                         \
    .layer = "VK_LAYER_MESA_overlay",                                                              \
    .variables = {{"VK_INSTANCE_LAYERS", "VK_LAYER_MESA_overlay"},                                 \
                  {"VK_LAYER_MESA_OVERLAY_CONFIG", config}}

static const Variant variants[VARIANT_COUNT] = {
    [BARE] = {"bare"},
    [OWN_TIMESTAMPS] = {"own-timestamps", .timestamps = true},
    [AUTO] = {"auto", .mode = "auto"},
    [DRAWCALL] = {"drawcall", .mode = "drawcall"},
    [RENDERPASS] = {"renderpass", .mode = "renderpass"},
    [FRAME] = {"frame", .mode = "frame"},
    [DORMANT] = {"dormant", .is_dormant = true},
    [PEER_DRAWCALL] = {"peer-drawcall", .peer_mode = "drawcall", "none"},
    [PEER_RENDERPASS] = {"peer-renderpass", .peer_mode = "renderpass", "none"},
    [PEER_SAVING] = {"peer-saving", .peer_mode = "drawcall", "trace"},
    [MANGOHUD] = {"mangohud", MANGOHUD_LAYER("frame_timing")},
    [MANGOHUD_HIDDEN] = {"mangohud-hidden", MANGOHUD_LAYER("no_display")},
    [MESA_OVERLAY] = {"mesa-overlay", MESA_LAYER("fps,gpu_timing")},
    [MESA_HIDDEN] = {"mesa-overlay-hidden", MESA_LAYER("fps,gpu_timing,no_display")},
};

typedef struct {
    Paths paths;
    char *folder;
    bool chosen[SHAPE_COUNT];
    int frames; /* in each round */
    int rounds;
    GStrv variant_names; /* or NULL for the usual ones */
    double min_seconds;
    Calibration calibrations[SHAPE_COUNT];
} Bench;

typedef struct {
    uint32_t frames;
    bool failed;
    double rounds[FIGURE_COUNT][MAX_ROUNDS];
    double medians[FIGURE_COUNT];
    double over_bare; /* medians of the ratios within each round */
    double over_own;
} Row;

static bool is_measured(const Bench *bench, const Shape *shape, int v)
{
    const Variant *variant = &variants[v];
    if ((variant->peer_mode && (!bench->paths.peer_folder || shape->is_opengl)) ||
        (variant->layer && !shape->presents))
        return false;
    if (bench->variant_names)
        return v == BARE ||
               g_strv_contains((const char *const *)bench->variant_names, variant->name);
    return v == BARE || shape->presents == (v == FRAME || variant->layer);
}

static void print_cell(int width, const char *format, double value)
{
    char text[32] = "";
    if (!isnan(value))
        g_snprintf(text, sizeof text, format, value);
    printf("%*s", width, text);
}

static void print_table(const Bench *bench, const Shape *shape, const Row *rows)
{
    Figure time = shape->measures_cpu ? FIGURE_CPU_MS : FIGURE_FRAME_MS;
    const double *bare = rows[BARE].medians, *own = rows[OWN_TIMESTAMPS].medians;
    printf("  %-20s%8s%10s%8s%9s%9s%12s%10s\n", "", "frames",
           shape->measures_cpu ? "CPU ms" : "frame ms", "spread", "x bare", "x own",
           shape->is_compute ? "bytes/disp." : "bytes/draw", "+RSS MB");
    for (int v = 0; v < VARIANT_COUNT; v++) {
        if (!is_measured(bench, shape, v))
            continue;
        const double *figures = rows[v].medians, *sorted = rows[v].rounds[time];
        printf("  %-20s", variants[v].name);
        if (rows[v].failed) {
            printf("%8s\n", "FAILED");
            continue;
        }
        printf("%8u", rows[v].frames * bench->rounds);
        print_cell(10, "%.3f", figures[time]);
        print_cell(8, "%.1f%%",
                   bench->rounds > 1 ? (sorted[bench->rounds - 1] - sorted[0]) / figures[time] * 100
                                     : NAN);
        print_cell(9, "%.3f", v > BARE ? rows[v].over_bare : NAN);
        print_cell(9, "%.3f", v > OWN_TIMESTAMPS ? rows[v].over_own : NAN);
        print_cell(12, "%.2f", figures[FIGURE_BYTES_PER_COMMAND]);
        print_cell(10, "%+.1f",
                   v > BARE ? (figures[FIGURE_PEAK_RSS_BYTES] - bare[FIGURE_PEAK_RSS_BYTES]) / 1e6
                            : NAN);
        if (!isnan(figures[FIGURE_DETAILS_PER_S]))
            printf("  %.1f detail frames/s", figures[FIGURE_DETAILS_PER_S]);
        if (!isnan(figures[FIGURE_REPORTED_OVERHEAD]))
            printf(", reports %.1f%%", figures[FIGURE_REPORTED_OVERHEAD] * 100);
        if (!isnan(figures[FIGURE_RSS_GROWTH_BYTES]))
            printf("  grew by %.2f MB", figures[FIGURE_RSS_GROWTH_BYTES] / 1e6);
        printf("\n");
    }

    double own_ns = own[FIGURE_HEAVY_NS], recorded_ns = rows[DRAWCALL].medians[FIGURE_HEAVY_NS];
    if (!isnan(own_ns) && !isnan(recorded_ns))
        printf("  The heavy draw: %.1f us by its own timestamps, %.1f us recorded (%+.2f%%)\n",
               own_ns / 1e3, recorded_ns / 1e3, (recorded_ns / own_ns - 1) * 100);
}

/* Small overheads need a long run to show, and in auto mode one with many detail frames. */
static uint32_t choose_frames(const Bench *bench, int v, double bare_ms)
{
    const Variant *variant = &variants[v];
    if (v == PEER_SAVING)
        return MIN(bench->frames, PEER_SAVING_FRAMES);
    if (variant->peer_mode || v == OWN_TIMESTAMPS || v == DRAWCALL || !(bare_ms > 0))
        return bench->frames;
    return MAX(bench->frames, (int)MIN(bench->min_seconds * 1e3 / bare_ms, 1e8));
}

/* A shared machine's speed wanders, so only neighbours in time are compared. */
static double compare_rounds(const Bench *bench, const Shape *shape, const Row *row,
                             const Row *base)
{
    Figure time = shape->measures_cpu ? FIGURE_CPU_MS : FIGURE_FRAME_MS;
    double ratios[MAX_ROUNDS];
    if (row->failed || base->failed || !base->frames)
        return NAN;
    for (int round = 0; round < bench->rounds; round++)
        ratios[round] = row->rounds[time][round] / base->rounds[time][round];
    return median(ratios, bench->rounds);
}

/* A variant that fails is reported and left out; the others go on. */
static bool measure_shape(const Bench *bench, const Shape *shape)
{
    uint32_t cost = shape->cost_from ? bench->calibrations[shape->cost_from - shapes].cost : 1;
    printf("\n%s: %s (shader cost %u)\n", shape->name, shape->description, cost);
    if (shape->is_opengl && shape->cost_from)
        printf("  On %s\n", bench->calibrations[shape->cost_from - shapes].device);

    g_autofree Row *rows = g_new0(Row, VARIANT_COUNT);
    Trial first = {shape, &variants[BARE], cost, bench->frames};
    if (!bench->min_seconds || !trial_run(&first, &bench->paths, NULL))
        first.figures[FIGURE_FRAME_MS] = NAN;
    for (int round = 0; round < bench->rounds; round++) {
        for (int i = 0; i < VARIANT_COUNT; i++) {
            /* Back and forth, so that no variant always finds the GPU cold. */
            int v = round % 2 ? VARIANT_COUNT - 1 - i : i;
            Row *row = &rows[v];
            if (row->failed || !is_measured(bench, shape, v))
                continue;
            row->frames = choose_frames(bench, v, first.figures[FIGURE_FRAME_MS]);
            Trial trial = {shape, &variants[v], cost, row->frames};
            g_autoptr(GError) error = NULL;
            row->failed = !trial_run(&trial, &bench->paths, &error);
            if (row->failed)
                fprintf(stderr, "%s, %s: %s\n", shape->name, variants[v].name, error->message);
            for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
                row->rounds[figure][round] = trial.figures[figure];
        }
    }

    for (Row *row = rows; row < rows + VARIANT_COUNT; row++) {
        row->over_bare = compare_rounds(bench, shape, row, &rows[BARE]);
        row->over_own = compare_rounds(bench, shape, row, &rows[OWN_TIMESTAMPS]);
    }
    bool passed = true;
    for (Row *row = rows; row < rows + VARIANT_COUNT; row++) {
        passed &= !row->failed;
        for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
            row->medians[figure] =
                row->failed || !row->frames ? NAN : median(row->rounds[figure], bench->rounds);
    }
    print_table(bench, shape, rows);
    return passed;
}

static gboolean choose_shapes(Bench *bench, const char *list, GError **error)
{
    bool all = g_strcmp0(list, "all") == 0;
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        bench->chosen[id] = all || (!list && shapes[id].is_default);
    if (all || !list)
        return TRUE;

    g_auto(GStrv) names = g_strsplit(*list ? list : ",", ",", 0);
    for (char **name = names; *name; name++) {
        const Shape *shape = shape_find(*name);
        if (!shape) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "There is no shape \"%s\". See --help for the list.", *name);
            return FALSE;
        }
        bench->chosen[shape - shapes] = true;
    }
    return TRUE;
}

static gboolean parse_options(Bench *bench, int argc, char **argv, GError **error)
{
    g_autofree char *list = NULL, *variant_list = NULL;
    bench->min_seconds = -1;
    bench->rounds = 3;
    const GOptionEntry entries[] = {
        {"shapes", 0, 0, G_OPTION_ARG_STRING, &list, "The shapes to run, or all", "NAME,..."},
        {"frames", 0, 0, G_OPTION_ARG_INT, &bench->frames,
         "Frames in each round (on a GPU, enough for 2,000 in all)", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &bench->min_seconds,
         "The least that a round of a cheap variant lasts (on a GPU, 2 unless --frames is given)",
         "S"},
        {"variants", 0, 0, G_OPTION_ARG_STRING, &variant_list,
         "Rows to measure beside bare, by their names in the table", "NAME,..."},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &bench->rounds, "Runs of each variant (3)", "N"},
        {"peer", 0, 0, G_OPTION_ARG_FILENAME, &bench->paths.peer_folder,
         "Also measure the VulkanProfiler layer whose manifest is here", "DIR"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autofree char *description = shapes_describe();
    g_option_context_set_summary(context, "Measures what recording costs a program. Sessions are "
                                          "written under $TMPDIR, and removed.");
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return FALSE;
    if (argc > 1 || bench->frames < 0 || bench->rounds < 1 || bench->rounds > MAX_ROUNDS) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "Give only options, with positive frames and 1 to %d rounds. See --help.",
                    MAX_ROUNDS);
        return FALSE;
    }
    bench->variant_names = variant_list ? g_strsplit(variant_list, ",", 0) : NULL;
    for (char **name = bench->variant_names; name && *name; name++) {
        int v = 0;
        while (v < VARIANT_COUNT && !g_str_equal(variants[v].name, *name))
            v++;
        if (v == VARIANT_COUNT) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "There is no variant \"%s\". A run without --variants names them.", *name);
            return FALSE;
        }
    }
    return choose_shapes(bench, list, error);
}

static gboolean find_paths(Bench *bench, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return FALSE;
    g_autofree char *here = g_path_get_dirname(self);
    bench->paths.workload = g_canonicalize_filename("drawtime-bench-workload", here);
    bench->paths.opengl_workload = g_canonicalize_filename("drawtime-bench-opengl", here);
    bench->paths.drawtime = g_canonicalize_filename("../../app/drawtime", here);
    bench->folder = g_dir_make_tmp("drawtime-bench-XXXXXX", error);
    if (!bench->folder)
        return FALSE;
    bench->paths.output = g_build_filename(bench->folder, "trial.drawtime", NULL);
    return TRUE;
}

static bool is_cost_needed(const Bench *bench, const Shape *shape)
{
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        if (bench->chosen[id] && shapes[id].cost_from == shape)
            return true;
    return false;
}

/* Game-like is always calibrated, which also tells what the device is. */
static gboolean calibrate(Bench *bench, GError **error)
{
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        if ((is_cost_needed(bench, &shapes[id]) || id == SHAPE_GAME_LIKE) &&
            !trial_calibrate(&shapes[id], &bench->paths, &bench->calibrations[id], error))
            return FALSE;
    bool is_software = bench->calibrations[SHAPE_GAME_LIKE].is_software;
    if (bench->min_seconds < 0)
        bench->min_seconds = bench->frames || is_software ? 0 : GPU_SECONDS;
    if (!bench->frames)
        bench->frames =
            is_software ? SOFTWARE_FRAMES : (GPU_FRAMES + bench->rounds - 1) / bench->rounds;
    return TRUE;
}

static void print_heading(const Bench *bench)
{
    const Calibration *calibration = &bench->calibrations[SHAPE_GAME_LIKE];
    g_autoptr(GFile) folder = g_file_new_for_path(bench->folder);
    g_autoptr(GFileInfo) info =
        g_file_query_filesystem_info(folder, G_FILE_ATTRIBUTE_FILESYSTEM_TYPE, NULL, NULL);
    const char *type =
        info ? g_file_info_get_attribute_string(info, G_FILE_ATTRIBUTE_FILESYSTEM_TYPE) : NULL;
    printf("Device: %s\nSessions: %s (%s)\n", calibration->device, bench->folder,
           type ? type : "unknown file system");
    printf("Times are means over a round, and medians of %d interleaved rounds. Spread is the\n"
           "range of the rounds. CPU ms is the time to record and submit, summed over threads.\n",
           bench->rounds);
    if (calibration->is_software)
        printf("This is a software device: these figures mean nothing for GPU overhead.\n"
               "On it, the program's own timestamps charge the heavy draw to the one before.\n");
}

static int run(Bench *bench)
{
    gint64 start_us = g_get_monotonic_time();
    print_heading(bench);
    bool passed = true;
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        if (bench->chosen[id])
            passed &= measure_shape(bench, &shapes[id]);
    printf("\n%s Measured in %.0f s.\n",
           passed ? "Drawtime recorded every command and dropped none." : "Some runs FAILED.",
           (g_get_monotonic_time() - start_us) / 1e6);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void bench_finish(Bench *bench)
{
    if (bench->folder)
        g_rmdir(bench->folder);
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        g_free(bench->calibrations[id].device);
    g_free(bench->paths.drawtime);
    g_free(bench->paths.workload);
    g_free(bench->paths.opengl_workload);
    g_free(bench->paths.peer_folder);
    g_free(bench->paths.output);
    g_free(bench->folder);
    g_strfreev(bench->variant_names);
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    Bench bench = {0};
    g_autoptr(GError) error = NULL;
    int status = EXIT_ERROR;
    if (parse_options(&bench, argc, argv, &error) && find_paths(&bench, &error) &&
        calibrate(&bench, &error))
        status = run(&bench);
    else
        fprintf(stderr, "drawtime-bench: %s\n", error->message);
    bench_finish(&bench);
    return status;
}
