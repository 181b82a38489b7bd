/* The page on which frames are inspected: summary, strip, timeline, tree and details, and the keys
 * that move through them. As the Counters page it has graphs and their list in place of the last
 * three. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_FRAMES_PANE (drt_frames_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtFramesPane, drt_frames_pane, DRT, FRAMES_PANE, DrtPane)

/* In place of drt_pane_set_document(): it passes the document on to its parts. */
void drt_frames_pane_set_document(DrtFramesPane *self, DrtDocument *document);

/* Takes a lower-case key and only accelerator modifiers. Returns whether it used the key. */
gboolean drt_frames_pane_handle_key(DrtFramesPane *self, guint keyval, GdkModifierType modifiers);
void drt_frames_pane_show_details(DrtFramesPane *self, gboolean shown);
void drt_frames_pane_show_counters(DrtFramesPane *self, gboolean shown);
