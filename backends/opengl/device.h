/* A stream: all the contexts of one API on one renderer, each of which is a queue.
 *
 * It lasts as long as the process, since programs replace their contexts freely. A context's queue
 * goes to the next one that is made.
 *
 * Any thread. */
#pragma once

#include "backends/opengl/offer.h"
#include "engine/agent/inventory.h"
#include "engine/agent/shelf.h"

typedef struct DrtGlQueue {
    DrtQueue base;
    struct DrtGlQueue *next;
    uint32_t timestamp_bits;
    bool is_taken;
    _Atomic int64_t resting_ns; /* since a swap or a flush, if its context swaps; 0 inside one */
    _Atomic int64_t longest_rest_ns; /* from which its context has come back */
} DrtGlQueue;

typedef struct DrtGlDevice {
    DrtStream stream;
    DrtGlOffer offer;
    DrtInventory inventory;
    DrtShelf shelf;
    struct DrtGlDevice *next;
    char key[256];                  /* the API and the renderer */
    _Atomic uint32_t warned_serial; /* of the last recorder to hear that there is no overlay */

    pthread_mutex_t lock; /* of the rest */
    struct DrtGlApi *api;
    DrtGlQueue *queues;
    struct DrtGlBatch *spare_batches;
    uint32_t spare_count;
    DrtCalibration calibration;
    DrtMap program_sets; /* the ids of what program pipelines have held */
    DrtPipelineMessage fixed_function;
    bool has_assembly;
} DrtGlDevice;

/* That of a context which is current. Starts the stream if it is new. NULL if that fails. */
DrtGlDevice *drt_gl_get_device(const struct DrtGlContext *context);
/* In a forked child, where the streams have no worker. */
void drt_gl_forget_devices(void);

DrtGlQueue *drt_gl_device_take_queue(DrtGlDevice *device, uint32_t timestamp_bits);
void drt_gl_device_give_queue(DrtGlDevice *device, DrtGlQueue *queue);
