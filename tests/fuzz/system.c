/* What the recorder learns from its machine: the files of /proc, /sys and udev, the output of
 * helper programs, and requests to its trigger. The first byte says which of them the rest stands
 * for.
 *
 * The machine is a private folder, to which the linker's --wrap also leads what is read in /proc.
 */
#include "backends/amd/sources.h"
#include "backends/drm/sources.h"
#include "backends/intel/sources.h"
#include "engine/doctor/parts.h"
#include "engine/record/helper.h"
#include "engine/record/loaders.h"
#include "engine/record/process.h"
#include "engine/record/sockets.h"
#include "engine/record/tracing.h"
#include "engine/record/trigger-listener.h"
#include "tests/fuzz/engine.h"

#include <math.h>
#include <unistd.h>

#define PROCESS "/proc/1/"
#define NODE "/sys/class/drm/renderD128"
#define DEVICE "/sys/class/drm/card0/device"
#define SLOT "0000:03:00.0"
#define TEXT(text) text, sizeof(text) - 1

static const char *root;
static bool is_made_up;
static GByteArray input;
static char *trigger_socket;

typeof(g_file_get_contents) __real_g_file_get_contents, __wrap_g_file_get_contents;
typeof(g_mapped_file_new) __real_g_mapped_file_new, __wrap_g_mapped_file_new;
typeof(drt_listen_at) __real_drt_listen_at, __wrap_drt_listen_at;
typeof(drt_helper_dup_text) __wrap_drt_helper_dup_text;

gboolean __wrap_g_file_get_contents(const char *path, char **text, gsize *size_bytes,
                                    GError **error)
{
    g_autofree char *moved =
        g_strconcat(is_made_up && g_str_has_prefix(path, "/proc/") ? root : "", path, NULL);
    return __real_g_file_get_contents(moved, text, size_bytes, error);
}

/* Whatever path the input names, the loader is ours. */
GMappedFile *__wrap_g_mapped_file_new(const char *path, gboolean is_writable, GError **error)
{
    return __real_g_mapped_file_new(is_made_up ? fuzz_get_path("loader") : path, is_writable,
                                    error);
}

GSocket *__wrap_drt_listen_at(const char *address, GUnixSocketAddressType type, GError **error)
{
    g_free(trigger_socket);
    trigger_socket = g_strdup(address);
    return __real_drt_listen_at(address, type, error);
}

char *__wrap_drt_helper_dup_text(const char *const *argv, GStrv environment, DrtHelperEnd *end,
                                 GCancellable *cancellable, GError **error)
{
    if (end)
        *end = DRT_HELPER_ANSWERED;
    return is_made_up ? g_strndup((const char *)input.data, input.len) : g_strdup("");
}

static bool read_process(void)
{
    g_autofree char *name = drt_process_dup_name(1);
    g_assert_true(g_utf8_validate(name, -1, NULL));
    g_autoptr(DrtLaunch) launch = drt_launch_new("", NULL);
    drt_process_describe(1, launch);
    g_free(drt_launch_dup_name(launch));
    g_auto(GStrv) environment = drt_process_dup_environment(1);
    g_strfreev(drt_radv_tracer.list_process_names(1, environment));
    return drt_process_has_variable(1, "A=1") && drt_process_descends_from(1, 7) &&
           drt_process_read_owner(1, &(pid_t){0}, &(uid_t){0});
}

static bool read_sockets(void)
{
    g_auto(GStrv) names = drt_list_sockets("drawtime");
    return *names;
}

/* Twice, for totals. Returns whether it gave any value. */
static bool read_source(const DrtSource *source, const DrtGpu *gpu)
{
    void *self = !source->serves || source->serves(gpu) ? source->open(gpu, 1, NULL) : NULL;
    g_autofree gboolean *wanted = g_new(gboolean, source->table.count);
    g_autofree double *values = g_new(double, source->table.count);
    bool has_value = false;
    for (int round = 0; self && round < 2; round++) {
        for (uint32_t row = 0; row < source->table.count; row++) {
            wanted[row] = TRUE;
            values[row] = NAN;
        }
        source->read(self, wanted, values, NULL);
        for (uint32_t row = 0; row < source->table.count; row++)
            has_value |= !isnan(values[row]);
    }
    if (self)
        source->close(self);
    return has_value;
}

static bool read_memory(void)
{
    return read_source(&drt_process_source, NULL);
}

static bool read_gpu(void)
{
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(DrtGpuUse));
    drt_drm_finder.find(root, &(DrtOpenDevice){1, 3, "/dev/dri/renderD128"}, 1, uses);
    g_autoptr(DrtGpu) gpu = drt_gpu_find(root, &(DrtStreamMessage){.address.render_minor = 128});
    read_source(&drt_intel_source, gpu);
    const bool has_sensor = read_source(&drt_amd_sysfs_source, gpu);
    return read_source(&drt_fdinfo_source, gpu) && has_sensor && uses->len;
}

static bool read_checkup(void)
{
    g_autoptr(GPtrArray) checks = drt_checks_new();
    g_autoptr(GArray) devices = drt_examine_architectures(checks, NULL);
    for (guint i = 0; i < checks->len; i++)
        g_assert_true(g_utf8_validate(((DrtCheck *)checks->pdata[i])->detail, -1, NULL));
    return devices->len;
}

static bool read_trial_of_traces(void)
{
    g_autofree char *obstacle = NULL;
    g_autoptr(DrtLaunch) launch = drt_launch_new("game", NULL);
    launch->thread_traces = TRUE;
    g_strfreev(drt_tracing_prepare(launch, g_new0(char *, 1), NULL, &obstacle));
    return obstacle;
}

static bool read_libraries(void)
{
    g_autofree char *complaint = drt_loader_dup_complaint(*drt_apis_get(), "game", (char *[]){0});
    return complaint;
}

static DrtTriggerAnswer obey(DrtTrigger trigger, const char *text, pid_t pid, gpointer unused)
{
    g_assert_true(trigger < DRT_TRIGGER_COUNT && g_utf8_validate(text, -1, NULL));
    return DRT_TRIGGER_OBEYED;
}

/* A request has one size, to which an input is filled up if its own is even. */
static bool read_request(void)
{
    uint8_t request[12 + 1024] = {0};
    const size_t size_bytes = MIN(input.len, sizeof request);
    memcpy(request, input.data, size_bytes);
    const int fd = drt_connect_to(trigger_socket, &(struct ucred){0});
    const size_t sent_bytes = size_bytes % 2 ? size_bytes : sizeof request;
    g_assert_no_errno(send(fd, request, sent_bytes, 0));
    uint8_t answer = DRT_TRIGGER_NOT_MEANT;
    while (recv(fd, &answer, 1, 0) < 0)
        g_main_context_iteration(NULL, TRUE);
    close(fd);
    return answer == DRT_TRIGGER_OBEYED;
}

static const uint32_t mark[] = {DRT_WIRE_MAGIC, DRT_TRIGGER_MARK, 0, 0x6948};

static const struct {
    bool (*read)(void);
    const char *path; /* or NULL, if it is no file */
    const void *good;
    size_t good_bytes;
} parts[] = {
    {read_process, PROCESS "stat", TEXT("1 (a) b) S 7 7 7 0 -1 4 9 0 0 0 1 2 0 0 20 0 3 0 55 9\n")},
    {read_process, PROCESS "status", TEXT("Name:\tgame\nTgid:\t1\nUid:\t1000\t1000\t1000\t1000\n")},
    {read_process, PROCESS "comm", TEXT("A-long-named-ga\n")},
    {read_process, PROCESS "cmdline", TEXT("C:\\Games\\A-long-named-game.exe\0-x\0\0\0")},
    {read_process, PROCESS "environ", TEXT("A=1\0MESA_PROCESS_NAME=game\0")},
    {read_memory, PROCESS "statm", TEXT("900 300 100 5 0 200 0\n")},
    {read_sockets, "/proc/net/unix",
     TEXT("Num Path\n0000: 00000002 00000000 00010000 0001 01 99 @drawtime/1\n")},
    {read_gpu, PROCESS "fdinfo/3",
     TEXT("drm-driver:\tamdgpu\ndrm-client-id:\t7\ndrm-pdev:\t" SLOT "\ndrm-engine-gfx:\t92 ns\n"
          "drm-cycles-rcs:\t28\ndrm-total-cycles-rcs:\t76\ndrm-memory-vram:\t2 MiB\n")},
    {read_gpu, DEVICE "/uevent", TEXT("DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=" SLOT "\n")},
    {read_gpu, DEVICE "/power/runtime_status", TEXT("active\n")},
    {read_gpu, DEVICE "/hwmon/hwmon2/temp1_input", TEXT("56000\n")},
    {read_gpu, "/run/udev/data/+pci:" SLOT, TEXT("I:5\nE:ID_MODEL_FROM_DATABASE=Navi 21\n")},
    {read_checkup, NULL,
     TEXT("loader\t1.3\nagent\t1\ndevice\tGPU\tMesa\t1.3\t0\t2\t1\t52.08\t1\nno-loader\tWhy\n")},
    {read_trial_of_traces, NULL, TEXT("opening\tA\nopened\nopening\tB\n")},
    {read_libraries, NULL, TEXT("\tlibc.so.6 => /c (0x1)\n\tlibAPI.so => /a/libAPI.so (0x2)\n")},
    {read_request, NULL, mark, sizeof mark},
};

static void put_file(const char *path, const void *bytes, size_t size_bytes)
{
    if (path)
        fuzz_write(path, bytes, size_bytes);
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return false;
    const size_t i = *bytes % G_N_ELEMENTS(parts);
    input = (GByteArray){(uint8_t *)bytes + 1, size_bytes - 1};
    put_file(parts[i].path, input.data, input.len);
    is_made_up = true;
    const bool is_taken = parts[i].read();
    is_made_up = false;
    put_file(parts[i].path, parts[i].good, parts[i].good_bytes);
    return is_taken;
}

static void make_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(fuzz_get_path(path));
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
}

static void put_link(const char *path, const char *target)
{
    make_folder_of(path);
    g_assert_no_errno(symlink(target, fuzz_get_path(path)));
}

static void prepare(GPtrArray *seeds)
{
    static const char *const no_variables[] = {NULL};
    /* Its programs need only exist. */
    static const DrtApi api = {"API",
                               "vulkan",
                               DRT_ENTRY_LAYER,
                               "API_LAYERS",
                               .agent = {".", "/"},
                               .stand_in = {"./libAPI.so", "/libAPI.so"},
                               .checkup = {".", "/"},
                               .driver_variables = no_variables,
                               .driver_trial = "",
                               .agent_trial = "",
                               .loader_packages = {"a", "a", "a"},
                               .driver_packages = {"b", "b", "b"}};
    static const DrtApi *const apis[] = {&api, NULL};
    static const DrtBackends backends = {.root = "/nowhere", .tracer = &drt_radv_tracer};
    static DrtTriggerListener *listener;
    drt_apis_set(apis);
    drt_backends_set(&backends);
    listener = drt_trigger_listener_new(obey, NULL);
    g_assert_nonnull(listener);

    root = fuzz_get_path("");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].path)
            make_folder_of(parts[i].path);
        put_file(parts[i].path, parts[i].good, parts[i].good_bytes);
        fuzz_add_tagged_seed(seeds, i, parts[i].good, parts[i].good_bytes);
    }
    put_file("loader", TEXT("No layers"));
    put_link(NODE "/device", "../card0/device");
    put_link(DEVICE "/drm/renderD128", ".");
    put_link(PROCESS "fd/3", "/dev/dri/renderD128");
}

const FuzzTarget fuzz_system = {"system", prepare, run, 400};
