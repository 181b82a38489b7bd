/* Graphs among a timeline's tracks: their scale, their picture, and what lies under the pointer. */
#include "tests/widgets/desktop.h"
#include "widgets/timeline-view.h"

#include <math.h>

#define COLUMNS 10000
#define SPIKE 2345

static void format_watts(double value, int unit, char *text, size_t size_bytes)
{
    *text = '\0';
    if (!isnan(value))
        g_snprintf(text, size_bytes, "%g W", value);
}

/* A column a microsecond: 10 with one spike of 95 up to the middle, a gap, and then 50. */
static DrtScene *create_scene(void)
{
    DrtScene *scene = drt_scene_new();
    DrtSceneTrack *track = drt_scene_add_track(scene, 7, "Power", NULL);
    DrtGraph graph = {"power",
                      "",
                      1,
                      6,
                      {0, COLUMNS * 1000LL},
                      g_new(DrtGraphColumn, COLUMNS),
                      COLUMNS,
                      .format = format_watts};
    for (int i = 0; i < COLUMNS; i++) {
        double value = i < 5000 ? 10 : i < 7000 ? NAN : 50;
        graph.columns[i] = (DrtGraphColumn){value, value, value};
    }
    graph.columns[SPIKE] = (DrtGraphColumn){10, 12, 95};
    track->graph = g_memdup2(&graph, sizeof graph);
    g_array_append_vals(track->gaps, &(DrtSpan){{5000000, 7000000}, .count = 1}, 1);
    g_array_append_vals(scene->frames, &(DrtSpan){graph.range, .id = 42, .count = 1}, 1);
    return scene;
}

static void assert_reading(const DrtGraph *graph, int64_t time_ns, const char *expected)
{
    g_autofree char *text = drt_graph_dup_reading(graph, time_ns);
    g_assert_cmpstr(text, ==, expected);
}

static void test_values(void)
{
    g_autoptr(DrtScene) scene = create_scene();
    DrtGraph *graph = ((DrtSceneTrack *)scene->tracks->pdata[0])->graph;
    assert_reading(graph, 500, "10 W");
    assert_reading(graph, SPIKE * 1000 + 500, "12 W (10 W – 95 W)");
    assert_reading(graph, 6000000, NULL);
    assert_reading(graph, -1, NULL);
    assert_reading(graph, INT64_MAX, NULL);

    g_assert_cmpfloat(drt_graph_get_scale(graph, graph->range).top, ==, 100);
    g_assert_cmpfloat(drt_graph_get_scale(graph, (DrtTimeRange){3000000, INT64_MAX}).top, ==, 50);
    g_assert_true(isnan(drt_graph_get_scale(graph, (DrtTimeRange){5000000, 7000000}).top));
    graph->columns[0] = (DrtGraphColumn){-7, NAN, INFINITY};
    graph->columns[1] = (DrtGraphColumn){0, 0, 0};
    DrtGraphScale scale = drt_graph_get_scale(graph, graph->range);
    g_assert_cmpfloat(scale.bottom, ==, -8);
    g_assert_cmpfloat(scale.top, ==, 100);
    g_assert_cmpfloat(drt_graph_get_scale(graph, (DrtTimeRange){1000, 2000}).top, ==, 1);
}

/* How many pixels of a column have the graph's blue in them. */
static int measure_height(cairo_surface_t *image, const DrtTimelineLayout *layout, int64_t time_ns)
{
    int count = 0;
    for (int y = layout->tracks_y + layout->lane_height; y < layout->height; y++) {
        guint32 pixel = get_pixel(image, (int)drt_axis_to_x(&layout->axis, time_ns), y);
        count += (pixel & 0xff) > (pixel >> 16 & 0xff) + 15;
    }
    return count;
}

static gboolean looks_like(DrtTimelineView *view, cairo_surface_t *before, int x, int y)
{
    g_autoptr(cairo_surface_t) now = render_widget(view);
    return get_pixel(now, x, y) == get_pixel(before, x, y);
}

static void test_picture(void)
{
    g_autoptr(DrtScene) scene = create_scene();
    DrtTimelineView *view = g_object_new(DRT_TYPE_TIMELINE_VIEW, NULL);
    GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 800,
                                     "default-height", 220, "child", view, NULL);
    drt_timeline_view_set_bounds(view, (DrtTimeRange){0, COLUMNS * 1000LL});
    drt_timeline_view_set_range(view, (DrtTimeRange){0, COLUMNS * 1000LL});
    drt_timeline_view_set_scene(view, scene);
    gtk_window_present(window);
    g_autoptr(cairo_surface_t) image = render_widget(view);
    DrtTimelineLayout layout = drt_timeline_view_get_layout(view);

    int half = measure_height(image, &layout, 9000000);
    g_assert_cmpint(half, >, 2 * layout.lane_height);
    g_assert_cmpfloat_with_epsilon(measure_height(image, &layout, 1000000), half / 5.0, 3);
    g_assert_cmpfloat_with_epsilon(measure_height(image, &layout, SPIKE * 1000 + 500), half * 1.9,
                                   4);
    g_assert_cmpint(measure_height(image, &layout, 6000000), ==, 0);

    DrtHit hit;
    int y = layout.tracks_y + 2 * layout.lane_height;
    int x = (int)drt_axis_to_x(&layout.axis, 1000000);
    g_assert_true(drt_timeline_layout_pick(&layout, drt_axis_to_x(&layout.axis, 6000000), y, &hit));
    g_assert_true(hit.is_gap);
    g_assert_true(drt_timeline_layout_pick(&layout, x, y, &hit));
    g_assert_cmpuint(hit.span->id, ==, 42);

    input_at(view, x, y, "sleep 0");
    drt_test_wait_until(!looks_like(view, image, x + 12, layout.tracks_y + layout.lane_height + 5));
    gtk_window_destroy(window);
}

int main(int argc, char **argv)
{
    desktop_init(&argc, &argv);
    g_test_add_func("/graph/values", test_values);
    g_test_add_func("/graph/picture", test_picture);
    return g_test_run();
}
