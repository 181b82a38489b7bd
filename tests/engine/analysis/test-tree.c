#include "engine/analysis/tree-view.h"
#include "tests/engine/session/fixture.h"

#include <math.h>

enum {
    SUBMIT,
    FRAME,
    SHADOW,
    OPAQUE_RUN,
    SHORT_DRAW,
    LONG_DRAW,
    UNMEASURED_PASS,
    UNNAMED_RUN,
    UNMEASURED_DRAW,
    POST,
    POST_DRAW,
    OTHER_SUBMIT,
    NODES
};

static void add_frame(Fixture *fixture, const char *extra)
{
    fixture_add(
        fixture, QUEUE,
        "0 submit 0 1000\n1 label 10 900 =Frame %u\n%s"
        "2 pass 20 300 =Shadow 10\n3 pipeline 30 250 p1\n4 draw 30 50 p1\n4 draw 80 200 p1\n"
        "2 pass - - w64\n3 pipeline 320 100 p2\n4 draw - - p2\n"
        "2 pass 420 400 =shadow 9 GRÖSSE\n3 draw 420 400 p3",
        fixture->frames, extra);
    fixture_add(fixture, OTHER_QUEUE, "0 submit 0 1000");
    fixture_add(fixture, THREAD, "0 cpu-record 0 50\n1 cpu-compile 10 20");
    fixture_end_frame(fixture, 2000, 0, 1000);
}

/* Frame 1 has a pass more than frame 0, and frame 2 is empty. */
static DrtTree *load(uint32_t frame, DrtTreeSide side)
{
    g_autoptr(Fixture) fixture = fixture_new();
    add_frame(fixture, "");
    add_frame(fixture, "2 pass 10 5 =Extra\n3 draw 10 5\n");
    fixture_end_frame(fixture, 2000, 0, DRT_UNMEASURED);
    return drt_tree_load(fixture_finish(fixture), STREAM, frame, side, NULL);
}

#define assert_rows(view, ...)                                                                     \
    check_rows(view, (const uint32_t[]){__VA_ARGS__, DRT_NO_NODE}, G_STRLOC)

static void check_rows(const DrtTreeView *view, const uint32_t *nodes, const char *where)
{
    g_test_message("%s", where);
    uint32_t row = 0;
    for (; nodes[row] != DRT_NO_NODE; row++) {
        g_assert_cmpuint(drt_tree_view_get_node(view, row), ==, nodes[row]);
        g_assert_cmpuint(drt_tree_view_get_row(view, nodes[row]), ==, row);
    }
    g_assert_cmpuint(drt_tree_view_get_row_count(view), ==, row);
}

static void test_nodes(void)
{
    static const struct {
        const char *name;
        uint32_t parent;
        uint32_t end;
        int64_t self_ns;
    } expected[NODES] = {
        {"vkQueueSubmit", DRT_NO_NODE, OTHER_SUBMIT, 100},
        {"Frame 0", SUBMIT, OTHER_SUBMIT, 100},
        {"Shadow 10", FRAME, UNMEASURED_PASS, 50},
        {"Opaque", SHADOW, UNMEASURED_PASS, 0},
        {"vkCmdDraw", OPAQUE_RUN, LONG_DRAW, 50},
        {"vkCmdDraw", OPAQUE_RUN, UNMEASURED_PASS, 200},
        {"Render pass 64×64", FRAME, POST, DRT_UNMEASURED},
        {"Pipeline 2", UNMEASURED_PASS, POST, 100},
        {"vkCmdDraw", UNNAMED_RUN, POST, DRT_UNMEASURED},
        {"shadow 9 GRÖSSE", FRAME, OTHER_SUBMIT, 0},
        {"vkCmdDraw", POST, OTHER_SUBMIT, 400},
        {"vkQueueSubmit", DRT_NO_NODE, NODES, 1000},
    };
    g_autoptr(DrtTree) tree = load(0, DRT_TREE_GPU);
    g_assert_cmpuint(tree->node_count, ==, NODES);
    for (uint32_t i = 0; i < NODES; i++) {
        g_assert_cmpstr(tree->nodes[i].name, ==, expected[i].name);
        g_assert_cmpuint(tree->nodes[i].parent, ==, expected[i].parent);
        g_assert_cmpuint(tree->nodes[i].end, ==, expected[i].end);
        g_assert_cmpint(tree->nodes[i].self_ns, ==, expected[i].self_ns);
        g_assert_cmpuint(drt_tree_find(tree, tree->nodes[i].ref), ==, i);
    }
    g_assert_cmpint(tree->total_ns, ==, 2000);
    g_assert_cmpfloat(drt_tree_get_share(tree, POST), ==, 0.2);
    g_assert_true(isnan(drt_tree_get_share(tree, UNMEASURED_DRAW)));
    g_assert_cmpstr(tree->nodes[POST_DRAW].pipeline, ==, "Glass");
    g_assert_cmpstr(drt_tree_get_command(tree, POST), ==, "Render pass");
    g_assert_cmpuint(drt_tree_count_commands(tree, SHADOW).of[0], ==, 2);
    g_assert_cmpuint(drt_tree_find(tree, (DrtEventRef){QUEUE, 1, NODES}), ==, DRT_NO_NODE);

    g_autoptr(DrtTree) cpu = load(0, DRT_TREE_CPU);
    g_assert_cmpuint(cpu->node_count, ==, 2);
    g_assert_cmpuint(cpu->nodes[1].parent, ==, DRT_NO_NODE);
    g_assert_cmpint(cpu->nodes[0].self_ns, ==, 50);
}

static void test_arguments(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    uint32_t name = fixture_add_string(fixture, "Staging");
    const DrtEvent events[] = {
        {.kind = DRT_KIND_PASS, .command = DRT_KIND_PASS + 1, .args = {0, 0, 0, 2, 3}},
        {.kind = DRT_KIND_DRAW, .command = DRT_KIND_DRAW + 1, .args = {4000000000, -7u, 255}},
        {.kind = DRT_KIND_TRANSFER, .command = DRT_KIND_TRANSFER + 1, .args = {name, 1, 1, 0, 9}},
    };
    drt_writer_add_events(fixture->writer, STREAM, &(DrtEventsMessage){QUEUE, 0, 3}, events);
    g_autoptr(DrtTree) tree = drt_tree_load(fixture_finish(fixture), STREAM, 0, DRT_TREE_GPU, NULL);
    g_clear_pointer(&fixture, fixture_free);

    g_auto(GStrv) pass = drt_tree_dup_arguments(tree, 0);
    g_auto(GStrv) draw = drt_tree_dup_arguments(tree, 1);
    g_auto(GStrv) copy = drt_tree_dup_arguments(tree, 2);
    g_assert_cmpstrv(pass, DRT_STRV("commands", "2", "first pipeline", "Glass"));
    g_assert_cmpstrv(draw, DRT_STRV("vertexCount", "4000000000", "offset", "-7", "mask", "0xff"));
    g_assert_cmpuint(g_strv_length(copy), ==, 4);
    g_assert_cmpstr(copy[1], ==, "Staging");
    drt_test_assert_contains(copy[3], "4294967297");
}

static void test_expand(void)
{
    g_autoptr(DrtTree) tree = load(0, DRT_TREE_GPU);
    g_autoptr(DrtTreeView) view = drt_tree_view_new(tree, NULL);
    assert_rows(view, SUBMIT, FRAME, SHADOW, UNMEASURED_PASS, POST, OTHER_SUBMIT);
    g_assert_cmpuint(drt_tree_view_get_row(view, LONG_DRAW), ==, DRT_NO_ROW);
    g_assert_cmpuint(drt_tree_view_reveal(view, LONG_DRAW), ==, 5);
    drt_tree_view_set_expanded(view, FRAME, false, false);
    assert_rows(view, SUBMIT, FRAME, OTHER_SUBMIT);
    drt_tree_view_set_expanded(view, FRAME, true, false);
    g_assert_cmpuint(drt_tree_view_get_row(view, LONG_DRAW), ==, 5);
    drt_tree_view_set_expanded(view, DRT_NO_NODE, true, true);
    g_assert_cmpuint(drt_tree_view_get_row_count(view), ==, NODES);
    g_assert_false(drt_tree_view_is_expanded(view, LONG_DRAW));
}

static void test_sort(void)
{
    g_autoptr(DrtTree) tree = load(0, DRT_TREE_GPU);
    g_autoptr(DrtTreeView) view = drt_tree_view_new(tree, NULL);
    drt_tree_view_set_sort(view, DRT_SORT_NAME, false);
    assert_rows(view, SUBMIT, FRAME, UNMEASURED_PASS, POST, SHADOW, OTHER_SUBMIT);
    drt_tree_view_set_sort(view, DRT_SORT_DURATION, false);
    assert_rows(view, SUBMIT, FRAME, SHADOW, POST, UNMEASURED_PASS, OTHER_SUBMIT);
    drt_tree_view_set_sort(view, DRT_SORT_DURATION, true);
    drt_tree_view_set_expanded(view, SHADOW, true, true);
    assert_rows(view, SUBMIT, FRAME, POST, SHADOW, OPAQUE_RUN, LONG_DRAW, SHORT_DRAW,
                UNMEASURED_PASS, OTHER_SUBMIT);
    drt_tree_view_set_sort(view, DRT_SORT_SELF, true);
    assert_rows(view, OTHER_SUBMIT, SUBMIT, FRAME, SHADOW, OPAQUE_RUN, LONG_DRAW, SHORT_DRAW, POST,
                UNMEASURED_PASS);
}

static void test_search(void)
{
    g_autoptr(DrtTree) tree = load(0, DRT_TREE_GPU);
    g_autoptr(DrtTreeView) view = drt_tree_view_new(tree, NULL);
    drt_tree_view_set_search(view, " gLASS ");
    assert_rows(view, SUBMIT, FRAME, POST, POST_DRAW);
    g_assert_cmpuint(drt_tree_view_get_match_count(view), ==, 1);
    g_assert_cmpuint(drt_tree_view_reveal(view, LONG_DRAW), ==, DRT_NO_ROW);
    drt_tree_view_set_search(view, "größe");
    assert_rows(view, SUBMIT, FRAME, POST);
    drt_tree_view_set_expanded(view, POST, true, false);
    assert_rows(view, SUBMIT, FRAME, POST, POST_DRAW);
    drt_tree_view_set_search(view, "nothing");
    g_assert_cmpuint(drt_tree_view_get_row_count(view), ==, 0);
    drt_tree_view_set_search(view, "");
    assert_rows(view, SUBMIT, FRAME, SHADOW, UNMEASURED_PASS, POST, OTHER_SUBMIT);
}

static void test_next_frame(void)
{
    g_autoptr(DrtTree) first = load(0, DRT_TREE_GPU);
    g_autoptr(DrtTree) next = load(1, DRT_TREE_GPU);
    g_autoptr(DrtTree) empty = load(2, DRT_TREE_GPU);
    g_assert_cmpint(empty->total_ns, ==, DRT_UNMEASURED);
    g_assert_cmpuint(drt_tree_find_like(next, first, LONG_DRAW), ==, LONG_DRAW + 2);
    g_assert_cmpuint(drt_tree_find_like(next, first, OTHER_SUBMIT), ==, OTHER_SUBMIT + 2);
    g_assert_cmpuint(drt_tree_find_like(first, next, 3), ==, DRT_NO_NODE);
    g_assert_cmpuint(drt_tree_find_like(empty, first, SUBMIT), ==, DRT_NO_NODE);

    g_autoptr(DrtTreeView) view = drt_tree_view_new(first, NULL);
    drt_tree_view_set_expanded(view, POST, true, false);
    drt_tree_view_set_sort(view, DRT_SORT_DURATION, true);
    g_autoptr(DrtTreeView) between = drt_tree_view_new(empty, view);
    g_autoptr(DrtTreeView) carried = drt_tree_view_new(next, between);
    assert_rows(carried, SUBMIT, FRAME, POST + 2, POST_DRAW + 2, SHADOW + 2, 2, UNMEASURED_PASS + 2,
                OTHER_SUBMIT + 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tree/nodes", test_nodes);
    g_test_add_func("/tree/arguments", test_arguments);
    g_test_add_func("/tree/expand", test_expand);
    g_test_add_func("/tree/sort", test_sort);
    g_test_add_func("/tree/search", test_search);
    g_test_add_func("/tree/next-frame", test_next_frame);
    return g_test_run();
}
