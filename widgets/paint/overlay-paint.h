/* Draws the overlay: a dark panel with the frame rate, the frame strip and rows of figures, at a
 * size that suits the window under it. A small window gets fewer rows.
 *
 * A DrtOverlayPaint is used by one thread at a time, and shares no fonts with any other. */
#pragma once

#include "widgets/paint/strip-paint.h"

#define DRT_OVERLAY_COLUMNS 100
#define DRT_OVERLAY_TIMES 3
#define DRT_OVERLAY_ROWS 6 /* of passes, and of counters */

/* An empty value is drawn as a dash. */
typedef struct {
    const char *name;
    const char *value;
    uint32_t hue; /* of a pass */
    double share; /* likewise: the length of its bar, from 0 to 1 */
} DrtOverlayRow;

typedef struct {
    const char *rate;
    const char *frame_time;
    DrtOverlayRow times[DRT_OVERLAY_TIMES];
    const DrtStripColumn *columns; /* the oldest first; their frames are ignored */
    guint column_count;
    DrtOverlayRow passes[DRT_OVERLAY_ROWS];
    guint pass_count;
    DrtOverlayRow counters[DRT_OVERLAY_ROWS];
    guint counter_count;
} DrtOverlayContent;

typedef struct {
    cairo_rectangle_int_t box; /* in the window's pixels; empty if the window is too small */
    double scale;
    int width; /* before scaling, as the rest */
    int height;
    int strip_height; /* or 0 */
    gboolean has_times;
    guint pass_count;
    guint counter_count;
} DrtOverlayLayout;

DrtOverlayLayout drt_overlay_layout(const DrtOverlayContent *content, int window_width,
                                    int window_height);

typedef struct DrtOverlayPaint DrtOverlayPaint;

DrtOverlayPaint *drt_overlay_paint_new(void);
void drt_overlay_paint_free(DrtOverlayPaint *self);

/* On a clear surface of the box's size. */
void drt_paint_overlay(DrtOverlayPaint *self, cairo_t *cr, const DrtOverlayLayout *layout,
                       const DrtOverlayContent *content);
