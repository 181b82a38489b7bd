/* Keeps a test from the user's screen, games and recordings. */
#include "tests/support/support.h"

#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

static gboolean has_namespaces;

/* SIGTERM lets the server remove its socket. */
static void end_with_parent(gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void start_server(char *number, int size_bytes)
{
    /* In a network of its own, the server would take the number and the socket of another. */
    g_assert_false(has_namespaces);

    /* Not GSubprocess, which starts a thread: a process with two cannot make a user namespace. */
    g_autoptr(GError) error = NULL;
    int fd = -1;
    g_spawn_async_with_pipes(NULL,
                             (GStrv)DRT_STRV("Xvfb", "-displayfd", "1", "-screen", "0",
                                             "1600x1000x24", "-nolisten", "tcp", "-noreset"),
                             NULL,
                             G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                 G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
                             end_with_parent, NULL, NULL, NULL, &fd, NULL, &error);
    g_assert_no_error(error);

    FILE *answer = fdopen(fd, "r");
    if (!fgets(number, size_bytes, answer))
        g_error("Xvfb ended at once. Run \"Xvfb -displayfd 1\" to see why.");
    fclose(answer);
}

void drt_test_start_display(void)
{
    static char display[16] = ":";
    if (!display[1])
        start_server(display + 1, sizeof display - 1);
    g_setenv("DISPLAY", g_strchomp(display), TRUE);
    g_unsetenv("WAYLAND_DISPLAY");
}

static gboolean write_own(const char *name, const char *format, unsigned id)
{
    g_autofree char *path = g_strconcat("/proc/self/", name, NULL);
    FILE *file = fopen(path, "we");
    const gboolean is_written = file && fprintf(file, format, id, id) > 0;
    return file && fclose(file) == 0 && is_written;
}

/* Only the child returns. The parent reaps all that end, and exits as that child does. */
static void go_on_in_child(void)
{
    const pid_t child = fork();
    g_assert_no_errno(child);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    int status = 0;
    while (wait(&status) != child)
        continue;
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void start_loopback(void)
{
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    g_assert_no_errno(ioctl(fd, SIOCSIFFLAGS, &request));
    close(fd);
}

/* Discovery reaches other networks through their processes, so those must be hidden too. */
static gboolean make_namespaces(void)
{
    const int spaces = CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWNS;
    const uid_t user = geteuid();
    const gid_t group = getegid();
    if (unshare(spaces) != 0 &&
        !(unshare(CLONE_NEWUSER | spaces) == 0 && write_own("setgroups", "deny", 0) &&
          write_own("uid_map", "%u %u 1", user) && write_own("gid_map", "%u %u 1", group)))
        return FALSE;
    go_on_in_child();
    return mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
}

gboolean try_own_namespaces(void)
{
    if (has_namespaces)
        return TRUE;
    /* A child tries first, because there is no way back from half of it. */
    const pid_t scout = fork();
    g_assert_no_errno(scout);
    if (scout == 0)
        _exit(make_namespaces() ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    g_assert_no_errno(waitpid(scout, &status, 0));
    if (status != 0)
        return FALSE;

    has_namespaces = make_namespaces();
    g_assert_true(has_namespaces);
    start_loopback();
    go_on_in_child();
    return TRUE;
}

void enter_own_namespaces(void)
{
    if (try_own_namespaces())
        return;
    puts("1..0 # SKIP the system allows no namespaces");
    exit(EXIT_SUCCESS);
}
