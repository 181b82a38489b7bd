#include "config.h"

#include "ui/compare/comparison-page.h"

#include "engine/analysis/compare/words.h"
#include "engine/formats/comparison.h"
#include "engine/formats/import.h"
#include "ui/chore.h"
#include "ui/compare/changes-view.h"
#include "ui/compare/sides-editor.h"
#include "ui/main-menu.h"
#include "ui/parts.h"
#include "ui/progress.h"
#include "ui/window.h"

#define TYPING_MS 300

struct _DrtComparisonPage {
    AdwBin parent_instance;
    GtkWidget *header;
    GtkToggleButton *runs_button;
    GtkWidget *copy_button;
    DrtSidesEditor *editor;
    GtkStack *stack;
    GtkProgressBar *progress;
    AdwStatusPage *status;
    GtkLabel *headline;
    GtkLabel *summary;
    GtkLabel *conditions;
    DrtChangesView *changes;

    GCancellable *cancellable; /* of the latest job, or NULL */
    guint timeout;
};

G_DEFINE_FINAL_TYPE(DrtComparisonPage, drt_comparison_page, ADW_TYPE_BIN)

typedef struct {
    GArray *choices;
    gpointer progress;
    GHashTable *titles; /* by path */
    guint steps_done;   /* a step opens a run, and the last compares them */
    DrtComparison *comparison;
} Job;

static void note_progress(double fraction, void *data)
{
    const Job *job = data;
    drt_progress_note((job->steps_done + fraction) / (job->choices->len + 1), job->progress);
}

static gboolean run_job(gpointer data, GCancellable *cancellable, GError **error)
{
    Job *job = data;
    DrtRunChoice *choices = (DrtRunChoice *)job->choices->data;
    if (!drt_comparison_check_sides(choices, job->choices->len, error))
        return FALSE;
    g_autoptr(GPtrArray) sessions =
        g_ptr_array_new_with_free_func((GDestroyNotify)drt_session_free);
    for (guint i = 0; i < job->choices->len; i++) {
        choices[i].session = drt_open_any_full(
            choices[i].path, &(DrtImportOptions){note_progress, job}, cancellable, error);
        if (!choices[i].session)
            return FALSE;
        g_ptr_array_add(sessions, choices[i].session);
        /* The program's name, which is the default, would not tell two runs apart. */
        const DrtSessionInfo *info = drt_session_get_info(choices[i].session);
        if (!g_str_equal(info->title, info->program))
            g_hash_table_insert(job->titles, g_strdup(choices[i].path), g_strdup(info->title));
        job->steps_done++;
    }
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    job->comparison = drt_comparison_new(choices, job->choices->len, formulas, note_progress, job,
                                         cancellable, error);
    return job->comparison != NULL;
}

static void free_job(gpointer data)
{
    Job *job = data;
    g_array_unref(job->choices);
    g_hash_table_unref(job->titles);
    g_atomic_rc_box_release(job->progress);
    g_clear_pointer(&job->comparison, drt_comparison_free);
    g_free(job);
}

static void show_state(DrtComparisonPage *self, const char *name)
{
    gtk_stack_set_visible_child_name(self->stack, name);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), FALSE);
    gtk_widget_set_sensitive(self->copy_button, g_str_equal(name, "result"));
}

static void show_problem(DrtComparisonPage *self, const char *title, const char *description)
{
    drt_status_page_update(self->status, title, description);
    gtk_toggle_button_set_active(self->runs_button, TRUE);
    show_state(self, "status");
}

static void show_cautions(DrtComparisonPage *self, const DrtComparison *comparison)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < comparison->condition_count; i++) {
        const DrtCondition *condition = &comparison->conditions[i];
        g_string_append_printf(text, _("Not alike · %s: %s → %s"),
                               drt_condition_get_label(condition),
                               drt_condition_get_value(condition, DRT_BASELINE),
                               drt_condition_get_value(condition, DRT_CANDIDATE));
        g_string_append_c(text, '\n');
    }
    for (uint32_t i = 0; i < comparison->note_count; i++)
        g_string_append_printf(text, "%s\n", comparison->notes[i]);
    drt_label_show(self->conditions, g_strchomp(text->str));
}

static void show_result(gpointer owner, gpointer data, const GError *error)
{
    DrtComparisonPage *self = owner;
    drt_sides_editor_set_titles(self->editor, ((Job *)data)->titles);
    if (error) {
        show_problem(self, _("Cannot Compare These Runs"), error->message);
        return;
    }
    DrtComparison *comparison = g_steal_pointer(&((Job *)data)->comparison);
    g_autofree char *headline = drt_comparison_dup_headline(comparison);
    g_autofree char *summary = drt_comparison_dup_summary(comparison);
    g_autoptr(GString) runs = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        for (uint32_t i = 0; i < comparison->run_counts[side]; i++) {
            g_autofree char *name =
                drt_sides_editor_dup_name(self->editor, comparison->runs[side][i].path);
            g_autofree char *range = drt_compared_run_dup_range(&comparison->runs[side][i]);
            g_string_append_printf(runs, "%s: %s · %s\n", drt_side_get_label(side), name, range);
            if (i == 0)
                g_string_append_printf(names, "%s%s", side ? " → " : "", name);
        }
        if (comparison->run_counts[side] > 1)
            /* Translators: follows the name of the first of several runs. */
            g_string_append_printf(names, _(" and %u more"), comparison->run_counts[side] - 1);
    }
    GtkWidget *title = adw_header_bar_get_title_widget(ADW_HEADER_BAR(self->header));
    adw_window_title_set_subtitle(ADW_WINDOW_TITLE(title), names->str);
    gtk_widget_set_tooltip_text(title, g_strchomp(runs->str));
    gtk_label_set_text(self->headline, headline);
    gtk_label_set_text(self->summary, summary);
    show_cautions(self, comparison);
    show_state(self, "result");
    drt_changes_view_show(self->changes, comparison);
}

static void cancel(DrtComparisonPage *self)
{
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    g_clear_handle_id(&self->timeout, g_source_remove);
}

static void compare(gpointer data)
{
    static const DrtChoreType type = {run_job, show_result, free_job};
    DrtComparisonPage *self = data;
    self->timeout = 0;
    g_autoptr(GArray) choices = drt_sides_editor_dup_choices(self->editor);
    if (!choices->len || g_array_index(choices, DrtRunChoice, 0).side ==
                             g_array_index(choices, DrtRunChoice, choices->len - 1).side) {
        show_problem(self, _("Choose What to Compare"),
                     _("Add a run to each side, above. Repeated runs show smaller changes."));
        return;
    }
    self->cancellable = g_cancellable_new();
    Job job = {g_steal_pointer(&choices), drt_progress_begin(self->progress),
               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    drt_chore_start(&type, self, g_memdup2(&job, sizeof job), self->cancellable);
}

static void on_runs_changed(DrtComparisonPage *self)
{
    cancel(self);
    show_state(self, "busy");
    self->timeout = g_timeout_add_once(TYPING_MS, compare, self);
}

static void on_cancel(DrtComparisonPage *self)
{
    cancel(self);
    show_problem(self, _("Comparison Cancelled"),
                 _("Change the runs or their frames, above, to compare again."));
}

static void on_swap(DrtComparisonPage *self)
{
    drt_sides_editor_swap(self->editor);
}

static void on_copy(DrtComparisonPage *self)
{
    g_autofree char *text =
        drt_comparison_to_markdown(drt_changes_view_get_comparison(self->changes), NULL, false);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
    drt_window_add_toast(self, drt_toast_new(_("The summary was copied, as Markdown.")));
}

void drt_comparison_page_present(gpointer widget, const DrtRunChoice *choices, guint count)
{
    DrtWindow *window = drt_window_of(widget);
    DrtComparisonPage *self = g_object_new(DRT_TYPE_COMPARISON_PAGE, NULL);
    for (guint i = 0; i < count; i++)
        drt_sides_editor_add(self->editor, &choices[i]);
    /* Which of several runs belong together is a guess, for the user to check. */
    gtk_toggle_button_set_active(self->runs_button, count > DRT_SIDES);
    DrtTab *tab = drt_window_add_tab(window, NULL);
    drt_tab_show_comparison(tab, self);
    drt_window_show_tab(window, tab);
    compare(self);
}

GtkWidget *drt_comparison_page_get_header(DrtComparisonPage *self)
{
    return self->header;
}

void drt_comparison_page_search(DrtComparisonPage *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->changes));
}

static void drt_comparison_page_dispose(GObject *object)
{
    cancel(DRT_COMPARISON_PAGE(object));
    G_OBJECT_CLASS(drt_comparison_page_parent_class)->dispose(object);
}

static void drt_comparison_page_class_init(DrtComparisonPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_comparison_page_dispose;
    g_type_ensure(DRT_TYPE_CHANGES_VIEW);
    g_type_ensure(DRT_TYPE_MAIN_MENU);
    g_type_ensure(DRT_TYPE_SIDES_EDITOR);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/comparison-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, header);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, runs_button);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, copy_button);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, editor);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, progress);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, status);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, headline);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, summary);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, conditions);
    gtk_widget_class_bind_template_child(widget_class, DrtComparisonPage, changes);
    gtk_widget_class_bind_template_callback(widget_class, on_runs_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_swap);
    gtk_widget_class_bind_template_callback(widget_class, on_cancel);
    gtk_widget_class_bind_template_callback(widget_class, on_copy);
}

static void drt_comparison_page_init(DrtComparisonPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
