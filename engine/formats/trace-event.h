/* One event of a trace in Chrome's JSON, as far as VulkanProfiler's need it.
 *
 * Private to engine/formats. One thread at a time. */
#pragma once

#include "engine/formats/json-scanner.h"

typedef struct {
    char name[64];
    char text[128];
    double number; /* NaN for text */
} DrtTraceArgument;

typedef struct {
    char phase;
    char category[32];
    char thread[64];
    char name[DRT_MAX_TEXT_BYTES];
    int64_t time_ns; /* these two may be unmeasured */
    int64_t duration_ns;
    GArray *arguments; /* of DrtTraceArgument: those that are neither objects nor arrays */

    /* Of a pipeline. */
    uint64_t shader_hash; /* 0 if its shaders have no identifiers */
    DrtPipelineKind pipeline_kind;
} DrtTraceEvent;

/* Goes into the array of events. */
bool drt_trace_find_events(DrtJsonScanner *json);

/* False after the last one, when the scanner's token is DRT_JSON_END if the file was cut short. */
bool drt_trace_event_read(DrtTraceEvent *self, DrtJsonScanner *json);
