/* What an AMD code object says of its pipeline: an ELF file, with a note in MessagePack.
 *
 * The bytes are a stranger's. Any thread. */
#pragma once

#include "backends/amd/slab.h"

#include <stdbool.h>

#define DRT_MAX_CODE_PARTS 64
#define DRT_CODE_NAME_BYTES 64

typedef enum {
    DRT_CODE_VGPRS,
    DRT_CODE_SGPRS,
    DRT_CODE_SCRATCH_BYTES,
    DRT_CODE_LDS_BYTES,
    DRT_CODE_STACK_BYTES,
    DRT_CODE_WAVE_SIZE,
    DRT_CODE_SIZE_BYTES,
    DRT_CODE_FIGURES
} DrtCodeFigure;

/* A shader of the API (".pixel"), whose link is the hardware stage that it runs as; or a hardware
 * stage (".ps") or a ray-tracing function, whose link is its symbol. */
typedef struct {
    char name[DRT_CODE_NAME_BYTES];
    char link[DRT_CODE_NAME_BYTES];
    int64_t figures[DRT_CODE_FIGURES]; /* -1 where it gives none */
} DrtCodePart;

typedef struct {
    DrtCodePart at[DRT_MAX_CODE_PARTS];
    uint32_t count;
} DrtCodeParts;

typedef struct {
    uint64_t hash;
    DrtCodeParts shaders;
    DrtCodeParts stages;
    DrtCodeParts functions;
} DrtCodeObject;

/* False if it has no such note, or that is damaged. */
bool drt_code_object_read(DrtCodeObject *self, DrtSlab elf);
