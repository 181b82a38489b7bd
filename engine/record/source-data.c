#include "config.h"

#include "engine/record/source-data.h"

#include "engine/record/backends.h"
#include "engine/session/inputs.h"

#include <glib/gi18n-lib.h>

GBytes *drt_source_data_read(const char *path, GError **error)
{
    struct stat status;
    const char *cause = drt_explain_unreadable(path, &status);
    if (!cause && status.st_size > DRT_MAX_SOURCE_DATA_BYTES)
        cause = _("it is larger than 64 MiB");
    if (cause) {
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED,
                    _("%s. Check the file, or choose another."), cause);
        return NULL;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, error);
}

char *drt_source_data_install(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) content = drt_source_data_read(path, &cause);
    for (const DrtSource *const *source = drt_backends_get()->sources; content && *source;
         source++) {
        if (!(*source)->install)
            continue;
        g_clear_error(&cause);
        char *sentence = (*source)->install(content, &cause);
        if (sentence)
            return sentence;
    }
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED, _("Cannot install %s: %s"), name,
                cause ? cause->message : _("no source of counters needs a file."));
    return NULL;
}
