#include "tests/backends/vulkan/faults/performance.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_POOLS 256
#define FEATURES_TYPE VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR

#define LOCK_COMMANDS(X) X(AcquireProfilingLockKHR) X(ReleaseProfilingLockKHR)
#define COMMANDS(X)                                                                                \
    LOCK_COMMANDS(X)                                                                               \
    X(CreateDevice)                                                                                \
    X(CreateQueryPool)                                                                             \
    X(DestroyQueryPool)                                                                            \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)                               \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)                                       \
    X(GetQueryPoolResults)

#define MEMBER(name) _Atomic PFN_vk##name name;
static struct {
    COMMANDS(MEMBER)
    MEMBER(GetInstanceProcAddr)
    MEMBER(GetDeviceProcAddr)
} below;

typedef struct {
    VkQueryPool handle;
    uint32_t count;
    uint32_t indices[FAULT_COUNTER_COUNT];
} Pool;

static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static Pool pools[MAX_POOLS];
static atomic_bool is_locked;

static bool is(const char *how)
{
    const char *chosen = getenv("DRT_FAULT_COUNTERS");
    return chosen && strcmp(chosen, how) == 0;
}

static void require(bool condition, const char *rule)
{
    if (!condition) {
        fprintf(stderr, "The test layer requires that %s.\n", rule);
        abort();
    }
}

static void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type)
        item = item->pNext;
    return (void *)item;
}

static VkResult own_AcquireProfilingLockKHR(VkDevice device,
                                            const VkAcquireProfilingLockInfoKHR *info)
{
    require(info->timeout == 0, "nobody waits for the lock");
    VkResult result = is("watch") ? below.AcquireProfilingLockKHR(device, info) : VK_SUCCESS;
    if (result != VK_SUCCESS || is("locked") || atomic_exchange(&is_locked, true))
        return VK_TIMEOUT;
    puts("value\tlock\t1");
    fflush(stdout);
    return VK_SUCCESS;
}

static void own_ReleaseProfilingLockKHR(VkDevice device)
{
    if (is("watch"))
        below.ReleaseProfilingLockKHR(device);
    puts("value\tlock\t0");
    fflush(stdout);
    require(atomic_exchange(&is_locked, false), "only a lock that is held is released");
}

static VkResult own_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer,
                                                       uint32_t *count, VkExtensionProperties *list)
{
    if (layer)
        return below.EnumerateDeviceExtensionProperties(gpu, layer, count, list);
    if (list && !*count)
        return VK_INCOMPLETE;
    if (list) {
        *list++ = (VkExtensionProperties){VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, 1};
        --*count;
    }
    VkResult result = below.EnumerateDeviceExtensionProperties(gpu, NULL, count, list);
    ++*count;
    return result;
}

static void own_GetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *all)
{
    below.GetPhysicalDeviceFeatures2(gpu, all);
    VkPhysicalDevicePerformanceQueryFeaturesKHR *features = find_in_chain(all, FEATURES_TYPE);
    if (features) {
        features->performanceCounterQueryPools = VK_TRUE;
        features->performanceCounterMultipleQueryPools = !is("one-pool");
    }
}

/* The loader keeps the extension's name from the driver, but not its features. */
static VkResult own_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkPhysicalDevicePerformanceQueryFeaturesKHR none = {0};
    VkPhysicalDevicePerformanceQueryFeaturesKHR *features =
        find_in_chain(info, FEATURES_TYPE) ?: &none;
    VkPhysicalDevicePerformanceQueryFeaturesKHR asked = *features;
    features->performanceCounterQueryPools = features->performanceCounterMultipleQueryPools = false;
    VkResult result = below.CreateDevice(gpu, info, allocator, device);
    *features = asked;
    return result;
}

static VkResult own_EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
    VkPhysicalDevice gpu, uint32_t family, uint32_t *count, VkPerformanceCounterKHR *counters,
    VkPerformanceCounterDescriptionKHR *texts)
{
    uint32_t total = family == 0 ? FAULT_COUNTER_COUNT : 0;
    if ((!counters && !texts) || *count > total)
        *count = total;
    for (uint32_t i = 0; i < *count; i++) {
        const FaultCounter *counter = &fault_counters[i];
        if (counters)
            counters[i] =
                (VkPerformanceCounterKHR){counters[i].sType, counters[i].pNext, counter->unit,
                                          counter->scope,    counter->storage,  {0xfa, i}};
        if (texts) {
            texts[i] = (VkPerformanceCounterDescriptionKHR){texts[i].sType, texts[i].pNext};
            snprintf(texts[i].name, sizeof texts[i].name, "%s", counter->name);
        }
    }
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static void own_GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
    VkPhysicalDevice gpu, const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *passes)
{
    uint32_t blocks = 0;
    for (uint32_t i = 0; i < info->counterIndexCount; i++)
        blocks |= fault_counters[info->pCounterIndices[i]].blocks;
    *passes = __builtin_popcount(blocks);
}

/* Returns the pool of that handle, after replacing it if there is a replacement. */
static Pool exchange_pool(VkQueryPool handle, const Pool *replacement)
{
    Pool found = {0};
    pthread_mutex_lock(&pools_lock);
    Pool *pool = pools;
    while (pool < pools + MAX_POOLS && pool->handle != handle)
        pool++;
    require(handle || pool < pools + MAX_POOLS, "there are few pools");
    if (pool < pools + MAX_POOLS) {
        found = *pool;
        *pool = replacement ? *replacement : found;
    }
    pthread_mutex_unlock(&pools_lock);
    return found;
}

static VkResult own_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return below.CreateQueryPool(device, info, allocator, handle);
    const VkQueryPoolPerformanceCreateInfoKHR *counters =
        find_in_chain(info, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    uint32_t passes;
    own_GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(NULL, counters, &passes);
    require(passes == 1, "a pool's counters fit one pass");

    VkQueryPoolCreateInfo real = {
        info->sType, .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS, .queryCount = info->queryCount,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    VkResult result = below.CreateQueryPool(device, &real, allocator, handle);
    if (result == VK_SUCCESS) {
        Pool pool = {*handle, counters->counterIndexCount};
        memcpy(pool.indices, counters->pCounterIndices, pool.count * sizeof *pool.indices);
        exchange_pool(VK_NULL_HANDLE, &pool);
    }
    return result;
}

static void own_DestroyQueryPool(VkDevice device, VkQueryPool handle,
                                 const VkAllocationCallbacks *allocator)
{
    exchange_pool(handle, &(Pool){0});
    below.DestroyQueryPool(device, handle, allocator);
}

/* Like a driver, it leaves alone the bytes that a short result does not need. */
static void store(VkPerformanceCounterResultKHR *result, const FaultCounter *counter, uint64_t work)
{
    double value = counter->scale * (double)work;
    switch (counter->storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
        result->int32 = (int32_t)value;
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
        result->int64 = (int64_t)value;
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        result->uint32 = (uint32_t)value;
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
        result->uint64 = (uint64_t)value;
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        result->float32 = (float)value;
        break;
    default:
        result->float64 = value;
    }
}

static VkResult own_GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first,
                                        uint32_t count, size_t size_bytes, void *data,
                                        VkDeviceSize stride, VkQueryResultFlags flags)
{
    Pool pool = exchange_pool(handle, NULL);
    if (!pool.handle)
        return below.GetQueryPoolResults(device, handle, first, count, size_bytes, data, stride,
                                         flags);
    require(!(flags & ~VK_QUERY_RESULT_WAIT_BIT), "results are read with no flag but WAIT");
    VkResult result = VK_SUCCESS;
    for (uint32_t query = 0; query < count; query++) {
        uint64_t work[2] = {0};
        VkResult one = below.GetQueryPoolResults(device, handle, first + query, 1, sizeof work,
                                                 work, sizeof work, flags | VK_QUERY_RESULT_64_BIT);
        result = one ? one : result;
        VkPerformanceCounterResultKHR *results = (void *)((char *)data + query * stride);
        for (uint32_t i = 0; one == VK_SUCCESS && i < pool.count; i++)
            store(&results[i], &fault_counters[pool.indices[i]], work[0] + work[1]);
    }
    return result;
}

static PFN_vkVoidFunction replace(const char *name, PFN_vkVoidFunction next)
{
#define HOOK(command)                                                                              \
    if (!strcmp(name, "vk" #command) || (next && !strcmp(name, "vk" #command "KHR"))) {            \
        below.command = (PFN_vk##command)next;                                                     \
        return (PFN_vkVoidFunction)own_##command;                                                  \
    }
    LOCK_COMMANDS(HOOK)
    if (is("watch"))
        return next;
    COMMANDS(HOOK)
    return next;
}

static PFN_vkVoidFunction get_device_proc(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc;
    return replace(name, below.GetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction get_instance_proc(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc;
    return replace(name, below.GetInstanceProcAddr(instance, name));
}

void fault_add_performance(VkNegotiateLayerInterface *layer)
{
    if (!getenv("DRT_FAULT_COUNTERS"))
        return;
    below.GetInstanceProcAddr = layer->pfnGetInstanceProcAddr;
    below.GetDeviceProcAddr = layer->pfnGetDeviceProcAddr;
    layer->pfnGetInstanceProcAddr = get_instance_proc;
    layer->pfnGetDeviceProcAddr = get_device_proc;
}
