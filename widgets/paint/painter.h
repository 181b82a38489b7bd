/* What a drawing needs beside its data: a palette, and single lines of plain text.
 *
 * Shaping text is the dearest part of a redraw, so shaped lines are kept. One thread at a time. */
#pragma once

#include "widgets/paint/palette.h"

#include <pango/pangocairo.h>

typedef struct {
    DrtPalette palette;
    PangoContext *context;
    PangoFontDescription *font;
    GHashTable *layouts;
    int line_height;
} DrtPainter;

/* Text is drawn a little smaller than the context's font. */
DrtPainter *drt_painter_new(PangoContext *context, DrtPalette palette);
void drt_painter_free(DrtPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtPainter, drt_painter_free)

/* Text is UTF-8, and never markup. */
int drt_painter_measure(DrtPainter *painter, const char *text);

/* Draws in the foreground colour, centred on middle_y, fading out if it is wider than max_width.
 * Returns the width that it took. */
int drt_painter_text(DrtPainter *painter, cairo_t *cr, const char *text, double alpha, int x,
                     int middle_y, int max_width);
