/* Which binds are redundant. No one driver has all of these commands, so the hooks are called by
 * name, as a program finds them, above a driver that only counts its calls. */
#include "backends/vulkan/buffers.h"
#include "backends/vulkan/tables.h"
#include "engine/wire/each.h"

#include <glib.h>

#define HANDLE(type, number) ((type)(uintptr_t)(number))
#define COMMANDS HANDLE(VkCommandBuffer, 64)
#define BUFFER HANDLE(VkBuffer, 1)
#define LAYOUT HANDLE(VkPipelineLayout, 2)
#define CALL(member, name, ...) ((typeof(device.vk.member))find_hook(name))(COMMANDS, __VA_ARGS__)

static DrtVkDevice device;
static DrtVkRecording recording;
static DrtVkBuffer buffer = {COMMANDS, &device, &recording};
static unsigned calls_made;
static unsigned calls_passed_on;

static void count_call(void)
{
    calls_passed_on++;
}

static PFN_vkVoidFunction find_hook(const char *name)
{
    DRT_FOR_EACH (const DrtVkProc, proc, drt_vk_procs, drt_vk_proc_count) {
        if (g_str_equal(proc->name, name)) {
            device.vk = (DrtVkDeviceTable){0};
            *(PFN_vkVoidFunction *)((char *)&device.vk + proc->offset) = count_call;
            calls_made++;
            return proc->hook;
        }
    }
    g_error("%s has no hook", name);
}

static void begin(void)
{
    recording = (DrtVkRecording){.device = &device};
    recording.base.state.options.level = DRT_MODE_DRAWCALL;
    *drt_vk_get_begun_slot(COMMANDS) = &buffer;
}

/* Since the last call. */
static uint32_t take_redundant(void)
{
    g_assert_cmpuint(calls_passed_on, ==, calls_made);
    uint32_t count = recording.base.state.redundant_binds;
    recording.base.state.redundant_binds = 0;
    return count;
}

static void test_indices(gconstpointer name)
{
    static const struct {
        VkDeviceSize offset_bytes;
        VkDeviceSize size_bytes; /* 0 for the older command */
        uint32_t redundant;
    } steps[] = {
        {0, 0, 0},  {0, 0, 1}, {8, VK_WHOLE_SIZE, 0}, {0, 0, 0}, {0, VK_WHOLE_SIZE, 1}, {0, 16, 0},
        {0, 16, 1}, {0, 0, 0},
    };
    begin();
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i].size_bytes)
            CALL(CmdBindIndexBuffer2, name, BUFFER, steps[i].offset_bytes, steps[i].size_bytes, 0);
        else
            CALL(CmdBindIndexBuffer, "vkCmdBindIndexBuffer", BUFFER, steps[i].offset_bytes, 0);
        g_assert_cmpuint(take_redundant(), ==, steps[i].redundant);
    }
    g_assert_cmpuint(recording.base.state.binds, ==, G_N_ELEMENTS(steps));
}

static uint32_t bind_set(void)
{
    CALL(CmdBindDescriptorSets, "vkCmdBindDescriptorSets", VK_PIPELINE_BIND_POINT_GRAPHICS, LAYOUT,
         0, 1, (VkDescriptorSet[]){HANDLE(VkDescriptorSet, 3)}, 0, NULL);
    return take_redundant();
}

static uint32_t bind_other_set(const char *name, VkShaderStageFlags stages)
{
    VkDescriptorSet set = HANDLE(VkDescriptorSet, 4);
    const VkBindDescriptorSetsInfoKHR info = {.stageFlags = stages, LAYOUT, 0, 1, &set};
    CALL(CmdBindDescriptorSets2, name, &info);
    return take_redundant();
}

static void test_sets(gconstpointer name)
{
    begin();
    g_assert_cmpuint(bind_set(), ==, 0);
    g_assert_cmpuint(bind_set(), ==, 1);
    g_assert_cmpuint(bind_other_set(name, VK_SHADER_STAGE_VERTEX_BIT), ==, 0);
    g_assert_cmpuint(bind_other_set(name, VK_SHADER_STAGE_VERTEX_BIT), ==, 1);
    g_assert_cmpuint(bind_other_set(name, VK_SHADER_STAGE_COMPUTE_BIT), ==, 0);
    g_assert_cmpuint(bind_set(), ==, 0);
}

static void test_other_descriptors(void)
{
    static const char *const names[] = {
        "vkCmdPushDescriptorSet2",
        "vkCmdPushDescriptorSet2KHR",
        "vkCmdPushDescriptorSetWithTemplate2",
        "vkCmdPushDescriptorSetWithTemplate2KHR",
        "vkCmdSetDescriptorBufferOffsets2EXT",
        "vkCmdBindDescriptorBufferEmbeddedSamplers2EXT",
        "vkCmdBindSamplerHeapEXT",
        "vkCmdBindResourceHeapEXT",
        "vkCmdPushDataEXT",
    };
    begin();
    bind_set();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        CALL(CmdPushDescriptorSet2, names[i], NULL);
        g_assert_cmpuint(bind_set(), ==, 0);
    }
    CALL(CmdPushDescriptorSet, "vkCmdPushDescriptorSetKHR", 0, LAYOUT, 0, 0, NULL);
    g_assert_cmpuint(bind_set(), ==, 0);
    CALL(CmdSetDescriptorBufferOffsetsEXT, "vkCmdSetDescriptorBufferOffsetsEXT", 0, LAYOUT, 0, 0,
         NULL, NULL);
    g_assert_cmpuint(bind_set(), ==, 0);
    g_assert_cmpuint(bind_set(), ==, 1);
}

static uint32_t bind_vertices(const VkDeviceSize *stride)
{
    CALL(CmdBindVertexBuffers2, "vkCmdBindVertexBuffers2EXT", 0, 1, (VkBuffer[]){BUFFER},
         &(VkDeviceSize){0}, NULL, stride);
    return take_redundant();
}

static uint32_t bind_pipeline(int number)
{
    drt_vk_count_pipeline_bind(&recording, DRT_PIPELINE_GRAPHICS, HANDLE(VkPipeline, number));
    return take_redundant();
}

static void test_strides(void)
{
    const VkDeviceSize stride = 0;
    begin();
    g_assert_cmpuint(bind_vertices(NULL), ==, 0);
    bind_pipeline(1);
    g_assert_cmpuint(bind_vertices(NULL), ==, 1);
    g_assert_cmpuint(bind_vertices(&stride), ==, 0);
    g_assert_cmpuint(bind_vertices(&stride), ==, 1);
    bind_pipeline(2);
    g_assert_cmpuint(bind_vertices(&stride), ==, 0);
    CALL(CmdSetVertexInputEXT, "vkCmdSetVertexInputEXT", 0, NULL, 0, NULL);
    g_assert_cmpuint(bind_vertices(&stride), ==, 0);
}

static void test_shader_groups(void)
{
    begin();
    g_assert_cmpuint(bind_pipeline(1), ==, 0);
    g_assert_cmpuint(bind_pipeline(1), ==, 1);
    CALL(CmdBindPipelineShaderGroupNV, "vkCmdBindPipelineShaderGroupNV", 0, HANDLE(VkPipeline, 1),
         1);
    g_assert_cmpuint(bind_pipeline(1), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/binds/indices/core", "vkCmdBindIndexBuffer2", test_indices);
    g_test_add_data_func("/binds/indices/khr", "vkCmdBindIndexBuffer2KHR", test_indices);
    g_test_add_data_func("/binds/sets/core", "vkCmdBindDescriptorSets2", test_sets);
    g_test_add_data_func("/binds/sets/khr", "vkCmdBindDescriptorSets2KHR", test_sets);
    g_test_add_func("/binds/other-descriptors", test_other_descriptors);
    g_test_add_func("/binds/strides", test_strides);
    g_test_add_func("/binds/shader-groups", test_shader_groups);
    return g_test_run();
}
