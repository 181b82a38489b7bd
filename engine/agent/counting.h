/* A device's discrete counters: what it offers, what was chosen, and the passes that take turns at
 * collecting that.
 *
 * A back end offers its counters on one thread, before the stream starts. After that, any thread.
 * A plan never changes and lasts until the end, since old recordings keep to theirs. */
#pragma once

#include "engine/agent/connection.h"
#include "engine/counters/catalogue.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    uint32_t number;
    bool is_sum;
} DrtPassCounter;

typedef struct {
    DRT_ARRAY(DrtPassCounter) counters;
    void *data; /* the back end's, for free() */
} DrtCounterPass;

typedef struct DrtPlan {
    struct DrtPlan *older;
    const DrtCatalogue *catalogue;
    char *request;
    DRT_ARRAY(uint32_t) chosen; /* indices into the catalogue, of derived counters too */
    DRT_ARRAY(DrtPlannedCounter) planned;
    DRT_ARRAY(DrtCounterPass) passes;
    uint32_t left_out; /* counters that alone need several passes */
} DrtPlan;

typedef struct DrtCounting DrtCounting;

struct DrtCounting {
    /* Whether these need the same hardware: a counter that shares none is in every pass. */
    bool (*takes_turns)(DrtCounting *counting, uint32_t number);
    bool (*fits)(DrtCounting *counting, const uint32_t *numbers, uint32_t count);
    /* Sets its data. Optional. */
    bool (*prepare_pass)(DrtCounting *counting, DrtCounterPass *pass);

    pthread_mutex_t lock;
    DrtCatalogue *catalogue; /* a counter's number is 1 more than its index */
    uint32_t offered;
    bool has_formulas;
    DrtPlan *newest_plan;
    DrtPlan *_Atomic plan; /* the one in force */
};

/* After the callbacks are set. */
bool drt_counting_init(DrtCounting *counting);
void drt_counting_finish(DrtCounting *counting);

/* Gives it the next number. False if it has none, as when its id is taken. */
bool drt_counting_offer(DrtCounting *counting, const DrtCounter *counter);

/* With the shipped formulas compiled in, after which it does not change. */
const DrtCatalogue *drt_counting_get_catalogue(DrtCounting *counting);

/* Turns to the plan for a request (engine/counters/choice.h), which is made only once. If
 * `is_strict`, a request with an item that the device lacks changes nothing. */
bool drt_counting_choose(DrtCounting *counting, const char *request, bool is_strict);

void drt_counting_send_offer(DrtCounting *counting, DrtConnection *connection, uint32_t stream);
void drt_plan_send(const DrtPlan *plan, DrtConnection *connection, uint32_t stream);

/* The turns slip by one each round, so that work which only comes every second frame, say, still
 * meets every pass. NULL if nothing is collected. */
static inline const DrtCounterPass *drt_plan_get_pass(const DrtPlan *plan, uint32_t frame)
{
    size_t count = plan ? plan->passes.count : 0;
    return count ? &plan->passes.at[(frame + frame / count) % count] : NULL;
}
