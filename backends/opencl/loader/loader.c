#include "backends/opencl/loader/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "/libOpenCL.so.1"
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / sizeof(void *))

typedef union {
    cl_icd_dispatch named;
    void *entries[ENTRY_COUNT];
} Table;

const cl_icd_dispatch *_Atomic drt_cl_table;

/* From the dynamic linker's own list, since the program may have changed the variable. */
static void *open_real_loader(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    void *loader = NULL;
    Dl_serinfo size;
    Dl_serinfo *folders =
        dlinfo(program, RTLD_DI_SERINFOSIZE, &size) ? NULL : malloc(size.dls_size);
    if (folders) {
        *folders = size;
        folders->dls_cnt = dlinfo(program, RTLD_DI_SERINFO, folders) ? 0 : size.dls_cnt;
    }
    for (unsigned i = 0; folders && !loader && i < folders->dls_cnt; i++) {
        const char *path = folders->dls_serpath[i].dls_name;
        const char *name = strrchr(path, '/');
        if (name && !strcmp(name, FILE_NAME))
            loader = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    }
    free(folders);
    return loader;
}

/* For functions that are newer than the real loader. Their callers pop the arguments. */
static intptr_t refuse(void)
{
    return CL_INVALID_OPERATION;
}

static void *make_nothing(void)
{
    return NULL;
}

static void *get_absent(const char *name)
{
    const char *makers[] = {"clCreate", "clClone", "clSVMAlloc", "clGetExtension"};
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (!strncmp(name, makers[i], strlen(makers[i])))
            return make_nothing;
    }
    return refuse;
}

static void fill_table(void)
{
    static Table real, layered;
    void *loader = open_real_loader();
    if (!loader)
        fputs("drawtime: Cannot open the OpenCL loader that LD_LIBRARY_PATH names, so the program "
              "finds no platform. Set DRAWTIME_APIS=vulkan,opengl to leave OpenCL alone.\n",
              stderr);
    for (const DrtClEntry *entry = drt_cl_entries; entry->name; entry++)
        real.entries[entry->offset / sizeof(void *)] =
            (loader ? dlsym(loader, entry->name) : NULL) ?: get_absent(entry->name);
    layered = real;

    void *agent = loader ? dlopen("$ORIGIN/../libdrawtime-opencl.so", RTLD_LAZY) : NULL;
    pfn_clInitLayer init = agent ? (pfn_clInitLayer)dlsym(agent, "clInitLayer") : NULL;
    const cl_icd_dispatch *hooks;
    cl_uint count;
    if (init && init(ENTRY_COUNT, &real.named, &count, &hooks) == CL_SUCCESS) {
        for (cl_uint i = 0; i < count && i < ENTRY_COUNT; i++)
            layered.entries[i] = ((const Table *)hooks)->entries[i] ?: real.entries[i];
    }
    drt_cl_table = &layered.named;
}

const cl_icd_dispatch *drt_cl_open_loader(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return drt_cl_table;
}
