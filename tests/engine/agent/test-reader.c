/* What a program gets from the agent when it reads frames and chooses counters itself. */
#include "engine/agent/reader.h"

#include <glib.h>

static void publish(DrtReader *reader, uint32_t number, uint32_t pending)
{
    DrtFrame frame = {.message.number = number, .pending = pending};
    drt_reader_publish(reader, &frame);
    drt_snapshot_finish(&frame.snapshot);
}

static void test_passed_frame_is_not_given(void)
{
    DrtReader reader = DRT_READER_INIT;
    publish(&reader, 7, 0);
    publish(&reader, 8, 1);
    DrawtimeFrame *frame = drt_reader_copy_frame(&reader);
    g_assert_cmpuint(frame->number, ==, 7);
    free(frame);
    drt_reader_finish(&reader);
}

static bool takes_turns(DrtCounting *counting, uint32_t number)
{
    return false;
}

static void test_plans_are_reused(void)
{
    DrtCounting counting = {takes_turns};
    g_assert_true(drt_counting_init(&counting));
    g_assert_true(drt_counting_offer(&counting, &(DrtCounter){"t.a", "A", "Test", "First"}));
    g_assert_true(drt_counting_offer(&counting, &(DrtCounter){"t.b", "B", "Test", "Second"}));
    g_assert_true(drt_counting_choose(&counting, "t.a", true));
    const DrtPlan *first = counting.plan;
    g_assert_true(drt_counting_choose(&counting, "t.b,t.missing", false));
    g_assert_cmpuint(counting.plan->planned.at[0].number, ==, 2);
    g_assert_true(drt_counting_choose(&counting, "t.a", true));
    g_assert_true(counting.plan == first);
    g_assert_false(drt_counting_choose(&counting, "t.b,t.missing", true));
    g_assert_true(counting.plan == first);
    drt_counting_finish(&counting);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reader/passed-frame-is-not-given", test_passed_frame_is_not_given);
    g_test_add_func("/reader/plans-are-reused", test_plans_are_reused);
    return g_test_run();
}
