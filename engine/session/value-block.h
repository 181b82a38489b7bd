/* The blobs of discrete values. One holds runs, each of one counter's values for consecutive events
 * of a queue, in the order of their first events.
 *
 * Private to engine/session. One thread at a time. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"

typedef struct DrtValueBlockWriter DrtValueBlockWriter;

DrtValueBlockWriter *drt_value_block_writer_new(DrtDatabase *database, DrtPacker *packer,
                                                uint32_t stream, uint32_t track);
void drt_value_block_writer_free(DrtValueBlockWriter *self);

/* `columns` has row_count values for each of the numbers in turn. */
void drt_value_block_writer_add(DrtValueBlockWriter *self, uint64_t first_index, uint32_t row_count,
                                const uint32_t *numbers, uint32_t number_count,
                                const double *columns);

/* Ends the block that is filling. */
void drt_value_block_writer_save(DrtValueBlockWriter *self);

typedef struct {
    uint64_t first_index;
    uint32_t count;
    uint32_t number;
    uint32_t offset; /* into the values */
} DrtValueRun;

/* Replaces the arrays' DrtValueRun and doubles. False if it is damaged. */
bool drt_value_block_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                            GArray *runs, GArray *values);
