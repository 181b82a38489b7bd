/* Writes what a stream's passes and pipelines cost: in batches of frames for readers, and as the
 * totals in their own tables.
 *
 * Whether a frame is a detail frame is known only at its end, so its runs wait for that.
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/cost-sums.h"
#include "engine/session/passes.h"

typedef struct DrtCostWriter DrtCostWriter;

DrtCostWriter *drt_cost_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                   const DrtPasses *passes);
void drt_cost_writer_free(DrtCostWriter *self);

/* A submit's runs are appended to the finder between these two. */
DrtRunFinder drt_cost_writer_begin_submit(DrtCostWriter *self);
void drt_cost_writer_end_submit(DrtCostWriter *self, uint32_t frame, uint32_t event_count);

void drt_cost_writer_end_frame(DrtCostWriter *self, const DrtFrame *frame);

/* The frames before first_frame, which have all ended or never will count, leave the totals. */
void drt_cost_writer_restart(DrtCostWriter *self, uint32_t first_frame);

/* Frames were trimmed: stores one batch for all frames so far, in place of theirs. */
void drt_cost_writer_trim(DrtCostWriter *self, uint32_t first_frame, uint32_t end_frame);

/* The passes' rows must exist. Until the last time, it brings only some totals up to date. */
void drt_cost_writer_save(DrtCostWriter *self, bool is_last);
