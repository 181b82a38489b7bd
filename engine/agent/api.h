/* What drawtime.h does alike for every API. A back end's table finds the stream and calls these.
 *
 * Any thread. */
#pragma once

#include "engine/agent/include/drawtime.h"
#include "engine/agent/stream.h"

/* False if the program asks for a newer version. Otherwise the stream is timed from now on. */
bool drt_api_open(DrtStream *stream, uint32_t version);

bool drt_api_set_setting(DrtStream *stream, const char *name, const char *text);
DrawtimeFrame *drt_api_get_frame(DrtStream *stream);
void drt_api_free_frame(DrawtimeFrame *frame);
void drt_api_mark_frame(DrtStream *stream);
uint32_t drt_api_list_counters(DrtStream *stream, uint32_t capacity, DrawtimeCounter *counters);
bool drt_api_enable_counters(DrtStream *stream, const char *request);
uint32_t drt_api_get_pass_count(DrtStream *stream);
