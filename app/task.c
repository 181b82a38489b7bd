#include "app/task.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define QUIET_US 500000
#define STEP_US 100000

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction former[G_N_ELEMENTS(signals)];
static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    interrupted = number;
}

void drt_task_begin(DrtTask *self, const char *title)
{
    /* A job in the background leaves the terminal alone. */
    gboolean has_terminal = tcgetpgrp(STDERR_FILENO) == getpgrp();
    *self = (DrtTask){g_cancellable_new(), title,
                      has_terminal ? g_get_monotonic_time() + QUIET_US : INT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        sigaction(signals[i], NULL, &former[i]);
        if (former[i].sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESETHAND}, NULL);
    }
}

void drt_task_progress(double fraction, void *self)
{
    DrtTask *task = self;
    if (interrupted)
        g_cancellable_cancel(task->cancellable);
    if (g_get_monotonic_time() < task->next_us)
        return;
    task->next_us = g_get_monotonic_time() + STEP_US;
    task->is_shown = TRUE;
    fprintf(stderr, "\r%s: %d %%", task->title, (int)(100 * fraction));
}

void drt_task_hide(DrtTask *self)
{
    if (self->is_shown)
        fputs("\r\033[K", stderr);
    self->is_shown = FALSE;
}

void drt_task_end(DrtTask *self)
{
    drt_task_hide(self);
    g_clear_object(&self->cancellable);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &former[i], NULL);
    if (interrupted)
        raise(interrupted);
}
