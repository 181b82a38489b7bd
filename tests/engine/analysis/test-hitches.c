#include "engine/analysis/report.h"
#include "tests/engine/analysis/facts.h"
#include "tests/engine/session/counter-fixture.h"

/* A usual frame takes 10 ms. All of these are milliseconds more than in that. */
typedef struct {
    int compile;
    int work;
    int wait;
    int present;
    int gpu;
    int background_compile;
} Extra;

static void add_frame(Fixture *fixture, Extra extra)
{
    const int ms = 1000000;
    int submit = 3 + extra.compile + extra.work;
    int end = submit + 7 + extra.wait + extra.present;
    if (extra.compile)
        fixture_compile(fixture, THREAD, MS, extra.compile * MS);
    if (extra.background_compile)
        fixture_add(fixture, OTHER_THREAD, "0 cpu-compile 0 %d", extra.background_compile * ms);
    else
        fixture_add(fixture, OTHER_THREAD, "0 cpu-wait 0 %d", end * ms);
    fixture_add(fixture, THREAD, "0 cpu-submit %d %d\n0 cpu-wait %d %d\n0 cpu-present %d %d",
                submit * ms, ms, (submit + 1) * ms, (4 + extra.wait) * ms,
                (submit + 5 + extra.wait) * ms, (2 + extra.present) * ms);
    fixture_add(fixture, QUEUE, "0 submit %d %d\n1 pass %d %d =Shadow\n1 pass %d %d =Post",
                (submit + 1) * ms, (4 + extra.gpu) * ms, (submit + 1) * ms, 3 * ms,
                (submit + 4) * ms, (1 + extra.gpu) * ms);
    fixture_end_frame(fixture, end * MS, (submit + 1) * MS, (4 + extra.gpu) * MS);
}

static void add_usual_frames(Fixture *fixture, int count)
{
    for (int i = 0; i < count; i++)
        add_frame(fixture, (Extra){0});
}

static void test_causes(void)
{
    static const struct {
        Extra before;
        Extra extra;
        DrtCause cause;
        const char *detail;
    } cases[] = {
        {{0}, {.wait = 90, .gpu = 90}, DRT_CAUSE_GPU, "\"Post\" grew from 1.00 ms to 91.0 ms"},
        {{.gpu = 80}, {.wait = 80}, DRT_CAUSE_GPU, "84.0 ms for frame 39"},
        {{0},
         {.compile = 70},
         DRT_CAUSE_PIPELINE_COMPILE,
         "70.0 ms. It made “Glass” (70.0 ms, not in the cache)"},
        {{0}, {.wait = 60}, DRT_CAUSE_WAIT, "64.0 ms"},
        {{0}, {.present = 50}, DRT_CAUSE_PRESENT, "52.0 ms, against a usual 2.00 ms"},
        {{0}, {.work = 45}, DRT_CAUSE_CPU, "48.0 ms"},
        {{0}, {.work = 40, .background_compile = 39}, DRT_CAUSE_CPU, "another thread"},
        {{0}, {.work = 11, .wait = 11, .present = 11}, DRT_CAUSE_UNKNOWN, "No single"},
        /* Heavy GPU work that only starts after the delay did not cause it. */
        {{0}, {.work = 30, .gpu = 30}, DRT_CAUSE_CPU, "33.0 ms"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_usual_frames(fixture, i ? 18 : 19);
        add_frame(fixture, cases[i].before);
        add_frame(fixture, cases[i].extra);
    }
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->hitch_count, ==, G_N_ELEMENTS(cases));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DrtHitch *hitch = &report->hitches[i];
        g_assert_cmpuint(hitch->frame, ==, 20 * (i + 1));
        g_assert_cmpint(hitch->usual_ns, ==, 10 * MS);
        g_assert_cmpstr(drt_cause_name(hitch->cause), ==, drt_cause_name(cases[i].cause));
        drt_test_assert_contains(hitch->detail, cases[i].detail);
    }
}

/* The GPU takes 300 ms over the first frame, and a later one waits for that. */
static void test_startup(void)
{
    for (int work = 0; work <= 50; work += 50) {
        g_autoptr(Fixture) fixture = fixture_new();
        add_frame(fixture, (Extra){.gpu = 300});
        add_usual_frames(fixture, 1);
        add_frame(fixture, (Extra){.wait = 285 + work});
        add_usual_frames(fixture, 20);
        g_autoptr(DrtReport) report =
            drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
        g_assert_cmpuint(report->hitches_found, ==, work > 0);
        g_assert_true(!work || report->hitches[0].cause == DRT_CAUSE_WAIT);
    }
}

/* The neighbours that have the median frame time are unusual on the GPU. */
static void test_usual_pass(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 41; i++)
        add_frame(fixture, i == 20 ? (Extra){.wait = 90, .gpu = 90}
                                   : (Extra){.work = i % 3, .gpu = i % 3 == 1});
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    drt_test_assert_contains(report->hitches[0].detail,
                             "usual 4.00 ms. The pass \"Post\" grew from 1.00 ms");
}

static void test_throttle(void)
{
    static const struct {
        double throttled;
        double clock_hz;
        DrtCause cause;
        const char *detail;
    } cases[] = {
        {100, 4e8, DRT_CAUSE_THROTTLE, "at 400 MHz, down from 2.00 GHz"},
        {100, 1.9e9, DRT_CAUSE_GPU, "Post"},
        {0, 4e8, DRT_CAUSE_GPU, "Post"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        uint32_t throttled =
            fixture_add_streaming(fixture, "gpu.throttled", DRT_AGGREGATE_MEAN, 4 * MS);
        uint32_t clock = fixture_add_streaming(fixture, "gpu.clock", DRT_AGGREGATE_MEAN, 4 * MS);
        add_usual_frames(fixture, 20);
        int64_t slow_ns = fixture->boundary_ns + 4 * MS;
        add_frame(fixture, (Extra){.wait = 16, .gpu = 16});
        add_usual_frames(fixture, 20);
        for (int64_t at_ns = slow_ns - 100 * MS; at_ns < slow_ns + 40 * MS; at_ns += 4 * MS) {
            bool is_slow = at_ns >= slow_ns;
            drt_writer_add_sample(fixture->writer, STREAM, throttled, at_ns, at_ns + 4 * MS,
                                  is_slow ? cases[i].throttled : 0);
            drt_writer_add_sample(fixture->writer, STREAM, clock, at_ns, at_ns + 4 * MS,
                                  is_slow ? cases[i].clock_hz : 2e9);
        }
        g_autoptr(DrtReport) report =
            drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
        g_assert_cmpuint(report->hitch_count, ==, 1);
        g_assert_cmpint(report->hitches[0].cause, ==, cases[i].cause);
        drt_test_assert_contains(report->hitches[0].detail, cases[i].detail);
    }
}

static void test_threads(void)
{
    static const struct {
        Extra extra;
        int span, running, waiting; /* of the thread that ends frames, in ms */
        DrtCause cause;
        const char *detail;
    } cases[] = {
        {{.work = 90}, 100, 92, 1, DRT_CAUSE_CPU, "ran for 92.0 ms, waited 1.00 ms for a core"},
        {{.work = 90}, 100, 3, 0, DRT_CAUSE_CPU, "97.0 ms. Of 100 ms, the thread \"loader\" (77)"},
        {{.wait = 90}, 100, 3, 80, DRT_CAUSE_CPU, "took the cores"},
        /* All but 20 ms of that may have come after the frame. */
        {{.wait = 90}, 160, 3, 80, DRT_CAUSE_WAIT, "for fences"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        add_usual_frames(fixture, 20);
        fixture_time_thread(fixture, 42, "main", cases[i].span * MS, cases[i].running * MS,
                            cases[i].waiting * MS);
        fixture_time_thread(fixture, 77, "loader", 100 * MS, 90 * MS, 0);
        add_frame(fixture, cases[i].extra);
        add_usual_frames(fixture, 20);
        g_autoptr(DrtReport) report =
            drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
        g_assert_cmpint(report->hitches[0].cause, ==, cases[i].cause);
        drt_test_assert_contains(report->hitches[0].detail, cases[i].detail);
    }
}

/* A log has GPU times, but does not say when the work ran. Frames 20 and 40 have 80 ms more. */
static void test_log(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 60; i++)
        fixture_end_frame_as(fixture, (i == 21 || i == 40 || i == 42 ? 90 : 10) * MS + 100 - i,
                             DRT_UNMEASURED, (i == 20 || i == 40 ? 84 : 4) * MS, DRT_MODE_FRAME, 0);
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->hitch_count, ==, 3);
    drt_test_assert_contains(report->hitches[0].detail, "84.0 ms for frame 20");
    drt_test_assert_contains(report->hitches[1].detail, "84.0 ms for frame 40");
    g_assert_cmpint(report->hitches[2].cause, ==, DRT_CAUSE_UNKNOWN);
}

static DrtReport *report_on_times(int64_t (*get_time_ns)(uint32_t frame))
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < 3000; i++)
        fixture_end_frame(fixture, get_time_ns(i), 0, DRT_UNMEASURED);
    return drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
}

static int64_t slow_first_frame(uint32_t frame)
{
    return frame ? 10 * MS + frame % 7 * MS / 2 : 900 * MS;
}

static int64_t new_level(uint32_t frame)
{
    return frame < 1500 ? 5 * MS : 40 * MS;
}

static int64_t rhythm(uint32_t frame)
{
    return frame % 3 == 1 ? 20 * MS : MS;
}

static int64_t tiny_spikes(uint32_t frame)
{
    return frame % 100 ? 50000 : MS;
}

static int64_t growing_spikes(uint32_t frame)
{
    return frame % 30 == 15 ? 33 * MS + frame : 16 * MS;
}

static void test_no_hitch(void)
{
    int64_t (*const shapes[])(uint32_t) = {slow_first_frame, new_level, rhythm, tiny_spikes};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(DrtReport) report = report_on_times(shapes[i]);
        g_assert_cmpuint(report->hitches_found, ==, 0);
    }
}

static void test_many(void)
{
    g_autoptr(DrtReport) report = report_on_times(growing_spikes);
    g_assert_cmpuint(report->hitches_found, ==, 100);
    g_assert_cmpuint(report->hitch_count, ==, DRT_MAX_HITCHES);
    for (uint32_t i = 0; i < DRT_MAX_HITCHES; i++) {
        g_assert_cmpuint(report->hitches[i].frame, ==, 2985 - 30 * i);
        g_assert_cmpint(report->hitches[i].cause, ==, DRT_CAUSE_UNKNOWN);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hitches/causes", test_causes);
    g_test_add_func("/hitches/startup", test_startup);
    g_test_add_func("/hitches/usual-pass", test_usual_pass);
    g_test_add_func("/hitches/throttle", test_throttle);
    g_test_add_func("/hitches/threads", test_threads);
    g_test_add_func("/hitches/log", test_log);
    g_test_add_func("/hitches/no-hitch", test_no_hitch);
    g_test_add_func("/hitches/many", test_many);
    return g_test_run();
}
