/* The user's formula files and saved sets. */
#include "engine/session/formula-files.h"
#include "tests/support/support.h"

#include <sys/stat.h>

static DrtCatalogue *load(uint32_t error_count)
{
    g_autoptr(DrtFormulaFiles) files = drt_formula_files_load();
    g_assert_cmpuint(g_strv_length((char **)files->errors), ==, error_count);
    DrtCatalogue *catalogue = drt_catalogue_new();
    drt_formula_files_apply(files, catalogue);
    return catalogue;
}

static const DrtCounterSet *find_set(const DrtCatalogue *catalogue, const char *name)
{
    uint32_t count;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &count);
    for (uint32_t i = count; i-- > 0;) {
        if (g_str_equal(sets[i].name, name))
            return &sets[i];
    }
    return NULL;
}

static void test_files(void)
{
    g_assert_true(drt_formula_file_save("b.counters", "[overdraw]\nname = B\nformula = 1", NULL));
    g_assert_true(drt_formula_file_save("a\033.counters", "[overdraw]\nformula = 1\n?", NULL));
    g_assert_false(drt_formula_file_save("../c.counters", "", NULL));
    g_autofree char *folder = drt_formula_files_dup_folder();
    g_autofree char *wide = g_build_filename(folder, "wide.counters", NULL);
    g_autofree char *pipe = g_build_filename(folder, "pipe.counters", NULL);
    g_assert_true(g_file_set_contents(wide, "\xff\xfe[\0x\0]\0", 8, NULL));
    g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);

    g_autoptr(DrtCatalogue) catalogue = load(2);
    g_assert_cmpstr(
        drt_catalogue_get(catalogue, drt_catalogue_find_id(catalogue, "overdraw"))->name, ==, "B");
    uint32_t count;
    g_autofree char *problem =
        drt_formula_problem_describe(drt_catalogue_get_problems(catalogue, &count));
    drt_test_assert_contains(problem, "a?.counters:3:1: Expected");
}

static void test_sets(void)
{
    const char *const names[] = {"My set", "my-set #2 [x]", "影", "光", "3D"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_true(drt_counter_set_save(names[i], DRT_STRV("overdraw", "gpu.busy"), NULL));
    g_assert_false(drt_counter_set_save(" ", DRT_STRV("overdraw"), NULL));
    g_assert_false(drt_counter_set_save("X", DRT_STRV("a\n[b]"), NULL));

    g_autoptr(DrtCatalogue) catalogue = load(0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_cmpstr(find_set(catalogue, names[i])->counters, ==, "overdraw,gpu.busy");
        g_assert_true(drt_counter_set_delete(find_set(catalogue, names[i]), NULL));
    }
    g_assert_false(drt_counter_set_delete(find_set(catalogue, "Geometry"), NULL));

    g_assert_true(drt_formula_file_save("set-x.counters", "[set x]\ncounters = y\n[y]", NULL));
    g_autoptr(DrtCatalogue) later = load(0);
    g_assert_null(find_set(later, names[0]));
    g_assert_false(drt_counter_set_delete(find_set(later, "x"), NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *config = drt_test_make_folder();
    g_setenv("XDG_CONFIG_HOME", config, TRUE);
    g_test_add_func("/formula-files/sets", test_sets);
    g_test_add_func("/formula-files/files", test_files); /* last: it leaves unreadable files */
    return g_test_run();
}
