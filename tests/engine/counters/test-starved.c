/* Every allocation fails in turn, and each failure is reported and survived. */
#include "engine/counters/choice.h"
#include "engine/counters/formula.h"
#include "engine/counters/schedule.h"

#include <glib.h>

static long allocations_left = -1;

#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return allocations_left-- == 0 ? NULL : __real_##name arguments;                           \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(char *, strdup, (const char *text), (text))

static bool fits_two(const uint32_t *counters, uint32_t count, void *data)
{
    return count <= 2;
}

/* Goes on after a failure, as an agent would. */
static bool use(DrtCatalogue *catalogue)
{
    bool fed = drt_catalogue_add_shipped(catalogue);
    fed &= drt_catalogue_add(catalogue, &(DrtCounter){"pipeline.input_vertices"});
    fed &= drt_catalogue_add(catalogue, &(DrtCounter){"pipeline.vertex_invocations"});
    fed &= drt_catalogue_add(catalogue, &(DrtCounter){"pipeline.input_primitives"});
    fed &= drt_catalogue_add_constant(catalogue, "device.units", 1, DRT_UNIT_COUNT);
    fed &= drt_catalogue_compile(catalogue);
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const double *none[DRT_MAX_FORMULA_INPUTS] = {NULL};
        double value;
        drt_catalogue_evaluate(catalogue, i, &(DrtFormulaColumns){none, .row_count = 1}, &value);
    }
    char *text = drt_choice_expand_blindly(catalogue, "statistics");
    fed &= text != NULL;
    free(text);

    DrtChoice choice;
    fed &= drt_choice_init(&choice, catalogue, "geometry,what");
    uint32_t passes[3];
    DrtSchedule schedule = {0};
    fed &= drt_schedule(&(DrtScheduleRequest){choice.measured, choice.measured_count, choice.groups,
                                              choice.groups_length, fits_two},
                        passes, &schedule);
    g_assert_true(!fed || (schedule.pass_count == 2 && schedule.split_groups == 0));
    drt_choice_finish(&choice);
    return fed;
}

static void test_starved(void)
{
    long allowed = 0;
    for (bool fed = false; !fed; allowed++) {
        allocations_left = allowed;
        DrtCatalogue *catalogue = drt_catalogue_new();
        fed = catalogue && use(catalogue);
        g_assert_cmpint(fed, ==, allocations_left >= 0);
        drt_catalogue_free(catalogue);
    }
    g_assert_cmpint(allowed, >, 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/starved/every-allocation", test_starved);
    return g_test_run();
}
