/* Cards of facts in as many columns as fit, each card below the shortest column so far.
 *
 * Cards are reused from one filling to the next. Main thread. */
#pragma once

#include "engine/analysis/pipeline-details.h"

#include <gtk/gtk.h>

#define DRT_TYPE_CARD_FLOW (drt_card_flow_get_type())
G_DECLARE_FINAL_TYPE(DrtCardFlow, drt_card_flow, DRT, CARD_FLOW, GtkWidget)

void drt_card_flow_fill(DrtCardFlow *self, const DrtFactGroup *groups, uint32_t count);
