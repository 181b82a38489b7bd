/* Describes a launch and this machine in a new session.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"
#include "engine/session/writer.h"

/* A DrtFileFill that takes the DrtWriterOptions. */
void drt_metadata_write(DrtDatabase *database, const void *data);

void drt_metadata_write_date(DrtDatabase *database, int64_t unix_us);

/* Replaces the command, its folder and its variables. */
void drt_metadata_write_program(DrtDatabase *database, const DrtWriterOptions *options);
