#include "widgets/paint/graph-paint.h"

#include <math.h>

#define PADDING 12
#define SWATCH 8
#define DIM_ALPHA 0.6
#define BAND_ALPHA 0.4
#define AREA_ALPHA 0.16
#define LINE_OVERHANG 1

typedef struct {
    const DrtGraph *graph;
    const DrtAxis *axis;
    DrtGraphScale scale;
    int top;
    int bottom;
} Plot;

static Plot lay_out(const DrtTimelineLayout *layout, const DrtSceneTrack *track, int y)
{
    return (Plot){
        track->graph, &layout->axis, drt_graph_get_scale(track->graph, layout->axis.range),
        y + layout->lane_height + 3, y + drt_timeline_layout_track_height(layout, track) - 5};
}

static int to_y(const Plot *plot, double value)
{
    /* Halved, as the difference of two huge values may not fit. */
    double share =
        (value / 2 - plot->scale.bottom / 2) / (plot->scale.top / 2 - plot->scale.bottom / 2);
    return plot->bottom - (int)((share > 0 ? MIN(share, 1) : 0) * (plot->bottom - plot->top) + 0.5);
}

/* Rows of one column of pixels, from the first up to the second. */
typedef struct {
    int16_t from;
    int16_t to;
} Rows;

typedef struct {
    Rows band; /* from the min to the max */
    Rows area; /* from zero to the mean */
    Rows line;
} Bars;

static Rows get_rows(const Plot *plot, double from, double to, int overhang)
{
    int first = to_y(plot, from) - plot->top + LINE_OVERHANG;
    int second = to_y(plot, to) - plot->top + LINE_OVERHANG;
    return (Rows){(int16_t)(MIN(first, second) - overhang),
                  (int16_t)(MAX(first, second) + overhang)};
}

static Bars *lay_out_bars(const Plot *plot)
{
    const DrtAxis *axis = plot->axis;
    Bars *bars = g_new0(Bars, axis->width);
    double before = NAN;
    for (int i = 0; i < axis->width; i++) {
        /* Not quite to its edges, so that columns a pixel wide do not blur into each other. */
        DrtGraphColumn pixel = drt_graph_merge(
            plot->graph, (DrtTimeRange){drt_axis_to_time(axis, axis->x + i + 0.001),
                                        drt_axis_to_time(axis, axis->x + i + 0.999)});
        if (pixel.min < pixel.max)
            bars[i].band = get_rows(plot, pixel.min, pixel.max, 0);
        if (!isnan(pixel.mean)) {
            bars[i].area = get_rows(plot, 0, pixel.mean, 0);
            bars[i].line =
                get_rows(plot, isnan(before) ? pixel.mean : before, pixel.mean, LINE_OVERHANG);
        }
        before = pixel.mean;
    }
    return bars;
}

static uint32_t to_pixel(DrtColor color, double alpha)
{
    const double parts[] = {1, color.red, color.green, color.blue};
    uint32_t pixel = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        pixel = pixel << 8 | (uint32_t)lround(parts[i] * alpha * 255);
    return pixel;
}

static void fill_rows(uint32_t *column, size_t stride, int from, int to, uint32_t pixel)
{
    for (int y = from; y < to; y++)
        column[y * stride] = pixel;
}

/* Pixel by pixel, for Cairo takes a microsecond over each bar. */
static void paint_values(const Plot *plot, cairo_t *cr, DrtColor color)
{
    const uint32_t band = to_pixel(color, BAND_ALPHA);
    const uint32_t area = to_pixel(color, AREA_ALPHA);
    const uint32_t both = to_pixel(color, BAND_ALPHA + AREA_ALPHA * (1 - BAND_ALPHA));
    const uint32_t line = to_pixel(color, 1);
    g_autofree Bars *bars = lay_out_bars(plot);
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, plot->axis->width, plot->bottom - plot->top + 2 * LINE_OVERHANG);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    size_t stride = cairo_image_surface_get_stride(image) / sizeof *pixels;
    for (int x = 0; pixels && x < plot->axis->width; x++) {
        const Bars *bar = &bars[x];
        fill_rows(pixels + x, stride, bar->band.from, bar->band.to, band);
        fill_rows(pixels + x, stride, bar->area.from, bar->area.to, area);
        fill_rows(pixels + x, stride, MAX(bar->band.from, bar->area.from),
                  MIN(bar->band.to, bar->area.to), both);
        fill_rows(pixels + x, stride, bar->line.from, bar->line.to, line);
    }
    cairo_surface_mark_dirty(image);
    cairo_set_source_surface(cr, image, plot->axis->x, plot->top - LINE_OVERHANG);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
    cairo_paint(cr);
    cairo_surface_destroy(image);
}

static void paint_level(DrtPainter *painter, cairo_t *cr, const Plot *plot, double value,
                        int text_shift)
{
    char text[48];
    int y = to_y(plot, value);
    plot->graph->format(value, plot->graph->unit, text, sizeof text);
    int width = MIN(drt_painter_measure(painter, text), plot->axis->x - PADDING);
    drt_painter_text(painter, cr, text, DIM_ALPHA, plot->axis->x - 7 - width, y + text_shift,
                     width);
    drt_color_fill_rectangle(cr, painter->palette.foreground, 0.08, plot->axis->x, y,
                             plot->axis->width, 1);
}

static void paint_title(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                        const DrtSceneTrack *track, DrtColor color, int y)
{
    const char *figures =
        layout->figures ? g_hash_table_lookup(layout->figures, track->graph->id) : NULL;
    int right = layout->axis.x + layout->axis.width - PADDING;
    int middle_y = y + layout->lane_height / 2 + 1;
    int x = PADDING + SWATCH + 6;
    drt_color_fill_rectangle(cr, painter->palette.background, 1, 0, y, layout->axis.x,
                             layout->lane_height);
    drt_color_fill_rectangle(cr, color, 1, PADDING, middle_y - SWATCH / 2.0, SWATCH, SWATCH);
    if (figures) {
        int width = MIN(drt_painter_measure(painter, figures), right - layout->axis.x);
        drt_painter_text(painter, cr, figures, 0.75, right - width, middle_y, width);
        right -= width + PADDING;
    }
    x += drt_painter_text(painter, cr, track->name, 0.95, x, middle_y, right - x) + 8;
    if (track->caption && drt_painter_measure(painter, track->caption) <= right - x)
        drt_painter_text(painter, cr, track->caption, DIM_ALPHA, x, middle_y, right - x);
}

void drt_paint_graph(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                     const DrtSceneTrack *track, int y)
{
    DrtColor color = drt_palette_fill(&painter->palette, track->graph->hue, DRT_TONE_SOLID);
    Plot plot = lay_out(layout, track, y);
    paint_title(painter, cr, layout, track, color, y);
    if (isnan(plot.scale.top))
        return;
    paint_level(painter, cr, &plot, plot.scale.top, painter->line_height / 4);
    paint_level(painter, cr, &plot, plot.scale.bottom, -painter->line_height / 3);
    paint_values(&plot, cr, color);
}

static void paint_reading(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                          const DrtSceneTrack *track, int x, int y)
{
    const DrtPalette *palette = &painter->palette;
    Plot plot = lay_out(layout, track, y);
    int64_t time_ns = drt_axis_to_time(plot.axis, x + 0.5);
    g_autofree char *text = drt_graph_dup_reading(plot.graph, time_ns);
    drt_color_fill_rectangle(cr, palette->foreground, 0.5, x, plot.top - 2, 1,
                             plot.bottom - plot.top + 4);
    if (!text)
        return;

    int width = drt_painter_measure(painter, text) + PADDING;
    int height = painter->line_height + 4;
    int left = x + 8 + width <= plot.axis->x + plot.axis->width ? x + 8 : x - 7 - width;
    drt_color_fill_rectangle(cr, drt_color_mix(palette->background, palette->foreground, 0.25), 1,
                             left - 1, plot.top - 1, width + 2, height + 2);
    drt_color_fill_rectangle(cr, palette->background, 1, left, plot.top, width, height);
    drt_painter_text(painter, cr, text, 1, left + PADDING / 2, plot.top + height / 2, width);

    double mean = drt_graph_merge(plot.graph, (DrtTimeRange){time_ns, time_ns}).mean;
    if (!isnan(mean)) {
        cairo_new_path(cr);
        cairo_arc(cr, x + 0.5, to_y(&plot, mean), 3, 0, 2 * G_PI);
        drt_color_use(cr, palette->foreground, 1);
        cairo_fill(cr);
    }
}

void drt_paint_graph_readings(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                              int x)
{
    int y = layout->tracks_y - layout->scroll_y;
    for (guint i = 0; i < layout->scene->tracks->len && y < layout->height; i++) {
        const DrtSceneTrack *track = layout->scene->tracks->pdata[i];
        int height = drt_timeline_layout_track_height(layout, track);
        if (track->graph && y + height > layout->tracks_y)
            paint_reading(painter, cr, layout, track, x, y);
        y += height;
    }
}
