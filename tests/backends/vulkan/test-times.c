/* That times are right: the right command is the long one, it is as long as the program itself
 * measures, and it lies where the CPU saw it happen, whatever the GPU's clock is like.
 *
 * A driver on a busy CPU can make any one command slow, so these ask for most frames, not all. A
 * fault in the agent spoils every frame. */
#include "tests/backends/vulkan/checks.h"

static const DrtNode *find_longest(const TakeSubmit *submit, DrtKind kind, int *index)
{
    const DrtNode *nodes = submit->tree->nodes;
    const DrtNode *longest = NULL;
    int count = 0;
    for (uint32_t i = submit->node; i < nodes[submit->node].end; i++) {
        if (nodes[i].event.kind == kind &&
            (!longest || nodes[i].event.duration_ns > longest->event.duration_ns)) {
            longest = &nodes[i];
            *index = count;
        }
        count += drt_kind_is_command(nodes[i].event.kind);
    }
    return longest;
}

static void test_heavy(gconstpointer scene)
{
    g_autoptr(Take) take = check_mode(scene, DRT_MODE_DRAWCALL);
    if (!take || take->submits->len != take->script->submits->len)
        return;
    guint frames = 0;
    guint right = 0;
    for (guint i = 0; i < take->submits->len; i++) {
        const ScriptSubmit *script = take->script->submits->pdata[i];
        if (script->heavy < 0)
            continue;
        int index = -1;
        find_longest(&g_array_index(take->submits, TakeSubmit, i),
                     g_array_index(script->commands, ScriptCommand, script->heavy).place.kind,
                     &index);
        frames++;
        right += index == script->heavy;
    }
    EXPECT_EQUAL(take, frames, 12);
    EXPECT(take, right > frames * 2 / 3, "the heavy command is the longest in %u of %u frames",
           right, frames);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double take_median(GArray *numbers)
{
    g_array_sort(numbers, compare_numbers);
    return g_array_index(numbers, double, numbers->len / 2);
}

/* Of each frame's longest row of a kind, over the time that the program gives its heavy draw. */
static double find_median_ratio(const Take *take, DrtKind kind)
{
    const GArray *own_ns = script_get_values(take->script, "heavy_ns");
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < own_ns->len; i++) {
        const DrtTree *tree = take->trees->pdata[1 + i];
        int64_t duration_ns = tree->frame.time.gpu_busy_ns;
        if (tree->node_count > 0)
            duration_ns = find_longest(&(TakeSubmit){tree}, kind, &(int){0})->event.duration_ns;
        double ratio = (double)duration_ns / g_array_index(own_ns, gint64, i);
        g_array_append_val(ratios, ratio);
    }
    double median = take_median(ratios);
    g_test_message("%s over the program's own time, in %u frames: %.3f", drt_mode_name(take->mode),
                   own_ns->len, median);
    return median;
}

static const DrtNode *find_span(const DrtTree *spans, const char *name)
{
    for (uint32_t i = 0; i < spans->node_count; i++) {
        if (g_str_equal(spans->nodes[i].name, name))
            return &spans->nodes[i];
    }
    return NULL;
}

/* A frame's work lies between its submit and the end of the wait, which falls in the next frame.
 * No frame may be far out, and most must be close. */
static void check_placement(const Take *take)
{
    g_autoptr(GArray) errors_ns = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint frame = 1; frame + 2 < take->trees->len; frame++) {
        g_autoptr(DrtTree) spans = take_load_tree(take, frame, DRT_TREE_CPU);
        g_autoptr(DrtTree) next_spans = take_load_tree(take, frame + 1, DRT_TREE_CPU);
        const DrtNode *submit = find_span(spans, "vkQueueSubmit");
        const DrtNode *wait = find_span(next_spans, "vkWaitForFences");
        if (!submit || !wait) {
            take_fail(take, G_STRLOC, "frame %u lacks its submit or its wait", frame);
            return;
        }
        double error_ns = MAX(submit->event.start_ns - spans->frame.gpu_start_ns,
                              spans->frame.gpu_end_ns - get_end_ns(wait));
        EXPECT(take, error_ns < CLOCK_SLACK_NS, "frame %u is %.3f ms out of place", frame,
               error_ns / 1e6);
        g_array_append_val(errors_ns, error_ns);
    }
    double median_ns = take_median(errors_ns);
    bool is_calibrated = take->info->note_count == 0;
    EXPECT(take, median_ns < (is_calibrated ? 1e6 : 20e6), "most frames are %.3f ms out of place",
           median_ns / 1e6);
}

static void test_clock(gconstpointer data)
{
    const Scene *scene = data;
    g_autoptr(Take) take = check_mode(scene, DRT_MODE_DRAWCALL);
    if (!take || g_test_failed())
        return;
    double ratio = find_median_ratio(take, DRT_KIND_DRAW);
    EXPECT(take, ratio > 0.8 && ratio < 1.1, "the heavy draw has %.3f of its time", ratio);
    check_placement(take);

    /* The clock starts just below its wrap, so it must end nearer to zero. */
    const GArray *ticks = script_get_values(take->script, "ticks");
    if (scene->environment[0] && strstr(scene->environment[0], "BITS=36"))
        EXPECT(take, g_array_index(ticks, gint64, ticks->len - 1) < G_GINT64_CONSTANT(1) << 35,
               "the clock did not wrap");
}

/* The heavy draw is nearly all of its pipeline run, pass, buffer, submit and frame. */
static void test_coarse_modes(void)
{
    static const Scene scene = {"self-timed"};
    static const DrtKind finest[DRT_LEVEL_COUNT] = {
        [DRT_MODE_PIPELINE] = DRT_KIND_PIPELINE,
        [DRT_MODE_RENDERPASS] = DRT_KIND_PASS,
        [DRT_MODE_COMMANDBUFFER] = DRT_KIND_COMMAND_BUFFER,
        [DRT_MODE_SUBMIT] = DRT_KIND_SUBMIT,
    };
    for (DrtMode mode = DRT_MODE_PIPELINE; mode < DRT_LEVEL_COUNT; mode++) {
        g_autoptr(Take) take = take_play(&scene, mode);
        if (!take)
            return;
        check_session(take);
        if (g_test_failed())
            return;
        double ratio = find_median_ratio(take, finest[mode]);
        EXPECT(take, ratio >= 0.99 && ratio < 4, "it has %.3f of the heavy draw's time", ratio);
        check_placement(take);
    }
}

#define UNCALIBRATED "DRT_FAULT_HIDE=_calibrated_timestamps"

static const Scene heavy_scenes[] = {
    {"heavy"},
    {"heavy-tiles"},
    {"heavy-prerecorded"},
    {"heavy-dispatch"},
    {"heavy-prerecorded", 0, {AS_GPU}, .test_name = "prerecorded-as-gpu"},
    {"heavy-dispatch", 0, {AS_GPU}, .test_name = "dispatch-as-gpu"},
};

static const Scene clocks[] = {
    {"self-timed", .test_name = "sound"},
    {"self-timed", 0, {"DRT_FAULT_VALID_BITS=32"}, .test_name = "32-bits"},
    {"self-timed", 0, {"DRT_FAULT_VALID_BITS=36", "DRT_FAULT_PERIOD_NS=52.083"}, NULL, "36-bits"},
    {"self-timed", 0, {"DRT_FAULT_VALID_BITS=36", AS_GPU}, .test_name = "36-bits-as-gpu"},
    {"self-timed", 0, {UNCALIBRATED}, "calibration", "uncalibrated"},
    {"self-timed",
     0,
     {"DRT_FAULT_VALID_BITS=36", UNCALIBRATED},
     "calibration",
     "uncalibrated-wrap"},
    {"self-timed", 0, {"DRT_FAULT_SKEW_MS=3000"}, "calibration", "calibrated-ahead"},
    {"self-timed", 0, {"DRT_FAULT_SKEW_MS=-3000"}, "calibration", "calibrated-behind"},
    {"self-timed",
     0,
     {"DRT_FAULT_VALID_BITS=32", "DRT_FAULT_SKEW_MS=-1500"},
     "calibration",
     "calibrated-behind-wrap"},
};

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    ADD_SCENES("heavy", heavy_scenes, test_heavy);
    g_test_add_func("/heavy/coarse-modes", test_coarse_modes);
    ADD_SCENES("clocks", clocks, test_clock);
    return g_test_run();
}
