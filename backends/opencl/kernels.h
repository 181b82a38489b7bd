/* Kernels as pipelines. Those with the same name, code and build options are one pipeline, however
 * often the program makes them, and it lasts as long as the device.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/device.h"

typedef struct {
    uint32_t id;
    char name[];
} DrtClPipeline;

/* NULL if the kernel is not known. */
static inline const DrtClPipeline *drt_cl_find_pipeline(DrtClDevice *device, cl_kernel kernel)
{
    return drt_map_get_pointer(&device->pipelines,
                               drt_map_get(&drt_cl_objects.kernels, (uintptr_t)kernel));
}
