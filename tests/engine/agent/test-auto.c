/* Auto mode's window and pacer, on a model of a program with two frames in flight. */
#include "engine/agent/clock.h"
#include "engine/agent/detail.h"
#include "engine/agent/pacer.h"

#include <glib.h>

#define FRAMES 6000

typedef struct {
    int64_t cpu_ns;
    int64_t gpu_ns;
    int64_t detail_gpu_ns;
    uint32_t budget_percent;
    bool records_ahead; /* half of each frame is recorded before the last is presented */
    uint32_t hitch_every;
    uint32_t loading_frames; /* in which each detail frame happens to meet a long pause */
} Program;

typedef struct {
    DrtFrameMessage frames[FRAMES];
    uint32_t detail_count;
    double overhead;
} Run;

static DrtRecording begin(DrtDetailWindow *window, bool is_reusable, const DrtRecording *last)
{
    DrtRecording recording = {.state = {.options.is_auto = true, .has_work = true}};
    drt_detail_choose_level(window, is_reusable, last, &recording.state.options);
    return recording;
}

static bool submit(DrtDetailWindow *window, DrtRecording *recording)
{
    recording->submit_count++;
    DrtSubmission submission = {.parts = {&(DrtPart){recording}, 1}};
    drt_detail_add_submission(window, &submission);
    return recording->state.options.level == DRT_MODE_DRAWCALL;
}

static Run *play(const Program *program)
{
    Run *run = g_new0(Run, 1);
    DrtDetailWindow window = {0};
    DrtPacer pacer = {0};
    drt_detail_open(&window, DRT_OPENING_FRAMES);
    DrtRecording ahead = begin(&window, false, NULL);
    int64_t now_ns = 0, hitches_ns = 0;
    for (uint32_t i = 0; i < FRAMES; i++) {
        DrtFrameMessage *frame = &run->frames[i];
        *frame = (DrtFrameMessage){now_ns, .number = i, .mode = DRT_MODE_AUTO};
        if (i >= 2) {
            now_ns = MAX(now_ns, frame[-2].gpu_end_ns);
            if (drt_pacer_add_frame(&pacer, frame - 2, program->budget_percent))
                drt_detail_request(&window, 1);
        }
        DrtRecording first = program->records_ahead ? ahead : begin(&window, false, NULL);
        DrtRecording second = begin(&window, false, NULL);
        int details = submit(&window, &first) + submit(&window, &second);
        if (program->records_ahead)
            ahead = begin(&window, false, NULL);

        bool is_hitch =
            program->hitch_every && i % program->hitch_every == program->hitch_every - 1;
        int64_t pause_ns =
            (is_hitch * 50 + (details && i < program->loading_frames) * 2000) * DRT_MS;
        hitches_ns += pause_ns;
        frame->end_ns = now_ns += program->cpu_ns + pause_ns;
        frame->gpu_busy_ns =
            (details * program->detail_gpu_ns + (2 - details) * program->gpu_ns) / 2;
        frame->gpu_start_ns = MAX(now_ns, i ? frame[-1].gpu_end_ns : 0);
        frame->gpu_end_ns = frame->gpu_start_ns + frame->gpu_busy_ns;
        frame->flags = drt_detail_end_frame(&window) | (i ? 0 : DRT_FRAME_FIRST);
        g_assert_cmpint((frame->flags & DRT_FRAME_DETAIL) != 0, ==, details == 2);
        run->detail_count += details == 2;
    }
    run->overhead =
        (double)(now_ns - hitches_ns) / (double)(FRAMES * MAX(program->cpu_ns, program->gpu_ns)) -
        1;
    return run;
}

static const Program programs[] = {
    {DRT_MS, DRT_MS / 2, 6 * DRT_MS, 2},
    {DRT_MS / 2, DRT_MS, 6 * DRT_MS, 2},
    {DRT_MS / 2, DRT_MS, 6 * DRT_MS, 2, .records_ahead = true},
    {DRT_MS / 2, DRT_MS, 30 * DRT_MS, 10},
    {4 * DRT_MS, 16 * DRT_MS, 17 * DRT_MS, 2},
    {4 * DRT_MS, 16 * DRT_MS, 100 * DRT_MS, 2, .records_ahead = true},
};

static void test_budget(void)
{
    for (const Program *program = programs; program < programs + G_N_ELEMENTS(programs);
         program++) {
        g_autofree Run *run = play(program);
        g_test_message("%td: %u detail frames cost %.2f %%", program - programs, run->detail_count,
                       run->overhead * 100);
        g_assert_cmpfloat(run->overhead, <, program->budget_percent / 100.0);
        g_assert_cmpuint(run->detail_count, >=, 6);

        /* No frame that is left in the statistics shows any of it, and most are left in. */
        uint32_t plain = 0;
        for (const DrtFrameMessage *frame = run->frames + 4; frame < run->frames + FRAMES - 2;
             frame++) {
            if (!frame->flags) {
                g_assert_cmpint(frame->end_ns - frame->start_ns, <=,
                                MAX(program->cpu_ns, program->gpu_ns));
                g_assert_cmpint(frame->gpu_busy_ns, ==, program->gpu_ns);
                plain++;
            }
        }
        g_assert_cmpuint(plain, >, FRAMES * 9 / 10);
    }
}

static void test_no_budget(void)
{
    g_autofree Run *run = play(&(Program){DRT_MS, DRT_MS, 2 * DRT_MS, 0, .hitch_every = 500});
    g_assert_cmpuint(run->detail_count, ==, DRT_OPENING_FRAMES);
}

/* Hitches come more often than the budget could follow, so only some get a detail frame. */
static void test_hitches(void)
{
    g_autofree Run *run = play(&(Program){DRT_MS, DRT_MS / 2, 20 * DRT_MS, 2, .hitch_every = 300});
    uint32_t followed = 0;
    for (uint32_t i = 300; i + 4 < FRAMES; i += 300)
        followed += (run->frames[i + 2].flags & DRT_FRAME_DETAIL) != 0;
    g_assert_cmpuint(followed, >=, 3);
    g_assert_cmpfloat(run->overhead, <, 0.025);
}

static void test_loading(void)
{
    g_autofree Run *run = play(&(Program){16 * DRT_MS, DRT_MS, DRT_MS, 2, .loading_frames = 100});
    g_assert_cmpuint(run->detail_count, >, 90);
}

static void test_reusable(void)
{
    DrtDetailWindow window = {0};
    drt_detail_open(&window, 1);
    DrtRecording first = begin(&window, true, NULL);
    g_assert_cmpuint(first.state.options.command_limit, ==, DRT_FIRST_COMMANDS);
    submit(&window, &first);
    DrtRecording second = begin(&window, true, &first);
    g_assert_cmpuint(second.state.options.command_limit, ==, 0);
    g_assert_true(submit(&window, &second));
    g_assert_cmpuint(drt_detail_end_frame(&window), ==, DRT_FRAME_DETAIL);

    /* Submitting it again makes no detail frame, and shows that the buffer lasts. */
    submit(&window, &second);
    g_assert_cmpuint(drt_detail_end_frame(&window), ==, 0);
    g_assert_cmpuint(begin(&window, true, &second).state.options.command_limit, >, 0);
}

/* A program that allocates its buffers anew for each frame, without saying that they are for one
 * use, must not pay for the first commands of each for ever. */
static void test_newcomers(void)
{
    DrtDetailWindow window = {0};
    uint32_t timed_singly = 0;
    for (int frame = 0; frame < 100; frame++) {
        DrtRecording recording = begin(&window, true, NULL);
        timed_singly += submit(&window, &recording);
        drt_detail_end_frame(&window);
    }
    g_assert_cmpuint(timed_singly, ==, 8);
    drt_detail_end_frame(&window);
    g_assert_cmpuint(begin(&window, true, NULL).state.options.command_limit, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/auto/budget", test_budget);
    g_test_add_func("/auto/no-budget", test_no_budget);
    g_test_add_func("/auto/hitches", test_hitches);
    g_test_add_func("/auto/loading", test_loading);
    g_test_add_func("/auto/reusable", test_reusable);
    g_test_add_func("/auto/newcomers", test_newcomers);
    return g_test_run();
}
