/* Draws the frame strip: a bar for each frame, or for the longest of the frames that share one.
 *
 * The painter's thread. */
#pragma once

#include "widgets/paint/painter.h"

typedef struct {
    uint32_t first;
    uint32_t count;
} DrtFrameRange;

typedef struct {
    DrtFrameRange frames;
    int64_t frame_ns; /* the longest of each; negative if none was measured */
    int64_t gpu_ns;
    uint32_t longest; /* the frame that has frame_ns */
    gboolean is_startup;
    gboolean
        is_slowed; /* its times are the profiler's doing: they set no scale, and are no spike */
    gboolean has_detail; /* a detail frame is among them */
    gboolean is_trimmed; /* only the times of the longest are known */
    const char *mark;    /* the text of a mark among them, or NULL */
} DrtStripColumn;

typedef struct {
    const DrtStripColumn *columns; /* in order, without gaps */
    guint column_count;
    int width;
    int height;
} DrtStrip;

/* How many columns fit. */
guint drt_strip_get_capacity(int width);
/* The nearest column; NULL only if there are none. */
const DrtStripColumn *drt_strip_pick(const DrtStrip *strip, double x);
/* The box of the columns that hold these frames; false if there are none. */
gboolean drt_strip_locate(const DrtStrip *strip, DrtFrameRange frames, cairo_rectangle_int_t *box);
/* The time at the top. A few spikes do not flatten the rest: they reach the top and are marked. */
int64_t drt_strip_get_scale_ns(const DrtStrip *strip);

/* A pennant whose pole begins at x and y. */
void drt_paint_mark(const DrtPalette *palette, cairo_t *cr, int x, int y, int height);
void drt_paint_strip(DrtPainter *painter, cairo_t *cr, const DrtStrip *strip);
