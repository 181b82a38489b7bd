#include "ui/page-switcher.h"

struct _DrtPageSwitcher {
    GtkWidget parent_instance;
    GtkWidget *wide;
    GtkWidget *narrow;
};

G_DEFINE_FINAL_TYPE(DrtPageSwitcher, drt_page_switcher, GTK_TYPE_WIDGET)

void drt_page_switcher_set_stack(DrtPageSwitcher *self, AdwViewStack *stack)
{
    adw_view_switcher_set_stack(ADW_VIEW_SWITCHER(self->wide), stack);
    adw_view_switcher_set_stack(ADW_VIEW_SWITCHER(self->narrow), stack);
}

static void drt_page_switcher_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                      int *minimum, int *natural, int *minimum_baseline,
                                      int *natural_baseline)
{
    DrtPageSwitcher *self = DRT_PAGE_SWITCHER(widget);
    int wide_minimum;
    gtk_widget_measure(self->narrow, orientation, -1, minimum, NULL, NULL, NULL);
    gtk_widget_measure(self->wide, orientation, -1, &wide_minimum, natural, NULL, NULL);
    if (orientation == GTK_ORIENTATION_VERTICAL)
        *minimum = MAX(*minimum, wide_minimum);
    *natural = MAX(*natural, *minimum);
}

static void drt_page_switcher_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    DrtPageSwitcher *self = DRT_PAGE_SWITCHER(widget);
    int wide_minimum;
    gtk_widget_measure(self->wide, GTK_ORIENTATION_HORIZONTAL, -1, &wide_minimum, NULL, NULL, NULL);
    gboolean has_room = width >= wide_minimum;
    gtk_widget_set_child_visible(self->wide, has_room);
    gtk_widget_set_child_visible(self->narrow, !has_room);
    gtk_widget_allocate(has_room ? self->wide : self->narrow, width, height, -1, NULL);
}

static void drt_page_switcher_dispose(GObject *object)
{
    g_clear_pointer(&DRT_PAGE_SWITCHER(object)->wide, gtk_widget_unparent);
    g_clear_pointer(&DRT_PAGE_SWITCHER(object)->narrow, gtk_widget_unparent);
    G_OBJECT_CLASS(drt_page_switcher_parent_class)->dispose(object);
}

static void drt_page_switcher_class_init(DrtPageSwitcherClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = drt_page_switcher_dispose;
    GTK_WIDGET_CLASS(klass)->measure = drt_page_switcher_measure;
    GTK_WIDGET_CLASS(klass)->size_allocate = drt_page_switcher_size_allocate;
}

static void drt_page_switcher_init(DrtPageSwitcher *self)
{
    self->wide =
        g_object_new(ADW_TYPE_VIEW_SWITCHER, "policy", ADW_VIEW_SWITCHER_POLICY_WIDE, NULL);
    self->narrow = adw_view_switcher_new();
    gtk_widget_set_child_visible(self->narrow, FALSE);
    gtk_widget_set_parent(self->wide, GTK_WIDGET(self));
    gtk_widget_set_parent(self->narrow, GTK_WIDGET(self));
}
