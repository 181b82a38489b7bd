/* Holds the clocks of a recording's GPUs steady if the user asked for that, gives way to a driver
 * that sets them itself, and notes either in the session. The recorder's thread. */
#pragma once

#include "engine/record/meter.h"

typedef struct DrtClockKeeper DrtClockKeeper;

/* The sink is borrowed. */
DrtClockKeeper *drt_clock_keeper_new(DrtSink *sink, gboolean is_wanted);
/* The program's. */
void drt_clock_keeper_set_environment(DrtClockKeeper *self, GStrv environment);
/* Gives the clocks back. */
void drt_clock_keeper_free(DrtClockKeeper *self);

/* For these running meters. Unless it is urgent, it does nothing if it did so a moment ago. */
void drt_clock_keeper_update(DrtClockKeeper *self, const GPtrArray *meters, gboolean is_urgent);
