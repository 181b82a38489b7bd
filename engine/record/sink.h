/* Where checked messages from all connections meet. It numbers the streams, counts what passes to
 * the writer, and holds back whatever lies past the frame limit.
 *
 * Until a stream has found its way to end frames, its frames may yet prove to be start-up, which
 * moves the limit. So what lies past it is kept for a while, and written if that happens.
 *
 * One thread at a time. */
#pragma once

#include "engine/record/flight.h"
#include "engine/record/overlays.h"

#include <sys/types.h>

typedef struct DrtMeters DrtMeters;
typedef struct DrtSinkStream DrtSinkStream;
typedef struct DrtTracing DrtTracing;

typedef struct {
    DrtWriter *writer;     /* borrowed; definitions go straight to it */
    DrtMeters *meters;     /* borrowed; there while messages come */
    DrtOverlays *overlays; /* likewise */
    DrtTracing *tracing;   /* likewise */
    uint32_t frame_limit;
    gboolean drops_shaders; /* which a dormant agent may have kept */
    DrtFlight flight;       /* its keep_ns is 0 if all is kept */
    GPtrArray *streams;
    GArray *serving; /* the ids of streams that may yet become inner */
    uint32_t inner_count;
    GPtrArray *notes; /* for the user, each once */

    gboolean has_work;
    pid_t first_worker; /* the process that did it first */
    uint32_t marks;
    uint32_t frames; /* of the stream with the most, without start-up or inner streams */
    uint64_t events;
    uint64_t dropped_events;
    int mode; /* of the latest frame, or DRT_SETTING_UNSET */
} DrtSink;

void drt_sink_init(DrtSink *self, DrtWriter *writer, uint32_t frame_limit, int64_t keep_ns);
void drt_sink_finish(DrtSink *self);

/* Returns the stream's id in the session. */
uint32_t drt_sink_add_stream(DrtSink *self, const DrtStreamDescription *about);
/* As DRT_STREAM_INNER, which it can become whenever a stream is added. */
gboolean drt_sink_is_inner(const DrtSink *self, uint32_t stream);
/* The agent says that all of it was sent. */
void drt_sink_end_stream(DrtSink *self, uint32_t stream);
/* No more of its messages will come, whether or not it ended. Its meter is stopped. */
void drt_sink_leave_stream(DrtSink *self, uint32_t stream);
/* For the meters: no more of its samples will come. The writer has it until both are so. */
void drt_sink_end_samples(DrtSink *self, uint32_t stream);
/* One without an agent, whose only work is its streaming counters. */
void drt_sink_add_counter_stream(DrtSink *self, const DrtStreamMessage *device,
                                 const DrtStreamDescription *about);

/* A whole VALUES, EVENTS, LINK or FRAME message, checked and in the session's time. For EVENTS, the
 * header's `reserved` holds the track's DrtTrackKind. */
void drt_sink_add(DrtSink *self, uint32_t stream, const DrtMessageHeader *header);
void drt_sink_set_delimiter(DrtSink *self, uint32_t stream, const DrtDelimiterMessage *message);

void drt_sink_add_row(DrtSink *self, uint32_t stream, const DrtRow *row);
void drt_sink_add_mark(DrtSink *self, int64_t time_ns, const char *text);
void drt_sink_add_note(DrtSink *self, uint32_t stream, const char *text);
void drt_sink_print_note(DrtSink *self, uint32_t stream, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether a stream has all its frames, and nothing more about them is to be waited for. */
gboolean drt_sink_is_full(const DrtSink *self, gint64 now_us);
