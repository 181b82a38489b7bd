/* Works out from a journal what each row must count. It allows a driver only what the Vulkan
 * specification does, and lavapipe less. */
#include "tests/backends/counters/counted.h"
#include "tests/backends/vulkan/faults/performance.h"
#include "tests/workloads/sizes.h"

#include <math.h>

/* A whole has the last of its parts'. */
typedef enum {
    NO_WORK, /* empty or 0, and no part of a sum */
    PRESENT,
    MAYBE,
    ABSENT,
} Presence;

typedef struct {
    double least;
    double most;
    Presence presence;
    guint commands;
} Expected;

typedef struct {
    const Case *test;
    const Take *take;
    const char *id;
    const FaultCounter *hardware; /* or NULL */
    bool is_sum;
    bool is_lavapipe;
    GHashTable *commands; /* the ScriptCommand of each such node of the finest take */
} Oracle;

static const char *get_argument(const ScriptCommand *command, const char *name)
{
    for (guint i = 0; i < command->arguments->len; i += 2) {
        if (g_str_equal(command->arguments->pdata[i], name))
            return command->arguments->pdata[i + 1];
    }
    return NULL;
}

static guint get_number(const ScriptCommand *command, const char *name, guint otherwise)
{
    const char *text = get_argument(command, name);
    return text ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

/* Vertices, or else work groups. */
static double count_items(const ScriptCommand *command)
{
    /* What the scenes keep in their buffers of arguments. */
    static const struct {
        const char *name;
        guint items;
    } indirect[] = {
        {"vkCmdDrawIndirect", 24},
        {"vkCmdDrawIndexedIndirect", 15},
        {"vkCmdDrawIndirectCount", 15},
        {"vkCmdDrawIndexedIndirectCount", 15},
        {"vkCmdDrawMeshTasksIndirectEXT", 12},
        {"vkCmdDrawMeshTasksIndirectCountEXT", 8},
        {"vkCmdDispatchIndirect", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(indirect); i++) {
        if (g_str_equal(indirect[i].name, command->place.name))
            return indirect[i].items;
    }
    if (get_argument(command, "groupCountX"))
        return get_number(command, "groupCountX", 1) * get_number(command, "groupCountY", 1) *
               get_number(command, "groupCountZ", 1);
    return get_number(command, "vertexCount", get_number(command, "indexCount", 0)) *
           get_number(command, "instanceCount", 1);
}

static guint count_views(const Oracle *oracle, const char *pipeline)
{
    if (!oracle->test->view_count || g_str_equal(pipeline, "First"))
        return 1;
    return g_str_equal(pipeline, "Third") ? 2 : oracle->test->view_count;
}

static Expected between(double least, double most)
{
    return (Expected){least, most, PRESENT, 1};
}

static Expected expect_draw(const Oracle *oracle, const ScriptCommand *command, const char *id)
{
    bool is_mesh = strstr(command->place.name, "Mesh");
    double triangles = count_items(command) / (is_mesh ? 1 : 3);
    double views = count_views(oracle, command->place.pipeline);
    /* One that is not sized has small triangles, which may lie partly off the target. */
    Expected pixels = between(1, 10);
    /* Lavapipe 22 draws other triangles than these commands' indices give. */
    bool is_astray = oracle->is_lavapipe && strstr(command->place.name, "IndexedIndirect");
    if (is_astray)
        pixels = between(0, 64 * 64);
    if (get_number(command, "firstVertex", 0) >= 3000) {
        guint seed = get_number(command, "firstInstance", 0);
        pixels.least = pixels.most = SIZED_WIDTH(seed) * SIZED_HEIGHT(seed);
    }

    if (g_str_equal(id, "samples_passed"))
        return between(triangles * views * pixels.least, triangles * views * pixels.most);
    /* Helpers may count, up to whole blocks of 4 by 4 on both sides of an edge. */
    if (g_str_equal(id, "fragment_invocations"))
        return between(triangles * views * pixels.least,
                       triangles * views * (4 * pixels.most + 128));
    if (g_str_equal(id, "mesh_invocations"))
        return between(triangles * is_mesh, triangles * is_mesh);
    /* A query that is active for a mesh draw may not count clipping. */
    if (is_mesh)
        return (Expected){0, 0, g_str_has_prefix(id, "clipping") ? ABSENT : PRESENT, 1};
    if (g_str_equal(id, "vertex_invocations") && is_astray)
        return between(2 * triangles, 3 * triangles);
    /* Views may share the work before the fragments. */
    if (g_str_equal(id, "input_vertices") || g_str_equal(id, "vertex_invocations"))
        return between(3 * triangles, 3 * triangles * views);
    if (g_str_equal(id, "input_primitives") || g_str_equal(id, "clipping_invocations"))
        return between(triangles, triangles * views);
    /* A driver may add a geometry stage of its own. */
    bool may_count = !oracle->is_lavapipe && g_str_equal(id, "geometry_invocations");
    return between(0, may_count * triangles * views);
}

static Expected expect_statistic(const Oracle *oracle, const ScriptCommand *command, const char *id)
{
    bool is_compute = g_str_equal(id, "compute_invocations");
    if (command->place.kind == DRT_KIND_DRAW)
        return expect_draw(oracle, command, id);
    if (command->place.kind == DRT_KIND_DISPATCH) {
        double invocations =
            count_items(command) * (g_str_equal(command->place.pipeline, "Idle") ? 1 : 64);
        return between(invocations * is_compute, invocations * is_compute);
    }
    /* A driver may copy and clear with shaders. */
    bool may_count = !oracle->is_lavapipe && is_compute != command->place.in_render_pass;
    return between(0, may_count ? INFINITY : 0);
}

static Expected expect_hardware(const Oracle *oracle, const ScriptCommand *command)
{
    bool is_draw = command->place.in_render_pass;
    Expected work =
        expect_statistic(oracle, command, is_draw ? "input_vertices" : "compute_invocations");
    if (!oracle->is_lavapipe && command->place.kind == DRT_KIND_TRANSFER)
        work.most = INFINITY;
    VkPerformanceCounterScopeKHR scope = oracle->hardware->scope;
    if (scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR ||
        (scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR && is_draw))
        work.presence = ABSENT;
    return work;
}

static Expected expect_command(const Oracle *oracle, const ScriptCommand *command)
{
    if (command->place.kind == DRT_KIND_BARRIER || command->place.kind == DRT_KIND_OTHER)
        return (Expected){0};
    Expected expected = oracle->hardware
                            ? expect_hardware(oracle, command)
                            : expect_statistic(oracle, command, strchr(oracle->id, '.') + 1);
    const char *own = strstr(oracle->id, "samples") ? OWN_OCCLUSION : OWN_STATISTICS;
    if (command->in_repeatable_secondary)
        expected.presence = ABSENT;
    else if (!oracle->hardware && strstr(command->place.labels, own))
        expected.presence = expected.least > 0 ? ABSENT : MAYBE;
    return expected;
}

static void add(Expected *whole, Expected part)
{
    whole->least += part.least;
    whole->most += part.most;
    whole->presence = MAX(whole->presence, part.presence);
    whole->commands += part.commands;
}

static bool has_own_query(const Oracle *oracle, const DrtNode *node)
{
    if (!oracle->hardware || oracle->hardware->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR)
        return false;
    return node->event.kind ==
           (oracle->hardware->scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR
                ? DRT_KIND_PASS
                : DRT_KIND_COMMAND_BUFFER);
}

static Expected expect_node(const Oracle *oracle, const DrtTree *tree, uint32_t index)
{
    const DrtNode *node = &tree->nodes[index];
    const ScriptCommand *command = g_hash_table_lookup(oracle->commands, node);
    if (command)
        return expect_command(oracle, command);
    Expected whole = {0};
    for (uint32_t child = index + 1; child < node->end; child = tree->nodes[child].end)
        add(&whole, expect_node(oracle, tree, child));
    if (has_own_query(oracle, node) && whole.commands)
        whole.presence = PRESENT;
    return whole;
}

static void check_value(const Oracle *oracle, const char *where, double value, Expected expected)
{
    const FaultCounter *hardware = oracle->hardware;
    /* A ratio is never added up, though one query may span several commands. */
    if (expected.presence == PRESENT && !oracle->is_sum && expected.commands > 1)
        expected.presence = oracle->take->mode == DRT_MODE_DRAWCALL ? ABSENT : MAYBE;
    if (expected.presence == PRESENT &&
        (oracle->take->scene->flags & SCENE_ANY_TIMES || (hardware && oracle->test->has_holes)))
        expected.presence = MAYBE;
    if (isnan(value)) {
        EXPECT(oracle->take, expected.presence != PRESENT, "%s has no %s", where, oracle->id);
        return;
    }

    double work = value;
    if (hardware) {
        bool is_kelvin = hardware->unit == VK_PERFORMANCE_COUNTER_UNIT_KELVIN_KHR;
        work = (value + (is_kelvin ? 273.15 : 0)) / hardware->scale;
    }
    if (EXPECT(oracle->take, expected.presence != ABSENT, "%s has %g for %s", where, value,
               oracle->id))
        EXPECT(oracle->take, work > expected.least - 1e-6 && work < expected.most + 1e-6,
               "%s has %g for %s, not %g to %g", where, work, oracle->id, expected.least,
               expected.most);
}

/* Even where a driver is free to count as it likes. */
static void check_sum(const Oracle *oracle, const DrtTreeCounters *values, uint32_t index)
{
    const DrtNode *nodes = values->tree->nodes;
    double own = counted_get_own(values, index), sum = 0;
    if (isnan(own) || nodes[index].end == index + 1 || has_own_query(oracle, &nodes[index]))
        return;
    for (uint32_t child = index + 1; child < nodes[index].end; child = nodes[child].end)
        sum += isnan(counted_get_own(values, child)) ? 0 : counted_get_own(values, child);
    EXPECT(oracle->take, own == sum, "frame %u, row %u has %g for %s, but its children %g",
           values->tree->frame.number, index, own, oracle->id, sum);
}

/* A coarse tree is the finest one with rows left out. */
static void check_tree(const Oracle *oracle, const DrtTreeCounters *values, const DrtTree *finest)
{
    const DrtTree *tree = values->tree;
    for (uint32_t i = 0, twin = 0; i < tree->node_count; i++, twin++) {
        const DrtNode *node = &tree->nodes[i];
        while (twin < finest->node_count && (finest->nodes[twin].event.kind != node->event.kind ||
                                             strcmp(finest->nodes[twin].name, node->name) != 0))
            twin++;
        g_autofree char *where =
            g_strdup_printf("frame %u, row %u (%s)", tree->frame.number, i, node->name);
        if (!EXPECT(oracle->take, twin < finest->node_count, "%s is not in drawcall mode", where))
            return;
        check_value(oracle, where, counted_get_own(values, i), expect_node(oracle, finest, twin));
        if (oracle->is_sum && oracle->take->mode == DRT_MODE_DRAWCALL)
            check_sum(oracle, values, i);
    }

    Expected frame = {0};
    for (uint32_t root = 0; root < finest->node_count; root = finest->nodes[root].end)
        add(&frame, expect_node(oracle, finest, root));
    g_autofree char *where = g_strdup_printf("frame %u", tree->frame.number);
    check_value(oracle, where, values->columns->frame_value, frame);
}

static GHashTable *map_commands(const Take *finest)
{
    GHashTable *commands = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < MIN(finest->submits->len, finest->script->submits->len); i++) {
        const TakeSubmit *submit = &g_array_index(finest->submits, TakeSubmit, i);
        GArray *script = ((ScriptSubmit *)finest->script->submits->pdata[i])->commands;
        const DrtNode *nodes = submit->tree->nodes;
        for (uint32_t node = submit->node, next = 0; node < nodes[submit->node].end; node++) {
            if (drt_kind_is_command(nodes[node].event.kind) && next < script->len)
                g_hash_table_insert(commands, (void *)&nodes[node],
                                    &g_array_index(script, ScriptCommand, next++));
        }
    }
    return commands;
}

void check_values(const Case *self, const Take *take, const Take *finest, const char *id)
{
    g_autoptr(GHashTable) commands = map_commands(finest);
    Oracle oracle = {self, take, id, .commands = commands,
                     .is_lavapipe = strstr(take->stream->about.device, "llvmpipe")};
    for (size_t i = 0; i < FAULT_COUNTER_COUNT && g_str_has_prefix(id, "hw."); i++) {
        if (g_ascii_strcasecmp(fault_counters[i].name, id + strlen("hw.")) == 0)
            oracle.hardware = &fault_counters[i];
    }
    if (!EXPECT_EQUAL(take, take->trees->len, finest->trees->len))
        return;
    for (guint i = 0; i < take->trees->len; i++) {
        g_autoptr(DrtTreeCounters) values = counted_load(take, take->trees->pdata[i], id);
        const DrtCounter *counter =
            drt_catalogue_get(values->counters->catalogue, values->columns->counter);
        oracle.is_sum = counter->traits.aggregation == DRT_AGGREGATE_SUM;
        check_tree(&oracle, values, finest->trees->pdata[i]);
    }
}
