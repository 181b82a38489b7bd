/* Counters for the hand-written session of fixture.h. The test's thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/session/counter-writer.h"
#include "tests/engine/session/fixture.h"

#include <math.h>

/* The agent's numbers. */
enum {
    VERTICES = 1, /* pipeline.input_vertices */
    SHADED,       /* pipeline.vertex_invocations */
    FRAGMENTS,    /* pipeline.fragment_invocations */
    HITS,         /* hw.hits: a percentage that does not aggregate */
};

/* A fixture that offers those four. */
Fixture *fixture_new_with_counters(void);

/* Values for the next fixture_add(): a line for each counter, with its number and then a value for
 * each event, "-" for none. */
G_GNUC_PRINTF(2, 3) void fixture_add_values(Fixture *self, const char *format, ...);

uint32_t fixture_add_streaming(Fixture *self, const char *id, DrtAggregation aggregation,
                               int64_t period_ns);

/* From the fixture's reader as it is; with the user's file `formulas`, unless that is NULL. */
DrtCounters *fixture_load_counters(Fixture *self, const char *formulas);

uint32_t find_counter(const DrtCounters *counters, const char *id);
