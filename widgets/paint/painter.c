#include "widgets/paint/painter.h"

#define FONT_SCALE 0.82
#define FADE_WIDTH 12
#define MAX_LAYOUTS 2048
#define MAX_CHARACTERS 200

static PangoLayout *get_layout(DrtPainter *painter, const char *text)
{
    PangoLayout *layout = g_hash_table_lookup(painter->layouts, text);
    if (layout)
        return layout;
    if (g_hash_table_size(painter->layouts) >= MAX_LAYOUTS)
        g_hash_table_remove_all(painter->layouts);

    long length = MIN(g_utf8_strlen(text, -1), MAX_CHARACTERS);
    layout = pango_layout_new(painter->context);
    pango_layout_set_font_description(layout, painter->font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_text(layout, text, g_utf8_offset_to_pointer(text, length) - text);
    g_hash_table_insert(painter->layouts, g_strdup(text), layout);
    return layout;
}

DrtPainter *drt_painter_new(PangoContext *context, DrtPalette palette)
{
    DrtPainter *painter = g_new0(DrtPainter, 1);
    painter->palette = palette;
    painter->context = g_object_ref(context);
    painter->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);

    painter->font = pango_font_description_copy(pango_context_get_font_description(context));
    double size = pango_font_description_get_size(painter->font) * FONT_SCALE;
    if (pango_font_description_get_size_is_absolute(painter->font))
        pango_font_description_set_absolute_size(painter->font, size);
    else
        pango_font_description_set_size(painter->font, (int)size);

    pango_layout_get_pixel_size(get_layout(painter, "0"), NULL, &painter->line_height);
    return painter;
}

void drt_painter_free(DrtPainter *painter)
{
    g_hash_table_unref(painter->layouts);
    pango_font_description_free(painter->font);
    g_object_unref(painter->context);
    g_free(painter);
}

int drt_painter_measure(DrtPainter *painter, const char *text)
{
    int width;
    pango_layout_get_pixel_size(get_layout(painter, text), &width, NULL);
    return width;
}

int drt_painter_text(DrtPainter *painter, cairo_t *cr, const char *text, double alpha, int x,
                     int middle_y, int max_width)
{
    if (max_width <= 0)
        return 0;
    PangoLayout *layout = get_layout(painter, text);
    DrtColor color = painter->palette.foreground;
    if (painter->palette.is_high_contrast)
        alpha = 1;
    int width;
    int height;
    pango_layout_get_pixel_size(layout, &width, &height);
    int y = middle_y - height / 2;

    cairo_save(cr);
    if (width <= max_width) {
        drt_color_use(cr, color, alpha);
    } else {
        /* An ellipsis would need the text shaped again for every width. */
        int right = x + max_width;
        cairo_pattern_t *fade = cairo_pattern_create_linear(right - FADE_WIDTH, 0, right, 0);
        cairo_pattern_add_color_stop_rgba(fade, 0, color.red, color.green, color.blue, alpha);
        cairo_pattern_add_color_stop_rgba(fade, 1, color.red, color.green, color.blue, 0);
        cairo_set_source(cr, fade);
        cairo_pattern_destroy(fade);
        cairo_rectangle(cr, x, y, max_width, height);
        cairo_clip(cr);
    }
    cairo_move_to(cr, x, y);
    pango_cairo_show_layout(cr, layout);
    cairo_restore(cr);
    return MIN(width, max_width);
}
