#include "widgets/paint/overlay-paint.h"

#include <math.h>

/* The window for which the panel is drawn unscaled. It is never drawn smaller. */
#define PLAIN_WINDOW_WIDTH 1280.0
#define PLAIN_WINDOW_HEIGHT 864.0
#define MAX_SCALE 4.5
#define MOST_OF_WIDTH 0.7
#define MOST_OF_HEIGHT 0.62

#define WIDTH 268
#define MIN_WIDTH 150
#define MARGIN 8
#define PADDING 12
#define RADIUS 9
#define OPACITY 0.88
#define HEADLINE_HEIGHT 36
#define TIMES_HEIGHT 36
#define STRIP_HEIGHT 64
#define SMALL_STRIP_HEIGHT 48
#define ROW_HEIGHT 20
#define BAR_OVERHANG 4
#define SECTION_GAP 6
#define FOOT_HEIGHT 6
#define DIM 0.65

struct DrtOverlayPaint {
    PangoFontMap *fonts;
    double scale; /* that the painters are for */
    DrtPainter *plain;
    DrtPainter *large;
};

static int get_section_height(guint rows)
{
    return rows ? SECTION_GAP + (int)rows * ROW_HEIGHT : 0;
}

static int get_height(const DrtOverlayLayout *layout)
{
    return HEADLINE_HEIGHT + layout->has_times * TIMES_HEIGHT + layout->strip_height +
           get_section_height(layout->pass_count) + get_section_height(layout->counter_count) +
           FOOT_HEIGHT;
}

/* Gives up what matters least. Returns whether there was anything. */
static gboolean shrink(DrtOverlayLayout *layout)
{
    if (layout->strip_height > SMALL_STRIP_HEIGHT)
        layout->strip_height = SMALL_STRIP_HEIGHT;
    else if (layout->pass_count && layout->pass_count >= layout->counter_count)
        layout->pass_count--;
    else if (layout->counter_count)
        layout->counter_count--;
    else if (layout->strip_height)
        layout->strip_height = 0;
    else if (layout->has_times)
        layout->has_times = FALSE;
    else
        return FALSE;
    return TRUE;
}

DrtOverlayLayout drt_overlay_layout(const DrtOverlayContent *content, int window_width,
                                    int window_height)
{
    const double fit = MIN(window_width / PLAIN_WINDOW_WIDTH, window_height / PLAIN_WINDOW_HEIGHT);
    const double scale = CLAMP(round(fit * 4) / 4, 1, MAX_SCALE);
    DrtOverlayLayout layout = {
        .scale = scale,
        .width = CLAMP((int)(window_width / scale * MOST_OF_WIDTH), MIN_WIDTH, WIDTH),
        .strip_height = STRIP_HEIGHT,
        .pass_count = content->pass_count,
        .counter_count = content->counter_count,
    };
    layout.has_times = layout.width > (MIN_WIDTH + WIDTH) / 2;
    while (get_height(&layout) * scale > window_height * MOST_OF_HEIGHT && shrink(&layout))
        continue;
    layout.height = get_height(&layout);

    const int margin = (int)(MARGIN * scale);
    const cairo_rectangle_int_t box = {margin, margin, (int)ceil(layout.width * scale),
                                       (int)ceil(layout.height * scale)};
    if (box.x + box.width <= window_width && box.y + box.height <= window_height)
        layout.box = box;
    return layout;
}

static DrtPainter *new_painter(DrtOverlayPaint *self, cairo_t *cr, const char *font_name)
{
    PangoContext *context = pango_font_map_create_context(self->fonts);
    PangoFontDescription *font = pango_font_description_from_string(font_name);
    pango_context_set_font_description(context, font);
    pango_font_description_free(font);

    /* The picture is blended in later, so it can have no coloured fringes. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_cairo_update_context(cr, context);
    DrtPainter *painter = drt_painter_new(context, drt_palette_new(TRUE));
    g_object_unref(context);
    return painter;
}

static void free_painters(DrtOverlayPaint *self)
{
    g_clear_pointer(&self->plain, drt_painter_free);
    g_clear_pointer(&self->large, drt_painter_free);
}

DrtOverlayPaint *drt_overlay_paint_new(void)
{
    DrtOverlayPaint *self = g_new0(DrtOverlayPaint, 1);
    self->fonts = pango_cairo_font_map_new();
    return self;
}

void drt_overlay_paint_free(DrtOverlayPaint *self)
{
    free_painters(self);
    g_object_unref(self->fonts);
    g_free(self);
}

static void paint_panel(cairo_t *cr, DrtColor color, int width, int height)
{
    cairo_arc(cr, width - RADIUS, RADIUS, RADIUS, -G_PI_2, 0);
    cairo_arc(cr, width - RADIUS, height - RADIUS, RADIUS, 0, G_PI_2);
    cairo_arc(cr, RADIUS, height - RADIUS, RADIUS, G_PI_2, G_PI);
    cairo_arc(cr, RADIUS, RADIUS, RADIUS, G_PI, 3 * G_PI_2);
    drt_color_use(cr, drt_color_mix(color, (DrtColor){0}, 0.4), OPACITY);
    cairo_fill(cr);
}

static const char *or_dash(const char *value)
{
    return *value ? value : "–";
}

/* Returns where it starts. */
static int paint_at_right(DrtPainter *painter, cairo_t *cr, const char *value, int width,
                          int middle_y)
{
    const int text_width = MIN(drt_painter_measure(painter, or_dash(value)), width - 2 * PADDING);
    const int x = width - PADDING - text_width;
    drt_painter_text(painter, cr, or_dash(value), 1, x, middle_y, text_width);
    return x;
}

static void paint_times(DrtPainter *painter, cairo_t *cr, const DrtOverlayRow *times, int width,
                        int y)
{
    const int cell_width = (width - 2 * PADDING) / DRT_OVERLAY_TIMES;
    for (int i = 0; i < DRT_OVERLAY_TIMES; i++) {
        const int x = PADDING + i * cell_width;
        drt_painter_text(painter, cr, times[i].name, DIM, x, y + 7, cell_width);
        drt_painter_text(painter, cr, or_dash(times[i].value), 1, x, y + 24, cell_width);
    }
}

/* The newest frame is always at the right, however few there are. */
static void paint_frames(DrtPainter *painter, cairo_t *cr, const DrtOverlayLayout *layout,
                         const DrtOverlayContent *content, int y)
{
    DrtStripColumn columns[DRT_OVERLAY_COLUMNS];
    const guint count = MIN(drt_strip_get_capacity(layout->width), G_N_ELEMENTS(columns));
    for (guint i = 0; i < count; i++) {
        const guint age = count - i;
        columns[i] = age <= content->column_count ? content->columns[content->column_count - age]
                                                  : (DrtStripColumn){.frame_ns = -1, .gpu_ns = -1};
        columns[i].frames = (DrtFrameRange){i, 1};
    }
    cairo_save(cr);
    cairo_translate(cr, 0, y);
    drt_paint_strip(painter, cr, &(DrtStrip){columns, count, layout->width, layout->strip_height});
    cairo_restore(cr);
}

static void paint_rows(DrtPainter *painter, cairo_t *cr, const DrtOverlayRow *rows, guint count,
                       int width, int y)
{
    const int inner_width = width - 2 * PADDING + BAR_OVERHANG;
    y += SECTION_GAP;
    for (guint i = 0; i < count; i++, y += ROW_HEIGHT) {
        const DrtOverlayRow *row = &rows[i];
        int x = PADDING;
        if (row->hue != DRT_HUE_NONE) {
            const DrtColor color = drt_palette_fill(&painter->palette, row->hue, DRT_TONE_SOLID);
            drt_color_fill_rectangle(cr, color, 0.35, x, y + 1, round(inner_width * row->share),
                                     ROW_HEIGHT - 2);
            drt_color_fill_rectangle(cr, color, 1, x, y + 1, 3, ROW_HEIGHT - 2);
            x += 8;
        }
        const int middle_y = y + ROW_HEIGHT / 2;
        const int value_x = paint_at_right(painter, cr, row->value, width, middle_y);
        drt_painter_text(painter, cr, row->name, row->hue ? 1 : DIM, x, middle_y, value_x - 8 - x);
    }
}

void drt_paint_overlay(DrtOverlayPaint *self, cairo_t *cr, const DrtOverlayLayout *layout,
                       const DrtOverlayContent *content)
{
    const int width = layout->width;
    cairo_scale(cr, layout->scale, layout->scale);
    if (self->scale != layout->scale) {
        free_painters(self);
        self->plain = new_painter(self, cr, "Sans 15px");
        self->large = new_painter(self, cr, "Sans Bold 22px");
        self->scale = layout->scale;
    }
    paint_panel(cr, self->plain->palette.background, width, layout->height);
    /* Or bars would have seams at a scale that is not whole. */
    cairo_set_antialias(cr, CAIRO_ANTIALIAS_NONE);

    const int middle_y = (HEADLINE_HEIGHT + FOOT_HEIGHT) / 2;
    const int time_x = paint_at_right(self->plain, cr, content->frame_time, width, middle_y + 1);
    drt_painter_text(self->large, cr, or_dash(content->rate), 1, PADDING, middle_y,
                     time_x - PADDING);
    int y = HEADLINE_HEIGHT;
    if (layout->has_times) {
        paint_times(self->plain, cr, content->times, width, y);
        y += TIMES_HEIGHT;
    }
    if (layout->strip_height)
        paint_frames(self->plain, cr, layout, content, y);
    y += layout->strip_height;
    paint_rows(self->plain, cr, content->passes, layout->pass_count, width, y);
    y += get_section_height(layout->pass_count);
    paint_rows(self->plain, cr, content->counters, layout->counter_count, width, y);
}
