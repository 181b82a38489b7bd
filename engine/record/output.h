/* The session file's life: its name, its writer, and the file that it replaces, which is kept
 * aside until there is something better in its place. One thread at a time. */
#pragma once

#include "engine/session/writer.h"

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

/* Takes a writer's error and gives the DRT_RECORD_ERROR that says the same. */
GError *drt_output_convert_error(GError *cause);

GError *drt_output_new_full_error(const DrtOutput *self);
