#include "config.h"

#include "ui/start/launch-form.h"

#include "ui/chooser.h"
#include "ui/counter-picker.h"
#include "ui/parts.h"
#include "ui/spoken-names.h"
#include "ui/start/options-row.h"
#include "ui/tab-order.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

struct _DrtLaunchForm {
    AdwBin parent_instance;
    GtkEditable *program;
    GtkEditable *arguments;
    GtkEditable *folder;
    GtkEditable *environment;
    AdwComboRow *mode;
    GtkLabel *error;
    AdwActionRow *counters_row;
    DrtOptionsRow *options;
    GtkWidget *program_button;
    GtkWidget *folder_button;
    DrtMachine *machine;
    char *counters; /* or NULL */
    gboolean stable_clocks;
};

G_DEFINE_FINAL_TYPE(DrtLaunchForm, drt_launch_form, ADW_TYPE_BIN)

void drt_launch_form_show_error(DrtLaunchForm *self, const char *message)
{
    drt_label_show(self->error, message);
}

static void clear_error(DrtLaunchForm *self)
{
    GtkEditable *rows[] = {self->program, self->arguments, self->environment};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        gtk_widget_remove_css_class(GTK_WIDGET(rows[i]), "error");
    gtk_widget_set_visible(GTK_WIDGET(self->error), FALSE);
}

static void refuse(DrtLaunchForm *self, GtkEditable *row, const char *message)
{
    gtk_widget_add_css_class(GTK_WIDGET(row), "error");
    gtk_widget_grab_focus(GTK_WIDGET(row));
    drt_launch_form_show_error(self, message);
}

/* People type "~/game" as in a shell. NULL if the row is empty. */
static char *dup_path(GtkEditable *row, const char *home)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(row)));
    if (!*text)
        return NULL;
    char *path = g_filename_from_utf8(text, -1, NULL, NULL, NULL) ?: g_strdup(text);
    if (path[0] != '~' || (path[1] != '/' && path[1] != '\0'))
        return path;
    char *expanded = g_strconcat(home, path + 1, NULL);
    g_free(path);
    return expanded;
}

static void set_path(GtkEditable *row, const char *path)
{
    g_autofree char *text = g_filename_display_name(path ?: "");
    gtk_editable_set_text(row, text);
}

static void apply_measuring(DrtLaunchForm *self, DrtLaunch *launch)
{
    launch->settings[DRT_SETTING_SAMPLING_MODE] = (int)adw_combo_row_get_selected(self->mode);
    g_free(launch->counters);
    launch->counters = g_strdup(self->counters);
    launch->stable_clocks = self->stable_clocks;
    drt_options_row_apply_settings(self->options, launch);
}

static void on_record(DrtLaunchForm *self)
{
    /* On another machine, paths start at the home folder, but the program's at its own. */
    const char *home = self->machine ? "." : g_get_home_dir();
    g_autofree char *program =
        dup_path(self->program, self->machine && *gtk_editable_get_text(self->folder) ? "~" : home);
    g_autoptr(GError) error = NULL;
    clear_error(self);
    if (!program) {
        refuse(self, self->program, _("Type the name of a program, or choose its file."));
        return;
    }

    g_autoptr(DrtLaunch) launch = drt_launch_new(program, NULL);
    launch->folder = dup_path(self->folder, home);
    apply_measuring(self, launch);
    if (!drt_launch_parse_arguments(launch, gtk_editable_get_text(self->arguments), &error))
        refuse(self, self->arguments, error->message);
    else if (!drt_launch_parse_environment(launch, gtk_editable_get_text(self->environment),
                                           &error))
        refuse(self, self->environment, error->message);
    else
        gtk_widget_activate_action_variant(GTK_WIDGET(self), "tab.launch",
                                           drt_launch_to_variant(launch));
}

static void set_counters(DrtLaunchForm *self, const char *request, gboolean stable_clocks)
{
    g_free(self->counters);
    self->counters = request && *request ? g_utf8_make_valid(request, -1) : NULL;
    self->stable_clocks = stable_clocks;
    g_autofree char *text = drt_describe_counters(self->counters, stable_clocks);
    g_autofree char *markup = g_markup_escape_text(text ?: _("Only those that are always on"), -1);
    adw_action_row_set_subtitle(self->counters_row, markup);
}

static void on_choose_counters(DrtLaunchForm *self)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("", NULL);
    apply_measuring(self, launch);
    /* It may name a driver. A fault in it is reported on Record. */
    drt_launch_parse_environment(launch, gtk_editable_get_text(self->environment), NULL);
    DrtCounterPicker *picker = drt_counter_picker_new(GTK_WIDGET(self), self->machine, launch);
    g_signal_connect_object(picker, "chosen", G_CALLBACK(set_counters), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(picker));
}

void drt_launch_form_fill(DrtLaunchForm *self, const DrtLaunch *launch)
{
    g_autofree char *arguments = drt_launch_dup_arguments_text(launch);
    g_autofree char *environment = drt_launch_dup_environment_text(launch);
    set_path(self->program, launch->program);
    set_path(self->folder, launch->folder);
    gtk_editable_set_text(self->arguments, arguments);
    gtk_editable_set_text(self->environment, environment);
    adw_combo_row_set_selected(self->mode,
                               drt_launch_get_setting(launch, DRT_SETTING_SAMPLING_MODE));
    drt_options_row_fill(self->options, launch);
    set_counters(self, launch->counters, launch->stable_clocks);
    clear_error(self);
}

DrtRecipe *drt_launch_form_dup_recipe(DrtLaunchForm *self, DrtTargetKind kind, const char *program)
{
    DrtRecipe *recipe = drt_recipe_new(kind, drt_launch_new(program, NULL));
    apply_measuring(self, recipe->launch);
    drt_options_row_apply_times(self->options, recipe);
    recipe->machine = drt_machine_ref(self->machine);
    return recipe;
}

void drt_launch_form_set_machine(DrtLaunchForm *self, DrtMachine *machine)
{
    drt_machine_ref(machine);
    drt_machine_unref(self->machine);
    self->machine = machine;
    gtk_widget_set_visible(self->program_button, !machine);
    gtk_widget_set_visible(self->folder_button, !machine);
}

static void on_mode_chosen(DrtLaunchForm *self)
{
    DrtMode mode = adw_combo_row_get_selected(self->mode);
    g_autofree char *markup =
        g_markup_escape_text(mode < DRT_MODE_COUNT ? drt_mode_get_description(mode) : "", -1);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self->mode), markup);
}

static void on_program_chosen(gpointer form, const char *path)
{
    set_path(DRT_LAUNCH_FORM(form)->program, path);
}

static void on_folder_chosen(gpointer form, const char *path)
{
    set_path(DRT_LAUNCH_FORM(form)->folder, path);
}

static void on_choose_program(DrtLaunchForm *self)
{
    gtk_native_dialog_show(drt_chooser_new(self, _("Choose a Program"),
                                           GTK_FILE_CHOOSER_ACTION_OPEN, on_program_chosen));
}

static void on_choose_folder(DrtLaunchForm *self)
{
    gtk_native_dialog_show(drt_chooser_new(self, _("Choose the Working Folder"),
                                           GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                                           on_folder_chosen));
}

static gboolean drt_launch_form_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(DRT_LAUNCH_FORM(widget)->program));
}

static void drt_launch_form_finalize(GObject *object)
{
    g_free(DRT_LAUNCH_FORM(object)->counters);
    drt_machine_unref(DRT_LAUNCH_FORM(object)->machine);
    G_OBJECT_CLASS(drt_launch_form_parent_class)->finalize(object);
}

static void drt_launch_form_class_init(DrtLaunchFormClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_launch_form_finalize;
    widget_class->grab_focus = drt_launch_form_grab_focus;
    widget_class->focus = drt_bin_focus_child;
    g_type_ensure(DRT_TYPE_OPTIONS_ROW);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/launch-form.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, program);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, arguments);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, folder);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, environment);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, mode);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, error);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, program_button);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, folder_button);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, options);
    gtk_widget_class_bind_template_child(widget_class, DrtLaunchForm, counters_row);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_counters);
    gtk_widget_class_bind_template_callback(widget_class, clear_error);
    gtk_widget_class_bind_template_callback(widget_class, on_record);
    gtk_widget_class_bind_template_callback(widget_class, on_mode_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_program);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_folder);
}

static void drt_launch_form_init(DrtLaunchForm *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_name_entry_rows(GTK_WIDGET(self));
    g_autoptr(GListModel) modes = drt_choice_list_new(DRT_SETTING_SAMPLING_MODE);
    adw_combo_row_set_model(self->mode, modes);
    adw_combo_row_set_selected(self->mode, drt_settings[DRT_SETTING_SAMPLING_MODE].default_value);
    on_mode_chosen(self);
    set_counters(self, NULL, FALSE);
}
