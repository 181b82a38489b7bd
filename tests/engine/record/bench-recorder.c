/* How many events the recorder takes from a socket to the disk in a second of one core's time. */
#include "tests/engine/record/harness.h"

#include <sys/resource.h>

#define AGENT "agent stream batch jitter "

static double get_cpu_s(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void count_bytes(GBytes *changes, void *total)
{
    *(size_t *)total += g_bytes_get_size(changes);
}

/* A path that says so is recorded as at the far end of a link. */
static void measure(gconstpointer script)
{
    const gboolean is_mirrored = strstr(g_test_get_path(), "mirrored") != NULL;
    size_t sent_bytes = 0;
    g_autofree char *path = drt_test_dup_temp_path("session");
    double start_s = get_cpu_s();
    g_autoptr(DrtRecorder) recorder =
        start_script(script, (DrtRecorderOptions){path, .mirror = is_mirrored ? count_bytes : NULL,
                                                  .mirror_data = &sent_bytes});
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    while (status->state != DRT_RECORDER_FINISHED)
        g_main_context_iteration(NULL, TRUE);
    g_assert_no_error(drt_recorder_get_error(recorder));

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    g_test_message("%s: %.1f million events/s of CPU time, peak memory %ld MB", g_test_get_path(),
                   (double)status->events / 1e6 / (get_cpu_s() - start_s), usage.ru_maxrss / 1000);
    if (is_mirrored)
        g_test_message("%.1f bytes an event for the link",
                       (double)sent_bytes / (double)status->events);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    static const char *const shapes[][2] = {
        {"/recorder/10000-draws-a-submit", AGENT "binds=8 draws=10000 frames=3000"},
        {"/recorder/10000-draws-without-runs", AGENT "draws=10000 frames=3000"},
        {"/recorder/16-draws-a-submit", AGENT "binds=8 draws=16 submits=300 frames=3000"},
        {"/recorder/16-draws-a-frame", AGENT "binds=8 draws=16 frames=300000"},
        {"/recorder/10000-draws-a-submit-mirrored", AGENT "binds=8 draws=10000 frames=3000"},
        {"/recorder/16-draws-a-frame-mirrored", AGENT "binds=8 draws=16 frames=300000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        g_test_add_data_func(shapes[i][0], shapes[i][1], measure);
    return g_test_run();
}
