/* Decoding reports, and what is known of a device. */
#include "backends/intel/oa-device.h"
#include "tests/backends/sources/intel/made-up.h"

#define PERIOD 8192

typedef struct {
    uint64_t start_ticks;
    uint64_t end_ticks;
    bool is_gap;
    double counts[DRT_OA_MAX_INPUTS];
} Sample;

static DrtOaDecoder decoder;
static Sample samples[16];
static size_t sample_count;

static void take(uint64_t start_ticks, uint64_t end_ticks, const double *counts, void *data)
{
    g_assert_cmpuint(sample_count, <, G_N_ELEMENTS(samples));
    samples[sample_count] = (Sample){start_ticks, end_ticks, !counts};
    if (counts)
        memcpy(samples[sample_count].counts, counts, decoder.count * sizeof *counts);
    sample_count++;
}

static void feed(const Gpu *gpu, Totals *totals, uint64_t ticks)
{
    uint8_t report[MAX_REPORT_BYTES];
    advance(totals, ticks);
    g_autofree uint8_t *exact = g_memdup2(report, write_report(gpu, totals, report));
    drt_oa_decoder_add(&decoder, exact);
}

static uint32_t list_inputs(DrtOaLayout layout, DrtOaInput *inputs)
{
    uint32_t count = 0;
    for (DrtOaBank bank = 0; bank < DRT_OA_BANKS; bank++) {
        for (uint32_t i = 0; drt_oa_layout_has(layout, (DrtOaInput){bank, i}); i++)
            inputs[count++] = (DrtOaInput){bank, i};
    }
    return count;
}

static bool is_wide(const Gpu *gpu, uint32_t a)
{
    return gpu->layout == DRT_OA_XE2 || (gpu->layout == DRT_OA_GEN8 && a < 32) ||
           (gpu->layout == DRT_OA_XE_HPG && ((a >= 4 && a < 24) || (a >= 28 && a < 32)));
}

/* Every counter wraps, and in the last period each advances by more than 32 bits hold. */
static void test_layouts(void)
{
    const Gpu *const gpus[] = {&haswell, &tiger_lake, &alchemist, &meteor_lake, &lunar_lake};
    const uint32_t counts[] = {62, 54, 56, 56, 66};
    for (size_t g = 0; g < G_N_ELEMENTS(gpus); g++) {
        DrtOaInput inputs[DRT_OA_MAX_INPUTS];
        const uint32_t count = list_inputs(gpus[g]->layout, inputs);
        g_assert_cmpuint(count, ==, counts[g]);
        sample_count = 0;
        drt_oa_decoder_init(&decoder, gpus[g]->layout, inputs, count, PERIOD, true, take, NULL);
        Totals totals = make_late_totals(UINT32_MAX - 3 * PERIOD);
        for (int i = 0; i < 6; i++)
            feed(gpus[g], &totals, PERIOD);
        for (size_t i = 0; i < G_N_ELEMENTS(totals.a); i++)
            totals.a[i] += (i + 1) << 32;
        feed(gpus[g], &totals, PERIOD);

        g_assert_cmpuint(sample_count, ==, 6);
        for (size_t s = 0; s < sample_count; s++) {
            g_assert_cmpuint(samples[s].end_ticks, ==, (s + 1) * PERIOD);
            for (uint32_t i = 0; i < count; i++) {
                const uint32_t n = inputs[i].index;
                const double rates[DRT_OA_BANKS] = {1, 50, n + 1, 10 + n, 20 + n, n + 1};
                const bool leaps = s == 5 && is_wide(gpus[g], n) &&
                                   (inputs[i].bank == DRT_OA_A || inputs[i].bank == DRT_OA_PEC);
                g_assert_cmpfloat(samples[s].counts[i], ==,
                                  rates[inputs[i].bank] * PERIOD + (leaps ? (n + 1) * 0x1p32 : 0));
            }
        }
    }
}

static void test_sequence(void)
{
    sample_count = 0;
    drt_oa_decoder_init(&decoder, DRT_OA_GEN8, &(DrtOaInput){DRT_OA_A, 1}, 1, 1000, true, take,
                        NULL);
    Totals totals = {0};
    const int steps[] = {5, 300, 0, 700, 400, 0, 600, 1000, 3000, 1000, -50, 1000, 200};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (i == 6)
            drt_oa_decoder_lose(&decoder);
        feed(&tiger_lake, &totals, (int64_t)steps[i]);
    }
    drt_oa_decoder_flush(&decoder);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < sample_count; i++)
        g_string_append_printf(text, samples[i].is_gap ? "%d-%d " : "%d-%d=%.0f ",
                               (int)samples[i].start_ticks, (int)samples[i].end_ticks,
                               samples[i].counts[0]);
    g_assert_cmpstr(text->str, ==,
                    "0-1000=2000 1000-1400=800 1400-2000 2000-3000=2000 3000-6000 6000-7000=2000 "
                    "7000-7000 7000-8000=2000 8000-8200=400 ");
}

static int64_t get(const DrtOaDevice *device, const char *name)
{
    uint64_t value;
    return drt_oa_device_get_variable(device, name, &value) ? (int64_t)value : -1;
}

static void test_i915_topology(void)
{
    const Gpu two_slices = {.slices = 2, .slice_cores = 2, .core_eus = 10};
    g_autoptr(GByteArray) bytes = make_i915_topology(&two_slices);
    bytes->data[18] = 2;    /* the second slice lacks its first subslice */
    bytes->data[19] = 0xfe; /* and the first subslice an EU */
    DrtOaDevice device = {drt_oa_chip_find(0x0d26)};
    g_assert_true(drt_oa_device_read_i915_topology(&device, bytes->data, bytes->len));
    g_assert_cmpint(get(&device, "EuCoresTotalCount"), ==, 29);
    g_assert_cmpint(get(&device, "SubsliceMask"), ==, 0x13);
    g_assert_cmpint(get(&device, "EuSlicesTotalCount"), ==, 2);
    g_assert_cmpint(get(&device, "L3BankTotalCount"), ==, -1);
    for (size_t size_bytes = 0; size_bytes < 27; size_bytes++) {
        g_autofree uint8_t *cut = g_memdup2(bytes->data, size_bytes);
        g_assert_false(drt_oa_device_read_i915_topology(&device, cut, size_bytes));
    }

    g_autoptr(GByteArray) flat = make_i915_topology(&alchemist);
    flat->data[17] = 0xb0;
    device.chip = drt_oa_chip_find(alchemist.id);
    g_assert_true(drt_oa_device_read_i915_topology(&device, flat->data, flat->len));
    const char *const names[] = {"GtSlice0",  "GtSlice1",  "GtSlice1XeCore2", "GtSlice1XeCore3",
                                 "GtXeCore5", "GtSlice99", "SliceMask",       "Gt"};
    const int values[] = {0, 1, 0, 1, 1, 0, 2, -1};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpint(get(&device, names[i]), ==, values[i]);
}

static void test_xe_topology(void)
{
    const uint32_t words[] = {1 << 16, 4, 0x0f, 2 << 16, 4, 0xff,        3 << 16, 4,     0xf0f,
                              5 << 16, 4, 0xff, 9 << 16, 0, 1 | 1 << 16, 4,       0xffff};
    DrtOaDevice device = {drt_oa_chip_find(lunar_lake.id)};
    g_assert_false(drt_oa_device_read_xe_topology(&device, (void *)words, sizeof words - 1, 0));
    g_assert_true(drt_oa_device_read_xe_topology(&device, (void *)words, sizeof words, 0));
    g_assert_cmpint(get(&device, "VectorEngineTotalCount"), ==, 64);
    g_assert_cmpint(get(&device, "SliceTotalCount"), ==, 2);
    g_assert_cmpint(get(&device, "GeometryPipeTotalCount"), ==, 2);
    g_assert_cmpint(get(&device, "DepthPipeTotalCount"), ==, 4);
    g_assert_cmpint(get(&device, "ColorPipeTotalCount"), ==, 4);
    g_assert_cmpint(get(&device, "L3BankTotalCount"), ==, 8);
    g_assert_cmpint(get(&device, "SqidiTotalCount"), ==, 2);
    g_assert_cmpint(get(&device, "CopyEngineTotalCount"), ==, 2);
}

static void test_chips(void)
{
    const struct {
        uint32_t id;
        const char *chipset;
    } cases[] = {{0x0a26, "hsw"},    {0x0a84, "bxt"},    {0x1921, "sklgt2"}, {0x1923, "sklgt3"},
                 {0x1902, NULL},     {0x9a68, "tglgt1"}, {0xa7a0, "adl"},    {0x56a0, "acmgt3"},
                 {0x7d55, "mtlgt3"}, {0xe20b, "bmg"},    {0x0166, NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DrtOaChip *chip = drt_oa_chip_find(cases[i].id);
        g_assert_cmpstr(chip ? chip->chipset : NULL, ==, cases[i].chipset);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/oa-reports/layouts", test_layouts);
    g_test_add_func("/oa-reports/sequence", test_sequence);
    g_test_add_func("/oa-reports/i915-topology", test_i915_topology);
    g_test_add_func("/oa-reports/xe-topology", test_xe_topology);
    g_test_add_func("/oa-reports/chips", test_chips);
    return g_test_run();
}
