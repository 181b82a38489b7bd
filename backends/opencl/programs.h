/* What a program was made from and how it was built, which gives its kernels their hashes.
 *
 * Any thread; OpenCL allows no kernel to be made while its program is being built. */
#pragma once

#include "backends/opencl/context.h"

#define DRT_CL_MAX_SOURCES 16

typedef struct {
    uint64_t id; /* in shader_code */
    bool is_text;
} DrtClSource;

typedef struct {
    DrtClDevices devices;
    _Atomic int references;
    uint64_t code_hash;      /* of all that it was made from */
    uint64_t constants_hash; /* of its specialisation constants */
    uint64_t options_hash;
    DrtClSource sources[DRT_CL_MAX_SOURCES]; /* a binary has none */
    uint32_t source_count;
    int64_t build_ns; /* 0 if it is not known */
} DrtClProgram;

static inline uint64_t drt_cl_hash_program(const DrtClProgram *program)
{
    return drt_hash_add(drt_hash_add(program->code_hash, program->constants_hash),
                        program->options_hash);
}

/* NULL only if its context is not profiled. */
DrtClProgram *drt_cl_find_program(cl_program handle);
