#include "engine/agent/delivery.h"

#define CALIBRATION_PERIOD_NS (500 * DRT_MS)
#define MAX_EVENTS ((DRT_MAX_MESSAGE_BYTES - 4096) / sizeof(DrtEvent))

static void note_clock_error(DrtPump *pump, int64_t error_ns)
{
    pump->overhead.clock_error_ns = DRT_MAX(pump->overhead.clock_error_ns, error_ns);
}

static void calibrate(DrtPump *pump, const DrtClock *clock, int64_t now_ns)
{
    DrtCalibration old = pump->calibration;
    int64_t age_ns = now_ns - pump->calibrated_ns;
    if (age_ns < CALIBRATION_PERIOD_NS ||
        !pump->stream->backend->calibrate(pump->stream, &pump->calibration))
        return;
    pump->calibrated_ns = now_ns;
    /* After a pause, the old one was not in use for most of its drift. */
    if (age_ns < 2 * CALIBRATION_PERIOD_NS)
        note_clock_error(pump, drt_clock_get_drift_ns(clock, old, pump->calibration));
}

static bool place(DrtPump *pump, const DrtSubmission *submission, DrtGpuSpan *span)
{
    if (!submission->ticks)
        return false;
    int64_t now_ns = drt_now_ns();
    if (pump->stream->backend->calibrate)
        calibrate(pump, &submission->queue->clock, now_ns);
    else
        pump->calibration = submission->calibration;
    DrtPlacement placement = drt_clock_place(
        &submission->queue->clock, pump->calibration, submission->ticks[DRT_TICK_START],
        submission->ticks[DRT_TICK_END], submission->submitted_ns, now_ns, span);
    if (placement == DRT_PLACED_ROUGHLY)
        drt_stream_note_incident(
            pump->stream, "The driver gives no sound calibration of the GPU's clock. Durations are "
                          "exact, but GPU work may be drawn a few milliseconds off the CPU's.");
    else if (placement == DRT_NOT_PLACED)
        drt_stream_note_incident(pump->stream,
                                 "Some submits have no times: their timestamps were missing, "
                                 "impossible, or older than the GPU's counter can tell.");
    if (placement != DRT_NOT_PLACED)
        note_clock_error(pump, span->error_ns);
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

/* Not through the inbox, which is not read again after a stream's last submissions. */
static void send_annotation(DrtPump *pump, const DrtSubmission *submission)
{
    DrtRow row = {0};
    DrtBytes storage = {0};
    pump->stream->backend->annotate(pump->stream, submission, pump->tree.events.at,
                                    pump->tree.events.count, &row, &storage);
    if (row.present)
        DRT_PUMP_SEND(pump, DRT_MESSAGE_ROW, .row = &row);
    drt_array_finish(&storage);
}

/* Returns false if the submission has to be dropped. */
static bool build(DrtPump *pump, const DrtSubmission *submission, const DrtGpuSpan *span,
                  DrtEventsMessage *message)
{
    DrtQueue *queue = submission->queue;
    DrtTree *tree = &pump->tree;
    const DrtBackend *backend = pump->stream->backend;
    if (backend->build_tree)
        drt_tree_clear(tree);
    bool is_built = backend->build_tree
                        ? backend->build_tree(tree, submission, span)
                        : drt_tree_build(tree, submission, &queue->labels, &queue->clock, span);
    if (!is_built || tree->events.count > MAX_EVENTS)
        return false;
    if (backend->annotate)
        send_annotation(pump, submission);
    if (drt_tally_build(&pump->tally, tree, submission, backend->read_counters)) {
        DrtValuesMessage values = {pump->tally.columns.count, pump->tally.row_count};
        DRT_PUMP_SEND(pump, DRT_MESSAGE_VALUES, DRT_BODY(values), pump->tally.tail.at,
                      pump->tally.tail.count);
    } else if (pump->tally.is_too_large) {
        drt_stream_note_incident(pump->stream,
                                 "Some submits have no counter values: they had too many. "
                                 "Choose fewer counters, or a coarser mode.");
    }
    if (submission->level != DRT_MODE_FRAME || tree->events.count > 1)
        message->event_count = tree->events.count;
    return true;
}

void drt_deliver(DrtPump *pump, const DrtSubmission *submission, bool is_dropped)
{
    DrtQueue *queue = submission->queue;
    /* Nobody wants it, or the recorder that attached meanwhile has not heard of its frame. */
    bool is_unwanted = !drt_stream_is_timing(pump->stream) || submission->frame < pump->first_frame;
    DrtFrame *frame = drt_frames_find(&pump->frames, submission->frame);
    if (is_unwanted) {
        drt_labels_clear(&queue->labels);
        if (frame) {
            drt_frame_add_work(frame, NULL);
            frame->is_cut = true;
        }
        return;
    }

    pump->overhead.submits++;
    pump->overhead.timestamps += submission->timestamp_count;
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

    DrtEventsMessage message = {
        queue->track,    submission->frame - pump->first_frame,    0, 0, interval.start_ns,
        interval.end_ns, drt_submission_count_commands(submission)};
    if (is_dropped || !build(pump, submission, is_placed ? &span : NULL, &message))
        message.dropped_events = drt_submission_count_records(submission);
    DRT_PUMP_SEND(pump, DRT_MESSAGE_EVENTS, DRT_BODY(message), pump->tree.events.at,
                  message.event_count * sizeof(DrtEvent));

    if (frame) {
        drt_frame_add_work(frame, is_placed || submission->was_idle ? &interval : NULL);
        if (pump->stream->has_reader)
            drt_reader_add_submit(&pump->ledger, &frame->snapshot, &message, queue->number,
                                  &pump->tree, &pump->tally);
    }
}
