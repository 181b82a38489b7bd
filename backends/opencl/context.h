/* Which devices a context has. Its memory is listed under the first, since no API tells where a
 * buffer lies.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/device.h"

#define DRT_CL_MAX_DEVICES 16

typedef struct {
    DrtClDevice *at[DRT_CL_MAX_DEVICES];
    uint32_t count;
} DrtClDevices;

/* Passes over NULL, and one that it has. */
void drt_cl_devices_add(DrtClDevices *devices, DrtClDevice *device);

/* There are none if the context is not known. */
const DrtClDevices *drt_cl_get_context_devices(cl_context handle);

/* The start of a span, or 0 if nobody is recording. */
static inline int64_t drt_cl_begin_spans(const DrtClDevices *devices)
{
    return devices->count ? drt_stream_begin_span(&devices->at[0]->stream) : 0;
}

/* Gives the span to each device's stream, since it holds up the frames of all. */
void drt_cl_end_spans(const DrtClDevices *devices, int64_t start_ns, DrtKind kind, uint8_t command);
