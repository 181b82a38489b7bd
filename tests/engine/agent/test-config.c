#include "engine/agent/config.h"
#include "tests/support/support.h"

#include <sys/stat.h>

static DrtConfig read_bytes(const char *bytes, gssize size_bytes)
{
    g_autofree char *path = drt_test_dup_temp_path("settings.txt");
    g_assert_true(g_file_set_contents(path, bytes, size_bytes, NULL));
    DrtConfig config;
    drt_config_init(&config);
    drt_config_read_file(&config, path);
    return config;
}

static size_t count_warnings(void)
{
    size_t count = 0;
    while (drt_config_get_warning(count))
        count++;
    return count;
}

static void test_spellings(void)
{
    static const char *const files[] = {
        "drawtime_profiler.sampling_mode = renderpass\n",
        "drawtime.sampling_mode=2",
        "profiler_unified.sampling_mode = renderpass\nprofiler_unified.output = overlay\n",
        "\357\273\277drawtime.sampling_mode = renderpass\r\n",
        "# drawtime.sampling_mode = frame\r\r  Drawtime . Sampling_Mode\t=  RenderPass  # passes\r",
        "drawtime.sampling_mode\xc2\xa0=\xc2\xa0\"renderpass\" // v1.2\n",
        "drawtime.sampling_mode renderpass\n",
        "drawtime.sampling_mode: renderpass\n",
        "sampling_mode = renderpass\n",
        "drawtime.sampling_mode = frame\ndrawtime.sampling_mode = renderpass\n",
        "drawtime.sampling_mode = renderpass\nprofiler_unified.sampling_mode = frame\n",
        "drawtime.sampling_mode = renderpass\nkhronos_validation.sampling_mode = frame\n",
    };
    size_t warnings = count_warnings();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_test_message("file %zu", i);
        g_assert_cmpint(read_bytes(files[i], -1).values[DRT_SETTING_SAMPLING_MODE], ==,
                        DRT_MODE_RENDERPASS);
    }
    gsize size_bytes;
    g_autofree char *wide = g_convert(files[0], -1, "UTF-16", "UTF-8", NULL, &size_bytes, NULL);
    g_assert_cmpint(read_bytes(wide, size_bytes).values[DRT_SETTING_SAMPLING_MODE], ==,
                    DRT_MODE_RENDERPASS);
    g_assert_cmpuint(count_warnings(), ==, warnings);
}

static void test_peer_values(void)
{
    DrtConfig config =
        read_bytes("profiler_unified.sampling_mode = present\n"
                   "profiler_unified.sync_mode = 0\n"
                   "profiler_unified.frame_delimiter = frame_boundary_ext\n"
                   "profiler_unified.enable_overlay = 1\n"
                   "profiler_unified.enable_performance_query_ext = khr\n"
                   "profiler_unified.enable_render_pass_begin_end_profiling = TRUE\n",
                   -1);
    g_assert_cmpint(config.values[DRT_SETTING_SAMPLING_MODE], ==, DRT_MODE_FRAME);
    g_assert_cmpint(config.values[DRT_SETTING_SYNC_MODE], ==, DRT_SYNC_PRESENT);
    g_assert_cmpint(config.values[DRT_SETTING_FRAME_DELIMITER], ==, DRT_DELIMITER_BOUNDARY);
    g_assert_true(config.values[DRT_SETTING_OVERLAY]);
    g_assert_true(config.values[DRT_SETTING_PERFORMANCE_QUERY]);
    g_assert_true(config.values[DRT_SETTING_PASS_BEGIN_END]);
    g_assert_cmpint(read_bytes("sync_mode = 1", -1).values[DRT_SETTING_SYNC_MODE], ==,
                    DRT_SYNC_SUBMIT);
    g_assert_cmpint(read_bytes("", -1).values[DRT_SETTING_SYNC_MODE], ==, DRT_SYNC_NONE);
}

static void test_bad_value_warns_once(void)
{
    size_t warnings = count_warnings();
    for (int i = 0; i < 2; i++) {
        DrtConfig config = read_bytes("drawtime.sampling_mode = submit\n"
                                      "drawtime.sampling_mode = fast\033[2J\n"
                                      "drawtime.sampling_mood = frame\n"
                                      "drawtime.sync_mode = submit\n"
                                      "sync_mode = 0.5\n"
                                      "overhead_budget 2.5\n",
                                      -1);
        g_assert_cmpint(config.values[DRT_SETTING_SAMPLING_MODE], ==, DRT_MODE_SUBMIT);
        g_assert_cmpint(config.values[DRT_SETTING_SYNC_MODE], ==, DRT_SYNC_SUBMIT);
    }
    g_assert_cmpuint(count_warnings(), ==, warnings + 4);
    drt_test_assert_contains(drt_config_get_warning(warnings), "\"fast?[2J\" for sampling_mode");
    drt_test_assert_contains(drt_config_get_warning(warnings), "settings.txt");
    drt_test_assert_contains(drt_config_get_warning(warnings + 1), "sampling_mood");
    drt_test_assert_contains(drt_config_get_warning(warnings + 2), "\"0.5\" for sync_mode");
    drt_test_assert_contains(drt_config_get_warning(warnings + 3), "\"2.5\" for overhead_budget");
}

static void test_pipe_is_not_waited_for(void)
{
    g_autofree char *path = drt_test_dup_temp_path("pipe");
    g_assert_no_errno(mkfifo(path, 0600));
    DrtConfig config;
    drt_config_init(&config);
    uint32_t mode = config.values[DRT_SETTING_SAMPLING_MODE];
    drt_config_read_file(&config, path);
    g_assert_cmpint(config.values[DRT_SETTING_SAMPLING_MODE], ==, mode);
}

static void test_ignored_variable_decides_nothing(void)
{
    g_setenv("DRAWTIME_SAMPLING_MODE", "", TRUE);
    g_setenv("DRAWTIME_SYNC_MODE", "often", TRUE);
    g_setenv("DRAWTIME_FRAME_DELIMITER", "submit", TRUE);
    g_setenv("VKPROF_enable_overlay", "1", TRUE);
    DrtConfig config;
    drt_config_init(&config);
    drt_config_read_environment(&config);
    g_assert_true(config.values[DRT_SETTING_OVERLAY]);
    g_assert_cmphex(config.from_launch, ==, 1u << DRT_SETTING_FRAME_DELIMITER);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/config/spellings", test_spellings);
    g_test_add_func("/config/peer-values", test_peer_values);
    g_test_add_func("/config/bad-value-warns-once", test_bad_value_warns_once);
    g_test_add_func("/config/pipe-is-not-waited-for", test_pipe_is_not_waited_for);
    g_test_add_func("/config/ignored-variable", test_ignored_variable_decides_nothing);
    return g_test_run();
}
