#include "engine/agent/lanes.h"

#include "engine/agent/pump.h"

#include <stdio.h>

void drt_lanes_add(DrtLanes *lanes, DrtSubmission *submission)
{
    *(lanes->oldest ? &lanes->newest->next : &lanes->oldest) = submission;
    lanes->newest = submission;
}

/* Returns whether it took one from behind another that is unfinished. */
static bool take_finished(DrtPump *pump, DrtLanes *lanes, bool takes_all)
{
    bool has_overtaken = false;
    DrtSubmission *kept = NULL;
    uint32_t kept_count = 0;
    for (DrtSubmission **link = &lanes->oldest; *link && kept_count <= lanes->reach;) {
        DrtSubmission *submission = *link;
        bool is_taken = pump->stream->backend->poll(submission) || takes_all;
        /* One without times keeps its place. */
        DrtSorted *last = pump->sorted.count ? &pump->sorted.at[pump->sorted.count - 1] : NULL;
        DrtSorted sorted = {submission->ticks ? submission->ticks[DRT_TICK_START]
                            : last            ? last->start_ticks
                                              : 0,
                            pump->sorted.count, submission};
        if (is_taken && drt_array_push(&pump->sorted, sorted)) {
            *link = submission->next;
            submission->next = NULL;
            lanes->newest = *link ? lanes->newest : kept;
            has_overtaken |= kept != NULL;
        } else {
            kept = submission;
            kept_count++;
            link = &submission->next;
        }
    }
    return has_overtaken;
}

static int compare_starts(const void *first, const void *second)
{
    const DrtSorted *a = first;
    const DrtSorted *b = second;
    if (a->start_ticks != b->start_ticks)
        return a->start_ticks < b->start_ticks ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static DrtQueue *add_lane(DrtPump *pump, const DrtQueue *queue, uint32_t index)
{
    DrtQueue *lane = calloc(1, sizeof *lane);
    if (!lane || !drt_array_push(&pump->lanes, lane)) {
        free(lane);
        return NULL;
    }
    lane->number = queue->number;
    lane->last_end_ns = DRT_UNMEASURED;
    drt_clock_init(&lane->clock, queue->clock.period_ns, 64);
    snprintf(lane->default_name, sizeof lane->default_name, "Queue %u, lane %u", queue->number,
             index + 1);
    return lane;
}

static DrtQueue *find_lane(DrtPump *pump, DrtQueue *queue, DrtSubmission *submission)
{
    DrtQueue *lane = queue;
    for (uint32_t index = 1;
         lane && submission->ticks && submission->ticks[DRT_TICK_START] < lane->lanes.end_ticks;
         index++) {
        if (!lane->lanes.next && index < DRT_MAX_LANES)
            lane->lanes.next = add_lane(pump, queue, index);
        lane = lane->lanes.next;
    }
    if (lane)
        return lane;
    drt_stream_note_incident(pump->stream,
                             "More than %u commands of one queue ran at once. The further ones "
                             "have no times.",
                             DRT_MAX_LANES);
    submission->ticks = NULL;
    return queue;
}

/* A track's frames never go down, so work that ran after a later frame's belongs to that frame. */
static void move_to_frame(DrtPump *pump, DrtSubmission *submission, uint32_t number)
{
    DrtFrame *from = drt_frames_find(&pump->frames, submission->frame);
    DrtFrame *to = drt_frames_find(&pump->frames, number);
    if (from) {
        from->submitted--;
        from->pending--;
    }
    if (to) {
        to->submitted++;
        to->pending++;
    }
    submission->frame = number;
}

static void give_lane(DrtPump *pump, DrtQueue *queue, DrtSubmission *submission)
{
    /* This recorder will not hear of it, and needs no lane for it. */
    if (submission->frame < pump->first_frame)
        submission->ticks = NULL;
    DrtQueue *lane = find_lane(pump, queue, submission);
    if (submission->frame >= pump->first_frame && submission->frame < lane->lanes.frame)
        move_to_frame(pump, submission, lane->lanes.frame);
    lane->lanes.frame = DRT_MAX(lane->lanes.frame, submission->frame);
    if (submission->ticks)
        lane->lanes.end_ticks = submission->ticks[DRT_TICK_END];
    submission->queue = lane;
    if (lane != queue && !lane->track)
        drt_pump_define_queue(pump, lane, lane->default_name);
    *(lane->oldest ? &lane->newest->next : &lane->oldest) = submission;
    lane->newest = submission;
}

void drt_lanes_sort(DrtPump *pump, DrtQueue *queue, bool takes_all)
{
    /* What seemed overtaken may have finished first, just after it was looked at. */
    if (take_finished(pump, &queue->lanes, takes_all))
        take_finished(pump, &queue->lanes, takes_all);
    DrtSorted *sorted = pump->sorted.at;
    size_t count = pump->sorted.count;
    if (!count)
        return;
    size_t ordered = 1;
    while (ordered < count && sorted[ordered - 1].start_ticks <= sorted[ordered].start_ticks)
        ordered++;
    if (ordered < count)
        qsort(sorted, count, sizeof *sorted, compare_starts);
    for (size_t i = 0; i < count; i++)
        give_lane(pump, queue, sorted[i].submission);
    drt_array_clear(&pump->sorted);
}
