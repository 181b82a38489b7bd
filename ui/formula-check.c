#include "ui/formula-check.h"

#include "engine/record/backends.h"

DrtFormulaCheck *drt_formula_check_new(const DrtFormulaFiles *saved, const char *name,
                                       const char *text)
{
    DrtFormulaCheck check = {drt_formula_files_with(saved, name, text), g_strdup(name)};
    return g_memdup2(&check, sizeof check);
}

void drt_formula_check_free(DrtFormulaCheck *self)
{
    drt_formula_files_unref(self->files);
    g_clear_pointer(&self->counters, drt_counters_unref);
    g_clear_pointer(&self->own_catalogue, drt_catalogue_free);
    g_free(self->name);
    g_free(self);
}

gboolean drt_formula_check_on_session(DrtFormulaCheck *self, DrtSession *session, uint32_t stream,
                                      GError **error)
{
    self->counters = drt_counters_load(session, stream, self->files, error);
    self->catalogue = self->counters ? self->counters->catalogue : NULL;
    return self->counters != NULL;
}

/* Nothing is evaluated, so only their names and units matter. */
static void add_constants(DrtCatalogue *catalogue)
{
    for (const DrtSource *const *source = drt_backends_get()->sources; *source; source++) {
        for (uint32_t i = 0; i < (*source)->table.count; i++) {
            const DrtSourceCounter *row = drt_source_table_get(&(*source)->table, i);
            if (row->reading == DRT_READING_CONSTANT)
                drt_require_memory(drt_catalogue_add_constant(catalogue, row->id, 1, row->unit));
        }
    }
}

void drt_formula_check_on_survey(DrtFormulaCheck *self, const DrtSurvey *survey)
{
    self->catalogue = self->own_catalogue = drt_catalogue_new();
    drt_require_memory(self->catalogue != NULL);
    for (uint32_t i = 0; i < drt_catalogue_get_count(survey->catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(survey->catalogue, i);
        if (!counter->formula)
            drt_require_memory(drt_catalogue_add(self->own_catalogue, counter));
    }
    add_constants(self->own_catalogue);
    drt_formula_files_apply(self->files, self->own_catalogue);
}

gboolean drt_formula_check_can_use(const DrtFormulaCheck *self, uint32_t counter)
{
    return self->counters ? drt_counters_is_recorded(self->counters, counter)
                          : !drt_catalogue_get(self->catalogue, counter)->unavailable;
}

gboolean drt_formula_check_defines(const DrtFormulaCheck *self, uint32_t counter)
{
    return drt_catalogue_is_users(self->catalogue, counter) &&
           g_str_equal(drt_catalogue_get(self->catalogue, counter)->source, self->name);
}
