/* The session file's life: its name, its writer, and the file that it replaces, which is kept
 * aside until there is something better in its place. One thread at a time. */
#pragma once

#include "engine/record/recorder.h"

typedef struct {
    char *path; /* absolute */
    char *aside_path;
    DrtWriter *writer;
} DrtOutput;

/* With no path, a new file in the library. On failure nothing has changed. */
gboolean drt_output_open(DrtOutput *self, const char *path, const char *program_name,
                         const DrtWriterOptions *options, GError **error);

/* The recording is worth keeping: the replaced file goes for good. */
void drt_output_keep(DrtOutput *self);

/* Removes the session and brings back the replaced file. */
void drt_output_discard(DrtOutput *self);

void drt_output_clear(DrtOutput *self);

/* For the thread that writes, so that a limit on file size is an error and not the window's end. */
void drt_output_prepare_thread(void);

/* The next three keep the first error in `first`, as drt_keep_first_error() does. */

gboolean drt_output_commit(DrtOutput *self, GError **first);

/* Puts the file's size into the status. FALSE if its disk is nearly full, which is an
 * error unless `first` is NULL. */
gboolean drt_output_measure(DrtOutput *self, DrtRecorderStatus *status, GError **first);

/* Finishes the session, or discards it if the status has no work. The recorder is then finished. */
void drt_output_finish(DrtOutput *self, DrtEnding ending, int ending_status,
                       DrtRecorderStatus *status, GError **first);
