#include "config.h"

#include "ui/compare/run-picker.h"

#include "engine/record/library.h"
#include "engine/session/listing.h"
#include "ui/chore.h"
#include "ui/library/session-row.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define CHOSEN_KEY "drt-chosen"
#define PATH_KEY "drt-path"
#define OFFERED 8
#define PATIENCE_US 200000

static GtkWidget *get_list(gpointer picker)
{
    return gtk_popover_get_child(gtk_menu_button_get_popover(picker));
}

static void on_clicked(GObject *button, gpointer picker)
{
    const DrtChosen chosen = g_object_get_data(picker, CHOSEN_KEY);
    const char *path = g_object_get_data(button, PATH_KEY);
    gtk_menu_button_popdown(picker);
    if (path) {
        chosen(picker, path);
        return;
    }
    gtk_native_dialog_show(drt_chooser_new_in_library(picker, _("Add a Session or a Log"), chosen));
}

static void prepend_offer(gpointer picker, const char *text, const char *path)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 50, NULL);
    gtk_widget_add_css_class(label, "body");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, NULL);
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    gtk_widget_set_tooltip_text(button, name);
    g_object_set_data_full(G_OBJECT(button), PATH_KEY, g_strdup(path), g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(on_clicked), picker);
    gtk_box_prepend(GTK_BOX(get_list(picker)), button);
}

static gboolean list_library(gpointer job, GCancellable *cancellable, GError **error)
{
    g_autofree char *folder = drt_library_dup_folder();
    return (*(DrtListing **)job = drt_listing_new(folder, PATIENCE_US, error)) != NULL;
}

static void offer_library(gpointer picker, gpointer job, const GError *error)
{
    const DrtListing *listing = *(DrtListing **)job;
    GtkWidget *list = get_list(picker);
    while (gtk_widget_get_first_child(list) != gtk_widget_get_last_child(list))
        gtk_box_remove(GTK_BOX(list), gtk_widget_get_first_child(list));
    for (uint32_t i = listing ? MIN(listing->count, OFFERED) : 0; i-- > 0;) {
        const DrtListedSession *session = &listing->sessions[i];
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(session->time_s);
        if (session->problem || session->is_pending || !time)
            continue;
        g_autofree char *date = drt_date_dup_text(time);
        g_autofree char *title = drt_listed_session_dup_title(session);
        g_autofree char *text = DRT_JOIN_FACTS(title, date);
        prepend_offer(picker, text, session->path);
    }
}

static void free_job(gpointer job)
{
    g_clear_pointer((DrtListing **)job, drt_listing_unref);
    g_free(job);
}

static void on_map(GtkWidget *picker)
{
    static const DrtChoreType type = {list_library, offer_library, free_job};
    drt_chore_start(&type, picker, g_new0(DrtListing *, 1), NULL);
}

GtkWidget *drt_run_picker_new(DrtChosen chosen)
{
    GtkWidget *popover = g_object_new(GTK_TYPE_POPOVER, "has-arrow", FALSE, "child",
                                      gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), NULL);
    GtkWidget *picker = g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Add a Run"), "popover",
                                     popover, "has-frame", FALSE, NULL);
    g_object_set_data(G_OBJECT(picker), CHOSEN_KEY, chosen);
    prepend_offer(picker, _("Another Session or a Log…"), NULL);
    g_signal_connect(picker, "map", G_CALLBACK(on_map), NULL);
    return picker;
}
