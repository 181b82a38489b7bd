/* Checks one stream's messages about counters, from an agent or from the probe.
 *
 * Each check returns NULL, or a phrase for what is wrong. One thread at a time. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/wire/message.h"

#define DRT_COUNTER_TEXTS 4

/* It starts as zeros. */
typedef struct {
    uint32_t counters;
    uint32_t waiting_rows; /* of values whose events have not yet come, or 0 */
} DrtCounterChecker;

const char *drt_check_counter(DrtCounterChecker *self, const DrtCounterMessage *message,
                              const char *id);

/* These two take a whole message that is long enough for its fixed part. Infinite values become no
 * value. */
const char *drt_check_plan(const DrtCounterChecker *self, const DrtMessageHeader *header);
const char *drt_check_values(DrtCounterChecker *self, DrtMessageHeader *header);

/* Of any EVENTS message, against the values before it. */
const char *drt_check_rows(DrtCounterChecker *self, const DrtEventsMessage *message,
                           DrtTrackKind kind);

static inline double *drt_values_get_columns(const DrtValuesMessage *message)
{
    return (double *)(message + 1) + (message->counter_count + 1) / 2;
}

/* Of a checked COUNTER message. */
void drt_catalogue_add_message(DrtCatalogue *catalogue, const DrtCounterMessage *message,
                               const char *const texts[DRT_COUNTER_TEXTS]);
