#include "engine/formats/export-job.h"
#include "engine/session/events.h"
#include "engine/session/language.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

#define SAMPLES_IN_BATCH 16384

static const struct {
    const char *name;
    void (*write)(DrtExportJob *job);
} formats[DRT_EXPORT_FORMAT_COUNT] = {
    [DRT_EXPORT_CSV] = {"csv", drt_csv_write},
    [DRT_EXPORT_PERFETTO] = {"perfetto", drt_perfetto_write},
    [DRT_EXPORT_CHROME] = {"chrome", drt_chrome_write},
};

const char *drt_export_format_name(DrtExportFormat format)
{
    return formats[format].name;
}

const char *drt_frame_get_timing(const DrtFrameTime *frame)
{
    if (frame->flags & DRT_FRAME_TRACED)
        return "traced";
    if (frame->flags & DRT_FRAME_DETAIL)
        return "detail";
    return frame->flags & DRT_FRAME_DISTURBED ? "disturbed" : "plain";
}

/* They lie one after another. */
static const DrtStream *choose_streams(const DrtSessionInfo *info, const DrtExportOptions *options,
                                       uint32_t *count)
{
    if (!options->stream && !options->frame_count && options->format != DRT_EXPORT_CSV) {
        *count = info->stream_count;
        return info->streams;
    }
    const DrtStream *stream = options->stream ? drt_session_info_get_stream(info, options->stream)
                                              : drt_session_info_get_default_stream(info);
    *count = stream != NULL;
    return stream;
}

static void choose_range(DrtExportJob *self)
{
    const DrtExportOptions *options = self->options;
    self->first_frame = 0;
    self->end_frame = drt_frame_list_get_length(self->stream->frames);
    self->start_ns = INT64_MIN;
    self->end_ns = INT64_MAX;
    DrtFrame first;
    DrtFrame last;
    uint64_t end = (uint64_t)options->first_frame + options->frame_count;
    if (!options->frame_count || self->error ||
        !drt_session_read_frames(self->session, self->stream->id, MIN(end - 1, UINT32_MAX), 1,
                                 &last, &self->error) ||
        !drt_session_read_frames(self->session, self->stream->id, options->first_frame, 1, &first,
                                 &self->error))
        return;
    self->first_frame = first.number;
    self->end_frame = last.number + 1;
    self->start_ns = first.time.start_ns;
    self->end_ns = MAX(last.time.end_ns, last.gpu_end_ns);
}

bool drt_export_next_stream(DrtExportJob *self)
{
    const DrtStream *streams =
        choose_streams(drt_session_get_info(self->session), self->options, &self->stream_count);
    self->streams_done += self->stream != NULL;
    if (self->error || self->streams_done >= self->stream_count)
        return false;
    self->stream = &streams[self->streams_done];
    g_clear_pointer(&self->counters, drt_counters_unref);
    self->counters =
        drt_counters_load(self->session, self->stream->id, self->options->formulas, &self->error);
    choose_range(self);
    return !self->error;
}

void drt_export_flush(DrtExportJob *self)
{
    if (!self->error && !g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        g_output_stream_write_all(self->out, self->buffer->str, self->buffer->len, NULL,
                                  self->cancellable, &self->error);
    g_string_truncate(self->buffer, 0);
}

void drt_export_run(DrtExportJob *self, DrtExportBatch batch, void *data, uint32_t first,
                    uint32_t end, double from_fraction, double to_fraction)
{
    for (uint32_t next = first; next < end && !self->error;) {
        drt_session_begin(self->session);
        next = batch(data, next, end);
        drt_session_end(self->session, self->error ? NULL : &self->error);
        double part =
            from_fraction + (to_fraction - from_fraction) * (next - first) / (end - first);
        if (self->options->progress)
            self->options->progress((self->streams_done + part) / self->stream_count,
                                    self->options->progress_data);
        drt_export_flush(self);
    }
}

DrtSample *drt_export_read_samples(DrtExportJob *self, uint32_t counter, uint64_t *next,
                                   uint32_t *count)
{
    g_autoptr(DrtCounterReader) reader =
        drt_counter_reader_new(self->counters, self->session, counter);
    if (!*next && self->options->frame_count)
        *next = drt_counter_reader_find(reader, self->start_ns);
    DrtSample *samples = g_new(DrtSample, SAMPLES_IN_BATCH);
    *count = drt_counter_reader_read(reader, *next, SAMPLES_IN_BATCH, samples);
    while (*count && samples[*count - 1].start_ns >= self->end_ns)
        (*count)--;
    *next = *count == SAMPLES_IN_BATCH ? *next + *count : 0;
    return samples;
}

bool drt_export(DrtSession *session, const DrtExportOptions *options, GOutputStream *out,
                GCancellable *cancellable, GError **error)
{
    if (options->stream && !drt_session_get_stream(session, options->stream, error))
        return false;
    DRT_IN_ENGLISH(error);
    g_autoptr(GString) buffer = g_string_new(NULL);
    DrtExportJob self = {session, options, out, cancellable, .buffer = buffer};
    formats[options->format].write(&self);
    drt_export_flush(&self);
    g_clear_pointer(&self.counters, drt_counters_unref);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}

static bool has_trim(const DrtStream *stream, const DrtExportOptions *options)
{
    DRT_FOR_EACH (const DrtTrim, trim, stream->trims, stream->trim_count) {
        if (!options->frame_count ||
            (trim->first_frame < (uint64_t)options->first_frame + options->frame_count &&
             options->first_frame < (uint64_t)trim->first_frame + trim->frame_count))
            return true;
    }
    return false;
}

GStrv drt_export_dup_notes(const DrtSessionInfo *info, const DrtExportOptions *options)
{
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    uint32_t count;
    const DrtStream *streams = choose_streams(info, options, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (streams[i].trim_note && has_trim(&streams[i], options))
            g_strv_builder_add(notes, streams[i].trim_note);
    }
    if (count && streams->has_waves)
        g_strv_builder_add(notes, _("A thread trace’s waves are not exported. “drawtime report "
                                    "--json” has its figures."));
    else if (count && !streams->track_count && options->format == DRT_EXPORT_CSV &&
             options->table == DRT_CSV_EVENTS)
        g_strv_builder_add(notes, _("There are no events to export. Choose the table of frames or "
                                    "of counters."));
    for (uint32_t i = 0; *info->imported_from && i < info->note_count; i++)
        g_strv_builder_add(notes, drt_translate_message(info->notes[i].text));
    return g_strv_builder_end(notes);
}
