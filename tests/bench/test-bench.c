/* The benchmark's bookkeeping. No time is judged here. */
#include "tests/bench/heavy.h"
#include "tests/bench/median.h"
#include "tests/support/support.h"

#include <math.h>

static void test_median(void)
{
    g_assert_cmpfloat(median((double[]){9, 1, 2}, 3), ==, 2);
    g_assert_cmpfloat(median((double[]){9, 1, 4, 2}, 4), ==, 3);
    g_assert_true(isnan(median((double[]){1, NAN, 2}, 3)));
    g_assert_true(isnan(median(NULL, 0)));
}

static double find_heavy(const char *const *durations)
{
    static const Shape shape = {.commands = 3, .heavy_index = 1};
    g_autoptr(GString) csv =
        g_string_new("frame,queue,depth,kind,name,pipeline,start_ns,duration_ns\n");
    for (; *durations; durations++)
        g_string_append_printf(csv,
                               "0,0,2,pass,\"a, b\",,0,7\n0,0,4,draw,vkCmdDraw,P,0,1\n"
                               "0,0,4,draw,vkCmdDraw,\"P, Q\",0,%s\n0,0,4,draw,vkCmdDraw,P,0,2\n",
                               *durations);
    return heavy_median_ns(csv->str, &shape, 1, 3);
}

static void test_heavy(void)
{
    g_assert_cmpfloat(find_heavy(DRT_STRV("9000", "500", "700", "600")), ==, 600);
    g_assert_true(isnan(find_heavy(DRT_STRV("9000", "500", "", "600"))));
    g_assert_true(isnan(find_heavy(DRT_STRV("9000", "500", "700"))));
}

static void test_run(void)
{
    g_autofree char *bench = drt_test_dup_built_path("tests/bench/drawtime-bench");
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV(bench, "--shapes=heavy", "--frames=2", "--rounds=1"), NULL);
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "mean nothing for GPU overhead");
    drt_test_assert_contains(run->out, "The heavy draw: ");
    drt_test_assert_contains(run->out, "recorded every command and dropped none");
}

static void test_missing_peer(void)
{
    g_autofree char *bench = drt_test_dup_built_path("tests/bench/drawtime-bench");
    g_autofree char *empty = drt_test_make_folder();
    g_autoptr(DrtTestRun) run =
        drt_test_run(DRT_STRV(bench, "--shapes=heavy", "--frames=1", "--rounds=1",
                              "--variants=peer-drawcall", "--peer", empty),
                     NULL);
    drt_test_assert_status(run, 1);
    drt_test_assert_contains(run->err, "heavy, peer-drawcall: ");
    drt_test_assert_contains(run->out, "FAILED");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bench/median", test_median);
    g_test_add_func("/bench/heavy", test_heavy);
    g_test_add_func("/bench/run", test_run);
    g_test_add_func("/bench/missing-peer", test_missing_peer);
    return g_test_run();
}
