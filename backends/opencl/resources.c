#include "backends/opencl/resources.h"

#include "engine/agent/text.h"

#include <stdio.h>

#define NAMED(prefix, word)                                                                        \
    {                                                                                              \
        prefix##word, #word                                                                        \
    }

typedef struct {
    cl_bitfield value;
    const char *word;
} Name;

typedef struct {
    DrtClDevice *device;
    uint64_t id;
    uint64_t allocation; /* 0 if it lies in another's */
    uint64_t size_bytes;
    uint32_t heap;
} Resource;

static const Name flag_names[] = {
    NAMED(CL_MEM_, READ_WRITE),      NAMED(CL_MEM_, WRITE_ONLY),
    NAMED(CL_MEM_, READ_ONLY),       NAMED(CL_MEM_, USE_HOST_PTR),
    NAMED(CL_MEM_, ALLOC_HOST_PTR),  NAMED(CL_MEM_, COPY_HOST_PTR),
    NAMED(CL_MEM_, HOST_WRITE_ONLY), NAMED(CL_MEM_, HOST_READ_ONLY),
    NAMED(CL_MEM_, HOST_NO_ACCESS),  NAMED(CL_MEM_, SVM_FINE_GRAIN_BUFFER),
    NAMED(CL_MEM_, SVM_ATOMICS),
};

static const Name format_names[] = {
    NAMED(CL_, R),
    NAMED(CL_, A),
    NAMED(CL_, RG),
    NAMED(CL_, RA),
    NAMED(CL_, RGB),
    NAMED(CL_, RGBA),
    NAMED(CL_, BGRA),
    NAMED(CL_, ARGB),
    NAMED(CL_, ABGR),
    NAMED(CL_, INTENSITY),
    NAMED(CL_, LUMINANCE),
    NAMED(CL_, Rx),
    NAMED(CL_, RGx),
    NAMED(CL_, RGBx),
    NAMED(CL_, DEPTH),
    NAMED(CL_, sRGB),
    NAMED(CL_, sRGBx),
    NAMED(CL_, sRGBA),
    NAMED(CL_, sBGRA),
    NAMED(CL_, SNORM_INT8),
    NAMED(CL_, SNORM_INT16),
    NAMED(CL_, UNORM_INT8),
    NAMED(CL_, UNORM_INT16),
    NAMED(CL_, UNORM_SHORT_565),
    NAMED(CL_, UNORM_SHORT_555),
    NAMED(CL_, UNORM_INT_101010),
    NAMED(CL_, UNORM_INT_101010_2),
    NAMED(CL_, SIGNED_INT8),
    NAMED(CL_, SIGNED_INT16),
    NAMED(CL_, SIGNED_INT32),
    NAMED(CL_, UNSIGNED_INT8),
    NAMED(CL_, UNSIGNED_INT16),
    NAMED(CL_, UNSIGNED_INT32),
    NAMED(CL_, HALF_FLOAT),
    NAMED(CL_, FLOAT),
};

static _Thread_local unsigned destroyed_count;

static void append_format_word(char *text, size_t text_bytes, cl_uint value)
{
    char number[16];
    snprintf(number, sizeof number, "0x%x", value);
    const char *word = value ? number : "";
    for (size_t i = 0; i < DRT_COUNT(format_names); i++)
        word = format_names[i].value == value ? format_names[i].word : word;
    drt_text_append(text, text_bytes, " ", word);
}

/* `sort` is a word to go before its flags, or empty. */
static uint32_t get_type(DrtInventory *inventory, const char *sort, cl_mem_flags flags,
                         cl_image_format format)
{
    uint64_t key =
        drt_hash_bytes(drt_hash_bytes(flags, sort, strlen(sort)), &format, sizeof format);
    uint32_t type = drt_inventory_find_type(inventory, key | 1);
    if (type)
        return type;
    char usage[256] = "", words[64] = "";
    drt_text_append(usage, sizeof usage, "", sort);
    for (size_t i = 0; i < DRT_COUNT(flag_names); i++)
        drt_text_append(usage, sizeof usage, " | ",
                        flags & flag_names[i].value ? flag_names[i].word : "");
    append_format_word(words, sizeof words, format.image_channel_order);
    append_format_word(words, sizeof words, format.image_channel_data_type);
    return drt_inventory_add_type(inventory, key | 1, usage, words);
}

/* Completes the row. `parent` may be NULL. */
static Resource add_resource(DrtClDevice *device, DrtResourceKind kind, uint32_t type, DrtRow *row,
                             bool is_on_host, const Resource *parent, uint64_t offset_bytes)
{
    DrtInventory *inventory = &device->inventory;
    Resource resource = {device, .size_bytes = row->cells[DRT_RESOURCE_SIZE].number};
    if (parent) {
        resource.heap = parent->heap;
    } else {
        resource.heap = is_on_host && inventory->heap_count > DRT_CL_HOST_HEAP ? DRT_CL_HOST_HEAP
                                                                               : DRT_CL_DEVICE_HEAP;
        DrtRow allocation = {DRT_TABLE_RESOURCES};
        drt_row_set(&allocation, DRT_RESOURCE_SIZE, (int64_t)resource.size_bytes);
        drt_row_set(&allocation, DRT_RESOURCE_HEAP, resource.heap);
        resource.allocation =
            drt_inventory_add(inventory, DRT_RESOURCE_ALLOCATION, type, &allocation);
        drt_inventory_charge(inventory, resource.heap, (int64_t)resource.size_bytes);
    }
    drt_row_set(row, DRT_RESOURCE_HEAP, resource.heap);
    drt_row_set(row, DRT_RESOURCE_PARENT, (int64_t)(parent ? parent->id : resource.allocation));
    drt_row_set(row, DRT_RESOURCE_OFFSET, (int64_t)offset_bytes);
    resource.id = drt_inventory_add(inventory, kind, type, row);
    return resource;
}

static bool remove_resource(const void *key)
{
    Resource *resource = drt_map_remove_pointer(&drt_cl_objects.memories, (uintptr_t)key);
    if (!resource)
        return false;
    DrtInventory *inventory = &resource->device->inventory;
    drt_inventory_remove(inventory, resource->id);
    drt_inventory_remove(inventory, resource->allocation);
    if (resource->allocation)
        drt_inventory_charge(inventory, resource->heap, -(int64_t)resource->size_bytes);
    free(resource);
    return true;
}

static void CL_CALLBACK on_destroyed(cl_mem handle, void *data)
{
    destroyed_count += remove_resource(handle);
}

static cl_image_format describe_image(cl_mem handle, DrtRow *row)
{
    static const struct {
        cl_image_info name;
        unsigned column;
    } sizes[] = {{CL_IMAGE_WIDTH, DRT_RESOURCE_WIDTH},
                 {CL_IMAGE_HEIGHT, DRT_RESOURCE_HEIGHT},
                 {CL_IMAGE_DEPTH, DRT_RESOURCE_DEPTH},
                 {CL_IMAGE_ARRAY_SIZE, DRT_RESOURCE_LAYERS}};
    for (size_t i = 0; i < DRT_COUNT(sizes); i++) {
        size_t size = 0;
        (void)DRT_CL_GET(clGetImageInfo, &size, handle, sizes[i].name);
        drt_row_set(row, sizes[i].column, (int64_t)DRT_MAX(size, 1));
    }
    drt_row_set(row, DRT_RESOURCE_LEVELS, 1);
    drt_row_set(row, DRT_RESOURCE_SAMPLES, 1);
    cl_image_format format = {0};
    (void)DRT_CL_GET(clGetImageInfo, &format, handle, CL_IMAGE_FORMAT);
    return format;
}

cl_mem drt_cl_add_memory(cl_context context, cl_mem handle)
{
    cl_mem_object_type sort;
    cl_mem_flags flags;
    size_t size_bytes, offset_bytes = 0;
    cl_mem parent = NULL;
    const DrtClDevices *devices = drt_cl_get_context_devices(context);
    if (!handle || !devices->count || !DRT_CL_GET(clGetMemObjectInfo, &sort, handle, CL_MEM_TYPE) ||
        !DRT_CL_GET(clGetMemObjectInfo, &flags, handle, CL_MEM_FLAGS) ||
        !DRT_CL_GET(clGetMemObjectInfo, &size_bytes, handle, CL_MEM_SIZE) ||
        drt_cl_next.clSetMemObjectDestructorCallback(handle, on_destroyed, NULL) != CL_SUCCESS)
        return handle;
    (void)DRT_CL_GET(clGetMemObjectInfo, &parent, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
    (void)DRT_CL_GET(clGetMemObjectInfo, &offset_bytes, handle, CL_MEM_OFFSET);

    DrtRow row = {DRT_TABLE_RESOURCES};
    drt_row_set(&row, DRT_RESOURCE_SIZE, (int64_t)size_bytes);
    bool is_image = sort != CL_MEM_OBJECT_BUFFER && sort != CL_MEM_OBJECT_PIPE;
    cl_image_format format = is_image ? describe_image(handle, &row) : (cl_image_format){0};
    DrtClDevice *device = devices->at[0];
    uint32_t type =
        get_type(&device->inventory, sort == CL_MEM_OBJECT_PIPE ? "PIPE" : "", flags, format);
    Resource resource = add_resource(device, is_image ? DRT_RESOURCE_IMAGE : DRT_RESOURCE_BUFFER,
                                     type, &row, flags & CL_MEM_ALLOC_HOST_PTR,
                                     drt_cl_find(&drt_cl_objects.memories, parent), offset_bytes);
    drt_map_set_copy(&drt_cl_objects.memories, (uintptr_t)handle, &resource, sizeof resource);
    return handle;
}

void *drt_cl_add_svm(cl_context context, void *pointer, cl_svm_mem_flags flags, size_t size_bytes)
{
    const DrtClDevices *devices = drt_cl_get_context_devices(context);
    if (!pointer || !devices->count)
        return pointer;
    remove_resource(pointer);
    DrtRow row = {DRT_TABLE_RESOURCES};
    drt_row_set(&row, DRT_RESOURCE_SIZE, (int64_t)size_bytes);
    uint32_t type = get_type(&devices->at[0]->inventory, "SVM", flags, (cl_image_format){0});
    Resource resource = add_resource(devices->at[0], DRT_RESOURCE_BUFFER, type, &row,
                                     flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, NULL, 0);
    drt_map_set_copy(&drt_cl_objects.memories, (uintptr_t)pointer, &resource, sizeof resource);
    return pointer;
}

void drt_cl_remove_svm(const void *pointer)
{
    remove_resource(pointer);
}

DrtClDevice *drt_cl_find_memory_device(cl_mem handle)
{
    const Resource *resource = drt_cl_find(&drt_cl_objects.memories, handle);
    return resource ? resource->device : NULL;
}

unsigned drt_cl_count_destroyed(void)
{
    return destroyed_count;
}
