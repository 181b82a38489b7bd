#include "widgets/column-chart.h"

#include "widgets/unit-breaks.h"

#include <math.h>

#define MIN_HEIGHT_PX 2 /* so that one rare frame can be seen */
#define MIN_SPACED_PX 5
#define TEXT_GAP_PX 8

struct _DrtColumnChart {
    DrtPaintedWidget parent_instance;
    uint32_t hues[DRT_CHART_LAYERS];
    GArray *columns;
    GArray *marks;
    guint hovered; /* 1 more than the column, or 0 */
    double pointer_x;
};

G_DEFINE_FINAL_TYPE(DrtColumnChart, drt_column_chart, DRT_TYPE_PAINTED_WIDGET)

static guint picked_signal;

void drt_column_chart_set(DrtColumnChart *self, const uint32_t hues[DRT_CHART_LAYERS],
                          GArray *columns, GArray *marks)
{
    memcpy(self->hues, hues, sizeof self->hues);
    g_array_unref(self->columns);
    g_array_unref(self->marks);
    self->columns = g_array_ref(columns);
    self->marks = g_array_ref(marks);
    self->hovered = 0;
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

static int get_edge(DrtColumnChart *self, guint column)
{
    return (int)(column * gtk_widget_get_width(GTK_WIDGET(self)) / MAX(self->columns->len, 1));
}

/* The box of the columns, between the texts. */
static cairo_rectangle_int_t get_plot(DrtColumnChart *self)
{
    int line = drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self))->line_height + 4;
    int top = 0;
    for (guint i = 0; i < self->marks->len; i++)
        top = g_array_index(self->marks, DrtChartMark, i).is_line ? line : top;
    return (cairo_rectangle_int_t){0, top, gtk_widget_get_width(GTK_WIDGET(self)),
                                   gtk_widget_get_height(GTK_WIDGET(self)) - top - line};
}

static void paint_columns(DrtColumnChart *self, const DrtPalette *palette, cairo_t *cr,
                          cairo_rectangle_int_t plot)
{
    int gap = plot.width >= MIN_SPACED_PX * (int)self->columns->len;
    for (guint i = 0; i < self->columns->len; i++) {
        const DrtChartColumn *column = &g_array_index(self->columns, DrtChartColumn, i);
        double sum = 0;
        int reached = 0;
        for (int layer = 0; layer < DRT_CHART_LAYERS; layer++) {
            if (column->heights[layer] <= 0)
                continue;
            sum += column->heights[layer];
            int height =
                MIN(MAX((int)round(sum * plot.height), reached + MIN_HEIGHT_PX), plot.height);
            drt_color_fill_rectangle(
                cr, drt_palette_fill(palette, self->hues[layer], DRT_TONE_SOLID), 0.85,
                get_edge(self, i), plot.y + plot.height - height,
                get_edge(self, i + 1) - get_edge(self, i) - gap, height - reached);
            reached = height;
        }
    }
}

static void drt_column_chart_paint(DrtPaintedWidget *widget, DrtPainter *painter, cairo_t *cr)
{
    DrtColumnChart *self = DRT_COLUMN_CHART(widget);
    DrtColor ink = painter->palette.foreground;
    cairo_rectangle_int_t plot = get_plot(self);
    int bottom = plot.y + plot.height;
    paint_columns(self, &painter->palette, cr, plot);
    drt_color_fill_rectangle(cr, ink, 0.25, 0, bottom, plot.width, 1);

    int taken[2] = {-TEXT_GAP_PX, -TEXT_GAP_PX};
    for (guint i = 0; i < self->marks->len; i++) {
        const DrtChartMark *mark = &g_array_index(self->marks, DrtChartMark, i);
        int x = (int)round(CLAMP(mark->place, 0, 1) * (plot.width - 1));
        int width = drt_painter_measure(painter, mark->text);
        int left = MAX(MIN(x - width / 2, plot.width - width), 0);
        if (left < taken[mark->is_line] + TEXT_GAP_PX)
            continue;
        taken[mark->is_line] = left + width;
        if (mark->is_line)
            drt_color_fill_rectangle(cr, ink, 0.6, x, plot.y - 3, 1, plot.height + 3);
        else
            drt_color_fill_rectangle(cr, ink, 0.25, x, bottom, 1, 4);
        drt_painter_text(painter, cr, mark->text, 0.7, left,
                         (mark->is_line ? 0 : bottom + 4) + painter->line_height / 2, width + 1);
    }
}

/* GTK shows no tooltip for the keyboard, so the column's is drawn. */
static void show_tooltip(DrtColumnChart *self, GtkSnapshot *snapshot)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const DrtPalette palette = drt_widget_get_palette(widget);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(
        widget, g_array_index(self->columns, DrtChartColumn, self->hovered - 1).tooltip);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    drt_keep_units(attributes, pango_layout_get_text(layout));
    pango_layout_set_attributes(layout, attributes);
    const int room = gtk_widget_get_width(widget);
    int width;
    int height;
    pango_layout_set_width(layout, room / 2 * PANGO_SCALE);
    pango_layout_get_pixel_size(layout, &width, &height);
    const int x = self->hovered > self->columns->len / 2 ? TEXT_GAP_PX : room - width - TEXT_GAP_PX;
    drt_snapshot_fill(snapshot, palette.background, 0.9, x - 4, 2, width + 8, height + 4);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x, 4));
    gtk_snapshot_append_layout(
        snapshot, layout,
        &(GdkRGBA){palette.foreground.red, palette.foreground.green, palette.foreground.blue, 1});
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(-x, -4));
}

static void drt_column_chart_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtColumnChart *self = DRT_COLUMN_CHART(widget);
    GTK_WIDGET_CLASS(drt_column_chart_parent_class)->snapshot(widget, snapshot);
    if (!self->hovered)
        return;
    cairo_rectangle_int_t plot = get_plot(self);
    int x = get_edge(self, self->hovered - 1);
    drt_snapshot_fill(snapshot, drt_widget_get_palette(widget).foreground, 0.15, x, plot.y,
                      get_edge(self, self->hovered) - x, plot.height);
    if (gtk_widget_has_visible_focus(widget))
        show_tooltip(self, snapshot);
}

/* 1 more than the column there, or 0 if that is empty. */
static guint pick(DrtColumnChart *self, double x)
{
    double place = x / MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1) * self->columns->len;
    return place >= 0 && place < self->columns->len &&
                   *g_array_index(self->columns, DrtChartColumn, (guint)place).tooltip
               ? (guint)place + 1
               : 0;
}

static void on_motion(DrtColumnChart *self, double x, double y)
{
    /* GTK repeats a resting pointer's place at each redraw, which would undo the keys. */
    if (x == self->pointer_x)
        return;
    self->pointer_x = x;
    guint hovered = pick(self, x);
    if (hovered != self->hovered)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->hovered = hovered;
}

static void on_leave(DrtColumnChart *self)
{
    on_motion(self, -1, 0);
}

static void on_focus_left(DrtColumnChart *self)
{
    self->hovered = 0;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_released(DrtColumnChart *self, int presses, double x, double y)
{
    if (pick(self, x))
        g_signal_emit(self, picked_signal, 0, pick(self, x) - 1);
}

static gboolean on_key_pressed(DrtColumnChart *self, guint keyval, guint keycode,
                               GdkModifierType modifiers)
{
    if (modifiers & gtk_accelerator_get_default_mod_mask())
        return FALSE;
    if (self->hovered && (keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter)) {
        g_signal_emit(self, picked_signal, 0, self->hovered - 1);
        return TRUE;
    }
    if (keyval != GDK_KEY_Left && keyval != GDK_KEY_Right)
        return FALSE;
    const int step = keyval == GDK_KEY_Left ? -1 : 1;
    const int count = (int)self->columns->len;
    for (int i = self->hovered ? (int)self->hovered - 1 + step
                 : step > 0    ? 0
                               : count - 1;
         i >= 0 && i < count; i += step) {
        if (!*g_array_index(self->columns, DrtChartColumn, i).tooltip)
            continue;
        self->hovered = i + 1;
        drt_painted_widget_describe(self, g_array_index(self->columns, DrtChartColumn, i).tooltip);
        gtk_widget_queue_draw(GTK_WIDGET(self));
        break;
    }
    return TRUE;
}

static gboolean drt_column_chart_query_tooltip(GtkWidget *widget, int x, int y,
                                               gboolean by_keyboard, GtkTooltip *tooltip)
{
    DrtColumnChart *self = DRT_COLUMN_CHART(widget);
    guint column = by_keyboard ? 0 : pick(self, x);
    if (column)
        gtk_tooltip_set_text(tooltip,
                             g_array_index(self->columns, DrtChartColumn, column - 1).tooltip);
    return column != 0;
}

static void drt_column_chart_finalize(GObject *object)
{
    g_array_unref(DRT_COLUMN_CHART(object)->columns);
    g_array_unref(DRT_COLUMN_CHART(object)->marks);
    G_OBJECT_CLASS(drt_column_chart_parent_class)->finalize(object);
}

static void drt_column_chart_class_init(DrtColumnChartClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_column_chart_finalize;
    DRT_PAINTED_WIDGET_CLASS(klass)->paint = drt_column_chart_paint;
    widget_class->snapshot = drt_column_chart_snapshot;
    widget_class->query_tooltip = drt_column_chart_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "columnchart");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    picked_signal = g_signal_new("picked", DRT_TYPE_COLUMN_CHART, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void drt_column_chart_init(DrtColumnChart *self)
{
    self->columns = g_array_new(FALSE, FALSE, sizeof(DrtChartColumn));
    self->marks = g_array_new(FALSE, FALSE, sizeof(DrtChartMark));
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);

    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_focus_left), self);
    gtk_widget_add_controller(GTK_WIDGET(self), focus);
}
