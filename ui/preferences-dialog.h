/* The preferences: an agent in every Vulkan program, and keys that work from inside a game.
 *
 * Main thread. */
#pragma once

#include <adwaita.h>

#define DRT_TYPE_PREFERENCES_DIALOG (drt_preferences_dialog_get_type())
G_DECLARE_FINAL_TYPE(DrtPreferencesDialog, drt_preferences_dialog, DRT, PREFERENCES_DIALOG,
                     AdwWindow)
