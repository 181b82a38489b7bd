#include "config.h"

#include "ui/counter-picker.h"

#include "engine/record/backends.h"
#include "engine/session/language.h"
#include "ui/chore.h"
#include "ui/counter-checklist.h"
#include "ui/counter-sets.h"
#include "ui/formula-editor.h"
#include "ui/install-button.h"
#include "ui/parts.h"
#include "ui/tab-order.h"

#include <glib/gi18n.h>

typedef struct {
    GStrv variables;
    gboolean is_recording;
    DrtMachine *machine;
    DrtSurvey *survey;
} SurveyJob;

typedef struct {
    DrtSurvey *survey;
    char *request;
    DrtMachine *machine;
    GArray *plans;
} PlanJob;

struct _DrtCounterPicker {
    AdwWindow parent_instance;
    AdwWindowTitle *title;
    AdwToastOverlay *toasts;
    GtkStack *stack;
    AdwStatusPage *failure;
    GtkBox *file_bar;
    GtkLabel *file_note;
    GtkEditable *search;
    GtkSwitch *raw;
    GtkStack *results;
    DrtCounterChecklist *checklist;
    DrtCounterSets *sets;
    GtkWidget *clocks_row;
    GtkSwitch *clocks;
    GtkLabel *passes;
    GtkLabel *left_out;
    GtkWidget *clear_button;
    GtkMenuButton *save_menu;
    GtkEditable *set_name;
    GtkButton *save_button;

    DrtRecorder *recorder; /* or NULL; not held, as it must end with its document */
    DrtMachine *machine;
    GStrv variables;
    char *request;
    DrtSurvey *survey; /* NULL at first */
    GPtrArray *chosen; /* the request as ids */
    GCancellable *surveying;
    GCancellable *planning;
    gboolean is_planning;
};

G_DEFINE_FINAL_TYPE(DrtCounterPicker, drt_counter_picker, ADW_TYPE_WINDOW)

static guint chosen_signal;

/* pass_count is negative while it is not known. */
static void show_passes(DrtCounterPicker *self, int pass_count)
{
    g_autofree char *passes = NULL;
    if (pass_count > 1)
        passes = g_strdup_printf(ngettext("%d pass, taking turns frame by frame",
                                          "%d passes, taking turns frame by frame", pass_count),
                                 pass_count);
    else if (pass_count >= 0)
        passes = g_strdup(pass_count == 1 ? _("1 pass") : _("no pass needed"));
    guint count = self->chosen->len;
    g_autofree char *chosen = g_strdup_printf(ngettext("%u chosen", "%u chosen", count), count);
    g_autofree char *text = g_strjoin(" · ", chosen, passes, NULL);
    drt_label_update(self->passes, count > 0 ? text : _("Only those that are always on"));
}

static void plan_job_free(gpointer data)
{
    PlanJob *job = data;
    drt_machine_unref(job->machine);
    g_clear_pointer(&job->plans, g_array_unref);
    drt_survey_unref(job->survey);
    g_free(job->request);
    g_free(job);
}

static gboolean run_plan(gpointer data, GCancellable *cancellable, GError **error)
{
    PlanJob *job = data;
    job->plans = drt_machine_plan(job->machine, job->survey, job->request, cancellable, error);
    return job->plans != NULL;
}

static void plan(DrtCounterPicker *self);

static void on_plan(gpointer owner, gpointer data, const GError *error)
{
    DrtCounterPicker *self = owner;
    const PlanJob *job = data;
    const GArray *plans = job->plans;
    self->is_planning = FALSE;
    if (job->survey != self->survey || !g_str_equal(job->request, self->request)) {
        plan(self);
        return;
    }
    if (!plans) {
        drt_label_show(self->left_out, error->message);
        return;
    }

    /* It is not known yet which device the program will take. */
    uint32_t most = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < plans->len; i++) {
        const DrtPlan *device_plan = &g_array_index(plans, DrtPlan, i);
        most = MAX(most, device_plan->pass_count);
        for (guint j = 0; j < device_plan->left_out->len; j++)
            g_string_append_printf(text, "%s%s",
                                   text->len ? ", " : _("The GPU has no room for these: "),
                                   (const char *)device_plan->left_out->pdata[j]);
    }
    show_passes(self, (int)most);
    drt_label_show(self->left_out, text->str);
}

static void show_recorders_passes(DrtCounterPicker *self)
{
    if (self->recorder && self->survey)
        show_passes(self, (int)drt_recorder_get_status(self->recorder)->counter_passes);
}

/* One plan at a time, as each starts a program. While recording, the agent's own plan is shown. */
static void plan(DrtCounterPicker *self)
{
    show_passes(self, -1);
    drt_label_show(self->left_out, "");
    if (self->recorder || self->is_planning || self->chosen->len == 0)
        return;
    self->is_planning = TRUE;
    PlanJob job = {drt_survey_ref(self->survey), g_strdup(self->request),
                   drt_machine_ref(self->machine)};
    static const DrtChoreType type = {run_plan, on_plan, plan_job_free};
    drt_chore_start(&type, self, g_memdup2(&job, sizeof job), self->planning);
}

static void show_choice(DrtCounterPicker *self)
{
    drt_counter_checklist_update(self->checklist);
    drt_counter_sets_update(self->sets, self->chosen);
    gtk_widget_set_sensitive(self->clear_button, self->chosen->len > 0);
    gtk_widget_set_sensitive(GTK_WIDGET(self->save_menu), self->chosen->len > 0);
    plan(self);
}

static void announce(DrtCounterPicker *self)
{
    g_signal_emit(self, chosen_signal, 0, self->request, gtk_switch_get_active(self->clocks));
}

static void commit(DrtCounterPicker *self)
{
    g_free(self->request);
    self->request = self->chosen->len ? g_strjoinv(",", (GStrv)self->chosen->pdata) : g_strdup("");
    if (self->recorder)
        drt_recorder_set_counters(self->recorder, self->request);
    show_choice(self);
    announce(self);
}

static void on_toggled(DrtCounterPicker *self, const char *request, gboolean chosen)
{
    g_auto(GStrv) ids = g_strsplit(request, ",", -1);
    for (char **id = ids; *id; id++) {
        guint index;
        gboolean has = g_ptr_array_find_with_equal_func(self->chosen, *id, g_str_equal, &index);
        if (chosen && !has)
            g_ptr_array_add(self->chosen, g_strdup(*id));
        else if (!chosen && has)
            g_ptr_array_remove_index(self->chosen, index);
    }
    commit(self);
}

static void on_clear(DrtCounterPicker *self)
{
    g_ptr_array_set_size(self->chosen, 0);
    commit(self);
}

static void filter(DrtCounterPicker *self)
{
    if (!self->survey)
        return;
    const char *search = gtk_editable_get_text(self->search);
    guint count = drt_counter_checklist_fill(self->checklist, self->survey, self->chosen, search,
                                             gtk_switch_get_active(self->raw));
    gtk_stack_set_visible_child_name(self->results, count > 0 || !*search ? "list" : "empty");
}

static void on_stop_search(DrtCounterPicker *self)
{
    if (*gtk_editable_get_text(self->search))
        gtk_editable_set_text(self->search, "");
    else
        gtk_window_close(GTK_WINDOW(self));
}

static void show_devices(DrtCounterPicker *self)
{
    const DrtClockControl *clocks = drt_backends_get()->clocks;
    gboolean offers_clocks = gtk_switch_get_active(self->clocks);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < self->survey->devices->len; i++) {
        const DrtSurveyDevice *device = self->survey->devices->pdata[i];
        offers_clocks |= clocks && clocks->serves(device->gpu);
        /* Each API lists the same GPU. */
        if (!strstr(names->str, device->name))
            g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", device->name);
    }
    gtk_widget_set_visible(self->clocks_row, offers_clocks && !self->recorder);
    adw_window_title_set_subtitle(self->title, self->recorder ? _("Changes take effect at once")
                                               : names->len   ? names->str
                                                              : _("No GPU was found"));
}

static void survey_job_free(gpointer data)
{
    SurveyJob *job = data;
    g_strfreev(job->variables);
    drt_machine_unref(job->machine);
    g_clear_pointer(&job->survey, drt_survey_unref);
    g_free(job);
}

static gboolean run_survey(gpointer data, GCancellable *cancellable, GError **error)
{
    SurveyJob *job = data;
    /* A source that samples by itself is left alone while the recorder may be using it. */
    job->survey = drt_machine_survey(job->machine, job->is_recording ? "" : NULL,
                                     (const char *const *)job->variables, cancellable, error);
    return job->survey != NULL;
}

static void on_survey(gpointer owner, gpointer data, const GError *error)
{
    DrtCounterPicker *self = owner;
    DrtSurvey *survey = g_steal_pointer(&((SurveyJob *)data)->survey);
    if (error) {
        drt_status_page_update(self->failure, _("Cannot List the Counters"), error->message);
        gtk_stack_set_visible_child_name(self->stack, "failed");
        return;
    }
    gboolean is_first = self->survey == NULL;
    g_clear_pointer(&self->survey, drt_survey_unref);
    g_clear_pointer(&self->chosen, g_ptr_array_unref);
    self->survey = survey;
    self->chosen = drt_request_dup_ids(self->request, survey->catalogue);
    drt_counter_sets_fill(self->sets, survey->catalogue);
    filter(self);
    show_devices(self);
    drt_label_update(self->file_note, drt_translate_message(survey->file_note) ?: "");
    gtk_widget_set_visible(GTK_WIDGET(self->file_bar), survey->file_note != NULL);
    show_choice(self);
    show_recorders_passes(self);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "picker.edit-formulas", TRUE);
    gtk_stack_set_visible_child_name(self->stack, "ready");
    if (is_first)
        gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void survey(DrtCounterPicker *self)
{
    g_cancellable_cancel(self->surveying);
    g_clear_object(&self->surveying);
    self->surveying = g_cancellable_new();
    SurveyJob job = {g_strdupv(self->variables), self->recorder != NULL,
                     drt_machine_ref(self->machine)};
    static const DrtChoreType type = {run_survey, on_survey, survey_job_free};
    drt_chore_start(&type, self, g_memdup2(&job, sizeof job), self->surveying);
}

/* Sets and formulas reach the lists through a new survey. */
static void finish_change(DrtCounterPicker *self, const GError *error, const char *success)
{
    if (error) {
        drt_label_show(self->left_out, error->message);
        return;
    }
    adw_toast_overlay_add_toast(self->toasts, adw_toast_new(success));
    survey(self);
}

static void on_installed(gpointer self, const char *sentence, const GError *error)
{
    g_autofree char *markup = error ? NULL : g_markup_escape_text(sentence, -1);
    finish_change(self, error, markup);
}

static const DrtCounterSet *find_set(DrtCounterPicker *self, const char *id_or_name)
{
    uint32_t count = 0;
    const DrtCounterSet *sets =
        self->survey ? drt_catalogue_get_sets(self->survey->catalogue, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(sets[i].id, id_or_name) == 0 ||
            g_ascii_strcasecmp(sets[i].name, id_or_name) == 0)
            return &sets[i];
    }
    return NULL;
}

static void on_name_changed(DrtCounterPicker *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->set_name)));
    gtk_widget_set_sensitive(GTK_WIDGET(self->save_button), *name != '\0');
    gtk_button_set_label(self->save_button, find_set(self, name) ? _("_Replace") : _("_Save"));
}

static void on_save_set(DrtCounterPicker *self)
{
    g_autoptr(GError) error = NULL;
    if (!gtk_widget_get_sensitive(GTK_WIDGET(self->save_button)))
        return;
    gtk_menu_button_popdown(self->save_menu);
    if (drt_counter_set_save(gtk_editable_get_text(self->set_name),
                             (const char *const *)self->chosen->pdata, &error))
        gtk_editable_set_text(self->set_name, "");
    finish_change(self, error, _("Set saved"));
}

static void on_delete_confirmed(DrtCounterPicker *self, const char *response, GtkWidget *dialog)
{
    const DrtCounterSet *set = find_set(self, gtk_widget_get_name(dialog));
    g_autoptr(GError) error = NULL;
    if (!set)
        return;
    drt_counter_set_delete(set, &error);
    finish_change(self, error, _("Set deleted"));
}

static void on_delete_set(GtkWidget *widget, const char *name, GVariant *id)
{
    const DrtCounterSet *set = find_set(DRT_COUNTER_PICKER(widget), g_variant_get_string(id, NULL));
    if (!set)
        return;
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(widget), _("Delete Set?"), NULL));
    gtk_widget_set_name(GTK_WIDGET(dialog), set->id);
    adw_message_dialog_format_body(dialog, _("“%s” will be deleted for good."), set->name);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "delete", _("_Delete"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "delete", ADW_RESPONSE_DESTRUCTIVE);
    g_signal_connect_object(dialog, "response::delete", G_CALLBACK(on_delete_confirmed), widget,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_edit_formulas(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtFormulaEditor *editor =
        drt_formula_editor_new(widget, NULL, DRT_COUNTER_PICKER(widget)->survey);
    g_signal_connect_object(editor, "saved", G_CALLBACK(survey), widget, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(editor));
}

static void on_find(GtkWidget *widget, const char *name, GVariant *parameter)
{
    gtk_widget_grab_focus(GTK_WIDGET(DRT_COUNTER_PICKER(widget)->search));
}

static DrtCounterPicker *create(GtkWidget *parent, DrtMachine *machine, const DrtLaunch *launch,
                                DrtRecorder *recorder)
{
    DrtCounterPicker *self =
        g_object_new(DRT_TYPE_COUNTER_PICKER, "transient-for", gtk_widget_get_root(parent), NULL);
    g_set_weak_pointer(&self->recorder, recorder);
    self->machine = drt_machine_ref(machine);
    self->variables = g_strdupv(launch->environment);
    self->request =
        g_strdup((recorder ? drt_recorder_get_counters(recorder) : launch->counters) ?: "");
    gtk_switch_set_active(self->clocks, launch->stable_clocks);
    survey(self);
    return self;
}

DrtCounterPicker *drt_counter_picker_new(GtkWidget *parent, DrtMachine *machine,
                                         const DrtLaunch *launch)
{
    return create(parent, machine, launch, NULL);
}

static void on_recording_finished(DrtCounterPicker *self)
{
    adw_window_title_set_subtitle(self->title, _("The recording has ended; for Record Again"));
}

DrtCounterPicker *drt_counter_picker_new_for_recorder(GtkWidget *parent, DrtMachine *machine,
                                                      DrtRecorder *recorder)
{
    DrtCounterPicker *self = create(parent, machine, drt_recorder_get_launch(recorder), recorder);
    g_signal_connect_object(recorder, "changed", G_CALLBACK(show_recorders_passes), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(recorder, "finished", G_CALLBACK(on_recording_finished), self,
                            G_CONNECT_SWAPPED);
    return self;
}

static void drt_counter_picker_dispose(GObject *object)
{
    DrtCounterPicker *self = DRT_COUNTER_PICKER(object);
    g_cancellable_cancel(self->surveying);
    g_cancellable_cancel(self->planning);
    g_clear_weak_pointer(&self->recorder);
    g_clear_pointer(&self->survey, drt_survey_unref);
    G_OBJECT_CLASS(drt_counter_picker_parent_class)->dispose(object);
}

static void drt_counter_picker_finalize(GObject *object)
{
    DrtCounterPicker *self = DRT_COUNTER_PICKER(object);
    g_clear_object(&self->surveying);
    g_object_unref(self->planning);
    g_clear_pointer(&self->chosen, g_ptr_array_unref);
    drt_machine_unref(self->machine);
    g_strfreev(self->variables);
    g_free(self->request);
    G_OBJECT_CLASS(drt_counter_picker_parent_class)->finalize(object);
}

static void drt_counter_picker_class_init(DrtCounterPickerClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_counter_picker_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_counter_picker_finalize;
    chosen_signal = g_signal_new("chosen", DRT_TYPE_COUNTER_PICKER, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);

    g_type_ensure(DRT_TYPE_COUNTER_CHECKLIST);
    g_type_ensure(DRT_TYPE_COUNTER_SETS);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/counter-picker.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, title);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, toasts);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, failure);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, file_bar);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, file_note);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, search);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, raw);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, results);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, checklist);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, sets);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, clocks_row);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, clocks);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, passes);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, left_out);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, clear_button);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, save_menu);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, set_name);
    gtk_widget_class_bind_template_child(widget_class, DrtCounterPicker, save_button);
    gtk_widget_class_bind_template_callback(widget_class, filter);
    gtk_widget_class_bind_template_callback(widget_class, announce);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_search);
    gtk_widget_class_bind_template_callback(widget_class, on_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_clear);
    gtk_widget_class_bind_template_callback(widget_class, on_name_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_save_set);

    gtk_widget_class_install_action(widget_class, "picker.delete-set", "s", on_delete_set);
    gtk_widget_class_install_action(widget_class, "picker.edit-formulas", NULL, on_edit_formulas);
    gtk_widget_class_install_action(widget_class, "picker.find", NULL, on_find);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "picker.find",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void drt_counter_picker_init(DrtCounterPicker *self)
{
    self->planning = g_cancellable_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_window_tab_past_lists(self);
    gtk_box_append(self->file_bar, drt_install_button_new(self, on_installed));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "picker.edit-formulas", FALSE);
}
