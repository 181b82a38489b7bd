/* The in-program API and the sources of settings, in this process, with no profiler connected. */
#include "app/demo/kit/kit.h"
#include "backends/vulkan/supplement.h"
#include "tests/support/support.h"
#include "tests/workloads/sanitizers.h"

#include <drawtime.h>
#include <glib/gstdio.h>
#include <math.h>

#include "count.comp.h"

#define LOCAL_SIZE 8

typedef struct {
    Kit kit;
    const DrawtimeApi *api;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Program;

static void open_program(Program *self, const KitOptions *options)
{
    kit_open(&self->kit, options);
    sanitizers_keep_foreign_libraries();
    self->api = drawtime_get_api(self->kit.device, vkGetDeviceProcAddr);
    g_assert_nonnull(self->api);
    self->layout = kit_create_layout(&self->kit, VK_NULL_HANDLE, 0);
    self->pipeline = kit_create_compute_pipeline(
        &self->kit, &(KitComputeInfo){"Counter", self->layout, KIT_CODE(count_comp)});
}

static void close_program(Program *self)
{
    vkDestroyPipeline(self->kit.device, self->pipeline, NULL);
    vkDestroyPipelineLayout(self->kit.device, self->layout, NULL);
    kit_close(&self->kit);
}

static void dispatch(const Program *self, VkCommandBuffer commands, uint32_t groups)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->pipeline);
    vkCmdDispatch(commands, groups, 1, 1);
}

/* Two dispatches, of 3 and 5 groups. */
static void submit(const Program *self)
{
    KitOnce once = kit_once_begin(&self->kit);
    dispatch(self, once.commands, 3);
    dispatch(self, once.commands, 5);
    kit_once_finish(&self->kit, &once);
}

static DrawtimeFrame *get_frame(const Program *self)
{
    self->api->flush(self->kit.device);
    return self->api->get_frame(self->kit.device);
}

static void describe_nodes(GString *text, const DrawtimeNode *node)
{
    for (; node; node = node->next_sibling) {
        g_string_append_printf(text, "%s%s", node->name,
                               node->duration_ns == DRAWTIME_UNMEASURED ? "?" : "");
        if (node->first_child) {
            g_string_append_c(text, '(');
            describe_nodes(text, node->first_child);
            g_string_append_c(text, ')');
        }
        if (node->next_sibling)
            g_string_append_c(text, ' ');
    }
}

/* "Submit(Command buffer)", with a "?" after what was not measured. */
static char *describe_frame(const Program *self)
{
    DrawtimeFrame *frame = get_frame(self);
    g_assert_nonnull(frame);
    g_assert_cmpint(frame->gpu_ns, >, 0);
    GString *text = g_string_new(NULL);
    describe_nodes(text, frame->first_submit);
    self->api->free_frame(frame);
    return g_string_free(text, FALSE);
}

static const struct {
    const char *mode;
    const char *tree;
} modes[] = {
    {"drawcall", "Submit(Command buffer(Compute pass(Counter(vkCmdDispatch vkCmdDispatch))))"},
    {"pipeline", "Submit(Command buffer(Compute pass(Counter)))"},
    {"renderpass", "Submit(Command buffer(Compute pass))"},
    {"commandbuffer", "Submit(Command buffer)"},
    {"submit", "Submit"},
    {"frame", ""},
};

static void assert_mode(const Program *self, guint mode)
{
    submit(self);
    g_autofree char *tree = describe_frame(self);
    g_assert_cmpstr(tree, ==, modes[mode].tree);
}

static void test_modes(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    g_assert_null(get_frame(&program));
    for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_assert_true(program.api->set_setting(program.kit.device, "sampling_mode", modes[i].mode));
        assert_mode(&program, i);
        DrawtimeFrame *frame = get_frame(&program);
        g_assert_cmpuint(frame->number, ==, i);
        g_assert_cmpuint(frame->dispatches, ==, 2);
        g_assert_cmpint(frame->frame_ns == DRAWTIME_UNMEASURED, ==, i == 0);
        program.api->free_frame(frame);
    }
    close_program(&program);
}

static void test_frames_come_unasked(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    submit(&program);
    DrawtimeFrame *frame;
    drt_test_wait_until((frame = program.api->get_frame(program.kit.device)));
    const DrawtimeApi *api = program.api;
    close_program(&program);
    g_assert_cmpstr(frame->first_submit->name, ==, "Submit");
    api->free_frame(frame);
}

static void test_marks(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    program.api->set_setting(program.kit.device, "sampling_mode", "submit");
    program.api->mark_frame(program.kit.device);
    for (int i = 0; i < 3; i++)
        submit(&program);
    program.api->mark_frame(program.kit.device);
    submit(&program);
    g_autofree char *tree = describe_frame(&program);
    g_assert_cmpstr(tree, ==, "Submit Submit Submit");
    close_program(&program);
}

static void test_samples(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    const DrawtimeApi *api = program.api;
    api->set_setting(program.kit.device, "sampling_mode", "frame");

    KitOnce once = kit_once_begin(&program.kit);
    VkCommandBuffer secondary =
        kit_allocate_commands(&program.kit, once.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBufferInheritanceInfo inheritance = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    vkBeginCommandBuffer(secondary,
                         &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                                     .pInheritanceInfo = &inheritance});
    dispatch(&program, secondary, 1);
    api->begin_sample(secondary, "Inner");
    dispatch(&program, secondary, 1);
    api->end_sample(secondary);
    vkEndCommandBuffer(secondary);

    dispatch(&program, once.commands, 1);
    kit_begin_label(&program.kit, once.commands, "Not shown");
    api->begin_sample(once.commands, "Outer");
    vkCmdExecuteCommands(once.commands, 1, &secondary);
    dispatch(&program, once.commands, 1);
    api->end_sample(once.commands);
    kit_end_label(&program.kit, once.commands);
    kit_once_finish(&program.kit, &once);

    g_autofree char *tree = describe_frame(&program);
    g_assert_cmpstr(tree, ==, "Submit(Command buffer?(Outer(Secondary command buffer(Inner))))");
    close_program(&program);
}

static void log_message(const char *message, void *log)
{
    g_string_append_printf(log, "%s\n", message);
}

static void test_log(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    VkDevice device = program.kit.device;
    g_autoptr(GString) log = g_string_new(NULL);
    g_assert_false(program.api->set_setting(device, "sampling_mode", "earlier"));
    program.api->set_log_callback(device, log_message, log);
    g_assert_false(program.api->set_setting(device, "later", "1"));
    program.api->flush(device);
    program.api->set_log_callback(device, NULL, NULL);
    g_assert_false(program.api->set_setting(device, "unheard", NULL));
    program.api->flush(device);

    drt_test_assert_contains(log->str, "\"earlier\"");
    drt_test_assert_contains(log->str, "\"later\"");
    g_assert_null(strstr(log->str, "unheard"));
    PFN_vkGetDrawtimeApi get =
        (PFN_vkGetDrawtimeApi)vkGetDeviceProcAddr(device, "vkGetDrawtimeApi");
    g_assert_null(get(device, DRAWTIME_API_VERSION + 1));
    close_program(&program);
}

static void test_counters(void)
{
    Program program;
    open_program(&program, &(KitOptions){0});
    const DrawtimeApi *api = program.api;
    VkDevice device = program.kit.device;
    uint32_t count = api->list_counters(device, 0, NULL);
    g_autofree DrawtimeCounter *counters = g_new(DrawtimeCounter, count);
    g_assert_cmpuint(api->list_counters(device, count, counters), ==, count);
    g_assert_cmpstr(counters[0].id, ==, "pipeline.input_vertices");
    g_assert_cmpstr(counters[0].unit, ==, "count");

    g_assert_cmpuint(api->get_pass_count(device), ==, 0);
    g_assert_true(api->enable_counters(
        device, "Compute invocations, pipeline.input_vertices, time_per_compute_invocation"));
    g_assert_false(api->enable_counters(device, "pipeline.input_vertices,no.such_counter"));
    g_assert_cmpuint(api->get_pass_count(device), ==, 1);

    for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
        api->set_setting(device, "sampling_mode", modes[i].mode);
        assert_mode(&program, i);
        DrawtimeFrame *frame = get_frame(&program);
        g_assert_cmpuint(frame->counter_count, ==, 3);
        g_assert_cmpstr(frame->counter_ids[0], ==, "pipeline.compute_invocations");
        g_assert_cmpfloat(frame->values[0], ==, 8 * LOCAL_SIZE);
        g_assert_cmpfloat(frame->values[1], ==, 0);
        g_assert_cmpfloat_with_epsilon(frame->values[2], (double)frame->gpu_ns / (8 * LOCAL_SIZE),
                                       1e-6);
        for (const DrawtimeNode *node = frame->first_submit; node; node = node->first_child)
            g_assert_cmpfloat(node->values[0], ==,
                              (node->kind == DRAWTIME_KIND_DISPATCH ? 3 : 8) * LOCAL_SIZE);
        api->free_frame(frame);
    }

    g_assert_true(api->enable_counters(device, ""));
    submit(&program);
    DrawtimeFrame *frame = get_frame(&program);
    g_assert_null(frame->values);
    api->free_frame(frame);
    close_program(&program);
}

static void assert_opens_in_mode(const KitOptions *options, guint mode)
{
    Program program;
    open_program(&program, options);
    assert_mode(&program, mode);
    close_program(&program);
}

static void write_settings(const char *folder, const char *text)
{
    g_autofree char *path = g_build_filename(folder, "vk_layer_settings.txt", NULL);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* Each source is added in turn, and overrides those before. */
static void test_sources(void)
{
    g_autofree char *home = drt_test_make_folder();
    g_autofree char *standard = g_build_filename(home, "vulkan/settings.d", NULL);
    g_autofree char *working = drt_test_make_folder();
    g_autofree char *named = drt_test_make_folder();
    g_setenv("XDG_DATA_HOME", home, TRUE);
    g_assert_no_errno(g_chdir(working));

    const char *word = "Pipeline";
    const uint32_t number = 2;
    VkLayerSettingEXT settings[] = {
        {"VK_LAYER_PROFILER_unified", "sampling_mode", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &word},
        {DRAWTIME_LAYER_NAME, "sampling_mode", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1, &number},
    };
    VkLayerSettingsCreateInfoEXT layer = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL, 1,
                                          settings};
    KitOptions options = {.instance_next = &layer};
    assert_opens_in_mode(&options, 1);
    layer.settingCount = 2;
    assert_opens_in_mode(&options, 2);

    write_settings(standard, "profiler_unified.sampling_mode = 3\r\n");
    assert_opens_in_mode(&options, 3);
    write_settings(working, "drawtime_profiler.sampling_mode = submit\n");
    assert_opens_in_mode(&options, 4);
    write_settings(named, "drawtime_profiler.sampling_mode = present\n");
    g_setenv("VK_LAYER_SETTINGS_PATH", named, TRUE);
    assert_opens_in_mode(&options, 5);

    DrawtimeDeviceCreateInfo device = {DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO, NULL, 1,
                                       &(DrawtimeSetting){"sampling_mode", "drawcall"}};
    options.device_next = &device;
    assert_opens_in_mode(&options, 0);
    g_setenv("VKPROF_sampling_mode", "1", TRUE);
    assert_opens_in_mode(&options, 1);
    g_setenv("DRAWTIME_SAMPLING_MODE", " RenderPass ", TRUE);
    assert_opens_in_mode(&options, 2);

    g_unsetenv("DRAWTIME_SAMPLING_MODE");
    g_unsetenv("VKPROF_sampling_mode");
    g_unsetenv("VK_LAYER_SETTINGS_PATH");
    g_setenv("XDG_DATA_HOME", named, TRUE);
    g_assert_no_errno(g_chdir("/"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *agents = drt_test_dup_built_path("backends/vulkan");
    g_setenv("XDG_CONFIG_DIRS", agents, TRUE);
    g_setenv("DRAWTIME_ENABLE", "1", TRUE);
    g_test_add_func("/api/sources", test_sources);
    g_test_add_func("/api/modes", test_modes);
    g_test_add_func("/api/frames-come-unasked", test_frames_come_unasked);
    g_test_add_func("/api/marks", test_marks);
    g_test_add_func("/api/samples", test_samples);
    g_test_add_func("/api/log", test_log);
    g_test_add_func("/api/counters", test_counters);
    return g_test_run();
}
