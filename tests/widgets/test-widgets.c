#include "tests/widgets/desktop.h"
#include "widgets/frame-strip.h"
#include "widgets/share-bar.h"
#include "widgets/timeline-view.h"

#include <math.h>

#define STRIP_FRAMES 100000
#define SPIKE_FRAME 54321

static GtkWindow *show(gpointer widget)
{
    GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 900,
                                     "default-height", 200, "child", widget, NULL);
    gtk_window_present(window);
    wait_for_redraw(widget);
    return window;
}

static guint fill_columns(DrtStripColumn *columns, guint capacity, gpointer data)
{
    for (guint i = 0; i < capacity; i++) {
        uint32_t first = i * STRIP_FRAMES / capacity;
        uint32_t end = (i + 1) * STRIP_FRAMES / capacity;
        gboolean has_spike = first <= SPIKE_FRAME && SPIKE_FRAME < end;
        columns[i] = (DrtStripColumn){
            {first, end - first}, has_spike ? 90 : 10, 5, has_spike ? SPIKE_FRAME : first};
    }
    return capacity;
}

static void on_frames_picked(DrtFrameRange *picked, guint first, guint count)
{
    *picked = (DrtFrameRange){first, count};
}

static void test_frame_strip(void)
{
    DrtFrameStrip *strip = g_object_new(DRT_TYPE_FRAME_STRIP, NULL);
    GtkWindow *window = show(strip);
    g_assert_null(drt_frame_strip_pick(strip, 100));

    DrtFrameRange picked = {0};
    g_signal_connect_swapped(strip, "frames-picked", G_CALLBACK(on_frames_picked), &picked);
    drt_frame_strip_set_source(strip, fill_columns, NULL);
    int x = 0;
    while (drt_frame_strip_pick(strip, x)->longest < SPIKE_FRAME)
        x++;
    input_at(strip, x, 50, "click 1");
    drt_test_wait_until(picked.count == 1);
    g_assert_cmpuint(picked.first, ==, SPIKE_FRAME);

    /* Leftwards, and out past the first frame. */
    DrtFrameRange origin = drt_frame_strip_pick(strip, 300)->frames;
    input_at(strip, 300, 50, "mousedown 1 mousemove 1 50 mouseup 1");
    drt_test_wait_until(picked.first == 0);
    g_assert_cmpuint(picked.count, ==, origin.first + origin.count);
    gtk_window_destroy(window);
}

static void on_hit(uint64_t *id, const DrtHit *hit)
{
    *id = hit ? hit->span->id : 0;
}

static int64_t get_time_at(DrtTimelineView *view, double x)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(view);
    return drt_axis_to_time(&layout.axis, x);
}

static DrtTimelineView *new_timeline(const DrtTimelinePlace *place)
{
    g_autoptr(DrtScene) scene = drt_scene_new();
    DrtSceneTrack *track = drt_scene_add_track(scene, place->track, "Queue", "GPU");
    DrtSpan span = {place->time, "Pass", .id = 9, .count = 1, .hue = 1};
    g_array_append_val(drt_scene_track_get_lane(track, place->lane), span);

    DrtTimelineView *view = g_object_new(DRT_TYPE_TIMELINE_VIEW, NULL);
    drt_timeline_view_set_scene(view, scene);
    drt_timeline_view_set_bounds(view, (DrtTimeRange){0, 9000000});
    drt_timeline_view_set_range(view, (DrtTimeRange){1000000, 2000000});
    return view;
}

static void test_timeline_moves(void)
{
    DrtTimelineView *view = new_timeline(&(DrtTimelinePlace){1, 0, {1200000, 1600000}});
    GtkWindow *window = show(view);

    int64_t anchor_ns = get_time_at(view, 700);
    input_at(view, 700, 100, "click 4");
    drt_test_wait_until(drt_timeline_view_get_range(view).start_ns != 1000000);
    DrtTimeRange range = drt_timeline_view_get_range(view);
    g_assert_cmpint(range.end_ns - range.start_ns, ==, 800000);
    g_assert_cmpint(ABS(get_time_at(view, 700) - anchor_ns), <=, 1);

    input_at(view, 700, 100, "mousedown 1 mousemove 400 100 mouseup 1");
    drt_test_wait_until(ABS(get_time_at(view, 400) - anchor_ns) <= 2);

    drt_timeline_view_pan(view, 1000);
    g_assert_cmpint(drt_timeline_view_get_range(view).start_ns, <, 9000000);
    gtk_window_destroy(window);
}

static void test_timeline_selects(void)
{
    const DrtTimelinePlace place = {1, 30, {1200000, 1600000}};
    DrtTimelineView *view = new_timeline(&place);
    GtkWindow *window = show(g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL));
    uint64_t picked = 0;
    uint64_t activated = 0;
    g_signal_connect_swapped(view, "picked", G_CALLBACK(on_hit), &picked);
    g_signal_connect_swapped(view, "activated", G_CALLBACK(on_hit), &activated);

    drt_timeline_view_set_selection(view, &place, (DrtTimeRange){0});
    drt_timeline_view_scroll_to_selection(view);
    DrtTimelineLayout layout = drt_timeline_view_get_layout(view);
    cairo_rectangle_int_t box;
    g_assert_true(drt_timeline_layout_locate(&layout, &place, &box));
    g_assert_cmpint(box.y + box.height, <=, layout.height);
    g_autoptr(cairo_surface_t) image = render_widget(view);
    g_assert_cmphex(get_pixel(image, box.x + box.width / 2, box.y), ==, 0xff1c1c20);

    input_at(view, box.x + 50, box.y + 5, "click --repeat 2 --delay 1 1");
    drt_test_wait_until(activated == 9);
    g_assert_cmpuint(picked, ==, 9);
    input_at(view, box.x - 50, box.y + 5, "click 1");
    drt_test_wait_until(picked == 0);
    gtk_window_destroy(window);
}

static void test_share_bar(void)
{
    GtkWidget *bar = drt_share_bar_new();
    gtk_widget_set_size_request(bar, -1, 8);
    GtkWindow *window = show(bar);

    drt_share_bar_set(DRT_SHARE_BAR(bar), 0.25, 1);
    g_autoptr(cairo_surface_t) quarter = render_widget(bar);
    const int edge = gtk_widget_get_width(bar) / 4;
    g_assert_cmphex(get_pixel(quarter, edge - 1, 4), ==, 0xff4086f1);
    g_assert_cmphex(get_pixel(quarter, edge, 4) >> 24, <, 0x20);
    g_assert_cmphex(get_pixel(quarter, edge, 4), !=, 0);

    drt_share_bar_set(DRT_SHARE_BAR(bar), NAN, 1);
    g_autoptr(cairo_surface_t) unmeasured = render_widget(bar);
    g_assert_cmphex(get_pixel(unmeasured, 0, 4), ==, 0);
    gtk_window_destroy(window);
}

int main(int argc, char **argv)
{
    desktop_init(&argc, &argv);
    g_object_set(gtk_settings_get_default(), "gtk-double-click-time", 60000, NULL);
    g_test_add_func("/widgets/frame-strip", test_frame_strip);
    g_test_add_func("/widgets/timeline/moves", test_timeline_moves);
    g_test_add_func("/widgets/timeline/selects", test_timeline_selects);
    g_test_add_func("/widgets/share-bar", test_share_bar);
    return g_test_run();
}
