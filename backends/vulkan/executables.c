#include "backends/vulkan/executables.h"

#include <inttypes.h>

typedef struct {
    DrtVkDevice *device;
    DrtVkPipeline *pipeline;
    VkPipelineExecutableInfoKHR info;
} Executable;

void drt_vk_choose_capture(DrtVkDevice *device)
{
    DrtShaders wanted = device->stream.settings[DRT_SETTING_SHADERS];
    if (wanted < DRT_SHADERS_STATISTICS)
        return;
    if (!device->features.has_executables) {
        drt_stream_note(&device->stream, "There are no statistics or listings of shaders: the "
                                         "driver lacks VK_KHR_pipeline_executable_properties.");
        return;
    }
    device->capture_flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (wanted == DRT_SHADERS_ISA) {
        device->capture_flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
        drt_stream_note(
            &device->stream,
            "The driver was asked for its listings of shaders, for which it may compile what it "
            "has in a cache. Compile times, and hitches from them, may not be the program's own.");
    } else {
        drt_stream_note(
            &device->stream,
            "The driver was asked for its statistics of shaders, for which it may compile what it "
            "has in a cache. Compile times, and hitches from them, may not be the program's own.");
    }
}

/* An array of structures of one type, for the driver to fill in; or NULL. */
static void *new_structures(uint32_t count, size_t size_bytes, VkStructureType type)
{
    char *items = count ? calloc(count, size_bytes) : NULL;
    for (uint32_t i = 0; items && i < count; i++)
        memcpy(items + i * size_bytes, &type, sizeof type);
    return items;
}

static void put_row(const Executable *self, const DrtRow *row, size_t size_bytes)
{
    DrtVkDevice *device = self->device;
    if (drt_shelf_reserve(&device->shelf, &device->stream, size_bytes)) {
        self->pipeline->kept_bytes += size_bytes;
        drt_stream_keep_row(&device->stream, row);
    } else {
        drt_stream_send_row(&device->stream, row);
    }
}

static void add_statistic(DrtLines *text, const VkPipelineExecutableStatisticKHR *statistic)
{
    drt_lines_add_field(text, statistic->name, '\t');
    if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR)
        drt_lines_put(text, statistic->value.b32 ? "true" : "false");
    else if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR)
        drt_lines_print(text, "%" PRId64, statistic->value.i64);
    else if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
        drt_lines_print(text, "%" PRIu64, statistic->value.u64);
    else
        drt_lines_add_real(text, statistic->value.f64);
    drt_lines_put(text, "\t");
    drt_lines_add_field(text, statistic->description, '\n');
}

/* NVIDIA's 580 gives 2^36 bytes for shaders that use none. */
static bool is_nonsense(const DrtVkDevice *device,
                        const VkPipelineExecutableStatisticKHR *statistic)
{
    return device->physical.driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY &&
           !strcmp(statistic->name, "Local Memory Size") && statistic->value.u64 > UINT32_MAX;
}

static DrtLines read_statistics(const Executable *self)
{
    const DrtVkDevice *device = self->device;
    PFN_vkGetPipelineExecutableStatisticsKHR get = device->vk.GetPipelineExecutableStatisticsKHR;
    DrtLines text = {0};
    uint32_t count = 0;
    if (get(device->handle, &self->info, &count, NULL) < 0)
        return text;
    VkPipelineExecutableStatisticKHR *items =
        new_structures(count, sizeof *items, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR);
    if (items && get(device->handle, &self->info, &count, items) >= 0) {
        for (uint32_t i = 0; i < count; i++) {
            if (!is_nonsense(device, &items[i]))
                add_statistic(&text, &items[i]);
        }
    }
    free(items);
    return text;
}

static int64_t get_id(const DrtVkPipeline *pipeline, uint32_t executable)
{
    return DRT_PART_ID(pipeline->message.id, executable);
}

static void send_listing(const Executable *self, uint32_t index,
                         const VkPipelineExecutableInternalRepresentationKHR *listing)
{
    size_t size_bytes =
        listing->pData && listing->isText
            ? strnlen(listing->pData, DRT_MIN(listing->dataSize, DRT_MAX_CELL_BYTES))
            : 0;
    if (!size_bytes)
        return;
    DrtRow row = {DRT_TABLE_LISTINGS,
                  DRT_PART_ID(get_id(self->pipeline, self->info.executableIndex), index)};
    drt_row_set_text(&row, DRT_LISTING_NAME, listing->name);
    drt_row_set_text(&row, DRT_LISTING_DESCRIPTION, listing->description);
    drt_row_set_blob(&row, DRT_LISTING_TEXT, listing->pData, (int64_t)size_bytes);
    put_row(self, &row, size_bytes);
    self->pipeline->listing_count = DRT_MAX(self->pipeline->listing_count, index + 1);
}

/* One call counts them, one measures them, and one fills them in. */
static void send_listings(const Executable *self)
{
    const DrtVkDevice *device = self->device;
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
        device->vk.GetPipelineExecutableInternalRepresentationsKHR;
    uint32_t count = 0;
    if (get(device->handle, &self->info, &count, NULL) < 0)
        return;
    count = DRT_MIN(count, DRT_MAX_PARTS);
    VkPipelineExecutableInternalRepresentationKHR *items = new_structures(
        count, sizeof *items, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR);
    if (items && get(device->handle, &self->info, &count, items) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            items[i].pData = items[i].dataSize ? calloc(1, items[i].dataSize) : NULL;
        uint32_t filled = count;
        if (get(device->handle, &self->info, &filled, items) < 0)
            filled = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (i < filled)
                send_listing(self, i, &items[i]);
            free(items[i].pData);
        }
    }
    free(items);
}

static void send_executable(const Executable *self,
                            const VkPipelineExecutablePropertiesKHR *properties)
{
    DrtLines statistics = read_statistics(self);
    DrtRow row = {DRT_TABLE_EXECUTABLES, get_id(self->pipeline, self->info.executableIndex)};
    drt_row_set_text(&row, DRT_EXECUTABLE_NAME, properties->name);
    drt_row_set_text(&row, DRT_EXECUTABLE_DESCRIPTION, properties->description);
    if (properties->subgroupSize)
        drt_row_set(&row, DRT_EXECUTABLE_SUBGROUP_SIZE, properties->subgroupSize);
    drt_row_set_lines(&row, DRT_EXECUTABLE_STATISTICS, &statistics);
    put_row(self, &row, statistics.bytes.count);
    drt_array_finish(&statistics.bytes);
    if (self->device->capture_flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
        send_listings(self);
}

void drt_vk_send_executables(DrtVkDevice *device, VkPipeline handle, DrtVkPipeline *pipeline)
{
    PFN_vkGetPipelineExecutablePropertiesKHR get = device->vk.GetPipelineExecutablePropertiesKHR;
    VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, handle};
    uint32_t count = 0;
    if (device->stream.settings[DRT_SETTING_SHADERS] == DRT_SHADERS_NONE ||
        get(device->handle, &info, &count, NULL) < 0)
        return;
    count = DRT_MIN(count, DRT_MAX_PARTS);
    VkPipelineExecutablePropertiesKHR *items =
        new_structures(count, sizeof *items, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
    if (items && get(device->handle, &info, &count, items) >= 0)
        pipeline->executable_count = count;
    for (uint32_t i = 0; items && i < pipeline->executable_count; i++)
        send_executable(
            &(Executable){device,
                          pipeline,
                          {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, handle, i}},
            &items[i]);
    free(items);
}

void drt_vk_forget_executables(DrtVkDevice *device, const DrtVkPipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->executable_count; i++) {
        int64_t id = get_id(pipeline, i);
        drt_stream_end_row(&device->stream, &(DrtRow){DRT_TABLE_EXECUTABLES, id});
        for (uint32_t j = 0; j < pipeline->listing_count; j++)
            drt_stream_end_row(&device->stream, &(DrtRow){DRT_TABLE_LISTINGS, DRT_PART_ID(id, j)});
    }
    device->shelf.kept_bytes -= pipeline->kept_bytes;
}
