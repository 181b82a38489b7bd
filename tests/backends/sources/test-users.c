/* Programs without an agent that use a GPU: real processes, whose open devices are made up. */
#include "app/backends.h"
#include "engine/record/discovery.h"
#include "engine/record/process.h"
#include "tests/backends/sources/fake-nvidia.h"
#include "tests/backends/sources/machine.h"
#include "tests/engine/record/harness.h"
#include "tests/support/targets.h"

#define BUSY                                                                                       \
    "drm-client-id: 1\ndrm-pdev: 0000:03:00.0\ndrm-engine-gfx: 5000 ns\ndrm-memory-vram: 64 MiB\n"
#define IDLE "drm-client-id: 2\ndrm-pdev: 0000:03:00.0\ndrm-memory-vram: 12 KiB\n"

static void use_made_up_machine(void)
{
    static DrtBackends backends;
    g_autofree char *root = drt_test_dup_temp_path(".");
    backends = drt_app_backends;
    backends.root = g_intern_string(root);
    drt_backends_set(&backends);
    put_file(CARD "device/uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:03:00.0\n");
    put_file(CARD "device/drm/renderD128", "");
    put_file(CARD "device/gpu_busy_percent", "42\n");
    put_link("sys/class/drm/renderD128", "card0");
}

static void put_device(pid_t pid, int fd, const char *device, const char *fdinfo)
{
    g_autofree char *link = g_strdup_printf("proc/%d/fd/%d", pid, fd);
    g_autofree char *path = g_strdup_printf("proc/%d/fdinfo/%d", pid, fd);
    put_link(link, device);
    put_file(path, fdinfo);
}

static DrtTestRun *start_user(const char *device, const char *fdinfo)
{
    DrtTestRun *run = drt_test_start(DRT_STRV("sleep", "300"), DRT_STRV("STARTED=1"));
    /* Starting returns in the midst of exec, before the process has an environment to read. */
    drt_test_wait_until(drt_process_has_variable(run->pid, "STARTED=1"));
    put_device(run->pid, 5, device, fdinfo);
    return run;
}

static void end_user(DrtTestRun *run)
{
    g_subprocess_force_exit(run->process);
    drt_test_finish(run);
    drt_test_run_free(run);
}

/* The name of the GPU that it is found on, or NULL. */
static const char *find_gpu(pid_t pid)
{
    g_autoptr(GArray) uses = drt_find_gpu_uses(pid);
    g_assert_cmpuint(uses->len, <=, 1);
    return uses->len ? g_intern_string(g_array_index(uses, DrtGpuUse, 0).name) : NULL;
}

static void test_drm(void)
{
    use_made_up_machine();
    DrtTestRun *busy = start_user("/dev/dri/renderD128", BUSY);
    put_device(busy->pid, 6, "/dev/dri/card0", BUSY);
    DrtTestRun *idle = start_user("/dev/dri/renderD128", IDLE);
    DrtTestRun *other = start_user("/dev/null", BUSY);
    g_assert_cmpstr(find_gpu(busy->pid), ==, "amdgpu 0000:03:00.0");
    g_assert_null(find_gpu(idle->pid));
    g_assert_null(find_gpu(other->pid));

    put_file("run/udev/data/+pci:0000:03:00.0", "I:1\nE:ID_MODEL_FROM_DATABASE=Navi 21\n");
    g_autoptr(GPtrArray) programs = drt_discover();
    g_assert_cmpuint(programs->len, ==, 1);
    const DrtRunningProgram *program = programs->pdata[0];
    g_assert_cmpint(program->pid, ==, busy->pid);
    g_assert_cmpstr(program->name, ==, "sleep");
    g_assert_cmpstr(program->device, ==, "Navi 21");
    g_assert_false(program->has_agent);
    g_assert_true(isnan(program->frames_per_s));

    put_file(CARD "device/power/runtime_status", "suspended\n");
    g_assert_null(find_gpu(busy->pid));
    end_user(busy);
    end_user(idle);
    end_user(other);
}

static void test_nvidia(void)
{
    use_made_up_machine();
    DrtTestRun *working = start_user("/dev/nvidia0", "");
    put_device(working->pid, 6, "/dev/nvidia1", "");
    DrtTestRun *looking = start_user("/dev/nvidia0", "");
    fake_nvidia = (FakeNvidia){.compute_pid = working->pid};
    g_autoptr(GArray) uses = drt_find_gpu_uses(0);
    g_assert_cmpuint(uses->len, ==, 1);
    const DrtGpuUse *use = &g_array_index(uses, DrtGpuUse, 0);
    g_assert_cmpint(use->pid, ==, working->pid);
    g_assert_cmpstr(use->name, ==, "Fake H200");
    g_assert_cmphex(use->device.device_id, ==, 0x2330);
    g_assert_cmpuint(use->device.address.pci_bus, ==, 2);
    g_assert_cmphex(use->device.address.uuid[0], ==, 0x02);
    g_assert_cmphex(use->device.address.uuid[15], ==, 0xaf);
    g_assert_cmpint(fake_nvidia.nvml_users, ==, 0);

    put_link("proc/self/ns/pid", "pid:[4026532000]");
    g_assert_cmpstr(find_gpu(looking->pid), ==, "Fake H100");
    end_user(working);
    end_user(looking);
}

static gboolean has_sample(const char *path, const char *id, const char *value)
{
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("export", path, "--format", "csv", "--table", "counters"), NULL);
    g_autofree char *pattern = g_strdup_printf("^(?=.*\\Q%s\\E\\b).*,%s\r?$", id, value);
    return g_regex_match_simple(pattern, run->out, G_REGEX_MULTILINE, 0);
}

static void test_attach(void)
{
    use_made_up_machine();
    DrtTestRun *run = start_user("/dev/dri/renderD128", BUSY);
    g_autoptr(DrtRecorder) limited =
        drt_test_record_running(run->pid, NULL, &(DrtRecorderOptions){.frame_limit = 5}, NULL);
    drt_test_wait_until(drt_recorder_get_error(limited));
    drt_test_assert_contains(drt_recorder_get_error(limited)->message, "cannot be counted");

    g_autoptr(DrtRecorder) recorder = drt_test_record_running(run->pid, NULL, NULL, NULL);
    const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
    const char *path = drt_recorder_get_path(recorder);
    drt_test_wait_until(status->counters_only && has_sample(path, "gpu.busy", "42") &&
                        has_sample(path, "process.gpu_memory", "67108864"));
    end_user(run);
    drt_test_wait_until(status->state == DRT_RECORDER_FINISHED);
    g_assert_no_error(drt_recorder_get_error(recorder));

    g_autoptr(DrtTestRun) report = drt_test_run_drawtime(DRT_STRV("report", path), NULL);
    drt_test_assert_status(report, 0);
    drt_test_assert_contains(report->out, "drawtime run -- sleep");
    drt_test_assert_contains(report->out, "amdgpu 0000:03:00.0");
    g_assert_null(strstr(report->out, "\nFrames "));
}

static void keep_note(DrtRecorder *recorder, const char *text, char **note)
{
    g_free(*note);
    *note = g_strdup(text);
}

/* It uses the GPU, but its agent is yet to come. */
static void test_splash_screen(void)
{
    use_made_up_machine();
    g_setenv(DRT_ENV_ENABLE, "1", TRUE);
    DrtTestRun *run = start_user("/dev/dri/renderD128", BUSY);
    g_unsetenv(DRT_ENV_ENABLE);
    g_autoptr(DrtRecorder) recorder =
        drt_test_record_running(run->pid, NULL, &(DrtRecorderOptions){.frame_limit = 5}, NULL);
    g_autofree char *note = NULL;
    g_signal_connect(recorder, "note", G_CALLBACK(keep_note), &note);
    drt_test_wait_until(note || drt_recorder_get_error(recorder));
    g_assert_no_error(drt_recorder_get_error(recorder));
    drt_test_assert_contains(note, "the recording waited");
    end_user(run);
}

int main(int argc, char **argv)
{
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/users/drm", test_drm);
    g_test_add_func("/users/nvidia", test_nvidia);
    g_test_add_func("/users/attach", test_attach);
    g_test_add_func("/users/splash-screen", test_splash_screen);
    return g_test_run();
}
