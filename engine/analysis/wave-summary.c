#include "config.h"

#include "engine/analysis/wave-summary.h"

#include "engine/analysis/verdict.h"

const DrtWaveFigureType drt_wave_figures[DRT_WAVE_FIGURES] = {
    [DRT_WAVES_COUNT] = {"waves", N_("Waves"), N_("Waves"), DRT_UNIT_COUNT},
    [DRT_WAVES_BUSY] = {"busy_cycles", N_("Busy cycles"), N_("Busy"), DRT_UNIT_CYCLES},
    [DRT_WAVES_MEAN_OCCUPANCY] = {"mean_occupancy", N_("Mean occupancy"), N_("Mean"),
                                  DRT_UNIT_COUNT},
    [DRT_WAVES_PEAK_OCCUPANCY] = {"peak_occupancy", N_("Peak occupancy"), N_("Peak"),
                                  DRT_UNIT_COUNT},
    [DRT_WAVES_MEAN_LIFETIME] = {"mean_lifetime_cycles", N_("Mean lifetime in cycles"),
                                 N_("Lifetime"), DRT_UNIT_CYCLES},
    [DRT_WAVES_LONGEST_LIFETIME] = {"longest_lifetime_cycles", N_("Longest lifetime in cycles"),
                                    N_("Longest"), DRT_UNIT_CYCLES},
};

const DrtInstructionClassType drt_instruction_classes[DRT_WAVE_SHARES] = {
    [DRT_INSTRUCTION_VECTOR_ALU] = {"vector_alu", N_("Vector ALU"),
                                    N_("Arithmetic for each thread")},
    [DRT_INSTRUCTION_MATRIX] = {"matrix", N_("Matrix"), N_("Matrix multiplication")},
    [DRT_INSTRUCTION_SCALAR_ALU] = {"scalar_alu", N_("Scalar ALU"),
                                    N_("Arithmetic for the whole wave")},
    [DRT_INSTRUCTION_VECTOR_MEMORY] = {"vector_memory", N_("Vector memory"),
                                       N_("Issuing loads and stores of buffers")},
    [DRT_INSTRUCTION_IMAGE] = {"image", N_("Image"),
                               N_("Issuing samples, loads and stores of images")},
    [DRT_INSTRUCTION_SCALAR_MEMORY] = {"scalar_memory", N_("Scalar memory"),
                                       N_("Issuing loads of constants and descriptors")},
    [DRT_INSTRUCTION_SHARED_MEMORY] = {"shared_memory", N_("Shared memory"),
                                       N_("Issuing accesses to the work group’s memory")},
    [DRT_INSTRUCTION_RAY] = {"ray", N_("Ray tracing"), N_("Issuing tests of rays")},
    [DRT_INSTRUCTION_EXPORT] = {"export", N_("Export"), N_("Handing on vertices and pixels")},
    [DRT_INSTRUCTION_BRANCH] = {"branch", N_("Branch"), N_("Jumps, taken or not")},
    [DRT_INSTRUCTION_BARRIER] = {"barrier", N_("Barrier"),
                                 N_("Waiting for the work group’s other waves")},
    [DRT_INSTRUCTION_WAIT] = {"wait", N_("Wait"), N_("Waiting, mostly for results from memory")},
    [DRT_INSTRUCTION_OTHER] = {"other", N_("Other"), N_("Messages, signals and traps")},
    [DRT_BETWEEN_INSTRUCTIONS] = {"none", N_("No instruction"),
                                  N_("Starting, fetching code, awaiting operands, and ending")},
};

/* Engines count their own cycles, so the times of two are never subtracted. */
double drt_wave_trace_get_figure(const DrtWaveTrace *trace, const DrtWaveEngine *engine,
                                 DrtWaveFigure figure)
{
    double values[DRT_WAVE_FIGURES] = {0};
    double busy_cycles = 0;
    double whole_waves = 0;
    for (uint32_t i = 0; i < (engine ? 1 : trace->engine_count); i++) {
        const DrtWaveEngine *each = engine ? engine : &trace->engines[i];
        values[DRT_WAVES_COUNT] += each->waves;
        values[DRT_WAVES_BUSY] = fmax(values[DRT_WAVES_BUSY], (double)each->occupancy.busy_cycles);
        values[DRT_WAVES_MEAN_OCCUPANCY] += (double)each->occupancy.wave_cycles;
        values[DRT_WAVES_PEAK_OCCUPANCY] =
            fmax(values[DRT_WAVES_PEAK_OCCUPANCY], each->occupancy.peak);
        values[DRT_WAVES_MEAN_LIFETIME] += each->lifetimes;
        values[DRT_WAVES_LONGEST_LIFETIME] =
            fmax(values[DRT_WAVES_LONGEST_LIFETIME], (double)each->longest);
        busy_cycles += (double)each->occupancy.busy_cycles;
        whole_waves += each->whole_waves;
    }
    values[DRT_WAVES_MEAN_OCCUPANCY] /= busy_cycles > 0 ? busy_cycles : NAN;
    values[DRT_WAVES_MEAN_LIFETIME] /= whole_waves > 0 ? whole_waves : NAN;
    return figure == DRT_WAVES_LONGEST_LIFETIME && whole_waves == 0 ? NAN : values[figure];
}

static int compare_shares(const void *first, const void *second)
{
    const DrtWaveShare *a = first;
    const DrtWaveShare *b = second;
    return (a->share < b->share) - (a->share > b->share) ?: (int)a->type - (int)b->type;
}

uint32_t drt_wave_costs_rank(const DrtWaveCosts *costs, DrtWaveShare shares[DRT_WAVE_SHARES])
{
    const double whole = MAX((double)costs->cycles, 1);
    uint64_t rest = costs->cycles;
    uint32_t count = 0;
    for (uint32_t type = 0; type < DRT_INSTRUCTION_CLASSES; type++) {
        const DrtClassTotal *total = &costs->of[type];
        if (total->instructions)
            shares[count++] = (DrtWaveShare){type, *total, (double)total->cycles / whole};
        rest -= MIN(rest, total->cycles);
    }
    if (rest)
        shares[count++] =
            (DrtWaveShare){DRT_BETWEEN_INSTRUCTIONS, {.cycles = rest}, (double)rest / whole};
    qsort(shares, count, sizeof *shares, compare_shares);
    return count;
}

DrtText drt_format_cycles(double cycles, uint64_t clock_hz)
{
    DrtText result = {""};
    if (isnan(cycles))
        return result;
    const size_t length = g_snprintf(result.text, sizeof result.text,
                                     ngettext("%s cycle", "%s cycles", rint(cycles) == 1 ? 1 : 2),
                                     drt_format_counter(rint(cycles), DRT_UNIT_CYCLES).text);
    if (clock_hz && length < sizeof result.text)
        g_snprintf(result.text + length, sizeof result.text - length, " (%s)",
                   drt_format_counter(cycles * 1e9 / (double)clock_hz, DRT_UNIT_NANOSECONDS).text);
    return result;
}

char *drt_wave_trace_dup_headline(const DrtWaveTrace *trace)
{
    const uint64_t waves = (uint64_t)drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_COUNT);
    const double busy = drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_BUSY);
    if (!waves)
        return g_strdup(_("No waves ran"));
    return g_strdup_printf(ngettext("%s wave in %s", "%s waves in %s", waves),
                           drt_format_count(waves).text,
                           drt_format_cycles(busy, trace->clock_hz).text);
}

char *drt_wave_trace_dup_verdict(const DrtWaveTrace *trace)
{
    if (drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_COUNT) == 0)
        return g_strdup(_("No shader ran on what was traced. Small work fills only some shader "
                          "engines: open another engine’s trace, or capture a busier moment."));
    GString *text = g_string_new(NULL);
    const double mean = drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_MEAN_OCCUPANCY);
    const double peak = drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_PEAK_OCCUPANCY);
    const double lifetime = drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_MEAN_LIFETIME);
    if (!isnan(mean))
        g_string_printf(text,
                        _("While busy, an engine’s occupancy was %s on average, and %s at most."),
                        drt_format_counter(mean, DRT_UNIT_COUNT).text,
                        drt_format_counter(peak, DRT_UNIT_COUNT).text);
    if (!isnan(lifetime))
        g_string_append_printf(drt_begin_sentence(text), _("A wave lived for %s on average."),
                               drt_format_cycles(lifetime, trace->clock_hz).text);
    DrtWaveShare shares[DRT_WAVE_SHARES];
    if (drt_wave_costs_rank(&trace->costs, shares))
        g_string_append_printf(
            drt_begin_sentence(text), _("Of the traced waves’ time, the most went to “%s”: %s."),
            _(drt_instruction_classes[shares->type].name), drt_format_share(shares->share).text);
    return g_string_free(text, FALSE);
}

char *drt_wave_trace_dup_clock(const DrtWaveTrace *trace)
{
    GString *text = g_string_new(NULL);
    if (trace->clock_hz)
        g_string_printf(text, _("Times are in shader cycles, taken to be at %s."),
                        drt_format_counter((double)trace->clock_hz, DRT_UNIT_HERTZ).text);
    else
        g_string_assign(text,
                        _("Times are in shader cycles: the trace does not give the clock’s rate."));
    if (trace->engine_count > 1)
        g_string_append(drt_begin_sentence(text),
                        _("Each engine counts its own, so they drift apart."));
    return g_string_free(text, FALSE);
}

char *drt_wave_trace_dup_markers(const DrtWaveTrace *trace)
{
    GString *text = g_string_new(NULL);
    for (DrtKind kind = DRT_KIND_DRAW; drt_kind_is_command(kind); kind++) {
        if (trace->markers[kind])
            g_string_append_printf(text, "%s%s: %s", text->len ? ", " : "",
                                   drt_kind_get_plural(kind),
                                   drt_format_count(trace->markers[kind]).text);
    }
    return g_string_free(text, FALSE);
}

char *drt_wave_trace_dup_sample(const DrtWaveTrace *trace)
{
    if (!trace->costs.waves)
        return g_strdup(_("No wave has instructions. The GPU traces them on one SIMD of an engine, "
                          "and only if it is asked to."));
    return g_strdup_printf(ngettext("From %s wave: the GPU traces instructions on one SIMD of an "
                                    "engine.",
                                    "From %s waves: the GPU traces instructions on one SIMD of an "
                                    "engine.",
                                    trace->costs.waves),
                           drt_format_count(trace->costs.waves).text);
}

static int64_t get_length(const DrtWave *wave)
{
    return wave->end - wave->start;
}

static int compare_lengths(const void *first, const void *second, void *waves)
{
    const int64_t a = get_length((const DrtWave *)waves + *(const uint32_t *)first);
    const int64_t b = get_length((const DrtWave *)waves + *(const uint32_t *)second);
    return (a < b) - (a > b);
}

static int compare_starts(const void *first, const void *second, void *waves)
{
    const int64_t a = ((const DrtWave *)waves)[*(const uint32_t *)first].start;
    const int64_t b = ((const DrtWave *)waves)[*(const uint32_t *)second].start;
    return (a > b) - (a < b);
}

/* Returns the length of the shortest that stays. */
static int64_t keep_longest(GArray *listed, const DrtUnitWaves *unit, uint32_t most)
{
    g_array_sort_with_data(listed, compare_lengths, unit->waves);
    g_array_set_size(listed, most);
    return get_length(&unit->waves[g_array_index(listed, uint32_t, most - 1)]);
}

GArray *drt_unit_waves_list(const DrtUnitWaves *unit, int64_t start, int64_t end, uint32_t most,
                            uint32_t *found)
{
    GArray *listed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    int64_t too_short = -1;
    *found = 0;
    for (uint32_t i = 0; i < unit->firsts[DRT_UNIT_LANES]; i++) {
        const DrtWave *wave = &unit->waves[i];
        if (wave->end < start || wave->start > end)
            continue;
        ++*found;
        if (get_length(wave) > too_short && g_array_append_val(listed, i)->len == 2 * most)
            too_short = keep_longest(listed, unit, most);
    }
    if (listed->len > most)
        keep_longest(listed, unit, most);
    g_array_sort_with_data(listed, compare_starts, unit->waves);
    return listed;
}

const DrtWave *drt_unit_waves_find_longest(const DrtUnitWaves *unit)
{
    const DrtWave *longest = NULL;
    for (uint32_t i = 0; i < unit->firsts[DRT_UNIT_LANES]; i++) {
        const DrtWave *wave = &unit->waves[i];
        if ((wave->instruction_count || !unit->unit->traced_waves) &&
            (!longest || drt_wave_get_lifetime(wave) > drt_wave_get_lifetime(longest)))
            longest = wave;
    }
    return longest;
}
