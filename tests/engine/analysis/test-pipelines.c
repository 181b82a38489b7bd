/* The list of pipelines, their counters and compiles, and code that a stranger has written. */
#include "engine/analysis/code-text.h"
#include "engine/analysis/indirect.h"
#include "engine/analysis/pipeline-counters.h"
#include "engine/analysis/pipelines.h"
#include "tests/engine/session/counter-fixture.h"
#include "tests/engine/session/pipeline-fixture.h"

static DrtPipelines *load(Fixture *fixture, uint32_t first, uint32_t count)
{
    return drt_pipelines_load(fixture->session, STREAM, first, count, NULL);
}

static void test_costs(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    fixture_finish(fixture);
    g_autoptr(DrtPipelines) all = load(fixture, 0, UINT32_MAX);
    g_assert_cmpuint(all->count, ==, 3);
    g_assert_cmpuint(all->timed_count, ==, 2);
    g_assert_cmpuint(all->frames, ==, 4);

    /* Glass is in half of the frames, and its mean is over all of them. */
    const DrtPipeline *opaque = &all->items[0], *glass = &all->items[1], *unused = &all->items[2];
    g_assert_cmpstr(opaque->name, ==, "Opaque");
    g_assert_cmpint(opaque->frame_ns, ==, 3 * MS);
    g_assert_cmpfloat(opaque->frame_calls, ==, 2);
    g_assert_cmpint(glass->frame_ns, ==, 2 * MS);
    g_assert_cmpfloat(glass->frame_calls, ==, 0.5);
    g_assert_cmpfloat(glass->share, ==, 0.4);
    g_assert_cmpint(glass->compile_ns, ==, 7 * MS);
    g_assert_cmpint(glass->cache, ==, DRT_CACHE_MISS);
    g_assert_cmpstr(unused->name, ==, "Pipeline 2");
    g_assert_true(unused->frame_ns == DRT_UNMEASURED && isnan(unused->frame_calls));

    g_autoptr(DrtPipelines) late = load(fixture, 3, 2);
    g_assert_cmpstr(late->items[0].name, ==, "Glass");
    g_assert_cmpint(late->items[0].frame_ns, ==, 4 * MS);
}

static void test_search(void)
{
    static const struct {
        const char *text;
        bool in_code;
        guint count;
    } cases[] = {
        {"", false, 3},        {" gLaSs ", false, 1},
        {"ÉTOILE", false, 1},  {"00000000c0de", false, 1},
        {"sparkle", false, 0}, {"SPARKLE", true, 1},
        {"%", true, 0},        {"\xff", true, 0},
    };
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    fixture_finish(fixture);
    g_autoptr(DrtPipelines) all = load(fixture, 0, UINT32_MAX);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) found =
            drt_pipelines_search(all, fixture->session, cases[i].text, cases[i].in_code, NULL);
        g_assert_cmpuint(found->len, ==, cases[i].count);
        if (found->len == 1)
            g_assert_cmpuint(all->items[g_array_index(found, uint32_t, 0)].id, ==, GLASS);
    }
}

static double get_value(const DrtPipelineCounters *values, uint32_t pipeline, const char *id)
{
    uint32_t column = 0;
    while (values->columns[column] != find_counter(values->counters, id))
        g_assert_cmpuint(++column, <, values->column_count);
    return drt_pipeline_counters_get(values, pipeline, column);
}

/* Two runs of one pipeline in a pass, with counters that take turns. */
static void test_counters(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    for (int frame = 0; frame < 5; frame++) {
        if (frame % 2)
            fixture_add_values(fixture, "%d 130 130 10 30 90\n%d - - 50 70 20", VERTICES, HITS);
        else
            fixture_add_values(fixture, "%d 340 340 10 30 300", SHADED);
        fixture_add(fixture, QUEUE,
                    "0 submit 0 900\n1 pass 0 900 w10\n2 pipeline 0 100 p1\n"
                    "2 pipeline 100 200 p3\n2 pipeline 300 600 p1");
        fixture_end_frame(fixture, MS, 0, 900);
    }
    fixture_finish(fixture);
    g_autoptr(DrtCounters) counters = fixture_load_counters(
        fixture, "[user.reuse]\nformula = pipeline.vertex_invocations / pipeline.input_vertices\n");
    g_autoptr(DrtPipelineCounters) values =
        drt_pipeline_counters_load(fixture->session, counters, 0, UINT32_MAX, NULL);
    g_assert_cmpfloat(get_value(values, 1, "pipeline.input_vertices"), ==, 100);
    g_assert_cmpfloat(get_value(values, 3, "pipeline.vertex_invocations"), ==, 30);
    g_assert_cmpfloat(get_value(values, 1, "user.reuse"), ==, 3.1);
    g_assert_cmpfloat(get_value(values, 3, "hw.hits"), ==, 70);
    g_assert_true(isnan(get_value(values, 1, "hw.hits")));
    g_assert_true(isnan(get_value(values, 2, "pipeline.input_vertices")));
}

static void add_compile(Fixture *fixture, uint64_t id, const int64_t *cells)
{
    DrtRow row = {DRT_TABLE_COMPILES, id};
    for (unsigned i = 0; i <= DRT_COMPILE_CACHE_HIT; i++) {
        if (cells[i] >= 0)
            drt_row_set(&row, i, cells[i]);
    }
    drt_writer_add_row(fixture->writer, STREAM, &row);
}

static void test_compiles(void)
{
    static const int64_t rows[][DRT_COMPILE_CACHE_HIT + 1] = {
        {10 * MS, 11 * MS, 7, 0, DRT_COMPILED_SHADER, -1, 0xabc, MS, -1},
        {20 * MS, 50 * MS, 7, 0, DRT_COMPILED_PIPELINE, 1, 1, 5 * MS, 1},
        {20 * MS, 50 * MS, 7, 1, DRT_COMPILED_PIPELINE, 3, 3, 25 * MS, 0},
        {0, 900 * MS, 8, 0, DRT_COMPILED_LIBRARY, 2, 2, -1, -1},
    };
    static const struct {
        int64_t start_ms, end_ms;
        uint32_t thread;
        int64_t total_ms;
        const char *words;
    } cases[] = {
        {0, 40, 7, 21, "“Glass” (25.0 ms, not in the cache) and 2 more pipelines and shaders"},
        {10, 20, 7, 1, "shader 0000000000000abc (1.00 ms)"},
        {11, 20, 7, 0, NULL},
        {60, 70, 0, 10, "the library “Pipeline 2”"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        add_compile(fixture, i + 1, rows[i]);
    DrtSession *session = fixture_finish(fixture);
    g_autoptr(DrtNames) names = drt_names_new(session, STREAM);
    drt_session_begin(session);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DrtCompiles compiles = drt_compiles_read(session, STREAM, names, cases[i].start_ms * MS,
                                                 cases[i].end_ms * MS, cases[i].thread);
        g_autofree char *words = drt_compiles_describe(&compiles);
        g_assert_cmpstr(words, ==, cases[i].words);
        g_assert_cmpint(compiles.total_ns, ==, cases[i].total_ms * MS);
    }
    g_assert_true(drt_session_end(session, NULL));
}

static void test_first_use(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    add_compile(fixture, 1,
                (int64_t[]){0, 7 * MS, 7, 0, DRT_COMPILED_PIPELINE, GLASS, 3, 7 * MS, -1});
    add_compile(fixture, 2,
                (int64_t[]){10 * MS, 40 * MS, 7, 0, DRT_COMPILED_FIRST_USE, GLASS, 3, 30 * MS, -1});
    fixture_finish(fixture);
    g_autoptr(DrtPipelines) all = load(fixture, 0, UINT32_MAX);
    g_assert_cmpstr(all->items[1].name, ==, "Glass");
    g_assert_cmpint(all->items[1].compile_ns, ==, 37 * MS);
}

static const DrtShaderStage fragment = {"FRAGMENT", .entry = "main", .language = ""};

static char *dup_text(DrtCodeForm form, const void *code, size_t size_bytes, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(code, size_bytes);
    const DrtShaderStage *stage = form == DRT_CODE_LISTING ? NULL : &fragment;
    return drt_code_dup_text(&(DrtCode){form, .stage = stage}, bytes, NULL, error);
}

static void test_code(void)
{
    g_autofree char *glsl = dup_text(DRT_CODE_GLSL, glass_spirv, glass_spirv_bytes, NULL);
    g_autofree char *assembly = dup_text(DRT_CODE_ASSEMBLY, glass_spirv, glass_spirv_bytes, NULL);
    g_autofree char *listing = dup_text(DRT_CODE_LISTING, "a\033[2J\xff\0b\n", 9, NULL);
    drt_test_assert_contains(glsl, "sparkle = 0.5;");
    drt_test_assert_contains(assembly, "OpStore %sparkle %float_0_5");
    g_assert_cmpstr(listing, ==, "a\\x1b[2J\uFFFD\uFFFDb\n");
}

/* Whatever a tool makes of a damaged shader, the result is text or an error. */
static void test_damaged_code(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    guint failures = 0, rounds = g_test_thorough() ? 2000 : 24;
    for (guint round = 0; round < rounds; round++) {
        g_autofree uint32_t *words = g_memdup2(glass_spirv, glass_spirv_bytes);
        int count = (int)(glass_spirv_bytes / sizeof *words);
        words[g_rand_int_range(random, 5, count)] = round % 3 ? g_rand_int(random) % 12 : ~0u;
        g_autoptr(GError) error = NULL;
        g_autofree char *text =
            dup_text(round % 2, words, round < 2 ? 0 : glass_spirv_bytes - (round < 4), &error);
        g_assert_true(text ? g_utf8_validate(text, -1, NULL)
                           : g_str_has_prefix(error->message, "spirv-"));
        failures += !text;
    }
    g_assert_cmpuint(failures, >, rounds / 4);
}

/* Four bytes that ask for some hundred gigabytes. */
static void test_greedy_code(void)
{
    g_autofree uint32_t *words = g_memdup2(glass_spirv, glass_spirv_bytes);
    words[3] = UINT32_MAX;
    g_autoptr(GError) error = NULL;
    g_assert_null(dup_text(DRT_CODE_GLSL, words, glass_spirv_bytes, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
}

static void test_missing_tool(void)
{
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_autoptr(GError) error = NULL;
    g_setenv("PATH", "/nonexistent", TRUE);
    g_assert_null(dup_text(DRT_CODE_ASSEMBLY, glass_spirv, glass_spirv_bytes, &error));
    g_setenv("PATH", path, TRUE);
    drt_test_assert_contains(error->message, "Install the package “spirv-tools”");
}

static void test_damaged_arguments(void)
{
    static const uint32_t damaged[][8] = {
        {2, DRT_INDIRECT_DRAW, 1, 1, 3, 1, 0, 0},
        {1, DRT_INDIRECT_LAYOUTS, 1, 1, 3, 1, 0, 0},
        {1, DRT_INDIRECT_DRAW, UINT32_MAX, UINT32_MAX, 3, 1, 0, 0},
        {1, DRT_INDIRECT_DRAW_INDEXED, 1, 1, 3, 1, 0, 0},
        {1, DRT_INDIRECT_DRAW, 1, 1, 3, 1, 0, 0}, /* sound */
    };
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        DrtRow row = {DRT_TABLE_INDIRECT_ARGUMENTS, i + 1};
        drt_row_set(&row, DRT_INDIRECT_SUBMIT, fixture->boundary_ns + 100);
        drt_row_set(&row, DRT_INDIRECT_TRACK, QUEUE);
        drt_row_set_blob(&row, DRT_INDIRECT_COMMANDS, damaged[i], sizeof damaged[i]);
        drt_writer_add_row(fixture->writer, STREAM, &row);
        fixture_add(fixture, QUEUE, "0 submit 0 100\n1 draw 0 100");
        fixture_end_frame(fixture, MS, 0, 100);
    }
    fixture_finish(fixture);
    for (uint32_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        g_autoptr(DrtTree) tree = drt_tree_load(fixture->session, STREAM, i, DRT_TREE_GPU, NULL);
        g_assert_cmpint(drt_indirect_find(tree, 1) != NULL, ==, i == G_N_ELEMENTS(damaged) - 1);
    }
}

static void test_verb(void)
{
    static const struct {
        const char *arguments[4];
        int status;
        const char *text;
    } cases[] = {
        {{NULL}, 0, "3.00 ms      60.0 %           2     3.00 ms           1"},
        {{"3"}, 0, "Cull mode                    BACK"},
        {{"glass", "--json"}, 0, "\"VGPRs\" : 24"},
        {{"Glass", "--code=isa"}, 0, "v_mov_b32"},
        {{"sparkle", "--in-code", "--code=SPIRV"}, 0, "OpEntryPoint Fragment"},
        {{"Opaque", "--code=glsl"}, 2, "does not describe this pipeline"},
        {{"Glass", "--code=glsl", "--stage=mesh"}, 2, "--stage: Fragment."},
        {{"p", "--code=glsl"}, 2, "2 pipelines match"},
        {{"Marble"}, 2, "No pipeline has"},
        {{"Glass", "--code=hlsl"}, 2, "takes glsl, source, spirv, isa or binary"},
    };
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    fixture_finish(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const *words = cases[i].arguments;
        g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
            DRT_STRV("pipelines", fixture->path, words[0], words[1], words[2]), NULL);
        drt_test_assert_status(run, cases[i].status);
        drt_test_assert_contains(run->status ? run->err : run->out, cases[i].text);
    }

    g_autoptr(JsonObject) report = drt_test_report(fixture->path, NULL);
    JsonObject *glass =
        json_array_get_object_element(json_object_get_array_member(report, "pipelines"), 1);
    g_assert_cmpfloat(json_object_get_double_member(glass, "mean_ms"), ==, 4);
    g_assert_cmpfloat(json_object_get_double_member(glass, "frame_ms"), ==, 2);
    g_assert_cmpint(json_object_get_int_member(glass, "calls"), ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pipelines/missing-tool", test_missing_tool);
    g_test_add_func("/pipelines/costs", test_costs);
    g_test_add_func("/pipelines/search", test_search);
    g_test_add_func("/pipelines/counters", test_counters);
    g_test_add_func("/pipelines/compiles", test_compiles);
    g_test_add_func("/pipelines/first-use", test_first_use);
    g_test_add_func("/pipelines/code", test_code);
    g_test_add_func("/pipelines/damaged-code", test_damaged_code);
    g_test_add_func("/pipelines/greedy-code", test_greedy_code);
    g_test_add_func("/pipelines/damaged-arguments", test_damaged_arguments);
    g_test_add_func("/pipelines/verb", test_verb);
    return g_test_run();
}
