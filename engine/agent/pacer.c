#include "engine/agent/pacer.h"

#include "engine/agent/array.h"
#include "engine/agent/clock.h"
#include "engine/wire/hitch.h"

/* Costs are measured through noise, and plain frames cost a little too. */
#define BUDGET_SHARE 0.5

/* However cheap detail frames are, most frames must be plain: only those can show a hitch. */
#define MIN_PLAIN_FRAMES 16
#define USUAL_PLAIN_FRAMES 55
#define MIN_GAP_NS (100 * DRT_MS)
#define USUAL_GAP_NS (900 * DRT_MS)

#define FRAMES_IN_FLIGHT 3 /* where the GPU's times do not tell */
#define MAX_BURST_FRAMES 64

static void remember(DrtRecent *recent, int64_t ns)
{
    recent->ns[recent->count++ % DRT_PACER_HISTORY] = ns;
}

/* The lower median, or 0. */
static int64_t get_usual(const DrtRecent *recent)
{
    uint32_t count = DRT_MIN(recent->count, DRT_PACER_HISTORY);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t below = 0;
        for (uint32_t j = 0; j < count; j++)
            below += recent->ns[j] < recent->ns[i] || (recent->ns[j] == recent->ns[i] && j < i);
        if (below == (count - 1) / 2)
            return recent->ns[i];
    }
    return 0;
}

static bool has_time(const DrtFrameMessage *frame)
{
    return !(frame->flags & (DRT_FRAME_FIRST | DRT_FRAME_UNFINISHED));
}

static bool is_held_up(DrtPacer *pacer, const DrtFrameMessage *frame)
{
    if (!pacer->burst.frames || pacer->burst.frames >= MAX_BURST_FRAMES)
        return false;
    if (frame->start_ns < pacer->burst.gpu_end_ns)
        return true;
    return pacer->burst.frames_due && pacer->burst.frames_due--;
}

static void add_to_burst(DrtPacer *pacer, const DrtFrameMessage *frame, bool is_cause)
{
    pacer->burst.frames++;
    if (has_time(frame)) {
        pacer->burst.timed_frames++;
        pacer->burst.duration_ns += frame->end_ns - frame->start_ns;
    }
    if (!is_cause)
        return;
    pacer->is_waiting = false;
    pacer->burst.gpu_end_ns = DRT_MAX(pacer->burst.gpu_end_ns, frame->gpu_end_ns);
    pacer->burst.longest_gpu_ns = DRT_MAX(pacer->burst.longest_gpu_ns, frame->gpu_busy_ns);
    /* A long delay takes a frame more to leave the queue of presents. */
    pacer->burst.frames_due =
        frame->gpu_end_ns == DRT_UNMEASURED
            ? FRAMES_IN_FLIGHT
            : frame->gpu_busy_ns - get_usual(&pacer->plain_gpu) > get_usual(&pacer->plain) / 4;
}

/* Once plain frames after it can be compared with it too. A program that waits for the display
 * loses no time, but the GPU's extra work is still a cost. */
static void charge_burst(DrtPacer *pacer, uint32_t budget_percent)
{
    int64_t delay_ns =
        pacer->burst.duration_ns - pacer->burst.timed_frames * get_usual(&pacer->plain);
    int64_t work_ns = pacer->burst.longest_gpu_ns - get_usual(&pacer->plain_gpu);
    remember(&pacer->costs, DRT_MAX(DRT_MAX(delay_ns, work_ns), 0));
    int64_t interval_ns = (int64_t)((double)get_usual(&pacer->costs) * 100 /
                                    (DRT_MAX(budget_percent, 1) * BUDGET_SHARE));
    /* One a second is enough, so half of that share does where it pays for as many. */
    interval_ns = DRT_MAX(interval_ns, DRT_MIN(2 * interval_ns, USUAL_GAP_NS));
    /* What seems a cost may be the program loading, so the wait only doubles each time. */
    pacer->interval_ns = DRT_MIN(interval_ns, DRT_MAX(2 * pacer->interval_ns, USUAL_GAP_NS));
    pacer->paid_ns = DRT_MAX(pacer->paid_ns, pacer->burst_end_ns) + pacer->interval_ns;
    pacer->burst = (typeof(pacer->burst)){0};
}

static bool is_due(const DrtPacer *pacer, const DrtFrameMessage *frame, bool is_hitch)
{
    int64_t gap_ns = frame->end_ns - pacer->burst_end_ns;
    /* A hitch may borrow one detail frame from the future. */
    if (is_hitch)
        return frame->end_ns >= pacer->paid_ns - pacer->interval_ns;
    return frame->end_ns >= pacer->paid_ns && gap_ns >= MIN_GAP_NS &&
           (pacer->plain_frames >= USUAL_PLAIN_FRAMES || gap_ns >= USUAL_GAP_NS);
}

bool drt_pacer_add_frame(DrtPacer *pacer, DrtFrameMessage *frame, uint32_t budget_percent)
{
    bool is_cause = frame->flags & (DRT_FRAME_DETAIL | DRT_FRAME_DISTURBED);
    if (is_cause || (!pacer->plain_frames && is_held_up(pacer, frame))) {
        frame->flags |= is_cause ? 0 : DRT_FRAME_DISTURBED;
        add_to_burst(pacer, frame, is_cause);
        pacer->plain_frames = 0;
        pacer->burst_end_ns = frame->end_ns;
        return false;
    }
    if (!has_time(frame))
        return false;

    int64_t duration_ns = frame->end_ns - frame->start_ns;
    bool is_hitch = pacer->plain.count >= DRT_PACER_HISTORY && duration_ns > DRT_HITCH_EXCESS_NS &&
                    drt_is_hitch(duration_ns, get_usual(&pacer->plain));
    remember(&pacer->plain, duration_ns);
    if (frame->gpu_busy_ns != DRT_UNMEASURED)
        remember(&pacer->plain_gpu, frame->gpu_busy_ns);
    if (++pacer->plain_frames >= DRT_PACER_HISTORY && pacer->burst.frames)
        charge_burst(pacer, budget_percent);

    if (pacer->is_waiting || !budget_percent || pacer->plain_frames < MIN_PLAIN_FRAMES)
        return false;
    pacer->is_waiting = is_due(pacer, frame, is_hitch);
    return pacer->is_waiting;
}
