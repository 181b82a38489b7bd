/* What a session holds of a pipeline as text and code: the search through SPIR-V, and the lines of
 * stages, states and statistics. The input is a word to search for, and then those cells, each
 * ended by the byte 0xfe. The tools that turn SPIR-V into text are not run. */
#include "engine/analysis/code-text.h"
#include "engine/formats/pipelines.h"
#include "tests/engine/session/pipeline-fixture.h"
#include "tests/fuzz/engine.h"

#define END "\xfe"
#define CODE_ID 0xc0de
/* Each input's cells are further blobs. */
#define INPUTS_PER_SESSION 1000

static const struct {
    DrtTableId table;
    unsigned column;
    int64_t id;
} cells[] = {
    {DRT_TABLE_PIPELINE_DETAILS, DRT_DETAILS_STAGES, 1},
    {DRT_TABLE_PIPELINE_STATES, DRT_STATE_TEXT, 1},
    {DRT_TABLE_EXECUTABLES, DRT_EXECUTABLE_STATISTICS, DRT_PART_ID(1, 0)},
    {DRT_TABLE_LISTINGS, DRT_LISTING_TEXT, DRT_PART_ID(DRT_PART_ID(1, 0), 0)},
    {DRT_TABLE_SHADER_CODE, DRT_CODE_SPIRV, CODE_ID},
};

static DrtWriter *writer;
static DrtSession *session;

static void begin_session(void)
{
    const char *path = fuzz_get_path("shaders.drawtime");
    g_clear_pointer(&session, drt_session_free);
    g_clear_pointer(&writer, drt_writer_discard);
    writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    drt_writer_add_stream(writer, STREAM, &(DrtStreamDescription){.process = "game"});
    drt_writer_add_pipeline(writer, STREAM, &(DrtPipelineMessage){99, 1}, "Sky");
    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS, 1};
    drt_row_set(&details, DRT_DETAILS_STATES + DRT_PART_GEOMETRY, 1);
    drt_writer_add_row(writer, STREAM, &details);
    g_assert_true(drt_writer_commit(writer, NULL));
    session = drt_session_open(path, NULL);
    drt_session_hold_on(session);
}

/* Returns its size, and moves past it. */
static size_t skip_cell(const uint8_t **at, const uint8_t *end)
{
    const uint8_t *stop = memchr(*at, *END, end - *at);
    const size_t size_bytes = (stop ? stop : end) - *at;
    *at = stop ? stop + 1 : end;
    return size_bytes;
}

static void describe(const DrtPipelines *pipelines)
{
    g_autoptr(DrtPipelineDetails) details = drt_pipeline_details_load(session, STREAM, 1, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    drt_pipeline_add_text(text, pipelines->items, details, NULL);
    for (uint32_t i = 0; i < details->code_count; i++) {
        const DrtCode *code = &details->codes[i];
        g_autoptr(GBytes) bytes = drt_code_dup_bytes(code, session, NULL);
        g_autofree char *shown =
            drt_code_is_spirv(code) ? NULL : drt_code_dup_text(code, bytes, NULL, NULL);
        g_string_append(text, shown ? shown : "");
    }
    g_assert_true(g_utf8_validate(text->str, -1, NULL) && !strchr(text->str, '\033'));

    g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
    drt_session_begin(session);
    drt_pipelines_add_array(json, &(DrtPipelineChoice){pipelines, .count = 1}, session);
    g_assert_true(drt_session_end(session, NULL));
    json_builder_end_object(json);
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    static int inputs;
    if (!size_bytes)
        return false;
    if (inputs++ % INPUTS_PER_SESSION == 0)
        begin_session();
    const uint8_t *at = bytes;
    g_autofree char *typed = fuzz_dup_text(bytes, skip_cell(&at, bytes + size_bytes));
    g_autofree char *word = g_utf8_make_valid(typed, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        const uint8_t *cell = at;
        DrtRow row = {cells[i].table, cells[i].id};
        drt_row_set_blob(&row, cells[i].column, cell, (int64_t)skip_cell(&at, bytes + size_bytes));
        drt_writer_add_row(writer, STREAM, &row);
    }
    g_assert_true(drt_writer_commit(writer, NULL) && drt_session_refresh(session, NULL));

    g_autoptr(DrtPipelines) pipelines = drt_pipelines_load(session, STREAM, 0, UINT32_MAX, NULL);
    describe(pipelines);
    g_autoptr(GArray) found = drt_pipelines_search(pipelines, session, word, true, NULL);
    return found->len;
}

static void prepare(GPtrArray *seeds)
{
    static const char *const stages[] = {"FRAGMENT\t000000000000c0de\tmain\t0=1\tsky.frag\n",
                                         "ANY_HIT\t000000000000c0de\t\t\t\tGLSL\nVERTEX\t\t\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        g_autoptr(GString) seed = g_string_new("Sparkle" END);
        g_string_append(g_string_append(seed, stages[i]),
                        END "Cull mode\tBACK\nBias\t-1.5e2\n" END "VGPRs\t24\tRegisters\n" END
                            "BB0:\n\ts_endpgm\n" END);
        g_string_append_len(seed, (const char *)glass_spirv, (gssize)glass_spirv_bytes);
        fuzz_add_seed(seeds, seed->str, seed->len);
    }
}

const FuzzTarget fuzz_shaders = {"shaders", prepare, run, 100};
