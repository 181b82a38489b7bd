#include "config.h"

#include "ui/formula-editor.h"

#include "engine/session/language.h"
#include "ui/chore.h"
#include "ui/formula-check.h"
#include "ui/parts.h"
#include "ui/tab-order.h"

#include <glib/gi18n.h>

/* Typing pauses for this long before the text is checked. */
#define CHECK_DELAY_MS 150
#define MAX_REMARKS 100

typedef struct {
    DrtFormulaEditor *editor; /* weak, and only on the document's worker */
    DrtFormulaCheck *check;
    DrtSurvey *survey;
    uint32_t stream;
    guint serial;
} CheckJob;

struct _DrtFormulaEditor {
    AdwWindow parent_instance;
    GtkDropDown *file;
    GtkTextView *text;
    GtkTextBuffer *buffer;
    GtkLabel *verdict;
    GtkBox *problems;
    GtkWidget *problems_area;
    GtkStringList *ids;

    DrtDocument *document;
    DrtSurvey *survey;
    DrtFormulaFiles *files;
    GPtrArray *names; /* as in the drop-down */
    guint check_source;
    guint serial;
    GCancellable *closed;
    char *listed_ids;
    char *saved_text;
};

G_DEFINE_FINAL_TYPE(DrtFormulaEditor, drt_formula_editor, ADW_TYPE_WINDOW)

static guint saved_signal;

static const char *get_name(DrtFormulaEditor *self)
{
    return self->names->pdata[gtk_drop_down_get_selected(self->file)];
}

static char *dup_text(DrtFormulaEditor *self)
{
    char *text;
    g_object_get(self->buffer, "text", &text, NULL);
    return text;
}

static GtkTextIter get_place(DrtFormulaEditor *self, int line, int column)
{
    GtkTextIter iter;
    gtk_text_buffer_get_iter_at_line_offset(self->buffer, &iter, line - 1, column - 1);
    return iter;
}

static gboolean is_past_word(gunichar character, gpointer unused)
{
    return !g_unichar_isalnum(character) && character != '_' && character != '.';
}

static void underline(DrtFormulaEditor *self, const DrtFormulaProblem *problem)
{
    GtkTextIter start = get_place(self, (int)problem->line, (int)problem->column);
    GtkTextIter end = start;
    if (gtk_text_iter_ends_line(&start))
        gtk_text_iter_backward_char(&start);
    else if (is_past_word(gtk_text_iter_get_char(&start), NULL))
        gtk_text_iter_forward_char(&end);
    else
        gtk_text_iter_forward_find_char(&end, is_past_word, NULL, NULL);
    gtk_text_buffer_apply_tag_by_name(self->buffer, "problem", &start, &end);
}

static void on_go_to(GtkWidget *widget, const char *name, GVariant *place)
{
    DrtFormulaEditor *self = DRT_FORMULA_EDITOR(widget);
    int line;
    int column;
    g_variant_get(place, "(ii)", &line, &column);
    GtkTextIter iter = get_place(self, line, column);
    gtk_text_buffer_place_cursor(self->buffer, &iter);
    gtk_text_view_scroll_mark_onscreen(self->text, gtk_text_buffer_get_insert(self->buffer));
    gtk_widget_grab_focus(GTK_WIDGET(self->text));
}

static void add_remark(DrtFormulaEditor *self, const char *text, const char *style_class)
{
    GtkWidget *label = drt_paragraph_new(text, style_class);
    g_object_set(label, "margin-start", 6, "margin-top", 3, "margin-bottom", 3, NULL);
    gtk_box_append(self->problems, label);
    gtk_widget_set_visible(self->problems_area, TRUE);
}

static void add_problem(DrtFormulaEditor *self, const DrtFormulaProblem *problem)
{
    g_autofree char *text =
        g_strdup_printf(_("Line %u, column %u: %s"), problem->line, problem->column,
                        drt_translate_message(problem->message));
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", drt_paragraph_new(text, "error"),
                                     "has-frame", FALSE, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(ii)", problem->line,
                                     problem->column);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "editor.go-to");
    gtk_box_append(self->problems, button);
    gtk_widget_set_visible(self->problems_area, TRUE);
    underline(self, problem);
}

static void clear_problems(DrtFormulaEditor *self)
{
    GtkTextIter start;
    GtkTextIter end;
    gtk_text_buffer_get_bounds(self->buffer, &start, &end);
    gtk_text_buffer_remove_all_tags(self->buffer, &start, &end);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self->problems)));)
        gtk_box_remove(self->problems, child);
    gtk_widget_set_visible(self->problems_area, FALSE);
}

static void list_ids(DrtFormulaEditor *self, const DrtFormulaCheck *check)
{
    g_autoptr(GString) text = g_string_new("elapsed pixels");
    for (uint32_t i = 0; i < drt_catalogue_get_count(check->catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(check->catalogue, i);
        if (drt_formula_check_can_use(check, i) && !drt_formula_check_defines(check, i))
            g_string_append_printf(text, " %s", counter->id);
    }
    if (g_strcmp0(text->str, self->listed_ids) == 0)
        return;
    g_auto(GStrv) ids = g_strsplit(text->str, " ", -1);
    gtk_string_list_splice(self->ids, 0, g_list_model_get_n_items(G_LIST_MODEL(self->ids)),
                           (const char *const *)ids);
    g_free(self->listed_ids);
    self->listed_ids = g_strdup(text->str);
}

static void show_check(DrtFormulaEditor *self, const DrtFormulaCheck *check)
{
    uint32_t count;
    const DrtFormulaProblem *problems = drt_catalogue_get_problems(check->catalogue, &count);
    guint faults = 0;
    clear_problems(self);
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(problems[i].file, check->name)) {
            add_problem(self, &problems[i]);
            faults++;
        }
    }
    guint formulas = 0;
    for (uint32_t i = 0; faults == 0 && i < drt_catalogue_get_count(check->catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(check->catalogue, i);
        if (!drt_formula_check_defines(check, i) || formulas++ >= MAX_REMARKS ||
            drt_formula_check_can_use(check, i))
            continue;
        g_autofree char *text =
            g_strdup_printf("%s: %s", counter->id,
                            drt_translate_message(counter->unavailable)
                                ?: _("This session did not record its inputs. Choose it for the "
                                     "next recording."));
        add_remark(self, text, "secondary");
    }
    for (const char *const *error = self->files->errors; *error; error++)
        add_remark(self, *error, "warning");

    g_autofree char *verdict =
        faults > 0 ? g_strdup_printf(ngettext("%u problem", "%u problems", faults), faults)
                   : g_strdup_printf(
                         ngettext("%u formula, no problems", "%u formulas, no problems", formulas),
                         formulas);
    drt_label_update(self->verdict, verdict);
    list_ids(self, check);
}

static void check_job_free(gpointer data)
{
    CheckJob *job = data;
    drt_formula_check_free(job->check);
    g_clear_pointer(&job->survey, drt_survey_unref);
    g_clear_weak_pointer(&job->editor);
    g_free(job);
}

static void on_checked(gpointer owner, gpointer data)
{
    const CheckJob *job = data;
    DrtFormulaEditor *self = job->survey ? owner : job->editor;
    if (self && job->serial == self->serial)
        show_check(self, job->check);
}

static gboolean run_on_session(gpointer data, DrtSession *session, GError **error)
{
    CheckJob *job = data;
    return drt_formula_check_on_session(job->check, session, job->stream, error);
}

static const DrtJobType check_job = {run_on_session, on_checked, check_job_free};

static gboolean run_on_survey(gpointer data, GCancellable *cancellable, GError **error)
{
    CheckJob *job = data;
    drt_formula_check_on_survey(job->check, job->survey);
    return TRUE;
}

static void on_checked_on_survey(gpointer owner, gpointer data, const GError *error)
{
    on_checked(owner, data);
}

static const DrtChoreType check_chore = {run_on_survey, on_checked_on_survey, check_job_free};

static void start_check(gpointer data)
{
    DrtFormulaEditor *self = data;
    g_autofree char *text = dup_text(self);
    CheckJob *job = g_new(CheckJob, 1);
    *job = (CheckJob){.check = drt_formula_check_new(self->files, get_name(self), text),
                      .serial = self->serial};
    self->check_source = 0;
    if (self->survey) {
        job->survey = drt_survey_ref(self->survey);
        drt_chore_start(&check_chore, self, job, self->closed);
    } else if (drt_document_get_worker(self->document) && drt_document_get_stream(self->document)) {
        g_set_weak_pointer(&job->editor, self);
        job->stream = drt_document_get_stream(self->document)->id;
        drt_worker_submit(drt_document_get_worker(self->document), &check_job, NULL, job);
    } else {
        check_job_free(job);
    }
}

static gboolean is_modified(DrtFormulaEditor *self)
{
    g_autofree char *text = dup_text(self);
    return self->saved_text && !g_str_equal(text, self->saved_text);
}

static void show_modified(DrtFormulaEditor *self)
{
    gboolean modified = is_modified(self);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "editor.save", modified);
    gtk_widget_set_sensitive(GTK_WIDGET(self->file), !modified);
}

/* Of a file of the user's, or NULL. */
static const char *find_text(const DrtFormulaFiles *files, const char *name)
{
    for (uint32_t i = 0; i < files->count; i++) {
        if (!files->files[i].shipped && g_str_equal(files->files[i].name, name))
            return files->files[i].text;
    }
    return NULL;
}

static void mark_saved(DrtFormulaEditor *self)
{
    g_free(self->saved_text);
    self->saved_text = dup_text(self);
    show_modified(self);
}

static void on_text_changed(DrtFormulaEditor *self)
{
    self->serial++;
    g_clear_handle_id(&self->check_source, g_source_remove);
    self->check_source = g_timeout_add_once(CHECK_DELAY_MS, start_check, self);
    show_modified(self);
}

static void show_file(DrtFormulaEditor *self)
{
    const char *text = _("# A formula makes a counter out of others. For example:\n"
                         "#\n"
                         "# [vertices_per_primitive]\n"
                         "# name = Vertices per primitive\n"
                         "# formula = pipeline.input_vertices / pipeline.input_primitives\n"
                         "#\n"
                         "# Use + - * /, comparisons, if(condition, a, b), min, max, sum,\n"
                         "# mean, abs, and quantities such as 2 ms.\n\n");
    g_clear_pointer(&self->saved_text, g_free);
    gtk_text_buffer_set_text(self->buffer, find_text(self->files, get_name(self)) ?: text, -1);
    mark_saved(self);
    on_text_changed(self);
}

static gboolean save(DrtFormulaEditor *self)
{
    g_autofree char *text = dup_text(self);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtFormulaFiles) known = self->files;
    self->files = drt_formula_files_load();
    if (g_strcmp0(find_text(known, get_name(self)), find_text(self->files, get_name(self))) != 0)
        g_set_error_literal(
            &error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
            _("Another program has changed this file. Save again to replace its changes."));
    if (error || !drt_formula_file_save(get_name(self), text, &error)) {
        clear_problems(self);
        add_remark(self, error->message, "error");
        return FALSE;
    }
    drt_formula_files_unref(self->files);
    self->files = drt_formula_files_load();
    mark_saved(self);
    g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()), "reload-formulas",
                                   NULL);
    g_signal_emit(self, saved_signal, 0);
    return TRUE;
}

static void on_save(GtkWidget *widget, const char *name, GVariant *parameter)
{
    save(DRT_FORMULA_EDITOR(widget));
}

static void on_id_activated(DrtFormulaEditor *self, guint position)
{
    gtk_text_buffer_insert_interactive_at_cursor(
        self->buffer, gtk_string_list_get_string(self->ids, position), -1, TRUE);
    gtk_widget_grab_focus(GTK_WIDGET(self->text));
}

static void on_answer(DrtFormulaEditor *self, const char *response, GtkWindow *dialog)
{
    if (!g_str_equal(response, "discard") && !(g_str_equal(response, "save") && save(self)))
        return;
    /* It outlives this call, and GTK would leave it pointing at the editor. */
    gtk_window_set_transient_for(dialog, NULL);
    gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean drt_formula_editor_close_request(GtkWindow *window)
{
    if (!is_modified(DRT_FORMULA_EDITOR(window)))
        return FALSE;
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        window, _("Save Changes?"), _("Changes to the formulas are lost unless they are saved.")));
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), window, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    return TRUE;
}

/* Never that of a file which is there but could not be read. */
static char *dup_new_name(void)
{
    g_autofree char *folder = drt_formula_files_dup_folder();
    for (guint i = 1;; i++) {
        g_autofree char *name = i == 1 ? g_strdup("mine" DRT_FORMULA_SUFFIX)
                                       : g_strdup_printf("mine-%u" DRT_FORMULA_SUFFIX, i);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static void list_files(DrtFormulaEditor *self)
{
    self->files = drt_formula_files_load();
    for (uint32_t i = 0; i < self->files->count; i++) {
        const DrtFormulaFile *file = &self->files->files[i];
        /* The picker keeps each saved set in a file of its own. */
        gboolean is_set =
            g_str_has_prefix(file->name, "set-") && g_str_has_prefix(file->text, "[set ");
        if (!file->shipped && !is_set)
            g_ptr_array_add(self->names, g_strdup(file->name));
    }
    if (self->names->len == 0)
        g_ptr_array_add(self->names, dup_new_name());
    g_autoptr(GtkStringList) list = gtk_string_list_new(NULL);
    for (guint i = 0; i < self->names->len; i++)
        gtk_string_list_take(list, g_filename_display_name(self->names->pdata[i]));
    gtk_drop_down_set_model(self->file, G_LIST_MODEL(list));
    gtk_widget_set_visible(GTK_WIDGET(self->file), self->names->len > 1);
}

DrtFormulaEditor *drt_formula_editor_new(GtkWidget *parent, DrtDocument *document,
                                         DrtSurvey *survey)
{
    DrtFormulaEditor *self =
        g_object_new(DRT_TYPE_FORMULA_EDITOR, "transient-for", gtk_widget_get_root(parent), NULL);
    g_set_object(&self->document, document);
    self->survey = survey ? drt_survey_ref(survey) : NULL;
    list_files(self);
    show_file(self);
    g_signal_connect_swapped(self->file, "notify::selected", G_CALLBACK(show_file), self);
    g_signal_connect_swapped(self->buffer, "changed", G_CALLBACK(on_text_changed), self);
    gtk_widget_grab_focus(GTK_WIDGET(self->text));
    return self;
}

static void drt_formula_editor_dispose(GObject *object)
{
    DrtFormulaEditor *self = DRT_FORMULA_EDITOR(object);
    self->serial++;
    g_cancellable_cancel(self->closed);
    g_clear_handle_id(&self->check_source, g_source_remove);
    if (self->files) {
        g_signal_handlers_disconnect_by_data(self->file, self);
        g_signal_handlers_disconnect_by_data(self->buffer, self);
    }
    g_clear_pointer(&self->files, drt_formula_files_unref);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(drt_formula_editor_parent_class)->dispose(object);
}

static void drt_formula_editor_finalize(GObject *object)
{
    DrtFormulaEditor *self = DRT_FORMULA_EDITOR(object);
    g_clear_pointer(&self->survey, drt_survey_unref);
    g_object_unref(self->closed);
    g_ptr_array_unref(self->names);
    g_free(self->listed_ids);
    g_free(self->saved_text);
    G_OBJECT_CLASS(drt_formula_editor_parent_class)->finalize(object);
}

static void drt_formula_editor_class_init(DrtFormulaEditorClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_formula_editor_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_formula_editor_finalize;
    GTK_WINDOW_CLASS(klass)->close_request = drt_formula_editor_close_request;
    saved_signal = g_signal_new("saved", DRT_TYPE_FORMULA_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);

    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/formula-editor.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, file);
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, text);
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, verdict);
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, problems);
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, problems_area);
    gtk_widget_class_bind_template_child(widget_class, DrtFormulaEditor, ids);
    gtk_widget_class_bind_template_callback(widget_class, on_id_activated);
    gtk_widget_class_install_action(widget_class, "editor.save", NULL, on_save);
    gtk_widget_class_install_action(widget_class, "editor.go-to", "(ii)", on_go_to);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "editor.save",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void drt_formula_editor_init(DrtFormulaEditor *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_window_tab_past_lists(self);
    self->closed = g_cancellable_new();
    self->names = g_ptr_array_new_with_free_func(g_free);
    self->buffer = gtk_text_view_get_buffer(self->text);
    gtk_text_buffer_create_tag(self->buffer, "problem", "underline", PANGO_UNDERLINE_ERROR,
                               "underline-rgba", &(GdkRGBA){0.93F, 0.2F, 0.23F, 1},
                               "background-rgba", &(GdkRGBA){0.93F, 0.2F, 0.23F, 0.15F}, NULL);
}
