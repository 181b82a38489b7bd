/* An i915-perf recording as a session: one stream, with counters over time and no frames. */
#include "config.h"

#include "backends/intel/sources.h"

#include "backends/intel/oa-counters.h"
#include "backends/intel/oa-folder.h"
#include "backends/intel/oa-recording.h"
#include "backends/intel/oa-records.h"
#include "engine/analysis/units.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define STREAM 1
#define INTEL_VENDOR_ID 0x8086
#define RECORDS_IN_STEP 256

typedef struct {
    DrtLog *log;
    DrtOaRecording recording;
    uint32_t count;
    DrtOaInput inputs[DRT_OA_MAX_INPUTS];
    uint32_t numbers[DRT_OA_MAX_INPUTS];
    uint64_t samples;
    uint64_t gaps;
} Import;

static int64_t to_ns(const Import *self, uint64_t ticks)
{
    return llround(
        MIN((double)ticks * 1e9 / (double)self->recording.device.tick_hz, DRT_LOG_MAX_NS));
}

static void take_sample(uint64_t start_ticks, uint64_t end_ticks, const double *counts, void *data)
{
    Import *self = data;
    DrtWriter *writer = self->log->writer;
    const int64_t start_ns = to_ns(self, start_ticks), end_ns = to_ns(self, end_ticks);
    for (uint32_t i = 0; counts && i < self->count; i++)
        drt_writer_add_sample(writer, STREAM, self->numbers[i], start_ns, end_ns, counts[i]);
    self->samples += counts != NULL;
    if (!counts && self->gaps++ < DRT_MAX_GAPS)
        drt_writer_add_gap(writer, STREAM, _(drt_intel_oa_source.name), start_ns, end_ns,
                           DRT_SOURCE_LOST);
}

/* Under another UUID the hardware counted other things, and the equations would be wrong. */
static const DrtOaSet *find_set(Import *self, const DrtOaMetrics *metrics)
{
    const DrtOaRecording *recording = &self->recording;
    const DrtOaSet *found = NULL;
    for (guint i = 0; i < metrics->sets->len; i++) {
        const DrtOaSet *set = drt_oa_metrics_get(metrics, i);
        if (g_ascii_strcasecmp(set->guid, recording->guid) == 0 &&
            (!found || g_str_equal(set->symbol, recording->set_name)))
            found = set;
    }
    if (!found)
        drt_log_fail(self->log,
                     _("the installed metric sets lack its set, %s with the UUID %s. Install "
                       "oa-%s.xml from the version of IGT that recorded it, with “drawtime doctor "
                       "--install”."),
                     recording->set_name, recording->guid, recording->device.chip->chipset);
    return found;
}

static void describe(Import *self, const DrtOaCounters *counters)
{
    DrtWriter *writer = self->log->writer;
    g_autofree char *device = g_strconcat("Intel ", self->recording.device.chip->name, NULL);
    drt_writer_add_stream(writer, STREAM,
                          &(DrtStreamDescription){_("All programs"), .device = device,
                                                  .driver = "i915", .vendor_id = INTEL_VENDOR_ID,
                                                  .device_id = self->recording.device_id});
    for (; self->count < counters->rows->len; self->count++) {
        const DrtOaRow *row = &g_array_index(counters->rows, DrtOaRow, self->count);
        DrtCounter counter = drt_source_describe(&drt_intel_oa_source, &row->counter);
        counter.period_ns = to_ns(self, self->recording.period_ticks);
        self->inputs[self->count] = row->input;
        self->numbers[self->count] = drt_writer_add_counter(writer, STREAM, &counter);
    }
    drt_writer_add_stream_formulas(writer, STREAM, &counters->formulas);
    g_autofree char *request = g_strconcat(counters->prefix, "*", NULL);
    drt_writer_add_request(writer, request);
}

/* The fastest counters of 32 bits: Haswell's add up all execution units, twice a cycle. */
static bool may_wrap_twice(const Import *self)
{
    const DrtOaDevice *device = &self->recording.device;
    const double cycles = (double)self->recording.period_ticks / (double)device->tick_hz *
                          self->recording.max_clock_hz;
    return cycles * (device->chip->layout == DRT_OA_GEN8 ? 1 : 2 * device->eu_count) >= 0x1p32;
}

static void add_notes(const Import *self, const DrtOaCounters *counters, size_t size_bytes)
{
    const DrtOaRecording *recording = &self->recording;
    if (recording->whole_bytes < size_bytes)
        drt_log_add_note(self->log,
                         _("The record at byte %zu is cut short or damaged. All before it is here, "
                           "and the last %zu bytes are left out."),
                         recording->whole_bytes, size_bytes - recording->whole_bytes);
    if (recording->unknown_records)
        drt_log_add_note(self->log,
                         _("Records of unknown types are left out: %lu, the first of type %u."),
                         (gulong)recording->unknown_records, recording->unknown_type);
    if (recording->odd_reports)
        drt_log_add_note(self->log, _("Reports that are not %u bytes long are left out: %lu."),
                         drt_oa_layout_get_report_bytes(recording->device.chip->layout),
                         (gulong)recording->odd_reports);
    if (self->gaps)
        drt_log_add_note(self->log,
                         ngettext("The counters have %lu gap, where reports were lost.",
                                  "The counters have %lu gaps, where reports were lost.",
                                  self->gaps),
                         (gulong)self->gaps);
    if (may_wrap_twice(self))
        drt_log_add_note(self->log,
                         _("The reports are %s apart, in which a busy counter can wrap more than "
                           "once and read too low. Record with a shorter --perf-period."),
                         drt_format_duration(to_ns(self, recording->period_ticks)).text);
    g_autofree char *unknown = g_strjoinv(", ", (GStrv)counters->unknown->pdata);
    if (*unknown)
        drt_log_add_note(self->log,
                         _("These counters are left out, since Drawtime does not understand their "
                           "equations: %s."),
                         unknown);
}

static void read_reports(Import *self, const uint8_t *bytes)
{
    const DrtOaRecording *recording = &self->recording;
    /* The kernel tells of a loss before the reports that it still holds, so only their times show
     * where it was. */
    DrtOaDecoder decoder;
    drt_oa_decoder_init(&decoder, recording->device.chip->layout, self->inputs, self->count,
                        recording->period_ticks, recording->losses > 0, take_sample, self);
    DrtOaRecord record;
    for (size_t offset = 0, count = 1;
         drt_oa_record_next(bytes, recording->whole_bytes, &offset, &record); count++) {
        drt_oa_record_decode(&record, &decoder);
        if (count % RECORDS_IN_STEP == 0 &&
            !drt_log_advance(self->log, (double)offset / (double)recording->whole_bytes))
            return;
    }
    drt_oa_decoder_flush(&decoder);
}

static void read_log(DrtLog *log)
{
    g_autoptr(GBytes) file = drt_log_map(log);
    if (!file)
        return;
    size_t size_bytes;
    const uint8_t *bytes = g_bytes_get_data(file, &size_bytes);
    Import self = {log};
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtOaMetrics) metrics =
        drt_oa_recording_parse(&self.recording, bytes, size_bytes, &error)
            ? drt_oa_metrics_load(self.recording.device.chip, &error)
            : NULL;
    if (!metrics) {
        drt_log_fail(log, "%s", error->message);
        return;
    }
    const DrtOaSet *set = find_set(&self, metrics);
    if (!set)
        return;
    g_autoptr(DrtOaCounters) counters = drt_oa_counters_new(set, &self.recording.device);
    if (!counters) {
        drt_log_fail(log, _("its metric set is for the media engines. Record the render engine."));
        return;
    }
    describe(&self, counters);
    read_reports(&self, bytes);
    if (!self.samples)
        drt_log_fail(log, _("it holds no two reports in a row. Record again, for longer."));
    add_notes(&self, counters, size_bytes);
    drt_writer_end_stream(log->writer, STREAM);
}

static bool recognise(DrtLog *log)
{
    return drt_oa_recording_recognise((const uint8_t *)log->head->str, log->head->len);
}

const DrtLogFormat drt_i915_perf_format = {"i915-perf", recognise, read_log, .is_frameless = true};
