/* Launch descriptions, the library, and what a launched program is given. */
#include "engine/record/library.h"
#include "tests/engine/record/harness.h"
#include "tests/support/targets.h"

static void test_saved(void)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("/opt/g\xff", DRT_STRV("", "a b", "\xfe"));
    launch->folder = g_strdup("/opt");
    launch->counters = g_strdup("overdraw,gpu.*");
    launch->stable_clocks = TRUE;
    launch->settings[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_DRAWCALL;
    g_assert_true(drt_launch_parse_environment(launch, "A=1 B='x y'", NULL));

    g_autoptr(DrtLaunch) copy = drt_launch_copy(launch);
    g_autoptr(GVariant) saved = g_variant_ref_sink(drt_launch_to_variant(copy));
    g_autoptr(DrtLaunch) restored = drt_launch_new_from_variant(saved);
    g_assert_cmpstr(restored->program, ==, "/opt/g\xff");
    g_assert_cmpstr(restored->folder, ==, "/opt");
    g_assert_cmpstr(restored->counters, ==, "overdraw,gpu.*");
    g_assert_true(restored->stable_clocks);
    g_assert_cmpstrv(restored->arguments, DRT_STRV("", "a b", "\xfe"));
    g_assert_cmpstrv(restored->environment, DRT_STRV("A=1", "B=x y"));
    g_assert_cmpint(restored->settings[DRT_SETTING_SAMPLING_MODE], ==, DRT_MODE_DRAWCALL);
    g_assert_cmpint(restored->settings[DRT_SETTING_SYNC_MODE], ==, DRT_SETTING_UNSET);
    g_assert_true(drt_launch_equal(launch, restored));
    restored->settings[DRT_SETTING_SAMPLING_MODE] = DRT_SETTING_UNSET;
    g_assert_false(drt_launch_equal(launch, restored));

    g_autoptr(GVariant) other = g_variant_ref_sink(g_variant_new_parsed("{'program': <3>}"));
    g_assert_null(drt_launch_new_from_variant(other));
}

static void test_text(void)
{
    const char *const *words = DRT_STRV("--c", "", "it's", "$HOME *", "#1", "ü");
    g_autoptr(DrtLaunch) launch = drt_launch_new("game", words);
    g_autofree char *text = drt_launch_dup_arguments_text(launch);
    g_assert_true(drt_launch_parse_arguments(launch, text, NULL));
    g_assert_cmpstrv(launch->arguments, words);

    g_assert_false(drt_launch_parse_arguments(launch, "'open", NULL));
    g_assert_cmpstrv(launch->arguments, words);
    g_assert_false(drt_launch_parse_environment(launch, "A=1 B", NULL));
    g_assert_false(drt_launch_parse_environment(launch, "=1", NULL));
    g_assert_null(launch->environment[0]);
    g_assert_true(drt_launch_parse_arguments(launch, "  ", NULL));
    g_assert_null(launch->arguments[0]);
}

static void test_library(void)
{
    g_autofree char *folder = drt_library_dup_folder();
    g_autofree char *expected = g_build_filename(g_get_user_data_dir(), "drawtime/sessions", NULL);
    g_assert_cmpstr(folder, ==, expected);

    g_autofree char *prefix = g_strconcat(folder, "/_._my_game_-2", NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < 20; i++) {
        char *path = drt_library_reserve("../my game\n", NULL);
        g_assert_true(g_str_has_prefix(path, prefix));
        g_assert_true(g_str_has_suffix(path, DRT_SESSION_SUFFIX));
        g_assert_null(drt_library_dup_given_name(path));
        g_assert_true(g_hash_table_add(paths, path));
    }
    g_autofree char *given = drt_library_dup_given_name("/a/before-2027-01-02.drawtime");
    g_assert_cmpstr(given, ==, "before-2027-01-02");
}

static char *run_for_output(const DrtLaunch *launch)
{
    g_autoptr(DrtRecorder) recorder =
        drt_test_record_launch(launch, &(DrtRecorderOptions){.capture_output = TRUE}, NULL);
    wait_until_finished(recorder);
    return g_strdup(drt_recorder_get_output(recorder));
}

static void test_environment(void)
{
    g_autofree char *agents = drt_test_dup_built_path("backends/vulkan");
    g_autofree char *real = realpath(agents, NULL);
    g_autoptr(DrtLaunch) launch = make_script_launch(
        "echo $XDG_CONFIG_DIRS $DRAWTIME_ENABLE ${DRAWTIME_SAMPLING_MODE-unset} \"$EXTRA\"");
    g_assert_true(drt_launch_parse_environment(launch, "XDG_CONFIG_DIRS=", NULL));
    g_autofree char *plain = run_for_output(launch);
    g_autofree char *plain_expected = g_strconcat(real, ":/etc/xdg 1 unset \n", NULL);
    g_assert_cmpstr(plain, ==, plain_expected);

    g_assert_true(drt_launch_parse_environment(launch, "XDG_CONFIG_DIRS=/a:/b EXTRA='x= y'", NULL));
    launch->settings[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_RENDERPASS;
    g_autofree char *chosen = run_for_output(launch);
    g_autofree char *chosen_expected = g_strconcat(real, ":/a:/b 1 renderpass x= y\n", NULL);
    g_assert_cmpstr(chosen, ==, chosen_expected);
}

static void write_file(const char *name, const char *bytes, gssize size_bytes, int mode)
{
    g_autofree char *path = drt_test_dup_temp_path(name);
    g_assert_true(g_file_set_contents_full(path, bytes, size_bytes, 0, mode, NULL));
}

static void test_relative_to_folder(void)
{
    write_file("no-first-line", "echo ran \"$1\"", -1, 0755);
    g_autoptr(DrtLaunch) launch = drt_launch_new("./no-first-line", DRT_STRV("a b"));
    launch->folder = drt_test_dup_temp_path("");
    g_autofree char *output = run_for_output(launch);
    g_assert_cmpstr(output, ==, "ran a b\n");
}

static guint count_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    guint count = 0;
    while (entries && g_dir_read_name(entries))
        count++;
    return count;
}

static void test_failure_changes_nothing(void)
{
    static const struct {
        const char *program;
        DrtRecordError code;
        const char *advice;
    } cases[] = {
        {"drawtime-has-no-such-program", DRT_RECORD_ERROR_NOT_FOUND, "PATH"},
        {"", DRT_RECORD_ERROR_NOT_FOUND, "PATH"},
        {"./missing", DRT_RECORD_ERROR_NOT_FOUND, "Check the path"},
        {"./orphan", DRT_RECORD_ERROR_NOT_FOUND, "interpreter"},
        {"./plain", DRT_RECORD_ERROR_NOT_EXECUTABLE, "chmod"},
        {"./foreign", DRT_RECORD_ERROR_NOT_EXECUTABLE, "not a program for this system"},
        {"/", DRT_RECORD_ERROR_NOT_EXECUTABLE, "folder"},
    };
    write_file("orphan", "#!/no/such/shell\n", -1, 0755);
    write_file("plain", "echo\n", -1, 0644);
    write_file("foreign", "MZ\0\0\1\2\3\4", 8, 0755);
    touch("old");
    g_autofree char *old = drt_test_dup_temp_path("old");
    g_autofree char *fresh = drt_test_dup_temp_path("new");
    g_autofree char *library = drt_library_dup_folder();
    const DrtRecorderOptions outputs[] = {{old, .replace = TRUE}, {fresh}, {NULL}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases) * G_N_ELEMENTS(outputs); i++) {
        size_t row = i / G_N_ELEMENTS(outputs);
        g_autoptr(DrtLaunch) launch = drt_launch_new(cases[row].program, NULL);
        launch->folder = drt_test_dup_temp_path("");
        g_autoptr(GError) error = NULL;
        g_assert_null(drt_test_record_launch(launch, &outputs[i % G_N_ELEMENTS(outputs)], &error));
        g_assert_error(error, DRT_RECORD_ERROR, (int)cases[row].code);
        drt_test_assert_contains(error->message, cases[row].program);
        drt_test_assert_contains(error->message, cases[row].advice);

        g_autofree char *kept = wait_and_read("old");
        g_assert_cmpstr(kept, ==, "old");
        g_assert_cmpuint(count_entries(launch->folder), ==, 4);
        g_assert_cmpuint(count_entries(library), ==, 0);
    }
}

static void test_missing_folder(void)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("true", NULL);
    launch->folder = drt_test_dup_temp_path("gone");
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_test_record_launch(launch, NULL, &error));
    g_assert_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID);
    drt_test_assert_contains(error->message, launch->folder);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/launch/saved", test_saved);
    g_test_add_func("/launch/text", test_text);
    g_test_add_func("/launch/library", test_library);
    g_test_add_func("/launch/environment", test_environment);
    g_test_add_func("/launch/relative-to-folder", test_relative_to_folder);
    g_test_add_func("/launch/failure-changes-nothing", test_failure_changes_nothing);
    g_test_add_func("/launch/missing-folder", test_missing_folder);
    return g_test_run();
}
