#include "config.h"

#include "engine/remote/ssh.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <poll.h>

#define GREETING_PATIENCE_US (120 * G_TIME_SPAN_SECOND) /* time to type a password */
#define LAST_WORDS_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define LOOK_INTERVAL_MS 50
#define MAX_NOISE_BYTES (1u << 20)
#define MAX_IDENTITY_BYTES 128
#define KEPT_WORDS_BYTES 1024
/* Unlike SIGKILL, it lets an ssh that asks for a password turn the terminal's echo back on. */
#define ENDING_SIGNAL SIGALRM

/* Every login shell, fish and csh too, reads this alike. A command that ssh runs often has a PATH
 * without the user's own folder. */
#define FAR_COMMAND "exec sh -c 'PATH=\"$PATH:$HOME/.local/bin\"; exec \"$1\" serve' sh "

enum {
    EXIT_UNKNOWN_VERB = 2,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SSH = 255,
};

/* The end of ssh's standard error, which is the far end's too. A thread reads it. */
typedef struct {
    int fd;
    GSubprocess *process;
    GMutex lock;
    GCond ended;
    GString *text;
    gboolean has_ended;
    int status; /* -1 unless ssh exited */
} LastWords;

struct DrtSsh {
    char *host;
    GSubprocess *process;
    LastWords *words;
    DrtLink *link;
};

G_GNUC_PRINTF(1, 2) static GError *new_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *error = g_error_new_valist(DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP, format, arguments);
    va_end(arguments);
    return error;
}

gboolean drt_ssh_check_host(const char *host, GError **error)
{
    /* Nothing that ssh could take for an option, nor the shell of a ProxyCommand for its own. */
    if (g_regex_match_simple("^(ssh://)?(\\w[\\w.+@-]*@)?[\\w\\[:][\\w.:%\\[\\]-]*\\z", host,
                             G_REGEX_RAW, 0))
        return TRUE;
    g_autofree char *shown = drt_decode_text(host);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID,
                _("“%s” is not a machine’s name. Write HOST, USER@HOST or USER@HOST:PORT, and put "
                  "ssh’s options in ~/.ssh/config."),
                shown);
    return FALSE;
}

/* ssh takes a port only in a URI. */
static char *dup_destination(const char *host)
{
    const gboolean needs_uri = g_regex_match_simple("^[^:]*:\\d+$|^[^/]*\\]", host, 0, 0);
    return g_strconcat(needs_uri ? "ssh://" : "", host, NULL);
}

static GStrv dup_argv(const char *host, GError **error)
{
    const char *own = g_getenv(DRT_ENV_SSH);
    g_auto(GStrv) ssh = NULL;
    if (!g_shell_parse_argv(own && *own ? own : "ssh", NULL, &ssh, NULL)) {
        g_propagate_error(error, new_error(_("%s is not a command. Correct its quotation marks, "
                                             "or unset it."),
                                           DRT_ENV_SSH));
        return NULL;
    }
    const char *path = g_getenv(DRT_ENV_FAR_PATH);
    if (!path || !*path)
        path = "drawtime";
    /* The command starts in the home folder. */
    g_autofree char *from_home = g_strconcat(*path == '~' ? "." : "", path + (*path == '~'), NULL);
    g_autofree char *quoted = g_shell_quote(from_home);
    g_autofree char *command = g_strconcat(FAR_COMMAND, quoted, NULL);
    g_autofree char *destination = dup_destination(host);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)ssh);
    /* No terminal to change bytes; and the far machine gets neither our screen, nor our keys, nor
     * the ports and the command that the user's settings give to a login. */
    g_strv_builder_add_many(builder, "-T", "-x", "-a", "-oClearAllForwardings=yes",
                            "-oRemoteCommand=none", "--", destination, command, NULL);
    return g_strv_builder_end(builder);
}

static void clear_words(gpointer data)
{
    LastWords *words = data;
    g_object_unref(words->process);
    g_string_free(words->text, TRUE);
    g_cond_clear(&words->ended);
    g_mutex_clear(&words->lock);
}

static gpointer listen_to_words(gpointer data)
{
    LastWords *words = data;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* they are meant for other threads */
    char bytes[KEPT_WORDS_BYTES];
    for (ssize_t count; (count = read(words->fd, bytes, sizeof bytes)) > 0;) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&words->lock);
        g_string_append_len(words->text, bytes, count);
        if (words->text->len > KEPT_WORDS_BYTES)
            g_string_erase(words->text, 0, (gssize)words->text->len - KEPT_WORDS_BYTES);
    }
    close(words->fd);
    g_subprocess_wait(words->process, NULL, NULL);
    g_mutex_lock(&words->lock);
    words->has_ended = TRUE;
    if (g_subprocess_get_if_exited(words->process))
        words->status = g_subprocess_get_exit_status(words->process);
    g_cond_broadcast(&words->ended);
    g_mutex_unlock(&words->lock);
    g_atomic_rc_box_release_full(words, clear_words);
    return NULL;
}

/* The last line, in brackets after a space; or nothing. */
static char *dup_last_words(DrtSsh *self, int *status)
{
    LastWords *words = self->words;
    const gint64 until_us = g_get_monotonic_time() + LAST_WORDS_PATIENCE_US;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&words->lock);
    while (!words->has_ended && g_cond_wait_until(&words->ended, &words->lock, until_us))
        continue;
    *status = words->status;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(words->text->str, words->text->len));
    const char *line = strrchr(text, '\n');
    return *text ? g_strdup_printf(" (%s)", line ? line + 1 : text) : g_strdup("");
}

/* Signals to our group, as from the terminal or timeout, reach ssh too. It must outlast them so
 * that the recording can be finished, or go on under nohup. */
static void prepare_signals(gpointer data)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGHUP, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(ENDING_SIGNAL, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Fills in our ends of its three standard streams. */
static GSubprocess *spawn(GStrv argv, int ours[3], GError **error)
{
    static void (*const take[])(GSubprocessLauncher *, int) = {
        g_subprocess_launcher_take_stdin_fd,
        g_subprocess_launcher_take_stdout_fd,
        g_subprocess_launcher_take_stderr_fd,
    };
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_child_setup(launcher, prepare_signals, NULL, NULL);
    for (int stream = 0; stream < 3; stream++) {
        int ends[2];
        if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
            return NULL;
        take[stream](launcher, ends[stream != STDIN_FILENO]);
        ours[stream] = ends[stream == STDIN_FILENO];
    }
    return g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, error);
}

static GError *explain_no_greeting(DrtSsh *self)
{
    int status;
    g_autofree char *words = dup_last_words(self, &status);
    const char *format =
        status == EXIT_NOT_FOUND || status == EXIT_NOT_EXECUTABLE
            ? _("There is no drawtime to run on %s%s. Install Drawtime there (-Dgui=false is "
                "enough), or set DRAWTIME_FAR_PATH here to its path there.")
        : status == EXIT_UNKNOWN_VERB && strstr(words, "\"serve\"")
            ? _("The Drawtime on %s is too old to be used from here%s. Install the same version "
                "on both machines.")
        : status == EXIT_SSH
            ? _("Cannot reach %s%s. Check that ssh can log in to it from a terminal.")
            : _("Drawtime did not start on %s%s. Check that “ssh HOST drawtime --version” works, "
                "and that no login script starts another shell.");
    return new_error(format, self->host, words);
}

static GError *check_identity(const DrtSsh *self, const char *bytes, size_t length)
{
    g_autofree char *identity = g_strndup(bytes, MIN(length, MAX_IDENTITY_BYTES));
    if (g_str_equal(identity, drt_protocol_get_identity()))
        return NULL;
    identity[strspn(identity, G_CSET_DIGITS G_CSET_a_2_z ".+-~")] = '\0';
    if (g_str_equal(identity, DRT_VERSION))
        return new_error(_("%s has another build of Drawtime %s. Build both machines’ from the "
                           "same source."),
                         self->host, DRT_VERSION);
    return new_error(_("%s has Drawtime %s, and this is %s. Install the same version on both "
                       "machines."),
                     self->host, identity, DRT_VERSION);
}

/* Leaves what follows the greeting. */
static GError *wait_for_greeting(DrtSsh *self, int fd, GByteArray *heard, GCancellable *cancellable)
{
    const gint64 until_us = g_get_monotonic_time() + GREETING_PATIENCE_US;
    GError *error = NULL;
    while (!g_cancellable_set_error_if_cancelled(cancellable, &error)) {
        if (g_get_monotonic_time() > until_us)
            return new_error(_("%s did not answer within two minutes. Check that ssh can log in "
                               "to it, and that no login script waits for input."),
                             self->host);
        if (poll(&(struct pollfd){fd, POLLIN}, 1, LOOK_INTERVAL_MS) <= 0)
            continue;
        guint8 bytes[1 << 14];
        const ssize_t count = read(fd, bytes, sizeof bytes);
        if (count <= 0)
            return explain_no_greeting(self);
        g_byte_array_append(heard, bytes, count);

        const char *all = (const char *)heard->data;
        const char *start = memmem(all, heard->len, DRT_GREETING_START, strlen(DRT_GREETING_START));
        const char *identity = start ? start + strlen(DRT_GREETING_START) : NULL;
        const char *end = identity ? memchr(identity, '\n', all + heard->len - identity) : NULL;
        if (end) {
            error = check_identity(self, identity, end - identity);
            g_byte_array_remove_range(heard, 0, end + 1 - all);
            break;
        }
        if (heard->len > MAX_NOISE_BYTES)
            return new_error(_("%s printed more than a megabyte before Drawtime started there. "
                               "Make its login scripts print only to a terminal."),
                             self->host);
    }
    return error;
}

DrtSsh *drt_ssh_connect(const char *host, GCancellable *cancellable, GError **error)
{
    g_auto(GStrv) argv = dup_argv(host, error);
    if (!argv)
        return NULL;
    int fds[3] = {-1, -1, -1};
    g_autoptr(GError) cause = NULL;
    GSubprocess *process = spawn(argv, fds, &cause);
    if (!process) {
        for (int i = 0; i < 3; i++)
            close(fds[i]);
        g_propagate_error(error, new_error(_("Cannot reach %s: %s. Install OpenSSH’s client."),
                                           host, cause->message));
        return NULL;
    }

    g_autoptr(DrtSsh) self = g_new(DrtSsh, 1);
    *self = (DrtSsh){g_strdup(host), process, g_atomic_rc_box_new(LastWords)};
    *self->words = (LastWords){fds[STDERR_FILENO], g_object_ref(process),
                               .text = g_string_new(NULL), .status = -1};
    g_mutex_init(&self->words->lock);
    g_cond_init(&self->words->ended);
    g_thread_unref(g_thread_new("drt-ssh", listen_to_words, g_atomic_rc_box_acquire(self->words)));

    g_autoptr(GByteArray) heard = g_byte_array_new();
    GError *fault = wait_for_greeting(self, fds[STDOUT_FILENO], heard, cancellable);
    self->link = drt_link_new(fds[STDOUT_FILENO], fds[STDIN_FILENO], heard->data, heard->len);
    if (fault) {
        g_propagate_error(error, fault);
        return NULL;
    }
    /* What the login said explains nothing that happens later. */
    g_mutex_lock(&self->words->lock);
    g_string_truncate(self->words->text, 0);
    g_mutex_unlock(&self->words->lock);
    return g_steal_pointer(&self);
}

void drt_ssh_free(DrtSsh *self)
{
    drt_link_free(self->link);
    g_subprocess_send_signal(self->process, ENDING_SIGNAL);
    g_object_unref(self->process);
    g_atomic_rc_box_release_full(self->words, clear_words);
    g_free(self->host);
    g_free(self);
}

DrtLink *drt_ssh_get_link(DrtSsh *self)
{
    return self->link;
}

GError *drt_ssh_explain(DrtSsh *self, DrtLinkResult result)
{
    if (result == DRT_LINK_GOT_NOTHING)
        return new_error(_("%s stopped answering. Check that it is awake and on the network, then "
                           "try again."),
                         self->host);
    if (result != DRT_LINK_GOT_END)
        return g_error_new(DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL,
                           _("%s sent something that makes no sense. Check that its login scripts "
                             "leave nothing running that prints."),
                           self->host);
    int status;
    g_autofree char *words = dup_last_words(self, &status);
    return new_error(_("The link to %s was lost%s. Check that it is awake and on the network, then "
                       "try again."),
                     self->host, words);
}

char *drt_ssh_decode_text(DrtSsh *self, const char *bytes)
{
    g_autofree char *text = drt_decode_text(bytes);
    return g_strdup_printf(_("On %s: %s"), self->host, text);
}

GError *drt_ssh_decode_failure(DrtSsh *self, GVariant *body)
{
    g_autoptr(GError) error = drt_decode_error(body);
    g_autofree char *text = drt_ssh_decode_text(self, error->message);
    return g_error_new_literal(error->domain, error->code, text);
}

GVariant *drt_ssh_wait(DrtSsh *self, DrtLinkType answer, gint64 patience_us,
                       GCancellable *cancellable, GError **error)
{
    const gint64 until_us = g_get_monotonic_time() + patience_us;
    g_autoptr(GVariant) body = NULL;
    DrtLinkType type;
    DrtLinkResult result;
    while ((result = drt_link_receive(self->link, &type, &body)) == DRT_LINK_GOT_NOTHING &&
           g_get_monotonic_time() < until_us) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return NULL;
        poll(&(struct pollfd){drt_link_get_fd(self->link), POLLIN}, 1, LOOK_INTERVAL_MS);
    }
    if (body && type == answer)
        return g_steal_pointer(&body);
    g_propagate_error(error, body && type == DRT_LINK_FAILURE ? drt_ssh_decode_failure(self, body)
                                                              : drt_ssh_explain(self, result));
    return NULL;
}
