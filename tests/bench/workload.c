/* drawtime-bench-workload and drawtime-bench-opengl: each draws one shape without a window and
 * prints, as one line of JSON, how long it took. */
#include "tests/bench/workload.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <stdlib.h>

#define TINY_PIXELS 2
#define USUAL_PIXELS 72
#define HEAVY_COST_FACTOR 12
#define MAX_COST (1 << 20)
#define MIN_WARM_UP 2 /* fills the frames in flight */

void workload_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_printerr("%s: %s\n", g_get_prgname(), message);
    exit(EXIT_FAILURE);
}

double workload_get_peak_rss_bytes(void)
{
    static const char key[] = "VmHWM:";
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, key) : NULL;
    return line ? g_ascii_strtod(line + strlen(key), NULL) * 1024 : NAN;
}

WorkloadConstants workload_get_constants(const Shape *shape, uint32_t index, uint32_t cost)
{
    if (index && index == shape->heavy_index)
        return (WorkloadConstants){index, 2, cost * HEAVY_COST_FACTOR};
    const float pixels = shape->cost_from ? USUAL_PIXELS : TINY_PIXELS;
    return (WorkloadConstants){index, 2 * pixels / WORKLOAD_PIXELS, cost};
}

static bool is_too_slow(uint32_t cost, double target_ms)
{
    /* The best of a few, since a disturbance only ever slows a run. */
    for (int i = 0; i < 3; i++)
        if (workload_run(cost, MIN_WARM_UP + 1, 10).frame_ms < target_ms)
            return false;
    return true;
}

/* The highest cost at which the shape's commands keep within their target, and at least 1. */
static uint32_t calibrate(const Shape *shape)
{
    /* An idle GPU runs at a low clock. */
    for (gint64 start_us = g_get_monotonic_time(); g_get_monotonic_time() - start_us < 300000;)
        workload_run(64, MIN_WARM_UP, 10);

    double target_ms = shape->target_ns / 1e6 * shape->commands;
    uint32_t fast = 1, slow = 32;
    for (; slow < MAX_COST && !is_too_slow(slow, target_ms); slow *= 2)
        fast = slow;
    while (slow - fast > 1 + fast / 100) {
        uint32_t middle = (fast + slow) / 2;
        if (is_too_slow(middle, target_ms))
            slow = middle;
        else
            fast = middle;
    }
    return fast;
}

static void print_result(const Workload *workload, uint32_t cost, LoadTimes times)
{
    g_autoptr(JsonObject) result = json_object_new();
    json_object_set_string_member(result, "device", workload->device);
    json_object_set_boolean_member(result, "software", workload->is_software);
    json_object_set_string_member(result, "layers", workload->layers);
    json_object_set_int_member(result, "cost", cost);
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"frame_ms", times.frame_ms},
        {"cpu_ms", times.cpu_ms},
        {"heavy_ns", times.heavy_ns},
        {"peak_rss_bytes", workload_get_peak_rss_bytes()},
        {"rss_growth_bytes", times.rss_growth_bytes},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (!isnan(figures[i].value))
            json_object_set_double_member(result, figures[i].name, figures[i].value);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), result);
    g_autofree char *text = json_to_string(root, FALSE);
    g_print("%s\n", text);
}

int main(int argc, char **argv)
{
    int frames = 200, warm_up = 20, cost = 1;
    gboolean timestamps = FALSE, calibrating = FALSE;
    const GOptionEntry entries[] = {
        {"frames", 0, 0, G_OPTION_ARG_INT, &frames, "Frames to measure (200)", "N"},
        {"warm-up", 0, 0, G_OPTION_ARG_INT, &warm_up, "Frames before those (20)", "N"},
        {"cost", 0, 0, G_OPTION_ARG_INT, &cost, "Loop rounds in the shaders (1)", "N"},
        {"calibrate", 0, 0, G_OPTION_ARG_NONE, &calibrating, "Find the cost for this GPU first"},
        {"timestamps", 0, 0, G_OPTION_ARG_NONE, &timestamps, "Write one after each command"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("SHAPE");
    g_autofree char *description = shapes_describe();
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        workload_fail("%s. See --help.", error->message);
    const Shape *shape = argc == 2 ? shape_find(argv[1]) : NULL;
    if (!shape || shape->is_opengl != workload_is_opengl)
        workload_fail("Name one shape of this program's API. See --help for the list.");
    if (frames < 1 || warm_up < MIN_WARM_UP || cost < 1 || cost > MAX_COST)
        workload_fail("Give at least 1 frame, %d of warm-up, and a cost from 1 to %d.", MIN_WARM_UP,
                      MAX_COST);
    if (calibrating && !shape->target_ns)
        workload_fail("%s has no target time. Leave out --calibrate.", shape->name);

    /* Dispatches overlap, so only timestamps between them show how long one takes alone. */
    const Workload workload =
        workload_open(shape, timestamps || (calibrating && shape->is_compute));
    if (calibrating)
        cost = workload.is_software ? 1 : (int)calibrate(shape);
    print_result(&workload, cost, workload_run(cost, warm_up, frames));
    g_free(workload.layers);
    workload_close();
    return EXIT_SUCCESS;
}
