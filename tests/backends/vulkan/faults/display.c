/* VK_KHR_present_id and VK_KHR_present_wait for a driver that lacks them. An image is shown a fixed
 * time after its present begins. A call that breaks their rules ends the program. */
#include "tests/backends/vulkan/faults/layer.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MAX_SWAPCHAINS 64
#define HISTORY 64

typedef struct {
    VkSwapchainKHR handle; /* null once it is retired */
    uint32_t waiters;
    uint32_t count;
    struct {
        uint64_t id;
        int64_t shown_ns;
    } presents[HISTORY];
} Swapchain;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Swapchain swapchains[MAX_SWAPCHAINS];
static bool has_ids;
static bool has_waits;

static void require(bool condition, const char *rule)
{
    if (!condition) {
        fprintf(stderr, "Broken rule of present ids: %s\n", rule);
        abort();
    }
}

static int64_t get_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool fault_has_display(void)
{
    return getenv("DRT_FAULT_DISPLAY_MS");
}

/* Both structures have just the one feature. */
void fault_display_set_features(const void *chain, bool is_device)
{
    for (VkBaseOutStructure *item = (void *)chain; item && fault_has_display();
         item = item->pNext) {
        bool is_id = item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR;
        if (!is_id && item->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR)
            continue;
        VkBool32 *feature = &((VkPhysicalDevicePresentIdFeaturesKHR *)item)->presentId;
        bool *is_enabled = is_id ? &has_ids : &has_waits;
        if (is_device) {
            /* Called before and after the driver sees them: takes them out, then puts them back. */
            bool was_on = *feature;
            *feature = !was_on && *is_enabled;
            *is_enabled |= was_on;
        } else {
            *feature = VK_TRUE;
        }
    }
}

/* Under the lock. */
static Swapchain *find(VkSwapchainKHR handle)
{
    for (int i = 0; i < MAX_SWAPCHAINS; i++) {
        if (swapchains[i].handle == handle)
            return &swapchains[i];
    }
    return NULL;
}

static void retire(VkSwapchainKHR handle)
{
    pthread_mutex_lock(&lock);
    Swapchain *swapchain = handle ? find(handle) : NULL;
    if (swapchain) {
        require(!swapchain->waiters, "no wait may outlast its swapchain");
        *swapchain = (Swapchain){0};
    }
    pthread_mutex_unlock(&lock);
}

VkResult fault_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                  const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    retire(info->oldSwapchain);
    return driver.CreateSwapchainKHR(device, info, allocator, swapchain);
}

void fault_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain,
                               const VkAllocationCallbacks *allocator)
{
    retire(swapchain);
    driver.DestroySwapchainKHR(device, swapchain, allocator);
}

static void add_present(VkSwapchainKHR handle, uint64_t id)
{
    Swapchain *swapchain = find(handle) ?: find(VK_NULL_HANDLE);
    require(has_ids, "the feature must be on");
    require(!swapchain->count || id > swapchain->presents[(swapchain->count - 1) % HISTORY].id,
            "ids must rise");
    swapchain->handle = handle;
    swapchain->presents[swapchain->count % HISTORY].id = id;
    swapchain->presents[swapchain->count++ % HISTORY].shown_ns =
        get_now_ns() + (int64_t)(fault_number("DRT_FAULT_DISPLAY_MS", 0) * 1e6);
}

void fault_display_present(VkPresentInfoKHR *info)
{
    if (!fault_has_display())
        return;
    int found = 0;
    pthread_mutex_lock(&lock);
    for (const VkPresentIdKHR *ids = info->pNext; ids; ids = ids->pNext) {
        if (ids->sType != VK_STRUCTURE_TYPE_PRESENT_ID_KHR)
            continue;
        require(!found++, "a present has one list of ids");
        for (uint32_t i = 0; i < info->swapchainCount; i++) {
            if (ids->pPresentIds[i])
                add_present(info->pSwapchains[i], ids->pPresentIds[i]);
        }
    }
    pthread_mutex_unlock(&lock);
    info->pNext = NULL;
}

VkResult fault_wait_for_present(VkDevice device, VkSwapchainKHR handle, uint64_t id,
                                uint64_t timeout_ns)
{
    pthread_mutex_lock(&lock);
    Swapchain *swapchain = find(handle);
    require(has_waits && swapchain, "a wait needs the feature, and a swapchain in use");
    int64_t shown_ns = 0;
    for (int i = 0; i < HISTORY; i++) {
        if (swapchain->presents[i].id == id)
            shown_ns = swapchain->presents[i].shown_ns;
    }
    swapchain->waiters++;
    pthread_mutex_unlock(&lock);

    const int64_t left_ns = shown_ns - get_now_ns();
    if (left_ns > 0)
        nanosleep(
            &(struct timespec){0, (uint64_t)left_ns < timeout_ns ? left_ns : (long)timeout_ns},
            NULL);
    pthread_mutex_lock(&lock);
    swapchain->waiters--;
    pthread_mutex_unlock(&lock);
    return get_now_ns() >= shown_ns ? VK_SUCCESS : VK_TIMEOUT;
}
