/* Writes the rows of engine/wire/tables.h, and their blobs. A row is often put several times in a
 * moment, so rows wait in memory for a while.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"
#include "engine/wire/tables.h"

typedef struct DrtRowWriter DrtRowWriter;

DrtRowWriter *drt_row_writer_new(DrtDatabase *database);
void drt_row_writer_free(DrtRowWriter *self);
void drt_row_writer_add(DrtRowWriter *self, uint32_t stream, const DrtRow *row);
void drt_row_writer_save(DrtRowWriter *self);
