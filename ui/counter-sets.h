/* The presets and the saved sets, each with a check box for all its counters. A saved set's button
 * activates "picker.delete-set" with its id.
 *
 * Signals:
 *   "toggled" (const char *request, gboolean chosen)   by the user
 *
 * Main thread. */
#pragma once

#include "engine/counters/catalogue.h"

#include <adwaita.h>

#define DRT_TYPE_COUNTER_SETS (drt_counter_sets_get_type())
G_DECLARE_FINAL_TYPE(DrtCounterSets, drt_counter_sets, DRT, COUNTER_SETS, AdwBin)

void drt_counter_sets_fill(DrtCounterSets *self, const DrtCatalogue *catalogue);
/* Ticks the sets whose counters are all among these ids. */
void drt_counter_sets_update(DrtCounterSets *self, GPtrArray *chosen);

/* The ids of what a request means in a catalogue, without those that are always on. Items that are
 * unknown or unavailable here stay, as they may mean something to another driver. */
GPtrArray *drt_request_dup_ids(const char *request, const DrtCatalogue *catalogue);
