#include "config.h"

#include "engine/record/listener.h"

#include "engine/record/error.h"
#include "engine/record/program.h"
#include "engine/wire/message.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

struct DrtListener {
    GSocket *sockets[DRT_LISTENER_SOCKETS];
    char *name;
    char *folder;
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

DrtListener *drt_listener_new(GError **error)
{
    DrtListener *self = g_new0(DrtListener, 1);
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

    /* Not TMPDIR, which may be too long for an address; /tmp is also what containers share. Only
     * a program in another network namespace needs this one, so a read-only /tmp stops nothing. */
    g_autofree char *folder = g_strdup("/tmp/drawtime-XXXXXX");
    if (g_mkdtemp(folder)) {
        self->folder = g_steal_pointer(&folder);
        self->path = g_build_filename(self->folder, "socket", NULL);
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
