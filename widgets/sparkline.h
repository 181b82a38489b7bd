/* A few values as a small graph from zero, without a scale. Main thread. */
#pragma once

#include <gtk/gtk.h>

#define DRT_TYPE_SPARKLINE (drt_sparkline_get_type())
G_DECLARE_FINAL_TYPE(DrtSparkline, drt_sparkline, DRT, SPARKLINE, GtkWidget)

/* They are copied. NaN leaves a gap. */
void drt_sparkline_set(DrtSparkline *self, const float *values, guint count);
