#include "engine/record/sockets.h"

#include "engine/record/networks.h"
#include "engine/wire/attach.h"

#include <errno.h>
#include <sys/un.h>
#include <unistd.h>

/* In a line of /proc/net/unix: the flags of a socket that listens, and the type of a stream. */
#define LISTENING " 00010000 0001 "

GSocket *drt_listen_at(const char *address, GUnixSocketAddressType type, GError **error)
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

/* With a pid, those of its network namespace. */
static void add_sockets(GStrvBuilder *builder, const char *prefix, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/net/unix", pid);
    g_autofree char *text = NULL;
    g_file_get_contents(pid ? path : "/proc/net/unix", &text, NULL, NULL);
    char *rest = NULL;
    for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *name = strstr(line, " @");
        if (!name || !g_str_has_prefix(name + 2, prefix) || !strstr(line, LISTENING))
            continue;
        g_autofree char *placed_name = g_strdup_printf("%d%s", pid, name + 2);
        g_strv_builder_add(builder, pid ? placed_name : name + 2);
    }
}

GStrv drt_list_sockets(const char *prefix)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_sockets(builder, prefix, 0);
    return g_strv_builder_end(builder);
}

GStrv drt_list_agent_sockets(void)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_sockets(builder, DRT_AGENT_SOCKET_PREFIX, 0);
    g_autoptr(GArray) members = drt_list_other_networks();
    for (guint i = 0; i < members->len; i++)
        add_sockets(builder, DRT_AGENT_SOCKET_PREFIX, g_array_index(members, pid_t, i));
    return g_strv_builder_end(builder);
}

static int identify(int fd, struct ucred *peer)
{
    socklen_t size_bytes = sizeof *peer;
    *peer = (struct ucred){.uid = (uid_t)-1};
    if (fd >= 0)
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size_bytes);
    return fd;
}

int drt_connect_to(const char *name, struct ucred *peer)
{
    const pid_t member = (pid_t)g_ascii_strtoll(name, (char **)&name, 10);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = MIN(strlen(name), sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    const int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
    const int fd = member ? drt_network_open_socket(member, type) : socket(AF_UNIX, type, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address,
                          offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0)
        return identify(fd, peer);
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int drt_accept(GSocket *socket, struct ucred *peer)
{
    return identify(accept4(g_socket_get_fd(socket), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC),
                    peer);
}
