#include "widgets/sparkline.h"

#include "widgets/painted-widget.h"

#include <math.h>

/* A level line lies lower, so that it does not look like a load at its limit. */
#define MIN_TOP_OVER_LEAST 2

struct _DrtSparkline {
    GtkWidget parent_instance;
    float *values;
    guint count;
};

G_DEFINE_FINAL_TYPE(DrtSparkline, drt_sparkline, GTK_TYPE_WIDGET)

void drt_sparkline_set(DrtSparkline *self, const float *values, guint count)
{
    g_free(self->values);
    self->values = g_memdup2(values, count * sizeof *values);
    self->count = count;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void drt_sparkline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtSparkline *self = DRT_SPARKLINE(widget);
    DrtPalette palette = drt_widget_get_palette(widget);
    DrtColor color = drt_palette_fill(&palette, 1, DRT_TONE_SOLID);
    guint width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    float least = NAN;
    float top = NAN;
    for (guint i = 0; i < self->count; i++) {
        least = fminf(least, self->values[i]);
        top = fmaxf(top, self->values[i]);
    }
    top = fmaxf(top, least * MIN_TOP_OVER_LEAST);
    drt_snapshot_fill(snapshot, palette.foreground, 0.05, 0, 0, width, height);
    for (guint i = 0; i < self->count && top > 0; i++) {
        guint left = i * width / self->count;
        guint right = (i + 1) * width / self->count;
        if (!(self->values[i] >= 0))
            continue;
        double y = round((1 - (double)self->values[i] / top) * (height - 2));
        drt_snapshot_fill(snapshot, color, 0.3, left, y, right - left, height - y);
        drt_snapshot_fill(snapshot, color, 1, left, y, right - left, 2);
    }
}

static void drt_sparkline_finalize(GObject *object)
{
    g_free(DRT_SPARKLINE(object)->values);
    G_OBJECT_CLASS(drt_sparkline_parent_class)->finalize(object);
}

static void drt_sparkline_class_init(DrtSparklineClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_sparkline_finalize;
    widget_class->snapshot = drt_sparkline_snapshot;
    gtk_widget_class_set_css_name(widget_class, "sparkline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void drt_sparkline_init(DrtSparkline *self)
{
    gtk_widget_set_valign(GTK_WIDGET(self), GTK_ALIGN_CENTER);
}
