#include "tests/widgets/desktop.h"

#include <gio/gunixsocketaddress.h>
#include <math.h>

static gboolean is_listening(const char *path)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
    return connection != NULL;
}

/* xdotool drives it through weston-seat.c. Its kiosk shell puts the window at the origin. */
static void start_compositor(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *variable = g_strconcat("XDG_RUNTIME_DIR=", folder, NULL);
    g_autofree char *socket = g_build_filename(folder, "wayland", NULL);
    g_autofree char *seat = drt_test_dup_built_path("tests/widgets/libweston-seat.so");
    if (!g_file_test(seat, G_FILE_TEST_EXISTS))
        g_error("%s is missing: install weston and libweston-10-dev, then reconfigure", seat);
    static DrtTestRun *weston;
    weston = drt_test_start(DRT_STRV("weston", "--no-config", "--backend=headless-backend.so",
                                     "--shell=kiosk-shell.so", "--use-pixman", "--width=1280",
                                     "--height=820", "--socket=wayland", "--modules", seat),
                            DRT_STRV(variable));
    drt_test_wait_until(is_listening(socket) || !g_subprocess_get_identifier(weston->process));
    if (!is_listening(socket)) {
        drt_test_finish(weston);
        g_error("Weston did not start: %s", weston->err);
    }
    g_setenv("WAYLAND_DISPLAY", socket, TRUE);
    g_setenv("GDK_BACKEND", "wayland", TRUE);
}

void desktop_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    drt_test_start_display();
    if (g_getenv("DRT_TEST_WAYLAND"))
        start_compositor();
    gtk_init();
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-font-name",
                 "Cantarell 11", NULL);
}

static void count_paint(guint *paints)
{
    (*paints)++;
}

void wait_for_redraw(gpointer widget)
{
    guint paints = 0;
    drt_test_wait_until(gtk_widget_get_mapped(widget));
    GdkFrameClock *clock = gtk_widget_get_frame_clock(widget);
    gulong handler =
        g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(count_paint), &paints);
    /* A compositor sends no input to a window before it has shown it and asked for a next frame. */
    const guint needed = g_getenv("DRT_TEST_WAYLAND") ? 2 : 1;
    while (paints < needed) {
        const guint before = paints;
        gtk_widget_queue_draw(widget);
        drt_test_wait_until(paints > before);
    }
    g_signal_handler_disconnect(clock, handler);
}

void input_at(gpointer widget, double x, double y, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *commands = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Without a window manager, every window is at the screen's origin. */
    GtkNative *window = gtk_widget_get_native(widget);
    double border_x;
    double border_y;
    gtk_native_get_surface_transform(window, &border_x, &border_y);
    g_assert_true(gtk_widget_translate_coordinates(widget, GTK_WIDGET(window), x, y, &x, &y));

    g_autofree char *line = g_strdup_printf("xdotool mousemove %ld %ld %s", lround(x + border_x),
                                            lround(y + border_y), commands);
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    g_autoptr(DrtTestRun) run = drt_test_run((const char *const *)argv, NULL);
    drt_test_assert_status(run, 0);
}

void click(gpointer widget)
{
    wait_for_redraw(widget);
    input_at(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0,
             "click 1");
}

cairo_surface_t *render_widget(gpointer widget)
{
    wait_for_redraw(widget);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    GTK_WIDGET_GET_CLASS(widget)->snapshot(widget, snapshot);
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);

    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
    cairo_t *cr = cairo_create(image);
    if (node)
        gsk_render_node_draw(node, cr);
    cairo_destroy(cr);
    return image;
}

guint32 get_pixel(cairo_surface_t *image, int x, int y)
{
    guint32 pixel;
    g_assert_cmpint(x, <, cairo_image_surface_get_width(image));
    g_assert_cmpint(y, <, cairo_image_surface_get_height(image));
    cairo_surface_flush(image);
    memcpy(&pixel,
           cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image) + x * 4,
           sizeof pixel);
    return pixel;
}
