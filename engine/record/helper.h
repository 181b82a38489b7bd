/* Runs a helper program that asks the drivers something, so that their crash or hang is not ours.
 * It blocks, for up to half a minute. Any thread. */
#pragma once

#include <gio/gio.h>

/* Appends its standard output. Returns FALSE if it could not be started or was cancelled. Else
 * `fault` is NULL, or a translated phrase for how it failed: "crashed". */
gboolean drt_helper_run(const char *const *argv, GStrv environment, GByteArray *output,
                        const char **fault, GCancellable *cancellable, GError **error);
