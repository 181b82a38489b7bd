/* What a session holds, as the writer takes it and the reader gives it back.
 *
 * Times are nanoseconds since the session's start, or DRT_UNMEASURED. Text is valid UTF-8 and
 * never NULL unless it says so, but it comes from programs: it may hold markup and control
 * characters. Plain data: any thread. */
#pragma once

#include "engine/wire/message.h"
#include "engine/wire/settings.h"

#include <gio/gio.h>

#define DRT_SESSION_SUFFIX ".drawtime"

/* Every message names the file, the cause and the next step. */
#define DRT_SESSION_ERROR (drt_session_error_quark())
GQuark drt_session_error_quark(void);

typedef enum {
    DRT_SESSION_ERROR_IO,
    DRT_SESSION_ERROR_EXISTS,
    DRT_SESSION_ERROR_IN_USE, /* another recorder is writing it */
    DRT_SESSION_ERROR_FULL,
    DRT_SESSION_ERROR_NOT_A_SESSION,
    DRT_SESSION_ERROR_NEWER_FORMAT,
    DRT_SESSION_ERROR_DAMAGED,
    DRT_SESSION_ERROR_NOT_FOUND, /* no such file, stream, track or frame */
    DRT_SESSION_ERROR_CUT_SHORT, /* drt_session_salvage() saves the rest */
} DrtSessionError;

/* Why the recording ended. Sessions store these values: only ever append. */
typedef enum {
    DRT_ENDING_NONE,     /* it has not, or the recorder was killed */
    DRT_ENDING_EXITED,   /* the status is the program's exit status */
    DRT_ENDING_SIGNALED, /* the status is the signal that ended the program */
    DRT_ENDING_STOPPED,  /* by the user */
    DRT_ENDING_LIMIT,    /* it reached its number of frames or its duration */
    DRT_ENDING_DISK_FULL,
    DRT_ENDING_FAILED, /* a note says why */
    DRT_ENDING_GONE,   /* a program that was attached to ended, with a status that is not known */
    DRT_ENDING_COUNT
} DrtEnding;

/* Beside DrtStreamFlags: it is a copy of some of a stream's frames. Rows at its edges may tell of
 * the time outside them. */
#define DRT_STREAM_EXCERPT (1u << 31)
/* Likewise: it is a driver's own trace of one frame, with queue timings and register use. */
#define DRT_STREAM_TRACED_FRAME (1u << 30)

typedef struct {
    const char *process;
    const char *api;
    const char *api_version;
    const char *device;
    const char *driver;
    const char *application;
    const char *engine;
    int64_t start_ns;
    uint32_t pid;
    uint32_t vendor_id;
    uint32_t device_id;
    uint32_t flags; /* DrtStreamFlags */
} DrtStreamDescription;

/* Commands executed, timed or not, indexed by kind minus DRT_KIND_DRAW. */
typedef struct {
    uint64_t of[DRT_COMMAND_KINDS];
} DrtTotals;

static inline uint64_t drt_totals_get(const DrtTotals *totals, DrtKind kind)
{
    return totals->of[kind - DRT_KIND_DRAW];
}

/* Beside DrtFrameFlags: it came before the stream found its way to end frames. */
#define DRT_FRAME_STARTUP (1 << 7)
/* A flight recording has kept its times and counts, but not its events. */
#define DRT_FRAME_TRIMMED (1 << 6)
/* A thread trace held it up. It is DRT_FRAME_DISTURBED too, in whatever mode. */
#define DRT_FRAME_TRACED (1 << 5)
G_STATIC_ASSERT(DRT_FRAME_TRACED > DRT_FRAME_FLAGS);

/* Either of these: the profiler made it longer than it would have been. */
#define DRT_FRAME_SLOWED (DRT_FRAME_DETAIL | DRT_FRAME_DISTURBED)

/* The part of a frame that is kept in memory for all frames. */
typedef struct {
    int64_t start_ns; /* on the CPU; never before the previous frame's start */
    int64_t end_ns;
    int64_t gpu_busy_ns; /* may be unmeasured */
    uint8_t flags;       /* DrtFrameFlags, and those above */
    uint8_t mode;        /* DrtMode */
} DrtFrameTime;

/* Whether it is one of the stream's frames: it is neither start-up nor unfinished. */
static inline bool drt_frame_is_counted(const DrtFrameTime *frame)
{
    return !(frame->flags & (DRT_FRAME_UNFINISHED | DRT_FRAME_STARTUP));
}

/* Its frame time. Unmeasured unless it is counted and a boundary came before it. */
static inline int64_t drt_frame_get_time_ns(const DrtFrameTime *frame)
{
    return drt_frame_is_counted(frame) && !(frame->flags & DRT_FRAME_FIRST)
               ? frame->end_ns - frame->start_ns
               : DRT_UNMEASURED;
}

typedef struct {
    uint32_t number;
    DrtFrameTime time;
    int64_t gpu_start_ns; /* these two may be unmeasured */
    int64_t gpu_end_ns;
    uint64_t submits;
    uint64_t dropped_events;
    DrtTotals counts;
} DrtFrame;

/* Names one event of a stream for good: what the timeline and the tree share as a selection. */
typedef struct {
    uint32_t track; /* 0: no event */
    uint32_t frame;
    uint64_t index; /* among all the events of the track */
} DrtEventRef;

/* A well-mixed hash of a pass's identity, the same in every run: take it modulo the palette's
 * size. What is in a pass has its key, and so has a label around that pass alone. Everything else
 * has DRT_NO_COLOUR, and is coloured by its kind. */
typedef uint32_t DrtColourKey;
#define DRT_NO_COLOUR 0u
