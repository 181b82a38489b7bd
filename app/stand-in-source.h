/* The counter source for the demo's made-up sensor. It serves only a demo that plants "throttle",
 * and its counters have ids and names of their own, so they never stand for a GPU's. */
#pragma once

#include "engine/record/source.h"

extern const DrtSource drt_stand_in_source;
