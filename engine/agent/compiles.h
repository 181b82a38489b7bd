/* Reports the calls that compile shaders and pipelines: as a span of their thread, and as a row for
 * each thing that they make.
 *
 * Any thread. */
#pragma once

#include "engine/agent/stream.h"

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t count; /* of the things that it makes */
} DrtCompiling;

/* Ends the call, and shows it on its thread's track. */
void drt_compiling_end(DrtStream *stream, DrtCompiling *call, uint8_t command);

/* The row of one of a call's things. */
DrtRow drt_compiling_describe(const DrtCompiling *call, uint32_t position, DrtCompileKind kind,
                              uint64_t hash);

/* Ends a name that was made from shaders' names with the pipeline's hash, since some programs call
 * every shader "vertex" or "fragment". An empty name stays so. It needs this much room. */
#define DRT_HASH_SUFFIX_BYTES 12
void drt_pipeline_name_add_hash(char *name, uint64_t hash);
