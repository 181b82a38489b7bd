/* Files of metric sets: reading them, their equations as formulas, and installing them. */
#include "backends/intel/oa-counters.h"
#include "engine/counters/formula.h"
#include "engine/record/common-counters.h"
#include "tests/backends/sources/intel/made-up.h"
#include "tests/backends/sources/machine.h"

#include "backends/intel/sources.h"
#include "engine/session/formula-files.h"

#define SET                                                                                        \
    "<metrics><set name='S' chipset='TGLGT2' symbol_name='S' underscore_name='s' "                 \
    "hw_config_guid='" BASIC_GUID "'>"
#define COUNTER(key, rest)                                                                         \
    "<counter name='N' symbol_name='" key "' underscore_name='" key "' " rest "/>"

static DrtOaMetrics *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    DrtOaMetrics *metrics = drt_oa_metrics_parse(text, strlen(text), &error);
    g_assert_no_error(error);
    return metrics;
}

static void add_to(DrtCatalogue *catalogue, const DrtOaCounters *counters)
{
    for (guint i = 0; i < counters->rows->len; i++) {
        const DrtCounter counter = drt_source_describe(
            &drt_intel_oa_source, &g_array_index(counters->rows, DrtOaRow, i).counter);
        drt_catalogue_add(catalogue, &counter);
    }
    drt_catalogue_add_formulas(catalogue, &counters->formulas);
}

static void compile(DrtCatalogue *catalogue)
{
    g_assert_true(drt_catalogue_compile(catalogue));
    uint32_t count;
    const DrtFormulaProblem *problems = drt_catalogue_get_problems(catalogue, &count);
    g_assert_cmpstr(count ? problems->message : NULL, ==, NULL);
}

static DrtOaDevice make_device(const char *chipset)
{
    return (DrtOaDevice){drt_oa_chip_find_chipset(chipset), 3, 1000, 0x2f, 80, 0xff, 1};
}

/* Every input is 10, but A0 is 0. NaN if it is unavailable, and -1 if it is not there. */
static double evaluate(const char *attributes, const char *id)
{
    g_autofree char *text = g_strdup_printf(
        SET COUNTER("x", "%s") COUNTER(
            "half",
            "data_type='float' availability='0' equation='A 1 READ 4 FDIV'") "</set></metrics>",
        attributes);
    g_autoptr(DrtOaMetrics) metrics = parse(text);
    const DrtOaDevice device = make_device("tglgt2");
    g_autoptr(DrtOaCounters) counters =
        drt_oa_counters_new(drt_oa_metrics_get(metrics, 0), &device);
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    add_to(catalogue, counters);
    compile(catalogue);
    const uint32_t index = drt_catalogue_find_id(catalogue, id);
    if (index == DRT_NO_COUNTER)
        return -1;
    g_assert_cmpint(!drt_catalogue_get(catalogue, index)->unavailable, ==, !counters->unknown->len);
    uint32_t count;
    const uint32_t *inputs = drt_catalogue_get_inputs(catalogue, index, &count);
    static const double values[] = {10, 0};
    const double *columns[DRT_OA_MAX_INPUTS];
    for (uint32_t i = 0; i < count; i++)
        columns[i] = &values[g_str_has_suffix(drt_catalogue_get(catalogue, inputs[i])->id, ".a0")];
    double value;
    drt_catalogue_evaluate(catalogue, index, &(DrtFormulaColumns){columns, .row_count = 1}, &value);
    return value;
}

static void test_equations(void)
{
    const Expected cases[] = {
        {"A 1 READ 4 FDIV", 2.5},
        {"A 1 READ 4 UDIV", 2},
        {"$half 3 UMUL", 7},
        {"A 1 READ $half UDIV", 5},
        {"A 1 READ A 0 READ FDIV 1 FADD", 1},
        {"A 1 READ 0 UDIV", 0},
        {"100 A 1 READ 3 FSUB FSUB", 93},
        {"100  A 1 READ 2 UMUL FDIV", 5},
        {"2 B 7 READ C 0 READ UADD UMUL", 40},
        {"3 A 1 READ USUB", 0},
        {"A 1 READ 3 USUB $half FMAX 6 UMIN", 6},
        {"A 1 READ 0x0E AND 2 &lt;&lt; 1 &gt;&gt;", 20},
        {"A 1 READ 10 UGT A 1 READ 10 UGTE 2 UMUL UADD A 1 READ 11 ULT 4 UMUL UADD", 6},
        {"$EuCoresTotalCount $EuThreadsCount UMUL $SkuRevisionId UADD", 563},
        {"A 36 READ", NAN},
        {"PERFCNT 0 READ", NAN},
        {"$NoSuchThing", NAN},
        {"$x 1 UADD", NAN},
        {"1 UADD", NAN},
        {"1 2", NAN},
        {"1 2 POW", NAN},
        {"1&#10;[y]", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("data_type='float' equation='%s'", cases[i].id);
        assert_close(cases[i].id, evaluate(text, "intel.oa.s.x"), cases[i].value);
    }
}

static void test_units(void)
{
    const struct {
        const char *attributes;
        const char *id;
        double value;
    } cases[] = {
        {"data_type='uint64' equation='$half'", "x", 2},
        {"data_type='uint64' units='bytes' equation='A 1 READ 64 UMUL'", "x.per_second", 64000},
        {"data_type='uint64' units='us' equation='A 1 READ'", "x", 10000},
        {"data_type='uint64' units='us' equation='A 1 READ'", "x.share", 0.1},
        {"data_type='float' units='gbps' equation='A 1 READ A 2 READ FDIV'", "x", 1e9},
        {"data_type='float' units='percent' equation='A 1 READ 100 UMUL 40 FDIV'", "x", 25},
        {"data_type='uint64' units='cycles' equation='A 1 READ A 2 READ UDIV'", "x.per_second", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *id = g_strconcat("intel.oa.s.", cases[i].id, NULL);
        assert_close(cases[i].attributes, evaluate(cases[i].attributes, id), cases[i].value);
    }
}

static void test_availability(void)
{
    const Expected cases[] = {
        {"$DualSubsliceMask 32 AND", 1},
        {"$DualSubsliceMask 0x10 AND", -1},
        {"true $QueryMode &amp;&amp;", -1},
        {"$SliceMask 1 AND $SkuRevisionId 0x02 UGTE &amp;&amp;", 1},
        {"$DualSubsliceMask 1 2 2 UMUL &lt;&lt; AND", -1},
        {"$Unheard", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("data_type='float' equation='1' availability='%s'", cases[i].id);
        assert_close(cases[i].id, evaluate(text, "intel.oa.s.x"), cases[i].value);
    }
}

/* Each counter uses the next twice. */
static void test_growth(void)
{
    g_autoptr(GString) text = g_string_new(SET);
    for (int i = 0; i < DRT_OA_MAX_SET_COUNTERS; i++)
        g_string_append_printf(
            text, COUNTER("c%1$d", "data_type='float' equation='$c%2$d $c%2$d FDIV'"), i, i + 1);
    g_autoptr(DrtOaMetrics) metrics = parse(g_string_append(text, "</set></metrics>")->str);
    const DrtOaDevice device = make_device("tglgt2");
    g_autoptr(DrtOaCounters) counters =
        drt_oa_counters_new(drt_oa_metrics_get(metrics, 0), &device);
    g_assert_cmpuint(counters->unknown->len, ==, DRT_OA_MAX_SET_COUNTERS);
    g_assert_cmpuint(strlen(counters->formulas.text), <, DRT_MAX_FORMULA_FILE_BYTES);
}

static void test_faults(void)
{
    const char *const cases[][2] = {
        {"", "holds no metric sets"},
        {"<!DOCTYPE html><html><body>", "not the web page"},
        {"<metrics/>", "holds no metric sets"},
        {SET, "cut short"},
        {SET "<counter name='N'/>", "“symbol_name” is missing"},
        {"<metrics><counter/>", "<counter> is outside a <set>"},
        {SET "<register_config type='X'/>", "none of NOA"},
        {SET "<register_config type='OA'><register address='0x100000000' value='0x0'/>",
         "“address”"},
        {"<metrics><set name='S' chipset='C' symbol_name='S' underscore_name='s' "
         "hw_config_guid='../..'/>",
         "no UUID"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(drt_oa_metrics_parse(cases[i][0], strlen(cases[i][0]), &error));
        drt_test_assert_contains(error->message, cases[i][1]);
    }
}

static DrtTestRun *install(const char *bytes, gssize size_bytes)
{
    g_autofree char *path = drt_test_dup_temp_path("download (1).txt");
    g_assert_true(g_file_set_contents(path, bytes, size_bytes, NULL));
    return drt_test_run_drawtime(DRT_STRV("doctor", "--install", path), NULL);
}

static void test_install(void)
{
    g_autofree char *text = dup_metrics(&tiger_lake);
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", text, NULL);
    gsize wide_bytes;
    g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &wide_bytes, NULL);
    g_autoptr(DrtTestRun) first = install(wide, (gssize)wide_bytes);
    drt_test_assert_status(first, 0);
    g_autoptr(DrtTestRun) second = install(marked, -1);
    drt_test_assert_contains(second->err, "2 metric sets for Intel Tiger Lake GT2");

    g_autoptr(DrtTestRun) cut = install(text, 500);
    drt_test_assert_status(cut, 2);
    drt_test_assert_contains(cut->err, "download (1).txt: it is damaged or cut short");
    g_autofree char *unheard = dup_metrics(&(Gpu){"future"});
    g_autoptr(DrtTestRun) unknown = install(unheard, -1);
    drt_test_assert_contains(unknown->err, "for future, which Drawtime does not know");

    g_autofree char *path =
        g_build_filename(g_get_user_data_dir(), "drawtime/intel/oa-tglgt2.xml", NULL);
    g_autofree char *kept = NULL;
    g_assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    g_assert_cmpstr(kept, ==, marked);
}

/* All of a published file compiles. */
static void check_published(const char *path, guint least_in_preset)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(DrtOaMetrics) metrics = parse(text);
    DrtOaDevice device = make_device(drt_oa_metrics_get(metrics, 0)->chipset);
    device.cores = UINT32_MAX;
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    guint expected = 0;
    for (guint i = 0; i < metrics->sets->len; i++) {
        g_autoptr(DrtOaCounters) set = drt_oa_counters_new(drt_oa_metrics_get(metrics, i), &device);
        if (set) {
            add_to(catalogue, set);
            expected += set->rows->len + set->formula_count;
        }
    }
    compile(catalogue);
    g_assert_cmpuint(drt_catalogue_get_count(catalogue), ==, expected);
    for (uint32_t i = 0; i < expected; i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        if (counter->unavailable)
            g_error("%s: %s: %s", path, counter->id, counter->unavailable);
    }
    drt_catalogue_add_shipped(catalogue);
    compile(catalogue);
    g_auto(DrtChoice) choice = {0};
    drt_choice_init(&choice, catalogue, "3D");
    g_test_message("%s: %u counters, %u in the preset", path, expected, choice.chosen_count);
    g_assert_cmpuint(choice.chosen_count, >=, least_in_preset);
}

static void test_published(void)
{
    const struct {
        const char *name;
        guint in_preset;
    } files[] = {
        {"oa-xml/igt-1.27.1/oa-hsw.xml", 21},    {"oa-xml/igt-1.27.1/oa-tglgt2.xml", 16},
        {"oa-xml/igt-1.27.1/oa-mtlgt2.xml", 15}, {"oa-xml/igt-xe/oa-lnl.xml", 13},
        {"oa-xml/igt-xe/oa-bmg.xml", 13},        {"oa-xml/mesa-25.0.7/oa-acmgt1.xml", 11},
        {"oa-xml/mesa-25.0.7/oa-lnl.xml", 13},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = dup_fixture_path(files[i].name);
        if (!path)
            return;
        check_published(path, files[i].in_preset);
    }
}

int main(int argc, char **argv)
{
    use_own_data_folder();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/oa-sets/equations", test_equations);
    g_test_add_func("/oa-sets/units", test_units);
    g_test_add_func("/oa-sets/availability", test_availability);
    g_test_add_func("/oa-sets/growth", test_growth);
    g_test_add_func("/oa-sets/faults", test_faults);
    g_test_add_func("/oa-sets/install", test_install);
    g_test_add_func("/oa-sets/published", test_published);
    return g_test_run();
}
