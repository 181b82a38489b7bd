/* The discrete counters that a Vulkan device offers: pipeline statistics, samples passed, and the
 * driver's own through VK_KHR_performance_query.
 *
 * Made on one thread, and then constant. */
#pragma once

#include "backends/vulkan/extensions.h"

typedef enum {
    DRT_VK_FROM_STATISTICS,
    DRT_VK_FROM_OCCLUSION,
    DRT_VK_FROM_DRIVER,
} DrtVkSource;

typedef struct {
    DrtVkSource source;
    uint32_t index; /* a statistic's bit, or the driver's index */
    VkPerformanceCounterScopeKHR scope;
    VkPerformanceCounterStorageKHR storage;
    bool is_kelvin;
} DrtVkCounter;

typedef struct {
    DrtCounting counting;
    const DrtVkPhysical *physical;
    DRT_ARRAY(DrtVkCounter) counters;
    uint32_t family; /* whose counters the driver's are */
} DrtVkOffer;

/* `info` says which queues the program has; with NULL it is taken to have all. Finish
 * it either way. */
bool drt_vk_offer_init(DrtVkOffer *offer, const DrtVkPhysical *physical,
                       const DrtVkFeatures *features, const VkDeviceCreateInfo *info);
void drt_vk_offer_finish(DrtVkOffer *offer);

static inline const DrtVkCounter *drt_vk_offer_get(const DrtVkOffer *offer, uint32_t number)
{
    return &offer->counters.at[number - 1];
}
