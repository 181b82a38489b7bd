#include "engine/record/process.h"

#include <unistd.h>

/* Far more than any launcher nests; a pid that is reused meanwhile could close a circle. */
#define MAX_GENERATIONS 256

static char *read_file(pid_t pid, const char *name, gsize *size_bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    g_file_get_contents(path, &text, size_bytes, NULL);
    return text;
}

static char *read_link(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return g_file_read_link(path, NULL);
}

static GStrv read_words(pid_t pid, const char *name)
{
    gsize size_bytes = 0;
    g_autofree char *text = read_file(pid, name, &size_bytes);
    /* A program that renames itself, as Wine does, leaves the rest of its arguments as zeros. */
    while (size_bytes > 0 && !text[size_bytes - 1])
        size_bytes--;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (gsize at = 0; at < size_bytes; at += strlen(text + at) + 1)
        g_strv_builder_add(builder, text + at);
    return g_strv_builder_end(builder);
}

gboolean drt_process_read_state(pid_t pid, DrtProcessState *state)
{
    enum {
        STATE,
        PARENT,
        GROUP,
        SESSION,
        THREADS = 17,
        START = 19
    };
    g_autofree char *text = read_file(pid, "stat", NULL);
    const char *name_end = text ? g_strrstr(text, ") ") : NULL;
    if (!name_end)
        return FALSE;

    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", START + 2);
    if (g_strv_length(fields) <= START)
        return FALSE;
    *state = (DrtProcessState){
        (pid_t)g_ascii_strtoll(fields[PARENT], NULL, 10),
        (pid_t)g_ascii_strtoll(fields[GROUP], NULL, 10),
        (pid_t)g_ascii_strtoll(fields[SESSION], NULL, 10),
        g_ascii_strtoull(fields[START], NULL, 10),
    };
    /* A process whose first thread has ended looks like a zombie too. */
    return !strchr("ZX", fields[STATE][0]) || g_ascii_strtoull(fields[THREADS], NULL, 10) > 1;
}

gboolean drt_process_is_alive(pid_t pid)
{
    return drt_process_read_state(pid, &(DrtProcessState){0});
}

GArray *drt_list_processes(const char *root)
{
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autofree char *path = g_strconcat(root, "/proc", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        const pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0)
            g_array_append_val(pids, pid);
    }
    return pids;
}

gboolean drt_find_pid(const GArray *pids, pid_t pid, guint *index)
{
    guint at = 0;
    while (at < pids->len && g_array_index(pids, pid_t, at) != pid)
        at++;
    if (index)
        *index = at;
    return at < pids->len;
}

gboolean drt_process_read_owner(pid_t thread, pid_t *pid, uid_t *user)
{
    g_autofree char *text = read_file(thread, "status", NULL);
    const char *group = text ? strstr(text, "\nTgid:") : NULL;
    char *users = text ? strstr(text, "\nUid:") : NULL;
    if (!group || !users)
        return FALSE;
    *pid = (pid_t)g_ascii_strtoll(strchr(group, ':') + 1, NULL, 10);
    g_ascii_strtoull(strchr(users, ':') + 1, &users, 10);
    *user = g_ascii_strtoull(users, NULL, 10);
    return TRUE;
}

/* The kernel's name is the game's under Wine, but is cut at 15 bytes. */
char *drt_process_dup_name(pid_t pid)
{
    g_autofree char *name = read_file(pid, "comm", NULL);
    if (!name)
        return g_strdup("");
    name[strcspn(name, "\n")] = '\0';
    g_autofree char *command = read_file(pid, "cmdline", NULL);
    const char *last = command ? strrchr(g_strdelimit(command, "\\", '/'), '/') : NULL;
    const char *whole = last ? last + 1 : command;
    return g_utf8_make_valid(
        whole && strlen(name) == 15 && g_str_has_prefix(whole, name) ? whole : name, -1);
}

GStrv drt_process_dup_environment(pid_t pid)
{
    return read_words(pid, "environ");
}

gboolean drt_process_has_variable(pid_t pid, const char *name_and_value)
{
    gsize size_bytes = 0;
    g_autofree char *text = read_file(pid, "environ", &size_bytes);
    return text && memmem(text, size_bytes, name_and_value, strlen(name_and_value) + 1);
}

void drt_process_describe(pid_t pid, DrtLaunch *launch)
{
    g_auto(GStrv) command = read_words(pid, "cmdline");
    g_free(launch->program);
    g_strfreev(launch->arguments);
    g_free(launch->folder);
    launch->program = command[0] ? g_strdup(command[0]) : drt_process_dup_name(pid);
    launch->arguments = g_strdupv(command[0] ? command + 1 : command);
    launch->folder = read_link(pid, "cwd");
}

char *drt_process_dup_family(pid_t pid)
{
    DrtProcessState state = {0};
    drt_process_read_state(pid, &state);
    return g_strdup_printf("%d-%" G_GUINT64_FORMAT, pid, state.start_ticks);
}

gboolean drt_process_descends_from(pid_t pid, pid_t ancestor)
{
    DrtProcessState state;
    for (int i = 0; ancestor > 0 && i < MAX_GENERATIONS && drt_process_read_state(pid, &state);
         i++) {
        if (pid == ancestor || state.group == ancestor || state.session == ancestor)
            return TRUE;
        pid = state.parent;
    }
    return FALSE;
}

gboolean drt_process_has_own_network(pid_t pid)
{
    g_autofree char *its = read_link(pid, "ns/net");
    g_autofree char *ours = read_link(getpid(), "ns/net");
    return its && ours && !g_str_equal(its, ours);
}
