#include "backends/opengl/read-back.h"

#include "backends/opengl/queries.h"

#define POLL_PERIOD_NS (8 * DRT_MS)
#define MIN_AGE_NS (2 * DRT_MS)
#define CALIBRATION_PERIOD_NS (450 * DRT_MS)
#define STARVED_BATCHES 60
#define MANY_QUERIES 1024
/* These take 8 MB in NVIDIA's driver. */
#define TOO_MANY_QUERIES 12288
#define EARLY_QUERIES 2048

static DrtGlBatch *take_oldest(DrtGlContext *context)
{
    DrtGlBatch *batch = context->pending.oldest;
    context->pending.oldest = batch->next;
    context->pending.details -= batch->is_detail;
    return batch;
}

void drt_gl_await_batch(DrtGlContext *context, DrtGlBatch *batch)
{
    typeof(context->pending) *pending = &context->pending;
    if (batch->is_untimed) {
        drt_gl_retire_batch(batch);
        return;
    }
    *(pending->oldest ? &pending->newest->next : &pending->oldest) = batch;
    pending->newest = batch;
    pending->details += batch->is_detail;
}

bool drt_gl_take_disjoint(DrtGlContext *context)
{
    bool is_disjoint =
        context->can.has_disjoint && drt_gl_get_integer(context, DRT_GL_GPU_DISJOINT);
    context->pending.owes_disjoint |= is_disjoint;
    is_disjoint |= context->pending.saw_disjoint;
    context->pending.saw_disjoint = false;
    return is_disjoint;
}

bool drt_gl_share_disjoint(DrtGlContext *context, bool is_disjoint)
{
    context->pending.saw_disjoint |= is_disjoint;
    is_disjoint |= context->pending.owes_disjoint;
    context->pending.owes_disjoint = false;
    return is_disjoint;
}

static void calibrate(DrtGlContext *context, int64_t now_ns)
{
    DrtGlDevice *device = context->device;
    if (!context->can.has_clock || now_ns < context->pending.calibration_due_ns)
        return;
    context->pending.calibration_due_ns = now_ns + CALIBRATION_PERIOD_NS;
    GLint64 ticks = 0;
    int64_t start_ns = drt_now_ns();
    context->gl.GetInteger64v(GL_TIMESTAMP, &ticks);
    int64_t error_ns = (drt_now_ns() - start_ns) / 2;
    if (!ticks)
        return;
    context->pending.calibration = (DrtCalibration){ticks, start_ns + error_ns, error_ns};
    pthread_mutex_lock(&device->lock);
    device->calibration = context->pending.calibration;
    pthread_mutex_unlock(&device->lock);
}

/* A driver may hand work to the GPU while the program is still issuing it, and a timestamp cannot
 * tell the GPU's waiting from its working. The sign is that it ends just after the program does. */
static void check_starving(DrtGlContext *context, const DrtGlBatch *batch)
{
    const DrtCalibration *calibration = &context->pending.calibration;
    if (!batch->ticks.count || !calibration->ns)
        return;
    const uint64_t *ticks = batch->ticks.at;
    int64_t length_ns = (int64_t)(ticks[DRT_TICK_END] - ticks[DRT_TICK_START]);
    int64_t end_ns = calibration->ns + (int64_t)(ticks[DRT_TICK_END] - calibration->ticks);
    bool is_starved = length_ns > DRT_MS / 2 && end_ns - batch->ended_ns < length_ns / 4;
    context->pending.starved = is_starved ? context->pending.starved + 1 : 0;
    if (context->pending.starved == STARVED_BATCHES)
        drt_stream_note_incident(&context->device->stream,
                                 "The GPU kept pace with the program's commands, "
                                 "so the CPU may be the limit: the times of passes and frames "
                                 "include whatever time the GPU spent waiting for more.");
}

/* The specification has queries of one kind become available in order. */
static bool is_finished(const DrtGlBatch *batch, size_t end)
{
    DrtGlContext *context = batch->context;
    GLuint name = 0;
    for (size_t i = end; i-- > batch->returned_queries && !name;)
        name = drt_gl_check_query(context, batch->queries.at[i]);
    GLuint is_available = !name;
    if (name)
        context->gl.GetQueryObjectuiv(name, GL_QUERY_RESULT_AVAILABLE, &is_available);
    return is_available;
}

/* The array counts as empty until the last tick is in it. */
static void read_ticks(DrtGlBatch *batch, size_t end)
{
    DrtGlContext *context = batch->context;
    size_t first = batch->returned_queries;
    size_t count = batch->queries.count;
    size_t step = context->can.cure == DRT_GL_SPARE_QUERY ? 2 : 1;
    uint64_t *ticks =
        batch->is_untimed ? NULL : drt_array_add(&batch->ticks, DRT_TICK_FIRST_PART + count);
    batch->is_untimed = !ticks;
    if (!ticks)
        return;
    uint64_t *slots = ticks + DRT_TICK_FIRST_PART;
    memset(slots + first, 0, (end - first) * sizeof *slots);
    for (size_t i = first; i < end; i += step) {
        GLuint name = drt_gl_check_query(context, batch->queries.at[i]);
        if (name)
            context->gl.GetQueryObjectui64v(name, GL_QUERY_RESULT, &slots[i]);
    }
    if (end < count) {
        batch->ticks.count = 0;
        return;
    }
    ticks[DRT_TICK_START] = slots[0];
    ticks[DRT_TICK_END] = slots[count - step];
}

static GLuint get_query_buffer(DrtGlContext *context)
{
    return context->can.has_query_buffers ? drt_gl_get_integer(context, GL_QUERY_BUFFER_BINDING)
                                          : 0;
}

/* Nothing tells when the timers jumped, so all that is under way is in doubt. */
static void distrust(DrtGlContext *context)
{
    for (DrtGlBatch *batch = context->pending.oldest; batch; batch = batch->next) {
        batch->is_untimed = true;
        batch->ticks.count = 0;
    }
    if (context->batch)
        context->batch->is_untimed = true;
    context->pending.calibration_due_ns = 0;
    drt_stream_note_incident(&context->device->stream,
                             "Some submits have no times: the driver said that the GPU's timers "
                             "had jumped, as they may when its power state changes.");
}

/* Reads the finished batches among those that ended by some time. */
static void read_batches(DrtGlContext *context, int64_t now_ns, int64_t ended_ns)
{
    /* While the program has a query buffer bound, results would be written into that. One that
     * another context has deleted could not be bound again. */
    GLuint buffer = get_query_buffer(context);
    if (buffer && !context->gl.IsBuffer(buffer))
        return;
    if (buffer)
        context->gl.BindBuffer(GL_QUERY_BUFFER, 0);
    DrtGlBatch *unread = context->pending.oldest;
    for (; unread && unread->ended_ns <= ended_ns && is_finished(unread, unread->queries.count) &&
           drt_gl_read_counters(unread);
         unread = unread->next) {
        read_ticks(unread, unread->queries.count);
        if (unread->is_detail && unread->queries.count > DRT_FIRST_COMMANDS)
            drt_detail_disturb(&context->device->stream.detail);
    }
    if (buffer)
        context->gl.BindBuffer(GL_QUERY_BUFFER, buffer);
    if (unread == context->pending.oldest)
        return;

    if (drt_gl_take_disjoint(context))
        distrust(context);
    calibrate(context, now_ns);
    while (context->pending.oldest != unread) {
        check_starving(context, context->pending.oldest);
        drt_gl_retire_batch(take_oldest(context));
    }
}

void drt_gl_collect(DrtGlContext *context, bool is_idle)
{
    typeof(context->pending) *pending = &context->pending;
    const DrtStream *stream = &context->device->stream;
    while (pending->oldest && (!drt_stream_is_timing(stream) ||
                               pending->oldest->recorder_serial != stream->recorder_serial))
        drt_gl_retire_batch(take_oldest(context));
    if (!pending->oldest || context->hold)
        return;

    /* llvmpipe has no thread to stop, and has mostly finished by now. */
    is_idle |= context->can.cure == DRT_GL_FLUSH;
    /* A detail frame's many queries are read while the frames are still known to be slowed. */
    int64_t now_ns = drt_now_ns();
    bool is_urgent = pending->details || stream->has_reader;
    int64_t ended_ns = is_idle     ? now_ns
                       : is_urgent ? DRT_MAX(pending->newest->ended_ns - 1, now_ns - MIN_AGE_NS)
                                   : now_ns - MIN_AGE_NS;
    if (pending->oldest->ended_ns > ended_ns ||
        (!is_idle && !is_urgent && now_ns < pending->due_ns))
        return;
    pending->due_ns = now_ns + POLL_PERIOD_NS;
    read_batches(context, now_ns, ended_ns);
    pending->reading_ns += drt_now_ns() - now_ns;
}

bool drt_gl_reclaim_queries(DrtGlContext *context)
{
    if (context->queries.taken < MANY_QUERIES)
        return true;
    /* Making more would stop a threaded driver too. */
    if (context->queries.timestamps.count < context->queries.taken && drt_gl_may_call(context))
        drt_gl_collect(context, true);
    uint32_t frame = context->device->stream.frame_count;
    size_t earlier = 0;
    for (const DrtGlBatch *batch = context->pending.oldest;
         batch && batch->frame != frame && earlier < MANY_QUERIES; batch = batch->next)
        earlier += batch->is_detail ? batch->queries.count : 0;
    return earlier < MANY_QUERIES;
}

void drt_gl_read_early(DrtGlContext *context)
{
    if (context->queries.taken < TOO_MANY_QUERIES)
        return;
    DrtGlBatch *batch = context->pending.oldest;
    while (batch && batch->returned_queries + EARLY_QUERIES >= batch->queries.count)
        batch = batch->next;
    if (!batch || get_query_buffer(context))
        return;
    size_t end = batch->returned_queries + EARLY_QUERIES;
    if (is_finished(batch, end)) {
        read_ticks(batch, end);
        drt_gl_return_queries(batch, end);
    }
}

void drt_gl_note_unread(DrtStream *stream)
{
    drt_stream_note_incident(
        stream, "The last submits before a pause or the end have no times. Only the "
                "thread on which their context is current can read them, and it did not "
                "swap or flush again in time.");
}

void drt_gl_abandon_batches(DrtGlContext *context)
{
    drt_gl_discard_batch(context);
    if (drt_gl_has_unread(context))
        drt_gl_note_unread(&context->device->stream);
    while (context->pending.oldest)
        drt_gl_retire_batch(take_oldest(context));
}
