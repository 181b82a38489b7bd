/* The recorder's side of counters, with sources and clocks that the test controls. */
#include "engine/analysis/counters.h"
#include "engine/record/backends.h"
#include "tests/engine/record/harness.h"
#include "tests/support/sessions.h"
#include "tests/support/targets.h"

#include <math.h>

#define PERIOD_NS 10000000
#define STAY "stream counters frames=3 await=go"

static struct {
    int reads;
    int extra_reads;
    int is_failing;
    int is_stuck;
    int was_stuck;
    int batch_opens;
    int batch_rows;
    int batches;
    int batch_samples;
    int holds;
} seen;

#define GET(field) g_atomic_int_get(&seen.field)

static const DrtSourceCounter rows[] = {
    {"gpu.busy"},
    {"test.extra", "Extra", .unit = DRT_UNIT_WATTS},
    {"test.energy", "Energy", .unit = DRT_UNIT_WATTS, .reading = DRT_READING_TOTAL},
    {"test.absent", "Absent"},
    {"device.cores", .reading = DRT_READING_CONSTANT},
};

static void *open_source(const DrtGpu *gpu, pid_t pid, GError **error)
{
    return g_new0(char, 1);
}

static gboolean read_source(void *self, const gboolean *wanted, double *values, GError **error)
{
    while (GET(is_stuck)) {
        g_atomic_int_set(&seen.was_stuck, TRUE);
        g_usleep(1000);
    }
    g_atomic_int_add(&seen.extra_reads, wanted[1] && !wanted[3]);
    gboolean is_failing = GET(is_failing);
    if (is_failing) {
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, "It fell off.");
    } else {
        const double read[] = {42, 7, 50 * (g_get_monotonic_time() / 1e6), NAN, 8};
        memcpy(values, read, sizeof read);
    }
    g_atomic_int_inc(&seen.reads);
    return !is_failing;
}

static const DrtSource polled = {
    "Sensor",
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = PERIOD_NS,
    .open = open_source,
    .close = g_free,
    .read = read_source,
};

static const DrtSourceCounter batch_rows[] = {
    {"test.hw.a", "A"}, {"test.hw.b", "B"}, {"test.hw.c", "C"}, {"test.hw.raw", "Raw"}};

static void *open_batch(const DrtGpu *gpu, pid_t pid, GError **error)
{
    g_atomic_int_inc(&seen.batch_opens);
    return g_new0(int64_t, 1);
}

static gboolean offers(void *self, uint32_t row)
{
    return TRUE;
}

static DrtSourceTable get_table(void *self)
{
    return (DrtSourceTable)DRT_SOURCE_TABLE(batch_rows);
}

static gboolean fits(void *self, const uint32_t *chosen, uint32_t count)
{
    return count <= 2;
}

static gboolean start_batch(void *self, const uint32_t *chosen, uint32_t count, GError **error)
{
    *(int64_t *)self = g_get_monotonic_time() * 1000;
    g_atomic_int_set(&seen.batch_rows, count);
    return TRUE;
}

static gboolean collect(void *self, DrtSampleFunc take, void *data, GError **error)
{
    int64_t *end_ns = self;
    for (; *end_ns + 1000000 < g_get_monotonic_time() * 1000; *end_ns += 1000000) {
        take(*end_ns, *end_ns + 1000000, (double[]){1, 2}, data);
        g_atomic_int_inc(&seen.batch_samples);
    }
    g_atomic_int_inc(&seen.batches);
    return TRUE;
}

static void stop_batch(void *self)
{
    g_atomic_int_set(&seen.batch_rows, 0);
}

static const DrtBatchSource batch_functions = {"test.hw.",  get_table, fits,
                                               start_batch, collect,   stop_batch};
static const DrtSource batch = {
    "Hardware",
    .table = {batch_rows, sizeof *batch_rows, 3},
    .period_ns = 1000000,
    .open = open_batch,
    .close = g_free,
    .offers = offers,
    .batch = &batch_functions,
};

static gboolean has_node(const DrtGpu *gpu)
{
    return gpu->render_node != NULL;
}

static GStrv prepare(GStrv environment)
{
    return environment;
}

static char *explain(const char *driver, GStrv environment, gboolean has_hardware_counters)
{
    return has_hardware_counters ? g_strdup("The driver has the clocks.") : NULL;
}

static void *hold(const DrtGpu *gpu, GError **error)
{
    g_atomic_int_inc(&seen.holds);
    return &seen;
}

static void release(void *held)
{
    g_atomic_int_add(&seen.holds, -1);
}

static DrtRecorder *start(const char *script, const char *request, gboolean stable_clocks)
{
    memset(&seen, 0, sizeof seen);
    g_autoptr(DrtLaunch) launch = make_script_launch(script);
    launch->counters = g_strdup(request);
    launch->stable_clocks = stable_clocks;
    DrtRecorder *recorder =
        drt_test_record_launch(launch, &(DrtRecorderOptions){.capture_output = TRUE}, NULL);
    g_assert_nonnull(recorder);
    return recorder;
}

static void wait_for_reads(int count)
{
    const int until = GET(reads) + count;
    drt_test_wait_until(GET(reads) >= until);
}

typedef struct {
    DrtSession *session;
    DrtCounters *counters;
} Result;

static void clear_result(Result *result)
{
    drt_counters_unref(result->counters);
    drt_session_free(result->session);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, clear_result)

static Result finish(DrtRecorder *recorder)
{
    touch("go");
    wait_until_finished(recorder);
    g_assert_no_error(drt_recorder_get_error(recorder));
    Result result = {drt_session_open(drt_recorder_get_path(recorder), NULL)};
    result.counters = drt_counters_load(result.session, 1, NULL, NULL);
    g_assert_nonnull(result.counters);
    return result;
}

static DrtCounterSummary summarize(const Result *result, const char *id, int64_t start_ns,
                                   int64_t end_ns)
{
    DrtCounterSummary summary = {NAN, NAN, NAN};
    const uint32_t index = drt_catalogue_find_id(result->counters->catalogue, id);
    if (index != DRT_NO_COUNTER && drt_counters_is_recorded(result->counters, index))
        g_assert_true(drt_counters_read_summary(result->counters, result->session, index, start_ns,
                                                end_ns, &summary, NULL));
    return summary;
}

static double get_mean(const Result *result, const char *id)
{
    return summarize(result, id, 0, INT64_C(1) << 40).mean;
}

static uint32_t count_notes(const Result *result, const char *part)
{
    const DrtSessionInfo *info = drt_session_get_info(result->session);
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->note_count; i++)
        count += strstr(info->notes[i].text, part) != NULL;
    return count;
}

static void test_default(void)
{
    g_autoptr(DrtRecorder) recorder = start("echo ${DRAWTIME_COUNTERS-none}; agent " STAY, NULL, 0);
    wait_for_reads(5);
    g_auto(Result) result = finish(recorder);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "gpu.busy"), 42, 1e-9);
    g_assert_true(isnan(get_mean(&result, "test.extra")));
    g_assert_cmpint(GET(extra_reads) + GET(batch_opens) + GET(holds), ==, 0);
    g_assert_cmpuint(count_notes(&result, ""), ==, 0);
    g_assert_cmpstr(drt_recorder_get_output(recorder), ==, "none\n");
}

static void test_device_without_work(void)
{
    g_autoptr(DrtRecorder) recorder = start("agent node=128 stream end stream", NULL, TRUE);
    wait_until_finished(recorder);
    g_assert_cmpint(GET(reads), ==, 0);
}

/* The session keeps the user's formula after its file has gone. */
static void test_chosen(void)
{
    g_assert_true(drt_formula_file_save(
        "mine.counters", "[each]\nunit = watts\nformula = test.extra / device.cores\n", NULL));
    g_autoptr(DrtRecorder) recorder =
        start("echo $DRAWTIME_COUNTERS; agent " STAY, "each,Energy,test.absent,vertex_reuse", 0);
    wait_for_reads(30);
    g_autofree char *folder = drt_formula_files_dup_folder();
    g_autofree char *path = g_build_filename(folder, "mine.counters", NULL);
    g_assert_no_errno(unlink(path));

    g_auto(Result) result = finish(recorder);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "each"), 7.0 / 8, 1e-6);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "test.energy"), 50, 25);
    g_assert_cmpuint(count_notes(&result, "test.absent is not recorded"), ==, 1);
    g_assert_cmpuint(count_notes(&result, "vertex_reuse is not recorded"), ==, 1);
    g_assert_cmpuint(count_notes(&result, ""), ==, 2);
    drt_test_assert_contains(drt_recorder_get_output(recorder),
                             "pipeline.input_vertices+pipeline.vertex_invocations");
}

static void test_gap(void)
{
    g_autoptr(DrtRecorder) recorder = start("agent " STAY " frames=2", NULL, FALSE);
    for (int step = 0; step < 3; step++) {
        g_atomic_int_set(&seen.is_failing, step == 1);
        wait_for_reads(6);
    }
    g_auto(Result) result = finish(recorder);
    assert_frames(drt_session_get_info(result.session), 1, 5, 5 * FAKE_DRAWS);
    g_assert_cmpuint(result.counters->gap_count, ==, 1);
    const DrtCounterGap *gap = result.counters->gaps;
    g_assert_cmpstr(gap->source, ==, "Sensor");
    g_assert_cmpstr(gap->reason, ==, "It fell off.");
    g_assert_cmpint(gap->end_ns - gap->start_ns, >=, 4 * PERIOD_NS);
    g_assert_true(isnan(summarize(&result, "gpu.busy", gap->start_ns + 1, gap->end_ns - 1).max));
    g_assert_cmpfloat(summarize(&result, "gpu.busy", 0, gap->start_ns).min, ==, 42);
    g_assert_cmpfloat(summarize(&result, "gpu.busy", gap->end_ns, INT64_C(1) << 40).min, ==, 42);
    g_assert_cmpuint(count_notes(&result, "It fell off."), ==, 1);
}

static void test_stuck_source(void)
{
    g_autoptr(DrtRecorder) recorder = start("agent " STAY " frames=50", NULL, FALSE);
    wait_for_reads(3);
    g_atomic_int_set(&seen.is_stuck, TRUE);
    drt_test_wait_until(GET(was_stuck));
    g_auto(Result) result = finish(recorder);
    assert_frames(drt_session_get_info(result.session), 1, 53, 53 * FAKE_DRAWS);
    g_assert_cmpuint(result.counters->gap_count, ==, 1);
    g_assert_cmpstr(result.counters->gaps->source, ==, "Sensor");
    g_assert_cmpint(result.counters->gaps->end_ns, ==, DRT_UNMEASURED);
    g_atomic_int_set(&seen.is_stuck, FALSE);
}

static void test_batch(void)
{
    g_autoptr(DrtRecorder) recorder = start("agent " STAY, "test.hw.raw,test.hw.*", FALSE);
    drt_test_wait_until(GET(batches) >= 2);
    drt_recorder_set_counters(recorder, "test.hw.raw");
    drt_test_wait_until(GET(batch_rows) == 1);
    g_auto(Result) result = finish(recorder);
    g_assert_cmpint(GET(batch_rows), ==, 0);
    g_assert_cmpint(GET(batch_opens), ==, 1);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "test.hw.raw"), 1, 1e-9);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "test.hw.a"), 2, 1e-9);
    g_assert_true(isnan(get_mean(&result, "test.hw.b")));
    g_assert_cmpuint(count_notes(&result, "not recorded: test.hw.b, test.hw.c."), ==, 1);
    g_assert_cmpuint(count_notes(&result, ""), ==, 1);
}

/* A source hands over its last samples only after the program has destroyed its device. */
static void test_last_samples(void)
{
    g_autoptr(DrtRecorder) recorder = start("agent " STAY " end", "test.hw.a", FALSE);
    drt_test_wait_until(GET(batches) >= 1);
    g_auto(Result) result = finish(recorder);
    g_assert_true(drt_session_get_info(result.session)->streams->ended);
    g_assert_cmpint(drt_test_select(result.session,
                                    "SELECT total(samples) FROM series JOIN counters"
                                    " ON number = counter WHERE id = 'test.hw.a'"),
                    ==, GET(batch_samples));
}

static void test_raw_counter_in_set(void)
{
    g_assert_true(drt_counter_set_save("rare", DRT_STRV("test.hw.raw"), NULL));
    g_autoptr(DrtRecorder) recorder = start("agent " STAY, "rare", FALSE);
    drt_test_wait_until(GET(batches) >= 1);
    g_auto(Result) result = finish(recorder);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "test.hw.raw"), 1, 1e-9);
}

/* The request is long, so that it takes several reads. */
static void test_change(void)
{
    g_autoptr(DrtRecorder) recorder =
        start("agent stream counters frames=1 choice=first plan=2 frames=1 await=late; "
              "agent stream choice=second",
              NULL, FALSE);
    wait_for_reads(2);
    g_assert_cmpuint(drt_recorder_get_status(recorder)->counter_passes, ==, 0);
    g_autoptr(GString) request = g_string_new("test.extra");
    for (int i = 0; i < 9000; i++)
        g_string_append_printf(request, ",hw.c%d", i);
    g_string_append(request, "+hw.waves");
    drt_recorder_set_counters(recorder, request->str);
    g_assert_cmpstr(drt_recorder_get_counters(recorder), ==, request->str);

    g_autofree char *first = wait_and_read("first");
    g_assert_cmpstr(first, ==, request->str);
    drt_test_wait_until(drt_recorder_get_status(recorder)->counter_passes == 2);
    drt_test_wait_until(GET(extra_reads) >= 3);
    touch("late");
    g_autofree char *second = wait_and_read("second");
    g_assert_cmpstr(second, ==, first);
    g_auto(Result) result = finish(recorder);
    g_assert_cmpuint(result.counters->pass_count, ==, 2);
    g_assert_cmpfloat_with_epsilon(get_mean(&result, "test.extra"), 7, 1e-9);
}

static void test_too_many(void)
{
    g_autoptr(DrtLaunch) launch = make_script_launch("touch ran");
    g_autoptr(GString) request = g_string_new("a");
    for (int i = 0; i < 30000; i++)
        g_string_append_printf(request, ",hw.c%d", i);
    launch->counters = g_strdup(request->str);
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_test_record_launch(launch, NULL, &error));
    g_assert_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID);
    g_assert_false(exists("ran"));
}

/* Two streams share one hold, which gives way before the agent hears of the driver's counters. */
static void test_stable_clocks(void)
{
    g_autoptr(DrtRecorder) recorder =
        start("agent node=128 stream frames=1 stream counters frames=1 choice=a choice=b await=go",
              NULL, TRUE);
    drt_test_wait_until(drt_recorder_get_status(recorder)->events == 2 * (FAKE_DRAWS + 4));
    g_assert_cmpint(GET(holds), ==, 1);
    drt_recorder_set_counters(recorder, "hw.waves");
    g_free(wait_and_read("a"));
    g_assert_cmpint(GET(holds), ==, 0);
    drt_recorder_set_counters(recorder, NULL);
    g_free(wait_and_read("b"));
    g_assert_cmpint(GET(holds), ==, 1);

    g_auto(Result) result = finish(recorder);
    g_assert_cmpint(GET(holds), ==, 0);
    g_assert_cmpuint(count_notes(&result, "held at a stable level"), ==, 2);
    g_assert_cmpuint(count_notes(&result, "The driver has the clocks."), ==, 0);
}

int main(int argc, char **argv)
{
    g_autofree char *settings = drt_test_make_folder();
    g_setenv("XDG_CONFIG_HOME", settings, TRUE);
    g_test_init(&argc, &argv, NULL);
    static const DrtSource *const sources[] = {&polled, &batch, NULL};
    static const DrtClockControl clocks = {has_node, prepare, explain, hold, release};
    static const DrtBackends backends = {sources, &clocks, "/nowhere"};
    drt_backends_set(&backends);

    g_test_add_func("/counters/default", test_default);
    g_test_add_func("/counters/device-without-work", test_device_without_work);
    g_test_add_func("/counters/chosen", test_chosen);
    g_test_add_func("/counters/gap", test_gap);
    g_test_add_func("/counters/batch", test_batch);
    g_test_add_func("/counters/last-samples", test_last_samples);
    g_test_add_func("/counters/raw-counter-in-set", test_raw_counter_in_set);
    g_test_add_func("/counters/change", test_change);
    g_test_add_func("/counters/too-many", test_too_many);
    g_test_add_func("/counters/stable-clocks", test_stable_clocks);
    /* Last, since it leaves a thread behind for a moment. */
    g_test_add_func("/counters/stuck-source", test_stuck_source);
    return g_test_run();
}
