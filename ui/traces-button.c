#include "config.h"

#include "ui/traces-button.h"

#include "engine/analysis/units.h"
#include "engine/formats/outfile.h"
#include "engine/record/folders.h"
#include "engine/session/trace-files.h"
#include "ui/chooser.h"
#include "ui/chore.h"
#include "ui/parts.h"
#include "ui/window.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define FILE_KEY "drt-trace-file"
#define FOLDER_KEY "drt-trace-folder"

struct _DrtTracesButton {
    DrtPane parent_instance;
    GtkMenuButton *button;
    GtkWidget *capture_button;
    GtkLabel *hint;
    GtkWidget *scroller;
    GtkListBox *list;

    gboolean has_asked;
    guint listed;
    DrtTraceFile chosen;
    gboolean was_tracing;
    uint32_t traces; /* the recorder's count */
};

G_DEFINE_FINAL_TYPE(DrtTracesButton, drt_traces_button, DRT_TYPE_PANE)

typedef struct {
    char *session_path;
    DrtTraceFile file;
    char *path;
    gboolean opens;
} Saving;

static gboolean run_saving(gpointer data, GCancellable *cancellable, GError **error)
{
    const Saving *saving = data;
    g_autoptr(DrtSession) session = drt_session_open(saving->session_path, error);
    DrtOutfile outfile;
    if (!session || !drt_outfile_open(&outfile, saving->path, TRUE, saving->session_path, error))
        return FALSE;
    g_autoptr(GError) fault = NULL;
    drt_session_write_trace_file(session, &saving->file, outfile.stream, cancellable, &fault);
    return drt_outfile_close(&outfile, fault, error);
}

static void on_saved(gpointer self, gpointer data, const GError *error)
{
    const Saving *saving = data;
    g_autofree char *name = g_filename_display_basename(saving->path);
    g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
    if (saving->opens && !error)
        drt_window_open(drt_window_of(self), saving->path);
    else
        drt_window_add_toast(self, drt_toast_new(error ? error->message : text));
}

static void free_saving(gpointer data)
{
    Saving *saving = data;
    g_free(saving->session_path);
    g_free(saving->path);
    g_free(saving);
}

/* It changes no session, but Drawtime must not exit and leave its draft behind. */
static const DrtChoreType saving_chore = {run_saving, on_saved, free_saving, TRUE};

static void start_saving(DrtTracesButton *self, const char *path, gboolean opens)
{
    const Saving saving = {g_strdup(drt_document_get_path(drt_pane_get_document(self))),
                           self->chosen, g_strdup(path), opens};
    drt_chore_start(&saving_chore, self, g_memdup2(&saving, sizeof saving), NULL);
}

void drt_traces_button_save(DrtTracesButton *self, const char *path)
{
    start_saving(self, path, FALSE);
}

static DrtTracesButton *choose(GtkWidget *button)
{
    DrtTracesButton *self =
        DRT_TRACES_BUTTON(gtk_widget_get_ancestor(button, DRT_TYPE_TRACES_BUTTON));
    GtkWidget *row = gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW);
    self->chosen = *(const DrtTraceFile *)g_object_get_data(G_OBJECT(row), FILE_KEY);
    gtk_menu_button_popdown(self->button);
    return self;
}

static void on_save(GtkWidget *button)
{
    DrtTracesButton *self = choose(button);
    drt_chooser_show_saving(self, _("Save Thread Trace"), self->chosen.name,
                            (DrtChosen)drt_traces_button_save);
}

/* A tab stands for a file, so the trace is one until Drawtime ends. */
static void on_open(GtkWidget *button)
{
    DrtTracesButton *self = choose(button);
    GObject *row = G_OBJECT(gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW));
    g_autoptr(GError) error = NULL;
    char *folder = g_object_get_data(row, FOLDER_KEY);
    if (!folder && (folder = g_dir_make_tmp("drawtime-XXXXXX", &error))) {
        g_object_set_data(row, FOLDER_KEY, folder);
        g_signal_connect_data(gtk_window_get_application(GTK_WINDOW(drt_window_of(self))),
                              "shutdown", G_CALLBACK(drt_remove_folder), folder,
                              (GClosureNotify)(GCallback)g_free, G_CONNECT_SWAPPED);
    }
    g_autofree char *path = folder ? g_build_filename(folder, self->chosen.name, NULL) : NULL;
    if (path)
        start_saving(self, path, TRUE);
    else if (error)
        drt_window_add_toast(self, drt_toast_new(error->message));
}

static void add_row(DrtTracesButton *self, const DrtTraceFile *file)
{
    g_autofree char *title = g_strdup_printf(_("Thread Trace %u"), file->number);
    g_autofree char *subtitle =
        g_strdup_printf(_("At %s · %s"), drt_format_time(file->time_ns, 1000000).text,
                        drt_format_size(file->size_bytes).text);
    AdwActionRow *row = drt_row_new(title, subtitle);
    GtkWidget *save =
        drt_icon_button_new("document-save-symbolic", _("Save for Radeon GPU Profiler"));
    GtkWidget *open = g_object_new(GTK_TYPE_BUTTON, "label", _("Open"), "valign", GTK_ALIGN_CENTER,
                                   "tooltip-text", _("Open in a New Tab"), NULL);
    g_signal_connect(open, "clicked", G_CALLBACK(on_open), NULL);
    g_signal_connect(save, "clicked", G_CALLBACK(on_save), NULL);
    adw_action_row_add_suffix(row, open);
    adw_action_row_add_suffix(row, save);
    adw_action_row_set_activatable_widget(row, open);
    g_object_set_data_full(G_OBJECT(row), FILE_KEY, g_memdup2(file, sizeof *file), g_free);
    gtk_list_box_prepend(self->list, GTK_WIDGET(row));
}

static const DrtRecorderStatus *get_live_status(DrtTracesButton *self)
{
    DrtRecorder *recorder = drt_document_get_recorder(drt_pane_get_document(self));
    const DrtRecorderStatus *status = recorder ? drt_recorder_get_status(recorder) : NULL;
    return status && status->state == DRT_RECORDER_RECORDING ? status : NULL;
}

static void update(DrtTracesButton *self)
{
    const DrtRecorderStatus *status = get_live_status(self);
    const gboolean offers =
        status && (status->can_trace ||
                   drt_document_get_recipe(drt_pane_get_document(self))->launch->thread_traces);
    const char *hint = "";
    if (offers && !status->can_trace)
        hint = _("This program cannot be traced. The notes on this recording say why.");
    else if (offers && status->is_tracing)
        hint = _("Capturing…");
    else if (offers && !self->listed)
        hint = _("Traces every wave of the next frame, which stalls the program for a moment.");
    drt_label_show(self->hint, hint);
    gtk_widget_set_visible(self->capture_button, offers);
    gtk_widget_set_visible(self->scroller, self->listed > 0);
    gtk_widget_set_visible(GTK_WIDGET(self->button), offers || self->listed > 0);
}

static gboolean run_listing(gpointer job, DrtSession *session, GError **error)
{
    GArray **files = job;
    *files = drt_session_list_trace_files(session, error);
    return *files != NULL;
}

static void on_listed(gpointer owner, gpointer job)
{
    DrtTracesButton *self = owner;
    const GArray *files = *(GArray **)job;
    for (; self->listed < files->len; self->listed++)
        add_row(self, &g_array_index(files, DrtTraceFile, self->listed));
    update(self);
}

static void free_listing(gpointer job)
{
    g_clear_pointer((GArray **)job, g_array_unref);
    g_free(job);
}

static const DrtJobType listing_job = {run_listing, on_listed, free_listing};

static void tell_outcome(DrtTracesButton *self, const DrtRecorderStatus *status)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (status->traces > self->traces)
        g_signal_emit_by_name(document, "notice", _("Thread trace captured"));
    else if (self->was_tracing && !status->is_tracing)
        g_signal_emit_by_name(document, "notice",
                              _("No thread trace came. The notes on this recording say why."));
    self->was_tracing = status->is_tracing;
    self->traces = status->traces;
}

static void drt_traces_button_changed(DrtPane *pane)
{
    DrtTracesButton *self = DRT_TRACES_BUTTON(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtSessionInfo *info = drt_document_get_info(document);
    /* A trace that comes later comes with a mark. */
    if (drt_document_has_work(document) && (!self->has_asked || info->mark_count > self->listed)) {
        self->has_asked = TRUE;
        drt_pane_submit(self, &listing_job, g_new0(GArray *, 1));
    }
    if (get_live_status(self))
        tell_outcome(self, get_live_status(self));
    update(self);
}

static void drt_traces_button_class_init(DrtTracesButtonClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = drt_traces_button_changed;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/traces-button.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtTracesButton, button);
    gtk_widget_class_bind_template_child(widget_class, DrtTracesButton, capture_button);
    gtk_widget_class_bind_template_child(widget_class, DrtTracesButton, hint);
    gtk_widget_class_bind_template_child(widget_class, DrtTracesButton, scroller);
    gtk_widget_class_bind_template_child(widget_class, DrtTracesButton, list);
}

static void drt_traces_button_init(DrtTracesButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
