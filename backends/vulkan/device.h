/* A device and the stream that it is.
 *
 * Any thread. What is not a map, atomic or behind a lock is fixed once the device exists. */
#pragma once

#include "backends/vulkan/memory.h"
#include "backends/vulkan/offer.h"
#include "backends/vulkan/placeholders.h"
#include "backends/vulkan/profiling-lock.h"
#include "backends/vulkan/slots.h"
#include "backends/vulkan/swapchain.h"
#include "engine/agent/names.h"
#include "engine/agent/shelf.h"

typedef enum {
    DRT_VK_UNTIMED,
    DRT_VK_READ_ANYWHERE,
    DRT_VK_READ_ON_HOST, /* a queue that can write timestamps, but not reset or copy them */
} DrtVkTiming;

typedef struct DrtVkPool {
    uint32_t family;
    DrtVkTiming timing;
    struct DrtVkBuffer *buffers;
} DrtVkPool;

/* A command buffer. */
typedef struct DrtVkBuffer {
    _Atomic VkCommandBuffer begun_as; /* any thread may read this: see drt_vk_begun */
    DrtVkDevice *device;
    struct DrtVkRecording *recording; /* NULL before it is begun, or if memory ran out */
    /* Earlier recordings, to reuse once the worker has let go of them. */
    struct DrtVkRecording *oldest_spare;
    struct DrtVkRecording *newest_spare;
    uint32_t spare_count;
    VkCommandBuffer handle;
    DrtVkPool *pool;
    struct DrtVkBuffer *next; /* in its pool, or among the spare ones */
    struct DrtVkBuffer **link;
    bool is_secondary;
} DrtVkBuffer;

struct DrtVkDevice {
    DrtStream stream;
    VkDevice handle;
    DrtVkDeviceTable vk;
    PFN_vkSetDeviceLoaderData set_loader_data;
    bool is_profiled; /* if not, the stream does not exist and calls pass through */
    bool is_tiled;
    uint32_t queries_per_mark; /* 1, or 2 where drt_vk_write_mark() needs a spare */
    bool prefers_host;         /* to reset and read the timestamps of newly recorded buffers */
    bool is_group;
    bool is_validated;
    _Atomic bool splits_buffers; /* it has a secondary, or has suspended a pass */
    DrtVkPhysical physical;
    DrtVkFeatures features;
    VkPhysicalDeviceMemoryProperties memory;
    DrtVkResources resources;

    DrtVkOffer offer;
    DrtVkPlaceholders placeholders;
    DrtVkProfilingLock profiling;

    DrtVkBuffer unknown_buffer; /* stands for those that could not be tracked */
    DrtVkSlots slots;
    DrtVkPresenting presenting;

    struct DrtVkQueue *queues;
    uint32_t queue_count;
    _Atomic uint64_t semaphore_count;
    pthread_mutex_t signal_lock; /* see drt_vk_lock_signals() */

    DrtShelf shelf;
    VkPipelineCreateFlags capture_flags; /* which the agent adds to every pipeline's */
    DrtVkSlotKind *argument_slots;       /* if it copies the arguments of indirect commands */
    uint64_t fetched_count;              /* the worker's */

    /* By handle. */
    DrtMap pools;
    DrtMap render_passes;
    DrtMap framebuffers;
    DrtMap module_hashes;
    DrtMap shader_hashes;
    DrtMap shader_lines;
    DrtMap deferred_calls;
    DrtMap indirect_buffers;
    DrtMap pipelines;
    DrtMap semaphores;
    DrtMap query_types;
    DrtMap shader_sets; /* the pipeline id of each combination of shader objects, by its hash */
};

extern DrtMap drt_vk_devices;

/* Of a device, a queue or a command buffer. */
static inline DrtVkDevice *drt_vk_get_device(const void *handle)
{
    return drt_map_get_pointer(&drt_vk_devices, drt_vk_dispatch_key(handle));
}

DrtVkTiming drt_vk_get_timing(const DrtVkDevice *device, uint32_t family);

/* Lavapipe gathers work into scenes, which it runs tile by tile. A bottom-of-pipe timestamp starts
 * a new scene and is taken again for each tile, so it comes to include nearly all of the next
 * draw. A top-of-pipe one goes at the end of the current scene, and the spare then closes that.
 * Dispatches and copies do not queue behind scenes, so outside a pass a barrier that orders nothing
 * has lavapipe finish the scene first. */
static inline void drt_vk_write_mark(const DrtVkDevice *device, VkCommandBuffer commands,
                                     VkQueryPool pool, uint32_t query, uint32_t spare_query,
                                     bool is_in_pass)
{
    if (device->queries_per_mark > 1) {
        device->vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, query);
        query = spare_query;
    }
    device->vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
    if (device->queries_per_mark > 1 && !is_in_pass)
        device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                      VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 0,
                                      NULL);
}

/* The key of an object's name. Handles of different types may be equal. */
static inline uint64_t drt_vk_object(VkObjectType type, uint64_t handle)
{
    return handle ^ (uint64_t)type * DRT_GOLDEN_RATIO;
}
