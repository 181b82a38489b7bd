/* The shape of the tree, spelled out, and the names in it. */
#include "tests/backends/vulkan/checks.h"

static char *dup_first_frame(const Take *take)
{
    GString *outline = g_string_new(NULL);
    append_outline(outline, &g_array_index(take->submits, TakeSubmit, 1), DRT_MODE_DRAWCALL);
    return g_string_free(outline, FALSE);
}

/* The shared checks derive the coarser modes from this one. */
static void test_known(void)
{
    static const Scene scene = {"known"};
    g_autoptr(Take) take = check_mode(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autofree char *outline = dup_first_frame(take);
    EXPECT_TEXT(take, outline,
                "submit Submit\n"
                " commandbuffer Main\n"
                "  barrier vkCmdPipelineBarrier\n"
                "  pass Copy pass\n"
                "   transfer vkCmdFillBuffer\n"
                "   barrier vkCmdPipelineBarrier\n"
                "   transfer vkCmdFillBuffer\n"
                "   barrier vkCmdPipelineBarrier\n"
                "  label Scene\n"
                "   pass Canvas\n"
                "    pipeline Red\n"
                "     draw vkCmdDraw\n"
                "     draw vkCmdDraw\n"
                "     draw vkCmdDraw\n"
                "    label Sky\n"
                "     pipeline Blue\n"
                "      draw vkCmdDraw\n"
                "     pipeline Red\n"
                "      draw vkCmdDraw\n"
                "  label Nothing\n"
                "  pass Compute pass\n"
                "   pipeline Idle\n"
                "    dispatch vkCmdDispatch\n"
                "    dispatch vkCmdDispatch\n"
                "   pipeline Accumulate\n"
                "    dispatch vkCmdDispatch\n"
                "   barrier vkCmdPipelineBarrier\n"
                "  label Post\n"
                "   pass Compute pass\n"
                "    pipeline Accumulate\n"
                "     dispatch vkCmdDispatch\n"
                "    barrier vkCmdPipelineBarrier\n"
                "  pass Canvas\n"
                "   commandbuffer Details\n"
                "    pipeline Blue\n"
                "     draw vkCmdDraw\n"
                "     draw vkCmdDraw\n");

    const DrtTree *tree = take->trees->pdata[1];
    for (uint32_t i = 0; i < tree->node_count; i++)
        EXPECT_EQUAL(take, is_measured(&tree->nodes[i]),
                     !g_str_equal(tree->nodes[i].name, "Nothing"));
    EXPECT_TEXT(take, g_array_index(take->submits, TakeSubmit, 1).track->name, "Graphics");
    EXPECT_TEXT(take, take->stream->about.application, "Workload");
}

static GPtrArray *find_nodes(const Take *take, DrtKind kind)
{
    GPtrArray *nodes = g_ptr_array_new();
    for (guint i = 0; i < take->trees->len; i++) {
        const DrtTree *tree = take->trees->pdata[i];
        for (uint32_t node = 0; node < tree->node_count; node++) {
            if (tree->nodes[node].event.kind == kind)
                g_ptr_array_add(nodes, (gpointer)&tree->nodes[node]);
        }
    }
    return nodes;
}

/* The names of all rows of a kind, with a + on those that continue an earlier one. */
static char *dup_names(const Take *take, DrtKind kind)
{
    g_autoptr(GPtrArray) nodes = find_nodes(take, kind);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < nodes->len; i++) {
        const DrtNode *node = nodes->pdata[i];
        g_string_append_printf(names, "%s%s;", node->event.flags & DRT_EVENT_CONTINUED ? "+" : "",
                               node->name);
    }
    return g_string_free(names, FALSE);
}

static void test_pass_arguments(void)
{
    static const Scene scene = {"known"};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_RENDERPASS);
    if (!take)
        return;
    g_autoptr(GPtrArray) passes = find_nodes(take, DRT_KIND_PASS);
    g_autoptr(GString) seen = g_string_new(NULL);
    for (guint i = 0; i < passes->len; i++) {
        const uint32_t *args = ((const DrtNode *)passes->pdata[i])->event.args;
        if (args[DRT_PASS_WIDTH])
            g_string_append_printf(seen, "%ux%u:%u ", args[DRT_PASS_WIDTH], args[DRT_PASS_HEIGHT],
                                   args[DRT_PASS_COMMANDS]);
    }
    EXPECT_TEXT(take, seen->str, "64x64:5 64x64:2 ");
}

static void test_resumed_parts(void)
{
    static const Scene scene = {"suspended"};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_RENDERPASS);
    if (!take)
        return;
    const DrtTree *tree = take->trees->pdata[1];
    g_autoptr(GString) parts = g_string_new(NULL);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtEvent *event = &tree->nodes[i].event;
        if (event->kind == DRT_KIND_PASS && event->args[DRT_PASS_WIDTH])
            g_string_append(parts, event->flags & DRT_EVENT_CONTINUED ? "resumed " : "begun ");
    }
    EXPECT_TEXT(take, parts->str, "begun resumed resumed resumed ");
}

static void test_label_pieces(void)
{
    static const Scene scene = {"spanning-labels", SCENE_TEST_LAYER};
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autofree char *labels = dup_names(take, DRT_KIND_LABEL);
#define PIECES                                                                                     \
    "Across submits;Across buffers;+Across submits;+Across buffers;Out of the pass;"               \
    "+Out of the pass;+Across submits;"
    EXPECT_TEXT(take, labels, PIECES PIECES);
}

static void test_queue_labels(void)
{
    static const Scene scene = {"queue-labels"};
    g_autoptr(Take) take = check_mode(&scene, DRT_MODE_SUBMIT);
    if (!take)
        return;
    g_autofree char *submits = dup_names(take, DRT_KIND_SUBMIT);
    EXPECT_TEXT(take, submits, "Submit;Level;Level;Submit;Submit;");
}

static void test_odd_names(void)
{
    static const Scene scene = {"odd-names",
                                SCENE_TEST_LAYER | SCENE_ODD_LABELS | SCENE_NO_VALIDATION};
    g_autoptr(Take) take = check_mode(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autoptr(GPtrArray) labels = find_nodes(take, DRT_KIND_LABEL);
    const char *names[6];
    if (!EXPECT_EQUAL(take, labels->len, G_N_ELEMENTS(names)))
        return;
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        names[i] = ((const DrtNode *)labels->pdata[i])->name;
        EXPECT(take, g_utf8_validate(names[i], -1, NULL), "label %u is not UTF-8", i);
    }
    EXPECT(take,
           g_str_has_prefix(names[1], "héé") && strlen(names[1]) > DRT_MAX_TEXT_BYTES / 2 &&
               strlen(names[1]) < DRT_MAX_TEXT_BYTES + 4,
           "the huge label has %zu bytes", strlen(names[1]));
    EXPECT(take, g_str_has_prefix(names[2], "bad ") && g_str_has_suffix(names[2], " bytes"),
           "the text around bad bytes is lost: %s", names[2]);
    EXPECT_TEXT(take, names[3], "a,\"b\"\n<i>%s%n\033[2J");
    EXPECT_TEXT(take, names[4], "Überlicht 影");
}

/* Labels past the greatest depth are left out, but each still matches its own end. */
static void test_deep_labels(void)
{
    static const Scene scene = {"deep-labels", SCENE_ODD_LABELS};
    g_autoptr(Take) take = check_mode(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    g_autoptr(GPtrArray) draws = find_nodes(take, DRT_KIND_DRAW);
    const guint levels = 150;
    if (!EXPECT_EQUAL(take, draws->len, 2 * levels))
        return;
    const guint around = 4; /* the submit, the buffer, the pass and the run */
    guint deepest = ((const DrtNode *)draws->pdata[levels - 1])->event.depth - around;
    EXPECT(take, deepest >= DRT_MAX_DEPTH / 2, "only %u levels are kept", deepest);
    for (guint i = 0; i < draws->len; i++) {
        guint level = i < levels ? i + 1 : 2 * levels - 1 - i;
        EXPECT_EQUAL(take, ((const DrtNode *)draws->pdata[i])->event.depth - around,
                     MIN(level, deepest));
    }
}

/* The shared checks compare the names; the gate makes sure that the draws were sent before. */
static void test_late_names(void)
{
    static const Scene scene = {"late-names"};
    g_autoptr(Take) take = check_gated(&scene, DRT_MODE_DRAWCALL, "name", 2);
    if (!take)
        return;
    g_autofree char *runs = dup_names(take, DRT_KIND_PIPELINE);
    EXPECT_TEXT(take, runs, "Named late;Renamed;");
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    g_test_add_func("/trees/known", test_known);
    g_test_add_func("/trees/pass-arguments", test_pass_arguments);
    g_test_add_func("/trees/resumed-parts", test_resumed_parts);
    g_test_add_func("/trees/label-pieces", test_label_pieces);
    g_test_add_func("/names/queue-labels", test_queue_labels);
    g_test_add_func("/names/odd", test_odd_names);
    g_test_add_func("/names/deep-labels", test_deep_labels);
    g_test_add_func("/names/late", test_late_names);
    return g_test_run();
}
