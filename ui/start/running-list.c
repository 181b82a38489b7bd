#include "config.h"

#include "ui/start/running-list.h"

#include "engine/record/run.h"
#include "ui/parts.h"
#include "ui/spoken-names.h"
#include "ui/wording.h"

#include <glib/gi18n.h>
#include <math.h>

struct _DrtRunningList {
    AdwBin parent_instance;
    GtkListBox *programs;
    GtkLabel *empty_title;
    GtkLabel *empty_text;
    GtkWidget *retry_button;
    GtkLabel *error;
    GtkEditable *awaited;
    AdwActionRow *steam_row;
    DrtMachine *machine;
    DrtDiscovery *discovery; /* only while it is on show */
    GHashTable *rows;        /* by pid: they stay, so that a click is never lost to an update */
};

G_DEFINE_FINAL_TYPE(DrtRunningList, drt_running_list, ADW_TYPE_BIN)

static char *dup_subtitle(const DrtRunningProgram *program)
{
    if (program->problem)
        return g_strdup(program->problem);
    DrtText rate = drt_format_fps(program->frames_per_s);
    return DRT_JOIN_FACTS(program->is_recorded ? _("Being recorded") : NULL,
                          program->has_agent ? NULL : _("No agent: counters only"), rate.text,
                          program->api, program->device);
}

static AdwActionRow *add_row(DrtRunningList *self, const DrtRunningProgram *program)
{
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title-lines", 1, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", _("Attach"), "valign", GTK_ALIGN_CENTER, NULL);
    adw_action_row_add_suffix(row, button);
    adw_action_row_set_activatable_widget(row, button);
    g_hash_table_insert(self->rows, GINT_TO_POINTER(program->pid), row);
    gtk_list_box_append(self->programs, GTK_WIDGET(row));
    return row;
}

static void show_program(DrtRunningList *self, const DrtRunningProgram *program, guint place)
{
    AdwActionRow *row =
        g_hash_table_lookup(self->rows, GINT_TO_POINTER(program->pid)) ?: add_row(self, program);
    GtkActionable *button = GTK_ACTIONABLE(adw_action_row_get_activatable_widget(row));
    g_autofree char *title = g_strdup_printf("%s (%d)", program->name, program->pid);
    g_autofree char *subtitle = dup_subtitle(program);
    drt_row_set_words(row, title, subtitle);
    adw_action_row_set_subtitle_lines(row, program->problem ? 0 : 1);
    g_object_set_data(G_OBJECT(row), "place", GUINT_TO_POINTER(place));
    gtk_actionable_set_action_target(button, "(is)", program->pid, program->name);
    gtk_actionable_set_action_name(button, "tab.attach");
    gboolean can_attach = !program->is_recorded && !program->problem;
    gtk_widget_set_visible(GTK_WIDGET(button), can_attach);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), can_attach);
}

static guint get_place(gpointer row)
{
    return GPOINTER_TO_UINT(g_object_get_data(row, "place"));
}

static int compare_rows(GtkListBoxRow *a, GtkListBoxRow *b, gpointer data)
{
    return (get_place(a) > get_place(b)) - (get_place(a) < get_place(b));
}

static void explain_empty(DrtRunningList *self, gboolean has_list, const GError *error)
{
    gtk_widget_set_visible(self->retry_button, error != NULL);
    drt_label_update(self->empty_title, error      ? _("Cannot Reach the Machine")
                                        : has_list ? _("No Programs to Attach To")
                                                   : _("Looking for Programs…"));
    drt_label_update(self->empty_text,
                     error ? error->message
                           : _("Start one with “drawtime run -- PROGRAM” or the Steam launch "
                               "option, or make every Vulkan program attachable in Preferences."));
}

static void show_programs(DrtRunningList *self)
{
    const GPtrArray *programs = drt_discovery_get_programs(self->discovery);
    GHashTableIter iter;
    gpointer row;
    for (g_hash_table_iter_init(&iter, self->rows); g_hash_table_iter_next(&iter, NULL, &row);)
        g_object_set_data(row, "place", NULL);
    for (guint i = 0; programs && i < programs->len; i++)
        show_program(self, programs->pdata[i], i + 1);
    for (g_hash_table_iter_init(&iter, self->rows); g_hash_table_iter_next(&iter, NULL, &row);) {
        if (get_place(row) == 0) {
            g_hash_table_iter_remove(&iter);
            gtk_list_box_remove(self->programs, row);
        }
    }
    gtk_list_box_invalidate_sort(self->programs);
    explain_empty(self, programs != NULL, drt_discovery_get_error(self->discovery));
}

static void watch(DrtRunningList *self)
{
    if (self->discovery)
        g_signal_handlers_disconnect_by_data(self->discovery, self);
    g_clear_object(&self->discovery);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->discovery = drt_machine_watch(self->machine);
    g_signal_connect_swapped(self->discovery, "changed", G_CALLBACK(show_programs), self);
    drt_label_show(self->error, NULL);
    show_programs(self);
}

void drt_running_list_set_machine(DrtRunningList *self, DrtMachine *machine)
{
    drt_machine_ref(machine);
    drt_machine_unref(self->machine);
    self->machine = machine;
    /* It holds the path of this machine's Drawtime. */
    gtk_widget_set_visible(GTK_WIDGET(self->steam_row), !machine);
    watch(self);
}

void drt_running_list_show_error(DrtRunningList *self, const char *message)
{
    drt_label_show(self->error, message);
}

static void on_await(DrtRunningList *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->awaited)));
    gtk_widget_activate_action(GTK_WIDGET(self), "tab.await", "s", name);
}

static void drt_running_list_finalize(GObject *object)
{
    drt_machine_unref(DRT_RUNNING_LIST(object)->machine);
    g_hash_table_unref(DRT_RUNNING_LIST(object)->rows);
    G_OBJECT_CLASS(drt_running_list_parent_class)->finalize(object);
}

static void drt_running_list_class_init(DrtRunningListClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_running_list_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/running-list.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, programs);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, empty_title);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, empty_text);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, retry_button);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, error);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, awaited);
    gtk_widget_class_bind_template_child(widget_class, DrtRunningList, steam_row);
    gtk_widget_class_bind_template_callback(widget_class, watch);
    gtk_widget_class_bind_template_callback(widget_class, on_await);
}

static void drt_running_list_init(DrtRunningList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_name_entry_rows(GTK_WIDGET(self));
    self->rows = g_hash_table_new(NULL, NULL);
    gtk_list_box_set_sort_func(self->programs, compare_rows, NULL, NULL);
    g_signal_connect_after(self, "map", G_CALLBACK(watch), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(watch), NULL);

    g_autoptr(GError) error = NULL;
    g_autofree char *option = drt_run_dup_steam_option(&error);
    g_autofree char *text = g_utf8_make_valid(option ?: error->message, -1);
    drt_row_set_words(self->steam_row, _("Steam Launch Option"), text);
    if (option) {
        GtkWidget *button = drt_copy_button_new(text, _("Copy, for a Game’s Properties in Steam"));
        adw_action_row_add_suffix(self->steam_row, button);
        adw_action_row_set_activatable_widget(self->steam_row, button);
    }
}
