#include "engine/session/file.h"

#include "engine/session/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define SEAL_TIMEOUT_US (3 * G_TIME_SPAN_SECOND)
#define LOCK_ATTEMPTS 50
#define RETRY_US 1000

#define MIN_PAGE_BYTES 512
#define WITHOUT_LOG 0x0101

#define LOG_SUFFIX "-wal"
#define JOURNAL_SUFFIX "-journal" /* of an edit */

/* The words of SQLite's header, which are big-endian. */
enum {
    HEADER_PAGE_SIZE = 4, /* in its upper half; the lower says whether it has a log */
    HEADER_CHANGES = 6,
    HEADER_PAGES = 7,
    HEADER_APPLICATION_ID = 17,
};

char *drt_file_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    if (real || g_path_is_absolute(path))
        return real ? real : g_strdup(path);
    g_autofree char *folder = g_get_current_dir();
    return g_build_filename(folder, path, NULL);
}

static void remove_beside(const char *path, const char *suffix)
{
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    g_unlink(name);
}

void drt_file_remove(const char *path)
{
    g_unlink(path);
    remove_beside(path, "-shm");
    remove_beside(path, LOG_SUFFIX);
}

static int open_log(const char *log, int flags)
{
    return open(log, flags | O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

/* A lock on a log that has been removed in the meantime is worth nothing. */
static bool try_lock(int lock, int operation)
{
    struct stat status;
    return flock(lock, operation | LOCK_NB) == 0 && fstat(lock, &status) == 0 && status.st_nlink;
}

/* Readers hold the lock for an instant when they probe it, hence the attempts. */
static int lock_log(DrtDatabase *database, const char *log)
{
    for (int i = 0; i < LOCK_ATTEMPTS; i++) {
        int lock = open_log(log, O_CREAT);
        if (lock < 0) {
            drt_database_fail_errno(database, errno);
            return -1;
        }
        if (try_lock(lock, LOCK_EX))
            return lock;
        close(lock);
        g_usleep(RETRY_US);
    }
    drt_database_fail(database, DRT_SESSION_ERROR_IN_USE, NULL);
    return -1;
}

static bool is_being_written(const char *log)
{
    int lock = open_log(log, 0);
    if (lock < 0)
        return false;
    bool held = flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(lock);
    return held;
}

static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* Returns whether it exists. */
static bool check_regular(DrtDatabase *database, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT || !database->writing)
            drt_database_fail_errno(database, errno);
        return false;
    }
    if (!S_ISREG(status.st_mode))
        drt_database_fail(database, DRT_SESSION_ERROR_IO,
                          S_ISDIR(status.st_mode) ? _("it is a folder")
                                                  : _("it is not a regular file"));
    return true;
}

static void write_draft(DrtDatabase *database, char *draft, DrtFileFill fill, const void *data)
{
    int file = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (file < 0) {
        drt_database_fail_errno(database, errno);
        return;
    }
    close(file);
    drt_database_connect(database, draft, "mode=rw");
    drt_database_execute(database, "PRAGMA page_size = 8192; PRAGMA journal_mode = MEMORY; BEGIN");
    drt_schema_create(database);
    fill(database, data);
    /* Some network file systems cannot keep a log, which must show before anything is replaced. */
    drt_database_execute(database, "COMMIT; PRAGMA journal_mode = WAL;"
                                   "UPDATE session SET revision = 1");
    drt_database_disconnect(database);
}

/* The old log gives way to a new file, since some reader may still have it open. Nothing of the
 * old session may be left beside the new one: SQLite would play it back. */
static int put_in_place(DrtDatabase *database, const char *draft, const char *path, const char *log)
{
    g_autofree char *draft_log = g_strconcat(draft, LOG_SUFFIX, NULL);
    int lock = lock_log(database, draft_log);
    if (lock < 0)
        return -1;
    /* An empty log is no log to SQLite, so the old one is set aside until the draft is in. */
    g_autofree char *old_log = g_strconcat(draft, "-old", NULL);
    bool kept = has_content(log) && link(log, old_log) == 0;
    remove_beside(path, "-shm");
    if (g_rename(draft_log, log) == 0 && g_rename(draft, path) == 0) {
        g_unlink(old_log);
        remove_beside(path, JOURNAL_SUFFIX);
        return lock;
    }
    drt_database_fail_errno(database, errno);
    if (kept)
        g_rename(old_log, log);
    close(lock);
    return -1;
}

int drt_file_create(DrtDatabase *database, const char *path, bool replace, DrtFileFill fill,
                    const void *data)
{
    g_autofree char *log = g_strconcat(path, LOG_SUFFIX, NULL);
    check_regular(database, path);
    int old_lock = database->error ? -1 : lock_log(database, log);
    if (old_lock < 0)
        return -1;

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".drawtime-XXXXXX", NULL);
    if (check_regular(database, path) && !replace)
        drt_database_fail(database, DRT_SESSION_ERROR_EXISTS, NULL);
    else
        write_draft(database, draft, fill, data);

    int lock = database->error ? -1 : put_in_place(database, draft, path, log);
    if (lock < 0) {
        drt_file_remove(draft);
        if (!has_content(log))
            g_unlink(log);
    }
    close(old_lock);

    drt_database_connect(database, path, "mode=rw");
    /* Some builds wipe freed pages, and a block that is filling frees its own at every commit. */
    drt_database_execute(database, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                                   "PRAGMA wal_autocheckpoint = 0;"
                                   "PRAGMA journal_size_limit = 67108864;"
                                   "SELECT revision FROM session");
    return lock;
}

static bool leave_log_mode(DrtDatabase *database, int64_t timeout_us)
{
    int64_t deadline_us = g_get_monotonic_time() + timeout_us;
    sqlite3_busy_timeout(database->handle, 0);
    int result;
    while ((result = sqlite3_exec(database->handle, "PRAGMA journal_mode = DELETE", NULL, NULL,
                                  NULL)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline_us)
        g_usleep(RETRY_US);
    return result == SQLITE_OK;
}

void drt_file_seal(DrtDatabase *database)
{
    if (database->handle) {
        /* After a fault, what was committed is still worth having in one file. */
        if (!sqlite3_get_autocommit(database->handle))
            sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
        if (!leave_log_mode(database, SEAL_TIMEOUT_US))
            sqlite3_wal_checkpoint_v2(database->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                      NULL);
    }
    drt_database_disconnect(database);
}

/* Through SQLite's own descriptor, since closing another would drop its locks. */
static uint32_t read_header(const DrtDatabase *database, int word)
{
    sqlite3_file *file = NULL;
    uint32_t value = 0;
    if (database->handle)
        sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file && file->pMethods)
        file->pMethods->xRead(file, &value, sizeof value, word * (int64_t)sizeof value);
    return GUINT32_FROM_BE(value);
}

/* SQLite would only call it malformed, or take the end of a page for zeros. */
static void check_length(DrtDatabase *database, const char *path)
{
    uint64_t size_bytes = (uint64_t)(read_header(database, HEADER_PAGE_SIZE) >> 16) *
                          read_header(database, HEADER_PAGES);
    struct stat status;
    if (read_header(database, HEADER_APPLICATION_ID) != DRT_APPLICATION_ID ||
        stat(path, &status) != 0 || (uint64_t)status.st_size >= size_bytes)
        return;
    g_autofree char *missing = g_format_size(size_bytes - status.st_size);
    drt_database_fail(database, DRT_SESSION_ERROR_CUT_SHORT, missing);
}

static void check_format(DrtDatabase *database)
{
    if (drt_database_read_integer(database, "PRAGMA application_id") != DRT_APPLICATION_ID)
        drt_database_fail(database, DRT_SESSION_ERROR_NOT_A_SESSION, NULL);
    else if (drt_database_read_integer(database, "PRAGMA user_version") > DRT_FORMAT_VERSION)
        drt_database_fail(database, DRT_SESSION_ERROR_NEWER_FORMAT, NULL);
}

/* Makes and changes no file, even to read through a log, so it works on read-only media. */
static void connect_at_rest(DrtDatabase *database, const char *path, const char *log)
{
    if (has_content(log)) {
        drt_database_connect(database, path, "mode=ro&vfs=unix-none");
        if (database->handle)
            sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        drt_database_execute(database, "PRAGMA locking_mode = EXCLUSIVE");
    } else {
        drt_database_connect(database, path, "mode=ro&immutable=1");
        check_length(database, path);
    }
    check_format(database);
}

static bool is_writable(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_access(path, W_OK) == 0 && g_access(folder, W_OK) == 0;
}

/* Reading with locks waits for an edit that is going on, and undoes one that was cut short. */
static void settle_edit(const char *path)
{
    g_autofree char *journal = g_strconcat(path, JOURNAL_SUFFIX, NULL);
    if (!has_content(journal) || !is_writable(path))
        return;
    g_auto(DrtDatabase) database;
    drt_database_init(&database, path, true);
    drt_database_connect(&database, path, "mode=rw");
    drt_database_read_integer(&database, "PRAGMA user_version");
}

/* The shared lock keeps a new recorder from taking the name meanwhile. */
static void recover(const char *path, const char *log)
{
    int lock = is_writable(path) ? open_log(log, 0) : -1;
    if (lock < 0)
        return;
    if (try_lock(lock, LOCK_SH)) {
        g_auto(DrtDatabase) database;
        drt_database_init(&database, path, true);
        drt_database_connect(&database, path, "mode=rw");
        if (database.handle)
            leave_log_mode(&database, 0);
    }
    close(lock);
}

bool drt_file_connect(DrtDatabase *database, const char *path)
{
    g_autofree char *log = g_strconcat(path, LOG_SUFFIX, NULL);
    check_regular(database, path);
    if (is_being_written(log)) {
        drt_database_connect(database, path, "mode=ro");
        check_format(database);
        return true;
    }
    settle_edit(path);
    connect_at_rest(database, path, log);
    if (!database->error && g_file_test(log, G_FILE_TEST_EXISTS)) {
        drt_database_disconnect(database);
        recover(path, log);
        connect_at_rest(database, path, log);
    }
    return false;
}

static GMappedFile *map_privately(DrtDatabase *database, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        drt_database_fail_errno(database, errno);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    GMappedFile *mapped = g_mapped_file_new_from_fd(file, TRUE, &error);
    close(file);
    if (!mapped)
        drt_database_fail(database, DRT_SESSION_ERROR_IO, error->message);
    return mapped;
}

GMappedFile *drt_file_connect_to_remains(DrtDatabase *database, const char *path)
{
    GMappedFile *mapped = map_privately(database, path);
    if (!mapped)
        return NULL;
    uint32_t *header = (uint32_t *)g_mapped_file_get_contents(mapped);
    size_t size_bytes = g_mapped_file_get_length(mapped);
    uint32_t page_bytes =
        size_bytes < MIN_PAGE_BYTES ? 0 : GUINT32_FROM_BE(header[HEADER_PAGE_SIZE]) >> 16;
    if (!page_bytes || size_bytes < page_bytes) {
        drt_database_fail(database, DRT_SESSION_ERROR_DAMAGED, _("nothing of it is intact"));
        return mapped;
    }
    size_bytes -= size_bytes % page_bytes;
    header[HEADER_PAGE_SIZE] = GUINT32_TO_BE(page_bytes << 16 | WITHOUT_LOG);
    header[HEADER_PAGES] = GUINT32_TO_BE(size_bytes / page_bytes);
    drt_database_connect(database, "/remains", "mode=memory");
    /* Otherwise one table that begins past the end spoils the whole schema. It stays read-only. */
    if (database->handle) {
        sqlite3_db_config(database->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
        drt_database_check_result(database,
                                  sqlite3_deserialize(database->handle, "main", (uint8_t *)header,
                                                      (int64_t)size_bytes, (int64_t)size_bytes,
                                                      SQLITE_DESERIALIZE_READONLY));
    }
    check_format(database);
    return mapped;
}

uint32_t drt_file_read_changes(const DrtDatabase *database)
{
    return read_header(database, HEADER_CHANGES);
}

bool drt_file_begin_edit(DrtDatabase *database, const char *path, GError **error)
{
    g_autofree char *real_path = drt_file_resolve(path);
    g_auto(DrtDatabase) reader;
    drt_database_init(&reader, path, false);
    bool is_live = drt_file_connect(&reader, real_path);
    drt_database_disconnect(&reader);
    if (!drt_database_check(&reader, error))
        return false;
    if (is_live || !is_writable(real_path)) {
        g_set_error(
            error, DRT_SESSION_ERROR, is_live ? DRT_SESSION_ERROR_IN_USE : DRT_SESSION_ERROR_IO,
            is_live ? _("Cannot change %s: it is being recorded. Stop the recording first.")
                    : _("Cannot change %s: it or its folder is read-only. Save a copy elsewhere, "
                        "and change that."),
            database->name);
        return false;
    }
    drt_database_connect(database, real_path, "mode=rw");
    /* Words that were taken back must not travel on in the file. */
    drt_database_execute(database, "PRAGMA secure_delete = ON; BEGIN IMMEDIATE");
    drt_schema_complete(database);
    return drt_database_check(database, error);
}

void drt_file_check_free(DrtDatabase *database, const char *path, bool replace)
{
    g_autofree char *log = g_strconcat(path, LOG_SUFFIX, NULL);
    if (is_being_written(log))
        drt_database_fail(database, DRT_SESSION_ERROR_IN_USE, NULL);
    if (check_regular(database, path) && !replace)
        drt_database_fail(database, DRT_SESSION_ERROR_EXISTS, NULL);
}

void drt_file_move(DrtDatabase *database, const char *draft, const char *path, bool replace)
{
    /* Sealing fails only for want of room to fold the log in. */
    g_autofree char *draft_log = g_strconcat(draft, LOG_SUFFIX, NULL);
    if (has_content(draft_log))
        drt_database_fail(database, DRT_SESSION_ERROR_FULL, NULL);
    drt_file_check_free(database, path, replace);
    if (!database->error && g_rename(draft, path) != 0)
        drt_database_fail_errno(database, errno);
    if (!database->error) {
        remove_beside(path, LOG_SUFFIX);
        remove_beside(path, "-shm");
        remove_beside(path, JOURNAL_SUFFIX);
    }
    drt_file_remove(draft);
}
