#include "engine/analysis/hitches.h"

#include "engine/analysis/causes.h"
#include "engine/session/hitch-rule.h"
#include "engine/session/outer-frames.h"

G_STATIC_ASSERT(DRT_HITCH_REACH <= DRT_OUTER_FRAMES);

static bool is_nearer(int64_t time_ns, int64_t wanted_ns, int64_t *distance_ns)
{
    if (time_ns == DRT_UNMEASURED || ABS(time_ns - wanted_ns) >= *distance_ns)
        return false;
    *distance_ns = ABS(time_ns - wanted_ns);
    return true;
}

static bool is_own(const DrtInquiry *inquiry, int64_t number)
{
    return number >= 0 && number < drt_frame_list_get_length(inquiry->stream->frames);
}

/* One that the session lacks is no frame, and an outer one has no events. */
static DrtFrameTime get_frame(const DrtInquiry *inquiry, int64_t number)
{
    if (is_own(inquiry, number))
        return drt_frame_list_get(inquiry->stream->frames, number);
    DrtFrame outer = {.time.flags = DRT_FRAME_UNFINISHED};
    drt_session_read_any_frame(inquiry->session, inquiry->stream, number, &outer);
    outer.time.flags |= DRT_FRAME_TRIMMED;
    return outer.time;
}

/* The neighbourhood counts its frames from `base`. */
static DrtSlowFrame compare_with_neighbours(const DrtInquiry *inquiry, int64_t base,
                                            const DrtNeighbourhood *around, int64_t usual_ns)
{
    int64_t busy_ns[2 * DRT_HITCH_REACH];
    uint32_t busy = 0;
    for (uint32_t i = around->first; i < around->end; i++) {
        if (!drt_is_neighbour(around, i))
            continue;
        busy_ns[busy] = get_frame(inquiry, base + i).gpu_busy_ns;
        busy += busy_ns[busy] != DRT_UNMEASURED;
    }
    DrtSlowFrame slow = {
        .frame = base + around->frame,
        .usual_frame = base + around->frame,
        .usual_gpu_frame = base + around->frame,
        .duration_ns = around->times_ns[around->frame],
        .usual_ns = usual_ns,
        .usual_busy_ns = drt_distribution_of(busy_ns, busy).median_ns,
    };
    int64_t nearest_ns = INT64_MAX;
    int64_t nearest_gpu_ns = INT64_MAX;
    for (uint32_t i = around->first; i < around->end; i++) {
        if (!drt_is_neighbour(around, i) || get_frame(inquiry, base + i).flags & DRT_FRAME_TRIMMED)
            continue;
        if (is_nearer(around->times_ns[i], slow.usual_ns, &nearest_ns))
            slow.usual_frame = base + i;
        if (is_nearer(get_frame(inquiry, base + i).gpu_busy_ns, slow.usual_busy_ns,
                      &nearest_gpu_ns))
            slow.usual_gpu_frame = base + i;
    }
    return slow;
}

static void keep_if_worst(DrtSlowFrame *worst, uint32_t count, const DrtSlowFrame *slow)
{
    uint32_t place = MIN(count, DRT_MAX_HITCHES);
    for (; place && worst[place - 1].duration_ns < slow->duration_ns; place--) {
        if (place < DRT_MAX_HITCHES)
            worst[place] = worst[place - 1];
    }
    if (place < DRT_MAX_HITCHES)
        worst[place] = *slow;
}

/* When the GPU was done with the work that the statistics leave out. */
static int64_t find_startup_end_ns(DrtSession *session, const DrtStream *stream)
{
    int64_t number;
    DrtFrame opening;
    return drt_session_find_opening(session, stream, &number, &opening) &&
                   opening.gpu_end_ns != DRT_UNMEASURED
               ? opening.gpu_end_ns
               : 0;
}

/* Strict if any of these frames is plain, as drt_frame_filter() has it. */
static DrtFrameFilter choose_filter(const DrtInquiry *inquiry, int64_t base, uint32_t length)
{
    const uint32_t first = MAX(base, 0);
    const DrtFrameFilter own =
        drt_frame_filter(inquiry->stream->frames, first, base + length - first);
    for (int64_t number = base; !own && number < base + length; number++) {
        const DrtFrameTime frame = get_frame(inquiry, number);
        if (drt_filter_get_time_ns(DRT_PLAIN_FRAMES, &frame) != DRT_UNMEASURED)
            return DRT_PLAIN_FRAMES;
    }
    return own;
}

void drt_hitches_find(DrtHitches *self, DrtInquiry *inquiry, uint32_t first, uint32_t count)
{
    const int64_t startup_end_ns = find_startup_end_ns(inquiry->session, inquiry->stream);
    /* Neighbours outside the range count too. */
    const int64_t base = (int64_t)first - DRT_HITCH_REACH;
    const uint32_t length = count + 2 * DRT_HITCH_REACH;
    inquiry->filter = choose_filter(inquiry, base, length);
    g_autofree int64_t *times_ns = g_new0(int64_t, length + 1);
    for (uint32_t i = 0; i < length; i++) {
        DrtFrameTime frame = get_frame(inquiry, base + i);
        times_ns[i] = drt_filter_get_time_ns(inquiry->filter, &frame);
    }

    *self = (DrtHitches){0};
    DrtSlowFrame worst[DRT_MAX_HITCHES] = {0};
    for (uint32_t i = DRT_HITCH_REACH; i < DRT_HITCH_REACH + count; i++) {
        const DrtNeighbourhood around = drt_neighbourhood_of(times_ns, length, i);
        const int64_t usual_ns = drt_hitch_get_usual_ns(&around);
        /* The CPU runs ahead, so a later frame often waits for the first one's work. */
        if (usual_ns == DRT_UNMEASURED ||
            !drt_is_hitch(MIN(times_ns[i], get_frame(inquiry, base + i).end_ns - startup_end_ns),
                          usual_ns))
            continue;
        self->lost_ns += MIN(times_ns[i] - usual_ns, INT64_MAX - self->lost_ns);
        if (self->found < DRT_MAX_HITCHES || times_ns[i] > worst[DRT_MAX_HITCHES - 1].duration_ns) {
            const DrtSlowFrame slow = compare_with_neighbours(inquiry, base, &around, usual_ns);
            keep_if_worst(worst, self->found, &slow);
        }
        self->found++;
    }
    self->count = MIN(self->found, DRT_MAX_HITCHES);
    for (uint32_t i = 0; i < self->count; i++) {
        self->worst[i] = drt_explain_slow_frame(inquiry, &worst[i]);
        if (self->worst[i].cause == DRT_CAUSE_UNKNOWN &&
            *drt_session_get_info(inquiry->session)->imported_from)
            self->worst[i].detail = "";
    }
}
