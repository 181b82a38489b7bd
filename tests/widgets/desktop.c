#include "tests/widgets/desktop.h"

#include <math.h>

/* With either back end, xdotool gives Weston a pointer and a keyboard through the private X server.
 * Its kiosk shell puts the window at the origin. */
static void start_compositor(bool is_headless)
{
    /* Weston adds up motions from where the pointer came in, so it must start outside. */
    g_autoptr(DrtTestRun) move =
        drt_test_run(DRT_STRV("xdotool", "mousemove", "1500", "900"), NULL);
    drt_test_assert_status(move, 0);

    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *variable = g_strconcat("XDG_RUNTIME_DIR=", folder, NULL);
    g_autofree char *socket = g_build_filename(folder, "wayland", NULL);
    g_autofree char *seat =
        is_headless ? drt_test_dup_built_path("tests/widgets/libweston-seat.so") : NULL;
    static DrtTestRun *weston;
    weston = drt_test_start(DRT_STRV("weston", "--no-config", "--backend",
                                     is_headless ? "headless-backend.so" : "x11-backend.so",
                                     "--shell=kiosk-shell.so", "--use-pixman", "--width=1280",
                                     "--height=820", "--socket=wayland", seat ? "--modules" : NULL,
                                     seat),
                            DRT_STRV(variable));
    drt_test_wait_until(g_file_test(socket, G_FILE_TEST_EXISTS) ||
                        !g_subprocess_get_identifier(weston->process));
    g_setenv("WAYLAND_DISPLAY", socket, TRUE);
    g_setenv("GDK_BACKEND", "wayland", TRUE);
}

void desktop_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    drt_test_start_display();
    const char *wayland = g_getenv("DRT_TEST_WAYLAND");
    if (wayland)
        start_compositor(g_str_equal(wayland, "headless"));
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
    gtk_widget_queue_draw(widget);
    drt_test_wait_until(paints > 0);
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
