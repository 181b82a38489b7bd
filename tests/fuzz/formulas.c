/* Files of formulas, and after a NUL a request for counters. */
#include "engine/counters/choice.h"
#include "engine/counters/formula.h"
#include "tests/engine/counters/device.h"
#include "tests/fuzz/engine.h"

#include <math.h>

void fuzz_evaluate(const DrtCatalogue *catalogue)
{
    static const double row[] = {0, 3, -1e308, NAN, 1e19};
    const double *inputs[DRT_MAX_FORMULA_INPUTS];
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        inputs[i] = row;
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        double values[G_N_ELEMENTS(row)];
        if (drt_catalogue_get(catalogue, i)->formula)
            drt_catalogue_evaluate(
                catalogue, i, &(DrtFormulaColumns){inputs, row, row, G_N_ELEMENTS(row)}, values);
    }
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    g_autofree char *text = fuzz_dup_text(bytes, size_bytes);
    const size_t used_bytes = MIN(strlen(text) + 1, size_bytes);
    g_autofree char *request = fuzz_dup_text(bytes + used_bytes, size_bytes - used_bytes);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(DrtCatalogue) catalogue = device_new(valid);
    fuzz_evaluate(catalogue);

    DrtChoice choice;
    g_assert_true(drt_choice_init(&choice, catalogue, request));
    drt_choice_finish(&choice);
    free(drt_choice_expand_blindly(catalogue, request));

    uint32_t count;
    const DrtFormulaProblem *problems = drt_catalogue_get_problems(catalogue, &count);
    for (uint32_t i = 0; i < count; i++)
        g_assert_true(g_utf8_validate(problems[i].message, -1, NULL));
    return count == 0;
}

static void prepare(GPtrArray *seeds)
{
    static const char ratios[] =
        "# Mine\n[a]\nname = A\ngroup = G\ndescription = Two\n  lines\nunit = percent\n"
        "formula = 100 % * (t.a - 1.5e2) / max(t.b, 1)\n"
        "[b]\nunit = ratio\nformula = sum(t.unit.*) / device.units / -t.a\n"
        "[set mine]\nname = Mine\ncounters = a, t.*\n  b\n"
        "\0Mine, t.a+t.b, default, s.*, A";
    static const char rates[] = "[c]\nformula = (t.bytes + 2 KiB) / (elapsed + 2 ms)\n"
                                "[d]\nformula = min(t.a, t.b) / pixels\n"
                                "[e]\nsampling = streaming\nformula = s.busy * s.clock\n\0c+d,e";
    fuzz_add_seed(seeds, ratios, sizeof ratios - 1);
    fuzz_add_seed(seeds, rates, sizeof rates - 1);
}

const FuzzTarget fuzz_formulas = {"formulas", prepare, run, 2000};
