/* Sends rows that many pipelines share, such as a shader's code, once to each profiler, and bounds
 * the memory that keeping them for a later one takes from the program.
 *
 * Any thread. */
#pragma once

#include "engine/agent/stream.h"

typedef struct {
    DrtMap rows; /* what became of each, by its table and id */
    _Atomic size_t kept_bytes;
} DrtShelf;

/* Whether there is room to keep so much more. If not, the user is told. */
bool drt_shelf_reserve(DrtShelf *shelf, DrtStream *stream, size_t size_bytes);

/* The row's id is a hash of the first column that it has, which is its only large one. */
void drt_shelve(DrtShelf *shelf, DrtStream *stream, const DrtRow *row, bool keeps);
/* A row of DRT_TABLE_SHADER_CODE, as far as the user wants shaders. */
void drt_shelve_code(DrtShelf *shelf, DrtStream *stream, const DrtRow *row);
