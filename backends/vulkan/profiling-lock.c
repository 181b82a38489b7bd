#include "backends/vulkan/profiling-lock.h"

#include "backends/vulkan/device.h"

bool drt_vk_hold_profiling_lock(DrtVkDevice *device)
{
    VkAcquireProfilingLockInfoKHR info = {VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    pthread_mutex_lock(&device->profiling.lock);
    bool is_first = !device->profiling.holders;
    bool is_held = !is_first || !device->vk.AcquireProfilingLockKHR(device->handle, &info);
    device->profiling.holders += is_held;
    pthread_mutex_unlock(&device->profiling.lock);

    if (!is_held)
        drt_stream_note_incident(
            &device->stream,
            "Hardware counters are missing: the driver would not give its "
            "profiling lock. Close other profilers, and tools that hold the GPU's clocks.");
    else if (is_first && device->physical.driver.driverID == VK_DRIVER_ID_MESA_RADV)
        drt_stream_note(&device->stream,
                        "RADV sets the GPU's clocks to a fixed level while its hardware "
                        "counters are collected, so times differ from those of a plain run.");
    return is_held;
}

void drt_vk_release_profiling_lock(DrtVkDevice *device)
{
    pthread_mutex_lock(&device->profiling.lock);
    if (!--device->profiling.holders)
        device->vk.ReleaseProfilingLockKHR(device->handle);
    pthread_mutex_unlock(&device->profiling.lock);
}

void drt_vk_keep_profiling_lock(DrtVkDevice *device)
{
    if (atomic_exchange(&device->profiling.is_kept, true))
        drt_vk_release_profiling_lock(device);
}

void drt_vk_stop_keeping_profiling_lock(DrtVkDevice *device)
{
    if (device->profiling.is_kept && atomic_exchange(&device->profiling.is_kept, false))
        drt_vk_release_profiling_lock(device);
}
