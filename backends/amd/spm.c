#include "config.h"

#include "backends/amd/spm.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_SERIES 256
#define MAX_TEXT_BYTES 1024

enum {
    SQ = 0x06,
    TCP = 0x0a,
    GL1C = 0x23,
    GL2C = 0x26,
    SQ_WGP = 0x31,
};

typedef enum {
    INSTRUCTION,
    SCALAR,
    L0,
    L1,
    L2,
    CACHES
} Cache;

/* As Mesa names its derived ones, so that the ids are the same from every version. */
static const char *const cache_names[CACHES] = {
    "Instruction cache hit", "Scalar cache hit", "L0 cache hit", "L1 cache hit", "L2 cache hit",
};

/* What an event adds to its cache's hits and to its requests. */
#define HIT 1, 1
#define MISS 0, 1
#define REQUEST 1, 1
#define MISS_OF_REQUEST -1, 0

typedef struct {
    uint8_t first_level;
    uint8_t last_level;
    uint16_t block;
    uint16_t event;
    Cache cache;
    int16_t hits;
    int16_t requests;
} Meaning;

/* Levels: 7 is RDNA, 9 RDNA 2, 12 and 13 RDNA 3, 16 RDNA 4. */
static const Meaning meanings[] = {
    {7, 9, SQ, 0x12c, INSTRUCTION, HIT},
    {7, 9, SQ, 0x12d, INSTRUCTION, MISS},
    {7, 9, SQ, 0x12e, INSTRUCTION, MISS},
    {12, 13, SQ_WGP, 0x10e, INSTRUCTION, HIT},
    {12, 13, SQ_WGP, 0x10f, INSTRUCTION, MISS},
    {12, 13, SQ_WGP, 0x110, INSTRUCTION, MISS},
    {16, 16, SQ_WGP, 0x12e, INSTRUCTION, HIT},
    {16, 16, SQ_WGP, 0x12f, INSTRUCTION, MISS},
    {16, 16, SQ_WGP, 0x130, INSTRUCTION, MISS},
    {7, 9, SQ, 0x14f, SCALAR, HIT},
    {7, 9, SQ, 0x150, SCALAR, MISS},
    {7, 9, SQ, 0x151, SCALAR, MISS},
    {12, 13, SQ_WGP, 0x126, SCALAR, HIT},
    {12, 13, SQ_WGP, 0x127, SCALAR, MISS},
    {12, 13, SQ_WGP, 0x128, SCALAR, MISS},
    {16, 16, SQ_WGP, 0x146, SCALAR, HIT},
    {16, 16, SQ_WGP, 0x147, SCALAR, MISS},
    {16, 16, SQ_WGP, 0x148, SCALAR, MISS},
    {7, 16, TCP, 0x09, L0, REQUEST},
    {7, 9, TCP, 0x12, L0, MISS_OF_REQUEST},
    {12, 16, TCP, 0x11, L0, MISS_OF_REQUEST},
    {7, 13, GL1C, 0x0e, L1, REQUEST},
    {7, 13, GL1C, 0x12, L1, MISS_OF_REQUEST},
    {7, 16, GL2C, 0x03, L2, REQUEST},
    {7, 7, GL2C, 0x23, L2, MISS_OF_REQUEST},
    {9, 13, GL2C, 0x2b, L2, MISS_OF_REQUEST},
    {16, 16, GL2C, 0x2a, L2, MISS_OF_REQUEST},
};

/* The values of one event, summed over the instances of its block. */
typedef struct {
    uint32_t block;
    uint32_t event;
    uint32_t instances;
    bool is_cut; /* an instance is missing */
    double *values;
} Sum;

static void clear_series(gpointer data)
{
    DrtSpmSeries *series = data;
    g_free(series->name);
    g_free(series->description);
    g_free(series->values);
    g_free(series->totals);
}

static void clear_sum(gpointer data)
{
    g_free(((Sum *)data)->values);
}

static Sum *find_sum(const GArray *sums, uint32_t block, uint32_t event)
{
    for (guint i = 0; i < sums->len; i++) {
        Sum *sum = &g_array_index(sums, Sum, i);
        if (sum->block == block && sum->event == event)
            return sum;
    }
    return NULL;
}

/* Offsets count from the timestamps, whatever Mesa's comment says. False if any is not there. */
static bool sum_instances(const DrtSpm *self, const DrtRgp *rgp, DrtSlab body, GArray *sums)
{
    const bool is_first = rgp->counter_layout == DRT_RGP_RAW_COUNTERS_1;
    const uint64_t count = U32(rgp->counters, is_first ? 24 : 28);
    const uint64_t entry_bytes = is_first ? 16 : U32(rgp->counters, 32);
    const DrtSlab entries = drt_slab_skip(body, self->timestamps.size_bytes);
    if (entry_bytes < (is_first ? 16 : 20) || count * entry_bytes > entries.size_bytes)
        return false;
    /* Entries that all point at the same values would make the work grow with the square. */
    size_t left_bytes = body.size_bytes;
    bool is_whole = true;
    for (uint64_t i = 0; i < count; i++) {
        const DrtSlab entry = drt_slab_skip(entries, i * entry_bytes);
        const Sum wanted = {U32(entry, 0), U32(entry, is_first ? 12 : 8)};
        const size_t value_bytes = is_first ? 2 : U32(entry, 16);
        const uint64_t size_bytes = (uint64_t)self->sample_count * value_bytes;
        const DrtSlab values = drt_slab_cut(body, U32(entry, is_first ? 8 : 12), size_bytes);
        if (!find_sum(sums, wanted.block, wanted.event) && sums->len < MAX_SERIES)
            g_array_append_val(sums, wanted);
        Sum *sum = find_sum(sums, wanted.block, wanted.event);
        if (!sum || (value_bytes != 2 && value_bytes != 4) || values.size_bytes != size_bytes ||
            size_bytes > left_bytes) {
            is_whole = false;
            if (sum)
                sum->is_cut = true;
            continue;
        }
        left_bytes -= size_bytes;
        sum->instances++;
        sum->values = sum->values ?: g_new0(double, self->sample_count);
        for (size_t sample = 0; sample < self->sample_count; sample++)
            sum->values[sample] += (double)drt_slab_read(values, sample * value_bytes, value_bytes);
    }
    return is_whole;
}

/* Only if all its events are there; it uses them up. */
static void add_hit_rate(DrtSpm *self, const GArray *sums, uint32_t level, Cache cache)
{
    Sum *parts[G_N_ELEMENTS(meanings)] = {0};
    uint32_t instances = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
        const Meaning *meaning = &meanings[i];
        if (meaning->cache != cache || level < meaning->first_level || level > meaning->last_level)
            continue;
        parts[i] = find_sum(sums, meaning->block, meaning->event);
        if (!parts[i] || parts[i]->is_cut || (instances && instances != parts[i]->instances))
            return;
        instances = parts[i]->instances;
    }
    if (!instances)
        return;
    const DrtSpmSeries series = {
        g_strdup(cache_names[cache]),
        g_strdup_printf(ngettext("The share of requests that hit, in the %u instance that the "
                                 "driver sampled.",
                                 "The share of requests that hit, in the %u instances that the "
                                 "driver sampled.",
                                 instances),
                        instances),
        DRT_UNIT_PERCENT,
        g_new0(double, self->sample_count),
        g_new0(double, self->sample_count),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
        for (size_t sample = 0; parts[i] && sample < self->sample_count; sample++) {
            series.values[sample] += meanings[i].hits * parts[i]->values[sample];
            series.totals[sample] += meanings[i].requests * parts[i]->values[sample];
        }
        if (parts[i])
            g_clear_pointer(&parts[i]->values, g_free);
    }
    g_array_append_val(self->series, series);
}

static bool read_raw(DrtSpm *self, const DrtRgp *rgp, DrtSlab body)
{
    g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(Sum));
    g_array_set_clear_func(sums, clear_sum);
    const bool is_whole = sum_instances(self, rgp, body, sums);
    for (Cache cache = 0; cache < CACHES; cache++)
        add_hit_rate(self, sums, rgp->device.level, cache);
    for (guint i = 0; i < sums->len; i++) {
        Sum *sum = &g_array_index(sums, Sum, i);
        if (!sum->values || sum->is_cut)
            continue;
        const DrtSpmSeries series = {
            g_strdup_printf("Block %u event %u", sum->block, sum->event),
            g_strdup(_("A raw count, summed over the block’s instances.")),
            DRT_UNIT_COUNT,
            g_steal_pointer(&sum->values),
        };
        g_array_append_val(self->series, series);
    }
    return is_whole;
}

/* A group, a counter or a component: its size, the offset of its name, and the lengths of that and
 * of its description come first. */
static bool take_records(DrtSlab *rest, uint32_t count, DrtSlab *records)
{
    for (uint32_t i = 0; i < count; i++) {
        records[i] = drt_slab_cut(*rest, 0, U32(*rest, 0));
        if (records[i].size_bytes < 20 || records[i].size_bytes != U32(*rest, 0))
            return false;
        *rest = drt_slab_skip(*rest, records[i].size_bytes);
    }
    return true;
}

static char *dup_record_text(DrtSlab record, bool is_description)
{
    const uint64_t offset = (uint64_t)U32(record, 4) + (is_description ? U32(record, 8) : 0);
    return drt_slab_dup_text(
        drt_slab_cut(record, offset, MIN(U32(record, is_description ? 12 : 8), MAX_TEXT_BYTES)));
}

/* NULL if it is not all there. */
static double *dup_column(const DrtSpm *self, DrtSlab columns, uint64_t index)
{
    const uint64_t size_bytes = self->timestamps.size_bytes;
    const DrtSlab column = drt_slab_cut(columns, index * size_bytes, size_bytes);
    double *values = column.size_bytes == size_bytes ? g_new(double, self->sample_count) : NULL;
    for (size_t i = 0; values && i < self->sample_count; i++) {
        const uint64_t bits = drt_slab_read(column, i * 8, 8);
        memcpy(&values[i], &bits, sizeof bits);
        values[i] = fabs(values[i]) < 1e18 ? values[i] : NAN;
    }
    return values;
}

/* Each component serves one counter, so it is taken out. UINT32_MAX if there is none. */
static uint32_t take_component(DrtSlab counter, DrtSlab *components, uint32_t count,
                               const char *name)
{
    const DrtSlab ids =
        drt_slab_skip(counter, (uint64_t)U32(counter, 4) + U32(counter, 8) + U32(counter, 12));
    for (size_t i = 0; i < MIN(U32(counter, 16), MIN(ids.size_bytes / 4, MAX_SERIES)); i++) {
        const uint32_t id = U32(ids, 4 * i);
        g_autofree char *its_name = id < count ? dup_record_text(components[id], false) : NULL;
        if (g_strcmp0(its_name, name) == 0) {
            components[id] = (DrtSlab){0};
            return id;
        }
    }
    return UINT32_MAX;
}

static bool read_derived(DrtSpm *self, const DrtRgp *rgp, DrtSlab body)
{
    static const DrtUnit units[] = {
        [1] = DRT_UNIT_PERCENT, [2] = DRT_UNIT_CYCLES, [4] = DRT_UNIT_BYTES};
    const uint32_t groups = U32(rgp->counters, 28);
    const uint32_t count = U32(rgp->counters, 32);
    const uint32_t component_count = U32(rgp->counters, 36);
    DrtSlab counters[MAX_SERIES];
    DrtSlab components[MAX_SERIES];
    DrtSlab rest = drt_slab_skip(body, self->timestamps.size_bytes);
    if (MAX(groups, MAX(count, component_count)) > MAX_SERIES ||
        !take_records(&rest, groups, counters) || !take_records(&rest, count, counters) ||
        !take_records(&rest, component_count, components))
        return false;

    for (uint32_t i = 0; i < count; i++) {
        const uint64_t usage = drt_slab_read(counters[i], 20, 1);
        const uint64_t hits = take_component(counters[i], components, component_count, "Hits");
        const uint64_t all = take_component(counters[i], components, component_count, "Requests");
        const bool is_rate = hits != UINT32_MAX && all != UINT32_MAX;
        DrtSpmSeries series = {
            dup_record_text(counters[i], false),
            dup_record_text(counters[i], true),
            usage < G_N_ELEMENTS(units) ? units[usage] : DRT_UNIT_COUNT,
            dup_column(self, rest, is_rate ? count + hits : i),
            is_rate ? dup_column(self, rest, count + all) : NULL,
        };
        if (series.values && (series.totals || !is_rate))
            g_array_append_val(self->series, series);
        else
            clear_series(&series);
    }
    return self->series->len == count;
}

void drt_spm_read(DrtSpm *self, DrtRgp *rgp)
{
    const DrtSlab chunk = rgp->counters;
    const bool is_first = rgp->counter_layout == DRT_RGP_RAW_COUNTERS_1;
    const bool is_derived = rgp->counter_layout == DRT_RGP_DERIVED_COUNTERS;
    const DrtSlab body = drt_slab_skip(chunk, is_first ? 32 : U32(chunk, is_derived ? 16 : 20));
    *self = (DrtSpm){
        .sample_count = U32(chunk, is_first ? 20 : 24),
        .interval_cycles = U32(chunk, is_first     ? 28
                                      : is_derived ? 40
                                                   : 36),
        .series = g_array_new(FALSE, FALSE, sizeof(DrtSpmSeries)),
    };
    g_array_set_clear_func(self->series, clear_series);
    self->timestamps = drt_slab_cut(body, 0, (uint64_t)self->sample_count * 8);
    if (self->sample_count && (self->timestamps.size_bytes / 8 != self->sample_count ||
                               !(is_derived ? read_derived : read_raw)(self, rgp, body)))
        drt_rgp_add_fault(rgp,
                          _("Not all of the streamed counters are in their chunk. Those that are "
                            "whole are here: %u."),
                          self->series->len);
}

void drt_spm_clear(DrtSpm *self)
{
    g_array_unref(self->series);
}
