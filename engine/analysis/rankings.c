#include "engine/analysis/rankings.h"

#include "engine/session/rows.h"

#include <math.h>

static uint32_t read_first_pipeline(DrtSession *session, uint32_t stream, uint32_t pass)
{
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT first_pipeline FROM passes WHERE stream = ? AND id = ?", stream, pass);
    return drt_query_step(&query) ? drt_query_read_count(&query) : 0;
}

char *drt_pass_dup_full_name(DrtSession *session, uint32_t stream, DrtNames *names, uint32_t pass)
{
    const char *name = drt_names_get_pass(names, pass)->name;
    uint32_t pipeline = read_first_pipeline(session, stream, pass);
    return pipeline ? g_strdup_printf("%s (%s)", name, drt_names_get_pipeline(names, pipeline))
                    : g_strdup(name);
}

static char *dup_pass_name(DrtSession *session, uint32_t stream, DrtNames *names,
                           const DrtCostList *list, uint32_t index)
{
    const char *name = drt_names_get_pass(names, list->items[index].id)->name;
    bool is_alike = false;
    for (uint32_t i = 0; i < MIN(list->count, DRT_MAX_RANKED) && !is_alike; i++)
        is_alike =
            i != index && g_str_equal(drt_names_get_pass(names, list->items[i].id)->name, name);
    return is_alike ? drt_pass_dup_full_name(session, stream, names, list->items[index].id)
                    : g_strdup(name);
}

uint32_t drt_rank_costs(DrtSession *session, uint32_t stream, DrtNames *names,
                        const DrtCosts *costs, DrtCostKind kind, GStringChunk *pool,
                        DrtCost *ranked)
{
    const DrtCostList *list = &costs->of[kind];
    uint32_t count = MIN(list->count, DRT_MAX_RANKED);
    for (uint32_t i = 0; i < count; i++) {
        const DrtItemCost *item = &list->items[i];
        const DrtCostTally *tally = &item->tally;
        bool is_pass = kind == DRT_COSTS_OF_PASSES;
        g_autofree char *name = is_pass ? dup_pass_name(session, stream, names, list, i)
                                        : g_strdup(drt_names_get_pipeline(names, item->id));
        double slowdown = drt_item_cost_get_slowdown(item);
        ranked[i] = (DrtCost){
            .id = item->id,
            .name = g_string_chunk_insert(pool, name ? name : ""),
            .colour = is_pass ? drt_names_get_pass(names, item->id)->colour : DRT_NO_COLOUR,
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
