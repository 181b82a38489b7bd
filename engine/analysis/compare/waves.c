/* A run's thread trace. It is one moment, so only repeated runs show how much it varies. */
#include "config.h"

#include "engine/analysis/compare/rows.h"
#include "engine/analysis/wave-summary.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

#define PREFIX "trace."

/* Caches and memory make the same work take more or fewer cycles. Counts are exact. */
static const DrtAllowance exact = {1e-9}, of_whole = {0.05}, of_part = {0.1, 10};

static void add_row(DrtChangeRows *rows, const DrtRunReading *run, const char *id, const char *name,
                    DrtUnit unit, DrtAllowance allowance, double value)
{
    if (isnan(value))
        return;
    g_autofree char *key = g_strconcat(PREFIX, id, NULL);
    DrtChangeRow *row = drt_change_rows_get(rows, DRT_CHANGE_COUNTER, key);
    row->change.id = g_string_chunk_insert_const(rows->pool, key);
    row->change.name = g_string_chunk_insert_const(rows->pool, name);
    row->change.unit = unit;
    row->change.course_points = 0;
    row->evidence.allowance = allowance;
    row->is_tally = true;
    row->runs |= UINT64_C(1) << run->index;
    row->means[run->index] = value;
}

static void add_classes(DrtChangeRows *rows, const DrtRunReading *run, const DrtWaveCosts *costs)
{
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(costs, shares);
    double instructions = 0;
    DRT_FOR_EACH (const DrtWaveShare, share, shares, count) {
        const DrtInstructionClassType *type = &drt_instruction_classes[share->type];
        g_autofree char *id = g_strconcat(type->id, "_cycles", NULL);
        g_autofree char *name = g_strdup_printf(N_("%s, cycles per wave"), type->name);
        add_row(rows, run, id, name, DRT_UNIT_CYCLES, of_part,
                (double)share->total.cycles / (double)costs->waves);
        instructions += (double)share->total.instructions;
    }
    add_row(rows, run, "instructions", N_("Instructions per wave"), DRT_UNIT_COUNT, of_whole,
            instructions / (double)costs->waves);
}

void drt_compare_read_waves(DrtChangeRows *rows, const DrtRunReading *run)
{
    g_autoptr(DrtWaveTrace) trace =
        run->stream->has_waves ? drt_wave_trace_load(run->session, run->stream->id, NULL) : NULL;
    if (!trace)
        return;
    for (DrtWaveFigure figure = 0; figure < DRT_WAVE_FIGURES; figure++) {
        const DrtWaveFigureType *type = &drt_wave_figures[figure];
        add_row(rows, run, type->id, type->name, type->unit,
                figure == DRT_WAVES_COUNT ? exact : of_whole,
                drt_wave_trace_get_figure(trace, NULL, figure));
    }
    if (trace->costs.waves)
        add_classes(rows, run, &trace->costs);
    rows->traced_engines |= UINT64_C(1) << trace->engine_count;
}

DrtChangeRow *drt_compare_find_busy_cycles(const DrtChangeRows *rows)
{
    g_autofree char *key = g_strconcat(PREFIX, drt_wave_figures[DRT_WAVES_BUSY].id, NULL);
    return g_hash_table_lookup(rows->by_key[DRT_CHANGE_COUNTER], key);
}
