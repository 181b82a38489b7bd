#include "config.h"

#include "engine/record/trace-finder.h"

#include "engine/record/error.h"
#include "engine/record/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PROCESSES 64

typedef struct {
    pid_t pid;
    GStrv names;
    char *trigger_path;
    DIR *folder;
    int64_t settled_ns; /* the folder's date, once a later change is sure to give it another */
} Process;

struct DrtTraceFinder {
    const DrtTracer *tracer;
    int64_t since_ns; /* of the calendar, as are all dates of files */
    GPtrArray *processes;
    GHashTable *returned; /* both of keys from dup_key() */
    GHashTable *proven;
    gboolean is_writing;

    const Process *pulled; /* or NULL */
    int trigger_fd;
};

static int64_t to_ns(struct timespec time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t drt_file_time_get_lag_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return to_ns(tick);
}

static int64_t to_monotonic_ns(struct timespec date)
{
    return to_ns(date) + (g_get_monotonic_time() - g_get_real_time()) * 1000;
}

static void free_process(gpointer data)
{
    Process *process = data;
    g_strfreev(process->names);
    g_free(process->trigger_path);
    closedir(process->folder);
    g_free(process);
}

void drt_found_trace_free(DrtFoundTrace *self)
{
    close(self->fd);
    close(self->folder_fd);
    g_free(self->name);
    g_free(self);
}

DrtTraceFinder *drt_trace_finder_new(const DrtTracer *tracer)
{
    DrtTraceFinder *self = g_new(DrtTraceFinder, 1);
    *self = (DrtTraceFinder){
        tracer,
        g_get_real_time() * 1000,
        g_ptr_array_new_with_free_func(free_process),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return self;
}

static const char *get_trigger_name(const Process *process)
{
    return strrchr(process->trigger_path, '/') + 1;
}

void drt_trace_finder_free(DrtTraceFinder *self)
{
    if (self->pulled) {
        unlinkat(dirfd(self->pulled->folder), get_trigger_name(self->pulled), 0);
        close(self->trigger_fd);
    }
    g_ptr_array_unref(self->processes);
    g_hash_table_unref(self->returned);
    g_hash_table_unref(self->proven);
    g_free(self);
}

static Process *find_process(const DrtTraceFinder *self, pid_t pid)
{
    for (guint i = 0; i < self->processes->len; i++) {
        if (((Process *)self->processes->pdata[i])->pid == pid)
            return self->processes->pdata[i];
    }
    return NULL;
}

/* The path is the program's word, and no file is made elsewhere for it. */
static gboolean is_in_folder(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return path && g_str_has_prefix(path, folder) && strrchr(path, '/') == path + length;
}

static void make_room(DrtTraceFinder *self)
{
    for (guint i = 0; self->processes->len == MAX_PROCESSES && i < self->processes->len; i++) {
        const Process *process = self->processes->pdata[i];
        if (process != self->pulled && !drt_process_is_alive(process->pid))
            g_ptr_array_remove_index(self->processes, i);
    }
}

gboolean drt_trace_finder_add_process(DrtTraceFinder *self, pid_t pid, const char *name,
                                      GStrv environment, GError **error)
{
    if (find_process(self, pid))
        return TRUE;
    g_auto(GStrv) own = drt_process_dup_environment(pid);
    if (*own)
        environment = own;
    const char *trigger_path = self->tracer->get_trigger_path(environment);
    if (!is_in_folder(trigger_path, self->tracer->folder))
        return FALSE;

    make_room(self);
    g_autofree char *path = g_strdup_printf("/proc/%d/root%s", pid, self->tracer->folder);
    errno = EMFILE;
    DIR *folder = self->processes->len < MAX_PROCESSES ? opendir(path) : NULL;
    const int cause = errno;
    if (!folder && cause != EMFILE && !drt_process_is_alive(pid))
        folder = opendir(self->tracer->folder);
    if (!folder) {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Its own %s, where the driver writes them, is out of reach: %s. If it runs "
                      "in a sandbox, start it outside."),
                    self->tracer->folder, g_strerror(cause));
        return FALSE;
    }
    g_auto(GStrv) names = self->tracer->list_process_names(pid, environment);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)names);
    g_strv_builder_add(all, name);
    const Process process = {pid, g_strv_builder_end(all), g_strdup(trigger_path), folder};
    g_ptr_array_add(self->processes, g_memdup2(&process, sizeof process));
    return TRUE;
}

gboolean drt_trace_finder_has_living_process(const DrtTraceFinder *self)
{
    for (guint i = 0; i < self->processes->len; i++) {
        if (drt_process_is_alive(((Process *)self->processes->pdata[i])->pid))
            return TRUE;
    }
    return FALSE;
}

gboolean drt_trace_finder_pull(DrtTraceFinder *self, pid_t pid, GError **error)
{
    const Process *process =
        find_process(self, pid) ?: self->processes->pdata[self->processes->len - 1];
    self->trigger_fd = openat(dirfd(process->folder), get_trigger_name(process),
                              O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (self->trigger_fd < 0) {
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("Drawtime cannot make %s, which asks the driver for it: %s. Remove that "
                      "file, or make room in its folder."),
                    process->trigger_path, g_strerror(errno));
        return FALSE;
    }
    self->pulled = process;
    return TRUE;
}

gboolean drt_trace_finder_is_pulled(const DrtTraceFinder *self)
{
    return self->pulled != NULL;
}

gboolean drt_trace_finder_was_taken(DrtTraceFinder *self, int64_t *time_ns)
{
    struct stat about;
    if (!self->pulled || fstat(self->trigger_fd, &about) != 0 || about.st_nlink > 0)
        return FALSE;
    *time_ns = to_monotonic_ns(about.st_ctim);
    close(self->trigger_fd);
    self->pulled = NULL;
    return TRUE;
}

static gboolean has_open(pid_t pid, const struct stat *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    DIR *descriptors = opendir(path);
    gboolean is_open = FALSE;
    for (const struct dirent *entry; descriptors && !is_open && (entry = readdir(descriptors));) {
        struct stat about;
        is_open = fstatat(dirfd(descriptors), entry->d_name, &about, 0) == 0 &&
                  about.st_ino == file->st_ino && about.st_dev == file->st_dev;
    }
    if (descriptors)
        closedir(descriptors);
    return is_open;
}

static gboolean is_being_written(const DrtTraceFinder *self, const struct stat *file)
{
    for (guint i = 0; i < self->processes->len; i++) {
        if (has_open(((Process *)self->processes->pdata[i])->pid, file))
            return TRUE;
    }
    return FALSE;
}

static void look_for_rivals(const DrtTraceFinder *self, const Process *process, const char *name,
                            DrtFoundTrace *found)
{
    g_autoptr(GArray) pids = drt_list_processes("");
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        g_auto(GStrv) environment = drt_process_dup_environment(pid);
        const char *trigger_path = self->tracer->get_trigger_path(environment);
        if (!self->tracer->is_set_up(environment) ||
            g_strcmp0(trigger_path, process->trigger_path) == 0)
            continue;
        g_auto(GStrv) names = self->tracer->list_process_names(pid, environment);
        if (g_strv_contains((const char *const *)names, name)) {
            found->has_rival = TRUE;
            found->has_unruly_rival |= !trigger_path || !strstr(trigger_path, DRT_TRIGGER_PREFIX);
        }
    }
}

static char *dup_key(const char *name, const struct stat *file)
{
    return g_strdup_printf("%ju %ju %s", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino, name);
}

static gboolean is_eligible(const DrtTraceFinder *self, const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_uid == geteuid() && file->st_nlink == 1 &&
           to_ns(file->st_mtim) >= self->since_ns;
}

static DrtFoundTrace *examine(DrtTraceFinder *self, Process *process, const char *file_name)
{
    g_autofree char *name = self->tracer->dup_process_name(file_name);
    const int folder_fd = dirfd(process->folder);
    struct stat seen;
    if (!name || !g_strv_contains((const char *const *)process->names, name) ||
        fstatat(folder_fd, file_name, &seen, AT_SYMLINK_NOFOLLOW) != 0 || !is_eligible(self, &seen))
        return NULL;
    g_autofree char *key = dup_key(file_name, &seen);
    if (g_hash_table_contains(self->returned, key))
        return NULL;
    const gboolean is_open = is_being_written(self, &seen);
    /* A file is there a moment before its descriptor is. */
    const gboolean is_fresh =
        !seen.st_size && g_get_real_time() * 1000 - to_ns(seen.st_mtim) < INT64_C(1000000000);
    if (is_open || is_fresh) {
        if (is_open)
            g_hash_table_add(self->proven, g_steal_pointer(&key));
        self->is_writing = TRUE;
        process->settled_ns = 0;
        return NULL;
    }

    struct stat file;
    const int fd = openat(folder_fd, file_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (fstat(fd, &file) != 0 || file.st_ino != seen.st_ino || !is_eligible(self, &file)) {
        close(fd);
        return NULL;
    }
    DrtFoundTrace found = {
        fd,           fcntl(folder_fd, F_DUPFD_CLOEXEC, 0), g_strdup(file_name),
        file.st_size, to_monotonic_ns(file.st_mtim),        g_hash_table_remove(self->proven, key),
    };
    if (!found.is_proven)
        look_for_rivals(self, process, name, &found);
    g_hash_table_add(self->returned, g_steal_pointer(&key));
    return g_memdup2(&found, sizeof found);
}

/* A trace that was moved away may hand its name and its inode on to the next. */
static void forget_if_gone(DrtTraceFinder *self)
{
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, self->returned);
    for (gpointer key; g_hash_table_iter_next(&keys, &key, NULL);) {
        const char *name = strchr(strchr(key, ' ') + 1, ' ') + 1;
        gboolean is_there = FALSE;
        for (guint i = 0; i < self->processes->len && !is_there; i++)
            is_there = faccessat(dirfd(((Process *)self->processes->pdata[i])->folder), name, F_OK,
                                 0) == 0;
        if (!is_there)
            g_hash_table_iter_remove(&keys);
    }
}

static DrtFoundTrace *scan(DrtTraceFinder *self, Process *process)
{
    struct stat about;
    if (fstat(dirfd(process->folder), &about) != 0 || to_ns(about.st_mtim) == process->settled_ns)
        return NULL;
    const int64_t changed_ns = to_ns(about.st_mtim);
    process->settled_ns =
        g_get_real_time() * 1000 - changed_ns > 2 * drt_file_time_get_lag_ns() ? changed_ns : 0;
    forget_if_gone(self);
    rewinddir(process->folder);
    for (const struct dirent *entry; (entry = readdir(process->folder));) {
        DrtFoundTrace *found = examine(self, process, entry->d_name);
        if (found) {
            process->settled_ns = 0;
            return found;
        }
    }
    return NULL;
}

DrtFoundTrace *drt_trace_finder_find(DrtTraceFinder *self)
{
    DrtFoundTrace *found = NULL;
    self->is_writing = FALSE;
    for (guint i = 0; i < self->processes->len && !found; i++)
        found = scan(self, self->processes->pdata[i]);
    return found;
}

gboolean drt_trace_finder_is_writing(const DrtTraceFinder *self)
{
    return self->is_writing;
}
