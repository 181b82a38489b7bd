/* A file that holds one SQTT stream and nothing else, and so no clock rate. */
#include "backends/amd/sources.h"

#include "backends/amd/sqtt-format.h"

#include <glib/gi18n.h>

#define STREAM 1

static bool has_header(const uint8_t *bytes, size_t size_bytes)
{
    const int version = drt_sqtt_read_version(bytes, size_bytes);
    return version >= 1 && version <= DRT_SQTT_RDNA4;
}

/* By its name too, so that one without a header is told what it lacks. */
static bool recognise(DrtLog *log)
{
    g_autofree char *name = g_ascii_strdown(log->path, -1);
    return has_header((const uint8_t *)log->head->str, log->head->len) ||
           (log->head->len && g_str_has_suffix(name, ".sqtt"));
}

/* Tools that write a file for each engine have "se3" in its name. */
static uint32_t find_engine(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_auto(GStrv) parts =
        g_regex_split_simple("^.*(?<![a-z])se_?(\\d\\d?)(?!\\d)", name, G_REGEX_CASELESS, 0);
    const uint64_t engine = g_strv_length(parts) > 1 ? g_ascii_strtoull(parts[1], NULL, 10) : 0;
    return engine < DRT_SQTT_MAX_ENGINES ? engine : 0;
}

static void read_stream(DrtLog *log)
{
    g_autoptr(GBytes) bytes = drt_log_map(log);
    if (!bytes)
        return;
    DrtSqttStream from = {.engine = find_engine(log->path)};
    from.bytes = g_bytes_get_data(bytes, &from.size_bytes);
    const int version = drt_sqtt_read_version(from.bytes, from.size_bytes);
    if (version < 0)
        drt_log_fail(log, _("it lacks the header that tells which GPU a thread trace is from. Give "
                            "the stream from its first byte, or the .rgp file that holds it."));
    else if (!has_header(from.bytes, from.size_bytes))
        drt_log_fail(log,
                     _("it is a thread trace of version %d, which is not from an RDNA 1 to 4 GPU. "
                       "Open it with AMD’s own tools."),
                     version);
    if (log->error)
        return;
    drt_writer_add_stream(
        log->writer, STREAM,
        &(DrtStreamDescription){.process = log->program, .vendor_id = DRT_AMD_VENDOR_ID});
    drt_sqtt_write(log->writer, STREAM,
                   &(DrtSqttCapture){&from, 1, .cancellable = log->cancellable,
                                     .progress = log->options->progress,
                                     .progress_data = log->options->progress_data},
                   &log->error);
    drt_writer_end_stream(log->writer, STREAM);
}

const DrtLogFormat drt_sqtt_log_format = {"SQTT", recognise, read_stream, .is_frameless = true};
