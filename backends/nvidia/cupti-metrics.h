/* The hardware counters of one NVIDIA chip: a set with names of our own, then all the base metrics
 * that CUPTI lists, as raw counters. One thread at a time. */
#pragma once

#include "backends/nvidia/cupti.h"
#include "engine/record/source.h"

#define DRT_CUPTI_PREFIX "nvidia.hw."
#define DRT_CUPTI_NAMED_METRICS 25

typedef struct {
    DrtSourceCounter counter;
    const char *full_name; /* for CUPTI; NULL if the chip lacks it */
    const char *bases[3];  /* its names on different chips */
} DrtCuptiMetric;

/* The most useful come first, since the first chosen get the room in the pass. */
extern const DrtCuptiMetric drt_cupti_named_metrics[DRT_CUPTI_NAMED_METRICS];

typedef struct {
    GArray *rows; /* of DrtCuptiMetric */
    GStringChunk *texts;
} DrtCuptiMetrics;

/* Finish it either way. */
gboolean drt_cupti_metrics_init(DrtCuptiMetrics *self, const DrtCupti *cupti, GError **error);
void drt_cupti_metrics_finish(DrtCuptiMetrics *self);

/* Whether the metrics of these full names can be sampled in one pass. */
gboolean drt_cupti_metrics_fit(const DrtCupti *cupti, const char **names, size_t count);
