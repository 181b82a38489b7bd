/* The overlay, judged by the pixels on a real X server. */
#include "tests/backends/presenting/showing.h"

#include "widgets/paint/palette.h"

#include <math.h>
#include <xcb/xcb.h>

#define WINDOW_WIDTH 400
#define WINDOW_HEIGHT 300
#define FRAME_HUE 1

/* Of a white window, on a scale of 0 to 255. */
typedef struct {
    bool is_white;
    int left; /* the box of all that is not white */
    int top;
    int width;
    int height;
    int panel;       /* the green of the panel's edge */
    int text;        /* the brightest green in its headline */
    int bar_pixels;  /* in the colour of the graph's bars */
    uint32_t digest; /* of all pixels */
} Sight;

/* The server keeps the low 24 bits of a pixel, so only two channels are whole in every format. */
typedef struct {
    int bits;
    bool is_red_low;
} Format;

static const Format bgra = {8}, a2rgb10 = {10}, a2bgr10 = {10, true};
static const Format *format = &bgra;

static int get_channel(uint32_t pixel, int number)
{
    return (int)(pixel >> (format->bits * (number + 1) - 8) & 0xff);
}

static bool is_near(int value, double fraction)
{
    return fabs(value - fraction * 255) <= 2.5;
}

static Sight judge(const uint32_t *pixels, int width, int height)
{
    const DrtPalette palette = drt_palette_new(FALSE); /* whose bars are light on any ground */
    const DrtColor bar = drt_palette_fill(&palette, FRAME_HUE, DRT_TONE_SOFT);
    Sight sight = {true, width, height};
    int right = -1;
    int bottom = -1;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const uint32_t pixel = pixels[y * width + x];
            sight.digest = sight.digest * 31 + pixel;
            if (get_channel(pixel, 1) == 255)
                continue;
            sight.is_white = false;
            sight.left = MIN(sight.left, x);
            sight.top = MIN(sight.top, y);
            right = MAX(right, x);
            bottom = y;
            sight.bar_pixels +=
                is_near(get_channel(pixel, 1), bar.green) &&
                is_near(get_channel(pixel, 0), format->is_red_low ? bar.red : bar.blue);
        }
    }
    sight.width = right + 1 - sight.left;
    sight.height = bottom + 1 - sight.top;
    if (sight.width < 100 || sight.height < 40)
        return sight;
    sight.panel = get_channel(pixels[(sight.top + 20) * width + sight.left + 4], 1);
    for (int y = 10; y < 30; y++) {
        for (int x = 10; x < 100; x++)
            sight.text =
                MAX(sight.text, get_channel(pixels[(sight.top + y) * width + sight.left + x], 1));
    }
    return sight;
}

static Sight look_at(int x, int width, int height)
{
    g_usleep(30 * G_TIME_SPAN_MILLISECOND); /* looking is dear */
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    g_autofree xcb_get_image_reply_t *image =
        xcb_get_image_reply(connection,
                            xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, screen->root,
                                          (int16_t)x, 0, width, height, UINT32_MAX),
                            NULL);
    xcb_disconnect(connection);
    return judge((const uint32_t *)xcb_get_image_data(image), width, height);
}

static Sight look(void)
{
    return look_at(0, WINDOW_WIDTH, WINDOW_HEIGHT);
}

/* The window is black until its first frame. */
static bool is_panel(Sight sight)
{
    return sight.left > 0 && sight.text > sight.panel + 60;
}

static Sight wait_for_graph(void)
{
    Sight sight;
    drt_test_wait_until(is_panel(sight = look()) && sight.bar_pixels > 50);
    return sight;
}

typedef struct {
    Scene scene;
    int panel;
    const Format *format;
} Case;

/* Mesa 22 shows nothing on a server of 30 bits. On one of 24 it takes those formats, though it does
 * not offer them, and puts their words on the screen as they are. */
static const Case cases[] = {
    {{"", .test_name = "plain"}, 46, &bgra},
    {{"--format=50", .test_name = "srgb"}, 37, &bgra},
    {{"--format=58", SCENE_NO_VALIDATION, .test_name = "10-bit"}, 46, &a2rgb10},
    {{"--regions", .test_name = "regions"}, 46, &bgra},
    {{"--exit", SCENE_NO_VALIDATION, .test_name = "exit"}, 46, &bgra},
    /* These are copied, and so opaque. */
    {{"--family=1", 0, {"DRT_FAULT_QUEUES=1"}, .test_name = "compute-queue"}, 16, &bgra},
    {{"--family=2", 0, {"DRT_FAULT_QUEUES=1"}, .test_name = "transfer-queue"}, 16, &bgra},
    {{"--family=1 --format=64",
      SCENE_NO_VALIDATION,
      {"DRT_FAULT_QUEUES=1"},
      .test_name = "compute-10-bit"},
     16,
     &a2bgr10},
};

static void assert_only_own_work(const Showing *showing)
{
    g_autoptr(JsonObject) report = drt_test_report(showing->path, NULL);
    g_assert_cmpint(json_object_get_int_member(report, "draws"), ==, 0);
    g_assert_cmpint(json_object_get_int_member(report, "transfers"), ==, 0);
    g_autoptr(DrtTestCsv) events = drt_test_export(showing->path, NULL);
    g_assert_cmpuint(drt_test_csv_count(events, "kind", "submit"), <=,
                     json_object_get_int_member(report, "frames") + 2);

    /* On a queue that cannot draw, the agent adds a usage to copy the overlay. */
    JsonObject *alive =
        json_object_get_object_member(json_object_get_object_member(report, "memory"), "alive");
    JsonArray *resources = json_object_get_array_member(alive, "largest");
    g_assert_cmpuint(json_array_get_length(resources), >, 0);
    for (guint i = 0; i < json_array_get_length(resources); i++)
        g_assert_cmpstr(
            json_object_get_string_member(json_array_get_object_element(resources, i), "usage"), ==,
            "COLOR_ATTACHMENT");
}

static void test_case(gconstpointer data)
{
    const Case *item = data;
    format = item->format;
    g_auto(Showing) showing = showing_start(&item->scene);
    showing_attach(&showing, true);
    const Sight sight = wait_for_graph();
    g_assert_cmpint(sight.left, ==, 8);
    g_assert_cmpint(sight.top, ==, 8);
    g_assert_cmpint(sight.width, ==, 268);
    g_assert_cmpint(abs(sight.panel - item->panel), <=, 2);
    g_assert_cmpint(sight.text, ==, 255);
    drt_test_wait_until(look().digest != sight.digest);
    showing_end(&showing);
    assert_only_own_work(&showing);
    format = &bgra;
}

/* Mesa takes any colour space, though it offers only one. White must be 203 nits, not 10,000. */
static void test_hdr10(void)
{
    g_auto(Showing) showing = showing_start(&(Scene){"--space=1000104008", SCENE_NO_VALIDATION});
    showing_attach(&showing, true);
    Sight sight;
    drt_test_wait_until(is_panel(sight = look()));
    g_assert_true(is_near(sight.text, 0.58));
    showing_end(&showing);
}

static void test_switching(void)
{
    g_auto(Showing) showing = showing_start(&(Scene){""});
    showing_attach(&showing, false);
    showing_wait_for_frames(&showing, 10);
    g_assert_true(look().is_white);
    drt_recorder_set_setting(showing.recorder, DRT_SETTING_OVERLAY, true);
    wait_for_graph();
    drt_recorder_set_setting(showing.recorder, DRT_SETTING_OVERLAY, false);
    drt_test_wait_until(look().is_white);
    drt_recorder_set_setting(showing.recorder, DRT_SETTING_OVERLAY, true);
    wait_for_graph();

    showing_detach(&showing);
    drt_test_wait_until(look().is_white);
    showing_attach(&showing, false);
    showing_wait_for_frames(&showing, 10);
    g_assert_true(look().is_white);
    showing_detach(&showing);
    showing_attach(&showing, true);
    wait_for_graph();
    showing_end(&showing);
}

static void test_resizing(void)
{
    g_auto(Showing) showing = showing_start(&(Scene){""});
    showing_attach(&showing, true);
    wait_for_graph();
    showing_resize(&showing, 240, 120);
    Sight sight;
    drt_test_wait_until(is_panel(sight = look_at(0, 240, 120)) && sight.width == 168);
    g_assert_cmpint(sight.height, <, 80);
    showing_resize(&showing, 6, 6);
    showing_wait_for_frames(&showing, 5);
    showing_resize(&showing, 100, 30);
    drt_test_wait_until(look_at(0, 100, 30).is_white);
    showing_resize(&showing, 1600, 1000);
    drt_test_wait_until(is_panel(sight = look()) && sight.left == 10 && sight.width == 335);
    showing_end(&showing);
}

static void test_windows(void)
{
    g_auto(Showing) showing = showing_start(&(Scene){"--windows=3"});
    showing_attach(&showing, true);
    wait_for_graph();
    drt_test_wait_until(is_panel(look_at(WINDOW_WIDTH, WINDOW_WIDTH, WINDOW_HEIGHT)));
    drt_test_wait_until(look_at(2 * WINDOW_WIDTH, 380, WINDOW_HEIGHT).is_white);
    showing_end(&showing);
}

static void test_profiler_hangs_and_dies(void)
{
    g_auto(Showing) showing = showing_start(&(Scene){"", SCENE_NO_VALIDATION});
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *pid = g_strdup_printf("%d", showing.run->pid);
    g_autofree char *path = drt_test_dup_temp_path("session");
    g_autoptr(DrtTestRun) profiler =
        drt_test_start(DRT_STRV(drawtime, "attach", pid, "--overlay", "-o", path), NULL);
    wait_for_graph();
    g_subprocess_send_signal(profiler->process, SIGSTOP);
    drt_test_wait_until(look().is_white);
    g_subprocess_send_signal(profiler->process, SIGCONT);
    wait_for_graph();
    g_subprocess_force_exit(profiler->process);
    drt_test_finish(profiler);
    drt_test_wait_until(look().is_white);
    showing_end(&showing);
}

int main(int argc, char **argv)
{
    showings_init(&argc, &argv);
    ADD_SCENES("overlay", cases, test_case);
    g_test_add_func("/overlay/hdr10", test_hdr10);
    g_test_add_func("/overlay/switching", test_switching);
    g_test_add_func("/overlay/resizing", test_resizing);
    g_test_add_func("/overlay/windows", test_windows);
    g_test_add_func("/overlay/profiler-hangs-and-dies", test_profiler_hangs_and_dies);
    return g_test_run();
}
