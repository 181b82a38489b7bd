#include "engine/analysis/indirect.h"

#include "engine/analysis/units.h"
#include "engine/session/rows.h"

#include <glib/gi18n.h>

#define VERTEX_OFFSET 3 /* the one word that has a sign */

struct DrtIndirect {
    GPtrArray *blobs;
    GHashTable *commands; /* by node */
};

static const struct {
    const char *words[DRT_MAX_INDIRECT_WORDS];
    uint32_t factors; /* the first so many words multiply to the work */
    const char *work;
} layouts[DRT_INDIRECT_LAYOUTS] = {
    [DRT_INDIRECT_DRAW] = {{"vertexCount", "instanceCount", "firstVertex", "firstInstance"},
                           2,
                           N_("Vertices")},
    [DRT_INDIRECT_DRAW_INDEXED] = {{"indexCount", "instanceCount", "firstIndex", "vertexOffset",
                                    "firstInstance"},
                                   2,
                                   N_("Indices")},
    [DRT_INDIRECT_GROUPS] = {{"x", "y", "z"}, 3, N_("Workgroups")},
    [DRT_INDIRECT_TASKS] = {{"taskCount", "firstTask"}, 1, N_("Tasks")},
};

void drt_indirect_free(DrtIndirect *self)
{
    g_ptr_array_unref(self->blobs);
    g_hash_table_unref(self->commands);
    g_free(self);
}

/* Takes what is sound. */
static void add_commands(DrtIndirect *self, const DrtTree *tree, uint32_t submit, GBytes *blob)
{
    size_t left_bytes;
    const char *at = g_bytes_get_data(blob, &left_bytes);
    g_ptr_array_add(self->blobs, blob);
    while (left_bytes >= sizeof(DrtIndirectCommand)) {
        const DrtIndirectCommand *command = (const DrtIndirectCommand *)at;
        if (command->layout >= DRT_INDIRECT_LAYOUTS || command->listed > command->executed ||
            command->event >= tree->nodes[submit].end - submit)
            return;
        uint64_t size_bytes = sizeof *command + (uint64_t)command->listed * sizeof(uint32_t) *
                                                    drt_indirect_count_words(command->layout);
        if (size_bytes > left_bytes)
            return;
        g_hash_table_insert(self->commands, GUINT_TO_POINTER(submit + command->event),
                            (void *)command);
        at += size_bytes;
        left_bytes -= size_bytes;
    }
}

static bool has_any(DrtSession *session, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_SELECT(session, "SELECT 1 FROM indirect_arguments WHERE stream = ? LIMIT 1", stream);
    return drt_query_step(&query);
}

static DrtIndirect *read_submits(DrtSession *session, const DrtTree *tree)
{
    DrtIndirect *self = g_new(DrtIndirect, 1);
    *self = (DrtIndirect){g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                          g_hash_table_new(NULL, NULL)};
    for (uint32_t root = 0; root < tree->node_count; root = tree->nodes[root].end) {
        const DrtNode *submit = &tree->nodes[root];
        if (submit->event.start_ns == DRT_UNMEASURED)
            continue;
        g_auto(DrtQuery) query = DRT_SELECT(
            session,
            "SELECT commands FROM indirect_arguments"
            " WHERE stream = ? AND submit_end_ns = ? AND track = ?",
            tree->stream, submit->event.start_ns + submit->event.duration_ns, submit->ref.track);
        GBytes *blob = drt_query_step(&query)
                           ? drt_session_dup_blob(session, drt_query_read_integer(&query))
                           : NULL;
        if (blob)
            add_commands(self, tree, root, blob);
    }
    return self;
}

bool drt_indirect_read(DrtSession *session, DrtTree *tree, GError **error)
{
    drt_session_begin(session);
    if (has_any(session, tree->stream))
        tree->indirect = read_submits(session, tree);
    return drt_session_end(session, error);
}

const DrtIndirectCommand *drt_indirect_find(const DrtTree *tree, uint32_t node)
{
    return tree->indirect ? g_hash_table_lookup(tree->indirect->commands, GUINT_TO_POINTER(node))
                          : NULL;
}

static const uint32_t *get_words(const DrtIndirectCommand *command, uint32_t item)
{
    return (const uint32_t *)(command + 1) +
           (size_t)item * drt_indirect_count_words(command->layout);
}

static DrtText format_word(const DrtIndirectCommand *command, uint32_t item, uint32_t word)
{
    uint32_t value = get_words(command, item)[word];
    bool is_signed = command->layout == DRT_INDIRECT_DRAW_INDEXED && word == VERTEX_OFFSET;
    DrtText text;
    g_snprintf(text.text, sizeof text.text, is_signed ? "%d" : "%u", value);
    return text;
}

static void add_count(GStrvBuilder *facts, const char *name, double count)
{
    g_strv_builder_add_many(facts, name, drt_format_counter(count, DRT_UNIT_COUNT).text, NULL);
}

static void add_totals(GStrvBuilder *facts, const DrtIndirectCommand *command)
{
    double total = 0;
    uint32_t empty = 0;
    for (uint32_t item = 0; item < command->listed; item++) {
        double work = 1;
        for (uint32_t word = 0; word < layouts[command->layout].factors; word++)
            work *= get_words(command, item)[word];
        total += work;
        empty += work == 0;
    }
    if (command->listed < command->executed)
        add_count(facts, _("Copied, and summed below"), command->listed);
    if (empty && command->executed > 1)
        add_count(facts, _("Empty draws"), empty);
    add_count(facts, _(layouts[command->layout].work), total);
}

static void add_items(GStrvBuilder *facts, const DrtIndirectCommand *command, uint32_t most)
{
    uint32_t word_count = drt_indirect_count_words(command->layout);
    g_autoptr(GString) line = g_string_new(NULL);
    for (uint32_t word = 0; word < word_count; word++)
        g_string_append_printf(line, "%s%s", word ? ", " : "",
                               layouts[command->layout].words[word]);
    g_strv_builder_add_many(facts, _("Of each"), line->str, NULL);
    for (uint32_t item = 0; item < MIN(command->listed, most); item++) {
        g_autofree char *name = g_strdup_printf("#%u", item);
        g_string_truncate(line, 0);
        for (uint32_t word = 0; word < word_count; word++)
            g_string_append_printf(line, "%s%s", word ? ", " : "",
                                   format_word(command, item, word).text);
        g_strv_builder_add_many(facts, name, line->str, NULL);
    }
    if (command->listed > most)
        add_count(facts, _("Not shown"), command->listed - most);
}

GStrv drt_indirect_dup_facts(const DrtTree *tree, uint32_t node, uint32_t most)
{
    g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
    const DrtIndirectCommand *command = drt_indirect_find(tree, node);
    if (command && command->executed != 1)
        add_count(facts, _("Draws"), command->executed);
    if (!command || !command->listed)
        return g_strv_builder_end(facts);
    for (uint32_t word = 0;
         command->executed == 1 && word < drt_indirect_count_words(command->layout); word++)
        g_strv_builder_add_many(facts, layouts[command->layout].words[word],
                                format_word(command, 0, word).text, NULL);
    add_totals(facts, command);
    if (command->executed > 1)
        add_items(facts, command, most);
    return g_strv_builder_end(facts);
}

bool drt_indirect_can_be_read(const char *command)
{
    return g_regex_match_simple(
        "^vkCmd(Draw(Indexed|MeshTasks)?|Dispatch)Indirect(Count)?(EXT|NV)?$", command, 0, 0);
}
