#include "engine/analysis/heaps.h"

#include "engine/session/row-blocks.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_RESERVED_SAMPLES 200000

typedef struct {
    DrtHeaps public;
    uint32_t stream;
    GArray *samples[DRT_MAX_HEAPS]; /* by number */
} Heaps;

static void heaps_clear(void *data)
{
    Heaps *self = data;
    for (size_t i = 0; i < DRT_MAX_HEAPS; i++)
        g_clear_pointer(&self->samples[i], g_array_unref);
}

DrtHeaps *drt_heaps_ref(DrtHeaps *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_heaps_unref(DrtHeaps *self)
{
    g_atomic_rc_box_release_full(self, heaps_clear);
}

static int64_t to_size(int64_t size_bytes)
{
    return size_bytes < 0 ? DRT_UNMEASURED : size_bytes;
}

static void read_heaps(Heaps *self, DrtSession *session, uint32_t stream)
{
    /* Growing would copy, and pages that stay unused cost nothing. */
    g_auto(DrtQuery) last =
        DRT_SELECT(session, "SELECT max(id) FROM heap_samples WHERE stream = ?", stream);
    uint64_t room = drt_query_step(&last) ? drt_query_read_count(&last) : 0;
    room = MIN(room, MAX_RESERVED_SAMPLES);
    g_auto(DrtQuery) query = DRT_SELECT(
        session, "SELECT id, flags, size_bytes FROM heaps WHERE stream = ? ORDER BY id", stream);
    while (drt_query_step(&query)) {
        uint64_t number = drt_query_read_count(&query);
        if (number >= DRT_MAX_HEAPS || self->samples[number])
            continue;
        DrtHeap *heap = &self->public.at[self->public.count++];
        heap->number = number;
        heap->flags = drt_query_read_count(&query);
        heap->size_bytes = to_size(drt_query_read_optional(&query));
        heap->name = !(heap->flags & DRT_HEAP_ON_DEVICE) ? _("Host memory")
                     : heap->flags & DRT_HEAP_MAPPABLE   ? _("Mappable device memory")
                                                         : _("Device memory");
        self->samples[number] = g_array_sized_new(FALSE, FALSE, sizeof(DrtHeapSample), room);
    }
}

/* They come in the order of their ids, which is the table's only one. */
static void add_sample(const int64_t *values, void *data)
{
    Heaps *self = data;
    GArray *samples = (uint64_t)values[0] < DRT_MAX_HEAPS ? self->samples[values[0]] : NULL;
    if (!samples || values[1] == DRT_UNMEASURED)
        return;
    DrtHeapSample sample = {drt_clamp_time(values[1]), to_size(values[2]), to_size(values[3]),
                            to_size(values[4]), to_size(values[5])};
    if (samples->len)
        sample.time_ns =
            MAX(sample.time_ns, g_array_index(samples, DrtHeapSample, samples->len - 1).time_ns);
    g_array_append_val(samples, sample);
}

static void add_packed_sample(const int64_t *values, const char *text, void *data)
{
    add_sample(values, data);
}

static void read_samples(Heaps *self, DrtSession *session, uint32_t stream)
{
    if (drt_row_blocks_exist(session, stream, DRT_ROWS_OF_HEAP_SAMPLES))
        drt_row_blocks_visit(session, stream, DRT_ROWS_OF_HEAP_SAMPLES,
                             (DrtRowBounds){INT64_MIN, INT64_MAX, INT64_MIN, INT64_MAX}, false,
                             add_packed_sample, self);
    else
        drt_query_visit(DRT_SELECT(session,
                                   "SELECT visit(heap, time_ns, allocated_bytes, peak_bytes,"
                                   " usage_bytes, budget_bytes) FROM heap_samples WHERE stream = ?",
                                   stream),
                        add_sample, self);
}

DrtHeaps *drt_heaps_load(DrtSession *session, uint32_t stream, GError **error)
{
    GData **kept = drt_session_get_kept(session);
    Heaps *self = g_datalist_get_data(kept, "heaps");
    if (self && self->stream == stream)
        return drt_heaps_ref(&self->public);
    self = g_atomic_rc_box_new0(Heaps);
    self->stream = stream;
    g_autoptr(DrtHeaps) heaps = &self->public;
    drt_session_begin(session);
    read_heaps(self, session, stream);
    read_samples(self, session, stream);
    if (!drt_session_end(session, error))
        return NULL;
    DRT_FOR_EACH (DrtHeap, heap, heaps->at, heaps->count) {
        heap->samples = (const DrtHeapSample *)self->samples[heap->number]->data;
        heap->sample_count = self->samples[heap->number]->len;
    }
    if (drt_session_get_info(session)->state != DRT_SESSION_RECORDING)
        g_datalist_set_data_full(kept, "heaps", drt_heaps_ref(heaps),
                                 (GDestroyNotify)drt_heaps_unref);
    return g_steal_pointer(&heaps);
}

static uint32_t count_until(const DrtHeap *heap, int64_t time_ns)
{
    uint32_t low = 0;
    for (uint32_t high = heap->sample_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (heap->samples[middle].time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

DrtHeapSummary drt_heap_summarise(const DrtHeap *heap, int64_t start_ns, int64_t end_ns)
{
    const int64_t none = DRT_UNMEASURED;
    DrtHeapSummary summary = {
        false, {none, none, none, none, none}, none, none, none, NAN, none, none, none};
    uint32_t first = count_until(heap, start_ns);
    uint32_t end = count_until(heap, end_ns);
    /* The sample before the span still holds in it, but its peak is past. */
    for (uint32_t i = first ? first - 1 : 0; i < end; i++) {
        const DrtHeapSample *sample = &heap->samples[i];
        int64_t allocated_bytes =
            MAX(sample->allocated_bytes, i < first ? none : sample->peak_bytes);
        bool has_budget = sample->budget_bytes > 0 && sample->usage_bytes != none;
        int64_t used_bytes = has_budget ? sample->usage_bytes : allocated_bytes;
        int64_t limit_bytes = has_budget ? sample->budget_bytes : heap->size_bytes;
        summary.has_budget |= has_budget;
        summary.last = *sample;
        summary.peak_allocated_bytes = MAX(summary.peak_allocated_bytes, allocated_bytes);
        summary.peak_usage_bytes = MAX(summary.peak_usage_bytes, sample->usage_bytes);
        if (used_bytes == none || limit_bytes <= 0)
            continue;
        if (summary.least_limit_bytes == none || limit_bytes < summary.least_limit_bytes)
            summary.least_limit_bytes = limit_bytes;
        double fullness = (double)used_bytes / (double)limit_bytes;
        if (isnan(summary.fullness) || fullness > summary.fullness) {
            summary.fullness = fullness;
            summary.fullest_ns = MAX(sample->time_ns, start_ns);
            summary.fullest_used_bytes = used_bytes;
            summary.fullest_limit_bytes = limit_bytes;
        }
    }
    return summary;
}

char *drt_heap_dup_title(const DrtHeap *heap)
{
    return g_strdup_printf(_("Heap %u: %s"), heap->number, heap->name);
}

const char *drt_heap_explain_no_budget(void)
{
    return _("The driver gives no budget, so the program’s own allocations are set against the "
             "size of the heap, if it gives that. What the driver and other programs use is not "
             "counted.");
}
