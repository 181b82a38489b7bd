/* Submit-to-display latency. No driver here has VK_KHR_present_wait, so the test layer supplies it,
 * and ends the program if the agent breaks one of its rules. */
#include "tests/backends/presenting/showing.h"

#include "engine/analysis/latency.h"
#include "engine/session/events.h"

#define MS INT64_C(1000000)
/* Validation 1.3.239 does not know that a wait may run beside other calls on its swapchain. */
#define DISPLAY                                                                                    \
    "DRT_FAULT_DISPLAY_MS=40", "VK_LAYER_DISABLES=VK_VALIDATION_FEATURE_DISABLE_THREAD_SAFETY_EXT"

typedef struct {
    Scene scene;
    int64_t latency_ns; /* 0 for none */
    uint32_t most_in_two_frames;
} Case;

static const Case cases[] = {
    {{"--pause=15", 0, {DISPLAY}, .test_name = "agents-ids"}, 55 * MS, 2},
    {{"--ids", 0, {DISPLAY}, .test_name = "programs-ids"}, 40 * MS, 1},
    {{"--windows=2", 0, {DISPLAY}, .test_name = "two-windows"}, 40 * MS, 4},
    {{"--exit", SCENE_NO_VALIDATION, {DISPLAY}, .test_name = "exit"}, 40 * MS, 2},
    {{"--mode=1", 0, {DISPLAY}, .test_name = "mailbox"}},
    {{"", .test_name = "no-extension"}},
};

static DrtDistribution read_latency(const char *path, uint32_t first, uint32_t count)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtStream *stream = drt_session_info_get_default_stream(drt_session_get_info(session));
    drt_session_begin(session);
    const DrtDistribution latency = drt_latency_read(session, stream, first, count);
    g_assert_true(drt_session_end(session, NULL));
    return latency;
}

/* A loaded machine can only make it longer, so the least comes down to the true value. */
static bool has_settled(Showing *showing, int64_t latency_ns)
{
    showing_wait_for_frames(showing, 8);
    const DrtDistribution latency = read_latency(showing->path, 0, UINT32_MAX);
    return !latency_ns || (latency.samples >= 4 && latency.min_ns < latency_ns + 5 * MS);
}

static void test_case(gconstpointer data)
{
    const Case *item = data;
    g_auto(Showing) showing = showing_start(&item->scene);
    showing_attach(&showing, false);
    showing_wait_for_frames(&showing, 4);
    showing_detach(&showing);

    showing_attach(&showing, false);
    showing_wait_for_frames(&showing, 2);
    showing_resize(&showing, 200, 100);
    drt_test_wait_until(has_settled(&showing, item->latency_ns));
    const uint32_t frames = drt_recorder_get_status(showing.recorder)->frames;
    showing_end(&showing);

    const DrtDistribution latency = read_latency(showing.path, 0, UINT32_MAX);
    if (!item->latency_ns) {
        g_assert_cmpuint(latency.samples, ==, 0);
        g_assert_cmpint(latency.mean_ns, ==, DRT_UNMEASURED);
        return;
    }
    g_assert_cmpint(latency.min_ns, >=, item->latency_ns);
    for (uint32_t i = 0; i < MIN(frames, 12); i += 2)
        g_assert_cmpuint(read_latency(showing.path, i, 2).samples, <=, item->most_in_two_frames);
    g_assert_cmpuint(read_latency(showing.path, frames + 1000, 10).samples, ==, 0);
}

int main(int argc, char **argv)
{
    showings_init(&argc, &argv);
    ADD_SCENES("latency", cases, test_case);
    return g_test_run();
}
