#include "widgets/paint/graph-paint.h"

#include <math.h>

#define PADDING 12
#define SWATCH 8
#define DIM_ALPHA 0.6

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
    return plot->bottom - (int)round(fmin(fmax(share, 0), 1) * (plot->bottom - plot->top));
}

static void add_bar(cairo_t *cr, int x, int from_y, int to_y, int thickness)
{
    cairo_rectangle(cr, x, MIN(from_y, to_y) - thickness / 2.0, 1, ABS(to_y - from_y) + thickness);
}

static void fill(cairo_t *cr, DrtColor color, double alpha)
{
    drt_color_use(cr, color, alpha);
    cairo_fill(cr);
}

static void paint_values(const Plot *plot, cairo_t *cr, DrtColor color)
{
    const DrtAxis *axis = plot->axis;
    g_autofree DrtGraphColumn *pixels = g_new(DrtGraphColumn, axis->width);
    for (int i = 0; i < axis->width; i++) {
        /* Not quite to its edges, so that columns a pixel wide do not blur into each other. */
        pixels[i] = drt_graph_merge(plot->graph,
                                    (DrtTimeRange){drt_axis_to_time(axis, axis->x + i + 0.001),
                                                   drt_axis_to_time(axis, axis->x + i + 0.999)});
        if (pixels[i].min < pixels[i].max)
            add_bar(cr, axis->x + i, to_y(plot, pixels[i].min), to_y(plot, pixels[i].max), 0);
    }
    fill(cr, color, 0.4);
    for (int i = 0; i < axis->width; i++) {
        if (!isnan(pixels[i].mean))
            add_bar(cr, axis->x + i, to_y(plot, 0), to_y(plot, pixels[i].mean), 0);
    }
    fill(cr, color, 0.16);
    for (int i = 0; i < axis->width; i++) {
        double before = i > 0 && !isnan(pixels[i - 1].mean) ? pixels[i - 1].mean : pixels[i].mean;
        if (!isnan(pixels[i].mean))
            add_bar(cr, axis->x + i, to_y(plot, before), to_y(plot, pixels[i].mean), 2);
    }
    fill(cr, color, 1);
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
        fill(cr, palette->foreground, 1);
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
