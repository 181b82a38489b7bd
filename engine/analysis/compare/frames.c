/* A run's frame times and GPU times. */
#include "config.h"

#include "engine/analysis/compare/rows.h"
#include "engine/wire/each.h"

#include <math.h>

#define TAIL 0.01
#define MIN_TAIL_FRAMES 200

/* A histogram reaches this far beyond the 99th percentile, as a share of its width until there. */
#define HISTOGRAM_ROOM 0.25
#define MIN_HISTOGRAM_WIDTH 0.02 /* of the times in it */

static const struct {
    const char *id;
    const char *name;
    DrtAllowance allowance;
} figures[DRT_FIGURES] = {
    [DRT_FIGURE_FRAME_TIME] = {"frame_time", N_("Frame time"), {0.03}},
    [DRT_FIGURE_GPU_TIME] = {"gpu_time", N_("GPU time"), {0.03, 1000}},
    [DRT_FIGURE_FRAME_P99] = {"frame_p99", N_("Frame time, 99th percentile"), {0.2}},
};

static int64_t get_time_ns(const DrtRunReading *run, DrtFrameFigure figure, uint32_t offset)
{
    DrtFrameTime frame = drt_frame_list_get(run->stream->frames, run->about.first + offset);
    return figure == DRT_FIGURE_GPU_TIME ? drt_filter_get_gpu_ns(run->statistics.filter, &frame)
                                         : drt_filter_get_time_ns(run->statistics.filter, &frame);
}

static const DrtDistribution *get_distribution(const DrtRunReading *run, DrtFrameFigure figure)
{
    return figure == DRT_FIGURE_GPU_TIME ? &run->statistics.gpu_busy : &run->statistics.frame_time;
}

DrtChangeRow *drt_compare_find_figure(const DrtChangeRows *rows, DrtFrameFigure figure)
{
    return g_hash_table_lookup(rows->by_key[DRT_CHANGE_FRAME], figures[figure].id);
}

static void read_figure(DrtChangeRows *rows, const DrtRunReading *run, DrtFrameFigure figure)
{
    const DrtDistribution *times = get_distribution(run, figure);
    const bool is_tail = figure == DRT_FIGURE_FRAME_P99;
    if (times->samples < (is_tail ? MIN_TAIL_FRAMES : 1))
        return;
    const uint32_t count = MIN(run->about.count, DRT_MAX_RUN_PARTS);
    double totals[DRT_MAX_RUN_PARTS] = {0};
    double weights[DRT_MAX_RUN_PARTS] = {0};
    double sum = 0;
    for (uint32_t part = 0, done = 0; part < count; sum += totals[part++]) {
        for (uint32_t end = (uint64_t)run->about.count * (part + 1) / count; done < end; done++) {
            int64_t time_ns = get_time_ns(run, figure, done);
            if (time_ns != DRT_UNMEASURED) {
                totals[part] += (double)(is_tail ? time_ns > times->p99_ns : time_ns);
                weights[part]++;
            }
        }
    }
    /* A percentile is as unsure as the number of frames above it, times how thinly they lie there.
     * It may stand at either edge of a gap between usual frames and slow ones. */
    for (uint32_t part = 0; is_tail && part < count; part++) {
        double slope_ns = MAX((double)(times->worst_percent_ns - times->p99_ns),
                              (double)(times->p99_ns - times->p95_ns)) /
                          TAIL;
        totals[part] = (double)times->p99_ns * weights[part] +
                       slope_ns * (totals[part] - sum * weights[part] / times->samples);
    }

    DrtParts parts;
    drt_parts_init(&parts, weights, count);
    DrtChangeRow *row = drt_change_rows_get(rows, DRT_CHANGE_FRAME, figures[figure].id);
    row->change.id = figures[figure].id;
    row->change.name = figures[figure].name;
    row->change.course_points = is_tail ? 0 : DRT_MAX_RUN_PARTS;
    row->evidence.allowance = figures[figure].allowance;
    drt_change_row_add(row, run, &parts, totals);
}

void drt_compare_read_frames(DrtChangeRows *rows, DrtRunReading *run)
{
    run->statistics = drt_frame_statistics(run->stream->frames, run->about.first, run->about.count);
    for (DrtFrameFigure figure = 0; figure < DRT_FIGURES; figure++)
        read_figure(rows, run, figure);
}

DrtOverlaidTimes drt_compare_bin_frames(const DrtRunReading *runs, uint32_t count,
                                        DrtFrameFigure figure)
{
    DrtOverlaidTimes histogram = {NAN, NAN};
    uint32_t measured[DRT_SIDES] = {0};
    DRT_FOR_EACH (const DrtRunReading, run, runs, count) {
        const DrtDistribution *times = get_distribution(run, figure);
        if (!times->samples)
            continue;
        measured[run->side]++;
        /* Neither a hitch nor a stray short frame may squeeze all the rest into one bin. */
        double reach_ns = 4 * (double)(times->p95_ns - times->median_ns);
        histogram.low_ns =
            fmin(histogram.low_ns, MAX((double)times->min_ns, (double)times->median_ns - reach_ns));
        histogram.high_ns = fmax(histogram.high_ns,
                                 MIN((double)times->p99_ns, (double)times->median_ns + reach_ns));
    }
    if (isnan(histogram.low_ns))
        return histogram;
    double room_ns = MAX((histogram.high_ns - histogram.low_ns) * HISTOGRAM_ROOM,
                         MAX(histogram.high_ns * MIN_HISTOGRAM_WIDTH, 1));
    histogram.low_ns = MAX(histogram.low_ns - room_ns / 2, 0);
    histogram.high_ns += room_ns;

    const double scale = DRT_OVERLAID_BINS / (histogram.high_ns - histogram.low_ns);
    DRT_FOR_EACH (const DrtRunReading, run, runs, count) {
        const uint32_t samples = get_distribution(run, figure)->samples;
        uint32_t bins[DRT_OVERLAID_BINS] = {0};
        for (uint32_t i = 0; i < run->about.count; i++) {
            int64_t time_ns = get_time_ns(run, figure, i);
            double bin = ((double)time_ns - histogram.low_ns) * scale;
            bins[(int)CLAMP(bin, 0, DRT_OVERLAID_BINS - 1)] += time_ns != DRT_UNMEASURED;
        }
        for (uint32_t bin = 0; bin < DRT_OVERLAID_BINS && samples; bin++)
            histogram.shares[run->side][bin] +=
                (float)((double)bins[bin] / samples / measured[run->side]);
    }
    return histogram;
}
