/* Debug labels and object names, from VK_EXT_debug_utils and the older VK_EXT_debug_marker.
 *
 * The loader may reach the first even on a device that is not profiled, and nothing below the
 * agent need implement it. */
#include "backends/vulkan/pipelines.h"
#include "backends/vulkan/queue.h"

static void set_name(DrtVkDevice *device, VkObjectType type, uint64_t handle, const char *name)
{
    if (!device->is_profiled || !handle)
        return;
    drt_vk_name_resource(device, type, handle, name);
    switch ((int)type) {
    case VK_OBJECT_TYPE_PIPELINE:
        drt_vk_name_pipeline(device, (VkPipeline)handle, name);
        break;
    /* Those that are shown, and whose end the agent sees. */
    case VK_OBJECT_TYPE_QUEUE:
    case VK_OBJECT_TYPE_COMMAND_BUFFER:
    case VK_OBJECT_TYPE_BUFFER:
    case VK_OBJECT_TYPE_IMAGE:
    case VK_OBJECT_TYPE_RENDER_PASS:
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR:
    case VK_OBJECT_TYPE_SHADER_MODULE:
    case VK_OBJECT_TYPE_SHADER_EXT:
        drt_stream_set_name(&device->stream, drt_vk_object(type, handle), name);
        break;
    }
}

VkResult drt_vk_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                           const VkDebugUtilsObjectNameInfoEXT *info)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    set_name(device, info->objectType, info->objectHandle, info->pObjectName);
    return device->vk.SetDebugUtilsObjectNameEXT
               ? device->vk.SetDebugUtilsObjectNameEXT(handle, info)
               : VK_SUCCESS;
}

/* The two enumerations agree on the types that are named. */
VkResult drt_vk_DebugMarkerSetObjectNameEXT(VkDevice handle,
                                            const VkDebugMarkerObjectNameInfoEXT *info)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    set_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->vk.DebugMarkerSetObjectNameEXT(handle, info);
}

static const DrtVkDeviceTable *begin_label(VkCommandBuffer handle, const char *text)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    if (buffer->recording)
        drt_recording_begin_label(&buffer->recording->base, text, false);
    return &buffer->device->vk;
}

static const DrtVkDeviceTable *end_label(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    if (buffer->recording)
        drt_recording_end_label(&buffer->recording->base, false);
    return &buffer->device->vk;
}

static const DrtVkDeviceTable *insert_label(VkCommandBuffer handle, const char *text)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    if (buffer->recording)
        drt_recording_insert_label(&buffer->recording->base, text);
    return &buffer->device->vk;
}

void drt_vk_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    const DrtVkDeviceTable *vk = begin_label(handle, label->pLabelName);
    if (vk->CmdBeginDebugUtilsLabelEXT)
        vk->CmdBeginDebugUtilsLabelEXT(handle, label);
}

void drt_vk_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    const DrtVkDeviceTable *vk = end_label(handle);
    if (vk->CmdEndDebugUtilsLabelEXT)
        vk->CmdEndDebugUtilsLabelEXT(handle);
}

void drt_vk_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    const DrtVkDeviceTable *vk = insert_label(handle, label->pLabelName);
    if (vk->CmdInsertDebugUtilsLabelEXT)
        vk->CmdInsertDebugUtilsLabelEXT(handle, label);
}

void drt_vk_CmdDebugMarkerBeginEXT(VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
    begin_label(handle, marker->pMarkerName)->CmdDebugMarkerBeginEXT(handle, marker);
}

void drt_vk_CmdDebugMarkerEndEXT(VkCommandBuffer handle)
{
    end_label(handle)->CmdDebugMarkerEndEXT(handle);
}

void drt_vk_CmdDebugMarkerInsertEXT(VkCommandBuffer handle,
                                    const VkDebugMarkerMarkerInfoEXT *marker)
{
    insert_label(handle, marker->pMarkerName)->CmdDebugMarkerInsertEXT(handle, marker);
}

void drt_vk_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkQueue *queue = drt_vk_find_queue(device, handle);
    if (queue)
        drt_vk_queue_push_label(queue, label->pLabelName);
    if (device->vk.QueueBeginDebugUtilsLabelEXT)
        device->vk.QueueBeginDebugUtilsLabelEXT(handle, label);
}

void drt_vk_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkQueue *queue = drt_vk_find_queue(device, handle);
    if (queue)
        drt_vk_queue_pop_label(queue);
    if (device->vk.QueueEndDebugUtilsLabelEXT)
        device->vk.QueueEndDebugUtilsLabelEXT(handle);
}
