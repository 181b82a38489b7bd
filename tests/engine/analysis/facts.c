#include "tests/engine/analysis/facts.h"

#include "engine/wire/tables.h"

static uint64_t row_count;

void fixture_compile(Fixture *self, uint32_t track, int64_t start_ns, int64_t duration_ns)
{
    fixture_add(self, track, "0 cpu-compile %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, start_ns,
                duration_ns);
    DrtRow row = {DRT_TABLE_COMPILES, ++row_count};
    drt_row_set(&row, DRT_COMPILE_START, self->boundary_ns + start_ns);
    drt_row_set(&row, DRT_COMPILE_END, self->boundary_ns + start_ns + duration_ns);
    drt_row_set(&row, DRT_COMPILE_THREAD, 42 + track - THREAD);
    drt_row_set(&row, DRT_COMPILE_POSITION, 0);
    drt_row_set(&row, DRT_COMPILE_PIPELINE, 3);
    drt_row_set(&row, DRT_COMPILE_DURATION, duration_ns);
    drt_row_set(&row, DRT_COMPILE_CACHE_HIT, 0);
    drt_writer_add_row(self->writer, STREAM, &row);
}

void fixture_time_thread(Fixture *self, uint32_t id, const char *name, int64_t span_ns,
                         int64_t running_ns, int64_t waiting_ns)
{
    DrtRow row = {DRT_TABLE_THREAD_TIMES, ++row_count};
    drt_row_set(&row, DRT_THREAD_START, self->boundary_ns);
    drt_row_set(&row, DRT_THREAD_END, self->boundary_ns + span_ns);
    drt_row_set(&row, DRT_THREAD_ID, id);
    drt_row_set_text(&row, DRT_THREAD_NAME, name);
    drt_row_set(&row, DRT_THREAD_RUNNING_NS, running_ns);
    drt_row_set(&row, DRT_THREAD_WAITING_NS, waiting_ns);
    drt_writer_add_row(self->writer, STREAM, &row);
}

void fixture_end_frame_as(Fixture *self, int64_t duration_ns, int64_t gpu_offset_ns,
                          int64_t gpu_busy_ns, DrtMode mode, uint8_t flags)
{
    bool has_span = gpu_offset_ns != DRT_UNMEASURED;
    DrtFrameMessage frame = {
        .start_ns = self->boundary_ns,
        .end_ns = self->boundary_ns + duration_ns,
        .gpu_start_ns = has_span ? self->boundary_ns + gpu_offset_ns : DRT_UNMEASURED,
        .gpu_end_ns = has_span ? self->boundary_ns + gpu_offset_ns + gpu_busy_ns : DRT_UNMEASURED,
        .gpu_busy_ns = gpu_busy_ns,
        .number = self->frames,
        .flags = flags | (self->frames ? 0 : DRT_FRAME_FIRST),
        .mode = mode,
    };
    drt_writer_add_frame(self->writer, STREAM, &frame);
    self->frames++;
    self->boundary_ns = frame.end_ns;
}
