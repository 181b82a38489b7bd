/* A session as tracks, slices, counters and flows: the part that Perfetto's format and Chrome's
 * have in common. Each of the two only spells these out.
 *
 * Private to engine/formats. The session's thread. */
#pragma once

#include "engine/formats/export-job.h"

typedef struct {
    uint32_t id;      /* from 1, over the whole trace */
    uint32_t process; /* the stream's id, since two streams may have one pid */
    const char *name;
    bool is_counter;
    DrtUnit unit;
} DrtTraceTrack;

typedef struct {
    const char *name;
    const char *text; /* or NULL for the number */
    double number;    /* finite */
} DrtTraceValue;

typedef struct {
    const DrtTraceTrack *track;
    const char *name;
    const char *category;
    int64_t start_ns; /* not negative */
    int64_t end_ns;
    const DrtTraceValue *values;
    uint32_t value_count;
    uint64_t flow; /* that begins or ends here; or 0 */
    bool ends_flow;
    bool is_instant;
} DrtTraceSlice;

/* A track's slices come in pre-order, and lie inside their parents. An instant has no end. */
typedef struct {
    void (*add_process)(void *self, uint32_t process, const char *name);
    void (*add_track)(void *self, const DrtTraceTrack *track);
    void (*begin_slice)(void *self, const DrtTraceSlice *slice);
    void (*end_slice)(void *self, const DrtTraceTrack *track, int64_t time_ns); /* may be NULL */
    void (*add_sample)(void *self, const DrtTraceTrack *track, int64_t time_ns, double value);
    /* The addresses of all the texts so far may now come to hold others. */
    void (*forget_texts)(void *self);
} DrtTraceFormat;

void drt_trace_write(DrtExportJob *job, const DrtTraceFormat *format, void *self);
