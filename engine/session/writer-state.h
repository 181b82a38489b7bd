/* What writer.c shares with the other files that write a session.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/value-writer.h"
#include "engine/session/writer.h"

typedef struct DrtStreamCounters DrtStreamCounters;

DrtStreamCounters *drt_stream_counters_new(DrtDatabase *database, DrtPacker *packer,
                                           uint32_t stream);
void drt_stream_counters_free(DrtStreamCounters *self);
DrtValueWriter *drt_stream_counters_get_values(DrtStreamCounters *self);
int64_t drt_stream_counters_get_end(const DrtStreamCounters *self); /* of its last sample */
void drt_stream_counters_save(DrtStreamCounters *self, bool with_opening);

/* Both give NULL once writing has failed; the second also for a stream that is over. */
DrtDatabase *drt_writer_change(DrtWriter *self);
DrtStreamCounters *drt_writer_change_counters(DrtWriter *self, uint32_t stream);
