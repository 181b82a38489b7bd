#include "config.h"

#include "ui/preferences-dialog.h"

#include "engine/record/everywhere.h"
#include "ui/global-shortcuts.h"
#include "ui/parts.h"
#include "ui/preferences.h"

#include <glib/gi18n.h>

struct _DrtPreferencesDialog {
    AdwWindow parent_instance;
    GtkSwitch *everywhere;
    GtkLabel *error;
    AdwActionRow *shortcuts_row;
    GtkSwitch *shortcuts;
    AdwPreferencesGroup *triggers;
    GtkLabel *keys[DRT_TRIGGER_COUNT];
};

G_DEFINE_FINAL_TYPE(DrtPreferencesDialog, drt_preferences_dialog, ADW_TYPE_WINDOW)

static const char *const portal_words[] = {
    [DRT_PORTAL_ASKING] = N_("Asking the desktop…"),
    [DRT_PORTAL_BOUND] =
        N_("They work while Drawtime is open. The desktop’s settings change them."),
    [DRT_PORTAL_REFUSED] = N_("The desktop gave no keys. Turn this off and on to ask again."),
    [DRT_PORTAL_ABSENT] =
        N_("This desktop has no portal for them. Bind keys to the commands below, "
           "in its keyboard settings."),
};

static DrtPortal *get_portal(void)
{
    return drt_global_shortcuts_get_portal(GTK_APPLICATION(g_application_get_default()));
}

static void show_portal(DrtPreferencesDialog *self)
{
    DrtPortal *portal = get_portal();
    drt_row_set_words(self->shortcuts_row, _("Global Shortcuts"),
                      portal ? _(portal_words[drt_portal_get_state(portal)])
                             : _("Asks the desktop for keys that work over a fullscreen game"));
    for (DrtTrigger trigger = 0; trigger < DRT_TRIGGER_COUNT; trigger++)
        gtk_label_set_text(self->keys[trigger],
                           (portal ? drt_portal_get_key(portal, trigger) : NULL) ?: "");
}

static void watch_portal(DrtPreferencesDialog *self)
{
    if (get_portal())
        g_signal_connect_object(get_portal(), "changed", G_CALLBACK(show_portal), self,
                                G_CONNECT_SWAPPED);
    show_portal(self);
}

static void on_everywhere(DrtPreferencesDialog *self)
{
    g_autoptr(GError) error = NULL;
    gboolean is_wanted = gtk_switch_get_active(self->everywhere);
    if (is_wanted == drt_everywhere_is_on())
        return;
    if (!drt_everywhere_set(is_wanted, &error))
        gtk_switch_set_active(self->everywhere, drt_everywhere_is_on());
    drt_label_show(self->error, error ? error->message : NULL);
}

static void drt_preferences_dialog_class_init(DrtPreferencesDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                DRT_RESOURCES "/preferences-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtPreferencesDialog, everywhere);
    gtk_widget_class_bind_template_child(widget_class, DrtPreferencesDialog, error);
    gtk_widget_class_bind_template_child(widget_class, DrtPreferencesDialog, shortcuts_row);
    gtk_widget_class_bind_template_child(widget_class, DrtPreferencesDialog, shortcuts);
    gtk_widget_class_bind_template_child(widget_class, DrtPreferencesDialog, triggers);
    gtk_widget_class_bind_template_callback(widget_class, on_everywhere);
}

static void drt_preferences_dialog_init(DrtPreferencesDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_switch_set_active(self->everywhere, drt_everywhere_is_on());
    for (DrtTrigger trigger = 0; trigger < DRT_TRIGGER_COUNT; trigger++) {
        g_autofree char *command =
            g_strconcat("drawtime trigger ", drt_triggers[trigger].name, NULL);
        AdwActionRow *row = drt_row_new(_(drt_triggers[trigger].description), command);
        self->keys[trigger] = GTK_LABEL(gtk_label_new(""));
        adw_action_row_add_suffix(row, GTK_WIDGET(self->keys[trigger]));
        adw_action_row_add_suffix(row, drt_copy_button_new(command, _("Copy the Command")));
        adw_preferences_group_add(self->triggers, GTK_WIDGET(row));
    }
    g_settings_bind(drt_preferences_get(), DRT_GLOBAL_SHORTCUTS_KEY, self->shortcuts, "active",
                    G_SETTINGS_BIND_DEFAULT);
    g_signal_connect_object(drt_preferences_get(), "changed::" DRT_GLOBAL_SHORTCUTS_KEY,
                            G_CALLBACK(watch_portal), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    watch_portal(self);
}
