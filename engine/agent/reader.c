#include "engine/agent/reader.h"

#include <math.h>

void drt_reader_finish(DrtReader *reader)
{
    drt_snapshot_finish(&reader->last_frame);
}

/* The frame's own row is the sum of its submits'. */
static void add_values(DrtSnapshot *snapshot, const DrtEventsMessage *submit, const DrtTally *tally,
                       size_t first_node)
{
    const DrtPlan *plan = snapshot->plan;
    size_t count = plan ? plan->planned.count : 0;
    size_t rows = 1 + snapshot->nodes.count;
    bool is_first = !snapshot->values.count;
    if (!count || snapshot->is_cut)
        return;
    if (rows * count > snapshot->values.count &&
        !drt_array_add(&snapshot->values, rows * count - snapshot->values.count)) {
        snapshot->plan = NULL;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t number = plan->planned.at[i].number;
        const double *column = submit->dropped_events ? NULL : drt_tally_find_column(tally, number);
        double *values = snapshot->values.at + i;
        for (size_t row = 0; row < submit->event_count; row++)
            values[(1 + first_node + row) * count] = column ? column[row] : NAN;
        if (is_first)
            *values = column ? *column : NAN;
        else if (drt_catalogue_get(plan->catalogue, number - 1)->traits.aggregation ==
                 DRT_AGGREGATE_SUM)
            *values += column ? *column : NAN;
        else
            *values = NAN;
    }
}

void drt_reader_add_submit(DrtLedger *ledger, DrtSnapshot *snapshot, const DrtEventsMessage *submit,
                           uint32_t queue, const DrtTree *tree, const DrtTally *tally)
{
    size_t first_node = snapshot->nodes.count;
    snapshot->frame.draws += submit->counts.of[0];
    snapshot->frame.dispatches += submit->counts.of[DRT_KIND_DISPATCH - DRT_KIND_DRAW];
    for (size_t i = 0; i < submit->event_count; i++) {
        const DrtEvent *event = &tree->events.at[i];
        const char *pipeline = drt_ledger_get_pipeline_name(ledger, event->pipeline);
        const char *name = tree->command_names[event->command];
        if (event->name)
            name = drt_strings_get_text(tree->strings, event->name);
        else if (event->kind == DRT_KIND_PIPELINE && pipeline)
            name = pipeline;
        drt_snapshot_add(snapshot, event, queue, name, pipeline);
    }
    add_values(snapshot, submit, tally, first_node);
}

void drt_reader_publish(DrtReader *reader, DrtFrame *frame)
{
    /* Its counts and its tree are only part of it. */
    if (frame->pending || frame->is_cut)
        return;
    const DrtFrameMessage *message = &frame->message;
    DrtSnapshot snapshot = frame->snapshot;
    snapshot.frame.number = message->number;
    snapshot.frame.is_detail = (message->flags & DRT_FRAME_DETAIL) != 0;
    snapshot.frame.is_slowed = (message->flags & (DRT_FRAME_DETAIL | DRT_FRAME_DISTURBED)) != 0;
    snapshot.frame.gpu_ns = message->gpu_busy_ns;
    snapshot.frame.frame_ns =
        message->flags & DRT_FRAME_FIRST ? DRT_UNMEASURED : message->end_ns - message->start_ns;

    pthread_mutex_lock(&reader->lock);
    frame->snapshot = reader->last_frame;
    reader->last_frame = snapshot;
    reader->has_last_frame = true;
    pthread_mutex_unlock(&reader->lock);
}

DrawtimeFrame *drt_reader_copy_frame(DrtReader *reader)
{
    pthread_mutex_lock(&reader->lock);
    DrawtimeFrame *frame = reader->has_last_frame ? drt_snapshot_copy(&reader->last_frame) : NULL;
    pthread_mutex_unlock(&reader->lock);
    return frame;
}
