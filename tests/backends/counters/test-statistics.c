/* Pipeline statistics and samples passed, for every way of building and submitting work. */
#include "tests/backends/counters/counted.h"

#define STATISTICS                                                                                 \
    "pipeline.input_vertices,pipeline.input_primitives,pipeline.vertex_invocations,"               \
    "pipeline.geometry_invocations,pipeline.clipping_invocations,pipeline.fragment_invocations,"   \
    "pipeline.compute_invocations,pipeline.samples_passed"

static const Case every_mode[] = {
    {{"known"}, STATISTICS},
    {{"labelled-queries"}, STATISTICS},
};

static const Case cases[] = {
    {{"draws"}, STATISTICS},
    {{"dispatches"}, "pipeline.compute_invocations"},
    {{"mesh-draws"}, STATISTICS ",pipeline.mesh_invocations"},
    {{"inherited-queries"}, STATISTICS},
    {{"prerecorded"}, STATISTICS},
    {{"rerecorded"}, STATISTICS},
    {{"simultaneous"}, STATISTICS},
    {{"secondaries"}, STATISTICS},
    {{"secondaries-repeated"}, STATISTICS},
    {{"secondaries-nested", SCENE_RECENT}, STATISTICS},
    {{"subpasses"}, STATISTICS},
    {{"multiview"}, STATISTICS, .view_count = 3},
    {{"suspended"}, STATISTICS},
    {{"suspended-repeated", SCENE_ANY_TIMES}, STATISTICS},
    {{"every-queue", 0, {"DRT_FAULT_QUEUES=1"}}, STATISTICS},
};

/* Only with "-m thorough". */
static const Case more_cases[] = {
    {{"multi-draws"}, STATISTICS},
    {{"transfers"}, STATISTICS},
    {{"barriers2"}, STATISTICS},
    {{"batches2"}, STATISTICS},
    {{"multiview-dynamic"}, STATISTICS, .view_count = 3},
    {{"many-draws"}, STATISTICS},
    {{"constant-chain"}, STATISTICS, .view_count = 2},
    {{"known", SCENE_TILED, {"DRT_FAULT_VENDOR=0x13B5"}, "tiles", "tiler"}, STATISTICS},
};

static void play(const Case *self, bool is_thorough)
{
    g_autoptr(Take) take = check_case(self, is_thorough);
    g_autoptr(DrtCounters) counters =
        take ? drt_counters_load(take->session, take->stream->id, NULL, NULL) : NULL;
    if (counters)
        EXPECT_EQUAL(take, counters->pass_count, 1);
}

static void test_case(gconstpointer self)
{
    play(self, false);
}

static void test_every_mode(gconstpointer self)
{
    play(self, true);
}

int main(int argc, char **argv)
{
    counted_init(&argc, &argv);
    ADD_SCENES("modes", every_mode, test_every_mode);
    ADD_SCENES("scenes", cases, test_case);
    if (g_test_thorough())
        ADD_SCENES("scenes", more_cases, test_case);
    return g_test_run();
}
