/* The stage: a device with a picture and a buffer that every draw and dispatch adds to, so that
 * their hash tells whether all the work was done, and done unchanged.
 *
 * Opening it costs one submit, and so does printing its output. Open, close and make objects on
 * one thread; any thread may record. */
#pragma once

#include "tests/workloads/journal.h"

#define STAGE_SIZE 64
#define STAGE_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define RESULTS_BYTES 65536

/* The shaders work hard for these alone. */
#define HEAVY_VERTEX 3000
#define HEAVY_GROUPS 61

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    KitOptions kit;
    /* Vulkan 1.3 with its common features, ahead of kit.device_next. Without it: Vulkan 1.0. */
    bool modern;
    bool dynamic_rendering;
    uint32_t view_mask;
    uint32_t size;        /* of the picture: STAGE_SIZE */
    const Stage *sibling; /* whose instance to use */
} StageOptions;

typedef struct {
    VkPipeline handle;
    const char *name;
} Pipeline;

typedef void (*StageDestroy)(VkDevice device, uint64_t handle, const VkAllocationCallbacks *);

struct Stage {
    Kit kit;
    StageOptions options;
    uint32_t number; /* counts the process's devices */

    KitImage target; /* always in the general layout */
    KitBuffer results;
    KitSet set;
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkCommandBufferInheritanceRenderingInfo inherited_rendering;
    VkCommandBufferInheritanceInfo in_pass; /* for secondaries */
    Pipeline red, blue;                     /* graphics */
    Pipeline accumulate, idle;              /* compute */
    VkFence fence;
    Commands *commands; /* a primary for the main queue */

    Commands *all_commands;
    struct {
        StageDestroy destroy;
        uint64_t handle;
    } owned[128];
    uint32_t owned_count;
};

#define STAGE_OPEN(...) stage_open(&(StageOptions){__VA_ARGS__})
Stage *stage_open(const StageOptions *options);
/* A device on which nothing is ever done. */
Stage *stage_open_unused(const StageOptions *options);
void stage_print_output(Stage *stage);
void stage_close(Stage *stage);
/* Both. */
void stage_finish(Stage *stage);
/* Leaves everything for the exit to take. */
void stage_abandon(Stage *stage);

/* The stage destroys it: OWN(stage, vkDestroyEvent, event). */
#define OWN(stage, destroy, handle)                                                                \
    stage_own((stage), (StageDestroy)(void (*)(void))(destroy), (uint64_t)(handle))
void stage_own(Stage *stage, StageDestroy destroy, uint64_t handle);

/* Objects that the stage destroys. */
KitBuffer stage_buffer(Stage *stage, VkDeviceSize size_bytes, VkBufferUsageFlags usage,
                       const void *data);
KitImage stage_image(Stage *stage, const KitImageInfo *info);
VkSemaphore stage_semaphore(Stage *stage, VkSemaphoreType type);
VkQueryPool stage_queries(Stage *stage, VkQueryType type, uint32_t count);
Pipeline stage_pipeline(Stage *stage, const KitGraphicsInfo *info);

VkDeviceAddress stage_address(const Stage *stage, VkBuffer buffer);
/* What `red` is made from, and `accumulate`. */
KitGraphicsInfo stage_describe_pipeline(const Stage *stage, const char *name);
KitCode stage_get_compute_code(void);
/* The first queue with these abilities and none of those, as an index into the kit's. */
uint32_t stage_find_queue(const Stage *stage, VkQueueFlags wanted, VkQueueFlags unwanted);

/* For a scene that, even bare, can hang a real GPU's driver and cost other programs their devices.
 */
void stage_require_software(const Stage *stage);
