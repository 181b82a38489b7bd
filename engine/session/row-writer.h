/* Writes the rows of engine/wire/tables.h, and their blobs.
 *
 * Private to engine/session. The database's thread. */
#pragma once

#include "engine/session/database.h"
#include "engine/wire/tables.h"

void drt_row_write(DrtDatabase *database, uint32_t stream, const DrtRow *row);
