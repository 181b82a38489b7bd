/* Tells which build of the program this is, so that a comparison can point out another.
 *
 * Any thread. */
#pragma once

#include "engine/agent/stream.h"

/* The executable's build id, or without one its size and time. */
void drt_stream_describe_build(DrtStream *stream);
