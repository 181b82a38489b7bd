/* Intel's OA: files of metric sets with their equations, and IGT's recordings with their reports.
 */
#include "backends/intel/oa-counters.h"
#include "backends/intel/oa-recording.h"
#include "backends/intel/sources.h"
#include "tests/backends/sources/intel/made-up.h"
#include "tests/fuzz/engine.h"

#define PERIOD_TICKS 16384

static const Gpu *const recorded_gpus[] = {&haswell, &tiger_lake, &alchemist, &meteor_lake};

static void compile(const DrtOaCounters *counters)
{
    DrtCatalogue *catalogue = drt_catalogue_new();
    for (guint i = 0; i < counters->rows->len; i++) {
        const DrtSourceCounter *row = &g_array_index(counters->rows, DrtOaRow, i).counter;
        drt_catalogue_add(catalogue,
                          &(DrtCounter){row->id, .traits = {.unit = row->unit,
                                                            .sampling = DRT_SAMPLING_STREAMING}});
    }
    g_assert_true(drt_catalogue_add_formulas(catalogue, &counters->formulas) &&
                  drt_catalogue_compile(catalogue));
    fuzz_evaluate(catalogue);
    drt_catalogue_free(catalogue);
}

static bool run_sets(const uint8_t *bytes, size_t size_bytes)
{
    g_autoptr(DrtOaMetrics) metrics = drt_oa_metrics_parse((const char *)bytes, size_bytes, NULL);
    for (guint i = 0; metrics && i < metrics->sets->len; i++) {
        const DrtOaSet *set = drt_oa_metrics_get(metrics, i);
        const DrtOaChip *chip = drt_oa_chip_find_chipset(set->chipset);
        const DrtOaDevice device = {
            chip ? chip : drt_oa_chip_find(tiger_lake.id), 1, 19200000, 0x3f, 96, 0xf, 1};
        g_autoptr(DrtOaCounters) counters = drt_oa_counters_new(set, &device);
        if (counters)
            compile(counters);
    }
    return metrics != NULL;
}

static void prepare_sets(GPtrArray *seeds)
{
    const Gpu *const gpus[] = {&tiger_lake, &lunar_lake};
    for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++) {
        g_autofree char *text = dup_metrics(gpus[i]);
        fuzz_add_text_seed(seeds, text);
    }
    /* Nearly all of it is equations, with each of their operators. */
    fuzz_add_text_seed(
        seeds,
        "<metrics><set symbol_name='S' underscore_name='s' name='S' chipset='TGLGT2' "
        "hw_config_guid='" BASIC_GUID "'>"
        "<counter symbol_name='T' underscore_name='t' name='T' units='ns' data_type='uint64' "
        "equation='GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV'/>"
        "<counter symbol_name='A' underscore_name='a' name='A' units='percent' data_type='float' "
        "availability='$SliceMask 0x1 AND $EuCoresTotalCount 8 UGTE &amp;&amp;' "
        "equation='A 7 READ B 1 READ UADD C 2 READ USUB 2 &lt;&lt; 1 &gt;&gt; 100 FMUL GPU_CLOCK 0 "
        "READ FDIV "
        "0.5 FMAX 9 UMIN $T FSUB $EuThreadsCount FADD'/></set></metrics>");
}

static void take_sample(uint64_t start_ticks, uint64_t end_ticks, const double *counts, void *data)
{
    g_assert_cmpuint(start_ticks, <=, end_ticks);
}

/* As from the kernel. No recording has the reports of Xe2. */
static void decode_reports(DrtOaLayout layout, const uint8_t *bytes, size_t size_bytes)
{
    DrtOaInput inputs[DRT_OA_MAX_INPUTS];
    uint32_t count = 0;
    for (DrtOaInput input = {0}; input.bank < DRT_OA_BANKS; input.bank++) {
        for (input.index = 0; input.index < 64; input.index += 7) {
            if (drt_oa_layout_has(layout, input))
                inputs[count++] = input;
        }
    }
    const size_t report_bytes = drt_oa_layout_get_report_bytes(layout);
    DrtOaDecoder decoder;
    drt_oa_decoder_init(&decoder, layout, inputs, count, PERIOD_TICKS, true, take_sample, NULL);
    for (size_t at = 0; size_bytes - at >= report_bytes; at += report_bytes)
        drt_oa_decoder_add(&decoder, bytes + at);
    drt_oa_decoder_flush(&decoder);
}

static bool run_recording(const uint8_t *bytes, size_t size_bytes)
{
    for (DrtOaLayout layout = 0; layout < DRT_OA_LAYOUTS; layout++)
        decode_reports(layout, bytes, size_bytes);
    DrtOaRecording recording;
    return drt_oa_recording_recognise(bytes, size_bytes) &&
           drt_oa_recording_parse(&recording, bytes, size_bytes, NULL) &&
           fuzz_import(&drt_i915_perf_format, "game.i915", bytes, size_bytes);
}

static void prepare_recording(GPtrArray *seeds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recorded_gpus); i++) {
        const Gpu *gpu = recorded_gpus[i];
        put_own_metrics(gpu);
        Totals totals = make_late_totals(UINT32_MAX - 2 * PERIOD_TICKS);
        g_autoptr(GByteArray) file = begin_recording(gpu, "RenderBasic", BASIC_GUID, totals.ticks);
        for (int report = 0; report < 4; report++) {
            advance(&totals, PERIOD_TICKS);
            add_report(file, gpu, &totals);
        }
        add_clocks(file, gpu, totals.ticks);
        fuzz_add_seed(seeds, file->data, file->len);
    }
}

const FuzzTarget fuzz_oa_sets = {"oa-sets", prepare_sets, run_sets, 300};
const FuzzTarget fuzz_oa_recording = {"oa-recording", prepare_recording, run_recording, 100};
