#include "config.h"

#include "engine/record/trace-keeper.h"

#include "engine/session/trace-files.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

/* For the rest of the recording. */
#define SPARE_BYTES (256u << 20)

typedef struct {
    DrtFoundTrace *found;
    DrtTraceFile file;
    uint32_t parts;
} Waiting;

void drt_trace_keeper_add(DrtTraceKeeper *self, DrtFoundTrace *found, int64_t time_ns)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting = (Waiting){found, {++self->numbered, time_ns, found->size_bytes}};
    g_strlcpy(waiting->file.name, found->name, sizeof waiting->file.name);
    g_autofree char *unique = g_uuid_string_random();
    char *name = g_strdup_printf("drawtime-%.8s-%s", unique, found->name);
    if (renameat2(found->folder_fd, found->name, found->folder_fd, name, RENAME_NOREPLACE) == 0) {
        g_free(found->name);
        found->name = name;
    } else {
        g_free(name);
    }
    g_queue_push_tail(&self->waiting, waiting);

    g_autofree char *text = g_strdup_printf(_("Thread trace %u"), self->numbered);
    drt_sink_add_mark(self->sink, time_ns, text);
}

/* Returns why it failed, or NULL. */
static const char *store_part(DrtWriter *writer, Waiting *waiting)
{
    const uint64_t offset = (uint64_t)waiting->parts * DRT_TRACE_PART_BYTES;
    const uint64_t left_bytes = waiting->file.size_bytes - offset;
    if (waiting->file.number > DRT_MAX_TRACE_FILES)
        return _("it has as many as it can hold");
    /* Some file systems do not say. */
    const uint64_t free_bytes = waiting->parts ? 0 : drt_writer_get_usage(writer).free_bytes;
    if (free_bytes && free_bytes < left_bytes + SPARE_BYTES)
        return _("its disk is too full");
    const size_t size_bytes = MIN(left_bytes, DRT_TRACE_PART_BYTES);
    g_autofree void *bytes = g_malloc(size_bytes);
    errno = ENODATA;
    if (pread(waiting->found->fd, bytes, size_bytes, (off_t)offset) != (ssize_t)size_bytes)
        return g_strerror(errno);
    drt_writer_add_trace_part(writer, waiting->file.number, waiting->parts++, bytes, size_bytes);
    if (size_bytes == left_bytes)
        drt_writer_add_trace_file(writer, &waiting->file);
    /* The writer keeps its fault for the recorder's own commit. */
    return drt_writer_commit(writer, NULL) ? NULL : _("it cannot be written");
}

gboolean drt_trace_keeper_step(DrtTraceKeeper *self)
{
    Waiting *waiting = g_queue_peek_head(&self->waiting);
    if (!waiting)
        return FALSE;
    const char *cause = store_part(self->sink->writer, waiting);
    if (cause) {
        drt_sink_print_note(
            self->sink, 0,
            _("Thread trace %u is not in the session: %s. It stays as %s/%s; save it from there."),
            waiting->file.number, cause, self->folder, waiting->found->name);
    } else if ((uint64_t)waiting->parts * DRT_TRACE_PART_BYTES >= waiting->file.size_bytes) {
        unlinkat(waiting->found->folder_fd, waiting->found->name, 0);
        self->kept++;
    } else {
        return TRUE;
    }
    drt_found_trace_free(waiting->found);
    g_free(g_queue_pop_head(&self->waiting));
    return TRUE;
}
