#include "ui/document-private.h"

#include "engine/analysis/slowdowns.h"
#include "engine/session/events.h"

#define POLL_MS 200
#define SLOWDOWNS_PERIOD_NS 2000000000LL
/* Samples, and the other passes, reach the session this long after a frame at most. */
#define LATE_VALUES_NS 2000000000LL

typedef struct {
    uint32_t stream;
    DrtSummary summary;
} SummaryJob;

G_DEFINE_FINAL_TYPE(DrtDocument, drt_document, G_TYPE_OBJECT)

static gboolean run_summary(gpointer data, DrtSession *session, GError **error)
{
    SummaryJob *job = data;
    const DrtStream *stream = drt_session_get_stream(session, job->stream, error);
    DrtFrameRange frames = job->summary.frames;
    if (!stream)
        return FALSE;
    job->summary.statistics = drt_frame_statistics(stream->frames, frames.first, frames.count);
    /* The last moments are too few to hold a fair share of detail frames. */
    if (!job->summary.is_selection)
        frames = (DrtFrameRange){0, frames.first + frames.count};
    drt_session_begin(session);
    job->summary.overhead = drt_overhead_read(session, stream, frames.first, frames.count);
    return drt_session_end(session, error);
}

static void on_summary(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    const SummaryJob *job = data;
    if (job->stream != self->stream)
        return;
    self->summary = job->summary;
    self->has_summary = TRUE;
    g_signal_emit_by_name(self, "changed");
}

static const DrtJobType summary_job = {run_summary, on_summary, g_free};

void drt_document_request_summary(DrtDocument *self)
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

typedef struct {
    uint32_t stream;
    GHashTable *slowdowns;
} SlowdownsJob;

static gboolean run_slowdowns(gpointer data, DrtSession *session, GError **error)
{
    SlowdownsJob *job = data;
    return drt_read_slowdowns(session, job->stream, job->slowdowns, error);
}

static void on_slowdowns(gpointer owner, gpointer data)
{
    DrtDocument *self = owner;
    const SlowdownsJob *job = data;
    if (job->stream != self->stream)
        return;
    g_clear_pointer(&self->slowdowns, g_hash_table_unref);
    self->slowdowns = g_hash_table_ref(job->slowdowns);
    g_signal_emit_by_name(self, "counters-changed");
}

static void slowdowns_job_free(gpointer data)
{
    g_hash_table_unref(((SlowdownsJob *)data)->slowdowns);
    g_free(data);
}

static const DrtJobType slowdowns_job = {run_slowdowns, on_slowdowns, slowdowns_job_free};

void drt_document_request_slowdowns(DrtDocument *self)
{
    const DrtTree *tree = self->selection.tree;
    int64_t end_ns = drt_document_get_stream(self)->end_ns;
    int64_t patience_ns = drt_document_is_recording(self) ? SLOWDOWNS_PERIOD_NS : 0;
    if (!tree || tree->frame.time.mode != DRT_MODE_AUTO ||
        (self->slowdowns && end_ns - self->slowdowns_end_ns <= patience_ns))
        return;
    self->slowdowns_end_ns = end_ns;
    SlowdownsJob job = {self->stream, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    drt_worker_submit(self->worker, &slowdowns_job, self, g_memdup2(&job, sizeof job));
}

double drt_document_get_slowdown(DrtDocument *self, const DrtNode *node)
{
    const double *slowdown =
        self->slowdowns && node->event.kind == DRT_KIND_PASS
            ? g_hash_table_lookup(self->slowdowns, GUINT_TO_POINTER(node->pass))
            : NULL;
    return slowdown ? *slowdown : 0;
}

static void on_board_changed(gpointer data, gboolean affects_values)
{
    g_signal_emit_by_name(data, "counters-changed");
    if (affects_values)
        drt_document_request_values(data);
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

static void switch_stream(DrtDocument *self, uint32_t id)
{
    self->stream = id;
    self->has_summary = FALSE;
    g_clear_pointer(&self->slowdowns, g_hash_table_unref);
    drt_document_forget_selection(self);
}

static void load_news(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    const DrtTree *tree = self->selection.tree;
    if (stream && !drt_board_keeper_is_current(self->keeper, stream))
        drt_document_reload_formulas(self);
    if (self->following)
        drt_document_follow(self);
    else if (tree && self->values_end_ns - LATE_VALUES_NS < tree->frame.time.end_ns)
        drt_document_request_values(self);
    if (self->wanted_range.count == 0)
        drt_document_request_summary(self);
}

void drt_document_catch_up(DrtDocument *self)
{
    if (self->watched)
        load_news(self);
    g_signal_emit_by_name(self, "changed");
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
    drt_document_catch_up(self);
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

void drt_document_reload(DrtDocument *self)
{
    if (self->worker && !drt_document_is_recording(self) && self->info && !self->error)
        request_refresh(self);
}

static void on_failed(gpointer data, const GError *error)
{
    DrtDocument *self = data;
    g_clear_error(&self->error);
    self->error = g_error_copy(error);
    g_signal_emit_by_name(self, "changed");
}

static void on_recorder_changed(DrtDocument *self)
{
    if (drt_recorder_get_status(self->recorder)->state < DRT_RECORDER_FINISHING)
        request_refresh(self);
    g_signal_emit_by_name(self, "changed");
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

static DrtDocument *new_document(const char *path, gboolean has_recorder)
{
    DrtDocument *self = g_object_new(DRT_TYPE_DOCUMENT, NULL);
    self->path = g_strdup(path);
    self->worker = drt_worker_new(path, has_recorder, on_failed, self);
    request_refresh(self);
    return self;
}

DrtDocument *drt_document_new_for_file(const char *path)
{
    return new_document(path, FALSE);
}

DrtDocument *drt_document_new_for_recipe(DrtRecipe *recipe, GError **error)
{
    DrtRecorder *recorder = drt_recipe_start(recipe, error);
    if (!recorder)
        return NULL;
    DrtDocument *self = new_document(drt_recorder_get_path(recorder), TRUE);
    self->recorder = recorder;
    self->recipe = recipe;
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

char *drt_document_dup_title(DrtDocument *self)
{
    if (self->info && *self->info->title)
        return g_strdup(self->info->title);
    return g_filename_display_basename(self->path);
}

void drt_document_set_watched(DrtDocument *self, gboolean watched)
{
    self->watched = watched;
    if (watched && self->worker)
        drt_document_catch_up(self);
}

const DrtRecipe *drt_document_get_recipe(DrtDocument *self)
{
    return self->recipe;
}

void drt_document_set_setting(DrtDocument *self, DrtSettingId id, uint32_t value)
{
    self->recipe->launch->settings[id] = (int)value;
    if (self->recorder)
        drt_recorder_set_setting(self->recorder, id, value);
}

void drt_document_take_detail(DrtDocument *self)
{
    drt_recorder_trigger(self->recorder, DRT_TRIGGER_DETAIL, NULL);
    drt_document_set_live(self, TRUE);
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

gboolean drt_document_has_work(DrtDocument *self)
{
    const DrtStream *stream = drt_document_get_stream(self);
    /* A recorder that has seen only CPU calls may yet go on to another program, or save nothing. */
    if (self->recorder && !drt_recorder_get_status(self->recorder)->has_work)
        return FALSE;
    return drt_stream_has_frames(stream) || drt_stream_has_only_counters(stream) ||
           (stream && stream->has_waves);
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

void drt_document_set_stream(DrtDocument *self, uint32_t id)
{
    if (id == self->stream)
        return;
    self->stream_chosen = TRUE;
    switch_stream(self, id);
    drt_document_catch_up(self);
}

static void drt_document_finalize(GObject *object)
{
    DrtDocument *self = DRT_DOCUMENT(object);
    drt_document_close(self);
    drt_selection_clear(&self->selection);
    drt_board_keeper_free(self->keeper);
    g_clear_pointer(&self->info, drt_session_info_unref);
    g_clear_error(&self->error);
    drt_hues_free(self->hues);
    g_clear_pointer(&self->recipe, drt_recipe_free);
    g_clear_pointer(&self->slowdowns, g_hash_table_unref);
    g_free(self->path);
    G_OBJECT_CLASS(drt_document_parent_class)->finalize(object);
}

static void drt_document_class_init(DrtDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_document_finalize;
    g_signal_new("changed", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_signal_new("selected", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_INT);
    g_signal_new("counters-changed", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("notice", DRT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_STRING);
}

static void drt_document_init(DrtDocument *self)
{
    self->hues = drt_hues_new();
    self->following = TRUE;
    self->wanted_frame = DRT_NO_FRAME;
    self->selection.node = DRT_NO_NODE;
    self->keeper = drt_board_keeper_new(on_board_changed, self);
}
