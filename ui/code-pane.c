#include "config.h"

#include "ui/code-pane.h"

#include "engine/analysis/code-text.h"
#include "engine/analysis/units.h"
#include "ui/chooser.h"
#include "ui/chore.h"
#include "ui/code-view.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

typedef struct {
    DrtPipelineDetails *details; /* holds the code */
    const DrtCode *code;
    GCancellable *cancellable;
    GBytes *bytes;
    char *text;
    DrtCodeLayout *layout;
} CodeJob;

struct _DrtCodePane {
    DrtPane parent_instance;
    GtkWidget *tools;
    GtkDropDown *choice;
    GtkStack *stack;
    AdwStatusPage *status;
    DrtCodeView *view;
    GtkLabel *notice;

    DrtPipelineDetails *details;
    char *liked_title; /* of the user's last choice */
    DrtCodeForm liked_form;
    gboolean is_filling;
    GCancellable *cancellable; /* of the text that was asked for; NULL if one is due */
    GBytes *spirv;             /* these two are to save, or NULL */
    GBytes *text;
};

G_DEFINE_FINAL_TYPE(DrtCodePane, drt_code_pane, DRT_TYPE_PANE)

static char *dup_title(const DrtCode *code)
{
    return g_strdup_printf("%s · %s", code->owner, code->name);
}

static const DrtCode *get_code(DrtCodePane *self)
{
    guint index = gtk_drop_down_get_selected(self->choice);
    return self->details && index < self->details->code_count ? &self->details->codes[index] : NULL;
}

static void show_status(DrtCodePane *self, const char *title, const char *description)
{
    drt_status_page_update(self->status, title, description);
    gtk_stack_set_visible_child_name(self->stack, "status");
}

static void enable_actions(DrtCodePane *self)
{
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.find", self->text != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.copy", self->text != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.save-text", self->text != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "code.save-spirv", self->spirv != NULL);
}

static void code_job_free(gpointer data)
{
    CodeJob *job = data;
    g_clear_pointer(&job->details, drt_pipeline_details_unref);
    g_clear_object(&job->cancellable);
    g_clear_pointer(&job->bytes, g_bytes_unref);
    g_clear_pointer(&job->layout, drt_code_layout_free);
    g_free(job->text);
    g_free(job);
}

static gboolean make_text(gpointer data, GCancellable *cancellable, GError **error)
{
    CodeJob *job = data;
    job->text = drt_code_dup_text(job->code, job->bytes, cancellable, error);
    job->layout = job->text ? drt_code_layout_new(job->text, job->code->form) : NULL;
    return job->text != NULL;
}

static void on_text(gpointer pane, gpointer data, const GError *error)
{
    DrtCodePane *self = pane;
    CodeJob *job = data;
    if (error) {
        show_status(self, job->code->form == DRT_CODE_GLSL ? _("No GLSL") : _("No Disassembly"),
                    error->message);
        return;
    }
    g_autofree char *cut = g_strdup_printf(
        _("These are the first %d MB. Save the text to see the rest."), DRT_CODE_SHOWN_MB);
    drt_label_show(self->notice, job->layout->is_cut ? cut : "");
    size_t size_bytes = strlen(job->text);
    self->text = g_bytes_new_take(g_steal_pointer(&job->text), size_bytes);
    enable_actions(self);
    gtk_stack_set_visible_child_name(self->stack, "text");
    drt_code_view_set_layout(self->view, g_steal_pointer(&job->layout));
}

static gboolean read_bytes(gpointer data, DrtSession *session, GError **error)
{
    CodeJob *job = data;
    job->bytes = drt_code_dup_bytes(job->code, session, error);
    return job->bytes != NULL;
}

/* A tool may take seconds, which the session's worker does not have. */
static void on_bytes(gpointer pane, gpointer data)
{
    DrtCodePane *self = pane;
    CodeJob *job = data;
    if (g_cancellable_is_cancelled(job->cancellable))
        return;
    self->spirv = drt_code_is_spirv(job->code) ? g_bytes_ref(job->bytes) : NULL;
    enable_actions(self);
    static const DrtChoreType type = {make_text, on_text, code_job_free};
    drt_chore_start(&type, self, g_memdup2(job, sizeof *job), job->cancellable);
    *job = (CodeJob){0};
}

static const DrtJobType code_job = {read_bytes, on_bytes, code_job_free};

static void load(DrtCodePane *self)
{
    const DrtCode *code = get_code(self);
    if (!code || self->cancellable || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->cancellable = g_cancellable_new();
    gtk_stack_set_visible_child_name(self->stack, "waiting");
    CodeJob job = {drt_pipeline_details_ref(self->details), code, g_object_ref(self->cancellable)};
    drt_pane_submit(self, &code_job, g_memdup2(&job, sizeof job));
}

static void forget_text(DrtCodePane *self)
{
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    g_clear_pointer(&self->spirv, g_bytes_unref);
    g_clear_pointer(&self->text, g_bytes_unref);
}

static void reload(DrtCodePane *self)
{
    forget_text(self);
    enable_actions(self);
    drt_label_show(self->notice, "");
    load(self);
}

static void on_chosen(DrtCodePane *self)
{
    const DrtCode *code = get_code(self);
    if (self->is_filling || !code)
        return;
    g_free(self->liked_title);
    self->liked_title = dup_title(code);
    self->liked_form = code->form;
    reload(self);
}

void drt_code_pane_set_details(DrtCodePane *self, DrtPipelineDetails *details)
{
    g_clear_pointer(&self->details, drt_pipeline_details_unref);
    self->details = drt_pipeline_details_ref(details);

    /* Failing the same, the last of its form: a fragment shader is mostly the one that costs. */
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    guint same = G_MAXUINT, alike = 0;
    for (uint32_t i = 0; i < details->code_count; i++) {
        const DrtCode *code = &details->codes[i];
        char *title = dup_title(code);
        if (!g_strcmp0(title, self->liked_title))
            same = MIN(same, i);
        if (code->form == self->liked_form)
            alike = i;
        gtk_string_list_take(titles, title);
    }
    self->is_filling = TRUE;
    gtk_drop_down_set_model(self->choice, G_LIST_MODEL(titles));
    gtk_drop_down_set_selected(self->choice, same != G_MAXUINT ? same : alike);
    self->is_filling = FALSE;

    gtk_widget_set_visible(self->tools, details->code_count > 0);
    if (!details->code_count)
        show_status(self, _("No Code"),
                    drt_pipeline_explain_no_code(
                        details, drt_document_get_stream(drt_pane_get_document(self))));
    reload(self);
}

void drt_code_pane_search(DrtCodePane *self, const char *text)
{
    drt_code_view_search(self->view, text);
}

static void on_find(GtkWidget *widget, const char *action, GVariant *parameter)
{
    drt_code_pane_search(DRT_CODE_PANE(widget), NULL);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autoptr(GdkContentProvider) content =
        gdk_content_provider_new_for_bytes("text/plain;charset=utf-8", DRT_CODE_PANE(widget)->text);
    gdk_clipboard_set_content(gtk_widget_get_clipboard(widget), content);
}

static void on_saved(GObject *file, GAsyncResult *result, gpointer data)
{
    g_autoptr(DrtDocument) document = data;
    g_autoptr(GError) error = NULL;
    if (!g_file_replace_contents_finish(G_FILE(file), result, NULL, &error))
        g_signal_emit_by_name(document, "notice", error->message);
}

static void save(gpointer pane, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_file_replace_contents_bytes_async(file, g_object_get_data(pane, "saved"), NULL, FALSE,
                                        G_FILE_CREATE_NONE, NULL, on_saved,
                                        g_object_ref(drt_pane_get_document(pane)));
}

static void on_save(GtkWidget *widget, const char *action, GVariant *parameter)
{
    static const char *const suffixes[] = {
        [DRT_CODE_GLSL] = "glsl", [DRT_CODE_ASSEMBLY] = "spvasm", [DRT_CODE_LISTING] = "txt"};
    DrtCodePane *self = DRT_CODE_PANE(widget);
    const DrtCode *code = get_code(self);
    gboolean is_binary = g_str_equal(action, "code.save-spirv");
    g_autofree char *owner = g_strcanon(g_ascii_strdown(code->owner, -1), G_CSET_a_2_z, '-');
    const gboolean is_other_language =
        code->form == DRT_CODE_GLSL && strcmp(code->name, "GLSL") != 0;
    g_autofree char *name = g_strdup_printf("pipeline-%u-%s.%s", self->details->pipeline, owner,
                                            is_binary           ? "spv"
                                            : is_other_language ? "txt"
                                                                : suffixes[code->form]);
    /* The selection may move on while the dialog is open. */
    g_object_set_data_full(G_OBJECT(self), "saved",
                           g_bytes_ref(is_binary ? self->spirv : self->text),
                           (GDestroyNotify)g_bytes_unref);
    drt_chooser_show_saving(self, _("Save the Shader"), name, save);
}

static void drt_code_pane_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(drt_code_pane_parent_class)->map(widget);
    load(DRT_CODE_PANE(widget));
}

static void drt_code_pane_dispose(GObject *object)
{
    DrtCodePane *self = DRT_CODE_PANE(object);
    forget_text(self);
    self->is_filling = TRUE;
    g_clear_pointer(&self->details, drt_pipeline_details_unref);
    g_clear_pointer(&self->liked_title, g_free);
    G_OBJECT_CLASS(drt_code_pane_parent_class)->dispose(object);
}

static void drt_code_pane_class_init(DrtCodePaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_code_pane_dispose;
    widget_class->map = drt_code_pane_map;

    g_type_ensure(DRT_TYPE_CODE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/code-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, tools);
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, choice);
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, status);
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, view);
    gtk_widget_class_bind_template_child(widget_class, DrtCodePane, notice);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_install_action(widget_class, "code.find", NULL, on_find);
    gtk_widget_class_install_action(widget_class, "code.copy", NULL, on_copy);
    gtk_widget_class_install_action(widget_class, "code.save-text", NULL, on_save);
    gtk_widget_class_install_action(widget_class, "code.save-spirv", NULL, on_save);
}

static void drt_code_pane_init(DrtCodePane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    enable_actions(self);
}
