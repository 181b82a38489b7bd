/* The colours of every drawing, in a light and a dark style.
 *
 * Plain data and pure functions: any thread. */
#pragma once

#include <cairo.h>
#include <glib.h>
#include <stdint.h>

typedef struct {
    double red, green, blue;
} DrtColor;

typedef struct {
    DrtColor foreground;
    DrtColor background;
    DrtColor accent;
    DrtColor warning;
    gboolean is_high_contrast; /* text is not dimmed, and spans have outlines */
} DrtPalette;

/* A hue is a number from 1, and this many look different. */
#define DRT_HUE_COUNT 11u
/* Of frames that were timed in detail, and of marks. */
#define DRT_HUE_DETAIL 4u
#define DRT_HUE_MARK 2u
/* Grey. */
#define DRT_HUE_NONE 0u

enum {
    DRT_HUE_BLUE = 1,
    DRT_HUE_ORANGE,
    DRT_HUE_GREEN,
    DRT_HUE_PURPLE,
    DRT_HUE_YELLOW,
    DRT_HUE_TEAL,
    DRT_HUE_RED,
    DRT_HUE_LIME,
    DRT_HUE_VIOLET,
    DRT_HUE_BROWN,
    DRT_HUE_PINK
};

typedef enum {
    DRT_TONE_FAINT,  /* containers and waits */
    DRT_TONE_SOFT,   /* what lies inside a pass */
    DRT_TONE_STRONG, /* a pass itself; text in the foreground colour is still legible on it */
    DRT_TONE_SOLID,  /* bars and swatches, which carry no text */
} DrtTone;

DrtPalette drt_palette_new(gboolean dark);
DrtColor drt_palette_fill(const DrtPalette *palette, uint32_t hue, DrtTone tone);

/* The colour at amount between from (0) and to (1). */
DrtColor drt_color_mix(DrtColor from, DrtColor to, double amount);
void drt_color_use(cairo_t *cr, DrtColor color, double alpha);
void drt_color_fill_rectangle(cairo_t *cr, DrtColor color, double alpha, double x, double y,
                              double width, double height);
