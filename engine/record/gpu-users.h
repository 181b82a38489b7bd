/* Finds the processes of this user that use a GPU, with no help from an agent: the engine looks for
 * open device files, and a back end says which of them stand for real use. It blocks, for some
 * milliseconds, or up to some seconds where a vendor's library is asked. Any thread. */
#pragma once

#include "engine/wire/message.h"

#include <glib.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int fd;
    char path[32]; /* "/dev/dri/renderD128" */
} DrtOpenDevice;

typedef struct {
    pid_t pid;
    DrtStreamMessage device; /* its ids and address */
    uint64_t weight;         /* of one process's GPUs, the one that it uses most has most */
    char name[128];
    char driver[32];
} DrtGpuUse;

typedef struct {
    const char *prefix;  /* of the device files that it is about */
    gboolean is_foreign; /* it calls a vendor's library, which may crash */
    /* Appends a DrtGpuUse for each process and GPU. It is not called without an open device, so
     * that it wakes none. The root is as in DrtGpu. */
    void (*find)(const char *root, const DrtOpenDevice *devices, guint count, GArray *uses);
} DrtGpuFinder;

/* For a finder. A process may have one GPU open many times, and is added once. */
void drt_gpu_uses_add(GArray *uses, const DrtGpuUse *use);

/* An array of DrtGpuUse, the heaviest first: of all processes, or with an ancestor, of that and its
 * descendants. Drawtime's own are left out. */
GArray *drt_find_gpu_uses(pid_t ancestor);

/* For main(). If the arguments are those of a foreign finder's process, it never returns. */
void drt_gpu_finder_run_if_asked(char **argv);
