/* Writes a stream's discrete counters: the values of events, and their totals for frames and
 * passes.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"

typedef struct DrtValueWriter DrtValueWriter;

DrtValueWriter *drt_value_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream);
void drt_value_writer_free(DrtValueWriter *self);

void drt_value_writer_define(DrtValueWriter *self, const DrtCounterMessage *message,
                             const char *id);

/* Keeps them for the next drt_value_writer_add_events(). */
void drt_value_writer_hold(DrtValueWriter *self, const DrtValuesMessage *message,
                           const uint32_t *numbers, const double *columns);

typedef struct {
    const DrtEventsMessage *message;
    const DrtEvent *events;
    const uint32_t *passes;
    uint64_t first_index;
    /* It counts only while no later one has ended. Earlier ones are start-up. */
    uint32_t opening_frame;
    bool is_late; /* its frame has ended */
} DrtSubmit;

void drt_value_writer_add_events(DrtValueWriter *self, const DrtSubmit *submit);
void drt_value_writer_end_frame(DrtValueWriter *self, const DrtFrame *frame);

/* The frames so far were start-up, and leave the passes' totals. */
void drt_value_writer_restart(DrtValueWriter *self);

void drt_value_writer_save(DrtValueWriter *self, bool with_opening);
