#include "engine/formats/import.h"

#include "engine/formats/log-formats.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

static const DrtLogFormat *const formats[] = {
    &drt_vulkanprofiler_format,
    &drt_presentmon_format,
    &drt_mangohud_format,
    NULL,
};

static const DrtLogFormat *const *further_formats;

void drt_log_formats_set(const DrtLogFormat *const *further)
{
    further_formats = further;
}

static const DrtLogFormat *find_among(const DrtLogFormat *const *format, DrtLog *log,
                                      GPtrArray *names)
{
    for (; format && *format && !log->error; format++) {
        if ((*format)->recognise(log))
            return *format;
        g_ptr_array_add(names, (char *)(*format)->name);
    }
    return NULL;
}

static const DrtLogFormat *find_format(DrtLog *log)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    const DrtLogFormat *format = find_among(further_formats, log, names);
    if (!format)
        format = find_among(formats, log, names);
    if (format || log->error)
        return format;
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    g_autofree char *unknown =
        g_strdup_printf(_("it is neither a Drawtime session nor a log of a known kind (%s). A CSV "
                          "log needs its row of column names."),
                        list);
    const char *cause = unknown;
    if (!log->head->len)
        cause = _("it is empty. Choose a session, or a log that holds frames.");
    else if (g_str_has_prefix(log->head->str, "PK\3\4"))
        cause = _("it is a workbook or an archive. Save the sheet as CSV, or unpack the log.");
    else if (g_str_has_prefix(log->head->str, "SQLite format 3"))
        cause = _("it is a database, not a log. A Drawtime session opens as it is.");
    else if (strcasestr(log->head->str, "Average FPS"))
        cause = _("it is a summary, which holds no frames. Open the log that lies beside it, whose "
                  "name lacks \"_summary\".");
    drt_log_fail(log, "%s", cause);
    log->error->code = DRT_SESSION_ERROR_NOT_A_SESSION;
    return NULL;
}

typedef struct {
    DrtLog log;
    const DrtLogFormat *format;
} Import;

static bool fill(DrtWriter *writer, void *data, GError **error)
{
    Import *self = data;
    self->log.writer = writer;
    drt_writer_set_origin(writer, &(DrtOrigin){self->format->name, .date = self->log.date});
    self->format->read(&self->log);
    if (!self->log.frames && !self->format->is_frameless)
        drt_log_fail(&self->log, _("this log of %s holds no frames. Log again, for longer."),
                     self->format->name);
    return drt_log_check(&self->log, error) &&
           drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, error);
}

static bool begin(Import *self, const char *path, const DrtImportOptions *options,
                  GCancellable *cancellable, GError **error)
{
    DRT_IN_ENGLISH(error);
    drt_log_init(&self->log, path, options, cancellable);
    self->format = find_format(&self->log);
    return drt_log_check(&self->log, error);
}

DrtSession *drt_open_any_full(const char *path, const DrtImportOptions *options,
                              GCancellable *cancellable, GError **error)
{
    /* In this order, since closing a session's file would drop SQLite's locks on it. */
    g_autoptr(GError) refusal = NULL;
    DrtSession *session = drt_session_open(path, &refusal);
    if (!g_error_matches(refusal, DRT_SESSION_ERROR, DRT_SESSION_ERROR_NOT_A_SESSION)) {
        if (refusal)
            g_propagate_error(error, g_steal_pointer(&refusal));
        return session;
    }
    Import self;
    g_autoptr(GError) unknown = NULL;
    if (begin(&self, path, options, cancellable, &unknown))
        session = drt_session_open_made(path, fill, &self, error);
    else
        g_propagate_error(
            error, g_error_copy(g_str_has_suffix(path, DRT_SESSION_SUFFIX) ? refusal : unknown));
    drt_log_clear(&self.log);
    return session;
}

DrtSession *drt_open_any(const char *path, GCancellable *cancellable, GError **error)
{
    return drt_open_any_full(path, &(DrtImportOptions){0}, cancellable, error);
}

bool drt_import(const char *log_path, const char *session_path, const DrtImportOptions *options,
                GCancellable *cancellable, GError **error)
{
    Import self;
    struct stat from;
    struct stat to;
    bool succeeded = begin(&self, log_path, options, cancellable, error);
    if (succeeded && stat(log_path, &from) == 0 && stat(session_path, &to) == 0 &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino) {
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_EXISTS,
                    _("Cannot write %s: it is the log itself. Choose another name."),
                    self.log.name);
        succeeded = false;
    }
    succeeded = succeeded && drt_session_make(session_path, options->replace, fill, &self, error);
    drt_log_clear(&self.log);
    return succeeded;
}
