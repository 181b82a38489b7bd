#include "config.h"

#include "ui/output-pane.h"

#include "ui/long-lines.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

/* A talkative program would have the view lay out a megabyte five times a second. */
#define LIVE_BYTES (64 << 10)
#define LIVE_LINES 500

typedef struct {
    gboolean recording;
    char *text;
} OutputJob;

struct _DrtOutputPane {
    DrtPane parent_instance;
    GtkStack *stack;
    GtkTextView *view;
    AdwStatusPage *empty;
    gboolean at_end;
    guint scroll_source;
    char *shown;
    uint64_t requested_bytes;
    gboolean requested_whole;
};

G_DEFINE_FINAL_TYPE(DrtOutputPane, drt_output_pane, DRT_TYPE_PANE)

static char *dup_broken_into_lines(const char *text)
{
    GString *result = g_string_new(NULL);
    drt_append_in_lines(result, text, SIZE_MAX);
    return g_string_free(result, FALSE);
}

/* The view stays at the end while the text is laid out and grows, unless the user scrolls up. The
 * text view moves itself as it lays out, so what happens meanwhile is not taken for the user. */
static void on_scrolled(DrtOutputPane *self, GtkAdjustment *scroll)
{
    if (!self->scroll_source)
        self->at_end = gtk_adjustment_get_value(scroll) + gtk_adjustment_get_page_size(scroll) >=
                       gtk_adjustment_get_upper(scroll) - 1;
}

static gboolean scroll_to_end(gpointer data)
{
    DrtOutputPane *self = data;
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_upper(scroll));
    self->scroll_source = 0;
    return G_SOURCE_REMOVE;
}

static void on_extent_changed(DrtOutputPane *self)
{
    if (self->at_end && !self->scroll_source && gtk_widget_get_mapped(GTK_WIDGET(self)))
        self->scroll_source = g_idle_add_full(G_PRIORITY_HIGH, scroll_to_end, self, NULL);
}

static void show_text(DrtOutputPane *self, char *text, gboolean recording)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
    on_extent_changed(self);
    if (g_str_has_prefix(text, self->shown)) {
        GtkTextIter end;
        gtk_text_buffer_get_end_iter(buffer, &end);
        gtk_text_buffer_insert(buffer, &end, text + strlen(self->shown), -1);
    } else if (self->at_end || !recording) {
        gtk_text_buffer_set_text(buffer, text, -1);
    } else {
        /* What the user is reading stays. */
        g_free(text);
        self->requested_bytes = 0;
        return;
    }
    g_free(self->shown);
    self->shown = text;
    gtk_stack_set_visible_child_name(self->stack, *text ? "text" : "empty");
}

static const char *find_tail(const char *text)
{
    const char *end = text + strlen(text);
    const char *start = end;
    for (guint lines = 0; start > text && end - start < LIVE_BYTES;
         start = g_utf8_prev_char(start)) {
        if (start[-1] == '\n' && ++lines > LIVE_LINES)
            break;
    }
    return start;
}

static gboolean run_output(gpointer data, DrtSession *session, GError **error)
{
    OutputJob *job = data;
    g_autofree char *text = drt_session_dup_output(session, error);
    if (!text)
        return FALSE;
    job->text = dup_broken_into_lines(job->recording ? find_tail(text) : text);
    return TRUE;
}

static void on_output(gpointer owner, gpointer data)
{
    OutputJob *job = data;
    show_text(owner, g_steal_pointer(&job->text), job->recording);
}

static void output_job_free(gpointer data)
{
    g_free(((OutputJob *)data)->text);
    g_free(data);
}

static const DrtJobType output_job = {run_output, on_output, output_job_free};

static const char *explain_silence(DrtRecorder *recorder, gboolean recording)
{
    if (!recorder)
        return _("The program wrote nothing, or it was not launched from this window and wrote "
                 "elsewhere.");
    if (drt_recorder_get_kind(recorder) != DRT_TARGET_LAUNCH)
        return _("A program that Drawtime attaches to goes on writing where it did before.");
    return recording ? _("What the program writes will appear here.")
                     : _("The program wrote nothing while it was recorded.");
}

static void update(DrtPane *pane)
{
    DrtOutputPane *self = DRT_OUTPUT_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    DrtRecorder *recorder = drt_document_get_recorder(document);
    const DrtSessionInfo *info = drt_document_get_info(document);
    gboolean recording = drt_document_is_recording(document);

    drt_status_page_update(self->empty, _("No Output"), explain_silence(recorder, recording));

    if (recorder && !recording && !drt_recorder_get_status(recorder)->has_work) {
        /* A recording without GPU work leaves no file. */
        g_autoptr(GRegex) escapes =
            g_regex_new("\\e\\[[0-?]*[ -/]*[@-~]|[^\\P{Cc}\n\t]", 0, 0, NULL);
        g_autofree char *text =
            g_regex_replace_literal(escapes, drt_recorder_get_output(recorder), -1, 0, "", 0, NULL);
        show_text(self, dup_broken_into_lines(text ?: ""), FALSE);
    } else if (info && (info->output_bytes != self->requested_bytes ||
                        recording == self->requested_whole)) {
        OutputJob *job = g_new0(OutputJob, 1);
        job->recording = recording;
        self->requested_bytes = info->output_bytes;
        self->requested_whole = !recording;
        drt_pane_submit(self, &output_job, job);
    }
}

static void drt_output_pane_unmap(GtkWidget *widget)
{
    g_clear_handle_id(&DRT_OUTPUT_PANE(widget)->scroll_source, g_source_remove);
    GTK_WIDGET_CLASS(drt_output_pane_parent_class)->unmap(widget);
}

static void drt_output_pane_finalize(GObject *object)
{
    g_free(DRT_OUTPUT_PANE(object)->shown);
    G_OBJECT_CLASS(drt_output_pane_parent_class)->finalize(object);
}

static void drt_output_pane_class_init(DrtOutputPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_output_pane_finalize;
    DRT_PANE_CLASS(klass)->changed = update;
    widget_class->unmap = drt_output_pane_unmap;

    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/output-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtOutputPane, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtOutputPane, view);
    gtk_widget_class_bind_template_child(widget_class, DrtOutputPane, empty);
}

static void drt_output_pane_init(DrtOutputPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_text_buffer_set_enable_undo(gtk_text_view_get_buffer(self->view), FALSE);
    self->shown = g_strdup("");
    self->at_end = TRUE;

    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    g_signal_connect_object(scroll, "value-changed", G_CALLBACK(on_scrolled), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(scroll, "changed", G_CALLBACK(on_extent_changed), self,
                            G_CONNECT_SWAPPED);
}
