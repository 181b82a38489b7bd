/* Which open DRM files stand for real use: those whose fdinfo shows work or memory. */
#include "backends/drm/sources.h"

#include "backends/drm/fdinfo.h"
#include "engine/wire/each.h"

/* The kernel knows no names of models, but udev has looked the ids up. */
static void name_gpu(const DrtGpu *gpu, DrtGpuUse *use)
{
    g_autofree char *path = g_strconcat(gpu->root, "/run/udev/data/+pci:", gpu->pci_slot, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) facts =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    const char *model = g_environ_getenv(facts, "E:ID_MODEL_FROM_DATABASE");
    g_strlcpy(use->driver, gpu->driver, sizeof use->driver);
    if (model || !gpu->pci_slot)
        g_strlcpy(use->name, model ? model : gpu->driver, sizeof use->name);
    else
        g_snprintf(use->name, sizeof use->name, "%s %s", gpu->driver, gpu->pci_slot);
}

static uint64_t weigh(const char *root, const DrtOpenDevice *device)
{
    g_autofree char *path = g_strdup_printf("%s/proc/%d/fdinfo/%d", root, device->pid, device->fd);
    g_autofree char *text = NULL;
    DrtDrmClient client;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !drt_fdinfo_parse(text, &client))
        return 0;
    uint64_t work = 0;
    for (uint32_t i = 0; i < client.engine_count; i++) {
        const DrtDrmEngine *engine = &client.engines[i];
        work += engine->has_time ? engine->busy_ns : engine->cycles;
    }
    /* Merely listing the GPUs takes a few pages of each. */
    return client.engine_count ? work : client.resident_bytes >> 24;
}

static void find(const char *root, const DrtOpenDevice *devices, guint count, GArray *uses)
{
    DRT_FOR_EACH (const DrtOpenDevice, device, devices, count) {
        DrtGpuUse use = {device->pid};
        if (!drt_gpu_describe_node(root, strrchr(device->path, '/') + 1, &use.device))
            continue;
        g_autoptr(DrtGpu) gpu = drt_gpu_find(root, &use.device);
        /* Reading fdinfo could wake it. */
        use.weight = gpu->driver && !drt_gpu_is_asleep(gpu) ? weigh(root, device) : 0;
        if (use.weight > 0) {
            name_gpu(gpu, &use);
            drt_gpu_uses_add(uses, &use);
        }
    }
}

const DrtGpuFinder drt_drm_finder = {"/dev/dri/", FALSE, find};
