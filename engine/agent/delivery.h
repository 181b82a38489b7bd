/* Puts a finished submission on the CPU's clock, builds its tree, and hands that to the recorder,
 * to its frame and to the program's own reader.
 *
 * For the worker. */
#pragma once

#include "engine/agent/pump.h"

/* One that is dropped is only counted. */
void drt_deliver(DrtPump *pump, const DrtSubmission *submission, bool is_dropped);
