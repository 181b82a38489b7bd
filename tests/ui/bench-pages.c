/* Times the first opening of each page in the real window, until it is filled and drawn, in CPU
 * time of all threads. After a "+" is the time of the next second, in which a long table gets its
 * rows that are out of sight. Arguments name sessions to open in place of the generated ones. */
#include "tests/engine/session/generate-pages.h"
#include "tests/ui/driver.h"

#include <glib/gstdio.h>
#include <time.h>

static const char *const pages[] = {"pipelines", "memory", "barriers", "targets"};

static void on_rested(gpointer loop)
{
    g_main_loop_quit(loop);
}

static void print_time(clock_t since)
{
    clock_t drawn = clock();
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_timeout_add_once(1000, on_rested, loop);
    g_main_loop_run(loop);
    printf(" %5.0f +%-3.0f", (double)(drawn - since) * 1000 / CLOCKS_PER_SEC,
           (double)(clock() - drawn) * 1000 / CLOCKS_PER_SEC);
}

static void time_page(const char *page)
{
    clock_t since = clock();
    show_page(page);
    wait_for_redraw(get_window());
    settle();
    print_time(since);
}

/* A session opens on the Overview, so that page's time has the opening of the file in it. The last
 * column is the same page in a new window, opened from the timeline. */
static void measure(const char *name, const char *path)
{
    open_window();
    clock_t since = clock();
    drt_window_open(get_window(), path);
    drt_test_wait_until(drt_document_has_work(get_document()));
    wait_for_redraw(get_window());
    settle();
    printf("%-28s", name);
    print_time(since);
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        time_page(pages[i]);
    close_window();

    open_window();
    open_session(path);
    time_page("overview");
    printf("\n");
    close_window();
}

static void measure_generated(void)
{
    g_autofree char *path = drt_test_dup_temp_path("pages.drawtime");
    drt_generate_with_memory(path, 1, 10000, 50);
    measure("100 million events", path);
    drt_generate_with_pipelines(path, &(DrtGenerateOptions){.draws = 400000, .pipelines = 50000},
                                22);
    measure("50,000 pipelines", path);
    drt_generate_with_memory(path, 1, 100, 1);
    measure("A million resources alive", path);
    g_unlink(path);
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    printf("%-28s %-10s", "Milliseconds", "open");
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        printf(" %-10s", pages[i]);
    printf(" %s\n", "overview");
    for (int i = 1; i < argc; i++) {
        g_autofree char *name = g_path_get_basename(argv[i]);
        measure(name, argv[i]);
    }
    if (argc == 1)
        measure_generated();
    return 0;
}
