/* A thread that opens a set of sources and samples them, so that a slow or stuck one never delays
 * the recording. Its owner calls these from one thread, and none of them waits for a source. */
#pragma once

#include "engine/record/source-set.h"

typedef struct DrtSampler DrtSampler;

/* Times are of CLOCK_MONOTONIC. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    double value;
    uint32_t counter; /* its index in the offer */
} DrtSample;

/* Told when it begins, and again when it ends. */
typedef struct {
    const char *source;
    char *reason;
    int64_t start_ns;
    int64_t end_ns; /* DRT_UNMEASURED while it lasts */
} DrtSampleGap;

typedef struct {
    const DrtOffer *offer; /* NULL until the sources are open; it lasts as long as the sampler */
    GArray *samples;       /* of DrtSample */
    GArray *gaps;          /* of DrtSampleGap */
    GPtrArray *left_out;   /* ids that were chosen, but for which the hardware has no room */
    gboolean has_ended;    /* nothing more will come */
} DrtSamplerNews;

/* The source is as for drt_source_set_open(). Nothing is sampled until it is chosen. */
DrtSampler *drt_sampler_start(const DrtSource *batch, const DrtStreamMessage *device, pid_t pid);

void drt_sampler_choose(DrtSampler *self, const char *const *ids);

/* What has happened since the last call. */
DrtSamplerNews drt_sampler_take_news(DrtSampler *self);
void drt_sampler_news_clear(DrtSamplerNews *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtSamplerNews, drt_sampler_news_clear)

/* It takes its last samples and lets go of the devices. */
void drt_sampler_stop(DrtSampler *self);
/* For a stopped one: waits until it has ended, but no longer than until then, and not if it is
 * known to be stuck. What has not answered then has a gap. */
void drt_sampler_wait(DrtSampler *self, gint64 until_us);

/* Stops it too. A thread that is stuck is left behind. */
void drt_sampler_free(DrtSampler *self);
