#include "engine/agent/socket.h"

#include "engine/wire/attach.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define FLAGS (SOCK_CLOEXEC | SOCK_NONBLOCK)
#define BACKLOG 32

/* Asked for; the kernel grants what it allows. */
#define SOCKET_BUFFER_BYTES (4 << 20)

int drt_fd_move_past_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

static int adopt(int made)
{
    int fd = drt_fd_move_past_standard(made);
    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    return fd;
}

/* `join` is connect() or bind(). */
static int open_socket(const char *name, bool is_abstract, typeof(connect) *join)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = name ? strlen(name) : 0;
    if (!length || length >= sizeof address.sun_path)
        return -1;
    memcpy(address.sun_path + is_abstract, name, length);

    int fd = adopt(socket(AF_UNIX, SOCK_STREAM | FLAGS, 0));
    if (fd < 0 ||
        !join(fd, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + length + 1))
        return fd;
    close(fd);
    return -1;
}

bool drt_socket_is_same_user(int fd)
{
    struct ucred peer;
    socklen_t peer_bytes = sizeof peer;
    return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) && peer.uid == geteuid();
}

int drt_socket_connect(const char *name, bool is_abstract)
{
    int fd = open_socket(name, is_abstract, connect);
    if (fd < 0 || drt_socket_is_same_user(fd))
        return fd;
    close(fd);
    return -1;
}

static int fold(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_awaited(const char *wanted, const char *process)
{
    size_t i = 0;
    while (i < DRT_WAITER_NAME_BYTES && wanted[i] && fold(wanted[i]) == fold(process[i]))
        i++;
    return !*wanted || i == DRT_WAITER_NAME_BYTES || (!wanted[i] && !process[i]);
}

int drt_socket_connect_to_waiter(const char *process)
{
    static const char lead[] = " @" DRT_WAITER_SOCKET_PREFIX;
    FILE *sockets = fopen("/proc/net/unix", "re");
    int fd = -1;
    for (char line[256]; sockets && fd < 0 && fgets(line, sizeof line, sockets);) {
        line[strcspn(line, "\n")] = '\0';
        const char *name = strstr(line, lead);
        const char *wanted = name ? strchr(name + strlen(lead), '/') : NULL;
        if (wanted && is_awaited(wanted + 1, process))
            fd = drt_socket_connect(name + strlen(" @"), true);
    }
    if (sockets)
        fclose(sockets);
    return fd;
}

int drt_socket_listen(const char *abstract_name)
{
    int fd = open_socket(abstract_name, true, bind);
    if (fd < 0 || !listen(fd, BACKLOG))
        return fd;
    close(fd);
    return -1;
}

int drt_socket_accept(int listener)
{
    return adopt(accept4(listener, NULL, NULL, FLAGS));
}
