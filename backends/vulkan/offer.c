#include "backends/vulkan/offer.h"

#include "engine/agent/statistics.h"
#include "engine/counters/naming.h"
#include "engine/wire/translatable.h"

/* By VkPerformanceCounterUnitKHR. */
static const DrtUnit units[] = {
    DRT_UNIT_COUNT,
    DRT_UNIT_PERCENT,
    DRT_UNIT_NANOSECONDS,
    DRT_UNIT_BYTES,
    DRT_UNIT_BYTES_PER_SECOND,
    DRT_UNIT_CELSIUS,
    DRT_UNIT_WATTS,
    DRT_UNIT_VOLTS,
    DRT_UNIT_AMPERES,
    DRT_UNIT_HERTZ,
    DRT_UNIT_CYCLES,
};

static void add(DrtVkOffer *offer, const DrtCounter *counter, DrtVkCounter own)
{
    if (drt_array_push(&offer->counters, own) && !drt_counting_offer(&offer->counting, counter))
        offer->counters.count--;
}

static DrtCounterTraits get_traits(const DrtVkOffer *offer, const VkPerformanceCounterKHR *counter,
                                   const char *name)
{
    bool is_real = counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR ||
                   counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR;
    DrtUnit unit = (size_t)counter->unit < DRT_COUNT(units) ? units[counter->unit] : DRT_UNIT_RATIO;
    /* RADV gives every counter as a real number, and labels its percentages of cache hits as
     * bytes. From another driver, a real number without a unit is a ratio. */
    if (offer->physical->driver.driverID == VK_DRIVER_ID_MESA_RADV) {
        unit = strstr(name, "hit ratio") ? DRT_UNIT_PERCENT : unit;
        is_real = unit == DRT_UNIT_PERCENT;
    }
    if (unit == DRT_UNIT_COUNT && is_real)
        unit = DRT_UNIT_RATIO;

    bool is_sum = unit == DRT_UNIT_COUNT || unit == DRT_UNIT_NANOSECONDS ||
                  unit == DRT_UNIT_BYTES || unit == DRT_UNIT_CYCLES;
    DrtCounterTraits traits = {
        .unit = unit,
        .type = is_real || unit == DRT_UNIT_CELSIUS ? DRT_COUNTER_REAL : DRT_COUNTER_INTEGER,
        .aggregation = is_sum ? DRT_AGGREGATE_SUM : DRT_AGGREGATE_NONE,
    };
    memcpy(traits.uuid, counter->uuid, sizeof traits.uuid);
    return traits;
}

static void add_driver_counters(DrtVkOffer *offer)
{
    const DrtVkPhysical *physical = offer->physical;
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        physical->instance->vk.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    uint32_t count = 0;
    if (!enumerate || enumerate(physical->handle, offer->family, &count, NULL, NULL) || !count)
        return;
    VkPerformanceCounterKHR *counters = calloc(count, sizeof *counters);
    VkPerformanceCounterDescriptionKHR *texts = calloc(count, sizeof *texts);
    for (uint32_t i = 0; counters && texts && i < count; i++) {
        counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    if (!counters || !texts ||
        enumerate(physical->handle, offer->family, &count, counters, texts) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        char id[DRT_MAX_ID_BYTES];
        drt_counter_make_id("hw.", texts[i].name, id, sizeof id);
        add(offer,
            &(DrtCounter){
                id, texts[i].name, *texts[i].category ? texts[i].category : N_("Hardware"),
                texts[i].description, .traits = get_traits(offer, &counters[i], texts[i].name)},
            (DrtVkCounter){DRT_VK_FROM_DRIVER, i, counters[i].scope, counters[i].storage,
                           counters[i].unit == VK_PERFORMANCE_COUNTER_UNIT_KELVIN_KHR});
    }
    free(counters);
    free(texts);
}

/* The program's graphics family, or else its compute family. */
static bool choose_family(DrtVkOffer *offer, const VkDeviceCreateInfo *info)
{
    static const VkQueueFlags wanted[] = {VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT};
    size_t count = info ? info->queueCreateInfoCount : offer->physical->families.count;
    for (size_t i = 0; i < DRT_COUNT(wanted) * count; i++) {
        offer->family = info ? info->pQueueCreateInfos[i % count].queueFamilyIndex : i % count;
        if (offer->physical->families.at[offer->family].queueFlags & wanted[i / count])
            return true;
    }
    return false;
}

static bool takes_turns(DrtCounting *counting, uint32_t number)
{
    return drt_vk_offer_get((DrtVkOffer *)counting, number)->source == DRT_VK_FROM_DRIVER;
}

/* Counters of different scopes are kept apart, or the widest would hold for them all. */
static bool fits(DrtCounting *counting, const uint32_t *numbers, uint32_t count)
{
    const DrtVkOffer *offer = (DrtVkOffer *)counting;
    uint32_t *indices = calloc(count, sizeof *indices);
    bool is_alike = indices;
    for (uint32_t i = 0; is_alike && i < count; i++) {
        indices[i] = drt_vk_offer_get(offer, numbers[i])->index;
        is_alike = drt_vk_offer_get(offer, numbers[i])->scope ==
                   drt_vk_offer_get(offer, numbers[0])->scope;
    }
    VkQueryPoolPerformanceCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, offer->family, count,
        indices};
    uint32_t passes = 0;
    if (is_alike)
        offer->physical->instance->vk.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
            offer->physical->handle, &info, &passes);
    free(indices);
    return passes == 1;
}

bool drt_vk_offer_init(DrtVkOffer *offer, const DrtVkPhysical *physical,
                       const DrtVkFeatures *features, const VkDeviceCreateInfo *info)
{
    *offer = (DrtVkOffer){{takes_turns, fits}, physical};
    if (!drt_counting_init(&offer->counting))
        return false;
    for (uint32_t i = 0; features->has_statistics && i < DRT_STATISTICS; i++) {
        if (i < DRT_CORE_STATISTICS || features->has_mesh_statistics)
            add(offer, &drt_statistics[i], (DrtVkCounter){DRT_VK_FROM_STATISTICS, i});
    }
    if (features->has_precise_occlusion)
        add(offer, &drt_samples_passed, (DrtVkCounter){DRT_VK_FROM_OCCLUSION});
    if (features->has_performance && choose_family(offer, info))
        add_driver_counters(offer);
    return true;
}

void drt_vk_offer_finish(DrtVkOffer *offer)
{
    drt_counting_finish(&offer->counting);
    drt_array_finish(&offer->counters);
}
