#include "config.h"

#include "ui/library/copy-dialog.h"

#include "engine/formats/import.h"
#include "engine/session/copy.h"
#include "ui/chooser.h"
#include "ui/chore.h"
#include "ui/parts.h"
#include "ui/progress.h"
#include "ui/window.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

typedef struct {
    char *from;
    char *to;
    DrtCopyOptions options;
} Copy;

struct _DrtCopyDialog {
    AdwWindow parent_instance;
    AdwWindowTitle *heading;
    GtkWidget *form;
    AdwActionRow *range_row;
    GtkSwitch *only_range;
    GtkSwitch *without_shaders;
    GtkWidget *save_button;
    GtkProgressBar *progress;
    GtkLabel *error;

    char *path;
    uint32_t stream;
    DrtFrameRange range;
    GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE(DrtCopyDialog, drt_copy_dialog, ADW_TYPE_WINDOW)

static void set_busy(DrtCopyDialog *self, gboolean busy)
{
    gtk_widget_set_sensitive(self->form, !busy);
    gtk_widget_set_sensitive(self->save_button, !busy);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), busy);
}

static gboolean run_copy(gpointer data, GCancellable *cancellable, GError **error)
{
    const Copy *copy = data;
    g_autoptr(DrtSession) session = drt_open_any(copy->from, cancellable, error);
    return session && drt_session_save_copy(session, copy->to, &copy->options, cancellable, error);
}

static void on_copied(gpointer owner, gpointer data, const GError *error)
{
    DrtCopyDialog *self = owner;
    const Copy *copy = data;
    set_busy(self, FALSE);
    drt_label_show(self->error, error ? error->message : NULL);
    if (error)
        return;
    g_autofree char *name = g_filename_display_basename(copy->to);
    g_autofree char *text = g_strdup_printf(_("Saved as “%s”"), name);
    AdwToast *toast = drt_toast_new(text);
    adw_toast_set_button_label(toast, _("_Open"));
    adw_toast_set_action_target_value(toast, g_variant_new_bytestring(copy->to));
    adw_toast_set_action_name(toast, "win.open-path");
    drt_window_add_toast(self, toast);
    gtk_window_destroy(owner);
}

static void copy_free(gpointer data)
{
    Copy *copy = data;
    g_free(copy->from);
    g_free(copy->to);
    g_atomic_rc_box_release(copy->options.progress_data);
    g_free(copy);
}

static const DrtChoreType copy_chore = {run_copy, on_copied, copy_free, TRUE};

void drt_copy_dialog_save(DrtCopyDialog *self, const char *path)
{
    /* The chooser has asked about replacing that name, but not one with another ending. */
    gboolean has_suffix = g_str_has_suffix(path, DRT_SESSION_SUFFIX);
    Copy copy = {
        .from = g_strdup(self->path),
        .to = g_strconcat(path, has_suffix ? "" : DRT_SESSION_SUFFIX, NULL),
        .options = {.without_shaders = gtk_switch_get_active(self->without_shaders),
                    .replace = has_suffix,
                    .progress = drt_progress_note,
                    .progress_data = drt_progress_begin(self->progress)},
    };
    if (gtk_switch_get_active(self->only_range)) {
        copy.options.stream = self->stream;
        copy.options.first_frame = self->range.first;
        copy.options.frame_count = self->range.count;
    }
    set_busy(self, TRUE);
    drt_chore_start(&copy_chore, self, g_memdup2(&copy, sizeof copy), self->cancellable);
}

static void on_save(DrtCopyDialog *self)
{
    g_autoptr(GString) name = drt_file_name_stem(self->path);
    if (gtk_switch_get_active(self->only_range))
        g_string_append_printf(name, "-%u-%u", self->range.first,
                               self->range.first + self->range.count - 1);
    g_string_append(name, DRT_SESSION_SUFFIX);
    drt_chooser_show_saving(self, _("Save a Copy"), name->str, (DrtChosen)drt_copy_dialog_save);
}

void drt_copy_dialog_present(GtkWidget *parent, const char *path, uint32_t stream,
                             DrtFrameRange range)
{
    DrtCopyDialog *self = drt_dialog_present(DRT_TYPE_COPY_DIALOG, parent);
    g_autofree char *file = g_filename_display_basename(path);
    g_autofree char *frames = range.count ? drt_frames_dup_title(range.first, range.count) : NULL;
    self->path = g_strdup(path);
    self->stream = stream;
    self->range = range;
    adw_window_title_set_subtitle(self->heading, file);
    drt_row_set_words(self->range_row, _("Only the Selected Range"),
                      frames ?: _("Drag over the frame strip of an open session to select one"));
    gtk_widget_set_sensitive(GTK_WIDGET(self->only_range), range.count > 0);
    gtk_switch_set_active(self->only_range, range.count > 0);
    gtk_widget_grab_focus(self->save_button);
}

static void drt_copy_dialog_dispose(GObject *object)
{
    DrtCopyDialog *self = DRT_COPY_DIALOG(object);
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    g_clear_pointer(&self->path, g_free);
    G_OBJECT_CLASS(drt_copy_dialog_parent_class)->dispose(object);
}

static void drt_copy_dialog_class_init(DrtCopyDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_copy_dialog_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/copy-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, heading);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, form);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, range_row);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, only_range);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, without_shaders);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, save_button);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, progress);
    gtk_widget_class_bind_template_child(widget_class, DrtCopyDialog, error);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static void drt_copy_dialog_init(DrtCopyDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->cancellable = g_cancellable_new();
}
