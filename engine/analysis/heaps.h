/* A stream's memory heaps over time: what the program has allocated, and what the driver says is in
 * use, against the budget.
 *
 * Sizes that are not known are DRT_UNMEASURED. Load on the session's thread. The result is
 * immutable and may go to any thread. */
#pragma once

#include "engine/session/session.h"
#include "engine/wire/resource.h"

/* It holds until the next. */
typedef struct {
    int64_t time_ns;
    int64_t allocated_bytes; /* by the program */
    int64_t peak_bytes;      /* the most that it had allocated since the sample before */
    int64_t usage_bytes;     /* these two are the driver's */
    int64_t budget_bytes;
} DrtHeapSample;

typedef struct {
    uint32_t number;  /* the API's, from 0 */
    const char *name; /* translated: "Device memory" */
    uint32_t flags;   /* DrtHeapFlags */
    int64_t size_bytes;
    const DrtHeapSample *samples;
    uint32_t sample_count;
} DrtHeap;

typedef struct {
    DrtHeap at[DRT_MAX_HEAPS];
    uint32_t count; /* 0 in a session that holds nothing on memory */
} DrtHeaps;

DrtHeaps *drt_heaps_load(DrtSession *session, uint32_t stream, GError **error);
DrtHeaps *drt_heaps_ref(DrtHeaps *self);
void drt_heaps_unref(DrtHeaps *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtHeaps, drt_heaps_unref)

/* A heap in a span of time. Where the driver gives no budget, the program's own allocations stand
 * for the use, and the heap's size for the limit. A software device counts all that the machine
 * uses, so compare peak_allocated_bytes before laying that at the program's door. */
typedef struct {
    bool has_budget;
    DrtHeapSample last; /* all unmeasured if the span ends before the first */
    int64_t peak_allocated_bytes;
    int64_t peak_usage_bytes;
    int64_t least_limit_bytes;

    /* When it came nearest to its limit. */
    double fullness; /* 1 at the limit, and above 1 past it; NAN without a sample */
    int64_t fullest_ns;
    int64_t fullest_used_bytes;
    int64_t fullest_limit_bytes;
} DrtHeapSummary;

/* The cost is that of the samples in the span. INT64_MIN and INT64_MAX give all. */
DrtHeapSummary drt_heap_summarise(const DrtHeap *heap, int64_t start_ns, int64_t end_ns);

/* Translated: "Heap 0: Device memory", and a sentence for where has_budget is false. */
char *drt_heap_dup_title(const DrtHeap *heap);
const char *drt_heap_explain_no_budget(void);
