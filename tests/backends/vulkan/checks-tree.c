/* The checks on the rows of one tree. */
#include "tests/backends/vulkan/checks.h"

/* Goes through the nearest measured descendants of a node, and adds up their times. */
static bool add_children(const Take *take, const DrtTree *tree, uint32_t parent, int64_t *sum_ns)
{
    const DrtNode *outer = &tree->nodes[parent];
    int64_t cursor_ns = outer->event.start_ns;
    for (uint32_t i = parent + 1; i < outer->end;) {
        const DrtNode *node = &tree->nodes[i];
        if (!is_measured(node)) {
            i++;
            continue;
        }
        if (!EXPECT(take,
                    node->event.start_ns >= cursor_ns && get_end_ns(node) <= get_end_ns(outer),
                    "frame %u, row %u (%.40s) overlaps its neighbour or leaves its parent",
                    tree->frame.number, i, node->name))
            return false;
        cursor_ns = get_end_ns(node);
        *sum_ns += node->event.duration_ns;
        i = node->end;
    }
    return true;
}

void check_times(const Take *take, const DrtTree *tree)
{
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtNode *node = &tree->nodes[i];
        EXPECT_EQUAL(take, node->event.start_ns != DRT_UNMEASURED, is_measured(node));
        int64_t children_ns = 0;
        if (!is_measured(node) || !add_children(take, tree, i, &children_ns))
            continue;
        EXPECT(take, node->self_ns >= 0, "frame %u, row %u has a negative time", tree->frame.number,
               i);
        EXPECT_EQUAL(take, children_ns + node->self_ns, node->event.duration_ns);
    }
}

static bool is_render_pass(const DrtNode *node)
{
    return node->event.kind == DRT_KIND_PASS && node->event.args[DRT_PASS_WIDTH] > 0;
}

static const DrtNode *get_parent(const DrtTree *tree, const DrtNode *node)
{
    return node->parent == DRT_NO_NODE ? NULL : &tree->nodes[node->parent];
}

static const DrtNode *find_outer(const DrtTree *tree, const DrtNode *node, DrtKind kind)
{
    do
        node = get_parent(tree, node);
    while (node && node->event.kind != kind);
    return node;
}

static Place find_place(const DrtTree *tree, uint32_t index)
{
    const DrtNode *node = &tree->nodes[index];
    Place place = {node->event.kind, node->name, node->pipeline ? node->pipeline : ""};
    g_autoptr(GString) labels = g_string_new(NULL);
    while ((node = get_parent(tree, node))) {
        if (node->event.kind == DRT_KIND_LABEL)
            g_string_prepend_c(g_string_prepend(labels, node->name), '/');
        place.buffer_depth += node->event.kind == DRT_KIND_COMMAND_BUFFER;
        place.in_render_pass |= is_render_pass(node);
    }
    place.labels = g_intern_string(labels->str);
    return place;
}

static char *describe_place(const Place *place)
{
    return g_strdup_printf("%s %s, pipeline \"%s\", labels \"%s\", %u buffers deep%s",
                           drt_kind_name(place->kind), place->name, place->pipeline, place->labels,
                           place->buffer_depth, place->in_render_pass ? ", in a render pass" : "");
}

static bool check_place(const Take *take, Place place, Place script)
{
    /* One without a name is shown somehow, but never under the name of another. */
    if (g_str_equal(script.pipeline, "?") && *place.pipeline &&
        !g_hash_table_contains(take->script->pipelines, place.pipeline))
        place.pipeline = script.pipeline;
    if (take->scene->flags & SCENE_ODD_LABELS)
        place.labels = script.labels;
    g_autofree char *row = describe_place(&place);
    g_autofree char *expected = describe_place(&script);
    return EXPECT_TEXT(take, row, expected);
}

/* Sizes are shown as "512 bytes". */
static const char *find_argument(GStrv arguments, const char *name)
{
    for (; *arguments; arguments += 2) {
        if (g_str_equal(*arguments, name))
            return g_strdelimit(arguments[1], " ", '\0');
    }
    return "missing";
}

static bool check_arguments(const Take *take, const DrtTree *tree, uint32_t node,
                            const ScriptCommand *script)
{
    g_auto(GStrv) arguments = drt_tree_dup_arguments(tree, node);
    g_autofree char *all = g_strjoinv(" ", arguments);
    const char *rest = all;
    for (guint i = 0; i < script->mentions->len; i++) {
        const char *word = script->mentions->pdata[i];
        rest = strstr(rest, word);
        if (!rest)
            return take_fail(take, G_STRLOC, "%s lacks %s in: %s", script->place.name, word, all);
        rest += strlen(word);
    }
    for (guint i = 0; i < script->arguments->len; i += 2) {
        const char *name = script->arguments->pdata[i];
        const char *value = script->arguments->pdata[i + 1];
        if (!EXPECT(take, g_str_equal(find_argument(arguments, name), value),
                    "%s lacks %s %s in: %s", script->place.name, name, value, all))
            return false;
    }
    return true;
}

/* Outside render passes, work stands in a pass of its sort, and work with shaders always stands
 * in a run of its pipeline. */
static bool check_grouping(const Take *take, const DrtTree *tree, const DrtNode *node,
                           const Place *script)
{
    static const char *const passes[DRT_KIND_COUNT] = {
        [DRT_KIND_DISPATCH] = "Compute pass",
        [DRT_KIND_RAYTRACE] = "Compute pass",
        [DRT_KIND_BUILD] = "Compute pass",
        [DRT_KIND_TRANSFER] = "Copy pass",
    };
    const DrtNode *pass = find_outer(tree, node, DRT_KIND_PASS);
    const DrtNode *parent = get_parent(tree, node);
    return (script->in_render_pass || !passes[script->kind] ||
            EXPECT_TEXT(take, pass ? pass->name : "no pass", passes[script->kind])) &&
           EXPECT(take,
                  !*script->pipeline || take->scene->flags & SCENE_ODD_LABELS ||
                      (parent->event.kind == DRT_KIND_PIPELINE &&
                       parent->event.pipeline == node->event.pipeline),
                  "%s is not in a run of its pipeline", script->name);
}

static bool check_is_timed(const Take *take, const DrtTree *tree, const DrtNode *node, bool timed)
{
    timed &= !(take->scene->flags & SCENE_UNTIMED);
    return EXPECT(take, is_measured(node) == timed || take->scene->flags & SCENE_ANY_TIMES,
                  "frame %u, row %td (%s %.40s) has %s time", tree->frame.number,
                  node - tree->nodes, drt_kind_name(node->event.kind), node->name,
                  timed ? "no" : "a");
}

static bool check_command(const Take *take, const DrtTree *tree, uint32_t node,
                          const ScriptCommand *script, bool is_timed)
{
    is_timed &= !script->in_repeatable_secondary;
    is_timed &= !(script->place.in_render_pass && take->scene->flags & SCENE_TILED);
    /* A subpass that allows only secondaries has no room to time the step into it. */
    if (g_str_has_prefix(script->place.name, "vkCmdNextSubpass"))
        is_timed &= is_measured(&tree->nodes[node]);
    return check_place(take, find_place(tree, node), script->place) &&
           check_arguments(take, tree, node, script) &&
           check_grouping(take, tree, &tree->nodes[node], &script->place) &&
           check_is_timed(take, tree, &tree->nodes[node], is_timed);
}

/* In pipeline mode each run stands for as many of the script's commands as it says. */
static void check_runs(const Take *take, const TakeSubmit *submit, const ScriptSubmit *script)
{
    const DrtNode *node = &submit->tree->nodes[submit->node];
    const DrtNode *end = &submit->tree->nodes[node->end];
    g_autoptr(GPtrArray) pipelines = g_ptr_array_new();
    for (; node < end; node++) {
        for (uint32_t i = 0; node->event.kind == DRT_KIND_PIPELINE && i < node->event.args[0]; i++)
            g_ptr_array_add(pipelines, (char *)node->pipeline);
    }
    guint calls = 0;
    for (guint i = 0; take->mode == DRT_MODE_PIPELINE && i < script->commands->len; i++) {
        const char *name = g_array_index(script->commands, ScriptCommand, i).place.pipeline;
        if (*name && calls++ < pipelines->len && !g_str_equal(name, "?") &&
            !EXPECT_TEXT(take, pipelines->pdata[calls - 1], name))
            return;
    }
    EXPECT_EQUAL(take, pipelines->len, calls);
}

void check_submit(const Take *take, const TakeSubmit *submit, const ScriptSubmit *script)
{
    const DrtTree *tree = submit->tree;
    const DrtNode *root = &tree->nodes[submit->node];
    EXPECT_EQUAL(take, root->event.kind, DRT_KIND_SUBMIT);
    check_is_timed(take, tree, root, script->is_timed);
    check_runs(take, submit, script);

    guint commands = 0;
    guint buffers = 0;
    guint render_passes = 0;
    for (uint32_t i = submit->node + 1; i < root->end; i++) {
        const DrtNode *node = &tree->nodes[i];
        const DrtNode *buffer = find_outer(tree, node, DRT_KIND_COMMAND_BUFFER);
        buffers += node->event.kind == DRT_KIND_COMMAND_BUFFER;
        render_passes += is_render_pass(node);
        bool has_work = node->end > i + 1;
        if ((node->event.kind == DRT_KIND_COMMAND_BUFFER && !buffer && has_work) ||
            (node->event.kind == DRT_KIND_PASS && buffer &&
             !find_outer(tree, buffer, DRT_KIND_COMMAND_BUFFER)))
            check_is_timed(take, tree, node, script->is_timed);

        if (drt_kind_is_command(node->event.kind) && commands++ < script->commands->len &&
            !check_command(take, tree, i,
                           &g_array_index(script->commands, ScriptCommand, commands - 1),
                           script->is_timed))
            return;
    }
    EXPECT_EQUAL(take, commands, take->mode == DRT_MODE_DRAWCALL ? script->commands->len : 0);
    EXPECT_EQUAL(take, render_passes,
                 take->mode <= DRT_MODE_RENDERPASS ? script->render_passes : 0);
    EXPECT_EQUAL(take, buffers, take->mode <= DRT_MODE_COMMANDBUFFER ? script->buffers : 0);
}

static DrtMode get_coarsest_mode(const DrtTree *tree, const DrtNode *node)
{
    switch (node->event.kind) {
    case DRT_KIND_SUBMIT:
        return DRT_MODE_SUBMIT;
    case DRT_KIND_COMMAND_BUFFER:
        return DRT_MODE_COMMANDBUFFER;
    case DRT_KIND_LABEL:
        return find_outer(tree, node, DRT_KIND_PASS) ? DRT_MODE_PIPELINE : DRT_MODE_RENDERPASS;
    case DRT_KIND_PASS:
        return DRT_MODE_RENDERPASS;
    case DRT_KIND_PIPELINE:
        return DRT_MODE_PIPELINE;
    default:
        return DRT_MODE_DRAWCALL;
    }
}

void append_outline(GString *outline, const TakeSubmit *submit, DrtMode mode)
{
    const DrtTree *tree = submit->tree;
    for (uint32_t i = submit->node; i < tree->nodes[submit->node].end; i++) {
        const DrtNode *node = &tree->nodes[i];
        if (get_coarsest_mode(tree, node) < mode)
            continue;
        int depth = 0;
        for (const DrtNode *outer = node; (outer = get_parent(tree, outer));)
            depth += get_coarsest_mode(tree, outer) >= mode;
        g_string_append_printf(outline, "%*s%s %s\n", depth, "", drt_kind_name(node->event.kind),
                               node->name);
    }
}
