/* A small horizontal bar that shows a share of a whole; when full and square, a colour swatch.
 *
 * Main thread. */
#pragma once

#include <gtk/gtk.h>
#include <stdint.h>

#define DRT_TYPE_SHARE_BAR (drt_share_bar_get_type())
G_DECLARE_FINAL_TYPE(DrtShareBar, drt_share_bar, DRT, SHARE_BAR, GtkWidget)

GtkWidget *drt_share_bar_new(void);
/* From 0 to 1. With NAN, for what was not measured, not even the trough is drawn. */
void drt_share_bar_set(DrtShareBar *self, double share, uint32_t hue);
