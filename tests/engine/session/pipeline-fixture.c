#include "tests/engine/session/pipeline-fixture.h"

// clang-format off
const uint32_t glass_spirv[] = {
    0x07230203, 0x00010000, 0, 9, 0,
    0x00020011, 1,                         /* OpCapability Shader */
    0x0003000e, 0, 1,                      /* OpMemoryModel Logical GLSL450 */
    0x0006000f, 4, 1, 0x6e69616d, 0, 2,    /* OpEntryPoint Fragment %1 "main" %2 */
    0x00030010, 1, 7,                      /* OpExecutionMode %1 OriginUpperLeft */
    0x00040005, 2, 0x72617073, 0x00656c6b, /* OpName %2 "sparkle" */
    0x00040047, 2, 30, 0,                  /* OpDecorate %2 Location 0 */
    0x00020013, 3,                         /* %3 = OpTypeVoid */
    0x00030021, 4, 3,                      /* %4 = OpTypeFunction %3 */
    0x00030016, 5, 32,                     /* %5 = OpTypeFloat 32 */
    0x00040020, 6, 3, 5,                   /* %6 = OpTypePointer Output %5 */
    0x0004003b, 6, 2, 3,                   /* %2 = OpVariable %6 Output */
    0x0004002b, 5, 7, 0x3f000000,          /* %7 = OpConstant %5 0.5 */
    0x00050036, 3, 1, 0, 4,                /* %1 = OpFunction %3 None %4 */
    0x000200f8, 8,                         /* %8 = OpLabel */
    0x0003003e, 2, 7,                      /* OpStore %2 %7 */
    0x000100fd, 0x00010038,                /* OpReturn, OpFunctionEnd */
};
// clang-format on
const size_t glass_spirv_bytes = sizeof glass_spirv;

void fixture_add_shader(Fixture *self, uint32_t pipeline, const void *code, size_t size_bytes)
{
    DrtRow shader = {DRT_TABLE_SHADER_CODE, 0xc0de0000 + pipeline};
    drt_row_set_blob(&shader, DRT_CODE_SPIRV, code, (int64_t)size_bytes);
    drt_writer_add_row(self->writer, STREAM, &shader);

    g_autofree char *stage =
        g_strdup_printf("FRAGMENT\t%016x\tmain\t0=1\tétoile.frag\n", (uint32_t)shader.id);
    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS, pipeline};
    drt_row_set_text(&details, DRT_DETAILS_STAGES, stage);
    drt_row_set(&details, DRT_DETAILS_MADE_AS, DRT_COMPILED_PIPELINE);
    drt_writer_add_row(self->writer, STREAM, &details);
}

static void describe_glass(Fixture *self)
{
    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS, GLASS};
    DrtRow state = {DRT_TABLE_PIPELINE_STATES, 1};
    DrtRow executable = {DRT_TABLE_EXECUTABLES, DRT_PART_ID(GLASS, 0)};
    DrtRow listing = {DRT_TABLE_LISTINGS, DRT_PART_ID(executable.id, 0)};
    drt_row_set(&details, DRT_DETAILS_COMPILE_NS, 7 * MS);
    drt_row_set(&details, DRT_DETAILS_CACHE_HIT, 0);
    drt_row_set(&details, DRT_DETAILS_STATES + DRT_PART_GEOMETRY, 1);
    drt_row_set_text(&state, DRT_STATE_TEXT, "Cull mode\tBACK\n\nno value");
    drt_row_set_text(&executable, DRT_EXECUTABLE_NAME, "<b>Pixel");
    drt_row_set_text(&executable, DRT_EXECUTABLE_STATISTICS, "VGPRs\t24\tRegisters & more\n");
    drt_row_set_text(&listing, DRT_LISTING_NAME, "Assembly");
    drt_row_set_text(&listing, DRT_LISTING_TEXT, "BB0:\n\tv_mov_b32 v0, 0.5\n\ts_endpgm\n");
    const DrtRow *rows[] = {&details, &state, &executable, &listing};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        drt_writer_add_row(self->writer, STREAM, rows[i]);
    fixture_add_shader(self, GLASS, glass_spirv, glass_spirv_bytes);
}

Fixture *fixture_new_with_pipelines(void)
{
    Fixture *self = fixture_new();
    describe_glass(self);
    for (int frame = 0; frame < 5; frame++) {
        fixture_add(self, QUEUE,
                    "0 submit 0 7000000\n1 pass 0 7000000 w640\n2 pipeline 0 3000000 p1\n"
                    "3 draw 0 1000000 p1\n3 draw 1000000 2000000 p1%s",
                    frame < 3 ? "" : "\n2 pipeline 3000000 4000000 p3\n3 draw 3000000 4000000 p3");
        fixture_end_frame(self, 10 * MS, 0, 7 * MS);
    }
    return self;
}
