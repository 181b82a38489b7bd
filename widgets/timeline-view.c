#include "widgets/timeline-view.h"

#include "widgets/paint/graph-paint.h"
#include "widgets/paint/scene-walk.h"
#include "widgets/paint/timeline-paint.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define ZOOM_PER_NOTCH 1.25
#define PAN_PER_NOTCH 0.08
#define PIXELS_PER_NOTCH 20

struct _DrtTimelineView {
    DrtPaintedWidget parent_instance;
    DrtScene *scene;
    GHashTable *figures;
    DrtTimeRange bounds;
    DrtTimeRange range;
    DrtTimeRange selected_frames;
    DrtTimelinePlace selected;
    gboolean has_selection;
    DrtTimelinePlace cursor; /* where the keys have led since the focus or the last click came */
    gboolean has_cursor;
    GtkAdjustment *adjustment;
    int allocated_width;

    gboolean has_pointer;
    double pointer_x;
    double pointer_y;
    gboolean dragging;
    double dragged_x;
    double dragged_y;
    double pinch_scale;
};

G_DEFINE_FINAL_TYPE_WITH_CODE(DrtTimelineView, drt_timeline_view, DRT_TYPE_PAINTED_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

enum {
    PROP_HADJUSTMENT = 1,
    PROP_VADJUSTMENT,
    PROP_HSCROLL_POLICY,
    PROP_VSCROLL_POLICY
};
enum {
    MOVED,
    RESIZED,
    SCROLLED,
    PICKED,
    ACTIVATED,
    SIGNAL_COUNT
};
static guint signals[SIGNAL_COUNT];

DrtTimelineLayout drt_timeline_view_get_layout(DrtTimelineView *self)
{
    DrtTimelineLayout layout =
        drt_timeline_layout(self->scene, self->range, gtk_widget_get_width(GTK_WIDGET(self)),
                            gtk_widget_get_height(GTK_WIDGET(self)),
                            drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self))->line_height,
                            (int)gtk_adjustment_get_value(self->adjustment));
    layout.figures = self->figures;
    return layout;
}

static void configure_adjustment(DrtTimelineView *self)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    int page = MAX(layout.height - layout.tracks_y, 0);
    int upper = MAX(drt_timeline_layout_content_height(&layout), page);
    gtk_adjustment_configure(self->adjustment, layout.scroll_y, 0, upper, layout.lane_height, page,
                             page);
}

void drt_timeline_view_set_scene(DrtTimelineView *self, DrtScene *scene)
{
    drt_scene_ref(scene);
    drt_scene_unref(self->scene);
    self->scene = scene;
    configure_adjustment(self);
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

void drt_timeline_view_set_figures(DrtTimelineView *self, GHashTable *figures)
{
    g_hash_table_ref(figures);
    g_clear_pointer(&self->figures, g_hash_table_unref);
    self->figures = figures;
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

void drt_timeline_view_set_bounds(DrtTimelineView *self, DrtTimeRange bounds)
{
    self->bounds = bounds;
}

void drt_timeline_view_set_range(DrtTimelineView *self, DrtTimeRange range)
{
    self->range = drt_time_range_clamp(range, self->bounds);
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

DrtTimeRange drt_timeline_view_get_range(DrtTimelineView *self)
{
    return self->range;
}

void drt_timeline_view_set_selection(DrtTimelineView *self, const DrtTimelinePlace *place,
                                     DrtTimeRange frames)
{
    self->has_selection = place != NULL;
    if (place)
        self->selected = *place;
    self->selected_frames = frames;
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
}

void drt_timeline_view_scroll_to_selection(DrtTimelineView *self)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    cairo_rectangle_int_t box;
    if (self->has_selection && drt_timeline_layout_locate(&layout, &self->selected, &box)) {
        int y = box.y - layout.tracks_y + layout.scroll_y;
        gtk_adjustment_clamp_page(self->adjustment, y - DRAG_THRESHOLD,
                                  y + box.height + DRAG_THRESHOLD);
    }
}

static void move_to(DrtTimelineView *self, DrtTimeRange range)
{
    drt_timeline_view_set_range(self, range);
    g_signal_emit(self, signals[MOVED], 0);
}

void drt_timeline_view_zoom(DrtTimelineView *self, double factor)
{
    DrtAxis axis = drt_timeline_view_get_layout(self).axis;
    double anchor = self->has_pointer ? (self->pointer_x - axis.x) / axis.width : 0.5;
    move_to(self, drt_time_range_zoom(self->range, factor, CLAMP(anchor, 0, 1)));
}

void drt_timeline_view_pan(DrtTimelineView *self, double widths)
{
    int64_t shift_ns = llround((double)(self->range.end_ns - self->range.start_ns) * widths);
    move_to(self, (DrtTimeRange){self->range.start_ns + shift_ns, self->range.end_ns + shift_ns});
}

void drt_timeline_view_scroll(DrtTimelineView *self, double lanes)
{
    GtkAdjustment *adjustment = self->adjustment;
    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_value(adjustment) +
                                             lanes * gtk_adjustment_get_step_increment(adjustment));
}

static gboolean on_scroll(DrtTimelineView *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    GdkModifierType state =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller));
    if (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE) {
        dx /= PIXELS_PER_NOTCH;
        dy /= PIXELS_PER_NOTCH;
    }
    if (fabs(dx) > fabs(dy))
        drt_timeline_view_pan(self, dx * PAN_PER_NOTCH);
    else if (state & GDK_SHIFT_MASK)
        drt_timeline_view_pan(self, dy * PAN_PER_NOTCH);
    else if (self->has_pointer && self->pointer_x < drt_timeline_view_get_layout(self).axis.x)
        drt_timeline_view_scroll(self, dy * 2);
    else
        drt_timeline_view_zoom(self, pow(ZOOM_PER_NOTCH, dy));
    return TRUE;
}

static void on_pinch_begin(DrtTimelineView *self)
{
    self->pinch_scale = 1;
}

static void on_pinch(DrtTimelineView *self, double scale)
{
    if (scale <= 0)
        return;
    drt_timeline_view_zoom(self, self->pinch_scale / scale);
    self->pinch_scale = scale;
}

static void on_drag_begin(DrtTimelineView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->dragging = FALSE;
    self->dragged_x = 0;
    self->dragged_y = 0;
}

static void on_drag_update(DrtTimelineView *self, double x, double y)
{
    if (!self->dragging && hypot(x, y) < DRAG_THRESHOLD)
        return;
    if (!self->dragging)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "grabbing");
    self->dragging = TRUE;

    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    drt_timeline_view_pan(self, (self->dragged_x - x) / layout.axis.width);
    drt_timeline_view_scroll(self, (self->dragged_y - y) / layout.lane_height);
    self->dragged_x = x;
    self->dragged_y = y;
}

static void on_drag_end(DrtTimelineView *self)
{
    gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
}

static void on_released(DrtTimelineView *self, int presses, double x, double y)
{
    self->has_cursor = FALSE;
    if (self->dragging)
        return;
    /* A handler may bring another scene, and the hit points into this one. */
    g_autoptr(DrtScene) scene = drt_scene_ref(self->scene);
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    layout.scene = scene;
    DrtHit hit;
    gboolean found = drt_timeline_layout_pick(&layout, x, y, &hit);
    g_signal_emit(self, signals[PICKED], 0, found ? &hit : NULL);
    if (found && presses == 2)
        g_signal_emit(self, signals[ACTIVATED], 0, &hit);
}

static gboolean on_key_pressed(DrtTimelineView *self, guint keyval, guint keycode,
                               GdkModifierType modifiers)
{
    const gboolean is_along = keyval == GDK_KEY_h || keyval == GDK_KEY_l;
    if (modifiers & gtk_accelerator_get_default_mod_mask() ||
        (!is_along && keyval != GDK_KEY_j && keyval != GDK_KEY_k))
        return FALSE;
    g_autoptr(DrtScene) scene = drt_scene_ref(self->scene);
    DrtTimelinePlace from = self->has_cursor ? self->cursor : self->selected;
    if ((!self->has_cursor && !self->has_selection) || from.time.end_ns < self->range.start_ns ||
        from.time.start_ns > self->range.end_ns)
        from = (DrtTimelinePlace){DRT_FRAMES_TRACK, .time = self->range};
    DrtHit hit;
    if (!(is_along ? drt_scene_walk_along : drt_scene_walk_across)(
            scene, &from, keyval == GDK_KEY_h || keyval == GDK_KEY_k ? -1 : 1, &hit))
        return TRUE;
    self->cursor = self->selected = hit.place;
    self->has_cursor = self->has_selection = TRUE;
    drt_timeline_view_scroll_to_selection(self);
    const int64_t half_ns = (self->range.end_ns - self->range.start_ns) / 2;
    const DrtTimeRange time = hit.place.time;
    g_signal_emit(self, signals[PICKED], 0, &hit);
    g_autofree char *words = g_strjoin(" ", hit.span->label ?: "", hit.span->detail, NULL);
    drt_painted_widget_describe(self, words);
    if (time.end_ns <= self->range.start_ns || time.start_ns >= self->range.end_ns)
        move_to(self, (DrtTimeRange){time.start_ns - half_ns, time.start_ns + half_ns});
    return TRUE;
}

static void describe_graphs(DrtTimelineView *self)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; self->figures && i < self->scene->tracks->len; i++) {
        const DrtSceneTrack *track = self->scene->tracks->pdata[i];
        const char *figures =
            track->graph ? g_hash_table_lookup(self->figures, track->graph->id) : NULL;
        if (figures)
            g_string_append_printf(text, "%s: %s\n", track->name, figures);
    }
    if (text->len)
        drt_painted_widget_describe(self, text->str);
}

static void on_focus_left(DrtTimelineView *self)
{
    self->has_cursor = FALSE;
}

static void on_motion(DrtTimelineView *self, double x, double y)
{
    if (self->has_pointer && x == self->pointer_x && y == self->pointer_y)
        return;
    self->has_pointer = TRUE;
    self->pointer_x = x;
    self->pointer_y = y;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(DrtTimelineView *self)
{
    self->has_pointer = FALSE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void drt_timeline_view_paint(DrtPaintedWidget *widget, DrtPainter *painter, cairo_t *cr)
{
    DrtTimelineView *self = DRT_TIMELINE_VIEW(widget);
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    drt_paint_timeline(painter, cr, &layout, self->selected_frames);
}

static void mark_place(GtkSnapshot *snapshot, const DrtTimelineLayout *layout,
                       const DrtTimelinePlace *place, DrtColor color, gboolean outlined)
{
    cairo_rectangle_int_t box;
    if (!drt_timeline_layout_locate(layout, place, &box))
        return;
    int top = place->track == DRT_FRAMES_TRACK ? 0 : layout->tracks_y;
    gtk_snapshot_push_clip(snapshot, &GRAPHENE_RECT_INIT(layout->axis.x, top, layout->axis.width,
                                                         MAX(layout->height - top, 0)));
    if (outlined) {
        int outer_width = box.width + 2;
        drt_snapshot_fill(snapshot, color, 1, box.x - 1, box.y - 1, outer_width, 2);
        drt_snapshot_fill(snapshot, color, 1, box.x - 1, box.y + box.height - 1, outer_width, 2);
        drt_snapshot_fill(snapshot, color, 1, box.x - 2, box.y - 1, 2, box.height + 2);
        drt_snapshot_fill(snapshot, color, 1, box.x + box.width - 1, box.y - 1, 2, box.height + 2);
    } else {
        drt_snapshot_fill(snapshot, color, 0.12, box.x, box.y, box.width, box.height);
    }
    gtk_snapshot_pop(snapshot);
}

static void show_readings(DrtTimelineView *self, GtkSnapshot *snapshot,
                          const DrtTimelineLayout *layout)
{
    const GPtrArray *tracks = layout->scene->tracks;
    /* Graphs come first. */
    if (tracks->len == 0 || !((DrtSceneTrack *)tracks->pdata[0])->graph ||
        self->pointer_x < layout->axis.x || layout->height <= layout->tracks_y)
        return;
    cairo_t *cr = gtk_snapshot_append_cairo(
        snapshot, &GRAPHENE_RECT_INIT(0, layout->tracks_y, layout->axis.x + layout->axis.width,
                                      layout->height - layout->tracks_y));
    drt_paint_graph_readings(drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self)), cr, layout,
                             (int)self->pointer_x);
    cairo_destroy(cr);
}

static void drt_timeline_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtTimelineView *self = DRT_TIMELINE_VIEW(widget);
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self);
    DrtColor color = drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(self))->palette.foreground;
    DrtHit hit;

    GTK_WIDGET_CLASS(drt_timeline_view_parent_class)->snapshot(widget, snapshot);
    if (self->has_pointer &&
        drt_timeline_layout_pick(&layout, self->pointer_x, self->pointer_y, &hit) && !hit.is_gap)
        mark_place(snapshot, &layout, &hit.place, color, FALSE);
    if (self->has_selection)
        mark_place(snapshot, &layout, &self->selected, color, TRUE);
    if (self->has_pointer)
        show_readings(self, snapshot, &layout);
}

static void drt_timeline_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    DrtTimelineView *self = DRT_TIMELINE_VIEW(widget);
    configure_adjustment(self);
    if (width != self->allocated_width) {
        self->allocated_width = width;
        g_signal_emit(self, signals[RESIZED], 0);
    }
    g_signal_emit(self, signals[SCROLLED], 0);
}

static void on_scrolled(DrtTimelineView *self)
{
    drt_painted_widget_invalidate(DRT_PAINTED_WIDGET(self));
    g_signal_emit(self, signals[SCROLLED], 0);
}

static void set_adjustment(DrtTimelineView *self, GtkAdjustment *adjustment)
{
    if (self->adjustment) {
        g_signal_handlers_disconnect_by_data(self->adjustment, self);
        g_object_unref(self->adjustment);
    }
    self->adjustment = g_object_ref_sink(adjustment ?: gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->adjustment, "value-changed", G_CALLBACK(on_scrolled), self,
                            G_CONNECT_SWAPPED);
}

/* Time is no adjustment: a double cannot hold it. Only the vertical one is kept. */
static void drt_timeline_view_set_property(GObject *object, guint id, const GValue *value,
                                           GParamSpec *spec)
{
    if (id == PROP_VADJUSTMENT)
        set_adjustment(DRT_TIMELINE_VIEW(object), g_value_get_object(value));
}

static void drt_timeline_view_get_property(GObject *object, guint id, GValue *value,
                                           GParamSpec *spec)
{
    if (id == PROP_VADJUSTMENT)
        g_value_set_object(value, DRT_TIMELINE_VIEW(object)->adjustment);
    else
        g_param_value_set_default(spec, value);
}

static void drt_timeline_view_finalize(GObject *object)
{
    DrtTimelineView *self = DRT_TIMELINE_VIEW(object);
    drt_scene_unref(self->scene);
    g_clear_pointer(&self->figures, g_hash_table_unref);
    g_object_unref(self->adjustment);
    G_OBJECT_CLASS(drt_timeline_view_parent_class)->finalize(object);
}

static guint add_signal(const char *name, guint pointers)
{
    return g_signal_new(name, DRT_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                        G_TYPE_NONE, pointers, G_TYPE_POINTER);
}

static void drt_timeline_view_class_init(DrtTimelineViewClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    object_class->set_property = drt_timeline_view_set_property;
    object_class->get_property = drt_timeline_view_get_property;
    object_class->finalize = drt_timeline_view_finalize;
    widget_class->snapshot = drt_timeline_view_snapshot;
    widget_class->size_allocate = drt_timeline_view_size_allocate;
    DRT_PAINTED_WIDGET_CLASS(klass)->paint = drt_timeline_view_paint;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);

    g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
    g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
    g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
    signals[MOVED] = add_signal("moved", 0);
    signals[RESIZED] = add_signal("resized", 0);
    signals[SCROLLED] = add_signal("scrolled", 0);
    signals[PICKED] = add_signal("picked", 1);
    signals[ACTIVATED] = add_signal("activated", 1);
}

static void drt_timeline_view_init(DrtTimelineView *self)
{
    gpointer scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    gpointer motion = gtk_event_controller_motion_new();
    gpointer pinch = gtk_gesture_zoom_new();
    gpointer drag = gtk_gesture_drag_new();
    gpointer click = gtk_gesture_click_new();
    const struct {
        gpointer controller;
        const char *signal;
        GCallback handler;
    } handlers[] = {
        {scroll, "scroll", G_CALLBACK(on_scroll)},
        {motion, "enter", G_CALLBACK(on_motion)},
        {motion, "motion", G_CALLBACK(on_motion)},
        {motion, "leave", G_CALLBACK(on_leave)},
        {pinch, "begin", G_CALLBACK(on_pinch_begin)},
        {pinch, "scale-changed", G_CALLBACK(on_pinch)},
        {drag, "drag-begin", G_CALLBACK(on_drag_begin)},
        {drag, "drag-update", G_CALLBACK(on_drag_update)},
        {drag, "drag-end", G_CALLBACK(on_drag_end)},
        {click, "released", G_CALLBACK(on_released)},
        {gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key_pressed)},
        {gtk_event_controller_focus_new(), "leave", G_CALLBACK(on_focus_left)},
        {gtk_event_controller_focus_new(), "enter", G_CALLBACK(describe_graphs)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        g_signal_connect_swapped(handlers[i].controller, handlers[i].signal, handlers[i].handler,
                                 self);
        if (!gtk_event_controller_get_widget(handlers[i].controller))
            gtk_widget_add_controller(GTK_WIDGET(self), handlers[i].controller);
    }
    self->scene = drt_scene_new();
    self->range = (DrtTimeRange){0, DRT_AXIS_MIN_SPAN_NS};
    set_adjustment(self, NULL);
}
