/* Before a launch with thread traces, a helper finds out whether the driver can do them. That takes
 * as long as opening a device, or half a minute if it hangs, so a toast shows it and can cancel it.
 *
 * Main thread. */
#pragma once

#include "ui/recipe.h"

#include <gtk/gtk.h>

/* Takes the recipe. */
typedef void (*DrtTried)(gpointer owner, DrtRecipe *recipe);

gboolean drt_trace_trial_is_due(const DrtRecipe *recipe);
/* Takes the recipe, and hands it back with the outcome, unless it is cancelled or the owner, a
 * widget, has left its window. */
void drt_trace_trial_start(gpointer owner, DrtRecipe *recipe, GCancellable *cancellable,
                           DrtTried then);
