#include "ui/document.h"

#include "ui/board-keeper.h"

#define POLL_MS 200
/* Samples, and the other passes, reach the session this long after a frame at most. */
#define LATE_VALUES_NS 2000000000LL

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

typedef struct {
    uint32_t stream;
    DrtSummary summary;
} SummaryJob;

struct _DrtDocument {
    GObject parent_instance;
    char *path;
    DrtRecorder *recorder;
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

    DrtBoardKeeper *keeper;
    int64_t values_end_ns; /* where the stream ended when the values were last asked for */

    DrtSelection selection;
    /* The latest request, on which the next builds even if its answer is yet to come. */
    uint32_t wanted_frame;
    DrtTreeSide wanted_side;
    DrtFrameRange wanted_range;
    guint serial;
};

G_DEFINE_FINAL_TYPE(DrtDocument, drt_document, G_TYPE_OBJECT)

static guint changed_signal;
static guint selected_signal;
static guint counters_changed_signal;

static gboolean holds_frame(DrtFrameRange range, uint32_t frame)
{
    return frame >= range.first && frame - range.first < range.count;
}

static gboolean run_summary(gpointer data, DrtSession *session, GError **error)
{
    SummaryJob *job = data;
    const DrtStream *stream = drt_session_get_stream(session, job->stream, error);
    DrtFrameRange frames = job->summary.frames;
    if (stream)
        job->summary.statistics = drt_frame_statistics(stream->frames, frames.first, frames.count);
    return stream != NULL;
}

static void on_summary(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    const SummaryJob *job = data;
    if (job->stream != self->stream)
        return;
    self->summary = job->summary;
    self->has_summary = TRUE;
    g_signal_emit(self, changed_signal, 0);
}

static const DrtJobType summary_job = {run_summary, on_summary, g_free};

static void request_summary(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    uint32_t length = stream ? drt_frame_list_get_length(stream->frames) : 0;
    if (length == 0)
        return;

    DrtFrameRange frames = self->wanted_range;
    if (frames.count == 0) {
        int64_t since_ns =
            drt_frame_list_get(stream->frames, length - 1).end_ns - DRT_RECENT_S * 1000000000LL;
        frames.first =
            drt_document_is_recording(self) ? drt_frame_list_find(stream->frames, since_ns) : 0;
        frames.count = length - frames.first;
    }
    SummaryJob *job = g_new0(SummaryJob, 1);
    job->stream = self->stream;
    job->summary.frames = frames;
    job->summary.is_selection = self->wanted_range.count > 0;
    drt_worker_submit(self->worker, &summary_job, self, job);
}

static void selection_clear(DrtSelection *selection)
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
    selection_clear(&old);
    g_signal_emit(self, selected_signal, 0, reveal);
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
    g_signal_emit(self, counters_changed_signal, 0);
}

static void select_job_free(gpointer data)
{
    SelectJob *job = data;
    selection_clear(&job->like);
    selection_clear(&job->result);
    g_clear_pointer(&job->board, drt_counter_board_unref);
    g_free(job);
}

static const DrtJobType values_job = {run_values, on_values, select_job_free};

static void submit_with_board(DrtDocument *self, const DrtJobType *type, SelectJob job)
{
    job.board = drt_document_get_board(self);
    if (job.board)
        drt_counter_board_ref(job.board);
    self->values_end_ns = drt_document_get_stream(self)->end_ns;
    drt_worker_submit(self->worker, type, self, g_memdup2(&job, sizeof job));
}

static void request_values(DrtDocument *self)
{
    if (self->selection.tree && self->worker)
        submit_with_board(
            self, &values_job,
            (SelectJob){.result = {drt_tree_ref(self->selection.tree), self->selection.side}});
}

static void on_board_changed(gpointer data, gboolean affects_values)
{
    g_signal_emit(data, counters_changed_signal, 0);
    if (affects_values)
        request_values(data);
}

void drt_document_reload_formulas(DrtDocument *self)
{
    if (drt_document_get_stream(self) && self->worker)
        drt_board_keeper_load(self->keeper, self->worker, drt_document_get_stream(self));
}

void drt_document_show_counter(DrtDocument *self, const char *id, DrtShown where, gboolean shown)
{
    drt_board_keeper_show(self->keeper, id, where, shown);
}

static gboolean run_select(gpointer data, DrtSession *session, GError **error)
{
    SelectJob *job = data;
    DrtTree *tree = drt_tree_load(session, job->stream, job->frame, job->result.side, error);
    job->result.tree = tree;
    job->result.node = DRT_NO_NODE;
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
        request_values(self);
    /* One frame that cannot be read says nothing of the next. */
    if (self->error) {
        g_clear_error(&self->error);
        g_signal_emit(self, changed_signal, 0);
    }
}

static const DrtJobType select_job = {run_select, on_select, select_job_free};

static void set_wanted_range(DrtDocument *self, DrtFrameRange range)
{
    gboolean differs = range.count != self->wanted_range.count ||
                       (range.count > 0 && range.first != self->wanted_range.first);
    self->wanted_range = range;
    if (differs)
        request_summary(self);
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

static void follow(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    uint32_t latest = stream ? drt_frame_list_get_latest(stream->frames) : DRT_NO_FRAME;
    if (latest != DRT_NO_FRAME && latest != self->wanted_frame)
        request_selection(self, (SelectJob){.frame = latest, .reveal = DRT_REVEAL_WORK});
}

static void switch_stream(DrtDocument *self, uint32_t id)
{
    self->stream = id;
    self->serial++;
    self->following = TRUE;
    self->has_summary = FALSE;
    self->wanted_frame = DRT_NO_FRAME;
    self->wanted_range = (DrtFrameRange){0};
    set_selection(self, &(DrtSelection){.side = self->wanted_side, .node = DRT_NO_NODE},
                  DRT_REVEAL_NOTHING);
}

static void catch_up(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    const DrtTree *tree = self->selection.tree;
    if (stream && !drt_board_keeper_is_current(self->keeper, stream))
        drt_document_reload_formulas(self);
    if (self->following)
        follow(self);
    else if (tree && self->values_end_ns - LATE_VALUES_NS < tree->frame.time.end_ns)
        request_values(self);
    if (self->wanted_range.count == 0)
        request_summary(self);
    g_signal_emit(self, changed_signal, 0);
}

static gboolean run_refresh(gpointer data, DrtSession *session, GError **error)
{
    if (!drt_session_refresh(session, error))
        return FALSE;
    *(DrtSessionInfo **)data = drt_session_info_ref(drt_session_get_info(session));
    return TRUE;
}

static void request_refresh(DrtDocument *self);

static void on_poll(gpointer data)
{
    DrtDocument *self = data;
    self->poll_source = 0;
    request_refresh(self);
}

static void on_refresh(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    DrtSessionInfo *info = *(DrtSessionInfo **)data;
    if (!self->recorder && info->state == DRT_SESSION_RECORDING)
        self->poll_source = g_timeout_add_once(POLL_MS, on_poll, self);
    if (info == self->info)
        return;

    g_clear_pointer(&self->info, drt_session_info_unref);
    self->info = drt_session_info_ref(info);
    const DrtStream *busiest = drt_session_info_get_default_stream(info);
    for (uint32_t i = 0; i < info->stream_count && !drt_stream_has_frames(busiest); i++)
        busiest = &info->streams[i];
    if (busiest && busiest->id != self->stream && self->following && !self->stream_chosen)
        switch_stream(self, busiest->id);
    catch_up(self);
}

static void refresh_job_free(gpointer data)
{
    g_clear_pointer((DrtSessionInfo **)data, drt_session_info_unref);
    g_free(data);
}

static const DrtJobType refresh_job = {run_refresh, on_refresh, refresh_job_free};

static void request_refresh(DrtDocument *self)
{
    drt_worker_submit(self->worker, &refresh_job, self, g_new0(DrtSessionInfo *, 1));
}

static void on_failed(gpointer data, const GError *error)
{
    DrtDocument *self = data;
    g_clear_error(&self->error);
    self->error = g_error_copy(error);
    g_signal_emit(self, changed_signal, 0);
}

static void on_recorder_changed(DrtDocument *self)
{
    if (drt_recorder_get_status(self->recorder)->state < DRT_RECORDER_FINISHING)
        request_refresh(self);
    g_signal_emit(self, changed_signal, 0);
}

static void on_recorder_finishing(DrtDocument *self)
{
    drt_worker_suspend(self->worker);
}

static void on_recorder_finished(DrtDocument *self)
{
    /* Without work there is no file left to read. */
    if (!drt_recorder_get_status(self->recorder)->has_work)
        return;
    drt_worker_resume(self->worker);
    request_refresh(self);
}

DrtDocument *drt_document_new_for_file(const char *path)
{
    DrtDocument *self = g_object_new(DRT_TYPE_DOCUMENT, NULL);
    self->path = g_strdup(path);
    self->worker = drt_worker_new(path, on_failed, self);
    request_refresh(self);
    return self;
}

DrtDocument *drt_document_new_for_recorder(DrtRecorder *recorder)
{
    DrtDocument *self = drt_document_new_for_file(drt_recorder_get_path(recorder));
    self->recorder = g_object_ref(recorder);
    g_signal_connect_swapped(recorder, "changed", G_CALLBACK(on_recorder_changed), self);
    g_signal_connect_swapped(recorder, "finishing", G_CALLBACK(on_recorder_finishing), self);
    g_signal_connect_swapped(recorder, "finished", G_CALLBACK(on_recorder_finished), self);
    return self;
}

void drt_document_close(DrtDocument *self)
{
    g_clear_handle_id(&self->poll_source, g_source_remove);
    g_clear_pointer(&self->worker, drt_worker_free);
    if (self->recorder)
        g_signal_handlers_disconnect_by_data(self->recorder, self);
    g_clear_object(&self->recorder);
}

const char *drt_document_get_path(DrtDocument *self)
{
    return self->path;
}

DrtWorker *drt_document_get_worker(DrtDocument *self)
{
    return self->worker;
}

DrtHues *drt_document_get_hues(DrtDocument *self)
{
    return self->hues;
}

DrtRecorder *drt_document_get_recorder(DrtDocument *self)
{
    return self->recorder;
}

DrtSessionInfo *drt_document_get_info(DrtDocument *self)
{
    return self->info;
}

const DrtStream *drt_document_get_stream(DrtDocument *self)
{
    return self->info ? drt_session_info_get_stream(self->info, self->stream) : NULL;
}

const GError *drt_document_get_error(DrtDocument *self)
{
    return (self->recorder ? drt_recorder_get_error(self->recorder) : NULL) ?: self->error;
}

const DrtSummary *drt_document_get_summary(DrtDocument *self)
{
    return self->has_summary ? &self->summary : NULL;
}

DrtCounterBoard *drt_document_get_board(DrtDocument *self)
{
    return drt_board_keeper_get(self->keeper);
}

gboolean drt_document_is_recording(DrtDocument *self)
{
    if (self->recorder)
        return drt_recorder_get_status(self->recorder)->state != DRT_RECORDER_FINISHED;
    return self->info && self->info->state == DRT_SESSION_RECORDING;
}

gboolean drt_document_is_live(DrtDocument *self)
{
    return self->following && drt_document_is_recording(self);
}

gboolean drt_document_is_following(DrtDocument *self)
{
    return self->following;
}

void drt_document_set_live(DrtDocument *self, gboolean live)
{
    if (self->following == !!live || self->wanted_frame == DRT_NO_FRAME)
        return;
    self->following = !!live;
    self->serial++;
    if (live) {
        self->wanted_frame = DRT_NO_FRAME;
        self->wanted_range = (DrtFrameRange){0};
        catch_up(self);
    } else {
        if (self->selection.tree)
            self->wanted_frame = self->selection.tree->frame.number;
        else
            request_selection(self,
                              (SelectJob){.frame = self->wanted_frame, .reveal = DRT_REVEAL_FIT});
        g_signal_emit(self, changed_signal, 0);
    }
}

void drt_document_set_stream(DrtDocument *self, uint32_t id)
{
    if (id == self->stream)
        return;
    self->stream_chosen = TRUE;
    switch_stream(self, id);
    catch_up(self);
}

const DrtSelection *drt_document_get_selection(DrtDocument *self)
{
    return &self->selection;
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
        request_values(self);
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

static void drt_document_finalize(GObject *object)
{
    DrtDocument *self = DRT_DOCUMENT(object);
    drt_document_close(self);
    selection_clear(&self->selection);
    drt_board_keeper_free(self->keeper);
    g_clear_pointer(&self->info, drt_session_info_unref);
    g_clear_error(&self->error);
    drt_hues_free(self->hues);
    g_free(self->path);
    G_OBJECT_CLASS(drt_document_parent_class)->finalize(object);
}

static void drt_document_class_init(DrtDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_document_finalize;
    changed_signal = g_signal_new("changed", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    selected_signal = g_signal_new("selected", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_INT);
    counters_changed_signal = g_signal_new("counters-changed", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void drt_document_init(DrtDocument *self)
{
    self->hues = drt_hues_new();
    self->following = TRUE;
    self->wanted_frame = DRT_NO_FRAME;
    self->selection.node = DRT_NO_NODE;
    self->keeper = drt_board_keeper_new(on_board_changed, self);
}
