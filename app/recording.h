/* A recording as the command line makes it: it stands in for the program, passing on signals and
 * the exit status, and says on standard error what was saved. Main thread, before any other. */
#pragma once

#include "engine/record/recorder.h"

/* Returns the exit status. With kill_at_end, the program ends with the recording. */
int drt_cli_record(const DrtLaunch *launch, const DrtRecorderOptions *options,
                   gboolean kill_at_end);
