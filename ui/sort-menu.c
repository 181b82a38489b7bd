#include "config.h"

#include "ui/sort-menu.h"

#include <glib/gi18n.h>

/* GTK 4.8 tells the order only to the theme, by a class on the header's arrow. */
static gboolean shows_ascending(GtkWidget *widget)
{
    gboolean found = gtk_widget_has_css_class(widget, "ascending");
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = shows_ascending(child);
    return found;
}

static void on_sort(GSimpleAction *action, GVariant *position, gpointer table)
{
    g_autoptr(GtkColumnViewColumn) column =
        g_list_model_get_item(gtk_column_view_get_columns(table), g_variant_get_uint32(position));
    if (!column)
        return;
    GtkWidget *header = gtk_widget_get_first_child(gtk_widget_get_first_child(table));
    for (guint i = 0; i < g_variant_get_uint32(position); i++)
        header = gtk_widget_get_next_sibling(header);
    const GtkSortType order = shows_ascending(header) ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING;
    /* Or the former column would keep its arrow. */
    gtk_column_view_sort_by_column(table, NULL, order);
    gtk_column_view_sort_by_column(table, column, order);
}

static GMenu *list_columns(GtkColumnView *table)
{
    GMenu *menu = g_menu_new();
    GListModel *columns = gtk_column_view_get_columns(table);
    for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
        if (!gtk_column_view_column_get_sorter(column) ||
            !gtk_column_view_column_get_visible(column))
            continue;
        g_autoptr(GString) title = g_string_new(gtk_column_view_column_get_title(column));
        g_string_replace(title, "_", "__", 0);
        g_autoptr(GMenuItem) item = g_menu_item_new(title->str, NULL);
        g_menu_item_set_action_and_target(item, "table.sort", "u", i);
        g_menu_append_item(menu, item);
    }
    return menu;
}

static void remove_menu(gpointer popover)
{
    gtk_widget_unparent(popover);
    g_object_unref(popover);
}

/* The chosen item is activated after this. */
static void on_closed(GtkWidget *popover, GtkWidget *focus)
{
    gtk_widget_grab_focus(focus);
    g_idle_add_once(remove_menu, g_object_ref(popover));
}

static gboolean open_menu(GtkWidget *window, GVariant *arguments, gpointer unused)
{
    static const GActionEntry entry = {"sort", on_sort, "u"};
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
    GtkWidget *table = focus ? gtk_widget_get_ancestor(focus, GTK_TYPE_COLUMN_VIEW) : NULL;
    g_autoptr(GMenu) columns = table ? list_columns(GTK_COLUMN_VIEW(table)) : NULL;
    if (!columns || g_menu_model_get_n_items(G_MENU_MODEL(columns)) == 0)
        return FALSE;
    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append_section(menu, _("Sort By"), G_MENU_MODEL(columns));
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), &entry, 1, table);

    GtkWidget *popover = gtk_popover_menu_new_from_model(G_MENU_MODEL(menu));
    gtk_widget_insert_action_group(popover, "table", G_ACTION_GROUP(actions));
    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    gtk_widget_set_parent(popover, table);
    gtk_popover_set_pointing_to(
        GTK_POPOVER(popover),
        &(GdkRectangle){0, 0, gtk_widget_get_width(table),
                        gtk_widget_get_height(gtk_widget_get_first_child(table))});
    g_signal_connect_object(popover, "closed", G_CALLBACK(on_closed), focus, G_CONNECT_AFTER);
    gtk_popover_popup(GTK_POPOVER(popover));
    return TRUE;
}

void drt_window_offer_sort_menu(gpointer window)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string("Menu|<Shift>F10"),
                         gtk_callback_action_new(open_menu, NULL, NULL)));
    gtk_widget_add_controller(window, keys);
}
