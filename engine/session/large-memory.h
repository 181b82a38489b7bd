/* Memory for megabytes that are filled at once. In small pages, the faults take longer than the
 * filling. Any thread. */
#pragma once

#include <glib.h>
#include <sys/mman.h>

#define DRT_HUGE_PAGE_BYTES (2u << 20)

static inline void drt_advise_large(void *memory, size_t size_bytes)
{
    size_t skipped_bytes = -(uintptr_t)memory % DRT_HUGE_PAGE_BYTES;
    if (size_bytes >= skipped_bytes + DRT_HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped_bytes,
                (size_bytes - skipped_bytes) / DRT_HUGE_PAGE_BYTES * DRT_HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}

/* Free it with g_aligned_free(). */
static inline void *drt_alloc_large(size_t size_bytes)
{
    if (size_bytes < DRT_HUGE_PAGE_BYTES)
        return g_aligned_alloc(1, size_bytes, sizeof(void *));
    size_t pages = (size_bytes + DRT_HUGE_PAGE_BYTES - 1) / DRT_HUGE_PAGE_BYTES;
    void *memory = g_aligned_alloc(pages, DRT_HUGE_PAGE_BYTES, DRT_HUGE_PAGE_BYTES);
    drt_advise_large(memory, pages * DRT_HUGE_PAGE_BYTES);
    return memory;
}
