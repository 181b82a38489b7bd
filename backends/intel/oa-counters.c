#include "config.h"

#include "backends/intel/oa-counters.h"

#include "engine/counters/naming.h"

#include <glib/gi18n-lib.h>

/* These leave room in an id for each other, and for a suffix. */
#define MAX_PREFIX_BYTES 48
#define MAX_ID_BYTES (DRT_MAX_ID_BYTES - 16)
#define MAX_ENTRY_BYTES (6 * DRT_OA_MAX_TEXT_BYTES)

typedef struct {
    DrtUnit unit;
    const char *factor;
} Scale;

typedef struct {
    const char *word;
    Scale scale;
    const char *rate_suffix; /* if it is a count */
    Scale rate_scale;
} Units;

#define PER_SECOND ".per_second"

/* The last stands for all others: pixels, texels, threads, messages, events. */
static const Units all_units[] = {
    {"percent", {DRT_UNIT_PERCENT, "1"}},
    {"hz", {DRT_UNIT_HERTZ, "1"}},
    {"gbps", {DRT_UNIT_BYTES_PER_SECOND, "1e9"}},
    {"ns", {DRT_UNIT_NANOSECONDS, "1"}, ".share", {DRT_UNIT_PERCENT, "1e-7"}},
    {"us", {DRT_UNIT_NANOSECONDS, "1000"}, ".share", {DRT_UNIT_PERCENT, "1e-4"}},
    {"bytes", {DRT_UNIT_BYTES, "1"}, PER_SECOND, {DRT_UNIT_BYTES_PER_SECOND, "1"}},
    {"cycles", {DRT_UNIT_CYCLES, "1"}, PER_SECOND, {DRT_UNIT_HERTZ, "1"}},
    {NULL, {DRT_UNIT_COUNT, "1"}, PER_SECOND, {DRT_UNIT_PER_SECOND, "1"}},
};

typedef struct {
    DrtOaCounters *counters;
    const DrtOaDevice *device;
    const char *ticks_id;
    GString *text;
} Builder;

typedef struct {
    const char *suffix;
    const char *name;
    const char *formula;
    Scale scale;
    gboolean is_raw;
} Entry;

static const char *keep(DrtOaCounters *self, char *text)
{
    const char *copy = g_string_chunk_insert(self->pool, text);
    g_free(text);
    return copy;
}

/* Reals, since a range shows the mean of its samples. */
static void write_entry(Builder *self, const DrtOaCounter *counter, Entry entry)
{
    char id[MAX_ID_BYTES];
    drt_counter_make_id(self->counters->prefix, counter->key, id, sizeof id);
    const char *unit = drt_unit_name(entry.scale.unit);
    g_string_append_printf(self->text,
                           "[%s%s]\nname = %s\ngroup = %s\ndescription = %s\nunit = %s\n"
                           "type = real\nsampling = streaming\nraw = %s\nformula = %s * %s %s\n\n",
                           id, entry.suffix, entry.name, self->counters->formulas.name,
                           counter->description, unit, entry.is_raw ? "true" : "false",
                           entry.formula, entry.scale.factor, unit);
    self->counters->formula_count++;
}

/* What is counted in a sample depends on the period, so it is the rate that is listed. */
static void write_counter(Builder *self, const DrtOaCounter *counter, DrtOaFormula formula)
{
    const Units *units = all_units;
    while (units->word && !g_str_equal(units->word, counter->units))
        units++;
    Entry entry = {"", counter->name, formula.text, units->scale,
                   formula.is_count && units->rate_suffix};
    if (!entry.is_raw && entry.scale.unit == DRT_UNIT_COUNT)
        entry.scale.unit = DRT_UNIT_RATIO;
    /* The rates of these two are 1 and the mean frequency. */
    if (!entry.is_raw ||
        g_strv_contains((const char *[]){"GpuTime", "GpuCoreClocks", NULL}, counter->symbol)) {
        write_entry(self, counter, entry);
        return;
    }
    g_autofree char *rate = g_strdup_printf("%s * %" G_GUINT64_FORMAT " / %s", formula.text,
                                            self->device->tick_hz, self->ticks_id);
    write_entry(self, counter, (Entry){units->rate_suffix, counter->name, rate, units->rate_scale});
    g_autofree char *name = g_strdup_printf(_("%s (count)"), counter->name);
    entry.name = name;
    write_entry(self, counter, entry);
}

static void add_rows(DrtOaCounters *self, const GArray *inputs, const char *prefix)
{
    for (guint i = 0; i < inputs->len; i++) {
        const DrtOaInput input = g_array_index(inputs, DrtOaInput, i);
        const char *id = keep(self, drt_oa_input_dup_id(input, prefix));
        const DrtOaRow row = {{id, id, self->formulas.name,
                               N_("How far a counter of the hardware’s reports has advanced"),
                               DRT_UNIT_COUNT, DRT_COUNTER_RAW, DRT_READING_COUNT},
                              input,
                              self};
        g_array_append_val(self->rows, row);
    }
}

DrtOaCounters *drt_oa_counters_new(const DrtOaSet *set, const DrtOaDevice *device)
{
    if (strstr(set->format, "MPEC"))
        return NULL;
    DrtOaCounters *self = g_new(DrtOaCounters, 1);
    *self = (DrtOaCounters){set, .rows = g_array_new(FALSE, FALSE, sizeof(DrtOaRow)),
                            .unknown = g_ptr_array_new_null_terminated(1, NULL, TRUE),
                            .pool = g_string_chunk_new(1024)};
    char id[MAX_PREFIX_BYTES];
    drt_counter_make_id(DRT_OA_ID_PREFIX, set->key, id, sizeof id);
    self->prefix = keep(self, g_strconcat(id, ".", NULL));
    self->formulas.name = keep(self, g_strdup_printf("Intel %s", set->symbol));
    self->formulas.shipped = true;

    g_autofree char *raw_prefix = g_strconcat(self->prefix, "raw.", NULL);
    g_autofree char *ticks_id = drt_oa_input_dup_id((DrtOaInput){DRT_OA_TIME}, raw_prefix);
    g_autoptr(DrtOaTranslator) translator = drt_oa_translator_new(set, device, raw_prefix);
    Builder builder = {self, device, ticks_id, g_string_new(NULL)};
    for (guint i = 0; i < set->counters->len; i++) {
        const DrtOaCounter *counter = &g_array_index(set->counters, DrtOaCounter, i);
        if (!drt_oa_condition_holds(translator, counter->availability))
            continue;
        const DrtOaFormula formula = drt_oa_translate(translator, i);
        const gboolean has_room =
            builder.text->len + 2 * MAX_ENTRY_BYTES < DRT_MAX_FORMULA_FILE_BYTES;
        if (has_room)
            write_counter(&builder, counter, formula);
        if (!has_room || strstr(formula.text, DRT_OA_UNKNOWN_PREFIX))
            g_ptr_array_add(self->unknown, (char *)counter->name);
    }
    self->formulas.text = keep(self, g_string_free(builder.text, FALSE));
    add_rows(self, drt_oa_translator_get_inputs(translator), raw_prefix);

    /* Of those that apply the last counts, as for the others who upload under the same UUID. */
    for (guint i = 0; i < set->configs->len; i++) {
        const DrtOaConfig *config = &g_array_index(set->configs, DrtOaConfig, i);
        if (drt_oa_condition_holds(translator, config->availability))
            self->registers[config->kind] = config->registers;
    }
    return self;
}

void drt_oa_counters_free(DrtOaCounters *self)
{
    g_array_unref(self->rows);
    g_ptr_array_unref(self->unknown);
    g_string_chunk_free(self->pool);
    g_free(self);
}
