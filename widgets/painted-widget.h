/* A widget that paints with Cairo and keeps the picture, so that hovering, and redraws of the rest
 * of the window, cost no painting. Subclasses draw what changes often after chaining up snapshot.
 *
 * Main thread. */
#pragma once

#include "widgets/paint/painter.h"

#include <gtk/gtk.h>

#define DRT_TYPE_PAINTED_WIDGET (drt_painted_widget_get_type())
G_DECLARE_DERIVABLE_TYPE(DrtPaintedWidget, drt_painted_widget, DRT, PAINTED_WIDGET, GtkWidget)

struct _DrtPaintedWidgetClass {
    GtkWidgetClass parent_class;
    void (*paint)(DrtPaintedWidget *self, DrtPainter *painter, cairo_t *cr);
};

/* The picture is painted again at the next redraw. */
void drt_painted_widget_invalidate(DrtPaintedWidget *self);
/* What it shows or has selected now, for a screen reader. */
void drt_painted_widget_describe(gpointer self, const char *text);
/* Valid until the style changes. */
DrtPainter *drt_painted_widget_get_painter(DrtPaintedWidget *self);

/* The palette of any widget's style. */
DrtPalette drt_widget_get_palette(GtkWidget *widget);
void drt_snapshot_fill(GtkSnapshot *snapshot, DrtColor color, double alpha, double x, double y,
                       double width, double height);
