/* The demo plants each cause of a hitch and each finding, and the report must name them.
 *
 * Other programs on the same cores make real hitches, and can make a planted one seem usual or
 * outweigh it. So what a run did not name is planted again, a few times. */
#include "tests/support/support.h"

#include <stdbool.h>
#include <stdint.h>

#define ATTEMPTS 5
#define SMALL "--size=160x90", "--draws=100"

typedef struct {
    const char *plant;
    const char *name;
    const char *evidence;
} Expected;

static const Expected causes[] = {
    {"gpu", "gpu", "The pass \"Fog\" grew"},
    {"cpu", "cpu", "the thread \"drawtime-demo\""},
    {"core", "cpu", "took the cores"},
    {"pipeline-compile", "pipeline-compile", "Late fog"},
    {"allocation", "allocation", "Streamed texture"},
    {"wait", "wait", "for fences"},
    {"present", "present", "Acquiring and presenting"},
    {"throttle", "throttle", "its stand-in sensor, which measures no GPU"},
};

static const Expected findings[] = {
    {"draining-barriers", "draining-barriers", "from ALL_COMMANDS to ALL_COMMANDS"},
    {"idle-gaps", "idle-gaps", "every queue stands idle"},
    {"tiny-draws", "tiny-draws", "The pass \"Fog\" has the most"},
    {"tiny-submits", "tiny-submits", "submits in a frame hold less than"},
    {"redundant-binds", "redundant-binds", "404 of the 436 binds"},
    {"overdraw", "overdraw", "\"Fog\" shades each pixel 12 times"},
    {"compiling", "compiling", "Late fog"},
    {"memory-budget", "memory-budget", "Heap 0 held"},
};

static char *demo;

typedef struct {
    char *out;
    JsonObject *report;
} Take;

static void take_clear(Take *take)
{
    g_free(take->out);
    json_object_unref(take->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Take, take_clear)

static Take record(const char *mode, const char *counters, const char *const *command,
                   const char *const *environment)
{
    g_autofree char *session = drt_test_dup_temp_path("planted.drawtime");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "record", "-o", session, "--force", "--mode", mode, NULL);
    if (counters)
        g_strv_builder_add_many(builder, "--counters", counters, NULL);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)command);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime((const char *const *)arguments, environment);
    drt_test_assert_status(run, 0);
    return (Take){g_strdup(run->out), drt_test_report(session, NULL)};
}

static JsonArray *get_array(const Take *take, const char *name)
{
    return json_object_get_array_member(take->report, name);
}

static bool is_expected(JsonObject *item, const char *name_member, const char *evidence_member,
                        const Expected *expected)
{
    const char *name = json_object_get_string_member(item, name_member);
    const char *evidence = json_object_get_string_member(item, evidence_member);
    g_test_message("%s: %s", name, evidence);
    return g_str_equal(name, expected->name) && strstr(evidence, expected->evidence);
}

/* With frames in flight, the hitch may be a frame or two after the one that the demo names. */
static bool names_hitch(const Take *take, int frame, const Expected *expected)
{
    gint64 planted = frame + json_object_get_int_member(take->report, "startup_frames");
    JsonArray *hitches = get_array(take, "hitches");
    for (guint i = 0; i < json_array_get_length(hitches); i++) {
        JsonObject *hitch = json_array_get_object_element(hitches, i);
        gint64 found = json_object_get_int_member(hitch, "frame");
        if (found >= planted && found <= planted + 3 &&
            is_expected(hitch, "cause", "detail", expected))
            return true;
    }
    return false;
}

static char *join_plants(const Expected *table, uint32_t wanted)
{
    GString *option = g_string_new("--plant=");
    for (int i = -1; (i = g_bit_nth_lsf(wanted, i)) >= 0;)
        g_string_append_printf(option, "%s,", table[i].plant);
    return g_string_free(option, FALSE);
}

/* Only a run that plants it has the stand-in's counters, and they pass for no others. */
static void check_stand_in(const Take *take, bool is_planted)
{
    JsonArray *counters = get_array(take, "counters");
    guint found = 0;
    for (guint i = 0; i < json_array_get_length(counters); i++) {
        JsonObject *counter = json_array_get_object_element(counters, i);
        bool is_made_up = strstr(json_object_get_string_member(counter, "source"), "stand-in");
        g_assert_cmpint(g_str_has_prefix(json_object_get_string_member(counter, "id"), "demo."), ==,
                        is_made_up);
        g_assert_cmpint(g_str_has_prefix(json_object_get_string_member(counter, "name"), "Made-up"),
                        ==, is_made_up);
        found += is_made_up;
    }
    g_assert_cmpuint(found, ==, is_planted ? 2 : 0);
}

static void test_causes(gconstpointer mode)
{
    uint32_t wanted = (1u << G_N_ELEMENTS(causes)) - 1;
    for (int attempt = 0; wanted && attempt < ATTEMPTS; attempt++) {
        g_autofree char *plants = join_plants(causes, wanted);
        g_autofree char *frames =
            g_strdup_printf("--frames=%d", 9 * __builtin_popcount(wanted) + 5);
        g_auto(Take) take =
            record(mode, NULL, DRT_STRV(demo, SMALL, plants, "--plant-every=9", frames), NULL);
        check_stand_in(&take, strstr(plants, "throttle"));
        uint32_t planted = wanted;
        for (int i = -1, frame = 9; (i = g_bit_nth_lsf(planted, i)) >= 0; frame += 9) {
            g_autofree char *line =
                g_strdup_printf("Frame %d: planting %s\n", frame, causes[i].plant);
            drt_test_assert_contains(take.out, line);
            Expected expected = causes[i];
            if (g_str_equal(expected.name, "gpu") && g_str_equal(mode, "frame"))
                expected.evidence = "The GPU worked";
            else if (g_str_equal(expected.name, "gpu") && g_str_equal(mode, "drawcall"))
                expected.evidence = "One vkCmdDraw with the pipeline \"Fog\"";
            if (names_hitch(&take, frame, &expected))
                wanted &= ~(1u << i);
        }
    }
    g_autofree char *missed = join_plants(causes, wanted);
    g_assert_cmpstr(missed, ==, "--plant=");
}

/* Through a real GPU's counters. The stand-in for NVML lowers its clock once the demo has written
 * that it plants GPU work. There is no window, so two frames are in flight. */
static void test_throttle(void)
{
    g_autofree char *library = drt_test_dup_built_path("tests/backends/sources");
    g_autofree char *layer = drt_test_dup_built_path("tests/backends/vulkan/faults");
    g_autofree char *library_path = g_strconcat("LD_LIBRARY_PATH=", library, NULL);
    g_autofree char *layer_path = g_strconcat("VK_LAYER_PATH=", layer, NULL);
    bool is_named = false;
    for (int attempt = 0; !is_named && attempt < ATTEMPTS; attempt++) {
        g_autofree char *name = g_strdup_printf("planted-%d", attempt);
        g_autofree char *sign = drt_test_dup_temp_path(name);
        g_autofree char *sign_variable = g_strconcat("FAKE_NVML_SLOW_WITH=", sign, NULL);
        g_auto(Take) take =
            record("renderpass", "gpu.clock,gpu.throttled",
                   DRT_STRV("sh", "-c", "exec \"$@\" > \"$FAKE_NVML_SLOW_WITH\"", "sh", demo, SMALL,
                            "--headless", "--plant=gpu", "--plant-every=24", "--plant-ms=600",
                            "--frames=32"),
                   DRT_STRV(library_path, layer_path, sign_variable, "DRT_FAULT_VENDOR=4318",
                            "VK_INSTANCE_LAYERS=VK_LAYER_DRAWTIME_faults"));
        JsonArray *hitches = get_array(&take, "hitches");
        for (guint i = 0; i < json_array_get_length(hitches); i++)
            is_named |= is_expected(json_array_get_object_element(hitches, i), "cause", "detail",
                                    &(Expected){NULL, "throttle", "limit held its clock at"});
    }
    g_assert_true(is_named);
}

static uint32_t find_findings(const Take *take)
{
    uint32_t found = 0;
    double last_ms = G_MAXDOUBLE;
    JsonArray *items = get_array(take, "findings");
    for (guint i = 0; i < json_array_get_length(items); i++) {
        JsonObject *item = json_array_get_object_element(items, i);
        double stake_ms = json_object_get_double_member(item, "stake_ms");
        g_assert_cmpfloat(stake_ms, <=, last_ms);
        last_ms = stake_ms;
        for (size_t kind = 0; kind < G_N_ELEMENTS(findings); kind++) {
            if (g_str_equal(json_object_get_string_member(item, "id"), findings[kind].name))
                found |= (uint32_t)is_expected(item, "id", "evidence", &findings[kind]) << kind;
        }
    }
    return found;
}

static Take plant_findings(uint32_t wanted)
{
    g_autofree char *plants = join_plants(findings, wanted);
    return record("auto", "overdraw",
                  DRT_STRV(demo, SMALL, plants, "--plant-every=11", "--frames=13"), NULL);
}

static void test_findings(void)
{
    uint32_t wanted = (1u << G_N_ELEMENTS(findings)) - 1;
    for (int attempt = 0; wanted && attempt < ATTEMPTS; attempt++) {
        g_auto(Take) take = plant_findings(wanted);
        wanted &= ~find_findings(&take);
    }
    g_autofree char *missed = join_plants(findings, wanted);
    g_assert_cmpstr(missed, ==, "--plant=");
}

/* Many submits leave gaps, and each has a barrier, so others may rightly come with them. */
static void test_one_finding(gconstpointer data)
{
    const Expected *expected = data;
    uint32_t bit = 1u << (expected - findings);
    g_auto(Take) take = plant_findings(bit);
    uint32_t found = find_findings(&take);
    g_assert_cmphex(g_str_equal(expected->name, "tiny-submits") ? found & bit : found, ==, bit);
}

static void test_clean(gconstpointer draws)
{
    const char *size = g_str_equal(draws, "--draws=100") ? "--size=160x90" : "--size=800x450";
    bool is_smooth = false;
    for (int attempt = 0; !is_smooth && attempt < ATTEMPTS; attempt++) {
        g_auto(Take) take =
            record("auto", "overdraw", DRT_STRV(demo, size, draws, "--frames=16"), NULL);
        g_assert_cmpuint(json_array_get_length(get_array(&take, "findings")), ==, 0);
        g_assert_cmpuint(json_array_get_length(get_array(&take, "findings_unchecked")), ==, 0);
        g_assert_cmpuint(json_array_get_length(get_array(&take, "commands")), >, 0);
        check_stand_in(&take, false);
        is_smooth = json_object_get_int_member(take.report, "hitches_found") == 0;
    }
    g_assert_true(is_smooth);
}

static void test_valid(void)
{
    g_autoptr(DrtTestRun) run = drt_test_run(
        DRT_STRV(demo, SMALL, "--plant=hitches,findings", "--plant-every=8", "--frames=66"),
        DRT_STRV("VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG=layer",
                 "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"));
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->err, "Insert instance layer \"VK_LAYER_KHRONOS_validation\"");
    g_assert_cmpstr(strstr(run->out, "Validation"), ==, NULL);
}

static void test_bad_options(void)
{
    static const struct {
        const char *option;
        int status;
        const char *message;
    } cases[] = {
        {"--plant=gpu,slow", 2, "does not know \"slow\". Choose from gpu, cpu"},
        {"--plant-every=0", 2, "at least 8"},
        {"--plant-ms=60000", 2, "from 1 to 1000"},
        {"--plant=Present", 77, "\"present\" can be planted only in a window"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DrtTestRun) run =
            drt_test_run(DRT_STRV(demo, "--headless", cases[i].option), NULL);
        drt_test_assert_status(run, cases[i].status);
        drt_test_assert_contains(run->err, cases[i].message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    drt_test_start_display();
    demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    g_test_add_data_func("/planted/causes/renderpass", "renderpass", test_causes);
    g_test_add_func("/planted/throttle", test_throttle);
    g_test_add_func("/planted/findings", test_findings);
    g_test_add_data_func("/planted/clean/small", "--draws=100", test_clean);
    g_test_add_func("/planted/bad-options", test_bad_options);
    if (g_test_thorough()) {
        g_test_add_data_func("/planted/causes/auto", "auto", test_causes);
        g_test_add_data_func("/planted/causes/drawcall", "drawcall", test_causes);
        g_test_add_data_func("/planted/causes/frame", "frame", test_causes);
        g_test_add_data_func("/planted/clean/default", "--draws=2400", test_clean);
        g_test_add_func("/planted/valid", test_valid);
        for (size_t i = 0; i < G_N_ELEMENTS(findings); i++) {
            g_autofree char *path = g_strconcat("/planted/finding/", findings[i].name, NULL);
            g_test_add_data_func(path, &findings[i], test_one_finding);
        }
    }
    int status = g_test_run();
    g_free(demo);
    return status;
}
