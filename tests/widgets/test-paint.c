#include "tests/widgets/desktop.h"
#include "widgets/paint/strip-paint.h"
#include "widgets/paint/timeline-paint.h"

#include <math.h>

#define WIDTH 1000
#define HEIGHT 300
#define YEAR_NS INT64_C(31536000000000000)

typedef struct {
    DrtPainter *painter;
    cairo_surface_t *image;
    cairo_t *cr;
} Easel;

static void set_up(Easel *easel, gconstpointer data)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    easel->painter = drt_painter_new(context, drt_palette_new(FALSE));
    g_object_unref(context);
    easel->image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    easel->cr = cairo_create(easel->image);
}

static void tear_down(Easel *easel, gconstpointer data)
{
    g_assert_cmpint(cairo_status(easel->cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy(easel->cr);
    cairo_surface_destroy(easel->image);
    drt_painter_free(easel->painter);
}

static gboolean has_color(const Easel *easel, int x, int y, DrtColor color)
{
    guint32 pixel = get_pixel(easel->image, x, y);
    return fabs((pixel >> 16 & 0xff) - color.red * 255) < 1.5 &&
           fabs((pixel >> 8 & 0xff) - color.green * 255) < 1.5 &&
           fabs((pixel & 0xff) - color.blue * 255) < 1.5;
}

static void test_axis(void)
{
    const DrtAxis axis = {{YEAR_NS, YEAR_NS + 1000}, 100, 1000};
    g_assert_cmpfloat(drt_axis_to_x(&axis, YEAR_NS + 1), ==, 101);
    g_assert_cmpint(drt_axis_to_time(&axis, 601), ==, YEAR_NS + 501);
    g_assert_cmpfloat(drt_axis_to_x(&axis, INT64_MIN), >, 0);
    g_assert_cmpfloat(drt_axis_to_x(&axis, INT64_MAX), <, 1200);

    DrtTimeRange zoomed = drt_time_range_zoom(axis.range, 0.5, 0.2);
    g_assert_cmpint(zoomed.start_ns, ==, YEAR_NS + 100);
    g_assert_cmpint(zoomed.end_ns, ==, YEAR_NS + 600);
    zoomed = drt_time_range_zoom(axis.range, 0, 0);
    g_assert_cmpint(zoomed.end_ns - zoomed.start_ns, ==, DRT_AXIS_MIN_SPAN_NS);

    DrtTimeRange clamped =
        drt_time_range_clamp((DrtTimeRange){-9000, 90000}, (DrtTimeRange){0, 1000});
    g_assert_cmpint(clamped.start_ns, ==, -50);
    g_assert_cmpint(clamped.end_ns, ==, 1050);
}

static void test_ticks(void)
{
    static const struct {
        int64_t time_ns;
        int64_t step_ns;
        const char *text;
    } ticks[] = {
        {500, 100, "500 ns"},
        {1250000, 50000, "1.25 ms"},
        {3000000000, 1000000000, "3 s"},
        {12345678900, 100, "12.3456789 s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ticks); i++) {
        char text[32];
        drt_axis_format(ticks[i].time_ns, ticks[i].step_ns, ticks[i].time_ns, text, sizeof text);
        g_assert_cmpstr(text, ==, ticks[i].text);
    }
    g_assert_cmpint(drt_axis_round_step(0), ==, 1);
    g_assert_cmpint(drt_axis_round_step(11), ==, 20);
    g_assert_cmpint(drt_axis_round_step(201), ==, 500);
    g_assert_cmpint(drt_axis_round_step(501), ==, 1000);
}

static void test_text_is_not_markup(Easel *easel, gconstpointer data)
{
    g_assert_cmpint(drt_painter_measure(easel->painter, "<b>i</b>"), >,
                    4 * drt_painter_measure(easel->painter, "i"));
    g_assert_cmpint(drt_painter_text(easel->painter, easel->cr, "a long <name &", 1, 0, 20, 30), ==,
                    30);
    for (int y = 0; y < 40; y++)
        g_assert_cmphex(get_pixel(easel->image, 31, y), ==, 0);
}

static DrtTimelineLayout paint_timeline(const Easel *easel, const DrtScene *scene, int64_t end_ns)
{
    DrtTimelineLayout layout = drt_timeline_layout(scene, (DrtTimeRange){0, end_ns}, WIDTH, HEIGHT,
                                                   easel->painter->line_height, 0);
    drt_paint_timeline(easel->painter, easel->cr, &layout, (DrtTimeRange){0});
    return layout;
}

static void test_spike_among_small_spans(Easel *easel, gconstpointer data)
{
    g_autoptr(DrtScene) scene = drt_scene_new();
    GArray *lane = drt_scene_track_get_lane(drt_scene_add_track(scene, 7, "Queue", NULL), 1);
    DrtTimelinePlace spike = {7, 1};
    int64_t time_ns = 0;
    for (guint i = 0; i < 200000; i++) {
        gboolean is_spike = i == 123456;
        DrtSpan span = {{time_ns, time_ns + (is_spike ? 1500 : 1)},
                        .id = i,
                        .count = 1,
                        .hue = is_spike ? 2 : 1};
        g_array_append_val(lane, span);
        time_ns = span.time.end_ns;
        if (is_spike)
            spike.time = span.time;
    }
    DrtTimelineLayout layout = paint_timeline(easel, scene, time_ns);

    cairo_rectangle_int_t box;
    DrtHit hit;
    const DrtPalette *palette = &easel->painter->palette;
    g_assert_true(drt_timeline_layout_locate(&layout, &spike, &box));
    int x = box.x + box.width / 2;
    int y = box.y + box.height / 2;
    g_assert_true(has_color(easel, x, y, drt_palette_fill(palette, 2, DRT_TONE_FAINT)));
    g_assert_true(has_color(easel, x + 40, y, drt_palette_fill(palette, 1, DRT_TONE_FAINT)));
    g_assert_true(drt_timeline_layout_pick(&layout, x, y, &hit));
    g_assert_cmpuint(hit.span->id, ==, 123456);
    g_assert_false(drt_timeline_layout_pick(&layout, x, y - layout.lane_height, &hit));
}

static void test_gaps_and_arrows(Easel *easel, gconstpointer data)
{
    g_autoptr(DrtScene) scene = drt_scene_new();
    DrtSceneTrack *first = drt_scene_add_track(scene, 1, "Graphics", NULL);
    drt_scene_track_get_lane(first, 0);
    drt_scene_track_get_lane(drt_scene_add_track(scene, 2, "Compute", NULL), 0);
    g_array_append_val(first->gaps, ((DrtSpan){{800, 900}, "Dropped", .id = 42, .count = 1}));
    g_array_append_val(scene->arrows, ((DrtArrow){100, 400, 1, 2}));
    DrtTimelineLayout layout = paint_timeline(easel, scene, 1000);

    cairo_rectangle_int_t head;
    g_assert_true(
        drt_timeline_layout_locate(&layout, &(DrtTimelinePlace){2, 0, {400, 400}}, &head));
    g_assert_cmphex(get_pixel(easel->image, head.x - 4, head.y + head.height / 2), !=, 0);
    g_assert_cmphex(get_pixel(easel->image, head.x + 4, head.y + head.height / 2), ==, 0);

    DrtHit hit;
    int x = (int)drt_axis_to_x(&layout.axis, 890);
    g_assert_true(drt_timeline_layout_pick(&layout, x, layout.tracks_y + 10, &hit));
    g_assert_true(hit.is_gap);
    g_assert_cmpuint(hit.span->id, ==, 42);
    g_assert_cmphex(get_pixel(easel->image, x, layout.tracks_y + 10), !=, 0);
}

static void test_work_in_flight(Easel *easel, gconstpointer data)
{
    g_autoptr(DrtScene) scene = drt_scene_new();
    GArray *lane = drt_scene_track_get_lane(drt_scene_add_track(scene, 1, "Queue", NULL), 0);
    for (int64_t end_ns = 100; end_ns <= 500; end_ns += 100)
        g_array_append_val(
            lane, ((DrtSpan){{end_ns + 100, end_ns + 190}, .count = 1, .frame_end_ns = end_ns}));
    DrtTimelineLayout layout = drt_timeline_layout(scene, (DrtTimeRange){0, 1000}, WIDTH, HEIGHT,
                                                   easel->painter->line_height, 0);
    drt_paint_timeline(easel->painter, easel->cr, &layout, (DrtTimeRange){200, 300});
    for (guint i = 0; i < lane->len; i++) {
        cairo_rectangle_int_t box;
        g_assert_true(drt_timeline_layout_locate(
            &layout, &(DrtTimelinePlace){1, 0, g_array_index(lane, DrtSpan, i).time}, &box));
        g_assert_cmpint(
            has_color(easel, box.x + 5, box.y + box.height - 1, easel->painter->palette.accent), ==,
            i == 2);
    }
}

static void test_strip_in_the_dark(Easel *easel, gconstpointer data)
{
    DrtStripColumn column = {{0, 1}, 16000000, 8000000};
    const DrtStrip strip = {&column, 1, WIDTH, HEIGHT};
    easel->painter->palette = drt_palette_new(TRUE);
    drt_paint_strip(easel->painter, easel->cr, &strip);
    cairo_rectangle_int_t box;
    g_assert_true(drt_strip_locate(&strip, column.frames, &box));
    const guint32 frame_green = get_pixel(easel->image, box.x, box.y + box.height / 3) & 0xff00;
    const guint32 gpu_green = get_pixel(easel->image, box.x, box.y + box.height - 2) & 0xff00;
    g_assert_cmphex(frame_green, >, gpu_green);
    g_assert_cmphex(gpu_green, >, 0x8000);
}

static void test_strip(Easel *easel, gconstpointer data)
{
    DrtStripColumn columns[100];
    for (uint32_t i = 0; i < G_N_ELEMENTS(columns); i++)
        columns[i] = (DrtStripColumn){{i * 10, 10}, 16000000, -1, i * 10};
    columns[0] = (DrtStripColumn){{0, 10}, -1, 5000000000, .is_startup = TRUE};
    columns[60].frame_ns = 2000000000;
    const DrtStrip strip = {columns, G_N_ELEMENTS(columns), WIDTH, HEIGHT};
    g_assert_cmpint(drt_strip_get_scale_ns(&strip), ==, 40000000);
    drt_paint_strip(easel->painter, easel->cr, &strip);

    const DrtPalette *palette = &easel->painter->palette;
    cairo_rectangle_int_t box;
    g_assert_true(drt_strip_locate(&strip, (DrtFrameRange){604, 1}, &box));
    g_assert_true(drt_strip_pick(&strip, box.x) == &columns[60]);
    g_assert_true(has_color(easel, box.x, box.y, palette->warning));
    g_assert_false(has_color(easel, box.x + box.width, box.y, palette->warning));

    g_assert_true(drt_strip_locate(&strip, (DrtFrameRange){0, 1}, &box));
    g_assert_true(has_color(easel, box.x, box.y + box.height - 1,
                            drt_palette_fill(palette, DRT_HUE_NONE, DRT_TONE_STRONG)));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/paint/axis", test_axis);
    g_test_add_func("/paint/ticks", test_ticks);
    g_test_add("/paint/text", Easel, NULL, set_up, test_text_is_not_markup, tear_down);
    g_test_add("/paint/spike", Easel, NULL, set_up, test_spike_among_small_spans, tear_down);
    g_test_add("/paint/gaps-and-arrows", Easel, NULL, set_up, test_gaps_and_arrows, tear_down);
    g_test_add("/paint/strip", Easel, NULL, set_up, test_strip, tear_down);
    g_test_add("/paint/strip-in-the-dark", Easel, NULL, set_up, test_strip_in_the_dark, tear_down);
    g_test_add("/paint/work-in-flight", Easel, NULL, set_up, test_work_in_flight, tear_down);
    return g_test_run();
}
