/* Writes a session file while it is recorded. docs/session-format.md describes the file.
 *
 * The caller has checked what it feeds against engine/wire/message.h (ids are defined before use,
 * kinds and depths are in range, frames come in order) and has made all times relative to the
 * session's start. Text may be any bytes. Nothing is kept that the caller passed.
 *
 * Adding never fails by itself: after a fault the writer ignores what follows, the file keeps the
 * last commit, and the next commit or the finish reports the fault.
 *
 * One thread at a time. */
#pragma once

#include "engine/session/model.h"
#include "engine/wire/tables.h"

typedef struct DrtWriter DrtWriter;

typedef struct {
    const char *const *argv;        /* the program and its arguments; may be NULL */
    const char *folder;             /* may be NULL */
    const char *const *environment; /* the program's, whole: only graphics variables are stored */
    bool replace;                   /* an existing file, once the new one is known to be possible */
    /* Above 0, a flight recording: events, counters and ended rows are let go once they are this
     * old, but for held moments and each stream's last frames. Frames and totals stay. */
    int64_t keep_ns;
    const char *shown_path; /* for messages, if the file is to take another name */
} DrtWriterOptions;

/* Adds the date and the machine's description. Readers can open the file once this returns.
 * Fails with DRT_SESSION_ERROR_EXISTS, _IN_USE, _FULL or _IO, leaving what was there untouched. */
DrtWriter *drt_writer_new(const char *path, const DrtWriterOptions *options, GError **error);

/* Without a finish, this leaves the last commit, as a killed recorder would. */
void drt_writer_free(DrtWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtWriter, drt_writer_free)

/* Replaces what the options said of the program: for one that was waited for. */
void drt_writer_set_program(DrtWriter *self, const char *const *argv, const char *folder,
                            const char *const *environment);

/* Dates the session's time 0, if that is later than the file was made: after a wait or a delay. */
void drt_writer_set_date(DrtWriter *self, int64_t unix_us);

/* Keeps a stretch of a flight recording, in all streams; its end may lie ahead. What is more than
 * keep_ns older than both the last second and the last 20 frames may be gone already. Beyond
 * DRT_MAX_HOLDS, the one of least weight is let go, and of those the oldest. A hitch weighs its
 * length in ns. */
#define DRT_MAX_HOLDS 256
#define DRT_MARK_WEIGHT INT64_MAX
void drt_writer_hold(DrtWriter *self, int64_t start_ns, int64_t end_ns, int64_t weight);

/* The caller numbers streams from 1, over all processes. */
void drt_writer_add_stream(DrtWriter *self, uint32_t stream, const DrtStreamDescription *about);
void drt_writer_set_stream_flags(DrtWriter *self, uint32_t stream, uint32_t flags);

/* After either, the stream takes only rows and notes, and its memory is freed. The first says that
 * all of it was recorded; the second is for one whose program was killed or was let go. */
void drt_writer_end_stream(DrtWriter *self, uint32_t stream);
void drt_writer_abandon_stream(DrtWriter *self, uint32_t stream);

/* A track or a pipeline that is added again is renamed. */
void drt_writer_add_track(DrtWriter *self, uint32_t stream, const DrtTrackMessage *track,
                          const char *name);
void drt_writer_add_pipeline(DrtWriter *self, uint32_t stream, const DrtPipelineMessage *pipeline,
                             const char *name);
void drt_writer_add_string(DrtWriter *self, uint32_t stream, uint32_t id, const char *text);
void drt_writer_add_command(DrtWriter *self, uint32_t stream, uint32_t id, const char *name,
                            const char *signature);

/* Takes message->event_count events. */
void drt_writer_add_events(DrtWriter *self, uint32_t stream, const DrtEventsMessage *message,
                           const DrtEvent *events);
void drt_writer_add_link(DrtWriter *self, uint32_t stream, const DrtLinkMessage *link);
void drt_writer_add_frame(DrtWriter *self, uint32_t stream, const DrtFrameMessage *frame);
void drt_writer_set_delimiter(DrtWriter *self, uint32_t stream, const DrtDelimiterMessage *message);

/* Sets the columns that the row has. Stream 0 is the session as a whole, which has the marks. */
void drt_writer_add_row(DrtWriter *self, uint32_t stream, const DrtRow *row);

/* Stream 0 is the session as a whole. Repeats are stored once, and at most 1,000 notes. */
void drt_writer_add_note(DrtWriter *self, uint32_t stream, const char *text);

/* The program's standard output and error, as they come. The last DRT_MAX_OUTPUT_BYTES stay. */
#define DRT_MAX_OUTPUT_BYTES (1u << 20)
void drt_writer_add_output(DrtWriter *self, const void *bytes, size_t size_bytes);

/* Makes all that was added visible to readers and safe from a kill. Call it about five times a
 * second; it checkpoints once a second. Cheap when nothing was added. */
bool drt_writer_commit(DrtWriter *self, GError **error);

/* Commits and leaves a single file, waiting a little for readers to let go. Only freeing and
 * drt_writer_get_usage() may follow. */
bool drt_writer_finish(DrtWriter *self, DrtEnding ending, int status, GError **error);

/* Removes the file and frees the writer: for a program that could not be started. */
void drt_writer_discard(DrtWriter *self);

typedef struct {
    uint64_t size_bytes; /* as of the last commit */
    uint64_t free_bytes; /* on the file's disk */
    bool nearly_full;    /* time to finish, while there is room for that */
} DrtWriterUsage;

DrtWriterUsage drt_writer_get_usage(DrtWriter *self);
