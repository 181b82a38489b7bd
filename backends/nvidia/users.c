/* Which processes with an NVIDIA device open have a context on a GPU, by NVML's lists. */
#include "backends/nvidia/sources.h"

#include "backends/nvidia/nvml.h"

#define DEVICE_PREFIX "/dev/nvidia"

static void describe(const DrtNvml *nvml, DrtGpuUse *use)
{
    DrtDeviceAddress *address = &use->device.address;
    use->device.vendor_id = DRT_NVIDIA_VENDOR_ID;
    g_strlcpy(use->driver, "NVIDIA", sizeof use->driver);
    nvml->nvmlDeviceGetName(nvml->handle, use->name, sizeof use->name);

    NvmlPci pci = {0};
    if (nvml->nvmlDeviceGetPciInfo_v3(nvml->handle, &pci) == 0) {
        use->device.device_id = pci.ids >> 16;
        *address =
            (DrtDeviceAddress){.pci_domain = pci.domain, pci.bus, pci.device, .has_pci = TRUE};
    }
    /* "GPU-", then groups of hexadecimal digits. */
    char uuid[96] = "";
    nvml->nvmlDeviceGetUUID(nvml->handle, uuid, sizeof uuid);
    size_t digits = 0;
    for (const char *at = uuid + 4; *at && digits < 2 * sizeof address->uuid; at++) {
        if (g_ascii_isxdigit(*at)) {
            address->uuid[digits / 2] |= g_ascii_xdigit_value(*at) << (digits % 2 ? 0 : 4);
            digits++;
        }
    }
}

static gboolean holds_device(const DrtOpenDevice *devices, guint count, uint32_t pid)
{
    for (guint i = 0; i < count; i++) {
        if ((uint32_t)devices[i].pid == pid)
            return TRUE;
    }
    return FALSE;
}

/* The kernel gives the first PID namespace this number for good. */
static gboolean is_in_container(const char *root)
{
    g_autofree char *path = g_strconcat(root, "/proc/self/ns/pid", NULL);
    g_autofree char *name = g_file_read_link(path, NULL);
    return name && !g_str_equal(name, "pid:[4026531836]");
}

static void find_on_gpu(const DrtNvml *nvml, const char *root, const DrtOpenDevice *devices,
                        guint count, GArray *uses)
{
    DrtGpuUse use = {0};
    describe(nvml, &use);
    NvmlProcess processes[NVML_MAX_PROCESSES];
    uint32_t listed = 0;
    drt_nvml_list_processes(nvml, processes, &listed);
    gboolean knows_any = FALSE;
    for (uint32_t i = 0; i < listed; i++) {
        if (holds_device(devices, count, processes[i].pid)) {
            use.pid = (pid_t)processes[i].pid;
            use.weight = processes[i].used_bytes;
            drt_gpu_uses_add(uses, &use);
            knows_any = TRUE;
        }
    }

    /* In a container NVML may know processes by other numbers, so the open device has to do. */
    uint32_t minor = 0;
    if (knows_any || !is_in_container(root) ||
        nvml->nvmlDeviceGetMinorNumber(nvml->handle, &minor) != 0)
        return;
    g_autofree char *path = g_strdup_printf(DEVICE_PREFIX "%u", minor);
    for (guint i = 0; i < count; i++) {
        use.pid = devices[i].pid;
        if (g_str_equal(devices[i].path, path))
            drt_gpu_uses_add(uses, &use);
    }
}

static void find(const char *root, const DrtOpenDevice *devices, guint count, GArray *uses)
{
    DrtNvml nvml = {0};
    if (!drt_nvml_init(&nvml, NULL, NULL))
        return;
    uint32_t gpus = 0;
    nvml.nvmlDeviceGetCount_v2(&gpus);
    for (uint32_t i = 0; i < gpus; i++) {
        if (nvml.nvmlDeviceGetHandleByIndex_v2(i, &nvml.handle) == 0)
            find_on_gpu(&nvml, root, devices, count, uses);
    }
    drt_nvml_finish(&nvml);
}

const DrtGpuFinder drt_nvidia_finder = {DEVICE_PREFIX, TRUE, find};
