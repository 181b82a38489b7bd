/* Importing i915-perf recordings, and their values beside those of IGT's own reader. */
#include "backends/intel/oa-recording.h"
#include "backends/intel/oa-xml.h"
#include "backends/intel/sources.h"
#include "engine/counters/naming.h"
#include "tests/backends/sources/intel/made-up.h"
#include "tests/backends/sources/intel/reading.h"
#include "tests/backends/sources/notes.h"
#include "tests/support/support.h"

#define PERIOD 16384
#define REPORT_RECORD_BYTES 264
#define ORACLE_PERIODS 6

static void add_reports(GByteArray *recording, const Gpu *gpu, Totals *totals, int count,
                        uint64_t period_ticks)
{
    for (int i = 0; i < count; i++) {
        advance(totals, period_ticks);
        add_report(recording, gpu, totals);
    }
}

static GByteArray *make_recording(const Gpu *gpu, Totals *totals, int count, uint64_t period_ticks)
{
    put_own_metrics(gpu);
    *totals = make_late_totals(UINT32_MAX - 3 * PERIOD);
    GByteArray *recording = begin_recording(gpu, "RenderBasic", BASIC_GUID, totals->ticks);
    add_reports(recording, gpu, totals, count, period_ticks);
    add_clocks(recording, gpu, totals->ticks);
    return recording;
}

static Reading open_recording(const GByteArray *recording)
{
    g_autofree char *path = save_recording(recording, "game.i915");
    return open_reading(path);
}

static void test_values(void)
{
    const Gpu *const gpus[] = {&haswell, &tiger_lake, &alchemist, &meteor_lake};
    for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++) {
        const double tick_hz = gpus[i]->tick_hz;
        Totals totals;
        g_autoptr(GByteArray) recording = make_recording(gpus[i], &totals, 11, PERIOD);
        /* An older recorder states the rate of the engine's clock. */
        if (gpus[i] == &meteor_lake)
            memcpy(recording->data + 24, &meteor_lake.engine_hz, sizeof meteor_lake.engine_hz);
        g_auto(Reading) reading = open_recording(recording);
        assert_near(read_mean(&reading, BASIC "gpu_busy"), 40, 1e-9);
        assert_near(read_mean(&reading, BASIC "avg_gpu_core_frequency"), 50 * tick_hz, 1e-5);
        assert_near(read_mean(&reading, BASIC "samples_written.per_second"), 108 * tick_hz, 1e-9);
        g_autoptr(GArray) samples = read_samples(&reading, BASIC "samples_written");
        g_assert_cmpuint(samples->len, ==, 10);
        const DrtSample last = g_array_index(samples, DrtSample, 9);
        g_assert_cmpfloat(last.value, ==, 108 * PERIOD);
        g_assert_cmpint(last.end_ns, ==, llround(10e9 * PERIOD / tick_hz));
        g_autofree char *notes = dup_notes(reading.session);
        g_assert_cmpstr(notes, ==, "");
    }
}

/* 100 % of few cycles and 10 % of many is not 55 %. Switches of context end no sample. */
static void test_ratio_of_sums(void)
{
    put_own_metrics(&tiger_lake);
    g_autoptr(GByteArray) recording = begin_recording(&tiger_lake, "RenderBasic", BASIC_GUID, 0);
    const uint64_t readings[][4] = {{0, 0, 0},
                                    {100, 10, 10, true},
                                    {PERIOD, 200, 100},
                                    {PERIOD + 9, 210, 150, true},
                                    {2 * (uint64_t)PERIOD, 380, 1000}};
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++)
        add_report(recording, &tiger_lake,
                   &(Totals){readings[i][0], .a[19] = readings[i][1], .a[24] = readings[i][2],
                             .is_switch = readings[i][3]});
    g_auto(Reading) reading = open_recording(recording);
    g_autoptr(GArray) samples = read_samples(&reading, BASIC "gpu_busy");
    g_assert_cmpuint(samples->len, ==, 2);
    g_assert_cmpfloat(g_array_index(samples, DrtSample, 0).value, ==, 100);
    g_assert_cmpfloat(g_array_index(samples, DrtSample, 1).value, ==, 10);
    assert_near(read_mean(&reading, BASIC "gpu_busy"), 19, 1e-9);
}

static void test_damage(void)
{
    Totals totals;
    g_autoptr(GByteArray) recording = make_recording(&tiger_lake, &totals, 5, PERIOD);
    add_record(recording, 3, NULL, 0);
    advance(&totals, UINT64_C(10) * PERIOD);
    add_reports(recording, &tiger_lake, &totals, 3, PERIOD);
    add_record(recording, 777, "12345678", 8);
    add_record(recording, 1, "12345678", 8);
    add_reports(recording, &tiger_lake, &totals, 4, PERIOD);
    recording->len -= 100;
    g_auto(Reading) reading = open_recording(recording);
    g_autoptr(GArray) samples = read_samples(&reading, BASIC "gpu_busy");
    g_assert_cmpuint(samples->len, ==, 4 + 2 + 2);
    g_assert_cmpuint(reading.counters->gap_count, ==, 2);
    const DrtCounterGap gap = reading.counters->gaps[0];
    g_assert_cmpint(gap.start_ns, ==, g_array_index(samples, DrtSample, 3).end_ns);
    g_assert_cmpint(gap.end_ns, ==, llround(15e9 * PERIOD / tiger_lake.tick_hz));
    g_assert_true(isnan(attribute(&reading, BASIC "gpu_busy", 0, gap.end_ns + 1000000)));
    g_autofree char *notes = dup_notes(reading.session);
    g_autofree char *place =
        g_strdup_printf("byte %u is cut", recording->len + 100 - REPORT_RECORD_BYTES);
    drt_test_assert_contains(notes, place);
    drt_test_assert_contains(notes, "1, the first of type 777");
    drt_test_assert_contains(notes, "not 256 bytes long are left out: 1");
    drt_test_assert_contains(notes, "2 gaps");

    g_autoptr(GByteArray) slow = make_recording(&haswell, &totals, 3, haswell.tick_hz / 4);
    g_auto(Reading) doubtful = open_recording(slow);
    g_autofree char *warning = dup_notes(doubtful.session);
    drt_test_assert_contains(warning, "wrap more than once");
}

static void assert_refused(const GByteArray *recording, const char *cause)
{
    g_autofree char *path = save_recording(recording, "bad.i915");
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_open_any(path, NULL, &error));
    drt_test_assert_contains(error->message, cause);
}

static void test_refusals(void)
{
    const struct {
        size_t offset;
        uint8_t value;
        const char *cause;
    } cases[] = {
        {8, 2, "of version 2"},       {23, 0xff, "before it has described its GPU"},
        {31, 1, "rate of its clock"}, {33, 0x01, "GPU 8086:0149"},
        {56, 14, "the format 14"},    {316, '9', "RenderBasic with the UUID 9111"},
        {371, 0xff, "topology"},
    };
    Totals totals;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) recording = make_recording(&tiger_lake, &totals, 3, PERIOD);
        recording->data[cases[i].offset] = cases[i].value;
        assert_refused(recording, cases[i].cause);
    }
    g_autoptr(GByteArray) single = make_recording(&tiger_lake, &totals, 1, PERIOD);
    assert_refused(single, "no two reports");
    put_metrics(&tiger_lake, NULL);
    assert_refused(single, "perf-configs/oa-tglgt2.xml and install it with “drawtime doctor");
    g_autofree char *other = dup_metrics(&haswell);
    put_metrics(&tiger_lake, other);
    assert_refused(single, "for another chip, hsw");
}

static void test_scrambled(void)
{
    Totals totals;
    g_autoptr(GByteArray) whole = make_recording(&tiger_lake, &totals, 3, PERIOD);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint read = 0;
    for (guint size_bytes = 1; size_bytes <= whole->len; size_bytes++) {
        g_autofree uint8_t *bytes = g_memdup2(whole->data, size_bytes);
        bytes[g_rand_int(random) % size_bytes] = g_rand_int(random);
        DrtOaRecording recording;
        read += drt_oa_recording_parse(&recording, bytes, size_bytes, NULL);
        g_assert_cmpuint(recording.whole_bytes, <=, size_bytes);
    }
    g_assert_cmpuint(read, >, whole->len / 2);
}

/* The same work at another period is no change. */
static void test_verbs(void)
{
    Totals totals;
    g_autoptr(GByteArray) fine = make_recording(&tiger_lake, &totals, 200, PERIOD);
    g_autoptr(GByteArray) coarse = make_recording(&tiger_lake, &totals, 100, UINT64_C(2) * PERIOD);
    g_autofree char *first = save_recording(fine, "fine.i915");
    g_autofree char *second = save_recording(coarse, "coarse.i915");
    g_autofree char *session = drt_test_dup_temp_path("fine.drawtime");
    g_autoptr(DrtTestRun) import =
        drt_test_run_drawtime(DRT_STRV("import", first, "-o", session), NULL);
    drt_test_assert_status(import, 0);
    g_autoptr(DrtTestRun) compare =
        drt_test_run_drawtime(DRT_STRV("compare", session, second, "--json"), NULL);
    drt_test_assert_status(compare, 0);
    drt_test_assert_contains(compare->out, BASIC "samples_written.per_second");
    g_assert_false(g_regex_match_simple("\"significant\" *: *true", compare->out, 0, 0));

    put_metrics(&tiger_lake, NULL);
    g_autoptr(DrtTestRun) report = drt_test_run_drawtime(DRT_STRV("report", session), NULL);
    drt_test_assert_status(report, 0);
    drt_test_assert_contains(report->out, "Busy (" BASIC "gpu_busy)");
    g_autoptr(DrtTestRun) export = drt_test_run_drawtime(
        DRT_STRV("export", session, "--format", "csv", "--table", "counters"), NULL);
    drt_test_assert_contains(export->out, ",1769472");
}

/* Random steps, in which each counter wraps once. As in hardware, Haswell's A39 takes in the killed
 * samples that are subtracted from it. */
static GByteArray *make_random_recording(const Gpu *gpu, const DrtOaSet *set, GRand *random)
{
    Totals totals = make_late_totals(UINT64_C(1) << 20);
    GByteArray *recording = begin_recording(gpu, set->symbol, set->guid, 0);
    add_report(recording, gpu, &totals);
    for (int period = 0; period < ORACLE_PERIODS; period++) {
        totals.ticks += PERIOD + g_rand_int_range(random, 0, 100);
        totals.clocks += g_rand_int_range(random, 300000, 1200000);
        for (size_t i = 0; i < 45; i++) {
            const uint64_t unit = gpu->layout == DRT_OA_GEN8 && i < 32 ? 1u << 30 : 1u << 21;
            /* One period is idle, for the quotients by zero. */
            totals.a[i] +=
                period == 2 ? 0 : (i == 39 ? 50 : 46 - i) * unit + g_rand_int(random) % unit;
        }
        for (size_t i = 0; period != 2 && i < 8; i++) {
            totals.b[i] += (9 - i) * 100000 + g_rand_int_range(random, 0, 100000);
            totals.c[i] += (9 - i) * 100000 + g_rand_int_range(random, 0, 100000);
        }
        add_report(recording, gpu, &totals);
    }
    add_clocks(recording, gpu, UINT64_C(1) << 22);
    return recording;
}

static const DrtOaCounter *find_counter(const DrtOaSet *set, const char *symbol)
{
    for (guint i = 0; i < set->counters->len; i++) {
        if (g_str_equal(g_array_index(set->counters, DrtOaCounter, i).symbol, symbol))
            return &g_array_index(set->counters, DrtOaCounter, i);
    }
    g_error("%s has no %s", set->symbol, symbol);
}

/* Period -1 is the whole. The reader prints six decimals. */
static void compare_value(const Reading *reading, const DrtOaSet *set, const DrtOaCounter *counter,
                          int period, double expected)
{
    g_autofree char *prefix = g_strconcat("intel.oa.", set->key, ".", NULL);
    char id[DRT_MAX_ID_BYTES];
    drt_counter_make_id(prefix, counter->key, id, sizeof id);
    g_autoptr(GArray) samples = read_samples(reading, id);
    g_assert_cmpuint(samples->len, ==, ORACLE_PERIODS);
    const DrtSample *all = (const DrtSample *)samples->data;
    double value =
        period < 0 ? attribute(reading, id, 0, all[ORACLE_PERIODS - 1].end_ns) : all[period].value;
    value /= g_str_equal(counter->units, "us") ? 1000 : 1;
    const double margin =
        g_str_equal(counter->type, "float") ? 0.51e-6 + fabs(expected) * 1e-15 : 0;
    if (!(fabs(value - expected) <= margin)) {
        g_test_message("%s is %f in period %d, and %f for the reader", id, value, period, expected);
        g_test_fail();
    }
}

/* Returns how many counters the reader has. */
static guint compare_set(const Gpu *gpu, const DrtOaSet *set, GRand *random)
{
    g_autoptr(GByteArray) recording = make_random_recording(gpu, set, random);
    g_autofree char *path = save_recording(recording, "set.i915");
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV("i915-perf-reader", "-c", "all", "-r", path), NULL);
    drt_test_assert_status(run, 0);
    g_assert_null(strstr(run->out, "WARNING"));
    g_auto(Reading) reading = open_reading(path);
    g_auto(GStrv) lines = g_strsplit(run->out, "\n", -1);
    int period = -1;
    guint count = 0;
    for (GStrv line = lines; *line; line++) {
        period += g_str_has_prefix(*line, " report");
        if (!g_str_has_prefix(*line, "   "))
            continue;
        g_auto(GStrv) parts = g_strsplit(*line + 3, ": ", 2);
        compare_value(&reading, set, find_counter(set, parts[0]), period,
                      g_ascii_strtod(parts[1], NULL));
        count += period < 0;
    }
    g_assert_cmpint(period, ==, ORACLE_PERIODS - 1);

    guint own = 0;
    for (uint32_t i = 0; i < reading.counters->recorded_count; i++) {
        const DrtCounter *counter =
            drt_catalogue_get(reading.counters->catalogue, reading.counters->recorded[i]);
        own += g_regex_match_simple("^intel\\.oa\\.\\w+\\.\\w+$", counter->id, 0, 0);
    }
    g_assert_cmpuint(own, ==, count);
    return count;
}

static void test_reader(gconstpointer data)
{
    const Gpu *gpu = data;
    g_autofree char *reader = g_find_program_in_path("i915-perf-reader");
    if (!reader || !g_getenv("DRT_FIXTURES")) {
        g_test_skip("It needs i915-perf-reader, and IGT 1.27.1's metric sets in DRT_FIXTURES");
        return;
    }
    g_autofree char *path =
        g_strdup_printf("%s/oa-xml/igt-1.27.1/oa-%s.xml", g_getenv("DRT_FIXTURES"), gpu->chipset);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    put_metrics(gpu, text);
    g_autoptr(DrtOaMetrics) metrics = drt_oa_metrics_parse(text, strlen(text), NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    guint count = 0;
    for (guint i = 0; i < metrics->sets->len; i++)
        count += compare_set(gpu, drt_oa_metrics_get(metrics, i), random);
    g_test_message("%u counters in %u sets", count, metrics->sets->len);
    g_assert_cmpuint(count, >, 250);
}

int main(int argc, char **argv)
{
    use_own_data_folder();
    g_test_init(&argc, &argv, NULL);
    static const DrtLogFormat *const formats[] = {&drt_i915_perf_format, NULL};
    drt_log_formats_set(formats);
    static const Gpu haswell_gt3 = {"hsw", 0x0d26, DRT_OA_HASWELL, 12500000, 12500000, 2, 2, 10};
    g_test_add_func("/oa-import/values", test_values);
    g_test_add_func("/oa-import/ratio-of-sums", test_ratio_of_sums);
    g_test_add_func("/oa-import/damage", test_damage);
    g_test_add_func("/oa-import/refusals", test_refusals);
    g_test_add_func("/oa-import/scrambled", test_scrambled);
    g_test_add_func("/oa-import/verbs", test_verbs);
    g_test_add_data_func("/oa-import/reader/haswell", &haswell, test_reader);
    g_test_add_data_func("/oa-import/reader/haswell-gt3", &haswell_gt3, test_reader);
    g_test_add_data_func("/oa-import/reader/tiger-lake", &tiger_lake, test_reader);
    return g_test_run();
}
