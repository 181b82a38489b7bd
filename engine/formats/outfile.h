/* A file that ends up whole or not at all: it is written under another name, and takes its own at
 * the end. A pipe or a device is written as it is. It is never the file that is being read.
 *
 * One thread at a time. */
#pragma once

#include <gio/gio.h>

typedef struct {
    GOutputStream *stream;
    char *name; /* for messages */
    char *path; /* these two are NULL for a pipe or a device */
    char *draft_path;
    gboolean replace;
} DrtOutfile;

/* A NULL path is standard output, and input_path may be NULL. Without `replace`, a file that exists
 * fails with G_IO_ERROR_EXISTS. */
gboolean drt_outfile_open(DrtOutfile *self, const char *path, gboolean replace,
                          const char *input_path, GError **error);

/* Given the fault that ended the writing, it removes what was written and passes the fault on. */
gboolean drt_outfile_close(DrtOutfile *self, const GError *fault, GError **error);
