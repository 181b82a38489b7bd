/* The streamed counters (SPM) of an .rgp file, from any of their three layouts: raw counts of each
 * block's instances in Mesa 22.3 and 25.0, and later the figures that Mesa derives from those.
 *
 * The bytes are a stranger's. Any thread. */
#pragma once

#include "backends/amd/rgp.h"
#include "engine/wire/counter.h"

typedef struct {
    char *name;
    char *description;
    DrtUnit unit;
    double *values; /* one for each sample; of a hit rate, the hits */
    double *totals; /* of a hit rate, the requests; else NULL */
} DrtSpmSeries;

typedef struct {
    DrtSlab timestamps; /* 8 bytes for each sample, at its end */
    uint32_t sample_count;
    uint32_t interval_cycles;
    GArray *series; /* of DrtSpmSeries */
} DrtSpm;

/* What cannot be read is added to the file's faults. Clear it afterwards. */
void drt_spm_read(DrtSpm *self, DrtRgp *rgp);
void drt_spm_clear(DrtSpm *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtSpm, drt_spm_clear)
