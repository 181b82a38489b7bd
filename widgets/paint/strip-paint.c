#include "widgets/paint/strip-paint.h"

#include "widgets/paint/axis.h"

#include <math.h>
#include <stdlib.h>

#define LEFT_MARGIN 12
#define SCALE_WIDTH 56
#define TOP_MARGIN 8
#define BOTTOM_MARGIN 7
#define MIN_COLUMN_WIDTH 2
#define MAX_COLUMN_WIDTH 14.0
#define STUB_HEIGHT 4
#define SPIKE_FACTOR 2.5
#define FRAME_HUE 1
#define PENNANT_SIZE 8

static int get_plot_width(int width)
{
    return MAX(width - LEFT_MARGIN - SCALE_WIDTH, MIN_COLUMN_WIDTH);
}

static double get_column_width(const DrtStrip *strip)
{
    return MIN((double)get_plot_width(strip->width) / strip->column_count, MAX_COLUMN_WIDTH);
}

static int get_column_x(const DrtStrip *strip, guint column)
{
    return LEFT_MARGIN + (int)ceil(column * get_column_width(strip));
}

static guint find_column(const DrtStrip *strip, uint64_t frame)
{
    guint low = 0;
    guint high = strip->column_count - 1;
    while (low < high) {
        guint middle = (low + high + 1) / 2;
        if (strip->columns[middle].frames.first <= frame)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

guint drt_strip_get_capacity(int width)
{
    return get_plot_width(width) / MIN_COLUMN_WIDTH;
}

const DrtStripColumn *drt_strip_pick(const DrtStrip *strip, double x)
{
    if (strip->column_count == 0)
        return NULL;
    double column = (x - LEFT_MARGIN) / get_column_width(strip);
    return &strip->columns[(guint)CLAMP(column, 0, strip->column_count - 1)];
}

gboolean drt_strip_locate(const DrtStrip *strip, DrtFrameRange frames, cairo_rectangle_int_t *box)
{
    if (strip->column_count == 0 || frames.count == 0)
        return FALSE;
    guint last = find_column(strip, (uint64_t)frames.first + frames.count - 1);
    box->x = get_column_x(strip, find_column(strip, frames.first));
    box->width = get_column_x(strip, last + 1) - box->x;
    box->y = TOP_MARGIN;
    box->height = strip->height - TOP_MARGIN - BOTTOM_MARGIN;
    return TRUE;
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

int64_t drt_strip_get_scale_ns(const DrtStrip *strip)
{
    g_autofree int64_t *times_ns = g_new(int64_t, strip->column_count + 1);
    guint count = 0;
    for (int with_slowed = 0; with_slowed <= 1 && count == 0; with_slowed++) {
        for (guint i = 0; i < strip->column_count; i++) {
            const DrtStripColumn *column = &strip->columns[i];
            if (column->frame_ns >= 0 && (with_slowed || !column->is_slowed))
                times_ns[count++] = MAX(column->frame_ns, column->gpu_ns);
        }
    }
    if (count == 0)
        return 0;
    qsort(times_ns, count, sizeof *times_ns, compare_times);

    guint ninth_decile = (count - 1) * 9 / 10;
    double usual_ns = times_ns[ninth_decile];
    double wanted_ns = CLAMP((double)times_ns[count - 1], usual_ns * 1.2, usual_ns * SPIKE_FACTOR);
    /* Half of it is a round number too, for the middle guide. */
    int64_t step_ns = 2 * drt_axis_round_step(wanted_ns / 16);
    return (int64_t)MAX(ceil(wanted_ns / (double)step_ns), 1) * step_ns;
}

static void paint_guides(DrtPainter *painter, cairo_t *cr, const DrtStrip *strip, int64_t scale_ns)
{
    int plot_width = get_plot_width(strip->width);
    int plot_height = strip->height - TOP_MARGIN - BOTTOM_MARGIN;
    for (int half = 0; half <= (scale_ns > 0 ? 2 : 0); half++) {
        int y = TOP_MARGIN + plot_height - plot_height * half / 2;
        drt_color_fill_rectangle(cr, painter->palette.foreground, half ? 0.08 : 0.15, LEFT_MARGIN,
                                 y, plot_width, 1);
        if (half == 0)
            continue;
        char text[32];
        int64_t time_ns = scale_ns / 2 * half;
        drt_axis_format(time_ns, time_ns, scale_ns, text, sizeof text);
        drt_painter_text(painter, cr, text, 0.6, LEFT_MARGIN + plot_width + 6, y, SCALE_WIDTH - 6);
    }
}

static void paint_bar(cairo_t *cr, DrtColor color, const cairo_rectangle_int_t *box,
                      int64_t time_ns, int64_t scale_ns)
{
    if (time_ns < 0)
        return;
    int height =
        (int)CLAMP(round((double)time_ns * box->height / (double)scale_ns), 1, box->height);
    drt_color_fill_rectangle(cr, color, 1, box->x, box->y + box->height - height, box->width,
                             height);
}

static void paint_column(const DrtPalette *palette, cairo_t *cr, const DrtStripColumn *column,
                         const cairo_rectangle_int_t *box, int64_t scale_ns)
{
    int bottom = box->y + box->height;
    if (column->frame_ns < 0) {
        drt_color_fill_rectangle(cr, drt_palette_fill(palette, DRT_HUE_NONE, DRT_TONE_STRONG), 1,
                                 box->x, bottom - STUB_HEIGHT, box->width, STUB_HEIGHT);
        return;
    }
    uint32_t hue = column->is_slowed ? DRT_HUE_DETAIL : FRAME_HUE;
    /* A frame's bar is lighter than the GPU's on a dark ground too. */
    const DrtPalette light = drt_palette_new(FALSE);
    DrtColor frame_color = column->is_trimmed ? drt_palette_fill(palette, hue, DRT_TONE_FAINT)
                                              : drt_palette_fill(&light, hue, DRT_TONE_SOFT);
    DrtColor gpu_color = drt_color_mix(frame_color, drt_palette_fill(palette, hue, DRT_TONE_SOLID),
                                       column->is_trimmed || column->is_slowed ? 0.2 : 0.7);
    paint_bar(cr, frame_color, box, column->frame_ns, scale_ns);
    paint_bar(cr, gpu_color, box, column->gpu_ns, scale_ns);
    /* Queues can overlap frames, so the GPU's bar may hide the frame's: its top stays. */
    if (column->gpu_ns > column->frame_ns && column->frame_ns < scale_ns) {
        double height = round((double)column->frame_ns * box->height / (double)scale_ns);
        drt_color_fill_rectangle(cr, frame_color, 1, box->x, bottom - height, box->width, 1);
    }
    if (MAX(column->frame_ns, column->gpu_ns) > scale_ns && !column->is_slowed)
        drt_color_fill_rectangle(cr, palette->warning, 1, box->x, box->y - STUB_HEIGHT, box->width,
                                 STUB_HEIGHT + 2);
}

void drt_paint_mark(const DrtPalette *palette, cairo_t *cr, int x, int y, int height)
{
    drt_color_fill_rectangle(cr, drt_palette_fill(palette, DRT_HUE_MARK, DRT_TONE_SOLID), 1, x, y,
                             1, height);
    cairo_move_to(cr, x + 1, y);
    cairo_rel_line_to(cr, PENNANT_SIZE, PENNANT_SIZE / 2.0);
    cairo_rel_line_to(cr, -PENNANT_SIZE, PENNANT_SIZE / 2.0);
    cairo_fill(cr);
}

void drt_paint_strip(DrtPainter *painter, cairo_t *cr, const DrtStrip *strip)
{
    const DrtPalette *palette = &painter->palette;
    int64_t scale_ns = drt_strip_get_scale_ns(strip);
    cairo_rectangle_int_t box;
    paint_guides(painter, cr, strip, scale_ns);

    for (guint i = 0; i < strip->column_count; i++) {
        const DrtStripColumn *column = &strip->columns[i];
        if (!drt_strip_locate(strip, column->frames, &box))
            continue;
        if (column->is_startup)
            drt_color_fill_rectangle(cr, palette->foreground, 0.08, box.x, box.y, box.width,
                                     box.height);
        box.width -= get_column_width(strip) >= 5;
        paint_column(palette, cr, column, &box, scale_ns);
        if (column->has_detail)
            drt_color_fill_rectangle(cr, drt_palette_fill(palette, DRT_HUE_DETAIL, DRT_TONE_SOLID),
                                     1, box.x, box.y + box.height - STUB_HEIGHT, box.width,
                                     STUB_HEIGHT + 1);
    }
    for (guint i = 0; i < strip->column_count; i++) {
        if (strip->columns[i].mark && drt_strip_locate(strip, strip->columns[i].frames, &box))
            drt_paint_mark(palette, cr, box.x, 0, box.y + box.height);
    }
}
