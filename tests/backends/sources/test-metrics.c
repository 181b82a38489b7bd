/* The table in AMD's gpu_metrics. */
#include "backends/amd/metrics.h"
#include "tests/backends/sources/machine.h"

typedef struct {
    int format;
    DrtAmdMetric metric;
    double scale;
    const char *fields[2]; /* the kernel's names; the second stands in for the first */
} Meaning;

static const Meaning meanings[] = {
    {1, DRT_AMD_BUSY, 1, {"average_gfx_activity"}},
    {1, DRT_AMD_MEMORY_BUSY, 1, {"average_umc_activity"}},
    {1, DRT_AMD_POWER, 1, {"average_socket_power"}},
    {1, DRT_AMD_CLOCK, 1e6, {"current_gfxclk"}},
    {1, DRT_AMD_SOC_CLOCK, 1e6, {"current_socclk"}},
    {1, DRT_AMD_MEMORY_CLOCK, 1e6, {"current_uclk"}},
    {1, DRT_AMD_TEMPERATURE, 1, {"temperature_edge"}},
    {1, DRT_AMD_HOTSPOT_TEMPERATURE, 1, {"temperature_hotspot"}},
    {1, DRT_AMD_MEMORY_TEMPERATURE, 1, {"temperature_mem"}},
    {1, DRT_AMD_FAN, 1, {"current_fan_speed"}},
    {1, DRT_AMD_PCIE_LANES, 1, {"pcie_link_width"}},
    {1, DRT_AMD_PCIE_SPEED, 1e8, {"pcie_link_speed"}},
    {1, DRT_AMD_VOLTAGE, 1e-3, {"voltage_gfx"}},
    {1, DRT_AMD_SOC_VOLTAGE, 1e-3, {"voltage_soc"}},
    {1, DRT_AMD_MEMORY_VOLTAGE, 1e-3, {"voltage_mem"}},
    {2, DRT_AMD_UNSCALED_BUSY, 1, {"average_gfx_activity"}},
    {2, DRT_AMD_TEMPERATURE, 1e-2, {"temperature_gfx"}},
    {2, DRT_AMD_SOC_TEMPERATURE, 1e-2, {"temperature_soc"}},
    {2, DRT_AMD_GRAPHICS_POWER, 1e-3, {"average_gfx_power"}},
    {2, DRT_AMD_SOC_POWER, 1e-3, {"average_soc_power"}},
    {2, DRT_AMD_CPU_POWER, 1e-3, {"average_cpu_power"}},
    {2, DRT_AMD_CLOCK, 1e6, {"current_gfxclk", "average_gfxclk_frequency"}},
    {2, DRT_AMD_MEMORY_CLOCK, 1e6, {"current_uclk", "average_uclk_frequency"}},
    {2, DRT_AMD_FABRIC_CLOCK, 1e6, {"current_fclk", "average_fclk_frequency"}},
    {3, DRT_AMD_BUSY, 1, {"average_gfx_activity"}},
    {3, DRT_AMD_TEMPERATURE, 1e-2, {"temperature_gfx"}},
    {3, DRT_AMD_POWER, 1e-3, {"average_apu_power"}},
    {3, DRT_AMD_GRAPHICS_POWER, 1e-3, {"average_gfx_power"}},
    {3, DRT_AMD_CPU_POWER, 1e-3, {"average_all_core_power"}},
    {3, DRT_AMD_CLOCK, 1e6, {"average_gfxclk_frequency"}},
    {3, DRT_AMD_MEMORY_CLOCK, 1e6, {"average_uclk_frequency"}},
    {3, DRT_AMD_DRAM_READS, 1e6, {"average_dram_reads"}},
    {3, DRT_AMD_DRAM_WRITES, 1e6, {"average_dram_writes"}},
};

static void check_recorded(JsonObject *files, const char *name, JsonNode *node, gpointer folder)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    size_t size_bytes = 0;
    DrtAmdMetrics metrics;
    g_assert_true(g_file_get_contents(path, &bytes, &size_bytes, NULL));
    g_assert_true(drt_amd_metrics_parse((guint8 *)bytes, size_bytes, NULL, &metrics, NULL));

    JsonObject *raw = json_node_get_object(node);
    const gint64 format = json_object_get_int_member(raw, "format_revision");
    for (const Meaning *meaning = meanings; meaning < meanings + G_N_ELEMENTS(meanings);
         meaning++) {
        if (meaning->format != format)
            continue;
        gint64 number = json_object_get_int_member(raw, meaning->fields[0]);
        if (number == 0xffff && meaning->fields[1])
            number = json_object_get_int_member(raw, meaning->fields[1]);
        assert_close(meaning->fields[0], metrics.values[meaning->metric],
                     number == 0xffff ? NO_VALUE : number * meaning->scale);
    }
    assert_close(name, metrics.values[DRT_AMD_THROTTLED],
                 g_str_equal(name, "mangohud-apu.bin") ? 100
                 : format == 1                         ? 0
                                                       : NO_VALUE);
}

static void test_recorded(void)
{
    g_autofree char *folder = dup_fixture_path("gpu_metrics");
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, "expected.json", NULL);
    g_autoptr(JsonParser) parser = json_parser_new();
    g_assert_true(json_parser_load_from_file(parser, path, NULL));
    JsonObject *files = json_node_get_object(json_parser_get_root(parser));
    g_assert_cmpuint(json_object_get_size(files), >=, 7);
    json_object_foreach_member(files, check_recorded, folder);
}

typedef struct {
    guint16 words[256];
} Table;

static Table make_table(int format, int content, int size_bytes)
{
    Table table;
    memset(&table, 0xff, sizeof table);
    table.words[0] = GUINT16_TO_LE(size_bytes);
    table.words[1] = GUINT16_TO_LE(format | content << 8);
    return table;
}

static void put(Table *table, int offset, guint64 value, int size_bytes)
{
    value = GUINT64_TO_LE(value);
    memcpy((char *)table + offset, &value, size_bytes);
}

static DrtAmdMetrics parse(const Table *table, const DrtAmdMetrics *earlier)
{
    const size_t size_bytes = GUINT16_FROM_LE(table->words[0]);
    g_autofree guint8 *exact = g_memdup2(table, size_bytes);
    DrtAmdMetrics metrics;
    g_assert_true(drt_amd_metrics_parse(exact, size_bytes, earlier, &metrics, NULL));
    g_assert_false(drt_amd_metrics_parse(exact, size_bytes - 1, NULL, &(DrtAmdMetrics){0}, NULL));
    return metrics;
}

/* The offsets are what a compiler makes of the kernel's structures. */
static void test_versions(void)
{
    const struct {
        int format, content, size_bytes, clock, memory_clock, temperature;
        DrtAmdMetric sensor;
        double celsius;
    } versions[] = {
        {1, 0, 80, 54, 58, 18, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {1, 1, 96, 54, 58, 6, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {1, 2, 104, 54, 58, 6, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {1, 3, 120, 54, 58, 6, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {1, 4, 288, 240, 280, 4, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {1, 5, 360, 312, 352, 4, DRT_AMD_HOTSPOT_TEMPERATURE, 90},
        {2, 0, 120, 80, 84, 16, DRT_AMD_TEMPERATURE, 0.9},
        {2, 1, 120, 76, 80, 4, DRT_AMD_TEMPERATURE, 0.9},
        {2, 2, 128, 76, 80, 4, DRT_AMD_TEMPERATURE, 0.9},
        {2, 3, 152, 76, 80, 4, DRT_AMD_TEMPERATURE, 0.9},
        {2, 4, 168, 76, 80, 4, DRT_AMD_TEMPERATURE, 0.9},
        {3, 0, 264, 174, 186, 4, DRT_AMD_TEMPERATURE, 0.9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        Table table = make_table(versions[i].format, versions[i].content, versions[i].size_bytes);
        put(&table, versions[i].clock, 2400, 2);
        put(&table, versions[i].memory_clock, 1000, 2);
        put(&table, versions[i].temperature, 90, 2);
        const DrtAmdMetrics metrics = parse(&table, NULL);
        for (DrtAmdMetric metric = 0; metric < DRT_AMD_METRICS; metric++)
            assert_close("a metric", metrics.values[metric],
                         metric == DRT_AMD_CLOCK          ? 2400e6
                         : metric == DRT_AMD_MEMORY_CLOCK ? 1000e6
                         : metric == versions[i].sensor   ? versions[i].celsius
                                                          : NO_VALUE);
    }
}

static void test_throttling(void)
{
    const struct {
        int bit, hotspot_celsius;
        double power, thermal, current;
    } cases[] = {{0, 60, 100, 0, 0},
                 {16, 60, 0, 0, 100},
                 {34, 60, 0, 100, 0},
                 {36, 110, 0, 100, 0},
                 {36, 54, 0, 0, 0},
                 /* The limits of the CPU beside it. */
                 {21, 60, 0, 0, 0},
                 {33, 60, 0, 0, 0},
                 {46, 60, 0, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Table table = make_table(1, 3, 120);
        put(&table, 6, cases[i].hotspot_celsius, 2);
        put(&table, 112, UINT64_C(1) << cases[i].bit, 8);
        const DrtAmdMetrics metrics = parse(&table, NULL);
        assert_close("power", metrics.values[DRT_AMD_THROTTLED_POWER], cases[i].power);
        assert_close("thermal", metrics.values[DRT_AMD_THROTTLED_THERMAL], cases[i].thermal);
        assert_close("current", metrics.values[DRT_AMD_THROTTLED_CURRENT], cases[i].current);
        assert_close("any", metrics.values[DRT_AMD_THROTTLED],
                     cases[i].power + cases[i].thermal + cases[i].current);
    }

    Table table = make_table(3, 0, 264);
    for (int offset = 228; offset < 256; offset += 4)
        put(&table, offset, 1000, 4);
    const DrtAmdMetrics earlier = parse(&table, NULL);
    put(&table, 236, 1003, 4);
    const DrtAmdMetrics later = parse(&table, &earlier);
    assert_close("power", later.values[DRT_AMD_THROTTLED_POWER], 100);
    assert_close("thermal", later.values[DRT_AMD_THROTTLED_THERMAL], 0);
}

static void test_unknown_version(void)
{
    const Table table = make_table(1, 9, 200);
    DrtAmdMetrics metrics;
    g_autoptr(GError) error = NULL;
    g_assert_false(drt_amd_metrics_parse((const guint8 *)&table, 200, NULL, &metrics, &error));
    drt_test_assert_contains(error->message, "version 1.9");
    g_assert_false(drt_amd_metrics_parse((const guint8 *)"", 0, NULL, &metrics, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/metrics/recorded", test_recorded);
    g_test_add_func("/metrics/versions", test_versions);
    g_test_add_func("/metrics/throttling", test_throttling);
    g_test_add_func("/metrics/unknown-version", test_unknown_version);
    return g_test_run();
}
