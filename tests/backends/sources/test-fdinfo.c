/* What a process does with its GPU, by the kernel's fdinfo. */
#include "backends/drm/fdinfo.h"
#include "tests/backends/sources/machine.h"

#define PID 7
#define OURS "drm-pdev:\t0000:03:00.0\n"

static gboolean parse_fixture(const char *name, DrtDrmClient *client)
{
    g_autofree char *path = dup_fixture_path(name);
    g_autofree char *text = NULL;
    if (path)
        g_assert_true(g_file_get_contents(path, &text, NULL, NULL) &&
                      drt_fdinfo_parse(text, client));
    return path != NULL;
}

static void test_recorded(void)
{
    DrtDrmClient client;
    if (!parse_fixture("fdinfo/i915.txt", &client))
        return;
    g_assert_cmpstr(client.pci_slot, ==, "0000:00:02.0");
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "render")->busy_ns, ==, 9288864723);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "copy")->busy_ns, ==, 2035071108);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "video")->capacity, ==, 2);
    g_assert_false(client.has_memory);

    parse_fixture("fdinfo/xe.txt", &client);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "rcs")->cycles, ==, 28257900);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "rcs")->total_cycles, ==, 7655183225);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "ccs")->capacity, ==, 4);
    g_assert_cmpuint(client.local_bytes, ==, 23992 << 10);
    g_assert_cmpuint(client.resident_bytes, ==, (23992 + 192) << 10);

    parse_fixture("fdinfo/panfrost.txt", &client);
    g_assert_cmpuint(drt_drm_client_find_engine(&client, "fragment")->busy_ns, ==, 1846584880);
    g_assert_cmpuint(client.resident_bytes, ==, 36496 << 10);
}

static void test_odd_text(void)
{
    DrtDrmClient client;
    g_assert_false(drt_fdinfo_parse("", &client));
    g_assert_false(drt_fdinfo_parse("pos:\t0\ndrm-client-id:\n:\ndrm-engine-", &client));

    g_autoptr(GString) text = g_string_new("drm-client-id: 1\ndrm-engine-capacity-gfx: 0\n"
                                           "drm-memory-vram: 2 MiB\ndrm-resident-vram: 2048 KiB\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text, "drm-engine-%0*d: 1 ns\n", i, i);
    g_assert_true(drt_fdinfo_parse(text->str, &client));
    g_assert_cmpuint(client.engine_count, ==, DRT_MAX_DRM_ENGINES);
    g_assert_cmpuint(client.engines[0].capacity, ==, 1);
    g_assert_cmpuint(client.resident_bytes, ==, 2 << 20);
}

G_GNUC_PRINTF(2, 3) static void put_client(int fd, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = g_strdup_printf("proc/%d/fdinfo/%d", PID, fd);
    put_file(path, text);
}

static Machine *open_with(const char *uevent, int descriptors)
{
    put_file(CARD "device/uevent", uevent);
    put_file(CARD "device/drm/renderD128", "");
    for (int fd = 0; fd <= descriptors; fd++) {
        g_autofree char *path = g_strdup_printf("proc/%d/fd/%d", PID, fd);
        put_link(path, fd ? "/dev/dri/renderD128" : "/dev/dri/renderD129");
    }
    put_client(0, "drm-client-id: 99\ndrm-resident-memory: 1 MiB\n");
    return machine_open(&(DrtStreamMessage){.address.render_minor = 128}, NULL, PID);
}

/* Descriptors 1 and 2 share a client, and 4 is another GPU's. */
static GHashTable *read_xe(const Machine *machine, int busy, int total)
{
    const int ids[] = {0, 5, 5, 6, 8};
    for (int fd = 1; fd <= 4; fd++)
        put_client(fd,
                   "drm-client-id: %d\n%sdrm-resident-vram0: 3 MiB\ndrm-resident-gtt: 1024 KiB\n"
                   "drm-cycles-rcs: %d\ndrm-total-cycles-rcs: %d\n"
                   "drm-cycles-vcs: %d\ndrm-total-cycles-vcs: %d\ndrm-engine-capacity-vcs: 2\n",
                   ids[fd], fd < 4 ? OURS : "drm-pdev: 0000:00:02.0\n", busy, total, 4 * busy,
                   total);
    return read_source_of(machine, "process.gpu_busy", NULL);
}

static void test_cycles(void)
{
    g_autoptr(Machine) machine = open_with("DRIVER=xe\nPCI_SLOT_NAME=0000:03:00.0\n", 4);
    const struct {
        int busy, total;
        double percent;
    } steps[] = {{100, 1000, NO_VALUE}, {200, 2000, 20}, {150, 3000, 0}, {250, 4000, 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(GHashTable) reading = read_xe(machine, steps[i].busy, steps[i].total);
        assert_close("busy", get_value(reading, "process.gpu_busy"), steps[i].percent);
        assert_close("video", get_value(reading, "process.video_busy"), 2 * steps[i].percent);
        assert_close("compute", get_value(reading, "process.compute_busy"), NO_VALUE);
        assert_close("memory", get_value(reading, "process.gpu_memory"), 8 << 20);
        assert_close("local", get_value(reading, "process.video_memory"), 6 << 20);
    }
}

typedef struct {
    const char *uevent;
    const char *before;
    const char *after; /* 30 ms of work later */
    const char *zero_id;
    const char *cycles_id; /* with a cycle in each nanosecond */
} Timed;

static const Timed timed[] = {
    {"DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0\n", OURS, OURS "drm-engine-compute: 30000000 ns\n",
     "process.graphics_busy"},
    {"DRIVER=i915\nPCI_SLOT_NAME=0000:03:00.0\n",
     OURS "drm-engine-render: 5 ns\ndrm-engine-copy: 9 ns\n",
     OURS "drm-engine-render: 30000005 ns\ndrm-engine-copy: 9 ns\n", "process.copy_busy"},
    {"DRIVER=msm_dpu\n", "drm-engine-gpu: 0 ns\ndrm-cycles-gpu: 0\n",
     "drm-engine-gpu: 30000000 ns\ndrm-cycles-gpu: 30000000\n", NULL, "process.gpu_cycles"},
    {"DRIVER=panfrost\n", "drm-engine-fragment: 0 ns\ndrm-engine-vertex-tiler: 4 ns\n",
     "drm-engine-fragment: 30000000 ns\ndrm-engine-vertex-tiler: 4 ns\n", "process.vertex_busy"},
};

static void test_time(gconstpointer data)
{
    const Timed *test = data;
    g_autoptr(Machine) machine = open_with(test->uevent, 1);
    put_client(1, "drm-client-id: 1\n%s", test->before);
    const gint64 start_us = g_get_monotonic_time();
    g_hash_table_unref(read_source_of(machine, "process.gpu_busy", NULL));
    g_usleep(50000);
    put_client(1, "drm-client-id: 1\n%s", test->after);
    g_autoptr(GHashTable) reading = read_source_of(machine, "process.gpu_busy", NULL);

    const double percent = get_value(reading, "process.gpu_busy");
    g_assert_cmpfloat(percent, <=, 60);
    g_assert_cmpfloat(percent, >=, 100.0 * 30000 / (g_get_monotonic_time() - start_us + 1));
    assert_close("memory", get_value(reading, "process.gpu_memory"), NO_VALUE);
    if (test->zero_id)
        assert_close(test->zero_id, get_value(reading, test->zero_id), 0);
    if (test->cycles_id)
        assert_close(test->cycles_id, get_value(reading, test->cycles_id), percent * 1e7);
}

static void test_profiling_off(void)
{
    g_autoptr(Machine) machine = open_with("DRIVER=panfrost\n", 1);
    put_client(1, "drm-client-id: 1\ndrm-curfreq-fragment: 8 Hz\ndrm-resident-memory: 4 KiB\n");
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) reading = read_source_of(machine, "process.gpu_busy", &error);
    drt_test_assert_contains(error->message, "profiling");
    assert_close("busy", get_value(reading, "process.gpu_busy"), NO_VALUE);
    assert_close("memory", get_value(reading, "process.gpu_memory"), 4096);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fdinfo/recorded", test_recorded);
    g_test_add_func("/fdinfo/odd-text", test_odd_text);
    g_test_add_func("/fdinfo/xe", test_cycles);
    g_test_add_data_func("/fdinfo/amdgpu", &timed[0], test_time);
    g_test_add_data_func("/fdinfo/i915", &timed[1], test_time);
    g_test_add_data_func("/fdinfo/msm", &timed[2], test_time);
    g_test_add_data_func("/fdinfo/panfrost", &timed[3], test_time);
    g_test_add_func("/fdinfo/profiling-off", test_profiling_off);
    return g_test_run();
}
