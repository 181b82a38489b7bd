/* Work that would hold up the window and needs no open session, each on a thread of its own.
 *
 * Main thread. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    /* On another thread. */
    gboolean (*run)(gpointer job, GCancellable *cancellable, GError **error);
    /* On the main thread, if the owner is still in a window and nothing was cancelled; the error is
     * NULL after a success. If this is NULL, an error becomes a toast. */
    void (*done)(gpointer owner, gpointer job, const GError *error);
    GDestroyNotify free; /* on the main thread */
    /* It changes sessions: Drawtime does not exit before its end, and every view catches up. */
    gboolean changes_sessions;
} DrtChoreType;

/* Takes the job. The owner is a widget, and the cancellable may be NULL. */
void drt_chore_start(const DrtChoreType *type, gpointer owner, gpointer job,
                     GCancellable *cancellable);
