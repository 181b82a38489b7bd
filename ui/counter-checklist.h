/* A survey's counters with check boxes, group by group, and then the unavailable ones with the
 * reason. Only the rows near those in sight have widgets.
 *
 * Signals:
 *   "toggled" (const char *request, gboolean chosen)   by the user; the request is a counter's id
 *
 * Main thread. */
#pragma once

#include "engine/record/survey.h"

#include <adwaita.h>

#define DRT_TYPE_COUNTER_CHECKLIST (drt_counter_checklist_get_type())
G_DECLARE_FINAL_TYPE(DrtCounterChecklist, drt_counter_checklist, DRT, COUNTER_CHECKLIST, AdwBin)

/* Lists those that hold every word of the search, and returns how many they are. `chosen` holds
 * ids, and is shared with the caller; a chosen raw counter is always listed. */
guint drt_counter_checklist_fill(DrtCounterChecklist *self, DrtSurvey *survey, GPtrArray *chosen,
                                 const char *search, gboolean show_raw);
/* After `chosen` has changed. */
void drt_counter_checklist_update(DrtCounterChecklist *self);

static inline gboolean drt_ids_hold(GPtrArray *ids, const char *id)
{
    return g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL);
}

static inline gboolean drt_counter_is_always_on(const DrtCounter *counter)
{
    return !counter->unavailable && counter->traits.flags & DRT_COUNTER_DEFAULT;
}
