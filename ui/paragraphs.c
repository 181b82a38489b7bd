#include "ui/paragraphs.h"

static GtkSizeRequestMode get_request_mode(GtkWidget *widget)
{
    return GTK_WIDGET_GET_CLASS(widget)->get_request_mode(widget);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline)
{
    GTK_WIDGET_GET_CLASS(widget)->measure(widget, orientation,
                                          orientation == GTK_ORIENTATION_HORIZONTAL ? -1 : for_size,
                                          minimum, natural, minimum_baseline, natural_baseline);
}

void drt_simplify_paragraphs(GtkWidget *widget)
{
    /* A vertical box makes the same search, so the stacks around those do not ask it either. */
    gboolean searches =
        GTK_IS_STACK(widget) || (GTK_IS_LABEL(widget) && gtk_label_get_wrap(GTK_LABEL(widget)));
    if (searches && !gtk_widget_get_layout_manager(widget))
        gtk_widget_set_layout_manager(
            widget, gtk_custom_layout_new(get_request_mode, measure,
                                          GTK_WIDGET_GET_CLASS(widget)->size_allocate));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        drt_simplify_paragraphs(child);
}
