/* VK_KHR_performance_query, as the test layer offers it. */
#include "tests/backends/counters/counted.h"

#include "engine/record/recorder.h"
#include "tests/support/targets.h"

#include <math.h>

#define ONE_POOL "DRT_FAULT_COUNTERS=one-pool"
#define FIRST_BLOCK "hw.items,hw.ticks,hw.drift,hw.balance,hw.busy,hw.heat,hw.mix"
#define SECOND_BLOCK "hw.flow,hw.power,hw.voltage,hw.current,hw.clock,hw.waves"
#define TICKS "hw.ticks,pipeline.samples_passed"

static const Case every_mode[] = {
    {{"known", 0, {HAS_COUNTERS}}, FIRST_BLOCK ",pipeline.samples_passed"},
};

static const Case cases[] = {
    {{"prerecorded", 0, {HAS_COUNTERS}}, SECOND_BLOCK},
    {{"multiview", 0, {HAS_COUNTERS}}, TICKS, .view_count = 3},
    {{"simultaneous", 0, {HAS_COUNTERS}, "simultaneous use"}, TICKS, .has_holes = true},
    {{"every-queue", 0, {HAS_COUNTERS, "DRT_FAULT_QUEUES=1"}, "other queue families"},
     TICKS,
     .has_holes = true},
    {{"secondaries", 0, {ONE_POOL}, "secondary command buffers", "one-pool"},
     TICKS,
     .has_holes = true},
    {{"prerecorded", 0, {HAS_COUNTERS}, .test_name = "pass-scope"}, "hw.tiles"},
    {{"subpasses", 0, {HAS_COUNTERS}, "secondary command buffers", "pass-scope-subpasses"},
     "hw.tiles",
     .has_holes = true},
    /* Validation 1.3.239 miscounts, and never finds that a query's end is the last command. */
    {{"empty-buffers", SCENE_RECENT, {HAS_COUNTERS}, .test_name = "buffer-scope"}, "hw.jobs"},
    {{"secondaries",
      SCENE_RECENT,
      {HAS_COUNTERS},
      "secondary command buffers",
      "buffer-scope-secondaries"},
     "hw.jobs",
     .has_holes = true},
};

/* Only with "-m thorough". */
static const Case more_cases[] = {
    {{"rerecorded", 0, {HAS_COUNTERS}}, TICKS},
    {{"secondaries", 0, {HAS_COUNTERS}}, TICKS},
    {{"suspended", 0, {HAS_COUNTERS}}, TICKS},
    {{"suspended", 0, {HAS_COUNTERS}, .test_name = "pass-scope-suspended"},
     "hw.tiles",
     .has_holes = true},
    {{"draws", 0, {HAS_COUNTERS}, .test_name = "pass-scope-dynamic"}, "hw.tiles"},
    {{"rerecorded", SCENE_RECENT, {ONE_POOL}, .test_name = "all-scopes"},
     "hw.ticks,hw.tiles,hw.jobs",
     .has_holes = true},
};

static void play(const Case *self, bool is_thorough)
{
    g_autoptr(Take) take = check_case(self, is_thorough);
    if (take)
        check_lock(take);
}

static void test_case(gconstpointer self)
{
    play(self, false);
}

static void test_every_mode(gconstpointer self)
{
    play(self, true);
}

static void test_traits(void)
{
    /* Only what can be added up is. */
    static const char *const expected[][2] = {
        {"hw.items", "count integer sum"},       {"hw.ticks", "cycles integer sum"},
        {"hw.drift", "nanoseconds integer sum"}, {"hw.balance", "bytes integer sum"},
        {"hw.busy", "percent real none"},        {"hw.heat", "celsius real none"},
        {"hw.mix", "ratio real none"},           {"hw.flow", "bytes_per_second integer none"},
        {"hw.power", "watts real none"},         {"hw.voltage", "volts real none"},
        {"hw.current", "amperes real none"},     {"hw.clock", "hertz integer none"},
    };
    static const Scene scene = {"", 0, {HAS_COUNTERS}};
    g_autoptr(JsonObject) device =
        counted_list(&scene, "hw.jobs,hw.lines,hw.greedy," SECOND_BLOCK ",hw.tiles," FIRST_BLOCK);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *traits = counted_describe(device, expected[i][0]);
        g_assert_cmpstr(traits, ==, expected[i][1]);
    }
    /* Three blocks, and two wider scopes. */
    g_assert_cmpint(json_object_get_int_member(device, "passes"), ==, 5);
    JsonArray *left_out = json_object_get_array_member(device, "left_out");
    g_assert_cmpuint(json_array_get_length(left_out), ==, 1);
    g_assert_cmpstr(json_array_get_string_element(left_out, 0), ==, "hw.greedy");
}

static guint count_draws_with(const Take *take, uint32_t frame, const char *id)
{
    g_autoptr(DrtTreeCounters) values = counted_load(take, take->trees->pdata[frame], id);
    guint count = 0;
    for (uint32_t i = 0; i < values->tree->node_count; i++)
        count += values->tree->nodes[i].event.kind == DRT_KIND_DRAW &&
                 !isnan(counted_get_own(values, i));
    return count;
}

/* One take, whose samples passed must be right whatever becomes of the rest. */
static Take *play_once(const Case *self)
{
    g_autoptr(Take) bare = take_play(&self->scene, BARE);
    g_autoptr(Take) take = bare ? counted_start(self, &self->scene, DRT_MODE_DRAWCALL) : NULL;
    if (!take || !take_finish(take))
        return NULL;
    check_unharmed(take, bare);
    check_session(take);
    check_values(self, take, take, "pipeline.samples_passed");
    return g_steal_pointer(&take);
}

static void test_refused_lock(void)
{
    static const Case self = {{"known", 0, {"DRT_FAULT_COUNTERS=locked"}, "profiling lock"}, TICKS};
    g_autoptr(Take) take = play_once(&self);
    for (guint frame = 0; take && frame < take->trees->len; frame++) {
        g_autoptr(DrtTreeCounters) values =
            counted_load(take, take->trees->pdata[frame], "hw.ticks");
        for (uint32_t node = 0; node < values->tree->node_count; node++)
            EXPECT(take, isnan(values->columns->values[node]), "frame %u has a value", frame);
        EXPECT(take, isnan(values->columns->frame_value), "frame %u has a value", frame);
    }
}

/* The scene fails if it is refused the lock, and its own result is one of its facts. */
static void test_own_use(void)
{
    static const Case self = {{"own-counters", 0, {HAS_COUNTERS}, "itself|hw.ticks"}, TICKS};
    g_autoptr(Take) take = play_once(&self);
    if (!take)
        return;
    EXPECT_EQUAL(take, script_get_values(take->script, "lock")->len, 2);
    EXPECT(take, strstr(take->run->err, "VK_KHR_performance_query itself"), "it says: %s",
           take->run->err);
}

/* With one pool, a buffer that outgrows it is whole from its next recording on. */
static void test_full_pool(void)
{
    static const Case self = {{"many-draws", 0, {ONE_POOL}, "one pool"}, TICKS, .has_holes = true};
    g_autoptr(Take) take = play_once(&self);
    if (!take)
        return;
    check_values(&self, take, take, "hw.ticks");
    EXPECT_EQUAL(take, count_draws_with(take, 1, "hw.ticks"), 1024);
    EXPECT_EQUAL(take, count_draws_with(take, 2, "hw.ticks"), MANY_DRAWS);
}

/* Returns whether the counter was measured in this frame. */
static bool check_merged(const Take *take, uint32_t frame, const char *id, double scale)
{
    static const double vertices[] = {12, NAN, 27}; /* of the seeds 1 and 2 */
    g_autoptr(DrtTreeCounters) values = counted_load(take, take->trees->pdata[frame], id);
    const DrtCounterColumn *column = values->columns;
    bool is_own = count_draws_with(take, frame, id) == 3;
    EXPECT_EQUAL(take, !isnan(column->frame_value), is_own);
    for (uint32_t i = 0, draw = 0; !is_own && i < values->tree->node_count; i++) {
        if (values->tree->nodes[i].event.kind != DRT_KIND_DRAW || draw == G_N_ELEMENTS(vertices))
            continue;
        double expected = vertices[draw++] * scale;
        if (!EXPECT(take,
                    isnan(expected) ? isnan(column->values[i]) : column->values[i] == expected,
                    "draw %u of frame %u has %g for %s, not %g", draw, frame, column->values[i], id,
                    expected) ||
            isnan(expected))
            continue;
        uint32_t source = column->value_frames[i].first;
        EXPECT_EQUAL(take, count_draws_with(take, source, id), 3);
        for (uint32_t other = 1; other <= CHANGING_FRAMES; other++)
            EXPECT(take,
                   abs((int)(other - frame)) >= abs((int)(source - frame)) ||
                       !count_draws_with(take, other, id),
                   "frame %u has %s from %u, though %u is nearer", frame, id, source, other);
    }
    return is_own;
}

static void test_passes(void)
{
    static const Case self = {{"changing-draws", 0, {HAS_COUNTERS}},
                              "hw.ticks,hw.waves,hw.lines,pipeline.samples_passed",
                              .has_holes = true};
    static const struct {
        const char *id;
        double scale;
    } counters[] = {{"hw.ticks", 7}, {"hw.waves", 13}, {"hw.lines", 17}};
    g_autoptr(Take) take = check_case(&self, false);
    if (!take)
        return;
    check_lock(take);
    for (uint32_t frame = 1; frame <= CHANGING_FRAMES; frame++) {
        guint measured = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
            measured += check_merged(take, frame, counters[i].id, counters[i].scale);
        EXPECT_EQUAL(take, measured, 1);
    }
}

/* The value of the command buffer of that name. */
static double get_buffer_value(const Take *take, uint32_t frame, const char *name, const char *id)
{
    g_autoptr(DrtTreeCounters) values = counted_load(take, take->trees->pdata[frame], id);
    for (uint32_t i = 0; i < values->tree->node_count; i++) {
        if (g_str_equal(values->tree->nodes[i].name, name))
            return counted_get_own(values, i);
    }
    return NAN;
}

/* Appends a word for each stretch of frames in which the buffer has the same values. */
static char *dup_history(const Take *take, const char *name)
{
    GString *history = g_string_new(NULL);
    for (uint32_t frame = 1; frame + 2 < take->trees->len; frame++) {
        g_autofree char *word = g_strdup_printf(
            " %g/%g/%g", get_buffer_value(take, frame, name, "pipeline.samples_passed"),
            get_buffer_value(take, frame, name, "hw.ticks"),
            get_buffer_value(take, frame, name, "pipeline.input_vertices"));
        if (!g_str_has_suffix(history->str, word))
            g_string_append(history, word);
    }
    return g_string_free(history, FALSE);
}

static DrtRecorder *launch_counting(const Take *take, const char *request)
{
    g_auto(GStrv) argv = scene_dup_argv(take->scene, take->folder);
    g_autoptr(DrtLaunch) launch = drt_launch_new(argv[0], (const char *const *)argv + 1);
    g_strfreev(launch->environment);
    launch->environment = scene_dup_environment(take->scene);
    launch->settings[DRT_SETTING_SAMPLING_MODE] = take->mode;
    launch->counters = g_strdup(request);
    return drt_test_record_launch(
        launch, &(DrtRecorderOptions){.path = take->path, .capture_output = TRUE}, NULL);
}

static bool stop_cleanly(const Take *take, DrtRecorder *recorder)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    take_open_gate(take, "stop");
    drt_test_wait_until(status->state == DRT_RECORDER_FINISHED && status->exited);
    const char *output = drt_recorder_get_output(recorder);
    return EXPECT(take, !status->exit_status && !has_complaint(output) && !strstr(output, "VUID-"),
                  "the status is %d, after: %s", status->exit_status, output);
}

/* With the lock, RADV holds the GPU's clocks. So it is taken once, and goes with the counters. */
static void test_spent_buffer(void)
{
    static const Scene scene = {"spent", 0, {HAS_COUNTERS}};
    g_autoptr(Take) take = take_new(&scene, DRT_MODE_DRAWCALL);
    g_autoptr(DrtRecorder) recorder = launch_counting(take, "hw.ticks");
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    drt_test_wait_until(status->exited || status->frames >= 5);
    drt_test_assert_contains(drt_recorder_get_output(recorder), "lock\t1");
    g_assert_null(strstr(drt_recorder_get_output(recorder), "lock\t0"));
    drt_recorder_set_counters(recorder, NULL);
    drt_test_wait_until(status->exited || strstr(drt_recorder_get_output(recorder), "lock\t0"));
    stop_cleanly(take, recorder);
}

static void test_switching(void)
{
    static const Scene scene = {"endless", 0, {HAS_COUNTERS}};
    static const char *const requests[] = {"pipeline.samples_passed", "hw.ticks",
                                           "pipeline.input_vertices,pipeline.samples_passed", NULL};
    g_autoptr(Take) take = take_new(&scene, DRT_MODE_DRAWCALL);
    g_autoptr(DrtRecorder) recorder = launch_counting(take, requests[0]);
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        if (i)
            drt_recorder_set_counters(recorder, requests[i]);
        /* The lock shows that the choice has arrived, and must go while the program runs. */
        const char *const signs[] = {"", "lock\t1", "lock\t0", ""};
        drt_test_wait_until(status->exited || strstr(drt_recorder_get_output(recorder), signs[i]));
        drt_test_wait_until(status->exited || status->counter_passes == (requests[i] != NULL));
        uint32_t enough = status->frames + 5;
        drt_test_wait_until(status->exited || status->frames >= enough);
    }
    if (!stop_cleanly(take, recorder))
        return;

    /* The new buffer has the seeds 6 to 8 and three groups; the old one the seeds 3 to 5. */
    take_load(take);
    g_autofree char *renewed = dup_history(take, "New");
    g_autofree char *kept = dup_history(take, "Old");
    EXPECT_TEXT(take, renewed, " 454/nan/nan nan/1638/nan 454/nan/42 nan/nan/nan");
    EXPECT_TEXT(take, kept, " 212/nan/nan");
}

int main(int argc, char **argv)
{
    counted_init(&argc, &argv);
    ADD_SCENES("modes", every_mode, test_every_mode);
    ADD_SCENES("scenes", cases, test_case);
    if (g_test_thorough())
        ADD_SCENES("scenes", more_cases, test_case);
    g_test_add_func("/hardware/traits", test_traits);
    g_test_add_func("/hardware/refused-lock", test_refused_lock);
    g_test_add_func("/hardware/own-use", test_own_use);
    g_test_add_func("/hardware/full-pool", test_full_pool);
    g_test_add_func("/hardware/passes", test_passes);
    g_test_add_func("/hardware/spent-buffer", test_spent_buffer);
    g_test_add_func("/hardware/switching", test_switching);
    return g_test_run();
}
