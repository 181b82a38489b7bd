/* An .rgp file as a session of one stream, with one frame. */
#include "config.h"

#include "backends/amd/rgp-import.h"

#include "backends/amd/sources.h"
#include "engine/analysis/units.h"

#include <glib/gi18n-lib.h>

/* No GPU is slower, or faster. */
#define LEAST_HZ 1e6
#define MOST_HZ 1e11

static void describe(const DrtRgpImport *self)
{
    const DrtRgp *rgp = self->rgp;
    const DrtRgpDevice *device = &rgp->device;
    DrtLog *log = self->log;
    g_autofree char *file = g_filename_display_basename(log->path);
    g_autofree char *program = drt_rgp_dup_process_name(file);
    drt_writer_set_origin(log->writer, &(DrtOrigin){drt_rgp_format.name, rgp->date ?: log->date,
                                                    .processor = rgp->processor});
    drt_writer_add_stream(
        log->writer, DRT_RGP_STREAM,
        &(DrtStreamDescription){program ?: log->program, rgp->api, .device = device->name,
                                .vendor_id = device->name ? DRT_AMD_VENDOR_ID : 0,
                                .device_id = device->device_id, .flags = DRT_STREAM_TRACED_FRAME});
    if (!device->name)
        return;
    drt_log_add_note(
        log,
        _("%s has up to %u shader engines of %u compute units, and %s of memory at %.0f MHz. "
          "The file gives its shader clock as %.0f MHz, the peak, by which cycles "
          "become time."),
        device->name, device->engines, device->units_per_engine,
        drt_format_size(device->memory_bytes).text, (double)device->memory_hz / 1e6,
        (double)device->shader_hz / 1e6);
}

static void drop_absurd_clock(DrtRgp *rgp, uint64_t *hz)
{
    if (!*hz || ((double)*hz >= LEAST_HZ && (double)*hz <= MOST_HZ))
        return;
    drt_rgp_add_fault(rgp, _("The file gives a clock of %g Hz, so times by it were left out."),
                      (double)*hz);
    *hz = 0;
}

static void advance(double fraction, void *log)
{
    drt_log_advance(log, fraction);
}

static void write_waves(DrtRgpImport *self)
{
    const DrtRgp *rgp = self->rgp;
    if (rgp->device.name && rgp->device.generation == DRT_SQTT_UNKNOWN) {
        drt_log_add_note(self->log,
                         _("The waves of %s are not shown: Drawtime decodes those of RDNA 2 to "
                           "RDNA 4. Open the file in Radeon GPU Profiler for them."),
                         rgp->device.name);
        return;
    }
    const DrtSqttCapture capture = {
        (const DrtSqttStream *)rgp->streams->data,
        rgp->streams->len,
        rgp->device.generation,
        rgp->device.shader_hz,
        MAX(self->trace_ns, 0),
        self->log->cancellable,
        advance,
        self->log,
    };
    g_autoptr(GError) error = NULL;
    if (capture.stream_count &&
        !drt_sqtt_write(self->log->writer, DRT_RGP_STREAM, &capture, &error) && !self->log->error)
        self->log->error = g_steal_pointer(&error);
}

static void read_log(DrtLog *log)
{
    g_autoptr(GBytes) bytes = drt_log_map(log);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRgp) rgp =
        bytes ? drt_rgp_parse((DrtSlab){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)},
                              &error)
              : NULL;
    if (error)
        drt_log_fail(log, "%s", error->message);
    if (!rgp)
        return;
    drop_absurd_clock(rgp, &rgp->device.shader_hz);
    drop_absurd_clock(rgp, &rgp->device.timestamp_hz);
    drop_absurd_clock(rgp, &rgp->cpu_hz);

    DrtRgpImport self = {log, rgp, .trace_ns = DRT_UNMEASURED};
    /* Tracing stalls the frame, so the file's times give it no frame time. */
    DrtFrameMessage frame = {.flags = DRT_FRAME_FIRST, .mode = DRT_MODE_COMMANDBUFFER};
    describe(&self);
    drt_writer_set_delimiter(log->writer, DRT_RGP_STREAM,
                             &(DrtDelimiterMessage){0, DRT_DELIMITER_PRESENT});
    drt_rgp_write_pipelines(&self);
    drt_rgp_write_queues(&self, &frame);
    drt_rgp_write_counters(&self);
    for (guint i = 0; i < rgp->faults->len; i++)
        drt_log_add_note(log, "%s", (const char *)rgp->faults->pdata[i]);
    write_waves(&self);
    frame.end_ns = self.end_ns;
    drt_writer_add_frame(log->writer, DRT_RGP_STREAM, &frame);
    log->frames++;
    drt_writer_end_stream(log->writer, DRT_RGP_STREAM);
}

static bool recognise(DrtLog *log)
{
    return drt_rgp_recognise((DrtSlab){(const uint8_t *)log->head->str, log->head->len});
}

const DrtLogFormat drt_rgp_format = {"RGP", recognise, read_log};
