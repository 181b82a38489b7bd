#include "ui/library/shelf.h"

#include "engine/record/library.h"

/* The first listing is shown this soon, and the rest follows in steps. */
#define FIRST_PATIENCE_US 40000
#define PATIENCE_US 400000
/* A recording changes its file all the time. */
#define CALM_MS 1000

struct _DrtShelf {
    GObject parent_instance;
    DrtListing *listing;
    GError *error;
    gboolean is_watched;
    GFileMonitor *monitor; /* or NULL */
    guint calm_source;
    gboolean is_listing;
    gboolean is_stale; /* the listing in the making may be */
};

G_DEFINE_FINAL_TYPE(DrtShelf, drt_shelf, G_TYPE_OBJECT)

static void run_listing(GTask *task, gpointer source, gpointer patience_us,
                        GCancellable *cancellable)
{
    g_autofree char *folder = drt_library_dup_folder();
    GError *error = NULL;
    DrtListing *listing = drt_listing_new(folder, GPOINTER_TO_INT(patience_us), &error);
    if (listing)
        g_task_return_pointer(task, listing, (GDestroyNotify)drt_listing_unref);
    else
        g_task_return_error(task, error);
}

static void on_listed(GObject *source, GAsyncResult *result, gpointer data)
{
    DrtShelf *self = DRT_SHELF(source);
    g_clear_pointer(&self->listing, drt_listing_unref);
    g_clear_error(&self->error);
    self->listing = g_task_propagate_pointer(G_TASK(result), &self->error);
    self->is_listing = FALSE;
    if (self->is_stale || (self->listing && self->listing->pending > 0))
        drt_shelf_reload(self);
    g_signal_emit_by_name(self, "changed");
}

void drt_shelf_reload(DrtShelf *self)
{
    self->is_stale = self->is_listing;
    if (self->is_listing || !self->is_watched)
        return;
    self->is_listing = TRUE;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_listed, NULL);
    g_task_set_task_data(task, GINT_TO_POINTER(self->listing ? PATIENCE_US : FIRST_PATIENCE_US),
                         NULL);
    g_task_run_in_thread(task, run_listing);
}

static void on_calm(gpointer self)
{
    DRT_SHELF(self)->calm_source = 0;
    drt_shelf_reload(self);
}

static void on_folder_changed(DrtShelf *self)
{
    if (!self->calm_source)
        self->calm_source = g_timeout_add_once(CALM_MS, on_calm, self);
}

void drt_shelf_set_watched(DrtShelf *self, gboolean watched)
{
    g_clear_handle_id(&self->calm_source, g_source_remove);
    if (self->monitor)
        g_file_monitor_cancel(self->monitor);
    g_clear_object(&self->monitor);
    self->is_watched = watched;
    if (!watched)
        return;
    g_autofree char *path = drt_library_dup_folder();
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    self->monitor = g_file_monitor_directory(folder, G_FILE_MONITOR_NONE, NULL, NULL);
    if (self->monitor)
        g_signal_connect_object(self->monitor, "changed", G_CALLBACK(on_folder_changed), self,
                                G_CONNECT_SWAPPED);
    drt_shelf_reload(self);
}

DrtListing *drt_shelf_get_listing(DrtShelf *self)
{
    return self->listing;
}

const GError *drt_shelf_get_error(DrtShelf *self)
{
    return self->error;
}

static void drt_shelf_finalize(GObject *object)
{
    DrtShelf *self = DRT_SHELF(object);
    drt_shelf_set_watched(self, FALSE);
    g_clear_pointer(&self->listing, drt_listing_unref);
    g_clear_error(&self->error);
    G_OBJECT_CLASS(drt_shelf_parent_class)->finalize(object);
}

static void drt_shelf_class_init(DrtShelfClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_shelf_finalize;
    g_signal_new("changed", DRT_TYPE_SHELF, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void drt_shelf_init(DrtShelf *self)
{
}
