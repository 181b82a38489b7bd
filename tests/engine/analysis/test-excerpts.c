/* Sessions that hold a part of a run: a copied range reports what the original's range does, and
 * no part calls the GPU idle for lack of the work before it. */
#include "engine/analysis/resources.h"
#include "engine/formats/report.h"
#include "engine/session/copy.h"
#include "engine/session/counter-writer.h"
#include "engine/session/hitch-rule.h"
#include "tests/engine/analysis/facts.h"
#include "tests/engine/session/generate.h"

#define US INT64_C(1000)
#define FRAMES 120
#define MIN_FRAMES 4 /* in fewer, "Frame 7" is not yet known to be "Frame #" */
#define CALL_US 40   /* of the present, on each side of the boundary */

typedef struct {
    Fixture *fixture;
    GRand *random;
    int64_t gpu_free_ns;
    int64_t row_start_ns; /* of those that come about once a second */
    uint64_t rows;
    uint32_t counter;
    int64_t load_us;
} Run;

static int64_t pick(const Run *run, int64_t low, int64_t high)
{
    return g_rand_int_range(run->random, (int)low, (int)high + 1);
}

/* The values are those of the table's first columns. */
#define ADD_ROW(run, table, ...)                                                                   \
    add_row(run, table, (int64_t[]){__VA_ARGS__}, G_N_ELEMENTS(((int64_t[]){__VA_ARGS__})))

static void add_row(Run *run, DrtTableId table, const int64_t *values, unsigned count)
{
    DrtRow row = {table, table == DRT_TABLE_HEAPS ? 0 : ++run->rows};
    for (unsigned i = 0; i < count; i++) {
        if (drt_column_is_bytes(drt_tables[table].columns[i].type))
            drt_row_set_text(&row, i, "main");
        else
            drt_row_set(&row, i, values[i]);
    }
    drt_writer_add_row(run->fixture->writer, STREAM, &row);
}

static void add_facts(Run *run, int64_t length_us)
{
    const int64_t start_ns = run->fixture->boundary_ns;
    const int64_t end_ns = start_ns + length_us * US;
    ADD_ROW(run, DRT_TABLE_DISPLAYS, start_ns + US, end_ns - US, end_ns + pick(run, 1, 20) * MS);
    if (!pick(run, 0, 4))
        ADD_ROW(run, DRT_TABLE_RESOURCES, start_ns + US, end_ns + pick(run, 0, 300) * MS,
                DRT_RESOURCE_ALLOCATION, pick(run, 1, 1 << 20), 0);
    if (!pick(run, 0, 30))
        fixture_compile(run->fixture, OTHER_THREAD, US, pick(run, 1, 9000) * US);
    if (pick(run, 0, 15))
        return;
    const int64_t from_ns = run->row_start_ns;
    const int64_t span_ns = end_ns - from_ns;
    run->row_start_ns = end_ns;
    ADD_ROW(run, DRT_TABLE_THREAD_TIMES, from_ns, end_ns, 42, 0, span_ns / pick(run, 2, 30),
            span_ns / pick(run, 10, 30));
    ADD_ROW(run, DRT_TABLE_OVERHEAD, from_ns, end_ns, 16, pick(run, 1, 99), span_ns / 300,
            span_ns / pick(run, 50, 99), pick(run, 1, 999));
    ADD_ROW(run, DRT_TABLE_HEAP_SAMPLES, end_ns - US, 0, pick(run, 1, 999), pick(run, 999, 1999),
            pick(run, 1999, 2999), 1 << 20);
    drt_writer_add_sample(run->fixture->writer, STREAM, run->counter, from_ns, end_ns,
                          (double)pick(run, 1, 99));
}

/* The GPU runs up to three frames behind. */
static void add_frame(Run *run)
{
    Fixture *fixture = run->fixture;
    if (!pick(run, 0, 19))
        run->load_us = pick(run, 3000, 14000);
    const int64_t gpu_us = run->load_us + pick(run, 0, 500) + (pick(run, 0, 29) ? 0 : 60000);
    const int64_t work_us = pick(run, 6000, 7000) + (pick(run, 0, 29) ? 0 : 50000);
    const int64_t free_us = (run->gpu_free_ns - fixture->boundary_ns) / US;
    const int64_t at_us = MAX(work_us, free_us);
    const int64_t length_us = MAX(work_us, free_us - run->load_us) + 100;
    const uint32_t phase = fixture->frames % 17;
    run->gpu_free_ns = fixture->boundary_ns + (at_us + gpu_us) * US;

    fixture_add(fixture, THREAD,
                "0 cpu-present -%d000 %d000\n0 cpu-submit %d000 10000\n0 cpu-wait %d000 %d000",
                CALL_US, 2 * CALL_US, (int)work_us - 10, (int)work_us,
                (int)(length_us - work_us - CALL_US));
    fixture_add(fixture, QUEUE,
                "0 submit %1$d000 %2$d000\n1 label %1$d000 %2$d000 =Frame %5$u\n"
                "2 pass %1$d000 1000000 w64 =Shadow\n3 draw %1$d000 900000 p1\n"
                "2 pass %3$d000 %4$d000 w64 =Scene\n3 draw %3$d000 %4$d000 p3",
                (int)at_us, (int)gpu_us, (int)at_us + 1000, (int)gpu_us - 1000, fixture->frames);
    add_facts(run, length_us);
    fixture_end_frame_as(fixture, length_us * US, at_us * US, gpu_us * US, DRT_MODE_AUTO,
                         phase == 5   ? DRT_FRAME_DETAIL
                         : phase == 6 ? DRT_FRAME_DISTURBED
                                      : 0);
}

static Fixture *make_run(GRand *random)
{
    Run run = {fixture_new(), random, .load_us = 12000};
    run.counter = drt_writer_add_counter(
        run.fixture->writer, STREAM,
        &(DrtCounter){.id = "gpu.heat", .traits.sampling = DRT_SAMPLING_STREAMING});
    ADD_ROW(&run, DRT_TABLE_HEAPS, 1 << 30, 0);
    for (int i = 0; i < FRAMES; i++)
        add_frame(&run);
    fixture_finish(run.fixture);
    return run.fixture;
}

static JsonNode *dup_report(DrtSession *session, uint32_t first, uint32_t count)
{
    g_autoptr(DrtReport) report = drt_report_new(session, 0, first, count, NULL, NULL);
    g_autofree char *text = drt_report_to_json(report, session, NULL);
    return json_from_string(text, NULL);
}

static gboolean renumber(const GMatchInfo *match, GString *result, void *first)
{
    g_autofree char *number = g_match_info_fetch(match, 0);
    g_string_append_printf(result, "%u",
                           (uint32_t)g_ascii_strtoull(number, NULL, 10) + *(uint32_t *)first);
    return FALSE;
}

static void assert_same(JsonNode *copied, JsonNode *original, const char *name,
                        const DrtCopyOptions *range);

/* Some members describe the file or the whole run. A hitch is explained by the events of a
 * neighbour, which at the ends may be another. */
static bool may_differ(JsonObject *copied, const char *name, const char *member,
                       const DrtCopyOptions *range)
{
    if (g_str_equal(name, "hitches") && g_strv_contains(DRT_STRV("cause", "detail"), member)) {
        const int64_t frame = json_object_get_int_member(copied, "frame");
        return frame < DRT_HITCH_REACH || frame + DRT_HITCH_REACH >= range->frame_count;
    }
    return g_strv_contains(DRT_STRV("streams", "range", "left", "findings_unchecked"), member) ||
           (g_str_equal(name, "passes") && g_str_equal(member, "counters"));
}

static void assert_same_members(JsonObject *copied, JsonObject *original, const char *name,
                                const DrtCopyOptions *range)
{
    g_autoptr(GList) members = json_object_get_members(original);
    for (const GList *link = members; link; link = link->next) {
        if (!may_differ(copied, name, link->data, range))
            assert_same(json_object_get_member(copied, link->data),
                        json_object_get_member(original, link->data), link->data, range);
    }
}

static void assert_same(JsonNode *copied, JsonNode *original, const char *name,
                        const DrtCopyOptions *range)
{
    if (JSON_NODE_HOLDS_OBJECT(copied) && JSON_NODE_HOLDS_OBJECT(original)) {
        assert_same_members(json_node_get_object(copied), json_node_get_object(original), name,
                            range);
        return;
    }
    JsonArray *ours = JSON_NODE_HOLDS_ARRAY(copied) ? json_node_get_array(copied) : NULL;
    JsonArray *theirs = JSON_NODE_HOLDS_ARRAY(original) ? json_node_get_array(original) : NULL;
    if (ours && theirs && json_array_get_length(ours) == json_array_get_length(theirs)) {
        for (guint i = 0; i < json_array_get_length(ours); i++)
            assert_same(json_array_get_element(ours, i), json_array_get_element(theirs, i), name,
                        range);
        return;
    }
    const bool is_frame =
        g_strv_contains(DRT_STRV("frame", "first_frame", "last_frame", "max_frame"), name);
    if (json_node_get_value_type(copied) == G_TYPE_DOUBLE && JSON_NODE_HOLDS_VALUE(original) &&
        G_APPROX_VALUE(json_node_get_double(copied) / json_node_get_double(original), 1, 1e-9))
        return;
    g_autoptr(GRegex) frames =
        g_regex_new(is_frame ? "\\d+" : "(?<=[Ff]rame )\\d+(?![.\\d])", 0, 0, NULL);
    g_autofree char *text = json_to_string(copied, FALSE);
    g_autofree char *found = g_regex_replace_eval(frames, text, -1, 0, 0, renumber,
                                                  &(uint32_t){range->first_frame}, NULL);
    g_autofree char *expected = json_to_string(original, FALSE);
    if (!g_str_equal(found, expected))
        g_test_fail_printf("Of %u frames from %u, the copy has %s = %s, not %s", range->frame_count,
                           range->first_frame, name, found, expected);
}

static DrtSession *copy_range(DrtSession *session, const DrtCopyOptions *range)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "range.drawtime", NULL);
    g_assert_true(drt_session_save_copy(session, path, range, NULL, NULL));
    return drt_session_open(path, NULL);
}

static DrtCopyOptions choose_range(GRand *random, uint32_t length)
{
    const uint32_t count = g_rand_int_range(random, MIN_FRAMES, (int)length + 1);
    return (DrtCopyOptions){STREAM, g_rand_int_range(random, 0, (int)(length - count) + 1), count};
}

static void assert_reports_range(DrtSession *copy, DrtSession *session, const DrtCopyOptions *range)
{
    g_autoptr(JsonNode) copied = dup_report(copy, 0, UINT32_MAX);
    g_autoptr(JsonNode) original = dup_report(session, range->first_frame, range->frame_count);
    assert_same(copied, original, "report", range);
}

/* A range, and a range of its copy. */
static void check_ranges(DrtSession *session, GRand *random)
{
    const DrtCopyOptions range = choose_range(random, FRAMES);
    g_autoptr(DrtSession) copy = copy_range(session, &range);
    assert_reports_range(copy, session, &range);
    DrtCopyOptions inner = choose_range(random, range.frame_count);
    g_autoptr(DrtSession) second = copy_range(copy, &inner);
    inner.first_frame += range.first_frame;
    assert_reports_range(second, session, &inner);
}

static void test_reports(void)
{
    for (uint32_t seed = 0; seed < (g_test_thorough() ? 200 : 8) && !g_test_failed(); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Fixture) fixture = make_run(random);
        check_ranges(fixture->session, random);
    }
}

static void test_counters(void)
{
    g_autofree char *path = drt_test_dup_temp_path("counted.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){FRAMES, .draws = 20, .counters = 4});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    check_ranges(session, random);
}

/* The GPU is always busy, two frames behind. The frame `lost`, if any, was not measured. */
static void assert_busy(const DrtWriterOptions *options, uint32_t stream_flags, uint32_t frames,
                        uint32_t lost)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "part.drawtime", NULL);
    Fixture part = {.writer = drt_writer_new(path, options, NULL)};
    drt_writer_add_stream(part.writer, STREAM,
                          &(DrtStreamDescription){"game", .flags = stream_flags});
    drt_writer_add_track(part.writer, STREAM, &(DrtTrackMessage){QUEUE, DRT_TRACK_QUEUE}, "");
    for (uint32_t i = 0; i < frames; i++) {
        if (i == lost) {
            fixture_end_frame_as(&part, 100 * MS, DRT_UNMEASURED, DRT_UNMEASURED, DRT_MODE_SUBMIT,
                                 DRT_FRAME_INCOMPLETE);
            continue;
        }
        fixture_add(&part, QUEUE, "0 submit 250000000 100000000");
        fixture_end_frame_as(&part, 100 * MS, 250 * MS, 100 * MS, DRT_MODE_SUBMIT, 0);
        fixture_commit(&part);
    }
    g_assert_true(drt_writer_finish(part.writer, DRT_ENDING_STOPPED, 0, NULL));
    drt_writer_free(part.writer);
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_autoptr(DrtReport) report = drt_report_new(session, 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->stream->trim_count, ==, options->keep_ns != 0);
    g_assert_cmpint(report->bounds.gpu_ns, ==, 100 * MS);
}

static void test_missing_work(void)
{
    assert_busy(&(DrtWriterOptions){0}, DRT_STREAM_ATTACHED, 8, DRT_NO_FRAME);
    assert_busy(&(DrtWriterOptions){0}, DRT_STREAM_ATTACHED, 8, 0);
    assert_busy(&(DrtWriterOptions){0}, DRT_STREAM_ATTACHED, 30, 22);
    assert_busy(&(DrtWriterOptions){.keep_ns = 1000 * MS}, 0, 100, DRT_NO_FRAME);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/excerpts/reports", test_reports);
    g_test_add_func("/excerpts/counters", test_counters);
    g_test_add_func("/excerpts/missing-work", test_missing_work);
    return g_test_run();
}
