/* An open session, saved or being recorded, and the one selection that all its views share.
 *
 * Whatever reads the file goes to the worker, so a selection changes a moment after it was asked
 * for. While the document is live, the selection follows the newest frame, or in auto mode the
 * newest detail frame if that is recent; selecting holds it.
 *
 * Signals:
 *   "changed" (void)                 the session, its stream, the recorder's status, the summary,
 *                                    the error, or whether it is live
 *   "selected" (DrtReveal reveal)    the selection
 *   "counters-changed" (void)        the board, or the selection's values
 *   "notice" (const char *text)      a passing word for the user
 *
 * Main thread. */
#pragma once

#include "engine/analysis/overhead.h"
#include "engine/analysis/statistics.h"
#include "engine/analysis/tree.h"
#include "ui/counter-board.h"
#include "ui/hues.h"
#include "ui/recipe.h"
#include "ui/worker.h"
#include "widgets/paint/strip-paint.h"

/* What the timeline should do about a new selection. */
typedef enum {
    DRT_REVEAL_NOTHING,
    DRT_REVEAL_SHOW, /* move only if it cannot be seen */
    DRT_REVEAL_STEP, /* move with it, at the same zoom */
    DRT_REVEAL_FIT,
    DRT_REVEAL_WORK, /* fit the frame, but no wider than its GPU work can be read */
} DrtReveal;

typedef struct {
    DrtTree *tree; /* of the frame being inspected; NULL until there is one */
    DrtTreeSide side;
    uint32_t node;           /* or DRT_NO_NODE */
    DrtFrameRange range;     /* around that frame, or empty */
    DrtTreeCounters *values; /* of the board's counters on that tree, or NULL */
    gboolean is_put_off;     /* there is no tree yet, but there is its frame */
    DrtFrame frame;
} DrtSelection;

/* The frame being inspected, or NULL. */
static inline const DrtFrame *drt_selection_get_frame(const DrtSelection *self)
{
    if (self->tree)
        return &self->tree->frame;
    return self->is_put_off ? &self->frame : NULL;
}

/* Of the selected range; else of the last moments while recording; else of all frames. */
typedef struct {
    DrtFrameRange frames;
    gboolean is_selection;
    DrtFrameStatistics statistics;
    DrtOverhead overhead;
} DrtSummary;

#define DRT_RECENT_S 2

static inline gboolean drt_stream_has_frames(const DrtStream *stream)
{
    return stream && drt_frame_list_get_length(stream->frames) > 0;
}

/* Of a program without an agent. */
static inline gboolean drt_stream_has_only_counters(const DrtStream *stream)
{
    return stream && !drt_stream_has_frames(stream) && !*stream->about.api && !stream->has_waves &&
           stream->end_ns > stream->about.start_ns;
}

#define DRT_TYPE_DOCUMENT (drt_document_get_type())
G_DECLARE_FINAL_TYPE(DrtDocument, drt_document, DRT, DOCUMENT, GObject)

DrtDocument *drt_document_new_for_file(const char *path);
/* Starts recording, and takes the recipe unless that fails. */
DrtDocument *drt_document_new_for_recipe(DrtRecipe *recipe, GError **error);
/* Ends all jobs, so that their owners can go, and finishes a recording. */
void drt_document_close(DrtDocument *self);

/* While nobody watches, it loads no frames. */
void drt_document_set_watched(DrtDocument *self, gboolean watched);

const char *drt_document_get_path(DrtDocument *self);
char *drt_document_dup_title(DrtDocument *self);
DrtWorker *drt_document_get_worker(DrtDocument *self);
DrtHues *drt_document_get_hues(DrtDocument *self);

/* Each of these may be NULL, and is borrowed until the next "changed". */
DrtRecorder *drt_document_get_recorder(DrtDocument *self);
const DrtRecipe *drt_document_get_recipe(DrtDocument *self); /* with a recorder */
DrtSessionInfo *drt_document_get_info(DrtDocument *self);
const DrtStream *drt_document_get_stream(DrtDocument *self);
const GError *drt_document_get_error(DrtDocument *self);
const DrtSummary *drt_document_get_summary(DrtDocument *self);

/* How many times as long the node's pass takes in detail frames as in plain ones, over the whole
 * stream; 0 if that is not known. It changes with "counters-changed". */
double drt_document_get_slowdown(DrtDocument *self, const DrtNode *node);

/* Of the stream on show; or NULL. Borrowed until the next "counters-changed". */
DrtCounterBoard *drt_document_get_board(DrtDocument *self);
void drt_document_show_counter(DrtDocument *self, const char *id, DrtShown where, gboolean shown);
/* After the session's title or marks have changed. */
void drt_document_reload(DrtDocument *self);
/* After the user's formula files have changed. */
void drt_document_reload_formulas(DrtDocument *self);

/* Of the recorder: at once, and for recording again. */
void drt_document_set_setting(DrtDocument *self, DrtSettingId id, uint32_t value);

/* Asks the recorder for a detail frame, and goes live to show it. */
void drt_document_take_detail(DrtDocument *self);

/* Whether there is anything to show. */
gboolean drt_document_has_work(DrtDocument *self);
/* By this window or by another process. */
gboolean drt_document_is_recording(DrtDocument *self);
gboolean drt_document_is_live(DrtDocument *self);
/* Live, or a saved session in which nothing has been chosen or moved yet. */
gboolean drt_document_is_following(DrtDocument *self);
void drt_document_set_live(DrtDocument *self, gboolean live);
void drt_document_set_stream(DrtDocument *self, uint32_t id);

const DrtSelection *drt_document_get_selection(DrtDocument *self);
/* The range, or else the frame, that a next step counts from: the latest that the user asked for,
 * even if it is yet to come. Empty without one. */
DrtFrameRange drt_document_get_wanted_frames(DrtDocument *self);
/* Likewise the frame to inspect, or DRT_NO_FRAME. */
uint32_t drt_document_get_wanted_frame(DrtDocument *self);
/* A saved session reads no tree until this is called, or a frame is chosen. */
void drt_document_need_trees(DrtDocument *self);
/* The selected node, or NULL. */
const DrtNode *drt_document_get_node(DrtDocument *self);
/* The queue or thread of any tree's node; empty if it is not known. */
const char *drt_document_get_track_name(DrtDocument *self, const DrtTree *tree, uint32_t node);

/* Of a range, the longest frame is inspected. */
void drt_document_select_frames(DrtDocument *self, DrtFrameRange frames, DrtReveal reveal);
/* Keeps the node in the same place selected. Stops at the first and the last frame. */
void drt_document_step(DrtDocument *self, int64_t frames);
/* Likewise, to the next detail frame (1), the previous (-1) or the nearest (0). */
void drt_document_step_to_detail(DrtDocument *self, int direction);
void drt_document_select_event(DrtDocument *self, DrtEventRef event, DrtReveal reveal);
/* The longest execution of a pass (DRT_KIND_PASS) or run of a pipeline (DRT_KIND_PIPELINE) in
 * that frame, or else in one near it. DRT_NO_FRAME stands for the frame being inspected. */
void drt_document_select_costliest(DrtDocument *self, DrtKind kind, uint32_t id, uint32_t frame);
/* At once. The tree need not be the selection's: a view may still show an earlier one. */
void drt_document_select_node(DrtDocument *self, DrtTree *tree, uint32_t node, DrtReveal reveal);
/* Drops the node, or else the range. */
void drt_document_widen_selection(DrtDocument *self);
void drt_document_set_side(DrtDocument *self, DrtTreeSide side);
