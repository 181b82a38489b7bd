#include "config.h"

#include "engine/record/listener.h"

#include "engine/record/error.h"
#include "engine/record/folders.h"
#include "engine/record/sockets.h"
#include "engine/wire/attach.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "/tmp/drawtime-socket-"
#define SOCKET_NAME "socket"

struct DrtListener {
    GSocket *sockets[DRT_LISTENER_SOCKETS];
    char *name;
    char *folder;
    int folder_fd; /* locked for as long as the socket is in use; or -1 */
    char *path;
};

/* Those of recorders that were killed. A live one has locked its folder before there is a socket.
 */
static void remove_stale_folders(void)
{
    glob_t found = {0};
    glob(FOLDER_PREFIX "??????", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const int fd = drt_open_folder(found.gl_pathv[i]);
        if (fd < 0)
            continue;
        struct stat status;
        if (fstatat(fd, SOCKET_NAME, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISSOCK(status.st_mode) && status.st_uid == geteuid() &&
            flock(fd, LOCK_EX | LOCK_NB) == 0 && unlinkat(fd, SOCKET_NAME, 0) == 0)
            rmdir(found.gl_pathv[i]);
        close(fd);
    }
    globfree(&found);
}

/* Takes the name. */
static DrtListener *new_abstract(char *name, GError **error)
{
    DrtListener *self = g_new0(DrtListener, 1);
    self->folder_fd = -1;
    g_autoptr(GError) cause = NULL;
    self->name = name;
    self->sockets[0] = drt_listen_at(self->name, G_UNIX_SOCKET_ADDRESS_ABSTRACT, &cause);
    if (!self->sockets[0]) {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Cannot listen for the program: %s. If Drawtime runs in a sandbox, allow it "
                      "Unix sockets."),
                    cause->message);
        drt_listener_free(self);
        return NULL;
    }
    return self;
}

DrtListener *drt_listener_new_waiting(const char *process_name, GError **error)
{
    return new_abstract(g_strdup_printf(DRT_WAITER_SOCKET_PREFIX "%08x%08x/%.*s", g_random_int(),
                                        g_random_int(), DRT_WAITER_NAME_BYTES, process_name),
                        error);
}

DrtListener *drt_listener_new(GError **error)
{
    g_autofree char *random = g_uuid_string_random();
    DrtListener *self = new_abstract(g_strconcat("drawtime-recorder-", random, NULL), error);
    if (!self)
        return NULL;

    remove_stale_folders();

    /* Not TMPDIR, which may be too long for an address; /tmp is also what containers share. Only
     * a program in another network namespace needs this one, so a read-only /tmp stops nothing. */
    g_autofree char *folder = g_strdup(FOLDER_PREFIX "XXXXXX");
    if (g_mkdtemp(folder)) {
        self->folder = g_steal_pointer(&folder);
        self->folder_fd = drt_open_folder(self->folder);
        if (self->folder_fd >= 0)
            flock(self->folder_fd, LOCK_EX | LOCK_NB);
        self->path = g_build_filename(self->folder, SOCKET_NAME, NULL);
        self->sockets[1] = drt_listen_at(self->path, G_UNIX_SOCKET_ADDRESS_PATH, NULL);
    }
    return self;
}

void drt_listener_free(DrtListener *self)
{
    for (int i = 0; i < DRT_LISTENER_SOCKETS; i++)
        g_clear_object(&self->sockets[i]);
    if (self->folder) {
        unlink(self->path);
        rmdir(self->folder);
    }
    if (self->folder_fd >= 0)
        close(self->folder_fd);
    g_free(self->name);
    g_free(self->folder);
    g_free(self->path);
    g_free(self);
}

GStrv drt_listener_announce(const DrtListener *self, GStrv environment)
{
    environment = g_environ_setenv(environment, DRT_ENV_SOCKET, self->name, TRUE);
    return self->sockets[1] ? g_environ_setenv(environment, DRT_ENV_SOCKET_PATH, self->path, TRUE)
                            : g_environ_unsetenv(environment, DRT_ENV_SOCKET_PATH);
}

int drt_listener_get_fd(const DrtListener *self, int index)
{
    return self->sockets[index] ? g_socket_get_fd(self->sockets[index]) : -1;
}

int drt_listener_accept(DrtListener *self, struct ucred *peer)
{
    for (int i = 0; i < DRT_LISTENER_SOCKETS && self->sockets[i]; i++) {
        const int fd = drt_accept(self->sockets[i], peer);
        if (fd >= 0)
            return fd;
    }
    return -1;
}
