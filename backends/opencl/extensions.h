/* Tells the user of commands that cannot be seen. Any thread. */
#pragma once

#include "engine/agent/stream.h"

void drt_cl_note_extensions(DrtStream *stream);
