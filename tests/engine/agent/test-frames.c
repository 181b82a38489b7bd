#include "engine/agent/clock.h"
#include "engine/agent/frames.h"

#include <glib.h>

static void submit(DrtFrames *frames, uint32_t count, int64_t end_ns)
{
    DrtFrame *frame = drt_frames_get_current(frames);
    frame->submitted = frame->pending = count;
    drt_frames_end_current(frames, end_ns, 0, 0);
}

static void finish(DrtFrames *frames, uint32_t number, int64_t start_ns, int64_t end_ns)
{
    drt_frame_add_work(drt_frames_find(frames, number), &(DrtInterval){start_ns, end_ns});
}

static void test_overlap_counts_once(void)
{
    DrtFrames frames;
    DrtFrame frame;
    drt_frames_init(&frames, 1);
    submit(&frames, 4, 10);
    finish(&frames, 0, 500, 600);
    finish(&frames, 0, 100, 300);
    finish(&frames, 0, 150, 200);
    g_assert_false(drt_frames_take(&frames, 10000 * DRT_MS, &frame));
    finish(&frames, 0, 250, 350);
    g_assert_true(drt_frames_take(&frames, 20, &frame));
    g_assert_cmpint(frame.message.gpu_busy_ns, ==, 350);
    g_assert_cmpint(frame.message.gpu_start_ns, ==, 100);
    g_assert_cmpint(frame.message.gpu_end_ns, ==, 600);
    g_assert_cmpint(frame.message.flags, ==, DRT_FRAME_FIRST);
    drt_frames_finish(&frames);
}

static void test_endless_frame(void)
{
    DrtFrames frames;
    DrtFrame frame;
    drt_frames_init(&frames, 1);
    submit(&frames, 200000, 10);
    for (int64_t i = 0; i < 100000; i++) {
        finish(&frames, 0, i * 100, i * 100 + 30);
        finish(&frames, 0, i * 100 + 20, i * 100 + 50);
    }
    g_assert_cmpuint(drt_frames_find(&frames, 0)->busy.count, <, 100000);
    g_assert_true(drt_frames_take(&frames, 20, &frame));
    g_assert_cmpint(frame.message.gpu_busy_ns, ==, 100000 * 50);
    drt_frames_finish(&frames);
}

static void test_stuck_frame_is_passed(void)
{
    DrtFrames frames;
    DrtFrame frame;
    drt_frames_init(&frames, 1);
    submit(&frames, 1, 10);
    submit(&frames, 1, 20);
    finish(&frames, 1, 100, 200);
    g_assert_false(drt_frames_take(&frames, DRT_MS, &frame));

    g_assert_true(drt_frames_take(&frames, 300 * DRT_MS, &frame));
    g_assert_true(frame.message.flags & DRT_FRAME_INCOMPLETE);
    g_assert_cmpint(frame.message.gpu_busy_ns, ==, DRT_UNMEASURED);
    g_assert_null(drt_frames_find(&frames, 0));
    g_assert_true(drt_frames_take(&frames, 300 * DRT_MS, &frame));
    g_assert_cmpint(frame.message.number, ==, 1);
    g_assert_cmpint(frame.message.gpu_busy_ns, ==, 100);
    g_assert_false(drt_frames_take(&frames, 300 * DRT_MS, &frame));
    drt_frames_finish(&frames);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frames/overlap-counts-once", test_overlap_counts_once);
    g_test_add_func("/frames/endless-frame", test_endless_frame);
    g_test_add_func("/frames/stuck-frame-is-passed", test_stuck_frame_is_passed);
    return g_test_run();
}
