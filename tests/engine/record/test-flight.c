/* Flight recordings, marks and the other triggers, on the fake agent. */
#include "engine/analysis/tree.h"
#include "tests/engine/record/harness.h"

#define SECOND_NS INT64_C(1000000000)
#define FRAMES_A_SECOND (SECOND_NS / FAKE_FRAME_NS)
#define DRAWS 400

static const DrtStream *get_stream(const DrtSessionInfo *info)
{
    return drt_session_info_get_stream(info, 1);
}

static gboolean is_trimmed(const DrtSessionInfo *info, uint32_t frame)
{
    return (drt_frame_list_get(get_stream(info)->frames, frame).flags & DRT_FRAME_TRIMMED) != 0;
}

static guint count_draws(const char *path, uint32_t frame)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtTree) tree = drt_tree_load(session, 1, frame, DRT_TREE_GPU, NULL);
    guint count = 0;
    for (uint32_t i = 0; i < tree->node_count; i++)
        count += tree->nodes[i].event.kind == DRT_KIND_DRAW;
    return count;
}

/* The agent's clock runs ahead of ours, by two seconds for each commit that we wait for. The hitch
 * follows the fourth second, and any mark is set at the first commit. */
static DrtRecorder *fly(int seconds, int64_t keep_ns, const char *mark)
{
    g_autoptr(GString) script = g_string_new("agent stream jitter draws=" G_STRINGIFY(DRAWS));
    const guint32 tag = g_random_int();
    for (int second = 2; second <= seconds; second += 2)
        g_string_append_printf(script, " frames=%d%s await=%u-%d", (int)(2 * FRAMES_A_SECOND),
                               second == 4 ? " hitch=30" : "", tag, second);
    DrtRecorder *recorder = start_script(script->str, (DrtRecorderOptions){.keep_ns = keep_ns});
    for (int second = 2; second <= seconds; second += 2) {
        drt_test_wait_until(drt_recorder_get_status(recorder)->frames >= second * FRAMES_A_SECOND);
        if (mark && second == 2)
            g_assert_true(drt_recorder_trigger(recorder, DRT_TRIGGER_MARK, mark));
        g_autofree char *gate = g_strdup_printf("%u-%d", tag, second);
        touch(gate);
    }
    wait_until_finished(recorder);
    g_assert_no_error(drt_recorder_get_error(recorder));
    return recorder;
}

static void test_flat(void)
{
    g_autoptr(DrtRecorder) whole = fly(10, 0, NULL);
    g_autoptr(DrtRecorder) shorter = fly(10, SECOND_NS, NULL);
    g_autoptr(DrtRecorder) longer = fly(30, SECOND_NS, NULL);
    const uint64_t whole_bytes = drt_recorder_get_status(whole)->size_bytes;
    const uint64_t short_bytes = drt_recorder_get_status(shorter)->size_bytes;
    const uint64_t long_bytes = drt_recorder_get_status(longer)->size_bytes;
    g_test_message("%zu bytes whole, %zu kept of 10 s, %zu of 30 s", (size_t)whole_bytes,
                   (size_t)short_bytes, (size_t)long_bytes);
    /* Twenty seconds more cost their frames' own rows, and not twice the whole again. */
    g_assert_cmpuint(long_bytes, <, short_bytes + 20 * FRAMES_A_SECOND * 100);
    g_assert_cmpuint(long_bytes, <, whole_bytes);

    const char *path = drt_recorder_get_path(longer);
    g_autoptr(DrtSessionInfo) info = read_session(path);
    const uint32_t hitch = 4 * FRAMES_A_SECOND, frames = 30 * FRAMES_A_SECOND + 1;
    assert_frames(info, 1, frames, (uint64_t)frames * DRAWS);
    g_assert_cmpuint(count_draws(path, hitch), ==, DRAWS);
    g_assert_cmpuint(count_draws(path, hitch - FRAMES_A_SECOND + 1), ==, DRAWS);
    g_assert_cmpuint(count_draws(path, hitch + FRAMES_A_SECOND - 1), ==, DRAWS);
    g_assert_cmpuint(count_draws(path, frames - FRAMES_A_SECOND), ==, DRAWS);
    g_assert_true(is_trimmed(info, FRAMES_A_SECOND / 2));
    g_assert_true(is_trimmed(info, 15 * FRAMES_A_SECOND));
    const DrtFrameTime planted = drt_frame_list_get(get_stream(info)->frames, hitch);
    g_assert_cmpint(drt_frame_get_time_ns(&planted), ==, 30000000 + FAKE_FRAME_NS);
}

/* Its later neighbours come only after it would have been let go. */
static void test_long_hitch(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("agent stream frames=2000 hitch=9000 await=a frames=5000 await=b",
                     (DrtRecorderOptions){.keep_ns = SECOND_NS});
    drt_test_wait_until(drt_recorder_get_status(recorder)->frames == 2001);
    touch("a");
    touch("b");
    wait_until_finished(recorder);
    g_assert_cmpuint(count_draws(drt_recorder_get_path(recorder), 1990), ==, FAKE_DRAWS);
    g_assert_cmpuint(count_draws(drt_recorder_get_path(recorder), 2000), ==, FAKE_DRAWS);
}

static void test_mark(void)
{
    g_autoptr(DrtRecorder) recorder = fly(12, SECOND_NS, "Boss <fight>");
    g_assert_cmpuint(drt_recorder_get_status(recorder)->marks, ==, 1);
    g_assert_false(drt_recorder_trigger(recorder, DRT_TRIGGER_MARK, NULL));

    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_assert_cmpuint(info->mark_count, ==, 1);
    g_assert_cmpstr(info->marks[0].text, ==, "Boss <fight>");
    const uint32_t marked =
        (info->marks[0].time_ns - get_stream(info)->about.start_ns) / FAKE_FRAME_NS;
    g_assert_cmpuint(count_draws(info->path, MIN(marked, 12 * FRAMES_A_SECOND)), ==, DRAWS);
    g_assert_cmpuint(get_stream(info)->trim_count, >, 0);
}

static void test_detail(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("agent stream frames=2 detail frames=1", NO_OPTIONS);
    drt_test_wait_until(drt_recorder_get_status(recorder)->frames == 2);
    g_assert_false(drt_recorder_trigger(recorder, DRT_TRIGGER_START, NULL));
    g_assert_true(drt_recorder_trigger(recorder, DRT_TRIGGER_DETAIL, NULL));
    wait_until_finished(recorder);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_assert_cmpuint(drt_frame_list_get(get_stream(info)->frames, 2).flags, ==, DRT_FRAME_DETAIL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/flight/flat", test_flat);
    g_test_add_func("/flight/long-hitch", test_long_hitch);
    g_test_add_func("/flight/mark", test_mark);
    g_test_add_func("/flight/detail", test_detail);
    return g_test_run();
}
