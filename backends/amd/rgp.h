/* Takes Radeon GPU Profiler's container apart, as Mesa writes it. docs/thread-traces.md lists the
 * chunks and their versions.
 *
 * The bytes are a stranger's, and are borrowed: what is found points into them. Time and memory
 * are bounded by their size. Any thread. */
#pragma once

#include "backends/amd/slab.h"
#include "backends/amd/sqtt.h"

#include <glib.h>

/* What the file does not say is 0. */
typedef struct {
    char *name; /* "NAVI21"; NULL without the chunk */
    uint32_t device_id;
    uint32_t level;
    DrtSqttGeneration generation;
    uint32_t engines;
    uint32_t units_per_engine;
    uint32_t waves_per_simd;
    uint32_t vgprs_per_simd; /* both for the narrowest wave */
    uint32_t vgpr_granule;
    uint64_t shader_hz;
    uint64_t memory_hz;
    uint64_t timestamp_hz;
    uint64_t memory_bytes;
} DrtRgpDevice;

/* The first level with waves of 32. */
#define DRT_RGP_LEVEL_RDNA 7

typedef enum {
    DRT_RGP_SUBMIT, /* of one command buffer */
    DRT_RGP_SIGNAL,
    DRT_RGP_WAIT,
    DRT_RGP_PRESENT,
} DrtRgpEventKind;

typedef struct {
    uint32_t kind; /* DrtRgpEventKind, or any other number */
    uint32_t queue;
    uint32_t position; /* within its submit */
    uint64_t object;
    uint64_t cpu_ticks;
    uint64_t gpu_ticks[2];
} DrtRgpEvent;

typedef struct {
    uint64_t hash;
    char *name;       /* the program's own for the pipeline; or NULL */
    uint64_t address; /* where it was loaded; or 0 */
} DrtRgpPipeline;

typedef enum {
    DRT_RGP_NO_COUNTERS,
    DRT_RGP_RAW_COUNTERS_1,
    DRT_RGP_RAW_COUNTERS_2,
    DRT_RGP_DERIVED_COUNTERS,
} DrtRgpCounterLayout;

typedef struct {
    char *date;      /* ISO 8601, taken for local time; or NULL */
    char *processor; /* or NULL */
    const char *api;
    uint64_t cpu_hz;
    DrtRgpDevice device;

    uint64_t cpu_ticks; /* these two are one moment, or 0 */
    uint64_t gpu_ticks;

    GArray *queue_kinds;   /* of uint8_t: 1 for graphics, 2 for compute, 3 for transfer */
    GArray *events;        /* of DrtRgpEvent */
    GArray *code_objects;  /* of DrtSlab, each an ELF file */
    GHashTable *pipelines; /* DrtRgpPipeline by its hash */
    GArray *streams;       /* of DrtSqttStream */
    DrtRgpCounterLayout counter_layout;
    DrtSlab counters; /* the whole chunk */

    GPtrArray *faults; /* sentences on what could not be read */
} DrtRgp;

bool drt_rgp_recognise(DrtSlab head);

/* NULL only if not even its header can be used; the error gives the cause and the next step. */
DrtRgp *drt_rgp_parse(DrtSlab file, GError **error);
void drt_rgp_free(DrtRgp *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtRgp, drt_rgp_free)

/* Keeps the first few. */
void drt_rgp_add_fault(DrtRgp *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
