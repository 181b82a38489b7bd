#include "engine/analysis/statistics.h"

#include <math.h>

int64_t drt_select_rank(int64_t *values, uint32_t count, uint32_t rank)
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

static int64_t get_mean(const int64_t *values_ns, uint32_t count)
{
    double sum_ns = 0;
    for (uint32_t i = 0; i < count; i++)
        sum_ns += (double)values_ns[i];
    return count ? llround(sum_ns / count) : DRT_UNMEASURED;
}

static uint32_t get_rank(uint32_t count, uint32_t percent)
{
    return ((uint64_t)count * percent + 99) / 100 - 1;
}

DrtDistribution drt_distribution_of(int64_t *values_ns, uint32_t count)
{
    const int64_t none = DRT_UNMEASURED;
    DrtDistribution result = {count, none, none, none, none, none, none, none, none};
    if (!count)
        return result;
    result.min_ns = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        result.min_ns = MIN(result.min_ns, values_ns[i]);
        result.max_ns = MAX(result.max_ns, values_ns[i]);
    }
    result.mean_ns = get_mean(values_ns, count);

    /* Each selection works on the side of the one before that holds its rank. */
    int64_t upper_ns = drt_select_rank(values_ns, count, count / 2);
    int64_t lower_ns = count % 2 ? upper_ns : values_ns[0];
    for (uint32_t i = 1; count % 2 == 0 && i < count / 2; i++)
        lower_ns = MAX(lower_ns, values_ns[i]);
    result.median_ns = lower_ns + (upper_ns - lower_ns) / 2;

    uint32_t p95 = get_rank(count, 95);
    uint32_t p99 = get_rank(count, 99);
    uint32_t percent = count / 100;
    uint32_t permille = count / 1000;
    result.p95_ns = drt_select_rank(values_ns + count / 2, count - count / 2, p95 - count / 2);
    result.p99_ns = drt_select_rank(values_ns + p95, count - p95, p99 - p95);
    result.worst_percent_ns = get_mean(values_ns + count - percent, percent);
    if (permille)
        drt_select_rank(values_ns + count - percent, percent, percent - permille);
    result.worst_permille_ns = get_mean(values_ns + count - permille, permille);
    return result;
}

double drt_rate_of(int64_t mean_ns)
{
    return mean_ns > 0 ? 1e9 / (double)mean_ns : NAN;
}

static uint32_t get_end(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    return MIN((uint64_t)first + count, drt_frame_list_get_length(frames));
}

DrtFrameFilter drt_frame_filter(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    for (uint32_t i = first, end = get_end(frames, first, count); i < end; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        if (drt_filter_get_time_ns(DRT_PLAIN_FRAMES, &frame) != DRT_UNMEASURED)
            return DRT_PLAIN_FRAMES;
    }
    return 0;
}

DrtFrameStatistics drt_frame_statistics(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    uint32_t end = get_end(frames, first, count);
    first = MIN(first, end);
    DrtFrameStatistics result = {.filter = drt_frame_filter(frames, first, count)};
    g_autofree int64_t *times_ns = g_new(int64_t, end - first + 1);
    g_autofree int64_t *busy_ns = g_new(int64_t, end - first + 1);
    uint32_t timed = 0;
    uint32_t busy = 0;
    int64_t longest_slowed_ns = -1;
    for (uint32_t i = first; i < end; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        if (!drt_frame_is_counted(&frame))
            continue;
        result.frames++;
        result.detail_frames += (frame.flags & DRT_FRAME_DETAIL) != 0;
        result.modes |= 1u << frame.mode;
        times_ns[timed] = drt_filter_get_time_ns(result.filter, &frame);
        const bool is_left_out = times_ns[timed] != drt_frame_get_time_ns(&frame);
        if (is_left_out && frame.flags & DRT_FRAME_TRACED) {
            result.traced_frames++;
        } else if (is_left_out) {
            result.slowed_frames++;
            if (drt_frame_get_time_ns(&frame) > longest_slowed_ns) {
                longest_slowed_ns = drt_frame_get_time_ns(&frame);
                result.longest_slowed = i;
            }
        }
        timed += times_ns[timed] != DRT_UNMEASURED;
        busy_ns[busy] = drt_filter_get_gpu_ns(result.filter, &frame);
        busy += busy_ns[busy] != DRT_UNMEASURED;
    }
    result.frame_time = drt_distribution_of(times_ns, timed);
    result.gpu_busy = drt_distribution_of(busy_ns, busy);
    return result;
}

DrtDistribution drt_frames_distribute(const DrtFrameList *frames, DrtFrameFilter filter,
                                      bool of_gpu, int64_t start_ns, int64_t end_ns)
{
    g_autoptr(GArray) times_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (uint32_t i = drt_frame_list_find(frames, start_ns); i < drt_frame_list_get_length(frames);
         i++) {
        const DrtFrameTime frame = drt_frame_list_get(frames, i);
        if (frame.start_ns > end_ns)
            break;
        const int64_t time_ns =
            (of_gpu ? drt_filter_get_gpu_ns : drt_filter_get_time_ns)(filter, &frame);
        if (time_ns != DRT_UNMEASURED && frame.end_ns > start_ns)
            g_array_append_val(times_ns, time_ns);
    }
    return drt_distribution_of((int64_t *)times_ns->data, times_ns->len);
}

char *drt_frame_statistics_dup_modes(const DrtFrameStatistics *self)
{
    GString *text = g_string_new(NULL);
    for (DrtMode mode = 0; mode < DRT_MODE_COUNT; mode++) {
        if (self->modes >> mode & 1)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", drt_mode_name(mode));
    }
    return g_string_free(text, FALSE);
}
