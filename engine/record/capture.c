#include "config.h"

#include "engine/record/capture.h"

#include "engine/record/error.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <paths.h>
#include <poll.h>

/* A pipe's whole capacity, so one read empties it. */
#define READ_BYTES (64 << 10)
#define MAX_PARTIAL_BYTES 3

struct DrtCapture {
    int fd;          /* blocking, because the drain shares its flags */
    int lifeline_fd; /* the drain wakes when this is closed */
    size_t partial_bytes;
    char text[MAX_PARTIAL_BYTES + READ_BYTES]; /* starts with a character that a read cut short */
};

static void leave_terminal(gpointer data)
{
    setsid();
}

/* Takes the lifeline's descriptor. */
static gboolean start_drain(int output_fd, int lifeline_fd, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_stdin_fd(launcher, lifeline_fd);
    g_subprocess_launcher_take_fd(launcher, fcntl(output_fd, F_DUPFD_CLOEXEC, 0), 3);
    g_subprocess_launcher_set_cwd(launcher, "/");
    g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);
    g_autoptr(GSubprocess) drain = g_subprocess_launcher_spawn(
        launcher, error, _PATH_BSHELL, "-c", "read -r _; command -p cat <&3", NULL);
    return drain != NULL;
}

DrtCapture *drt_capture_new(int *writing_fd, GError **error)
{
    int output[2] = {-1, -1};
    int lifeline[2] = {-1, -1};
    g_autoptr(GError) cause = NULL;
    gboolean started = g_unix_open_pipe(output, FD_CLOEXEC, &cause) &&
                       g_unix_open_pipe(lifeline, FD_CLOEXEC, &cause) &&
                       start_drain(output[0], lifeline[0], &cause);

    DrtCapture *self = g_new0(DrtCapture, 1);
    self->fd = output[0];
    self->lifeline_fd = lifeline[1];
    if (started) {
        *writing_fd = output[1];
        return self;
    }
    close(output[1]);
    drt_capture_free(self);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                _("Cannot capture the program's output: %s. Close some programs and try again."),
                cause->message);
    return NULL;
}

void drt_capture_free(DrtCapture *self)
{
    if (self->fd >= 0)
        close(self->fd);
    if (self->lifeline_fd >= 0)
        close(self->lifeline_fd);
    g_free(self);
}

int drt_capture_get_fd(const DrtCapture *self)
{
    return self->fd;
}

static size_t count_partial_bytes(const char *text, size_t length)
{
    for (size_t back = 1; back <= MIN(length, MAX_PARTIAL_BYTES); back++) {
        guchar byte = text[length - back];
        if ((byte & 0xc0) != 0x80)
            return (size_t)g_utf8_skip[byte] > back ? back : 0;
    }
    return 0;
}

char *drt_capture_read(DrtCapture *self)
{
    struct pollfd ready = {self->fd, POLLIN};
    if (poll(&ready, 1, 0) <= 0)
        return NULL;

    ssize_t count = read(self->fd, self->text + self->partial_bytes, READ_BYTES);
    if (count < 0)
        return NULL;
    if (count == 0) {
        close(self->fd);
        self->fd = -1;
    }

    size_t length = self->partial_bytes + count;
    self->partial_bytes = count > 0 ? count_partial_bytes(self->text, length) : 0;
    length -= self->partial_bytes;
    char *text = length > 0 ? g_utf8_make_valid(self->text, (gssize)length) : NULL;
    memmove(self->text, self->text + length, self->partial_bytes);
    return text;
}
