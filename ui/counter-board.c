#include "config.h"

#include "ui/counter-board.h"

#include <math.h>

static void board_clear(gpointer data)
{
    DrtCounterBoard *self = data;
    drt_counters_unref(self->counters);
    g_free(self->entries);
}

DrtCounterBoard *drt_counter_board_ref(DrtCounterBoard *self)
{
    return self ? g_atomic_rc_box_acquire(self) : NULL;
}

void drt_counter_board_unref(DrtCounterBoard *self)
{
    g_atomic_rc_box_release_full(self, board_clear);
}

typedef enum {
    RANK_USERS,
    RANK_CHOSEN,
    RANK_ALWAYS_ON,
    RANK_OTHER,
    RANK_COUNT
} Rank;

static Rank get_rank(const DrtCounters *counters, uint32_t index, gboolean has_choice)
{
    const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
    if (drt_counters_is_users(counters, index))
        return RANK_USERS;
    if (drt_counters_is_chosen(counters, index))
        return RANK_CHOSEN;
    if (counter->traits.flags & DRT_COUNTER_DEFAULT)
        return RANK_ALWAYS_ON;
    /* A program can turn counters on by itself. */
    return has_choice || counter->formula ? RANK_OTHER : RANK_CHOSEN;
}

static int compare_groups(gconstpointer a, gconstpointer b, gpointer places)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(places, ((DrtBoardEntry *)a)->counter->group)) -
           GPOINTER_TO_INT(g_hash_table_lookup(places, ((DrtBoardEntry *)b)->counter->group));
}

DrtCounterBoard *drt_counter_board_load(DrtSession *session, uint32_t stream, GError **error)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    DrtCounters *counters = drt_counters_load(session, stream, formulas, error);
    if (!counters)
        return NULL;
    gboolean has_choice = FALSE;
    for (uint32_t i = 0; i < counters->recorded_count; i++)
        has_choice |= drt_counters_is_chosen(counters, counters->recorded[i]);

    GArray *entries = g_array_new(FALSE, FALSE, sizeof(DrtBoardEntry));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (Rank rank = 0; rank < RANK_COUNT; rank++) {
        for (uint32_t i = 0; i < counters->recorded_count; i++) {
            uint32_t index = counters->recorded[i];
            if (get_rank(counters, index, has_choice) != rank)
                continue;
            DrtBoardEntry entry = {drt_catalogue_get(counters->catalogue, index), index};
            if (rank <= RANK_ALWAYS_ON)
                entry.shown = DRT_SHOWN_AS_GRAPH | DRT_SHOWN_IN_DETAILS;
            if (rank <= RANK_CHOSEN && entry.counter->traits.sampling == DRT_SAMPLING_DISCRETE)
                entry.shown |= DRT_SHOWN_AS_COLUMN;
            if (!g_hash_table_contains(places, entry.counter->group))
                g_hash_table_insert(places, (char *)entry.counter->group,
                                    GUINT_TO_POINTER(entries->len));
            g_array_append_val(entries, entry);
        }
    }
    g_array_sort_with_data(entries, compare_groups, places);

    DrtCounterBoard *self = g_atomic_rc_box_new(DrtCounterBoard);
    *self = (DrtCounterBoard){counters, .count = entries->len};
    self->entries = (DrtBoardEntry *)g_array_free(entries, FALSE);
    return self;
}

DrtCounterBoard *drt_counter_board_with(const DrtCounterBoard *self, GHashTable *wishes)
{
    DrtCounterBoard *copy = g_atomic_rc_box_new(DrtCounterBoard);
    *copy = (DrtCounterBoard){drt_counters_ref(self->counters),
                              g_memdup2(self->entries, self->count * sizeof *self->entries),
                              self->count};
    for (guint i = 0; i < copy->count; i++) {
        DrtBoardEntry *entry = &copy->entries[i];
        const DrtShownWish *wish = g_hash_table_lookup(wishes, entry->counter->id);
        if (wish)
            entry->shown = (entry->shown | wish->shown) & ~wish->hidden;
    }
    return copy;
}

guint drt_counter_board_count(const DrtCounterBoard *self, DrtShown where)
{
    guint count = 0;
    for (guint i = 0; self && i < self->count; i++)
        count += (self->entries[i].shown & where) != 0;
    return count;
}

const DrtBoardEntry *drt_counter_board_find(const DrtCounterBoard *self, const char *id)
{
    for (guint i = 0; self && i < self->count; i++) {
        if (g_str_equal(self->entries[i].counter->id, id))
            return &self->entries[i];
    }
    return NULL;
}

DrtTreeCounters *drt_counter_board_load_values(const DrtCounterBoard *self, DrtSession *session,
                                               DrtTree *tree, GError **error)
{
    if (!self || self->counters->stream != tree->stream)
        return NULL;
    g_autofree uint32_t *wanted = g_new(uint32_t, self->count + 1);
    uint32_t count = 0;
    for (guint i = 0; i < self->count; i++) {
        if (self->entries[i].shown & (DRT_SHOWN_AS_COLUMN | DRT_SHOWN_IN_DETAILS))
            wanted[count++] = self->entries[i].index;
    }
    return count ? drt_tree_counters_load(session, self->counters, tree, wanted, count, error)
                 : NULL;
}
