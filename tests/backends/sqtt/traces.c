#include "tests/backends/sqtt/traces.h"

#include "engine/session/made.h"

static bool fill(DrtWriter *writer, void *capture, GError **error)
{
    drt_writer_set_origin(writer, &(DrtOrigin){"SQTT"});
    drt_writer_add_stream(writer, 1, &(DrtStreamDescription){.process = "traced"});
    return drt_sqtt_write(writer, 1, capture, error) &&
           drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, error);
}

void write_trace(const char *path, GBytes *const *streams, uint32_t count, uint64_t clock_hz)
{
    DrtSqttStream engines[DRT_SQTT_MAX_ENGINES];
    for (uint32_t i = 0; i < count; i++)
        engines[i] =
            (DrtSqttStream){g_bytes_get_data(streams[i], NULL), g_bytes_get_size(streams[i]), i};
    g_autoptr(GError) error = NULL;
    drt_session_make(path, true, fill,
                     &(DrtSqttCapture){engines, count, DRT_SQTT_RDNA3, clock_hz, 1000}, &error);
    g_assert_no_error(error);
}
