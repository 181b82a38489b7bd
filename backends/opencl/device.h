/* A device and its stream, and where its frames end.
 *
 * It is made with the first context that has it, and lasts as long as the process. Sub-devices
 * belong to the device that they were split from.
 *
 * A frame ends when the program has waited for work that includes a kernel, so that a loop which
 * uploads, computes and reads back has one frame for each turn.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/commands.h"
#include "backends/opencl/layer.h"
#include "engine/agent/inventory.h"
#include "engine/agent/shelf.h"

enum {
    DRT_CL_DEVICE_HEAP,
    DRT_CL_HOST_HEAP, /* only where the device has memory of its own */
};

typedef struct {
    DrtStream stream;
    DrtCounting counting;
    DrtInventory inventory;
    DrtShelf shelf;
    DrtMap pipelines; /* by their hashes */

    pthread_mutex_t lock; /* of its tracks, and of adding a pipeline */
    DRT_ARRAY(struct DrtClTrack *) tracks;

    _Atomic uint32_t enqueued_kinds; /* since the last wait; a bit for each */
    _Atomic uint32_t waits_since_kernel;
    _Atomic uint32_t frame_commands; /* counted only while timing */
    _Atomic(cl_event) last_event;

    DrtCalibration calibration; /* the worker's */
} DrtClDevice;

/* NULL if it cannot be profiled. */
DrtClDevice *drt_cl_get_device(cl_device_id handle);

static inline void drt_cl_note_enqueue(DrtClDevice *device, DrtKind kind)
{
    if (!(device->enqueued_kinds & 1u << kind))
        device->enqueued_kinds |= 1u << kind;
}

/* The program has waited for some of the device's work. */
void drt_cl_note_wait(DrtClDevice *device);
/* A command has been handed to the worker. */
void drt_cl_note_submission(DrtClDevice *device);

/* Has the worker let go of the finished commands' events now. Those may hold their queue and their
 * context, which the program could notice. */
void drt_cl_settle(DrtClDevice *device);
