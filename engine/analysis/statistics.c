#include "engine/analysis/statistics.h"

#include <math.h>

/* Puts the value of that rank in its place, with none larger before it and none smaller after. */
static int64_t select_rank(int64_t *values, uint32_t count, uint32_t rank)
{
    uint64_t random = count;
    for (int64_t low = 0, high = count - 1; low < high;) {
        random = random * UINT64_C(6364136223846793005) + 1;
        int64_t pivot = values[low + (int64_t)((random >> 32) % (high - low + 1))];
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                int64_t swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
    return values[rank];
}

DrtDistribution drt_distribution_of(int64_t *values_ns, uint32_t count)
{
    DrtDistribution result = {
        count, DRT_UNMEASURED, DRT_UNMEASURED, DRT_UNMEASURED, DRT_UNMEASURED, DRT_UNMEASURED,
    };
    if (!count)
        return result;
    double sum_ns = 0;
    result.min_ns = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        sum_ns += (double)values_ns[i];
        result.min_ns = MIN(result.min_ns, values_ns[i]);
        result.max_ns = MAX(result.max_ns, values_ns[i]);
    }
    result.mean_ns = llround(sum_ns / count);

    uint32_t p99_rank = ((uint64_t)count * 99 + 99) / 100 - 1;
    result.p99_ns = select_rank(values_ns, count, p99_rank);
    int64_t upper_ns = select_rank(values_ns, p99_rank + 1, count / 2);
    int64_t lower_ns = count % 2 ? upper_ns : values_ns[0];
    for (uint32_t i = 1; count % 2 == 0 && i < count / 2; i++)
        lower_ns = MAX(lower_ns, values_ns[i]);
    result.median_ns = lower_ns + (upper_ns - lower_ns) / 2;
    return result;
}

DrtFrameStatistics drt_frame_statistics(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    uint32_t length = drt_frame_list_get_length(frames);
    first = MIN(first, length);
    count = MIN(count, length - first);

    DrtFrameStatistics result = {0};
    g_autofree int64_t *times_ns = g_new(int64_t, count + 1);
    g_autofree int64_t *busy_ns = g_new(int64_t, count + 1);
    uint32_t timed = 0;
    uint32_t busy = 0;
    for (uint32_t i = 0; i < count; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, first + i);
        if (!drt_frame_is_counted(&frame))
            continue;
        result.frames++;
        result.modes |= 1u << frame.mode;
        int64_t time_ns = drt_frame_get_time_ns(&frame);
        if (time_ns == DRT_UNMEASURED)
            continue;
        times_ns[timed++] = time_ns;
        if (frame.gpu_busy_ns != DRT_UNMEASURED)
            busy_ns[busy++] = frame.gpu_busy_ns;
    }
    result.frame_time = drt_distribution_of(times_ns, timed);
    result.gpu_busy = drt_distribution_of(busy_ns, busy);
    return result;
}
