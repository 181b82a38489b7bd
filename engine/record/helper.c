#include "engine/record/helper.h"

#include <gio/gunixinputstream.h>
#include <unistd.h>

#define TIMEOUT_S 30
#define MAX_OUTPUT_BYTES (64u << 20)

/* FALSE if the end of it did not come in time. */
static gboolean read_output(GSubprocess *process, GByteArray *output, GCancellable *cancellable)
{
    const gint64 until_us = g_get_monotonic_time() + TIMEOUT_S * G_TIME_SPAN_SECOND;
    GPollFD fds[2] = {
        {g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(g_subprocess_get_stdout_pipe(process))),
         G_IO_IN},
    };
    const gboolean can_cancel = g_cancellable_make_pollfd(cancellable, &fds[1]);
    ssize_t count = -1;
    while (count != 0 && output->len < MAX_OUTPUT_BYTES && g_get_monotonic_time() < until_us &&
           !g_cancellable_is_cancelled(cancellable)) {
        guint8 bytes[1 << 14];
        if (g_poll(fds, 1 + can_cancel, 1000) <= 0 || !fds[0].revents)
            continue;
        count = read(fds[0].fd, bytes, sizeof bytes);
        g_byte_array_append(output, bytes, MAX(count, 0));
    }
    if (can_cancel)
        g_cancellable_release_fd(cancellable);
    return count == 0;
}

gboolean drt_helper_run(const char *const *argv, GStrv environment, GByteArray *output,
                        DrtHelperEnd *end, GCancellable *cancellable, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_set_environ(launcher, environment);
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawnv(launcher, argv, error);
    if (!process)
        return FALSE;

    *end = DRT_HELPER_ANSWERED;
    /* Its output ends when it does. One that is stuck in the kernel is not waited for. */
    if (!read_output(process, output, cancellable)) {
        g_subprocess_force_exit(process);
        *end = DRT_HELPER_HUNG;
    } else if (g_subprocess_wait(process, cancellable, NULL) &&
               g_subprocess_get_if_signaled(process)) {
        *end = DRT_HELPER_CRASHED;
    }
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

char *drt_helper_dup_text(const char *const *argv, GStrv environment, DrtHelperEnd *end,
                          GCancellable *cancellable, GError **error)
{
    GByteArray *output = g_byte_array_new();
    DrtHelperEnd unwanted;
    drt_helper_run(argv, environment, output, end ? end : &unwanted, cancellable, error);
    return (char *)g_byte_array_free(g_byte_array_append(output, (const guint8 *)"", 1), FALSE);
}
