#include "config.h"

#include "engine/record/program.h"

#include "engine/record/process.h"

#include <glib/gi18n-lib.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUIT_GRACE_US (3 * G_TIME_SPAN_SECOND)

/* Not our child, so its pid may be reused: the start time tells the two apart. */
typedef struct {
    pid_t pid;
    guint64 start_ticks;
} Process;

static void forget_ended(DrtProgram *self)
{
    for (guint i = self->others->len; i-- > 0;) {
        const Process *process = &g_array_index(self->others, Process, i);
        DrtProcessState state;
        if (!drt_process_read_state(process->pid, &state) ||
            state.start_ticks != process->start_ticks)
            g_array_remove_index_fast(self->others, i);
    }
}

void drt_program_init(DrtProgram *self)
{
    *self = (DrtProgram){.others = g_array_new(FALSE, FALSE, sizeof(Process))};
}

void drt_program_set_child(DrtProgram *self, pid_t pid, gboolean has_group)
{
    self->pid = pid;
    self->has_group = has_group;
    self->is_child = self->is_running = TRUE;
}

void drt_program_adopt(DrtProgram *self, pid_t pid)
{
    self->pid = pid;
    g_array_set_size(self->others, 0);
    drt_program_add_process(self, pid);
    self->is_running = self->others->len > 0;
}

void drt_program_reap(DrtProgram *self)
{
    if (self->is_child)
        waitpid(self->pid, NULL, WNOHANG);
}

void drt_program_finish(DrtProgram *self)
{
    g_array_unref(self->others);
}

void drt_program_add_process(DrtProgram *self, pid_t pid)
{
    DrtProcessState state;
    if (pid <= 0 || (self->is_child && pid == self->pid) || pid == getpid() ||
        !drt_process_read_state(pid, &state))
        return;
    const Process process = {pid, state.start_ticks};
    forget_ended(self);
    for (guint i = 0; i < self->others->len; i++) {
        if (g_array_index(self->others, Process, i).pid == pid)
            return;
    }
    g_array_append_val(self->others, process);
    if (self->quit) {
        kill(pid, SIGTERM);
        self->kill_at_us = g_get_monotonic_time() + QUIT_GRACE_US;
    }
}

gboolean drt_program_update(DrtProgram *self)
{
    if (self->kill_at_us && g_get_monotonic_time() >= self->kill_at_us) {
        self->kill_at_us = 0;
        drt_program_signal(self, SIGKILL);
    }

    siginfo_t end = {0};
    if (self->is_child && !self->exited &&
        waitid(P_PID, self->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid != 0) {
        self->exited = TRUE;
        self->exit_signal = end.si_code == CLD_EXITED ? 0 : end.si_status;
        self->exit_status = self->exit_signal ? 128 + self->exit_signal : end.si_status;
    }
    const gboolean has_child = self->is_child && !self->exited;
    if (!has_child)
        forget_ended(self);
    self->is_running = has_child || self->others->len > 0;
    return self->is_running;
}

void drt_program_signal(DrtProgram *self, int signal_number)
{
    forget_ended(self);
    if (self->is_child)
        kill(self->has_group ? -self->pid : self->pid, signal_number);
    for (guint i = 0; i < self->others->len; i++) {
        pid_t pid = g_array_index(self->others, Process, i).pid;
        if (!self->has_group || getpgid(pid) != self->pid)
            kill(pid, signal_number);
    }
}

void drt_program_quit(DrtProgram *self)
{
    self->must_quit = TRUE;
    if (self->quit)
        return;
    self->quit = drt_program_update(self);
    self->kill_at_us = g_get_monotonic_time() + QUIT_GRACE_US;
    drt_program_signal(self, SIGTERM);
}

char *drt_describe_exit(const char *name, int exit_status, int exit_signal)
{
    switch (exit_signal) {
    case 0:
        return exit_status == 0
                   ? NULL
                   : g_strdup_printf(_("\"%s\" exited with status %d. Its output may say why."),
                                     name, exit_status);
    case SIGABRT:
    case SIGBUS:
    case SIGFPE:
    case SIGILL:
    case SIGSEGV:
    case SIGSYS:
    case SIGTRAP:
        return g_strdup_printf(_("\"%s\" crashed with signal %d (%s). Look at its output, and "
                                 "check whether it also crashes without Drawtime."),
                               name, exit_signal, g_strsignal(exit_signal));
    default:
        return g_strdup_printf(_("\"%s\" was ended by signal %d (%s)."), name, exit_signal,
                               g_strsignal(exit_signal));
    }
}
