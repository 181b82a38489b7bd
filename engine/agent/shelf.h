/* Sends rows that many pipelines share, such as a shader's code, once to each profiler, and bounds
 * the memory that keeping them for a later one takes from the program.
 *
 * Any thread. */
#pragma once

#include "engine/agent/stream.h"
#include "engine/agent/text.h"

typedef struct {
    DrtMap rows; /* what became of each, by its table and id */
    _Atomic size_t kept_bytes;
} DrtShelf;

/* Whether there is room to keep so much more. If not, the user is told. */
bool drt_shelf_reserve(DrtShelf *shelf, DrtStream *stream, size_t size_bytes);

/* Both return the row's id, which is a hash of what it holds. Code is sent as far as the user wants
 * shaders. A part of a pipeline's state that has no lines gives 0. */
uint64_t drt_shelve_code(DrtShelf *shelf, DrtStream *stream, const void *code, size_t size_bytes);
uint64_t drt_shelve_state(DrtShelf *shelf, DrtStream *stream, const DrtLines *state);
