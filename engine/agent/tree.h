/* Turns a finished submission's records and timestamps into its tree of events.
 *
 * It walks the records with a cursor: the time of the last mark, which holds until the next work.
 * A node starts and ends at the cursor, and is unmeasured if that does not hold at either end, so
 * children lie inside their parent, in order, and never overlap. A label gets a node only when
 * something happens under it, which cuts one that crosses a pass or a buffer into pieces.
 *
 * For the worker. */
#pragma once

#include "engine/agent/clock.h"
#include "engine/agent/intern.h"
#include "engine/agent/submission.h"

#define DRT_MAX_LABELS 32

typedef struct {
    const char *text;
    char *kept_text; /* once it has outlived the submission that began it */
    uint32_t node;   /* 1 more than the depth of its open node, or 0 */
    uint32_t serial;
    bool is_sample;
    bool was_shown;
} DrtLabel;

/* The labels that are open on a queue. */
typedef struct {
    DrtLabel at[DRT_MAX_LABELS];
    uint32_t count;
    uint32_t too_deep; /* begun past the limit, and not shown */
    uint32_t serial;
} DrtLabels;

void drt_labels_clear(DrtLabels *labels);

/* Which event a part's reading belongs to. */
typedef struct {
    uint32_t event;
    uint32_t part;
    uint32_t index; /* DRT_NO_SLOT where work has none */
} DrtReading;

typedef struct {
    DrtStrings *strings;
    const char *command_names[256];
    uint8_t string_args[256]; /* for each command, a bit for each arg that is a string */
    DRT_ARRAY(DrtEvent) events;
    DRT_ARRAY(DrtReading) readings;
    DRT_ARRAY(DrtReading) totals; /* in the order of their events */
} DrtTree;

void drt_tree_define_command(DrtTree *tree, uint8_t command, const char *name,
                             const char *signature);
void drt_tree_finish(DrtTree *tree);
void drt_tree_clear(DrtTree *tree);

/* Replaces the events. `span` is NULL if the submission was not timed. False if memory ran out. */
bool drt_tree_build(DrtTree *tree, const DrtSubmission *submission, DrtLabels *labels,
                    const DrtClock *clock, const DrtGpuSpan *span);
