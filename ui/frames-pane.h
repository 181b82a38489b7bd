/* What a session with frames shows: the summary and the strip, the page on show, the side panel,
 * and the keys that move through them. Timeline and Counters are two looks of one timeline; any
 * other page's pane is made when it is first shown. Main thread. */
#pragma once

#include "ui/pages.h"
#include "widgets/paint/axis.h"

#define DRT_TYPE_FRAMES_PANE (drt_frames_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtFramesPane, drt_frames_pane, DRT, FRAMES_PANE, DrtPane)

/* Takes a lower-case key and only accelerator modifiers. Returns whether it used the key. */
gboolean drt_frames_pane_handle_key(DrtFramesPane *self, guint keyval, GdkModifierType modifiers);
void drt_frames_pane_show_details(DrtFramesPane *self, gboolean shown);
/* And there the item, unless that is 0. */
void drt_frames_pane_show_page(DrtFramesPane *self, const DrtPage *page, uint64_t item);
/* What the timeline or the graphs show; empty on another page. */
DrtTimeRange drt_frames_pane_get_view(DrtFramesPane *self);
