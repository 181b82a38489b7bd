#include "config.h"

#include "engine/record/program.h"

#include <glib/gi18n-lib.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUIT_GRACE_US (3 * G_TIME_SPAN_SECOND)

/* Not our child, so its pid may be reused: the start time tells the two apart. */
typedef struct {
    pid_t pid;
    guint64 start_ticks;
} Process;

/* FALSE if it has ended. */
static gboolean read_start_ticks(pid_t pid, guint64 *start_ticks)
{
    enum {
        STATE = 0,
        THREADS = 17,
        START = 19
    };
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!name_end || !name_end[1])
        return FALSE;

    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", -1);
    if (g_strv_length(fields) <= START)
        return FALSE;
    *start_ticks = g_ascii_strtoull(fields[START], NULL, 10);
    /* A process whose first thread has ended looks like a zombie too. */
    return !strchr("ZX", fields[STATE][0]) || g_ascii_strtoull(fields[THREADS], NULL, 10) > 1;
}

static void forget_ended(DrtProgram *self)
{
    for (guint i = self->others->len; i-- > 0;) {
        const Process *process = &g_array_index(self->others, Process, i);
        guint64 start_ticks = 0;
        if (!read_start_ticks(process->pid, &start_ticks) || start_ticks != process->start_ticks)
            g_array_remove_index_fast(self->others, i);
    }
}

void drt_program_init(DrtProgram *self, pid_t pid, gboolean has_group)
{
    *self = (DrtProgram){
        .pid = pid,
        .has_group = has_group,
        .others = g_array_new(FALSE, FALSE, sizeof(Process)),
    };
}

void drt_program_finish(DrtProgram *self)
{
    waitpid(self->pid, NULL, WNOHANG);
    g_array_unref(self->others);
}

void drt_program_add_process(DrtProgram *self, pid_t pid)
{
    Process process = {pid};
    if (pid <= 0 || pid == self->pid || pid == getpid() ||
        !read_start_ticks(pid, &process.start_ticks))
        return;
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
    if (!self->exited && waitid(P_PID, self->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        end.si_pid != 0) {
        self->exited = TRUE;
        self->exit_signal = end.si_code == CLD_EXITED ? 0 : end.si_status;
        self->exit_status = self->exit_signal ? 128 + self->exit_signal : end.si_status;
    }
    if (self->exited)
        forget_ended(self);
    return !self->exited || self->others->len > 0;
}

void drt_program_signal(DrtProgram *self, int signal_number)
{
    forget_ended(self);
    kill(self->has_group ? -self->pid : self->pid, signal_number);
    for (guint i = 0; i < self->others->len; i++) {
        pid_t pid = g_array_index(self->others, Process, i).pid;
        if (!self->has_group || getpgid(pid) != self->pid)
            kill(pid, signal_number);
    }
}

void drt_program_quit(DrtProgram *self)
{
    if (self->quit)
        return;
    self->quit = drt_program_update(self);
    self->kill_at_us = g_get_monotonic_time() + QUIT_GRACE_US;
    drt_program_signal(self, SIGTERM);
}

gboolean drt_any_process_has_variable(const char *variable)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_build_filename("/proc", name, "environ", NULL);
        g_autofree char *text = NULL;
        gsize length = 0;
        if (g_ascii_isdigit(*name) && g_file_get_contents(path, &text, &length, NULL) &&
            memmem(text, length, variable, strlen(variable) + 1))
            return TRUE;
    }
    return FALSE;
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
