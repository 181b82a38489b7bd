#include "tests/support/support.h"

#include <sys/prctl.h>

static void die_with_parent(gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void drt_test_wait_step(gint64 since_us, const char *condition)
{
    if (g_get_monotonic_time() - since_us > DRT_TEST_TIMEOUT_S * G_TIME_SPAN_SECOND)
        g_error("Timed out waiting until %s", condition);
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
}

DrtTestRun *drt_test_start(const char *const *argv, const char *const *environment)
{
    /* Files rather than pipes: the program's children may outlive it and keep them open. */
    g_autofree char *folder = drt_test_make_folder();
    DrtTestRun *run = g_new0(DrtTestRun, 1);
    run->out_path = g_build_filename(folder, "out", NULL);
    run->err_path = g_build_filename(folder, "err", NULL);

    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_stdout_file_path(launcher, run->out_path);
    g_subprocess_launcher_set_stderr_file_path(launcher, run->err_path);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    for (; environment && *environment; environment++) {
        g_auto(GStrv) parts = g_strsplit(*environment, "=", 2);
        if (parts[1])
            g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
        else
            g_subprocess_launcher_unsetenv(launcher, parts[0]);
    }

    g_autoptr(GError) error = NULL;
    run->process = g_subprocess_launcher_spawnv(launcher, argv, &error);
    g_assert_no_error(error);
    const char *pid = g_subprocess_get_identifier(run->process);
    run->pid = pid ? (int)g_ascii_strtoll(pid, NULL, 10) : 0;
    return run;
}

static void on_ended(GObject *process, GAsyncResult *result, gpointer ended)
{
    *(gboolean *)ended = TRUE;
}

void drt_test_finish(DrtTestRun *run)
{
    gboolean program_ended = FALSE;
    g_subprocess_wait_async(run->process, NULL, on_ended, &program_ended);
    drt_test_wait_until(program_ended);
    run->status = g_subprocess_get_if_signaled(run->process)
                      ? 128 + g_subprocess_get_term_sig(run->process)
                      : g_subprocess_get_exit_status(run->process);
    g_assert_true(g_file_get_contents(run->out_path, &run->out, NULL, NULL));
    g_assert_true(g_file_get_contents(run->err_path, &run->err, NULL, NULL));
}

DrtTestRun *drt_test_run(const char *const *argv, const char *const *environment)
{
    DrtTestRun *run = drt_test_start(argv, environment);
    drt_test_finish(run);
    return run;
}

DrtTestRun *drt_test_run_drawtime(const char *const *arguments, const char *const *environment)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, drawtime);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return drt_test_run((const char *const *)argv, environment);
}

void drt_test_check_status(const DrtTestRun *run, int expected, const char *where)
{
    if (run->status != expected)
        g_error("%s: the status is %d, not %d, after:\n%s", where, run->status, expected, run->err);
}

void drt_test_check_contains(const char *text, const char *part, const char *where)
{
    if (!text || !strstr(text, part))
        g_error("%s: \"%s\" is not in:\n%s", where, part, text ? text : "(null)");
}

void drt_test_run_free(DrtTestRun *run)
{
    g_subprocess_force_exit(run->process);
    g_object_unref(run->process);
    g_free(run->out);
    g_free(run->err);
    g_free(run->out_path);
    g_free(run->err_path);
    g_free(run);
}
