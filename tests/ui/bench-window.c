/* Times the real window on a private display: on a large generated session, then live.
 *
 * With arguments PROGRAM and "ARGUMENTS", it only records that program. */
#include "engine/analysis/statistics.h"
#include "tests/engine/session/generate.h"
#include "tests/ui/driver.h"
#include "widgets/paint/timeline-paint.h"

#include <time.h>

#define LIVE_US (10 * G_USEC_PER_SEC)

typedef struct {
    int64_t origin_ns; /* of the session's clock */
    int64_t shown_ns;  /* when the frame on show ended, on the CPU and the GPU */
    int64_t paint_began_ns;
    GArray *delays_ns;
    GArray *ages_ns;
    GArray *redraws_ns;
} Live;

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void report(const char *name, GArray *times_ns)
{
    DrtDistribution times = drt_distribution_of((int64_t *)times_ns->data, times_ns->len);
    g_print("  %-38s median %6.1f ms, worst %6.1f ms (%u)\n", name, (double)times.median_ns / 1e6,
            (double)times.max_ns / 1e6, times.samples);
    g_array_unref(times_ns);
}

static GArray *times_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void add_time(GArray *times_ns, int64_t time_ns)
{
    g_array_append_val(times_ns, time_ns);
}

static void add_time_to_settle(GArray *times_ns, int64_t since_ns)
{
    while (drt_worker_is_busy(drt_document_get_worker(get_document())))
        g_main_context_iteration(NULL, TRUE);
    add_time(times_ns, read_clock_ns(CLOCK_MONOTONIC) - since_ns);
    settle();
}

static int64_t time_painting_ns(DrtTimelineView *view)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(view);
    g_autoptr(cairo_surface_t) image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, layout.axis.x + layout.axis.width, layout.height);
    cairo_t *cr = cairo_create(image);
    int64_t since_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    drt_paint_timeline(drt_painted_widget_get_painter(DRT_PAINTED_WIDGET(view)), cr, &layout,
                       (DrtTimeRange){0});
    cairo_destroy(cr);
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - since_ns;
}

static void bench_saved(void)
{
    g_autofree char *path = drt_test_dup_temp_path("large.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 200, .draws = 100000});
    g_print("200 frames of 100,000 draws\n");
    open_window();
    GArray *times_ns = times_new();
    for (int i = 0; i < 5; i++) {
        int64_t since_ns = read_clock_ns(CLOCK_MONOTONIC);
        drt_window_open(get_window(), path);
        add_time_to_settle(times_ns, since_ns);
    }
    report("open, until every view is filled", times_ns);

    times_ns = times_new();
    for (uint32_t frame = 10; frame < 200; frame += 10) {
        int64_t since_ns = read_clock_ns(CLOCK_MONOTONIC);
        drt_document_select_frames(get_document(), (DrtFrameRange){frame, 1}, DRT_REVEAL_FIT);
        add_time_to_settle(times_ns, since_ns);
    }
    report("select a frame, likewise", times_ns);

    times_ns = times_new();
    GArray *paints_ns = times_new();
    DrtTimelineView *view = find("DrtTimelineView");
    drt_timeline_pane_fit_all(find("DrtTimelinePane"));
    settle();
    for (int i = 0; i < 24; i++) {
        int64_t since_ns = read_clock_ns(CLOCK_MONOTONIC);
        drt_timeline_view_zoom(view, 0.5);
        add_time_to_settle(times_ns, since_ns);
        add_time(paints_ns, time_painting_ns(view));
    }
    report("zoom by 2, until the detail has come", times_ns);
    report("paint the timeline at each zoom (CPU)", paints_ns);
    close_window();
}

static void on_status(Live *live)
{
    live->origin_ns =
        MIN(live->origin_ns, read_clock_ns(CLOCK_MONOTONIC) - get_status()->elapsed_ns);
}

static void on_before_paint(Live *live)
{
    live->paint_began_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The picture is at its oldest just as the next one replaces it. */
static void on_after_paint(Live *live)
{
    add_time(live->redraws_ns, read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - live->paint_began_ns);
    int64_t now_ns = read_clock_ns(CLOCK_MONOTONIC) - live->origin_ns;
    const DrtFrame *frame = &drt_document_get_selection(get_document())->tree->frame;
    int64_t shown_ns = MAX(frame->time.end_ns, frame->gpu_end_ns);
    if (shown_ns == live->shown_ns ||
        drt_timeline_view_get_range(find("DrtTimelineView")).end_ns < frame->gpu_end_ns)
        return;
    if (live->shown_ns) {
        add_time(live->delays_ns, now_ns - shown_ns);
        add_time(live->ages_ns, now_ns - live->shown_ns);
    }
    live->shown_ns = shown_ns;
}

static void bench_live(const char *program, const char *arguments)
{
    Live live = {INT64_MAX, .delays_ns = times_new(), .ages_ns = times_new(),
                 .redraws_ns = times_new()};
    open_window();
    launch(program, arguments);
    DrtRecorder *recorder = drt_document_get_recorder(get_document());
    g_signal_connect_swapped(recorder, "changed", G_CALLBACK(on_status), &live);
    drt_test_wait_until(get_frame() != DRT_NO_FRAME && get_frame() > 5);
    settle();

    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(get_window()));
    g_signal_connect_swapped(clock, "before-paint", G_CALLBACK(on_before_paint), &live);
    g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(on_after_paint), &live);
    int64_t cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint32_t frames = get_status()->frames;
    gint64 since_us = g_get_monotonic_time();
    while (g_get_monotonic_time() - since_us < LIVE_US)
        g_main_context_iteration(NULL, TRUE);
    double elapsed_s = (double)(g_get_monotonic_time() - since_us) / G_USEC_PER_SEC;
    cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns;
    g_signal_handlers_disconnect_by_data(clock, &live);
    g_signal_handlers_disconnect_by_data(recorder, &live);

    g_autofree char *name = g_path_get_basename(program);
    g_print("Live: %s %s, at %.1f frames/s\n", name, arguments,
            (get_status()->frames - frames) / elapsed_s);
    g_print("  %-38s %.1f %% of one core\n", "window, reader and recorder",
            (double)cpu_ns / 1e7 / elapsed_s);
    report("redraw of the window (CPU)", live.redraws_ns);
    report("from a frame's end to its picture", live.delays_ns);
    report("and to the next picture", live.ages_ns);
    gtk_window_close(GTK_WINDOW(get_window()));
    answer("quit");
    drt_test_wait_until(!get_window());
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    if (argc == 3) {
        bench_live(argv[1], argv[2]);
        return 0;
    }
    g_autofree char *demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    bench_saved();
    bench_live(demo, "--headless --size 64x36 --draws 10000");
    bench_live("vkcube", "--width 64 --height 64");
    return 0;
}
