/* The words in which every API describes its memory, render targets and barriers. The tables that
 * hold them are in tables.h. Sessions store these values: only ever append.
 *
 * Plain data: any thread. */
#pragma once

#define DRT_MAX_HEAPS 16

typedef enum {
    DRT_HEAP_ON_DEVICE = 1 << 0,
    DRT_HEAP_MAPPABLE = 1 << 1, /* the CPU can reach all of it */
} DrtHeapFlags;

/* Only allocations take memory from a heap. The rest lie in allocations, or in each other. */
typedef enum {
    DRT_RESOURCE_ALLOCATION,
    DRT_RESOURCE_BUFFER,
    DRT_RESOURCE_IMAGE,
    DRT_RESOURCE_STRUCTURE, /* for ray tracing */
    DRT_RESOURCE_SWAPCHAIN_IMAGE,
    DRT_RESOURCE_KINDS
} DrtResourceKind;

/* In these three, 0 is not known or does not apply. */
typedef enum {
    DRT_ROLE_COLOUR = 1,
    DRT_ROLE_DEPTH,
    DRT_ROLE_STENCIL,
    DRT_ROLE_RESOLVE,
    DRT_ROLE_INPUT,
    DRT_ROLE_SHADING_RATE,
    DRT_ROLE_COUNT
} DrtRole;

typedef enum {
    DRT_LOAD_LOAD = 1,
    DRT_LOAD_CLEAR,
    DRT_LOAD_DISCARD,
    DRT_LOAD_NONE,
    DRT_LOAD_RESUME,
    DRT_LOAD_COUNT
} DrtLoad;

typedef enum {
    DRT_STORE_STORE = 1,
    DRT_STORE_DISCARD,
    DRT_STORE_NONE,
    DRT_STORE_SUSPEND,
    DRT_STORE_COUNT
} DrtStore;

/* A pass's attachments have the ids from its string DRT_PASS_ATTACHMENTS times this. */
#define DRT_ATTACHMENT_IDS 256

/* The args of a barrier. One that is only a signal has just the first, under any name. */
#define DRT_BARRIER_SIGNATURE "s:from,s:to,s:layouts,u:buffers,u:images"

enum {
    DRT_BARRIER_FROM,
    DRT_BARRIER_TO,
    DRT_BARRIER_LAYOUTS,
    DRT_BARRIER_BUFFERS,
    DRT_BARRIER_IMAGES,
};

/* Stages are words joined by this. The lists have those that stand for all earlier work, and for
 * all later work. A command with the last word in its name is one half of a split barrier, between
 * whose halves other work can run. */
#define DRT_STAGE_SEPARATOR " | "
#define DRT_STAGES_OF_ALL_BEFORE "ALL_COMMANDS", "ALL_GRAPHICS", "BOTTOM_OF_PIPE"
#define DRT_STAGES_OF_ALL_AFTER "ALL_COMMANDS", "ALL_GRAPHICS", "TOP_OF_PIPE"
#define DRT_SPLIT_BARRIER_WORD "Event"
