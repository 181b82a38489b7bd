/* The messages between an agent and the recorder, on a Unix stream socket.
 *
 * A message is a header, the fixed part of its type, and for some types a tail of text or events,
 * padded with zeros to a multiple of 8 bytes. Text is one or more strings, each ended by a NUL;
 * it comes from the program and may be any bytes. Times are nanoseconds of CLOCK_MONOTONIC. The
 * byte order is the machine's, and the layout is the same in 32-bit and 64-bit programs.
 *
 * Each agent of a process has one connection. It says HELLO first, and defines each stream, track,
 * string, command and pipeline before it uses the id. It never waits for an answer.
 *
 * Plain data: any thread. */
#pragma once

#include "engine/wire/counter.h"
#include "engine/wire/event.h"

#define DRT_WIRE_MAGIC 0x57545244u /* "DRTW" */
#define DRT_WIRE_VERSION 2u

/* The environment of a launched program. */
#define DRT_ENV_ENABLE "DRAWTIME_ENABLE"           /* "1" loads the agent */
#define DRT_ENV_DISABLE "DRAWTIME_DISABLE"         /* any value keeps it out all the same */
#define DRT_ENV_SOCKET "DRAWTIME_SOCKET"           /* an abstract name, without the leading NUL */
#define DRT_ENV_SOCKET_PATH "DRAWTIME_SOCKET_PATH" /* tried when that cannot be reached */
#define DRT_ENV_COUNTERS "DRAWTIME_COUNTERS"       /* as in DRT_MESSAGE_CHOOSE_COUNTERS */

#define DRT_MAX_MESSAGE_BYTES (256u << 20)
#define DRT_MAX_TEXT_BYTES 4096u /* of one string, with its NUL; the agent cuts longer ones */

typedef enum {
    /* From the agent. */
    DRT_MESSAGE_HELLO = 1,
    DRT_MESSAGE_STREAM,
    DRT_MESSAGE_TRACK,
    DRT_MESSAGE_STRING,
    DRT_MESSAGE_COMMAND,
    DRT_MESSAGE_PIPELINE,
    DRT_MESSAGE_EVENTS,
    DRT_MESSAGE_LINK,
    DRT_MESSAGE_FRAME,
    DRT_MESSAGE_DELIMITER,
    DRT_MESSAGE_NOTE,
    DRT_MESSAGE_STREAM_END, /* no body: the device is gone and all of it was sent */
    DRT_MESSAGE_COUNTER,
    DRT_MESSAGE_COUNTER_PLAN,
    DRT_MESSAGE_VALUES,
    DRT_MESSAGE_ROW,      /* see tables.h */
    DRT_MESSAGE_PRESENCE, /* see attach.h, also for the refusal and the greeting */
    DRT_MESSAGE_CANVAS,
    DRT_MESSAGE_REFUSAL = 63,

    /* To the agent. */
    DRT_MESSAGE_SETTING = 64,
    DRT_MESSAGE_CHOOSE_COUNTERS,
    DRT_MESSAGE_TAKE_DETAIL, /* no body: in auto mode, the next frame is a detail frame */
    DRT_MESSAGE_PICTURE,
    /* No body; to a stream that has become DRT_STREAM_INNER. Until the connection ends it times
     * nothing finer than submits, and collects no counters. */
    DRT_MESSAGE_YIELD,
    DRT_MESSAGE_GREETING = 127,
} DrtMessageType;

typedef struct {
    uint32_t size_bytes; /* of the whole message, with this header and the padding */
    uint32_t type;       /* DrtMessageType */
    uint32_t stream;     /* from 1 within the process; 0 for the process as a whole */
    uint32_t reserved;
} DrtMessageHeader;

/* Text: the process's name. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t pid; /* as the process sees it */
    uint32_t pointer_bits;
} DrtHelloMessage;

typedef enum {
    /* The device could make a swapchain, so frames that end at submits may prove to be start-up. */
    DRT_STREAM_MAY_PRESENT = 1 << 0,
    /* It was running before the recording began. Rows may have times before the session's start,
     * and the ids of pipelines have gaps. */
    DRT_STREAM_ATTACHED = 1 << 1,
    /* An implementation of another API opened the device, as zink does for OpenGL. */
    DRT_STREAM_SERVING = 1 << 2,
    /* The recorder's to set, on one that is serving: that other API is recorded too, so this
     * stream's work is all in another's. */
    DRT_STREAM_INNER = 1 << 3,
} DrtStreamFlags;

/* Which of the machine's GPUs a device is. What the API does not say is 0. */
typedef struct {
    uint8_t uuid[16];
    uint32_t pci_domain;
    uint32_t pci_bus;
    uint32_t pci_device;
    uint32_t pci_function;
    uint32_t has_pci;
    uint32_t render_minor; /* of /dev/dri/renderD128 and on */
} DrtDeviceAddress;

/* Text: the API ("Vulkan"), its version, the device, the driver, the program's own name for
 * itself, its engine. */
typedef struct {
    int64_t start_ns;
    uint32_t vendor_id;
    uint32_t device_id;
    uint32_t flags; /* DrtStreamFlags */
    uint32_t reserved;
    DrtDeviceAddress address;
} DrtStreamMessage;

typedef enum {
    DRT_TRACK_QUEUE,
    DRT_TRACK_THREAD,
} DrtTrackKind;

/* Text: its name. Sent again to rename. */
typedef struct {
    uint32_t id;     /* counts up from 1, over queues and threads together */
    uint32_t kind;   /* DrtTrackKind */
    uint32_t number; /* a queue's, from 0 within the stream; a thread's id */
    uint32_t reserved;
} DrtTrackMessage;

/* Text: the string. An id never changes its text, but one text may come to have several ids. */
typedef struct {
    uint32_t id; /* counts up from 1 */
    uint32_t reserved;
} DrtStringMessage;

/* Text: the name ("vkCmdDraw", "Render pass"), then the signature. */
typedef struct {
    uint32_t id; /* 1 to 255, in any order */
    uint32_t reserved;
} DrtCommandMessage;

typedef enum {
    DRT_PIPELINE_GRAPHICS,
    DRT_PIPELINE_COMPUTE,
    DRT_PIPELINE_RAYTRACING,
    DRT_PIPELINE_KINDS
} DrtPipelineKind;

/* Text: its name, or empty. Sent again to rename, which holds for earlier events too. */
typedef struct {
    uint64_t shader_hash; /* the same in every run */
    uint32_t id;          /* counts up from 1, with gaps in an attached stream */
    uint32_t kind;        /* DrtPipelineKind */
} DrtPipelineMessage;

/* Tail: event_count events. On a queue they are one submit's tree, or none in frame mode; on a
 * thread, spans that ended in this frame. A track's frame numbers never go down. Events come
 * before their frame's FRAME, except a thread's, and those of work that outlasts later frames
 * (DRT_FRAME_INCOMPLETE). */
typedef struct {
    uint32_t track;
    uint32_t frame;
    uint32_t event_count;
    /* Events left out because the recorder or the agent could not keep up. On a queue that is
     * the whole submit: event_count is 0, the counts still hold, and the span is a gap. */
    uint32_t dropped_events;
    int64_t start_ns; /* the submit's span, or DRT_UNMEASURED */
    int64_t end_ns;
    DrtCounts counts;
    uint32_t reserved;
} DrtEventsMessage;

/* A semaphore that one queue signalled and another waited for. */
typedef struct {
    int64_t signal_ns; /* the end of the signalling submit */
    int64_t wait_ns;   /* the start of the waiting submit */
    uint32_t signal_track;
    uint32_t wait_track;
} DrtLinkMessage;

typedef enum {
    /* No boundary came before it, so it has no frame time: it starts with the stream. */
    DRT_FRAME_FIRST = 1 << 0,
    /* No boundary ended it, so it is no frame: the work after the last one. */
    DRT_FRAME_UNFINISHED = 1 << 1,
    /* Some of its GPU work was not measured, or not yet finished: it has no GPU time. */
    DRT_FRAME_INCOMPLETE = 1 << 2,
    /* In auto mode: its commands were timed singly, which slowed it. */
    DRT_FRAME_DETAIL = 1 << 3,
    /* In auto mode: no detail frame, but it holds part of one or was in flight behind one, so its
     * times are not the program's own either. */
    DRT_FRAME_DISTURBED = 1 << 4,
} DrtFrameFlags;

#define DRT_FRAME_FLAGS (2 * DRT_FRAME_DISTURBED - 1)

/* Frames come in order, from 0, without gaps. */
typedef struct {
    int64_t start_ns; /* on the CPU: the previous boundary, and its own */
    int64_t end_ns;
    int64_t gpu_start_ns; /* these three are DRT_UNMEASURED without GPU work */
    int64_t gpu_end_ns;
    int64_t gpu_busy_ns; /* how long any queue worked for it */
    uint32_t number;
    uint8_t flags; /* DrtFrameFlags */
    uint8_t mode;  /* the DrtMode in force */
    uint16_t reserved;
} DrtFrameMessage;

/* The stream has found a better way to end frames: it made a swapchain, or marked a frame. The
 * frames before first_frame are start-up. Sent before the FRAME of first_frame. */
typedef struct {
    uint32_t first_frame;
    uint32_t delimiter; /* DrtDelimiter */
} DrtDelimiterMessage;

#define DRT_MAX_COUNTERS 4096

/* A discrete counter that the device offers, chosen or not. Text: its id, name, group and
 * description. */
typedef struct {
    DrtCounterTraits traits;
    uint32_t number; /* counts up from 1 */
    uint32_t reserved;
} DrtCounterMessage;

/* Which counters are collected from now on. Command buffers that are recorded during a frame
 * collect one pass, and the passes take turns. Tail: count DrtPlannedCounter. */
typedef struct {
    uint32_t pass_count;
    uint32_t count;
} DrtCounterPlanMessage;

typedef struct {
    uint32_t number;
    uint32_t pass; /* from 0, or DRT_EVERY_PASS */
} DrtPlannedCounter;

#define DRT_EVERY_PASS UINT32_MAX

/* Counter values for the submit whose EVENTS is the stream's very next message. Tail: the numbers
 * of counter_count counters, as uint32_t, padded to 8 bytes; then for each a column of row_count
 * doubles. Row i is event i. Parents are filled in: they are the sums of their children where all
 * that do such work have a value. Row 0 is the whole submit, and is there in frame mode too. */
typedef struct {
    uint32_t counter_count;
    uint32_t row_count; /* the EVENTS' event_count, or 1 if that is 0 */
} DrtValuesMessage;

/* DRT_MESSAGE_CHOOSE_COUNTERS goes to stream 0 and has only text, of any length up to this: the
 * ids of the counters to collect, separated by commas. Ids joined by "+" are a formula's inputs,
 * to be kept in one pass. Ids that a device does not offer are passed over. */
#define DRT_MAX_CHOICE_BYTES (256u << 10)

/* DRT_MESSAGE_NOTE has only text: a sentence for the user on what could not be done, and why. */

/* To stream 0: it holds for every stream of the process, present and future. */
typedef struct {
    uint32_t setting; /* DrtSettingId */
    uint32_t value;
} DrtSettingMessage;

/* The stream wants the overlay's pictures, for a window of this size; or with 0 by 0, no more. */
typedef struct {
    uint16_t width;
    uint16_t height;
} DrtCanvas;

#define DRT_MAX_PICTURE_SIDE 2048

/* To a stream that has sent a CANVAS: what to lay over its window, until the next picture. Tail:
 * height rows of width uint32_t, each 0xAARRGGBB in sRGB with its alpha multiplied in. */
typedef struct {
    uint16_t x;
    uint16_t y;
    uint16_t width; /* both from 1 to DRT_MAX_PICTURE_SIDE */
    uint16_t height;
} DrtPictureMessage;

/* With its header and its padding. */
static inline uint32_t drt_picture_get_message_bytes(uint32_t width, uint32_t height)
{
    return sizeof(DrtMessageHeader) + sizeof(DrtPictureMessage) + (width * height + 1) / 2 * 8;
}

_Static_assert(sizeof(DrtEventsMessage) == 64 && sizeof(DrtFrameMessage) == 48 &&
                   sizeof(DrtStreamMessage) == 64 && sizeof(DrtLinkMessage) == 24,
               "laid out alike in 32-bit and 64-bit programs");
