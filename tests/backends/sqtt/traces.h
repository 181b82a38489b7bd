/* Sessions of SQTT streams, for tests. Main thread. */
#pragma once

#include "backends/amd/sqtt.h"
#include "engine/session/session.h"

/* Each stream is an engine, from 0. With a clock, the session's time 1,000 is cycle 0. */
void write_trace(const char *path, GBytes *const *streams, uint32_t count, uint64_t clock_hz);
