/* The switch that gives this user's programs a dormant agent, from their next start.
 *
 * It holds only for an API whose loader searches a folder of the user's (DRT_ENTRY_MANIFEST), and
 * is on while that folder has a manifest for each of our agents. The other agents would need a
 * variable for the whole login, which cannot be taken back from the running desktop, and a
 * preloaded one would be in every process, down to the screen locker.
 *
 * Those files are its only state. Any thread; each call takes about a millisecond. */
#pragma once

#include <glib.h>

gboolean drt_everywhere_is_on(void);

/* Turning it on again points the manifests at this copy of Drawtime. Turning it off removes all
 * that was made, folders too. Fails with DRT_RECORD_ERROR_SETUP. */
gboolean drt_everywhere_set(gboolean on, GError **error);
