#include "config.h"

#include "ui/library/clean-up.h"

#include "engine/record/library.h"
#include "ui/library/files.h"
#include "ui/parts.h"
#include "ui/wording.h"

#include <glib/gi18n.h>
#include <math.h>

#define DAY_S INT64_C(86400)
#define MEGABYTE INT64_C(1000000)

struct _DrtCleanUp {
    AdwWindow parent_instance;
    GtkSpinButton *days;
    GtkSpinButton *megabytes;
    GtkSwitch *keep_annotated;
    GtkLabel *outcome;
    GtkWidget *trash_button;
    DrtShelf *shelf;
    GStrv paths; /* those that the outcome speaks of */
};

G_DEFINE_FINAL_TYPE(DrtCleanUp, drt_clean_up, ADW_TYPE_WINDOW)

/* Its value follows only when it loses the focus, which may be the click that removes sessions. */
static int64_t get_typed(GtkSpinButton *button)
{
    double least, most;
    gtk_spin_button_get_range(button, &least, &most);
    return (int64_t)fmin(fmax(g_strtod(gtk_editable_get_text(GTK_EDITABLE(button)), NULL), least),
                         most);
}

/* One that has not been read, or cannot be, may be annotated for all that is known. */
static gboolean is_to_go(DrtCleanUp *self, const DrtListedSession *session)
{
    int64_t age_s = g_get_real_time() / G_USEC_PER_SEC - session->time_s;
    g_autofree char *file_name = drt_library_dup_given_name(session->path);
    gboolean may_be_annotated = session->problem || *session->title || file_name ||
                                *session->comment || (session->tags && *session->tags);
    return !session->is_pending && (session->problem || session->state != DRT_SESSION_RECORDING) &&
           age_s >= get_typed(self->days) * DAY_S &&
           (int64_t)session->size_bytes >= get_typed(self->megabytes) * MEGABYTE &&
           !(may_be_annotated && gtk_switch_get_active(self->keep_annotated));
}

static void update(DrtCleanUp *self)
{
    const DrtListing *listing = self->shelf ? drt_shelf_get_listing(self->shelf) : NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    uint64_t size_bytes = 0;
    for (uint32_t i = 0; listing && i < listing->count; i++) {
        if (is_to_go(self, &listing->sessions[i])) {
            g_strv_builder_add(paths, listing->sessions[i].path);
            size_bytes += listing->sessions[i].size_bytes;
        }
    }
    g_strfreev(self->paths);
    self->paths = g_strv_builder_end(paths);

    g_autofree char *amount = drt_sessions_dup_text(g_strv_length(self->paths), size_bytes);
    g_autofree char *text =
        g_strdup_printf(_("To go: %s. The space is free once the trash is emptied."), amount);
    drt_label_update(self->outcome,
                     *self->paths ? text : _("No session is that old and that large."));
    gtk_widget_set_sensitive(self->trash_button, *self->paths != NULL);
}

static void on_trash(DrtCleanUp *self)
{
    drt_trash_sessions(self, (const char *const *)self->paths);
    gtk_window_destroy(GTK_WINDOW(self));
}

void drt_clean_up_present(GtkWidget *parent, DrtShelf *shelf)
{
    DrtCleanUp *self = drt_dialog_present(DRT_TYPE_CLEAN_UP, parent);
    self->shelf = g_object_ref(shelf);
    g_signal_connect_object(shelf, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    update(self);
}

static void drt_clean_up_finalize(GObject *object)
{
    g_clear_object(&DRT_CLEAN_UP(object)->shelf);
    g_strfreev(DRT_CLEAN_UP(object)->paths);
    G_OBJECT_CLASS(drt_clean_up_parent_class)->finalize(object);
}

static void drt_clean_up_class_init(DrtCleanUpClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_clean_up_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/clean-up.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtCleanUp, days);
    gtk_widget_class_bind_template_child(widget_class, DrtCleanUp, megabytes);
    gtk_widget_class_bind_template_child(widget_class, DrtCleanUp, keep_annotated);
    gtk_widget_class_bind_template_child(widget_class, DrtCleanUp, outcome);
    gtk_widget_class_bind_template_child(widget_class, DrtCleanUp, trash_button);
    gtk_widget_class_bind_template_callback(widget_class, update);
    gtk_widget_class_bind_template_callback(widget_class, on_trash);
}

static void drt_clean_up_init(DrtCleanUp *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
