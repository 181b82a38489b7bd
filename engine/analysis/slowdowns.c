#include "engine/analysis/slowdowns.h"

#include "engine/session/costs.h"

/* A slowdown from fewer would be mostly chance. */
#define MIN_DETAIL_FRAMES 5

bool drt_read_slowdowns(DrtSession *session, uint32_t stream, GHashTable *slowdowns, GError **error)
{
    drt_session_begin(session);
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, stream, 0, UINT32_MAX);
    const DrtCostList *passes = &costs->of[DRT_COSTS_OF_PASSES];
    for (uint32_t i = 0; i < passes->count; i++) {
        if (passes->items[i].detail.frames < MIN_DETAIL_FRAMES)
            continue;
        double slowdown = drt_item_cost_get_slowdown(&passes->items[i]);
        g_hash_table_insert(slowdowns, GUINT_TO_POINTER(passes->items[i].id),
                            g_memdup2(&slowdown, sizeof slowdown));
    }
    return drt_session_end(session, error);
}
