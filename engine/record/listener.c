#include "config.h"

#include "engine/record/listener.h"

#include "engine/record/error.h"
#include "engine/record/program.h"
#include "engine/wire/message.h"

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

static GSocket *listen_at(const char *address, GUnixSocketAddressType type, GError **error)
{
    g_autoptr(GSocketAddress) place = g_unix_socket_address_new_with_type(address, -1, type);
    g_autoptr(GSocket) socket =
        g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);
    if (!socket)
        return NULL;
    g_socket_set_listen_backlog(socket, SOMAXCONN);
    if (!g_socket_bind(socket, place, FALSE, error) || !g_socket_listen(socket, error))
        return NULL;
    return g_steal_pointer(&socket);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Those of recorders that were killed. A live one has locked its folder before there is a socket.
 */
static void remove_stale_folders(void)
{
    glob_t found = {0};
    glob(FOLDER_PREFIX "??????", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const int fd = open_folder(found.gl_pathv[i]);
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

DrtListener *drt_listener_new(GError **error)
{
    DrtListener *self = g_new0(DrtListener, 1);
    self->folder_fd = -1;
    g_autofree char *random = g_uuid_string_random();
    g_autoptr(GError) cause = NULL;
    self->name = g_strconcat("drawtime-recorder-", random, NULL);
    self->sockets[0] = listen_at(self->name, G_UNIX_SOCKET_ADDRESS_ABSTRACT, &cause);
    if (!self->sockets[0]) {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Cannot listen for the program: %s. If Drawtime runs in a sandbox, allow it "
                      "Unix sockets."),
                    cause->message);
        drt_listener_free(self);
        return NULL;
    }

    remove_stale_folders();

    /* Not TMPDIR, which may be too long for an address; /tmp is also what containers share. Only
     * a program in another network namespace needs this one, so a read-only /tmp stops nothing. */
    g_autofree char *folder = g_strdup(FOLDER_PREFIX "XXXXXX");
    if (g_mkdtemp(folder)) {
        self->folder = g_steal_pointer(&folder);
        self->folder_fd = open_folder(self->folder);
        if (self->folder_fd >= 0)
            flock(self->folder_fd, LOCK_EX | LOCK_NB);
        self->path = g_build_filename(self->folder, SOCKET_NAME, NULL);
        self->sockets[1] = listen_at(self->path, G_UNIX_SOCKET_ADDRESS_PATH, NULL);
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

gboolean drt_listener_is_known(const DrtListener *self)
{
    g_autofree char *variable = g_strconcat(DRT_ENV_SOCKET "=", self->name, NULL);
    return drt_any_process_has_variable(variable);
}

int drt_listener_get_fd(const DrtListener *self, int index)
{
    return self->sockets[index] ? g_socket_get_fd(self->sockets[index]) : -1;
}

int drt_listener_accept(DrtListener *self, struct ucred *peer)
{
    for (int i = 0; i < DRT_LISTENER_SOCKETS && self->sockets[i]; i++) {
        int fd =
            accept4(g_socket_get_fd(self->sockets[i]), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            socklen_t size_bytes = sizeof *peer;
            *peer = (struct ucred){.uid = (uid_t)-1};
            getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size_bytes);
            return fd;
        }
    }
    return -1;
}
