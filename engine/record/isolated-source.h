/* Runs a source in a process of its own, so that a crash or a hang in a vendor's library is only an
 * error of that source. After one, later calls start the process anew, less and less often.
 *
 * The process ends with the thread that started it, so keep an instance on one thread. */
#pragma once

#include "engine/record/source.h"

/* Opens the source, and sets `stand_in` to one whose functions take the state that is returned. It
 * lasts until that is closed. */
void *drt_isolated_source_open(const DrtSource *source, const DrtGpu *gpu, pid_t pid,
                               const DrtSource **stand_in, GError **error);
