/* Writes what a stream's submits cost, pass by pass and pipeline by pipeline.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"

typedef struct DrtCostWriter DrtCostWriter;

/* It reads labels and command names back from the database, so that memory stays flat. */
DrtCostWriter *drt_cost_writer_new(DrtDatabase *database, uint32_t stream);
void drt_cost_writer_free(DrtCostWriter *self);

void drt_cost_writer_add_pipeline(DrtCostWriter *self, const DrtPipelineMessage *pipeline,
                                  const char *name);

/* Returns the pass whose colour each event has, or 0. That lasts until the next call. */
const uint32_t *drt_cost_writer_add_events(DrtCostWriter *self, uint32_t frame,
                                           const DrtEvent *events, uint32_t count);

/* The frames before first_frame are start-up, and leave the totals. */
void drt_cost_writer_restart(DrtCostWriter *self, uint32_t first_frame);

/* with_opening: as for drt_tallies_get(). */
void drt_cost_writer_save(DrtCostWriter *self, bool is_last, bool with_opening);
