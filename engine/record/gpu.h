/* Finds the kernel's side of the device that a program uses. It reads only what sysfs has cached,
 * so it wakes no GPU. Any thread. */
#pragma once

#include "engine/wire/message.h"

#include <glib.h>
#include <sys/types.h>

/* What could not be found is NULL. */
typedef struct {
    uint32_t vendor_id;
    uint32_t device_id;
    DrtDeviceAddress address;
    char *root;        /* before /sys, /proc and /dev: empty, except in tests */
    char *pci_slot;    /* "0000:03:00.0" */
    char *card_folder; /* "/sys/class/drm/card1" */
    char *driver;      /* the kernel's: "amdgpu" */
    char *render_node; /* "/dev/dri/renderD128" */
} DrtGpu;

/* By the PCI address, else the render node, else the ids if just one GPU has them. */
DrtGpu *drt_gpu_find(const char *root, const DrtStreamMessage *stream);
void drt_gpu_free(DrtGpu *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtGpu, drt_gpu_free)

/* The ids and address of the GPU behind "card0" or "renderD128". FALSE if it cannot render. */
gboolean drt_gpu_describe_node(const char *root, const char *node, DrtStreamMessage *device);

gboolean drt_gpu_has_uuid(const DrtGpu *self);
/* Whether two APIs' devices are known to be one GPU, of which a source would say the same. */
gboolean drt_gpu_is_same(const DrtGpu *self, const DrtGpu *other);

/* Whether the kernel has powered it down, so that reading its sensors would wake it. */
gboolean drt_gpu_is_asleep(const DrtGpu *self);
