/* The worker's side of a stream: it has the inbox emptied (intake.h), turns finished submissions
 * into events and frames, and sends them to the recorder and to the program's own reader.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/overhead.h"
#include "engine/agent/pacer.h"
#include "engine/agent/reader.h"
#include "engine/agent/spans.h"
#include "engine/agent/stream.h"
#include "engine/agent/thread-times.h"

typedef struct DrtPump {
    struct DrtPump *next;
    DrtStream *stream;
    DrtConnection *connection;
    clockid_t worker_clock;
    DrtStreamInfo info; /* with copies of the text */
    bool is_draining;
    bool has_ended;

    /* What this recorder knows. Its frame 0 is first_frame, and it hears of nothing earlier. */
    uint32_t id;
    uint32_t first_frame;
    int64_t start_ns;
    DrtCanvas canvas;

    DrtBytes items;
    DrtQueue *queues;
    DRT_ARRAY(DrtQueue *) lanes; /* those that it has made */
    DRT_ARRAY(DrtSorted) sorted;
    size_t pending_records;
    const DrtPlan *sent_plan;
    DrtPlan *own_plan;      /* to return to when the profiler leaves */
    bool yields;            /* since DRT_MESSAGE_YIELD */
    uint32_t choice_serial; /* of the profiler's choice of counters that it follows */
    DrtCalibration calibration;
    int64_t calibrated_ns;
    int64_t congested_ns; /* since when the recorder has been behind, or 0 */

    DrtStrings strings;
    DrtTree tree;
    DrtTally tally;
    DrtFrames frames;
    DrtSpans spans;
    DrtThreadTimes thread_times;
    DrtLinks links;
    DrtLedger ledger;
    DrtPacer pacer;
    DrtOverhead overhead;
    DrtReader reader;

    uint32_t sent_notes; /* a bit for each */
    size_t logged_notes;
    DrawtimeLogCallback log;
    void *log_data;
} DrtPump;

#define DRT_PUMP_SEND(pump, type, ...)                                                             \
    drt_connection_send((pump)->connection, &(DrtPacket){type, (pump)->id, __VA_ARGS__})

DrtPump *drt_pump_new(DrtStream *stream, const DrtStreamInfo *info, DrtConnection *connection,
                      clockid_t worker_clock);
void drt_pump_free(DrtPump *pump);

/* Tells a recorder all that it must know first. If `is_late`, the stream was running before, and
 * the pump has run since the last recorder left. */
void drt_pump_introduce(DrtPump *pump, uint32_t id, bool is_late);

/* Gives it a track, or that a new name. */
void drt_pump_define_queue(DrtPump *pump, DrtQueue *queue, const char *name);

/* Does what can be done without waiting. False if there was nothing, and nothing is pending. */
bool drt_pump_run(DrtPump *pump);
bool drt_pump_has_pending(const DrtPump *pump);
/* Lists what has not finished as unmeasured, and ends the stream. */
void drt_pump_end(DrtPump *pump);

/* Of the current frame, as the recorder knows it. */
static inline uint32_t drt_pump_get_frame_number(DrtPump *pump)
{
    return drt_frames_get_current(&pump->frames)->message.number - pump->first_frame;
}
