#include "backends/vulkan/shaders.h"

#include "backends/vulkan/chain.h"

#include <inttypes.h>

typedef struct {
    uint64_t code_hash;
    bool is_spirv;
    VkShaderStageFlagBits stage;
    const char *entry;
    const VkSpecializationInfo *constants;
} Stage;

/* Of what is no SPIR-V. */
static uint64_t hash_code(const void *code, size_t size_bytes)
{
    return drt_hash_bytes(0, code, size_bytes) | 1;
}

/* Returns its hash. */
static uint64_t take_spirv(DrtVkDevice *device, const void *code, size_t size_bytes)
{
    return drt_shelve_code(&device->shelf, &device->stream, code, size_bytes);
}

static void add_constant(DrtLines *line, uint32_t id, const void *data, size_t size_bytes)
{
    uint64_t value = 0;
    memcpy(&value, data, DRT_MIN(size_bytes, sizeof value));
    /* Only the shader knows its type, and what is large is most likely no whole number. */
    drt_lines_print(line, value >> 24 ? "%u=0x%" PRIx64 : "%u=%" PRIu64, id, value);
}

/* Adds its line, up to the name, and returns its hash. */
static uint64_t describe_stage(DrtLines *line, const Stage *stage)
{
    drt_vk_text_add_name(line, drt_vk_shader_stage_names, stage->stage);
    drt_lines_print(line, stage->is_spirv ? "\t%016" PRIx64 "\t" : "\t\t", stage->code_hash);
    drt_lines_add_field(line, stage->entry, '\t');
    uint64_t hash = drt_hash_bytes(drt_hash_add(stage->code_hash, stage->stage), stage->entry,
                                   stage->entry ? strlen(stage->entry) : 0);

    /* By entry, since the data may have padding. */
    const VkSpecializationInfo *constants = stage->constants;
    const char *separator = "";
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *constant = &constants->pMapEntries[i];
        if (!constant->size || constant->offset + constant->size > constants->dataSize)
            continue;
        const char *data = (const char *)constants->pData + constant->offset;
        hash = drt_hash_bytes(drt_hash_add(hash, constant->constantID), data, constant->size);
        drt_lines_put(line, separator);
        add_constant(line, constant->constantID, data, constant->size);
        separator = ", ";
    }
    drt_lines_put(line, "\t");
    return hash | 1;
}

static void add_name(DrtVkDevice *device, DrtLines *line, VkObjectType type, uint64_t handle)
{
    char name[128] = "";
    if (handle && drt_map_get(&device->stream.names, drt_vk_object(type, handle)))
        drt_stream_get_name(&device->stream, drt_vk_object(type, handle), name, sizeof name);
    drt_lines_add_field(line, name, '\n');
}

void drt_vk_describe_stages(DrtVkDevice *device, DrtVkDescription *description,
                            const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    for (uint32_t i = 0; stages && i < count; i++) {
        const VkPipelineShaderStageCreateInfo *info = &stages[i];
        const VkShaderModuleCreateInfo *code =
            drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = drt_vk_chain_find(
            info->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
        const VkDebugUtilsObjectNameInfoEXT *name =
            drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);

        Stage stage = {drt_map_get(&device->module_hashes, (uint64_t)info->module), false,
                       info->stage, info->pName, info->pSpecializationInfo};
        if (!info->module && code)
            stage.code_hash = take_spirv(device, code->pCode, code->codeSize);
        stage.is_spirv = stage.code_hash;
        if (!info->module && !code && identifier)
            stage.code_hash = hash_code(identifier->pIdentifier, identifier->identifierSize);

        description->hash += describe_stage(&description->stage_lines, &stage);
        description->stages |= info->stage;
        if (name)
            drt_lines_add_field(&description->stage_lines, name->pObjectName, '\n');
        else
            add_name(device, &description->stage_lines, VK_OBJECT_TYPE_SHADER_MODULE,
                     (uint64_t)info->module);
    }
}

void drt_vk_describe_shader_object(DrtVkDevice *device, DrtVkDescription *description,
                                   VkShaderEXT shader)
{
    const char *line = drt_map_get_pointer(&device->shader_lines, (uint64_t)shader);
    if (line) {
        drt_lines_put(&description->stage_lines, line);
        add_name(device, &description->stage_lines, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shader);
    }
}

void drt_vk_join_shader_names(const DrtVkDescription *description, char *name, size_t size_bytes)
{
    const DrtBytes *lines = &description->stage_lines.bytes;
    *name = '\0';
    for (size_t i = 0, field = 0; i < lines->count; i++) {
        if (lines->at[i] == '\n') {
            char word[128] = "";
            memcpy(word, lines->at + field, DRT_MIN(i - field, sizeof word - 1));
            drt_text_append(name, size_bytes, " + ", word);
        }
        if (lines->at[i] == '\n' || lines->at[i] == '\t')
            field = i + 1;
    }
}

static void send_compile(DrtVkDevice *device, const DrtCompiling *call, uint32_t position,
                         uint64_t hash)
{
    DrtRow row = drt_compiling_describe(call, position, DRT_COMPILED_SHADER, hash);
    drt_stream_send_row(&device->stream, &row);
}

VkResult drt_vk_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtCompiling call = {drt_now_ns(), .count = 1};
    VkResult result = device->vk.CreateShaderModule(handle, info, allocator, module);
    drt_compiling_end(&device->stream, &call, DRT_VK_CreateShaderModule);
    if (result == VK_SUCCESS) {
        uint64_t hash = take_spirv(device, info->pCode, info->codeSize);
        drt_map_set(&device->module_hashes, (uint64_t)*module, hash);
        send_compile(device, &call, 0, hash);
    }
    return result;
}

void drt_vk_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->module_hashes, (uint64_t)module);
    drt_stream_set_name(&device->stream,
                        drt_vk_object(VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module), NULL);
    device->vk.DestroyShaderModule(handle, module, allocator);
}

/* Returns the hash of its code. */
static uint64_t add_shader_object(DrtVkDevice *device, VkShaderEXT shader,
                                  const VkShaderCreateInfoEXT *info)
{
    Stage stage = {.stage = info->stage};
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
        stage = (Stage){take_spirv(device, info->pCode, info->codeSize), true, info->stage,
                        info->pName, info->pSpecializationInfo};
    else
        stage.code_hash = hash_code(info->pCode, info->codeSize);
    DrtLines line = {0};
    drt_map_set(&device->shader_hashes, (uint64_t)shader, describe_stage(&line, &stage));
    drt_lines_add(&line, "", 1);
    if (!line.has_failed)
        drt_map_set_copy(&device->shader_lines, (uint64_t)shader, line.bytes.at, line.bytes.count);
    drt_array_finish(&line.bytes);
    return stage.code_hash;
}

VkResult drt_vk_CreateShadersEXT(VkDevice handle, uint32_t count,
                                 const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtCompiling call = {drt_now_ns(), .count = count};
    VkResult result = device->vk.CreateShadersEXT(handle, count, infos, allocator, shaders);
    drt_compiling_end(&device->stream, &call, DRT_VK_CreateShadersEXT);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++)
        send_compile(device, &call, i, add_shader_object(device, shaders[i], &infos[i]));
    return result;
}

void drt_vk_DestroyShaderEXT(VkDevice handle, VkShaderEXT shader,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->shader_hashes, (uint64_t)shader);
    free(drt_map_remove_pointer(&device->shader_lines, (uint64_t)shader));
    drt_stream_set_name(&device->stream, drt_vk_object(VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shader),
                        NULL);
    device->vk.DestroyShaderEXT(handle, shader, allocator);
}
