/* Captures a program's output through a pipe that outlives us.
 *
 * A pipe without a reader kills its writer, and one that nobody empties blocks it. So a small
 * process holds the reading end too, and sleeps until we close the capture or die; then it throws
 * away what is written, and ends with the last writer. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct DrtCapture DrtCapture;

/* The caller closes writing_fd once the program has it. */
DrtCapture *drt_capture_new(int *writing_fd, GError **error);
void drt_capture_free(DrtCapture *self);

/* To wait on; -1 after the last writer has gone. */
int drt_capture_get_fd(const DrtCapture *self);

/* What is in the pipe now, as valid UTF-8, or NULL. It does not block. */
char *drt_capture_read(DrtCapture *self);
