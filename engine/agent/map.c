#include "engine/agent/map.h"

#include <stdlib.h>

static void store(DrtMapEntry *entry, uint64_t key, uint64_t value)
{
    atomic_store_explicit(&entry->value, value, memory_order_release);
    atomic_store_explicit(&entry->key, key, memory_order_release);
}

/* Keeps the table at most half full. */
static bool make_room(DrtMap *map)
{
    DrtMapTable *old = map->table;
    size_t old_size = old ? old->mask + 1 : 0;
    if (old && (map->count + 1) * 2 <= old_size)
        return true;

    size_t size = old ? old_size * 2 : 64;
    DrtMapTable *table = calloc(1, sizeof *table + size * sizeof *table->entries);
    if (!table)
        return false;
    table->outgrown = old;
    table->mask = size - 1;
    for (size_t i = 0; i < old_size; i++) {
        uint64_t key = old->entries[i].key;
        if (key)
            store(drt_map_probe(table, key), key, old->entries[i].value);
    }
    map->table = table;
    return true;
}

bool drt_map_set(DrtMap *map, uint64_t key, uint64_t value)
{
    pthread_mutex_lock(&map->lock);
    bool has_room = key && make_room(map);
    if (has_room) {
        DrtMapEntry *entry = drt_map_probe(map->table, key);
        map->count += entry->key == 0;
        map->version++;
        store(entry, key, value);
        map->version++;
    }
    pthread_mutex_unlock(&map->lock);
    return has_room;
}

void *drt_map_set_copy(DrtMap *map, uint64_t key, const void *data, size_t size_bytes)
{
    free(drt_map_remove_pointer(map, key));
    void *copy = malloc(size_bytes);
    if (copy && drt_map_set(map, key, (uintptr_t)memcpy(copy, data, size_bytes)))
        return copy;
    free(copy);
    return NULL;
}

/* Moves later entries back over the hole, so that no tombstones pile up. */
static void close_hole(DrtMapTable *table, size_t hole)
{
    for (size_t i = (hole + 1) & table->mask; table->entries[i].key; i = (i + 1) & table->mask) {
        uint64_t key = table->entries[i].key;
        if (((i - drt_map_home(table, key)) & table->mask) >= ((i - hole) & table->mask)) {
            store(&table->entries[hole], key, table->entries[i].value);
            hole = i;
        }
    }
    store(&table->entries[hole], 0, 0);
}

uint64_t drt_map_remove(DrtMap *map, uint64_t key)
{
    if (!drt_map_get(map, key))
        return 0;
    pthread_mutex_lock(&map->lock);
    DrtMapTable *table = map->table;
    DrtMapEntry *entry = drt_map_probe(table, key);
    uint64_t value = entry->value;
    if (value) {
        map->version++;
        close_hole(table, entry - table->entries);
        map->version++;
        map->count--;
    }
    pthread_mutex_unlock(&map->lock);
    return value;
}

uint64_t drt_map_get_locked(DrtMap *map, uint64_t key)
{
    pthread_mutex_lock(&map->lock);
    DrtMapTable *table = map->table;
    uint64_t value = table ? drt_map_probe(table, key)->value : 0;
    pthread_mutex_unlock(&map->lock);
    return value;
}

void drt_map_finish(DrtMap *map, void (*free_value)(void *))
{
    DrtMapTable *table = map->table;
    for (size_t i = 0; free_value && table && i <= table->mask; i++) {
        if (table->entries[i].key)
            free_value((void *)(uintptr_t)table->entries[i].value);
    }
    while (table) {
        DrtMapTable *outgrown = table->outgrown;
        free(table);
        table = outgrown;
    }
    map->table = NULL;
    map->count = 0;
}
