/* The switch that gives every Vulkan program of this user a dormant agent, from its next start.
 *
 * It is on while the user's own folder of Vulkan layers holds a manifest for each of our agents.
 * Those files are its only state. Any thread; each call takes about a millisecond. */
#pragma once

#include <glib.h>

gboolean drt_everywhere_is_on(void);

/* Turning it on again points the manifests at this copy of Drawtime. Turning it off removes all
 * that was made, folders too. Fails with DRT_RECORD_ERROR_SETUP. */
gboolean drt_everywhere_set(gboolean on, GError **error);
