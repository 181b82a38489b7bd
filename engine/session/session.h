/* Reads a session file, live or saved.
 *
 * A DrtSession is used by one thread at a time, and any call on it may wait for the disk. Queries
 * see the session as it was at the last refresh. What they return is immutable, has an atomic
 * reference count, needs the session no longer, and may go to any thread. */
#pragma once

#include "engine/session/frame-list.h"

typedef struct DrtSession DrtSession;

typedef struct {
    uint32_t id;
    DrtTrackKind kind;
    uint32_t number; /* a queue's, from 0; a thread's id */
    const char *name;
    uint32_t depths;      /* the rows that its measured events need */
    uint64_t event_count; /* trimmed ones too */
    uint64_t end_index;   /* above that in a flight recording, whose blocks may end early */
} DrtTrack;

/* A stretch whose events and counters a flight recording let go. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t first_frame;
    uint32_t frame_count; /* 0 in a stream without frames */
} DrtTrim;

typedef struct {
    uint32_t id;
    DrtStreamDescription about;
    bool ended;
    DrtDelimiter delimiter;  /* DRT_DELIMITER_SUBMIT until the stream finds a better one */
    uint32_t startup_frames; /* the frames numbered below this are start-up */
    int64_t end_ns;          /* of its last frame, event or sample; it starts at about.start_ns */
    int64_t gpu_busy_ns;     /* the sum over the frames that have one */
    uint64_t dropped_events;
    DrtTotals counts;          /* everything executed, start-up and unfinished frames too */
    bool lacks_counts;         /* it is from a log that lists no commands: 0 is then not known */
    bool has_waves;            /* it has a thread trace, even an empty one: see waves.h */
    uint64_t counter_revision; /* rises with all that changes its counters, but more values */
    uint32_t counter_passes;   /* of the agent's latest plan */
    DrtFrameList *frames;
    const DrtTrack *tracks; /* by id: tracks[i].id is i + 1 */
    uint32_t track_count;
    const DrtTrim *trims; /* by time; a note tells of them too */
    uint32_t trim_count;
    const char *trim_note; /* that note's text, or NULL */
} DrtStream;

typedef struct {
    uint32_t stream; /* or 0 */
    const char *text;
} DrtNote;

/* A moment that the user marked, while recording or later. */
typedef struct {
    uint64_t id;
    int64_t time_ns;
    const char *text;
} DrtMark;

typedef enum {
    DRT_SESSION_RECORDING,
    DRT_SESSION_FINISHED,
    DRT_SESSION_INTERRUPTED, /* the recorder was killed; all that it committed is there */
} DrtSessionState;

/* The session at one moment. */
typedef struct {
    const char *path;
    DrtSessionState state;
    DrtEnding ending;
    int status;
    const char *program;            /* the last part of argv[0], or else a stream's process */
    const char *const *argv;        /* ends with NULL; may be empty */
    const char *const *environment; /* NAME=VALUE; ends with NULL */
    const char *folder;
    const char *date; /* ISO 8601, with the offset from UTC */
    const char *system;
    const char *kernel;
    const char *processor;
    const char *version;       /* of the Drawtime that recorded it */
    const char *imported_from; /* "MangoHud"; empty for a recording */
    bool is_log;               /* `path` is that tool's log, which cannot be annotated */
    uint64_t size_bytes;
    uint64_t output_bytes; /* all that the program wrote: read the output again when it grows */
    const DrtStream *streams;
    uint32_t stream_count;
    const DrtNote *notes;
    uint32_t note_count;

    /* What annotations.h changes. */
    const char *title; /* may be empty */
    const char *comment;
    const char *const *tags; /* ends with NULL */
    const DrtMark *marks;    /* by time */
    uint32_t mark_count;
} DrtSessionInfo;

DrtSessionInfo *drt_session_info_ref(DrtSessionInfo *self);
void drt_session_info_unref(DrtSessionInfo *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSessionInfo, drt_session_info_unref)

/* Both give NULL if there is none. The default is the stream with the most GPU time, of those
 * that are not DRT_STREAM_INNER. */
const DrtStream *drt_session_info_get_stream(const DrtSessionInfo *self, uint32_t id);
const DrtStream *drt_session_info_get_default_stream(const DrtSessionInfo *self);

/* Opens and refreshes. Folding in a killed recorder's log is the only change that it makes. */
DrtSession *drt_session_open(const char *path, GError **error);
void drt_session_free(DrtSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtSession, drt_session_free)

/* Catches up with the recorder or an annotation, at the cost of what is new. The info is a new
 * object only if something has changed, so compare pointers. */
bool drt_session_refresh(DrtSession *self, GError **error);

/* A reader lets go of a live file after each query, so that the recorder can finish it, and then
 * has to read the schema again. With this it holds on, so free it before the recorder finishes. */
void drt_session_hold_on(DrtSession *self);

/* Borrowed until the next refresh: take a reference to keep it. */
DrtSessionInfo *drt_session_get_info(DrtSession *self);

/* Borrowed likewise. An id that the session lacks is an error that lists the streams. */
const DrtStream *drt_session_get_stream(DrtSession *self, uint32_t id, GError **error);

/* Fills in `count` frames from number `first`, with their counts. */
bool drt_session_read_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t count,
                             DrtFrame *frames, GError **error);

typedef struct {
    DrtTotals counts;
    uint64_t dropped_events;
} DrtFrameSums;

/* Adds the frames from `first` up to `end`. Between drt_session_begin() and drt_session_end(). */
void drt_session_sum_frames(DrtSession *self, uint32_t stream, uint32_t first, uint32_t end,
                            DrtFrameSums *sums);

/* The end of the program's output as valid UTF-8, less terminal escapes and control characters
 * other than newline and tab. */
char *drt_session_dup_output(DrtSession *self, GError **error);
