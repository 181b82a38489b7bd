#include "config.h"

#include "ui/document-private.h"

#include "engine/analysis/detail-frames.h"
#include "engine/analysis/whereabouts.h"

#include <glib/gi18n.h>

/* A live view stays on a detail frame for this long, rather than show frames without draws. */
#define DETAIL_PATIENCE_NS 15000000000LL

typedef struct {
    uint32_t stream;
    uint32_t frame;
    DrtEventRef event;   /* to select, or none */
    DrtSelection like;   /* else the node in the same place as this one, if it has a tree */
    DrtSelection result; /* its side and range are asked for */
    DrtReveal reveal;
    guint serial;
    DrtCounterBoard *board; /* or NULL */
} SelectJob;

static gboolean holds_frame(DrtFrameRange range, uint32_t frame)
{
    return frame >= range.first && frame - range.first < range.count;
}

void drt_selection_clear(DrtSelection *selection)
{
    g_clear_pointer(&selection->tree, drt_tree_unref);
    g_clear_pointer(&selection->values, drt_tree_counters_unref);
}

static void set_selection(DrtDocument *self, const DrtSelection *selection, DrtReveal reveal)
{
    DrtSelection old = self->selection;
    self->selection = *selection;
    if (selection->tree)
        drt_tree_ref(selection->tree);
    if (selection->values)
        drt_tree_counters_ref(selection->values);
    drt_selection_clear(&old);
    g_signal_emit_by_name(self, "selected", reveal);
}

static gboolean run_values(gpointer data, DrtSession *session, GError **error)
{
    SelectJob *job = data;
    if (job->result.side == DRT_TREE_GPU)
        job->result.values =
            drt_counter_board_load_values(job->board, session, job->result.tree, error);
    return *error == NULL;
}

static void on_values(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    SelectJob *job = data;
    DrtTreeCounters *old = self->selection.values;
    if (job->result.tree != self->selection.tree || job->result.values == old)
        return;
    self->selection.values = job->result.values;
    job->result.values = old;
    g_signal_emit_by_name(self, "counters-changed");
}

static void select_job_free(gpointer data)
{
    SelectJob *job = data;
    drt_selection_clear(&job->like);
    drt_selection_clear(&job->result);
    g_clear_pointer(&job->board, drt_counter_board_unref);
    g_free(job);
}

static const DrtJobType values_job = {run_values, on_values, select_job_free};

static void submit_with_board(DrtDocument *self, const DrtJobType *type, SelectJob job)
{
    job.board = drt_counter_board_ref(drt_document_get_board(self));
    self->values_end_ns = drt_document_get_stream(self)->end_ns;
    drt_worker_submit(self->worker, type, self, g_memdup2(&job, sizeof job));
}

void drt_document_request_values(DrtDocument *self)
{
    if (self->selection.tree && self->worker)
        submit_with_board(
            self, &values_job,
            (SelectJob){.result = {drt_tree_ref(self->selection.tree), self->selection.side}});
}

static gboolean run_select(gpointer data, DrtSession *session, GError **error)
{
    SelectJob *job = data;
    job->result.node = DRT_NO_NODE;
    if (job->result.is_put_off)
        return drt_session_read_frames(session, job->stream, job->frame, 1, &job->result.frame,
                                       error);
    DrtTree *tree = drt_tree_load(session, job->stream, job->frame, job->result.side, error);
    job->result.tree = tree;
    if (tree && job->event.track)
        job->result.node = drt_tree_find(tree, job->event);
    else if (tree && job->like.tree)
        job->result.node = drt_tree_find_like(tree, job->like.tree, job->like.node);
    return tree && run_values(job, session, error);
}

static void on_select(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    const SelectJob *job = data;
    if (job->serial != self->serial)
        return;
    set_selection(self, &job->result, job->reveal);
    if (job->board != drt_document_get_board(self))
        drt_document_request_values(self);
    drt_document_request_slowdowns(self);
    /* One frame that cannot be read says nothing of the next. */
    if (self->error) {
        g_clear_error(&self->error);
        g_signal_emit_by_name(self, "changed");
    }
}

static const DrtJobType select_job = {run_select, on_select, select_job_free};

static void set_wanted_range(DrtDocument *self, DrtFrameRange range)
{
    gboolean differs = range.count != self->wanted_range.count ||
                       (range.count > 0 && range.first != self->wanted_range.first);
    self->wanted_range = range;
    if (differs)
        drt_document_request_summary(self);
}

/* A range lasts for as long as the inspected frame stays in it. */
static void want_frame(DrtDocument *self, uint32_t frame)
{
    self->wanted_frame = frame;
    if (!holds_frame(self->wanted_range, frame))
        set_wanted_range(self, (DrtFrameRange){0});
}

static void request_selection(DrtDocument *self, SelectJob job)
{
    want_frame(self, job.frame);
    job.stream = self->stream;
    job.result.side = self->wanted_side;
    job.result.range = self->wanted_range;
    /* Live frames do not cancel each other, or slow loading would never show one. */
    job.serial = self->following ? self->serial : ++self->serial;
    submit_with_board(self, &select_job, job);
}

static uint32_t choose_latest(DrtDocument *self, const DrtFrameList *frames)
{
    uint32_t latest = drt_frame_list_get_latest(frames);
    if (latest == DRT_NO_FRAME || drt_frame_list_get(frames, latest).mode != DRT_MODE_AUTO)
        return latest;
    int64_t since_ns = drt_frame_list_get(frames, latest).start_ns - DETAIL_PATIENCE_NS;
    uint32_t first = drt_document_is_recording(self) ? drt_frame_list_find(frames, since_ns) : 0;
    uint32_t detail = drt_find_detail_frame(frames, latest, first);
    return detail == DRT_NO_FRAME ? latest : detail;
}

void drt_document_follow(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    uint32_t latest = stream ? choose_latest(self, stream->frames) : DRT_NO_FRAME;
    /* A frame that was read before it had finished may be the one to stay on. */
    const DrtTree *tree = self->selection.tree;
    gboolean is_stale = latest != DRT_NO_FRAME && tree && tree->frame.number == latest &&
                        tree->frame.time.flags != drt_frame_list_get(stream->frames, latest).flags;
    SelectJob job = {.frame = latest, .reveal = DRT_REVEAL_WORK};
    job.result.is_put_off = !self->needs_trees && !tree && !drt_document_is_recording(self);
    if (latest != DRT_NO_FRAME && (latest != self->wanted_frame || is_stale))
        request_selection(self, job);
}

void drt_document_need_trees(DrtDocument *self)
{
    gboolean was_needed = self->needs_trees;
    self->needs_trees = TRUE;
    if (was_needed || !self->following || !self->worker || self->selection.tree)
        return;
    self->wanted_frame = DRT_NO_FRAME;
    drt_document_follow(self);
}

void drt_document_forget_selection(DrtDocument *self)
{
    self->serial++;
    self->following = TRUE;
    self->wanted_frame = DRT_NO_FRAME;
    self->wanted_range = (DrtFrameRange){0};
    set_selection(self, &(DrtSelection){.side = self->wanted_side, .node = DRT_NO_NODE},
                  DRT_REVEAL_NOTHING);
}

void drt_document_set_live(DrtDocument *self, gboolean live)
{
    gboolean is_frameless = drt_stream_has_only_counters(drt_document_get_stream(self));
    if (self->following == !!live || (self->wanted_frame == DRT_NO_FRAME && !is_frameless))
        return;
    self->following = !!live;
    self->serial++;
    if (live) {
        self->wanted_frame = DRT_NO_FRAME;
        self->wanted_range = (DrtFrameRange){0};
        drt_document_catch_up(self);
    } else {
        if (self->selection.tree)
            self->wanted_frame = self->selection.tree->frame.number;
        else if (!is_frameless)
            request_selection(self,
                              (SelectJob){.frame = self->wanted_frame, .reveal = DRT_REVEAL_FIT});
        g_signal_emit_by_name(self, "changed");
    }
}

const DrtSelection *drt_document_get_selection(DrtDocument *self)
{
    return &self->selection;
}

uint32_t drt_document_get_wanted_frame(DrtDocument *self)
{
    /* What a live view has asked for by itself, the user has not seen. */
    const DrtFrame *shown = drt_selection_get_frame(&self->selection);
    return self->following && shown ? shown->number : self->wanted_frame;
}

DrtFrameRange drt_document_get_wanted_frames(DrtDocument *self)
{
    const uint32_t frame = drt_document_get_wanted_frame(self);
    return self->wanted_range.count || frame == DRT_NO_FRAME ? self->wanted_range
                                                             : (DrtFrameRange){frame, 1};
}

const DrtNode *drt_document_get_node(DrtDocument *self)
{
    const DrtSelection *selection = &self->selection;
    return selection->node == DRT_NO_NODE ? NULL : &selection->tree->nodes[selection->node];
}

const char *drt_document_get_track_name(DrtDocument *self, const DrtTree *tree, uint32_t node)
{
    const DrtStream *stream = drt_session_info_get_stream(self->info, tree->stream);
    uint32_t track = tree->nodes[node].ref.track;
    return stream && track <= stream->track_count ? stream->tracks[track - 1].name : "";
}

/* Holds the view, and gives the frames to choose from; NULL if there are none yet. */
static const DrtFrameList *begin_selecting(DrtDocument *self)
{
    drt_document_set_live(self, FALSE);
    return self->wanted_frame == DRT_NO_FRAME ? NULL : drt_document_get_stream(self)->frames;
}

void drt_document_select_frames(DrtDocument *self, DrtFrameRange frames, DrtReveal reveal)
{
    const DrtFrameList *list = begin_selecting(self);
    DrtFrameBucket all;
    if (!list || !drt_frame_list_fill_buckets(list, frames.first, frames.count, &all, 1))
        return;
    set_wanted_range(self, (DrtFrameRange){all.first, all.count > 1 ? all.count : 0});
    request_selection(self, (SelectJob){.frame = all.longest, .reveal = reveal});
}

void drt_document_step(DrtDocument *self, int64_t frames)
{
    const DrtFrameList *list = begin_selecting(self);
    if (!list)
        return;
    int64_t last = (int64_t)drt_frame_list_get_length(list) - 1;
    SelectJob job = {.frame = CLAMP(self->wanted_frame + frames, 0, last),
                     .reveal = DRT_REVEAL_STEP};
    if (self->selection.node != DRT_NO_NODE) {
        job.like.tree = drt_tree_ref(self->selection.tree);
        job.like.node = self->selection.node;
    }
    request_selection(self, job);
}

void drt_document_step_to_detail(DrtDocument *self, int direction)
{
    const DrtFrameList *list = begin_selecting(self);
    if (!list)
        return;
    int64_t from = self->wanted_frame;
    uint32_t found = direction == 0
                         ? drt_find_nearest_detail_frame(list, from)
                         : drt_find_detail_frame(list, from + direction,
                                                 direction > 0 ? (int64_t)UINT32_MAX : -1);
    if (found != DRT_NO_FRAME)
        drt_document_step(self, found - from);
    else
        g_signal_emit_by_name(self, "notice",
                              direction == 0  ? _("There is no detail frame in this recording")
                              : direction > 0 ? _("There is no later detail frame")
                                              : _("There is no earlier detail frame"));
}

static DrtTreeSide get_side(DrtDocument *self, uint32_t track)
{
    const DrtStream *stream = drt_document_get_stream(self);
    return stream->tracks[track - 1].kind == DRT_TRACK_THREAD ? DRT_TREE_CPU : DRT_TREE_GPU;
}

void drt_document_select_event(DrtDocument *self, DrtEventRef event, DrtReveal reveal)
{
    const DrtFrameList *list = begin_selecting(self);
    /* Events arrive a moment before their frame. */
    if (!list || event.frame >= drt_frame_list_get_length(list) ||
        event.track > drt_document_get_stream(self)->track_count)
        return;
    self->wanted_side = get_side(self, event.track);
    request_selection(self, (SelectJob){.frame = event.frame, .event = event, .reveal = reveal});
}

typedef struct {
    DrtSought sought;
    guint serial;
    DrtEventRef found;
} SeekJob;

static gboolean run_seek(gpointer data, DrtSession *session, GError **error)
{
    SeekJob *job = data;
    return drt_find_whereabouts(session, &job->sought, &job->found, error);
}

static void on_seek(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    const SeekJob *job = data;
    if (job->serial != self->serial)
        return;
    if (job->found.track)
        drt_document_select_event(self, job->found, DRT_REVEAL_FIT);
    else
        g_signal_emit_by_name(self, "notice",
                              job->sought.kind == DRT_KIND_PASS
                                  ? _("That pass is in none of the frames near this one")
                                  : _("That pipeline is in none of the frames near this one"));
}

static const DrtJobType seek_job = {run_seek, on_seek, g_free};

void drt_document_select_costliest(DrtDocument *self, DrtKind kind, uint32_t id, uint32_t frame)
{
    if (!begin_selecting(self))
        return;
    SeekJob job = {{self->stream, kind, id, frame == DRT_NO_FRAME ? self->wanted_frame : frame},
                   ++self->serial};
    drt_worker_submit(self->worker, &seek_job, self, g_memdup2(&job, sizeof job));
}

void drt_document_select_node(DrtDocument *self, DrtTree *tree, uint32_t node, DrtReveal reveal)
{
    if (!begin_selecting(self) || tree->stream != self->stream)
        return;
    self->serial++;
    self->wanted_side =
        node == DRT_NO_NODE ? self->selection.side : get_side(self, tree->nodes[node].ref.track);
    want_frame(self, tree->frame.number);
    gboolean is_same = tree == self->selection.tree;
    set_selection(self,
                  &(DrtSelection){tree, self->wanted_side, node, self->wanted_range,
                                  is_same ? self->selection.values : NULL},
                  reveal);
    if (!is_same)
        drt_document_request_values(self);
}

void drt_document_widen_selection(DrtDocument *self)
{
    if (self->selection.node == DRT_NO_NODE && self->selection.range.count == 0)
        return;
    if (self->selection.node == DRT_NO_NODE)
        set_wanted_range(self, (DrtFrameRange){0});
    drt_document_select_node(self, self->selection.tree, DRT_NO_NODE, DRT_REVEAL_NOTHING);
}

void drt_document_set_side(DrtDocument *self, DrtTreeSide side)
{
    if (side == self->wanted_side)
        return;
    self->wanted_side = side;
    if (self->wanted_frame != DRT_NO_FRAME)
        request_selection(self, (SelectJob){.frame = self->wanted_frame});
}
