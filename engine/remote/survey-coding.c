/* A survey travels as what was measured. The near end adds the formulas itself, as it does to any
 * catalogue. */
#include "engine/remote/protocol.h"
#include "engine/session/formula-files.h"
#include "engine/wire/each.h"

#include <math.h>

GVariant *drt_encode_own_formulas(void)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE(drt_link_shapes[DRT_LINK_FORMULAS]));
    DRT_FOR_EACH (const DrtFormulaFile, file, formulas->files, formulas->count) {
        if (!file->shipped)
            g_variant_builder_add(&files, "(^ays)", file->name, file->text);
    }
    return g_variant_builder_end(&files);
}

void drt_adopt_formulas(GVariant *value)
{
    const size_t count = MIN(g_variant_n_children(value), DRT_MAX_FORMULA_FILES);
    g_autofree DrtFormulaFile *files = g_new0(DrtFormulaFile, count);
    for (size_t i = 0; i < count; i++)
        g_variant_get_child(value, i, "(^&ay&s)", &files[i].name, &files[i].text);
    drt_formula_files_substitute(files, count);
}

static GVariant *encode_texts(const GPtrArray *texts)
{
    return g_variant_new_bytestring_array((const char *const *)texts->pdata, texts->len);
}

static GPtrArray *decode_texts(GVariant *value)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree const char **all = g_variant_get_bytestring_array(value, NULL);
    for (const char **text = all; *text && texts->len < DRT_MAX_CATALOGUE_COUNTERS; text++)
        g_ptr_array_add(texts, drt_decode_text(*text));
    return texts;
}

/* The near end cannot derive it, and so takes it for a measured one. */
static bool is_derived_by_source(const DrtCatalogue *catalogue, uint32_t index)
{
    size_t count;
    const DrtFormulaFile *shipped = drt_shipped_formulas(&count);
    while (count &&
           !g_str_equal(shipped[count - 1].name, drt_catalogue_get(catalogue, index)->source))
        count--;
    return count == 0 && !drt_catalogue_is_users(catalogue, index);
}

static GVariant *encode_catalogue(const DrtCatalogue *catalogue)
{
    GVariantBuilder counters, constants;
    g_variant_builder_init(&counters, G_VARIANT_TYPE("a" DRT_SHAPE_COUNTER));
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        const char *const texts[] = {counter->id,          counter->name,   counter->group,
                                     counter->description, counter->source, counter->unavailable};
        DrtCounterTraits traits = counter->traits;
        if (counter->formula)
            traits.aggregation = DRT_AGGREGATE_MEAN;
        if (!counter->formula || is_derived_by_source(catalogue, i))
            g_variant_builder_add(
                &counters, "(@aayx@ay)",
                g_variant_new_bytestring_array(texts, G_N_ELEMENTS(texts) - !counter->unavailable),
                counter->period_ns,
                g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, &traits, sizeof traits, 1));
    }

    g_variant_builder_init(&constants, G_VARIANT_TYPE("a" DRT_SHAPE_CONSTANT));
    const char *id;
    double value;
    DrtUnit unit;
    for (uint32_t i = 0; (id = drt_catalogue_get_constant(catalogue, i, &value, &unit)); i++)
        g_variant_builder_add(&constants, "(^aydu)", id, value, unit);
    return g_variant_new(DRT_SHAPE_CATALOGUE, &counters, &constants);
}

static void add_counter(DrtCatalogue *catalogue, GVariant *value)
{
    g_autoptr(GVariant) words = NULL;
    g_autoptr(GVariant) fixed = NULL;
    DrtCounter counter = {0};
    g_variant_get(value, "(@aayx@ay)", &words, &counter.period_ns, &fixed);
    g_autoptr(GPtrArray) texts = decode_texts(words);
    const char **places[] = {&counter.id,          &counter.name,   &counter.group,
                             &counter.description, &counter.source, &counter.unavailable};
    for (guint i = 0; i < MIN(texts->len, G_N_ELEMENTS(places)); i++)
        *places[i] = texts->pdata[i];
    if (!counter.id || g_variant_get_size(fixed) != sizeof counter.traits)
        return;

    DrtCounterTraits *traits = &counter.traits;
    g_variant_store(fixed, traits);
    if (traits->unit < DRT_UNITS && traits->type <= DRT_COUNTER_REAL &&
        traits->sampling <= DRT_SAMPLING_STREAMING && traits->aggregation < DRT_AGGREGATE_FORMULA &&
        counter.period_ns >= 0)
        drt_require_memory(drt_catalogue_add(catalogue, &counter));
}

static DrtCatalogue *decode_catalogue(GVariant *value, const DrtFormulaFiles *formulas)
{
    DrtCatalogue *catalogue = drt_catalogue_new();
    g_autoptr(GVariantIter) counters = NULL;
    g_autoptr(GVariantIter) constants = NULL;
    g_variant_get(value, DRT_SHAPE_CATALOGUE, &counters, &constants);
    for (GVariant *counter; (counter = g_variant_iter_next_value(counters));
         g_variant_unref(counter))
        add_counter(catalogue, counter);

    const char *id;
    double number;
    uint32_t unit;
    while (g_variant_iter_next(constants, "(^&aydu)", &id, &number, &unit)) {
        if (isfinite(number) && strlen(id) < DRT_MAX_ID_BYTES)
            drt_require_memory(drt_catalogue_add_constant(catalogue, id, number, unit));
    }
    drt_formula_files_apply(formulas, catalogue);
    return catalogue;
}

#define DEVICE_FORMAT "(^ay^ayu@may@" DRT_SHAPE_CATALOGUE "@aay)"
#define MAX_DEVICES 256

GVariant *drt_encode_survey(const DrtSurvey *survey)
{
    GVariantBuilder devices;
    g_variant_builder_init(&devices, G_VARIANT_TYPE("a" DRT_SHAPE_DEVICE));
    for (guint i = 0; i < survey->devices->len; i++) {
        const DrtSurveyDevice *device = survey->devices->pdata[i];
        g_variant_builder_add(&devices, DEVICE_FORMAT, device->name, device->driver,
                              device->gpu->vendor_id,
                              drt_encode_optional_text(device->gpu->render_node),
                              encode_catalogue(device->catalogue), encode_texts(device->notes));
    }
    return g_variant_new("(a" DRT_SHAPE_DEVICE "@" DRT_SHAPE_CATALOGUE "@aay)", &devices,
                         encode_catalogue(survey->catalogue), encode_texts(survey->notes));
}

static DrtSurveyDevice *decode_device(GVariant *value, const DrtFormulaFiles *formulas)
{
    g_autofree char *name = NULL;
    g_autofree char *driver = NULL;
    g_autoptr(GVariant) node = NULL;
    g_autoptr(GVariant) catalogue = NULL;
    g_autoptr(GVariant) notes = NULL;
    /* Enough of it to tell whether its clocks can be held. */
    DrtGpu *gpu = g_new0(DrtGpu, 1);
    g_variant_get(value, DEVICE_FORMAT, &name, &driver, &gpu->vendor_id, &node, &catalogue, &notes);
    gpu->render_node = drt_decode_optional_text(node);

    DrtSurveyDevice *device = g_new(DrtSurveyDevice, 1);
    *device = (DrtSurveyDevice){drt_decode_text(name), drt_decode_text(driver), gpu,
                                decode_catalogue(catalogue, formulas), decode_texts(notes)};
    return device;
}

DrtSurvey *drt_decode_survey(GVariant *value, const char *const *variables)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    DrtSurvey *survey = drt_survey_new_empty(variables, formulas);
    g_autoptr(GVariant) devices = g_variant_get_child_value(value, 0);
    for (size_t i = 0; i < MIN(g_variant_n_children(devices), MAX_DEVICES); i++) {
        g_autoptr(GVariant) device = g_variant_get_child_value(devices, i);
        g_ptr_array_add(survey->devices, decode_device(device, formulas));
    }
    g_autoptr(GVariant) catalogue = g_variant_get_child_value(value, 1);
    drt_catalogue_free(survey->catalogue);
    survey->catalogue = decode_catalogue(catalogue, formulas);
    g_autoptr(GVariant) notes = g_variant_get_child_value(value, 2);
    g_ptr_array_extend_and_steal(survey->notes, decode_texts(notes));
    return survey;
}

GVariant *drt_encode_plans(const GArray *plans)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(drt_link_shapes[DRT_LINK_PLANS]));
    for (guint i = 0; i < plans->len; i++) {
        const DrtPlan *plan = &g_array_index(plans, DrtPlan, i);
        g_variant_builder_add(&builder, "(u@aay)", plan->pass_count, encode_texts(plan->left_out));
    }
    return g_variant_builder_end(&builder);
}

GArray *drt_decode_plans(GVariant *value)
{
    GArray *plans = drt_plans_new(MIN(g_variant_n_children(value), MAX_DEVICES));
    for (guint i = 0; i < plans->len; i++) {
        DrtPlan *plan = &g_array_index(plans, DrtPlan, i);
        g_autoptr(GVariant) left_out = NULL;
        g_variant_get_child(value, i, "(u@aay)", &plan->pass_count, &left_out);
        g_ptr_array_extend_and_steal(plan->left_out, decode_texts(left_out));
    }
    return plans;
}
