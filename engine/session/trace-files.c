#include "config.h"

#include "engine/session/trace-files.h"

#include "engine/session/inputs.h"
#include "engine/session/rows.h"

#include <glib/gi18n-lib.h>

void drt_writer_add_trace_part(DrtWriter *self, uint32_t number, uint32_t part, const void *bytes,
                               size_t size_bytes)
{
    DrtRow row = {DRT_TABLE_TRACE_PARTS, DRT_TRACE_PART_ID(number, part)};
    drt_row_set_blob(&row, DRT_TRACE_PART_DATA, bytes, (int64_t)size_bytes);
    drt_writer_add_row(self, 0, &row);
}

void drt_writer_add_trace_file(DrtWriter *self, const DrtTraceFile *file)
{
    DrtRow row = {DRT_TABLE_TRACE_FILES, file->number};
    drt_row_set(&row, DRT_TRACE_FILE_TIME, file->time_ns);
    drt_row_set(&row, DRT_TRACE_FILE_SIZE, (int64_t)file->size_bytes);
    drt_row_set_text(&row, DRT_TRACE_FILE_NAME, file->name);
    drt_writer_add_row(self, 0, &row);
}

static void set_name(DrtTraceFile *file, const char *text)
{
    drt_copy_valid_text(file->name, *text ? text : "trace", sizeof file->name);
    for (char *at = file->name; *at; at++) {
        if (*at == '/' || g_ascii_iscntrl(*at) || (*at == '.' && at == file->name))
            *at = '_';
    }
}

GArray *drt_session_list_trace_files(DrtSession *self, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(DrtTraceFile));
    drt_session_begin(self);
    DrtQuery query = DRT_SELECT(self,
                                "SELECT id, time_ns, size_bytes, name FROM trace_files"
                                " WHERE stream = 0 AND id BETWEEN 1 AND ? ORDER BY id",
                                DRT_MAX_TRACE_FILES);
    while (files->len < DRT_MAX_TRACE_FILES && drt_query_step(&query)) {
        DrtTraceFile file = {.number = drt_query_read_count(&query)};
        file.time_ns = drt_clamp_time(drt_query_read_integer(&query));
        file.size_bytes = drt_query_read_count(&query);
        set_name(&file, drt_query_peek_text(&query));
        g_array_append_val(files, file);
    }
    drt_query_clear(&query);
    return drt_session_end(self, error) ? g_steal_pointer(&files) : NULL;
}

/* A transaction for each, since the session may be live. */
static GBytes *read_part(DrtSession *self, const DrtTraceFile *file, uint32_t part, GError **error)
{
    drt_session_begin(self);
    DrtQuery query = DRT_SELECT(self, "SELECT data FROM trace_parts WHERE stream = 0 AND id = ?",
                                DRT_TRACE_PART_ID(file->number, part));
    const int64_t blob = drt_query_step(&query) ? drt_query_read_integer(&query) : 0;
    drt_query_clear(&query);
    g_autoptr(GBytes) bytes = drt_session_dup_blob(self, blob);
    if (!drt_session_end(self, error))
        return NULL;
    const uint64_t left_bytes = file->size_bytes - (uint64_t)part * DRT_TRACE_PART_BYTES;
    if (bytes && g_bytes_get_size(bytes) == MIN(left_bytes, DRT_TRACE_PART_BYTES))
        return g_steal_pointer(&bytes);
    g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_DAMAGED,
                _("Part of thread trace %u is missing from the session, which was damaged. Copy "
                  "the session again from its source, or capture another trace."),
                file->number);
    return NULL;
}

bool drt_session_write_trace_file(DrtSession *self, const DrtTraceFile *file, GOutputStream *stream,
                                  GCancellable *cancellable, GError **error)
{
    for (uint32_t part = 0; (uint64_t)part * DRT_TRACE_PART_BYTES < file->size_bytes; part++) {
        g_autoptr(GBytes) bytes = read_part(self, file, part, error);
        if (!bytes || !g_output_stream_write_all(stream, g_bytes_get_data(bytes, NULL),
                                                 g_bytes_get_size(bytes), NULL, cancellable, error))
            return false;
    }
    return true;
}
