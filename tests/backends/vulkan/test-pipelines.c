/* What the agent records of pipelines, their shaders and the arguments of indirect commands. */
#include "engine/analysis/indirect.h"
#include "engine/analysis/pipeline-details.h"
#include "engine/analysis/pipelines.h"
#include "engine/wire/each.h"
#include "tests/backends/vulkan/checks.h"

#define INPUT_STATE                                                                                \
    "Topology=TRIANGLE_STRIP; Primitive restart=on; Binding 1=stride 24, per instance; "           \
    "Attribute 2=R32G32_SFLOAT, binding 1, offset 8; "
#define RASTERIZATION_STATE                                                                        \
    "Polygon mode=FILL; Cull mode=BACK; Front face=dynamic; Depth bias=on; Bias constant=1.25; "   \
    "Bias slope=-2; "
#define DYNAMIC_STATE "Dynamic state=VIEWPORT, SCISSOR, FRONT_FACE; "
#define DEPTH_STATE "Depth test=on; Depth compare=GREATER; Depth write=off; Stencil test=off; "
#define COLOUR_STATE                                                                               \
    "Colour 0=R8G8B8A8_UNORM; Blend 0=ADD(SRC_ALPHA, ONE_MINUS_SRC_ALPHA); alpha ADD(ONE, ZERO); " \
    "Write mask 0=RGB-; "
#define OUTPUT_STATE COLOUR_STATE "Depth and stencil=D16_UNORM; Samples=4; "
#define GLASS_STATE DYNAMIC_STATE INPUT_STATE RASTERIZATION_STATE DEPTH_STATE OUTPUT_STATE

static DrtPipeline find(const Take *take, const char *name)
{
    g_autoptr(DrtPipelines) pipelines =
        drt_pipelines_load(take->session, take->stream->id, 0, UINT32_MAX, NULL);
    for (uint32_t i = 0; i < pipelines->count; i++) {
        DrtPipeline found = pipelines->items[i];
        found.name = name;
        if (g_str_equal(pipelines->items[i].name, name))
            return found;
    }
    g_error("There is no pipeline “%s”", name);
}

static DrtPipelineDetails *load(const Take *take, const char *name)
{
    return drt_pipeline_details_load(take->session, take->stream->id, find(take, name).id, NULL);
}

static void check_state(const Take *take, const char *name, const char *expected)
{
    g_autoptr(DrtPipelineDetails) details = load(take, name);
    g_autoptr(GString) text = g_string_new(NULL);
    DRT_FOR_EACH (const DrtFactGroup, part, details->states, details->state_count) {
        for (uint32_t i = 0; i < part->fact_count; i++)
            g_string_append_printf(text, "%s=%s; ", part->facts[i].name, part->facts[i].value);
    }
    EXPECT_TEXT(take, text->str, expected);
}

/* As "KIND name", with a star for each that has its code. */
static void check_stages(const Take *take, const char *name, const char *expected)
{
    g_autoptr(DrtPipelineDetails) details = load(take, name);
    g_autoptr(GString) text = g_string_new(NULL);
    DRT_FOR_EACH (const DrtShaderStage, stage, details->stages, details->stage_count)
        g_string_append_printf(text, "%s%s %s; ", stage->kind,
                               stage->size_bytes == DRT_UNMEASURED ? "" : "*", stage->name);
    EXPECT_TEXT(take, text->str, expected);
}

static void test_states(void)
{
    /* The validation layer reads what it should ignore. */
    static const Scene scene = {"pipeline-states", SCENE_NO_VALIDATION};
    g_autoptr(Take) take = check_mode(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    check_state(take, "Glass", GLASS_STATE);
    check_state(take, "Flat",
                DYNAMIC_STATE INPUT_STATE RASTERIZATION_STATE COLOUR_STATE "Samples=1; ");
    check_state(take, "Discarding",
                DYNAMIC_STATE INPUT_STATE
                "Rasterizer discard=on; Polygon mode=FILL; Cull mode=NONE; Front face=dynamic; ");
    check_stages(take, "Glass", "VERTEX* paint.vert; FRAGMENT* paint .frag; ");

    /* The same shaders through other modules, and with other constants. */
    DrtPipeline glass = find(take, "Glass"), red = find(take, "Red");
    g_autofree char *unnamed =
        g_strdup_printf("paint.vert + paint .frag (%08x)", (uint32_t)(glass.hash >> 32));
    EXPECT_EQUAL(take, find(take, unnamed).hash, glass.hash);
    EXPECT_EQUAL(take, red.hash, glass.hash);
    EXPECT(take, find(take, "Blue").hash != red.hash, "constants are no part of the hash");
    EXPECT_EQUAL(take, red.frame_calls, 3);
    EXPECT(take, glass.compile_ns > 0 && glass.cache != DRT_CACHE_UNKNOWN, "Glass has no feedback");
    EXPECT(take, find(take, "Flat").compile_ns > 0, "one of two in a call has no time");

    g_autoptr(DrtNames) names = drt_names_new(take->session, take->stream->id);
    drt_session_begin(take->session);
    DrtCompiles all =
        drt_compiles_read(take->session, take->stream->id, names, INT64_MIN, INT64_MAX, 0);
    drt_session_end(take->session, NULL);
    EXPECT_EQUAL(take, all.pipelines, 8);
    EXPECT_EQUAL(take, all.shaders, 8);
    EXPECT_EQUAL(take, all.cache_hits + all.cache_misses, 2);

    g_autofree char *tool = g_find_program_in_path("spirv-cross");
    if (!tool) {
        g_test_skip("spirv-cross is missing, so the code was not checked");
        return;
    }
    g_autoptr(DrtTestRun) glsl = drt_test_run_drawtime(
        DRT_STRV("pipelines", take->path, "Glass", "--code", "glsl", "--stage", "vertex"), NULL);
    drt_test_assert_status(glsl, 0);
    drt_test_assert_contains(glsl->out, "vec4 place_corner(uint corner, uint key, bool covers)");
}

static void test_libraries(void)
{
    g_autoptr(Take) take = check_mode(&(Scene){"pipeline-libraries"}, DRT_MODE_PIPELINE);
    if (!take)
        return;
    EXPECT_EQUAL(take, find(take, "Linked").hash, find(take, "Glass").hash);
    EXPECT_EQUAL(take, find(take, "Linked").made_as, DRT_COMPILED_LINK);
    EXPECT_EQUAL(take, find(take, "Part").made_as, DRT_COMPILED_LIBRARY);
    check_stages(take, "Linked", "VERTEX* paint.vert; FRAGMENT* ; ");
    check_state(take, "Linked",
                INPUT_STATE RASTERIZATION_STATE DYNAMIC_STATE DEPTH_STATE OUTPUT_STATE);
}

static void test_calls(void)
{
    g_autoptr(Take) listed = take_play(&(Scene){"draws"}, DRT_MODE_DRAWCALL);
    g_autoptr(Take) take = listed ? take_play(&(Scene){"draws"}, DRT_MODE_PIPELINE) : NULL;
    if (!take)
        return;
    EXPECT_EQUAL(listed, find(listed, "Red").tally.commands, listed->script->counts[DRT_KIND_DRAW]);
    EXPECT_EQUAL(take, find(take, "Red").tally.commands, take->script->counts[DRT_KIND_DRAW]);
}

static void test_shader_objects(void)
{
    static const Scene scene = {"shader-objects", SCENE_RECENT};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_PIPELINE);
    if (!take)
        return;
    EXPECT_EQUAL(take, find(take, "Corners + Tint").hash, find(take, "Red").hash);
    check_stages(take, "Corners + Tint", "VERTEX* Corners; FRAGMENT* Tint; ");
}

static void test_deferred(void)
{
    static const Scene scene = {"deferred-pipeline", SCENE_RECENT};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_PIPELINE);
    if (!take)
        return;
    check_stages(take, "Probe", "RAYGEN* Probe; ");
    check_state(take, "Probe", "Recursion depth=1; Shader groups=1; ");
}

static void test_left_out(void)
{
    static const Scene scene = {"pipeline-states", SCENE_NO_VALIDATION, {"DRAWTIME_SHADERS=none"}};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_PIPELINE);
    if (!take)
        return;
    check_stages(take, "Glass", "VERTEX paint.vert; FRAGMENT paint .frag; ");
    check_state(take, "Glass", GLASS_STATE);
}

typedef struct {
    const char *setting;
    const char *stages;
} Attaching;

static void test_attaching(gconstpointer data)
{
    const Attaching *attaching = data;
    static const Scene scene = {"pipeline-states", SCENE_NO_VALIDATION};
    /* A scene that fails by itself would never reach its gate. */
    g_autoptr(Take) bare = take_play(&scene, BARE);
    if (!bare)
        return;
    g_autoptr(Take) take = take_start_dormant(&scene, attaching->setting);
    if (!take_attach_at(take, "made"))
        return;
    check_stages(take, "Glass", attaching->stages);
    check_state(take, "Glass", GLASS_STATE);
    EXPECT_EQUAL(take, find(take, "Glass").hash, find(take, "Red").hash);
    EXPECT(take, find(take, "Glass").compile_ns > 0, "Glass has no compile time");
}

typedef struct {
    Scene scene;
    const char *expected;
} Fetching;

#define FETCHING "DRAWTIME_INDIRECT_ARGUMENTS=true"
#define DISPATCHES "x 3 y 2 z 1 Workgroups 6\nx 4 y 2 z 1 Workgroups 8\n"
#define DRAW_WORDS "Of each vertexCount, instanceCount, firstVertex, firstInstance "
#define INDEXED_DRAWS                                                                              \
    "Draws 2 Indices 15 Of each indexCount, instanceCount, firstIndex, vertexOffset, "             \
    "firstInstance #0 3, 1, 0, 150, 0 #1 6, 2, 3, 180, 0\n"
#define CHANGING                                                                                   \
    DISPATCHES                                                                                     \
    "Draws 0\n" DISPATCHES                                                                         \
    "vertexCount 3 instanceCount 2 firstVertex 6 firstInstance 0 Vertices 6\n" DISPATCHES          \
    "Draws 3 Empty draws 1 Vertices 15 " DRAW_WORDS "#0 3, 2, 6, 0 #1 6, 0, 9, 0 Not shown 1\n"

static const Fetching fetchings[] = {
    {{"indirect-arguments", 0, {FETCHING}}, CHANGING},
    {{"indirect-arguments", 0, {FETCHING, AS_GPU}, .test_name = "as-gpu"}, CHANGING},
    {{"draws", 0, {FETCHING}},
     "Draws 3 Vertices 24 " DRAW_WORDS "#0 3, 1, 30, 0 #1 6, 2, 60, 0 Not shown 1\n" INDEXED_DRAWS
     "Draws 2 Vertices 15 " DRAW_WORDS "#0 3, 1, 30, 0 #1 6, 2, 60, 0\n" INDEXED_DRAWS},
    {{"mesh-draws", SCENE_RECENT, {FETCHING}},
     "Draws 3 Workgroups 12 Of each x, y, z #0 2, 1, 1 #1 3, 2, 1 Not shown 1\n"
     "Draws 2 Workgroups 8 Of each x, y, z #0 2, 1, 1 #1 3, 2, 1\n"},
};

static void test_fetching(gconstpointer data)
{
    const Fetching *fetching = data;
    g_autoptr(Take) take = check_mode(&fetching->scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint frame = 0; frame < take->trees->len; frame++) {
        const DrtTree *tree = take->trees->pdata[frame];
        for (uint32_t node = 0; node < tree->node_count; node++) {
            g_auto(GStrv) facts = drt_indirect_dup_facts(tree, node, 2);
            g_autofree char *line = g_strjoinv(" ", facts);
            if (*line || drt_indirect_can_be_read(drt_tree_get_command(tree, node)))
                g_string_append_printf(text, "%s\n", line);
        }
    }
    EXPECT_TEXT(take, text->str, fetching->expected);
}

int main(int argc, char **argv)
{
    static const Attaching plain = {"--shaders=auto", "VERTEX paint.vert; FRAGMENT paint .frag; "};
    static const Attaching keeping = {"--shaders", "VERTEX* paint.vert; FRAGMENT* paint .frag; "};
    takes_init(&argc, &argv);
    g_test_add_func("/pipelines/states", test_states);
    g_test_add_func("/pipelines/libraries", test_libraries);
    g_test_add_func("/pipelines/calls", test_calls);
    g_test_add_func("/pipelines/shader-objects", test_shader_objects);
    g_test_add_func("/pipelines/deferred", test_deferred);
    g_test_add_func("/pipelines/left-out", test_left_out);
    g_test_add_data_func("/pipelines/attach", &plain, test_attaching);
    g_test_add_data_func("/pipelines/attach-with-shaders", &keeping, test_attaching);
    ADD_SCENES("indirect", fetchings, test_fetching);
    return g_test_run();
}
