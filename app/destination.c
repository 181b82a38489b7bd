#include "config.h"

#include "app/destination.h"

#include "app/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean fail(const DrtDestination *self, const char *cause)
{
    drt_cli_say(_("Cannot write to %s: %s. Choose another place with -o."), self->name, cause);
    return FALSE;
}

/* A session that is being recorded is three files. */
static gboolean is_input(const struct stat *output, const char *input_path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    g_autofree char *real_path = realpath(input_path, NULL);
    for (size_t i = 0; real_path && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(real_path, suffixes[i], NULL);
        struct stat input;
        if (stat(path, &input) == 0 && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return TRUE;
    }
    return FALSE;
}

static int open_replacement(DrtDestination *self, const char *path, mode_t mode)
{
    self->replaced_path = realpath(path, NULL);
    if (!self->replaced_path || access(path, W_OK) != 0)
        return -1;
    self->partial_path = g_strconcat(self->replaced_path, ".XXXXXX", NULL);
    return g_mkstemp_full(self->partial_path, O_WRONLY | O_CLOEXEC, (int)(mode & ACCESSPERMS));
}

static void clear(DrtDestination *self)
{
    g_clear_object(&self->stream);
    g_clear_pointer(&self->partial_path, g_free);
    g_clear_pointer(&self->replaced_path, g_free);
}

gboolean drt_destination_open(DrtDestination *self, const char *path, gboolean force,
                              const char *input_path)
{
    gboolean is_standard = !path || g_str_equal(path, "-");
    *self = (DrtDestination){.name = is_standard ? _("standard output") : path};
    struct stat status;
    gboolean exists = (is_standard ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) == 0;
    if (exists && is_input(&status, input_path))
        return fail(self, _("it is the session itself"));

    int fd = -1;
    if (is_standard) {
        fd = STDOUT_FILENO;
    } else if (!exists) {
        self->partial_path = g_strdup(path);
        fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } else if (!S_ISREG(status.st_mode)) {
        fd = open(path, O_WRONLY | O_CLOEXEC);
    } else if (force) {
        fd = open_replacement(self, path, status.st_mode);
    } else {
        drt_cli_say(_("%s already exists. Choose another name, or replace it with --force."), path);
        return FALSE;
    }

    if (fd < 0) {
        fail(self, g_strerror(errno));
        clear(self);
        return FALSE;
    }
    self->stream = g_unix_output_stream_new(fd, !is_standard);
    return TRUE;
}

gboolean drt_destination_close(DrtDestination *self, const GError *error)
{
    g_autoptr(GError) close_error = NULL;
    if (!error && !g_output_stream_close(self->stream, NULL, &close_error))
        error = close_error;

    gboolean is_whole = !error;
    if (error && error->domain == G_IO_ERROR) {
        /* GIO puts "Error writing to file descriptor: " before the cause. */
        const char *colon = strstr(error->message, ": ");
        fail(self, colon ? colon + 2 : error->message);
    } else if (error) {
        drt_cli_say("%s", error->message);
    } else if (self->replaced_path && rename(self->partial_path, self->replaced_path) != 0) {
        is_whole = fail(self, g_strerror(errno));
    }

    if (!is_whole && self->partial_path)
        unlink(self->partial_path);
    clear(self);
    return is_whole;
}
