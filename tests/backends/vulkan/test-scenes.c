/* Every scene that needs no more than the shared checks, in every mode. */
#include "tests/backends/vulkan/checks.h"

#define QUEUES "DRT_FAULT_QUEUES=1"
#define OLD_VULKAN "DRT_FAULT_API_MINOR=1"
#define TILER "DRT_FAULT_VENDOR=0x13B5"
#define NO_TIMELINE "DRT_FAULT_HIDE=_timeline_semaphore"
#define NO_HOST_RESET "DRT_FAULT_HIDE=_host_query_reset"
#define NO_HELP "DRT_FAULT_HIDE=_timeline_semaphore,_host_query_reset,_calibrated_timestamps"

static const Scene commands[] = {
    {"known"},
    {"plain"},
    {"draws"},
    {"draws-by-extension"},
    {"multi-draws"},
    {"byte-count-draw"},
    {"mesh-draws"},
    {"dispatches"},
    {"transfers"},
    {"transfers2"},
    {"barriers"},
    {"barriers2"},
    {"ray-tracing"},
    {"shader-objects", SCENE_RECENT},
    {"generated-commands", SCENE_RECENT},
    {"own-queries"},
};

static const Scene buffers[] = {
    {"prerecorded"},
    {"rerecorded"},
    {"simultaneous"},
    {"batches"},
    {"batches2"},
    {"secondaries"},
    {"secondaries-repeated"},
    {"secondaries-nested", SCENE_RECENT},
    {"recording-threads"},
};

static const Scene passes[] = {
    {"subpasses"},
    {"multiview"},
    {"multiview-dynamic"},
    {"suspended"},
    /* Nothing can reset the queries of a buffer that comes again within one pass. */
    {"suspended-repeated", SCENE_ANY_TIMES},
    {"huge-pass"},
};

static const Scene queues[] = {
    {"queues", 0, {QUEUES}},
    {"queues-timeline", 0, {QUEUES}},
    {"queues-apart", 0, {QUEUES}},
    /* Validation 1.3.239 waits for ever for the very value to be signalled. */
    {"queues-lower-waits", SCENE_RECENT, {QUEUES}},
    {"queue-threads", 0, {QUEUES}},
    {"queue-threads", 0, {QUEUES, "DRAWTIME_SYNC_MODE=submit"}, .test_name = "synchronised"},
    {"transfer-repeats", SCENE_ANY_TIMES, {QUEUES}},
    {"late-signal"},
    {"last-signal", SCENE_CPU_ONLY},
    {"twin-queues", SCENE_ANY_TIMES, {QUEUES}},
    {"twin-queues",
     SCENE_ANY_TIMES,
     {QUEUES, "DRT_FAULT_PREEMPTED_MS=20"},
     .test_name = "preempted"},
    /* Reading a query on the host makes lavapipe wait for all its work, even this. */
    {"never-signalled", SCENE_CPU_ONLY, .note = "had not finished"},
};

static const Scene objects[] = {
    {"spanning-labels", SCENE_TEST_LAYER},
    {"unbalanced-labels", SCENE_TEST_LAYER},
    {"reused-handles"},
    {"constant-chain"},
    {"constant-single-features"},
    {"unknown-structure"},
    {"no-extensions"},
    /* The test layer serves one device at a time. */
    {"two-devices", SCENE_CPU_ONLY},
    {"two-instances", SCENE_CPU_ONLY},
    {"probe-instance"},
    {"abrupt-exit"},
};

/* A transfer-only queue cannot reset queries, so without a reset on the host it has no times. */
static const Scene drivers[] = {
    {"known", SCENE_UNTIMED, {"DRT_FAULT_VALID_BITS=0"}, "not timed", "no-timestamps"},
    {"known", SCENE_TILED, {TILER}, "tiles", "tiler"},
    {"subpasses", SCENE_TILED, {TILER}, "tiles", "tiler-subpasses"},
    {"simultaneous", 0, {OLD_VULKAN, NO_TIMELINE}, .test_name = "no-timeline"},
    {"queues", 0, {OLD_VULKAN, NO_TIMELINE, QUEUES}, .test_name = "no-timeline-queues"},
    {"secondaries", 0, {OLD_VULKAN, NO_HOST_RESET}, .test_name = "no-host-reset"},
    {"queues",
     SCENE_ANY_TIMES,
     {OLD_VULKAN, NO_HOST_RESET, QUEUES},
     "not timed",
     "no-host-reset-queues"},
    {"batches", 0, {"DRT_FAULT_API_MINOR=0", NO_HELP}, "calibration", "bare-vulkan"},
    {"known", 0, {"DRT_FAULT_MAX_EXTENSIONS=0"}, "calibration", "refuses-extensions"},
    {"known", SCENE_UNTIMED, {"DRT_FAULT_QUERY_POOLS=0"}, "no times|not timed", "no-query-pools"},
};

static void test_scene(gconstpointer scene)
{
    check_scene(scene);
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    ADD_SCENES("commands", commands, test_scene);
    ADD_SCENES("buffers", buffers, test_scene);
    ADD_SCENES("passes", passes, test_scene);
    ADD_SCENES("queues", queues, test_scene);
    ADD_SCENES("objects", objects, test_scene);
    ADD_SCENES("drivers", drivers, test_scene);
    return g_test_run();
}
