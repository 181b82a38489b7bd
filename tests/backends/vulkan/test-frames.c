/* Where frames end, what the CPU did in them, and the settings that change what is measured. */
#include "engine/record/recorder.h"
#include "tests/backends/vulkan/checks.h"
#include "tests/support/targets.h"

/* Each frame as its number of draws, start-up in brackets and an unfinished one with a "?". */
static char *dup_frames(const Take *take)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < take->trees->len; i++) {
        const DrtFrame *frame = &((const DrtTree *)take->trees->pdata[i])->frame;
        uint8_t flags = frame->time.flags;
        /* The last may hold nothing but the CPU's final wait. */
        if (frame->submits > 0 || !(flags & DRT_FRAME_UNFINISHED))
            g_string_append_printf(text, flags & DRT_FRAME_STARTUP ? "(%u%s) " : "%u%s ",
                                   (guint)drt_totals_get(&frame->counts, DRT_KIND_DRAW),
                                   flags & DRT_FRAME_UNFINISHED ? "?" : "");
    }
    return g_string_free(text, FALSE);
}

static bool has_display;

static bool can_play(const Scene *scene)
{
    if (!g_str_has_prefix(scene->name, "presenting"))
        return true;
    if (!has_display)
        g_test_skip("There is no Xvfb");
    return has_display;
}

typedef struct {
    Scene scene;
    const char *frames; /* a pattern */
} Delimited;

#define EACH_SUBMIT "^0 (3 ){14}0 $"
#define BY(delimiter)                                                                              \
    SCENE_OWN_FRAMES,                                                                              \
    {                                                                                              \
        "DRAWTIME_FRAME_DELIMITER=" delimiter                                                      \
    }

static const Delimited delimited[] = {
    {{"presenting", SCENE_OWN_FRAMES}, "^\\(0\\) \\(3\\) \\(3\\) (6 ){6}0\\? $"},
    {{"presenting", BY("submit"), .test_name = "presents-ignored"}, EACH_SUBMIT},
    {{"presenting", BY("present"), .test_name = "presents-only"}, "^12 (6 ){5}0\\? $"},
    /* The first submit with a mark may or may not be taken for the start of a frame. */
    {{"marked-frames", SCENE_OWN_FRAMES}, "^(\\([03]\\) )*(3|6|12) (6 ){5}0\\? $"},
    {{"marked-frames", BY("submit"), .test_name = "marks-ignored"}, EACH_SUBMIT},
    {{"marked-frames", BY("boundary"), .test_name = "marks-only"}, "^12 (6 ){5}0\\? $"},
    {{"plain", BY("present"), .test_name = "no-boundary"}, "^15\\? $"},
};

static void test_delimiter(gconstpointer data)
{
    const Delimited *test = data;
    if (!can_play(&test->scene))
        return;
    const DrtMode modes[] = {DRT_MODE_DRAWCALL, DRT_MODE_FRAME};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Take) take = check_mode(&test->scene, modes[i]);
        if (!take)
            return;
        g_autofree char *frames = dup_frames(take);
        EXPECT(take, g_regex_match_simple(test->frames, frames, 0, 0), "the frames are %s, not %s",
               frames, test->frames);
    }
}

/* How many spans there are of each kind, and on how many threads something was recorded. */
static guint count_spans(const Take *take, guint *counts)
{
    g_autoptr(GHashTable) threads = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint frame = 0; frame < take->trees->len; frame++) {
        g_autoptr(DrtTree) spans = take_load_tree(take, frame, DRT_TREE_CPU);
        for (uint32_t i = 0; i < spans->node_count; i++) {
            const DrtNode *span = &spans->nodes[i];
            const DrtTrack *track = &take->stream->tracks[span->ref.track - 1];
            counts[span->event.kind]++;
            EXPECT(take, is_measured(span) && track->kind == DRT_TRACK_THREAD,
                   "%s has no time or no thread", span->name);
            if (span->event.kind == DRT_KIND_CPU_RECORD)
                g_hash_table_add(threads, (char *)track->name);
        }
    }
    return g_hash_table_size(threads);
}

static void test_presenting_spans(void)
{
    static const Scene scene = {"presenting", SCENE_OWN_FRAMES};
    g_autoptr(Take) take = can_play(&scene) ? take_play(&scene, DRT_MODE_RENDERPASS) : NULL;
    if (!take)
        return;
    guint counts[DRT_KIND_COUNT] = {0};
    EXPECT_EQUAL(take, count_spans(take, counts), 1);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_RECORD], 16);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_SUBMIT], 16);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_ACQUIRE], 6);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_PRESENT], 6);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_WAIT], 10);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_COMPILE], 4 + 6); /* pipelines and modules */
}

/* The eight workers have ended, three times over, before their spans can be sent. */
static void test_thread_spans(void)
{
    static const Scene scene = {"recording-threads"};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    guint counts[DRT_KIND_COUNT] = {0};
    EXPECT_EQUAL(take, count_spans(take, counts), 1 + 8);
    EXPECT_EQUAL(take, counts[DRT_KIND_CPU_RECORD], 5 + 3 * 8);
}

/* The scene late-signal shows that nothing waits otherwise. */
static const Scene synchronised[] = {
    {"impatient", 0, {"DRAWTIME_SYNC_MODE=submit"}, .test_name = "sync-submit"},
    {"presenting", SCENE_OWN_FRAMES, {"DRAWTIME_SYNC_MODE=present"}, .test_name = "sync-present"},
    {"presenting-beside",
     SCENE_OWN_FRAMES,
     {"DRAWTIME_SYNC_MODE=present", "DRT_FAULT_QUEUES=1"},
     .test_name = "sync-present-beside-thread"},
};

static void test_sync(gconstpointer scene)
{
    g_autoptr(Take) take = can_play(scene) ? check_mode(scene, DRT_MODE_DRAWCALL) : NULL;
    if (!take)
        return;
    const GArray *done = script_get_values(take->script, "done");
    for (guint i = 0; i < done->len; i++)
        EXPECT(take, g_array_index(done, gint64, i), "frame %u was not done", i);
}

#define BEGIN_END "DRAWTIME_ENABLE_RENDER_PASS_BEGIN_END_PROFILING=true"

static const Scene loads_and_stores[] = {
    {"plain", 0, {BEGIN_END}, .test_name = "begin-end"},
    {"draws", 0, {BEGIN_END}, .test_name = "begin-end-dynamic"},
    {"secondaries", 0, {BEGIN_END}, .test_name = "begin-end-secondaries"},
    {"subpasses", 0, {BEGIN_END}, .test_name = "begin-end-subpasses"},
    {"multiview", 0, {BEGIN_END}, .test_name = "begin-end-multiview"},
    {"suspended", 0, {BEGIN_END}, .test_name = "begin-end-suspended"},
};

static bool is_row(const DrtNode *node, uint32_t parent, const char *prefix, bool must_be_timed)
{
    return node->parent == parent && node->event.kind == DRT_KIND_OTHER &&
           g_str_has_prefix(node->name, prefix) && (is_measured(node) || !must_be_timed);
}

/* A pass in several parts loads only in the first and stores only in the last. */
static guint check_pass_ends(const Take *take, const DrtTree *tree, bool must_be_timed)
{
    guint passes = 0;
    guint ends = 0;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtNode *pass = &tree->nodes[i];
        if (pass->event.kind != DRT_KIND_PASS || !pass->event.args[DRT_PASS_WIDTH])
            continue;
        bool is_first = !(pass->event.flags & DRT_EVENT_CONTINUED);
        bool has_begin =
            pass->end > i + 1 && is_row(pass + 1, i, "vkCmdBeginRender", must_be_timed);
        EXPECT_EQUAL(take, has_begin, is_first);
        passes += is_first;
        ends += is_row(&tree->nodes[pass->end - 1], i, "vkCmdEndRender", must_be_timed);
    }
    EXPECT_EQUAL(take, ends, passes);
    return passes;
}

static void test_begin_end(gconstpointer data)
{
    const Scene *scene = data;
    /* Only a pass whose ends are inline is sure to have room for the timestamps. */
    bool must_be_timed = g_str_equal(scene->name, "plain") || g_str_equal(scene->name, "draws");
    g_autoptr(Take) bare = take_play(scene, BARE);
    const DrtMode modes[] = {DRT_MODE_DRAWCALL, DRT_MODE_RENDERPASS};
    for (size_t i = 0; bare && i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Take) take = take_play(scene, modes[i]);
        if (!take)
            return;
        check_unharmed(take, bare);
        EXPECT_EQUAL(take, drt_totals_get(&take->stream->counts, DRT_KIND_DRAW),
                     take->script->counts[DRT_KIND_DRAW]);
        guint passes = 0;
        for (guint frame = 0; frame < take->trees->len; frame++) {
            check_times(take, take->trees->pdata[frame]);
            passes += check_pass_ends(take, take->trees->pdata[frame], must_be_timed);
        }
        EXPECT(take, passes > 0, "there is no pass");
    }
}

static DrtRecorder *launch_endless(const Take *take)
{
    g_auto(GStrv) argv = scene_dup_argv(take->scene, take->folder);
    g_autoptr(DrtLaunch) launch = drt_launch_new(argv[0], (const char *const *)argv + 1);
    g_strfreev(launch->environment);
    launch->environment = scene_dup_environment(take->scene);
    launch->settings[DRT_SETTING_SAMPLING_MODE] = take->mode;
    g_autoptr(GError) error = NULL;
    DrtRecorder *recorder = drt_test_record_launch(
        launch, &(DrtRecorderOptions){.path = take->path, .capture_output = TRUE}, &error);
    if (!recorder)
        g_error("%s", error->message);
    return recorder;
}

/* The rows under the command buffer of that name: how many, and whether it is marked as old. */
static guint count_rows(const DrtTree *tree, const char *name, bool *is_marked)
{
    for (uint32_t i = 0; i < tree->node_count; i++) {
        if (g_str_equal(tree->nodes[i].name, name)) {
            *is_marked = tree->nodes[i].event.flags & DRT_EVENT_OTHER_MODE;
            return tree->nodes[i].end - i;
        }
    }
    *is_marked = false;
    return 0;
}

/* A frame in the midst of a mode. The old buffer keeps the detail that it was recorded with. */
static void check_switched_frame(const Take *take, const DrtTree *tree)
{
    static const guint rows[DRT_LEVEL_COUNT] = {11, 6, 4, 1, 0, 0};
    DrtMode mode = tree->frame.time.mode;
    bool is_marked;
    EXPECT_EQUAL(take, count_rows(tree, "New", &is_marked), rows[mode]);
    EXPECT_EQUAL(take, is_marked, false);
    EXPECT_EQUAL(take, count_rows(tree, "Old", &is_marked), rows[take->mode]);
    EXPECT_EQUAL(take, is_marked, (int)mode != take->mode);
    EXPECT_EQUAL(take, drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), 6);
    EXPECT(take, tree->frame.time.gpu_busy_ns > 0, "frame %u has no time", tree->frame.number);
}

static void test_switching(void)
{
    static const Scene scene = {"endless"};
    static const DrtMode order[] = {DRT_MODE_RENDERPASS, DRT_MODE_DRAWCALL, DRT_MODE_FRAME,
                                    DRT_MODE_PIPELINE,   DRT_MODE_SUBMIT,   DRT_MODE_COMMANDBUFFER};
    g_autoptr(Take) take = take_new(&scene, order[0]);
    g_autoptr(DrtRecorder) recorder = launch_endless(take);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        drt_recorder_set_setting(recorder, DRT_SETTING_SAMPLING_MODE, order[i]);
        drt_test_wait_until(drt_recorder_get_status(recorder)->mode == (int)order[i]);
        uint32_t enough = drt_recorder_get_status(recorder)->frames + 4;
        drt_test_wait_until(drt_recorder_get_status(recorder)->frames >= enough);
    }
    take_open_gate(take, "stop");
    drt_test_wait_until(drt_recorder_get_status(recorder)->state == DRT_RECORDER_FINISHED);
    EXPECT_EQUAL(take, drt_recorder_get_status(recorder)->exit_status, 0);
    const char *output = drt_recorder_get_output(recorder);
    const char *message = has_complaint(output) ? output : strstr(output, "Validation Error");
    EXPECT(take, !message, "%.900s", message);

    take_load(take);
    DrtTree **trees = (DrtTree **)take->trees->pdata;
    g_autoptr(GString) modes = g_string_new(NULL);
    for (guint i = 2; i + 2 < take->trees->len; i++) {
        DrtMode mode = trees[i]->frame.time.mode;
        check_times(take, trees[i]);
        if (mode != trees[i - 1]->frame.time.mode)
            g_string_append_printf(modes, "%s ", drt_mode_name(mode));
        else if (mode == trees[i + 1]->frame.time.mode)
            check_switched_frame(take, trees[i]);
    }
    EXPECT_TEXT(take, modes->str, "drawcall frame pipeline submit commandbuffer ");
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    g_autofree char *server = g_find_program_in_path("Xvfb");
    has_display = server != NULL;
    if (has_display)
        drt_test_start_display();
    ADD_SCENES("frames", delimited, test_delimiter);
    g_test_add_func("/frames/presenting-spans", test_presenting_spans);
    g_test_add_func("/frames/thread-spans", test_thread_spans);
    ADD_SCENES("settings", synchronised, test_sync);
    ADD_SCENES("settings", loads_and_stores, test_begin_end);
    g_test_add_func("/settings/switching", test_switching);
    return g_test_run();
}
