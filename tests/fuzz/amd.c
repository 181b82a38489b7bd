/* AMD's thread traces: .rgp files with their counters and code objects, and SQTT streams. */
#include "backends/amd/sources.h"
#include "backends/amd/sqtt.h"
#include "tests/backends/rgp/container.h"
#include "tests/backends/sqtt/encoder.h"
#include "tests/fuzz/engine.h"

#define RDNA2_LEVEL 0x9
#define STREAM_BYTES 1500

static GBytes *make_stream(int generation)
{
    return encode_workload(generation, 1, STREAM_BYTES, 20, &(uint32_t){0});
}

GByteArray *fuzz_make_rgp(int layout)
{
    g_autoptr(GBytes) stream = make_stream(DRT_SQTT_RDNA2);
    GByteArray *file = container_new(RDNA2_LEVEL);
    container_add_pipeline(file);
    container_add_queues(file);
    container_add_stream(file, 0, g_bytes_get_data(stream, NULL), g_bytes_get_size(stream));
    container_add_counters(file, layout);
    return file;
}

static bool run_rgp(const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_import(&drt_rgp_format, "game_2026.02.28_01.02.03.rgp", bytes, size_bytes);
}

static void prepare_rgp(GPtrArray *seeds)
{
    for (CounterLayout layout = RAW_1; layout <= DERIVED; layout++)
        g_ptr_array_add(seeds, g_byte_array_free_to_bytes(fuzz_make_rgp(layout)));
}

static bool run_sqtt(const uint8_t *bytes, size_t size_bytes)
{
    return fuzz_import(&drt_sqtt_log_format, "se0.sqtt", bytes, size_bytes);
}

static void prepare_sqtt(GPtrArray *seeds)
{
    for (int generation = DRT_SQTT_RDNA2; generation <= DRT_SQTT_RDNA4; generation++) {
        g_ptr_array_add(seeds, make_stream(generation));

        /* A marker of each kind, with room for any kind's words. */
        Encoder encoder = encoder_begin(generation, (Place){0});
        for (uint32_t kind = 0; kind < 16; kind++)
            ENCODE_MARKER(&encoder, 10 + kind, 0, kind, 4, 0x41414141, 0);
        encode_other_clock(&encoder);
        encode_loss(&encoder);
        g_ptr_array_add(seeds, encoder_finish(&encoder));
    }
}

const FuzzTarget fuzz_rgp = {"rgp", prepare_rgp, run_rgp, 100};
const FuzzTarget fuzz_sqtt = {"sqtt", prepare_sqtt, run_sqtt, 100};
