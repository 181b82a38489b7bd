#include "engine/agent/pump.h"

#include "engine/agent/delivery.h"
#include "engine/agent/intake.h"

/* While the recorder is this far behind, finished work waits, and once it has been so for a while,
 * work is dropped. So it is when this many records are waiting and one round has taken that long.
 * A recorder that never reads again is left. */
#define CONGESTED_BYTES (16u << 20)
#define OVERLOADED_RECORDS (1u << 20)
#define PATIENCE_NS (500 * DRT_MS)
#define ABANDONED_BYTES (2 * DRT_MAX_MESSAGE_BYTES)

#define FLUSH_BYTES (256 << 10)

#define PASS_SIGNATURE "u:width,u:height,s:attachments,u:commands,p:first pipeline"
#define BUFFER_SIGNATURE "u:commands,s:recorded in mode,n:binds,n:redundant binds"

#define INFO_TEXTS(info)                                                                           \
    {                                                                                              \
        &(info)->api, &(info)->api_version, &(info)->device, &(info)->driver, &(info)->program,    \
            &(info)->engine                                                                        \
    }

static const DrtCommand common_commands[DRT_COMMAND_FIRST_OWN] = {
    [DRT_COMMAND_SUBMIT] = {"Submit", "u:command buffers"},
    [DRT_COMMAND_BUFFER] = {"Command buffer", BUFFER_SIGNATURE},
    [DRT_COMMAND_SECONDARY] = {"Secondary command buffer", BUFFER_SIGNATURE},
    [DRT_COMMAND_LABEL] = {"Label", ""},
    [DRT_COMMAND_RUN] = {"Pipeline", "n:commands"},
    [DRT_COMMAND_RENDER_PASS] = {"Render pass", PASS_SIGNATURE},
    [DRT_COMMAND_COMPUTE_PASS] = {"Compute pass", PASS_SIGNATURE},
    [DRT_COMMAND_COPY_PASS] = {"Copy pass", PASS_SIGNATURE},
    [DRT_COMMAND_RECORD] = {"Record command buffer", "u:commands"},
};

static const DrtCommand *get_command(const DrtPump *pump, uint32_t id)
{
    return id < DRT_COMMAND_FIRST_OWN
               ? &common_commands[id]
               : &pump->stream->backend->commands[id - DRT_COMMAND_FIRST_OWN];
}

static int64_t get_worker_ns(const DrtPump *pump)
{
    struct timespec spent;
    return clock_gettime(pump->worker_clock, &spent) ? -1
                                                     : spent.tv_sec * 1000 * DRT_MS + spent.tv_nsec;
}

DrtPump *drt_pump_new(DrtStream *stream, const DrtStreamInfo *info, DrtConnection *connection,
                      clockid_t worker_clock)
{
    DrtPump *pump = malloc(sizeof *pump);
    if (!pump)
        return NULL;
    *pump = (DrtPump){
        .stream = stream,
        .connection = connection,
        .worker_clock = worker_clock,
        .info = *info,
        .start_ns = drt_now_ns(),
        .own_plan = stream->counting->plan,
        .tree = {&pump->strings},
        .reader = DRT_READER_INIT,
    };
    drt_ledger_init(&pump->ledger);
    bool is_whole = drt_frames_init(&pump->frames, pump->start_ns);
    const char **texts[] = INFO_TEXTS(&pump->info);
    for (size_t i = 0; i < DRT_COUNT(texts); i++) {
        *texts[i] = strdup(*texts[i]);
        is_whole &= *texts[i] != NULL;
    }
    if (is_whole)
        return pump;
    drt_pump_free(pump);
    return NULL;
}

void drt_pump_free(DrtPump *pump)
{
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next)
        drt_labels_clear(&queue->labels);
    for (size_t i = 0; i < pump->lanes.count; i++)
        free(pump->lanes.at[i]);
    drt_array_finish(&pump->lanes);
    drt_array_finish(&pump->sorted);
    drt_array_finish(&pump->items);
    drt_strings_finish(&pump->strings);
    drt_tree_finish(&pump->tree);
    drt_tally_finish(&pump->tally);
    drt_frames_finish(&pump->frames);
    drt_spans_finish(&pump->spans);
    drt_thread_times_finish(&pump->thread_times);
    drt_array_finish(&pump->links.waits);
    drt_ledger_finish(&pump->ledger);
    drt_reader_finish(&pump->reader);
    const char **texts[] = INFO_TEXTS(&pump->info);
    for (size_t i = 0; i < DRT_COUNT(texts); i++)
        free((char *)*texts[i]);
    free(pump);
}

/* Starts a frame for the recorder to call its first, and forgets what the last one was told. */
static void start_over(DrtPump *pump)
{
    pump->start_ns = drt_now_ns();
    drt_frames_end_current(&pump->frames, pump->start_ns, 0, DRT_FRAME_UNFINISHED);
    DrtFrame *frame = drt_frames_get_current(&pump->frames);
    frame->message.flags |= DRT_FRAME_FIRST;
    frame->is_cut = true;
    pump->first_frame = frame->message.number;

    for (DrtQueue *queue = pump->queues; queue; queue = queue->next)
        queue->track = queue->wait_count = 0;
    drt_strings_finish(&pump->strings);
    drt_spans_finish(&pump->spans);
    drt_thread_times_finish(&pump->thread_times);
    pump->links.signal_count = pump->links.waits.count = 0;
    pump->sent_plan = NULL;
    pump->sent_notes = 0;
    pump->pacer = (DrtPacer){0};

    DrtStream *stream = pump->stream;
    pthread_mutex_lock(&stream->lock);
    stream->due_notes &= ~stream->incidents;
    stream->own_submit_ns = 0;
    pthread_mutex_unlock(&stream->lock);
    drt_detail_open(&stream->detail, DRT_OPENING_FRAMES);
}

void drt_pump_introduce(DrtPump *pump, uint32_t id, bool is_late)
{
    DrtStream *stream = pump->stream;
    if (is_late)
        start_over(pump);
    pump->id = id;
    pump->canvas = (DrtCanvas){0};
    pump->strings = (DrtStrings){pump->connection, id};
    pump->spans = (DrtSpans){pump->connection, id};
    drt_overhead_start(&pump->overhead, pump->start_ns, get_worker_ns(pump));
    stream->recorder_serial++;

    DrtDelimiter delimiter = drt_stream_get_delimiter(stream);
    DrtStreamInfo info = pump->info;
    info.may_present &= stream->settings[DRT_SETTING_FRAME_DELIMITER] == DRT_DELIMITER_AUTO &&
                        delimiter != DRT_DELIMITER_PRESENT;
    info.is_attached = is_late;
    drt_stream_describe(&info, pump->start_ns, pump->connection, id);
    for (uint32_t i = 1; i < DRT_COMMAND_FIRST_OWN + stream->backend->command_count; i++) {
        const DrtCommand *command = get_command(pump, i);
        DrtCommandMessage definition = {i};
        DRT_PUMP_SEND(pump, DRT_MESSAGE_COMMAND, DRT_BODY(definition),
                      .texts = {command->name, command->signature});
        drt_tree_define_command(&pump->tree, i, command->name, command->signature);
    }
    size_t backlog_bytes = drt_connection_backlog_bytes(pump->connection);
    drt_ledger_replay(&pump->ledger, pump->connection, id);
    if (drt_connection_is_open(pump->connection))
        pump->connection->replayed_bytes +=
            drt_connection_backlog_bytes(pump->connection) - backlog_bytes;

    /* What is left of the frame in progress is no frame. */
    DrtDelimiterMessage message = {1, delimiter};
    if (is_late && delimiter != DRT_DELIMITER_SUBMIT)
        DRT_PUMP_SEND(pump, DRT_MESSAGE_DELIMITER, DRT_BODY(message));
}

void drt_pump_define_queue(DrtPump *pump, DrtQueue *queue, const char *name)
{
    uint64_t name_hash = drt_hash_bytes(0, name, strlen(name));
    if (!queue->is_listed) {
        queue->is_listed = true;
        queue->next = pump->queues;
        pump->queues = queue;
    }
    if (!queue->track)
        queue->track = ++pump->spans.track_count;
    else if (name_hash == queue->name_hash)
        return;
    queue->name_hash = name_hash;
    DrtTrackMessage track = {queue->track, DRT_TRACK_QUEUE, queue->number};
    DRT_PUMP_SEND(pump, DRT_MESSAGE_TRACK, DRT_BODY(track), .texts = {name});
}

static bool is_congested(const DrtPump *pump)
{
    return drt_connection_backlog_bytes(pump->connection) > CONGESTED_BYTES;
}

static bool must_drop(const DrtPump *pump, int64_t now_ns)
{
    return pump->congested_ns && now_ns - pump->congested_ns > PATIENCE_NS;
}

static void pace(DrtPump *pump, DrtFrameMessage *frame)
{
    DrtStream *stream = pump->stream;
    if (frame->mode != DRT_MODE_AUTO) {
        pump->pacer = (DrtPacer){0};
        drt_detail_request(&stream->detail, 1);
    } else if (drt_pacer_add_frame(&pump->pacer, frame, stream->settings[DRT_SETTING_BUDGET])) {
        drt_detail_request(&stream->detail, 1);
    }
}

static void send_frames(DrtPump *pump, int64_t now_ns)
{
    DrtFrame frame;
    while (drt_frames_take(&pump->frames, now_ns, &frame)) {
        if (frame.message.number >= pump->first_frame) {
            pace(pump, &frame.message);
            pump->overhead.frames += frame.submitted > 0;
            DrtFrameMessage message = frame.message;
            message.number -= pump->first_frame;
            DRT_PUMP_SEND(pump, DRT_MESSAGE_FRAME, DRT_BODY(message));
        }
        if (pump->stream->has_reader && !(frame.message.flags & DRT_FRAME_UNFINISHED))
            drt_reader_publish(&pump->reader, &frame);
        drt_snapshot_finish(&frame.snapshot);
    }
}

static void send_overhead(DrtPump *pump, int64_t now_ns)
{
    DrtStream *stream = pump->stream;
    pthread_mutex_lock(&stream->lock);
    int64_t submit_ns = stream->own_submit_ns;
    stream->own_submit_ns = 0;
    pthread_mutex_unlock(&stream->lock);
    drt_overhead_send(&pump->overhead, pump->connection, pump->id, now_ns, get_worker_ns(pump),
                      submit_ns);
}

static void send_notes(DrtPump *pump)
{
    char *_Atomic *notes = pump->stream->notes;
    size_t count = 0;
    while (count < DRT_COUNT(pump->stream->notes) && notes[count])
        count++;
    uint32_t unsent = pump->stream->due_notes & ~pump->sent_notes;
    pump->sent_notes |= unsent;
    for (; unsent; unsent &= unsent - 1)
        DRT_PUMP_SEND(pump, DRT_MESSAGE_NOTE, .texts = {notes[__builtin_ctz(unsent)]});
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

    drt_deliver(pump, submission, is_dropped);
    pump->pending_records -= drt_submission_count_records(submission);
    queue->oldest = submission->next;
    backend->release(submission);
    return true;
}

bool drt_pump_has_pending(const DrtPump *pump)
{
    const DrtQueue *queue = pump->queues;
    while (queue && !queue->oldest && !queue->lanes.oldest)
        queue = queue->next;
    return queue;
}

static void sort_into_lanes(DrtPump *pump, bool takes_all)
{
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next) {
        if (queue->lanes.oldest)
            drt_lanes_sort(pump, queue, takes_all);
    }
}

static void send_canvas(DrtPump *pump)
{
    const DrtStream *stream = pump->stream;
    DrtCanvas canvas = {0};
    if (stream->has_recorder && stream->settings[DRT_SETTING_OVERLAY])
        canvas = stream->canvas;
    if (canvas.width != pump->canvas.width || canvas.height != pump->canvas.height)
        DRT_PUMP_SEND(pump, DRT_MESSAGE_CANVAS, DRT_BODY(canvas));
    pump->canvas = canvas;
}

bool drt_pump_run(DrtPump *pump)
{
    if (pump->has_ended)
        return false;
    int64_t now_ns = drt_now_ns();
    /* First, so that its rows go out even if this round is the last. */
    if (pump->stream->has_recorder && pump->stream->backend->sample)
        pump->stream->backend->sample(pump->stream, now_ns);
    bool is_busy = drt_intake_run(pump, must_drop(pump, now_ns));
    if (is_busy && pump->stream->has_recorder)
        drt_thread_times_sample(&pump->thread_times, &pump->spans, now_ns);
    const DrtPlan *plan = pump->stream->counting->plan;
    if (plan && plan != pump->sent_plan)
        drt_plan_send(plan, pump->connection, pump->id);
    pump->sent_plan = plan;

    sort_into_lanes(pump, false);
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
    send_canvas(pump);
    if (drt_overhead_is_due(&pump->overhead, now_ns))
        send_overhead(pump, now_ns);

    drt_ledger_end_round(&pump->ledger);
    if (!is_congested(pump))
        pump->congested_ns = 0;
    if (drt_connection_backlog_bytes(pump->connection) >
        ABANDONED_BYTES + pump->connection->replayed_bytes)
        drt_connection_close(pump->connection);
    return is_busy || drt_pump_has_pending(pump);
}

void drt_pump_end(DrtPump *pump)
{
    if (pump->has_ended)
        return;
    pump->has_ended = true;
    if (pump->stream->backend->end)
        pump->stream->backend->end(pump->stream);
    sort_into_lanes(pump, true);
    for (DrtQueue *queue = pump->queues; queue; queue = queue->next) {
        for (; queue->oldest; queue->oldest = queue->oldest->next) {
            if (!pump->stream->backend->poll(queue->oldest))
                drt_stream_note(pump->stream, "Some work had not finished when the device was "
                                              "destroyed or the program ended. It has no times.");
            drt_deliver(pump, queue->oldest, is_congested(pump));
        }
    }
    drt_links_send(&pump->links, pump->connection, pump->id, true);

    int64_t now_ns = drt_now_ns();
    if (drt_frames_get_current(&pump->frames)->submitted)
        drt_intake_end_frame(pump, &(DrtBoundaryItem){now_ns, drt_stream_get_mode(pump->stream),
                                                      DRT_FRAME_UNFINISHED});
    send_frames(pump, now_ns);
    send_overhead(pump, now_ns);
    send_notes(pump);
    drt_thread_times_flush(&pump->thread_times, &pump->spans);
    DRT_PUMP_SEND(pump, DRT_MESSAGE_STREAM_END);
}
