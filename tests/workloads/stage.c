#include "tests/workloads/stage.h"

#include "tests/workloads/sanitizers.h"
#include "tests/workloads/steps.h"

#include <stdlib.h>

#include "accumulate.comp.h"
#include "idle.comp.h"
#include "paint.frag.h"
#include "paint.vert.h"

void stage_own(Stage *stage, StageDestroy destroy, uint64_t handle)
{
    if (stage->owned_count == KIT_COUNT(stage->owned))
        kit_fail("the stage holds too many objects");
    stage->owned[stage->owned_count].destroy = destroy;
    stage->owned[stage->owned_count++].handle = handle;
}

KitBuffer stage_buffer(Stage *stage, VkDeviceSize size_bytes, VkBufferUsageFlags usage,
                       const void *data)
{
    KitBuffer buffer = kit_create_buffer(
        &stage->kit, &(KitBufferInfo){.size_bytes = size_bytes, .usage = usage, .data = data});
    OWN(stage, vkFreeMemory, buffer.memory);
    OWN(stage, vkDestroyBuffer, buffer.handle);
    return buffer;
}

KitImage stage_image(Stage *stage, const KitImageInfo *info)
{
    KitImage image = kit_create_image(&stage->kit, info);
    OWN(stage, vkFreeMemory, image.memory);
    OWN(stage, vkDestroyImage, image.handle);
    OWN(stage, vkDestroyImageView, image.view);
    return image;
}

VkSemaphore stage_semaphore(Stage *stage, VkSemaphoreType type)
{
    VkSemaphoreTypeCreateInfo kind = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                  type == VK_SEMAPHORE_TYPE_TIMELINE ? &kind : NULL};
    VkSemaphore semaphore;
    KIT_CHECK(vkCreateSemaphore(stage->kit.device, &info, NULL, &semaphore));
    OWN(stage, vkDestroySemaphore, semaphore);
    return semaphore;
}

VkQueryPool stage_queries(Stage *stage, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type,
                                  .queryCount = count};
    if (type == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        info.pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT;
    VkQueryPool pool;
    KIT_CHECK(vkCreateQueryPool(stage->kit.device, &info, NULL, &pool));
    OWN(stage, vkDestroyQueryPool, pool);
    return pool;
}

VkDeviceAddress stage_address(const Stage *stage, VkBuffer buffer)
{
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer};
    return vkGetBufferDeviceAddress(stage->kit.device, &info);
}

KitGraphicsInfo stage_describe_pipeline(const Stage *stage, const char *name)
{
    return (KitGraphicsInfo){
        .name = name,
        .layout = stage->layout,
        .vertex = KIT_CODE(paint_vert),
        .fragment = KIT_CODE(paint_frag),
        .render_pass = stage->pass,
        .colors = {STAGE_FORMAT},
        .view_mask = stage->options.view_mask,
        .additive = true,
    };
}

KitCode stage_get_compute_code(void)
{
    return (KitCode)KIT_CODE(accumulate_comp);
}

Pipeline stage_pipeline(Stage *stage, const KitGraphicsInfo *info)
{
    VkPipeline pipeline = kit_create_graphics_pipeline(&stage->kit, info);
    OWN(stage, vkDestroyPipeline, pipeline);
    return (Pipeline){pipeline, info->name};
}

static Pipeline create_compute_pipeline(Stage *stage, const char *name, KitCode code)
{
    VkPipeline pipeline =
        kit_create_compute_pipeline(&stage->kit, &(KitComputeInfo){name, stage->layout, code});
    OWN(stage, vkDestroyPipeline, pipeline);
    return (Pipeline){pipeline, name};
}

uint32_t stage_find_queue(const Stage *stage, VkQueueFlags wanted, VkQueueFlags unwanted)
{
    for (uint32_t i = 0; i < stage->kit.queue_count; i++) {
        if ((stage->kit.queues[i].flags & (wanted | unwanted)) == wanted)
            return i;
    }
    kit_unsupported("there is no queue with the flags 0x%x and without 0x%x", wanted, unwanted);
}

Stage *stage_open_unused(const StageOptions *options)
{
    static uint32_t devices;
    Stage *stage = kit_alloc(1, sizeof *stage);
    stage->options = *options;
    stage->number = devices++;

    VkPhysicalDeviceVulkan13Features features_13 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, (void *)options->kit.device_next,
        .synchronization2 = VK_TRUE, .dynamicRendering = VK_TRUE, .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features_12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        &features_13,
        .drawIndirectCount = VK_TRUE,
        .imagelessFramebuffer = VK_TRUE,
        .timelineSemaphore = VK_TRUE,
        .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceVulkan11Features features_11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features_12, .multiview = VK_TRUE};
    KitOptions kit = options->kit;
    kit.name = "Workload";
    if (options->modern) {
        kit.api_version = VK_API_VERSION_1_3;
        kit.device_next = &features_11;
    }

    if (options->sibling)
        stage->kit = options->sibling->kit;
    else
        kit_open_instance(&stage->kit, &kit);
    sanitizers_keep_foreign_libraries();
    kit_open_device(&stage->kit, &kit);
    return stage;
}

static void create_target(Stage *stage)
{
    uint32_t size = stage->options.size ? stage->options.size : STAGE_SIZE;
    const VkExtent2D extent = {size, size};
    uint32_t view_mask = stage->options.view_mask;
    KitImageInfo image = {
        .name = "Target",
        .extent = extent,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .layers = view_mask ? 32 - __builtin_clz(view_mask) : 1,
    };
    stage->target = stage_image(stage, &image);
    stage->in_pass.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO;
    if (stage->options.dynamic_rendering) {
        stage->inherited_rendering = (VkCommandBufferInheritanceRenderingInfo){
            VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
            .viewMask = view_mask,
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &stage->target.format,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
        };
        stage->in_pass.pNext = &stage->inherited_rendering;
        return;
    }
    KitPassInfo pass = {
        "Canvas", {STAGE_FORMAT}, .final_layout = VK_IMAGE_LAYOUT_GENERAL, .view_mask = view_mask};
    stage->in_pass.renderPass = stage->pass = kit_create_render_pass(&stage->kit, &pass);
    stage->framebuffer =
        kit_create_framebuffer(&stage->kit, stage->pass, extent, 1, &stage->target.view);
    OWN(stage, vkDestroyRenderPass, stage->pass);
    OWN(stage, vkDestroyFramebuffer, stage->framebuffer);
}

static void create_pipelines(Stage *stage)
{
    const Kit *kit = &stage->kit;
    stage->set = kit_create_set(kit, 1, &(VkDescriptorType){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    kit_set_buffer(kit, &stage->set, 0, stage->results.handle);
    stage->layout = kit_create_layout(kit, stage->set.layout, 2 * sizeof(uint32_t));
    OWN(stage, vkDestroyDescriptorSetLayout, stage->set.layout);
    OWN(stage, vkDestroyDescriptorPool, stage->set.pool);
    OWN(stage, vkDestroyPipelineLayout, stage->layout);

    KitGraphicsInfo info = stage_describe_pipeline(stage, "Red");
    stage->red = stage_pipeline(stage, &info);
    const uint32_t variant = 1;
    const VkSpecializationInfo other = {1, &(VkSpecializationMapEntry){0, 0, sizeof variant},
                                        sizeof variant, &variant};
    info.name = "Blue";
    info.specialization = &other;
    stage->blue = stage_pipeline(stage, &info);
    stage->accumulate = create_compute_pipeline(stage, "Accumulate", stage_get_compute_code());
    stage->idle = create_compute_pipeline(stage, "Idle", (KitCode)KIT_CODE(idle_comp));
}

Stage *stage_open(const StageOptions *options)
{
    Stage *stage = stage_open_unused(options);
    stage->results =
        stage_buffer(stage, RESULTS_BYTES,
                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                         VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                     NULL);
    create_target(stage);
    create_pipelines(stage);
    stage->fence = kit_create_fence(&stage->kit, false);
    OWN(stage, vkDestroyFence, stage->fence);

    Commands *commands = stage->commands = new_primary(stage, 0);
    begin(commands, ONCE);
    transition(commands, &stage->target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    clear(commands, &stage->target, 0);
    end_and_run(commands);
    return stage;
}

/* FNV-1a */
static uint64_t hash_bytes(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size_bytes; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3u;
    return hash;
}

void stage_print_output(Stage *stage)
{
    const KitImage *target = &stage->target;
    uint32_t size = target->extent.width;
    KitBuffer pixels = stage_buffer(stage, size * size * 4 * target->layers,
                                    VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL);
    VkBufferImageCopy region = {.imageSubresource = {target->aspect, 0, 0, target->layers},
                                .imageExtent = {size, size, 1}};
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    barrier(commands);
    DO(commands, transfer, vkCmdCopyImageToBuffer, target->handle, VK_IMAGE_LAYOUT_GENERAL,
       pixels.handle, 1, &region);
    note(commands, "command\tbarrier\tvkCmdPipelineBarrier");
    kit_barrier(commands->vk, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT);
    end_and_run(commands);
    print_fact("picture", hash_bytes(pixels.mapped, pixels.size_bytes));
    print_fact("results", hash_bytes(stage->results.mapped, RESULTS_BYTES));
}

void stage_close(Stage *stage)
{
    VkDevice device = stage->kit.device;
    for (Commands *commands = stage->all_commands, *next; commands; commands = next) {
        next = commands->next;
        vkDestroyCommandPool(device, commands->pool, NULL);
        if (commands->journal)
            fclose(commands->journal);
        free(commands->text);
        free(commands);
    }
    for (uint32_t i = stage->owned_count; i-- > 0;)
        stage->owned[i].destroy(device, stage->owned[i].handle, NULL);
    if (stage->options.sibling)
        vkDestroyDevice(device, NULL);
    else
        kit_close(&stage->kit);
    free(stage);
}

void stage_finish(Stage *stage)
{
    stage_print_output(stage);
    stage_close(stage);
}

/* Still in reach, so it is no leak. */
static Stage *volatile abandoned;

void stage_abandon(Stage *stage)
{
    abandoned = stage;
}

void stage_require_software(const Stage *stage)
{
    if (stage->kit.properties.vendorID != VK_VENDOR_ID_MESA)
        kit_unsupported("this scene is only for a software device");
}
