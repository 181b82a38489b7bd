#include "widgets/paint/palette.h"

/* They differ in lightness too, so that they stay apart without any one kind of cone. */
static const uint32_t hues[DRT_HUE_COUNT] = {
    0x4086f1, 0xd05e00, 0x72bb7e, 0xa034b0, 0xe0a000, 0x0fbbea,
    0xca0053, 0xbdab4a, 0x5c4bf1, 0x8e662c, 0xdb5dba,
};
static const uint32_t grey = 0x868a96;

/* How far each tone goes from the background to the hue: in the light style, then the dark. */
static const double strengths[][2] = {
    [DRT_TONE_FAINT] = {0.22, 0.26},
    [DRT_TONE_SOFT] = {0.38, 0.42},
    [DRT_TONE_STRONG] = {0.62, 0.62},
    [DRT_TONE_SOLID] = {1.0, 0.95},
};

static DrtColor from_hex(uint32_t rgb)
{
    return (DrtColor){(rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0};
}

DrtPalette drt_palette_new(gboolean dark)
{
    return (DrtPalette){
        .foreground = from_hex(dark ? 0xffffff : 0x1c1c20),
        .background = from_hex(dark ? 0x1e1e1e : 0xffffff),
        .accent = from_hex(dark ? 0x78aeed : 0x1c71d8),
        .warning = from_hex(dark ? 0xff7b63 : 0xe01b24),
    };
}

DrtColor drt_palette_fill(const DrtPalette *palette, uint32_t hue, DrtTone tone)
{
    gboolean dark = palette->background.green < 0.5;
    uint32_t rgb = hue == DRT_HUE_NONE ? grey : hues[(hue - 1) % DRT_HUE_COUNT];
    /* Grey surrounds the passes, and must not outweigh them. */
    double weight = hue == DRT_HUE_NONE && tone != DRT_TONE_SOLID ? 0.75 : 1;
    return drt_color_mix(palette->background, from_hex(rgb), strengths[tone][dark] * weight);
}

DrtColor drt_color_mix(DrtColor from, DrtColor to, double amount)
{
    return (DrtColor){
        from.red + (to.red - from.red) * amount,
        from.green + (to.green - from.green) * amount,
        from.blue + (to.blue - from.blue) * amount,
    };
}

void drt_color_use(cairo_t *cr, DrtColor color, double alpha)
{
    cairo_set_source_rgba(cr, color.red, color.green, color.blue, alpha);
}

void drt_color_fill_rectangle(cairo_t *cr, DrtColor color, double alpha, double x, double y,
                              double width, double height)
{
    drt_color_use(cr, color, alpha);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}
