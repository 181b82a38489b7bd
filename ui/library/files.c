#include "config.h"

#include "ui/library/files.h"

#include "engine/session/trash.h"
#include "ui/chore.h"
#include "ui/window.h"

#include <glib/gi18n.h>

#define UNDO_S 20

typedef struct {
    GStrv paths;
    GPtrArray *trashed; /* of DrtTrashed */
} Removal;

/* One that fails does not keep the others from being tried. */
static gboolean run_restore(gpointer data, GCancellable *cancellable, GError **error)
{
    const GPtrArray *trashed = data;
    for (guint i = 0; i < trashed->len; i++)
        drt_trashed_restore(trashed->pdata[i], *error ? NULL : error);
    return *error == NULL;
}

static const DrtChoreType restore_chore = {run_restore, NULL, (GDestroyNotify)g_ptr_array_unref,
                                           TRUE};

static void on_undo(AdwToast *toast, DrtWindow *window)
{
    GPtrArray *trashed = g_object_steal_data(G_OBJECT(toast), "trashed");
    if (trashed)
        drt_chore_start(&restore_chore, window, trashed, NULL);
}

static gboolean run_removal(gpointer data, GCancellable *cancellable, GError **error)
{
    Removal *removal = data;
    for (char **path = removal->paths; *path; path++) {
        DrtTrashed *trashed = drt_session_trash(*path, *error ? NULL : error);
        if (trashed)
            g_ptr_array_add(removal->trashed, trashed);
    }
    return *error == NULL;
}

static void on_removed(gpointer window, gpointer data, const GError *error)
{
    const Removal *removal = data;
    guint count = removal->trashed->len;
    g_autoptr(GString) text = g_string_new(NULL);
    if (count > 0)
        g_string_printf(
            text,
            ngettext("%u session moved to the trash.", "%u sessions moved to the trash.", count),
            count);
    if (error)
        g_string_append_printf(text, "%s%s", count ? " " : "", error->message);
    AdwToast *toast = drt_toast_new(text->str);
    adw_toast_set_priority(toast, ADW_TOAST_PRIORITY_HIGH);
    adw_toast_set_timeout(toast, UNDO_S);
    if (count > 0) {
        adw_toast_set_button_label(toast, _("_Undo"));
        g_object_set_data_full(G_OBJECT(toast), "trashed", g_ptr_array_ref(removal->trashed),
                               (GDestroyNotify)g_ptr_array_unref);
        g_signal_connect_object(toast, "button-clicked", G_CALLBACK(on_undo), window, 0);
    }
    drt_window_add_toast(window, toast);
}

static void removal_free(gpointer data)
{
    g_strfreev(((Removal *)data)->paths);
    g_ptr_array_unref(((Removal *)data)->trashed);
    g_free(data);
}

static const DrtChoreType removal_chore = {run_removal, on_removed, removal_free, TRUE};

void drt_trash_sessions(gpointer widget, const char *const *paths)
{
    DrtWindow *window = drt_window_of(widget);
    Removal removal = {g_strdupv((char **)paths),
                       g_ptr_array_new_with_free_func((GDestroyNotify)drt_trashed_free)};
    g_autoptr(GPtrArray) tabs =
        drt_window_list_tabs(gtk_window_get_application(GTK_WINDOW(window)));
    for (guint i = 0; i < tabs->len; i++) {
        DrtDocument *document = drt_tab_get_document(tabs->pdata[i]);
        if (document && !drt_tab_is_busy(tabs->pdata[i]) && !drt_document_is_recording(document) &&
            g_strv_contains((const char *const *)removal.paths, drt_document_get_path(document)))
            drt_tab_show_start(tabs->pdata[i]);
    }
    drt_chore_start(&removal_chore, window, g_memdup2(&removal, sizeof removal), NULL);
}

void drt_show_in_folder(gpointer widget, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFile) folder = g_file_get_parent(file);
    g_autofree char *uri = g_file_get_uri(folder);
    gtk_show_uri(GTK_WINDOW(drt_window_of(widget)), uri, GDK_CURRENT_TIME);
}
