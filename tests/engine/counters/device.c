#include "tests/engine/counters/device.h"

void device_add(DrtCatalogue *catalogue, const char *id, DrtUnit unit, DrtSampling sampling)
{
    g_autofree char *name = g_strconcat("The ", id, NULL);
    DrtCounter counter = {id, name, .traits = {.unit = unit, .sampling = sampling}};
    if (g_str_has_prefix(id, "t.unit") || g_str_equal(id, "t.raw"))
        counter.traits.flags = DRT_COUNTER_RAW;
    if (g_str_equal(id, "s.busy"))
        counter.traits.flags = DRT_COUNTER_DEFAULT;
    if (g_str_equal(id, "t.gone"))
        counter.unavailable = "It needs root.";
    g_assert_true(drt_catalogue_add(catalogue, &counter));
}

DrtCatalogue *device_new(const char *formulas)
{
    static const char *const counts[] = {"t.a",      "t.b",      "t.raw",   "t.gone",
                                         "t.unit.0", "t.unit.1", "t.unit.5"};
    DrtCatalogue *catalogue = drt_catalogue_new();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        device_add(catalogue, counts[i], DRT_UNIT_COUNT, DRT_SAMPLING_DISCRETE);
    device_add(catalogue, "t.bytes", DRT_UNIT_BYTES, DRT_SAMPLING_DISCRETE);
    device_add(catalogue, "t.cycles", DRT_UNIT_CYCLES, DRT_SAMPLING_DISCRETE);
    device_add(catalogue, "t.share", DRT_UNIT_PERCENT, DRT_SAMPLING_DISCRETE);
    device_add(catalogue, "s.busy", DRT_UNIT_PERCENT, DRT_SAMPLING_STREAMING);
    device_add(catalogue, "s.clock", DRT_UNIT_HERTZ, DRT_SAMPLING_STREAMING);
    g_assert_true(drt_catalogue_add_constant(catalogue, "device.units", 4, DRT_UNIT_COUNT));
    g_assert_true(
        drt_catalogue_add_formulas(catalogue, &(DrtFormulaFile){"mine.counters", formulas}));
    g_assert_true(drt_catalogue_compile(catalogue));
    return catalogue;
}

const DrtCounter *device_get(const DrtCatalogue *catalogue, const char *id)
{
    const DrtCounter *counter = drt_catalogue_get(catalogue, drt_catalogue_find_id(catalogue, id));
    g_assert_nonnull(counter);
    return counter;
}
