/* A Vulkan layer that makes the driver under it misbehave, as other drivers and GPUs do.
 *
 * It belongs at the bottom of the chain, so that the agent and the validation layer both see the
 * same faulty device. It serves one instance and one device at a time, from any thread. Each
 * variable in the environment turns on one fault:
 *
 *   DRT_FAULT_VALID_BITS=N     timestamps have N bits, and wrap soon after the device is made
 *   DRT_FAULT_PERIOD_NS=X      with that, one tick takes X ns
 *   DRT_FAULT_SKEW_MS=N        calibration reports the GPU's clock N ms off
 *   DRT_FAULT_VENDOR=ID        the vendor id
 *   DRT_FAULT_DEVICE_TYPE=N    the VkPhysicalDeviceType
 *   DRT_FAULT_API_MINOR=N      the device has Vulkan 1.N
 *   DRT_FAULT_HIDE=NAME,...    device extensions whose names end so are absent
 *   DRT_FAULT_MAX_EXTENSIONS=N a device with more extensions cannot be made
 *   DRT_FAULT_QUERY_POOLS=N    query pools after the first N cannot be made
 *   DRT_FAULT_QUEUES=1         a driver with one queue gains a compute and a transfer family
 *   DRT_FAULT_COUNTERS=HOW     the device has hardware counters: see performance.h
 *   DRT_FAULT_DISPLAY_MS=N     it has VK_KHR_present_wait, and shows an image after N ms
 *   DRT_FAULT_PREEMPTED_MS=N   a thread stops for N ms before it reads a semaphore's value, and
 *                              for twice that after it signals one
 *
 * A program loses the device through the extension in tests/workloads/extensions.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan.h>

#define FAULT_INSTANCE_COMMANDS(X)                                                                 \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceQueueFamilyProperties)                                                      \
    X(GetPhysicalDeviceSurfaceSupportKHR)
#define FAULT_PROMOTED_INSTANCE_COMMANDS(X)                                                        \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties2)
#define FAULT_DEVICE_COMMANDS(X)                                                                   \
    X(BeginCommandBuffer)                                                                          \
    X(BindBufferMemory)                                                                            \
    X(CmdCopyQueryPoolResults)                                                                     \
    X(CreateCommandPool)                                                                           \
    X(CreateQueryPool)                                                                             \
    X(CreateSwapchainKHR)                                                                          \
    X(DestroySwapchainKHR)                                                                         \
    X(DeviceWaitIdle)                                                                              \
    X(GetCalibratedTimestampsEXT)                                                                  \
    X(GetDeviceQueue)                                                                              \
    X(GetDeviceQueue2)                                                                             \
    X(GetFenceStatus)                                                                              \
    X(GetQueryPoolResults)                                                                         \
    X(MapMemory)                                                                                   \
    X(QueuePresentKHR)                                                                             \
    X(QueueSubmit)                                                                                 \
    X(QueueWaitIdle)                                                                               \
    X(WaitForFences)
#define FAULT_PROMOTED_DEVICE_COMMANDS(X)                                                          \
    X(GetSemaphoreCounterValue)                                                                    \
    X(QueueSubmit2)                                                                                \
    X(SignalSemaphore)                                                                             \
    X(WaitSemaphores)
#define FAULT_COMMANDS(X)                                                                          \
    FAULT_INSTANCE_COMMANDS(X)                                                                     \
    FAULT_PROMOTED_INSTANCE_COMMANDS(X) FAULT_DEVICE_COMMANDS(X) FAULT_PROMOTED_DEVICE_COMMANDS(X)

#define FAULT_MEMBER(name) PFN_vk##name name;
typedef struct {
    FAULT_COMMANDS(FAULT_MEMBER)
} FaultDriver;
extern FaultDriver driver;

#define FAULT_PROTOTYPE(name) __typeof__(*(PFN_vk##name)0) fault_##name;
FAULT_COMMANDS(FAULT_PROTOTYPE)

/* The value of a variable above. */
double fault_number(const char *variable, double otherwise);

/* properties.c */
bool fault_adds_queues(VkPhysicalDevice gpu);
bool fault_is_hidden(const char *extension);

/* display.c */
bool fault_has_display(void);
void fault_display_set_features(const void *chain, bool is_device);
/* Takes the ids, and leaves what the driver may see. */
void fault_display_present(VkPresentInfoKHR *info);
VkResult fault_wait_for_present(VkDevice device, VkSwapchainKHR handle, uint64_t id,
                                uint64_t timeout_ns);

/* queues.c */
void fault_queues_start(VkDevice device, bool added);
void fault_lose_device(VkDevice device);
bool fault_is_lost(void);

/* clock.c. The driver copies its own timestamps into mapped memory. While the clock is changed,
 * each submit is therefore waited for, and the copies that it made are then rewritten. */
void fault_clock_start(VkPhysicalDevice gpu);
bool fault_clock_is_changed(void);
void fault_clock_rewrite_copies(VkCommandBuffer commands);
