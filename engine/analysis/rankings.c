#include "engine/analysis/rankings.h"

#include "engine/session/rows.h"
#include "engine/wire/each.h"

#include <math.h>

typedef struct {
    uint32_t first_pipeline;
    uint32_t position; /* from 1, among those with that pipeline too */
} Namesake;

/* By the pass's id. */
static GHashTable *read_namesakes(DrtSession *session, uint32_t stream)
{
    GHashTable *namesakes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT id, first_pipeline, row_number() OVER (PARTITION BY name, first_pipeline ORDER BY "
        "id)"
        " FROM passes WHERE stream = ?1 AND NOT merged_into AND name IN (SELECT name FROM passes"
        " WHERE stream = ?1 AND NOT merged_into GROUP BY name HAVING count(*) > 1)",
        stream);
    while (drt_query_step(&query)) {
        const uint32_t id = drt_query_read_count(&query);
        Namesake *namesake = g_new(Namesake, 1);
        namesake->first_pipeline = drt_query_read_count(&query);
        namesake->position = drt_query_read_count(&query);
        g_hash_table_insert(namesakes, GUINT_TO_POINTER(id), namesake);
    }
    return namesakes;
}

void drt_tell_passes_apart(DrtSession *session, uint32_t stream, DrtNames *names,
                           GStringChunk *pool, DrtPassName *passes, uint32_t count)
{
    g_autoptr(GHashTable) namesakes = count ? read_namesakes(session, stream) : NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    DRT_FOR_EACH (DrtPassName, pass, passes, count) {
        const Namesake *namesake = g_hash_table_lookup(namesakes, GUINT_TO_POINTER(pass->id));
        g_string_assign(name, pass->name);
        if (namesake && namesake->first_pipeline)
            g_string_append_printf(name, " (%s)",
                                   drt_names_get_pipeline(names, namesake->first_pipeline));
        if (namesake && namesake->position > 1)
            g_string_append_printf(name, " #%u", namesake->position);
        pass->name = g_string_chunk_insert(pool, name->str);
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
