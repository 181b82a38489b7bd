#include "config.h"

#include "engine/analysis/compare/outline.h"

#include "engine/analysis/compare/words.h"
#include "engine/analysis/text-search.h"

typedef struct {
    GArray *nodes;
    GHashTable *children; /* a pass's pipelines, as a GPtrArray */
    bool only_news;
    char *words;
} Builder;

static bool is_wanted(const Builder *self, const DrtChange *change)
{
    return change &&
           (!self->only_news || change->kind == DRT_CHANGE_FRAME || drt_change_is_news(change)) &&
           (!*self->words || drt_text_has(drt_change_get_title(change), self->words) ||
            drt_text_has(change->id, self->words));
}

static guint open_node(Builder *self, const DrtChange *change, DrtChangeKind kind, uint32_t depth)
{
    DrtOutlineNode node = {change, kind, depth, .holds_news = change && drt_change_is_news(change)};
    return g_array_append_val(self->nodes, node)->len - 1;
}

static void close_node(Builder *self, guint index)
{
    DrtOutlineNode *node = &g_array_index(self->nodes, DrtOutlineNode, index);
    node->descendants = self->nodes->len - index - 1;
    for (uint32_t i = 1; i <= node->descendants; i++)
        node->holds_news |= node[i].holds_news;
    if (!node->descendants && !is_wanted(self, node->change))
        g_array_set_size(self->nodes, index);
}

static void add_change(Builder *self, const DrtChange *change)
{
    const guint index = open_node(self, change, change->kind, 1);
    const GPtrArray *children = g_hash_table_lookup(self->children, change);
    for (guint i = 0; children && i < children->len; i++)
        close_node(self, open_node(self, children->pdata[i], DRT_CHANGE_PIPELINE, 2));
    close_node(self, index);
}

GArray *drt_outline_new(const DrtComparison *comparison, bool only_news, const char *words)
{
    g_autoptr(GHashTable) children =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *folded = drt_text_dup_needle(words);
    Builder self = {g_array_new(FALSE, FALSE, sizeof(DrtOutlineNode)), children, only_news, folded};
    for (uint32_t i = 0; i < comparison->change_count; i++) {
        const DrtChange *change = comparison->changes[i];
        if (change->pass && !g_hash_table_contains(children, change->pass))
            g_hash_table_insert(children, (void *)change->pass, g_ptr_array_new());
        if (change->pass)
            g_ptr_array_add(g_hash_table_lookup(children, change->pass), (void *)change);
    }
    for (DrtChangeKind kind = 0; kind < DRT_CHANGE_KINDS; kind++) {
        const guint heading = open_node(&self, NULL, kind, 0);
        for (uint32_t i = 0; i < comparison->change_count; i++) {
            if (comparison->changes[i]->kind == kind && !comparison->changes[i]->pass)
                add_change(&self, comparison->changes[i]);
        }
        close_node(&self, heading);
    }
    return self.nodes;
}

const char *drt_outline_node_get_title(const DrtOutlineNode *node)
{
    static const char *const headings[DRT_CHANGE_KINDS] = {N_("Frames"), N_("Passes"),
                                                           N_("Other pipelines"), N_("Counters")};
    return node->change ? drt_change_get_title(node->change) : _(headings[node->kind]);
}
