/* A stream, one device of one API, as a back end sees it.
 *
 * The program's threads tell the stream what happens. Each call appends a small item to an inbox
 * under a short lock, and the worker (pump.h) does the rest. While nobody is profiling, the stream
 * is dormant: only definitions reach the inbox, and they wake the worker only once many wait.
 *
 * Any thread, unless a function says otherwise. */
#pragma once

#include "engine/agent/clock.h"
#include "engine/agent/config.h"
#include "engine/agent/detail.h"
#include "engine/agent/lanes.h"
#include "engine/agent/map.h"
#include "engine/agent/tally.h"
#include "engine/agent/thread.h"
#include "engine/wire/tables.h"

typedef struct DrtStream DrtStream;

typedef struct {
    const char *name;
    const char *signature;
} DrtCommand;

/* A back end embeds one for each queue, and keeps it until the stream has finished. */
typedef struct DrtQueue {
    uint32_t number;
    uint64_t object;
    char default_name[48];
    DrtLanes lanes; /* the back end sets its first two fields */

    /* The worker's, from the first submission on. */
    struct DrtQueue *next;
    bool is_listed;
    uint32_t track; /* 0 until this recorder has been told of it */
    uint64_t name_hash;
    DrtClock clock;
    DrtLabels labels;
    DrtSubmission *oldest;
    DrtSubmission *newest;
    DrtSyncPoint waits[64]; /* for its next submission */
    uint32_t wait_count;
    uint32_t label_frame;
    int64_t last_end_ns; /* of the last that was sent, or DRT_UNMEASURED */
} DrtQueue;

/* Called by the worker. */
typedef struct {
    const DrtCommand *commands; /* from DRT_COMMAND_FIRST_OWN on */
    size_t command_count;
    /* Whether it has finished or never will. If so, its ticks are set. It must not wait. */
    bool (*poll)(DrtSubmission *submission);
    void (*release)(DrtSubmission *submission);
    bool (*calibrate)(DrtStream *stream, DrtCalibration *calibration);
    DrtReadCounters read_counters;
    /* In each round, every few milliseconds, while a recorder listens and the program works. */
    void (*sample)(DrtStream *stream, int64_t now_ns);
    /* The overlay's next picture, for a stream that has set its canvas. Its pixels follow it. */
    void (*show)(DrtStream *stream, const DrtPictureMessage *picture);
    /* The stream is ending, perhaps because the process is. May be NULL. */
    void (*end)(DrtStream *stream);
    /* Says more of a finished submission's events, in a row whose bytes it puts in `storage`.
     * Leaves the row empty if there is nothing to say. May be NULL. */
    void (*annotate)(DrtStream *stream, const DrtSubmission *submission, const DrtEvent *events,
                     size_t event_count, DrtRow *row, DrtBytes *storage);
    /* For an API whose every submission is one timed command, with no recordings: adds its events
     * to the tree. `span` is NULL if it has no times. False if memory ran out. Auto mode is then
     * drawcall mode, since no coarser one costs less. May be NULL. */
    bool (*build_tree)(DrtTree *tree, const DrtSubmission *submission, const DrtGpuSpan *span);
} DrtBackend;

typedef struct {
    const char *api;
    const char *api_version;
    const char *device;
    const char *driver;
    const char *program;
    const char *engine;
    uint32_t vendor_id;
    uint32_t device_id;
    bool may_present;
    bool serves;      /* as DRT_STREAM_SERVING */
    bool is_attached; /* the stream's to set */
    DrtDeviceAddress address;
    DrtCounting *counting; /* lasts as long as the stream */
} DrtStreamInfo;

/* What the inbox holds, in the wire's layout. */
enum {
    DRT_ITEM_SUBMISSION = 1024, /* a pointer */
    DRT_ITEM_BOUNDARY,
    DRT_ITEM_DELIMITER,
    DRT_ITEM_SPAN,
    DRT_ITEM_SYNC,
    DRT_ITEM_PIPELINE,      /* a DrtPipelineMessage and its name; the id is given already */
    DRT_ITEM_PIPELINE_GONE, /* an id */
    DRT_ITEM_KEPT_ROW,      /* beside DRT_MESSAGE_ROW, which is only sent */
    DRT_ITEM_LAST_ROW,
};

typedef struct {
    int64_t time_ns;
    uint8_t mode;
    uint8_t flags; /* DrtFrameFlags */
} DrtBoundaryItem;

/* How many frames had ended at some time. */
typedef struct {
    int64_t time_ns;
    uint32_t frame_count;
} DrtMilestone;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    DrtThreadIdentity thread;
    uint32_t arg;
    uint8_t command;
    uint8_t kind;
} DrtSpanItem;

/* A wait holds up the queue's next submission, and a signal follows its last, in whichever batch
 * or call those are. */
typedef struct {
    DrtQueue *queue;
    DrtSyncPoint point;
    bool is_signal;
} DrtSyncItem;

#define DRT_PINNED_COUNTERS (1u << DRT_SETTING_COUNT)

struct DrtStream {
    const DrtBackend *backend;
    struct DrtPump *pump;
    DrtCounting *counting;

    _Atomic uint32_t settings[DRT_SETTING_COUNT];
    _Atomic uint32_t
        pinned; /* a bit for each setting that the profiler has set, and DRT_PINNED_COUNTERS */
    uint32_t pinned_at_launch;
    _Atomic uint32_t own_settings[DRT_SETTING_COUNT]; /* to return to when the profiler leaves */
    _Atomic bool has_recorder;
    _Atomic uint32_t recorder_serial; /* changes with each profiler that attaches */
    _Atomic bool has_reader;          /* the program has fetched the API */

    _Atomic DrtDelimiter best_delimiter;
    _Atomic uint32_t frame_count;
    DrtDetailWindow detail;
    _Atomic DrtCanvas canvas; /* the window that an overlay would go on */

    pthread_mutex_t lock; /* of the inbox, of ending a frame and of adding a note */
    DrtBytes inbox;
    DrtMilestone milestones[2]; /* a second or so apart, the older first */
    _Atomic int64_t milestone_due_ns;
    int64_t own_submit_ns; /* since the worker last looked */
    uint32_t dropped_spans;
    uint32_t pipeline_count;
    char *_Atomic notes[32];
    _Atomic uint32_t due_notes; /* a bit for each that this recorder should hear */
    uint32_t incidents;         /* and for each that the next one should not */

    pthread_mutex_t names_lock; /* held while a name's text is in use */
    DrtMap names;
};

/* Starts the worker and connects to the recorder, if this is the first stream. */
bool drt_stream_init(DrtStream *stream, const DrtBackend *backend, const DrtStreamInfo *info,
                     const DrtConfig *config);

/* Tells the user that no stream could be started for a "device", say. */
void drt_stream_report_failure(const char *subject);
/* Sends what is left, waiting for it for at most a second. Submissions that have not finished by
 * then are not released. No other thread may be using the stream. */
void drt_stream_finish(DrtStream *stream);

/* Whether anyone wants times. If not, command buffers are only counted. */
static inline bool drt_stream_is_timing(const DrtStream *stream)
{
    return stream->has_recorder || stream->has_reader;
}

DrtMode drt_stream_get_mode(const DrtStream *stream);

/* Fills in how finely a buffer that is being begun is timed. `last` is its previous recording, or
 * NULL. */
void drt_stream_choose_level(DrtStream *stream, bool is_reusable, const DrtRecording *last,
                             DrtRecordingOptions *options);
/* The same for a submission, before its buffers are added. */
void drt_stream_begin_submission(const DrtStream *stream, DrtSubmission *submission);

/* The frame rate, for a list of programs. */
DrtPresenceMessage drt_stream_get_presence(DrtStream *stream);

/* Whether a connected profiler has decided this, so that the program may not. */
static inline bool drt_stream_is_pinned(const DrtStream *stream, uint32_t bit)
{
    return stream->has_recorder && (stream->pinned | stream->pinned_at_launch) & bit;
}

/* The counters that a command buffer which is begun now should collect, or NULL. */
static inline const DrtCounterPass *drt_stream_get_counter_pass(const DrtStream *stream)
{
    return drt_stream_is_timing(stream)
               ? drt_plan_get_pass(stream->counting->plan, stream->frame_count)
               : NULL;
}

static inline DrtDelimiter drt_stream_get_delimiter(const DrtStream *stream)
{
    DrtDelimiter setting = stream->settings[DRT_SETTING_FRAME_DELIMITER];
    return setting == DRT_DELIMITER_AUTO ? stream->best_delimiter : setting;
}

/* Sends a stream's definition and its counters. */
void drt_stream_describe(const DrtStreamInfo *info, int64_t start_ns, DrtConnection *connection,
                         uint32_t id);

/* Tells the user what could not be done, and why. Each sentence is said once. */
__attribute__((format(printf, 2, 3))) void drt_stream_note(DrtStream *stream, const char *format,
                                                           ...);

/* The same, for what may not happen again: a later recording has the note only if it does. */
__attribute__((format(printf, 2, 3))) void drt_stream_note_incident(DrtStream *stream,
                                                                    const char *format, ...);

/* Gives an id to a pipeline that has none, and tells the worker of it or its new name. */
void drt_stream_define_pipeline(DrtStream *stream, DrtPipelineMessage *pipeline, const char *name);
void drt_stream_forget_pipeline(DrtStream *stream, uint32_t id);

/* Sends a row, if a recorder listens. */
void drt_stream_send_row(DrtStream *stream, const DrtRow *row);
/* Sends it too, but keeps what it sets, dormant or not, for every profiler that attaches later. */
void drt_stream_keep_row(DrtStream *stream, const DrtRow *row);
/* Sends the last word on a kept row, which may set nothing, and forgets the row. */
void drt_stream_end_row(DrtStream *stream, const DrtRow *row);

/* The stream now has this way to end frames. */
void drt_stream_offer_delimiter(DrtStream *stream, DrtDelimiter delimiter);
/* Ends the frame, if this is how its frames end. */
void drt_stream_add_boundary(DrtStream *stream, DrtDelimiter delimiter);
/* Both hand it over, in the order of its queue. `own_ns` is the time that the agent took of the
 * submitting thread. */
void drt_stream_add_submission(DrtStream *stream, DrtSubmission *submission, int64_t own_ns);
void drt_stream_add_sync(DrtStream *stream, const DrtSyncItem *sync);

/* The start of a span of this thread's time, or 0 if nobody is recording. */
static inline int64_t drt_stream_begin_span(const DrtStream *stream)
{
    return stream->has_recorder ? drt_now_ns() : 0;
}

void drt_stream_end_span(DrtStream *stream, int64_t start_ns, DrtKind kind, uint8_t command,
                         uint32_t arg);
