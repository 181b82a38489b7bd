/* Decoding, importing and reading generated thread traces, in CPU time. */
#include "backends/amd/sqtt-decoder.h"
#include "engine/analysis/wave-summary.h"
#include "tests/backends/sqtt/encoder.h"
#include "tests/backends/sqtt/traces.h"
#include "tests/engine/session/stopwatch.h"
#include "tests/support/support.h"

#define ENGINES 4
#define ENGINE_BYTES (8u << 20)
#define PASSES 3
#define COLUMNS 4000 /* three widths of a view */

static void read_view(const DrtWaveTrace *trace, DrtSession *session, const DrtUnitWaves *unit)
{
    for (const DrtWaveEngine *engine = trace->engines; engine < trace->engines + ENGINES;
         engine++) {
        const DrtOccupancy *occupancy = drt_wave_trace_get_occupancy(trace, session, engine, NULL);
        for (int64_t x = 0; x < COLUMNS; x++)
            drt_occupancy_sum(occupancy, engine->end * x / COLUMNS,
                              engine->end * (x + 1) / COLUMNS);
    }
    g_array_unref(drt_unit_waves_list(unit, 0, DRT_MAX_CYCLES, 2000, &(uint32_t){0}));
}

static void measure_reading(const char *path)
{
    double since_ms = get_ms();
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtWaveTrace) trace = drt_wave_trace_load(session, 1, NULL);
    const double summary_ms = lap(&since_ms);
    g_autoptr(DrtUnitWaves) unit = drt_unit_waves_load(trace, session, trace->units, NULL);
    drt_wave_trace_get_markers(trace, session, NULL);
    read_view(trace, session, unit);
    const double first_ms = lap(&since_ms);
    read_view(trace, session, unit);
    const double next_ms = lap(&since_ms);
    drt_wave_instructions_unref(drt_wave_instructions_load(
        trace, session, trace->units, drt_unit_waves_find_longest(unit), NULL));
    const double wave_ms = lap(&since_ms);
    uint64_t instructions = 0;
    for (DrtInstructionClass type = 0; type < DRT_INSTRUCTION_CLASSES; type++)
        instructions += trace->costs.of[type].instructions;
    g_print("  %.0f waves, %" G_GUINT64_FORMAT " instructions, a session of %s\n"
            "  summary %.1f ms, first view %.1f ms, next view %.1f ms, a wave %.1f ms\n",
            drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_COUNT), instructions,
            drt_format_size(drt_session_get_info(session)->size_bytes).text, summary_ms, first_ms,
            next_ms, wave_ms);
}

static double measure_decoding(GBytes *const *streams)
{
    double since_ms = get_ms();
    for (uint32_t i = 0; i < ENGINES; i++) {
        g_autoptr(DrtSqttDecoder) decoder = drt_sqtt_decoder_new(
            g_bytes_get_data(streams[i], NULL), g_bytes_get_size(streams[i]), DRT_SQTT_UNKNOWN);
        drt_sqtt_decoder_run(decoder, g_bytes_get_size(streams[i]));
    }
    return lap(&since_ms);
}

static void measure(const char *name, int generation, unsigned instructions)
{
    GBytes *streams[ENGINES];
    for (uint32_t i = 0; i < ENGINES; i++)
        streams[i] = encode_workload(generation, i, ENGINE_BYTES, instructions, &(uint32_t){0});
    const double kilobytes = (double)ENGINES * ENGINE_BYTES / 1e3;
    double decoding_ms = INFINITY;
    for (int pass = 0; pass < PASSES; pass++)
        decoding_ms = fmin(decoding_ms, measure_decoding(streams));
    double since_ms = get_ms();
    g_autofree char *path = drt_test_dup_temp_path("bench" DRT_SESSION_SUFFIX);
    write_trace(path, streams, ENGINES, 2500000000);
    g_print("%s, RDNA %d: decoding %.0f MB/s, the whole import %.0f MB/s\n", name, generation,
            kilobytes / decoding_ms, kilobytes / lap(&since_ms));
    for (uint32_t i = 0; i < ENGINES; i++)
        g_bytes_unref(streams[i]);
    measure_reading(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    measure("Waves alone", 2, 0);
    measure("Short waves", 3, 300);
    measure("Long waves", 4, 10000);
    return 0;
}
