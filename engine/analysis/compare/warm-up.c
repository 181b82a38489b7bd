#include "engine/analysis/compare/warm-up.h"

#include "engine/analysis/statistics.h"

#include <math.h>

#define SECOND_NS INT64_C(1000000000)

/* Each is a part of the frames, or a time, whichever is shorter. */
#define LEAST_DIVISOR 20
#define LEAST_NS SECOND_NS
#define MOST_DIVISOR 3
#define MOST_NS (10 * SECOND_NS)

#define BATCHES 60
/* A longer cut has to do this much better, or any drift would be taken for warm-up. */
#define WORTHWHILE 1.5

static uint32_t count_frames(const DrtFrameList *frames, uint32_t first, uint32_t most,
                             int64_t duration_ns)
{
    int64_t end_ns = drt_frame_list_get(frames, first).start_ns + duration_ns;
    return MIN(MAX(drt_frame_list_find(frames, end_ns), first) - first + 1, most);
}

/* The cut that leaves the mean of the rest best known. Medians keep a hitch from moving it. */
static uint32_t find_cut(const int64_t *medians_ns, uint32_t count)
{
    double errors[BATCHES] = {0};
    double best = INFINITY;
    double known = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = count; i-- > 0;) {
        if (medians_ns[i] != DRT_UNMEASURED) {
            double value = log((double)MAX(medians_ns[i], 1));
            known++;
            sum += value;
            squares += value * value;
        }
        /* The small term keeps rounding from choosing among equal times. */
        errors[i] = known > 1 ? (squares - sum * sum / known + 1e-6) / (known * known) : INFINITY;
        if (i <= count / MOST_DIVISOR)
            best = MIN(best, errors[i]);
    }
    uint32_t cut = 0;
    while (cut + 1 < count && errors[cut] > best * WORTHWHILE)
        cut++;
    return cut;
}

DrtWarmUp drt_find_warm_up(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    if (count < MOST_DIVISOR)
        return (DrtWarmUp){0};
    const uint32_t most = count_frames(frames, first, count / MOST_DIVISOR, MOST_NS);
    const uint32_t window = most * MOST_DIVISOR;
    const uint32_t batches = MIN(window, BATCHES);
    const DrtFrameFilter filter = drt_frame_filter(frames, first, window);
    g_autofree int64_t *values_ns = g_new(int64_t, window / batches + 1);
    uint32_t needed = count_frames(frames, first, count / LEAST_DIVISOR, LEAST_NS);

    for (int is_gpu = 0; is_gpu < 2; is_gpu++) {
        int64_t medians_ns[BATCHES];
        for (uint32_t batch = 0, done = 0; batch < batches; batch++) {
            uint32_t found = 0;
            for (; done < (uint64_t)window * (batch + 1) / batches; done++) {
                DrtFrameTime frame = drt_frame_list_get(frames, first + done);
                values_ns[found] =
                    (is_gpu ? drt_filter_get_gpu_ns : drt_filter_get_time_ns)(filter, &frame);
                found += values_ns[found] != DRT_UNMEASURED;
            }
            medians_ns[batch] = drt_distribution_of(values_ns, found).median_ns;
        }
        uint32_t cut = (uint64_t)window * find_cut(medians_ns, batches) / batches;
        needed = MAX(needed, cut);
    }
    return (DrtWarmUp){MIN(needed, most), most};
}
