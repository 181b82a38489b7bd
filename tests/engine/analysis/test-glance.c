#include "engine/analysis/glance.h"
#include "tests/engine/session/fixture.h"

/* The thread waits for 4 ms and presents for 2. The GPU's two passes take 1 ms and `post_ms`. */
static void add_frames(Fixture *fixture, int count, int frame_ms, int post_ms)
{
    const int ms = 1000000;
    for (int i = 0; i < count; i++) {
        fixture_add(fixture, THREAD, "0 cpu-submit 0 %d\n0 cpu-wait %d %d\n0 cpu-present %d %d", ms,
                    ms, 4 * ms, 5 * ms, 2 * ms);
        fixture_add(fixture, QUEUE, "0 submit %d %d\n1 pass %d %d =Shadow\n1 pass %d %d =Post", ms,
                    (1 + post_ms) * ms, ms, ms, 2 * ms, post_ms * ms);
        fixture_end_frame(fixture, frame_ms * MS, MS, (1 + post_ms) * MS);
    }
}

static void add_slowed_frame(Fixture *fixture, DrtFrameFlags flags)
{
    const DrtFrameMessage frame = {
        .start_ns = fixture->boundary_ns,
        .end_ns = fixture->boundary_ns + 50 * MS,
        .gpu_start_ns = fixture->boundary_ns,
        .gpu_end_ns = fixture->boundary_ns + 45 * MS,
        .gpu_busy_ns = 45 * MS,
        .number = fixture->frames++,
        .flags = flags,
        .mode = DRT_MODE_AUTO,
    };
    fixture->boundary_ns = frame.end_ns;
    drt_writer_add_frame(fixture->writer, STREAM, &frame);
}

static void update(DrtGlance *glance, Fixture *fixture)
{
    fixture_commit(fixture);
    DrtSession *session = fixture_read(fixture);
    g_assert_true(drt_glance_update(glance, session, fixture_get_stream(fixture), NULL));
}

static void test_last_second(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    DrtGlance glance = {0};
    update(&glance, fixture);
    g_assert_cmpint(glance.statistics.frame_time.mean_ns, ==, DRT_UNMEASURED);
    g_assert_cmpint(glance.cpu_ns, ==, DRT_UNMEASURED);

    add_frames(fixture, 100, 30, 2);
    add_frames(fixture, 110, 10, 3);
    update(&glance, fixture);
    g_assert_cmpint(glance.statistics.frame_time.mean_ns, ==, 10 * MS);
    g_assert_cmpint(glance.statistics.gpu_busy.mean_ns, ==, 4 * MS);
    g_assert_cmpint(glance.cpu_ns, ==, 4 * MS);
    g_assert_cmpuint(glance.pass_count, ==, 2);
    g_assert_cmpstr(glance.passes[0].name, ==, "Post");
    g_assert_cmpint(glance.passes[0].mean_ns, ==, 3 * MS);
    g_assert_cmpfloat_with_epsilon(glance.passes[0].share, 0.75, 1e-9);
    drt_glance_finish(&glance);
}

static void test_only_real_hitches(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    add_frames(fixture, 600, 10, 3);
    add_frames(fixture, 1, 40, 3);
    add_frames(fixture, 120, 10, 3);
    add_slowed_frame(fixture, DRT_FRAME_DETAIL);
    add_slowed_frame(fixture, DRT_FRAME_DISTURBED);
    add_frames(fixture, 10, 10, 3);
    DrtGlance glance = {0};
    update(&glance, fixture);
    g_assert_cmpint(glance.statistics.frame_time.max_ns, ==, 10 * MS);
    g_assert_cmpint(glance.cpu_ns, ==, 4 * MS);
    drt_glance_finish(&glance);

    DrtGlanceSlice slices[100];
    g_assert_cmpuint(drt_glance_fill_slices(fixture_get_stream(fixture)->frames, slices, 100), ==,
                     100);
    int hitches = 0;
    for (int i = 0; i < 100; i++) {
        g_assert_true(slices[i].frame_ns == 10 * MS || slices[i].frame_ns == 40 * MS);
        g_assert_cmpint(slices[i].gpu_ns, ==, 4 * MS);
        hitches += slices[i].frame_ns == 40 * MS;
    }
    g_assert_cmpint(hitches, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/glance/last-second", test_last_second);
    g_test_add_func("/glance/only-real-hitches", test_only_real_hitches);
    return g_test_run();
}
