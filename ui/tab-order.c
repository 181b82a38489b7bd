#include "ui/tab-order.h"

#include "ui/card-list.h"

GtkWidget *drt_find_row(GtkWidget *widget)
{
    for (; !GTK_IS_NATIVE(widget); widget = gtk_widget_get_parent(widget)) {
        if (!widget || GTK_IS_LIST_BOX_ROW(widget) ||
            GTK_IS_LIST_VIEW(gtk_widget_get_parent(widget)))
            return widget;
    }
    return NULL;
}

static void on_move_focus(GtkWidget *window, GtkDirectionType direction)
{
    GtkWidget *row = drt_find_row(gtk_window_get_focus(GTK_WINDOW(window)));
    GtkWidget *list = row ? gtk_widget_get_parent(row) : NULL;
    /* Other list boxes are forms. */
    if (!list || !(GTK_IS_LIST_VIEW(list) || DRT_IS_CARD_LIST(gtk_widget_get_parent(list))) ||
        gtk_widget_get_native(row) != GTK_NATIVE(window) ||
        (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD))
        return;

    g_signal_stop_emission_by_name(window, "move-focus");
    if (GTK_IS_LIST_VIEW(list) && gtk_widget_child_focus(row, direction))
        return;
    gtk_widget_set_can_focus(list, FALSE);
    GTK_WIDGET_GET_CLASS(window)->move_focus(window, direction);
    gtk_widget_set_can_focus(list, TRUE);
}

static GtkWidget *find_tick(GtkWidget *widget)
{
    if (!gtk_widget_get_visible(widget) || !gtk_widget_is_sensitive(widget))
        return NULL;
    GtkWidget *tick = GTK_IS_CHECK_BUTTON(widget) ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !tick;
         child = gtk_widget_get_next_sibling(child))
        tick = find_tick(child);
    return tick;
}

/* The focus follows, so that the tick's new state is spoken. The arrows go on from there. */
static gboolean tick_row(GtkWidget *window, GVariant *arguments, gpointer unused)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
    GtkWidget *tick = focus && focus == drt_find_row(focus) ? find_tick(focus) : NULL;
    return tick && gtk_widget_grab_focus(tick) && gtk_widget_activate(tick);
}

void drt_window_tab_past_lists(gpointer window)
{
    g_signal_connect(window, "move-focus", G_CALLBACK(on_move_focus), NULL);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_space, 0),
                         gtk_callback_action_new(tick_row, NULL, NULL)));
    gtk_widget_add_controller(window, keys);
}

gboolean drt_bin_focus_child(GtkWidget *bin, GtkDirectionType direction)
{
    return gtk_widget_child_focus(gtk_widget_get_first_child(bin), direction);
}
