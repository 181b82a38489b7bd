/* The API's example, on its own and under a profiler. */
#include "tests/backends/vulkan/take.h"

#include <vulkan/vulkan.h>

#include <drawtime.h>

static guint count_text(const char *text, const char *part)
{
    guint count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

static void test_example(void)
{
    g_autofree char *agents = dup_built_path("backends/vulkan");
    g_autofree char *folders = g_strconcat("XDG_CONFIG_DIRS=", agents, NULL);
    const char *const environment[] = {folders, "DRAWTIME_ENABLE=1", "TSAN_OPTIONS", NULL};
    g_autofree char *built = dup_built_path("tests/backends/api/example");
    g_autoptr(DrtTestRun) tight = drt_test_run(DRT_STRV(built, "0.000001"), environment);
    drt_test_assert_status(tight, 0);
    drt_test_assert_contains(tight->out, "frame 0: size 512,");
    drt_test_assert_contains(tight->out, "frame 39: size 32,");

    g_autoptr(DrtTestRun) disabled =
        drt_test_run(DRT_STRV(built), DRT_STRV(folders, "VK_INSTANCE_LAYERS=" DRAWTIME_LAYER_NAME,
                                               "DRAWTIME_DISABLE=1"));
    drt_test_assert_contains(disabled->err, "layer is not loaded");

    /* With a file beside it, which has one bad value. */
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *copy = g_build_filename(folder, "example", NULL);
    g_autoptr(DrtTestRun) copying = drt_test_run(DRT_STRV("cp", built, copy), NULL);
    drt_test_assert_status(copying, 0);
    g_autofree char *settings = g_build_filename(folder, "vk_layer_settings.txt", NULL);
    g_assert_true(g_file_set_contents(settings, "drawtime.sync_mode = sometimes\n", -1, NULL));
    g_autoptr(DrtTestRun) loose = drt_test_run(DRT_STRV(copy, "100000"), environment);
    drt_test_assert_status(loose, 0);
    drt_test_assert_contains(loose->out, "frame 39: size 512,");
    g_assert_cmpuint(count_text(loose->err, "drawtime: Ignoring \"sometimes\" for sync_mode"), ==,
                     1);
    g_assert_cmpuint(count_text(loose->err, "Drawtime says: Ignoring \"sometimes\""), ==, 1);
}

static void test_profiler_has_last_word(void)
{
    g_autofree char *example = dup_built_path("tests/backends/api/example");
    g_autofree char *session = drt_test_dup_temp_path("example.drawtime");
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("record", "--mode", "drawcall", "-o", session, "--", example, "0.000001"), NULL);
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "frame 39: size 32,");
    g_autoptr(DrtTestCsv) rows = drt_test_export(session, NULL);
    g_assert_cmpuint(drt_test_csv_count(rows, "kind", "draw"), ==, 40);
    g_assert_cmpuint(drt_test_csv_count(rows, "name", "Scene"), ==, 40);
}

static void test_closed_streams(void)
{
    g_autofree char *example = dup_built_path("tests/backends/api/example");
    g_autofree char *session = drt_test_dup_temp_path("example.drawtime");
    g_autoptr(DrtTestRun) run =
        drt_test_run_drawtime(DRT_STRV("record", "-o", session, "--", "sh", "-c",
                                       "exec \"$0\" 0.000001 <&- >&- 2>&-", example),
                              DRT_STRV("DRAWTIME_SYNC_MODE=makes it print"));
    drt_test_assert_status(run, 0);
    g_autoptr(JsonObject) report = drt_test_report(session, NULL);
    g_assert_cmpint(json_object_get_int_member(report, "frames"), ==, 40);
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    g_test_add_func("/api/example", test_example);
    g_test_add_func("/api/profiler-has-last-word", test_profiler_has_last_word);
    g_test_add_func("/api/closed-streams", test_closed_streams);
    return g_test_run();
}
