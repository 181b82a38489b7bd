#include "engine/agent/compiles.h"

#include <stdio.h>

void drt_compiling_end(DrtStream *stream, DrtCompiling *call, uint8_t command)
{
    call->end_ns = drt_now_ns();
    drt_stream_end_span(stream, stream->has_recorder ? call->start_ns : 0, DRT_KIND_CPU_COMPILE,
                        command, call->count);
}

DrtRow drt_compiling_describe(const DrtCompiling *call, uint32_t position, DrtCompileKind kind,
                              uint64_t hash)
{
    static _Atomic uint64_t row_count;
    DrtRow row = {DRT_TABLE_COMPILES, ++row_count};
    drt_row_set(&row, DRT_COMPILE_START, call->start_ns);
    drt_row_set(&row, DRT_COMPILE_END, call->end_ns);
    drt_row_set(&row, DRT_COMPILE_THREAD, drt_thread_get_identity()->id);
    drt_row_set(&row, DRT_COMPILE_POSITION, position);
    drt_row_set(&row, DRT_COMPILE_KIND, kind);
    drt_row_set(&row, DRT_COMPILE_HASH, (int64_t)hash);
    if (call->count == 1)
        drt_row_set(&row, DRT_COMPILE_DURATION, call->end_ns - call->start_ns);
    return row;
}

void drt_pipeline_name_add_hash(char *name, uint64_t hash)
{
    if (*name)
        snprintf(name + strlen(name), DRT_HASH_SUFFIX_BYTES, " (%08x)", (uint32_t)(hash >> 32));
}
