#include "ui/numbering.h"

uint32_t *drt_number_nodes(const DrtTree *tree)
{
    uint32_t seen[DRT_KIND_COUNT] = {0};
    uint32_t *numbers = g_new(uint32_t, tree->node_count);
    for (uint32_t i = 0; i < tree->node_count; i++)
        numbers[i] = seen[tree->nodes[i].event.kind]++;
    return numbers;
}

char *drt_node_dup_title(const DrtTree *tree, const uint32_t *numbers, uint32_t node)
{
    const char *name = tree->nodes[node].name;
    if (!drt_kind_is_command(tree->nodes[node].event.kind))
        return g_strdup(name);
    return g_strdup_printf("%s #%u", name, numbers[node]);
}
