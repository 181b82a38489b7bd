#include "engine/formats/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void fail(const DrtOutfile *self, int code, const char *cause, GError **error)
{
    g_set_error(error, G_IO_ERROR, code, _("Cannot write to %s: %s. Choose another place."),
                self->name, cause);
}

static void fail_errno(const DrtOutfile *self, GError **error)
{
    fail(self, g_io_error_from_errno(errno), g_strerror(errno), error);
}

/* A session that is being recorded is three files. */
static gboolean is_input(const struct stat *output, const char *input_path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    g_autofree char *real_path = input_path ? realpath(input_path, NULL) : NULL;
    for (size_t i = 0; real_path && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(real_path, suffixes[i], NULL);
        struct stat input;
        if (stat(path, &input) == 0 && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return TRUE;
    }
    return FALSE;
}

static int open_draft(DrtOutfile *self, const char *path, const struct stat *old)
{
    self->path = old ? realpath(path, NULL) : g_strdup(path);
    if (old && (!self->path || access(path, W_OK) != 0))
        return -1;
    g_autofree char *folder = g_path_get_dirname(self->path);
    self->draft_path = g_build_filename(folder, ".drawtime-XXXXXX", NULL);
    const mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE;
    const int fd = g_mkstemp_full(self->draft_path, O_WRONLY | O_CLOEXEC, (int)mode);
    /* The umask is for new files. Some file systems have no modes to set. */
    if (fd >= 0 && old)
        fchmod(fd, mode);
    return fd;
}

static void clear(DrtOutfile *self)
{
    g_clear_object(&self->stream);
    g_clear_pointer(&self->name, g_free);
    g_clear_pointer(&self->path, g_free);
    g_clear_pointer(&self->draft_path, g_free);
}

gboolean drt_outfile_open(DrtOutfile *self, const char *path, gboolean replace,
                          const char *input_path, GError **error)
{
    *self = (DrtOutfile){.name = g_filename_display_name(path ? path : _("standard output")),
                         .replace = replace};
    struct stat status;
    gboolean exists = (path ? stat(path, &status) : fstat(STDOUT_FILENO, &status)) == 0;
    gboolean is_special = !path || (exists && !S_ISREG(status.st_mode));
    int fd = -1;
    if (exists && is_input(&status, input_path)) {
        fail(self, G_IO_ERROR_BUSY, _("it is the session itself"), error);
    } else if (exists && !is_special && !replace) {
        fail(self, G_IO_ERROR_EXISTS, _("it already exists"), error);
    } else {
        if (is_special)
            fd = path ? open(path, O_WRONLY | O_CLOEXEC) : STDOUT_FILENO;
        else
            fd = open_draft(self, path, exists ? &status : NULL);
        if (fd < 0)
            fail_errno(self, error);
    }
    if (fd < 0)
        clear(self);
    else
        self->stream = g_unix_output_stream_new(fd, path != NULL);
    return fd >= 0;
}

static gboolean finish(DrtOutfile *self, GError **error)
{
    int fd = g_unix_output_stream_get_fd(G_UNIX_OUTPUT_STREAM(self->stream));
    gboolean exists = self->path && access(self->path, F_OK) == 0;
    if (exists && !self->replace) {
        fail(self, G_IO_ERROR_EXISTS, _("it already exists"), error);
        return FALSE;
    }
    /* A good file gives way only to one that is on the disk. */
    if ((exists && fdatasync(fd) != 0) || !g_output_stream_close(self->stream, NULL, NULL) ||
        (self->path && rename(self->draft_path, self->path) != 0)) {
        fail_errno(self, error);
        return FALSE;
    }
    return TRUE;
}

gboolean drt_outfile_close(DrtOutfile *self, const GError *fault, GError **error)
{
    if (fault && fault->domain == G_IO_ERROR && fault->code != G_IO_ERROR_CANCELLED) {
        /* GIO puts "Error writing to file descriptor: " before the cause. */
        const char *colon = strstr(fault->message, ": ");
        fail(self, fault->code, colon ? colon + 2 : fault->message, error);
    } else if (fault) {
        g_propagate_error(error, g_error_copy(fault));
    }
    gboolean is_whole = !fault && finish(self, error);
    if (!is_whole && self->draft_path)
        unlink(self->draft_path);
    clear(self);
    return is_whole;
}
