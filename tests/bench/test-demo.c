/* The demo, as a user runs it. */
#include "tests/support/support.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <xcb/xcb.h>

#define VALIDATION                                                                                 \
    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",                                              \
        "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",            \
        "VK_LOADER_DEBUG=layer"
#define SMALL "--size=160x90", "--draws=300"
#define XVFB_ESCAPE_KEY 9

static char *demo;

/* The layer was there, and the demo's one line is all that was printed. */
static void assert_clean(const DrtTestRun *run, const char *summary)
{
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->err, "Insert instance layer \"VK_LAYER_KHRONOS_validation\"");
    drt_test_assert_contains(run->out, summary);
    g_assert_cmpstr(strchr(run->out, '\n'), ==, "\n");
}

static GBytes *render(const char *load)
{
    g_autofree char *path = drt_test_dup_temp_path("picture.ppm");
    g_autoptr(DrtTestRun) run = drt_test_run(
        DRT_STRV(demo, SMALL, "--frames=3", "--save", path, load), DRT_STRV(VALIDATION));
    assert_clean(run, "Frames: 3 of 300 draws");
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_headless(void)
{
    static const char header[] = "P6\n160 90\n255\n";
    g_autoptr(GBytes) picture = render("--load=1");
    gsize size_bytes;
    const guint8 *data = g_bytes_get_data(picture, &size_bytes);
    g_assert_cmpuint(size_bytes, ==, strlen(header) + 160 * 90 * 3);
    g_assert_cmpmem(data, strlen(header), header, strlen(header));

    guint roofs = 0, trees = 0, blues = 0, black = 0;
    for (const guint8 *rgb = data + strlen(header); rgb < data + size_bytes; rgb += 3) {
        roofs += rgb[0] > rgb[1] + 60;
        trees += rgb[1] > rgb[0] + 10 && rgb[1] > rgb[2] + 30;
        blues += rgb[2] > rgb[0] + 10;
        black += rgb[0] + rgb[1] + rgb[2] == 0;
    }
    g_assert_cmpuint(roofs, >, 100);
    g_assert_cmpuint(trees, >, 100);
    g_assert_cmpuint(blues, >, 1000);
    g_assert_cmpuint(black, ==, 0);

    g_autoptr(GBytes) again = render("--load=1");
    g_autoptr(GBytes) finer = render("--load=3");
    g_assert_true(g_bytes_equal(picture, again));
    g_assert_false(g_bytes_equal(picture, finer));
}

static void test_no_display(void)
{
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV(demo, SMALL, "--frames=2"), DRT_STRV(VALIDATION, "DISPLAY"));
    assert_clean(run, "Frames: 2 of 300 draws");
    drt_test_assert_contains(run->err, "runs without a window");
}

static void test_windowed(void)
{
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV(demo, SMALL, "--frames=5"), DRT_STRV(VALIDATION));
    assert_clean(run, "Frames: 5 of 300 draws");
    g_assert_null(strstr(run->err, "without a window"));
}

static xcb_window_t find_window(xcb_connection_t *connection, xcb_window_t root)
{
    g_autofree xcb_query_tree_reply_t *tree =
        xcb_query_tree_reply(connection, xcb_query_tree(connection, root), NULL);
    return tree->children_len ? xcb_query_tree_children(tree)[0] : XCB_WINDOW_NONE;
}

static bool is_painted(xcb_connection_t *connection, xcb_window_t window, int x, int y)
{
    g_autofree xcb_get_image_reply_t *image = xcb_get_image_reply(
        connection,
        xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window, x, y, 1, 1, 0xffffff), NULL);
    return image && memcmp(xcb_get_image_data(image), "\0\0\0", 3) != 0;
}

static xcb_atom_t get_atom(xcb_connection_t *connection, const char *name)
{
    g_autofree xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        connection, xcb_intern_atom(connection, true, strlen(name), name), NULL);
    return reply->atom;
}

static void test_resize_and_end(gconstpointer how)
{
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    g_assert_false(xcb_connection_has_error(connection));
    xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root, window;
    drt_test_wait_until(!find_window(connection, root));

    g_autoptr(DrtTestRun) run = drt_test_start(DRT_STRV(demo, SMALL), DRT_STRV(VALIDATION));
    drt_test_wait_until((window = find_window(connection, root)));
    drt_test_wait_until(is_painted(connection, window, 159, 89));
    xcb_configure_window(connection, window, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         (uint32_t[]){241, 133});
    drt_test_wait_until(is_painted(connection, window, 240, 132));

    xcb_client_message_event_t close = {
        .response_type = XCB_CLIENT_MESSAGE,
        .format = 32,
        .window = window,
        .type = get_atom(connection, "WM_PROTOCOLS"),
        .data.data32 = {get_atom(connection, "WM_DELETE_WINDOW")},
    };
    xcb_key_press_event_t escape = {.response_type = XCB_KEY_PRESS, .detail = XVFB_ESCAPE_KEY};
    if (g_str_equal(how, "signal"))
        g_subprocess_send_signal(run->process, SIGTERM);
    else
        xcb_send_event(connection, false, window, XCB_EVENT_MASK_NO_EVENT,
                       g_str_equal(how, "close") ? (char *)&close : (char *)&escape);
    xcb_flush(connection);
    drt_test_finish(run);
    assert_clean(run, "of 300 draws");
    xcb_disconnect(connection);
}

static void test_draw_count(void)
{
    /* The least, and one for each remainder in sharing the draws among the passes. */
    static const int counts[] = {100, 701, 702};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree char *session = drt_test_dup_temp_path("demo.drawtime");
        g_autofree char *draws = g_strdup_printf("--draws=%d", counts[i]);
        g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
            DRT_STRV("record", "-o", session, "--force", "--mode", "drawcall", "--", demo,
                     "--headless", "--size=160x90", "--frames=3", draws),
            NULL);
        drt_test_assert_status(run, 0);
        g_autoptr(JsonObject) report = drt_test_report(session, NULL);
        g_assert_cmpint(json_object_get_int_member(report, "frames"), ==, 3);
        g_assert_cmpint(json_object_get_int_member(report, "draws"), ==, 3 * counts[i]);
        g_assert_cmpint(json_object_get_int_member(report, "dispatches"), ==, 3 * 2);
    }
}

static void test_bad_options(void)
{
    static const char *const cases[][2] = {
        {"--draws=99", "--draws must be from 100"}, {"--size=0x10", "--size must be like"},
        {"--size=640", "--size must be like"},      {"--load=nan", "--load must be from"},
        {"--frames=-1", "--frames must not"},       {"island", "only options"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(demo, cases[i][0]), NULL);
        drt_test_assert_status(run, 2);
        drt_test_assert_contains(run->err, cases[i][1]);
    }

    g_autofree char *path = drt_test_dup_temp_path("missing/picture.ppm");
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(demo, SMALL, "--save", path), NULL);
    drt_test_assert_status(run, 1);
    drt_test_assert_contains(run->err, "Cannot save the picture");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    drt_test_start_display();
    demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    g_test_add_func("/demo/headless", test_headless);
    g_test_add_func("/demo/no-display", test_no_display);
    g_test_add_func("/demo/windowed", test_windowed);
    g_test_add_data_func("/demo/resize-and-close", "close", test_resize_and_end);
    g_test_add_data_func("/demo/resize-and-escape", "escape", test_resize_and_end);
    g_test_add_data_func("/demo/resize-and-signal", "signal", test_resize_and_end);
    g_test_add_func("/demo/bad-options", test_bad_options);
    g_test_add_func("/demo/draw-count", test_draw_count);
    int status = g_test_run();
    g_free(demo);
    return status;
}
