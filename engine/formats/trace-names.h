/* Gives the names in VulkanProfiler's events their ids in a session, and defines them there.
 *
 * Private to engine/formats. One thread at a time. */
#pragma once

#include "engine/formats/trace-event.h"

#define DRT_TRACE_STREAM 1

typedef struct DrtTraceNames DrtTraceNames;

DrtTraceNames *drt_trace_names_new(DrtWriter *writer);
void drt_trace_names_free(DrtTraceNames *self);

/* The session's event for one that begins, with its start. For any command, give DRT_KIND_OTHER. */
DrtEvent drt_trace_names_convert(DrtTraceNames *self, const DrtTraceEvent *from, DrtKind kind);
