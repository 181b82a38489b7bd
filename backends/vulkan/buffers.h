/* Command buffers, their recordings, and the queries that hold a recording's timestamps.
 *
 * The queries belong to the recording, and the recording lasts until the worker has read its last
 * execution, however soon the program records the buffer again or frees it.
 *
 * For the thread that the program lets use the buffer. */
#pragma once

#include "backends/vulkan/binds.h"
#include "backends/vulkan/indirect.h"
#include "backends/vulkan/readings.h"

/* A bind point's pipeline is yet to be worked out: from its shader objects, or from its handle. */
#define DRT_VK_SHADER_SET UINT32_MAX
#define DRT_VK_HANDLE (UINT32_MAX - 1)
#define DRT_VK_SHADER_STAGES 8

/* Stands where a counter's result has not arrived. As a real number of either size it is NaN, and
 * as a whole number it is no count that anyone will see, as -1 would be. */
#define DRT_VK_MISSING UINT64_C(0xfff8d157ffc0d157)

/* The slots of a timestamp's further views. They are not copied: they say nothing more, and the
 * validation layer takes them to be unwritten. */
typedef struct {
    uint32_t slot;
    uint32_t count;
} DrtVkSkip;

struct DrtVkRecording {
    DrtRecording base;
    DrtVkDevice *device;
    VkCommandBuffer handle;
    int64_t began_ns;
    DrtVkRecording *next_spare;

    DrtVkQueries queries[DRT_VK_LISTS];
    uint32_t last_mark;
    uint32_t view_count; /* each query takes a slot for each view */
    DRT_ARRAY(DrtVkSkip) skips;
    DrtVkReadings readings;
    DrtVkFetches fetches;

    const struct DrtVkRenderPass *render_pass;
    uint32_t subpass;
    uint32_t pipelines[DRT_PIPELINE_KINDS];
    VkPipeline pipeline_handles[DRT_PIPELINE_KINDS];
    VkShaderEXT shaders[DRT_VK_SHADER_STAGES];
    DrtVkBound bound;

    /* Its buffer has been recorded again or freed. Only an invalid program still submits it, as
     * part of a primary, and then its timestamps would be waited for in vain. */
    _Atomic bool is_outdated;
    bool is_in_pass; /* as the driver sees it */

    /* For the submitting threads. */
    _Atomic bool is_contended; /* it was pending on two queues at once, which share its queries */
    _Atomic uint64_t segment;
    struct DrtVkQueue *_Atomic last_queue;
    _Atomic uint64_t last_serial;
    pthread_mutex_t unread_lock;
    uint64_t *unread_ticks; /* where the host is to put its last results */
    bool is_all_unread;     /* and not only what the GPU cannot copy */
};

/* The buffers that were begun last, by their handles' hashes: a look-up here is a third of one in
 * the map. A slot may point to a buffer that is freed or is another by now, so buffers are never
 * given back to the allocator, and say themselves which handle they are begun as. */
#define DRT_VK_BEGUN_BITS 10
extern __attribute__((visibility("hidden")))
DrtVkBuffer *_Atomic drt_vk_begun[1 << DRT_VK_BEGUN_BITS];

static inline DrtVkBuffer *_Atomic *drt_vk_get_begun_slot(VkCommandBuffer handle)
{
    return &drt_vk_begun[(uint32_t)(uintptr_t)handle * UINT32_C(0x9e3779b1) >>
                         (32 - DRT_VK_BEGUN_BITS)];
}

/* NULL if it is not among those. If it is, it has a recording. */
static inline DrtVkBuffer *drt_vk_get_begun_buffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = *drt_vk_get_begun_slot(handle);
    return __builtin_expect(buffer && buffer->begun_as == handle, true) ? buffer : NULL;
}

DrtVkBuffer *drt_vk_find_buffer(VkCommandBuffer handle);

static inline DrtVkBuffer *drt_vk_get_buffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_vk_get_begun_buffer(handle);
    return buffer ? buffer : drt_vk_find_buffer(handle);
}

/* A recording's results are those of its lists, one after another. This gives where a list's
 * start, or with DRT_VK_LISTS how many there are. */
static inline uint32_t drt_vk_count_words(const DrtVkRecording *recording, int list)
{
    uint32_t words = 0;
    while (list-- > 0)
        words += drt_vk_queries_count_words(&recording->queries[list]);
    return words;
}

void drt_vk_free_pool(void *pool);
