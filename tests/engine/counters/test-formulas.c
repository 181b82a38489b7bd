/* The formula language: values, units, faults with their places, files and limits. */
#include "engine/counters/formula.h"
#include "engine/counters/naming.h"
#include "tests/engine/counters/device.h"

#include <math.h>

#define ROWS 37 /* over two batches, and a part of one */

static const struct {
    const char *id;
    double value;
} readings[] = {
    {"t.a", 12},        {"t.b", 3},      {"t.raw", NAN},   {"t.bytes", 5000},
    {"t.cycles", 4000}, {"t.share", 25}, {"t.unit.0", 1},  {"t.unit.1", 2},
    {"t.unit.5", 6},    {"s.busy", 40},  {"s.clock", 2e9},
};

static void fill(double *column, double value)
{
    for (size_t row = 0; row < ROWS; row++)
        column[row] = value;
}

/* With 2,000 ns elapsed and 48 pixels. */
static double evaluate(const DrtCatalogue *catalogue, const char *id)
{
    uint32_t index = drt_catalogue_find_id(catalogue, id);
    uint32_t count;
    const uint32_t *needed = drt_catalogue_get_inputs(catalogue, index, &count);
    double columns[G_N_ELEMENTS(readings) + 3][ROWS];
    const double *inputs[G_N_ELEMENTS(readings)];
    for (uint32_t i = 0; i < count; i++) {
        size_t reading = 0;
        while (!g_str_equal(readings[reading].id, drt_catalogue_get(catalogue, needed[i])->id))
            g_assert_cmpuint(++reading, <, G_N_ELEMENTS(readings));
        fill(columns[i + 3], readings[reading].value);
        inputs[i] = columns[i + 3];
    }
    fill(columns[0], 2000);
    fill(columns[1], 48);
    drt_catalogue_evaluate(catalogue, index,
                           &(DrtFormulaColumns){inputs, columns[0], columns[1], ROWS}, columns[2]);
    g_assert_cmpmem(&columns[2][0], sizeof(double), &columns[2][ROWS - 1], sizeof(double));
    return columns[2][0];
}

static char *describe_problems(const DrtCatalogue *catalogue)
{
    uint32_t count;
    const DrtFormulaProblem *problems = drt_catalogue_get_problems(catalogue, &count);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(text, "%u:%u: %s\n", problems[i].line, problems[i].column,
                               problems[i].message);
    return g_string_free(text, FALSE);
}

static void assert_sound(const DrtCatalogue *catalogue)
{
    g_autofree char *problems = describe_problems(catalogue);
    g_assert_cmpstr(problems, ==, "");
}

static void test_values(void)
{
    static const struct {
        const char *formula;
        double value;
        const char *unit;
    } cases[] = {
        {"1 + 2 * 3 - 4", 3, "count"},
        {"t.a - t.b - 1", 8, "count"},
        {"t.a / t.b / 2", 2, "ratio"},
        {"-t.b * -(t.a + 1)", 39, "count"},
        {"1.5e2 + .25 + 2E-1 * 5", 151.25, "ratio"},
        {"min(t.a, t.b, 7) + max(t.a, 20) + abs(t.b - t.a)", 32, "count"},
        {"floor(t.a / 5) + floor(-t.a / 5) + floor(t.b)", 2, "count"},
        {"floor(t.share / 2)", 12, "percent"},
        {"bitand(t.a, 6) + shift(t.b, 40) + shift(t.a + 1, -2)", 7 + 0x3p40, "count"},
        {"bitand(-1, 1) + shift(1, 64)", NAN, "count"},
        {"sum(t.unit.*) * device.units", 36, "count"},
        {"mean(t.unit.*) + max(t.unit.*, 0) + t.unit.1", 11, "ratio"},
        {"if(t.a > 10 and not t.b >= 4, 1, 2)", 1, "count"},
        {"if(t.a <= 11 or t.b != 3 or t.b == 4 or t.a < 12, 1, 2)", 2, "count"},
        {"t.a / pixels", 0.25, "ratio"},
        {"T.A / Pixels\nunit = Percent", 25, "percent"},
        {"t.bytes / elapsed", 2.5e9, "bytes_per_second"},
        {"t.cycles / elapsed", 2e9, "hertz"},
        {"t.a / elapsed", 6e6, "per_second"},
        {"elapsed / t.b / 2\ntype = integer", 333, "nanoseconds"},
        {"elapsed + 0.5 ms", 502000, "nanoseconds"},
        {"t.bytes / 1 KiB * 1024", 5000, "ratio"},
        {"t.share * t.bytes", 1250, "bytes"},
        {"100 - t.share", 75, "percent"},
        {"t.share + t.b / t.a", 50, "percent"},
        {"t.b / t.a - 5 %", 20, "percent"},
        {"if(t.bytes / elapsed > 2e9, t.share, t.b / t.a * 2)", 25, "percent"},
        {"if(t.bytes / elapsed > 3 GB / 1 s, t.share, t.b / t.a * 2)", 50, "percent"},
        {"t.a / number(t.cycles)", 0.003, "ratio"},
        {"number(t.bytes / elapsed)", 2.5e9, "ratio"},
        {"s.busy * s.clock", 8e8, "hertz"},
        {"half * 2 + half\n[half]\nformula = t.b / t.a * 2\nunit = percent", 150, "percent"},
        {"s.clock / peak\n[peak]\nformula = 4e9\nunit = hertz", 0.5, "ratio"},
        {"t.a / (t.b - 3)", NAN, "ratio"},
        {"1 / (t.a / 0)", NAN, "ratio"},
        {"max(t.raw, 1)", NAN, "count"},
        {"if(t.raw > 0, 1, 2)", NAN, "count"},
        {"if(t.b > 3, t.a / 0, 7)", 7, "ratio"},
        {"if(t.b == 3 or t.raw > 0, 1, 2)", 1, "count"},
        {"1e300 * 1e300", NAN, "count"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].formula);
        g_autofree char *text = g_strconcat("[x]\nformula = ", cases[i].formula, NULL);
        g_autoptr(DrtCatalogue) catalogue = device_new(text);
        assert_sound(catalogue);
        g_assert_null(device_get(catalogue, "x")->unavailable);
        g_assert_cmpstr(drt_unit_name(device_get(catalogue, "x")->traits.unit), ==, cases[i].unit);
        if (isnan(cases[i].value))
            g_assert_true(isnan(evaluate(catalogue, "x")));
        else
            g_assert_cmpfloat(evaluate(catalogue, "x"), ==, cases[i].value);
    }
}

static void test_faults(void)
{
    static const struct {
        const char *text; /* of the section */
        const char *problem;
    } cases[] = {
        {"formula = t.a +", "2:16: Expected a number"},
        {"formula = (t.a\n  + 1", "3:6: Expected \")\""},
        {"formula = t.a t.b", "2:15: Expected an operator"},
        {"formula = t.a × 2", "2:15: This character"},
        {"formula = max(t.a, 1,5)", "2:20: A number has no comma"},
        {"formula = 1e999", "2:11: This number"},
        {"formula = root(t.a)", "2:11: The functions are"},
        {"formula = t.unit.* + 1", "2:11: Instances"},
        {"formula =", "2:10: Expected a number"},
        {"name = X", "1:1: This counter needs"},
        {"formula = t.a\n+ t.b", "3:1: Expected \"key = value\""},
        {"formula = t.a\nunits = bytes", "3:1: A counter's keys"},
        {"formula = t.a\nformula = t.b", "3:1: This key was already"},
        {"formula = t.a\nunit = metres", "3:8: \"unit\" must be one of"},
        {"formula = t.a # é\n\n  # é\n  + t.c", "5:5: There is no"},
        {"formula = sum(t.none.*)", "2:15: There is no"},
        {"formula = 1 + x", "2:15: x is defined by itself"},
        {"formula = y\n[y]\nformula = z\n[z]\nformula = 2 * x", "6:15: z uses x"},
        {"formula = t.bytes + elapsed", "2:19: The units differ: bytes"},
        {"formula = t.bytes\nunit = watts", "2:11: The formula gives bytes"},
        {"formula = t.bytes * t.bytes", "2:11: No unit fits"},
        {"formula = 100 * t.b / t.a\nunit = percent", "2:11: The unit percent"},
        {"formula = t.a > 1", "2:11: This needs a number"},
        {"formula = if(t.a, 1, 2)", "2:14: This needs a condition"},
        {"formula = t.a * s.busy", "2:17: s.busy is streaming"},
        {"formula = s.busy / pixels", "2:20: pixels is discrete"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("[x]\n", cases[i].text, "\n[fine]\nformula = t.a", NULL);
        g_autoptr(DrtCatalogue) catalogue = device_new(text);
        g_autofree char *described = describe_problems(catalogue);
        g_autofree char *start = g_strndup(described, strlen(cases[i].problem));
        g_assert_cmpstr(start, ==, cases[i].problem);
        uint32_t count;
        const DrtFormulaProblem *problem = drt_catalogue_get_problems(catalogue, &count);
        g_assert_cmpuint(count, ==, 1);
        g_assert_cmpstr(problem->file, ==, "mine.counters");
        g_assert_nonnull(device_get(catalogue, "x")->unavailable);
        g_assert_true(isnan(evaluate(catalogue, "x")));
        g_assert_cmpfloat(evaluate(catalogue, "fine"), ==, 12);
    }
}

static void test_saved_forms(void)
{
    static const char *const files[] = {
        "[x]\nname = Two words\nformula = t.a + t.b\n",
        "\xef\xbb\xbf[x]\r\nname = Two words\r\nformula = t.a\r\n  + t.b\r\n\r\n",
        "[x]\rname=Two words\rformula=t.a+t.b",
        "; note\n  [ X ] # note\n\tName\t=\tTwo\n\t\twords  \n\tFORMULA = t.a + # note\n;\n  t.b",
        "[x]\nname = \"Two words\"\nformula\xc2\xa0=\xc2\xa0t.a\xc2\xa0+ t.b\n# note\n",
        "[x]\nformula = 1\n[x]\nformula =\n  t.a + t.b\nname =\n  Two words\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(DrtCatalogue) catalogue = device_new(files[i]);
        assert_sound(catalogue);
        g_assert_cmpstr(device_get(catalogue, "x")->name, ==, "Two words");
        g_assert_cmpfloat(evaluate(catalogue, "x"), ==, 15);
    }
}

static void assert_past_limit(const GString *text)
{
    g_autoptr(DrtCatalogue) catalogue = device_new(text->str);
    uint32_t count;
    const DrtFormulaProblem *problem = drt_catalogue_get_problems(catalogue, &count);
    g_assert_cmpuint(count, >, 0);
    g_assert_true(g_regex_match_simple(" (over|too|larger|no room) ", problem->message, 0, 0));
}

static void test_limits(void)
{
    g_autoptr(GString) text = g_string_new("[x]\nformula = ");
    for (int i = 0; i < 100000; i++)
        g_string_append(text, "-(");
    assert_past_limit(text);

    g_string_assign(text, "[d0]\nformula = t.a\n");
    for (int i = 1; i < 64; i++)
        g_string_append_printf(text, "[d%d]\nformula = d%d + d%d\n", i, i - 1, i - 1);
    assert_past_limit(text);

    g_string_assign(text, "[d0]\nformula = t.a\n");
    for (int i = 1; i < 100; i++)
        g_string_append_printf(text, "[d%d]\nformula = 1 + d%d\n", i, i - 1);
    assert_past_limit(text);

    while (text->len <= DRT_MAX_FORMULA_FILE_BYTES)
        g_string_append(text, "# filler\n");
    assert_past_limit(text);

    g_string_truncate(text, 0);
    for (int i = 0; i < 16000; i++)
        g_string_append_printf(text, "[d%d]\nformula = d%d\n", i, i + 1);
    g_autoptr(DrtCatalogue) chain =
        device_new(g_string_append(text, "[d16000]\nformula = t.b")->str);
    g_assert_cmpfloat(evaluate(chain, "d0"), ==, 3);
}

/* Whatever is typed, it is either evaluated or reported. */
static void test_random_text(void)
{
    static const char *const pieces[] = {
        "t.a",
        "t.bytes",
        "elapsed",
        "x",
        "y",
        "2",
        "5 %",
        " ms",
        " + ",
        "-",
        "*",
        "/",
        "(",
        ")",
        ", ",
        "if(",
        "<",
        " or ",
        "not ",
        "sum(",
        "t.unit.*",
        "\n ",
        "\n[y]\nformula = ",
        "#",
        "\"",
        "é",
        "[",
        "=",
        "\nunit = percent",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    uint32_t sound = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new("[x]\nformula = ");
        for (int i = g_rand_int_range(random, 1, 8); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(DrtCatalogue) catalogue = device_new(text->str);
        uint32_t problems;
        drt_catalogue_get_problems(catalogue, &problems);
        g_assert_true(problems || !device_get(catalogue, "x")->unavailable);
        g_assert_false(isinf(evaluate(catalogue, "x")));
        sound += !problems;
    }
    g_assert_cmpuint(sound, >, 200);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/formulas/values", test_values);
    g_test_add_func("/formulas/faults", test_faults);
    g_test_add_func("/formulas/saved-forms", test_saved_forms);
    g_test_add_func("/formulas/limits", test_limits);
    g_test_add_func("/formulas/random-text", test_random_text);
    return g_test_run();
}
