#include "engine/analysis/compare/rows.h"

#include <math.h>

void drt_change_rows_init(DrtChangeRows *self, const uint32_t run_counts[DRT_SIDES])
{
    *self = (DrtChangeRows){{run_counts[0], run_counts[1]}, g_string_chunk_new(16384)};
    for (DrtChangeKind kind = 0; kind < DRT_CHANGE_KINDS; kind++) {
        self->rows[kind] = g_ptr_array_new_with_free_func(g_free);
        self->by_key[kind] = g_hash_table_new(g_str_hash, g_str_equal);
        self->wave_counts[kind] = DRT_WAVES;
    }
}

void drt_change_rows_clear(DrtChangeRows *self)
{
    for (DrtChangeKind kind = 0; kind < DRT_CHANGE_KINDS; kind++) {
        g_ptr_array_unref(self->rows[kind]);
        g_hash_table_unref(self->by_key[kind]);
    }
    g_string_chunk_free(self->pool);
}

uint64_t drt_change_rows_get_side_mask(const DrtChangeRows *self, DrtSide side)
{
    return ((UINT64_C(1) << self->run_counts[side]) - 1) << (side ? self->run_counts[0] : 0);
}

DrtChangeRow *drt_change_rows_get(DrtChangeRows *self, DrtChangeKind kind, const char *key)
{
    DrtChangeRow *row = g_hash_table_lookup(self->by_key[kind], key);
    if (row)
        return row;
    const size_t runs = self->run_counts[0] + self->run_counts[1];
    const size_t points =
        kind == DRT_CHANGE_PASS || kind == DRT_CHANGE_PIPELINE ? DRT_COST_PARTS : DRT_MAX_RUN_PARTS;
    row = g_malloc0(sizeof *row + runs * sizeof(double) + DRT_SIDES * points * sizeof(float));
    row->change =
        (DrtChange){kind, .id = "", .unit = DRT_UNIT_NANOSECONDS, .course_points = points};
    row->evidence = (DrtEvidence){row->means, .wave_count = DRT_WAVES};
    row->courses[0] = (float *)(row->means + runs);
    row->courses[1] = row->courses[0] + points;
    g_ptr_array_add(self->rows[kind], row);
    g_hash_table_insert(self->by_key[kind], g_string_chunk_insert(self->pool, key), row);
    return row;
}

void drt_change_row_add(DrtChangeRow *row, const DrtRunReading *run, const DrtParts *parts,
                        const double *totals)
{
    if (!(row->runs >> (run->index - run->number)))
        row->change.places[run->side] = (DrtChangePlace){run->number, 0, run->about.first};
    row->runs |= UINT64_C(1) << run->index;
    row->means[run->index] +=
        drt_parts_estimate(parts, totals, row->evidence.waves[run->side], row->courses[run->side],
                           row->change.course_points);
    row->evidence.wave_count = MIN(row->evidence.wave_count, parts->wave_count);
}

static void merge(const DrtChangeRows *self, DrtChangeRow *into, DrtChangeRow *row)
{
    for (uint32_t run = 0; run < self->run_counts[0] + self->run_counts[1]; run++)
        into->means[run] += row->means[run];
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        for (uint32_t wave = 0; wave < DRT_WAVES; wave++)
            into->evidence.waves[side][wave] += row->evidence.waves[side][wave];
        for (uint32_t point = 0; point < row->change.course_points; point++)
            into->courses[side][point] += row->courses[side][point];
        if (row->place_costs[side] > into->place_costs[side]) {
            into->place_costs[side] = row->place_costs[side];
            into->change.places[side] = row->change.places[side];
        }
    }
    into->runs |= row->runs;
    into->is_shared |=
        row->is_shared || (into->pass && row->pass &&
                           drt_change_row_resolve(into->pass) != drt_change_row_resolve(row->pass));
    into->pass = into->pass ?: row->pass;
    row->merged_into = into;
}

/* The rows that some run lacks, and that have one alias. */
typedef struct {
    DrtChangeRow *first;
    uint64_t runs;
    bool overlaps; /* some run has two of them */
} Kin;

static void match_by(DrtChangeRows *self, DrtChangeKind kind, DrtAlias alias)
{
    g_autoptr(GHashTable) kins = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    for (guint i = 0; i < self->rows[kind]->len; i++) {
        DrtChangeRow *row = self->rows[kind]->pdata[i];
        if (row->merged_into || !row->aliases[alias] || row->runs == self->timed_runs[kind])
            continue;
        Kin *kin = g_hash_table_lookup(kins, row->aliases[alias]);
        if (!kin) {
            kin = g_memdup2(&(Kin){row}, sizeof *kin);
            g_hash_table_insert(kins, (char *)row->aliases[alias], kin);
        }
        kin->overlaps |= (kin->runs & row->runs) != 0;
        kin->runs |= row->runs;
        g_ptr_array_add(strays, row);
    }
    const uint64_t baseline = drt_change_rows_get_side_mask(self, DRT_BASELINE);
    for (guint i = 0; i < strays->len; i++) {
        DrtChangeRow *row = strays->pdata[i];
        const Kin *kin = g_hash_table_lookup(kins, row->aliases[alias]);
        bool may_sum = (alias == DRT_ALIAS_SHADERS || row->has_given_name) &&
                       kin->runs & baseline && kin->runs & ~baseline;
        if (row == kin->first || (kin->overlaps && !may_sum))
            continue;
        if (alias == DRT_ALIAS_NAME && !(row->runs & baseline))
            kin->first->change.match = DRT_MATCH_EDITED;
        merge(self, kin->first, row);
    }
}

void drt_change_rows_match(DrtChangeRows *self, DrtChangeKind kind)
{
    for (DrtAlias alias = 0; alias < DRT_ALIASES; alias++)
        match_by(self, kind, alias);
}
