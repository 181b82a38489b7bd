/* A bare stream in import, report, copy and compare. */
#include "tests/backends/sqtt/encoder.h"
#include "tests/support/support.h"

static char *save(const char *name, GBytes *bytes)
{
    char *path = drt_test_dup_temp_path(name);
    g_assert_true(g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
                                      (gssize)g_bytes_get_size(bytes), NULL));
    g_bytes_unref(bytes);
    return path;
}

static char *save_waves(const char *name, int generation, int64_t cycles)
{
    Encoder encoder = encoder_begin(generation, (Place){0});
    encode_start(&encoder, 100, (Place){0}, 32);
    encode_start(&encoder, 100, (Place){.simd = 1}, 32);
    encode_vector(&encoder, 100, 0);
    encode_wait(&encoder, 99 + cycles, 0);
    encode_end(&encoder, 100 + cycles, (Place){0});
    encode_end(&encoder, 100 + cycles, (Place){.simd = 1});
    return save(name, encoder_finish(&encoder));
}

static void expect(const char *const *arguments, int status, const char *text)
{
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(arguments, NULL);
    drt_test_assert_status(run, status);
    drt_test_assert_contains(status == 2 ? run->err : run->out, text);
}

static void test_report(void)
{
    g_autofree char *stream = save_waves("purse2_se3.bin", 2, 800);
    g_autofree char *session = drt_test_dup_temp_path("trace.drawtime");
    g_autofree char *copy = drt_test_dup_temp_path("copy.drawtime");
    expect(DRT_STRV("import", stream, "-o", session), 0, "");
    expect(DRT_STRV("copy", session, "-o", copy), 0, "");
    g_autoptr(JsonObject) report = drt_test_report(copy, NULL);
    JsonObject *trace = json_object_get_object_member(report, "thread_trace");
    JsonObject *engine =
        json_array_get_object_element(json_object_get_array_member(trace, "engines"), 0);
    g_assert_cmpint(json_object_get_int_member(report, "waves"), ==, 2);
    g_assert_cmpint(json_object_get_int_member(report, "frames"), ==, 0);
    g_assert_true(json_object_get_null_member(trace, "clock_hz"));
    g_assert_cmpint(json_object_get_int_member(engine, "engine"), ==, 3);
    g_assert_cmpint(json_object_get_int_member(engine, "busy_cycles"), ==, 800);

    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(DRT_STRV("report", stream), NULL);
    drt_test_assert_contains(run->out, "2 waves in 800 cycles\n");
    drt_test_assert_contains(run->out, "does not give the clock’s rate");
    g_assert_false(g_regex_match_simple("[Ff]rame|\\d [nµm]?s\\b", run->out, 0, 0));
}

static void test_compare(void)
{
    g_autofree char *before = save_waves("before.sqtt", 3, 800);
    g_autofree char *alike = save_waves("alike.sqtt", 3, 810);
    g_autofree char *after = save_waves("after.sqtt", 3, 1000);
    expect(DRT_STRV("compare", before, after, "--fail-above", "10"), 1,
           "Slower: the waves take 25.0 % more cycles");
    expect(DRT_STRV("compare", after, before, "--json"), 0, "\"faster\"");
    expect(DRT_STRV("compare", before, alike, "--fail-above", "0"), 0, "within noise");
}

static void test_refusals(void)
{
    g_autofree char *later = save_waves("later.sqtt", 5, 100);
    g_autofree char *headless = save("headless.sqtt", g_bytes_new("\x0c\0\0\0\x15\0\0\0\0", 9));
    expect(DRT_STRV("report", later), 2, "a thread trace of version 5");
    expect(DRT_STRV("report", headless), 2, "lacks the header");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sqtt/verbs/report", test_report);
    g_test_add_func("/sqtt/verbs/compare", test_compare);
    g_test_add_func("/sqtt/verbs/refusals", test_refusals);
    return g_test_run();
}
