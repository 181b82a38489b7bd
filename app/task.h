/* Long work of a verb: it shows its progress on a terminal, and SIGINT, SIGTERM or SIGHUP cancel it
 * so that it can remove what it has begun. Main thread; one at a time. */
#pragma once

#include <gio/gio.h>
#include <stdint.h>

typedef struct {
    GCancellable *cancellable;
    const char *title;
    int64_t next_us;
    gboolean is_shown;
} DrtTask;

/* The title is translated: "Exporting". */
void drt_task_begin(DrtTask *self, const char *title);
void drt_task_progress(double fraction, void *self);
/* Takes the progress off the terminal, before a message. */
void drt_task_hide(DrtTask *self);

/* After a signal it does not return, but ends the process by that signal. */
void drt_task_end(DrtTask *self);
