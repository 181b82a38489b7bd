/* Room for queries, in query pools and in mapped memory to copy their results to.
 *
 * Both come in blocks of a power of two slots, cut from large chunks that last as long as the
 * device, since drivers make and count allocations slowly.
 *
 * Any thread; a DrtVkQueries is for the thread that records with it. */
#pragma once

#include "backends/vulkan/mapped.h"
#include "engine/agent/recording.h"

#include <pthread.h>

typedef struct DrtVkSlotKind DrtVkSlotKind;

typedef struct DrtVkChunk {
    struct DrtVkChunk *next;
    DrtVkSlotKind *kind;
    VkQueryPool pool; /* either this, or the memory */
    DrtVkMapped mapped;
} DrtVkChunk;

typedef struct {
    DrtVkChunk *chunk; /* NULL for no block */
    uint32_t first;
    uint32_t size;
} DrtVkBlock;

/* In place of a type of query: memory that a recording's own commands fill. */
#define DRT_VK_MEMORY VK_QUERY_TYPE_MAX_ENUM

/* Slots that can stand in for each other. */
struct DrtVkSlotKind {
    DrtVkSlotKind *next;
    VkQueryType type;
    VkQueryPipelineStatisticFlags statistics;
    uint32_t words; /* of 64 bits, in a query's result; 0 for memory to copy those to */
    uint32_t slack; /* slots to leave unused at the end of a range */
    uint32_t owner; /* a performance query's family; the queue that writes to the memory */
    DRT_ARRAY(DrtVkBlock) free[32];
    uint32_t indices[]; /* of a performance query's counters */
};

typedef struct {
    pthread_mutex_t lock;
    DrtVkChunk *_Atomic chunks;
    DrtVkSlotKind *kinds;
    DrtVkSlotKind *timestamps;
} DrtVkSlots;

bool drt_vk_init_slots(DrtVkDevice *device);
void drt_vk_finish_slots(DrtVkDevice *device);

/* The one kind like this, or NULL. */
DrtVkSlotKind *drt_vk_get_slot_kind(DrtVkDevice *device, const DrtVkSlotKind *like,
                                    const uint32_t *indices);

/* At least `count` slots, or no block. */
DrtVkBlock drt_vk_take_slots(DrtVkDevice *device, DrtVkSlotKind *kind, uint32_t count);
/* Leaves no block. */
void drt_vk_return_slots(DrtVkDevice *device, DrtVkBlock *block);

typedef struct {
    DrtVkBlock block;
    uint32_t used;
} DrtVkRange;

/* A recording's queries of one kind. Their slots count from 0, through the used part of each range.
 */
typedef struct {
    DrtVkSlotKind *kind; /* or NULL */
    DRT_ARRAY(DrtVkRange) ranges;
    uint32_t count;
    uint32_t wanted; /* with those that there was no room for */
    uint32_t expected;
    bool has_one_pool;
} DrtVkQueries;

typedef struct {
    VkQueryPool pool; /* null for none */
    uint32_t query;
    uint32_t slot;
} DrtVkQuery;

/* Empties it for another recording, of about this many queries. */
void drt_vk_queries_restart(DrtVkDevice *device, DrtVkQueries *queries, DrtVkSlotKind *kind,
                            uint32_t expected);
void drt_vk_queries_finish(DrtVkDevice *device, DrtVkQueries *queries);
DrtVkRange *drt_vk_queries_add_range(DrtVkDevice *device, DrtVkQueries *queries, uint32_t count);

/* The first of `count` in a row. */
static inline DrtVkQuery drt_vk_queries_add(DrtVkDevice *device, DrtVkQueries *queries,
                                            uint32_t count)
{
    bool has_run_out = queries->wanted > queries->count;
    DrtVkRange *range =
        queries->ranges.count ? &queries->ranges.at[queries->ranges.count - 1] : NULL;
    queries->wanted += count;
    if (!range || range->used + count + queries->kind->slack > range->block.size)
        range = has_run_out ? NULL : drt_vk_queries_add_range(device, queries, count);
    if (!range)
        return (DrtVkQuery){.slot = DRT_NO_SLOT};

    DrtVkQuery query = {range->block.chunk->pool, range->block.first + range->used, queries->count};
    range->used += count;
    queries->count += count;
    return query;
}

static inline uint32_t drt_vk_queries_count_words(const DrtVkQueries *queries)
{
    return queries->count ? queries->count * queries->kind->words : 0;
}
