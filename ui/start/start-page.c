#include "config.h"

#include "ui/start/start-page.h"

#include "ui/library/library-view.h"
#include "ui/library/session-row.h"
#include "ui/main-menu.h"
#include "ui/parts.h"
#include "ui/preferences.h"
#include "ui/start/machine-button.h"
#include "ui/start/running-list.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define MAX_RECORDINGS 3

struct _DrtStartPage {
    AdwBin parent_instance;
    GtkWidget *header;
    DrtMachineButton *machine;
    AdwViewStack *views;
    DrtLaunchForm *form;
    DrtRunningList *running;
    GtkWidget *launches_group;
    GtkListBox *launches;
    GtkWidget *recordings_group;
    GtkListBox *recordings;
    DrtLibraryView *library;
    DrtShelf *shelf;
};

G_DEFINE_FINAL_TYPE(DrtStartPage, drt_start_page, ADW_TYPE_BIN)

static void add_button(AdwActionRow *row, const char *icon, const char *label, const char *action,
                       GVariant *target)
{
    GtkWidget *button = drt_icon_button_new(icon, label);
    g_object_set(button, "action-target", target, "action-name", action, NULL);
    adw_action_row_add_suffix(row, button);
}

static void show_launches(DrtStartPage *self)
{
    g_autoptr(GPtrArray) launches = drt_preferences_dup_launches();
    drt_list_box_clear(self->launches);
    for (guint i = 0; i < launches->len; i++) {
        const DrtLaunch *launch = launches->pdata[i];
        g_autoptr(GVariant) target = g_variant_ref_sink(drt_launch_to_variant(launch));
        g_autofree char *name = drt_launch_dup_name(launch);
        g_autofree char *command = drt_launch_dup_command_text(launch);
        g_autofree char *arguments = drt_launch_dup_arguments_text(launch);
        g_autofree char *counters = drt_describe_counters(launch->counters, launch->stable_clocks);
        g_autofree char *subtitle = DRT_JOIN_FACTS(
            drt_mode_get_label(drt_launch_get_setting(launch, DRT_SETTING_SAMPLING_MODE)), counters,
            arguments);
        g_autofree char *tooltip = g_strdup_printf(_("Record again: %s"), command);

        AdwActionRow *row = drt_row_new(name, subtitle);
        g_object_set(row, "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE,
                     "action-target", target, "action-name", "tab.launch", NULL);
        adw_action_row_add_prefix(row,
                                  gtk_image_new_from_icon_name("media-playback-start-symbolic"));
        gtk_list_box_append(self->launches, GTK_WIDGET(row));
        gtk_widget_set_tooltip_text(GTK_WIDGET(row), tooltip);
        add_button(row, "document-edit-symbolic", _("Edit in the Form"), "start.edit", target);
        add_button(row, "window-close-symbolic", _("Remove from the List"), "start.forget", target);
    }
    gtk_widget_set_visible(self->launches_group, launches->len > 0);
}

/* The rows stay, so that a click is never lost to an update. */
static void show_recordings(DrtStartPage *self)
{
    const DrtListing *listing = drt_shelf_get_listing(self->shelf);
    uint32_t count = listing ? listing->count : 0;
    for (uint32_t i = 0; i < MAX_RECORDINGS; i++) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->recordings, (int)i);
        gtk_widget_set_visible(GTK_WIDGET(row), i < count);
        if (i >= count)
            continue;
        drt_session_row_show(DRT_SESSION_ROW(gtk_list_box_row_get_child(row)),
                             &listing->sessions[i]);
        g_object_set(row, "action-target", g_variant_new_bytestring(listing->sessions[i].path),
                     "action-name", "win.open-path", NULL);
    }
    gtk_widget_set_visible(self->recordings_group, count > 0);
}

static void on_mapping_changed(DrtStartPage *self)
{
    drt_shelf_set_watched(self->shelf, gtk_widget_get_mapped(GTK_WIDGET(self)));
}

void drt_start_page_reload(DrtStartPage *self)
{
    drt_shelf_reload(self->shelf);
}

void drt_start_page_show_sessions(DrtStartPage *self)
{
    adw_view_stack_set_visible_child_name(self->views, "sessions");
    gtk_widget_grab_focus(GTK_WIDGET(self->library));
}

void drt_start_page_take_focus(DrtStartPage *self)
{
    gtk_widget_grab_focus(g_str_equal(adw_view_stack_get_visible_child_name(self->views), "record")
                              ? GTK_WIDGET(self->form)
                              : GTK_WIDGET(self->library));
}

static void on_show_sessions(GtkWidget *widget, const char *name, GVariant *parameter)
{
    drt_start_page_show_sessions(DRT_START_PAGE(widget));
}

DrtMachine *drt_start_page_get_machine(DrtStartPage *self)
{
    return drt_machine_button_get(self->machine);
}

static void on_machine_changed(DrtStartPage *self)
{
    drt_launch_form_set_machine(self->form, drt_start_page_get_machine(self));
    drt_running_list_set_machine(self->running, drt_start_page_get_machine(self));
    adw_view_stack_set_visible_child_name(self->views, "record");
}

static void on_launch_action(GtkWidget *widget, const char *name, GVariant *target)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new_from_variant(target);
    if (g_str_equal(name, "start.edit"))
        drt_launch_form_fill(DRT_START_PAGE(widget)->form, launch);
    else
        drt_preferences_forget_launch(launch);
}

GtkWidget *drt_start_page_get_header(DrtStartPage *self)
{
    return self->header;
}

DrtRecipe *drt_start_page_dup_recipe(DrtStartPage *self, DrtTargetKind kind, const char *program)
{
    return drt_launch_form_dup_recipe(self->form, kind, program);
}

void drt_start_page_show_error(DrtStartPage *self, DrtTargetKind kind, const char *message)
{
    adw_view_stack_set_visible_child_name(self->views, "record");
    if (kind == DRT_TARGET_LAUNCH)
        drt_launch_form_show_error(self->form, message);
    else
        drt_running_list_show_error(self->running, message);
}

DrtLaunchForm *drt_start_page_get_form(DrtStartPage *self)
{
    return self->form;
}

static void drt_start_page_finalize(GObject *object)
{
    g_object_unref(DRT_START_PAGE(object)->shelf);
    G_OBJECT_CLASS(drt_start_page_parent_class)->finalize(object);
}

static void drt_start_page_class_init(DrtStartPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_start_page_finalize;
    g_type_ensure(DRT_TYPE_LAUNCH_FORM);
    g_type_ensure(DRT_TYPE_LIBRARY_VIEW);
    g_type_ensure(DRT_TYPE_MACHINE_BUTTON);
    g_type_ensure(DRT_TYPE_MAIN_MENU);
    g_type_ensure(DRT_TYPE_RUNNING_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/start-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, header);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, machine);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, views);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, form);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, running);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, launches_group);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, launches);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, recordings_group);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, recordings);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, library);
    gtk_widget_class_bind_template_callback(widget_class, on_machine_changed);
    gtk_widget_class_install_action(widget_class, "start.show-sessions", NULL, on_show_sessions);
    gtk_widget_class_install_action(widget_class, "start.edit", "a{sv}", on_launch_action);
    gtk_widget_class_install_action(widget_class, "start.forget", "a{sv}", on_launch_action);
}

static void drt_start_page_init(DrtStartPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_object(drt_preferences_get(), "changed::" DRT_RECENT_LAUNCHES_KEY,
                            G_CALLBACK(show_launches), self, G_CONNECT_SWAPPED);
    show_launches(self);

    for (int i = 0; i < MAX_RECORDINGS; i++)
        gtk_list_box_append(self->recordings, GTK_WIDGET(drt_session_row_new(TRUE)));
    self->shelf = g_object_new(DRT_TYPE_SHELF, NULL);
    drt_library_view_set_shelf(self->library, self->shelf);
    g_signal_connect_object(self->shelf, "changed", G_CALLBACK(show_recordings), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapping_changed), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping_changed), NULL);
}
