/* Where a verb writes: standard output, or a file that ends up whole or not at all. It is never
 * the input. Functions that fail have said why. Main thread. */
#pragma once

#include <gio/gio.h>

typedef struct {
    GOutputStream *stream;
    const char *name;    /* for messages */
    char *partial_path;  /* the file that we made, or NULL */
    char *replaced_path; /* what it is renamed to at the end, or NULL */
} DrtDestination;

/* Without a path, or with "-", standard output. */
gboolean drt_destination_open(DrtDestination *self, const char *path, gboolean force,
                              const char *input_path);

/* Given the error that ended the writing, it removes what was written and fails. */
gboolean drt_destination_close(DrtDestination *self, const GError *error);
