/* The faulty GPU's clock. Every 64-bit query result is taken for a timestamp, so a scene with
 * queries of other types cannot run on a changed clock. */
#include "tests/backends/vulkan/faults/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define WRAP_AFTER_NS 250e6
#define MAX_FACTS 65536

/* What is known of one object. The newest fact about a handle holds. */
typedef struct {
    const void *handle;
    const void *target; /* of memory: its mapping; a buffer: its memory; commands: a buffer */
    VkDeviceSize offset_bytes;
    VkDeviceSize stride_bytes;
    uint32_t count; /* of results that the commands copy */
} Fact;

static pthread_mutex_t facts_lock = PTHREAD_MUTEX_INITIALIZER;
static Fact facts[MAX_FACTS];
static size_t fact_count;

static bool is_changed;
static uint64_t mask;
static double real_period_ns;
static double period_ns;
static _Atomic uint64_t first_reading; /* of the driver's clock; the wrap is WRAP_AFTER_NS later */
static atomic_uint pools_made;

bool fault_clock_is_changed(void)
{
    return is_changed;
}

void fault_clock_start(VkPhysicalDevice gpu)
{
    VkPhysicalDeviceProperties properties;
    driver.GetPhysicalDeviceProperties(gpu, &properties);
    real_period_ns = properties.limits.timestampPeriod;
    period_ns = fault_number("DRT_FAULT_PERIOD_NS", real_period_ns);
    unsigned bits = fault_number("DRT_FAULT_VALID_BITS", 64);
    mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    is_changed = bits > 0 && bits < 64;
}

static uint64_t change(uint64_t real)
{
    if (!is_changed)
        return real;
    atomic_compare_exchange_strong(&first_reading, &(uint64_t){0}, real);
    double since_wrap_ns = (double)(int64_t)(real - first_reading) * real_period_ns - WRAP_AFTER_NS;
    return (uint64_t)(int64_t)(since_wrap_ns / period_ns) & mask;
}

static void change_all(char *results, uint32_t count, VkDeviceSize stride_bytes)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *result = (uint64_t *)(results + i * stride_bytes);
        *result = change(*result);
    }
}

static void remember(Fact fact)
{
    if (!is_changed)
        return;
    pthread_mutex_lock(&facts_lock);
    if (fact_count == MAX_FACTS)
        abort();
    facts[fact_count++] = fact;
    pthread_mutex_unlock(&facts_lock);
}

static const Fact *recall(const void *handle)
{
    for (size_t i = fact_count; i-- > 0;) {
        if (facts[i].handle == handle)
            return &facts[i];
    }
    abort();
}

void fault_clock_rewrite_copies(VkCommandBuffer commands)
{
    pthread_mutex_lock(&facts_lock);
    for (size_t i = fact_count; i-- > 0;) {
        const Fact *copy = &facts[i];
        if (copy->handle != commands)
            continue;
        if (!copy->target)
            break;
        const Fact *buffer = recall(copy->target);
        const Fact *memory = recall(buffer->target);
        change_all((char *)memory->target - memory->offset_bytes + buffer->offset_bytes +
                       copy->offset_bytes,
                   copy->count, copy->stride_bytes);
    }
    pthread_mutex_unlock(&facts_lock);
}

VkResult fault_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    remember((Fact){commands});
    return driver.BeginCommandBuffer(commands, info);
}

VkResult fault_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                VkDeviceSize offset_bytes)
{
    remember((Fact){buffer, memory, offset_bytes});
    return driver.BindBufferMemory(device, buffer, memory, offset_bytes);
}

VkResult fault_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset_bytes,
                         VkDeviceSize size_bytes, VkMemoryMapFlags flags, void **data)
{
    VkResult result = driver.MapMemory(device, memory, offset_bytes, size_bytes, flags, data);
    remember((Fact){memory, *data, offset_bytes});
    return result;
}

void fault_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                   uint32_t count, VkBuffer buffer, VkDeviceSize offset_bytes,
                                   VkDeviceSize stride_bytes, VkQueryResultFlags flags)
{
    remember((Fact){commands, buffer, offset_bytes, stride_bytes, count});
    driver.CmdCopyQueryPoolResults(commands, pool, first, count, buffer, offset_bytes, stride_bytes,
                                   flags);
}

VkResult fault_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                   uint32_t count, size_t size_bytes, void *data,
                                   VkDeviceSize stride_bytes, VkQueryResultFlags flags)
{
    if (fault_is_lost())
        return VK_ERROR_DEVICE_LOST;
    VkResult result = driver.GetQueryPoolResults(device, pool, first, count, size_bytes, data,
                                                 stride_bytes, flags);
    if (is_changed && result >= VK_SUCCESS && (flags & VK_QUERY_RESULT_64_BIT))
        change_all(data, count, stride_bytes);
    return result;
}

VkResult fault_GetCalibratedTimestampsEXT(VkDevice device, uint32_t count,
                                          const VkCalibratedTimestampInfoEXT *infos,
                                          uint64_t *timestamps, uint64_t *deviation_ns)
{
    VkResult result =
        driver.GetCalibratedTimestampsEXT(device, count, infos, timestamps, deviation_ns);
    int64_t skew_ticks = fault_number("DRT_FAULT_SKEW_MS", 0) * 1e6 / period_ns;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        if (infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
            timestamps[i] = (change(timestamps[i]) + skew_ticks) & mask;
    }
    return result;
}

VkResult fault_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    if (pools_made++ >= fault_number("DRT_FAULT_QUERY_POOLS", UINT32_MAX))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return driver.CreateQueryPool(device, info, allocator, pool);
}
