/* Acceleration structures, built and copied in every way, and rays traced through the last copy. */
#include "tests/workloads/scenes.h"

#include <string.h>

#include "probe.rgen.h"
#include "probe.rmiss.h"

/* More than any driver asks for one triangle, and than any alignment. */
#define ROOM_BYTES (1 << 20)
#define ALIGNMENT_BYTES 256

#define BOTTOM VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR
#define TOP VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR

/* Aligned memory that starts with the data. */
static VkDeviceAddress upload(Stage *stage, VkBufferUsageFlags usage, const void *data,
                              size_t size_bytes)
{
    KitBuffer buffer =
        stage_buffer(stage, ROOM_BYTES, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, NULL);
    VkDeviceAddress address = stage_address(stage, buffer.handle);
    size_t padding_bytes = -address % ALIGNMENT_BYTES;
    if (data)
        memcpy((char *)buffer.mapped + padding_bytes, data, size_bytes);
    return address + padding_bytes;
}

static VkAccelerationStructureKHR create_structure(Stage *stage,
                                                   VkAccelerationStructureTypeKHR type)
{
    const Kit *kit = &stage->kit;
    KitBufferInfo storage = {.size_bytes = ROOM_BYTES,
                             .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                                      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                             .device_local = true};
    KitBuffer buffer = kit_create_buffer(kit, &storage);
    OWN(stage, vkFreeMemory, buffer.memory);
    OWN(stage, vkDestroyBuffer, buffer.handle);
    VkAccelerationStructureCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, .buffer = buffer.handle,
        .size = ROOM_BYTES, .type = type};
    VkAccelerationStructureKHR structure;
    KIT_CHECK(
        KIT_PROC(kit, vkCreateAccelerationStructureKHR)(kit->device, &info, NULL, &structure));
    OWN(stage, KIT_PROC(kit, vkDestroyAccelerationStructureKHR), structure);
    return structure;
}

static VkAccelerationStructureKHR build(Commands *commands, VkAccelerationStructureTypeKHR type,
                                        VkAccelerationStructureGeometryDataKHR data)
{
    Stage *stage = commands->stage;
    VkAccelerationStructureGeometryKHR geometry = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, NULL,
        type == TOP ? VK_GEOMETRY_TYPE_INSTANCES_KHR : VK_GEOMETRY_TYPE_TRIANGLES_KHR, data};
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .dstAccelerationStructure = create_structure(stage, type),
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData = {upload(stage, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL, 0)}};
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = 1};
    DO_PROC(commands, build, vkCmdBuildAccelerationStructuresKHR, , 1, &info, &range);
    note_arguments(commands, "infoCount=1");
    barrier(commands);
    return info.dstAccelerationStructure;
}

static VkAccelerationStructureKHR copy(Commands *commands, VkAccelerationStructureKHR source)
{
    VkCopyAccelerationStructureInfoKHR info = {
        VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL, source,
        create_structure(commands->stage, BOTTOM), VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR};
    DO_PROC(commands, build, vkCmdCopyAccelerationStructureKHR, , &info);
    barrier(commands);
    return info.dst;
}

static VkAccelerationStructureKHR copy_through_memory(Commands *commands,
                                                      VkAccelerationStructureKHR source)
{
    VkDeviceAddress memory = upload(commands->stage, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL, 0);
    VkCopyAccelerationStructureToMemoryInfoKHR out = {
        VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        NULL,
        source,
        {memory},
        VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR};
    DO_PROC(commands, build, vkCmdCopyAccelerationStructureToMemoryKHR, , &out);
    barrier(commands);
    VkCopyMemoryToAccelerationStructureInfoKHR in = {
        VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
        NULL,
        {memory},
        create_structure(commands->stage, BOTTOM),
        VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR};
    DO_PROC(commands, build, vkCmdCopyMemoryToAccelerationStructureKHR, , &in);
    barrier(commands);
    return in.dst;
}

static VkAccelerationStructureKHR build_world(Commands *commands)
{
    const VkBufferUsageFlags input =
        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    Stage *stage = commands->stage;
    const float corners[3][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    VkAccelerationStructureGeometryDataKHR data = {
        .triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                      .vertexData = {upload(stage, input, corners, sizeof corners)},
                      .vertexStride = sizeof *corners, .maxVertex = 2,
                      .indexType = VK_INDEX_TYPE_NONE_KHR}};
    VkAccelerationStructureDeviceAddressInfoKHR triangle = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL,
        copy_through_memory(commands, copy(commands, build(commands, BOTTOM, data)))};

    VkAccelerationStructureInstanceKHR instance = {
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 0xff,
        .accelerationStructureReference = KIT_PROC(
            &stage->kit, vkGetAccelerationStructureDeviceAddressKHR)(stage->kit.device, &triangle)};
    data.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data = {upload(stage, input, &instance, sizeof instance)}};
    return build(commands, TOP, data);
}

static VkPipelineLayout bind_world(Commands *commands, VkAccelerationStructureKHR world)
{
    Stage *stage = commands->stage;
    const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    KitSet set = kit_create_set(&stage->kit, KIT_COUNT(types), types);
    VkPipelineLayout layout = kit_create_layout(&stage->kit, set.layout, 0);
    OWN(stage, vkDestroyDescriptorSetLayout, set.layout);
    OWN(stage, vkDestroyDescriptorPool, set.pool);
    OWN(stage, vkDestroyPipelineLayout, layout);

    kit_set_buffer(&stage->kit, &set, 0, stage->results.handle);
    VkWriteDescriptorSetAccelerationStructureKHR structure = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &world};
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &structure, set.handle, 1, 0, 1, types[1]};
    vkUpdateDescriptorSets(stage->kit.device, 1, &write, 0, NULL);
    vkCmdBindDescriptorSets(commands->vk, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, layout, 0, 1,
                            &set.handle, 0, NULL);
    return layout;
}

/* Its groups are ray generation, a miss, and a hit without shaders. */
enum {
    GENERATION,
    MISS,
    HIT,
    GROUPS
};

static VkPipeline create_pipeline(Stage *stage, VkPipelineLayout layout)
{
    const Kit *kit = &stage->kit;
    const KitCode codes[] = {KIT_CODE(probe_rgen), KIT_CODE(probe_rmiss)};
    const VkShaderStageFlagBits kinds[] = {VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                           VK_SHADER_STAGE_MISS_BIT_KHR};
    VkPipelineShaderStageCreateInfo stages[KIT_COUNT(codes)];
    for (uint32_t i = 0; i < KIT_COUNT(codes); i++) {
        stages[i] = (VkPipelineShaderStageCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kinds[i],
            .module = kit_create_shader(kit, codes[i]), .pName = "main"};
        OWN(stage, vkDestroyShaderModule, stages[i].module);
    }
    VkRayTracingShaderGroupCreateInfoKHR groups[GROUPS];
    for (uint32_t i = 0; i < GROUPS; i++)
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            NULL,
            i == HIT ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                     : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            i == HIT ? VK_SHADER_UNUSED_KHR : i,
            VK_SHADER_UNUSED_KHR,
            VK_SHADER_UNUSED_KHR,
            VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = KIT_COUNT(stages),
        .pStages = stages,
        .groupCount = GROUPS,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = layout};
    VkPipeline pipeline;
    KIT_CHECK(KIT_PROC(kit, vkCreateRayTracingPipelinesKHR)(kit->device, NULL, NULL, 1, &info, NULL,
                                                            &pipeline));
    OWN(stage, vkDestroyPipeline, pipeline);
    KIT_NAME(kit, PIPELINE, pipeline, "Probe");
    return pipeline;
}

static VkStridedDeviceAddressRegionKHR create_table(Stage *stage, VkPipeline pipeline,
                                                    uint32_t group)
{
    char handle[32]; /* the size that Vulkan requires */
    KIT_CHECK(KIT_PROC(&stage->kit, vkGetRayTracingShaderGroupHandlesKHR)(
        stage->kit.device, pipeline, group, 1, sizeof handle, handle));
    return (VkStridedDeviceAddressRegionKHR){
        upload(stage, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, handle, sizeof handle),
        sizeof handle, sizeof handle};
}

static void trace(Commands *commands, VkPipeline pipeline)
{
    const VkBufferUsageFlags indirect = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    Stage *stage = commands->stage;
    VkStridedDeviceAddressRegionKHR generation = create_table(stage, pipeline, GENERATION);
    VkStridedDeviceAddressRegionKHR miss = create_table(stage, pipeline, MISS);
    VkStridedDeviceAddressRegionKHR hit = create_table(stage, pipeline, HIT);
    VkStridedDeviceAddressRegionKHR none = {0};
    note(commands, "bind\traytrace\tProbe");
    vkCmdBindPipeline(commands->vk, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);

    DO_PROC(commands, raytrace, vkCmdTraceRaysKHR, , &generation, &miss, &hit, &none, 16, 8, 2);
    note_arguments(commands, "width=16 height=8 depth=2");
    barrier(commands);
    VkTraceRaysIndirectCommandKHR size = {8, 4, 1};
    DO_PROC(commands, raytrace, vkCmdTraceRaysIndirectKHR, , &generation, &miss, &hit, &none,
            upload(stage, indirect, &size, sizeof size));
    barrier(commands);
    VkTraceRaysIndirectCommand2KHR everything = {generation.deviceAddress,
                                                 generation.size,
                                                 miss.deviceAddress,
                                                 miss.size,
                                                 miss.stride,
                                                 hit.deviceAddress,
                                                 hit.size,
                                                 hit.stride,
                                                 .width = 4,
                                                 .height = 4,
                                                 .depth = 1};
    DO_PROC(commands, raytrace, vkCmdTraceRaysIndirect2KHR, ,
            upload(stage, indirect, &everything, sizeof everything));
    barrier(commands);
}

SCENE(ray_tracing)
{
    VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
        .rayTracingPipelineTraceRaysIndirect2 = VK_TRUE};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &maintenance,
        .rayTracingPipeline = VK_TRUE, .rayTracingPipelineTraceRaysIndirect = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &pipelines,
        .accelerationStructure = VK_TRUE};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                               VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
                                               VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                               VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME),
                    .device_next = &structures},
                   .modern = true);
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    trace(commands, create_pipeline(stage, bind_world(commands, build_world(commands))));
    accumulate(commands, 1);
    end_and_run(commands);
    stage_finish(stage);
}
