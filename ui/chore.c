#include "ui/chore.h"

#include "ui/window.h"

typedef struct {
    const DrtChoreType *type;
    gpointer owner; /* weak */
    gpointer job;
} Chore;

static void run(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    const Chore *chore = data;
    GError *error = NULL;
    if (chore->type->run(chore->job, cancellable, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_done(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Chore *chore = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    if (chore->owner && gtk_widget_get_root(chore->owner) &&
        !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        if (chore->type->done)
            chore->type->done(chore->owner, chore->job, error);
        else if (error)
            drt_window_add_toast(chore->owner, drt_toast_new(error->message));
    }
    g_clear_weak_pointer(&chore->owner);
    chore->type->free(chore->job);
    if (chore->type->changes_sessions) {
        g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()),
                                       "reload-sessions", NULL);
        g_application_release(g_application_get_default());
    }
}

void drt_chore_start(const DrtChoreType *type, gpointer owner, gpointer job,
                     GCancellable *cancellable)
{
    Chore *chore = g_memdup2(&(Chore){type, NULL, job}, sizeof *chore);
    g_set_weak_pointer(&chore->owner, owner);
    if (type->changes_sessions)
        g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, on_done, chore);
    g_task_set_task_data(task, chore, NULL);
    g_task_run_in_thread(task, run);
}
