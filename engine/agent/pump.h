/* The worker's side of a stream: it empties the inbox, turns finished submissions into events and
 * frames, and sends them to the recorder and to the program's own reader.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/reader.h"
#include "engine/agent/spans.h"
#include "engine/agent/stream.h"
#include "engine/agent/thread-times.h"

typedef struct DrtPump {
    struct DrtPump *next;
    DrtStream *stream;
    DrtConnection *connection;
    uint32_t id;
    bool has_ended;

    DrtBytes items;
    DrtQueue *queues;
    size_t pending_records;
    const DrtPlan *sent_plan;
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
    DrtReader reader;

    size_t sent_notes;
    size_t logged_notes;
    DrawtimeLogCallback log;
    void *log_data;
} DrtPump;

DrtPump *drt_pump_new(DrtStream *stream, const DrtStreamInfo *info, DrtConnection *connection,
                      uint32_t id);
void drt_pump_free(DrtPump *pump);

/* Does what can be done without waiting. False if there was nothing, and nothing is pending. */
bool drt_pump_run(DrtPump *pump);
bool drt_pump_has_pending(const DrtPump *pump);
/* Lists what has not finished as unmeasured, and ends the stream. */
void drt_pump_end(DrtPump *pump);
