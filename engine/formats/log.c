#include "engine/formats/log.h"

#include "engine/counters/naming.h"
#include "engine/session/inputs.h"

#include <glib/gi18n.h>
#include <math.h>

#define BUFFER_BYTES (64u << 10)
#define READS_IN_COMMIT 256
#define ID_SUFFIX_BYTES 8

void drt_log_fail(DrtLog *self, const char *format, ...)
{
    if (self->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *cause = g_utf8_make_valid(text, -1);
    self->error = g_error_new(DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED, _("Cannot read %s: %s"),
                              self->name, cause);
}

bool drt_log_check(const DrtLog *self, GError **error)
{
    if (self->error)
        g_propagate_error(error, g_error_copy(self->error));
    return !self->error;
}

void drt_log_add_note(DrtLog *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    drt_writer_add_note(self->writer, 0, text);
}

static void fail_reading(DrtLog *self, const char *cause)
{
    drt_log_fail(self, _("%s. Check the file, or choose another."), cause);
}

/* MangoHud and VulkanProfiler write PROGRAM_DATE, the latter with a pid between the two. */
static void read_name(DrtLog *self, const char *path, time_t written)
{
    g_autofree char *file = g_filename_display_basename(path);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(.+?)(?:_\\d+)?_(\\d{4}-\\d\\d-\\d\\d)_(\\d\\d-\\d\\d-\\d\\d)", file, 0, 0);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) date = NULL;
    if (g_strv_length(parts) > 3) {
        g_autofree char *text = g_strconcat(parts[2], "T", g_strdelimit(parts[3], "-", ':'), NULL);
        date = g_date_time_new_from_iso8601(text, zone);
        self->program = g_strdup(parts[1]);
    } else {
        const char *dot = strrchr(file, '.');
        self->program = dot && dot > file ? g_strndup(file, dot - file) : g_strdup(file);
    }
    if (!date)
        date = g_date_time_new_from_unix_local(written);
    self->date = date ? g_date_time_format(date, "%Y-%m-%dT%H:%M:%S%:z") : NULL;
}

/* PowerShell and a spreadsheet's "Unicode text" are UTF-16. */
static void read_mark(DrtLog *self)
{
    char mark[4] = "";
    g_input_stream_read_all(self->file, mark, sizeof mark - 1, NULL, NULL, NULL);
    if (g_str_equal(mark, "\xef\xbb\xbf"))
        self->mark_bytes = 3;
    else if (g_str_has_prefix(mark, "\xff\xfe") || g_str_has_prefix(mark, "\xfe\xff"))
        self->encoding = "UTF-16";
}

void drt_log_init(DrtLog *self, const char *path, const DrtImportOptions *options,
                  GCancellable *cancellable)
{
    *self = (DrtLog){.name = g_filename_display_name(path),
                     .head = g_string_new(NULL),
                     .passes = 1,
                     .path = path,
                     .options = options,
                     .cancellable = cancellable,
                     .buffer = g_malloc(BUFFER_BYTES),
                     .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    struct stat status;
    const char *cause = drt_explain_unreadable(path, &status);
    if (cause) {
        fail_reading(self, cause);
        return;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    self->file = G_INPUT_STREAM(g_file_read(file, NULL, &self->error));
    if (!self->file)
        return;
    self->size_bytes = status.st_size;
    read_name(self, path, status.st_mtime);
    read_mark(self);
    drt_log_rewind(self);
    size_t size_bytes;
    const char *head = drt_log_read(self, &size_bytes);
    g_string_append_len(self->head, head, (gssize)size_bytes);
    self->pass = 0;
}

void drt_log_clear(DrtLog *self)
{
    g_clear_object(&self->text);
    g_clear_object(&self->file);
    g_clear_error(&self->error);
    g_string_free(self->head, TRUE);
    g_free(self->name);
    g_free(self->program);
    g_free(self->date);
    g_free(self->buffer);
    g_hash_table_unref(self->ids);
}

void drt_log_rewind(DrtLog *self)
{
    self->pass++;
    g_clear_object(&self->text);
    if (self->error ||
        !g_seekable_seek(G_SEEKABLE(self->file), self->mark_bytes, G_SEEK_SET, NULL, &self->error))
        return;
    g_autoptr(GCharsetConverter) converter =
        self->encoding ? g_charset_converter_new("UTF-8", self->encoding, &self->error) : NULL;
    self->text = converter ? g_object_new(G_TYPE_CONVERTER_INPUT_STREAM, "base-stream", self->file,
                                          "converter", converter, "close-base-stream", FALSE, NULL)
                           : g_object_ref(self->file);
}

const char *drt_log_read(DrtLog *self, size_t *size_bytes)
{
    *size_bytes = 0;
    if (self->error || g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        return self->buffer;
    /* A log that is still being written is the same in every pass. */
    int64_t done_bytes = g_seekable_tell(G_SEEKABLE(self->file));
    size_t wanted_bytes =
        self->encoding ? BUFFER_BYTES : MIN(BUFFER_BYTES, self->size_bytes - done_bytes);
    g_autoptr(GError) error = NULL;
    if (!g_input_stream_read_all(self->text, self->buffer, wanted_bytes, size_bytes, NULL, &error))
        fail_reading(self, error->message);
    double fraction = MIN((double)done_bytes / (double)self->size_bytes, 1);
    if (self->writer)
        drt_log_advance(self, (self->pass - 1 + fraction) / self->passes);
    return self->buffer;
}

GBytes *drt_log_map(DrtLog *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->path, FALSE, &error);
    if (!file)
        fail_reading(self, error->message);
    return self->error ? NULL : g_mapped_file_get_bytes(file);
}

bool drt_log_advance(DrtLog *self, double fraction)
{
    if (self->error || g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        return false;
    if (++self->reads % READS_IN_COMMIT == 0)
        drt_writer_commit(self->writer, &self->error);
    if (self->options->progress)
        self->options->progress(fraction, self->options->progress_data);
    return !self->error;
}

uint32_t drt_log_add_counter(DrtLog *self, uint32_t stream, const char *source,
                             const DrtLogCounter *counter)
{
    return drt_writer_add_counter(
        self->writer, stream,
        &(DrtCounter){counter->id, counter->name, counter->group, counter->description, source,
                      .traits = {.unit = counter->unit,
                                 .type = DRT_COUNTER_REAL,
                                 .sampling = DRT_SAMPLING_STREAMING,
                                 .aggregation = counter->unit == DRT_UNIT_NANOSECONDS
                                                    ? DRT_AGGREGATE_SUM
                                                    : DRT_AGGREGATE_MEAN,
                                 .flags = DRT_COUNTER_DEFAULT}});
}

void drt_log_make_counter_id(DrtLog *self, const char *prefix, const char *name, char *id,
                             size_t id_bytes)
{
    drt_counter_make_id(prefix, name, id, id_bytes - ID_SUFFIX_BYTES);
    if (g_str_equal(id, prefix))
        g_strlcat(id, "counter", id_bytes - ID_SUFFIX_BYTES);
    char *suffix = strchr(id, '\0');
    for (uint32_t number = 2; g_hash_table_contains(self->ids, id); number++)
        g_snprintf(suffix, ID_SUFFIX_BYTES, "_%u", number);
    g_hash_table_add(self->ids, g_strdup(id));
}

void drt_log_add_frame(DrtLog *self, DrtLogFrames *frames, double duration_ns, double clock_ns,
                       double slack_ns, double gpu_busy_ns)
{
    if (!((double)frames->end_ns + duration_ns < DRT_LOG_MAX_NS) || clock_ns > DRT_LOG_MAX_NS ||
        gpu_busy_ns > DRT_LOG_MAX_NS) {
        drt_log_fail(self, _("its times run to months. Check that its numbers are unchanged."));
        return;
    }
    frames->start_ns = frames->end_ns;
    if (clock_ns > (double)frames->end_ns + slack_ns) {
        frames->start_ns = llround(clock_ns);
        frames->gaps += frames->count > 0;
    }
    frames->end_ns = frames->start_ns + llround(duration_ns);
    if (!frames->count)
        drt_writer_set_delimiter(self->writer, frames->stream,
                                 &(DrtDelimiterMessage){0, DRT_DELIMITER_PRESENT});
    drt_writer_add_frame(
        self->writer, frames->stream,
        &(DrtFrameMessage){frames->start_ns, frames->end_ns, DRT_UNMEASURED, DRT_UNMEASURED,
                           gpu_busy_ns >= 0 ? llround(gpu_busy_ns) : DRT_UNMEASURED,
                           frames->count++, .mode = DRT_MODE_FRAME});
    self->frames++;
}

void drt_log_note_empty_rows(DrtLog *self, uint64_t count)
{
    if (count)
        drt_log_add_note(self,
                         ngettext("%lu row of the log has no frame time, and was left out.",
                                  "%lu rows of the log have no frame time, and were left out.",
                                  count),
                         (gulong)count);
}
