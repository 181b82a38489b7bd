/* What the formats of an export share: the stream and range at hand, the buffered output, progress,
 * and one sticky error.
 *
 * Private to engine/formats. The session's thread. */
#pragma once

#include "engine/analysis/counter-reader.h"
#include "engine/formats/export.h"
#include "engine/session/names.h"

#define DRT_MAX_NUMBER_BYTES 24 /* with a separator */
#define DRT_MAX_VALUE_BYTES 32

/* The session is let go between batches, so that a slow reader of the output holds up no
 * recorder. Only a very large frame is written in the middle of one. */
#define DRT_BATCH_BYTES (1u << 20)
#define DRT_MAX_BUFFER_BYTES (16u << 20)
#define DRT_FRAMES_IN_BATCH 4096

typedef struct {
    DrtSession *session;
    const DrtExportOptions *options;
    GOutputStream *out;
    GCancellable *cancellable;
    GError *error;
    GString *buffer;
    uint32_t stream_count; /* that are exported */
    uint32_t streams_done;

    const DrtStream *stream; /* NULL before the first */
    DrtCounters *counters;
    uint32_t first_frame;
    uint32_t end_frame;
    int64_t start_ns; /* of those frames, on the CPU or the GPU */
    int64_t end_ns;
} DrtExportJob;

/* Moves on to the next stream to export, if there is one. */
bool drt_export_next_stream(DrtExportJob *self);

void drt_export_flush(DrtExportJob *self);

/* Adds some items from `first` to the buffer, and returns the one to go on from. */
typedef uint32_t (*DrtExportBatch)(void *data, uint32_t first, uint32_t end);

/* Calls it until all are written, between the session's begin and its end. That takes the stream's
 * progress from one fraction to the other. */
void drt_export_run(DrtExportJob *self, DrtExportBatch batch, void *data, uint32_t first,
                    uint32_t end, double from_fraction, double to_fraction);

/* A batch of a counter's samples that touch the range. `next` is 0 before the first batch, and
 * again after the last. Free the result. */
DrtSample *drt_export_read_samples(DrtExportJob *self, uint32_t counter, uint64_t *next,
                                   uint32_t *count);

/* "plain", "detail", "disturbed" or "traced" */
const char *drt_frame_get_timing(const DrtFrameTime *frame);

/* For a command, its function; else the name that the window shows. */
static inline const char *drt_export_name_event(DrtNames *names, const DrtEvent *event)
{
    const char *command = drt_names_get_command(names, event->command)->name;
    return drt_kind_is_command(event->kind) && *command ? command
                                                        : drt_names_get_event(names, event);
}

/* Returns where to write up to size_bytes, which drt_export_advance() takes back. */
static inline char *drt_export_reserve(DrtExportJob *self, size_t size_bytes)
{
    size_t length = self->buffer->len;
    if (length + size_bytes >= self->buffer->allocated_len)
        g_string_truncate(g_string_set_size(self->buffer, length + size_bytes), length);
    return self->buffer->str + length;
}

static inline void drt_export_advance(DrtExportJob *self, const char *at)
{
    self->buffer->len = at - self->buffer->str;
    if (self->buffer->len > DRT_MAX_BUFFER_BYTES)
        drt_export_flush(self);
}

/* printf would take most of an export's time. */
static inline char *drt_put_integer(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (uint64_t power = 10; power <= rest; power *= 10)
        at++;
    char *digit = ++at;
    do
        *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    return at;
}

/* Of a number that is not NaN: whole ones exactly, and others with 15 digits. */
static inline char *drt_put_real(char *at, double value)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        return drt_put_integer(at, (int64_t)value);
    return at + strlen(g_ascii_formatd(
                    at, DRT_MAX_VALUE_BYTES,
                    fabs(value) < 0x1p53 || fabs(value) > 0x1p64 ? "%.15g" : "%.0f", value));
}

void drt_csv_write(DrtExportJob *job);
void drt_perfetto_write(DrtExportJob *job);
void drt_chrome_write(DrtExportJob *job);
