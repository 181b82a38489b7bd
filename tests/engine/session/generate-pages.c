#include "tests/engine/session/generate-pages.h"

#include "engine/session/session.h"
#include "engine/wire/resource.h"
#include "engine/wire/tables.h"

#define STREAM DRT_GENERATED_STREAM
#define BARRIER_QUEUE 3
#define BARRIER_COMMAND 200
#define FRAMES 9000
#define RESOURCES 1000000
#define SAMPLES 144000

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
        char name[40];
        g_snprintf(name, sizeof name, "Constants of mesh %d", (int)i);
        drt_row_set_text(&row, DRT_RESOURCE_NAME, name);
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

void drt_generate_with_memory(const char *path, double scale, uint32_t draws, int64_t kept_every)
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

void drt_generate_with_pipelines(const char *path, const DrtGenerateOptions *options,
                                 uint32_t frames)
{
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){.replace = true}, NULL);
    g_autoptr(DrtGenerator) generator = drt_generator_new(writer, options);
    for (uint32_t id = 1; id <= options->pipelines; id++) {
        g_autofree char *stages = g_strdup_printf(
            "VERTEX\t%016x\tmain\t\t%u.vert\nFRAGMENT\t%016x\tmain\t\t%u.frag\n", id, id, ~id, id);
        DrtRow row = {DRT_TABLE_PIPELINE_DETAILS, id};
        drt_row_set_text(&row, DRT_DETAILS_STAGES, stages);
        drt_row_set(&row, DRT_DETAILS_COMPILE_NS, id);
        drt_writer_add_row(writer, DRT_GENERATED_STREAM, &row);
    }
    for (uint32_t frame = 0; frame < frames; frame++) {
        drt_generator_add_frame(generator);
        if (frame % 64 == 0)
            drt_writer_commit(writer, NULL);
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_EXITED, 0, NULL));
}
