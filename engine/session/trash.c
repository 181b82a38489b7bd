#include "engine/session/trash.h"

#include "engine/session/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

struct DrtTrashed {
    char *path;
    struct stat status; /* moving keeps the device and the inode, by which it is found again */
};

void drt_trashed_free(DrtTrashed *self)
{
    g_free(self->path);
    g_free(self);
}

DrtTrashed *drt_session_trash(const char *path, GError **error)
{
    g_autoptr(DrtTrashed) self = g_new0(DrtTrashed, 1);
    self->path = g_canonicalize_filename(path, NULL);
    g_autofree char *real_path = drt_file_resolve(path);
    g_auto(DrtDatabase) database;
    drt_database_init(&database, path, false);
    /* A file that does not open may go as well. */
    if (drt_file_connect(&database, real_path)) {
        g_set_error(
            error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IN_USE,
            _("Cannot move %s to the trash: it is being recorded. Stop the recording first."),
            database.name);
        return NULL;
    }
    drt_database_disconnect(&database);

    g_autoptr(GFile) file = g_file_new_for_path(self->path);
    g_autoptr(GError) cause = NULL;
    g_lstat(self->path, &self->status);
    if (g_file_trash(file, NULL, &cause))
        return g_steal_pointer(&self);
    g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO,
                _("Cannot move %s to the trash: %s. Delete it with a file manager instead."),
                database.name, cause->message);
    return NULL;
}

/* The name that it has in this trash, or NULL. */
static char *find_in(const DrtTrashed *self, const char *trash)
{
    g_autofree char *files = g_build_filename(trash, "files", NULL);
    DIR *folder = opendir(files);
    if (!folder)
        return NULL;
    /* A name that is taken gets a number before its first dot. */
    g_autofree char *stem = g_path_get_basename(self->path);
    stem[strcspn(stem, ".")] = '\0';
    char *name = NULL;
    for (const struct dirent *entry; !name && (entry = readdir(folder));) {
        struct stat status;
        if (g_str_has_prefix(entry->d_name, stem) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_ino == self->status.st_ino && status.st_dev == self->status.st_dev &&
            status.st_mtime == self->status.st_mtime)
            name = g_strdup(entry->d_name);
    }
    closedir(folder);
    return name;
}

/* As freedesktop.org specifies: the user's own, and two at the top of the file's mount. GIO can
 * look into them only through a daemon that many machines lack. */
static GPtrArray *list_trashes(const char *path)
{
    GPtrArray *trashes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(trashes, g_build_filename(g_get_user_data_dir(), "Trash", NULL));
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *top = drt_file_resolve(parent);
    for (char *end = strchr(top, '\0'); end; end = strrchr(top, '/')) {
        *end = '\0';
        g_ptr_array_add(trashes, g_strdup_printf("%s/.Trash/%u", top, geteuid()));
        g_ptr_array_add(trashes, g_strdup_printf("%s/.Trash-%u", top, geteuid()));
    }
    return trashes;
}

bool drt_trashed_restore(const DrtTrashed *self, GError **error)
{
    g_autofree char *shown = g_filename_display_name(self->path);
    g_autoptr(GPtrArray) trashes = list_trashes(self->path);
    for (uint32_t i = 0; i < trashes->len; i++) {
        const char *trash = trashes->pdata[i];
        g_autofree char *name = find_in(self, trash);
        if (!name)
            continue;
        g_autoptr(GFile) from = g_file_new_build_filename(trash, "files", name, NULL);
        g_autoptr(GFile) to = g_file_new_for_path(self->path);
        g_autoptr(GError) cause = NULL;
        if (!g_file_move(from, to, G_FILE_COPY_NOFOLLOW_SYMLINKS, NULL, NULL, NULL, &cause)) {
            g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO,
                        _("Cannot restore %s: %s. Take it out of the trash with a file manager."),
                        shown, cause->message);
            return false;
        }
        g_autofree char *info = g_strdup_printf("%s/info/%s.trashinfo", trash, name);
        g_unlink(info);
        return true;
    }
    g_set_error(
        error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
        _("Cannot restore %s: it is no longer in the trash. Look for it with a file manager."),
        shown);
    return false;
}
