#include "engine/agent/ledger.h"

/* The body of a message. */
typedef struct {
    uint64_t size_bytes;
    char body[];
} Entry;

void drt_ledger_init(DrtLedger *ledger)
{
    *ledger = (DrtLedger){DRT_MAP_INIT};
    for (int table = 0; table < DRT_TABLE_COUNT; table++)
        ledger->rows[table] = DRT_MAP_INIT;
}

void drt_ledger_finish(DrtLedger *ledger)
{
    drt_map_finish(&ledger->pipelines, free);
    drt_array_finish(&ledger->gone_pipelines);
    for (int table = 0; table < DRT_TABLE_COUNT; table++)
        drt_map_finish(&ledger->rows[table], free);
}

static Entry *new_entry(size_t size_bytes)
{
    Entry *entry = malloc(sizeof *entry + size_bytes);
    if (entry)
        entry->size_bytes = size_bytes;
    return entry;
}

static void replace(DrtMap *map, uint64_t key, Entry *entry)
{
    Entry *old = drt_map_get_pointer(map, key);
    free(drt_map_set(map, key, (uintptr_t)entry) ? old : entry);
}

void drt_ledger_keep_pipeline(DrtLedger *ledger, const DrtPipelineMessage *pipeline)
{
    Entry *entry = new_entry(sizeof *pipeline + strlen((const char *)(pipeline + 1)) + 1);
    if (entry) {
        memcpy(entry->body, pipeline, entry->size_bytes);
        replace(&ledger->pipelines, pipeline->id, entry);
    }
}

void drt_ledger_forget_pipeline(DrtLedger *ledger, uint32_t id)
{
    drt_array_push(&ledger->gone_pipelines, id);
}

void drt_ledger_end_round(DrtLedger *ledger)
{
    for (size_t i = 0; i < ledger->gone_pipelines.count; i++)
        free(drt_map_remove_pointer(&ledger->pipelines, ledger->gone_pipelines.at[i]));
    drt_array_clear(&ledger->gone_pipelines);
}

const char *drt_ledger_get_pipeline_name(DrtLedger *ledger, uint32_t id)
{
    const Entry *entry = drt_map_get_pointer(&ledger->pipelines, id);
    const char *name = entry ? entry->body + sizeof(DrtPipelineMessage) : "";
    return *name ? name : NULL;
}

/* A map has no key 0, and a row may have that id. */
static uint64_t get_key(const DrtRow *row)
{
    return row->id + (row->id < UINT64_MAX);
}

void drt_ledger_keep_row(DrtLedger *ledger, const void *body, size_t size_bytes)
{
    DrtRow row, known;
    if (!drt_row_unpack(&row, body, size_bytes))
        return;
    DrtMap *map = &ledger->rows[row.table];
    const Entry *old = drt_map_get_pointer(map, get_key(&row));
    if (old && drt_row_unpack(&known, old->body, old->size_bytes)) {
        for (uint32_t rest = known.present & ~row.present; rest; rest &= rest - 1)
            row.cells[__builtin_ctz(rest)] = known.cells[__builtin_ctz(rest)];
        row.present |= known.present;
    }
    Entry *entry = new_entry(drt_row_get_packed_bytes(&row));
    if (entry) {
        drt_row_pack(&row, entry->body);
        replace(map, get_key(&row), entry);
    }
}

void drt_ledger_forget_row(DrtLedger *ledger, const void *body, size_t size_bytes)
{
    DrtRow row;
    if (drt_row_unpack(&row, body, size_bytes))
        free(drt_map_remove_pointer(&ledger->rows[row.table], get_key(&row)));
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void replay(DrtMap *map, DrtConnection *connection, uint32_t type, uint32_t stream)
{
    if (!map->count)
        return;
    uint64_t *keys = malloc(map->count * sizeof *keys);
    if (!keys) {
        drt_connection_close(connection);
        return;
    }
    const DrtMapTable *table = map->table;
    size_t count = 0;
    for (size_t i = 0; i <= table->mask; i++) {
        if (table->entries[i].key)
            keys[count++] = table->entries[i].key;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) {
        const Entry *entry = drt_map_get_pointer(map, keys[i]);
        drt_connection_send(connection, &(DrtPacket){type, stream, entry->body, entry->size_bytes});
    }
    free(keys);
}

void drt_ledger_replay(DrtLedger *ledger, DrtConnection *connection, uint32_t stream)
{
    replay(&ledger->pipelines, connection, DRT_MESSAGE_PIPELINE, stream);
    for (int table = 0; table < DRT_TABLE_COUNT; table++)
        replay(&ledger->rows[table], connection, DRT_MESSAGE_ROW, stream);
}
