/* The overlays of one recording: has a picture painted for each stream that asks for one.
 *
 * The painter is the back ends' (backends.h). It reads the live session as any view does, on a
 * thread that exists from the first request on. Call these on the recorder's thread; only freeing
 * waits for the painter. */
#pragma once

#include "engine/wire/message.h"

#include <glib.h>

/* While an overlay is shown, commit and repaint this often. */
#define DRT_OVERLAY_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

typedef struct DrtOverlays DrtOverlays;

/* Where a stream's pictures go. */
typedef struct {
    const void *connection; /* any pointer that stands for it */
    uint32_t stream;        /* as its agent numbers it */
} DrtOverlayAddress;

DrtOverlays *drt_overlays_new(const char *session_path);
/* Before the session is finished: it closes the painter's readers. */
void drt_overlays_free(DrtOverlays *self);

/* `stream` is the session's id. An empty canvas ends its pictures. */
void drt_overlays_set_canvas(DrtOverlays *self, uint32_t stream, DrtOverlayAddress address,
                             DrtCanvas canvas);

gboolean drt_overlays_are_shown(const DrtOverlays *self);

/* After a commit. An overlay that is still being painted misses this turn. */
void drt_overlays_repaint(DrtOverlays *self);

/* A whole PICTURE message that is ready for this connection, or NULL. Of those that were not
 * taken, only a stream's latest is kept. */
GBytes *drt_overlays_take_picture(DrtOverlays *self, const void *connection);
