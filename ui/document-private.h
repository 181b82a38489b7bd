/* What the parts of a document share: document.c follows the session, and document-selection.c
 * the selection. Main thread. */
#pragma once

#include "ui/board-keeper.h"
#include "ui/document.h"

struct _DrtDocument {
    GObject parent_instance;
    char *path;
    DrtRecorder *recorder;
    DrtRecipe *recipe;
    gboolean watched;
    gboolean needs_trees;
    DrtWorker *worker;
    DrtHues *hues;
    guint poll_source;

    DrtSessionInfo *info;
    GError *error;
    uint32_t stream;
    gboolean stream_chosen;
    gboolean following; /* the newest frame; true too for a saved session until one is chosen */
    DrtSummary summary;
    gboolean has_summary;

    GHashTable *slowdowns;    /* of double, by pass; or NULL */
    int64_t slowdowns_end_ns; /* where the stream ended when they were last asked for */

    DrtBoardKeeper *keeper;
    int64_t values_end_ns; /* where the stream ended when the values were last asked for */

    DrtSelection selection;
    /* The latest request, on which the next builds even if its answer is yet to come. */
    uint32_t wanted_frame;
    DrtTreeSide wanted_side;
    DrtFrameRange wanted_range;
    guint serial;
};

void drt_document_catch_up(DrtDocument *self);
void drt_document_request_summary(DrtDocument *self);

/* Unless they are recent, or the inspected frame is no frame of auto mode. */
void drt_document_request_slowdowns(DrtDocument *self);

void drt_selection_clear(DrtSelection *selection);
void drt_document_forget_selection(DrtDocument *self);
/* Selects the newest frame. */
void drt_document_follow(DrtDocument *self);
void drt_document_request_values(DrtDocument *self);
