#include "engine/analysis/rankings.h"

#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <math.h>

static uint32_t read_first_pipeline(DrtSession *session, uint32_t stream, uint32_t pass)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT first_pipeline FROM passes WHERE stream = ? AND id = ?", stream, pass);
    return drt_query_step(&query) ? drt_query_read_count(&query) : 0;
}

void drt_tell_passes_apart(DrtSession *session, uint32_t stream, DrtNames *names,
                           GStringChunk *pool, DrtPassName *passes, uint32_t count)
{
    g_autoptr(GHashTable) last_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    DRT_FOR_EACH (DrtPassName, pass, passes, count) {
        const DrtPassName *namesake = g_hash_table_lookup(last_by_name, pass->name);
        if (namesake && namesake->id != pass->id)
            g_hash_table_add(shared, (void *)pass->name);
        g_hash_table_insert(last_by_name, (void *)pass->name, pass);
    }
    DRT_FOR_EACH (DrtPassName, pass, passes, count) {
        const uint32_t pipeline = g_hash_table_contains(shared, pass->name)
                                      ? read_first_pipeline(session, stream, pass->id)
                                      : 0;
        g_autofree char *name = pipeline ? g_strdup_printf("%s (%s)", pass->name,
                                                           drt_names_get_pipeline(names, pipeline))
                                         : NULL;
        pass->name = g_string_chunk_insert(pool, name ?: pass->name);
    }
}

uint32_t drt_rank_costs(DrtSession *session, uint32_t stream, DrtNames *names,
                        const DrtCosts *costs, DrtCostKind kind, GStringChunk *pool,
                        DrtCost *ranked)
{
    const DrtCostList *list = &costs->of[kind];
    uint32_t count = MIN(list->count, DRT_MAX_RANKED);
    const bool is_pass = kind == DRT_COSTS_OF_PASSES;
    DrtPassName passes[DRT_MAX_RANKED];
    for (uint32_t i = 0; is_pass && i < count; i++)
        passes[i] = *drt_names_get_pass(names, list->items[i].id);
    drt_tell_passes_apart(session, stream, names, pool, passes, is_pass ? count : 0);
    for (uint32_t i = 0; i < count; i++) {
        const DrtItemCost *item = &list->items[i];
        const DrtCostTally *tally = &item->tally;
        double slowdown = drt_item_cost_get_slowdown(item);
        ranked[i] = (DrtCost){
            .id = item->id,
            .name = is_pass ? passes[i].name
                            : g_string_chunk_insert(pool,
                                                    drt_names_get_pipeline(names, item->id) ?: ""),
            .colour = is_pass ? passes[i].colour : DRT_NO_COLOUR,
            .total_ns = tally->total_ns,
            .mean_ns = tally->total_ns / tally->frames,
            .max_ns = tally->max_ns,
            .frames = tally->frames,
            .executions = tally->executions,
            .share = list->total_ns ? MIN((double)tally->total_ns / (double)list->total_ns, 1) : 0,
            .slowdown = slowdown > 0 ? slowdown : NAN,
            .max_frame = tally->max_frame,
        };
    }
    return count;
}
