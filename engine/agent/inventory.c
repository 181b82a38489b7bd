#include "engine/agent/inventory.h"

#include "engine/agent/pump.h"

/* Between samples: after the program has allocated or freed, and otherwise. The second is long
 * enough for the worker to fall asleep in, if the program is idle. */
#define MIN_PERIOD_NS (50 * DRT_MS)
#define PERIOD_NS (500 * DRT_MS)
/* Figures are repeated, since a flight recording drops old ones. */
#define REPEAT_NS (1000 * DRT_MS)

/* Rows are never dropped, so with this much waiting for the recorder no more are begun. */
#define MAX_BACKLOG_BYTES (16 << 20)

void drt_inventory_init(DrtInventory *inventory, DrtStream *stream)
{
    *inventory = (DrtInventory){stream, .types = DRT_MAP_INIT};
}

void drt_inventory_finish(DrtInventory *inventory)
{
    drt_map_finish(&inventory->types, NULL);
}

void drt_inventory_add_heap(DrtInventory *inventory, uint64_t size_bytes, DrtHeapFlags flags)
{
    if (inventory->heap_count == DRT_MAX_HEAPS)
        return;
    DrtRow row = {DRT_TABLE_HEAPS, inventory->heap_count};
    if (size_bytes)
        drt_row_set(&row, DRT_HEAP_SIZE, (int64_t)size_bytes);
    drt_row_set(&row, DRT_HEAP_FLAGS, flags);
    drt_stream_keep_row(inventory->stream, &row);
    inventory->heap_count++;
}

void drt_inventory_close(DrtInventory *inventory)
{
    for (uint32_t heap = 0; heap < inventory->heap_count; heap++) {
        DrtRow row = {DRT_TABLE_HEAPS, heap};
        drt_row_set(&row, DRT_HEAP_CLOSED, drt_now_ns());
        drt_stream_end_row(inventory->stream, &row);
    }
}

/* Two threads may add one key at once, and then it merely has two ids. */
uint32_t drt_inventory_add_type(DrtInventory *inventory, uint64_t key, const char *usage,
                                const char *format)
{
    DrtRow row = {DRT_TABLE_RESOURCE_TYPES, ++inventory->type_count};
    drt_row_set_text(&row, DRT_RESOURCE_TYPE_USAGE, usage);
    drt_row_set_text(&row, DRT_RESOURCE_TYPE_FORMAT, format);
    drt_stream_keep_row(inventory->stream, &row);
    drt_map_set(&inventory->types, key, row.id);
    return row.id;
}

uint64_t drt_inventory_add(DrtInventory *inventory, DrtResourceKind kind, uint32_t type,
                           DrtRow *row)
{
    if (kind != DRT_RESOURCE_ALLOCATION && inventory->is_behind &&
        inventory->stream->has_recorder) {
        if (!atomic_exchange(&inventory->has_skipped, true))
            drt_stream_note(inventory->stream,
                            "Recording could not keep up for a time, so the buffers and images "
                            "that were created meanwhile are not listed. Allocations are.");
        return 0;
    }
    row->id = ++inventory->resource_count;
    drt_row_set(row, DRT_RESOURCE_CREATED, drt_now_ns());
    drt_row_set(row, DRT_RESOURCE_KIND, kind);
    drt_row_set(row, DRT_RESOURCE_TYPE, type);
    drt_stream_keep_row(inventory->stream, row);
    return row->id;
}

void drt_inventory_name(DrtInventory *inventory, uint64_t id, const char *name)
{
    if (!id)
        return;
    DrtRow row = {DRT_TABLE_RESOURCES, id};
    drt_row_set_blob(&row, DRT_RESOURCE_NAME, name,
                     name ? (int64_t)strnlen(name, DRT_MAX_TEXT_BYTES - 1) : 0);
    drt_stream_keep_row(inventory->stream, &row);
}

void drt_inventory_bind(DrtInventory *inventory, uint64_t id, uint64_t parent,
                        uint64_t offset_bytes, uint32_t heap)
{
    if (!id)
        return;
    DrtRow row = {DRT_TABLE_RESOURCES, id};
    drt_row_set(&row, DRT_RESOURCE_PARENT, (int64_t)parent);
    drt_row_set(&row, DRT_RESOURCE_OFFSET, (int64_t)offset_bytes);
    if (heap < DRT_MAX_HEAPS)
        drt_row_set(&row, DRT_RESOURCE_HEAP, heap);
    drt_stream_keep_row(inventory->stream, &row);
}

void drt_inventory_remove(DrtInventory *inventory, uint64_t id)
{
    if (!id)
        return;
    DrtRow row = {DRT_TABLE_RESOURCES, id};
    drt_row_set(&row, DRT_RESOURCE_DESTROYED, drt_now_ns());
    drt_stream_end_row(inventory->stream, &row);
}

void drt_inventory_charge(DrtInventory *inventory, uint32_t heap, int64_t size_bytes)
{
    if (heap >= DRT_MAX_HEAPS)
        return;
    DrtHeapAccount *account = &inventory->heaps[heap];
    uint64_t allocated_bytes = atomic_fetch_add(&account->allocated_bytes, size_bytes) + size_bytes;
    /* A peak from before the recording would be given the wrong time. */
    uint64_t peak_bytes = inventory->stream->has_recorder ? account->peak_bytes : UINT64_MAX;
    while (peak_bytes < allocated_bytes &&
           !atomic_compare_exchange_weak(&account->peak_bytes, &peak_bytes, allocated_bytes))
        continue;
}

static bool has_changed(const DrtHeapAccount *account)
{
    return account->allocated_bytes != account->sent_bytes ||
           account->peak_bytes > account->sent_bytes;
}

/* A new recorder has had no sample, and a peak that the last one left would get the wrong time. */
static void start_over(DrtInventory *inventory)
{
    for (uint32_t heap = 0; heap < inventory->heap_count; heap++) {
        inventory->heaps[heap].peak_bytes = 0;
        inventory->heaps[heap].sent_ns = 0;
    }
    inventory->sampled_ns = 0;
    inventory->recorder_serial = inventory->stream->recorder_serial;
}

bool drt_inventory_is_due(DrtInventory *inventory, int64_t now_ns)
{
    if (inventory->recorder_serial != inventory->stream->recorder_serial)
        start_over(inventory);
    inventory->is_behind =
        drt_connection_backlog_bytes(inventory->stream->pump->connection) > MAX_BACKLOG_BYTES;
    int64_t age_ns = now_ns - inventory->sampled_ns;
    bool is_new = false;
    for (uint32_t heap = 0; heap < inventory->heap_count; heap++)
        is_new |= has_changed(&inventory->heaps[heap]);
    bool is_last = inventory->stream->pump->is_draining;
    return inventory->heap_count &&
           (age_ns >= PERIOD_NS || (is_new && (age_ns >= MIN_PERIOD_NS || is_last)));
}

void drt_inventory_sample(DrtInventory *inventory, int64_t now_ns, const DrtBudget *budgets)
{
    inventory->sampled_ns = now_ns;
    for (uint32_t heap = 0; heap < inventory->heap_count; heap++) {
        DrtHeapAccount *account = &inventory->heaps[heap];
        if (!has_changed(account) && now_ns - account->sent_ns < REPEAT_NS &&
            !memcmp(&account->sent_budget, &budgets[heap], sizeof *budgets))
            continue;
        uint64_t peak_bytes = atomic_exchange(&account->peak_bytes, 0);
        account->sent_bytes = account->allocated_bytes;
        account->sent_budget = budgets[heap];
        account->sent_ns = now_ns;

        DrtRow row = {DRT_TABLE_HEAP_SAMPLES, ++inventory->sample_count};
        drt_row_set(&row, DRT_HEAP_SAMPLE_TIME, now_ns);
        drt_row_set(&row, DRT_HEAP_SAMPLE_HEAP, heap);
        drt_row_set(&row, DRT_HEAP_SAMPLE_ALLOCATED, (int64_t)account->sent_bytes);
        drt_row_set(&row, DRT_HEAP_SAMPLE_PEAK, (int64_t)DRT_MAX(peak_bytes, account->sent_bytes));
        if (budgets[heap].budget_bytes) {
            drt_row_set(&row, DRT_HEAP_SAMPLE_USAGE, (int64_t)budgets[heap].usage_bytes);
            drt_row_set(&row, DRT_HEAP_SAMPLE_BUDGET, (int64_t)budgets[heap].budget_bytes);
        }
        drt_stream_send_row(inventory->stream, &row);
    }
}
