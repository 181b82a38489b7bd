/* Sends rows that many pipelines share, such as a shader's code, once to each profiler, and bounds
 * the memory that keeping them for a later one takes from the program.
 *
 * Any thread. */
#pragma once

#include "engine/agent/stream.h"

typedef struct {
    DrtMap rows; /* what became of each, by its table and id */
    _Atomic size_t kept_bytes;
} DrtVkShelf;

/* Whether there is room to keep so much more. If not, the user is told. */
bool drt_vk_shelf_reserve(DrtVkShelf *shelf, DrtStream *stream, size_t size_bytes);

/* The row's id is a hash of its one column, which is the first. */
void drt_vk_shelve(DrtVkShelf *shelf, DrtStream *stream, const DrtRow *row, bool keeps);
