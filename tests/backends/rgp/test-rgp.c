/* Opening .rgp files whose contents are known. test-radv-traces.c opens those that RADV writes. */
#include "backends/amd/code-object.h"
#include "backends/amd/sources.h"
#include "backends/amd/spm.h"
#include "engine/analysis/counters.h"
#include "engine/analysis/pipeline-details.h"
#include "engine/session/rows.h"
#include "engine/session/waves.h"
#include "engine/wire/each.h"
#include "tests/backends/rgp/container.h"
#include "tests/backends/sources/fixtures.h"
#include "tests/backends/sources/notes.h"
#include "tests/support/support.h"

#include <unistd.h>

#define RDNA2 0x9
#define US 1000

static GByteArray *make_whole(CounterLayout layout)
{
    GByteArray *file = container_new(RDNA2);
    container_add_pipeline(file);
    container_add_queues(file);
    container_add_stream(file, 0, "", 0);
    container_add_counters(file, layout);
    return file;
}

static char *save(const GByteArray *file, size_t size_bytes)
{
    char *path = drt_test_dup_temp_path("my_game_2026.02.28_01.02.03.rgp");
    unlink(path);
    g_assert_true(g_file_set_contents_full(path, (const char *)file->data, (gssize)size_bytes,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static DrtSession *open_part(const GByteArray *file, size_t size_bytes)
{
    g_autofree char *path = save(file, size_bytes);
    g_autoptr(GError) error = NULL;
    DrtSession *session = drt_open_any(path, NULL, &error);
    g_assert_no_error(error);
    return session;
}

static void test_device(void)
{
    g_autoptr(GByteArray) file = make_whole(RAW_2);
    g_autoptr(DrtSession) session = open_part(file, file->len);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpstr(info->program, ==, "my_game");
    g_assert_cmpstr(info->processor, ==, "Some CPU");
    g_assert_true(g_str_has_prefix(info->date, "2026-02-28T01:02:03"));
    g_assert_cmpstr(info->streams->about.device, ==, "NAVI21");
    g_assert_cmphex(info->streams->about.device_id, ==, 0x73bf);
    g_autofree char *notes = dup_notes(session);
    drt_test_assert_contains(notes, "4 shader engines of 18 compute units");
    g_assert_null(strstr(notes, "chunk"));
}

static void test_queues(void)
{
    static const struct {
        const char *kind;
        int queue, start_us, duration_us;
    } rows[] = {
        {"submit", 0, 10, 40},        {"commandbuffer", 0, 10, 20}, {"commandbuffer", 0, 30, 20},
        {"submit", 2, 20, 20},        {"commandbuffer", 2, 20, 20}, {"submit", 1, 60, 10},
        {"commandbuffer", 1, 60, 10},
    };
    g_autoptr(GByteArray) file = make_whole(RAW_2);
    g_autofree char *path = save(file, file->len);
    g_autoptr(DrtTestCsv) csv = drt_test_export(path, NULL);
    g_assert_cmpuint(csv->rows->len, ==, G_N_ELEMENTS(rows));
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_assert_cmpstr(drt_test_csv_get(csv, i, "kind"), ==, rows[i].kind);
        g_assert_cmpint(drt_test_csv_get_int(csv, i, "queue"), ==, rows[i].queue);
        g_assert_cmpint(drt_test_csv_get_int(csv, i, "start_ns") / US, ==, rows[i].start_us);
        g_assert_cmpint(drt_test_csv_get_int(csv, i, "duration_ns") / US, ==, rows[i].duration_us);
    }

    g_autoptr(DrtSession) session = open_part(file, file->len);
    const DrtSessionInfo *info = drt_session_get_info(session);
    const DrtFrameTime frame = drt_frame_list_get(info->streams->frames, 0);
    g_assert_cmpint(frame.gpu_busy_ns / US, ==, 50);
    g_assert_cmpint(drt_frame_get_time_ns(&frame), ==, DRT_UNMEASURED);
    g_assert_cmpint(info->marks->time_ns / US, ==, 80);
    drt_session_begin(session);
    DrtQuery link = DRT_SELECT(session, "SELECT signal_ns, wait_ns FROM links ORDER BY signal_ns");
    for (int signal_us = 40; signal_us <= 50; signal_us += 10) {
        g_assert_true(drt_query_step(&link));
        g_assert_cmpint(drt_query_read_integer(&link) / US, ==, signal_us);
        g_assert_cmpint(drt_query_read_integer(&link) / US, ==, 60);
    }
    drt_query_clear(&link);
    g_assert_true(drt_session_end(session, NULL));
}

static char *dup_executables(DrtSession *session)
{
    g_autoptr(DrtPipelineDetails) details = drt_pipeline_details_load(session, 1, 1, NULL);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < details->executable_count; i++) {
        const DrtFactGroup *group = &details->executables[i];
        g_string_append_printf(text, "%s:", group->id);
        DRT_FOR_EACH (const DrtFact, fact, group->facts, group->fact_count)
            g_string_append_printf(text, " %s=%s;", fact->name, fact->value);
    }
    return g_string_free(text, FALSE);
}

static void test_pipelines(void)
{
    g_autoptr(GByteArray) file = make_whole(RAW_2);
    g_autoptr(DrtSession) session = open_part(file, file->len);
    g_autofree char *text = dup_executables(session);
    drt_test_assert_contains(text, "Vertex + Geometry: VGPRs=24; SGPRs=128;Fragment:");
    /* 68 registers of a wave of 64 take 144 of the 1,024. */
    drt_test_assert_contains(text, " VGPRs=68; Code size=532; Waves per SIMD=7;");

    g_autofree char *path = save(file, file->len);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(DRT_STRV("pipelines", path, "Terrain"), NULL);
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "fedcba9876543210");
    drt_test_assert_contains(run->out, "0x8000");
}

static double read_mean(DrtSession *session, const char *id, int64_t start_ns, int64_t end_ns)
{
    g_autoptr(DrtCounters) counters = drt_counters_load(session, 1, NULL, NULL);
    const uint32_t counter = drt_catalogue_find(counters->catalogue, id);
    g_assert_cmpuint(counter, !=, DRT_NO_COUNTER);
    DrtCounterSummary summary;
    g_assert_true(
        drt_counters_read_summary(counters, session, counter, start_ns, end_ns, &summary, NULL));
    return summary.mean;
}

static void test_counters(gconstpointer data)
{
    const CounterLayout layout = GPOINTER_TO_INT(data);
    g_autoptr(GByteArray) file = make_whole(layout);
    g_autoptr(DrtSession) session = open_part(file, file->len);
    /* Cycles have no place on the queues' clock, and begin with the first submit. */
    const int64_t first_ns = layout == RAW_1 ? 10 * US : 4 * US;
    int64_t start_ns = first_ns;
    for (int i = 0; i < SAMPLES; i++, start_ns += SAMPLE_NS)
        g_assert_cmpfloat_with_epsilon(
            read_mean(session, "spm.l2_cache_hit", start_ns, start_ns + SAMPLE_NS),
            100 - 100.0 * L2_MISSES(i) / L2_REQUESTS(i), 1e-4);
    /* Of the summed counts, and no mean of the rates. */
    g_assert_cmpfloat_with_epsilon(read_mean(session, "spm.l2_cache_hit", first_ns, start_ns),
                                   100 - 100.0 * 140 / 1600, 1e-4);
    const char *other = layout == DERIVED ? "spm.fetch_size" : "spm.block_38_event_119";
    g_assert_cmpfloat_with_epsilon(read_mean(session, other, first_ns, first_ns + 1), 60000, 0.1);
}

static gint64 splice_streams(GByteArray *file, const char *folder, const char *gpu, int engines)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autofree char *expected = g_build_filename(folder, "expected.json", NULL);
    g_assert_true(json_parser_load_from_file(parser, expected, NULL));
    gint64 waves = 0;
    for (int engine = 0; engine < engines; engine++) {
        g_autofree char *name = g_strdup_printf("%s/gemm_%02d_se%d.sqtt", gpu, engine, engine);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        size_t size_bytes = 0;
        g_assert_true(g_file_get_contents(path, &bytes, &size_bytes, NULL));
        container_add_stream(file, engine, bytes, size_bytes);
        JsonObject *all = json_node_get_object(json_parser_get_root(parser));
        waves += json_array_get_length(
            json_object_get_array_member(json_object_get_object_member(all, name), "wave_starts"));
    }
    return waves;
}

static void test_real_streams(void)
{
    static const struct {
        const char *gpu;
        uint32_t level;
        int engines;
    } gpus[] = {{"gfx1100", 0xc, 6}, {"gfx1200", 0x10, 4}};
    g_autofree char *folder = dup_fixture_path("sqtt");
    for (size_t i = 0; folder && i < G_N_ELEMENTS(gpus); i++) {
        g_autoptr(GByteArray) file = container_new(gpus[i].level);
        container_add_queues(file);
        const gint64 waves = splice_streams(file, folder, gpus[i].gpu, gpus[i].engines);
        container_add_counters(file, DERIVED);
        g_autoptr(DrtSession) session = open_part(file, file->len);
        g_autoptr(DrtWaveTrace) trace = drt_wave_trace_load(session, 1, NULL);
        g_assert_cmpuint(trace->engine_count, ==, gpus[i].engines);
        g_assert_cmpuint(trace->clock_hz, ==, SHADER_HZ);
        g_assert_cmpint(trace->origin_ns / US, ==, 4);
        gint64 found = 0;
        for (uint32_t engine = 0; engine < trace->engine_count; engine++)
            found += trace->engines[engine].waves;
        g_assert_cmpint(waves, >, 0);
        g_assert_cmpint(found, ==, waves);
    }
}

static void test_unknown(void)
{
    g_autoptr(GByteArray) file = container_new(RDNA2);
    container_add(file, 77, 0, g_byte_array_new());
    container_add(file, 5, 9, g_byte_array_new());
    container_add_pipeline(file);
    g_autoptr(DrtSession) session = open_part(file, file->len);
    g_autofree char *notes = dup_notes(session);
    drt_test_assert_contains(notes, "type 77 at byte 936 is of an unknown kind");
    drt_test_assert_contains(notes, "“queue timings” at byte 952 has the unknown version 9.0");
    drt_test_assert_contains(notes, "“SQTT data” is missing");
    g_autofree char *text = dup_executables(session);
    drt_test_assert_contains(text, "VGPRs=68");
}

static void test_cut(void)
{
    g_autoptr(GByteArray) file = make_whole(RAW_2);
    g_autoptr(DrtSession) session = open_part(file, file->len - 3);
    g_autofree char *notes = dup_notes(session);
    drt_test_assert_contains(notes, "“streamed counters” at byte");
    drt_test_assert_contains(notes, "is cut short");
    g_assert_cmpfloat_with_epsilon(read_mean(session, "spm.l2_cache_hit", 4000, 6000), 50, 1e-4);

    g_autofree char *path = save(file, 30);
    g_autoptr(GError) error = NULL;
    g_assert_null(drt_open_any(path, NULL, &error));
    drt_test_assert_contains(error->message, "ends at its header");
}

/* In a block of just that size, so that a sanitizer sees any read past it. Returns the faults. */
static guint parse_all(const uint8_t *bytes, size_t size_bytes)
{
    g_autofree uint8_t *copy = g_memdup2(bytes, size_bytes);
    g_autoptr(DrtRgp) rgp = drt_rgp_parse((DrtSlab){copy, size_bytes}, NULL);
    if (!rgp)
        return 1;
    g_autofree DrtCodeObject *object = g_new(DrtCodeObject, 1);
    for (guint i = 0; i < rgp->code_objects->len; i++)
        drt_code_object_read(object, g_array_index(rgp->code_objects, DrtSlab, i));
    g_auto(DrtSpm) spm;
    drt_spm_read(&spm, rgp);
    g_assert_cmpuint((uint64_t)spm.series->len * spm.sample_count, <=, size_bytes);
    return rgp->faults->len;
}

static void damage(GByteArray *file, GRand *random)
{
    static const uint8_t telling[] = {0, 1, 0x7f, 0x80, 0xdb, 0xdd, 0xdf, 0xff};
    for (int left = g_rand_int_range(random, 1, 6); left > 0; left--)
        file->data[g_rand_int_range(random, 20, (int)file->len)] =
            g_rand_boolean(random) ? telling[g_rand_int_range(random, 0, sizeof telling)]
                                   : g_rand_int(random);
}

static void test_damage(gconstpointer data)
{
    g_autoptr(GByteArray) whole = make_whole(GPOINTER_TO_INT(data));
    g_assert_cmpuint(parse_all(whole->data, whole->len), ==, 0);
    guint silent = 0;
    for (size_t size_bytes = 0; size_bytes < whole->len; size_bytes++)
        silent += !parse_all(whole->data, size_bytes);
    /* Before the counters, which a file need not have. */
    g_assert_cmpuint(silent, ==, 1);

    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_INT(data));
    for (int i = 0; i < (g_test_thorough() ? 100000 : 4000); i++) {
        g_autoptr(GByteArray) file =
            g_byte_array_append(g_byte_array_new(), whole->data, whole->len);
        damage(file, random);
        parse_all(file->data, file->len);
        if (i % 200 == 0)
            drt_session_free(open_part(file, file->len));
    }
}

int main(int argc, char **argv)
{
    static const char *const layouts[] = {"raw-1", "raw-2", "derived"};
    static const DrtLogFormat *const formats[] = {&drt_rgp_format, NULL};
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    drt_log_formats_set(formats);
    g_test_add_func("/rgp/device", test_device);
    g_test_add_func("/rgp/queues", test_queues);
    g_test_add_func("/rgp/pipelines", test_pipelines);
    g_test_add_func("/rgp/real-streams", test_real_streams);
    g_test_add_func("/rgp/unknown", test_unknown);
    g_test_add_func("/rgp/cut", test_cut);
    for (CounterLayout layout = RAW_1; layout <= DERIVED; layout++) {
        g_autofree char *counters = g_strconcat("/rgp/counters/", layouts[layout], NULL);
        g_autofree char *damaged = g_strconcat("/rgp/damage/", layouts[layout], NULL);
        g_test_add_data_func(counters, GINT_TO_POINTER(layout), test_counters);
        g_test_add_data_func(damaged, GINT_TO_POINTER(layout), test_damage);
    }
    return g_test_run();
}
