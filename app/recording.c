#include "config.h"

#include "app/recording.h"

#include "app/cli.h"
#include "engine/analysis/units.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/signalfd.h>

typedef struct {
    DrtRecorder *recorder;
    gboolean kill_at_end;
    int interruption;       /* the latest signal, or 0 */
    gboolean leave_program; /* do not wait for its end */
} Recording;

static gboolean is_ignored(int signal_number)
{
    struct sigaction action;
    return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* A signalfd leaves the dispositions as they are, for the program, and tells who sent a signal. */
static int open_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static gboolean on_signal(int fd, GIOCondition condition, gpointer data)
{
    Recording *self = data;
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        gboolean is_key = info.ssi_code == SI_KERNEL && number != SIGHUP;
        /* Under nohup, or as a script's background job. */
        if (is_ignored(number) && (is_key || number == SIGHUP))
            continue;

        drt_recorder_stop(self->recorder);
        /* The terminal sends a key's signal to the program too. */
        if (!is_key) {
            drt_recorder_signal_program(self->recorder, number);
            self->leave_program = !self->kill_at_end && (self->interruption || is_ignored(number));
        }
        self->interruption = number;
    }
    return G_SOURCE_CONTINUE;
}

static void on_note(DrtRecorder *recorder, const char *text, gpointer said)
{
    g_hash_table_add(said, g_strdup(text));
    drt_cli_say("%s", text);
}

static void say_what_was_saved(DrtRecorder *recorder)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    drt_cli_say(ngettext("Recorded %s frame in %s (%s) to %s",
                         "Recorded %s frames in %s (%s) to %s", status->frames),
                drt_format_count(status->frames).text, drt_format_duration(status->elapsed_ns).text,
                drt_format_size(status->size_bytes).text, drt_recorder_get_path(recorder));
    if (status->dropped_events > 0)
        drt_cli_say(_("%s events were dropped because recording could not keep up. Choose a "
                      "coarser --mode, or a faster disk."),
                    drt_format_count(status->dropped_events).text);
}

static gboolean must_wait(const Recording *self)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(self->recorder);
    /* What a launcher left running may be out of the terminal's reach. */
    if (self->interruption && status->exited && !self->kill_at_end)
        return FALSE;
    return status->running && !self->leave_program;
}

static int see_through(Recording *self)
{
    DrtRecorder *recorder = self->recorder;
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_signal_connect(recorder, "note", G_CALLBACK(on_note), said);
    while (status->state != DRT_RECORDER_FINISHED)
        g_main_context_iteration(NULL, TRUE);

    const GError *error = drt_recorder_get_error(recorder);
    if (error && !g_hash_table_contains(said, error->message))
        drt_cli_say("%s", error->message);
    if (status->has_work)
        say_what_was_saved(recorder);

    if (self->kill_at_end)
        drt_recorder_quit_program(recorder);
    else if (status->running && !self->interruption)
        drt_cli_say(_("Waiting for the program to end. With --kill, it ends with the recording."));
    while (must_wait(self))
        g_main_context_iteration(NULL, TRUE);

    g_autofree char *exit_text = drt_recorder_dup_exit_text(recorder);
    if (exit_text && !self->interruption)
        drt_cli_say("%s", exit_text);

    if (error)
        return DRT_EXIT_RECORD_FAILED;
    if (self->interruption && (status->quit || !status->exited))
        return 128 + self->interruption;
    return status->quit ? EXIT_SUCCESS : status->exit_status;
}

int drt_cli_record(const DrtLaunch *launch, const DrtRecorderOptions *options, gboolean kill_at_end)
{
    int signal_fd = open_signals();
    if (signal_fd < 0) {
        drt_cli_say(_("Cannot start the recorder: %s. Close some programs and try again."),
                    g_strerror(errno));
        return DRT_EXIT_RECORD_FAILED;
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRecorder) recorder = drt_recorder_launch(launch, options, &error);
    if (!recorder) {
        drt_cli_say("%s", error->message);
        return error->code == DRT_RECORD_ERROR_NOT_FOUND        ? DRT_EXIT_NOT_FOUND
               : error->code == DRT_RECORD_ERROR_NOT_EXECUTABLE ? DRT_EXIT_NOT_EXECUTABLE
                                                                : DRT_EXIT_RECORD_FAILED;
    }

    Recording self = {recorder, kill_at_end};
    guint source = g_unix_fd_add(signal_fd, G_IO_IN, on_signal, &self);
    int exit_status = see_through(&self);
    g_source_remove(source);
    return exit_status;
}
