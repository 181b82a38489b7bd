#include "config.h"

#include "app/recording.h"

#include "engine/analysis/units.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/signalfd.h>

typedef struct {
    DrtRecorder *recorder;
    gboolean is_launched;
    gboolean is_far;
    gboolean is_delayed;
    gboolean kill_at_end;
    const char *said_phase; /* the latest of what it is waiting for or doing */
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
        /* The terminal sends a key's signal to the program too, if that is here. */
        if ((!is_key || self->is_far) && self->is_launched) {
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

/* Another machine's program is not to control this terminal. */
static void on_output(DrtRecorder *recorder, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    drt_append_escaped(safe, text, "\n\r\t");
    fputs(isatty(STDOUT_FILENO) ? safe->str : text, stdout);
    fflush(stdout);
}

/* The format takes the program's name and its pid. */
static const char *get_phase(const Recording *self)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(self->recorder);
    if (status->is_connecting ||
        (!status->pid && drt_recorder_get_kind(self->recorder) != DRT_TARGET_AWAIT))
        return NULL;
    if (!status->pid)
        return N_("Waiting for the program. Start it with \"drawtime run -- PROGRAM\".");
    if (status->delay_left_ns == DRT_DELAY_UNTIL_START)
        return N_("\"drawtime trigger start\" begins the recording of \"%s\" (%d).");
    if (status->state != DRT_RECORDER_RECORDING)
        return NULL;
    const DrtLaunch *launch = drt_recorder_get_launch(self->recorder);
    if (self->is_launched && status->can_trace && !launch->traced_frame && !launch->trace_after_ns)
        return N_("\"drawtime trigger trace\" captures a thread trace of \"%s\" (%d).");
    if (!self->is_launched && self->kill_at_end)
        return N_("Recording \"%s\" (%d). Ctrl+C ends the recording and the program.");
    if (!self->is_launched)
        return N_("Recording \"%s\" (%d). Ctrl+C detaches.");
    return self->is_delayed ? N_("Recording \"%s\" (%d).") : NULL;
}

static void say_phase(Recording *self)
{
    const char *phase = get_phase(self);
    if (!phase || phase == self->said_phase)
        return;
    self->said_phase = phase;
    g_autofree char *name = drt_launch_dup_name(drt_recorder_get_launch(self->recorder));
    drt_cli_say(_(phase), name, drt_recorder_get_status(self->recorder)->pid);
}

static void say_what_was_saved(DrtRecorder *recorder)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    if (status->counters_only)
        drt_cli_say(_("Recorded counters for %s (%s) to %s"),
                    drt_format_duration(status->elapsed_ns).text,
                    drt_format_size(status->size_bytes).text, drt_recorder_get_path(recorder));
    else
        drt_cli_say(ngettext("Recorded %s frame in %s (%s) to %s",
                             "Recorded %s frames in %s (%s) to %s", status->frames),
                    drt_format_count(status->frames).text,
                    drt_format_duration(status->elapsed_ns).text,
                    drt_format_size(status->size_bytes).text, drt_recorder_get_path(recorder));
    if (status->traces > 0)
        drt_cli_say(ngettext("It keeps %u thread trace, which \"drawtime traces\" saves as a file.",
                             "It keeps %u thread traces, which \"drawtime traces\" saves as files.",
                             status->traces),
                    status->traces);
    if (status->dropped_events > 0)
        drt_cli_say(ngettext("%s event was dropped because recording could not keep up. Choose a "
                             "coarser --mode, or a faster disk.",
                             "%s events were dropped because recording could not keep up. Choose a "
                             "coarser --mode, or a faster disk.",
                             status->dropped_events),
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

static void see_to_end(Recording *self)
{
    DrtRecorder *recorder = self->recorder;
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_signal_connect(recorder, "note", G_CALLBACK(on_note), said);
    while (status->state != DRT_RECORDER_FINISHED) {
        say_phase(self);
        g_main_context_iteration(NULL, TRUE);
    }
    g_signal_handlers_disconnect_by_data(recorder, said);

    const GError *error = drt_recorder_get_error(recorder);
    if (error && !g_hash_table_contains(said, error->message))
        drt_cli_say("%s", error->message);
    if (status->has_work)
        say_what_was_saved(recorder);
}

static int leave_attached(const Recording *self)
{
    const DrtRecorderStatus *status = drt_recorder_get_status(self->recorder);
    if (self->kill_at_end && status->has_work) {
        drt_recorder_quit_program(self->recorder);
        while (status->running)
            g_main_context_iteration(NULL, TRUE);
    }
    return drt_recorder_get_error(self->recorder) ? DRT_EXIT_ERROR : EXIT_SUCCESS;
}

static int get_failure_status(const GError *error)
{
    return error->code == DRT_RECORD_ERROR_NOT_FOUND        ? DRT_EXIT_NOT_FOUND
           : error->code == DRT_RECORD_ERROR_NOT_EXECUTABLE ? DRT_EXIT_NOT_EXECUTABLE
                                                            : DRT_EXIT_RECORD_FAILED;
}

static int see_launched_out(const Recording *self)
{
    DrtRecorder *recorder = self->recorder;
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    if (self->kill_at_end)
        drt_recorder_quit_program(recorder);
    else if (status->running && !self->interruption)
        drt_cli_say(_("Waiting for the program to end. With --kill, it ends with the recording."));
    while (must_wait(self))
        g_main_context_iteration(NULL, TRUE);

    g_autofree char *exit_text = drt_recorder_dup_exit_text(recorder);
    if (exit_text && !self->interruption)
        drt_cli_say("%s", exit_text);

    if (drt_recorder_get_error(recorder))
        return get_failure_status(drt_recorder_get_error(recorder));
    if (self->interruption && (status->quit || !status->exited))
        return 128 + self->interruption;
    return status->quit ? EXIT_SUCCESS : status->exit_status;
}

int drt_cli_say_launch_error(const GError *error)
{
    drt_cli_say("%s", error->message);
    return get_failure_status(error);
}

int drt_cli_record(const DrtCliRecording *recording, DrtTargetKind kind, pid_t pid)
{
    Recording self = {
        .is_launched = kind == DRT_TARGET_LAUNCH,
        .is_far = recording->machine != NULL,
        .is_delayed = recording->recorder.delay_ns > 0,
        .kill_at_end = recording->kill_at_end,
    };
    g_autoptr(GError) error = NULL;
    const int signal_fd = open_signals();
    if (signal_fd < 0)
        g_set_error(&error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Cannot start the recorder: %s. Close some programs and try again."),
                    g_strerror(errno));
    g_autoptr(DrtRecorder) recorder =
        error ? NULL
              : drt_machine_record(recording->machine, &(DrtTarget){kind, recording->launch, pid},
                                   &recording->recorder, &error);
    if (!recorder) {
        const int launch_status = drt_cli_say_launch_error(error);
        return self.is_launched ? launch_status : DRT_EXIT_ERROR;
    }

    self.recorder = recorder;
    g_signal_connect(recorder, "output", G_CALLBACK(on_output), NULL);
    guint source = g_unix_fd_add(signal_fd, G_IO_IN, on_signal, &self);
    see_to_end(&self);
    const int exit_status = self.is_launched ? see_launched_out(&self) : leave_attached(&self);
    g_source_remove(source);
    return exit_status;
}
