/* The thread traces that a driver wrote during a recording, each kept whole inside the session, so
 * that it goes wherever the session goes. The thread of the writer or the session. */
#pragma once

#include "engine/session/session.h"
#include "engine/session/writer.h"

#include <gio/gio.h>

#define DRT_TRACE_PART_BYTES (4u << 20)
#define DRT_MAX_TRACE_FILES 1000

typedef struct {
    uint32_t number; /* from 1 */
    int64_t time_ns; /* when the driver wrote it */
    uint64_t size_bytes;
    char name[256]; /* the driver's for it, in UTF-8, and safe as a file's name */
} DrtTraceFile;

/* First all its parts, from 0, and then the file, which is listed only from then on. */
void drt_writer_add_trace_part(DrtWriter *self, uint32_t number, uint32_t part, const void *bytes,
                               size_t size_bytes);
void drt_writer_add_trace_file(DrtWriter *self, const DrtTraceFile *file);

/* Of DrtTraceFile, by number. */
GArray *drt_session_list_trace_files(DrtSession *self, GError **error);

/* The very bytes that the driver wrote, or an error. */
bool drt_session_write_trace_file(DrtSession *self, const DrtTraceFile *file, GOutputStream *stream,
                                  GCancellable *cancellable, GError **error);
