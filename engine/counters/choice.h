/* Turns what a user asked for into the counters that must be measured.
 *
 * A request is a list separated by commas. Each item is a counter's id, UUID or name; a set's id or
 * name; "pipeline.*" for the listed counters whose ids begin so; "default" for those that are on by
 * default; or items joined by "+", to be kept in one pass. Spaces around items and letter case make
 * no difference. So the text of DRT_MESSAGE_CHOOSE_COUNTERS is a request too.
 *
 * It reads a compiled catalogue only: any thread. */
#pragma once

#include "engine/counters/catalogue.h"

typedef struct {
    uint32_t *chosen; /* the available counters asked for, derived ones too, in the order asked */
    uint32_t chosen_count;
    uint32_t *measured; /* the measured ones that they need, of either sampling, ascending */
    uint32_t measured_count;
    uint32_t *unavailable; /* asked for by id, UUID or name: the catalogue says why not */
    uint32_t unavailable_count;
    char **unknown; /* the items that are nothing in this catalogue; a set's are passed over */
    uint32_t unknown_count;

    /* The discrete counters to keep together, as a DrtScheduleRequest takes them. */
    uint32_t *groups;
    uint32_t groups_length;

    char *agent_text; /* the discrete ones, for DRT_MESSAGE_CHOOSE_COUNTERS; may be empty */
} DrtChoice;

/* False without memory, and the choice is then empty. Finish it either way. */
bool drt_choice_init(DrtChoice *self, const DrtCatalogue *catalogue, const char *request);
void drt_choice_finish(DrtChoice *self);

/* For DRT_ENV_COUNTERS, before any device has said what it offers: the request's sets and derived
 * counters written out as the ids that they mention, whether or not the catalogue has those. Other
 * items stay as they are, for the agent to resolve with drt_choice_init(). Release the text with
 * free(); NULL without memory. */
char *drt_choice_expand_blindly(const DrtCatalogue *catalogue, const char *request);
