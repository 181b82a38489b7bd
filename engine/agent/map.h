/* A map from handles to the agent's own state, read without a lock.
 *
 * Every intercepted command starts with a look-up, on any number of threads, while objects come
 * and go rarely. So writers take a mutex and step a version, and a reader only takes the mutex
 * when the version shows that a write crossed its path. Outgrown tables stay until the map is
 * finished, as a reader may still be in one; together they are smaller than the current one.
 *
 * Any thread. Keys and values are not 0. */
#pragma once

#include "engine/agent/hash.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    _Atomic uint64_t key;
    _Atomic uint64_t value;
} DrtMapEntry;

typedef struct DrtMapTable {
    struct DrtMapTable *outgrown;
    size_t mask;
    DrtMapEntry entries[];
} DrtMapTable;

typedef struct {
    _Atomic unsigned version; /* odd during a write */
    DrtMapTable *_Atomic table;
    size_t count;
    pthread_mutex_t lock;
} DrtMap;

#define DRT_MAP_INIT ((DrtMap){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Calls free_value, if given, on each value as a pointer. */
void drt_map_finish(DrtMap *map, void (*free_value)(void *));
bool drt_map_set(DrtMap *map, uint64_t key, uint64_t value);
/* Returns the value that it had, or 0. */
uint64_t drt_map_remove(DrtMap *map, uint64_t key);
uint64_t drt_map_get_locked(DrtMap *map, uint64_t key);

static inline size_t drt_map_home(const DrtMapTable *table, uint64_t key)
{
    return (size_t)(key * DRT_GOLDEN_RATIO >> 36) & table->mask;
}

/* The key's entry, or the free one where it belongs. */
static inline DrtMapEntry *drt_map_probe(DrtMapTable *table, uint64_t key)
{
    for (size_t i = drt_map_home(table, key);; i = (i + 1) & table->mask) {
        uint64_t found = table->entries[i].key;
        if (found == key || found == 0)
            return &table->entries[i];
    }
}

static inline uint64_t drt_map_get(DrtMap *map, uint64_t key)
{
    unsigned version = map->version;
    DrtMapTable *table = map->table;
    uint64_t value = table ? drt_map_probe(table, key)->value : 0;
    if (__builtin_expect(version & 1 || version != map->version, false))
        return drt_map_get_locked(map, key);
    return value;
}

/* The same without any call, for a hook that only jumps on. It is also 0 if a write crossed it. */
static inline uint64_t drt_map_peek(DrtMap *map, uint64_t key)
{
    unsigned version = map->version;
    DrtMapTable *table = map->table;
    uint64_t value = table ? drt_map_probe(table, key)->value : 0;
    return version & 1 || version != map->version ? 0 : value;
}

static inline void *drt_map_get_pointer(DrtMap *map, uint64_t key)
{
    return (void *)(uintptr_t)drt_map_get(map, key);
}

static inline void *drt_map_remove_pointer(DrtMap *map, uint64_t key)
{
    return (void *)(uintptr_t)drt_map_remove(map, key);
}

/* Files a malloc'ed copy of the data, and frees any value that the key had. Returns it, or NULL. */
void *drt_map_set_copy(DrtMap *map, uint64_t key, const void *data, size_t size_bytes);
