#include "ui/timeline-private.h"

/* A scene reaches a view's width to either side, so that a pan finds its slices ready. */
#define SCENE_FACTOR 3
/* How far the view may zoom from its scene's scale before it needs another. */
#define MAX_SCALE_DRIFT 1.2
#define MIN_WIDTH_PX 400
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

static DrtTimeRange get_figures_range(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    return drt_document_get_selection(document)->range.count > 0
               ? drt_timeline_get_selected_time(document)
               : self->range;
}

static FiguresJob prepare_figures(DrtTimelinePane *self)
{
    FiguresJob job = {self->requested_graphs, get_figures_range(self),
                      drt_document_get_selection(drt_pane_get_document(self))->range.count > 0};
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

static void on_figures(gpointer owner, gpointer data)
{
    DrtTimelinePane *self = owner;
    const FiguresJob *job = data;
    self->figures_range = job->range;
    drt_timeline_view_set_figures(self->view, job->result);
    if (job->is_unfinished && drt_timeline_is_ready(self))
        drt_timeline_request_scene(self);
    else
        drt_timeline_request_figures_if_needed(self);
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

void drt_timeline_request_figures_if_needed(DrtTimelinePane *self)
{
    if (self->jumping || !drt_timeline_is_ready(self) ||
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

static void on_scene(gpointer owner, gpointer data)
{
    DrtTimelinePane *self = owner;
    SceneJob *job = data;
    if (!drt_timeline_is_ready(self) ||
        drt_document_get_stream(drt_pane_get_document(self))->id != job->query.stream ||
        (job->jump && job->jump != self->jump))
        return;

    drt_session_scene_clear(&self->scene);
    self->scene = job->result;
    job->result = (DrtSessionScene){0};
    drt_timeline_view_set_scene(self->view, self->scene.scene);
    if (job->jump) {
        self->jumping =
            drt_time_range_get_length_ns(job->view) != drt_time_range_get_length_ns(self->range) ||
            job->view.start_ns != self->range.start_ns;
        drt_timeline_view_set_range(self->view, job->view);
        drt_timeline_show_selection(self);
        g_signal_emit_by_name(self, "range-changed");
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

gboolean drt_timeline_needs_other_graphs(DrtTimelinePane *self)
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

gboolean drt_timeline_needs_other_marks(DrtTimelinePane *self)
{
    return self->scene.scene &&
           self->marks_hash != hash_marks(drt_document_get_info(drt_pane_get_document(self)));
}

void drt_timeline_request_scene(DrtTimelinePane *self)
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
    drt_counter_board_ref(self->requested_graphs.board);
    SceneJob *job = g_new(SceneJob, 1);
    *job = (SceneJob){self->requested, drt_document_get_hues(document), self->range,
                      self->jumping ? self->jump : 0, .figures = prepare_figures(self)};
    drt_pane_submit(self, &scene_job, job);
}

void drt_timeline_request_scene_if_needed(DrtTimelinePane *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (!drt_timeline_is_ready(self) || drt_time_range_get_length_ns(self->range) == 0)
        return;

    const DrtTimelineQuery *has = &self->requested;
    double drift = (double)drt_time_range_get_length_ns(self->range) / get_width_px(self) /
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
        near.start_ns < has->start_ns || near.end_ns > has->end_ns ||
        drt_timeline_needs_other_graphs(self))
        drt_timeline_request_scene(self);
    else
        drt_timeline_request_figures_if_needed(self);
}
