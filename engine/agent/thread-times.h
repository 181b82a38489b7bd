/* How long each of the process's threads ran, and waited for a core, from the kernel's schedstat.
 *
 * A thread's rows follow one another, each about a second long. The busiest threads, and those that
 * call the API, are also read as frames end, so that a long frame gets a row of its own.
 *
 * For the worker. */
#pragma once

#include "engine/agent/spans.h"

typedef struct {
    int64_t time_ns;
    int64_t running_ns;
    int64_t waiting_ns;
} DrtThreadReading;

typedef struct {
    uint32_t id;
    bool is_watched;
    char name[16];
    int64_t scanned_ns; /* its running and waiting time as of the last scan */
    int64_t active_ns;  /* and since the scan before */
    DrtThreadReading sent;
    DrtThreadReading last;
} DrtTimedThread;

typedef struct {
    DRT_ARRAY(DrtTimedThread) threads;
    uint64_t row_count;
    int64_t next_scan_ns;
    int64_t next_reading_ns;
    int64_t usual_frame_ns;
    uint32_t cuts; /* since the last scan */
    bool has_frame;
    bool has_long_frame;
} DrtThreadTimes;

void drt_thread_times_finish(DrtThreadTimes *times);

void drt_thread_times_end_frame(DrtThreadTimes *times, int64_t duration_ns);
/* In each round in which the program has worked. The rows go where the spans do. */
void drt_thread_times_sample(DrtThreadTimes *times, const DrtSpans *spans, int64_t now_ns);
/* Sends all that has happened until now. */
void drt_thread_times_flush(DrtThreadTimes *times, const DrtSpans *spans);
