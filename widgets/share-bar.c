#include "widgets/share-bar.h"

#include "widgets/painted-widget.h"

#include <math.h>

struct _DrtShareBar {
    GtkWidget parent_instance;
    double share;
    uint32_t hue;
};

G_DEFINE_FINAL_TYPE(DrtShareBar, drt_share_bar, GTK_TYPE_WIDGET)

GtkWidget *drt_share_bar_new(void)
{
    return g_object_new(DRT_TYPE_SHARE_BAR, NULL);
}

void drt_share_bar_set(DrtShareBar *self, double share, uint32_t hue)
{
    if ((share == self->share || (isnan(share) && isnan(self->share))) && hue == self->hue)
        return;
    self->share = share;
    self->hue = hue;
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_VALUE_NOW,
                                   isnan(share) ? 0 : share, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void drt_share_bar_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtShareBar *self = DRT_SHARE_BAR(widget);
    if (isnan(self->share))
        return;
    DrtPalette palette = drt_widget_get_palette(widget);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    drt_snapshot_fill(snapshot, palette.foreground, 0.07, 0, 0, width, height);
    drt_snapshot_fill(snapshot, drt_palette_fill(&palette, self->hue, DRT_TONE_SOLID), 1, 0, 0,
                      ceil(width * CLAMP(self->share, 0, 1)), height);
}

static void drt_share_bar_class_init(DrtShareBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    widget_class->snapshot = drt_share_bar_snapshot;
    gtk_widget_class_set_css_name(widget_class, "sharebar");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_METER);
}

static void drt_share_bar_init(DrtShareBar *self)
{
    self->share = NAN;
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    gtk_widget_set_valign(GTK_WIDGET(self), GTK_ALIGN_CENTER);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, 0.0,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, 1.0, -1);
}
