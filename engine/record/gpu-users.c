#include "engine/record/gpu-users.h"

#include "engine/record/backends.h"
#include "engine/record/process.h"

#include <dirent.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The next argument is the finder's prefix. Devices come on standard input, and uses go out. */
#define HOST_OPTION "--find-gpu-users"
#define HOST_TIMEOUT_S 10

void drt_gpu_uses_add(GArray *uses, const DrtGpuUse *use)
{
    for (guint i = 0; i < uses->len; i++) {
        DrtGpuUse *known = &g_array_index(uses, DrtGpuUse, i);
        if (known->pid == use->pid &&
            memcmp(&known->device.address, &use->device.address, sizeof use->device.address) == 0) {
            known->weight = MAX(known->weight, use->weight);
            return;
        }
    }
    g_array_append_vals(uses, use, 1);
}

static void add_open_devices(const char *root, pid_t pid, GArray *devices)
{
    g_autofree char *path = g_strdup_printf("%s/proc/%d/fd", root, pid);
    struct stat status;
    DIR *folder = stat(path, &status) == 0 && status.st_uid == geteuid() ? opendir(path) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        DrtOpenDevice device = {pid, (int)g_ascii_strtoll(entry->d_name, NULL, 10)};
        if (readlinkat(dirfd(folder), entry->d_name, device.path, sizeof device.path - 1) > 0 &&
            g_str_has_prefix(device.path, "/dev/"))
            g_array_append_val(devices, device);
    }
    closedir(folder);
}

static gboolean is_our_own(pid_t pid)
{
    g_autofree char *name = drt_process_dup_name(pid);
    return pid == getpid() ||
           g_strv_contains(
               (const char *const[]){"drawtime", "drawtime-window", "drawtime-source", NULL}, name);
}

static void find_in_host(const DrtGpuFinder *finder, const GArray *devices, GArray *uses)
{
    g_autoptr(GSubprocess) host =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                             G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         NULL, "/proc/self/exe", HOST_OPTION, finder->prefix, NULL);
    g_autoptr(GBytes) question = g_bytes_new(devices->data, devices->len * sizeof(DrtOpenDevice));
    g_autoptr(GBytes) answer = NULL;
    if (host && g_subprocess_communicate(host, question, NULL, &answer, NULL, NULL) &&
        g_subprocess_get_successful(host) && g_bytes_get_size(answer) % sizeof(DrtGpuUse) == 0)
        g_array_append_vals(uses, g_bytes_get_data(answer, NULL),
                            g_bytes_get_size(answer) / sizeof(DrtGpuUse));
}

static void ask(const DrtGpuFinder *finder, const GArray *all_devices, GArray *uses)
{
    const DrtBackends *backends = drt_backends_get();
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(DrtOpenDevice));
    for (guint i = 0; i < all_devices->len; i++) {
        const DrtOpenDevice *device = &g_array_index(all_devices, DrtOpenDevice, i);
        if (g_str_has_prefix(device->path, finder->prefix) && !is_our_own(device->pid))
            g_array_append_vals(devices, device, 1);
    }
    if (devices->len > 0 && finder->is_foreign && backends->can_isolate)
        find_in_host(finder, devices, uses);
    else if (devices->len > 0)
        finder->find(backends->root, (const void *)devices->data, devices->len, uses);
}

static int compare_weights(gconstpointer a, gconstpointer b)
{
    const DrtGpuUse *first = a, *second = b;
    return (first->weight < second->weight) - (first->weight > second->weight);
}

GArray *drt_find_gpu_uses(pid_t ancestor)
{
    const DrtBackends *backends = drt_backends_get();
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(DrtGpuUse));
    if (!backends->finders)
        return uses;

    g_autoptr(GArray) pids = drt_list_processes(backends->root);
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(DrtOpenDevice));
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        if (!ancestor || drt_process_descends_from(pid, ancestor))
            add_open_devices(backends->root, pid, devices);
    }
    for (const DrtGpuFinder *const *finder = backends->finders; *finder; finder++)
        ask(*finder, devices, uses);
    g_array_sort(uses, compare_weights);
    return uses;
}

void drt_gpu_finder_run_if_asked(char **argv)
{
    if (!argv[0] || g_strcmp0(argv[1], HOST_OPTION) != 0)
        return;
    const DrtBackends *backends = drt_backends_get();
    const DrtGpuFinder *const *finder = backends->finders;
    while (*finder && g_strcmp0((*finder)->prefix, argv[2]) != 0)
        finder++;
    if (!*finder)
        return;

    prctl(PR_SET_NAME, "drawtime-source");
    alarm(HOST_TIMEOUT_S);
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(DrtOpenDevice));
    for (DrtOpenDevice device; fread(&device, sizeof device, 1, stdin) == 1;)
        g_array_append_val(devices, device);
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(DrtGpuUse));
    (*finder)->find(backends->root, (const void *)devices->data, devices->len, uses);
    const gboolean is_sent =
        uses->len == 0 || fwrite(uses->data, sizeof(DrtGpuUse), uses->len, stdout) == uses->len;
    /* Not through the library's own handlers, which may wait for its threads. */
    _exit(is_sent && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
