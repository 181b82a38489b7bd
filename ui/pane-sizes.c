#include "ui/pane-sizes.h"

#include "ui/preferences.h"

#define KEY "pane-positions"

static void save(GtkPaned *paned, const char *name)
{
    gboolean is_set;
    g_object_get(paned, "position-set", &is_set, NULL);
    if (!is_set)
        return;
    g_autoptr(GVariant) positions = g_settings_get_value(drt_preferences_get(), KEY);
    g_autoptr(GVariantDict) changed = g_variant_dict_new(positions);
    g_variant_dict_insert(changed, name, "i", gtk_paned_get_position(paned));
    g_settings_set_value(drt_preferences_get(), KEY, g_variant_dict_end(changed));
}

static void remember_within(GtkWidget *widget, const char *owner, int *count)
{
    if (GTK_IS_PANED(widget)) {
        g_autofree char *name = g_strdup_printf("%s-%d", owner, (*count)++);
        g_autoptr(GVariant) positions = g_settings_get_value(drt_preferences_get(), KEY);
        int position;
        if (g_variant_lookup(positions, name, "i", &position))
            gtk_paned_set_position(GTK_PANED(widget), position);
        g_signal_connect(widget, "unmap", G_CALLBACK(save), (char *)g_intern_string(name));
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child)) {
        if (!g_str_has_prefix(G_OBJECT_TYPE_NAME(child), "Drt"))
            remember_within(child, owner, count);
    }
}

void drt_remember_pane_sizes(gpointer widget)
{
    int count = 0;
    remember_within(widget, G_OBJECT_TYPE_NAME(widget), &count);
}
