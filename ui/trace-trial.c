#include "config.h"

#include "ui/trace-trial.h"

#include "engine/record/tracing.h"
#include "ui/chore.h"
#include "ui/window.h"

#include <glib/gi18n.h>

typedef struct {
    DrtRecipe *recipe;
    DrtTried then;
    AdwToast *toast; /* weak */
} Trial;

gboolean drt_trace_trial_is_due(const DrtRecipe *recipe)
{
    return recipe->kind == DRT_TARGET_LAUNCH && !recipe->machine && recipe->launch->thread_traces &&
           !recipe->refused_device;
}

static gboolean run(gpointer data, GCancellable *cancellable, GError **error)
{
    DrtRecipe *recipe = ((Trial *)data)->recipe;
    recipe->refused_device = drt_tracing_find_refused_device(recipe->launch, cancellable);
    return TRUE;
}

static void on_done(gpointer owner, gpointer data, const GError *error)
{
    Trial *trial = data;
    trial->then(owner, g_steal_pointer(&trial->recipe));
}

static void trial_free(gpointer data)
{
    Trial *trial = data;
    if (trial->toast)
        adw_toast_dismiss(trial->toast);
    g_clear_weak_pointer(&trial->toast);
    g_clear_pointer(&trial->recipe, drt_recipe_free);
    g_free(trial);
}

void drt_trace_trial_start(gpointer owner, DrtRecipe *recipe, GCancellable *cancellable,
                           DrtTried then)
{
    static const DrtChoreType type = {run, on_done, trial_free};
    Trial *trial = g_memdup2(&(Trial){recipe, then}, sizeof *trial);
    g_set_weak_pointer(&trial->toast, drt_toast_new(_("Trying thread traces with the driver…")));
    g_object_set(trial->toast, "timeout", 0, "priority", ADW_TOAST_PRIORITY_HIGH, "button-label",
                 _("_Cancel"), NULL);
    g_signal_connect_object(trial->toast, "button-clicked", G_CALLBACK(g_cancellable_cancel),
                            cancellable, G_CONNECT_SWAPPED);
    drt_window_add_toast(owner, trial->toast);
    drt_chore_start(&type, owner, trial, cancellable);
}
