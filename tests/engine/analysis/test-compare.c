/* Comparisons of sessions: matching, what is left out, what stands out, and the words for it. */
#include "engine/analysis/compare/outline.h"
#include "engine/formats/comparison.h"
#include "tests/engine/analysis/runs.h"
#include "tests/support/support.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define PLANTED 5

/* The first half is the baseline. */
static DrtComparison *compare_paths(char *const *paths, uint32_t count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) sessions =
        g_ptr_array_new_with_free_func((GDestroyNotify)drt_session_free);
    g_autofree DrtRunChoice *choices = g_new(DrtRunChoice, count);
    for (uint32_t i = 0; i < count; i++) {
        choices[i] = (DrtRunChoice){drt_session_open(paths[i], &error), paths[i], i >= count / 2,
                                    .count = UINT32_MAX};
        g_assert_no_error(error);
        g_ptr_array_add(sessions, choices[i].session);
    }
    DrtComparison *comparison = drt_comparison_new(choices, count, NULL, NULL, NULL, NULL, &error);
    g_assert_no_error(error);
    return comparison;
}

static DrtComparison *compare(RunRecipe baseline, RunRecipe candidate)
{
    g_autofree char *first = write_run(&baseline);
    g_autofree char *second = write_run(&candidate);
    return compare_paths((char *[]){first, second}, 2);
}

static const DrtChange *find(const DrtComparison *comparison, const char *name)
{
    for (uint32_t i = 0; i < comparison->change_count; i++) {
        if (g_str_equal(comparison->changes[i]->name, name))
            return comparison->changes[i];
    }
    g_error("No row is called %s", name);
}

static void assert_values(const DrtComparison *comparison, const char *name, double baseline,
                          double candidate)
{
    g_assert_cmpfloat_with_epsilon(find(comparison, name)->values[DRT_BASELINE], baseline, 1);
    g_assert_cmpfloat_with_epsilon(find(comparison, name)->values[DRT_CANDIDATE], candidate, 1);
}

static void test_seeded(void)
{
    const uint32_t runs = g_test_thorough() ? 40 : 12;
    g_autoptr(GPtrArray) same = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < runs; i++)
        g_ptr_array_add(same, write_run(&(RunRecipe){i + 1, .is_auto = true}));
    char **paths = (char **)same->pdata;
    g_autofree char *slow = write_run(&(RunRecipe){99, .slowed[PLANTED] = 0.05, .is_auto = true});

    uint32_t pairs = 0;
    uint32_t alarms = 0;
    for (uint32_t i = 0; i < runs; i++) {
        for (uint32_t j = 0; j < i; j++, pairs++) {
            g_autoptr(DrtComparison) comparison = compare_paths((char *[]){paths[i], paths[j]}, 2);
            alarms += comparison->significant_count > 0;
        }
        g_autoptr(DrtComparison) planted = compare_paths((char *[]){paths[i], slow}, 2);
        g_assert_cmpstr(planted->changes[0]->name, ==, "Pass F");
        g_assert_true(planted->changes[0]->is_significant);
    }
    g_test_message("%u false alarms in %u", alarms, pairs);
    g_assert_cmpuint(alarms * 20, <=, pairs);

    g_autoptr(DrtComparison) single = compare_paths(paths, 2);
    g_autoptr(DrtComparison) repeated = compare_paths(paths, 12);
    g_assert_cmpuint(repeated->significant_count, ==, 0);
    g_assert_cmpfloat(find(repeated, "Frame time")->margin, <,
                      find(single, "Frame time")->margin / 2);
}

static void test_matching(void)
{
    g_autoptr(DrtComparison) comparison = compare(
        (RunRecipe){.slowed[1] = -1}, (RunRecipe){.slowed = {[2] = -1, [3] = 1}, .edited = 1 << 3});
    g_assert_cmpuint(comparison->change_count, ==, DRT_FIGURES + 2 * RUN_PASSES);
    g_assert_cmpint(find(comparison, "Pass B")->match, ==, DRT_MATCH_APPEARED);
    g_assert_true(isnan(find(comparison, "Pass B")->values[DRT_BASELINE]));
    g_assert_cmpint(find(comparison, "Shader C")->match, ==, DRT_MATCH_VANISHED);
    g_assert_cmpfloat_with_epsilon(find(comparison, "Pass C")->difference, -RUN_PASS_NS(2), 1);
    g_assert_cmpint(find(comparison, "Shader D")->match, ==, DRT_MATCH_EDITED);
    assert_values(comparison, "Shader D", RUN_PASS_NS(3), 2 * RUN_PASS_NS(3));
    g_assert_cmpint(comparison->outcome, ==, DRT_OUTCOME_SLOWER);

    g_autoptr(GArray) nodes = drt_outline_new(comparison, true, "");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 1 + DRT_FIGURES; i < nodes->len; i++) {
        const DrtOutlineNode *node = &g_array_index(nodes, DrtOutlineNode, i);
        g_string_append_printf(text, "%u %s,", node->depth, drt_outline_node_get_title(node));
    }
    g_assert_cmpstr(text->str, ==,
                    "0 Passes,1 Pass D,2 Shader D,1 Pass C,2 Shader C,1 Pass B,2 Shader B,");
}

static void test_largest_first(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){4, .is_auto = true, .clock_hz = 2e9},
                (RunRecipe){5, .slowed = {[0] = 1, [3] = 1}, .is_auto = true, .clock_hz = 1e9});
    g_autofree char *text = drt_comparison_to_json(comparison, NULL);
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonObject *object = json_node_get_object(root);
    JsonArray *changes = json_object_get_array_member(object, "changes");
    const char *const first[] = {"Pass D", "Shader D", "Pass A", "Shader A", "GPU clock"};
    g_assert_cmpuint(json_array_get_length(changes), ==, 2 * RUN_PASSES + 1);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(object, "totals")), ==,
                     DRT_FIGURES);
    double last = INFINITY;
    for (guint i = 0; i < json_array_get_length(changes); i++) {
        JsonObject *row = json_array_get_object_element(changes, i);
        const bool is_noise = i >= G_N_ELEMENTS(first);
        if (!is_noise)
            g_assert_cmpstr(json_object_get_string_member(row, "name"), ==, first[i]);
        const double size =
            fabs(json_object_get_double_member(row, is_noise ? "change" : "effect_ms"));
        g_assert_true(size <= last || i == G_N_ELEMENTS(first));
        last = size;
    }
}

static void test_without_names(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){2, .is_nameless = true},
                (RunRecipe){3, .slowed[PLANTED] = 0.5, .is_nameless = true});
    g_assert_cmpuint(comparison->change_count, ==, DRT_FIGURES + 2 * RUN_PASSES);
    for (uint32_t i = 0; i < comparison->change_count; i++)
        g_assert_cmpint(comparison->changes[i]->match, ==, DRT_MATCH_BOTH);
    const DrtChange *pipeline = comparison->changes[1];
    g_assert_true(pipeline->pass == comparison->changes[0]);
    g_assert_cmpuint(pipeline->places[DRT_BASELINE].id, ==, PLANTED + 1);
    g_assert_cmpuint(pipeline->places[DRT_CANDIDATE].id, ==, RUN_PASSES - PLANTED);
}

static void test_auto_mode_and_warm_up(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){.is_auto = true}, (RunRecipe){.is_auto = true, .cold_frames = 70});
    assert_values(comparison, "Frame time", 6e6, 6e6);
    assert_values(comparison, "Pass A", RUN_PASS_NS(0), RUN_PASS_NS(0));
    assert_values(comparison, "Shader A", 2 * RUN_PASS_NS(0), 2 * RUN_PASS_NS(0));
    assert_values(comparison, "Shader B", 2 * RUN_PASS_NS(1), 2 * RUN_PASS_NS(1));
    g_assert_cmpuint(comparison->significant_count, ==, 0);
    g_assert_cmpuint(comparison->runs[DRT_BASELINE]->warm_up, <, 85);
}

static void test_flight(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){.frames = 2000},
                (RunRecipe){.frames = 2000, .slowed[0] = 1, .keep_ns = 1000000000});
    assert_values(comparison, "Pass A", RUN_PASS_NS(0), 2 * RUN_PASS_NS(0));
    assert_values(comparison, "Shader B", RUN_PASS_NS(1), RUN_PASS_NS(1));
    g_assert_cmpuint(comparison->note_count, ==, 1);
    g_assert_nonnull(strstr(*comparison->notes, "lacks some events"));
}

static void test_conditions(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){.clock_hz = 2e9}, (RunRecipe){.is_auto = true,
                                                          .clock_hz = 1e9,
                                                          .device = "Other",
                                                          .variable = "RADV_DEBUG=nohiz",
                                                          .present_mode = "MAILBOX"});
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < comparison->condition_count; i++) {
        const DrtCondition *found = &comparison->conditions[i];
        g_string_append_printf(text, "%s:%s>%s,", found->id, found->values[0], found->values[1]);
    }
    g_assert_cmpstr(text->str, ==,
                    "gpu:Device>Other,present_mode:FIFO>MAILBOX,mode:pipeline>auto,"
                    "variable:>nohiz,clocks:2000 MHz>1000 MHz,");
    assert_values(comparison, "GPU clock", 2e9, 1e9);
    g_assert_true(find(comparison, "GPU clock")->is_significant);
}

static void test_busy_machine(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){0}, (RunRecipe){.slowed[3] = 0.75, .starved = 0.5});
    g_assert_cmpint(comparison->outcome, ==, DRT_OUTCOME_SAME);
    g_assert_true(find(comparison, "Pass D")->is_significant);
    g_assert_cmpuint(comparison->note_count, ==, 1);
    g_assert_nonnull(strstr(*comparison->notes, "50 % of a run"));
}

static void test_gate(void)
{
    g_autoptr(DrtComparison) comparison =
        compare((RunRecipe){.clock_hz = 2e9}, (RunRecipe){.slowed[3] = 0.75, .clock_hz = 1e9});
    const struct {
        const char *metric;
        double percent;
        int failures;
    } cases[] = {
        {NULL, 9.9, 1},     {NULL, 10.1, 0},  {"pass d", 70, 1},   {"pass:*", 5, 1},
        {"* D", 5, 2},      {"Pass A", 0, 0}, {"gpu.clock", 5, 0}, {"less:gpu.clock", 5, 1},
        {"nothing", 5, -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DrtGate) gate =
            drt_gate_new(comparison, DRT_STRV(cases[i].metric), cases[i].percent, NULL);
        g_assert_cmpint(gate ? (int)gate->failures->len : -1, ==, cases[i].failures);
    }
    g_autoptr(DrtComparison) brief = compare((RunRecipe){.frames = 3}, (RunRecipe){.frames = 3});
    g_assert_null(drt_gate_new(brief, NULL, 5, NULL));
}

static void test_names_stay_text(void)
{
    const char *const cases[][2] = {
        {"<b>|*a*\n\033[2J", "| \\<b\\>\\|\\*a\\*\\\\"},
        {"@all `x` #one|", "| `` @all `x` #one¦ `` |"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DrtComparison) comparison =
            compare((RunRecipe){.frames = 40, .first_label = cases[i][0]},
                    (RunRecipe){.frames = 40, .slowed[0] = 1, .first_label = cases[i][0]});
        g_autofree char *markdown = drt_comparison_to_markdown(comparison, NULL, false);
        g_autofree char *text = drt_comparison_to_text(comparison, NULL, false);
        g_autofree char *json = drt_comparison_to_json(comparison, NULL);
        g_assert_nonnull(strstr(markdown, cases[i][1]));
        g_autofree char *all = g_strconcat(markdown, text, json, NULL);
        g_assert_null(strchr(all, '\033'));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compare/seeded", test_seeded);
    g_test_add_func("/compare/matching", test_matching);
    g_test_add_func("/compare/largest-first", test_largest_first);
    g_test_add_func("/compare/without-names", test_without_names);
    g_test_add_func("/compare/auto-mode-and-warm-up", test_auto_mode_and_warm_up);
    g_test_add_func("/compare/flight", test_flight);
    g_test_add_func("/compare/conditions", test_conditions);
    g_test_add_func("/compare/busy-machine", test_busy_machine);
    g_test_add_func("/compare/gate", test_gate);
    g_test_add_func("/compare/names-stay-text", test_names_stay_text);
    return g_test_run();
}
