/* The source of Intel's hardware counters, on a stand-in for the kernel. */
#include "backends/intel/sources.h"
#include "engine/record/backends.h"
#include "engine/record/survey.h"
#include "engine/remote/protocol.h"
#include "tests/backends/sources/intel/kernel.h"
#include "tests/backends/sources/intel/reading.h"
#include "tests/backends/sources/notes.h"
#include "tests/engine/record/harness.h"
#include "tests/support/targets.h"

#define MAX_SAMPLES 64
/* What the best of three readings of the clock may take on a busy machine. */
#define CLOCK_MARGIN_NS 200000

typedef struct {
    const Gpu *gpu;
    const char *driver;
} Setup;

typedef struct {
    const DrtBatchSource *batch;
    void *state;
    int count;
    int gaps;
    struct {
        int64_t start_ns;
        int64_t end_ns;
        double ticks;
        double written;
    } samples[MAX_SAMPLES];
} Stream;

static void take(int64_t start_ns, int64_t end_ns, const double *values, void *data)
{
    Stream *self = data;
    self->gaps += !values;
    if (values && self->count < MAX_SAMPLES)
        self->samples[self->count++] =
            (typeof(*self->samples)){start_ns, end_ns, values[0], values[1]};
}

static gboolean collect(Stream *self)
{
    g_autoptr(GError) error = NULL;
    self->batch->collect(self->state, take, self, &error);
    g_assert_no_error(error);
    return self->count == MAX_SAMPLES;
}

static Stream open_stream(const Setup *setup)
{
    kernel_boot(setup->gpu, setup->driver);
    put_own_metrics(setup->gpu);
    g_autoptr(GError) error = NULL;
    g_assert_true(drt_intel_oa_source.serves(kernel_get_gpu()));
    Stream self = {drt_intel_oa_source.batch,
                   drt_intel_oa_source.open(kernel_get_gpu(), 0, &error)};
    g_assert_no_error(error);
    return self;
}

static uint32_t find_row(const Stream *self, const char *suffix)
{
    const DrtSourceTable table = self->batch->get_table(self->state);
    uint32_t row = 0;
    while (!g_str_has_suffix(drt_source_table_get(&table, row)->id, suffix))
        g_assert_cmpuint(++row, <, table.count);
    return row;
}

static gboolean start(Stream *self, GError **error)
{
    const uint32_t rows[] = {find_row(self, "ticks"), find_row(self, "26")};
    self->count = 0;
    return self->batch->start(self->state, rows, G_N_ELEMENTS(rows), error);
}

static void test_sampling(gconstpointer data)
{
    const Setup *setup = data;
    Stream stream = open_stream(setup);
    const int64_t period_ns = stream.batch->get_period_ns(stream.state);
    g_assert_true(period_ns > 250000 && period_ns <= 500000);
    g_assert_true(start(&stream, NULL));
    g_assert_cmpstr(kernel_get_registers(), ==,
                    setup->gpu == &haswell ? "9888=1 9888=ffffffff 2710=3 "
                                           : "9888=1 9888=ffffffff 2710=3 e458=4 ");
    drt_test_wait_until(collect(&stream));
    for (int i = 0; i < MAX_SAMPLES; i++) {
        assert_near(stream.samples[i].ticks * 1e9 / setup->gpu->tick_hz, period_ns, 1e-5);
        g_assert_cmpfloat(stream.samples[i].written, ==, 27 * stream.samples[i].ticks);
        g_assert_cmpint(ABS(stream.samples[i].end_ns - kernel_get_report_ns(i + 1)), <,
                        CLOCK_MARGIN_NS);
        g_assert_true(i == 0 || stream.samples[i].start_ns == stream.samples[i - 1].end_ns);
    }
    g_assert_cmpint(stream.gaps, ==, 0);

    const int64_t next_ns = kernel_get_report_ns(kernel.reports + 5);
    stream.count = 0;
    kernel.reports_to_lose = 5;
    drt_test_wait_until(collect(&stream));
    g_assert_cmpint(stream.gaps, ==, 1);
    g_assert_cmpint(ABS(stream.samples[0].start_ns - next_ns), <, CLOCK_MARGIN_NS);

    stream.batch->stop(stream.state);
    g_assert_true(start(&stream, NULL));
    g_assert_cmpint(kernel.uploads, ==, 1);
    stream.batch->stop(stream.state);
    drt_intel_oa_source.close(stream.state);
}

static void test_faults(gconstpointer data)
{
    const Setup *setup = data;
    const gboolean is_xe = g_str_equal(setup->driver, "xe");
    Stream stream = open_stream(setup);
    g_autoptr(GError) busy = NULL;
    kernel.is_busy = kernel.races_upload = TRUE;
    g_assert_false(start(&stream, &busy));
    drt_test_assert_contains(busy->message, "only one can");

    kernel.is_busy = FALSE;
    g_assert_true(start(&stream, NULL));
    drt_test_wait_until(collect(&stream));
    kernel.overruns = 1;
    stream.count = 0;
    if (is_xe)
        g_assert_false(stream.batch->collect(stream.state, take, &stream, NULL));
    else
        drt_test_wait_until(collect(&stream) && stream.gaps == 1);

    g_autoptr(GError) failed = NULL;
    kernel.read_error = EFAULT;
    g_assert_false(stream.batch->collect(stream.state, take, &stream, &failed));
    drt_test_assert_contains(failed->message, g_strerror(EFAULT));
    stream.batch->stop(stream.state);
    drt_intel_oa_source.close(stream.state);

    g_autoptr(GError) denied = NULL;
    kernel.is_paranoid = TRUE;
    g_assert_null(drt_intel_oa_source.open(kernel_get_gpu(), 0, &denied));
    drt_test_assert_contains(denied->message, is_xe
                                                  ? "sudo sysctl dev.xe.observation_paranoid=0"
                                                  : "sudo sysctl dev.i915.perf_stream_paranoid=0");
}

static void test_unknown_chip(void)
{
    static const Gpu ivy_bridge = {"ivb", 0x0166};
    kernel_boot(&ivy_bridge, "i915");
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_intel_oa_source.open(kernel_get_gpu(), 0, &error));
    drt_test_assert_contains(error->message, "knows no metric sets");
}

static void wait_for_reports(int count)
{
    const int until = g_atomic_int_get(&kernel.reports) + count;
    drt_test_wait_until(g_atomic_int_get(&kernel.reports) >= until);
}

static void test_recording(void)
{
    kernel_boot(&tiger_lake, "i915");
    put_own_metrics(&tiger_lake);
    g_autoptr(DrtLaunch) launch = make_script_launch("agent stream frames=3 await=go");
    launch->counters = g_strdup("3D,intel.oa.other.gpu_busy");
    g_autoptr(DrtRecorder) recorder =
        drt_test_record_launch(launch, &(DrtRecorderOptions){.capture_output = TRUE}, NULL);
    g_assert_nonnull(recorder);
    wait_for_reports(20);
    g_atomic_int_set(&kernel.reports_to_lose, 10);
    drt_test_wait_until(!g_atomic_int_get(&kernel.reports_to_lose));
    wait_for_reports(20);
    drt_recorder_set_counters(recorder, "intel.oa.other.*");
    drt_test_wait_until(g_atomic_int_get(&kernel.streams) == 2);
    wait_for_reports(20);
    touch("go");
    wait_until_finished(recorder);

    put_metrics(&tiger_lake, NULL);
    g_auto(Reading) reading = open_reading(drt_recorder_get_path(recorder));
    assert_near(read_mean(&reading, BASIC "gpu_busy"), 40, 1e-9);
    assert_near(read_mean(&reading, "intel.oa.other.gpu_busy"), 40, 1e-9);
    assert_near(read_mean(&reading, BASIC "gti_read_throughput.per_second"), 63 * 64 * 19.2e6,
                1e-9);
    g_assert_cmpuint(reading.counters->gap_count, ==, 1);
    g_assert_cmpint(
        ABS(reading.counters->gaps->end_ns - reading.counters->gaps->start_ns - 11 * 426667), <,
        2 * CLOCK_MARGIN_NS);
    g_autofree char *notes = dup_notes(reading.session);
    drt_test_assert_contains(notes, "not recorded: intel.oa.other.raw.");
    drt_test_assert_contains(notes, "Samples were lost");

    /* Work of 5 ms gets what was counted meanwhile, and work shorter than the period nothing. */
    g_autoptr(GArray) samples = read_samples(&reading, BASIC "samples_written");
    const int64_t start_ns = g_array_index(samples, DrtSample, 1).start_ns + 1000;
    g_assert_cmpint(start_ns, >, 0);
    assert_near(attribute(&reading, BASIC "samples_written", start_ns, start_ns + 5000000),
                108 * 96000, 0.05);
    g_assert_true(isnan(attribute(&reading, BASIC "samples_written", start_ns, start_ns + 400000)));
}

static void test_survey(void)
{
    kernel_boot(&lunar_lake, "xe");
    put_metrics(&lunar_lake, NULL);
    g_autoptr(DrtSurvey) before = drt_survey_new_for("", NULL, NULL);
    drt_test_assert_contains(before->file_note, "lib/xe/oa-configs/oa-lnl.xml");
    g_autoptr(GError) error = NULL;
    g_assert_false(drt_survey_check(before, BASIC "*", &error));
    drt_test_assert_contains(error->message, "doctor --install oa-lnl.xml");

    put_own_metrics(&lunar_lake);
    g_autoptr(DrtSurvey) after = drt_survey_new_for("", NULL, NULL);
    g_assert_null(after->file_note);
    g_assert_true(drt_survey_check(after, BASIC "*,3d", NULL));
    g_assert_cmpint(kernel.streams + kernel.uploads, ==, 0);

    g_autoptr(GVariant) sent = g_variant_ref_sink(drt_encode_survey(after));
    g_autoptr(DrtSurvey) far = drt_decode_survey(sent, NULL);
    g_assert_true(drt_survey_check(far, BASIC "gpu_busy", NULL));
}

int main(int argc, char **argv)
{
    use_own_data_folder();
    g_unsetenv("XDG_DATA_DIRS"); /* the Vulkan drivers are there */
    g_test_init(&argc, &argv, NULL);
    static const DrtSource *sources[2];
    static const DrtBackends backends = {sources, NULL, "/nowhere"};
    sources[0] = kernel_get_source();
    drt_backends_set(&backends);

    static const Setup setups[] = {
        {&haswell, "i915"},  {&tiger_lake, "i915"}, {&alchemist, "i915"},
        {&tiger_lake, "xe"}, {&meteor_lake, "xe"},  {&lunar_lake, "xe"},
    };
    for (const Setup *setup = setups; setup < setups + G_N_ELEMENTS(setups); setup++) {
        g_autofree char *name =
            g_strdup_printf("/oa-stream/sampling/%s-%s", setup->gpu->chipset, setup->driver);
        g_test_add_data_func(name, setup, test_sampling);
    }
    g_test_add_data_func("/oa-stream/faults/i915", &setups[1], test_faults);
    g_test_add_data_func("/oa-stream/faults/xe", &setups[3], test_faults);
    g_test_add_func("/oa-stream/unknown-chip", test_unknown_chip);
    g_test_add_func("/oa-stream/recording", test_recording);
    g_test_add_func("/oa-stream/survey", test_survey);
    return g_test_run();
}
