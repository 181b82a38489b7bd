/* What a program compiled in a span of time: pipelines, libraries and shaders, with cache hits.
 *
 * Read between drt_session_begin() and drt_session_end(), on the session's thread. */
#pragma once

#include "engine/session/names.h"
#include "engine/wire/tables.h"

#define DRT_LONGEST_COMPILES 5

typedef enum {
    DRT_CACHE_UNKNOWN,
    DRT_CACHE_MISS, /* the driver's own cache on disk may still have had it */
    DRT_CACHE_HIT,  /* in the cache that the program gave */
} DrtCacheResult;

typedef struct {
    DrtCompileKind kind;
    uint32_t pipeline; /* 0 for a shader, or if the driver made none */
    uint64_t hash;
    const char *name; /* lasts as long as the DrtNames; empty without a pipeline */
    int64_t start_ns; /* of the call, which may have made others too */
    int64_t end_ns;
    int64_t duration_ns; /* its own; unmeasured if it shared a call and the driver did not say */
    DrtCacheResult cache;
} DrtCompile;

typedef struct {
    uint64_t pipelines; /* libraries among them */
    uint64_t shaders;   /* modules and shader objects */
    uint64_t cache_hits;
    uint64_t cache_misses;
    int64_t total_ns; /* of the calls, as far as they lie in the span, summed over threads */
    DrtCompile longest[DRT_LONGEST_COMPILES]; /* the longest first */
    uint32_t longest_count;
} DrtCompiles;

/* Those whose calls overlap the span, on the thread with this id, or with 0 on any. */
DrtCompiles drt_compiles_read(DrtSession *session, uint32_t stream, DrtNames *names,
                              int64_t start_ns, int64_t end_ns, uint32_t thread);
/* The same, on top of those of other spans. */
void drt_compiles_add(DrtCompiles *self, DrtSession *session, uint32_t stream, DrtNames *names,
                      int64_t start_ns, int64_t end_ns, uint32_t thread);

/* A phrase in the thread's locale, or NULL if nothing was compiled:
 * "“Water” (41.0 ms, not in the cache) and 2 more". */
char *drt_compiles_describe(const DrtCompiles *self);

/* What to call one: "“Water”", "shader 3f09a1c27be4d015". */
char *drt_compile_dup_title(const DrtCompile *self);

/* From a column that is 1 for a hit, 0 for a miss, or else DRT_UNMEASURED. */
static inline DrtCacheResult drt_cache_result_of(int64_t column)
{
    return column == DRT_UNMEASURED ? DRT_CACHE_UNKNOWN : column ? DRT_CACHE_HIT : DRT_CACHE_MISS;
}
