/* Makes a submit's tree, as engine/wire/event.h wants it, from beginnings and ends that need not
 * nest. What outlasts its parent goes on in a further piece, and what overlaps its predecessor
 * begins where that one ends.
 *
 * Times may be unmeasured. Private to engine/formats. One thread at a time. */
#pragma once

#include "engine/wire/event.h"

#include <glib.h>

typedef struct {
    DrtEvent event;
    int piece;         /* its index among the events while a piece is open, else -1 */
    int64_t paused_ns; /* the end of its last piece */
} DrtOpenSpan;

typedef struct {
    GArray *events;
    int64_t cursor_ns; /* no event begins before it: set it for each submit's queue */
    DrtOpenSpan spans[DRT_MAX_DEPTH];
    uint32_t count;
    uint64_t too_deep[DRT_KIND_COUNT];
} DrtSpanTree;

/* Takes the event's start as its time. A submit, and then a command buffer, go under the labels
 * that are still open, and a label goes around a pipeline's run. */
void drt_span_tree_begin(DrtSpanTree *self, const DrtEvent *event);

/* Ends the latest span of that kind, if there is one. */
void drt_span_tree_end(DrtSpanTree *self, DrtKind kind, int64_t time_ns);

/* The latest span of that kind, or NULL. */
DrtOpenSpan *drt_span_tree_find(DrtSpanTree *self, DrtKind kind);
