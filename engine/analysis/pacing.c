#include "engine/analysis/pacing.h"

#include <math.h>

/* Even frames must look even, so the scale spans at least this ratio on each side of the median. */
#define MIN_REACH 1.5
#define MIN_EDGE_NS 1000

static void set_edges(DrtHistogram *histogram, const DrtDistribution *times)
{
    double median_ns = (double)MAX(times->median_ns, 2 * MIN_EDGE_NS);
    double low_ns = MAX(MIN((double)times->min_ns, median_ns / MIN_REACH), MIN_EDGE_NS);
    double high_ns = MAX((double)times->max_ns, median_ns * MIN_REACH);
    for (int i = 0; i <= DRT_HISTOGRAM_BINS; i++)
        histogram->edges_ns[i] =
            llround(low_ns * pow(high_ns / low_ns, (double)i / DRT_HISTOGRAM_BINS));
    histogram->edges_ns[0] = MIN(histogram->edges_ns[0], times->min_ns);
    histogram->edges_ns[DRT_HISTOGRAM_BINS] =
        MAX(histogram->edges_ns[DRT_HISTOGRAM_BINS], times->max_ns + 1);
}

static uint32_t find_bin(const DrtHistogram *histogram, int64_t time_ns)
{
    uint32_t bin = 0;
    for (uint32_t left = DRT_HISTOGRAM_BINS; left > 1; left -= left / 2)
        bin += histogram->edges_ns[bin + left / 2] <= time_ns ? left / 2 : 0;
    return bin;
}

DrtPacing drt_pacing_of(const DrtFrameList *frames, uint32_t first, uint32_t count,
                        const DrtFrameStatistics *statistics)
{
    DrtPacing pacing = {DRT_UNMEASURED, NAN};
    const DrtDistribution *times = &statistics->frame_time;
    if (!times->samples)
        return pacing;
    set_edges(&pacing.histogram, times);

    int64_t longest_ns[DRT_HISTOGRAM_BINS] = {0};
    int64_t slack_ns = times->median_ns * DRT_STEADY_PERCENT / 100;
    int64_t previous_ns = DRT_UNMEASURED;
    double changes_ns = 0;
    uint32_t pairs = 0;
    uint32_t steady = 0;
    for (uint32_t number = first; number < first + count; number++) {
        DrtFrameTime frame = drt_frame_list_get(frames, number);
        int64_t time_ns = drt_filter_get_time_ns(statistics->filter, &frame);
        if (time_ns != DRT_UNMEASURED) {
            uint32_t bin = find_bin(&pacing.histogram, time_ns);
            pacing.histogram.counts[bin]++;
            if (time_ns >= longest_ns[bin]) {
                longest_ns[bin] = time_ns;
                pacing.histogram.longest[bin] = number;
            }
            steady += ABS(time_ns - times->median_ns) <= slack_ns;
            if (previous_ns != DRT_UNMEASURED) {
                changes_ns += (double)ABS(time_ns - previous_ns);
                pairs++;
            }
        }
        previous_ns = time_ns;
    }
    pacing.steady_share = (double)steady / times->samples;
    if (pairs)
        pacing.change_ns = llround(changes_ns / pairs);
    return pacing;
}
