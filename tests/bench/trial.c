#include "tests/bench/trial.h"

#include "tests/bench/heavy.h"

#include <glib/gstdio.h>
#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

#define PEER_LAYER "VK_LAYER_PROFILER_unified"
#define FAIL(error, ...) (g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, __VA_ARGS__), FALSE)

static GSubprocessLauncher *new_launcher(void)
{
    GSubprocessLauncher *launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    /* A bare run must be bare. */
    g_subprocess_launcher_unsetenv(launcher, "DRAWTIME_ENABLE");
    g_subprocess_launcher_unsetenv(launcher, "VK_INSTANCE_LAYERS");
    return launcher;
}

/* Gives the standard output of a program that succeeded. */
static char *run(GSubprocessLauncher *launcher, const char *const *argv, GError **error)
{
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawnv(launcher, argv, error);
    g_autofree char *out = NULL, *err = NULL;
    if (!process || !g_subprocess_communicate_utf8(process, NULL, NULL, &out, &err, error))
        return NULL;
    g_autoptr(GError) status = NULL;
    if (g_spawn_check_wait_status(g_subprocess_get_status(process), &status))
        return g_steal_pointer(&out);
    g_autofree char *command = g_strjoinv(" ", (char **)argv);
    (void)FAIL(error, "%s: %s\n%s", command, status->message, g_strchomp(err));
    return NULL;
}

static JsonObject *run_for_json(GSubprocessLauncher *launcher, const char *const *argv,
                                GError **error)
{
    g_autofree char *out = run(launcher, argv, error);
    if (!out)
        return NULL;
    /* A layer may have printed before it. */
    const char *start = strchr(out, '{');
    g_autoptr(JsonNode) root = start ? json_from_string(start, NULL) : NULL;
    if (root)
        return json_node_dup_object(root);
    (void)FAIL(error, "%s printed no JSON: %s", argv[0], out);
    return NULL;
}

static const char *get_workload(const Paths *paths, const Shape *shape)
{
    return shape->is_opengl ? paths->opengl_workload : paths->workload;
}

gboolean trial_calibrate(const Shape *shape, const Paths *paths, Calibration *calibration,
                         GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = new_launcher();
    const char *argv[] = {
        get_workload(paths, shape), shape->name, "--calibrate", "--frames=1", "--warm-up=2", NULL};
    g_autoptr(JsonObject) result = run_for_json(launcher, argv, error);
    if (!result)
        return FALSE;
    calibration->device = g_strdup(json_object_get_string_member(result, "device"));
    calibration->is_software = json_object_get_boolean_member(result, "software");
    calibration->cost = json_object_get_int_member(result, "cost");
    return TRUE;
}

static uint32_t get_warm_up(const Trial *trial)
{
    return CLAMP(trial->frames / 10, 2, 40);
}

static int64_t count_commands(const Trial *trial)
{
    return (int64_t)(get_warm_up(trial) + trial->frames) * trial->shape->commands;
}

static gboolean check_recording(Trial *trial, const Paths *paths, GError **error)
{
    const Shape *shape = trial->shape;
    g_autoptr(GSubprocessLauncher) launcher = new_launcher();
    const char *report_argv[] = {paths->drawtime, "report", paths->output, "--json", NULL};
    g_autoptr(JsonObject) report = run_for_json(launcher, report_argv, error);
    if (!report)
        return FALSE;
    const char *kind = shape->is_compute ? "dispatches" : "draws";
    long long recorded = json_object_get_int_member_with_default(report, kind, -1);
    long long dropped = json_object_get_int_member_with_default(report, "dropped_events", -1);
    if (recorded != count_commands(trial) || dropped != 0)
        return FAIL(error, "the session has %lld of %lld %s, and %lld events were dropped",
                    recorded, (long long)count_commands(trial), kind, dropped);

    if (g_str_equal(trial->variant->mode, "auto")) {
        JsonObject *overhead = json_object_get_object_member(report, "overhead");
        double seconds =
            (get_warm_up(trial) + trial->frames) * trial->figures[FIGURE_FRAME_MS] / 1e3;
        trial->figures[FIGURE_DETAILS_PER_S] =
            (double)json_object_get_int_member(overhead, "detail_frames") / seconds;
        if (!json_object_get_null_member(overhead, "share"))
            trial->figures[FIGURE_REPORTED_OVERHEAD] =
                json_object_get_double_member(overhead, "share");
    }
    if (!shape->heavy_index || !g_str_equal(trial->variant->mode, "drawcall"))
        return TRUE;
    const char *export_argv[] = {paths->drawtime, "export", paths->output, "--format", "csv", NULL};
    g_autofree char *csv = run(launcher, export_argv, error);
    if (!csv)
        return FALSE;
    trial->figures[FIGURE_HEAVY_NS] =
        heavy_median_ns(csv, shape, get_warm_up(trial), trial->frames);
    return !isnan(trial->figures[FIGURE_HEAVY_NS]) ||
           FAIL(error, "the export lacks the heavy draw's time in some frames");
}

static void load_peer(GSubprocessLauncher *launcher, const Variant *variant, const Paths *paths)
{
    const char *const variables[][2] = {
        {"VK_ADD_LAYER_PATH", paths->peer_folder}, {"VK_INSTANCE_LAYERS", PEER_LAYER},
        {"VKPROF_frame_delimiter", "submit"},      {"VKPROF_sampling_mode", variant->peer_mode},
        {"VKPROF_output", variant->peer_output},   {"VKPROF_output_trace_file", paths->output},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_subprocess_launcher_setenv(launcher, variables[i][0], variables[i][1], TRUE);
    if (g_str_equal(variant->peer_output, "trace"))
        g_subprocess_launcher_setenv(launcher, "VKPROF_frame_count", "0", TRUE);
}

static gboolean measure(Trial *trial, const Paths *paths, GError **error)
{
    const Variant *variant = trial->variant;
    g_autoptr(GSubprocessLauncher) launcher = new_launcher();
    if (variant->peer_mode)
        load_peer(launcher, variant, paths);
    for (size_t i = 0; variant->layer && i < G_N_ELEMENTS(variant->variables); i++)
        g_subprocess_launcher_setenv(launcher, variant->variables[i][0], variant->variables[i][1],
                                     TRUE);

    g_autofree char *frames = g_strdup_printf("--frames=%u", trial->frames);
    g_autofree char *warm_up = g_strdup_printf("--warm-up=%u", get_warm_up(trial));
    g_autofree char *cost = g_strdup_printf("--cost=%u", trial->cost);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (variant->is_dormant)
        g_strv_builder_add_many(builder, paths->drawtime, "run", "--", NULL);
    if (variant->mode)
        g_strv_builder_add_many(builder, paths->drawtime, "record", "-o", paths->output, "--mode",
                                variant->mode, "--", NULL);
    g_strv_builder_add_many(builder, get_workload(paths, trial->shape), trial->shape->name, frames,
                            warm_up, cost, variant->timestamps ? "--timestamps" : NULL, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(JsonObject) result = run_for_json(launcher, (const char *const *)argv, error);
    if (!result)
        return FALSE;
    /* The loader goes on without a layer that it cannot load. */
    const char *agent = trial->shape->is_opengl ? "libdrawtime-opengl" : "VK_LAYER_DRAWTIME";
    const char *layer = variant->peer_mode    ? PEER_LAYER
                        : variant->is_dormant ? agent
                                              : variant->layer;
    if (layer && !strstr(json_object_get_string_member(result, "layers"), layer))
        return FAIL(error, "%s was not loaded. For Vulkan, VK_LOADER_DEBUG=layer shows why.",
                    layer);

    static const char *const members[] = {
        [FIGURE_FRAME_MS] = "frame_ms",
        [FIGURE_CPU_MS] = "cpu_ms",
        [FIGURE_HEAVY_NS] = "heavy_ns",
        [FIGURE_PEAK_RSS_BYTES] = "peak_rss_bytes",
        [FIGURE_RSS_GROWTH_BYTES] = "rss_growth_bytes",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        trial->figures[i] = json_object_get_double_member_with_default(result, members[i], NAN);
    GStatBuf file;
    if (g_stat(paths->output, &file) == 0)
        trial->figures[FIGURE_BYTES_PER_COMMAND] = (double)file.st_size / count_commands(trial);
    return !variant->mode || check_recording(trial, paths, error);
}

gboolean trial_run(Trial *trial, const Paths *paths, GError **error)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        trial->figures[figure] = NAN;
    gboolean measured = measure(trial, paths, error);
    g_remove(paths->output);
    return measured;
}
