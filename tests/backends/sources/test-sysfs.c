/* Finding the GPU, and the sensors in its sysfs files. */
#include "app/backends.h"
#include "engine/counters/naming.h"
#include "engine/record/common-counters.h"
#include "tests/backends/sources/machine.h"

#define AMD 0x1002
#define INTEL 0x8086

typedef struct {
    const char *name;
    uint32_t bus;
    uint32_t device;
    Expected expected[16];
} Recorded;

/* The values are those that LACT reads from the same files. */
static const Recorded recorded[] = {
    {"rx6900xt",
     0x0c,
     0,
     {{"gpu.busy", 3},
      {"gpu.clock", 500e6},
      {"gpu.memory_clock", 1000e6},
      {"gpu.power", 36},
      {"gpu.power_limit", 289},
      {"gpu.temperature", 56},
      {"amd.hotspot_temperature", 59},
      {"gpu.memory_temperature", 54},
      {"amd.memory_regulator_temperature", 51},
      {"amd.soc_clock", 800e6},
      {"gpu.throttled", 0},
      {"gpu.memory_used", 668274688},
      {"gpu.memory_total", 17163091968}}},
    {"rx580",
     0x09,
     0,
     {{"gpu.busy", 11},
      {"gpu.clock", 798.08e6},
      {"gpu.power", 41.045},
      {"gpu.fan", 595},
      {"gpu.voltage", 0.975},
      {"amd.hotspot_temperature", NO_VALUE},
      {"gpu.throttled", NO_VALUE}}},
    {"vega56", 0x0b, 0, {{"gpu.power", 8}, {"gpu.memory_clock", 167e6}, {"gpu.temperature", 38}}},
    {"rx5700xt", 0x28, 0, {{"gpu.power", 29}, {"gpu.memory_temperature", 62}}},
    {"rx7600s",
     0x03,
     0,
     {{"gpu.memory_clock", 96e6},
      {"amd.soc_clock", 711e6},
      {"gpu.throttled_thermal", 0},
      {"amd.soc_regulator_temperature", NO_VALUE}}},
    {"rx9070",
     0x03,
     0,
     {{"gpu.busy", 25},
      {"gpu.memory_clock", 1124e6},
      {"amd.soc_clock", 1200e6},
      {"gpu.fan", 1944}}},
    {"phoenix",
     0x64,
     0,
     {{"gpu.busy", 0},
      {"gpu.clock", 800e6},
      {"gpu.power", 3.103},
      {"amd.graphics_power", 0.585},
      {"amd.soc_power", 0.743},
      {"amd.cpu_power", NO_VALUE}}},
    {"strixpoint",
     0xc1,
     0,
     {{"gpu.power", 9.087},
      {"amd.graphics_power", 1.536},
      {"amd.soc_temperature", 40.62},
      {"gpu.voltage", NO_VALUE},
      {"gpu.throttled_power", 0}}},
    {"a380-i915",
     0x0b,
     0,
     {{"gpu.clock", 600e6},
      {"intel.requested_clock", 600e6},
      {"gpu.power", 25637.161804},
      {"gpu.power_limit", 55},
      {"gpu.temperature", 55},
      {"gpu.voltage", 0.603},
      {"intel.asleep", 653.4},
      {"gpu.throttled_thermal", 0}}},
    {"a380-xe",
     0x08,
     0,
     {{"gpu.clock", 0},
      {"intel.requested_clock", 300e6},
      {"gpu.power", 59540.97052},
      {"gpu.power_limit", 55},
      {"gpu.temperature", 56},
      {"gpu.memory_temperature", 54},
      {"gpu.voltage", 0.605},
      {"gpu.fan", 945},
      {"gpu.throttled_power", 0}}},
    {"tigerlake", 0, 2, {{"intel.requested_clock", 1100e6}, {"gpu.power", NO_VALUE}}},
};

static void test_recorded(gconstpointer data)
{
    const Recorded *test = data;
    g_autofree char *name = g_build_filename("sysfs", "lact", test->name, NULL);
    g_autofree char *folder = dup_fixture_path(name);
    if (!folder)
        return;
    put_link("sys/class/drm", folder);
    const DrtStreamMessage device = at_pci(0, test->bus, test->device);
    g_autoptr(Machine) machine = machine_open(&device, NULL, 0);
    assert_readings(machine, test->expected);
}

static char *dup_card_name(DrtStreamMessage device)
{
    g_autofree char *root = drt_test_dup_temp_path(".");
    g_autoptr(DrtGpu) gpu = drt_gpu_find(root, &device);
    return gpu->card_folder ? g_path_get_basename(gpu->card_folder) : g_strdup("none");
}

static void test_finding(void)
{
    put_file(CARD "device/uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:03:00.0\n");
    put_link("sys/class/drm/card0-DP-1", "card0");
    put_file("sys/class/drm/card1/device/uevent", "PCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:0a:00.0\n");
    put_file("sys/class/drm/card1/device/drm/renderD129", "");
    put_file("sys/class/drm/card2/device/uevent", "PCI_ID=8086:9A49\nPCI_SLOT_NAME=0000:00:02.0\n");
    const struct {
        DrtStreamMessage device;
        const char *card;
    } cases[] = {
        {at_pci(AMD, 3, 0), "card0"},
        {at_pci(AMD, 10, 0), "card1"},
        {{.address.render_minor = 129}, "card1"},
        {{.vendor_id = INTEL, .device_id = 0x9a49}, "card2"},
        {{.vendor_id = AMD, .device_id = 0x73bf}, "none"}, /* either of two */
        {{.vendor_id = INTEL, .device_id = 0x9a49, .address = {.pci_bus = 7, .has_pci = 1}},
         "none"},
        {{.vendor_id = 0x10005}, "none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *card = dup_card_name(cases[i].device);
        g_assert_cmpstr(card, ==, cases[i].card);
    }
}

static void test_amd(void)
{
    put_file(CARD "device/uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0\n");
    put_file(CARD "device/gpu_busy_percent", "97\n");
    put_file(CARD "device/mem_busy_percent", "N/A\n");
    put_file(CARD "device/hwmon/hwmon7/power1_input", "212500000\n");
    put_file(CARD "device/hwmon/hwmon7/temp1_input", "-5000\n");
    put_file(CARD "device/hwmon/hwmon7/in0_input", "0\n");
    put_file(CARD "device/hwmon/hwmon7/fan1_input", "0\n");
    const DrtStreamMessage device = at_pci(AMD, 3, 0);
    g_autoptr(Machine) machine = machine_open(&device, NULL, 0);
    assert_readings(machine, (Expected[]){{"gpu.busy", 97},
                                          {"gpu.power", 212.5},
                                          {"gpu.temperature", -5},
                                          {"gpu.fan", 0},
                                          {"gpu.voltage", NO_VALUE},
                                          {"gpu.memory_busy", NO_VALUE},
                                          {"gpu.clock", NO_VALUE},
                                          {NULL}});

    put_file(CARD "device/gpu_busy_percent", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) reading = read_source_of(machine, "gpu.busy", &error);
    drt_test_assert_contains(error->message, "gpu_busy_percent");
    assert_close("busy", get_value(reading, "gpu.busy"), NO_VALUE);
    assert_close("power", get_value(reading, "gpu.power"), 212.5);

    g_assert_false(drt_gpu_is_asleep(machine->gpu));
    put_file(CARD "device/power/runtime_status", "suspended\n");
    g_assert_true(drt_gpu_is_asleep(machine->gpu));
}

static void test_intel(void)
{
    put_file(CARD "device/uevent", "DRIVER=i915\nPCI_SLOT_NAME=0000:00:02.0\n");
    put_file(CARD "gt_act_freq_mhz", "1350\n");
    put_file(CARD "device/hwmon/hwmon2/power1_max", "0\n");
    put_file(CARD "gt/gt0/throttle_reason_pl1", "0\n");
    put_file(CARD "gt/gt0/throttle_reason_pl2", "1\n");
    put_file(CARD "gt/gt0/throttle_reason_thermal", "0\n");
    const DrtStreamMessage device = at_pci(INTEL, 0, 2);
    g_autoptr(Machine) machine = machine_open(&device, NULL, 0);
    assert_readings(machine, (Expected[]){{"gpu.clock", 1350e6},
                                          {"gpu.throttled_power", 100},
                                          {"gpu.throttled_thermal", 0},
                                          {"gpu.power", NO_VALUE},
                                          {"gpu.power_limit", NO_VALUE},
                                          {"amd.gtt_used", NO_VALUE},
                                          {NULL}});
}

static void test_process(void)
{
    g_autoptr(Machine) machine = machine_open(&(DrtStreamMessage){0}, NULL, getpid());
    g_autoptr(GHashTable) before = read_source_of(machine, "process.cpu", NULL);
    const size_t size_bytes = 64 << 20;
    g_autofree char *memory = g_malloc(size_bytes);
    for (size_t at = 0; at < size_bytes; at += 512)
        ((volatile char *)memory)[at] = 1;
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)
        continue;

    g_autoptr(GHashTable) after = read_source_of(machine, "process.cpu", NULL);
    g_assert_cmpfloat(get_value(after, "process.cpu") - get_value(before, "process.cpu"), >=, 10);
    g_assert_cmpfloat_with_epsilon(get_value(after, "process.cpu"),
                                   100.0 * clock() / CLOCKS_PER_SEC, 1);
    g_assert_cmpfloat_with_epsilon(get_value(after, "process.memory") -
                                       get_value(before, "process.memory"),
                                   size_bytes, size_bytes / 4.0);
}

/* One id has one meaning, whichever source gives it. */
static void test_tables(void)
{
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const DrtSource *const *source = drt_app_backends.sources; *source; source++) {
        for (uint32_t i = 0; i < (*source)->table.count; i++) {
            const DrtSourceCounter *row = drt_source_table_get(&(*source)->table, i);
            const DrtCounter counter = drt_source_describe(*source, row);
            g_assert_true(drt_counter_id_is_valid(counter.id));
            if (row->reading != DRT_READING_CONSTANT &&
                !(*counter.name && *counter.group && *counter.description))
                g_error("%s is not described", counter.id);
            char *meaning = g_strdup_printf("%s %d", counter.name, counter.traits.unit);
            if (g_hash_table_contains(meanings, counter.id))
                g_assert_cmpstr(g_hash_table_lookup(meanings, counter.id), ==, meaning);
            g_hash_table_insert(meanings, (char *)counter.id, meaning);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++) {
        g_autofree char *path = g_strconcat("/sysfs/recorded/", recorded[i].name, NULL);
        g_test_add_data_func(path, &recorded[i], test_recorded);
    }
    g_test_add_func("/sysfs/finding", test_finding);
    g_test_add_func("/sysfs/amd", test_amd);
    g_test_add_func("/sysfs/intel", test_intel);
    g_test_add_func("/sysfs/process", test_process);
    g_test_add_func("/sysfs/tables", test_tables);
    return g_test_run();
}
