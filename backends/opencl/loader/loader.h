/* A stand-in for an ICD loader that takes no layers, such as CUDA's. It has that loader's name, and
 * passes every call through the agent to that very loader, so the program sees the same platforms
 * in the same order.
 *
 * A launch puts two entries first in LD_LIBRARY_PATH: this library's folder, and the real loader's
 * file, which the dynamic linker passes over. So no process gets the one without the other.
 *
 * Any thread. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_layer.h>
#include <stddef.h>

#define DRT_CL_EXPORTED __attribute__((visibility("default")))

typedef struct {
    const char *name;
    size_t offset; /* in a table */
} DrtClEntry;

/* Up to one without a name. */
extern const DrtClEntry drt_cl_entries[];

extern const cl_icd_dispatch *_Atomic drt_cl_table;
const cl_icd_dispatch *drt_cl_open_loader(void);

static inline const cl_icd_dispatch *drt_cl_get_table(void)
{
    const cl_icd_dispatch *table = drt_cl_table;
    return table ? table : drt_cl_open_loader();
}
