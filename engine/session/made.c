#include "engine/session/made.h"

#include "engine/session/file.h"
#include "engine/session/language.h"
#include "engine/session/reader.h"
#include "engine/session/writer-state.h"

#include <glib/gstdio.h>

static bool write_draft(const char *draft, const char *shown_path, DrtSessionFill fill, void *data,
                        GError **error)
{
    DRT_IN_ENGLISH(error);
    DrtWriter *writer = drt_writer_new(draft, &(DrtWriterOptions){.shown_path = shown_path}, error);
    if (!writer)
        return false;
    bool is_filled = fill(writer, data, error);
    (is_filled ? drt_writer_free : drt_writer_discard)(writer);
    return is_filled;
}

bool drt_session_make(const char *path, bool replace, DrtSessionFill fill, void *data,
                      GError **error)
{
    g_autofree char *real_path = drt_file_resolve(path);
    g_auto(DrtDatabase) target;
    drt_database_init(&target, path, true);
    drt_file_check_free(&target, real_path, replace);
    g_autofree char *folder = g_path_get_dirname(real_path);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *draft = g_strdup_printf("%s/.drawtime-%s", folder, unique);
    if (!drt_database_check(&target, error) || !write_draft(draft, path, fill, data, error))
        return false;
    drt_file_move(&target, draft, real_path, replace);
    return drt_database_check(&target, error);
}

DrtSession *drt_session_open_made(const char *log_path, DrtSessionFill fill, void *data,
                                  GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("drawtime-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *draft = g_build_filename(folder, "log" DRT_SESSION_SUFFIX, NULL);
    DrtSession *session = write_draft(draft, NULL, fill, data, error)
                              ? drt_session_open_as(draft, log_path, error)
                              : NULL;
    /* A session at rest keeps its connection, and with it the file. */
    drt_file_remove(draft);
    g_rmdir(folder);
    return session;
}

void drt_writer_set_origin(DrtWriter *self, const DrtOrigin *origin)
{
    DrtDatabase *database = drt_writer_change(self);
    if (!database)
        return;
    DRT_RUN(DRT_QUERY(database, "REPLACE INTO annotations VALUES ('imported_from', ?)"),
            origin->tool);
    DRT_RUN(DRT_QUERY(database, "UPDATE session SET (date, system, kernel, processor) = (?,?,?,?)"),
            origin->date, origin->system, origin->kernel, origin->processor);
}
