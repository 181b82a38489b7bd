/* Finds the pass that each event of a submit belongs to, and the runs that are to be summed.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/cost-sums.h"
#include "engine/session/passes.h"
#include "engine/session/string-writer.h"

typedef struct DrtPassFinder DrtPassFinder;

DrtPassFinder *drt_pass_finder_new(DrtPasses *passes, DrtStringWriter *strings);
void drt_pass_finder_free(DrtPassFinder *self);

void drt_pass_finder_add_command(DrtPassFinder *self, uint8_t id, const char *name);
void drt_pass_finder_add_pipeline(DrtPassFinder *self, const DrtPipelineMessage *pipeline,
                                  const char *name);

/* Returns the pass whose colour each event has, or 0. That lasts until the next call. */
const uint32_t *drt_pass_finder_add_events(DrtPassFinder *self, uint32_t frame,
                                           const DrtEvent *events, uint32_t count,
                                           DrtRunFinder runs);
