#include "ui/paragraphs.h"

#include <adwaita.h>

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

static GtkSizeRequestMode get_bin_request_mode(GtkWidget *bin)
{
    GtkWidget *child = adw_bin_get_child(ADW_BIN(bin));
    return child ? gtk_widget_get_request_mode(child) : GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

static void measure_bin(GtkWidget *bin, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
    GtkWidget *child = adw_bin_get_child(ADW_BIN(bin));
    if (child)
        gtk_widget_measure(child, orientation,
                           orientation == GTK_ORIENTATION_HORIZONTAL ? -1 : for_size, minimum,
                           natural, minimum_baseline, natural_baseline);
}

static void allocate_bin(GtkWidget *bin, int width_px, int height_px, int baseline)
{
    GtkWidget *child = adw_bin_get_child(ADW_BIN(bin));
    if (child && gtk_widget_should_layout(child))
        gtk_widget_allocate(child, width_px, height_px, baseline, NULL);
}

void drt_simplify_paragraphs(GtkWidget *widget)
{
    GtkLayoutManager *layout = gtk_widget_get_layout_manager(widget);
    /* The stacks and bins around a vertical box do not ask it either. */
    gboolean searches =
        GTK_IS_STACK(widget) || (GTK_IS_LABEL(widget) && gtk_label_get_wrap(GTK_LABEL(widget)));
    if (searches && !layout)
        gtk_widget_set_layout_manager(
            widget, gtk_custom_layout_new(get_request_mode, measure,
                                          GTK_WIDGET_GET_CLASS(widget)->size_allocate));
    else if (ADW_IS_BIN(widget) && GTK_IS_BIN_LAYOUT(layout))
        gtk_widget_set_layout_manager(
            widget, gtk_custom_layout_new(get_bin_request_mode, measure_bin, allocate_bin));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        drt_simplify_paragraphs(child);
}
