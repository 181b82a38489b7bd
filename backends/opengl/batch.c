#include "backends/opengl/batch.h"

#include "backends/opengl/commands.h"
#include "backends/opengl/hooks.h"
#include "backends/opengl/queries.h"
#include "backends/opengl/read-back.h"
#include "engine/agent/worker.h"

#define MAX_SPARE_BATCHES 64
#define MIN_PATIENCE_NS (2000 * DRT_MS)
#define MAX_PATIENCE_NS (60000 * DRT_MS)
#define PATIENCE_RESTS 8
#define BUSY_QUERIES 256
#define MAX_RECORDS (1u << 18)

static DrtGlBatch *get_owner(DrtSubmission *submission)
{
    return (DrtGlBatch *)((char *)submission - offsetof(DrtGlBatch, submission));
}

static bool add_query(DrtGlBatch *batch)
{
    DrtGlContext *context = batch->context;
    if (!context->queries.timestamps.count)
        drt_gl_read_early(context);
    GLuint name = drt_gl_take_query(context, &context->queries.timestamps);
    if (!name)
        return false;
    if (!drt_array_push(&batch->queries, name)) {
        drt_gl_give_query(context, &context->queries.timestamps, name);
        return false;
    }
    context->gl.QueryCounter(name, GL_TIMESTAMP);
    return true;
}

/* llvmpipe sorts all that comes between two flushes into tiles, timestamps too, so they all tell
 * when the last tile was drawn. Under zink it flushes before each timestamp, which then goes with
 * the next draw. Either way a timestamp is true only if a flush follows it. */
static uint32_t write_timestamp(DrtRecording *recording)
{
    DrtGlBatch *batch = (DrtGlBatch *)recording;
    DrtGlContext *context = batch->context;
    uint32_t slot = batch->queries.count;
    batch->is_untimed |= !drt_gl_may_call(context);
    if (batch->is_untimed)
        return DRT_NO_SLOT;
    /* A long frame is no pause. */
    if (slot % BUSY_QUERIES == BUSY_QUERIES - 1 && context->queue->resting_ns)
        atomic_store_explicit(&context->queue->resting_ns, drt_now_ns(), memory_order_relaxed);
    /* Mesa holds back the vertices of glBegin and glRect past a timestamp, but not past this. */
    if (context->can.holds_vertices)
        context->gl.DeleteQueries(0, &(GLuint){0});

    batch->is_untimed =
        !add_query(batch) || (context->can.cure == DRT_GL_SPARE_QUERY && !add_query(batch));
    if (context->can.cure == DRT_GL_FLUSH)
        context->gl.Flush();
    if (batch->is_untimed)
        drt_stream_note_incident(&batch->device->stream,
                                 "Some submits are counted but not timed: memory ran out, or the "
                                 "driver has not answered half a million earlier queries.");
    return batch->is_untimed ? DRT_NO_SLOT : slot;
}

static void free_batch(DrtRecording *recording)
{
    DrtGlBatch *batch = (DrtGlBatch *)recording;
    drt_array_finish(&batch->queries);
    drt_array_finish(&batch->ticks);
    drt_array_finish(&batch->readings.taken);
    drt_array_finish(&batch->readings.values);
    free(batch);
}

static DrtGlBatch *take_spare(DrtGlDevice *device)
{
    static const DrtRecordingClass class = {write_timestamp, drt_gl_begin_reading,
                                            drt_gl_finish_reading, free_batch};
    pthread_mutex_lock(&device->lock);
    DrtGlBatch *batch = device->spare_batches;
    if (batch) {
        device->spare_batches = batch->next;
        device->spare_count--;
    }
    pthread_mutex_unlock(&device->lock);
    if (!batch && (batch = calloc(1, sizeof *batch))) {
        drt_recording_init(&batch->recording, &class);
        batch->device = device;
    }
    return batch;
}

static void let_go(DrtGlBatch *batch)
{
    if (--batch->holders)
        return;
    DrtGlDevice *device = batch->device;
    drt_submission_clear(&batch->submission);
    pthread_mutex_lock(&device->lock);
    bool is_kept = device->spare_count < MAX_SPARE_BATCHES;
    if (is_kept) {
        batch->next = device->spare_batches;
        device->spare_batches = batch;
        device->spare_count++;
    }
    pthread_mutex_unlock(&device->lock);
    if (!is_kept) {
        drt_submission_finish(&batch->submission);
        drt_recording_unref(&batch->recording);
    }
}

static void note_limits(DrtGlDevice *device)
{
    DrtStream *stream = &device->stream;
    uint32_t serial = stream->recorder_serial;
    if (stream->settings[DRT_SETTING_OVERLAY] &&
        atomic_exchange(&device->warned_serial, serial) != serial)
        drt_stream_note_incident(stream, "The overlay is drawn only over Vulkan programs, and this "
                                         "one uses OpenGL. Watch it in Drawtime's window instead.");
    if (drt_gl_lacks_lanes && atomic_exchange(&drt_gl_lacks_lanes, false))
        drt_stream_note(stream,
                        "The program takes the same OpenGL functions from more libraries "
                        "than Drawtime can follow, so some of its commands may be missing.");
}

DrtGlBatch *drt_gl_open_batch(DrtGlContext *context)
{
    DrtStream *stream = &context->device->stream;
    DrtGlBatch *batch = take_spare(context->device);
    if (!batch)
        return NULL;
    batch->context = context;
    batch->next = NULL;
    batch->holders = 1;
    batch->is_read = false;
    batch->recorder_serial = stream->recorder_serial;
    batch->frame = stream->frame_count;
    batch->is_untimed = !context->can.timestamp_bits || context->group->lists_split_primitives;
    drt_array_clear(&batch->queries);
    batch->returned_queries = 0;
    drt_array_clear(&batch->ticks);
    memset(batch->words, 0, sizeof batch->words);

    DrtRecordingOptions options = {
        .is_opaque = batch->is_untimed, .is_tiled = context->can.is_tiled, .mixes_transfers = true};
    drt_stream_choose_level(stream, false, NULL, &options);
    /* A detail frame that is put off is still wanted, and so comes a frame or two later. */
    if (options.level == DRT_MODE_DRAWCALL && !drt_gl_reclaim_queries(context) && options.is_auto)
        options.level = DRT_MODE_RENDERPASS;
    options.counter_pass = drt_gl_prepare_readings(batch);
    drt_recording_begin(&batch->recording, options, 0);
    batch->is_detail = options.is_auto && options.level == DRT_MODE_DRAWCALL;
    batch->submission.queue = &context->queue->base;
    batch->submission.is_auto = options.is_auto;
    batch->submission.level = options.is_auto ? DRT_MODE_RENDERPASS : options.level;
    if (!options.is_dormant) {
        batch->submission.submitted_ns = drt_now_ns();
        note_limits(context->device);
    }
    /* Another context may have linked a program anew, and a later profiler not know the old id. */
    memset(context->pipelines, 0, sizeof context->pipelines);
    context->follows_programs = options.level <= DRT_MODE_PIPELINE;
    return context->batch = batch;
}

void drt_gl_batch_mark_start(DrtGlBatch *batch)
{
    if (!batch->queries.count)
        write_timestamp(&batch->recording);
}

bool drt_gl_batch_is_full(const DrtGlBatch *batch)
{
    return batch->recording.records.count >= MAX_RECORDS;
}

void drt_gl_return_queries(DrtGlBatch *batch, size_t end)
{
    DrtGlContext *context = batch->context;
    /* Backwards, so that they are taken in the same order again. */
    for (size_t i = end; i-- > batch->returned_queries;)
        drt_gl_give_query(context, &context->queries.timestamps, batch->queries.at[i]);
    batch->returned_queries = end;
}

void drt_gl_retire_batch(DrtGlBatch *batch)
{
    drt_gl_return_queries(batch, batch->queries.count);
    drt_gl_retire_readings(batch);
    batch->is_read = true;
    let_go(batch);
}

static DrtGlBatch *close_batch(DrtGlContext *context)
{
    DrtGlBatch *batch = context->batch;
    context->batch = NULL;
    context->follows_programs = false;
    drt_array_clear(&context->deferred_labels);
    drt_gl_interrupt(context);
    return batch;
}

void drt_gl_discard_batch(DrtGlContext *context)
{
    if (context->batch)
        drt_gl_retire_batch(close_batch(context));
}

/* One that began under another profiler may use pipelines of which this one has not heard. */
static bool is_wanted(const DrtGlBatch *batch)
{
    const DrtStream *stream = &batch->device->stream;
    return !batch->recording.state.options.is_dormant && drt_stream_is_timing(stream) &&
           batch->recorder_serial == stream->recorder_serial;
}

static void end_rest(DrtGlQueue *queue)
{
    int64_t resting_ns = queue->resting_ns;
    if (!resting_ns)
        return;
    atomic_store_explicit(&queue->resting_ns, 0, memory_order_relaxed);
    int64_t rest_ns = drt_now_ns() - resting_ns;
    if (rest_ns > queue->longest_rest_ns)
        queue->longest_rest_ns = rest_ns;
}

/* A window that has nothing new to draw would keep its last frames out of the session. One that
 * has come back from a pause will again, and may draw nothing but single frames. */
static bool has_rested_too_long(const DrtGlQueue *queue)
{
    int64_t resting_ns = queue->resting_ns;
    int64_t patience_ns = DRT_MAX(PATIENCE_RESTS * queue->longest_rest_ns, MIN_PATIENCE_NS);
    return resting_ns && drt_now_ns() - resting_ns >= DRT_MIN(patience_ns, MAX_PATIENCE_NS);
}

void drt_gl_submit(DrtGlContext *context)
{
    DrtGlBatch *batch = context->batch;
    end_rest(context->queue);
    if (!batch || context->hold || !batch->recording.state.has_work)
        return;
    DrtRecording *recording = &batch->recording;
    context->has_submitted = true;
    if (!is_wanted(batch) || !drt_submission_add(&batch->submission, recording)) {
        drt_gl_close_reading(context);
        drt_gl_discard_batch(context);
        return;
    }

    int64_t start_ns = drt_now_ns();
    drt_gl_suspend_pass(context);
    drt_recording_end(recording);
    if (recording->state.options.level > DRT_MODE_COMMANDBUFFER)
        write_timestamp(recording);
    batch->submission.parts.at[0].first_tick =
        batch->is_untimed ? DRT_NO_SLOT : DRT_TICK_FIRST_PART;
    batch->submission.timestamp_count = batch->queries.count;
    batch->ended_ns = drt_now_ns();
    batch->holders++;
    close_batch(context);
    drt_stream_add_submission(&batch->device->stream, &batch->submission,
                              batch->ended_ns - start_ns + context->pending.reading_ns);
    context->pending.reading_ns = 0;
    drt_gl_await_batch(context, batch);
}

bool drt_gl_batch_poll(DrtSubmission *submission)
{
    DrtGlBatch *batch = get_owner(submission);
    DrtStream *stream = &batch->device->stream;
    if (batch->is_read) {
        submission->ticks = batch->ticks.count ? batch->ticks.at : NULL;
        return true;
    }
    if (!drt_stream_is_timing(stream) || batch->recorder_serial != stream->recorder_serial)
        return true;
    if (!drt_worker_is_exiting() && !has_rested_too_long((const DrtGlQueue *)submission->queue))
        return false;
    drt_gl_note_unread(stream);
    return true;
}

void drt_gl_batch_release(DrtSubmission *submission)
{
    let_go(get_owner(submission));
}
