/* NVIDIA's sources, over a stand-in for its libraries. */
#include "backends/nvidia/sources.h"
#include "tests/backends/sources/fake-nvidia.h"
#include "tests/backends/sources/machine.h"

#define NVIDIA 0x10de

static Machine *open_gpu(uint32_t bus, const DrtSource *batch, FakeNvidia behaviour)
{
    fake_nvidia = behaviour;
    const DrtStreamMessage device = at_pci(NVIDIA, bus, 0);
    return machine_open(&device, batch, getpid());
}

static void test_nvml(void)
{
    g_autoptr(Machine) machine = open_gpu(2, NULL, (FakeNvidia){0});
    assert_readings(machine, (Expected[]){{"gpu.busy", 20},
                                          {"gpu.memory_busy", 5},
                                          {"gpu.clock", 1000e6},
                                          {"gpu.memory_clock", 1002e6},
                                          {"gpu.power", 123.456},
                                          {"gpu.memory_used", 5e9},
                                          {"process.gpu_memory", 777},
                                          {"gpu.throttled", 100},
                                          {"gpu.throttled_power", 100},
                                          {"gpu.throttled_thermal", 0},
                                          {"gpu.temperature", NO_VALUE},
                                          {"nvidia.fan_setting", NO_VALUE},
                                          {NULL}});
    drt_test_assert_contains(get_reason(machine, "nvidia.sm_busy"), "Hopper");

    fake_nvidia.nvml_result = 15;
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) reading = read_source_of(machine, "gpu.busy", &error);
    drt_test_assert_contains(error->message, "GPU is lost");
    assert_close("busy", get_value(reading, "gpu.busy"), NO_VALUE);
    drt_source_set_close(machine->set);
    g_assert_cmpint(fake_nvidia.nvml_users, ==, 0);
}

static void test_matching(void)
{
    g_autoptr(Machine) absent = open_gpu(3, NULL, (FakeNvidia){0});
    drt_test_assert_contains(get_reason(absent, "gpu.busy"), "Not Found");
    g_autoptr(Machine) nameless = machine_open(&(DrtStreamMessage){.vendor_id = NVIDIA}, NULL, 0);
    g_assert_nonnull(get_reason(nameless, "gpu.busy"));
    g_autoptr(Machine) by_uuid =
        machine_open(&(DrtStreamMessage){.vendor_id = NVIDIA, .address.uuid = {1}}, NULL, 0);
    assert_readings(by_uuid, (Expected[]){{"gpu.busy", 10}, {NULL}});
}

static void test_gpm(void)
{
    g_autoptr(Machine) machine = open_gpu(1, NULL, (FakeNvidia){.has_gpm = TRUE});
    g_autoptr(GHashTable) first = read_source_of(machine, "nvidia.sm_busy", NULL);
    assert_close("the first", get_value(first, "nvidia.sm_busy"), NO_VALUE);
    assert_readings(machine, (Expected[]){{"nvidia.sm_busy", 2},
                                          {"nvidia.fp32_busy", 12},
                                          {"nvidia.pcie_sent", 20 << 20},
                                          {NULL}});
}

static void test_permission(void)
{
    g_autoptr(Machine) machine = open_gpu(1, &drt_cupti_source, (FakeNvidia){.cupti_result = 35});
    drt_test_assert_contains(get_reason(machine, "nvidia.hw.sm_active"),
                             "options nvidia NVreg_RestrictProfilingToAdminUsers=0");
}

typedef struct {
    int count;
    int64_t start_ns;
    int64_t end_ns;
} Samples;

static void take_sample(int64_t start_ns, int64_t end_ns, const double *values, void *data)
{
    Samples *samples = data;
    if (samples->count++ == 0)
        samples->start_ns = start_ns;
    else
        g_assert_cmpint(start_ns, ==, samples->end_ns);
    samples->end_ns = end_ns;
    g_assert_cmpfloat(values[0], ==, 100 + strlen("lts__bytes.sum.per_second"));
    g_assert_cmpfloat(values[1], ==,
                      100 +
                          strlen("TPC.Triage.sm__cycles_active.avg.pct_of_peak_sustained_elapsed"));
}

static void test_cupti(void)
{
    g_autoptr(Machine) machine = open_gpu(1, &drt_cupti_source, (FakeNvidia){0});
    g_assert_nonnull(get_reason(machine, "nvidia.hw.ray_tracing"));
    const DrtCatalogue *counters = machine->set->offer.counters;
    const DrtCounter *raw =
        drt_catalogue_get(counters, drt_catalogue_find_id(counters, "nvidia.hw.lts_bytes"));
    g_assert_cmpint(raw->traits.flags, ==, DRT_COUNTER_RAW);
    g_assert_cmpint(raw->traits.unit, ==, DRT_UNIT_BYTES_PER_SECOND);

    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    drt_source_set_choose(
        machine->set, DRT_STRV(raw->id, "nvidia.hw.sm_active", "nvidia.hw.instructions"), left_out);
    g_assert_cmpuint(left_out->len, ==, 1);
    g_assert_cmpstr(left_out->pdata[0], ==, "nvidia.hw.instructions");

    const DrtOpenSource *open = &g_array_index(machine->set->sources, DrtOpenSource, 0);
    const DrtBatchSource *batch = drt_cupti_source.batch;
    const int64_t before_ns = g_get_monotonic_time() * 1000;
    g_assert_true(batch->start(open->state, (const void *)open->chosen->data, 2, NULL));
    Samples samples = {0};
    drt_test_wait_until(batch->collect(open->state, take_sample, &samples, NULL) &&
                        samples.count > 100);
    g_assert_cmpint(samples.start_ns, >=, before_ns);
    g_assert_cmpint(samples.end_ns, <=, g_get_monotonic_time() * 1000 + 100000);
    g_assert_cmpint((samples.end_ns - samples.start_ns) / samples.count, <=, 1000000);

    /* Samples with times that cannot be right are never shown. */
    const int count = samples.count;
    fake_nvidia.clock_error_ns = INT64_C(3600000000000);
    g_usleep(20000);
    g_autoptr(GError) error = NULL;
    g_assert_false(batch->collect(open->state, take_sample, &samples, &error));
    g_assert_cmpint(samples.count, ==, count);
    g_clear_error(&error);
    fake_nvidia.overflows = TRUE;
    g_assert_false(batch->collect(open->state, take_sample, &samples, &error));
    drt_test_assert_contains(error->message, "overflowed");
    batch->stop(open->state);
    g_assert_cmpint(fake_nvidia.samplers, ==, 0);
}

int main(int argc, char **argv)
{
    /* The program is linked with the stand-ins, so no real library is ever loaded in their place.
     */
    g_setenv("DRAWTIME_CUPTI", "libnvidia-ml.so.1", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_assert_cmpint(cuInit(0), ==, 0);
    g_test_add_func("/nvidia/nvml", test_nvml);
    g_test_add_func("/nvidia/matching", test_matching);
    g_test_add_func("/nvidia/gpm", test_gpm);
    g_test_add_func("/nvidia/permission", test_permission);
    g_test_add_func("/nvidia/cupti", test_cupti);
    return g_test_run();
}
