/* Counters over time: exact summaries, graphs that keep spikes and gaps, and formulas. */
#include "engine/analysis/counter-reader.h"
#include "engine/session/events.h"
#include "engine/wire/each.h"
#include "tests/engine/session/counter-fixture.h"

#include <sqlite3.h>

#define SAMPLES 70001
#define PIXELS 500

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    double value;
} Sample;

static DrtCounterSummary summarise(Fixture *fixture, const DrtCounters *counters, const char *id,
                                   int64_t start_ns, int64_t end_ns)
{
    DrtCounterSummary summary;
    g_assert_true(drt_counters_read_summary(counters, fixture->session, find_counter(counters, id),
                                            start_ns, end_ns, &summary, NULL));
    return summary;
}

/* Of the sample or frame that covers a time. */
static double get_value(Fixture *fixture, const DrtCounters *counters, const char *id,
                        int64_t time_ns)
{
    drt_session_begin(fixture->session);
    DrtCounterReader *reader =
        drt_counter_reader_new(counters, fixture->session, find_counter(counters, id));
    DrtSample sample;
    bool is_found =
        drt_counter_reader_read(reader, drt_counter_reader_find(reader, time_ns), 1, &sample);
    drt_counter_reader_free(reader);
    g_assert_true(drt_session_end(fixture->session, NULL));
    return is_found && sample.start_ns <= time_ns ? sample.value : NAN;
}

static void assert_summary(DrtCounterSummary summary, double min, double mean, double max)
{
    g_assert_cmpfloat(summary.min, ==, min);
    g_assert_cmpfloat_with_epsilon(summary.mean, mean, 1e-9 * fabs(mean) + 1e-9);
    g_assert_cmpfloat(summary.max, ==, max);
}

static void check_range(Fixture *fixture, const DrtCounters *counters, const Sample *samples,
                        uint32_t count, int64_t start_ns, int64_t end_ns)
{
    double min = NAN;
    double max = NAN;
    double area = 0;
    double covered_ns = 0;
    double first = NAN;
    DRT_FOR_EACH (const Sample, sample, samples, count) {
        int64_t overlap_ns = MIN(sample->end_ns, end_ns) - MAX(sample->start_ns, start_ns);
        if (overlap_ns <= 0)
            continue;
        min = fmin(min, sample->value);
        max = fmax(max, sample->value);
        area += sample->value * (double)overlap_ns;
        covered_ns += (double)overlap_ns;
        first = sample->start_ns <= start_ns ? sample->value : first;
    }
    DrtCounterSummary summary = summarise(fixture, counters, "s.level", start_ns, end_ns);
    if (covered_ns > 0)
        assert_summary(summary, min, area / covered_ns, max);
    else
        g_assert_true(isnan(summary.min) && isnan(summary.mean) && isnan(summary.max));
    double value = get_value(fixture, counters, "s.level", start_ns);
    g_assert_true(value == first || (isnan(value) && isnan(first)));
}

/* Live at several lengths, and after the recorder is gone without a finish. */
static void test_ranges(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t number = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, MS);
    g_autofree Sample *samples = g_new(Sample, SAMPLES);
    int64_t time_ns = -5 * MS;
    for (uint32_t count = 1, next_check = 1; count <= SAMPLES; count++) {
        time_ns += g_rand_int_range(random, 0, 500) ? 0 : 300 * MS;
        double real = g_rand_double_range(random, -50, 1000);
        double values[] = {real, (float)real, floor(real), floor(real * 1e12)};
        Sample sample = {time_ns, time_ns + g_rand_int_range(random, 1, 2000000),
                         fabs(values[count % 4]) * (count % 4 == 3 ? 1 : copysign(1, real))};
        samples[count - 1] = sample;
        drt_writer_add_sample(fixture->writer, STREAM, number, time_ns, sample.end_ns,
                              sample.value);
        time_ns = sample.end_ns;
        if (count != next_check && count != SAMPLES)
            continue;
        next_check *= 4;
        fixture_commit(fixture);
        if (count == SAMPLES)
            g_clear_pointer(&fixture->writer, drt_writer_free);
        fixture_read(fixture);
        g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
        check_range(fixture, counters, samples, count, INT64_MIN, INT64_MAX);
        for (int i = 0; i < 40; i++) {
            int64_t start_ns = (int64_t)g_rand_double_range(random, -6e6, (double)time_ns);
            check_range(fixture, counters, samples, count, start_ns,
                        start_ns + (INT64_C(1) << g_rand_int_range(random, 0, 38)));
        }
    }
}

static void test_graph(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t number = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, MS);
    for (int64_t i = 0; i < 100000; i++) {
        double value = i == 31337 ? 99 : i == 77777 ? 1 : i >= 50000 && i < 60000 ? NAN : 10;
        drt_writer_add_sample(fixture->writer, STREAM, number, i * MS, (i + 1) * MS, value);
    }
    fixture_finish(fixture);
    g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
    DrtCounterSummary graph[PIXELS];
    g_assert_true(drt_counters_read_graph(counters, fixture->session, 0, 0, 100000 * MS, PIXELS,
                                          graph, NULL));
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        if (pixel >= 250 && pixel < 300) {
            g_assert_true(isnan(graph[pixel].mean));
            continue;
        }
        g_assert_cmpfloat(graph[pixel].max, ==, pixel == 156 ? 99 : 10);
        g_assert_cmpfloat(graph[pixel].min, ==, pixel == 388 ? 1 : 10);
    }
    g_assert_true(drt_counters_read_graph(counters, fixture->session, 0, 31336 * MS, 31341 * MS,
                                          PIXELS, graph, NULL));
    for (int pixel = 0; pixel < PIXELS; pixel++)
        g_assert_cmpfloat(graph[pixel].mean, ==, pixel / 100 == 1 ? 99 : 10);
}

static void test_derived(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t fast = fixture_add_streaming(fixture, "s.fast", DRT_AGGREGATE_SUM, MS);
    uint32_t slow = fixture_add_streaming(fixture, "s.slow", DRT_AGGREGATE_SUM, 10 * MS);
    for (int64_t i = 0; i < 20; i++)
        drt_writer_add_sample(fixture->writer, STREAM, fast, i * MS, (i + 1) * MS, 6);
    drt_writer_add_sample(fixture->writer, STREAM, slow, 0, 10 * MS, 10);
    drt_writer_add_sample(fixture->writer, STREAM, slow, 10 * MS, 20 * MS, 30);
    drt_writer_add_constant(fixture->writer, STREAM, "device.units", 2, DRT_UNIT_COUNT);
    drt_writer_add_formulas(fixture->writer,
                            &(DrtFormulaFile){"theirs", "[each]\nformula = s.fast / s.slow\n"
                                                        "[rate]\nformula = s.fast / elapsed"});
    fixture_finish(fixture);

    g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
    assert_summary(summarise(fixture, counters, "each", 0, 20 * MS), 2, 3, 6);
    g_assert_cmpfloat(get_value(fixture, counters, "rate", 5 * MS), ==, 6000);
    g_autoptr(DrtCounters) edited =
        fixture_load_counters(fixture, "[rate]\nformula = each / device.units");
    g_assert_cmpfloat(get_value(fixture, edited, "rate", 5 * MS), ==, 3);
}

/* Neither input has an extreme where their ratio has. */
static void test_derived_spikes(void)
{
    const int64_t count = 2 * DRT_MAX_DERIVED_SAMPLES + 30000, high = 31337, low = 111111;
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t hits = fixture_add_streaming(fixture, "s.hits", DRT_AGGREGATE_SUM, MS);
    uint32_t tries = fixture_add_streaming(fixture, "s.tries", DRT_AGGREGATE_SUM, MS);
    for (int64_t i = 0; i < count; i++) {
        const double tried = i == high || i == low ? 40 : i % 2 ? 100 : 2;
        const double hit = i == high ? 36 : i == low ? 4 : tried / 2;
        drt_writer_add_sample(fixture->writer, STREAM, hits, i * MS, (i + 1) * MS, hit);
        drt_writer_add_sample(fixture->writer, STREAM, tries, i * MS, (i + 1) * MS, tried);
    }
    fixture_finish(fixture);
    g_autoptr(DrtCounters) counters =
        fixture_load_counters(fixture, "[rate]\nformula = s.hits / s.tries");
    for (int query = 0; query < 2; query++) {
        const DrtCounterSummary early = summarise(fixture, counters, "rate", 0, count * MS);
        g_assert_true(isnan(early.min) && early.mean > 0 && isnan(early.max));
        g_assert_true(drt_counters_take_unfinished(counters));
    }
    assert_summary(summarise(fixture, counters, "rate", 0, count * MS), 0.1, 0.5, 0.9);
    assert_summary(summarise(fixture, counters, "rate", (high + 1) * MS, low * MS), 0.5, 0.5, 0.5);
    assert_summary(summarise(fixture, counters, "rate", high * MS, (low + 1) * MS), 0.1, 0.5, 0.9);

    DrtCounterSummary graph[PIXELS];
    g_assert_true(drt_counters_read_graph(counters, fixture->session,
                                          find_counter(counters, "rate"), 0, count * MS, PIXELS,
                                          graph, NULL));
    g_assert_false(drt_counters_take_unfinished(counters));
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        g_assert_cmpfloat(graph[pixel].max, ==, pixel == high * PIXELS / count ? 0.9 : 0.5);
        g_assert_cmpfloat(graph[pixel].min, ==, pixel == low * PIXELS / count ? 0.1 : 0.5);
    }
}

static void test_frames(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    for (int frame = 0; frame < 4; frame++) {
        fixture_add_values(fixture, "1 60 60\n2 %d 1\n4 %d 1", frame ? 10 : 30, 50 + frame);
        fixture_add(fixture, QUEUE, "0 submit 0 10\n1 draw 0 10");
        fixture_add(fixture, OTHER_QUEUE, "0 submit 0 10\n1 %s 0 10",
                    frame == 2   ? "draw"
                    : frame == 3 ? "dispatch"
                                 : "barrier");
        fixture_end_frame(fixture, 100, 0, 10);
    }
    fixture_finish(fixture);
    g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
    assert_summary(summarise(fixture, counters, "vertex_reuse", 0, 200), 2, 3, 6);
    /* An unmeasured draw leaves no total, and a dispatch none only where it could count. */
    g_assert_true(isnan(get_value(fixture, counters, "pipeline.input_vertices", 250)));
    g_assert_cmpfloat(get_value(fixture, counters, "pipeline.input_vertices", 350), ==, 60);
    g_assert_true(isnan(get_value(fixture, counters, "hw.hits", 350)));
    DrtCounterSummary hits = summarise(fixture, counters, "hw.hits", 0, 400);
    g_assert_true(hits.min == 50 && isnan(hits.mean) && hits.max == 51);
    g_assert_false(drt_counters_is_recorded(counters, find_counter(counters, "overdraw")));
}

static void test_live(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t number = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, MS);
    drt_writer_add_sample(fixture->writer, STREAM, number, 0, MS, 1);
    fixture_commit(fixture);
    fixture_read(fixture);
    g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
    drt_writer_add_sample(fixture->writer, STREAM, number, 0, 2 * MS, 2);
    fixture_commit(fixture);
    g_assert_true(drt_counters_is_current(counters, fixture_read(fixture)));
    assert_summary(summarise(fixture, counters, "s.level", 0, 9 * MS), 1, 1.5, 2);

    drt_writer_add_gap(fixture->writer, STREAM, "Sensor", 2 * MS, DRT_UNMEASURED, "It is gone.");
    drt_writer_add_unavailable_source(fixture->writer, STREAM, "Other", "It needs root.");
    drt_writer_add_gap(fixture->writer, STREAM, "Sensor", 2 * MS, 5 * MS, "It was gone.");
    g_assert_false(drt_counters_is_current(counters, fixture_finish(fixture)));
    g_autoptr(DrtCounters) later = fixture_load_counters(fixture, NULL);
    g_assert_cmpuint(later->gap_count, ==, 2);
    g_assert_cmpstr(later->gaps[0].reason, ==, "It needs root.");
    g_assert_cmpint(later->gaps[1].end_ns, ==, 5 * MS);
}

static void test_damage(void)
{
    static const char *const harms[] = {
        "UPDATE sample_blocks SET data = substr(data, 1, length(data) - 1) || 'x'",
        "DELETE FROM sample_blocks WHERE level = 1",
        "UPDATE series SET samples = 1 << 39",
        "UPDATE series SET samples = 1 << 62",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        g_autoptr(Fixture) fixture = fixture_new();
        uint32_t number = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, MS);
        for (int64_t j = 0; j < 100; j++)
            drt_writer_add_sample(fixture->writer, STREAM, number, j, j + 1, 1);
        fixture_finish(fixture);
        sqlite3 *database;
        sqlite3_open(fixture->path, &database);
        g_assert_cmpint(sqlite3_exec(database, harms[i], NULL, NULL, NULL), ==, SQLITE_OK);
        sqlite3_close(database);

        g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, NULL);
        g_autoptr(GError) error = NULL;
        DrtCounterSummary summary;
        drt_counters_read_summary(counters, fixture->session, 0, 0, 100, &summary, &error);
        g_assert_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED);
    }
}

static void test_text(void)
{
    static const struct {
        double value;
        DrtUnit unit;
        const char *text;
    } cases[] = {
        {NAN, DRT_UNIT_WATTS, ""},
        {123456, DRT_UNIT_COUNT, "123456"},
        {2, DRT_UNIT_RATIO, "2.00"},
        {0.00123, DRT_UNIT_RATIO, "0.00123"},
        {63, DRT_UNIT_PERCENT, "63.0 %"},
        {0.25, DRT_UNIT_NANOSECONDS, "0.250 ns"},
        {1500, DRT_UNIT_NANOSECONDS, "1.50 µs"},
        {999.9e6, DRT_UNIT_BYTES_PER_SECOND, "1.00 GB/s"},
        {1.41e9, DRT_UNIT_HERTZ, "1.41 GHz"},
        {-5, DRT_UNIT_CELSIUS, "-5 °C"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DrtText text = drt_format_counter(cases[i].value, cases[i].unit);
        g_assert_cmpstr(text.text, ==, cases[i].text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/graphs/ranges", test_ranges);
    g_test_add_func("/graphs/graph", test_graph);
    g_test_add_func("/graphs/derived", test_derived);
    g_test_add_func("/graphs/derived-spikes", test_derived_spikes);
    g_test_add_func("/graphs/frames", test_frames);
    g_test_add_func("/graphs/live", test_live);
    g_test_add_func("/graphs/damage", test_damage);
    g_test_add_func("/graphs/text", test_text);
    return g_test_run();
}
