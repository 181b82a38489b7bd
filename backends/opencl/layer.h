/* The OpenCL agent is a layer of the ICD loader. The loader gives it a table of the functions below
 * it, and takes a table of those that it replaces. Each file puts its own hooks in that.
 *
 * Handles are the driver's own. What the agent knows of one is filed under its address. A driver
 * may keep an object after the program has let go of it, so an entry may outlive its object; the
 * next object of that kind at that address replaces it.
 *
 * Any thread. */
#pragma once

#include "engine/agent/map.h"

#include <CL/cl_layer.h>

typedef cl_icd_dispatch DrtClTable;

extern DrtClTable drt_cl_next;

/* A forked child has no worker, so it forgets every object and its calls pass through. */
typedef struct {
    pthread_mutex_t lock; /* of starting a device */
    DrtMap devices;
    DrtMap contexts;
    DrtMap queues;
    DrtMap programs;
    DrtMap kernels;     /* their hashes */
    DrtMap memories;    /* and allocations of shared virtual memory */
    DrtMap mappings;    /* by their pointers */
    DrtMap held_events; /* of the program's, to which the agent has a reference too */
} DrtClObjects;

extern DrtClObjects drt_cl_objects;

static inline void *drt_cl_find(DrtMap *map, const void *handle)
{
    return drt_map_get_pointer(map, (uintptr_t)handle);
}

/* Asks for a property of a fixed size, and is whether the driver gave it. */
#define DRT_CL_GET(function, value, ...)                                                           \
    (drt_cl_next.function(__VA_ARGS__, sizeof(typeof(*(value))), (value), NULL) == CL_SUCCESS)

/* Asks for one of any size. It is followed by a NUL, and is for free(); or NULL. */
#define DRT_CL_DUP(function, size_bytes, ...)                                                      \
    ({                                                                                             \
        char *property = NULL;                                                                     \
        if (drt_cl_next.function(__VA_ARGS__, 0, NULL, (size_bytes)) == CL_SUCCESS &&              \
            (property = calloc(*(size_bytes) + 1, 1)) &&                                           \
            drt_cl_next.function(__VA_ARGS__, *(size_bytes), property, NULL) != CL_SUCCESS) {      \
            free(property);                                                                        \
            property = NULL;                                                                       \
        }                                                                                          \
        (void *)property;                                                                          \
    })

/* Answers a clGet...Info call. */
cl_int drt_cl_answer(const void *data, size_t data_bytes, size_t room_bytes, void *room,
                     size_t *size_bytes);

void drt_cl_hook_contexts(DrtClTable *hooks);
void drt_cl_hook_events(DrtClTable *hooks);
void drt_cl_hook_extensions(DrtClTable *hooks);
void drt_cl_hook_kernels(DrtClTable *hooks);
void drt_cl_hook_memory(DrtClTable *hooks);
void drt_cl_hook_programs(DrtClTable *hooks);
void drt_cl_hook_queues(DrtClTable *hooks);
void drt_cl_hook_transfers(DrtClTable *hooks);
