#include "config.h"

#include "engine/record/source-set.h"

#include "engine/counters/formula.h"
#include "engine/record/backends.h"
#include "engine/record/common-counters.h"
#include "engine/record/isolated-source.h"
#include "engine/wire/each.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NOT_GIVEN _("This device’s driver does not give it.")

gboolean drt_source_serves(const DrtSource *source, const DrtGpu *gpu)
{
    return !source->serves || source->serves(gpu);
}

/* Returns its index, unless the id was taken. */
static uint32_t add_row(DrtCatalogue *catalogue, const DrtSource *source,
                        const DrtSourceCounter *row, int64_t period_ns, const char *unavailable)
{
    const uint32_t known = drt_catalogue_find_id(catalogue, row->id);
    if (row->reading == DRT_READING_CONSTANT ||
        (known != DRT_NO_COUNTER && !drt_catalogue_get(catalogue, known)->unavailable))
        return DRT_NO_COUNTER;
    DrtCounter counter = drt_source_describe(source, row);
    counter.unavailable = unavailable;
    counter.period_ns = period_ns;
    drt_catalogue_add(catalogue, &counter);
    return unavailable ? DRT_NO_COUNTER : drt_catalogue_find_id(catalogue, row->id);
}

static void add_table(DrtCatalogue *catalogue, const DrtSource *source, const char *unavailable)
{
    for (uint32_t row = 0; row < source->table.count; row++)
        add_row(catalogue, source, drt_source_table_get(&source->table, row), source->period_ns,
                unavailable);
}

void drt_source_add_presumed(const DrtSource *source, DrtCatalogue *catalogue)
{
    add_table(catalogue, source, NULL);
}

void drt_sources_add_foreign(const DrtGpu *gpu, DrtCatalogue *catalogue)
{
    for (const DrtSource *const *source = drt_backends_get()->sources; *source; source++) {
        for (uint32_t i = 0; !drt_source_serves(*source, gpu) && i < (*source)->table.count; i++) {
            const DrtSourceCounter *row = drt_source_table_get(&(*source)->table, i);
            add_row(catalogue, *source, row, (*source)->period_ns,
                    row->name ? _((*source)->scope) : NOT_GIVEN);
        }
    }
}

static void make_offer(DrtOffer *offer, DrtOpenSource *open)
{
    const DrtSource *source = open->source;
    const int64_t period_ns = source->batch && source->batch->get_period_ns
                                  ? source->batch->get_period_ns(open->state)
                                  : source->period_ns;
    g_autofree double *values = g_new(double, open->table.count);
    g_autofree gboolean *wanted = g_new(gboolean, open->table.count);
    for (uint32_t row = 0; row < open->table.count; row++) {
        values[row] = NAN;
        wanted[row] = TRUE;
    }
    if (!source->offers)
        source->read(open->state, wanted, values, NULL);

    for (uint32_t row = 0; row < open->table.count; row++) {
        const DrtSourceCounter *counter = drt_source_table_get(&open->table, row);
        gboolean is_offered =
            source->offers ? source->offers(open->state, row) : !isnan(values[row]);
        open->counters[row] =
            add_row(offer->counters, source, counter, period_ns, is_offered ? NULL : NOT_GIVEN);
        const DrtConstant constant = {counter->id, values[row], counter->unit};
        if (counter->reading == DRT_READING_CONSTANT && values[row] > 0)
            g_array_append_val(offer->constants, constant);
    }
}

static void copy_formulas(DrtOffer *offer, const GArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const DrtFormulaFile *file = &g_array_index(files, DrtFormulaFile, i);
        const DrtFormulaFile copy = {g_string_chunk_insert(offer->pool, file->name),
                                     g_string_chunk_insert(offer->pool, file->text),
                                     .shipped = true};
        g_array_append_val(offer->formulas, copy);
    }
}

static void open_source(DrtSourceSet *self, const DrtSource *source, const DrtGpu *gpu, pid_t pid)
{
    g_autoptr(GError) error = NULL;
    DrtOpenSource open = {source, NULL, source->table};
    open.state = source->is_foreign && drt_backends_get()->can_isolate
                     ? drt_isolated_source_open(source, gpu, pid, &open.source, &error)
                     : source->open(gpu, pid, &error);
    if (!open.state) {
        const DrtSourceFailure failure = {
            _(source->name), g_strdup(error->message),
            g_error_matches(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_NEEDS_FILE)};
        g_array_append_val(self->offer.failures, failure);
        add_table(self->offer.counters, source, error->message);
        return;
    }
    if (source->batch)
        open.table = open.source->batch->get_table(open.state);
    if (source->batch && source->batch->get_formulas)
        copy_formulas(&self->offer, source->batch->get_formulas(open.state));
    open.counters = g_new(uint32_t, open.table.count);
    open.chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    make_offer(&self->offer, &open);
    g_array_append_val(self->sources, open);
}

static void close_source(gpointer data)
{
    DrtOpenSource *open = data;
    open->source->close(open->state);
    g_free(open->counters);
    g_array_unref(open->chosen);
}

static void clear_failure(gpointer data)
{
    g_free(((DrtSourceFailure *)data)->reason);
}

DrtSourceSet *drt_source_set_open(const DrtSource *batch, const DrtGpu *gpu, pid_t pid)
{
    DrtSourceSet *self = g_new(DrtSourceSet, 1);
    self->offer.counters = drt_catalogue_new();
    self->offer.constants = g_array_new(FALSE, FALSE, sizeof(DrtConstant));
    self->offer.formulas = g_array_new(FALSE, FALSE, sizeof(DrtFormulaFile));
    self->offer.pool = g_string_chunk_new(4096);
    self->offer.failures = g_array_new(FALSE, FALSE, sizeof(DrtSourceFailure));
    g_array_set_clear_func(self->offer.failures, clear_failure);
    self->sources = g_array_new(FALSE, FALSE, sizeof(DrtOpenSource));
    g_array_set_clear_func(self->sources, close_source);

    /* Vendors' libraries start threads, which must not get the signals that are meant for us. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (const DrtSource *const *source = drt_backends_get()->sources; *source; source++) {
        if ((batch ? *source == batch : !(*source)->batch) && drt_source_serves(*source, gpu) &&
            (!(*source)->serves_process || (*source)->serves_process(pid)))
            open_source(self, *source, gpu, pid);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self;
}

void drt_source_set_close(DrtSourceSet *self)
{
    g_array_set_size(self->sources, 0);
}

void drt_source_set_free(DrtSourceSet *self)
{
    g_array_unref(self->sources);
    drt_catalogue_free(self->offer.counters);
    g_array_unref(self->offer.constants);
    g_array_unref(self->offer.formulas);
    g_string_chunk_free(self->offer.pool);
    g_array_unref(self->offer.failures);
    g_free(self);
}

static void choose_rows(const DrtOffer *offer, DrtOpenSource *open, const char *const *ids)
{
    g_array_set_size(open->chosen, 0);
    for (; *ids; ids++) {
        const uint32_t counter = drt_catalogue_find_id(offer->counters, *ids);
        for (uint32_t row = 0; counter != DRT_NO_COUNTER && row < open->table.count; row++) {
            if (open->counters[row] == counter)
                g_array_append_val(open->chosen, row);
        }
    }
}

static void drop_unfitting(DrtOpenSource *open, GPtrArray *left_out)
{
    const DrtBatchSource *batch = open->source->batch;
    uint32_t *rows = (uint32_t *)(void *)open->chosen->data;
    if (!batch || open->chosen->len == 0 || batch->fits(open->state, rows, open->chosen->len))
        return;
    uint32_t kept = 0;
    for (guint i = 0; i < open->chosen->len; i++) {
        rows[kept] = rows[i];
        if (batch->fits(open->state, rows, kept + 1))
            kept++;
        else
            g_ptr_array_add(left_out, g_strdup(drt_source_table_get(&open->table, rows[kept])->id));
    }
    g_array_set_size(open->chosen, kept);
}

void drt_source_set_choose(DrtSourceSet *self, const char *const *ids, GPtrArray *left_out)
{
    for (guint i = 0; i < self->sources->len; i++) {
        DrtOpenSource *open = &g_array_index(self->sources, DrtOpenSource, i);
        choose_rows(&self->offer, open, ids);
        drop_unfitting(open, left_out);
    }
}

void drt_catalogue_add_all(DrtCatalogue *catalogue, const DrtCatalogue *measured)
{
    for (uint32_t i = 0; i < drt_catalogue_get_count(measured); i++)
        drt_catalogue_add(catalogue, drt_catalogue_get(measured, i));
}

void drt_offer_add_to(const DrtOffer *self, DrtCatalogue *catalogue)
{
    drt_catalogue_add_all(catalogue, self->counters);
    for (guint i = 0; i < self->constants->len; i++) {
        const DrtConstant *constant = &g_array_index(self->constants, DrtConstant, i);
        drt_catalogue_add_constant(catalogue, constant->id, constant->value, constant->unit);
    }
    for (guint i = 0; i < self->formulas->len; i++)
        drt_catalogue_add_formulas(catalogue, &g_array_index(self->formulas, DrtFormulaFile, i));
}

gboolean drt_request_needs_source(const char *request, const DrtCatalogue *catalogue,
                                  const DrtSource *source)
{
    const char *prefix = source->batch->id_prefix;
    g_auto(DrtChoice) choice = {0};
    drt_choice_init(&choice, catalogue, request);
    for (uint32_t i = 0; i < choice.measured_count; i++) {
        if (g_str_has_prefix(drt_catalogue_get(catalogue, choice.measured[i])->id, prefix))
            return TRUE;
    }
    /* An unknown item, or what a set or formula mentions, may be a row that only the device knows.
     */
    g_autofree char *mentioned = drt_choice_expand_blindly(catalogue, request);
    return choice.unknown_count > 0 || (mentioned && strstr(mentioned, prefix));
}

GStrv drt_choice_dup_streaming_ids(const DrtChoice *choice, const DrtCatalogue *catalogue)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    g_autofree gboolean *is_listed = g_new0(gboolean, drt_catalogue_get_count(catalogue));
    for (uint32_t i = 0; i < choice->chosen_count; i++) {
        uint32_t count = 0;
        const uint32_t *inputs = drt_catalogue_get_inputs(catalogue, choice->chosen[i], &count);
        DRT_FOR_EACH (const uint32_t, input, inputs, count) {
            const DrtCounter *counter = drt_catalogue_get(catalogue, *input);
            if (counter->traits.sampling == DRT_SAMPLING_STREAMING && !is_listed[*input])
                g_strv_builder_add(ids, counter->id);
            is_listed[*input] = TRUE;
        }
    }
    return g_strv_builder_end(ids);
}
