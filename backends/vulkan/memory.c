#include "backends/vulkan/memory.h"

#include "backends/vulkan/buffers.h"
#include "backends/vulkan/chain.h"
#include "backends/vulkan/indirect.h"
#include "backends/vulkan/text.h"

#include <inttypes.h>

#define SLOW_CALL_NS 20000

typedef struct {
    uint64_t id;
    VkDeviceSize size_bytes;
    uint32_t heap;
} Allocation;

void drt_vk_init_resources(DrtVkDevice *device)
{
    device->resources = (DrtVkResources){
        .has_budget =
            drt_vk_physical_offers(&device->physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME),
        .allocations = DRT_MAP_INIT,
        .buffers = DRT_MAP_INIT,
        .structures = DRT_MAP_INIT,
        .images = DRT_MAP_INIT,
        .views = DRT_MAP_INIT,
    };
    drt_inventory_init(&device->resources.inventory, &device->stream);
}

void drt_vk_finish_resources(DrtVkDevice *device)
{
    DrtVkResources *resources = &device->resources;
    drt_map_finish(&resources->allocations, free);
    drt_map_finish(&resources->buffers, NULL);
    drt_map_finish(&resources->structures, NULL);
    drt_map_finish(&resources->images, free);
    drt_map_finish(&resources->views, free);
    drt_inventory_finish(&resources->inventory);
}

void drt_vk_list_heaps(DrtVkDevice *device)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->memory;
    for (uint32_t heap = 0; heap < memory->memoryHeapCount; heap++) {
        unsigned flags = 0;
        for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
            if (memory->memoryTypes[i].heapIndex == heap &&
                memory->memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
                flags = DRT_HEAP_MAPPABLE;
        }
        if (memory->memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            flags |= DRT_HEAP_ON_DEVICE;
        drt_inventory_add_heap(&device->resources.inventory, memory->memoryHeaps[heap].size, flags);
    }
}

/* The query is the physical device's, so the extension need only be offered, not enabled. */
void drt_vk_sample_heaps(DrtStream *stream, int64_t now_ns)
{
    DrtVkDevice *device = (DrtVkDevice *)stream;
    if (!drt_inventory_is_due(&device->resources.inventory, now_ns))
        return;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT driver = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 query = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &driver};
    if (device->resources.has_budget)
        device->physical.instance->vk.GetPhysicalDeviceMemoryProperties2(device->physical.handle,
                                                                         &query);
    DrtBudget budgets[DRT_MAX_HEAPS];
    for (size_t i = 0; i < DRT_MAX_HEAPS; i++)
        budgets[i] = (DrtBudget){driver.heapUsage[i], driver.heapBudget[i]};
    drt_inventory_sample(&device->resources.inventory, now_ns, budgets);
}

uint32_t drt_vk_get_resource_type(DrtVkDevice *device, const DrtVkName *names, uint64_t usage,
                                  VkFormat format, const char *remark)
{
    DrtInventory *inventory = &device->resources.inventory;
    uint64_t key = drt_hash_add(drt_hash_add(0, (uintptr_t)names), (uintptr_t)remark);
    key = drt_hash_add(drt_hash_add(key, usage), format);
    uint32_t type = drt_inventory_find_type(inventory, key);
    if (type)
        return type;
    char usage_text[1024] = "";
    char format_text[64] = "";
    drt_vk_append_bits(usage_text, sizeof usage_text, names, usage);
    drt_text_append(usage_text, sizeof usage_text, ", ", remark);
    if (format)
        drt_vk_append_format(format_text, sizeof format_text, format);
    return drt_inventory_add_type(inventory, key, usage_text, format_text);
}

void drt_vk_end_slow_span(DrtVkDevice *device, int64_t start_ns, uint8_t command)
{
    if (start_ns && drt_now_ns() - start_ns >= SLOW_CALL_NS)
        drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_ALLOCATE, command, 0);
}

static uint32_t to_kib(VkDeviceSize size_bytes)
{
    return DRT_MIN(size_bytes / 1024 + (size_bytes % 1024 > 0), UINT32_MAX);
}

static const char *describe_origin(const void *chain)
{
    const VkImportMemoryFdInfoKHR *file =
        drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    const VkImportMemoryHostPointerInfoEXT *pointer =
        drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    const VkMemoryDedicatedAllocateInfo *dedicated =
        drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    if ((file && file->handleType) || (pointer && pointer->handleType))
        return "imported";
    return dedicated && (dedicated->image || dedicated->buffer) ? "dedicated" : "";
}

static void add_allocation(DrtVkDevice *device, VkDeviceMemory memory,
                           const VkMemoryAllocateInfo *info, VkMemoryType type)
{
    DrtVkResources *resources = &device->resources;
    Allocation *allocation =
        drt_map_set_copy(&resources->allocations, (uint64_t)memory,
                         &(Allocation){.size_bytes = info->allocationSize, .heap = type.heapIndex},
                         sizeof(Allocation));
    if (!allocation)
        return;
    DrtRow row = {DRT_TABLE_RESOURCES};
    drt_row_set(&row, DRT_RESOURCE_SIZE, (int64_t)info->allocationSize);
    drt_row_set(&row, DRT_RESOURCE_HEAP, type.heapIndex);
    drt_inventory_charge(&resources->inventory, type.heapIndex, (int64_t)info->allocationSize);
    allocation->id = drt_inventory_add(&resources->inventory, DRT_RESOURCE_ALLOCATION,
                                       drt_vk_get_resource_type(device, drt_vk_memory_flag_names,
                                                                type.propertyFlags, 0,
                                                                describe_origin(info->pNext)),
                                       &row);
}

VkResult drt_vk_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.AllocateMemory(handle, info, allocator, memory);
    VkMemoryType type = device->memory.memoryTypes[info->memoryTypeIndex % VK_MAX_MEMORY_TYPES];
    if (result == VK_SUCCESS)
        add_allocation(device, *memory, info, type);
    else if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        drt_stream_note_incident(&device->stream,
                                 "The driver refused the program an allocation from heap %u: "
                                 "VK_ERROR_OUT_OF_DEVICE_MEMORY.",
                                 type.heapIndex);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_ALLOCATE, DRT_VK_AllocateMemory,
                        to_kib(info->allocationSize));
    return result;
}

void drt_vk_FreeMemory(VkDevice handle, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkResources *resources = &device->resources;
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    Allocation *allocation = drt_map_remove_pointer(&resources->allocations, (uint64_t)memory);
    device->vk.FreeMemory(handle, memory, allocator);
    if (!allocation)
        return;
    drt_inventory_charge(&resources->inventory, allocation->heap, -(int64_t)allocation->size_bytes);
    drt_inventory_remove(&resources->inventory, allocation->id);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_ALLOCATE, DRT_VK_FreeMemory,
                        to_kib(allocation->size_bytes));
    free(allocation);
}

void drt_vk_bind_resource(DrtVkDevice *device, uint64_t id, VkDeviceMemory memory,
                          VkDeviceSize offset_bytes)
{
    const Allocation *allocation =
        drt_map_get_pointer(&device->resources.allocations, (uint64_t)memory);
    if (allocation)
        drt_inventory_bind(&device->resources.inventory, id, allocation->id, offset_bytes,
                           allocation->heap);
}

/* Returns its id, or 0. */
static uint64_t add_sized(DrtVkDevice *device, DrtMap *map, uint64_t handle, DrtResourceKind kind,
                          uint32_t type, VkDeviceSize size_bytes)
{
    DrtRow row = {DRT_TABLE_RESOURCES};
    drt_row_set(&row, DRT_RESOURCE_SIZE, (int64_t)size_bytes);
    uint64_t id = drt_inventory_add(&device->resources.inventory, kind, type, &row);
    if (!id || drt_map_set(map, handle, id))
        return id;
    /* Its end would not be seen, and it must not pass for a leak. */
    drt_inventory_remove(&device->resources.inventory, id);
    return 0;
}

static void remove_sized(DrtVkDevice *device, DrtMap *map, VkObjectType type, uint64_t handle)
{
    drt_inventory_remove(&device->resources.inventory, drt_map_remove(map, handle));
    drt_stream_set_name(&device->stream, drt_vk_object(type, handle), NULL);
}

VkResult drt_vk_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkScratch scratch = {0};
    VkBufferCreateInfo passed = *info;
    bool is_indirect = drt_vk_allow_fetching(device, &passed, &scratch);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.CreateBuffer(handle, &passed, allocator, buffer);
    drt_vk_scratch_finish(&scratch);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_CreateBuffer);
    if (result != VK_SUCCESS)
        return result;
    if (is_indirect)
        drt_map_set(&device->indirect_buffers, (uint64_t)*buffer, info->size);
    const VkBufferUsageFlags2CreateInfoKHR *wide =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    uint32_t type = drt_vk_get_resource_type(
        device, drt_vk_buffer_usage_names, wide ? wide->usage : info->usage, 0,
        info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT ? "sparse" : "");
    add_sized(device, &device->resources.buffers, (uint64_t)*buffer, DRT_RESOURCE_BUFFER, type,
              info->size);
    return result;
}

void drt_vk_DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    remove_sized(device, &device->resources.buffers, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer);
    drt_map_remove(&device->indirect_buffers, (uint64_t)buffer);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    device->vk.DestroyBuffer(handle, buffer, allocator);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_DestroyBuffer);
}

static uint64_t get_buffer_id(DrtVkDevice *device, VkBuffer buffer)
{
    return drt_map_get(&device->resources.buffers, (uint64_t)buffer);
}

VkResult drt_vk_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset_bytes)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.BindBufferMemory(handle, buffer, memory, offset_bytes);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_BindBufferMemory);
    if (result == VK_SUCCESS)
        drt_vk_bind_resource(device, get_buffer_id(device, buffer), memory, offset_bytes);
    return result;
}

VkResult drt_vk_BindBufferMemory2(VkDevice handle, uint32_t count,
                                  const VkBindBufferMemoryInfo *infos)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.BindBufferMemory2(handle, count, infos);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_BindBufferMemory2);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        drt_vk_bind_resource(device, get_buffer_id(device, infos[i].buffer), infos[i].memory,
                             infos[i].memoryOffset);
    return result;
}

VkResult drt_vk_CreateAccelerationStructureKHR(VkDevice handle,
                                               const VkAccelerationStructureCreateInfoKHR *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkAccelerationStructureKHR *structure)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateAccelerationStructureKHR(handle, info, allocator, structure);
    if (result != VK_SUCCESS)
        return result;
    const char *level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR ? "TOP_LEVEL"
                        : info->type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR
                            ? "BOTTOM_LEVEL"
                            : "GENERIC";
    uint64_t id = add_sized(device, &device->resources.structures, (uint64_t)*structure,
                            DRT_RESOURCE_STRUCTURE,
                            drt_vk_get_resource_type(device, NULL, 0, 0, level), info->size);
    uint64_t buffer = get_buffer_id(device, info->buffer);
    if (buffer)
        drt_inventory_bind(&device->resources.inventory, id, buffer, info->offset, DRT_MAX_HEAPS);
    return result;
}

void drt_vk_DestroyAccelerationStructureKHR(VkDevice handle, VkAccelerationStructureKHR structure,
                                            const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    remove_sized(device, &device->resources.structures, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR,
                 (uint64_t)structure);
    device->vk.DestroyAccelerationStructureKHR(handle, structure, allocator);
}

void drt_vk_name_resource(DrtVkDevice *device, VkObjectType type, uint64_t handle, const char *name)
{
    DrtVkResources *resources = &device->resources;
    uint64_t id = 0;
    if (type == VK_OBJECT_TYPE_DEVICE_MEMORY) {
        const Allocation *allocation = drt_map_get_pointer(&resources->allocations, handle);
        id = allocation ? allocation->id : 0;
    } else if (type == VK_OBJECT_TYPE_BUFFER) {
        id = drt_map_get(&resources->buffers, handle);
    } else if (type == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR) {
        id = drt_map_get(&resources->structures, handle);
    } else if (type == VK_OBJECT_TYPE_IMAGE || type == VK_OBJECT_TYPE_IMAGE_VIEW) {
        drt_vk_name_image(device, type, handle, name);
    }
    drt_inventory_name(&resources->inventory, id, name);
}
