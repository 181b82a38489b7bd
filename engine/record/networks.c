#include "engine/record/networks.h"

#include "engine/record/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NETWORK_PATH "/proc/%d/ns/net"
#define STACK_BYTES (256 << 10)

/* 0 for another user's process. */
static ino_t get_network(pid_t pid)
{
    char path[64];
    g_snprintf(path, sizeof path, NETWORK_PATH, pid);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

GArray *drt_list_other_networks(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, NULL);
    g_hash_table_add(seen, GSIZE_TO_POINTER(get_network(getpid())));
    GArray *members = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GArray) pids = drt_list_processes("");
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(get_network(pid))))
            g_array_append_val(members, pid);
    }
    return members;
}

typedef struct {
    int owner_fd; /* the user namespace in which we have the right to enter */
    int network_fd;
    int type;
    int place_fd; /* which the socket replaces */
} Errand;

static int run_errand(void *data)
{
    const Errand *errand = data;
    setns(errand->owner_fd, CLONE_NEWUSER); /* fails if it is ours already */
    if (setns(errand->network_fd, CLONE_NEWNET) != 0)
        return errno;
    const int fd = socket(AF_UNIX, errand->type, 0);
    if (fd < 0)
        return errno;
    dup3(fd, errand->place_fd, O_CLOEXEC);
    close(fd);
    return 0;
}

/* Only a process with one thread may enter a user namespace, and it cannot come back. So a child
 * does, which shares our descriptors. It raises no SIGCHLD. Returns an errno, or 0. */
static int send_on_errand(Errand *errand)
{
    g_autofree char *stack = g_malloc(STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const pid_t child = clone(run_errand, stack + STACK_BYTES, CLONE_FILES, errand);
    int status = 0;
    const int cause = child < 0 || waitpid(child, &status, __WCLONE) < 0 ? errno
                      : WIFEXITED(status)                                ? WEXITSTATUS(status)
                                                                         : EINTR;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

int drt_network_open_socket(pid_t pid, int type)
{
    g_autofree char *path = g_strdup_printf(NETWORK_PATH, pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    Errand errand = {ioctl(fd, NS_GET_USERNS), fd, type, fd};
    const int cause = errand.owner_fd < 0 ? errno : send_on_errand(&errand);
    if (errand.owner_fd >= 0)
        close(errand.owner_fd);
    if (cause == 0)
        return fd;
    close(fd);
    errno = cause;
    return -1;
}

gboolean drt_network_can_enter(pid_t pid)
{
    const int fd = drt_network_open_socket(pid, SOCK_STREAM | SOCK_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}
