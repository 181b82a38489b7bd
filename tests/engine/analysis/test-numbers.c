/* Statistics, and numbers as people read them. */
#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "tests/engine/session/fixture.h"

#include <math.h>

static int compare_values(const void *a, const void *b)
{
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

static void test_distribution(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (uint32_t count = 1; count < 700; count++) {
        int64_t values[700];
        int64_t sum = 0;
        for (uint32_t i = 0; i < count; i++)
            sum += values[i] = 2 * g_rand_int_range(random, 0, count % 3 ? 100000 : 3);
        DrtDistribution found = drt_distribution_of(values, count);
        qsort(values, count, sizeof *values, compare_values);
        g_assert_cmpint(found.mean_ns, ==, (2 * sum + count) / (2 * count));
        g_assert_cmpint(found.median_ns, ==, (values[(count - 1) / 2] + values[count / 2]) / 2);
        g_assert_cmpint(found.p99_ns, ==, values[count - 1 - count / 100]);
        g_assert_cmpint(found.min_ns, ==, values[0]);
        g_assert_cmpint(found.max_ns, ==, values[count - 1]);
    }
    g_assert_cmpint(drt_distribution_of(NULL, 0).mean_ns, ==, DRT_UNMEASURED);
}

static void test_frames_that_count(void)
{
    for (uint32_t startup = 0; startup <= 2; startup += 2) {
        g_autoptr(Fixture) fixture = fixture_new();
        const int64_t times_ns[] = {9000, 70, 10, 40};
        for (uint32_t i = 0; i < G_N_ELEMENTS(times_ns); i++) {
            if (i == startup)
                drt_writer_set_delimiter(fixture->writer, STREAM, &(DrtDelimiterMessage){i});
            fixture_end_frame(fixture, times_ns[i], 0, i == 2 ? DRT_UNMEASURED : 6);
        }
        fixture_add(fixture, QUEUE, "0 submit 0 5000");
        fixture_finish(fixture);

        const DrtFrameList *frames = fixture_get_stream(fixture)->frames;
        DrtFrameStatistics all = drt_frame_statistics(frames, 0, UINT32_MAX);
        g_assert_cmpuint(all.frames, ==, 4 - startup);
        g_assert_cmpint(all.frame_time.mean_ns, ==, startup ? 25 : 40);
        g_assert_cmpint(all.gpu_busy.mean_ns, ==, 6);
        g_assert_cmpint(drt_frame_statistics(frames, 3, 9).frame_time.mean_ns, ==, 40);
        g_assert_cmpint(drt_frame_statistics(frames, 0, 1).frame_time.p99_ns, ==, DRT_UNMEASURED);
    }
}

#define assert_text(call, expected)                                                                \
    G_STMT_START                                                                                   \
    {                                                                                              \
        DrtText result = call;                                                                     \
        g_assert_cmpstr(result.text, ==, expected);                                                \
    }                                                                                              \
    G_STMT_END

static void test_units(void)
{
    static const struct {
        int64_t duration_ns;
        const char *text;
    } durations[] = {
        {DRT_UNMEASURED, ""},
        {0, "0 ns"},
        {999, "999 ns"},
        {1000, "1.00 µs"},
        {9996, "10.0 µs"},
        {99960, "100 µs"},
        {999600, "1.00 ms"},
        {-16666667, "-16.7 ms"},
        {2500 * MS, "2.50 s"},
        {59990 * MS, "1 min 0 s"},
        {200000 * MS, "3 min 20 s"},
        {7190000 * MS, "2 h 0 min"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(durations); i++)
        assert_text(drt_format_duration(durations[i].duration_ns), durations[i].text);
    assert_text(drt_format_time(1234567890, 100000), "1.2346 s");
    assert_text(drt_format_time(2500000, 500000), "2.5 ms");
    assert_text(drt_format_time(0, 2000 * MS), "0 s");
    assert_text(drt_format_share(0.1234), "12.3 %");
    assert_text(drt_format_share(NAN), "");
    assert_text(drt_format_fps(99.96), "100 fps");
    assert_text(drt_format_rate(25000000000), "0.04 fps");
    assert_text(drt_format_rate(DRT_UNMEASURED), "");

    g_autofree char *escaped = drt_escape_controls("a\033[2J\n\xc2\x9b\xe2\x80\xaeé\xff");
    g_assert_cmpstr(escaped, ==, "a\\x1b[2J\\x0a\\x9b\\u202eé\uFFFD");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/numbers/distribution", test_distribution);
    g_test_add_func("/numbers/frames-that-count", test_frames_that_count);
    g_test_add_func("/numbers/units", test_units);
    return g_test_run();
}
