/* Accounts for a device's memory, for any API: its heaps, and the life of each resource.
 *
 * Each call keeps or ends one row, so a profiler that attaches late learns of all that is alive,
 * and what is dead costs nothing. The back end remembers which id each of its objects has.
 *
 * Any thread, unless a function says otherwise. */
#pragma once

#include "engine/agent/stream.h"
#include "engine/wire/resource.h"

/* What a driver says of a heap. */
typedef struct {
    uint64_t usage_bytes;
    uint64_t budget_bytes; /* 0 if it says nothing */
} DrtBudget;

typedef struct {
    _Atomic uint64_t allocated_bytes;
    _Atomic uint64_t peak_bytes; /* since the last sample */

    /* The worker's: as last sent. */
    uint64_t sent_bytes;
    DrtBudget sent_budget;
    int64_t sent_ns;
} DrtHeapAccount;

typedef struct {
    DrtStream *stream;
    DrtHeapAccount heaps[DRT_MAX_HEAPS];
    _Atomic uint32_t heap_count;
    _Atomic uint64_t resource_count;
    _Atomic uint32_t type_count;
    _Atomic bool is_behind; /* the recorder is */
    _Atomic bool has_skipped;
    DrtMap types; /* ids, by the back end's key */

    /* The worker's. */
    uint32_t recorder_serial;
    int64_t sampled_ns;
    uint64_t sample_count;
} DrtInventory;

/* The stream need not have started yet, as it must for the rest. Finish it after the stream. */
void drt_inventory_init(DrtInventory *inventory, DrtStream *stream);
void drt_inventory_finish(DrtInventory *inventory);
/* In the order of their numbers, before any resource. A size that is not known is 0. */
void drt_inventory_add_heap(DrtInventory *inventory, uint64_t size_bytes, DrtHeapFlags flags);
/* The program is destroying the device, so what is left was never freed. */
void drt_inventory_close(DrtInventory *inventory);

/* A type is text that many resources share, so that it is written once. Finding gives 0 for a key
 * that is new. */
static inline uint32_t drt_inventory_find_type(DrtInventory *inventory, uint64_t key)
{
    return drt_map_get(&inventory->types, key);
}
uint32_t drt_inventory_add_type(DrtInventory *inventory, uint64_t key, const char *usage,
                                const char *format);

/* Completes a row of DRT_TABLE_RESOURCES, and returns its id. While the recorder is far behind it
 * takes only allocations, and gives 0, which the functions after it pass over. */
uint64_t drt_inventory_add(DrtInventory *inventory, DrtResourceKind kind, uint32_t type,
                           DrtRow *row);
void drt_inventory_name(DrtInventory *inventory, uint64_t id, const char *name);
/* A heap that is not known is DRT_MAX_HEAPS. */
void drt_inventory_bind(DrtInventory *inventory, uint64_t id, uint64_t parent,
                        uint64_t offset_bytes, uint32_t heap);
void drt_inventory_remove(DrtInventory *inventory, uint64_t id);
/* For an allocation, beside adding or removing it: its size, or the negative of that. */
void drt_inventory_charge(DrtInventory *inventory, uint32_t heap, int64_t size_bytes);

/* For DrtBackend.sample. If one is due, ask the driver for each heap's budget, and sample. */
bool drt_inventory_is_due(DrtInventory *inventory, int64_t now_ns);
void drt_inventory_sample(DrtInventory *inventory, int64_t now_ns, const DrtBudget *budgets);
