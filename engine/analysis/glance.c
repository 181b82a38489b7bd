#include "engine/analysis/glance.h"

#include "engine/analysis/bounds.h"

#include <math.h>

#define SPAN_NS INT64_C(1000000000)
/* More than a detail frame disturbs. */
#define MIN_FRAMES 8

/* The first of the latest frames that cover this long, and are at least this many. */
static uint32_t find_first(const DrtFrameList *frames, uint32_t last, int64_t span_ns,
                           uint32_t count)
{
    const int64_t end_ns = drt_frame_list_get(frames, last).end_ns;
    return MIN(drt_frame_list_find(frames, end_ns - span_ns), last + 1 - MIN(count, last + 1));
}

static void read_counters(DrtGlance *self, DrtSession *session, const DrtStream *stream,
                          int64_t start_ns, int64_t end_ns)
{
    if (!self->all_counters || !drt_counters_is_current(self->all_counters, session)) {
        g_clear_pointer(&self->all_counters, drt_counters_unref);
        self->all_counters = drt_counters_load(session, stream->id, NULL, NULL);
    }
    const DrtCounters *all = self->all_counters;
    for (uint32_t i = 0; all && i < all->recorded_count; i++) {
        const uint32_t index = all->recorded[i];
        DrtCounterSummary summary;
        if (self->counter_count < DRT_GLANCE_COUNTERS && drt_counters_is_chosen(all, index) &&
            drt_counters_read_summary(all, session, index, start_ns, end_ns, &summary, NULL) &&
            !isnan(summary.mean))
            self->counters[self->counter_count++] =
                (DrtGlanceCounter){drt_catalogue_get(all->catalogue, index), summary.mean};
    }
}

bool drt_glance_update(DrtGlance *self, DrtSession *session, const DrtStream *stream,
                       GError **error)
{
    const DrtFrameList *frames = stream->frames;
    const uint32_t last = drt_frame_list_get_latest(frames);
    const uint32_t first = last == DRT_NO_FRAME ? 0 : find_first(frames, last, SPAN_NS, MIN_FRAMES);
    const uint32_t count = last + 1 - first;
    g_clear_pointer(&self->pool, g_string_chunk_free);
    *self = (DrtGlance){
        .statistics = drt_frame_statistics(frames, first, count),
        .cpu_ns = DRT_UNMEASURED,
        .all_counters = self->all_counters,
        .pool = g_string_chunk_new(1024),
    };
    if (!self->statistics.frame_time.samples)
        return true;

    g_autoptr(DrtNames) names = drt_names_new(session, stream->id);
    drt_session_begin(session);
    DrtBounds bounds;
    drt_bounds_read(&bounds, session, stream, first, count, &self->statistics);
    self->cpu_ns = bounds.own_ns;
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, stream->id, first, count);
    self->pass_count = drt_rank_costs(session, stream->id, names, costs, DRT_COSTS_OF_PASSES,
                                      self->pool, self->passes);
    read_counters(self, session, stream, drt_frame_list_get(frames, first).start_ns,
                  drt_frame_list_get(frames, last).end_ns);
    return drt_session_end(session, error);
}

void drt_glance_finish(DrtGlance *self)
{
    g_clear_pointer(&self->all_counters, drt_counters_unref);
    g_clear_pointer(&self->pool, g_string_chunk_free);
}

uint32_t drt_glance_fill_slices(const DrtFrameList *frames, DrtGlanceSlice *slices,
                                uint32_t capacity)
{
    const uint32_t last = drt_frame_list_get_latest(frames);
    if (last == DRT_NO_FRAME)
        return 0;
    /* Twice as far back as slices without a gap would reach. */
    const uint32_t first =
        find_first(frames, last, 2 * DRT_GLANCE_SLICE_NS * capacity, 2 * capacity);
    const DrtFrameFilter filter = drt_frame_filter(frames, first, last + 1 - first);

    /* Slices keep their place in time, so that bars move along and do not change. */
    DrtGlanceSlice *slice = slices + capacity;
    int64_t place = INT64_MIN;
    for (uint32_t number = last + 1; number-- > first;) {
        const DrtFrameTime frame = drt_frame_list_get(frames, number);
        const int64_t frame_ns = drt_filter_get_time_ns(filter, &frame);
        if (frame_ns == DRT_UNMEASURED)
            continue;
        if (frame.end_ns / DRT_GLANCE_SLICE_NS != place) {
            if (slice == slices)
                break;
            place = frame.end_ns / DRT_GLANCE_SLICE_NS;
            *--slice = (DrtGlanceSlice){DRT_UNMEASURED, DRT_UNMEASURED};
        }
        slice->frame_ns = MAX(slice->frame_ns, frame_ns);
        slice->gpu_ns = MAX(slice->gpu_ns, drt_filter_get_gpu_ns(filter, &frame));
    }
    const uint32_t count = slices + capacity - slice;
    memmove(slices, slice, count * sizeof *slices);
    return count;
}
