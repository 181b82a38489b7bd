#include "engine/record/flight.h"

/* Of the second by which the writer is late in letting go. */
#define SLACK_NS INT64_C(500000000)

static int64_t get_margin_ns(const DrtFlight *self)
{
    return MIN(self->keep_ns, DRT_FLIGHT_MARGIN_NS);
}

/* As in a report, frames that auto mode slowed count only where there are no others. */
static bool is_hitch(const DrtHitchWatch *watch, uint32_t index)
{
    if (drt_frame_get_time_ns(&watch->frames[index]) < DRT_HITCH_EXCESS_NS)
        return false;
    uint8_t left_out = 0;
    for (uint32_t i = 0; i < watch->count && !left_out; i++) {
        if (!(watch->frames[i].flags & (DRT_FRAME_SLOWED | DRT_FRAME_FIRST)))
            left_out = DRT_FRAME_SLOWED;
    }
    int64_t times_ns[DRT_HITCH_WATCH_FRAMES] = {0};
    for (uint32_t i = 0; i < watch->count; i++) {
        const DrtFrameTime *frame = &watch->frames[i];
        times_ns[i] = frame->flags & left_out ? DRT_UNMEASURED : drt_frame_get_time_ns(frame);
    }
    const DrtNeighbourhood around = drt_neighbourhood_of(times_ns, watch->count, index);
    return drt_is_hitch(times_ns[index], drt_hitch_get_usual_ns(&around));
}

static void hold_if_hitch(const DrtFlight *self, DrtHitchWatch *watch, uint32_t index)
{
    if (watch->is_held[index] || !is_hitch(watch, index))
        return;
    const DrtFrameTime *frame = &watch->frames[index];
    drt_writer_hold(self->writer, frame->start_ns - get_margin_ns(self),
                    frame->end_ns + get_margin_ns(self), frame->end_ns - frame->start_ns);
    watch->is_held[index] = true;
}

static void make_room(DrtHitchWatch *watch)
{
    const uint32_t past = watch->judged - DRT_HITCH_REACH;
    watch->count -= past;
    watch->judged -= past;
    watch->guessed -= past;
    memmove(watch->frames, watch->frames + past, watch->count * sizeof *watch->frames);
    memmove(watch->is_held, watch->is_held + past, watch->count * sizeof *watch->is_held);
}

void drt_flight_add_frame(const DrtFlight *self, DrtHitchWatch *watch, const DrtFrameMessage *frame)
{
    if (watch->count == DRT_HITCH_WATCH_FRAMES)
        make_room(watch);
    watch->is_held[watch->count] = false;
    watch->frames[watch->count++] =
        (DrtFrameTime){frame->start_ns, frame->end_ns, .flags = frame->flags};
    if (watch->judged + DRT_HITCH_REACH < watch->count)
        hold_if_hitch(self, watch, watch->judged++);

    /* In a slow program or after a long hitch, the later neighbours come too late to wait for. */
    const int64_t oldest_kept_ns = frame->end_ns - self->keep_ns - SLACK_NS;
    for (watch->guessed = MAX(watch->guessed, watch->judged);
         watch->guessed < watch->count &&
         watch->frames[watch->guessed].start_ns - get_margin_ns(self) < oldest_kept_ns;
         watch->guessed++)
        hold_if_hitch(self, watch, watch->guessed);
}

void drt_flight_end_stream(const DrtFlight *self, DrtHitchWatch *watch)
{
    while (watch->judged < watch->count)
        hold_if_hitch(self, watch, watch->judged++);
}

void drt_flight_add_mark(const DrtFlight *self, int64_t time_ns)
{
    drt_writer_hold(self->writer, time_ns - get_margin_ns(self), time_ns + get_margin_ns(self),
                    DRT_MARK_WEIGHT);
}
