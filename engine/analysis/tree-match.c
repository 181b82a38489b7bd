/* Which node of another frame is the same work. Passes come with their identity from
 * engine/session/passes.c, and all else is known by way of them. */
#include "engine/analysis/tree.h"

typedef struct {
    uint64_t key; /* 0 is free */
    uint32_t value;
} Slot;

typedef struct {
    Slot *slots;
    size_t mask;
} Table;

static Table table_new(uint32_t count)
{
    size_t size = (size_t)2 << g_bit_storage(count);
    return (Table){g_new0(Slot, size), size - 1};
}

/* The key's slot, or the free one where it belongs. */
static Slot *probe(const Table *table, uint64_t key)
{
    for (size_t i = key >> 20;; i++) {
        Slot *slot = &table->slots[i & table->mask];
        if (!slot->key || slot->key == key)
            return slot;
    }
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return drt_hash_mix(hash, word) | 1;
}

static uint64_t count_occurrence(const Table *seen, uint64_t key)
{
    Slot *slot = probe(seen, key);
    slot->key = key;
    return mix(key, slot->value++);
}

/* A pass is known by its identity, and a command by its pass, pipeline and arguments. A run, label,
 * command buffer or submit is the same only if it holds the same. Each then has its occurrence. */
static uint64_t *make_keys(const DrtTree *tree)
{
    const DrtNode *nodes = tree->nodes;
    uint64_t *keys = g_new(uint64_t, tree->node_count + 1);
    Table seen = table_new(tree->node_count);
    uint64_t pass_key = 0;
    uint32_t pass_end = 0;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const DrtEvent *event = &nodes[i].event;
        keys[i] = mix(mix(i < pass_end ? pass_key : 0, event->kind), event->pipeline);
        if (event->kind == DRT_KIND_PASS) {
            pass_key = keys[i] = count_occurrence(&seen, mix(keys[i], nodes[i].pass));
            pass_end = nodes[i].end;
        } else if (drt_kind_is_command(event->kind)) {
            keys[i] = count_occurrence(&seen, mix(keys[i], drt_tree_hash_call(tree, i)));
        } else {
            keys[i] = mix(keys[i], drt_tree_hash_node(tree, i));
        }
    }
    for (uint32_t i = tree->node_count; i-- > 0;) {
        DrtKind kind = nodes[i].event.kind;
        for (uint32_t child = i + 1; kind != DRT_KIND_PASS && child < nodes[i].end;
             child = nodes[child].end)
            keys[i] = mix(keys[i], keys[child]);
    }
    for (uint32_t i = 0; i < tree->node_count; i++) {
        DrtKind kind = nodes[i].event.kind;
        if (kind != DRT_KIND_PASS && !drt_kind_is_command(kind))
            keys[i] = count_occurrence(&seen, keys[i]);
    }
    g_free(seen.slots);
    return keys;
}

uint32_t *drt_tree_match(const DrtTree *self, const DrtTree *other)
{
    g_autofree uint64_t *keys = make_keys(self);
    g_autofree uint64_t *other_keys = make_keys(other);
    Table nodes = table_new(other->node_count);
    for (uint32_t i = 0; i < other->node_count; i++)
        *probe(&nodes, other_keys[i]) = (Slot){other_keys[i], i};
    uint32_t *matches = g_new(uint32_t, self->node_count + 1);
    for (uint32_t i = 0; i < self->node_count; i++) {
        const Slot *slot = probe(&nodes, keys[i]);
        matches[i] = slot->key ? slot->value : DRT_NO_NODE;
    }
    g_free(nodes.slots);
    return matches;
}
