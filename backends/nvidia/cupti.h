/* One GPU through CUDA's profiling library, with the few of its types and functions that are
 * needed. Each function takes one structure that begins with its own size, and returns 0 or an
 * error's number. One thread at a time. */
#pragma once

#include "engine/record/gpu.h"

typedef struct CuptiHost CuptiHost;
typedef struct CuptiSampler CuptiSampler;

#define CUPTI_HEAD                                                                                 \
    size_t size_bytes;                                                                             \
    void *reserved

/* The size is that up to the last field, without the padding after it. */
#define CUPTI_PARAMETERS(type, last, ...)                                                          \
    ((type){offsetof(type, last) + sizeof((type *)0)->last, NULL, __VA_ARGS__})

enum {
    CUPTI_PM_SAMPLING = 1,
};

typedef enum {
    CUPTI_COUNTER,
    CUPTI_RATIO,
    CUPTI_THROUGHPUT,
    CUPTI_METRIC_TYPES
} CuptiMetricType;

typedef enum {
    CUPTI_EVERY_CYCLES,
    CUPTI_EVERY_NS,
} CuptiTrigger;

enum {
    CUPTI_IMAGE_FULL = 1, /* why decoding stopped */
};

/* clang-format off */
typedef struct { CUPTI_HEAD; } CuptiNothing;
typedef struct { CUPTI_HEAD; size_t device; const char *name; } CuptiChip;
typedef struct { CUPTI_HEAD; size_t device; size_t image_bytes; uint8_t *image; } CuptiAvailability;

typedef struct {
    CUPTI_HEAD; int kind; const char *chip; const uint8_t *availability; CuptiHost *host;
} CuptiHostStart;
typedef struct { CUPTI_HEAD; CuptiHost *host; } CuptiHostEnd;
typedef struct {
    CUPTI_HEAD; CuptiHost *host; CuptiMetricType type; const char **names; size_t count;
} CuptiBaseMetrics;
typedef struct {
    CUPTI_HEAD; CuptiHost *host; const char *name; const char *description; const char *part;
    const char *unit; CuptiMetricType type;
} CuptiProperties;
typedef struct { CUPTI_HEAD; CuptiHost *host; const char **names; size_t count; } CuptiAddition;
typedef struct { CUPTI_HEAD; CuptiHost *host; size_t image_bytes; uint8_t *image; } CuptiConfig;
typedef struct { CUPTI_HEAD; size_t image_bytes; uint8_t *image; size_t count; } CuptiPasses;
typedef struct {
    CUPTI_HEAD; CuptiHost *host; const uint8_t *image; size_t image_bytes; size_t sample;
    const char **names; size_t count; double *values;
} CuptiEvaluation;

typedef struct { CUPTI_HEAD; size_t device; CuptiSampler *sampler; } CuptiEnabling;
typedef struct { CUPTI_HEAD; CuptiSampler *sampler; } CuptiControl;
typedef struct {
    CUPTI_HEAD; CuptiSampler *sampler; size_t config_bytes; const uint8_t *config;
    size_t buffer_bytes; uint64_t interval; CuptiTrigger trigger; int keeps_latest;
} CuptiSetup;
typedef struct {
    CUPTI_HEAD; CuptiSampler *sampler; const char **names; size_t count; uint32_t max_samples;
    size_t image_bytes;
} CuptiImageSize;
typedef struct { CUPTI_HEAD; CuptiSampler *sampler; size_t image_bytes; uint8_t *image; } CuptiImage;
typedef struct {
    CUPTI_HEAD; CuptiSampler *sampler; uint8_t *image; size_t image_bytes; int stop_reason;
    uint8_t has_overflowed;
} CuptiDecoding;
typedef struct {
    CUPTI_HEAD; const uint8_t *image; size_t image_bytes; size_t total; size_t begun;
    size_t completed;
} CuptiSampleCounts;
typedef struct {
    CUPTI_HEAD; CuptiSampler *sampler; const uint8_t *image; size_t image_bytes; size_t sample;
    uint64_t start_ns; uint64_t end_ns;
} CuptiSampleTimes;
/* clang-format on */

typedef struct {
    int (*cuptiGetResultString)(int result, const char **text);
    int (*cuptiProfilerInitialize)(CuptiNothing *);
    int (*cuptiDeviceGetChipName)(CuptiChip *);
    int (*cuptiPmSamplingGetCounterAvailability)(CuptiAvailability *);
    int (*cuptiProfilerHostInitialize)(CuptiHostStart *);
    int (*cuptiProfilerHostDeinitialize)(CuptiHostEnd *);
    int (*cuptiProfilerHostGetBaseMetrics)(CuptiBaseMetrics *);
    int (*cuptiProfilerHostGetMetricProperties)(CuptiProperties *);
    int (*cuptiProfilerHostConfigAddMetrics)(CuptiAddition *);
    int (*cuptiProfilerHostGetConfigImageSize)(CuptiConfig *);
    int (*cuptiProfilerHostGetConfigImage)(CuptiConfig *);
    int (*cuptiProfilerHostGetNumOfPasses)(CuptiPasses *);
    int (*cuptiProfilerHostEvaluateToGpuValues)(CuptiEvaluation *);
    int (*cuptiPmSamplingEnable)(CuptiEnabling *);
    int (*cuptiPmSamplingDisable)(CuptiControl *);
    int (*cuptiPmSamplingStart)(CuptiControl *);
    int (*cuptiPmSamplingStop)(CuptiControl *);
    int (*cuptiPmSamplingSetConfig)(CuptiSetup *);
    int (*cuptiPmSamplingGetCounterDataSize)(CuptiImageSize *);
    int (*cuptiPmSamplingCounterDataImageInitialize)(CuptiImage *);
    int (*cuptiPmSamplingDecodeData)(CuptiDecoding *);
    int (*cuptiPmSamplingGetCounterDataInfo)(CuptiSampleCounts *);
    int (*cuptiPmSamplingCounterDataGetSampleInfo)(CuptiSampleTimes *);

    size_t device; /* CUDA's number for it */
    const char *chip;
    uint8_t *availability;
} DrtCupti;

/* Finish it either way. */
gboolean drt_cupti_init(DrtCupti *self, const DrtGpu *gpu, GError **error);
void drt_cupti_finish(DrtCupti *self);

/* Whether the result is success; else it sets the error, with the remedy where there is one. */
gboolean drt_cupti_check(const DrtCupti *self, int result, GError **error);

/* A host knows the chip's metrics, and is good for one configuration. */
CuptiHost *drt_cupti_open_host(const DrtCupti *self, GError **error);
void drt_cupti_close_host(const DrtCupti *self, CuptiHost *host);

/* The hardware's set-up for these metrics; NULL unless they fit in one pass. */
GBytes *drt_cupti_configure(const DrtCupti *self, CuptiHost *host, const char **names, size_t count,
                            GError **error);
