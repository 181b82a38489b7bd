#include "engine/agent/pump.h"

#define CALIBRATION_PERIOD_NS (500 * DRT_MS)

/* While the recorder is this far behind, finished work waits, and once it has been so for a while,
 * work is dropped. So it is when this many records are waiting and one round has taken that long.
 * A recorder that never reads again is left. */
#define CONGESTED_BYTES (16u << 20)
#define OVERLOADED_RECORDS (1u << 20)
#define PATIENCE_NS (500 * DRT_MS)
#define ABANDONED_BYTES (2 * DRT_MAX_MESSAGE_BYTES)

#define FLUSH_BYTES (256 << 10)
#define MAX_EVENTS ((DRT_MAX_MESSAGE_BYTES - 4096) / sizeof(DrtEvent))

#define PASS_SIGNATURE "u:width,u:height,s:attachments,u:commands,p:first pipeline"
#define BUFFER_SIGNATURE "u:commands,s:recorded in mode,n:binds,n:redundant binds"

static const DrtCommand common_commands[DRT_COMMAND_FIRST_OWN] = {
    [DRT_COMMAND_SUBMIT] = {"Submit", "u:command buffers"},
    [DRT_COMMAND_BUFFER] = {"Command buffer", BUFFER_SIGNATURE},
    [DRT_COMMAND_SECONDARY] = {"Secondary command buffer", BUFFER_SIGNATURE},
    [DRT_COMMAND_LABEL] = {"Label", ""},
    [DRT_COMMAND_RUN] = {"Pipeline", ""},
    [DRT_COMMAND_RENDER_PASS] = {"Render pass", PASS_SIGNATURE},
    [DRT_COMMAND_COMPUTE_PASS] = {"Compute pass", PASS_SIGNATURE},
    [DRT_COMMAND_COPY_PASS] = {"Copy pass", PASS_SIGNATURE},
    [DRT_COMMAND_RECORD] = {"Record command buffer", "u:commands"},
};

#define SEND(pump, type, ...)                                                                      \
    drt_connection_send((pump)->connection, &(DrtPacket){type, (pump)->id, __VA_ARGS__})

static const DrtCommand *get_command(const DrtPump *pump, uint32_t id)
{
    return id < DRT_COMMAND_FIRST_OWN
               ? &common_commands[id]
               : &pump->stream->backend->commands[id - DRT_COMMAND_FIRST_OWN];
}

static uint32_t get_frame_number(DrtPump *pump)
{
    return drt_frames_get_current(&pump->frames)->message.number;
}

DrtPump *drt_pump_new(DrtStream *stream, const DrtStreamInfo *info, DrtConnection *connection,
                      uint32_t id)
{
    DrtPump *pump = malloc(sizeof *pump);
    if (!pump)
        return NULL;
    *pump = (DrtPump){
        .stream = stream,
        .connection = connection,
        .id = id,
        .strings = {connection, id},
        .tree = {&pump->strings},
        .spans = {connection, id},
        .reader = DRT_READER_INIT,
    };
    int64_t start_ns = drt_now_ns();
    if (!drt_frames_init(&pump->frames, start_ns)) {
        free(pump);
        return NULL;
    }

    DrtStreamInfo described = *info;
    described.may_present &= stream->settings[DRT_SETTING_FRAME_DELIMITER] == DRT_DELIMITER_AUTO;
    drt_stream_describe(&described, start_ns, connection, id);
    for (uint32_t i = 1; i < DRT_COMMAND_FIRST_OWN + stream->backend->command_count; i++) {
        const DrtCommand *command = get_command(pump, i);
        DrtCommandMessage definition = {i};
        SEND(pump, DRT_MESSAGE_COMMAND, DRT_BODY(definition),
             .texts = {command->name, command->signature});
        drt_tree_define_command(&pump->tree, i, command->name, command->signature);
    }
    return pump;
}

void drt_pump_free(DrtPump *pump)
{
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next)
        drt_labels_clear(&queue->labels);
    drt_array_finish(&pump->items);
    drt_strings_finish(&pump->strings);
    drt_tree_finish(&pump->tree);
    drt_tally_finish(&pump->tally);
    drt_frames_finish(&pump->frames);
    drt_spans_finish(&pump->spans);
    drt_thread_times_finish(&pump->thread_times);
    drt_array_finish(&pump->links.waits);
    drt_reader_finish(&pump->reader);
    free(pump);
}

static void define_queue(DrtPump *pump, DrtQueue *queue, const char *name)
{
    uint64_t name_hash = drt_hash_bytes(0, name, strlen(name));
    if (!queue->track) {
        queue->track = ++pump->spans.track_count;
        queue->next = pump->queues;
        pump->queues = queue;
    } else if (name_hash == queue->name_hash) {
        return;
    }
    queue->name_hash = name_hash;
    DrtTrackMessage track = {queue->track, DRT_TRACK_QUEUE, queue->number};
    SEND(pump, DRT_MESSAGE_TRACK, DRT_BODY(track), .texts = {name});
}

static void take_submission(DrtPump *pump, DrtSubmission *submission)
{
    DrtQueue *queue = submission->queue;
    const char *name = drt_submission_get_text(submission, submission->queue_name);
    define_queue(pump, queue, name ? name : queue->default_name);

    *(queue->oldest ? &queue->newest->next : &queue->oldest) = submission;
    DrtFrame *frame = drt_frames_get_current(&pump->frames);
    queue->newest = submission;
    submission->frame = frame->message.number;
    for (uint32_t i = 0; i < queue->wait_count; i++)
        drt_array_push(&submission->waits, queue->waits[i]);
    queue->wait_count = 0;
    if (!frame->submitted++)
        frame->snapshot.plan = pump->stream->counting->plan;
    frame->pending++;
    pump->pending_records += drt_submission_count_records(submission);
}

static void take_sync(DrtPump *pump, const DrtSyncItem *sync)
{
    DrtQueue *queue = sync->queue;
    if (!sync->is_signal) {
        if (sync->point.value && queue->wait_count < DRT_COUNT(queue->waits))
            queue->waits[queue->wait_count++] = sync->point;
    } else if (queue->oldest) {
        if (queue->newest->signals.count < DRT_COUNT(pump->links.signals))
            drt_array_push(&queue->newest->signals, sync->point);
    } else if (queue->last_end_ns != DRT_UNMEASURED && queue->track) {
        drt_links_add_signal(&pump->links,
                             (DrtLinkEnd){sync->point, queue->last_end_ns, queue->track});
    }
}

static void take_delimiter(DrtPump *pump, DrtDelimiter delimiter)
{
    DrtFrameMessage *current = &drt_frames_get_current(&pump->frames)->message;
    current->flags |= DRT_FRAME_FIRST;
    DrtDelimiterMessage message = {current->number, delimiter};
    SEND(pump, DRT_MESSAGE_DELIMITER, DRT_BODY(message));
}

static void end_frame(DrtPump *pump, int64_t end_ns, DrtFrameFlags flags)
{
    drt_spans_send(&pump->spans, get_frame_number(pump));
    drt_thread_times_end_frame(&pump->thread_times,
                               end_ns - drt_frames_get_current(&pump->frames)->message.start_ns);
    drt_frames_end_current(&pump->frames, end_ns, pump->stream->settings[DRT_SETTING_SAMPLING_MODE],
                           flags);
}

static void take_pipeline(DrtPump *pump, const DrtPipelineMessage *pipeline)
{
    const char *name = (const char *)(pipeline + 1);
    SEND(pump, DRT_MESSAGE_PIPELINE, DRT_BODY(*pipeline), .texts = {name});
    drt_reader_name_pipeline(&pump->reader, pipeline->id, name);
}

static bool is_congested(const DrtPump *pump)
{
    return drt_connection_backlog_bytes(pump->connection) > CONGESTED_BYTES;
}

static bool must_drop(const DrtPump *pump, int64_t now_ns)
{
    return pump->congested_ns && now_ns - pump->congested_ns > PATIENCE_NS;
}

static bool take_items(DrtPump *pump, int64_t now_ns)
{
    DrtStream *stream = pump->stream;
    DrtBytes emptied = pump->items;
    pthread_mutex_lock(&stream->lock);
    pump->items = stream->inbox;
    stream->inbox = emptied;
    drt_spans_add_dropped(&pump->spans, stream->dropped_spans);
    stream->dropped_spans = 0;
    pthread_mutex_unlock(&stream->lock);

    size_t size_bytes = pump->items.count;
    for (size_t offset = 0; offset < size_bytes;) {
        const DrtMessageHeader *header = (const DrtMessageHeader *)(pump->items.at + offset);
        const void *body = header + 1;
        offset += header->size_bytes;
        switch (header->type) {
        case DRT_ITEM_SUBMISSION:
            take_submission(pump, *(DrtSubmission *const *)body);
            break;
        case DRT_ITEM_BOUNDARY:
            end_frame(pump, *(const int64_t *)body, 0);
            break;
        case DRT_ITEM_DELIMITER:
            take_delimiter(pump, *(const DrtDelimiter *)body);
            break;
        case DRT_ITEM_SPAN:
            drt_spans_add(&pump->spans, body, must_drop(pump, now_ns));
            break;
        case DRT_ITEM_SYNC:
            take_sync(pump, body);
            break;
        case DRT_ITEM_PIPELINE:
            take_pipeline(pump, body);
            break;
        case DRT_MESSAGE_ROW:
            SEND(pump, DRT_MESSAGE_ROW, body, header->size_bytes - sizeof *header);
            break;
        case DRT_ITEM_PIPELINE_GONE:
            drt_reader_forget_pipeline(&pump->reader, *(const uint32_t *)body);
            break;
        }
    }
    drt_array_clear(&pump->items);
    drt_spans_send(&pump->spans, get_frame_number(pump));
    return size_bytes;
}

static bool place(DrtPump *pump, const DrtSubmission *submission, DrtGpuSpan *span)
{
    if (!submission->ticks)
        return false;
    int64_t now_ns = drt_now_ns();
    if (now_ns - pump->calibrated_ns > CALIBRATION_PERIOD_NS &&
        pump->stream->backend->calibrate(pump->stream, &pump->calibration))
        pump->calibrated_ns = now_ns;

    DrtPlacement placement = drt_clock_place(
        &submission->queue->clock, pump->calibration, submission->ticks[DRT_TICK_START],
        submission->ticks[DRT_TICK_END], submission->submitted_ns, now_ns, span);
    if (placement == DRT_PLACED_ROUGHLY)
        drt_stream_note(pump->stream,
                        "The driver gives no sound calibration of the GPU's clock. Durations are "
                        "exact, but GPU work may be drawn a few milliseconds off the CPU's.");
    else if (placement == DRT_NOT_PLACED)
        drt_stream_note(pump->stream, "Some submits have no times: their timestamps were missing, "
                                      "impossible, or older than the GPU's counter can tell.");
    return placement != DRT_NOT_PLACED;
}

static void add_links(DrtPump *pump, const DrtSubmission *submission, const DrtGpuSpan *span)
{
    uint32_t track = submission->queue->track;
    for (size_t i = 0; i < submission->waits.count; i++)
        drt_links_add_wait(&pump->links,
                           (DrtLinkEnd){submission->waits.at[i], span->start_ns, track});
    for (size_t i = 0; i < submission->signals.count; i++)
        drt_links_add_signal(&pump->links,
                             (DrtLinkEnd){submission->signals.at[i], span->end_ns, track});
}

/* Returns false if the submission has to be dropped. */
static bool build(DrtPump *pump, const DrtSubmission *submission, const DrtGpuSpan *span,
                  DrtEventsMessage *message)
{
    DrtQueue *queue = submission->queue;
    DrtTree *tree = &pump->tree;
    if (!drt_tree_build(tree, submission, &queue->labels, &queue->clock, span) ||
        tree->events.count > MAX_EVENTS)
        return false;
    if (drt_tally_build(&pump->tally, tree, submission, pump->stream->backend->read_counters)) {
        DrtValuesMessage values = {pump->tally.columns.count, pump->tally.row_count};
        SEND(pump, DRT_MESSAGE_VALUES, DRT_BODY(values), pump->tally.tail.at,
             pump->tally.tail.count);
    } else if (pump->tally.is_too_large) {
        drt_stream_note(pump->stream, "Some submits have no counter values: they had too many. "
                                      "Choose fewer counters, or a coarser mode.");
    }
    if (submission->mode != DRT_MODE_FRAME || tree->events.count > 1)
        message->event_count = tree->events.count;
    return true;
}

static void send_submission(DrtPump *pump, const DrtSubmission *submission, bool is_dropped)
{
    DrtQueue *queue = submission->queue;
    DrtGpuSpan span;
    bool is_placed = place(pump, submission, &span);
    DrtInterval interval = {DRT_UNMEASURED, DRT_UNMEASURED};
    if (is_placed) {
        interval = (DrtInterval){span.start_ns, span.end_ns};
        add_links(pump, submission, &span);
    }
    queue->last_end_ns = interval.end_ns;

    /* A label may span submits, but one that spans a real frame was left open by mistake. */
    if (is_dropped || (queue->label_frame != submission->frame &&
                       drt_stream_get_delimiter(pump->stream) != DRT_DELIMITER_SUBMIT))
        drt_labels_clear(&queue->labels);
    queue->label_frame = submission->frame;

    DrtEventsMessage message = {queue->track,
                                submission->frame,
                                0,
                                0,
                                interval.start_ns,
                                interval.end_ns,
                                drt_submission_count_commands(submission)};
    if (is_dropped || !drt_stream_is_timing(pump->stream) ||
        !build(pump, submission, is_placed ? &span : NULL, &message))
        message.dropped_events = drt_submission_count_records(submission);
    SEND(pump, DRT_MESSAGE_EVENTS, DRT_BODY(message), pump->tree.events.at,
         message.event_count * sizeof(DrtEvent));

    DrtFrame *frame = drt_frames_find(&pump->frames, submission->frame);
    if (frame) {
        drt_frame_add_work(frame, is_placed ? &interval : NULL);
        if (pump->stream->has_reader)
            drt_reader_add_submit(&pump->reader, &frame->snapshot, &message, queue->number,
                                  &pump->tree, &pump->tally);
    }
}

static void send_frames(DrtPump *pump, int64_t now_ns)
{
    DrtFrame frame;
    while (drt_frames_take(&pump->frames, now_ns, &frame)) {
        SEND(pump, DRT_MESSAGE_FRAME, DRT_BODY(frame.message));
        if (pump->stream->has_reader && !(frame.message.flags & DRT_FRAME_UNFINISHED))
            drt_reader_publish(&pump->reader, &frame);
        drt_snapshot_finish(&frame.snapshot);
    }
}

static void send_notes(DrtPump *pump)
{
    char *_Atomic *notes = pump->stream->notes;
    size_t count = 0;
    while (count < DRT_COUNT(pump->stream->notes) && notes[count])
        count++;
    for (; pump->sent_notes < count; pump->sent_notes++)
        SEND(pump, DRT_MESSAGE_NOTE, .texts = {notes[pump->sent_notes]});
    for (; pump->log && pump->logged_notes < count; pump->logged_notes++)
        pump->log(notes[pump->logged_notes], pump->log_data);
}

/* Sends the queue's oldest submission, if it has finished and there is room. */
static bool advance(DrtPump *pump, DrtQueue *queue, int64_t started_ns)
{
    const DrtBackend *backend = pump->stream->backend;
    DrtSubmission *submission = queue->oldest;
    if (!submission || !backend->poll(submission))
        return false;

    if (drt_connection_backlog_bytes(pump->connection) > FLUSH_BYTES)
        drt_connection_flush(pump->connection);
    int64_t now_ns = drt_now_ns();
    if (!is_congested(pump))
        pump->congested_ns = 0;
    else if (!pump->congested_ns)
        pump->congested_ns = now_ns;
    bool is_dropped = must_drop(pump, now_ns) || (pump->pending_records > OVERLOADED_RECORDS &&
                                                  now_ns - started_ns > PATIENCE_NS);
    if (pump->congested_ns && !is_dropped)
        return false;

    send_submission(pump, submission, is_dropped);
    pump->pending_records -= drt_submission_count_records(submission);
    queue->oldest = submission->next;
    backend->release(submission);
    return true;
}

bool drt_pump_has_pending(const DrtPump *pump)
{
    const DrtQueue *queue = pump->queues;
    while (queue && !queue->oldest)
        queue = queue->next;
    return queue;
}

bool drt_pump_run(DrtPump *pump)
{
    if (pump->has_ended)
        return false;
    int64_t now_ns = drt_now_ns();
    bool is_busy = take_items(pump, now_ns);
    if (is_busy && pump->stream->has_recorder && pump->stream->backend->sample)
        pump->stream->backend->sample(pump->stream, now_ns);
    if (is_busy && pump->stream->has_recorder)
        drt_thread_times_sample(&pump->thread_times, &pump->spans, now_ns);
    const DrtPlan *plan = pump->stream->counting->plan;
    if (plan != pump->sent_plan)
        drt_plan_send(plan, pump->connection, pump->id);
    pump->sent_plan = plan;

    /* In turns, so that a signal is still known when its wait comes. */
    for (bool has_advanced = true; has_advanced;) {
        has_advanced = false;
        for (DrtQueue *queue = pump->queues; queue; queue = queue->next)
            has_advanced |= advance(pump, queue, now_ns);
        drt_links_send(&pump->links, pump->connection, pump->id, !has_advanced);
    }
    if (!pump->congested_ns || must_drop(pump, now_ns))
        send_frames(pump, now_ns);
    send_notes(pump);

    drt_reader_end_round(&pump->reader);
    if (!is_congested(pump))
        pump->congested_ns = 0;
    if (drt_connection_backlog_bytes(pump->connection) > ABANDONED_BYTES)
        drt_connection_close(pump->connection);
    return is_busy || drt_pump_has_pending(pump);
}

void drt_pump_end(DrtPump *pump)
{
    if (pump->has_ended)
        return;
    pump->has_ended = true;
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next) {
        for (; queue->oldest; queue->oldest = queue->oldest->next) {
            if (!pump->stream->backend->poll(queue->oldest))
                drt_stream_note(pump->stream, "Some work had not finished when the device was "
                                              "destroyed or the program ended. It has no times.");
            send_submission(pump, queue->oldest, is_congested(pump));
        }
    }
    drt_links_send(&pump->links, pump->connection, pump->id, true);

    int64_t now_ns = drt_now_ns();
    if (drt_frames_get_current(&pump->frames)->submitted)
        end_frame(pump, now_ns, DRT_FRAME_UNFINISHED);
    send_frames(pump, now_ns);
    send_notes(pump);
    drt_thread_times_flush(&pump->thread_times, &pump->spans);
    SEND(pump, DRT_MESSAGE_STREAM_END);
}
