#include "engine/session/annotations.h"

#include "engine/session/file.h"

#include <glib/gi18n.h>

static bool begin_edit(DrtDatabase *database, const char *path, GError **error)
{
    drt_database_init(database, path, true);
    return drt_file_begin_edit(database, path, error);
}

static bool end_edit(DrtDatabase *database, GError **error)
{
    drt_database_execute(database, "COMMIT");
    return drt_database_check(database, error);
}

/* The format takes the file's name and the limit. */
static bool check_limit(const DrtDatabase *database, size_t amount, size_t limit,
                        const char *format, GError **error)
{
    if (amount > limit)
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO, format, database->name, limit);
    return amount <= limit;
}

static bool check_line(const DrtDatabase *database, const char *text, GError **error)
{
    return check_limit(
        database, text ? strlen(text) : 0, DRT_MAX_TITLE_BYTES,
        _("Cannot change %s: a title, tag or mark has room for %zu bytes. Shorten the text."),
        error);
}

static bool set_tags(DrtDatabase *database, const char *const *tags, GError **error)
{
    drt_database_execute(database, "DELETE FROM tags");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *tags; tags++) {
        g_autofree char *tag = g_strstrip(g_utf8_make_valid(*tags, -1));
        if (!check_line(database, tag, error))
            return false;
        if (*tag && g_hash_table_add(seen, g_utf8_casefold(tag, -1)))
            DRT_RUN(DRT_QUERY(database, "INSERT INTO tags (text) VALUES (?)"), tag);
    }
    return check_limit(database, g_hash_table_size(seen), DRT_MAX_TAGS,
                       _("Cannot change %s: a session has room for %zu tags. Remove some."), error);
}

static void set_text(DrtDatabase *database, const char *name, const char *text)
{
    if (text)
        DRT_RUN(DRT_QUERY(database, "REPLACE INTO annotations VALUES (?, ?)"), name, text);
}

bool drt_session_annotate(const char *path, const DrtAnnotations *changes, GError **error)
{
    g_autofree char *title = changes->title ? g_strstrip(g_strdup(changes->title)) : NULL;
    g_auto(DrtDatabase) database;
    if (!begin_edit(&database, path, error) || !check_line(&database, title, error) ||
        !check_limit(
            &database, changes->comment ? strlen(changes->comment) : 0, DRT_MAX_COMMENT_BYTES,
            _("Cannot change %s: its notes have room for %zu bytes. Shorten them."), error) ||
        (changes->tags && !set_tags(&database, changes->tags, error)))
        return false;
    set_text(&database, "title", title);
    set_text(&database, "notes", changes->comment);
    return end_edit(&database, error);
}

uint64_t drt_session_add_mark(const char *path, int64_t time_ns, const char *text, GError **error)
{
    g_auto(DrtDatabase) database;
    if (!begin_edit(&database, path, error) || !check_line(&database, text, error) ||
        !check_limit(&database,
                     drt_database_read_integer(&database, "SELECT count(*) + 1 FROM marks"),
                     DRT_MAX_MARKS,
                     _("Cannot change %s: a session has room for %zu marks. Remove some."), error))
        return 0;
    int64_t id = drt_database_read_integer(
        &database, "SELECT max(ifnull(max(id), 0), 0) + 1 FROM marks WHERE stream = 0");
    DRT_RUN(DRT_QUERY(&database,
                      "INSERT INTO marks (stream, id, time_ns, text) VALUES (0, ?, ?, ?)", id,
                      drt_clamp_time(time_ns)),
            text);
    return end_edit(&database, error) ? id : 0;
}

static bool end_mark_edit(DrtDatabase *database, GError **error)
{
    if (database->error || sqlite3_changes(database->handle))
        return end_edit(database, error);
    g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                _("Cannot change %s: that mark is no longer there. Add it again."), database->name);
    return false;
}

bool drt_session_rename_mark(const char *path, uint64_t id, const char *text, GError **error)
{
    g_auto(DrtDatabase) database;
    if (!begin_edit(&database, path, error) || !check_line(&database, text, error))
        return false;
    DRT_RUN(DRT_QUERY(&database, "UPDATE marks SET text = ?2 WHERE stream = 0 AND id = ?1", id),
            text);
    return end_mark_edit(&database, error);
}

bool drt_session_remove_mark(const char *path, uint64_t id, GError **error)
{
    g_auto(DrtDatabase) database;
    if (!begin_edit(&database, path, error))
        return false;
    DRT_RUN(DRT_QUERY(&database, "DELETE FROM marks WHERE stream = 0 AND id = ?", id));
    return end_mark_edit(&database, error);
}
