#include "widgets/budget-graph.h"

#include <math.h>

#define SCALE_WIDTH 64
#define MARGIN 5
#define TICK_SPACING 110
#define DRAG_THRESHOLD 4
#define MAX_FLATTENING 6 /* how many times the area's height a line may lie at */

struct _DrtBudgetGraph {
    DrtPaintedWidget parent_instance;
    DrtBudgetSource source;
    gpointer source_data;
    DrtTimeRange range;
    DrtTimeRange selection;
};

G_DEFINE_FINAL_TYPE(DrtBudgetGraph, drt_budget_graph, DRT_TYPE_PAINTED_WIDGET)

typedef struct {
    DrtAxis axis;
    const DrtBudgetLevels *pixels;
    double top_bytes;
    int bottom;
} Plot;

static guint picked_signal;

static DrtAxis get_axis(DrtBudgetGraph *self)
{
    return (DrtAxis){self->range, SCALE_WIDTH,
                     MAX(gtk_widget_get_width(GTK_WIDGET(self)) - SCALE_WIDTH, 1)};
}

void drt_budget_graph_set_source(DrtBudgetGraph *self, DrtTimeRange range, DrtBudgetSource source,
                                 gpointer data)
{
    self->range = (DrtTimeRange){range.start_ns, MAX(range.end_ns, range.start_ns + 1)};
    self->source = source;
    self->source_data = data;
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

void drt_budget_graph_set_selection(DrtBudgetGraph *self, DrtTimeRange selection)
{
    self->selection = selection;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

DrtTimeRange drt_budget_graph_pick(DrtBudgetGraph *self, double x)
{
    DrtAxis axis = get_axis(self);
    x = CLAMP(floor(x), axis.x, axis.x + axis.width - 1);
    return (DrtTimeRange){drt_axis_to_time(&axis, x), drt_axis_to_time(&axis, x + 1)};
}

static int to_y(const Plot *plot, double size_bytes)
{
    return plot->bottom - (int)round(size_bytes / plot->top_bytes * (plot->bottom - MARGIN));
}

static void paint_line(const Plot *plot, cairo_t *cr, size_t member, DrtColor color, double alpha,
                       gboolean is_dashed)
{
    double before = NAN;
    for (int i = 0; i < plot->axis.width; i++) {
        double value = G_STRUCT_MEMBER(double, &plot->pixels[i], member);
        if (value <= plot->top_bytes && (!is_dashed || i % 8 < 5)) {
            int y = to_y(plot, value);
            int from_y = before <= plot->top_bytes ? to_y(plot, before) : y;
            cairo_rectangle(cr, plot->axis.x + i, MIN(y, from_y) - 1, 1, ABS(y - from_y) + 2);
        }
        before = value;
    }
    drt_color_use(cr, color, alpha);
    cairo_fill(cr);
}

static void paint_level(const Plot *plot, DrtPainter *painter, cairo_t *cr, double size_bytes,
                        int text_shift)
{
    g_autofree char *text = size_bytes > 0 ? g_format_size((guint64)size_bytes) : g_strdup("0");
    int width = MIN(drt_painter_measure(painter, text), SCALE_WIDTH - 6);
    int y = to_y(plot, size_bytes);
    drt_painter_text(painter, cr, text, 0.6, SCALE_WIDTH - 6 - width, y + text_shift, width);
    drt_color_fill_rectangle(cr, painter->palette.foreground, 0.1, plot->axis.x, y,
                             plot->axis.width, 1);
}

/* The frame strip above counts frames, so it must be plain that this counts time. */
static void paint_times(const Plot *plot, DrtPainter *painter, cairo_t *cr)
{
    DrtTimeRange range = plot->axis.range;
    int64_t step_ns = drt_axis_round_step((double)(range.end_ns - range.start_ns) * TICK_SPACING /
                                          plot->axis.width);
    for (int64_t time_ns = (range.start_ns / step_ns + 1) * step_ns; time_ns < range.end_ns;
         time_ns += step_ns) {
        char text[48];
        drt_axis_format(time_ns, step_ns, range.end_ns, text, sizeof text);
        int x = (int)drt_axis_to_x(&plot->axis, time_ns);
        int width = drt_painter_measure(painter, text);
        drt_color_fill_rectangle(cr, painter->palette.foreground, 0.08, x, MARGIN, 1,
                                 plot->bottom - MARGIN);
        if (x + width / 2 < plot->axis.x + plot->axis.width)
            drt_painter_text(painter, cr, text, 0.6, x - width / 2,
                             plot->bottom + painter->line_height / 2 + 1, width);
    }
}

static double choose_top(DrtBudgetLevels most)
{
    double top_bytes = most.own;
    if (most.total <= MAX_FLATTENING * most.own)
        top_bytes = fmax(top_bytes, most.total);
    if (most.limit <= MAX_FLATTENING / 2.0 * top_bytes)
        top_bytes = fmax(top_bytes, most.limit);
    /* Two digits, with some room above. */
    double step = pow(10, floor(log10(fmax(top_bytes, 1000))) - 1);
    return ceil(fmax(top_bytes, 1000) * 1.02 / step) * step;
}

static void drt_budget_graph_paint(DrtPaintedWidget *widget, DrtPainter *painter, cairo_t *cr)
{
    DrtBudgetGraph *self = DRT_BUDGET_GRAPH(widget);
    if (!self->source)
        return;
    DrtAxis axis = get_axis(self);
    g_autofree DrtBudgetLevels *pixels = g_new(DrtBudgetLevels, axis.width);
    DrtBudgetLevels most = {0, NAN, NAN};
    for (int i = 0; i < axis.width; i++) {
        pixels[i] = self->source(drt_budget_graph_pick(self, axis.x + i), self->source_data);
        most = (DrtBudgetLevels){fmax(most.own, pixels[i].own), fmax(most.total, pixels[i].total),
                                 fmax(most.limit, pixels[i].limit)};
    }
    Plot plot = {axis, pixels, choose_top(most),
                 gtk_widget_get_height(GTK_WIDGET(self)) - painter->line_height};
    const DrtPalette *palette = &painter->palette;
    paint_level(&plot, painter, cr, plot.top_bytes, painter->line_height / 4);
    paint_level(&plot, painter, cr, 0, -painter->line_height / 4);

    for (int i = 0; i < axis.width; i++) {
        int y = isnan(pixels[i].own) ? plot.bottom : to_y(&plot, pixels[i].own);
        cairo_rectangle(cr, axis.x + i, y, 1, plot.bottom - y);
    }
    drt_color_use(cr, palette->accent, 0.22);
    cairo_fill(cr);
    paint_times(&plot, painter, cr);
    paint_line(&plot, cr, offsetof(DrtBudgetLevels, limit), palette->warning, 1, TRUE);
    paint_line(&plot, cr, offsetof(DrtBudgetLevels, total), palette->foreground, 0.45, FALSE);
    paint_line(&plot, cr, offsetof(DrtBudgetLevels, own), palette->accent, 1, FALSE);
}

static void drt_budget_graph_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtBudgetGraph *self = DRT_BUDGET_GRAPH(widget);
    GTK_WIDGET_CLASS(drt_budget_graph_parent_class)->snapshot(widget, snapshot);
    if (!self->source)
        return;
    DrtColor color = drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self))->palette.foreground;
    DrtAxis axis = get_axis(self);
    int last_x = axis.x + axis.width - 1;
    double left = CLAMP(round(drt_axis_to_x(&axis, self->selection.start_ns)), axis.x, last_x);
    double right = CLAMP(round(drt_axis_to_x(&axis, self->selection.end_ns)), axis.x, last_x);
    int height = gtk_widget_get_height(widget);
    if (right > left) {
        drt_snapshot_fill(snapshot, color, 0.08, left, 0, right - left, height);
        drt_snapshot_fill(snapshot, color, 0.7, left, 0, 1, height);
    }
    drt_snapshot_fill(snapshot, color, 0.7, right, 0, 1, height);
}

static void on_drag(DrtBudgetGraph *self, double offset_x, double offset_y, GtkGestureDrag *gesture)
{
    double x;
    if (!self->source || !gtk_gesture_drag_get_start_point(gesture, &x, NULL))
        return;
    double other_x = fabs(offset_x) < DRAG_THRESHOLD ? x : x + offset_x;
    g_signal_emit(self, picked_signal, 0, drt_budget_graph_pick(self, MIN(x, other_x)).end_ns,
                  drt_budget_graph_pick(self, MAX(x, other_x)).end_ns);
}

static void drt_budget_graph_class_init(DrtBudgetGraphClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PAINTED_WIDGET_CLASS(klass)->paint = drt_budget_graph_paint;
    widget_class->snapshot = drt_budget_graph_snapshot;
    gtk_widget_class_set_css_name(widget_class, "budgetgraph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    picked_signal = g_signal_new("picked", DRT_TYPE_BUDGET_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT64);
}

static void drt_budget_graph_init(DrtBudgetGraph *self)
{
    self->range = (DrtTimeRange){0, 1};
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
