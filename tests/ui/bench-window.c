/* Times the real window on a private display, in CPU time of all its threads unless it says so.
 *
 * An argument names the only part to run. "launch PROGRAM 'ARGUMENTS'" records that program, and
 * "attach PID" attaches to it twice. */
#include "engine/analysis/statistics.h"
#include "engine/record/library.h"
#include "engine/session/counter-writer.h"
#include "engine/session/listing.h"
#include "tests/engine/record/fake-agent.h"
#include "tests/engine/session/generate.h"
#include "tests/ui/driver.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#define LIVE_US (INT64_C(6) * G_USEC_PER_SEC)
#define FRAME_NS 16666667
#define GRAPHS 6
#define SAMPLE_NS 500000
#define ZOOMS 20
#define LIBRARY_SESSIONS 1000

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

static int64_t read_cpu_ns(void)
{
    return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void add_time_to_settle(GArray *times_ns, int64_t since_ns)
{
    settle();
    add_time(times_ns, read_cpu_ns() - since_ns);
}

static void report_once(const char *name, int64_t since_ns)
{
    g_print("  %-38s %6.1f ms\n", name, (double)(read_cpu_ns() - since_ns) / 1e6);
}

static void report_peak_memory(void)
{
    g_autofree char *status = NULL;
    g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    g_print("  %-38s %6.0f MB\n", "most memory of the whole process",
            g_ascii_strtod(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL) * 1024 / 1e6);
}

static void on_before_paint(Live *live)
{
    live->paint_began_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void note_redraw(Live *live)
{
    add_time(live->redraws_ns, read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - live->paint_began_ns);
}

/* A step may take several redraws, of which the longest counts. */
static void bench_zooms(void)
{
    DrtTimelineView *view = find("DrtTimelineView");
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(view));
    GArray *steps_ns = times_new();
    GArray *redraws_ns = times_new();
    g_autoptr(GArray) step_redraws_ns = times_new();
    Live live = {.redraws_ns = step_redraws_ns};
    drt_timeline_pane_fit_all(find("DrtTimelinePane"));
    settle();
    g_signal_connect_swapped(clock, "before-paint", G_CALLBACK(on_before_paint), &live);
    g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(note_redraw), &live);
    for (int i = 0; i < ZOOMS; i++) {
        int64_t since_ns = read_cpu_ns();
        g_array_set_size(step_redraws_ns, 0);
        drt_timeline_view_zoom(view, 0.5);
        add_time_to_settle(steps_ns, since_ns);
        add_time(
            redraws_ns,
            drt_distribution_of((int64_t *)step_redraws_ns->data, step_redraws_ns->len).max_ns);
    }
    g_signal_handlers_disconnect_by_data(clock, &live);
    report("redraw of the window at each zoom", redraws_ns);
    report("zoom, until the finer detail is drawn", steps_ns);
}

/* In another process, so that the memory which it takes is not counted. */
static void generate_apart(const char *path, const DrtGenerateOptions *options)
{
    pid_t child = fork();
    if (child == 0) {
        drt_generate_session(path, options);
        _exit(0);
    }
    int status;
    g_assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static void bench_opening(void)
{
    g_autofree char *path = drt_test_dup_temp_path("long.drawtime");
    generate_apart(path, &(DrtGenerateOptions){.frames = 8900, .draws = 10000});
    g_print("A session of 100 million events\n");
    open_window();
    int64_t since_ns = read_cpu_ns();
    int64_t own_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    drt_window_open(get_window(), path);
    drt_test_wait_until(drt_document_has_work(get_document()));
    wait_for_redraw(get_window());
    report_once("open, until the frames are drawn", since_ns);
    settle();
    report_once("and until the Overview is filled", since_ns);
    g_print("  %-38s %6.1f ms\n", "of which the window's own thread",
            (double)(read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - own_ns) / 1e6);
    since_ns = read_cpu_ns();
    show_page("frames");
    settle();
    report_once("then the Timeline page", since_ns);
    bench_zooms();
    report_peak_memory();
    close_window();
}

static void bench_large_frames(void)
{
    g_autofree char *path = drt_test_dup_temp_path("large.drawtime");
    generate_apart(path, &(DrtGenerateOptions){.frames = 12, .draws = 100000});
    g_print("Frames of 100,000 draws, until the window is drawn\n");
    open_window();
    open_session(path);
    GArray *times_ns = times_new();
    for (uint32_t frame = 1; frame < 11; frame++) {
        int64_t since_ns = read_cpu_ns();
        drt_document_select_frames(get_document(), (DrtFrameRange){frame, 1}, DRT_REVEAL_FIT);
        add_time_to_settle(times_ns, since_ns);
    }
    report("select one", times_ns);

    times_ns = times_new();
    GtkColumnView *table = find("table");
    GListModel *columns = gtk_column_view_get_columns(table);
    gtk_widget_activate_action(GTK_WIDGET(table), "tree.expand-all", NULL);
    settle();
    for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
        int64_t since_ns = read_cpu_ns();
        gtk_column_view_sort_by_column(table, column, GTK_SORT_ASCENDING);
        add_time_to_settle(times_ns, since_ns);
    }
    report("sort by each column, all expanded", times_ns);

    times_ns = times_new();
    GtkEditable *search = find("search");
    const char *const texts[] = {"draw", "Material 1", "post", "none such", "vkCmd", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        int64_t since_ns = read_cpu_ns();
        gtk_editable_set_text(search, texts[i]);
        g_signal_emit_by_name(search, "search-changed");
        add_time_to_settle(times_ns, since_ns);
    }
    report("search", times_ns);
    close_window();
}

static void bench_graphs(void)
{
    g_autofree char *path = drt_test_dup_temp_path("graphs.drawtime");
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.draws = 8, .period_ns = FRAME_NS});
    g_autoptr(GRand) noise = g_rand_new_with_seed(1);
    const int64_t frames = 3600;
    for (int64_t i = 0; i < frames; i++)
        drt_generator_add_frame(generator);
    for (int i = 0; i < GRAPHS; i++) {
        g_autofree char *id = g_strdup_printf("noise.n%d", i);
        uint32_t counter = drt_writer_add_counter(
            writer, DRT_GENERATED_STREAM,
            &(DrtCounter){id, id, "Noise", "", "Sensor", .period_ns = SAMPLE_NS,
                          .traits = {.sampling = DRT_SAMPLING_STREAMING,
                                     .aggregation = DRT_AGGREGATE_MEAN,
                                     .flags = DRT_COUNTER_DEFAULT}});
        for (int64_t time_ns = 0; time_ns < frames * FRAME_NS; time_ns += SAMPLE_NS)
            drt_writer_add_sample(writer, DRT_GENERATED_STREAM, counter, time_ns,
                                  time_ns + SAMPLE_NS, g_rand_int_range(noise, 0, 100));
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));
    g_print("%d graphs of noise, a minute at 2,000 samples a second\n", GRAPHS);
    open_window();
    open_session(path);
    show_page("counters");
    settle();
    bench_zooms();
    close_window();
}

static void bench_library(void)
{
    g_autofree char *folder = drt_library_dup_folder();
    g_autofree char *original = drt_test_dup_temp_path("small.drawtime");
    g_autofree char *bytes = NULL;
    gsize size_bytes;
    drt_generate_session(original, &(DrtGenerateOptions){.frames = 600, .draws = 4});
    g_assert_true(g_file_get_contents(original, &bytes, &size_bytes, NULL));
    /* Other parts leave their recordings there. */
    g_autofree char *aside = g_strconcat(folder, "-aside", NULL);
    g_assert_true(rename(folder, aside) == 0 || errno == ENOENT);
    g_mkdir_with_parents(folder, 0700);
    for (int i = 0; i < LIBRARY_SESSIONS; i++) {
        g_autofree char *path = g_strdup_printf("%s/%d.drawtime", folder, i);
        g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size_bytes,
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
    g_print("A library of %d sessions, from the start page until its list is drawn\n",
            LIBRARY_SESSIONS);
    g_autoptr(DrtListing) listing = NULL;
    for (int round = 0; round < 2; round++) {
        open_window();
        int64_t since_ns = read_cpu_ns();
        const int64_t own_since_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        const int64_t since_us = g_get_monotonic_time();
        gtk_widget_activate_action(find("form"), "start.show-sessions", NULL);
        wait_for_text("usage", "1000 sessions");
        wait_for_text("list", "Made-up device");
        wait_for_redraw(get_window());
        report_once(round == 0 ? "none of them read before" : "all of them read before", since_ns);
        g_print("    of that, the window's own thread %.1f ms; by the clock %.1f ms\n",
                (double)(read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - own_since_ns) / 1e6,
                (double)(g_get_monotonic_time() - since_us) / 1e3);
        close_window();
        since_ns = read_cpu_ns();
        g_clear_pointer(&listing, drt_listing_unref);
        listing = drt_listing_new(folder, INT64_C(600) * G_USEC_PER_SEC, NULL);
        report_once(round == 0 ? "reading the rest" : "the listing alone", since_ns);
    }
}

static gboolean shows_draws(void)
{
    const DrtTree *tree = drt_document_get_selection(get_document())->tree;
    for (uint32_t i = 0; tree && i < tree->node_count; i++) {
        if (tree->nodes[i].event.kind == DRT_KIND_DRAW)
            return TRUE;
    }
    return FALSE;
}

static void bench_attaching(int pid)
{
    g_print("From Attach, by the clock\n");
    open_window();
    for (int round = 0; round < 2; round++) {
        gint64 since_us = g_get_monotonic_time();
        int64_t since_ns = read_cpu_ns();
        if (round == 0)
            gtk_widget_activate_action(find("form"), "tab.attach", "(is)", pid, "");
        else
            gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.record-again", NULL);
        drt_test_wait_until(get_frame() != DRT_NO_FRAME);
        wait_for_redraw(get_window());
        gint64 frames_us = g_get_monotonic_time() - since_us;
        drt_test_wait_until(shows_draws());
        wait_for_redraw(get_window());
        g_print("  first frames on show after %.0f ms, draws after %.0f ms\n",
                (double)frames_us / 1000, (double)(g_get_monotonic_time() - since_us) / 1000);
        report_once("of which CPU time, with the recorder", since_ns);
        drt_recorder_stop(drt_document_get_recorder(get_document()));
        find("again_button");
    }
    close_window();
}

static void bench_attaching_to_demo(void)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    g_autoptr(DrtTestRun) run = drt_test_start(
        DRT_STRV(drawtime, "run", "--", demo, "--headless", "--size", "32x18", "--draws", "100"),
        NULL);
    g_autofree char *pid = g_strdup_printf("(%d)", run->pid);
    open_window();
    wait_for_text("programs", pid);
    wait_for_text("programs", "fps");
    close_window();
    bench_attaching(run->pid);
    kill(run->pid, SIGTERM);
    drt_test_finish(run);
}

static void on_status(Live *live)
{
    live->origin_ns =
        MIN(live->origin_ns, read_clock_ns(CLOCK_MONOTONIC) - get_status()->elapsed_ns);
}

/* The picture is at its oldest just as the next one replaces it. */
static void on_after_paint(Live *live)
{
    note_redraw(live);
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
    int64_t cpu_ns = read_cpu_ns();
    int64_t own_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint32_t frames = get_status()->frames;
    gint64 since_us = g_get_monotonic_time();
    while (g_get_monotonic_time() - since_us < LIVE_US)
        g_main_context_iteration(NULL, TRUE);
    double elapsed_s = (double)(g_get_monotonic_time() - since_us) / G_USEC_PER_SEC;
    cpu_ns = read_cpu_ns() - cpu_ns;
    own_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - own_ns;
    g_signal_handlers_disconnect_by_data(clock, &live);
    g_signal_handlers_disconnect_by_data(recorder, &live);

    g_autofree char *name = g_path_get_basename(program);
    g_print("Live: %s %s, at %.1f frames/s\n", name, arguments,
            (get_status()->frames - frames) / elapsed_s);
    g_print("  %-38s %.1f %% of one core\n", "window, reader and recorder",
            (double)cpu_ns / 1e7 / elapsed_s);
    g_print("  %-38s %.1f %%\n", "of which the window's own thread",
            (double)own_ns / 1e7 / elapsed_s);
    report("redraw of the window", live.redraws_ns);
    report("a frame's end to its picture, by clock", live.delays_ns);
    report("and to the next picture", live.ages_ns);
    gtk_window_close(GTK_WINDOW(get_window()));
    answer("quit");
    drt_test_wait_until(!get_window());
}

/* No driver here draws that fast. */
static void bench_following(void)
{
    g_autofree char *agent = drt_test_dup_built_path(FAKE_AGENT);
    bench_live(agent, "stream rate=60 draws=10000 binds=8 jitter endless");
}

static void bench_cube(void)
{
    bench_live("vkcube", "--width 64 --height 64");
}

/* Opening comes first, for the peak of memory. */
static const struct {
    const char *name;
    void (*run)(void);
} parts[] = {
    {"opening", bench_opening}, {"large-frames", bench_large_frames},
    {"graphs", bench_graphs},   {"following", bench_following},
    {"cube", bench_cube},       {"attaching", bench_attaching_to_demo},
    {"library", bench_library},
};

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    if (argc == 4 && g_str_equal(argv[1], "launch"))
        bench_live(argv[2], argv[3]);
    if (argc == 3 && g_str_equal(argv[1], "attach"))
        bench_attaching((int)g_ascii_strtoll(argv[2], NULL, 10));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (argc == 1 || (argc == 2 && g_str_equal(argv[1], parts[i].name)))
            parts[i].run();
    }
    return 0;
}
