/* `counters`, and `record --counters` through to the exports. */
#include "tests/app/cli-harness.h"

#define NO_DRIVER                                                                                  \
    "VK_ICD_FILENAMES=/nowhere VK_DRIVER_FILES=/nowhere __EGL_VENDOR_LIBRARY_DIRS=/nowhere "
#define FORMULAS(text)                                                                             \
    "export XDG_CONFIG_HOME=$PWD/config; mkdir -p config/drawtime/counters; printf '" text         \
    "' >config/drawtime/counters/mine.counters; "

/* Records on a stand-in for NVIDIA's libraries, takes the steps, and then lets the program end. */
#define NVIDIA(counters, steps)                                                                    \
    "export LD_LIBRARY_PATH=$G_TEST_BUILDDIR/tests/backends/sources "                              \
    "DRAWTIME_CUPTI=libnvidia-ml.so.1; "                                                           \
    "nap() { sleep 0.05; kill -0 $! || exit; }; "                                                  \
    "samples() { drawtime export s --format csv --table counters 2>&1 | grep -c \"^$1,\"; }; "     \
    "more() { n=$(samples $1); while [ $(samples $1) = $n ]; do nap; done; }; "                    \
    "told() { until drawtime report s | grep -q \"$1\"; do nap; done; }; "                         \
    "drawtime record -o s " counters " -- agent nvidia stream frames=3 await=go frames=4 & " steps \
    "; touch go; wait $! && drawtime report s >report && "                                         \
    "drawtime export s --format csv --table counters >csv && grep '^Frames *7$' report"

static const ShellCase cases[] = {
    {"list", "drawtime counters >out", 0, NULL,
     "grep llvmpipe out; grep 'pipeline.input_vertices *discrete' out; "
     "grep 'process.cpu *always on' out; grep 'needs an NVIDIA GPU' out; grep 'geometry  ' out; "
     "[ $(grep -c amd.firmware_activity out) = 0 ]"},
    {"one-gpu-two-apis", "LIBGL_ALWAYS_SOFTWARE=1 drawtime counters >out", 0, NULL,
     "grep 'Its streaming counters are those above' out; [ $(grep -c 'process.cpu *always' out) = "
     "1 ]; "
     "[ $(grep -c 'pipeline.input_vertices *discrete' out) = 2 ]"},
    {"raw", "drawtime counters --raw >out", 0, NULL, "grep amd.firmware_activity out"},
    {"by-name", "drawtime counters 'process cpu' overdraw >out", 0, NULL,
     "grep process.cpu out; grep '= pipeline.fragment_invocations' out; grep 'Passes: 1' out"},
    {"by-uuid", "drawtime counters $(drawtime counters overdraw | sed -n 's/.*UUID //p') >out", 0,
     NULL, "grep '^ *overdraw' out"},
    {"mistyped", "drawtime counters pipeline.input_vertexes", 2,
     "Did you mean pipeline.input_vertices?"},
    {"no-driver", NO_DRIVER "drawtime counters >out", 0, NULL,
     "grep 'No GPU' out; grep 'process.memory *always on' out"},
    {"crashing-driver",
     "printf '{\"file_format_version\": \"1.0.0\", \"ICD\": {\"api_version\": \"1.3.0\", "
     "\"library_path\": \"%s/tests/app/libcrashing-driver.so\"}}' \"$G_TEST_BUILDDIR\" >d.json; "
     "VK_ICD_FILENAMES=$PWD/d.json VK_DRIVER_FILES=$PWD/d.json drawtime counters >out",
     0, NULL, "grep 'A driver crashed' out; grep process.cpu out"},
    {"bad-formula", FORMULAS("[x]\\nformula = 1 +\\n") "drawtime counters >out", 0,
     "mine.counters:2:", "grep overdraw out"},
    {"later-formula",
     "drawtime record -o s -- agent stream counters plan=1 frames=1; " FORMULAS(
         "[twice]\\nformula = 2 * pipeline.input_vertices\\n[x]\\nformula = 1 +\\n") "drawtime "
                                                                                     "report s "
                                                                                     "--json >json "
                                                                                     "2>err && "
                                                                                     "drawtime "
                                                                                     "export s "
                                                                                     "--format csv "
                                                                                     ">csv 2>>err",
     0, NULL,
     "grep '\"twice\"' json; grep ',pipeline.input_vertices,twice$' csv; "
     "grep ',draw,.*,100,200$' csv; [ $(grep -c mine.counters:4: err) = 2 ]"},
    {"record-bad-formula",
     FORMULAS("[x]\\nformula = 1 +\\n") "drawtime record --counters x -- agent stream frames=1", 0,
     "mine.counters:2:"},
    {"record-mistyped", "drawtime record --counters overdraw,overdrew -- touch ran", 125,
     "Did you mean overdraw?", "[ -z \"$(ls -A)\" ]"},
    {"record-unavailable", "drawtime record --counters gpu.power -- agent stream frames=2", 0,
     "gpu.power is not recorded on Fake GPU"},
    {"record-saved-set",
     FORMULAS("[set mine]\\ncounters = vertex_reuse\\n") "drawtime record --counters mine "
                                                         "--counters process.cpu -- sh -c 'echo "
                                                         "$DRAWTIME_COUNTERS >out; agent stream "
                                                         "frames=2'",
     0, NULL, "grep 'pipeline.input_vertices+pipeline.vertex_invocations' out"},
    {"plain-record-asks-no-driver",
     "LD_DEBUG=libs LD_DEBUG_OUTPUT=loads drawtime record -- agent stream frames=2", 0, NULL,
     "cat loads.* >all; grep -q libglib all; [ $(grep -c libvulkan all) = 0 ]"},
    {"nvml-crashes", NVIDIA("", "more gpu.busy; touch nvml.crash; told crashed; more gpu.busy"), 0,
     "from NVML have a gap",
     "grep 'NVML, from .* to .*crashed' report; grep '^gpu.power,watts,.*,123.456$' csv"},
    {"nvml-hangs", NVIDIA("", "more gpu.busy; touch nvml.hang; told answering"), 0,
     "from NVML have a gap", "grep 'NVML, from .* on: It stopped answering' report"},
    {"cupti-crashes",
     FORMULAS("[set raw]\\ncounters = nvidia.hw.lts_bytes\\n") NVIDIA(
         "--counters raw,shaders",
         "more nvidia.hw.sm_active; touch cupti.crash; told crashed; more nvidia.hw.sm_active"),
     0, "not recorded: nvidia.hw.instructions.",
     "grep 'CUPTI, from .* to .*crashed' report; grep "
     "'^nvidia.hw.lts_bytes,bytes_per_second,.*,125$' csv"},
    {"clocks-elsewhere", "drawtime record --stable-clocks -- agent stream frames=2", 0,
     "are not stable"},
};

static void test_json(void)
{
    g_autoptr(DrtTestRun) run =
        drt_test_run_drawtime(DRT_STRV("counters", "--json", "vertex_reuse", "gpu.power"), NULL);
    drt_test_assert_status(run, 0);
    g_autoptr(JsonNode) root = json_from_string(run->out, NULL);
    JsonObject *device = json_array_get_object_element(
        json_object_get_array_member(json_node_get_object(root), "devices"), 0);
    g_assert_cmpint(json_object_get_int_member(device, "passes"), ==, 1);
    JsonObject *counter =
        json_array_get_object_element(json_object_get_array_member(device, "counters"), 0);
    g_assert_cmpstr(json_object_get_string_member(counter, "id"), ==, "vertex_reuse");
    g_assert_cmpstr(json_object_get_string_member(counter, "sampling"), ==, "discrete");
    g_assert_true(json_object_get_null_member(counter, "reason"));
    counter = json_array_get_object_element(json_object_get_array_member(device, "unavailable"), 0);
    g_assert_cmpstr(json_object_get_string_member(counter, "unit"), ==, "watts");
    drt_test_assert_contains(json_object_get_string_member(counter, "reason"), "driver");
}

/* Values stay with their events, also when those were held at the limit until a swapchain came. */
static void test_values(gconstpointer script)
{
    g_autoptr(DrtTestRun) run = run_shell(script);
    drt_test_assert_status(run, 0);
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtTestCsv) csv = drt_test_export(path, NULL);
    g_assert_cmpuint(drt_test_csv_count(csv, "kind", "draw"), ==, 7 * FAKE_DRAWS);
    for (guint row = 0; row < csv->rows->len; row++) {
        const gboolean is_draw = g_str_equal(drt_test_csv_get(csv, row, "kind"), "draw");
        g_assert_cmpint(drt_test_csv_get_int(csv, row, "pipeline.input_vertices"), ==,
                        FAKE_VERTICES(drt_test_csv_get_int(csv, row, "frame")) *
                            (is_draw ? 1 : FAKE_DRAWS));
    }
}

static void test_demo(void)
{
    g_autofree char *demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    g_autofree char *path = drt_test_dup_temp_path("s");
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("record", "-o", path, "--counters", "Input vertices", "--", demo, "--headless",
                 "--frames", "30", "--draws", "100", "--size", "320x180", "--wave", "0.25"),
        NULL);
    drt_test_assert_status(run, 0);

    g_autoptr(DrtTestCsv) events = drt_test_export(path, NULL);
    g_assert_cmpuint(drt_test_csv_count(events, "pipeline.input_vertices", "3"), >=, 30);
    g_autoptr(DrtTestCsv) samples = drt_test_export(path, DRT_STRV("--table", "counters"));
    g_assert_cmpuint(drt_test_csv_count(samples, "counter", "process.cpu"), >, 0);
    g_assert_cmpuint(drt_test_csv_count(samples, "counter", "process.memory"), >, 0);
}

#define VALUES(options, steps)                                                                     \
    "drawtime record -o s " options " -- agent stream=present counters plan=1 " steps

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/counters", "", cases, G_N_ELEMENTS(cases));
    g_test_add_func("/counters/json", test_json);
    g_test_add_data_func("/counters/values", VALUES("", "frames=7"), test_values);
    g_test_add_data_func("/counters/values-at-limit",
                         VALUES("--frames 2", "frames=5 swapchain frames=9"), test_values);
    g_test_add_func("/counters/demo", test_demo);
    return g_test_run();
}
