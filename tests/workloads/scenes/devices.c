/* Ways to make instances and devices. */
#include "tests/workloads/extensions.h"
#include "tests/workloads/sanitizers.h"
#include "tests/workloads/scenes.h"

#include <sys/mman.h>

typedef struct {
    VkPhysicalDeviceFeatures2 core;
    Features unknown;
    VkPhysicalDeviceVulkan12Features all;
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline;
    VkPhysicalDeviceHostQueryResetFeatures reset;
    VkPhysicalDeviceMultiviewFeatures multiview;
} Chain;

/* Everything that a profiler would like is turned off in it. */
static Chain *new_chain(void)
{
    Chain *chain =
        mmap(NULL, sizeof *chain, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chain == MAP_FAILED)
        kit_fail("out of memory");
    *chain = (Chain){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2},
        {EXTENSION_TYPE(9999, 0)},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &chain->multiview},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, &chain->reset},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, &chain->multiview},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES, .multiview = VK_TRUE},
    };
    return chain;
}

/* Writing to the chain crashes. Its last feature is used, so it must reach the driver. */
static void play_with_chain(Chain *chain, void *first)
{
    chain->core.pNext = first;
    if (mprotect(chain, sizeof *chain, PROT_READ) != 0)
        kit_fail("cannot protect the chain");
    Stage *stage =
        STAGE_OPEN({.api_version = VK_API_VERSION_1_2, .device_next = chain}, .view_mask = 0x3);
    munmap(chain, sizeof *chain);
    run_frames(stage, 3);
    stage_finish(stage);
}

SCENE(constant_chain)
{
    Chain *chain = new_chain();
    play_with_chain(chain, &chain->all);
}

SCENE(constant_single_features)
{
    Chain *chain = new_chain();
    play_with_chain(chain, &chain->timeline);
}

/* A structure of unknown size cannot be copied, so what follows it cannot be changed. */
SCENE(unknown_structure)
{
    Chain *chain = new_chain();
    chain->unknown.next = &chain->all;
    play_with_chain(chain, &chain->unknown);
}

/* Not even debug utilities, so nothing has a name. */
SCENE(no_extensions)
{
    Stage *stage = STAGE_OPEN({.no_debug_utils = true});
    stage->red.name = "?";
    begin(stage->commands, ONCE);
    paint(stage->commands, 0, 3);
    end_and_run(stage->commands);
    stage_finish(stage);
}

/* The two take turns, and the second goes on when the first is gone. */
static void play_in_turns(Stage *first, Stage *second)
{
    for (uint32_t frame = 0; frame < 4; frame++) {
        run(record_frame(first->commands, ONCE, frame));
        run(record_frame(second->commands, ONCE, 10 + frame));
    }
    stage_finish(first);
    run_frames(second, 2);
    stage_finish(second);
}

/* Three devices of one instance, the first of which is never used. */
SCENE(two_devices)
{
    Stage *unused = stage_open_unused(&(StageOptions){0});
    Stage *first = STAGE_OPEN(.sibling = unused);
    play_in_turns(first, STAGE_OPEN(.sibling = unused));
    stage_close(unused);
}

SCENE(two_instances)
{
    Stage *first = STAGE_OPEN(0);
    play_in_turns(first, STAGE_OPEN(.modern = true));
}

/* An instance, and then a device, that only look at the GPU before the real ones are made. */
SCENE(probe_instance)
{
    Kit probe;
    kit_open_instance(&probe, &(KitOptions){0});
    sanitizers_keep_foreign_libraries();
    kit_close(&probe);
    stage_close(stage_open_unused(&(StageOptions){0}));
    scene_plain();
}
