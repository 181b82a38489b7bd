/* The overview and the findings, on sessions whose every value is known. */
#include "engine/analysis/pipelines.h"
#include "engine/analysis/targets.h"
#include "engine/analysis/verdict.h"
#include "engine/session/copy.h"
#include "tests/engine/analysis/facts.h"
#include "tests/engine/session/generate.h"

#define US INT64_C(1000)

/* One frame of a program, in microseconds from its start. The thread submits at `work`, and then
 * blocks in one call until the frame ends with a short present. */
typedef struct {
    int length;
    int work;
    const char *call;
    int gpu_start;
    int gpu;
    uint8_t flags;
} Shape;

static void add_frame(Fixture *fixture, Shape shape)
{
    fixture_add(
        fixture, THREAD, "0 cpu-submit %d000 10000\n0 %s %d000 %d000\n0 cpu-present %d000 10000",
        shape.work - 10, shape.call, shape.work, shape.length - shape.work - 10, shape.length - 10);
    fixture_add(fixture, QUEUE, "0 submit %d000 %d000\n1 pass %d000 %d000 =Scene\n2 draw - - p1",
                shape.gpu_start, shape.gpu, shape.gpu_start, shape.gpu);
    fixture_end_frame_as(fixture, shape.length * US, shape.gpu_start * US, shape.gpu * US,
                         DRT_MODE_AUTO, shape.flags);
}

static const Shape gpu_bound = {10000, 2000, "cpu-wait", 12000, 9800};
static const Shape cpu_bound = {10000, 9900, "cpu-wait", 9900, 4000};

static DrtReport *finish(Fixture *fixture)
{
    return drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
}

static const DrtFinding *find(const DrtReport *report, DrtFindingKind kind)
{
    for (uint32_t i = 0; i < report->findings.count; i++) {
        if (report->findings.found[i].kind == kind)
            return &report->findings.found[i];
    }
    return NULL;
}

static int compare_down(const void *a, const void *b)
{
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

static void test_lows(void)
{
    static const uint32_t counts[] = {1, 2, 99, 100, 101, 999, 1000, 2345};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        uint32_t count = counts[i];
        g_autofree int64_t *values = g_new(int64_t, count);
        for (uint32_t j = 0; j < count; j++)
            values[j] = g_rand_int_range(random, 1, 3000) * INT64_C(230); /* means are whole */
        DrtDistribution found = drt_distribution_of(values, count);
        qsort(values, count, sizeof *values, compare_down);
        g_assert_cmpint(found.p95_ns, ==, values[count / 20]);
        for (uint32_t part = 100; part <= 1000; part *= 10) {
            int64_t sum = 0;
            for (uint32_t j = 0; j < count / part; j++)
                sum += values[j];
            g_assert_cmpint(part == 100 ? found.worst_percent_ns : found.worst_permille_ns, ==,
                            count < part ? DRT_UNMEASURED : sum / (count / part));
        }
    }
}

/* A log has frame times and nothing else. A mean of these rates would be 62.5. */
static void test_log(void)
{
    g_autofree char *path = drt_test_dup_temp_path("log.drawtime");
    Fixture log = {.writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL)};
    drt_writer_add_stream(log.writer, STREAM, &(DrtStreamDescription){"game"});
    for (int i = 0; i <= 200; i++)
        fixture_end_frame(&log, (i % 2 ? 10 : 40) * MS, 0, DRT_UNMEASURED);
    drt_writer_finish(log.writer, DRT_ENDING_EXITED, 0, NULL);
    drt_writer_free(log.writer);
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);

    g_assert_cmpstr(drt_format_rate(report->statistics.frame_time.mean_ns).text, ==, "40.0 fps");
    g_assert_cmpstr(drt_format_rate(report->statistics.frame_time.worst_percent_ns).text, ==,
                    "25.0 fps");
    g_assert_cmpint(report->pacing.change_ns, ==, 30 * MS);
    g_assert_cmpfloat(report->pacing.steady_share, ==, 0);
    g_assert_cmpuint(report->pacing.histogram.counts[0], ==, 100);
    g_assert_cmpuint(report->pacing.histogram.counts[DRT_HISTOGRAM_BINS - 1], ==, 100);
    g_assert_cmpint(report->bounds.verdict, ==, DRT_BOUND_UNKNOWN);
    g_assert_cmpint(report->bounds.gpu_ns, ==, DRT_UNMEASURED);
    g_assert_cmpuint(report->findings.unchecked_count, ==, DRT_FINDING_KINDS);
}

/* Its first frames waited for work that it does not hold. */
static void test_copied_range(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 20; i++)
        add_frame(fixture, gpu_bound);
    g_autofree char *path = drt_test_dup_temp_path("range.drawtime");
    const DrtCopyOptions range = {.stream = STREAM, .first_frame = 10, .frame_count = 5};
    g_assert_true(drt_session_save_copy(fixture_finish(fixture), path, &range, NULL, NULL));
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpint(report->bounds.gpu_ns, ==, gpu_bound.gpu * US);
}

static void test_bounds(void)
{
    const struct {
        Shape shape;
        DrtBound bound;
    } cases[] = {
        {gpu_bound, DRT_BOUND_GPU},
        {cpu_bound, DRT_BOUND_CPU},
        /* Nothing overlaps, and the larger part decides, in whichever call the program waits. */
        {{10000, 3000, "cpu-wait", 3000, 6950}, DRT_BOUND_GPU},
        {{10000, 3000, "cpu-present", 3000, 6950}, DRT_BOUND_GPU},
        {{10000, 7000, "cpu-wait", 7000, 2950}, DRT_BOUND_CPU},
        {{200000, 3000, "cpu-present", 3000, 170000}, DRT_BOUND_GPU},
        /* The display's refresh holds it up: in acquiring, or behind a fence. */
        {{16667, 3000, "cpu-acquire", 3000, 5000}, DRT_BOUND_PRESENT},
        {{16667, 3000, "cpu-wait", 3000, 5000}, DRT_BOUND_PRESENT},
        {{16667, 10000, "cpu-acquire", 10000, 10000}, DRT_BOUND_PRESENT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        for (int frame = 0; frame < 30; frame++)
            add_frame(fixture, cases[i].shape);
        g_autoptr(DrtReport) report = drt_report_new(fixture_finish(fixture), 0, 5, 20, NULL, NULL);
        g_assert_cmpuint(report->bounds.frames[cases[i].bound], ==, 20);
        g_assert_cmpint(report->bounds.verdict, ==, cases[i].bound);
        g_assert_cmpint(report->bounds.gpu_ns, ==, cases[i].shape.gpu * US);
        g_assert_cmpint(report->queues.queues[0].idle_ns, ==,
                        (cases[i].shape.length - cases[i].shape.gpu) * US);
        g_assert_cmpint(report->queues.queues[1].busy_ns, ==, 0);
        g_assert_cmpuint(report->findings.count, ==, 0);
    }
}

static void test_long_frames(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 30; frame++)
        add_frame(fixture,
                  frame == 15 ? (Shape){570000, 3000, "cpu-wait", 3000, 560000} : cpu_bound);
    DrtSession *session = fixture_finish(fixture);
    g_autoptr(DrtReport) with = drt_report_new(session, 0, 5, 20, NULL, NULL);
    g_assert_cmpint(with->bounds.verdict, ==, DRT_BOUND_GPU);
    g_assert_cmpstr(with->headline, ==, "Mostly bound by the GPU");
    g_assert_true(g_str_has_suffix(with->verdict,
                                   "only 5.0 % of the frames, but they take 75.0 % of the time."));
    g_autoptr(DrtReport) without = drt_report_new(session, 0, 5, 8, NULL, NULL);
    g_assert_null(strstr(without->verdict, "in only"));
}

static void test_own_pace(void)
{
    for (int running = 1; running <= 9; running += 8) {
        g_autoptr(Fixture) fixture = fixture_new();
        fixture_time_thread(fixture, 42, "main", 300 * MS, 30 * MS * running, 3 * MS);
        for (int frame = 0; frame < 30; frame++)
            add_frame(fixture, cpu_bound);
        g_autoptr(DrtReport) report = finish(fixture);
        g_assert_cmpstr(report->headline, ==,
                        running == 1 ? "The program sets its own pace" : "Bound by the CPU");
        g_assert_cmpfloat_with_epsilon(
            drt_thread_get_share(report->threads, report->threads->running_ns), running / 10.0,
            1e-6);
    }
}

static void test_both_busy(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 60; frame++)
        add_frame(fixture, frame < 30 ? gpu_bound : (Shape){10000, 9900, "cpu-wait", 12000, 9800});
    DrtSession *session = fixture_finish(fixture);
    g_autoptr(DrtReport) waiting = drt_report_new(session, 0, 5, 20, NULL, NULL);
    g_assert_cmpstr(waiting->headline, ==, "Bound by the GPU");
    drt_test_assert_contains(waiting->verdict, "The GPU works for 98.0 % of the time.");
    g_autoptr(DrtReport) busy = drt_report_new(session, 0, 35, 20, NULL, NULL);
    g_assert_cmpstr(busy->headline, ==, "Bound by the GPU or the CPU");
}

/* Two passes without labels take turns. Every list gives them the same names and times. */
static void test_namesakes(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 21; frame++) {
        const int pipeline = frame % 2 ? 1 : 3;
        fixture_add(fixture, QUEUE, "0 submit 0 9000\n1 pass 0 %d000 w640 p%d\n2 draw 0 %d000 p2",
                    pipeline, pipeline, pipeline);
        fixture_end_frame(fixture, 10 * MS, 0, 9 * US);
    }
    g_autoptr(DrtReport) report = finish(fixture);
    g_autoptr(DrtTargets) targets = drt_targets_load(fixture->session, STREAM, 2, 10, NULL);
    g_assert_cmpuint(targets->pass_count, ==, 2);
    for (int i = 0; i < 2; i++) {
        const DrtCost *pass = &report->passes[i];
        g_assert_true(g_str_has_suffix(pass->name, i ? " (Opaque)" : " (Glass)"));
        g_assert_cmpint(pass->mean_ns, ==, i ? US : 3 * US);
        g_assert_cmpstr(targets->passes[i].name, ==, pass->name);
        g_assert_cmpint(targets->passes[i].frame_ns, ==, pass->mean_ns);
        g_assert_cmpstr(report->commands.costliest[i].pass, ==, pass->name);
    }
    g_autoptr(DrtReport) one = drt_report_new(fixture->session, 0, 2, 1, NULL, NULL);
    g_assert_cmpstr(one->commands.costliest[0].pass, ==, report->passes[0].name);
}

static void test_range(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 100; frame++) {
        Shape shape = frame < 60 ? cpu_bound : gpu_bound;
        if (frame == 20 || frame == 40)
            shape = (Shape){50000, 49900, "cpu-wait", 49900, 4000};
        add_frame(fixture, shape);
    }
    DrtSession *session = fixture_finish(fixture);
    const struct {
        uint32_t first, count, draws, hitches;
        DrtBound bound;
        int64_t pass_ns;
    } cases[] = {
        {1, 59, 59, 2, DRT_BOUND_CPU, 4000 * US},
        {40, 1, 1, 1, DRT_BOUND_CPU, 4000 * US},
        {70, UINT32_MAX, 30, 0, DRT_BOUND_GPU, 9800 * US},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DrtReport) report =
            drt_report_new(session, 0, cases[i].first, cases[i].count, NULL, NULL);
        g_assert_cmpuint(drt_totals_get(&report->counts, DRT_KIND_DRAW), ==, cases[i].draws);
        g_assert_cmpuint(report->hitches_found, ==, cases[i].hitches);
        g_assert_cmpint(report->hitches_lost_ns, ==, 40 * MS * cases[i].hitches);
        g_assert_cmpint(report->bounds.verdict, ==, cases[i].bound);
        g_assert_cmpint(report->passes[0].mean_ns, ==, cases[i].pass_ns);
    }
    g_autoptr(DrtReport) empty = drt_report_new(session, 0, 500, 5, NULL, NULL);
    g_assert_cmpuint(empty->statistics.frames + empty->pass_count + empty->findings.count, ==, 0);
}

static void test_detail_frames(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 60; frame++) {
        if (frame % 20 == 10)
            add_frame(fixture, (Shape){60000, 9900, "cpu-wait", 9900, 50000, DRT_FRAME_DETAIL});
        else if (frame % 20 == 11)
            add_frame(fixture, (Shape){30000, 9900, "cpu-wait", 9900, 5000, DRT_FRAME_DISTURBED});
        else
            add_frame(fixture, cpu_bound);
    }
    g_autoptr(DrtReport) report = finish(fixture);
    g_assert_cmpuint(report->statistics.frames, ==, 60);
    g_assert_cmpuint(report->statistics.slowed_frames, ==, 6);
    g_assert_cmpint(report->statistics.frame_time.max_ns, ==, 10 * MS);
    g_assert_cmpint(report->statistics.gpu_busy.max_ns, ==, 4 * MS);
    g_assert_cmpint(report->pacing.change_ns, ==, 0);
    g_assert_cmpuint(report->hitches_found, ==, 0);
    g_assert_cmpuint(report->bounds.frames[DRT_BOUND_CPU], ==, 53);
    g_assert_cmpint(report->queues.queues[0].busy_ns, ==, 4 * MS);
    g_assert_cmpuint(report->commands.sample.read, ==, 3);

    /* A picture's graph takes the same frames. */
    const DrtFrameList *frames = fixture_get_stream(fixture)->frames;
    for (int of_gpu = 0; of_gpu <= 1; of_gpu++) {
        DrtDistribution drawn =
            drt_frames_distribute(frames, report->statistics.filter, of_gpu, 0, INT64_MAX);
        g_assert_cmpuint(
            drawn.samples, ==,
            (of_gpu ? report->statistics.gpu_busy : report->statistics.frame_time).samples);
    }

    g_autoptr(DrtReport) slowed = drt_report_new(fixture->session, 0, 10, 2, NULL, NULL);
    g_autofree char *warning = drt_report_describe_frames(slowed);
    g_assert_cmpint(slowed->statistics.frame_time.mean_ns, ==, 45 * MS);
    g_assert_cmpuint(slowed->hitches_found, ==, 0);
    drt_test_assert_contains(warning, "slowed all of these frames");
}

/* The first detail frame comes while the program loads. Its copies are no habit. */
static void test_loading(void)
{
    g_autoptr(GString) uploads = g_string_new("0 submit 0 1000000");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(uploads, "\n1 transfer %d 10000", i * 10000);
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 60; frame++) {
        Shape shape = cpu_bound;
        shape.flags = frame == 1 || frame == 50 ? DRT_FRAME_DETAIL : 0;
        if (frame == 1)
            fixture_add(fixture, OTHER_QUEUE, "%s", uploads->str);
        add_frame(fixture, shape);
    }
    g_autoptr(DrtReport) all = finish(fixture);
    g_assert_cmpfloat(all->commands.commands, ==, 1);
    g_autoptr(DrtReport) early = drt_report_new(fixture->session, 0, 0, 40, NULL, NULL);
    drt_test_assert_contains(early->findings.unchecked[0].reason, "as while loading");
    g_autoptr(DrtReport) alone = drt_report_new(fixture->session, 0, 1, 1, NULL, NULL);
    g_assert_cmpfloat(alone->commands.commands, ==, 101);
    g_assert_true(alone->commands.is_complete);
}

/* Two submits with 3 ms between them, which another queue may fill. */
static void test_gaps(void)
{
    for (int is_filled = 0; is_filled <= 1; is_filled++) {
        g_autoptr(Fixture) fixture = fixture_new();
        drt_writer_set_delimiter(fixture->writer, STREAM,
                                 &(DrtDelimiterMessage){0, DRT_DELIMITER_PRESENT});
        for (int frame = 0; frame < 20; frame++) {
            fixture_add(fixture, QUEUE, "0 submit 0 2000000");
            fixture_add(fixture, QUEUE, "0 submit 5000000 2000000");
            if (is_filled)
                fixture_add(fixture, OTHER_QUEUE, "0 submit 1000000 4000000");
            fixture_end_frame(fixture, 10 * MS, 0, 7 * MS);
        }
        g_autoptr(DrtReport) report = finish(fixture);
        const DrtFinding *gaps = find(report, DRT_FINDING_IDLE_GAPS);
        g_assert_cmpint(gaps ? gaps->stake_ns : 0, ==, is_filled ? 0 : 3 * MS);
        g_assert_true(!gaps || gaps->event.index % 2 == 1);
        g_assert_cmpint(report->queues.queues[0].busy_ns, ==, 4 * MS);
        g_assert_cmpint(report->queues.queues[1].idle_ns, ==, (is_filled ? 6 : 10) * MS);
    }
}

static void test_compiling(void)
{
    const struct {
        int frame;
        uint32_t track;
        bool is_found;
    } cases[] = {{20, THREAD, true}, {3, THREAD, false}, {20, OTHER_THREAD, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        for (int frame = 0; frame < 40; frame++) {
            if (frame == cases[i].frame)
                fixture_compile(fixture, cases[i].track, MS, 8 * MS);
            add_frame(fixture, cpu_bound);
        }
        g_autoptr(DrtReport) report = finish(fixture);
        const DrtFinding *finding = find(report, DRT_FINDING_COMPILING);
        g_assert_cmpint(finding != NULL, ==, cases[i].is_found);
        g_assert_true(!finding || (finding->frame == 20 && finding->stake_ns == 200 * US));
    }
}

/* Frames 40 to 99 draw nothing. */
static void test_loading_screen(void)
{
    const struct {
        int frame;
        bool is_found;
    } cases[] = {{39, true}, {40, false}, {99, false}, {109, false}, {110, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        for (int frame = 0; frame < 120; frame++) {
            if (frame == cases[i].frame || frame == 70)
                fixture_compile(fixture, THREAD, MS, 6 * MS);
            for (int draw = 0; draw < 20 && (frame < 40 || frame >= 100); draw++)
                fixture_add(fixture, OTHER_QUEUE, "0 submit - -\n1 draw - - p1");
            add_frame(fixture, cpu_bound);
        }
        g_autoptr(DrtReport) report = finish(fixture);
        const DrtFinding *finding = find(report, DRT_FINDING_COMPILING);
        g_assert_cmpint(finding ? finding->stake_ns : 0, ==, cases[i].is_found ? 50 * US : 0);
    }
}

/* Frames before 40 draw a third as much as the rest, as SuperTuxKart's loading screen does. */
static void test_main_scene(void)
{
    const struct {
        int frame;
        bool is_found;
    } cases[] = {{39, true}, {40, false}, {49, false}, {50, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        for (int frame = 0; frame < 80; frame++) {
            if (frame == cases[i].frame)
                fixture_compile(fixture, THREAD, MS, 6 * MS);
            for (int draw = 0; draw < (frame < 40 ? 6 : 20); draw++)
                fixture_add(fixture, OTHER_QUEUE, "0 submit - -\n1 draw - - p1");
            add_frame(fixture, cpu_bound);
        }
        g_autoptr(DrtReport) report = finish(fixture);
        g_assert_cmpint(find(report, DRT_FINDING_COMPILING) != NULL, ==, cases[i].is_found);
    }
}

/* Timed singly they take 10 ms, but their whole pass usually takes 50 µs. The draw that
 * fills the screen for 5 ms counts as 10 µs. */
static void test_tiny_draws(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 5; frame++) {
        bool is_detail = frame == 2;
        g_autoptr(GString) events = g_string_new(NULL);
        g_string_printf(events, "0 submit 0 15000000\n1 pass 0 %d =Dust",
                        is_detail ? 10000000 : 50000);
        for (int draw = 0; draw < 1000; draw++)
            g_string_append_printf(events, is_detail ? "\n2 draw %d 10000 p1" : "\n2 draw - - p1",
                                   draw * 10000);
        fixture_add(fixture, QUEUE, "%s\n1 pass 10000000 5000000 =Blur\n2 draw %s p3", events->str,
                    is_detail ? "10000000 5000000" : "- -");
        fixture_end_frame_as(fixture, 20 * MS, 0, 15 * MS, DRT_MODE_AUTO,
                             is_detail ? DRT_FRAME_DETAIL : 0);
    }
    g_autoptr(DrtReport) report = finish(fixture);
    g_assert_cmpint(find(report, DRT_FINDING_TINY_DRAWS)->stake_ns, ==, 60 * US);
    g_autoptr(DrtPipelines) pipelines =
        drt_pipelines_load(fixture->session, STREAM, 0, UINT32_MAX, NULL);
    g_autofree char *cover = drt_pipelines_describe(pipelines, report->stream);
    drt_test_assert_contains(cover, "took 3.0 times as long");
}

static void test_unlisted(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t frame = 0; frame < 3; frame++) {
        const DrtEvent submit = {DRT_UNMEASURED, DRT_UNMEASURED, .kind = DRT_KIND_SUBMIT};
        DrtEventsMessage message = {OTHER_QUEUE, frame, 1, 0, DRT_UNMEASURED, DRT_UNMEASURED};
        message.counts.of[0] = 99;
        drt_writer_add_events(fixture->writer, STREAM, &message, &submit);
        add_frame(fixture, cpu_bound);
    }
    g_autoptr(DrtReport) report = finish(fixture);
    g_autofree char *note = drt_commands_describe(&report->commands);
    drt_test_assert_contains(note, "Only 1 of a frame's 100 commands");
}

/* Three frames of 20,000 have a heavy command each, and a spread takes a third of the frames. */
static void test_rare_commands(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int frame = 0; frame < 20000; frame++) {
        int rare = frame - 12344;
        int gpu_us = rare >= 1 && rare <= 3 ? 1000 * rare : 5;
        fixture_add(fixture, QUEUE, "0 submit 0 %d000\n1 %s 0 %d000 p%d", gpu_us,
                    gpu_us > 5 ? "dispatch" : "draw", gpu_us, CLAMP(gpu_us / 1000, 1, 3));
        fixture_end_frame_as(fixture, (gpu_us + 10) * US, 0, gpu_us * US, DRT_MODE_DRAWCALL, 0);
    }
    g_autoptr(DrtReport) report = finish(fixture);
    const DrtCommands *commands = &report->commands;
    g_assert_cmpuint(commands->sample.read, <, 10000);
    g_assert_cmpuint(commands->count, ==, 4);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpint(commands->costliest[i].mean_ns, ==, (3 - i) * MS);
        g_assert_cmpuint(commands->costliest[i].longest.frame, ==, 12347 - i);
    }
    g_assert_cmpint(commands->costliest[3].mean_ns, ==, 5 * US);
    g_assert_cmpfloat(commands->commands, ==, 1);
}

/* Too many frames to read: the figures say so, and are still right. */
static void test_sample(void)
{
    g_autofree char *path = drt_test_dup_temp_path("long.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){
                                   .frames = 50000, .passes = 1, .draws = 2, .hitch_frame = 31234});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->bounds.sample.eligible, ==, 49999);
    g_assert_cmpuint(report->bounds.sample.read, <, 49999);
    g_assert_cmpuint(report->bounds.sample.read, >, 5000);
    g_assert_cmpuint(report->commands.sample.read, <, report->commands.sample.eligible);
    g_assert_cmpfloat(report->commands.draws, ==, 2);
    g_assert_cmpfloat(report->queues.submits, ==, 1);
    g_assert_cmpuint(report->hitches_found, ==, 1);
    g_assert_cmpuint(report->hitches[0].culprit.frame, ==, 31234);
    drt_test_assert_contains(report->hitches[0].detail, "One vkCmdDrawIndexed with the pipeline");
}

/* Frames of 20 ms, of which the last second is kept, and the moment of a hitch if it is held. */
static void test_flight(void)
{
    for (int is_held = 0; is_held <= 1; is_held++) {
        g_autofree char *path = drt_test_dup_temp_path("flight.drawtime");
        g_autoptr(DrtWriter) writer =
            drt_writer_new(path, &(DrtWriterOptions){.replace = true, .keep_ns = 1000 * MS}, NULL);
        g_autoptr(DrtGenerator) generator = drt_generator_new(
            writer, &(DrtGenerateOptions){.hitch_frame = 300, .period_ns = 20 * MS});
        if (is_held)
            drt_writer_hold(writer, 5500 * MS, 6500 * MS, 1);
        for (int frame = 0; frame < 2000; frame++) {
            drt_generator_add_frame(generator);
            if (frame % 10 == 0)
                drt_writer_commit(writer, NULL);
        }
        g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));
        g_autoptr(DrtSession) session = drt_session_open(path, NULL);
        g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
        g_assert_cmpuint(report->statistics.frame_time.samples, ==, 1999);
        g_assert_cmpuint(report->bounds.sample.read, <, 1000);
        g_assert_cmpuint(report->bounds.sample.read, >=, 40);
        g_assert_cmpuint(report->bounds.frames[DRT_BOUND_UNKNOWN], ==, 0);
        g_assert_cmpfloat(report->commands.draws, ==, 100);
        g_assert_cmpfloat(report->queues.submits, ==, 1);
        g_assert_cmpuint(report->hitches_found, ==, 1);
        g_assert_cmpint(report->hitches[0].cause, ==, DRT_CAUSE_GPU);
        g_assert_cmpint(strstr(report->hitches[0].detail, "\"Post\" grew") != NULL, ==, is_held);

        g_autoptr(DrtReport) gone = drt_report_new(session, 0, 700, 100, NULL, NULL);
        g_assert_cmpint(gone->bounds.verdict, ==, DRT_BOUND_UNKNOWN);
        g_assert_cmpuint(drt_totals_get(&gone->counts, DRT_KIND_DRAW), ==, 10000);
        drt_test_assert_contains(gone->findings.unchecked[0].reason, "did not keep");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/overview/lows", test_lows);
    g_test_add_func("/overview/log", test_log);
    g_test_add_func("/overview/copied-range", test_copied_range);
    g_test_add_func("/overview/bounds", test_bounds);
    g_test_add_func("/overview/long-frames", test_long_frames);
    g_test_add_func("/overview/own-pace", test_own_pace);
    g_test_add_func("/overview/both-busy", test_both_busy);
    g_test_add_func("/overview/namesakes", test_namesakes);
    g_test_add_func("/overview/range", test_range);
    g_test_add_func("/overview/detail-frames", test_detail_frames);
    g_test_add_func("/overview/loading", test_loading);
    g_test_add_func("/overview/gaps", test_gaps);
    g_test_add_func("/overview/compiling", test_compiling);
    g_test_add_func("/overview/loading-screen", test_loading_screen);
    g_test_add_func("/overview/main-scene", test_main_scene);
    g_test_add_func("/overview/tiny-draws", test_tiny_draws);
    g_test_add_func("/overview/unlisted", test_unlisted);
    g_test_add_func("/overview/rare-commands", test_rare_commands);
    g_test_add_func("/overview/sample", test_sample);
    g_test_add_func("/overview/flight", test_flight);
    return g_test_run();
}
