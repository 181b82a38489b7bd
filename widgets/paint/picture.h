/* A timeline's scene as a PNG or SVG file, with all its tracks. Any thread. */
#pragma once

#include "widgets/paint/scene.h"

#include <gio/gio.h>

/* In the window's pixels. A PNG has twice as many. */
#define DRT_PICTURE_WIDTH 1400

typedef struct {
    const DrtScene *scene;
    DrtTimeRange range;
    GHashTable *figures; /* as in DrtTimelineLayout */
    DrtPalette palette;
    const char *font; /* as Pango describes one */
    gboolean is_svg;
} DrtPicture;

gboolean drt_picture_write(const DrtPicture *self, GOutputStream *out, GCancellable *cancellable,
                           GError **error);
