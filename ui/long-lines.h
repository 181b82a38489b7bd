/* Pango's time for a line grows faster than its length, so text views get none that is very long.
 *
 * Any thread. */
#pragma once

#include <glib.h>

/* Breaks them, and stops at the first character past max_bytes. Returns whether the text fitted. */
gboolean drt_append_in_lines(GString *to, const char *text, size_t max_bytes);
