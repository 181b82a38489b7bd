/* The writer's side of counters. All that writer.h says holds here too, and every stream named has
 * been added. One thread at a time: the writer's. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/session/writer.h"

/* A formula file in force, shipped ones too, so that the session shows the same derived counters on
 * any machine. One that is added again under its name is replaced. */
void drt_writer_add_formulas(DrtWriter *self, const DrtFormulaFile *file);

/* The same for formulas that hold for one stream's device alone. */
void drt_writer_add_stream_formulas(DrtWriter *self, uint32_t stream, const DrtFormulaFile *file);

/* What the user asked for, as engine/counters/choice.h takes it: each time that it changes. The
 * derived counters among it become columns of exports. */
void drt_writer_add_request(DrtWriter *self, const char *request);

void drt_writer_add_constant(DrtWriter *self, uint32_t stream, const char *id, double value,
                             DrtUnit unit);

/* Discrete counters, as the agent sends them: every number in a plan or in values was defined. */
void drt_writer_add_agent_counter(DrtWriter *self, uint32_t stream,
                                  const DrtCounterMessage *message, const char *id,
                                  const char *name, const char *group, const char *description);
void drt_writer_add_plan(DrtWriter *self, uint32_t stream, const DrtCounterPlanMessage *message,
                         const DrtPlannedCounter *planned);

/* They belong to the stream's next drt_writer_add_events(), and are dropped if its rows differ. */
void drt_writer_add_values(DrtWriter *self, uint32_t stream, const DrtValuesMessage *message,
                           const uint32_t *numbers, const double *columns);

/* A streaming counter that is on offer, sampled or not; or an unavailable one. Returns its number
 * for samples, or 0 if the id is not valid or there are too many. One that is added again keeps
 * its number and takes the new period and availability. */
uint32_t drt_writer_add_counter(DrtWriter *self, uint32_t stream, const DrtCounter *counter);

/* The counter's value over a span: for DRT_AGGREGATE_SUM what happened in it, else its level. The
 * span usually starts where the last one ended; a start before that is moved there. NaN, an empty
 * span and the number 0 are passed over. Time that no sample covers has no value. */
void drt_writer_add_sample(DrtWriter *self, uint32_t stream, uint32_t number, int64_t start_ns,
                           int64_t end_ns, double value);

/* Why a source (as in DrtCounter) gave nothing for a while. end_ns is DRT_UNMEASURED while that
 * lasts: add the gap again, with the same source and start, to end it. At most so many a stream. */
#define DRT_MAX_GAPS 1000
void drt_writer_add_gap(DrtWriter *self, uint32_t stream, const char *source, int64_t start_ns,
                        int64_t end_ns, const char *reason);

/* A source that could not be used at all, and why. */
void drt_writer_add_unavailable_source(DrtWriter *self, uint32_t stream, const char *source,
                                       const char *reason);
