/* engine/formats/outfile.h for a verb. Functions that fail have said why. Main thread. */
#pragma once

#include "app/task.h"
#include "engine/formats/outfile.h"

typedef DrtOutfile DrtDestination;

/* Without a path, or with "-", standard output. */
gboolean drt_destination_open(DrtDestination *self, const char *path, gboolean force,
                              const char *input_path);

/* Given the error that ended the writing, it removes what was written and fails. */
gboolean drt_destination_close(DrtDestination *self, const GError *error);

/* The same at the end of the task that wrote it, which may then end the process. */
gboolean drt_destination_close_after(DrtDestination *self, DrtTask *task, const GError *error);
