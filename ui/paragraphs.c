#include "ui/paragraphs.h"

static GtkSizeRequestMode get_request_mode(GtkWidget *label)
{
    return GTK_WIDGET_GET_CLASS(label)->get_request_mode(label);
}

static void measure(GtkWidget *label, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline)
{
    GTK_WIDGET_GET_CLASS(label)->measure(label, orientation,
                                         orientation == GTK_ORIENTATION_HORIZONTAL ? -1 : for_size,
                                         minimum, natural, minimum_baseline, natural_baseline);
}

void drt_simplify_paragraphs(GtkWidget *widget)
{
    if (GTK_IS_LABEL(widget) && gtk_label_get_wrap(GTK_LABEL(widget)) &&
        !gtk_widget_get_layout_manager(widget))
        gtk_widget_set_layout_manager(
            widget, gtk_custom_layout_new(get_request_mode, measure,
                                          GTK_WIDGET_GET_CLASS(widget)->size_allocate));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        drt_simplify_paragraphs(child);
}
