/* What a session says about a stream's counters, apart from their values.
 *
 * Read between drt_session_begin() and drt_session_end(), on the session's thread. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/session/session.h"

typedef struct {
    const char *source;
    const char *reason;
    int64_t start_ns; /* unmeasured for a source that could not be used at all */
    int64_t end_ns;   /* unmeasured if it never came back */
} DrtCounterGap;

typedef struct {
    uint32_t number;
    uint32_t rotation; /* it was collected in one of so many passes; 1 if in every frame */
    bool has_values;
} DrtStoredCounter;

typedef struct {
    GStringChunk *pool;
    DrtCatalogue *catalogue; /* the measured counters and the constants */
    GArray *stored;          /* a DrtStoredCounter for each of those counters */
    GArray *formulas;        /* DrtFormulaFile */
    GArray *gaps;            /* DrtCounterGap */
    GString *request;        /* all that was ever asked for */
} DrtCounterList;

void drt_counter_list_read(DrtCounterList *self, DrtSession *session, uint32_t stream);
void drt_counter_list_clear(DrtCounterList *self);
