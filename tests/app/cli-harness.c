#include "tests/app/cli-harness.h"

DrtTestRun *start_shell(const char *script)
{
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *programs = drt_test_make_folder();
    const char *const links[][2] = {
        {"drawtime", "app/drawtime"}, {"agent", FAKE_AGENT}, {"game", "tests/workloads/workload"}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *link = g_build_filename(programs, links[i][0], NULL);
        g_autofree char *target = drt_test_dup_built_path(links[i][1]);
        g_assert_no_errno(symlink(target, link));
    }

    g_autofree char *whole = g_strconcat(
        "cd \"$1\" || exit; export PATH=\"$2:$PATH\" XDG_DATA_HOME=\"$1/data\"; ", script, NULL);
    return drt_test_start(DRT_STRV("sh", "-c", whole, "sh", folder, programs), NULL);
}

DrtTestRun *run_shell(const char *script)
{
    DrtTestRun *run = start_shell(script);
    drt_test_finish(run);
    return run;
}

typedef struct {
    const char *preparation;
    const ShellCase *test;
} PreparedCase;

static void run_case(gconstpointer data)
{
    const PreparedCase *prepared = data;
    const ShellCase *test = prepared->test;
    g_autoptr(DrtTestRun) preparation = run_shell(prepared->preparation);
    drt_test_assert_status(preparation, 0);

    g_autoptr(DrtTestRun) run = run_shell(test->script);
    drt_test_assert_status(run, test->status);
    if (test->err)
        drt_test_assert_contains(run->err, test->err);
    if (test->check) {
        g_autofree char *traced = g_strconcat("set -ex; ", test->check, NULL);
        g_autoptr(DrtTestRun) check = run_shell(traced);
        drt_test_assert_status(check, 0);
    }
}

void add_shell_cases(const char *prefix, const char *preparation, const ShellCase *cases,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat(prefix, "/", cases[i].name, NULL);
        const PreparedCase prepared = {preparation, &cases[i]};
        g_test_add_data_func_full(path, g_memdup2(&prepared, sizeof prepared), run_case, g_free);
    }
}

gint64 get_reported(const char *name, const char *member)
{
    g_autofree char *path = drt_test_dup_temp_path(name);
    g_autoptr(JsonObject) report = drt_test_report(path, NULL);
    return json_object_get_int_member(report, member);
}
