#include "ui/tab-order.h"

static void on_move_focus(GtkWidget *window, GtkDirectionType direction)
{
    GtkWidget *row = gtk_window_get_focus(GTK_WINDOW(window));
    GtkWidget *list = row ? gtk_widget_get_ancestor(row, GTK_TYPE_LIST_VIEW) : NULL;
    if (!list || list == row || gtk_widget_get_native(row) != GTK_NATIVE(window) ||
        (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD))
        return;
    while (gtk_widget_get_parent(row) != list)
        row = gtk_widget_get_parent(row);

    g_signal_stop_emission_by_name(window, "move-focus");
    if (gtk_widget_child_focus(row, direction))
        return;
    gtk_widget_set_can_focus(list, FALSE);
    GTK_WIDGET_GET_CLASS(window)->move_focus(window, direction);
    gtk_widget_set_can_focus(list, TRUE);
}

void drt_window_tab_past_lists(gpointer window)
{
    g_signal_connect(window, "move-focus", G_CALLBACK(on_move_focus), NULL);
}

gboolean drt_bin_focus_child(GtkWidget *bin, GtkDirectionType direction)
{
    return gtk_widget_child_focus(gtk_widget_get_first_child(bin), direction);
}
