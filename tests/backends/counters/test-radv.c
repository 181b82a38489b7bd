/* VK_KHR_performance_query on the real RADV, over Mesa's stand-in for an RX 6800 and under the
 * validation layer. Nothing executes there, so every counter reads 0. */
#include "tests/backends/counters/counted.h"
#include "tests/backends/counters/shim.h"

#include <math.h>

/* The shim answers with rubbish when asked for a timeline semaphore's value. */
#define ON_SHIM                                                                                    \
    {                                                                                              \
        "DRT_FAULT_COUNTERS=watch", "DRT_FAULT_HIDE=_timeline_semaphore"                           \
    }

static bool can_run(void)
{
    if (IS_SANITIZED) {
        g_test_skip("With a sanitizer, RADV finds no device on the shim");
        return false;
    }
    if (!has_shim()) {
        skip_for_lack_of_shim();
        return false;
    }
    return true;
}

static void check_traits(const DrtCatalogue *catalogue, const Take *take)
{
    guint counters = 0, hit_ratios = 0;
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        if (!g_str_has_prefix(counter->id, "hw.") || counter->unavailable)
            continue;
        counters++;
        hit_ratios += strstr(counter->id, "hit_ratio") && counter->traits.unit == DRT_UNIT_PERCENT;

        guint draws = 0;
        for (guint frame = 0; frame < take->trees->len; frame++) {
            g_autoptr(DrtTreeCounters) values =
                counted_load(take, take->trees->pdata[frame], counter->id);
            for (uint32_t node = 0; node < values->tree->node_count; node++)
                draws += values->tree->nodes[node].event.kind == DRT_KIND_DRAW &&
                         !isnan(counted_get_own(values, node));
        }
        /* Half of the frames are its pass's. A ratio may be of 0 to 0. */
        if (counter->traits.aggregation == DRT_AGGREGATE_SUM)
            take_expect_equal(take, G_STRLOC, counter->id, draws, 3 * CHANGING_FRAMES / 2);
    }
    EXPECT_EQUAL(take, counters, 17);
    EXPECT_EQUAL(take, hit_ratios, 3);
}

static Take *play(const Case *self)
{
    if (!can_run())
        return NULL;
    g_autoptr(Take) bare = take_start(&self->scene, BARE, false);
    g_autoptr(Take) take = counted_start(self, &self->scene, DRT_MODE_DRAWCALL);
    bool has_bare = take_finish(bare);
    if (!take_finish(take) || !has_bare)
        return NULL;
    check_unharmed(take, bare);
    check_lock(take);
    guint notes = 0;
    for (uint32_t i = 0; i < take->info->note_count; i++)
        notes += g_str_has_prefix(take->info->notes[i].text, "RADV sets the GPU's clocks");
    EXPECT_EQUAL(take, notes, 1);
    return g_steal_pointer(&take);
}

static void test_agent(void)
{
    static const Case self = {{"changing-draws", 0, ON_SHIM}, "hw.*,pipeline.*"};
    g_autoptr(Take) take = play(&self);
    if (!take)
        return;
    g_autoptr(DrtCounters) counters =
        drt_counters_load(take->session, take->stream->id, NULL, NULL);
    EXPECT_EQUAL(take, counters->pass_count, 2);
    check_traits(counters->catalogue, take);
}

static void test_secondaries(void)
{
    static const Case self = {{"secondaries", 0, ON_SHIM}, "hw.*,pipeline.*"};
    g_autoptr(Take) take = play(&self);
    if (take)
        EXPECT_EQUAL(take, take->submits->len, take->script->submits->len);
}

static void test_probe(void)
{
    static const char *const expected[][2] = {
        {"hw.gpu_active_cycles", "cycles integer sum"},
        {"hw.waves", "count integer sum"},
        {"hw.vram_read_size", "bytes integer sum"},
        {"hw.valu_busy", "percent real none"},
        {"hw.l0_cache_hit_ratio", "percent real none"},
        {"hw.l1_cache_hit_ratio", "percent real none"},
        {"hw.l2_cache_hit_ratio", "percent real none"},
    };
    if (!can_run())
        return;
    g_autoptr(JsonObject) device = counted_list(&(Scene){""}, "hw.*");
    g_assert_cmpint(json_object_get_int_member(device, "passes"), ==, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *traits = counted_describe(device, expected[i][0]);
        g_assert_cmpstr(traits, ==, expected[i][1]);
    }
    JsonArray *counters = json_object_get_array_member(device, "counters");
    guint count = 0;
    for (guint i = 0; i < json_array_get_length(counters); i++)
        count += g_str_has_prefix(
            json_object_get_string_member(json_array_get_object_element(counters, i), "id"), "hw.");
    g_assert_cmpuint(count, ==, 17);
}

static char *dup_pipeline(const Take *take, const char *name, const char *option)
{
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("pipelines", take->path, name, option), DRT_STRV("LD_PRELOAD"));
    return g_steal_pointer(&run->out);
}

/* By default the driver is asked nothing that would keep it from its cache. */
static void test_pipeline_cache(void)
{
    static const Scene scene = {"pipeline-states", SCENE_NO_VALIDATION, ON_SHIM};
    g_autoptr(Take) take = can_run() ? take_play(&scene, DRT_MODE_PIPELINE) : NULL;
    if (!take)
        return;
    g_autofree char *second = dup_pipeline(take, "paint.vert + paint .frag", "--json");
    drt_test_assert_contains(second, "\"cache_hit\" : true");
    g_assert_null(strstr(second, "VGPRs"));
}

static void test_executables(void)
{
    Scene scene = {"known", 0, ON_SHIM};
    scene.environment[2] = "DRAWTIME_SHADERS=isa";
    g_autoptr(Take) bare = can_run() ? take_play(&scene, BARE) : NULL;
    g_autoptr(Take) take = bare ? take_play(&scene, DRT_MODE_PIPELINE) : NULL;
    if (!take)
        return;
    check_unharmed(take, bare);
    g_autofree char *facts = dup_pipeline(take, "Red", "--json");
    g_autofree char *listings = dup_pipeline(take, "Red", "--code=isa");
    drt_test_assert_contains(facts, "\"name\" : \"Fragment Shader\"");
    drt_test_assert_contains(facts, "\"Spilled VGPRs\" : 0");
    drt_test_assert_contains(listings, "; Vertex Shader: Assembly");
    drt_test_assert_contains(listings, "s_endpgm");
}

int main(int argc, char **argv)
{
    g_setenv("DRT_TEST_ICD", get_radv_icd(), TRUE);
    g_setenv("AMDGPU_GPU_ID", "navi21", TRUE);
    counted_init(&argc, &argv);
    g_setenv("LD_PRELOAD", get_shim(), TRUE);
    g_test_add_func("/radv/probe", test_probe);
    g_test_add_func("/radv/agent", test_agent);
    g_test_add_func("/radv/secondaries", test_secondaries);
    g_test_add_func("/radv/pipeline-cache", test_pipeline_cache);
    g_test_add_func("/radv/executables", test_executables);
    return g_test_run();
}
