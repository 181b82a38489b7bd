#include "widgets/duo-chart.h"

#include <math.h>

#define GAP_PX 6
#define KEY_PX 10
/* A line that hardly moves must not look wild, so the scale spans this share of its value. */
#define MIN_SPAN 0.1
#define ROOM 0.08

/* Blue and orange, which colour-blind people tell apart too. */
static const uint32_t hues[2] = {1, 2};

struct _DrtDuoChart {
    DrtPaintedWidget parent_instance;
    DrtDuo duo;
    GPtrArray *copies;
};

G_DEFINE_FINAL_TYPE(DrtDuoChart, drt_duo_chart, DRT_TYPE_PAINTED_WIDGET)

static void *keep(DrtDuoChart *self, void *copy)
{
    g_ptr_array_add(self->copies, copy);
    return copy;
}

/* The range of each line, or of the filled steps' axis. */
static void describe(DrtDuoChart *self)
{
    const DrtDuo *duo = &self->duo;
    g_autoptr(GString) text = g_string_new(duo->values[0] || duo->values[1] ? NULL : duo->empty);
    for (int side = 0; side < 2; side++) {
        if (!duo->values[side])
            continue;
        double limits[2] = {INFINITY, -INFINITY};
        for (guint i = 0; i < duo->count; i++) {
            limits[0] = fmin(limits[0], duo->values[side][i]);
            limits[1] = fmax(limits[1], duo->values[side][i]);
        }
        char ends[2][48];
        for (int i = 0; i < 2; i++) {
            if (duo->is_filled)
                g_strlcpy(ends[i], duo->ends[i], sizeof ends[i]);
            else
                duo->format(limits[i], duo->unit, ends[i], sizeof ends[i]);
        }
        if (duo->is_filled)
            g_string_printf(text, "%s – %s", ends[0], ends[1]);
        else
            g_string_append_printf(text, "%s: %s – %s\n", duo->names[side], ends[0], ends[1]);
    }
    drt_painted_widget_describe(self, text->str);
}

void drt_duo_chart_set(DrtDuoChart *self, const DrtDuo *duo)
{
    g_ptr_array_set_size(self->copies, 0);
    self->duo = *duo;
    self->duo.empty = keep(self, g_strdup(duo->empty));
    for (int i = 0; i < 2; i++) {
        self->duo.values[i] = keep(self, g_memdup2(duo->values[i], duo->count * sizeof(float)));
        self->duo.names[i] = keep(self, g_strdup(duo->names[i]));
        self->duo.ends[i] = keep(self, g_strdup(duo->ends[i]));
    }
    describe(self);
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

static void find_scale(const DrtDuo *duo, double *bottom, double *top)
{
    double low = duo->is_filled ? 0 : INFINITY;
    double high = -INFINITY;
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; duo->values[side] && i < duo->count; i++) {
            low = fmin(low, duo->values[side][i]);
            high = fmax(high, duo->values[side][i]);
        }
    }
    double room = MAX((high - low) * ROOM, (fabs(high) * MIN_SPAN - (high - low)) / 2);
    *bottom = low >= 0 ? MAX(low - room, 0) : low - room;
    *top = high + room > *bottom ? high + room : *bottom + 1;
}

static void paint_series(const DrtDuo *duo, int side, DrtColor color, cairo_t *cr,
                         cairo_rectangle_int_t plot, double bottom, double top)
{
    const double floor_y = plot.y + plot.height;
    cairo_new_path(cr);
    if (duo->is_filled)
        cairo_move_to(cr, plot.x, floor_y);
    for (guint i = 0; i < duo->count; i++) {
        double y = floor_y - (duo->values[side][i] - bottom) / (top - bottom) * plot.height;
        double step = (double)plot.width / duo->count;
        cairo_line_to(cr, plot.x + step * (i + (duo->is_filled ? 0 : 0.5)), y);
        if (duo->is_filled)
            cairo_line_to(cr, plot.x + step * (i + 1), y);
    }
    if (duo->is_filled) {
        cairo_line_to(cr, plot.x + plot.width, floor_y);
        drt_color_use(cr, color, 0.3);
        cairo_fill_preserve(cr);
    }
    /* The first is wider, so that it shows where the second lies on it. */
    cairo_set_line_width(cr, side || duo->is_filled ? 1.25 : 2.5);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    drt_color_use(cr, color, 1);
    cairo_stroke(cr);
}

/* Returns the width that it takes. */
static int paint_scale(const DrtDuo *duo, DrtPainter *painter, cairo_t *cr, int height,
                       const double limits[2])
{
    int width = 0;
    for (int i = 0; i < 2; i++) {
        char text[48];
        duo->format(limits[i], duo->unit, text, sizeof text);
        int y = i ? painter->line_height / 2 : height - painter->line_height / 2;
        int taken = drt_painter_text(painter, cr, text, 0.7, 0, y, G_MAXSHORT);
        width = MAX(width, taken + GAP_PX);
    }
    return width;
}

static void drt_duo_chart_paint(DrtPaintedWidget *widget, DrtPainter *painter, cairo_t *cr)
{
    const DrtDuo *duo = &DRT_DUO_CHART(widget)->duo;
    const int width = gtk_widget_get_width(GTK_WIDGET(widget));
    const int height = gtk_widget_get_height(GTK_WIDGET(widget)) - painter->line_height - GAP_PX;
    if (!duo->values[0] && !duo->values[1]) {
        drt_painter_text(painter, cr, duo->empty ?: "", 0.7, 0, height / 2, width);
        return;
    }
    double limits[2];
    find_scale(duo, &limits[0], &limits[1]);
    const int left = duo->is_filled ? 0 : paint_scale(duo, painter, cr, height, limits);
    const cairo_rectangle_int_t plot = {left, 0, width - left, height};
    drt_color_fill_rectangle(cr, painter->palette.foreground, 0.04, left, 0, plot.width, height);
    drt_color_fill_rectangle(cr, painter->palette.foreground, 0.25, left, height, plot.width, 1);

    const int text_y = height + GAP_PX + painter->line_height / 2;
    int x = left + plot.width / 2 - drt_painter_measure(painter, duo->names[0]) - 2 * KEY_PX;
    for (int side = 0; side < 2; side++) {
        DrtColor color = drt_palette_fill(&painter->palette, hues[side], DRT_TONE_SOLID);
        if (duo->values[side])
            paint_series(duo, side, color, cr, plot, limits[0], limits[1]);
        int end_x = side ? width - drt_painter_measure(painter, duo->ends[side]) : left;
        drt_painter_text(painter, cr, duo->ends[side], 0.7, end_x, text_y, width);
        drt_color_fill_rectangle(cr, color, 1, x, text_y - KEY_PX / 2.0, KEY_PX, KEY_PX);
        x += KEY_PX + GAP_PX / 2;
        x += drt_painter_text(painter, cr, duo->names[side], 0.7, x, text_y, width) + KEY_PX;
    }
}

static void drt_duo_chart_finalize(GObject *object)
{
    g_ptr_array_unref(DRT_DUO_CHART(object)->copies);
    G_OBJECT_CLASS(drt_duo_chart_parent_class)->finalize(object);
}

static void drt_duo_chart_class_init(DrtDuoChartClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_duo_chart_finalize;
    DRT_PAINTED_WIDGET_CLASS(klass)->paint = drt_duo_chart_paint;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "duochart");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void drt_duo_chart_init(DrtDuoChart *self)
{
    self->copies = g_ptr_array_new_with_free_func(g_free);
}
