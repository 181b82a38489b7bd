#include "engine/agent/intake.h"

static void take_submission(DrtPump *pump, DrtSubmission *submission)
{
    DrtQueue *queue = submission->queue;
    const char *name = drt_submission_get_text(submission, submission->queue_name);
    drt_pump_define_queue(pump, queue, name ? name : queue->default_name);

    if (queue->lanes.is_used) {
        drt_lanes_add(&queue->lanes, submission);
    } else {
        *(queue->oldest ? &queue->newest->next : &queue->oldest) = submission;
        queue->newest = submission;
    }
    DrtFrame *frame = drt_frames_get_current(&pump->frames);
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
    pump->pacer = (DrtPacer){0};
    pump->overhead.frames = pump->overhead.timestamps = 0;
    DrtDelimiterMessage message = {drt_pump_get_frame_number(pump), delimiter};
    DRT_PUMP_SEND(pump, DRT_MESSAGE_DELIMITER, DRT_BODY(message));
}

void drt_intake_end_frame(DrtPump *pump, const DrtBoundaryItem *boundary)
{
    drt_spans_send(&pump->spans, drt_pump_get_frame_number(pump));
    drt_thread_times_end_frame(&pump->thread_times,
                               boundary->time_ns -
                                   drt_frames_get_current(&pump->frames)->message.start_ns);
    drt_frames_end_current(&pump->frames, boundary->time_ns, boundary->mode, boundary->flags);
}

static void take_pipeline(DrtPump *pump, const DrtPipelineMessage *pipeline)
{
    DRT_PUMP_SEND(pump, DRT_MESSAGE_PIPELINE, DRT_BODY(*pipeline),
                  .texts = {(const char *)(pipeline + 1)});
    drt_ledger_keep_pipeline(&pump->ledger, pipeline);
}

static void take_row(DrtPump *pump, const DrtMessageHeader *header)
{
    size_t size_bytes = header->size_bytes - sizeof *header;
    if (size_bytes > drt_row_get_packed_bytes(&(DrtRow){0}))
        DRT_PUMP_SEND(pump, DRT_MESSAGE_ROW, header + 1, size_bytes);
    if (header->type == DRT_ITEM_KEPT_ROW)
        drt_ledger_keep_row(&pump->ledger, header + 1, size_bytes);
    else if (header->type == DRT_ITEM_LAST_ROW)
        drt_ledger_forget_row(&pump->ledger, header + 1, size_bytes);
}

bool drt_intake_run(DrtPump *pump, bool drops_spans)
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
            drt_intake_end_frame(pump, body);
            break;
        case DRT_ITEM_DELIMITER:
            take_delimiter(pump, *(const DrtDelimiter *)body);
            break;
        case DRT_ITEM_SPAN:
            if (((const DrtSpanItem *)body)->start_ns >= pump->start_ns)
                drt_spans_add(&pump->spans, body, drops_spans);
            break;
        case DRT_ITEM_SYNC:
            take_sync(pump, body);
            break;
        case DRT_ITEM_PIPELINE:
            take_pipeline(pump, body);
            break;
        case DRT_MESSAGE_ROW:
        case DRT_ITEM_KEPT_ROW:
        case DRT_ITEM_LAST_ROW:
            take_row(pump, header);
            break;
        case DRT_ITEM_PIPELINE_GONE:
            drt_ledger_forget_pipeline(&pump->ledger, *(const uint32_t *)body);
            break;
        }
    }
    drt_array_clear(&pump->items);
    drt_spans_send(&pump->spans, drt_pump_get_frame_number(pump));
    return size_bytes;
}
