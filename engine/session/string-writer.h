/* Writes a stream's strings. The first ones are rows, for people to query. A program that keeps
 * making up labels gets the rest in compressed blocks.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"

#define DRT_STRING_BLOCK 1024u /* ids in a block, at most */

/* The lowest key of a block that stream ?1 can have used from a frame on, or NULL. An agent forgets
 * a string well before 65,536 newer ones, and describes work within 16 frames of its end. */
#define DRT_SQL_OLDEST_STRING(frame)                                                               \
    "(SELECT key - 65536 - 1024 FROM string_blocks WHERE key BETWEEN ?1 << 32 AND ?1 << 32 | "     \
    "0xffffffff"                                                                                   \
    " AND frame <= " frame " - 16 ORDER BY key DESC LIMIT 1)"

typedef struct DrtStringWriter DrtStringWriter;

/* Ids below row_limit are rows. */
DrtStringWriter *drt_string_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                       uint32_t row_limit);
void drt_string_writer_free(DrtStringWriter *self);

/* Ids rise. `frame` is the first that has not ended. */
void drt_string_writer_add(DrtStringWriter *self, uint32_t id, const char *text, uint32_t frame);

/* Valid UTF-8, until the next call. Old ones are read back, so that memory stays flat. */
const char *drt_string_writer_get(DrtStringWriter *self, uint32_t id);

/* Drops the blocks that only these frames can have used. */
void drt_string_writer_trim(DrtStringWriter *self, uint32_t first_frame, uint32_t end_frame);

void drt_string_writer_save(DrtStringWriter *self);

typedef struct {
    uint32_t first_id;
    uint32_t count;
    const char *texts[DRT_STRING_BLOCK]; /* valid UTF-8 */
} DrtStringBlock;

/* Reads the block that has the id, or else leaves `count` 0. False if it is damaged. */
bool drt_string_block_read(DrtStringBlock *self, DrtDatabase *database, DrtUnpacker *unpacker,
                           uint32_t stream, uint32_t id, GStringChunk *pool);
