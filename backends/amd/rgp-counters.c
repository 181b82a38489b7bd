/* An .rgp file's streamed counters, on the session's clock. */
#include "config.h"

#include "backends/amd/rgp-import.h"
#include "backends/amd/spm.h"
#include "engine/analysis/statistics.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define SUFFIX_ROOM 16

static uint64_t get_ticks(const DrtSpm *spm, size_t sample)
{
    return drt_slab_read(spm->timestamps, sample * 8, 8);
}

static double get_usual_step(const DrtSpm *spm)
{
    g_autofree int64_t *steps = g_new(int64_t, spm->sample_count);
    for (size_t i = 1; i < spm->sample_count; i++)
        steps[i - 1] = (int64_t)MIN(get_ticks(spm, i) - get_ticks(spm, i - 1), UINT32_MAX);
    return spm->sample_count > 1
               ? (double)drt_distribution_of(steps, spm->sample_count - 1).median_ns
               : spm->interval_cycles;
}

/* Where each sample begins, and the last one ends; or NULL. The file does not name the timestamps'
 * clock. Samples come every so many shader cycles, so steps of that many are in cycles, and others
 * in the ticks of the queue timings. */
static int64_t *dup_bounds(DrtRgpImport *self, const DrtSpm *spm)
{
    const double step = get_usual_step(spm);
    const bool is_in_cycles = fabs(step - spm->interval_cycles) < 0.1 * spm->interval_cycles;
    const uint64_t hz = is_in_cycles ? self->rgp->device.shader_hz : self->rgp->device.timestamp_hz;
    if (!hz || step <= 0 || step * 1e9 / (double)hz > DRT_RGP_MAX_NS)
        return NULL;
    const double tick_ns = 1e9 / (double)hz;
    const int64_t step_ns = llround(step * tick_ns);
    const int64_t first_ns = is_in_cycles ? DRT_UNMEASURED : drt_rgp_place(self, get_ticks(spm, 0));
    /* Sampling begins with the tracing, so that is a better start than the first submit's. */
    self->trace_ns = MAX(first_ns == DRT_UNMEASURED ? self->trace_ns : first_ns - step_ns, 0);

    int64_t *bounds_ns = g_new(int64_t, (size_t)spm->sample_count + 1);
    bounds_ns[0] = self->trace_ns;
    const int64_t base_ns = first_ns == DRT_UNMEASURED ? self->trace_ns + step_ns : first_ns;
    for (size_t i = 0; i < spm->sample_count; i++) {
        const double later_ns = (double)(get_ticks(spm, i) - get_ticks(spm, 0)) * tick_ns;
        bounds_ns[i + 1] =
            MAX(later_ns < DRT_RGP_MAX_NS ? base_ns + llround(later_ns) : 0, bounds_ns[i]);
    }
    return bounds_ns;
}

static void write_samples(const DrtRgpImport *self, const DrtSpm *spm, const int64_t *bounds_ns,
                          DrtCounter counter, const double *values)
{
    counter.group = _("Streamed");
    counter.source = "SPM";
    counter.period_ns = bounds_ns[1] - bounds_ns[0];
    counter.traits.sampling = DRT_SAMPLING_STREAMING;
    counter.traits.type = DRT_COUNTER_REAL;
    counter.traits.aggregation =
        counter.traits.unit == DRT_UNIT_PERCENT ? DRT_AGGREGATE_MEAN : DRT_AGGREGATE_SUM;
    const uint32_t number = drt_writer_add_counter(self->log->writer, DRT_RGP_STREAM, &counter);
    for (size_t i = 0; i < spm->sample_count; i++)
        drt_writer_add_sample(self->log->writer, DRT_RGP_STREAM, number, bounds_ns[i],
                              bounds_ns[i + 1], values[i]);
}

/* A rate is a formula over its two counts, so that it is right for any span. */
static void write_series(const DrtRgpImport *self, const DrtSpm *spm, const int64_t *bounds_ns,
                         const DrtSpmSeries *series, const char *id, GString *formulas)
{
    if (!series->totals) {
        write_samples(self, spm, bounds_ns,
                      (DrtCounter){id, series->name, .description = series->description,
                                   .traits = {.unit = series->unit, .flags = DRT_COUNTER_DEFAULT}},
                      series->values);
        return;
    }
    for (int is_total = 0; is_total < 2; is_total++) {
        g_autofree char *part_id = g_strconcat(id, is_total ? ".requests" : ".hits", NULL);
        g_autofree char *name =
            g_strdup_printf(is_total ? _("%s: requests") : _("%s: hits"), series->name);
        write_samples(self, spm, bounds_ns,
                      (DrtCounter){part_id, name, .traits.flags = DRT_COUNTER_RAW},
                      is_total ? series->totals : series->values);
    }
    g_string_append_printf(formulas,
                           "[%s]\nname = %s\ngroup = %s\ndescription = %s\nunit = percent\n"
                           "formula = %s.hits / %s.requests\n\n",
                           id, series->name, _("Streamed"), series->description, id, id);
}

void drt_rgp_write_counters(DrtRgpImport *self)
{
    g_auto(DrtSpm) spm;
    drt_spm_read(&spm, self->rgp);
    if (!spm.sample_count)
        drt_rgp_add_fault(self->rgp, "%s",
                          self->rgp->counter_layout
                              ? _("The GPU wrote no samples of the streamed counters.")
                              : _("The file has no streamed counters. RADV samples them on RDNA, "
                                  "where RADV_THREAD_TRACE_CACHE_COUNTERS is true."));
    if (!spm.series->len)
        return;
    g_autofree int64_t *bounds_ns = dup_bounds(self, &spm);
    if (!bounds_ns) {
        drt_rgp_add_fault(self->rgp, "%s",
                          _("The streamed counters have no usable times, and were left out."));
        return;
    }
    g_autoptr(GString) formulas = g_string_new(NULL);
    g_autoptr(GString) request = g_string_new(NULL);
    for (guint i = 0; i < spm.series->len && drt_log_advance(self->log, 0); i++) {
        const DrtSpmSeries *series = &g_array_index(spm.series, DrtSpmSeries, i);
        char id[DRT_MAX_ID_BYTES - SUFFIX_ROOM];
        drt_log_make_counter_id(self->log, "spm.", series->name, id, sizeof id);
        write_series(self, &spm, bounds_ns, series, id, formulas);
        g_string_append_printf(request, "%s%s", i ? "," : "", id);
    }
    drt_writer_add_formulas(self->log->writer, &(DrtFormulaFile){"SPM", formulas->str, true});
    drt_writer_add_request(self->log->writer, request->str);
    self->end_ns = MAX(self->end_ns, bounds_ns[spm.sample_count]);
}
