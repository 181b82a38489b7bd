/* A catalogue of a made-up device, for tests. The test's thread.
 *
 * Discrete: t.a, t.b (counts), t.bytes, t.cycles, t.share (percent), t.raw (raw), t.unit.0, .1 and
 * .5 (raw instances), and t.gone (unavailable). Streaming: s.busy (percent, on by default) and
 * s.clock. The constant device.units is 4. */
#pragma once

#include "engine/session/formula-files.h"

/* Compiled with the formulas, as the user's file "mine.counters". */
DrtCatalogue *device_new(const char *formulas);

void device_add(DrtCatalogue *catalogue, const char *id, DrtUnit unit, DrtSampling sampling);
const DrtCounter *device_get(const DrtCatalogue *catalogue, const char *id);
