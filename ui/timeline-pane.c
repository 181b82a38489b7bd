#include "config.h"

#include "ui/timeline-pane.h"

#include "ui/session-scene.h"
#include "ui/tooltips.h"

#include <glib/gi18n.h>

#define FIT_FACTOR 1.06
#define FIT_EVENT_FACTOR 1.3
#define FIT_WORK_FACTOR 4
/* A scene reaches a view's width to either side, so that a pan finds its slices ready. */
#define SCENE_FACTOR 3
/* How far the view may zoom from its scene's scale before it needs another. */
#define MAX_SCALE_DRIFT 1.2
#define MIN_WIDTH_PX 400
/* What live graphs show. */
#define RECENT_NS 10000000000LL
/* Graphs are read this far above and below those in sight. */
#define SPARE_GRAPHS 2

typedef struct {
    DrtGraphQuery graphs;
    DrtTimeRange range;
    gboolean is_selection;
    GHashTable *result;
    gboolean is_unfinished; /* they are, or the scene that they came with */
} FiguresJob;

typedef struct {
    DrtTimelineQuery query;
    DrtHues *hues;
    DrtTimeRange view;
    guint jump; /* not 0: the view goes there together with the scene, unless it moved since */
    DrtSessionScene result;
    FiguresJob figures; /* they come with the scene, which saves a redraw */
} SceneJob;

struct _DrtTimelinePane {
    DrtPane parent_instance;
    DrtTimelineView *view;
    DrtSessionScene scene;
    DrtTimeRange bounds;
    DrtTimeRange range;         /* the view's, or where it is about to jump */
    DrtTimelineQuery requested; /* the latest */
    int64_t requested_end_ns;   /* where the stream ended then */
    gboolean is_partial;        /* it reached past the last finished frame */
    guint jump;
    gboolean jumping;
    DrtTimeRange last_extent;       /* of the selection */
    DrtShown where;                 /* which graphs it shows */
    DrtGraphQuery requested_graphs; /* the latest; it holds its board */
    DrtTimeRange figures_range;
    guint marks_hash; /* of those that the latest request was for */
};

G_DEFINE_FINAL_TYPE(DrtTimelinePane, drt_timeline_pane, DRT_TYPE_PANE)

static guint range_changed_signal;

static int64_t get_length_ns(DrtTimeRange range)
{
    return range.end_ns - range.start_ns;
}

static DrtTimeRange get_selected_frames(DrtDocument *document);

/* The selected frame has come, or there are only counters. */
static gboolean is_ready(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    return document && (drt_document_get_selection(document)->tree ||
                        drt_stream_has_only_counters(drt_document_get_stream(document)));
}

static DrtTimeRange get_figures_range(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    return drt_document_get_selection(document)->range.count > 0 ? get_selected_frames(document)
                                                                 : self->range;
}

static FiguresJob prepare_figures(DrtTimelinePane *self)
{
    FiguresJob job = {self->requested_graphs, get_figures_range(self),
                      drt_document_get_selection(drt_pane_get_document(self))->range.count > 0};
    if (job.graphs.board)
        drt_counter_board_ref(job.graphs.board);
    return job;
}

static gboolean run_figures(gpointer data, DrtSession *session, GError **error)
{
    FiguresJob *job = data;
    job->result =
        drt_graphs_read_figures(&job->graphs, session, job->range, job->is_selection, error);
    job->is_unfinished = drt_graphs_take_unfinished(&job->graphs);
    return job->result != NULL;
}

static void request_figures_if_needed(DrtTimelinePane *self);
static void request_scene(DrtTimelinePane *self);

static void on_figures(gpointer owner, gpointer data)
{
    DrtTimelinePane *self = owner;
    const FiguresJob *job = data;
    self->figures_range = job->range;
    drt_timeline_view_set_figures(self->view, job->result);
    if (job->is_unfinished && is_ready(self))
        request_scene(self);
    else
        request_figures_if_needed(self);
}

static void figures_job_clear(FiguresJob *job)
{
    g_clear_pointer(&job->graphs.board, drt_counter_board_unref);
    g_clear_pointer(&job->result, g_hash_table_unref);
}

static void figures_job_free(gpointer data)
{
    figures_job_clear(data);
    g_free(data);
}

static const DrtJobType figures_job = {run_figures, on_figures, figures_job_free};

static void request_figures_if_needed(DrtTimelinePane *self)
{
    if (self->jumping || !is_ready(self) ||
        drt_counter_board_count(self->requested_graphs.board, self->where) == 0)
        return;
    DrtTimeRange range = get_figures_range(self);
    if (range.start_ns == self->figures_range.start_ns &&
        range.end_ns == self->figures_range.end_ns)
        return;
    FiguresJob job = prepare_figures(self);
    drt_pane_submit(self, &figures_job, g_memdup2(&job, sizeof job));
}

static gboolean run_scene(gpointer data, DrtSession *session, GError **error)
{
    SceneJob *job = data;
    return drt_session_scene_build(&job->result, session, &job->query, &job->figures.graphs,
                                   job->hues, error) &&
           run_figures(&job->figures, session, error);
}

static void show_selection(DrtTimelinePane *self);

static void on_scene(gpointer owner, gpointer data)
{
    DrtTimelinePane *self = owner;
    SceneJob *job = data;
    if (!is_ready(self) ||
        drt_document_get_stream(drt_pane_get_document(self))->id != job->query.stream ||
        (job->jump && job->jump != self->jump))
        return;

    drt_session_scene_clear(&self->scene);
    self->scene = job->result;
    job->result = (DrtSessionScene){0};
    drt_timeline_view_set_scene(self->view, self->scene.scene);
    if (job->jump) {
        self->jumping = get_length_ns(job->view) != get_length_ns(self->range) ||
                        job->view.start_ns != self->range.start_ns;
        drt_timeline_view_set_range(self->view, job->view);
        show_selection(self);
        g_signal_emit(self, range_changed_signal, 0);
        gtk_widget_trigger_tooltip_query(GTK_WIDGET(self->view));
    }
    on_figures(self, &job->figures);
}

static void scene_job_free(gpointer data)
{
    drt_session_scene_clear(&((SceneJob *)data)->result);
    figures_job_clear(&((SceneJob *)data)->figures);
    g_free(data);
}

static const DrtJobType scene_job = {run_scene, on_scene, scene_job_free};

static int get_width_px(DrtTimelinePane *self)
{
    return MAX(drt_timeline_view_get_layout(self->view).axis.width, MIN_WIDTH_PX);
}

static DrtGraphQuery get_graphs_in_sight(DrtTimelinePane *self, guint spare)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self->view);
    DrtGraphQuery query = {drt_document_get_board(drt_pane_get_document(self)), self->where};
    guint height = drt_graph_query_get_lanes(&query) * layout.lane_height;
    guint count = drt_counter_board_count(query.board, query.where);
    query.first = MIN(MAX(layout.scroll_y / height, spare) - spare, count);
    query.end = MIN((layout.scroll_y + layout.height) / height + 1 + spare, count);
    return query;
}

static gboolean needs_other_graphs(DrtTimelinePane *self)
{
    DrtGraphQuery wanted = get_graphs_in_sight(self, 0);
    const DrtGraphQuery *has = &self->requested_graphs;
    return wanted.board != has->board || wanted.first < has->first || wanted.end > has->end;
}

static guint hash_marks(const DrtSessionInfo *info)
{
    guint hash = 0;
    for (uint32_t i = 0; i < info->mark_count; i++)
        hash = hash * 31 + g_str_hash(info->marks[i].text) + (guint)info->marks[i].id;
    return hash;
}

static void request_scene(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    const DrtStream *stream = drt_document_get_stream(document);
    /* A live view is replaced before anyone could pan it. */
    int factor = drt_document_is_live(document) ? 1 : SCENE_FACTOR;
    DrtTimeRange range = drt_time_range_zoom(self->range, factor, 0.5);

    self->requested =
        (DrtTimelineQuery){stream->id, range.start_ns, range.end_ns, get_width_px(self) * factor};
    self->requested_end_ns = stream->end_ns;
    uint32_t latest = drt_frame_list_get_latest(stream->frames);
    self->is_partial =
        range.end_ns > (latest == DRT_NO_FRAME ? stream->end_ns
                                               : drt_frame_list_get(stream->frames, latest).end_ns);
    self->marks_hash = hash_marks(drt_document_get_info(document));
    g_clear_pointer(&self->requested_graphs.board, drt_counter_board_unref);
    self->requested_graphs = get_graphs_in_sight(self, factor > 1 ? SPARE_GRAPHS : 0);
    if (self->requested_graphs.board)
        drt_counter_board_ref(self->requested_graphs.board);
    SceneJob *job = g_new(SceneJob, 1);
    *job = (SceneJob){self->requested, drt_document_get_hues(document), self->range,
                      self->jumping ? self->jump : 0, .figures = prepare_figures(self)};
    drt_pane_submit(self, &scene_job, job);
}

static void request_scene_if_needed(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (!is_ready(self) || get_length_ns(self->range) == 0)
        return;

    const DrtTimelineQuery *has = &self->requested;
    double drift = (double)get_length_ns(self->range) / get_width_px(self) /
                   ((double)(has->end_ns - has->start_ns) / has->width_px);
    DrtTimeRange near =
        drt_document_is_live(document) ? self->range : drt_time_range_zoom(self->range, 2, 0.5);
    /* A live view moves on by itself, except that it rests on a detail frame. */
    const DrtTree *tree = drt_document_get_selection(document)->tree;
    gboolean rests =
        !drt_document_is_live(document) || (tree && tree->frame.time.flags & DRT_FRAME_DETAIL);
    gboolean grew = rests && self->is_partial &&
                    drt_document_get_stream(document)->end_ns > self->requested_end_ns;
    if (grew || drift > MAX_SCALE_DRIFT || drift < 1 / MAX_SCALE_DRIFT ||
        near.start_ns < has->start_ns || near.end_ns > has->end_ns || needs_other_graphs(self))
        request_scene(self);
    else
        request_figures_if_needed(self);
}

/* The old scene holds nothing of a distant place, so the view waits for the new one. */
static void jump_to(DrtTimelinePane *self, DrtTimeRange range)
{
    self->range = drt_time_range_clamp(range, self->bounds);
    self->jumping = TRUE;
    request_scene(self);
}

static void cancel_jump(DrtTimelinePane *self)
{
    self->range = drt_timeline_view_get_range(self->view);
    if (!self->jumping)
        return;
    self->jumping = FALSE;
    self->jump++;
    show_selection(self);
    request_scene(self);
}

static DrtTimeRange get_event_time(const DrtEvent *event)
{
    return (DrtTimeRange){event->start_ns, event->start_ns + event->duration_ns};
}

static DrtTimeRange get_selected_frames(DrtDocument *document)
{
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtFrameList *frames = drt_document_get_stream(document)->frames;
    DrtFrameRange range = selection->range;
    if (range.count == 0)
        range = (DrtFrameRange){selection->tree->frame.number, 1};
    return (DrtTimeRange){drt_frame_list_get(frames, range.first).start_ns,
                          drt_frame_list_get(frames, range.first + range.count - 1).end_ns};
}

/* Of the nearest measured node; else of the frames, with the GPU's work for them. */
static DrtTimeRange get_selection_extent(DrtDocument *document)
{
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtTree *tree = selection->tree;
    for (uint32_t node = selection->node; node != DRT_NO_NODE; node = tree->nodes[node].parent) {
        if (tree->nodes[node].event.duration_ns != DRT_UNMEASURED)
            return get_event_time(&tree->nodes[node].event);
    }
    DrtTimeRange extent = get_selected_frames(document);
    extent.end_ns = MAX(extent.end_ns, tree->frame.gpu_end_ns);
    return extent;
}

static void show_selection(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (!drt_document_get_selection(document)->tree)
        return;
    const DrtNode *node = drt_document_get_node(document);
    gboolean measured = node && node->event.duration_ns != DRT_UNMEASURED;
    DrtTimelinePlace place = {0};
    if (measured)
        place =
            (DrtTimelinePlace){node->ref.track, node->event.depth, get_event_time(&node->event)};
    drt_timeline_view_set_selection(self->view, measured ? &place : NULL,
                                    get_selected_frames(document));
}

static void fit(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    double factor = drt_document_get_node(document) ? FIT_EVENT_FACTOR : FIT_FACTOR;
    jump_to(self, drt_time_range_zoom(get_selection_extent(document), factor, 0.5));
}

/* A fast GPU that waits for the display would leave only a sliver in the frame. */
static void fit_work(DrtTimelinePane *self, const DrtFrame *frame, DrtTimeRange extent)
{
    DrtTimeRange work = {frame->gpu_start_ns, frame->gpu_end_ns};
    if (work.start_ns == DRT_UNMEASURED ||
        get_length_ns(work) >= get_length_ns(extent) / FIT_WORK_FACTOR)
        fit(self);
    else
        jump_to(self, drt_time_range_zoom(work, FIT_WORK_FACTOR, 0.5));
}

/* A graph says little over one frame. */
static void follow(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (self->where == DRT_SHOWN_PINNED && drt_document_get_selection(document)->tree)
        fit_work(self, &drt_document_get_selection(document)->tree->frame,
                 get_selection_extent(document));
    else if (drt_document_is_recording(document))
        jump_to(self, (DrtTimeRange){MAX(self->bounds.start_ns, self->bounds.end_ns - RECENT_NS),
                                     self->bounds.end_ns});
    else
        jump_to(self, self->bounds);
}

static void describe_view(DrtTimelinePane *self)
{
    gboolean has_tracks = self->where == DRT_SHOWN_PINNED;
    gtk_accessible_update_property(
        GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
        has_tracks ? _("Timeline") : _("Graphs of counters"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
        has_tracks ? _("The table below lists the same events")
                   : _("The details on the Timeline page list a frame’s values"),
        -1);
}

void drt_timeline_pane_show_graphs(DrtTimelinePane *self, gboolean graphs_only)
{
    DrtDocument *document = drt_pane_get_document(self);
    DrtShown where = graphs_only ? DRT_SHOWN_AS_GRAPH : DRT_SHOWN_PINNED;
    if (where == self->where)
        return;
    self->where = where;
    describe_view(self);
    drt_timeline_view_scroll(self->view, -G_MAXINT);
    /* A pane that has yet to be shown knows no bounds. */
    if (!is_ready(self) || get_length_ns(self->bounds) == 0)
        return;
    if (drt_document_is_following(document))
        follow(self);
    else
        request_scene(self);
}

void drt_timeline_pane_fit_selection(DrtTimelinePane *self)
{
    if (drt_document_get_selection(drt_pane_get_document(self))->tree)
        fit(self);
}

void drt_timeline_pane_fit_all(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    drt_document_set_live(document, FALSE);
    if (is_ready(self))
        jump_to(self, drt_time_range_zoom(self->bounds, FIT_FACTOR, 0.5));
}

static void shift_by(DrtTimelinePane *self, int64_t shift_ns)
{
    jump_to(self, (DrtTimeRange){self->range.start_ns + shift_ns, self->range.end_ns + shift_ns});
}

/* A sliver at the edge does not count. */
static gboolean is_in_view(DrtTimelinePane *self, DrtTimeRange extent)
{
    int64_t shown_ns =
        MIN(extent.end_ns, self->range.end_ns) - MAX(extent.start_ns, self->range.start_ns);
    return shown_ns >= MIN(get_length_ns(extent), get_length_ns(self->range)) / 10;
}

/* A step keeps the selection's start in its place, unless what is selected now ends too soon. */
static void bring_into_view(DrtTimelinePane *self, DrtTimeRange extent, gboolean is_step)
{
    if (is_step && is_in_view(self, self->last_extent))
        shift_by(self, extent.start_ns - self->last_extent.start_ns);
    if (!is_in_view(self, extent))
        shift_by(self, extent.start_ns - self->range.start_ns - get_length_ns(self->range) / 4);
}

static void drt_timeline_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    DrtTimelinePane *self = DRT_TIMELINE_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    if (!drt_document_get_selection(document)->tree)
        return;

    DrtTimeRange extent = get_selection_extent(document);
    if (reveal == DRT_REVEAL_WORK ||
        (get_length_ns(self->range) == 0 && drt_document_is_following(document)))
        follow(self);
    else if (reveal == DRT_REVEAL_FIT || get_length_ns(self->range) == 0)
        fit(self);
    else if (reveal != DRT_REVEAL_NOTHING)
        bring_into_view(self, extent, reveal == DRT_REVEAL_STEP);
    else if (!drt_document_is_live(document))
        cancel_jump(self);
    self->last_extent = extent;
    request_figures_if_needed(self);

    if (!self->jumping || reveal == DRT_REVEAL_SHOW)
        show_selection(self);
    if (reveal == DRT_REVEAL_SHOW)
        drt_timeline_view_scroll_to_selection(self->view);
}

static void drt_timeline_pane_changed(DrtPane *pane)
{
    DrtTimelinePane *self = DRT_TIMELINE_PANE(pane);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(pane));
    if (!stream)
        return;
    DrtDocument *document = drt_pane_get_document(pane);
    gboolean grew = stream->end_ns != self->bounds.end_ns;
    self->bounds = (DrtTimeRange){stream->about.start_ns, stream->end_ns};
    drt_timeline_view_set_bounds(self->view, self->bounds);
    if (!is_ready(self))
        return;
    /* Graphs move on even while the inspected frame stays, or there is none. */
    if (grew && self->where != DRT_SHOWN_PINNED && drt_document_is_following(document))
        follow(self);
    else if (self->scene.scene && self->marks_hash != hash_marks(drt_document_get_info(document)))
        request_scene(self);
    else
        request_scene_if_needed(self);
}

static void on_moved(DrtTimelinePane *self)
{
    if (!self->scene.scene)
        return;
    cancel_jump(self);
    drt_document_set_live(drt_pane_get_document(self), FALSE);
    request_scene_if_needed(self);
    g_signal_emit(self, range_changed_signal, 0);
}

static void on_scrolled(DrtTimelinePane *self)
{
    if (self->scene.scene && needs_other_graphs(self))
        request_scene_if_needed(self);
}

static void select_hit(DrtTimelinePane *self, const DrtHit *hit, DrtReveal reveal)
{
    DrtDocument *document = drt_pane_get_document(self);
    const DrtSlice *slice = hit ? drt_session_scene_get_slice(&self->scene, hit) : NULL;
    if (slice) {
        drt_document_select_event(document, slice->event, reveal);
    } else if (hit && !hit->is_gap) {
        drt_document_select_frames(document, (DrtFrameRange){hit->span->id, hit->span->count},
                                   reveal);
    } else {
        drt_document_set_live(document, FALSE);
        drt_document_widen_selection(document);
    }
}

static void on_picked(DrtTimelinePane *self, const DrtHit *hit)
{
    select_hit(self, hit, DRT_REVEAL_NOTHING);
}

static void on_activated(DrtTimelinePane *self, const DrtHit *hit)
{
    select_hit(self, hit, DRT_REVEAL_FIT);
}

static char *dup_tooltip(DrtTimelinePane *self, const DrtHit *hit)
{
    const DrtSlice *slice = drt_session_scene_get_slice(&self->scene, hit);
    if (slice)
        return drt_tooltip_for_slice(slice);
    if (hit->is_gap)
        return drt_tooltip_for_gap(hit->span->id);
    return drt_tooltip_for_frames(drt_document_get_stream(drt_pane_get_document(self))->frames,
                                  hit->span->id, hit->span->count);
}

/* Values are drawn beside the pointer, so a graph has a tooltip only on its title and its gaps. */
static const char *get_graph_tooltip(const DrtTimelineLayout *layout, const DrtGraph *graph, int x,
                                     int y, int track_y)
{
    DrtHit hit;
    if (y < track_y + layout->lane_height)
        return *graph->description ? graph->description : NULL;
    return drt_timeline_layout_pick(layout, x, y, &hit) && hit.is_gap ? hit.span->detail : NULL;
}

static gboolean on_query_tooltip(DrtTimelinePane *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    DrtTimelineLayout layout = drt_timeline_view_get_layout(self->view);
    DrtHit hit;
    int track_y;
    const DrtSceneTrack *track = drt_timeline_layout_find_track(&layout, y, &track_y);
    if (track && track->graph && !by_keyboard) {
        const char *about = get_graph_tooltip(&layout, track->graph, x, y, track_y);
        gtk_tooltip_set_text(tooltip, about);
        return about != NULL;
    }
    if (by_keyboard || !drt_timeline_layout_pick(&layout, x, y, &hit))
        return FALSE;
    g_autofree char *text = dup_tooltip(self, &hit);
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

DrtTimelineView *drt_timeline_pane_get_view(DrtTimelinePane *self)
{
    return self->view;
}

static void drt_timeline_pane_finalize(GObject *object)
{
    drt_session_scene_clear(&DRT_TIMELINE_PANE(object)->scene);
    g_clear_pointer(&DRT_TIMELINE_PANE(object)->requested_graphs.board, drt_counter_board_unref);
    G_OBJECT_CLASS(drt_timeline_pane_parent_class)->finalize(object);
}

static void drt_timeline_pane_class_init(DrtTimelinePaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_timeline_pane_finalize;
    DRT_PANE_CLASS(klass)->changed = drt_timeline_pane_changed;
    DRT_PANE_CLASS(klass)->selected = drt_timeline_pane_selected;
    DRT_PANE_CLASS(klass)->counters_changed = drt_timeline_pane_changed;
    range_changed_signal = g_signal_new("range-changed", DRT_TYPE_TIMELINE_PANE, G_SIGNAL_RUN_LAST,
                                        0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void drt_timeline_pane_init(DrtTimelinePane *self)
{
    self->jump = 1;
    self->where = DRT_SHOWN_PINNED;
    self->view = g_object_new(DRT_TYPE_TIMELINE_VIEW, "has-tooltip", TRUE, NULL);
    describe_view(self);
    g_signal_connect_swapped(self->view, "moved", G_CALLBACK(on_moved), self);
    g_signal_connect_swapped(self->view, "resized", G_CALLBACK(request_scene_if_needed), self);
    g_signal_connect_swapped(self->view, "scrolled", G_CALLBACK(on_scrolled), self);
    g_signal_connect_swapped(self->view, "picked", G_CALLBACK(on_picked), self);
    g_signal_connect_swapped(self->view, "activated", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(self->view, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                  GTK_POLICY_NEVER, "child", self->view, NULL));
}
