#include "widgets/frame-strip.h"

#include <math.h>

#define DRAG_THRESHOLD 4

struct _DrtFrameStrip {
    DrtPaintedWidget parent_instance;
    DrtStripSource source;
    gpointer source_data;
    DrtStripColumn *columns;
    DrtStrip strip; /* its width is 0 while the columns are out of date */
    DrtFrameRange current;
    DrtFrameRange selected;
    DrtFrameRange visible;
    DrtFrameRange hovered;
    DrtFrameRange drag_origin; /* in frames, because the columns move while recording */
    gboolean dragging;
};

G_DEFINE_FINAL_TYPE(DrtFrameStrip, drt_frame_strip, DRT_TYPE_PAINTED_WIDGET)

static guint frames_picked_signal;

static const DrtStrip *get_strip(DrtFrameStrip *self)
{
    int width = gtk_widget_get_width(GTK_WIDGET(self));
    if (self->strip.width != width) {
        guint capacity = drt_strip_get_capacity(width);
        self->columns = g_renew(DrtStripColumn, self->columns, capacity);
        self->strip.columns = self->columns;
        self->strip.column_count =
            self->source ? self->source(self->columns, capacity, self->source_data) : 0;
        self->strip.width = width;
    }
    self->strip.height = gtk_widget_get_height(GTK_WIDGET(self));
    return &self->strip;
}

void drt_frame_strip_set_source(DrtFrameStrip *self, DrtStripSource source, gpointer data)
{
    self->source = source;
    self->source_data = data;
    self->strip.width = 0;
    self->strip.column_count = 0;
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

void drt_frame_strip_set_marks(DrtFrameStrip *self, DrtFrameRange current, DrtFrameRange selected,
                               DrtFrameRange visible)
{
    self->current = current;
    self->selected = selected;
    self->visible = visible;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

const DrtStripColumn *drt_frame_strip_pick(DrtFrameStrip *self, double x)
{
    return drt_strip_pick(get_strip(self), x);
}

static void on_drag_begin(DrtFrameStrip *self, double x, double y)
{
    const DrtStripColumn *column = drt_frame_strip_pick(self, x);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->dragging = FALSE;
    self->drag_origin = column ? column->frames : (DrtFrameRange){0};
    if (column)
        g_signal_emit(self, frames_picked_signal, 0, column->longest, 1);
}

static void on_drag_update(DrtFrameStrip *self, double offset_x, double offset_y,
                           GtkGestureDrag *gesture)
{
    double start_x;
    gtk_gesture_drag_get_start_point(gesture, &start_x, NULL);
    const DrtStripColumn *column = drt_frame_strip_pick(self, start_x + offset_x);
    self->dragging |= fabs(offset_x) >= DRAG_THRESHOLD;
    if (!self->dragging || !column || self->drag_origin.count == 0)
        return;

    uint32_t first = MIN(column->frames.first, self->drag_origin.first);
    uint32_t end = MAX(column->frames.first + column->frames.count,
                       self->drag_origin.first + self->drag_origin.count);
    g_signal_emit(self, frames_picked_signal, 0, first, end - first);
}

static void set_hovered(DrtFrameStrip *self, DrtFrameRange frames)
{
    if (frames.first != self->hovered.first || frames.count != self->hovered.count)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->hovered = frames;
}

static void on_motion(DrtFrameStrip *self, double x, double y)
{
    const DrtStripColumn *column = drt_frame_strip_pick(self, x);
    set_hovered(self, column ? column->frames : (DrtFrameRange){0});
}

static void on_leave(DrtFrameStrip *self)
{
    set_hovered(self, (DrtFrameRange){0});
}

static void drt_frame_strip_paint(DrtPaintedWidget *widget, DrtPainter *painter, cairo_t *cr)
{
    drt_paint_strip(painter, cr, get_strip(DRT_FRAME_STRIP(widget)));
}

static void drt_frame_strip_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtFrameStrip *self = DRT_FRAME_STRIP(widget);
    const DrtPalette *palette = &drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self))->palette;
    const DrtStrip *strip = get_strip(self);
    cairo_rectangle_int_t box;

    GTK_WIDGET_CLASS(drt_frame_strip_parent_class)->snapshot(widget, snapshot);
    if (drt_strip_locate(strip, self->hovered, &box))
        drt_snapshot_fill(snapshot, palette->foreground, 0.15, box.x, box.y, box.width, box.height);
    if (drt_strip_locate(strip, self->selected, &box)) {
        int bottom = box.y + box.height;
        int right = box.x + box.width;
        drt_snapshot_fill(snapshot, palette->accent, 0.18, box.x, 0, box.width, bottom);
        drt_snapshot_fill(snapshot, palette->accent, 1, box.x - 1, 0, 1, bottom);
        drt_snapshot_fill(snapshot, palette->accent, 1, right, 0, 1, bottom);
    }
    if (drt_strip_locate(strip, self->visible, &box))
        drt_snapshot_fill(snapshot, palette->foreground, 0.45, box.x, box.y + box.height + 2,
                          box.width, 3);
    if (drt_strip_locate(strip, self->current, &box)) {
        int middle = box.x + box.width / 2;
        drt_snapshot_fill(snapshot, palette->foreground, 0.9, middle - 1, 3, 2,
                          box.y + box.height - 3);
        for (int row = 0; row < 4; row++)
            drt_snapshot_fill(snapshot, palette->foreground, 1, middle - 5 + row, 1 + row,
                              10 - 2 * row, 1);
    }
}

static void drt_frame_strip_finalize(GObject *object)
{
    g_free(DRT_FRAME_STRIP(object)->columns);
    G_OBJECT_CLASS(drt_frame_strip_parent_class)->finalize(object);
}

static void drt_frame_strip_class_init(DrtFrameStripClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_frame_strip_finalize;
    DRT_PAINTED_WIDGET_CLASS(klass)->paint = drt_frame_strip_paint;
    widget_class->snapshot = drt_frame_strip_snapshot;
    gtk_widget_class_set_css_name(widget_class, "framestrip");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_SLIDER);

    frames_picked_signal = g_signal_new("frames-picked", DRT_TYPE_FRAME_STRIP, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void drt_frame_strip_init(DrtFrameStrip *self)
{
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));

    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
}
