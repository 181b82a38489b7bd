/* Memory, render targets and barriers, from a real driver to the analysis and the report. */
#include "engine/analysis/barriers.h"
#include "engine/analysis/heaps.h"
#include "engine/analysis/resources.h"
#include "engine/analysis/targets.h"
#include "engine/session/events.h"
#include "engine/wire/each.h"
#include "tests/backends/vulkan/take.h"

#define MIB (INT64_C(1) << 20)

/* Of the scene "resources": opening the stage is frame 0. */
#define BUSY_FRAME 5

/* DRT_NO_FRAME is the whole run. */
static DrtResources *load(const Take *take, DrtResourceSet set, uint32_t frame)
{
    g_autoptr(GError) error = NULL;
    DrtResourceQuery query = {set, .limit = 10000};
    drt_resource_query_set_frames(&query, take->stream, frame, frame != DRT_NO_FRAME);
    DrtResources *resources = drt_resources_load(take->session, take->stream->id, &query, &error);
    g_assert_no_error(error);
    return resources;
}

/* One that is not there is all zeros. */
static DrtResource find(const DrtResources *resources, const char *name)
{
    for (uint32_t i = 0; i < resources->listed_count; i++) {
        if (g_str_equal(resources->listed[i].name, name))
            return resources->listed[i];
    }
    return (DrtResource){.usage = "", .format = "", .parent_title = "", .largest_title = ""};
}

static Take *play_validated(const Scene *scene, int mode)
{
    Take *take = take_play(scene, mode);
    if (take)
        EXPECT(take, !strstr(take->run->out, "VUID") && !strstr(take->run->err, "VUID"),
               "validation spoke:\n%s%s", take->run->out, take->run->err);
    return take;
}

static void check_pool(const Take *take, const DrtResources *alive)
{
    DrtResource pool = find(alive, "Pool");
    DrtResource vertices = find(alive, "Vertices");
    DrtResource atlas = find(alive, "Atlas");
    EXPECT_EQUAL(take, pool.size_bytes, 4 * MIB);
    EXPECT_EQUAL(take, pool.heap, script_get_value(take->script, "heap"));
    EXPECT_EQUAL(take, pool.contents.count, 2);
    EXPECT_TEXT(take, pool.largest_title, "Atlas");

    EXPECT_EQUAL(take, vertices.kind, DRT_RESOURCE_BUFFER);
    EXPECT_EQUAL(take, vertices.size_bytes, 4096);
    EXPECT_TEXT(take, vertices.usage, "TRANSFER_DST | VERTEX_BUFFER");
    EXPECT_TEXT(take, vertices.parent_title, "Pool");

    g_autofree char *about = drt_resource_dup_description(&atlas);
    EXPECT_TEXT(take, about, "64×32 R16G16B16A16_SFLOAT, 2 layers, 3 levels");
    EXPECT_EQUAL(take, atlas.size_bytes, script_get_value(take->script, "atlas"));
    EXPECT_EQUAL(take, atlas.parent, pool.id);
    EXPECT_EQUAL(take, atlas.offset_bytes, MIB);
    EXPECT_EQUAL(take, atlas.heap, pool.heap);
    EXPECT_EQUAL(take, find(alive, "Only its view").width, 8);
    EXPECT_EQUAL(take, find(alive, "Gone early").id + find(alive, "Late").id, 0);
}

static void check_heap(const Take *take)
{
    g_autoptr(DrtHeaps) heaps = drt_heaps_load(take->session, take->stream->id, NULL);
    const DrtHeap *heap = &heaps->at[script_get_value(take->script, "heap")];
    DrtHeapSummary summary = drt_heap_summarise(heap, INT64_MIN, INT64_MAX);
    EXPECT_EQUAL(take, heap->size_bytes, script_get_value(take->script, "heap-size"));
    EXPECT_EQUAL(take, summary.has_budget, script_get_value(take->script, "has-budget"));
    EXPECT_EQUAL(take, summary.peak_usage_bytes != DRT_UNMEASURED, summary.has_budget);
    EXPECT_EQUAL(take, summary.peak_allocated_bytes / MIB, 20);
    EXPECT_EQUAL(take, summary.last.allocated_bytes, 0);
}

static void check_allocation_span(const Take *take)
{
    g_autoptr(DrtTree) tree = take_load_tree(take, BUSY_FRAME, DRT_TREE_CPU);
    uint32_t found = 0;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtNode *node = &tree->nodes[i];
        found += node->event.kind == DRT_KIND_CPU_ALLOCATE && node->event.args[0] == 16 * 1024 &&
                 g_str_equal(node->name, "vkAllocateMemory");
    }
    EXPECT_EQUAL(take, found, 1);

    drt_session_begin(take->session);
    DrtTurnover turnover = drt_turnover_read(take->session, take->stream->id,
                                             tree->frame.time.start_ns, tree->frame.time.end_ns);
    g_assert_true(drt_session_end(take->session, NULL));
    EXPECT_EQUAL(take, turnover.created[DRT_RESOURCE_ALLOCATION].size_bytes, 16 * MIB);
    EXPECT_EQUAL(take, turnover.destroyed[DRT_RESOURCE_BUFFER].count, 2);
    EXPECT_TEXT(take, turnover.largest_name, "Late");
}

static void test_resources(void)
{
    g_autoptr(Take) take = play_validated(&(const Scene){"resources"}, DRT_MODE_AUTO);
    if (!take)
        return;
    g_autoptr(DrtResources) alive = load(take, DRT_RESOURCES_ALIVE, BUSY_FRAME - 1);
    check_pool(take, alive);
    EXPECT_EQUAL(take, find(alive, "Vertices").created_frame, 1);
    EXPECT_EQUAL(take, find(alive, "Vertices").destroyed_frame, BUSY_FRAME);

    g_autoptr(DrtResources) changed = load(take, DRT_RESOURCES_CHANGED, BUSY_FRAME);
    EXPECT_EQUAL(take, changed->count, 2);
    EXPECT_EQUAL(take, changed->totals[DRT_RESOURCE_ALLOCATION].size_bytes, 16 * MIB);
    EXPECT_EQUAL(take, find(changed, "Vertices").is_gone, true);
    g_autoptr(DrtResources) brief = load(take, DRT_RESOURCES_SHORT_LIVED, BUSY_FRAME);
    EXPECT_EQUAL(take, brief->count, 1);
    EXPECT_EQUAL(take, find(brief, "Scratch").size_bytes, 8192);
    g_autoptr(DrtResources) left = load(take, DRT_RESOURCES_LEFT, DRT_NO_FRAME);
    EXPECT_EQUAL(take, left->count, 0);
    check_heap(take);
    check_allocation_span(take);
}

static void test_late_attach(void)
{
    static const Scene scene = {"resources", SCENE_NO_VALIDATION};
    g_autoptr(Take) take = take_start_dormant(&scene, NULL);
    if (!take_attach_at(take, "attached"))
        return;

    g_autoptr(DrtResources) alive = load(take, DRT_RESOURCES_ALIVE, 0);
    check_pool(take, alive);
    EXPECT_EQUAL(take, find(alive, "Pool").created_frame, DRT_NO_FRAME);
    g_autoptr(DrtResources) left = load(take, DRT_RESOURCES_LEFT, DRT_NO_FRAME);
    EXPECT_EQUAL(take, left->count, 0);
    check_heap(take);
}

static void test_leak(void)
{
    g_autoptr(Take) take = take_play(&(const Scene){"leak", SCENE_NO_VALIDATION}, DRT_MODE_FRAME);
    if (!take)
        return;
    g_autoptr(JsonObject) report = take_report(take);
    JsonObject *left =
        json_object_get_object_member(json_object_get_object_member(report, "memory"), "left");
    JsonArray *largest = json_object_get_array_member(left, "largest");
    EXPECT_TEXT(take, json_object_get_string_member(left, "fate"), "never-freed");
    if (EXPECT_EQUAL(take, json_array_get_length(largest), 1))
        EXPECT_EQUAL(take,
                     json_object_get_int_member(json_array_get_object_element(largest, 0), "bytes"),
                     1234);
    g_autoptr(DrtTestRun) text = take_run_verb(take, DRT_STRV("report"));
    drt_test_assert_contains(text->out, "Never freed: 1 buffer");
    drt_test_assert_contains(text->out, "Forgotten");
}

static void test_exit(void)
{
    g_autoptr(Take) take = take_play(&(const Scene){"abrupt-exit"}, DRT_MODE_FRAME);
    if (!take)
        return;
    g_autoptr(DrtResources) left = load(take, DRT_RESOURCES_LEFT, DRT_NO_FRAME);
    EXPECT_EQUAL(take, left->fate, DRT_FATE_ALIVE_AT_EXIT);
    EXPECT_EQUAL(take, find(left, "Target").width, 64);
}

/* Handles are used again at once. */
static void test_churn(void)
{
    g_autoptr(Take) take = take_play(&(const Scene){"churn", SCENE_NO_VALIDATION}, DRT_MODE_FRAME);
    if (!take)
        return;
    g_autoptr(DrtResources) alive = load(take, DRT_RESOURCES_ALIVE, 3);
    g_autoptr(DrtResources) changed = load(take, DRT_RESOURCES_CHANGED, 3);
    g_autoptr(DrtResources) left = load(take, DRT_RESOURCES_LEFT, DRT_NO_FRAME);
    EXPECT_EQUAL(take, find(alive, "Pool").contents.count, 1000);
    EXPECT_EQUAL(take, changed->totals[DRT_RESOURCE_BUFFER].size_bytes, 256000);
    EXPECT_EQUAL(take, changed->gone[DRT_RESOURCE_BUFFER].count, 1000);
    EXPECT_EQUAL(take, left->count, 0);
}

static void test_structures(void)
{
    g_autoptr(Take) take = take_play(&(const Scene){"ray-tracing", SCENE_RECENT}, DRT_MODE_FRAME);
    if (!take)
        return;
    g_autoptr(DrtResources) alive = load(take, DRT_RESOURCES_ALIVE, 1);
    uint32_t top = 0, bottom = 0;
    DRT_FOR_EACH (const DrtResource, at, alive->listed, alive->listed_count) {
        bool is_placed = at->kind == DRT_RESOURCE_STRUCTURE && at->parent && at->size_bytes > 0;
        top += is_placed && g_str_equal(at->usage, "TOP_LEVEL");
        bottom += is_placed && g_str_equal(at->usage, "BOTTOM_LEVEL");
    }
    EXPECT(take, top && bottom && top + bottom == alive->totals[DRT_RESOURCE_STRUCTURE].count,
           "%u top and %u bottom levels", top, bottom);
}

static char *dup_attachments(const DrtAttachments *attachments)
{
    GString *text = g_string_new(NULL);
    DRT_FOR_EACH (const DrtAttachment, at, attachments->at, attachments->count) {
        g_autofree char *description = drt_attachment_dup_description(at, " ");
        g_string_append_printf(text, "%s %s %s\n", drt_attachment_format_role(at).text, at->title,
                               description);
    }
    return g_string_free(text, FALSE);
}

#define COLOUR "Colour 0 Samples B8G8R8A8_UNORM 48×32, 4 samples Clear → Don’t care\n"
#define RESOLVE "Resolve Resolved B8G8R8A8_UNORM 48×32 "
#define DEPTH                                                                                      \
    "Depth Depth D32_SFLOAT_S8_UINT 48×32, 4 samples Clear → Store\n"                           \
    "Stencil Depth D32_SFLOAT_S8_UINT 48×32, 4 samples Load → Don’t care\n"

/* The formats are part of a pass's identity, by which sessions are compared. */
static void check_tree_targets(const Take *take, const DrtTargets *targets)
{
    static const char *const formats[] = {"B8G8R8A8_UNORM, B8G8R8A8_UNORM, D32_SFLOAT_S8_UINT",
                                          "B8G8R8A8_UNORM, D32_SFLOAT_S8_UINT"};
    for (uint32_t i = 0; i < targets->pass_count; i++) {
        g_autoptr(DrtTree) tree =
            take_load_tree(take, targets->passes[i].longest.frame, DRT_TREE_GPU);
        uint32_t node = drt_tree_find(tree, targets->passes[i].longest);
        EXPECT_EQUAL(take, drt_tree_get_attachments(tree, node)->shape,
                     targets->passes[i].attachments->shape);
        EXPECT_TEXT(take,
                    drt_tree_get_string(tree, tree->nodes[node].event.args[DRT_PASS_ATTACHMENTS]),
                    formats[i == 2]);
    }
}

static void test_targets(void)
{
    static const char *const expected[][2] = {
        {"Object", COLOUR RESOLVE "Don’t care → Store\n" DEPTH},
        {"Imageless", COLOUR RESOLVE "Don’t care → Store\n" DEPTH},
        {"Dynamic", COLOUR DEPTH RESOLVE "Store\n"},
    };
    g_autoptr(Take) take = play_validated(&(const Scene){"targets"}, DRT_MODE_RENDERPASS);
    if (!take)
        return;
    g_autoptr(DrtTargets) targets = drt_targets_load(take->session, take->stream->id, 2, 2, NULL);
    if (!EXPECT_EQUAL(take, targets->pass_count, G_N_ELEMENTS(expected)))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const DrtPassTargets *pass = &targets->passes[i];
        g_autofree char *text = dup_attachments(pass->attachments);
        EXPECT_TEXT(take, pass->name, expected[i][0]);
        EXPECT_TEXT(take, text, expected[i][1]);
        EXPECT_EQUAL(take, pass->runs, 2);
        EXPECT_EQUAL(take, pass->width, 40);
    }
    check_tree_targets(take, targets);

    g_autoptr(DrtBarriers) barriers =
        drt_barriers_load(take->session, take->stream->id, 2, 2, true, NULL);
    EXPECT_EQUAL(take, barriers->executed, 6);
    EXPECT_EQUAL(take, barriers->group_count, 0);
}

static void test_barriers(void)
{
    g_autoptr(Take) take = take_play(&(const Scene){"barriers"}, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autoptr(DrtBarriers) barriers =
        drt_barriers_load(take->session, take->stream->id, 1, 1, false, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < barriers->group_count; i++) {
        const DrtBarrierGroup *group = &barriers->groups[i];
        g_autofree char *stages = drt_barrier_group_dup_stages(group);
        g_ptr_array_add(lines, g_strdup_printf("%s %s [%s]%s", group->command, stages,
                                               group->layouts, group->drains ? " drains" : ""));
    }
    g_ptr_array_sort(lines, compare_strings);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    EXPECT_TEXT(
        take, text,
        "vkCmdPipelineBarrier ALL_COMMANDS → ALL_COMMANDS [TRANSFER_SRC_OPTIMAL → GENERAL]"
        " drains\n"
        "vkCmdPipelineBarrier ALL_COMMANDS → ALL_COMMANDS [] drains\n"
        "vkCmdPipelineBarrier COMPUTE_SHADER → ALL_TRANSFER [GENERAL → TRANSFER_SRC_OPTIMAL]\n"
        "vkCmdResetEvent COMPUTE_SHADER []\n"
        "vkCmdSetEvent ALL_TRANSFER []\n"
        "vkCmdWaitEvents ALL_TRANSFER → COMPUTE_SHADER []");
    EXPECT_EQUAL(take, barriers->all.count, barriers->executed);
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    g_test_add_func("/memory/resources", test_resources);
    g_test_add_func("/memory/late-attach", test_late_attach);
    g_test_add_func("/memory/leak", test_leak);
    g_test_add_func("/memory/exit", test_exit);
    g_test_add_func("/memory/churn", test_churn);
    g_test_add_func("/memory/structures", test_structures);
    g_test_add_func("/memory/targets", test_targets);
    g_test_add_func("/memory/barriers", test_barriers);
    return g_test_run();
}
