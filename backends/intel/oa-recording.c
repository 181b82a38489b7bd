#include "config.h"

#include "backends/intel/oa-recording.h"

#include "backends/intel/oa-records.h"
#include "engine/analysis/statistics.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#define VERSION 1
#define VERSION_BYTES 8
#define CLOCKS_BYTES 16
#define MIN_TICK_HZ 1000000
#define MAX_TICK_HZ 1000000000
/* Between the usual rates of an engine's clock, 19.2 MHz, and of the reports', which is twice it.
 */
#define DOUBLED_HZ 24e6
#define MAX_STEPS 1024

/* Offsets in the device's record. */
enum {
    TICK_HZ = 0,
    DEVICE_ID = 8,
    REVISION = 12,
    MAX_CLOCK_HZ = 20,
    FORMAT = 32,
    SET_NAME = 36,
    GUID = SET_NAME + DRT_OA_SET_NAME_BYTES,
    DEVICE_BYTES = GUID + DRT_OA_GUID_FIELD_BYTES,
};

typedef struct {
    DrtOaRecord device;
    DrtOaRecord topology;
    const uint8_t *first_clocks; /* the CPU's nanoseconds, and the engine's ticks */
    const uint8_t *second_clocks;
} Heads;

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, arguments));
    va_end(arguments);
    return false;
}

bool drt_oa_recording_recognise(const uint8_t *bytes, size_t size_bytes)
{
    DrtOaRecord record;
    return drt_oa_record_next(bytes, size_bytes, &(size_t){0}, &record) &&
           record.type == DRT_OA_RECORD_VERSION && record.body_bytes == VERSION_BYTES;
}

static Heads find_heads(const uint8_t *bytes, size_t size_bytes)
{
    Heads heads = {0};
    DrtOaRecord record;
    for (size_t offset = 0; !(heads.device.body && heads.topology.body && heads.second_clocks) &&
                            drt_oa_record_next(bytes, size_bytes, &offset, &record);) {
        if (record.type == DRT_OA_RECORD_DEVICE && record.body_bytes >= DEVICE_BYTES)
            heads.device = record;
        else if (record.type == DRT_OA_RECORD_TOPOLOGY)
            heads.topology = record;
        else if (record.type == DRT_OA_RECORD_CLOCKS && record.body_bytes >= CLOCKS_BYTES)
            *(heads.first_clocks ? &heads.second_clocks : &heads.first_clocks) = record.body;
    }
    return heads;
}

static void copy_text(char *to, const uint8_t *from, size_t field_bytes)
{
    for (size_t i = 0; i < field_bytes && from[i]; i++)
        to[i] = g_ascii_isprint(from[i]) ? (char)from[i] : '?';
}

/* The reports of DG2 and Meteor Lake tick twice as fast as the engine's clock, and recorders have
 * stated either rate. */
static bool states_engine_rate(const Heads *heads, uint64_t stated_hz)
{
    double limit_hz = DOUBLED_HZ;
    if (heads->second_clocks) {
        const uint8_t *first = heads->first_clocks, *second = heads->second_clocks;
        const int64_t span_ns = (int64_t)(drt_oa_load_64(second) - drt_oa_load_64(first));
        const uint32_t ticks = drt_oa_load(second + 8) - drt_oa_load(first + 8);
        if (span_ns > 0)
            limit_hz = 1.5e9 * ticks / (double)span_ns;
    }
    return (double)stated_hz < limit_hz;
}

static bool read_device(DrtOaRecording *self, const Heads *heads, GError **error)
{
    const uint8_t *body = heads->device.body;
    if (!body || !heads->topology.body)
        return refuse(error, _("it ends or is damaged before it has described its GPU. Record "
                               "again."));
    DrtOaDevice *device = &self->device;
    self->device_id = drt_oa_load(body + DEVICE_ID);
    self->max_clock_hz = drt_oa_load(body + MAX_CLOCK_HZ);
    *device = (DrtOaDevice){drt_oa_chip_find(self->device_id), drt_oa_load(body + REVISION),
                            drt_oa_load_64(body + TICK_HZ)};
    copy_text(self->set_name, body + SET_NAME, DRT_OA_SET_NAME_BYTES);
    copy_text(self->guid, body + GUID, DRT_OA_GUID_FIELD_BYTES);
    if (!device->chip)
        return refuse(error,
                      _("it is of the GPU 8086:%04x, for which Drawtime knows no metric sets. Try "
                        "i915-perf-reader."),
                      self->device_id);
    const uint32_t format = drt_oa_load(body + FORMAT);
    if (!format || format != drt_oa_layout_get_i915_format(device->chip->layout))
        return refuse(error,
                      _("its reports have the format %u, which is not that of the render engine of "
                        "%s. Record that engine."),
                      format, device->chip->name);
    if (device->tick_hz < MIN_TICK_HZ || device->tick_hz > MAX_TICK_HZ)
        return refuse(error, _("the rate of its clock is damaged. Record again."));
    if (!drt_oa_device_read_i915_topology(device, heads->topology.body, heads->topology.body_bytes))
        return refuse(error, _("its record of the GPU’s topology is damaged. Record again."));
    if (device->chip->layout == DRT_OA_XE_HPG && states_engine_rate(heads, device->tick_hz))
        device->tick_hz *= 2;
    return true;
}

/* The first steps between some of the reports. */
typedef struct {
    bool has_stamp;
    uint32_t stamp;
    uint32_t count;
    int64_t ticks[MAX_STEPS];
} Steps;

static void add_step(Steps *self, uint32_t stamp)
{
    if (self->has_stamp && stamp != self->stamp && self->count < MAX_STEPS)
        self->ticks[self->count++] = stamp - self->stamp;
    self->has_stamp = true;
    self->stamp = stamp;
}

static uint32_t get_median(Steps *self)
{
    return self->count ? drt_select_rank(self->ticks, self->count, (self->count - 1) / 2) : 0;
}

static void count_records(DrtOaRecording *self, const uint8_t *bytes, size_t size_bytes)
{
    const DrtOaLayout layout = self->device.chip->layout;
    Steps timed = {0}, all = {0};
    DrtOaRecord record;
    while (drt_oa_record_next(bytes, size_bytes, &self->whole_bytes, &record)) {
        if (drt_oa_record_is_report(&record, layout)) {
            add_step(&all, drt_oa_report_get_stamp(layout, record.body));
            if (drt_oa_report_is_by_timer(layout, record.body))
                add_step(&timed, all.stamp);
        } else if (drt_oa_record_is_loss(&record, layout)) {
            self->losses++;
            self->odd_reports += record.type == DRT_OA_RECORD_REPORT;
        } else if ((record.type < DRT_OA_RECORD_VERSION || record.type > DRT_OA_RECORD_CLOCKS) &&
                   !self->unknown_records++) {
            self->unknown_type = record.type;
        }
    }
    self->period_ticks = get_median(timed.count ? &timed : &all);
}

bool drt_oa_recording_parse(DrtOaRecording *self, const uint8_t *bytes, size_t size_bytes,
                            GError **error)
{
    *self = (DrtOaRecording){0};
    const uint32_t version = drt_oa_recording_recognise(bytes, size_bytes)
                                 ? drt_oa_load(bytes + DRT_OA_RECORD_HEAD_BYTES)
                                 : 0;
    if (version != VERSION)
        return refuse(error,
                      _("it is an i915-perf recording of version %u, and Drawtime reads version 1. "
                        "Update Drawtime."),
                      version);
    const Heads heads = find_heads(bytes, size_bytes);
    if (!read_device(self, &heads, error))
        return false;
    count_records(self, bytes, size_bytes);
    return true;
}
