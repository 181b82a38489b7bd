#include "engine/analysis/extremes.h"

#include "engine/wire/each.h"

#define RUN_SAMPLES UINT64_C(16)
#define PAGE_RUNS 256
#define PAGE_SAMPLES (RUN_SAMPLES * PAGE_RUNS)
#define BATCH 256
#define MAX_SAMPLES_AT_ONCE 200000

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    double min;
    double max;
} Run;

typedef struct {
    Run whole;
    Run runs[PAGE_RUNS];
} Page;

struct DrtExtremesMemo {
    GMutex lock;
    GHashTable *pages; /* by counter, a GPtrArray that ends with a page and may have holes */
};

typedef struct {
    DrtCounterReader *reader;
    DrtTimeParts parts;
    DrtCounterSummary *summaries;
    uint32_t part; /* those before it are done */
    int64_t part_end_ns;
} Search;

DrtExtremesMemo *drt_extremes_memo_new(void)
{
    DrtExtremesMemo *self = g_new(DrtExtremesMemo, 1);
    g_mutex_init(&self->lock);
    self->pages = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return self;
}

void drt_extremes_memo_free(DrtExtremesMemo *self)
{
    g_hash_table_unref(self->pages);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static void widen(double *min, double *max, const Run *run)
{
    *min = fmin(*min, run->min);
    *max = fmax(*max, run->max);
}

/* To each part that it touches. Runs come in order. */
static void add_run(Search *self, const Run *run)
{
    const DrtTimeParts *parts = &self->parts;
    if (run->end_ns <= parts->start_ns || run->start_ns >= parts->end_ns)
        return;
    while (self->part_end_ns <= run->start_ns)
        self->part_end_ns = drt_time_parts_get_edge(parts, ++self->part + 1);
    widen(&self->summaries[self->part].min, &self->summaries[self->part].max, run);
    for (uint32_t i = self->part + 1; run->end_ns > self->part_end_ns && i < parts->count &&
                                      drt_time_parts_get_edge(parts, i) < run->end_ns;
         i++)
        widen(&self->summaries[i].min, &self->summaries[i].max, run);
}

static Search begin(DrtCounterReader *reader, DrtTimeParts parts, DrtCounterSummary *summaries)
{
    return (Search){reader, parts, summaries, 0, drt_time_parts_get_edge(&parts, 1)};
}

static void add_samples(Search *self, uint64_t first, uint64_t end)
{
    DrtSample samples[BATCH];
    for (uint32_t count = BATCH; first < end && count == BATCH; first += count) {
        count = drt_counter_reader_read(self->reader, first, MIN(end - first, BATCH), samples);
        DRT_FOR_EACH (const DrtSample, at, samples, count)
            add_run(self, &(Run){at->start_ns, at->end_ns, at->value, at->value});
    }
}

/* A run within the range that is no longer than a part counts where its middle is, as a measured
 * counter's does. False if it must be looked into. */
static bool add_whole(Search *self, const Run *run)
{
    const DrtTimeParts *parts = &self->parts;
    const int64_t span_ns = run->end_ns - run->start_ns;
    if (run->end_ns <= parts->start_ns || run->start_ns >= parts->end_ns)
        return true;
    if (run->start_ns < parts->start_ns || run->end_ns > parts->end_ns ||
        span_ns > (parts->end_ns - parts->start_ns) / parts->count)
        return false;
    const int64_t middle_ns = run->start_ns + span_ns / 2;
    add_run(self, &(Run){middle_ns, middle_ns + 1, run->min, run->max});
    return true;
}

static void add_page(Search *self, const Page *page, uint64_t first)
{
    if (add_whole(self, &page->whole))
        return;
    for (uint32_t i = 0; i < PAGE_RUNS; i++) {
        if (!add_whole(self, &page->runs[i]))
            add_samples(self, first + i * RUN_SAMPLES, first + (i + 1) * RUN_SAMPLES);
    }
}

/* NULL after a fault. */
static Page *read_page(DrtCounterReader *reader, uint64_t first)
{
    g_autofree DrtSample *samples = g_new(DrtSample, PAGE_SAMPLES);
    if (drt_counter_reader_read(reader, first, PAGE_SAMPLES, samples) < PAGE_SAMPLES)
        return NULL;
    Page *page = g_new(Page, 1);
    page->whole = (Run){samples->start_ns, samples[PAGE_SAMPLES - 1].end_ns, NAN, NAN};
    const DrtSample *at = samples;
    for (Run *run = page->runs; run < page->runs + PAGE_RUNS; run++) {
        *run = (Run){at->start_ns, at[RUN_SAMPLES - 1].end_ns, NAN, NAN};
        for (uint32_t i = 0; i < RUN_SAMPLES; i++, at++)
            widen(&run->min, &run->max, &(Run){.min = at->value, .max = at->value});
        widen(&page->whole.min, &page->whole.max, run);
    }
    return page;
}

/* When a flight recording lets samples go, the later ones get other indices. */
static GPtrArray *get_pages(DrtExtremesMemo *memo, DrtCounterReader *reader, uint32_t counter)
{
    GPtrArray *pages = g_hash_table_lookup(memo->pages, GUINT_TO_POINTER(counter));
    const Page *last = pages && pages->len ? pages->pdata[pages->len - 1] : NULL;
    if (!last ||
        drt_counter_reader_find(reader, last->whole.end_ns - 1) != pages->len * PAGE_SAMPLES - 1) {
        pages = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(memo->pages, GUINT_TO_POINTER(counter), pages);
    }
    return pages;
}

/* The part in which the search stopped has seen only some of its samples. */
static void give_up(Search *self)
{
    for (uint32_t i = self->part; i < self->parts.count; i++)
        self->summaries[i].min = self->summaries[i].max = NAN;
}

bool drt_extremes_find(DrtExtremesMemo *memo, DrtCounterReader *reader, uint32_t counter,
                       DrtTimeParts parts, DrtCounterSummary *summaries)
{
    Search self = begin(reader, parts, summaries);
    uint64_t first = drt_counter_reader_find(reader, parts.start_ns);
    const uint64_t end = drt_counter_reader_find(reader, parts.end_ns) + 1;
    if (end - first <= MAX(parts.count * RUN_SAMPLES, PAGE_SAMPLES)) {
        add_samples(&self, first, end);
        return true;
    }

    /* The latest samples are not remembered: an input from another source may be yet to come. */
    const uint64_t settled = drt_counter_reader_find(reader, INT64_MAX) / PAGE_SAMPLES;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
    GPtrArray *pages = get_pages(memo, reader, counter);
    uint64_t evaluated = 0;
    for (uint64_t number = first / PAGE_SAMPLES; first < end && number + 1 < settled; number++) {
        if (number >= pages->len || !pages->pdata[number]) {
            Page *page = evaluated < DRT_MAX_DERIVED_SAMPLES
                             ? read_page(reader, number * PAGE_SAMPLES)
                             : NULL;
            if (!page) {
                give_up(&self);
                return evaluated < DRT_MAX_DERIVED_SAMPLES;
            }
            evaluated += PAGE_SAMPLES;
            g_ptr_array_set_size(pages, (int)MAX(pages->len, number + 1));
            pages->pdata[number] = page;
        }
        add_page(&self, pages->pdata[number], number * PAGE_SAMPLES);
        first = (number + 1) * PAGE_SAMPLES;
    }
    add_samples(&self, first, end);
    return true;
}

void drt_extremes_find_once(DrtCounterReader *reader, DrtTimeParts parts,
                            DrtCounterSummary *summaries)
{
    const uint64_t first = drt_counter_reader_find(reader, parts.start_ns);
    const uint64_t last = drt_counter_reader_find(reader, parts.end_ns);
    Search self = begin(reader, parts, summaries);
    if (last - first <= MAX_SAMPLES_AT_ONCE)
        add_samples(&self, first, last + 1);
}
