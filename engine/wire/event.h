/* Events: the one shape in which GPU and CPU work travels from an agent to the views.
 *
 * A track is a GPU queue or a CPU thread. A queue's events form trees in pre-order, each rooted
 * in a submit at depth 0. A thread's events are flat, and their depth is only the lane to draw
 * them in. On either, the measured events of one depth are in time order and never overlap, and
 * on a queue a measured event lies inside each of its measured ancestors.
 *
 * Plain data and constant tables: any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A start or duration that was not measured. It is shown as empty, never as zero. */
#define DRT_UNMEASURED INT64_MIN

#define DRT_EVENT_ARGS 5
#define DRT_MAX_DEPTH 64

/* Sessions store these values: only ever append. */
typedef enum {
    DRT_KIND_SUBMIT,
    DRT_KIND_COMMAND_BUFFER,
    DRT_KIND_LABEL,
    DRT_KIND_PASS,
    DRT_KIND_PIPELINE, /* a run of commands that use one pipeline */

    DRT_KIND_DRAW,
    DRT_KIND_DISPATCH,
    DRT_KIND_RAYTRACE,
    DRT_KIND_BUILD,
    DRT_KIND_TRANSFER,
    DRT_KIND_BARRIER,
    DRT_KIND_OTHER,

    DRT_KIND_CPU_RECORD,
    DRT_KIND_CPU_SUBMIT,
    DRT_KIND_CPU_ACQUIRE,
    DRT_KIND_CPU_PRESENT,
    DRT_KIND_CPU_WAIT,
    DRT_KIND_CPU_COMPILE,
    DRT_KIND_CPU_ALLOCATE,

    DRT_KIND_COUNT
} DrtKind;

#define DRT_COMMAND_KINDS (DRT_KIND_OTHER - DRT_KIND_DRAW + 1)

typedef enum {
    /* A piece of a label that began before it, in another pass or command buffer, or the
     * resumed part of a suspended pass. */
    DRT_EVENT_CONTINUED = 1 << 0,
    /* A command buffer that was recorded in another mode than the one it was submitted in. */
    DRT_EVENT_OTHER_MODE = 1 << 1,
    /* A command buffer or pass whose commands cannot be timed singly: simultaneous use, a tiling
     * GPU, a queue without timestamps. */
    DRT_EVENT_OPAQUE = 1 << 2,
    /* A command buffer that was recorded while nobody was profiling, and so is timed whole. */
    DRT_EVENT_BEFORE_ATTACH = 1 << 3,
    /* In auto mode, a reusable command buffer of which only the first commands are listed. */
    DRT_EVENT_FIRST_COMMANDS = 1 << 4,
} DrtEventFlags;

#define DRT_EVENT_FLAGS (2 * DRT_EVENT_FIRST_COMMANDS - 1)

/* Ids are local to a stream and start at 1; 0 is none. */
typedef struct {
    int64_t start_ns;    /* unmeasured together with the duration */
    int64_t duration_ns; /* not negative */
    uint32_t name;       /* a string: the label's text, or the object's name */
    uint32_t pipeline;   /* of a command or a pipeline run */
    uint32_t args[DRT_EVENT_ARGS];
    uint8_t command; /* names the event when nothing else does, and describes its args */
    uint8_t kind;    /* DrtKind */
    uint8_t depth;   /* below DRT_MAX_DEPTH */
    uint8_t flags;   /* DrtEventFlags */
} DrtEvent;

_Static_assert(sizeof(DrtEvent) == 48, "laid out alike in 32-bit and 64-bit programs");

/* A command's signature describes its args in order, as "TYPE:name" separated by commas:
 * "u:indexCount,u:instanceCount,u:firstIndex,i:vertexOffset,u:firstInstance".
 *
 * A pass always has "u:width,u:height,s:attachments,u:commands,p:first pipeline", with the first
 * three 0 in a compute or copy pass. */
typedef enum {
    DRT_ARG_UNSIGNED = 'u',
    DRT_ARG_SIGNED = 'i',
    DRT_ARG_HEX = 'x',
    DRT_ARG_TALLY = 'n',    /* unsigned; 0 is left out, since it may not have been counted */
    DRT_ARG_BYTES = 'b',    /* takes two args: the low half of a size, then the high half */
    DRT_ARG_STRING = 's',   /* a string id; 0 is left out */
    DRT_ARG_PIPELINE = 'p', /* a pipeline id; 0 is left out */
    DRT_ARG_EARLIER = 'e',  /* takes two too: a moment, in ns before the start; 0 is left out */
} DrtArgType;

static inline bool drt_arg_is_wide(char type)
{
    return type == DRT_ARG_BYTES || type == DRT_ARG_EARLIER;
}

enum {
    DRT_PASS_WIDTH,
    DRT_PASS_HEIGHT,
    DRT_PASS_ATTACHMENTS,
    DRT_PASS_COMMANDS,
    DRT_PASS_FIRST_PIPELINE,
};

/* The args of a command buffer. Binds are counted only where every command is timed. */
enum {
    DRT_BUFFER_COMMANDS,
    DRT_BUFFER_MODE,
    DRT_BUFFER_BINDS,
    DRT_BUFFER_REDUNDANT_BINDS,
};

/* Commands executed, timed or not, indexed by kind minus DRT_KIND_DRAW. */
typedef struct {
    uint32_t of[DRT_COMMAND_KINDS];
} DrtCounts;

static inline bool drt_kind_is_command(DrtKind kind)
{
    return kind >= DRT_KIND_DRAW && kind <= DRT_KIND_OTHER;
}

static inline bool drt_kind_is_cpu(DrtKind kind)
{
    return kind >= DRT_KIND_CPU_RECORD;
}

/* The word for a kind in files and scripts: "submit", "commandbuffer", "draw". */
const char *drt_kind_name(DrtKind kind);
