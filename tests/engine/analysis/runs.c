#include "tests/engine/analysis/runs.h"

#include "engine/session/counter-writer.h"
#include "tests/support/support.h"

#include <math.h>

#define STREAM 1
#define QUEUE 1
#define RUN_DEVIATION 0.005
#define FRAME_DEVIATION 0.01
#define MEMORY 0.8

double wander(GRand *random, double last, double memory)
{
    double size = sqrt(-2 * log(1 - g_rand_double(random)));
    return memory * last + sqrt(1 - memory * memory) * size * cos(2 * G_PI * g_rand_double(random));
}

static uint32_t get_pipeline(const RunRecipe *recipe, uint32_t pass)
{
    return recipe->is_nameless && recipe->seed % 2 ? RUN_PASSES - pass : pass + 1;
}

static void describe(DrtWriter *writer, const RunRecipe *recipe)
{
    drt_writer_add_stream(
        writer, STREAM,
        &(DrtStreamDescription){"game", "Vulkan", "1.3", recipe->device ?: "Device", .pid = 42});
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){QUEUE, DRT_TRACK_QUEUE}, "Graphics");
    drt_writer_add_command(writer, STREAM, 1, "Render pass", "");
    for (uint32_t pass = 0; pass < RUN_PASSES; pass++) {
        g_autofree char *label = g_strdup_printf("Pass %c", 'A' + pass);
        g_autofree char *name = g_strdup_printf("Shader %c", 'A' + pass);
        DrtPipelineMessage pipeline = {(UINT64_C(0x100) + pass + (recipe->edited & 1u << pass) * 99)
                                           << 32,
                                       get_pipeline(recipe, pass)};
        drt_writer_add_string(writer, STREAM, pass + 1,
                              pass == 0 && recipe->first_label ? recipe->first_label : label);
        drt_writer_add_pipeline(writer, STREAM, &pipeline, recipe->is_nameless ? "" : name);
    }
    DrtRow row = {DRT_TABLE_SWAPCHAINS, 1};
    drt_row_set(&row, DRT_SWAPCHAIN_START, 0);
    drt_row_set(&row, DRT_SWAPCHAIN_WIDTH, 640);
    drt_row_set(&row, DRT_SWAPCHAIN_HEIGHT, 480);
    drt_row_set_text(&row, DRT_SWAPCHAIN_MODE, recipe->present_mode ?: "FIFO");
    drt_writer_add_row(writer, STREAM, &row);
}

/* Returns its end. */
static int64_t add_frame(DrtWriter *writer, const RunRecipe *recipe, uint32_t number,
                         int64_t start_ns, const double *factors)
{
    const bool is_detail = recipe->is_auto && number % 20 == 10;
    DrtEvent events[1 + 2 * RUN_PASSES] = {{start_ns}};
    uint32_t count = 1;
    int64_t now_ns = start_ns;
    for (uint32_t pass = 0; pass < RUN_PASSES; pass++) {
        const int64_t took_ns =
            llround(RUN_PASS_NS(pass) * factors[pass] * (is_detail ? 2 : 1) *
                    (1 + recipe->slowed[pass]) * (number < recipe->cold_frames ? 3 : 1));
        const uint32_t pipeline = get_pipeline(recipe, pass);
        if (!took_ns)
            continue;
        events[count++] = (DrtEvent){now_ns,
                                     took_ns,
                                     recipe->is_nameless ? 0 : pass + 1,
                                     .args = {640, 480, 0, 1, pipeline},
                                     1,
                                     DRT_KIND_PASS,
                                     1};
        /* A plain frame of auto mode may time a few commands. */
        if (!recipe->is_auto || is_detail || pass == 0)
            events[count++] =
                (DrtEvent){now_ns, took_ns, 0, pipeline, .kind = DRT_KIND_PIPELINE, 2};
        now_ns += took_ns;
    }
    events->duration_ns = now_ns - start_ns;
    drt_writer_add_events(writer, STREAM,
                          &(DrtEventsMessage){QUEUE, number, count, 0, start_ns, now_ns}, events);
    DrtFrameMessage frame = {start_ns,
                             now_ns,
                             start_ns,
                             now_ns,
                             now_ns - start_ns,
                             number,
                             (number ? 0 : DRT_FRAME_FIRST) | (is_detail ? DRT_FRAME_DETAIL : 0),
                             recipe->is_auto ? DRT_MODE_AUTO : DRT_MODE_PIPELINE};
    drt_writer_add_frame(writer, STREAM, &frame);
    return now_ns;
}

char *write_run(const RunRecipe *recipe)
{
    g_autofree char *folder = drt_test_make_folder();
    char *path = g_build_filename(folder, "run.drawtime", NULL);
    g_autoptr(GError) error = NULL;
    DrtWriterOptions options = {DRT_STRV("game"), .environment = DRT_STRV(recipe->variable),
                                .keep_ns = recipe->keep_ns};
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &options, &error);
    g_assert_no_error(error);
    describe(writer, recipe);
    const DrtCounter clock = {
        "gpu.clock",
        "GPU clock",
        .period_ns = 10000000,
        {.unit = DRT_UNIT_HERTZ, DRT_COUNTER_REAL, DRT_SAMPLING_STREAMING, DRT_AGGREGATE_MEAN}};
    const uint32_t counter =
        recipe->clock_hz > 0 ? drt_writer_add_counter(writer, STREAM, &clock) : 0;

    g_autoptr(GRand) random = g_rand_new_with_seed(recipe->seed);
    const double speed = 1 + RUN_DEVIATION * wander(random, 0, 0);
    double noise[RUN_PASSES] = {0};
    int64_t now_ns = 0;
    for (uint32_t number = 0; number < (recipe->frames ?: 400); number++) {
        double factors[RUN_PASSES];
        for (uint32_t pass = 0; pass < RUN_PASSES; pass++) {
            noise[pass] = wander(random, noise[pass], MEMORY);
            /* The scene itself swings by far more than the noise, alike in every run. */
            const double scene = 1 + 0.2 * sin(number / 40.0 + pass);
            factors[pass] = recipe->seed ? speed * scene * (1 + FRAME_DEVIATION * noise[pass]) : 1;
        }
        const int64_t start_ns = now_ns;
        now_ns = add_frame(writer, recipe, number, start_ns, factors);
        drt_writer_add_sample(writer, STREAM, counter, start_ns, now_ns, recipe->clock_hz);
        if (recipe->keep_ns && number % 100 == 99)
            g_assert_true(drt_writer_commit(writer, NULL));
    }
    DrtRow row = {DRT_TABLE_THREAD_TIMES};
    drt_row_set(&row, DRT_THREAD_START, 0);
    drt_row_set(&row, DRT_THREAD_END, now_ns);
    drt_row_set(&row, DRT_THREAD_WAITING_NS, llround((double)now_ns * recipe->starved));
    drt_writer_add_row(writer, STREAM, &row);
    drt_writer_finish(writer, DRT_ENDING_EXITED, 0, &error);
    g_assert_no_error(error);
    return path;
}
