#include "engine/analysis/overhead.h"
#include "engine/session/events.h"
#include "tests/engine/session/fixture.h"

#include <math.h>

static void add_frame(Fixture *fixture, int64_t duration_ns, uint8_t flags, DrtMode mode)
{
    const int64_t start_ns = fixture->boundary_ns;
    drt_writer_add_frame(fixture->writer, STREAM,
                         &(DrtFrameMessage){start_ns, start_ns + duration_ns, start_ns,
                                            start_ns + MS, MS, fixture->frames++, flags, mode});
    fixture->boundary_ns += duration_ns;
}

/* Frames take 10 ms. Each detail frame costs 5 ms, which the frame after it pays. The first and one
 * other meet a hitch. */
static DrtOverhead measure(uint32_t detail_frames, DrtMode mode)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const bool is_auto = mode == DRT_MODE_AUTO;
    for (uint32_t i = 0; i < detail_frames; i++) {
        add_frame(fixture, (i == 0 || i == 2 ? 500 : 10) * MS, is_auto * DRT_FRAME_DETAIL, mode);
        add_frame(fixture, 15 * MS, is_auto * DRT_FRAME_DISTURBED, mode);
        for (int plain = 0; plain < 48; plain++)
            add_frame(fixture, 10 * MS, 0, mode);
    }
    for (int64_t i = 0; i < 2; i++) {
        DrtRow row = {DRT_TABLE_OVERHEAD, i + 1};
        drt_row_set(&row, DRT_OVERHEAD_START, i * 400 * MS);
        drt_row_set(&row, DRT_OVERHEAD_END, (i + 1) * 400 * MS);
        drt_row_set(&row, DRT_OVERHEAD_FRAMES, 40);
        drt_row_set(&row, DRT_OVERHEAD_TIMESTAMPS, 400 + i * 800);
        drt_row_set(&row, DRT_OVERHEAD_SUBMIT_NS, (1 + 2 * i) * MS);
        drt_row_set(&row, DRT_OVERHEAD_CLOCK_ERROR, 9000 - i * 1000);
        if (i)
            drt_row_set(&row, DRT_OVERHEAD_WORKER_NS, 8 * MS);
        drt_writer_add_row(fixture->writer, STREAM, &row);
    }
    DrtSession *session = fixture_finish(fixture);
    drt_session_begin(session);
    const DrtOverhead overhead =
        drt_overhead_read(session, fixture_get_stream(fixture), 0, UINT32_MAX);
    g_assert_true(drt_session_end(session, NULL));
    return overhead;
}

static void test_auto(void)
{
    const DrtOverhead overhead = measure(6, DRT_MODE_AUTO);
    g_assert_cmpfloat_with_epsilon(overhead.detail_share, 0.01, 1e-9);
    g_assert_cmpfloat_with_epsilon(overhead.submit_share, 0.005, 1e-9);
    g_assert_cmpfloat_with_epsilon(overhead.share, 0.015, 1e-9);
    g_assert_cmpfloat_with_epsilon(overhead.worker_share, 0.02, 1e-9);
    g_assert_cmpfloat(overhead.timestamps, ==, 20);
    g_assert_cmpuint(overhead.detail_frames, ==, 6);
    g_assert_cmpint(overhead.clock_error_ns, ==, 9000);
}

static void test_unknown(void)
{
    g_assert_true(isnan(measure(2, DRT_MODE_AUTO).share));
    const DrtOverhead overhead = measure(6, DRT_MODE_DRAWCALL);
    g_assert_true(isnan(overhead.share));
    g_autofree char *text = drt_overhead_describe(&overhead);
    drt_test_assert_contains(text, "20 timestamps a frame");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/overhead/auto", test_auto);
    g_test_add_func("/overhead/unknown", test_unknown);
    return g_test_run();
}
