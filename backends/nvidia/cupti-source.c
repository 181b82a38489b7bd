/* CUPTI's PM sampling: the GPU writes its counters to a buffer at a steady rate, whoever's work it
 * runs, and they are decoded from there in batches. */
#include "config.h"

#include "backends/nvidia/sources.h"

#include "backends/nvidia/cupti-metrics.h"

#include <glib/gi18n-lib.h>

#define PERIOD_NS 500000
/* For chips that can count only cycles, of a clock that runs at 0.5 to 2 GHz. */
#define PERIOD_CYCLES 400000
#define BUFFER_BYTES (64u << 20)
#define IMAGE_SAMPLES 1024
/* More than this between two looks, and someone has set the time of day. */
#define MAX_CLOCK_STEP_NS 1000000
#define MAX_AHEAD_NS 5000000

typedef struct {
    DrtCupti cupti;
    DrtCuptiMetrics metrics;

    /* While it samples. CUPTI goes on reading the names and the configuration. */
    GPtrArray *names;
    GBytes *config;
    CuptiHost *host;
    CuptiSampler *sampler;
    gboolean is_running;
    uint8_t *image;
    size_t image_bytes;
    int64_t offset_ns;     /* from CLOCK_REALTIME, which the samples bear, to CLOCK_MONOTONIC */
    int64_t latest_end_ns; /* no sample may start before it */
} Pm;

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* The tightest of a few, in case the thread is interrupted. */
static int64_t measure_offset(void)
{
    int64_t offset_ns = 0, least_ns = INT64_MAX;
    for (int i = 0; i < 5; i++) {
        const int64_t before_ns = read_clock(CLOCK_MONOTONIC);
        const int64_t real_ns = read_clock(CLOCK_REALTIME);
        const int64_t span_ns = read_clock(CLOCK_MONOTONIC) - before_ns;
        if (span_ns < least_ns) {
            least_ns = span_ns;
            offset_ns = before_ns + span_ns / 2 - real_ns;
        }
    }
    return offset_ns;
}

static void close_pm(void *data)
{
    Pm *self = data;
    drt_cupti_metrics_finish(&self->metrics);
    drt_cupti_finish(&self->cupti);
    g_free(self);
}

static void *open_pm(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Pm *self = g_new0(Pm, 1);
    if (drt_cupti_init(&self->cupti, gpu, error) &&
        drt_cupti_metrics_init(&self->metrics, &self->cupti, error))
        return self;
    close_pm(self);
    return NULL;
}

static DrtSourceTable get_table(void *data)
{
    const Pm *self = data;
    return (DrtSourceTable){self->metrics.rows->data, sizeof(DrtCuptiMetric),
                            self->metrics.rows->len};
}

static const char *get_full_name(const Pm *self, uint32_t row)
{
    return g_array_index(self->metrics.rows, DrtCuptiMetric, row).full_name;
}

static gboolean offers(void *data, uint32_t row)
{
    return get_full_name(data, row) != NULL;
}

static GPtrArray *list_names(const Pm *self, const uint32_t *rows, uint32_t count)
{
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(names, (char *)get_full_name(self, rows[i]));
    return names;
}

static gboolean fits(void *data, const uint32_t *rows, uint32_t count)
{
    const Pm *self = data;
    g_autoptr(GPtrArray) names = list_names(self, rows, count);
    return drt_cupti_metrics_fit(&self->cupti, (const char **)names->pdata, count);
}

static void stop(void *data)
{
    Pm *self = data;
    CuptiControl control = CUPTI_PARAMETERS(CuptiControl, sampler, self->sampler);
    if (self->is_running)
        self->cupti.cuptiPmSamplingStop(&control);
    if (self->sampler)
        self->cupti.cuptiPmSamplingDisable(&control);
    if (self->host)
        drt_cupti_close_host(&self->cupti, self->host);
    g_ptr_array_unref(self->names);
    g_clear_pointer(&self->config, g_bytes_unref);
    g_free(self->image);
    *self = (Pm){self->cupti, self->metrics};
}

static gboolean clear_image(Pm *self, GError **error)
{
    CuptiImage image =
        CUPTI_PARAMETERS(CuptiImage, image, self->sampler, self->image_bytes, self->image);
    return drt_cupti_check(&self->cupti,
                           self->cupti.cuptiPmSamplingCounterDataImageInitialize(&image), error);
}

static gboolean set_up(Pm *self, GError **error)
{
    const DrtCupti *cupti = &self->cupti;
    CuptiEnabling enabling = CUPTI_PARAMETERS(CuptiEnabling, sampler, cupti->device);
    if (!drt_cupti_check(cupti, cupti->cuptiPmSamplingEnable(&enabling), error))
        return FALSE;
    self->sampler = enabling.sampler;

    const gboolean counts_time =
        !g_str_has_prefix(cupti->chip, "TU") && !g_str_equal(cupti->chip, "GA100");
    CuptiSetup setup = CUPTI_PARAMETERS(
        CuptiSetup, keeps_latest, self->sampler, g_bytes_get_size(self->config),
        g_bytes_get_data(self->config, NULL), BUFFER_BYTES, counts_time ? PERIOD_NS : PERIOD_CYCLES,
        counts_time ? CUPTI_EVERY_NS : CUPTI_EVERY_CYCLES);
    CuptiImageSize size =
        CUPTI_PARAMETERS(CuptiImageSize, image_bytes, self->sampler,
                         (const char **)self->names->pdata, self->names->len, IMAGE_SAMPLES);
    if (!drt_cupti_check(cupti, cupti->cuptiPmSamplingSetConfig(&setup), error) ||
        !drt_cupti_check(cupti, cupti->cuptiPmSamplingGetCounterDataSize(&size), error))
        return FALSE;
    self->image_bytes = size.image_bytes;
    self->image = g_malloc0(size.image_bytes);
    return clear_image(self, error);
}

static gboolean start(void *data, const uint32_t *rows, uint32_t count, GError **error)
{
    Pm *self = data;
    const DrtCupti *cupti = &self->cupti;
    self->names = list_names(self, rows, count);
    self->host = drt_cupti_open_host(cupti, error);
    self->config = self->host ? drt_cupti_configure(cupti, self->host,
                                                    (const char **)self->names->pdata, count, error)
                              : NULL;
    if (self->config && set_up(self, error)) {
        self->offset_ns = measure_offset();
        self->latest_end_ns = read_clock(CLOCK_MONOTONIC);
        CuptiControl control = CUPTI_PARAMETERS(CuptiControl, sampler, self->sampler);
        self->is_running = drt_cupti_check(cupti, cupti->cuptiPmSamplingStart(&control), error);
    }
    const gboolean is_running = self->is_running;
    if (!is_running)
        stop(self);
    return is_running;
}

static gboolean take_samples(Pm *self, DrtSampleFunc take, void *data, GError **error)
{
    const DrtCupti *cupti = &self->cupti;
    CuptiSampleCounts counts =
        CUPTI_PARAMETERS(CuptiSampleCounts, completed, self->image, self->image_bytes);
    if (!drt_cupti_check(cupti, cupti->cuptiPmSamplingGetCounterDataInfo(&counts), error))
        return FALSE;

    const int64_t last_ns = read_clock(CLOCK_MONOTONIC) + MAX_AHEAD_NS;
    g_autofree double *values = g_new(double, self->names->len);
    size_t taken = 0;
    for (size_t sample = 0; sample < counts.completed; sample++) {
        CuptiSampleTimes times = CUPTI_PARAMETERS(CuptiSampleTimes, end_ns, self->sampler,
                                                  self->image, self->image_bytes, sample);
        CuptiEvaluation evaluation =
            CUPTI_PARAMETERS(CuptiEvaluation, values, self->host, self->image, self->image_bytes,
                             sample, (const char **)self->names->pdata, self->names->len, values);
        if (!drt_cupti_check(cupti, cupti->cuptiPmSamplingCounterDataGetSampleInfo(&times),
                             error) ||
            !drt_cupti_check(cupti, cupti->cuptiProfilerHostEvaluateToGpuValues(&evaluation),
                             error))
            return FALSE;

        /* The very first sample has no true start. */
        const int64_t start_ns = (int64_t)(times.start_ns + self->offset_ns);
        const int64_t end_ns = (int64_t)(times.end_ns + self->offset_ns);
        if (start_ns < self->latest_end_ns - PERIOD_NS / 2 || end_ns <= start_ns ||
            end_ns <= self->latest_end_ns || end_ns > last_ns)
            continue;
        take(MAX(start_ns, self->latest_end_ns), end_ns, values, data);
        self->latest_end_ns = end_ns;
        taken++;
    }
    if (taken > 0 || counts.completed < 10)
        return TRUE;
    g_set_error_literal(error, DRT_SOURCE_ERROR, 0,
                        _("The samples bear times that do not agree with the computer’s clock."));
    return FALSE;
}

static gboolean collect(void *data, DrtSampleFunc take, void *take_data, GError **error)
{
    Pm *self = data;
    const DrtCupti *cupti = &self->cupti;
    CuptiDecoding decoding;
    do {
        decoding = CUPTI_PARAMETERS(CuptiDecoding, has_overflowed, self->sampler, self->image,
                                    self->image_bytes);
        const int result = cupti->cuptiPmSamplingDecodeData(&decoding);

        const char *fault = NULL;
        if (decoding.has_overflowed)
            fault =
                _("The GPU’s buffer overflowed, because the computer was too busy to empty it.");
        else if (ABS(measure_offset() - self->offset_ns) > MAX_CLOCK_STEP_NS)
            fault = _("The time of day, which the samples bear, was changed.");
        if (fault) {
            g_set_error_literal(error, DRT_SOURCE_ERROR, 0, fault);
            return FALSE;
        }
        if (!drt_cupti_check(cupti, result, error) || !take_samples(self, take, take_data, error) ||
            !clear_image(self, error))
            return FALSE;
    } while (decoding.stop_reason == CUPTI_IMAGE_FULL);
    return TRUE;
}

static const DrtBatchSource batch = {DRT_CUPTI_PREFIX, get_table, fits, start, collect, stop};

const DrtSource drt_cupti_source = {
    .name = "CUPTI",
    .scope = DRT_NVIDIA_SCOPE,
    .table = DRT_SOURCE_TABLE(drt_cupti_named_metrics),
    .period_ns = PERIOD_NS,
    .is_foreign = TRUE,
    .serves = drt_is_nvidia,
    .open = open_pm,
    .close = close_pm,
    .offers = offers,
    .batch = &batch,
};
