#include "config.h"

#include "ui/start-page.h"

#include "engine/record/library.h"
#include "ui/main-menu.h"
#include "ui/preferences.h"
#include "ui/recordings.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define MAX_RECORDINGS 5

struct _DrtStartPage {
    AdwBin parent_instance;
    GtkWidget *header;
    DrtLaunchForm *form;
    GtkWidget *launches_group;
    GtkListBox *launches;
    GtkListBox *recordings;
};

G_DEFINE_FINAL_TYPE(DrtStartPage, drt_start_page, ADW_TYPE_BIN)

static void remove_rows(GtkListBox *list)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

static AdwActionRow *append_row(GtkListBox *list, const char *icon, const char *title,
                                const char *subtitle, const char *action, GVariant *target)
{
    g_autofree char *title_markup = g_markup_escape_text(title, -1);
    g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
    AdwActionRow *row =
        g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                     "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, "action-target",
                     target, "action-name", action, NULL);
    adw_action_row_add_prefix(row, gtk_image_new_from_icon_name(icon));
    gtk_list_box_append(list, GTK_WIDGET(row));
    return row;
}

static void add_button(AdwActionRow *row, const char *icon, const char *label, const char *action,
                       GVariant *target)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", label,
                                     "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                                     "action-target", target, "action-name", action, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                   -1);
    adw_action_row_add_suffix(row, button);
}

static void show_launches(DrtStartPage *self)
{
    g_autoptr(GPtrArray) launches = drt_preferences_dup_launches();
    remove_rows(self->launches);
    for (guint i = 0; i < launches->len; i++) {
        const DrtLaunch *launch = launches->pdata[i];
        g_autoptr(GVariant) target = g_variant_ref_sink(drt_launch_to_variant(launch));
        g_autofree char *name = drt_launch_dup_name(launch);
        g_autofree char *command = drt_launch_dup_command_text(launch);
        g_autofree char *arguments = drt_launch_dup_arguments_text(launch);
        g_autofree char *counters = drt_describe_counters(launch->counters, launch->stable_clocks);
        g_autofree char *measuring = g_strjoin(
            " · ", drt_mode_get_label(drt_launch_get_setting(launch, DRT_SETTING_SAMPLING_MODE)),
            counters, NULL);
        g_autofree char *subtitle =
            g_strjoin(" · ", measuring, *arguments ? arguments : NULL, NULL);
        g_autofree char *tooltip = g_strdup_printf(_("Record again: %s"), command);

        AdwActionRow *row = append_row(self->launches, "media-playback-start-symbolic", name,
                                       subtitle, "tab.launch", target);
        gtk_widget_set_tooltip_text(GTK_WIDGET(row), tooltip);
        add_button(row, "document-edit-symbolic", _("Edit in the Form"), "start.edit", target);
        add_button(row, "window-close-symbolic", _("Remove from the List"), "start.forget", target);
    }
    gtk_widget_set_visible(self->launches_group, launches->len > 0);
}

static void show_recordings(DrtStartPage *self, const GPtrArray *recordings)
{
    g_autofree char *folder = drt_library_dup_folder();
    remove_rows(self->recordings);
    for (guint i = 0; i < MIN(recordings->len, MAX_RECORDINGS); i++) {
        GFileInfo *info = recordings->pdata[i];
        g_autofree char *path = g_build_filename(folder, g_file_info_get_name(info), NULL);
        g_autofree char *title = drt_recording_dup_title(info);
        g_autoptr(GDateTime) date = g_file_info_get_modification_date_time(info);
        g_autofree char *when = drt_date_dup_text(date);
        g_autofree char *subtitle =
            g_strjoin(" · ", drt_format_size(g_file_info_get_size(info)).text, when, NULL);
        AdwActionRow *row = append_row(self->recordings, DRT_APP_ID "-symbolic", title, subtitle,
                                       "win.open-path", g_variant_new_bytestring(path));
        adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
    }
    if (recordings->len > MAX_RECORDINGS) {
        g_autofree char *count = g_strdup_printf(
            ngettext("%u session in the library", "%u sessions in the library", recordings->len),
            recordings->len);
        append_row(self->recordings, "folder-open-symbolic", _("All Recordings…"), count,
                   "win.open", NULL);
    }
}

static void on_recordings_listed(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(DrtStartPage) self = data;
    g_autoptr(GPtrArray) recordings = drt_recordings_list_finish(result);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        show_recordings(self, recordings);
}

static void list_recordings(DrtStartPage *self)
{
    drt_recordings_list_async(on_recordings_listed, g_object_ref(self));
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
    drt_launch_form_show_error(self->form, message);
}

DrtLaunchForm *drt_start_page_get_form(DrtStartPage *self)
{
    return self->form;
}

static void drt_start_page_class_init(DrtStartPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    g_type_ensure(DRT_TYPE_LAUNCH_FORM);
    g_type_ensure(DRT_TYPE_MAIN_MENU);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/start-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, form);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, header);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, launches_group);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, launches);
    gtk_widget_class_bind_template_child(widget_class, DrtStartPage, recordings);
    gtk_widget_class_bind_template_callback(widget_class, list_recordings);
    gtk_widget_class_install_action(widget_class, "start.edit", "a{sv}", on_launch_action);
    gtk_widget_class_install_action(widget_class, "start.forget", "a{sv}", on_launch_action);
}

static void drt_start_page_init(DrtStartPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_object(drt_preferences_get(), "changed::" DRT_RECENT_LAUNCHES_KEY,
                            G_CALLBACK(show_launches), self, G_CONNECT_SWAPPED);
    show_launches(self);
}
