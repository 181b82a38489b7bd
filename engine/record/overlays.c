#include "engine/record/overlays.h"

#include "engine/record/backends.h"

/* Each has a reader of the session. */
#define MAX_SHOWN 8

typedef struct {
    uint32_t stream;
    DrtOverlayAddress address;
    void *view; /* the painter's, on its thread */

    /* Under the lock. */
    DrtCanvas canvas; /* empty: its last job is queued, which frees it */
    guint jobs;
    DrtMessageHeader *picture;
} Overlay;

struct DrtOverlays {
    char *path;
    GThreadPool *painter; /* or NULL */
    GPtrArray *shown;
    GMutex lock;
};

static void paint(gpointer job, gpointer data)
{
    const DrtOverlayPainter *painter = drt_backends_get()->overlay;
    DrtOverlays *self = data;
    Overlay *overlay = job;
    g_mutex_lock(&self->lock);
    const DrtCanvas canvas = overlay->canvas;
    g_mutex_unlock(&self->lock);

    if (canvas.width && !overlay->view)
        overlay->view = painter->open(self->path, overlay->stream);
    DrtMessageHeader *picture =
        canvas.width && overlay->view ? painter->paint(overlay->view, canvas) : NULL;

    g_mutex_lock(&self->lock);
    if (picture) {
        g_free(overlay->picture);
        overlay->picture = picture;
    }
    const gboolean is_over = --overlay->jobs == 0 && !overlay->canvas.width;
    g_mutex_unlock(&self->lock);
    if (is_over) {
        g_clear_pointer(&overlay->view, painter->close);
        g_free(overlay->picture);
        g_free(overlay);
    }
}

static void change(DrtOverlays *self, Overlay *overlay, DrtCanvas canvas)
{
    if (!canvas.width)
        g_ptr_array_remove(self->shown, overlay);
    g_mutex_lock(&self->lock);
    overlay->canvas = canvas;
    if (!canvas.width || !overlay->jobs) {
        overlay->jobs++;
        g_thread_pool_push(self->painter, overlay, NULL);
    }
    g_mutex_unlock(&self->lock);
}

DrtOverlays *drt_overlays_new(const char *session_path)
{
    DrtOverlays *self = g_new0(DrtOverlays, 1);
    self->path = g_strdup(session_path);
    self->shown = g_ptr_array_new();
    g_mutex_init(&self->lock);
    return self;
}

void drt_overlays_free(DrtOverlays *self)
{
    while (self->shown->len)
        change(self, self->shown->pdata[0], (DrtCanvas){0});
    if (self->painter)
        g_thread_pool_free(self->painter, FALSE, TRUE);
    g_ptr_array_unref(self->shown);
    g_mutex_clear(&self->lock);
    g_free(self->path);
    g_free(self);
}

void drt_overlays_set_canvas(DrtOverlays *self, uint32_t stream, DrtOverlayAddress address,
                             DrtCanvas canvas)
{
    if (!canvas.height)
        canvas.width = 0;
    for (guint i = 0; i < self->shown->len; i++) {
        Overlay *overlay = self->shown->pdata[i];
        if (overlay->stream == stream) {
            change(self, overlay, canvas);
            return;
        }
    }
    if (!canvas.width || self->shown->len == MAX_SHOWN || !drt_backends_get()->overlay)
        return;
    if (!self->painter)
        self->painter = g_thread_pool_new(paint, self, 1, TRUE, NULL);
    Overlay *overlay = g_new(Overlay, 1);
    *overlay = (Overlay){stream, address};
    g_ptr_array_add(self->shown, overlay);
    change(self, overlay, canvas);
}

gboolean drt_overlays_are_shown(const DrtOverlays *self)
{
    return self->shown->len > 0;
}

void drt_overlays_repaint(DrtOverlays *self)
{
    for (guint i = 0; i < self->shown->len; i++) {
        Overlay *overlay = self->shown->pdata[i];
        change(self, overlay, overlay->canvas);
    }
}

GBytes *drt_overlays_take_picture(DrtOverlays *self, const void *connection)
{
    for (guint i = 0; i < self->shown->len; i++) {
        Overlay *overlay = self->shown->pdata[i];
        if (overlay->address.connection != connection)
            continue;
        g_mutex_lock(&self->lock);
        DrtMessageHeader *picture = g_steal_pointer(&overlay->picture);
        g_mutex_unlock(&self->lock);
        if (picture) {
            picture->stream = overlay->address.stream;
            return g_bytes_new_take(picture, picture->size_bytes);
        }
    }
    return NULL;
}
