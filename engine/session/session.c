#include "engine/session/file.h"
#include "engine/session/reader.h"
#include "engine/session/schema.h"

#include <glib/gi18n.h>

DrtSession *drt_session_open(const char *path, GError **error)
{
    return drt_session_open_as(path, NULL, error);
}

DrtSession *drt_session_new(const char *path, const char *log_path)
{
    DrtSession *self = g_new0(DrtSession, 1);
    self->path = drt_file_resolve(path);
    self->unpacker = drt_unpacker_new();
    self->log_path = log_path ? drt_file_resolve(log_path) : NULL;
    drt_database_init(&self->database, log_path ? log_path : path, false);
    return self;
}

DrtSession *drt_session_open_as(const char *path, const char *log_path, GError **error)
{
    g_autoptr(DrtSession) self = drt_session_new(path, log_path);
    return drt_session_refresh(self, error) ? g_steal_pointer(&self) : NULL;
}

void drt_session_free(DrtSession *self)
{
    drt_session_clear_blocks(self);
    g_clear_pointer(&self->last_costs.costs, drt_costs_free);
    g_datalist_clear(&self->kept);
    g_clear_pointer(&self->info, drt_session_info_unref);
    drt_database_clear(&self->database);
    drt_unpacker_free(self->unpacker);
    g_free(self->path);
    g_free(self->log_path);
    g_free(self);
}

void drt_session_fail_damaged(DrtSession *self)
{
    drt_database_fail(&self->database, DRT_SESSION_ERROR_DAMAGED,
                      _("some of its data is missing or fails its checks"));
}

bool drt_session_is_trimmed(DrtSession *self, uint32_t stream)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->database, "SELECT 1 FROM trims WHERE stream = ?", stream);
    return drt_query_step(&query);
}

void drt_session_miss(DrtSession *self, uint32_t stream)
{
    if (!drt_session_is_trimmed(self, stream))
        drt_session_fail_damaged(self);
}

static void connect_to_file(DrtSession *self)
{
    self->is_live = drt_file_connect(&self->database, self->path);
    self->changes = drt_file_read_changes(&self->database);
    self->format = drt_database_read_integer(&self->database, "PRAGMA user_version");
    drt_schema_add_missing(&self->database);
    g_auto(DrtQuery) query = DRT_QUERY(&self->database, "SELECT id FROM session");
    if (!drt_query_step(&query)) {
        drt_session_fail_damaged(self);
        return;
    }
    int64_t id = drt_query_read_integer(&query);
    if (self->info && id != self->id)
        drt_database_fail(&self->database, DRT_SESSION_ERROR_IO,
                          _("another session has taken its name"));
    else
        self->id = id;
}

/* A file at rest is read without locks, so SQLite would keep the pages that it has. */
static void notice_edit(DrtSession *self)
{
    if (self->database.handle && drt_file_read_changes(&self->database) != self->changes)
        drt_database_disconnect(&self->database);
    self->is_edited |= !self->database.handle;
}

void drt_session_begin(DrtSession *self)
{
    if (self->nesting++)
        return;
    notice_edit(self);
    if (!self->database.handle)
        connect_to_file(self);
    drt_database_execute(&self->database, "BEGIN");
}

bool drt_session_end(DrtSession *self, GError **error)
{
    if (--self->nesting)
        return drt_database_check(&self->database, error);
    drt_database_execute(&self->database, "COMMIT");
    bool succeeded = drt_database_check(&self->database, error);
    if ((self->is_live && !self->is_held) || !succeeded)
        drt_database_disconnect(&self->database);
    g_clear_error(&self->database.error);
    return succeeded;
}

void drt_session_hold_on(DrtSession *self)
{
    self->is_held = true;
}

bool drt_session_refresh(DrtSession *self, GError **error)
{
    if (!self->nesting)
        notice_edit(self);
    if (self->info && self->info->state != DRT_SESSION_RECORDING && !self->is_edited)
        return true;
    drt_session_begin(self);
    int64_t revision = drt_database_read_integer(&self->database, "SELECT revision FROM session");
    g_autoptr(DrtSessionInfo) info = NULL;
    if (!self->info || revision != self->revision || !self->is_live)
        info = drt_session_info_read(self);
    if (!drt_session_end(self, error))
        return false;
    self->is_edited = false;
    if (info) {
        g_clear_pointer(&self->last_costs.costs, drt_costs_free);
        g_datalist_clear(&self->kept);
        g_clear_pointer(&self->info, drt_session_info_unref);
        self->info = g_steal_pointer(&info);
        self->revision = revision;
    }
    return true;
}

DrtSessionInfo *drt_session_get_info(DrtSession *self)
{
    return self->info;
}

const DrtStream *drt_session_get_stream(DrtSession *self, uint32_t id, GError **error)
{
    const DrtStream *stream = drt_session_info_get_stream(self->info, id);
    if (stream)
        return stream;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (uint32_t i = 0; i < self->info->stream_count; i++)
        g_string_append_printf(ids, i ? ", %u" : "%u", self->info->streams[i].id);
    g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_FOUND,
                ids->len ? _("%s has no stream %u. Choose one of its streams: %s.")
                         : _("%s has no stream %u: it holds no GPU work.%s"),
                self->database.name, id, ids->str);
    return NULL;
}
