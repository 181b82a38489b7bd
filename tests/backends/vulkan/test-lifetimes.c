/* Command buffers that outlive a frame: in auto mode, and under a profiler that comes late. */
#include "tests/backends/vulkan/checks.h"

static const Scene automatic[] = {
    {"lifetimes", .test_name = "auto"},
    {"lifetimes", .environment = {AS_GPU}, .test_name = "auto-as-gpu"},
};

static const Scene late[] = {
    {"lifetimes", .test_name = "late"},
    {"lifetimes", .environment = {AS_GPU}, .test_name = "late-as-gpu"},
};

static const DrtNode *find_buffer(const DrtTree *tree, const char *name)
{
    for (uint32_t i = 0; i < tree->node_count; i++) {
        if (g_str_equal(tree->nodes[i].name, name))
            return &tree->nodes[i];
    }
    return NULL;
}

static guint count_timed_draws(const DrtTree *tree, const DrtNode *buffer)
{
    guint count = 0;
    for (const DrtNode *node = buffer; node < tree->nodes + buffer->end; node++)
        count += node->event.kind == DRT_KIND_DRAW && is_measured(node);
    return count;
}

static void stop(Take *take, DrtTestRun *run)
{
    take_open_gate(take, "stop");
    drt_test_finish(run);
    EXPECT(take, run->status == 0 && !has_complaint(run->err), "%s", run->err);
    const char *message = strstr(run->out, "Validation Error");
    EXPECT(take, !message, "%.900s", message);
}

static void check_auto_frame(const Take *take, const DrtTree *tree)
{
    const DrtNode *small = find_buffer(tree, "Small"), *large = find_buffer(tree, "Large");
    check_times(take, tree);
    if (!(tree->frame.time.flags & DRT_FRAME_DISTURBED))
        EXPECT_EQUAL(take, count_timed_draws(tree, find_buffer(tree, "New")),
                     tree->frame.time.flags & DRT_FRAME_DETAIL ? 100 : 0);
    EXPECT_EQUAL(take, count_timed_draws(tree, small), 3);
    EXPECT_EQUAL(take, small->event.flags, 0);
    EXPECT_EQUAL(take, count_timed_draws(tree, large), 63); /* after a barrier */
    EXPECT_EQUAL(take, large->event.flags, DRT_EVENT_FIRST_COMMANDS);
    EXPECT(take, is_measured(large) && is_measured(large + 1), "a cut buffer's pass has no time");
    EXPECT_EQUAL(take, drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), 212);
}

static void test_auto(gconstpointer scene)
{
    g_autoptr(Take) take = take_start(scene, DRT_MODE_AUTO, true);
    take_wait_for_frames(take, 16);
    stop(take, take->run);
    take_load(take);
    guint details = 0, plain = 0;
    for (guint i = 0; i < take->trees->len; i++) {
        const DrtTree *tree = take->trees->pdata[i];
        if (!find_buffer(tree, "Small"))
            continue;
        check_auto_frame(take, tree);
        details += (tree->frame.time.flags & DRT_FRAME_DETAIL) != 0;
        plain += !tree->frame.time.flags;
    }
    EXPECT(take, details && plain > details, "%u detail frames and %u plain", details, plain);

    g_autoptr(JsonObject) report = take_report(take);
    JsonObject *overhead = json_object_get_object_member(report, "overhead");
    EXPECT(take, json_object_get_double_member(overhead, "submit_share") > 0, "no own time");
    EXPECT(take, json_object_get_double_member(overhead, "timestamps_per_frame") > 64, "too few");
    EXPECT(take, !json_object_get_null_member(overhead, "clock_error_ms"), "no clock error");
}

/* Returns whether the heavy buffer is the longest of those from before. */
static bool check_late_frame(const Take *take, const DrtTree *tree)
{
    static const char *const old[] = {"Heavy", "Small", "Large"};
    check_times(take, tree);
    EXPECT_EQUAL(take, drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), 212);
    const DrtNode *new = find_buffer(tree, "New");
    if (tree->frame.number > 0) {
        EXPECT_EQUAL(take, count_timed_draws(tree, new), 100);
        EXPECT_TEXT(take, tree->nodes[new->end - 1].pipeline, "Red");
    }
    bool is_longest = true;
    for (size_t i = 0; i < G_N_ELEMENTS(old); i++) {
        const DrtNode *buffer = find_buffer(tree, old[i]);
        EXPECT_EQUAL(take, buffer->event.flags, DRT_EVENT_BEFORE_ATTACH);
        EXPECT(take, is_measured(buffer), "%s has no time", old[i]);
        is_longest &= buffer->event.duration_ns <= find_buffer(tree, *old)->event.duration_ns;
    }
    /* Nothing may stand between the parts of a suspended pass. */
    EXPECT(take, !is_measured(find_buffer(tree, "Middle")), "a part of a pass has a time");
    return is_longest;
}

static void test_late(gconstpointer scene)
{
    g_autoptr(Take) game = take_start_dormant(scene, NULL);
    script_free(take_wait_for(game, "fact\trecorded"));

    g_autofree char *drawtime = dup_built_path("app/drawtime");
    g_autofree char *pid = g_strdup_printf("%d", game->run->pid);
    for (int round = 0; round < 2; round++) {
        g_autoptr(Take) take = take_new(scene, DRT_MODE_DRAWCALL);
        take->run = drt_test_run(DRT_STRV(drawtime, "attach", pid, "-o", take->path, "--mode",
                                          "drawcall", "--frames", "9"),
                                 NULL);
        drt_test_assert_status(take->run, 0);
        take_load(take);
        EXPECT_EQUAL(take, take->trees->len, 9);
        guint found = 0;
        for (guint i = 0; i < take->trees->len; i++)
            found += check_late_frame(take, take->trees->pdata[i]);
        EXPECT(take, found >= 5, "the heavy buffer stands out in only %u frames", found);
    }
    stop(game, game->run);
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    ADD_SCENES("lifetimes", automatic, test_auto);
    ADD_SCENES("lifetimes", late, test_late);
    return g_test_run();
}
