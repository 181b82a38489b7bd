#include "engine/agent/pump.h"

#define CALIBRATION_PERIOD_NS (500 * DRT_MS)

/* While the recorder is this far behind, finished work waits; once it has been so for a while, or
 * one round has taken that long, work is dropped. A recorder that never reads again is left. */
#define CONGESTED_BYTES (16u << 20)
#define PATIENCE_NS (500 * DRT_MS)
#define ABANDONED_BYTES (2 * DRT_MAX_MESSAGE_BYTES)

#define FLUSH_BYTES (256 << 10)
#define MAX_EVENTS ((DRT_MAX_MESSAGE_BYTES - 4096) / sizeof(DrtEvent))

#define PASS_SIGNATURE "u:width,u:height,s:attachments,u:commands,p:first pipeline"
#define BUFFER_SIGNATURE "u:commands,s:recorded in mode"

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

static bool chooses_delimiter(const DrtPump *pump)
{
    return pump->stream->settings[DRT_SETTING_FRAME_DELIMITER] == DRT_DELIMITER_AUTO;
}

static DrtDelimiter get_delimiter(const DrtPump *pump)
{
    DrtDelimiter setting = pump->stream->settings[DRT_SETTING_FRAME_DELIMITER];
    return setting == DRT_DELIMITER_AUTO ? pump->best_delimiter : setting;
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
        .best_delimiter = DRT_DELIMITER_SUBMIT,
        .strings = {connection, id},
        .tree = {&pump->strings},
        .spans = {connection, id},
        .pipeline_names = DRT_MAP_INIT,
        .last_frame_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    DrtStreamMessage message = {drt_now_ns(), info->vendor_id, info->device_id};
    if (!drt_frames_init(&pump->frames, message.start_ns)) {
        free(pump);
        return NULL;
    }

    if (info->may_present && chooses_delimiter(pump))
        message.flags = DRT_STREAM_MAY_PRESENT;
    SEND(pump, DRT_MESSAGE_STREAM, DRT_BODY(message),
         .texts = {info->api, info->api_version, info->device, info->driver, info->program,
                   info->engine});
    for (uint32_t i = 1; i < DRT_COMMAND_FIRST_OWN + stream->backend->command_count; i++) {
        const DrtCommand *command = get_command(pump, i);
        DrtCommandMessage definition = {i};
        SEND(pump, DRT_MESSAGE_COMMAND, DRT_BODY(definition),
             .texts = {command->name, command->signature});
        drt_tree_define_command(&pump->tree, i, command->signature);
    }
    return pump;
}

void drt_pump_free(DrtPump *pump)
{
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next)
        drt_labels_clear(&queue->labels);
    drt_array_finish(&pump->items);
    drt_strings_finish(&pump->strings);
    drt_array_finish(&pump->tree.events);
    drt_frames_finish(&pump->frames);
    drt_spans_finish(&pump->spans);
    drt_array_finish(&pump->links.waits);
    drt_map_finish(&pump->pipeline_names, free);
    drt_array_finish(&pump->gone_pipelines);
    drt_snapshot_finish(&pump->last_frame);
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
    frame->submitted++;
    frame->pending++;
}

static void take_delimiter(DrtPump *pump, DrtDelimiter delimiter)
{
    if (pump->best_delimiter == DRT_DELIMITER_PRESENT || pump->best_delimiter == delimiter)
        return;
    pump->best_delimiter = delimiter;
    if (chooses_delimiter(pump)) {
        DrtFrameMessage *current = &drt_frames_get_current(&pump->frames)->message;
        current->flags |= DRT_FRAME_FIRST;
        DrtDelimiterMessage message = {current->number, delimiter};
        SEND(pump, DRT_MESSAGE_DELIMITER, DRT_BODY(message));
    }
}

static void end_frame(DrtPump *pump, int64_t end_ns, DrtFrameFlags flags)
{
    drt_spans_send(&pump->spans, get_frame_number(pump));
    drt_frames_end_current(&pump->frames, end_ns, pump->stream->settings[DRT_SETTING_SAMPLING_MODE],
                           flags);
}

static void take_pipeline(DrtPump *pump, const DrtPipelineMessage *pipeline)
{
    const char *name = (const char *)(pipeline + 1);
    SEND(pump, DRT_MESSAGE_PIPELINE, DRT_BODY(*pipeline), .texts = {name});
    if (*name)
        drt_map_set_copy(&pump->pipeline_names, pipeline->id, name, strlen(name) + 1);
    else
        free(drt_map_remove_pointer(&pump->pipeline_names, pipeline->id));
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
        const DrtBoundaryItem *boundary = body;
        offset += header->size_bytes;
        switch (header->type) {
        case DRT_ITEM_SUBMISSION:
            take_submission(pump, *(DrtSubmission *const *)body);
            break;
        case DRT_ITEM_BOUNDARY:
            if (boundary->delimiter == get_delimiter(pump))
                end_frame(pump, boundary->ns, 0);
            break;
        case DRT_ITEM_DELIMITER:
            take_delimiter(pump, *(const DrtDelimiter *)body);
            break;
        case DRT_ITEM_SPAN:
            drt_spans_add(&pump->spans, body, must_drop(pump, now_ns));
            break;
        case DRT_ITEM_PIPELINE:
            take_pipeline(pump, body);
            break;
        case DRT_ITEM_PIPELINE_GONE:
            drt_array_push(&pump->gone_pipelines, *(const uint32_t *)body);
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

static void add_to_snapshot(DrtPump *pump, DrtSnapshot *snapshot, const DrtEventsMessage *message,
                            uint32_t queue)
{
    snapshot->frame.draws += message->counts.of[0];
    snapshot->frame.dispatches += message->counts.of[DRT_KIND_DISPATCH - DRT_KIND_DRAW];
    for (size_t i = 0; i < message->event_count; i++) {
        const DrtEvent *event = &pump->tree.events.at[i];
        const char *pipeline = drt_map_get_pointer(&pump->pipeline_names, event->pipeline);
        const char *name = get_command(pump, event->command)->name;
        if (event->name)
            name = drt_strings_get_text(&pump->strings, event->name);
        else if (event->kind == DRT_KIND_PIPELINE && pipeline)
            name = pipeline;
        drt_snapshot_add(snapshot, event, queue, name, pipeline);
    }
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

    /* A label may span submits, but one that spans a real frame was left open by mistake. */
    if (is_dropped ||
        (queue->label_frame != submission->frame && get_delimiter(pump) != DRT_DELIMITER_SUBMIT))
        drt_labels_clear(&queue->labels);
    queue->label_frame = submission->frame;

    DrtEventsMessage message = {queue->track,
                                submission->frame,
                                0,
                                0,
                                interval.start_ns,
                                interval.end_ns,
                                drt_submission_count_commands(submission)};
    if (drt_stream_is_timing(pump->stream)) {
        if (!is_dropped &&
            drt_tree_build(&pump->tree, submission, &queue->labels, &queue->clock,
                           is_placed ? &span : NULL) &&
            pump->tree.events.count <= MAX_EVENTS)
            message.event_count = pump->tree.events.count;
        else
            message.dropped_events = drt_submission_count_records(submission);
    }
    SEND(pump, DRT_MESSAGE_EVENTS, DRT_BODY(message), pump->tree.events.at,
         message.event_count * sizeof(DrtEvent));

    DrtFrame *frame = drt_frames_find(&pump->frames, submission->frame);
    if (frame) {
        drt_frame_add_work(frame, is_placed ? &interval : NULL);
        if (pump->stream->has_reader)
            add_to_snapshot(pump, &frame->snapshot, &message, queue->number);
    }
}

static void publish(DrtPump *pump, DrtFrame *frame)
{
    const DrtFrameMessage *message = &frame->message;
    DrtSnapshot old = frame->snapshot;
    if (pump->stream->has_reader && !(message->flags & DRT_FRAME_UNFINISHED)) {
        DrawtimeFrame *summary = &frame->snapshot.frame;
        summary->number = message->number;
        summary->gpu_ns = message->gpu_busy_ns;
        summary->frame_ns =
            message->flags & DRT_FRAME_FIRST ? DRT_UNMEASURED : message->end_ns - message->start_ns;
        pthread_mutex_lock(&pump->last_frame_lock);
        old = pump->last_frame;
        pump->last_frame = frame->snapshot;
        pump->has_last_frame = true;
        pthread_mutex_unlock(&pump->last_frame_lock);
    }
    drt_snapshot_finish(&old);
}

DrawtimeFrame *drt_pump_copy_frame(DrtPump *pump)
{
    pthread_mutex_lock(&pump->last_frame_lock);
    DrawtimeFrame *frame = pump->has_last_frame ? drt_snapshot_copy(&pump->last_frame) : NULL;
    pthread_mutex_unlock(&pump->last_frame_lock);
    return frame;
}

static void send_frames(DrtPump *pump, int64_t now_ns)
{
    DrtFrame frame;
    while (drt_frames_take(&pump->frames, now_ns, &frame)) {
        SEND(pump, DRT_MESSAGE_FRAME, DRT_BODY(frame.message));
        publish(pump, &frame);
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
    bool is_dropped = must_drop(pump, now_ns) || now_ns - started_ns > 2 * PATIENCE_NS;
    if (pump->congested_ns && !is_dropped)
        return false;

    send_submission(pump, submission, is_dropped);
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

    while (pump->gone_pipelines.count)
        free(drt_map_remove_pointer(&pump->pipeline_names,
                                    pump->gone_pipelines.at[--pump->gone_pipelines.count]));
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
    SEND(pump, DRT_MESSAGE_STREAM_END);
}
