#include "engine/agent/clock.h"

#include <glib.h>

#define SECOND (1000 * DRT_MS)
#define BOOT_NS (5000 * SECOND)

/* An Intel clock: 36 bits of 52.08 ns, which wrap in an hour. */
#define PERIOD_NS (625.0 / 12)
#define BITS 36
#define MASK ((UINT64_C(1) << BITS) - 1)

/* It wraps 100 ms after BOOT_NS. */
static uint64_t ticks_at(int64_t ns)
{
    return (uint64_t)(int64_t)((double)(ns - BOOT_NS - 100 * DRT_MS) / PERIOD_NS) & MASK;
}

/* Work that starts 1 ms after its submit, takes 5 ms, and is seen 2 ms later. */
static DrtPlacement place(DrtClock *clock, DrtCalibration calibration, int64_t submitted_ns,
                          DrtGpuSpan *span)
{
    return drt_clock_place(clock, calibration, ticks_at(submitted_ns + DRT_MS),
                           ticks_at(submitted_ns + 6 * DRT_MS), submitted_ns,
                           submitted_ns + 8 * DRT_MS, span);
}

static void test_wraps(void)
{
    DrtClock clock;
    drt_clock_init(&clock, PERIOD_NS, BITS);
    DrtCalibration calibration = {ticks_at(BOOT_NS), BOOT_NS};
    for (int64_t ns = BOOT_NS + 7 * DRT_MS; ns < BOOT_NS + 200 * DRT_MS; ns += 10 * DRT_MS) {
        DrtGpuSpan span;
        int64_t middle_ns = 0;
        g_assert_cmpint(place(&clock, calibration, ns, &span), ==, DRT_PLACED_EXACTLY);
        g_assert_cmpint(ABS(span.start_ns - (ns + DRT_MS)), <, 200);
        g_assert_cmpint(ABS(span.end_ns - span.start_ns - 5 * DRT_MS), <, 200);
        g_assert_true(drt_clock_convert(&clock, &span, ticks_at(ns + 4 * DRT_MS), &middle_ns));
        g_assert_cmpint(ABS(middle_ns - (ns + 4 * DRT_MS)), <, 300);
        g_assert_false(drt_clock_convert(&clock, &span, ticks_at(ns - DRT_MS), &middle_ns));
        g_assert_false(drt_clock_convert(&clock, &span, ticks_at(ns + 7 * DRT_MS), &middle_ns));
    }
}

static void test_unsound_calibration(void)
{
    const DrtCalibration calibrations[] = {
        {0, 0},
        {ticks_at(BOOT_NS), BOOT_NS + 3 * SECOND},
        {ticks_at(BOOT_NS), BOOT_NS - 3 * SECOND},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calibrations); i++) {
        DrtClock clock;
        drt_clock_init(&clock, PERIOD_NS, BITS);
        for (int64_t ns = BOOT_NS; ns < BOOT_NS + 200 * DRT_MS; ns += 10 * DRT_MS) {
            DrtGpuSpan span;
            g_assert_cmpint(place(&clock, calibrations[i], ns, &span), ==, DRT_PLACED_ROUGHLY);
            g_assert_cmpint(span.start_ns, >=, ns);
            g_assert_cmpint(span.end_ns, <=, ns + 8 * DRT_MS);
            g_assert_cmpint(ABS(span.end_ns - span.start_ns - 5 * DRT_MS), <, 200);
        }
    }
}

static void test_refuses_the_impossible(void)
{
    DrtClock clock;
    DrtGpuSpan span;
    DrtCalibration calibration = {1000, BOOT_NS};
    drt_clock_init(&clock, 1, 32);
    const struct {
        uint64_t start_ticks, end_ticks;
        int64_t window_ns;
    } cases[] = {
        {2000, 0, DRT_MS},        /* never written */
        {2000, 1999, DRT_MS},     /* backwards */
        {2000, SECOND, DRT_MS},   /* longer than it can have taken */
        {2000, 3000, 5 * SECOND}, /* 1 us, or 4.3 s more */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(drt_clock_place(&clock, calibration, cases[i].start_ticks,
                                        cases[i].end_ticks, BOOT_NS, BOOT_NS + cases[i].window_ns,
                                        &span),
                        ==, DRT_NOT_PLACED);
    g_assert_cmpint(drt_clock_place(&clock, calibration, 2000, 3 * SECOND + 2000, BOOT_NS,
                                    BOOT_NS + 3 * SECOND + DRT_MS, &span),
                    ==, DRT_PLACED_EXACTLY);
    g_assert_cmpint(span.end_ns - span.start_ns, ==, 3 * SECOND);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/clock/wraps", test_wraps);
    g_test_add_func("/clock/unsound-calibration", test_unsound_calibration);
    g_test_add_func("/clock/refuses-the-impossible", test_refuses_the_impossible);
    return g_test_run();
}
