/* Measures listing 1,000 sessions, copying one, writing rows, and an hour's flight recording. */
#include "engine/session/copy.h"
#include "engine/session/listing.h"
#include "tests/engine/session/generate.h"
#include "tests/engine/session/stopwatch.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>

#define SESSIONS 1000
#define ROWS 200000
#define SECOND_NS INT64_C(1000000000)
#define RATE 60

static void remove_all(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        remove_all(inner);
    }
    g_remove(path);
}

static void measure_flight(const char *path)
{
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.replace = true, .keep_ns = 10 * SECOND_NS}, NULL);
    g_autoptr(DrtGenerator) generator = drt_generator_new(
        writer, &(DrtGenerateOptions){.draws = 200, .period_ns = SECOND_NS / RATE});
    for (uint32_t frame = 1; frame <= 3600 * RATE; frame++) {
        drt_generator_add_frame(generator);
        if (frame % (RATE / 5) == 0)
            g_assert_true(drt_writer_commit(writer, NULL));
        if (frame != 60 * RATE && frame != 3600 * RATE)
            continue;
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("Flight recording after %u s: %.1f MB on disk, %ld MB of memory\n", frame / RATE,
               (double)drt_writer_get_usage(writer).size_bytes / 1e6, usage.ru_maxrss / 1000);
    }
}

static void measure_rows(const char *path)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    double clock_ms = get_ms();
    for (int64_t id = 1; id <= ROWS; id++) {
        DrtRow made = {DRT_TABLE_RESOURCES, id};
        drt_row_set(&made, DRT_RESOURCE_CREATED, id * 1000);
        drt_row_set(&made, DRT_RESOURCE_SIZE, 4096);
        drt_writer_add_row(writer, 1, &made);
        DrtRow freed = {DRT_TABLE_RESOURCES, id};
        drt_row_set(&freed, DRT_RESOURCE_DESTROYED, id * 1000 + 500);
        drt_writer_add_row(writer, 1, &freed);
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
    printf("Rows of resources: %.0f thousand a second\n", ROWS / lap(&clock_ms));
}

static void measure_copies(const char *path)
{
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 1000, .draws = 10000});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autofree char *copy = g_strconcat(path, ".copy", NULL);
    for (uint32_t frames = 0; frames <= 500; frames += 500) {
        double clock_ms = get_ms();
        g_assert_true(drt_session_save_copy(
            session, copy, &(DrtCopyOptions){1, 100, frames, .replace = true}, NULL, NULL));
        printf("Copy %s 10 million draws: %.0f ms\n", frames ? "half of" : "all", lap(&clock_ms));
    }
}

static void measure_listing(const char *folder, const char *path)
{
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 3600, .draws = 10});
    for (int i = 1; i < SESSIONS; i++) {
        g_autofree char *name = g_strdup_printf("%s/%d" DRT_SESSION_SUFFIX, folder, i);
        g_assert_cmpint(link(path, name), ==, 0);
    }
    for (int known = 0; known < 2; known++) {
        double clock_ms = get_ms();
        g_autoptr(DrtListing) listing = drt_listing_new(folder, INT64_MAX, NULL);
        printf("List %u %s sessions: %.0f ms\n", listing->count, known ? "known" : "new",
               lap(&clock_ms));
    }
}

int main(void)
{
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    measure_flight(path);
    measure_rows(path);
    measure_copies(path);
    measure_listing(folder, path);
    remove_all(folder);
    return 0;
}
