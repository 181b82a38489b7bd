/* Empties a stream's inbox: submissions go to their queues and frames, boundaries end frames, and
 * definitions and rows go to the recorder and the ledger.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/pump.h"

/* Returns whether there was anything. */
bool drt_intake_run(DrtPump *pump, bool drops_spans);

void drt_intake_end_frame(DrtPump *pump, const DrtBoundaryItem *boundary);
