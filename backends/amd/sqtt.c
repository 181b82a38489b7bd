#include "backends/amd/sqtt.h"

#include "backends/amd/sqtt-decoder.h"

#include <glib/gi18n.h>

#define SLICE_BYTES (4u << 20)

G_STATIC_ASSERT(DRT_SQTT_MAX_ENGINES <= DRT_MAX_ENGINES);

typedef struct {
    DrtWriter *writer;
    uint32_t stream;
    const DrtSqttCapture *capture;
    uint32_t engine;
    size_t done_bytes;
    size_t total_bytes;
    bool has_markers;
} Job;

static G_GNUC_PRINTF(2, 3) void add_note(const Job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = g_strdup_printf(_("Shader engine %u: %s"), job->engine, text);
    drt_writer_add_note(job->writer, job->stream, note);
}

static void note_ending(const Job *job, const DrtSqttDecoder *decoder)
{
    const size_t byte = decoder->nibble / 2;
    if (decoder->state == DRT_SQTT_UNKNOWN_TOKEN)
        add_note(job,
                 _("The token 0x%02x at byte %zu of %zu is not one of %s. The trace is shown up to "
                   "there. It is damaged, or from a GPU that Drawtime does not know."),
                 decoder->stop_byte, byte, decoder->size_bytes, decoder->format.name);
    else if (decoder->state == DRT_SQTT_TOO_LATE)
        add_note(job,
                 _("The timestamp at byte %zu of %zu is hours ahead. The trace is damaged, and is "
                   "shown up to there."),
                 byte, decoder->size_bytes);
    else if (decoder->state == DRT_SQTT_TOO_MANY_WAVES)
        add_note(job, _("Only the first %u waves are shown. Trace less work."),
                 DRT_MAX_ENGINE_WAVES);
    else if (decoder->size_bytes % DRT_SQTT_LINE_BYTES)
        add_note(job,
                 _("The trace is cut short at byte %zu, and is shown up to there. Copy or capture "
                   "it again."),
                 decoder->size_bytes);
    if (decoder->unfinished_waves)
        add_note(job,
                 _("The trace stops while waves are running, so they have no lifetime. It was cut "
                   "short, or its buffer was full. Waves without an end: %u."),
                 decoder->unfinished_waves);
}

static void note_losses(const Job *job, const DrtSqttDecoder *decoder)
{
    if (decoder->losses)
        add_note(job,
                 _("The GPU dropped tokens, first at cycle %lld. From there on, waves and "
                   "instructions may be missing, and markers are left out. Capture again without "
                   "instruction timing. Losses: %llu."),
                 (long long)decoder->first_loss_time, (unsigned long long)decoder->losses);
    if (decoder->unpaired)
        add_note(job,
                 _("Some waves lack their start or their end, so the occupancy may be off. "
                   "Unmatched tokens: %llu."),
                 (unsigned long long)decoder->unpaired);
    if (decoder->unknown_instructions)
        add_note(job,
                 _("Instructions of a type that is not known, such as 0x%02x, count as “Other”: "
                   "%llu."),
                 decoder->unknown_opcode, (unsigned long long)decoder->unknown_instructions);
    if (decoder->dropped_instructions)
        add_note(job,
                 _("A wave keeps %u instructions at most, and an engine 512 MiB of them. Left "
                   "out: %llu."),
                 DRT_MAX_WAVE_INSTRUCTIONS, (unsigned long long)decoder->dropped_instructions);
    if (decoder->format.traced_place < 0 && decoder->size_bytes)
        add_note(job, _("The trace has no header to say which SIMD its instructions are from, so "
                        "they are left out."));
}

/* Every engine's stream has the same ones. */
static void save_markers(Job *job, const DrtSqttDecoder *decoder)
{
    if (job->has_markers)
        return;
    const GArray *markers = drt_sqtt_markers_close(decoder->markers, decoder->last_wave_time);
    const char *problem = drt_sqtt_markers_get_problem(decoder->markers);
    for (guint i = 0; i < markers->len; i++)
        drt_writer_add_marker(job->writer, job->stream, i + 1,
                              &g_array_index(markers, DrtMarker, i));
    if (problem)
        add_note(job, "%s", problem);
    job->has_markers = markers->len || problem;
}

static void note_unknown_format(const Job *job, const DrtSqttStream *from)
{
    const int version = drt_sqtt_read_version(from->bytes, from->size_bytes);
    if (version >= 0)
        add_note(job, _("The trace is of version %d, but only those of RDNA 1 to 4 can be read."),
                 version);
    else if (from->size_bytes)
        add_note(job, _("The trace does not begin with the header of RDNA 1 to 4, which alone can "
                        "be read."));
}

static bool write_engine(Job *job, const DrtSqttStream *from, GError **error)
{
    const DrtSqttCapture *capture = job->capture;
    g_autoptr(DrtSqttDecoder) decoder =
        drt_sqtt_decoder_new(from->bytes, from->size_bytes, capture->generation);
    job->engine = from->engine;
    if (!decoder) {
        note_unknown_format(job, from);
        return true;
    }
    while (drt_sqtt_decoder_run(decoder, SLICE_BYTES)) {
        const size_t done_bytes = job->done_bytes + decoder->nibble / 2;
        if (g_cancellable_set_error_if_cancelled(capture->cancellable, error))
            return false;
        if (capture->progress)
            capture->progress((double)done_bytes / (double)job->total_bytes,
                              capture->progress_data);
    }
    drt_wave_writer_save(decoder->waves, job->writer, job->stream,
                         &(DrtEngineDescription){from->engine, decoder->format.name,
                                                 capture->clock_hz, capture->origin_ns,
                                                 drt_sqtt_dup_unit_name});
    note_ending(job, decoder);
    note_losses(job, decoder);
    save_markers(job, decoder);
    return !g_cancellable_set_error_if_cancelled(capture->cancellable, error) &&
           drt_writer_commit(job->writer, error);
}

bool drt_sqtt_write(DrtWriter *writer, uint32_t stream, const DrtSqttCapture *capture,
                    GError **error)
{
    Job job = {writer, stream, capture};
    for (uint32_t i = 0; i < capture->stream_count; i++)
        job.total_bytes += capture->streams[i].size_bytes;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        g_return_val_if_fail(capture->streams[i].engine < DRT_SQTT_MAX_ENGINES, false);
        if (!write_engine(&job, &capture->streams[i], error))
            return false;
        job.done_bytes += capture->streams[i].size_bytes;
    }
    return true;
}
