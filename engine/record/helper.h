/* Runs a helper program that asks the drivers something, so that their crash or hang is not ours.
 * It blocks, for up to half a minute. Any thread. */
#pragma once

#include <gio/gio.h>

typedef enum {
    DRT_HELPER_ANSWERED,
    DRT_HELPER_HUNG,
    DRT_HELPER_CRASHED,
} DrtHelperEnd;

/* Appends its standard output. Returns FALSE if it could not be started or was cancelled. */
gboolean drt_helper_run(const char *const *argv, GStrv environment, GByteArray *output,
                        DrtHelperEnd *end, GCancellable *cancellable, GError **error);

/* The same for one that writes text, which is empty if it did not run. `end` may be NULL. */
char *drt_helper_dup_text(const char *const *argv, GStrv environment, DrtHelperEnd *end,
                          GCancellable *cancellable, GError **error);
