#include "config.h"

#include "engine/record/spawn.h"

#include "engine/record/entry.h"
#include "engine/record/error.h"
#include "engine/record/flatpak.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <paths.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

static sigset_t default_signals;
static sigset_t blocked_signals;

/* Before main(), because GIO and GTK ignore SIGPIPE as they start, and a child would inherit it. */
__attribute__((constructor)) static void remember_signals(void)
{
    /* sigfillset() leaves out the C library's own signals, which posix_spawn() then ignores. */
    memset(&default_signals, 0xff, sizeof default_signals);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigdelset(&default_signals, number);
    }
    sigprocmask(SIG_BLOCK, NULL, &blocked_signals);
    /* While it is ignored, exit statuses are thrown away. */
    signal(SIGCHLD, SIG_DFL);
}

/* DXVK takes one word, so the user's stays. vkd3d-proton takes a list, which is added to. An empty
 * value keeps either's labels off. */
static GStrv turn_on_labels(GStrv environment)
{
    environment = g_environ_setenv(environment, "DXVK_DEBUG", "markers", FALSE);
    const char *own = g_environ_getenv(environment, "VKD3D_CONFIG");
    g_auto(GStrv) options = g_strsplit_set(own ? own : "", ",;", -1);
    if (own && (!*own || g_strv_contains((const char *const *)options, "debug_utils")))
        return environment;
    g_autofree char *list = g_strconcat(own ? own : "", own ? "," : "", "debug_utils", NULL);
    return g_environ_setenv(environment, "VKD3D_CONFIG", list, TRUE);
}

GStrv drt_spawn_dup_environment(const DrtLaunch *launch, GError **error)
{
    if (!drt_launch_check_variables((const char *const *)launch->environment, error))
        return NULL;

    GStrv environment = g_get_environ();
    if (launch->folder) {
        g_autofree char *folder = g_canonicalize_filename(launch->folder, NULL);
        environment = g_environ_setenv(environment, "PWD", folder, TRUE);
    }
    environment = drt_environment_add(environment, (const char *const *)launch->environment);
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        if (launch->settings[id] == DRT_SETTING_UNSET)
            continue;
        char value[32];
        drt_setting_format(id, launch->settings[id], value, sizeof value);
        environment = g_environ_setenv(environment, drt_settings[id].variable, value, TRUE);
    }

    environment = drt_entry_set_up(turn_on_labels(environment), error);
    g_autofree char *file = environment ? drt_spawn_find_program(launch, environment, NULL) : NULL;
    return file ? drt_entry_add_stand_ins(environment, file) : environment;
}

static void refuse(const DrtLaunch *launch, DrtRecordError code, const char *reason, GError **error)
{
    g_autofree char *name = g_filename_display_name(launch->program);
    g_set_error(error, DRT_RECORD_ERROR, code, _("Cannot start \"%s\": %s"), name, reason);
}

static void refuse_errno(const DrtLaunch *launch, DrtRecordError code, int number, GError **error)
{
    g_autofree char *reason =
        g_strdup_printf(_("%s. Check that it starts from a terminal."), g_strerror(number));
    refuse(launch, code, reason, error);
}

/* 0 if it can be executed, else an errno. */
static int check_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static char *dup_folder(const DrtLaunch *launch, GError **error)
{
    if (!launch->folder)
        return g_get_current_dir();

    g_autofree char *inside = g_strconcat(launch->folder, "/.", NULL);
    char *folder = *launch->folder && access(inside, X_OK) == 0 ? realpath(inside, NULL) : NULL;
    if (!folder) {
        const char *cause = g_strerror(*launch->folder ? errno : ENOENT);
        g_autofree char *shown = g_filename_display_name(launch->folder);
        g_autofree char *reason = g_strdup_printf(
            _("its working folder, \"%s\", cannot be entered: %s. Choose another folder."), shown,
            cause);
        refuse(launch, DRT_RECORD_ERROR_INVALID, reason, error);
    }
    return folder;
}

char *drt_spawn_find_program(const DrtLaunch *launch, GStrv environment, GError **error)
{
    g_autofree char *folder = dup_folder(launch, error);
    if (!folder)
        return NULL;

    /* GLib's search knows only our own PATH and folder, and not why a file was no good. */
    gboolean is_path = strchr(launch->program, '/') != NULL;
    const char *search = g_environ_getenv(environment, "PATH");
    if (is_path || (search && !*search))
        search = ".";
    g_auto(GStrv) places = g_strsplit(search ? search : _PATH_DEFPATH, ":", -1);

    int cause = ENOENT;
    for (GStrv place = places; *place; place++) {
        g_autofree char *relative =
            is_path ? g_strdup(launch->program) : g_build_filename(*place, launch->program, NULL);
        g_autofree char *path = g_path_is_absolute(relative)
                                    ? g_strdup(relative)
                                    : g_build_filename(folder, relative, NULL);
        int result = check_file(path);
        if (result == 0)
            return g_steal_pointer(&path);
        if (is_path || g_file_test(path, G_FILE_TEST_IS_REGULAR))
            cause = result;
    }

    if (cause == ENOENT || cause == ENOTDIR)
        refuse(launch, DRT_RECORD_ERROR_NOT_FOUND,
               is_path ? _("there is no such file. Check the path.")
                       : _("it was not found in PATH. Check the name, or give its path, starting "
                           "with \"./\" for the working folder."),
               error);
    else if (cause == EISDIR)
        refuse(launch, DRT_RECORD_ERROR_NOT_EXECUTABLE,
               _("it is a folder. Choose the program inside it."), error);
    else if (cause == EACCES)
        refuse(launch, DRT_RECORD_ERROR_NOT_EXECUTABLE,
               _("it is not executable. If it is a program, allow that with \"chmod +x\"."), error);
    else
        refuse_errno(launch, DRT_RECORD_ERROR_NOT_EXECUTABLE, cause, error);
    return NULL;
}

static gboolean is_text(const char *file)
{
    char head[128];
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    ssize_t length = read(fd, head, sizeof head);
    close(fd);
    return length >= 0 && !memchr(head, '\0', length);
}

/* Not GSubprocess: it resets signals that our caller ignored (nohup), hands any file that the
 * kernel refuses to the shell, and reaps at once, after which the pid is no longer safe to use. */
static int spawn(const DrtLaunch *launch, const char *file, GStrv argv, GStrv environment,
                 int output_fd, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    short flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
    if (launch->folder)
        posix_spawn_file_actions_addchdir_np(&actions, launch->folder);
    if (output_fd >= 0) {
        flags |= POSIX_SPAWN_SETSID;
        posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, _PATH_DEVNULL, O_RDONLY, 0);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    }

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, flags);
    posix_spawnattr_setsigdefault(&attributes, &default_signals);
    posix_spawnattr_setsigmask(&attributes, &blocked_signals);

    int result = posix_spawn(pid, file, &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* Without a place for the pid, this process becomes the program. Returns an errno, or 0. */
static int execute(const DrtLaunch *launch, const char *shell, const char *file, GStrv environment,
                   int output_fd, pid_t *pid)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (shell)
        g_strv_builder_add(builder, shell);
    g_strv_builder_add(builder, shell ? file : launch->program);
    g_strv_builder_addv(builder, (const char **)launch->arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (pid)
        return spawn(launch, shell ? shell : file, argv, environment, output_fd, pid);

    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&default_signals, number) == 1)
            signal(number, SIG_DFL);
    }
    execve(shell ? shell : file, argv, environment);
    return errno;
}

static void start(const DrtLaunch *given, const char *file, GStrv environment, int output_fd,
                  pid_t *pid, GError **error)
{
    g_autoptr(DrtLaunch) launch = drt_flatpak_admit_agent(given, file, environment, error);
    if (!launch)
        return;
    int result = execute(launch, NULL, file, environment, output_fd, pid);
    /* As in a shell, a script needs no "#!" line. */
    if (result == ENOEXEC && is_text(file))
        result = execute(launch, _PATH_BSHELL, file, environment, output_fd, pid);
    if (result == 0)
        return;

    if (result == ENOENT)
        refuse(launch, DRT_RECORD_ERROR_NOT_FOUND,
               _("the interpreter or loader that it names is missing. Check a script's \"#!\" "
                 "line, or install the libraries for a 32-bit program."),
               error);
    else if (result == ENOEXEC)
        refuse(launch, DRT_RECORD_ERROR_NOT_EXECUTABLE,
               _("it is not a program for this system. For a Windows program, start Wine with it "
                 "as the argument."),
               error);
    else
        refuse_errno(launch, DRT_RECORD_ERROR_NOT_EXECUTABLE, result, error);
}

pid_t drt_spawn(const DrtLaunch *launch, const char *file, GStrv environment, int output_fd,
                GError **error)
{
    pid_t pid = 0;
    start(launch, file, environment, output_fd, &pid, error);
    return pid;
}

void drt_spawn_in_place(const DrtLaunch *launch, const char *file, GStrv environment,
                        GError **error)
{
    start(launch, file, environment, -1, NULL, error);
}
