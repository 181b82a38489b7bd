/* Turns the SQTT streams of one capture into a session's thread trace (engine/session/waves.h):
 * waves, their instructions, occupancy and markers. docs/thread-traces.md says what is taken.
 *
 * The bytes are a stranger's. Whatever cannot be read becomes a note of the stream, and what came
 * before it is kept. The writer's thread. */
#pragma once

#include "engine/session/writer.h"

/* The numbers are those in a stream's header. */
typedef enum {
    DRT_SQTT_UNKNOWN = 0,
    DRT_SQTT_RDNA2 = 2, /* gfx10 */
    DRT_SQTT_RDNA3 = 3, /* gfx11 */
    DRT_SQTT_RDNA4 = 4, /* gfx12 */
} DrtSqttGeneration;

#define DRT_SQTT_MAX_ENGINES 32

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes; /* may be 0 */
    uint32_t engine;   /* the shader engine's number, below DRT_SQTT_MAX_ENGINES; each only once */
} DrtSqttStream;

typedef struct {
    const DrtSqttStream *streams;
    uint32_t stream_count;
    DrtSqttGeneration generation; /* for a stream that has no header of its own */
    uint64_t clock_hz;            /* the shader clock; with 0 the trace is shown in cycles */
    int64_t origin_ns;            /* the session's time at each stream's cycle 0; not negative */
    GCancellable *cancellable;    /* may be NULL */
    void (*progress)(double fraction, void *data); /* may be NULL */
    void *progress_data;
} DrtSqttCapture;

/* Once for a stream, which has been added. It adds rows, notes, and with a clock the streaming
 * counters "waves.seN", but no tracks, strings or frames: those ids are the caller's. The stream's
 * other streaming counters are graphed beside the occupancy. It fails only if it is cancelled or
 * the file cannot be written. */
bool drt_sqtt_write(DrtWriter *writer, uint32_t stream, const DrtSqttCapture *capture,
                    GError **error);
