#include "config.h"

#include "ui/start/machine-button.h"

#include "ui/parts.h"
#include "ui/preferences.h"

#include <glib/gi18n.h>

struct _DrtMachineButton {
    AdwBin parent_instance;
    GtkMenuButton *button;
    GtkImage *icon;
    GtkLabel *label;
    GtkListBox *hosts;
    GtkEditable *host;
    GtkLabel *error;
    DrtMachine *machine;
};

G_DEFINE_FINAL_TYPE(DrtMachineButton, drt_machine_button, ADW_TYPE_BIN)

DrtMachine *drt_machine_button_get(DrtMachineButton *self)
{
    return self->machine;
}

/* Empty for this machine. */
static void choose(DrtMachineButton *self, const char *host)
{
    g_autoptr(GError) error = NULL;
    DrtMachine *machine = *host ? drt_machine_new(host, &error) : NULL;
    drt_label_show(self->error, error ? error->message : NULL);
    if (error)
        return;
    drt_machine_unref(self->machine);
    self->machine = machine;
    if (machine)
        drt_preferences_set_listed(DRT_RECENT_HOSTS_KEY, drt_machine_get_host(machine), TRUE);
    gtk_label_set_text(self->label, machine ? drt_machine_get_host(machine) : _("This Computer"));
    gtk_image_set_from_icon_name(self->icon,
                                 machine ? "network-server-symbolic" : "computer-symbolic");
    gtk_editable_set_text(self->host, "");
    gtk_menu_button_popdown(self->button);
    g_signal_emit_by_name(self, "changed");
}

static void on_connect(DrtMachineButton *self)
{
    g_autofree char *host = g_strstrip(g_strdup(gtk_editable_get_text(self->host)));
    if (*host)
        choose(self, host);
}

static void list_hosts(DrtMachineButton *self)
{
    g_auto(GStrv) hosts = g_settings_get_strv(drt_preferences_get(), DRT_RECENT_HOSTS_KEY);
    drt_list_box_clear(self->hosts);
    for (guint i = 0; i <= g_strv_length(hosts); i++) {
        const char *host = hosts[i] ?: "";
        AdwActionRow *row = drt_row_new(hosts[i] ?: _("This Computer"), NULL);
        g_object_set(row, "activatable", TRUE, "title-lines", 1, "action-target",
                     g_variant_new_string(host), "action-name", "machine.choose", NULL);
        gtk_list_box_prepend(self->hosts, GTK_WIDGET(row));
        if (hosts[i]) {
            GtkWidget *forget =
                drt_icon_button_new("window-close-symbolic", _("Remove from the List"));
            g_object_set(forget, "action-target", g_variant_new_string(host), "action-name",
                         "machine.forget", NULL);
            adw_action_row_add_suffix(row, forget);
        }
    }
}

static void on_choose(GtkWidget *widget, const char *name, GVariant *host)
{
    choose(DRT_MACHINE_BUTTON(widget), g_variant_get_string(host, NULL));
}

static void on_forget(GtkWidget *widget, const char *name, GVariant *host)
{
    drt_preferences_set_listed(DRT_RECENT_HOSTS_KEY, g_variant_get_string(host, NULL), FALSE);
    list_hosts(DRT_MACHINE_BUTTON(widget));
}

static void drt_machine_button_finalize(GObject *object)
{
    drt_machine_unref(DRT_MACHINE_BUTTON(object)->machine);
    G_OBJECT_CLASS(drt_machine_button_parent_class)->finalize(object);
}

static void drt_machine_button_class_init(DrtMachineButtonClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_machine_button_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/machine-button.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, button);
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, icon);
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, label);
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, hosts);
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, host);
    gtk_widget_class_bind_template_child(widget_class, DrtMachineButton, error);
    gtk_widget_class_bind_template_callback(widget_class, on_connect);
    gtk_widget_class_bind_template_callback(widget_class, list_hosts);
    gtk_widget_class_install_action(widget_class, "machine.choose", "s", on_choose);
    gtk_widget_class_install_action(widget_class, "machine.forget", "s", on_forget);
    g_signal_new("changed", DRT_TYPE_MACHINE_BUTTON, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void drt_machine_button_init(DrtMachineButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
