/* Times what the Memory, Barriers and Targets pages load, on a session of 100 million events with a
 * million resources and an hour's samples of two heaps. An argument scales it. */
#include "engine/analysis/barriers.h"
#include "engine/analysis/heaps.h"
#include "engine/analysis/resources.h"
#include "engine/analysis/targets.h"
#include "engine/wire/tables.h"
#include "tests/engine/session/generate.h"
#include "tests/engine/session/stopwatch.h"

#include <glib/gstdio.h>

#define STREAM DRT_GENERATED_STREAM
#define BARRIER_QUEUE 3
#define BARRIER_COMMAND 200
#define FRAMES 9000
#define RESOURCES 1000000
#define SAMPLES 144000
#define LISTED 10000

static void add_barrier(DrtWriter *writer, uint32_t frame)
{
    const DrtEvent events[] = {
        {DRT_UNMEASURED, DRT_UNMEASURED, .kind = DRT_KIND_SUBMIT},
        {DRT_UNMEASURED, DRT_UNMEASURED, .command = BARRIER_COMMAND, DRT_KIND_BARRIER, 1},
    };
    DrtEventsMessage message = {BARRIER_QUEUE, frame, 2, 0, DRT_UNMEASURED, DRT_UNMEASURED};
    message.counts.of[DRT_KIND_BARRIER - DRT_KIND_DRAW] = 1;
    drt_writer_add_events(writer, STREAM, &message, events);
}

/* One in `kept_every` is never destroyed, and the rest live for a moment. */
static void add_memory(DrtWriter *writer, double scale, int64_t length_ns, int64_t kept_every)
{
    int64_t count = (int64_t)(RESOURCES * scale);
    for (int64_t i = 1; i <= count; i++) {
        DrtRow row = {DRT_TABLE_RESOURCES, i};
        drt_row_set(&row, DRT_RESOURCE_CREATED, length_ns / count * i);
        if (i % kept_every)
            drt_row_set(&row, DRT_RESOURCE_DESTROYED, length_ns / count * (i + 300));
        drt_row_set(&row, DRT_RESOURCE_KIND, DRT_RESOURCE_BUFFER);
        drt_row_set(&row, DRT_RESOURCE_SIZE, i * 7919 % 65536);
        drt_row_set(&row, DRT_RESOURCE_PARENT, kept_every);
        drt_row_set_text(&row, DRT_RESOURCE_NAME, "Constants");
        drt_writer_add_row(writer, STREAM, &row);
    }
    for (int64_t i = 0; i < (int64_t)(SAMPLES * scale); i++) {
        DrtRow heap = {DRT_TABLE_HEAPS, i};
        drt_row_set(&heap, DRT_HEAP_SIZE, INT64_C(8) << 30);
        if (i < 2)
            drt_writer_add_row(writer, STREAM, &heap);
        DrtRow row = {DRT_TABLE_HEAP_SAMPLES, i + 1};
        for (unsigned column = 0; column <= DRT_HEAP_SAMPLE_BUDGET; column++)
            drt_row_set(&row, column,
                        column == DRT_HEAP_SAMPLE_HEAP ? i % 2 : length_ns / SAMPLES * i);
        drt_writer_add_row(writer, STREAM, &row);
    }
}

static void write_session(const char *path, double scale, uint32_t draws, int64_t kept_every)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.passes = 20, .draws = draws});
    drt_writer_add_track(writer, STREAM, &(DrtTrackMessage){BARRIER_QUEUE, DRT_TRACK_QUEUE, 1}, "");
    drt_writer_add_command(writer, STREAM, BARRIER_COMMAND, "Barrier", DRT_BARRIER_SIGNATURE);
    for (uint32_t frame = 0; frame < MAX(FRAMES * scale, 2); frame++) {
        add_barrier(writer, frame);
        drt_generator_add_frame(generator);
    }
    g_assert_true(drt_writer_commit(writer, NULL));
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    add_memory(writer, scale, drt_session_get_stream(session, STREAM, NULL)->end_ns, kept_every);
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
}

static void measure(const char *name, const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtStream *stream = drt_session_get_stream(session, STREAM, NULL);
    printf("%-14s %7.1f", name, (double)stream->tracks[0].event_count / 1e6);
    double clock_ms = get_ms();
    drt_barriers_unref(drt_barriers_load(session, STREAM, 0, UINT32_MAX, true, NULL));
    printf(" %8.1f", lap(&clock_ms));
    drt_targets_unref(drt_targets_load(session, STREAM, 0, UINT32_MAX, NULL));
    printf(" %7.1f", lap(&clock_ms));
    drt_heaps_unref(drt_heaps_load(session, STREAM, NULL));
    printf(" %7.1f", lap(&clock_ms));
    for (int i = 0; i < 5; i++) {
        DrtResourceQuery query = {i % 4, .limit = LISTED};
        drt_resource_query_set_frames(&query, stream, 1, i == 4);
        drt_resources_unref(drt_resources_load(session, STREAM, &query, NULL));
        printf(" %7.1f", lap(&clock_ms));
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;
    g_autofree char *folder = g_dir_make_tmp("drawtime-bench-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bench" DRT_SESSION_SUFFIX, NULL);
    printf("%-14s %s\n%-14s %s\n", "Resources",
           " events barriers targets   heaps   alive changed   brief    left frame 1", "",
           "      M       ms      ms      ms      ms      ms      ms      ms      ms");
    write_session(path, scale, 10000, 50);
    measure("2 % kept", path);
    write_session(path, scale, 100, 1);
    measure("all leaked", path);
    g_unlink(path);
    g_rmdir(folder);
    return 0;
}
