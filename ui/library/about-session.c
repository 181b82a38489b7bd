#include "config.h"

#include "ui/library/about-session.h"

#include "engine/session/annotations.h"
#include "ui/chore.h"
#include "ui/parts.h"
#include "ui/spoken-names.h"
#include "ui/window.h"

typedef struct {
    char *path;
    char *title;
    char *comment;
    GStrv tags;
} Words;

struct _DrtAboutSession {
    AdwWindow parent_instance;
    AdwWindowTitle *heading;
    GtkWidget *form;
    GtkEditable *name;
    GtkEditable *tags;
    GtkTextView *notes;
    GtkWidget *save_button;
    GtkLabel *error;
    char *path;
};

G_DEFINE_FINAL_TYPE(DrtAboutSession, drt_about_session, ADW_TYPE_WINDOW)

static void words_free(gpointer data)
{
    Words *words = data;
    g_free(words->path);
    g_free(words->title);
    g_free(words->comment);
    g_strfreev(words->tags);
    g_free(words);
}

static void set_editable(DrtAboutSession *self, gboolean editable)
{
    gtk_widget_set_sensitive(self->form, editable);
    gtk_widget_set_sensitive(self->save_button, editable);
}

static gboolean run_reading(gpointer data, GCancellable *cancellable, GError **error)
{
    Words *words = data;
    g_autoptr(DrtSession) session = drt_session_open(words->path, error);
    if (!session)
        return FALSE;
    const DrtSessionInfo *info = drt_session_get_info(session);
    words->title = g_strdup(*info->title ? info->title : info->program);
    words->comment = g_strdup(info->comment);
    words->tags = g_strdupv((char **)info->tags);
    return TRUE;
}

static void on_read(gpointer owner, gpointer data, const GError *error)
{
    DrtAboutSession *self = owner;
    const Words *words = data;
    drt_label_show(self->error, error ? error->message : NULL);
    if (error)
        return;
    g_autofree char *tags = g_strjoinv(", ", words->tags);
    gtk_editable_set_text(self->name, words->title);
    gtk_editable_set_text(self->tags, tags);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->notes), words->comment, -1);
    set_editable(self, TRUE);
    gtk_widget_grab_focus(GTK_WIDGET(self->name));
    gtk_editable_select_region(self->name, 0, -1);
}

static gboolean run_writing(gpointer data, GCancellable *cancellable, GError **error)
{
    const Words *words = data;
    return drt_session_annotate(
        words->path,
        &(DrtAnnotations){words->title, words->comment, (const char *const *)words->tags}, error);
}

/* After a failure the dialog stays, with all that was typed. */
static void on_written(gpointer owner, gpointer data, const GError *error)
{
    DrtAboutSession *self = owner;
    set_editable(self, TRUE);
    if (error)
        drt_label_show(self->error, error->message);
    else
        gtk_window_destroy(owner);
}

static const DrtChoreType reading = {run_reading, on_read, words_free};
static const DrtChoreType writing = {run_writing, on_written, words_free, TRUE};

static void on_save(DrtAboutSession *self)
{
    Words words = {g_strdup(self->path), g_strdup(gtk_editable_get_text(self->name)),
                   .tags = g_strsplit(gtk_editable_get_text(self->tags), ",", -1)};
    g_object_get(gtk_text_view_get_buffer(self->notes), "text", &words.comment, NULL);
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    set_editable(self, FALSE);
    drt_chore_start(&writing, self, g_memdup2(&words, sizeof words), NULL);
}

void drt_about_session_present(GtkWidget *parent, const char *path)
{
    DrtAboutSession *self = drt_dialog_present(DRT_TYPE_ABOUT_SESSION, parent);
    g_autofree char *file = g_filename_display_basename(path);
    self->path = g_strdup(path);
    adw_window_title_set_subtitle(self->heading, file);
    drt_chore_start(&reading, self, g_memdup2(&(Words){g_strdup(path)}, sizeof(Words)), NULL);
}

static void drt_about_session_finalize(GObject *object)
{
    g_free(DRT_ABOUT_SESSION(object)->path);
    G_OBJECT_CLASS(drt_about_session_parent_class)->finalize(object);
}

static void drt_about_session_class_init(DrtAboutSessionClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_about_session_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/about-session.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, heading);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, form);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, name);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, tags);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, notes);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, save_button);
    gtk_widget_class_bind_template_child(widget_class, DrtAboutSession, error);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static void drt_about_session_init(DrtAboutSession *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_name_entry_rows(GTK_WIDGET(self));
    set_editable(self, FALSE);
}
