/* Describes a launch and this machine in a new session.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"

/* A DrtFileFill that takes the DrtWriterOptions. */
void drt_metadata_write(DrtDatabase *database, const void *data);
