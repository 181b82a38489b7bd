#include "config.h"

#include "ui/export-dialog.h"

#include "engine/formats/export.h"
#include "engine/formats/import.h"
#include "engine/formats/outfile.h"
#include "engine/session/language.h"
#include "ui/chooser.h"
#include "ui/chore.h"
#include "ui/frame-range.h"
#include "ui/parts.h"
#include "ui/progress.h"
#include "ui/session-picture.h"
#include "ui/window.h"
#include "ui/wording.h"
#include "widgets/painted-widget.h"

#include <glib/gi18n.h>

typedef struct {
    const char *title;
    const char *use;
    const char *suffix;
    DrtExportFormat format;
    DrtCsvTable table;
    gboolean is_picture;
} Kind;

static const Kind kinds[] = {
    {N_("Perfetto Trace"), N_("Tracks, counters, flows and marks"), ".pftrace",
     DRT_EXPORT_PERFETTO},
    {N_("Chrome Trace"), N_("The same as JSON, and larger"), ".json", DRT_EXPORT_CHROME},
    {N_("CSV of Events"), N_("A row for each pass and command"), ".csv", .table = DRT_CSV_EVENTS},
    {N_("CSV of Frames"), N_("A row for each frame"), ".csv", .table = DRT_CSV_FRAMES},
    {N_("CSV of Counters"), N_("A row for each sample"), ".csv", .table = DRT_CSV_COUNTERS},
    {N_("PNG Picture"), N_("Of the timeline or a graph"), ".png", .is_picture = TRUE},
    {N_("SVG Picture"), N_("Sharp at any size"), ".svg", .is_picture = TRUE},
};

#define MAX_RANGES 3

typedef struct {
    DrtFrameRange frames; /* empty for the whole session */
    DrtTimeRange time;
} Range;

typedef struct {
    DrtDocument *document; /* which keeps the hues and the path */
    const char *from;
    char *to;
    gboolean replace;
    gboolean is_picture;
    DrtExportOptions options;
    DrtSessionPicture picture;
    char *font;
} Export;

struct _DrtExportDialog {
    AdwWindow parent_instance;
    AdwWindowTitle *heading;
    GtkWidget *form;
    AdwComboRow *format_row;
    AdwComboRow *subject_row;
    AdwComboRow *range_row;
    GtkWidget *export_button;
    GtkProgressBar *progress;
    GtkLabel *note;
    GtkLabel *error;

    DrtDocument *document;
    DrtSessionInfo *info;
    uint32_t stream;
    DrtCounterBoard *board; /* or NULL */
    Range ranges[MAX_RANGES];
    GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE(DrtExportDialog, drt_export_dialog, ADW_TYPE_WINDOW)

static guint last_kind;

static const Kind *get_kind(DrtExportDialog *self)
{
    return &kinds[MIN(adw_combo_row_get_selected(self->format_row), G_N_ELEMENTS(kinds) - 1)];
}

static const Range *get_range(DrtExportDialog *self)
{
    return &self->ranges[MIN(adw_combo_row_get_selected(self->range_row), MAX_RANGES - 1)];
}

static DrtExportOptions get_options(DrtExportDialog *self)
{
    const Kind *kind = get_kind(self);
    DrtFrameRange frames = get_range(self)->frames;
    gboolean has_all_streams = kind->format != DRT_EXPORT_CSV && !frames.count;
    return (DrtExportOptions){kind->format, kind->table, has_all_streams ? 0 : self->stream,
                              frames.first, frames.count};
}

static void on_choice(DrtExportDialog *self)
{
    if (!self->info)
        return;
    const Kind *kind = get_kind(self);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self->format_row), _(kind->use));
    gtk_widget_set_visible(GTK_WIDGET(self->subject_row), kind->is_picture);
    DrtExportOptions options = get_options(self);
    g_auto(GStrv) notes = drt_export_dup_notes(self->info, &options);
    g_autofree char *text = g_strjoinv("\n", notes);
    drt_label_show(self->note, kind->is_picture ? NULL : text);
}

static gboolean run_export(gpointer data, GCancellable *cancellable, GError **error)
{
    Export *export = data;
    DrtExportOptions options = export->options;
    g_autoptr(DrtSession) session = drt_open_any_full(
        export->from, &(DrtImportOptions){options.progress, options.progress_data}, cancellable,
        error);
    DrtOutfile file;
    if (!session || !drt_outfile_open(&file, export->to, export->replace, export->from, error))
        return FALSE;
    g_autoptr(GError) fault = NULL;
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    options.formulas = formulas;
    if (export->is_picture)
        drt_session_picture_write(&export->picture, session, file.stream, cancellable, &fault);
    else
        drt_export(session, &options, file.stream, cancellable, &fault);
    return drt_outfile_close(&file, fault, error);
}

static void set_busy(DrtExportDialog *self, gboolean busy)
{
    gtk_widget_set_sensitive(self->form, !busy);
    gtk_widget_set_sensitive(self->export_button, !busy);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), busy);
}

static void on_exported(gpointer owner, gpointer data, const GError *error)
{
    DrtExportDialog *self = owner;
    set_busy(self, FALSE);
    drt_label_show(self->error, error ? error->message : NULL);
    if (error)
        return;
    g_autofree char *name = g_filename_display_basename(((Export *)data)->to);
    g_autofree char *text = g_strdup_printf(_("Exported as “%s”"), name);
    drt_window_add_toast(self, drt_toast_new(text));
    gtk_window_destroy(owner);
}

static void export_free(gpointer data)
{
    Export *export = data;
    g_object_unref(export->document);
    g_clear_pointer(&export->picture.board, drt_counter_board_unref);
    g_atomic_rc_box_release(export->options.progress_data);
    g_free(export->to);
    g_free(export->font);
    g_free(export);
}

/* It changes no session, but Drawtime must not exit and leave its draft behind. */
static const DrtChoreType export_chore = {run_export, on_exported, export_free, TRUE};

void drt_export_dialog_save(DrtExportDialog *self, const char *path)
{
    const Kind *kind = get_kind(self);
    last_kind = kind - kinds;
    /* The chooser has asked about replacing that name, but not one with an ending added. */
    gboolean has_suffix = strchr(strrchr(path, '/'), '.') != NULL;
    GtkWidget *widget = GTK_WIDGET(self);
    char *font = pango_font_description_to_string(
        pango_context_get_font_description(gtk_widget_get_pango_context(widget)));
    Export export = {
        g_object_ref(self->document),
        drt_document_get_path(self->document),
        g_strconcat(path, has_suffix ? "" : kind->suffix, NULL),
        has_suffix,
        kind->is_picture,
        get_options(self),
        {self->stream,
         adw_combo_row_get_selected(self->subject_row),
         drt_counter_board_ref(self->board),
         drt_document_get_hues(self->document),
         {.range = get_range(self)->time,
          .palette = drt_widget_get_palette(widget),
          .font = font,
          .is_svg = g_str_equal(kind->suffix, ".svg")}},
        font,
    };
    export.options.progress = drt_progress_note;
    export.options.progress_data = drt_progress_begin(self->progress);
    set_busy(self, TRUE);
    drt_chore_start(&export_chore, self, g_memdup2(&export, sizeof export), self->cancellable);
}

static void on_export(DrtExportDialog *self)
{
    const Kind *kind = get_kind(self);
    DrtFrameRange frames = get_range(self)->frames;
    g_autoptr(GString) name = drt_file_name_stem(self->info->path);
    if (kind->format == DRT_EXPORT_CSV && !kind->is_picture)
        g_string_append_printf(name, "-%s", drt_csv_table_name(kind->table));
    if (frames.count)
        g_string_append_printf(name, "-%u-%u", frames.first, frames.first + frames.count - 1);
    g_string_append(name, kind->suffix);
    drt_chooser_show_saving(self, _("Export"), name->str, (DrtChosen)drt_export_dialog_save);
}

static GtkStringList *get_list(AdwComboRow *row)
{
    return GTK_STRING_LIST(adw_combo_row_get_model(row));
}

static guint add_range(DrtExportDialog *self, const char *title, Range range)
{
    guint position = g_list_model_get_n_items(adw_combo_row_get_model(self->range_row));
    range.time.end_ns = MAX(range.time.end_ns, range.time.start_ns + DRT_AXIS_MIN_SPAN_NS);
    self->ranges[position] = range;
    gtk_string_list_append(get_list(self->range_row), title);
    return position;
}

static void list_ranges(DrtExportDialog *self, const DrtStream *stream, DrtTimeRange view)
{
    add_range(self, _("Whole Session"), (Range){.time = {stream->about.start_ns, stream->end_ns}});
    const DrtSelection *selection = drt_document_get_selection(self->document);
    DrtFrameRange frames = drt_selection_get_frames(selection);
    if (frames.count) {
        g_autofree char *title = drt_frames_dup_title(frames.first, frames.count);
        DrtTimeRange time = drt_frames_get_time(stream->frames, frames);
        if (frames.count == 1 && selection->tree)
            time.end_ns = MAX(time.end_ns, selection->tree->frame.gpu_end_ns);
        guint position = add_range(self, title, (Range){frames, time});
        adw_combo_row_set_selected(self->range_row, selection->range.count ? position : 0);
    }
    if (view.end_ns > view.start_ns && drt_stream_has_frames(stream))
        add_range(self, _("What Is in View"), (Range){drt_frames_in(stream->frames, view), view});
}

void drt_export_dialog_present(GtkWidget *parent, DrtDocument *document, DrtTimeRange view)
{
    DrtExportDialog *self = drt_dialog_present(DRT_TYPE_EXPORT_DIALOG, parent);
    const DrtStream *stream = drt_document_get_stream(document);
    DrtCounterBoard *board = drt_document_get_board(document);
    self->document = g_object_ref(document);
    self->stream = stream->id;
    self->board = drt_counter_board_ref(board);
    g_autofree char *title = drt_document_dup_title(document);
    adw_window_title_set_subtitle(self->heading, title);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        gtk_string_list_append(get_list(self->format_row), _(kinds[i].title));
    adw_combo_row_set_selected(self->format_row, last_kind);
    for (guint i = 0; board && i < board->count; i++)
        gtk_string_list_append(get_list(self->subject_row),
                               drt_translate(board->entries[i].counter->name));
    if (!stream->track_count)
        adw_combo_row_set_selected(self->subject_row, drt_stream_has_frames(stream)
                                                          ? DRT_SUBJECT_FRAME_TIMES
                                                          : DRT_SUBJECT_GRAPHS);
    list_ranges(self, stream, view);
    self->info = drt_session_info_ref(drt_document_get_info(document));
    on_choice(self);
    gtk_widget_grab_focus(self->export_button);
}

static void drt_export_dialog_dispose(GObject *object)
{
    DrtExportDialog *self = DRT_EXPORT_DIALOG(object);
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    g_clear_object(&self->document);
    g_clear_pointer(&self->info, drt_session_info_unref);
    g_clear_pointer(&self->board, drt_counter_board_unref);
    G_OBJECT_CLASS(drt_export_dialog_parent_class)->dispose(object);
}

static void drt_export_dialog_class_init(DrtExportDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_export_dialog_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/export-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, heading);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, form);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, format_row);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, subject_row);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, range_row);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, export_button);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, progress);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, note);
    gtk_widget_class_bind_template_child(widget_class, DrtExportDialog, error);
    gtk_widget_class_bind_template_callback(widget_class, on_choice);
    gtk_widget_class_bind_template_callback(widget_class, on_export);
}

static void drt_export_dialog_init(DrtExportDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->cancellable = g_cancellable_new();
}
