#include "config.h"

#include "engine/record/output.h"

#include "engine/record/error.h"
#include "engine/record/library.h"
#include "engine/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void drt_output_prepare_thread(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

/* Takes a writer's error and gives the DRT_RECORD_ERROR that says the same. */
static GError *convert_error(GError *cause)
{
    gboolean exists = g_error_matches(cause, DRT_SESSION_ERROR, DRT_SESSION_ERROR_EXISTS);
    cause->domain = DRT_RECORD_ERROR;
    cause->code = exists ? DRT_RECORD_ERROR_EXISTS : DRT_RECORD_ERROR_OUTPUT;
    return cause;
}

static GError *new_full_error(const DrtOutput *self)
{
    g_autofree char *shown = g_filename_display_name(self->path);
    return g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_OUTPUT,
                       _("Cannot go on recording to %s: its disk is nearly full. Free some space, "
                         "or record to another disk."),
                       shown);
}

static gboolean refuse(const DrtOutput *self, const char *cause, GError **error)
{
    g_autofree char *shown = g_filename_display_name(self->path);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_OUTPUT,
                _("Cannot replace %s: %s. Choose another file."), shown, cause);
    return FALSE;
}

/* Opening also folds in a killed recorder's log, so that the session is one file to move. */
static gboolean is_being_recorded(const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    return session && drt_session_get_info(session)->state == DRT_SESSION_RECORDING;
}

static gboolean move_aside(DrtOutput *self, GError **error)
{
    struct stat status;
    char *target = realpath(self->path, NULL);
    if (!target)
        return TRUE;
    g_free(self->path);
    self->path = target;

    if (stat(self->path, &status) != 0 || access(self->path, W_OK) != 0)
        return refuse(self, g_strerror(errno), error);
    if (!S_ISREG(status.st_mode))
        return refuse(self, _("it is not a plain file"), error);
    if (is_being_recorded(self->path))
        return refuse(self, _("it is still being recorded"), error);

    /* In plain sight, in case we are killed before either file is chosen. */
    g_autofree char *aside_path = g_strconcat(self->path, ".old-XXXXXX", NULL);
    int fd = g_mkstemp_full(aside_path, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return refuse(self, g_strerror(errno), error);
    close(fd);
    if (rename(self->path, aside_path) != 0) {
        refuse(self, g_strerror(errno), error);
        unlink(aside_path);
        return FALSE;
    }
    self->aside_path = g_steal_pointer(&aside_path);
    return TRUE;
}

static char *dup_absolute(const char *path)
{
    /* Not canonical: ".." after a symbolic link is the kernel's to resolve. */
    g_autofree char *folder = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

gboolean drt_output_open(DrtOutput *self, const char *path, const char *program_name,
                         const DrtWriterOptions *options, GError **error)
{
    self->path = path ? dup_absolute(path) : drt_library_reserve(program_name, error);
    if (!self->path || (path && options->replace && !move_aside(self, error)))
        return FALSE;

    DrtWriterOptions writer_options = *options;
    writer_options.replace |= !path;
    GError *cause = NULL;
    self->writer = drt_writer_new(self->path, &writer_options, &cause);
    if (self->writer && !drt_writer_get_usage(self->writer).nearly_full)
        return TRUE;

    g_propagate_error(error, cause ? convert_error(cause) : new_full_error(self));
    if (!path && !self->writer)
        unlink(self->path);
    drt_output_discard(self);
    return FALSE;
}

void drt_output_keep(DrtOutput *self)
{
    if (self->aside_path)
        unlink(self->aside_path);
    g_clear_pointer(&self->aside_path, g_free);
}

void drt_output_discard(DrtOutput *self)
{
    g_clear_pointer(&self->writer, drt_writer_discard);
    if (self->aside_path)
        rename(self->aside_path, self->path);
    g_clear_pointer(&self->aside_path, g_free);
}

void drt_output_clear(DrtOutput *self)
{
    g_clear_pointer(&self->writer, drt_writer_free);
    g_clear_pointer(&self->path, g_free);
    g_clear_pointer(&self->aside_path, g_free);
}

gboolean drt_output_commit(DrtOutput *self, GError **first)
{
    GError *error = NULL;
    if (drt_writer_commit(self->writer, &error))
        return TRUE;
    drt_keep_first_error(first, convert_error(error));
    return FALSE;
}

gboolean drt_output_measure(DrtOutput *self, DrtRecorderStatus *status, GError **first)
{
    const DrtWriterUsage usage = drt_writer_get_usage(self->writer);
    status->size_bytes = usage.size_bytes;
    if (usage.nearly_full && first)
        drt_keep_first_error(first, new_full_error(self));
    return !usage.nearly_full;
}

void drt_output_finish(DrtOutput *self, DrtEnding ending, int ending_status,
                       DrtRecorderStatus *status, GError **first)
{
    GError *error = NULL;
    if (!status->has_work)
        drt_output_discard(self);
    else if (!drt_writer_finish(self->writer, ending, ending_status, &error))
        drt_keep_first_error(first, convert_error(error));
    status->size_bytes = self->writer ? drt_writer_get_usage(self->writer).size_bytes : 0;
    status->state = DRT_RECORDER_FINISHED;
    drt_output_clear(self);
}
