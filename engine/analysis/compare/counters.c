/* A run's counters, measured and derived. */
#include "engine/analysis/compare/rows.h"
#include "engine/analysis/counter-reader.h"

#include <math.h>

#define DISCRETE_ALLOWANCE 0.03
#define ROUNDING 1e-9

/* Sensors follow the room, the run before and other programs, and read in coarse steps. */
static DrtAllowance get_sensor_allowance(const DrtCounter *counter)
{
    /* A driver's compiler is in memory only in a run that misses the shader cache. */
    if (g_str_equal(counter->id, "process.memory"))
        return (DrtAllowance){0.1, 64e6};
    switch (counter->traits.unit) {
    case DRT_UNIT_HERTZ:
        return (DrtAllowance){0.03};
    case DRT_UNIT_PERCENT:
        return (DrtAllowance){0.1, 3};
    case DRT_UNIT_CELSIUS:
        return (DrtAllowance){0, 10};
    default:
        return (DrtAllowance){0.1};
    }
}

static void read_counter(DrtChangeRows *rows, const DrtRunReading *run, const DrtCounters *counters,
                         uint32_t index, int64_t start_ns, int64_t end_ns)
{
    const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
    const bool is_discrete = counter->traits.sampling == DRT_SAMPLING_DISCRETE;
    /* What was counted in one sample depends on the period. The listed counters are the rates. */
    if (!is_discrete && !drt_counters_is_listed(counters, index))
        return;
    const int64_t samples =
        is_discrete ? run->kept_count : (end_ns - start_ns) / MAX(counter->period_ns, 1);
    const uint32_t count = CLAMP(samples, 1, DRT_MAX_RUN_PARTS);
    g_autoptr(DrtCounterReader) reader = drt_counter_reader_new(counters, run->session, index);
    DrtCounterSummary whole;
    DrtCounterSummary summaries[DRT_MAX_RUN_PARTS];
    drt_counter_reader_summarise(reader, start_ns, end_ns, 1, &whole);
    drt_counter_reader_summarise(reader, start_ns, end_ns, count, summaries);
    if (!isfinite(whole.mean))
        return;

    double totals[DRT_MAX_RUN_PARTS];
    double weights[DRT_MAX_RUN_PARTS];
    bool is_constant = true;
    for (uint32_t i = 0; i < count; i++) {
        totals[i] = summaries[i].mean;
        weights[i] = isfinite(totals[i]) ? 1 : 0;
        is_constant &= !(fabs(totals[i] - whole.mean) > fabs(whole.mean) * ROUNDING);
    }
    DrtParts parts;
    drt_parts_init(&parts, weights, count);

    /* The unit is part of the key: a formula may have been changed. */
    g_autofree char *key = g_strdup_printf("%s %u", counter->id, counter->traits.unit);
    DrtChangeRow *row = drt_change_rows_get(rows, DRT_CHANGE_COUNTER, key);
    if (!row->change.name) {
        row->change.id = g_string_chunk_insert(rows->pool, counter->id);
        row->change.name =
            *counter->name ? g_string_chunk_insert(rows->pool, counter->name) : row->change.id;
        row->is_tally = is_discrete && counter->traits.unit != DRT_UNIT_NANOSECONDS;
        row->change.unit = counter->traits.unit;
        row->evidence.allowance =
            is_discrete ? (DrtAllowance){ROUNDING} : get_sensor_allowance(counter);
    }
    /* A count that is the same in every frame is exact. */
    if (is_discrete && !is_constant)
        row->evidence.allowance.share = DISCRETE_ALLOWANCE;
    drt_change_row_add(row, run, &parts, totals);
    /* A ratio is of its summed inputs, and not the mean of the parts' ratios. */
    row->means[run->index] = whole.mean;
}

bool drt_compare_read_counters(DrtChangeRows *rows, const DrtRunReading *run,
                               const DrtFormulaFiles *formulas, GError **error)
{
    const DrtStream *stream = run->stream;
    g_autoptr(DrtCounters) counters = drt_counters_load(run->session, stream->id, formulas, error);
    if (!counters)
        return false;
    int64_t start_ns = stream->about.start_ns;
    int64_t end_ns = run->about.count ? start_ns : stream->end_ns;
    if (run->kept_count) {
        start_ns = drt_frame_list_get(stream->frames, run->kept_first).start_ns;
        end_ns = drt_frame_list_get(stream->frames, run->kept_first + run->kept_count - 1).end_ns;
    }
    for (uint32_t i = 0; i < counters->recorded_count && start_ns < end_ns; i++)
        read_counter(rows, run, counters, counters->recorded[i], start_ns, end_ns);
    return true;
}
