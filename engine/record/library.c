#include "config.h"

#include "engine/record/library.h"

#include "engine/record/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#define MAX_STEM_CHARACTERS 48

char *drt_library_dup_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "drawtime", "sessions", NULL);
}

/* A name that is neither hidden nor an option, and needs no quoting. */
static char *dup_stem(const char *program_name)
{
    g_autofree char *valid = g_utf8_make_valid(program_name, -1);
    GString *stem = g_string_new(NULL);
    const char *at = valid;
    for (int i = 0; *at && i < MAX_STEM_CHARACTERS; i++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gboolean is_plain = g_unichar_isalnum(character) || (i > 0 && strchr("-.", *at));
        g_string_append_unichar(stem, is_plain ? character : '_');
    }
    if (stem->len == 0)
        g_string_append(stem, "session");
    return g_string_free(stem, FALSE);
}

static char *create_unique(const char *start)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *path = number == 1
                                    ? g_strconcat(start, DRT_SESSION_SUFFIX, NULL)
                                    : g_strdup_printf("%s-%u" DRT_SESSION_SUFFIX, start, number);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            close(fd);
            return g_steal_pointer(&path);
        }
        if (errno != EEXIST)
            return NULL;
    }
}

char *drt_library_reserve(const char *program_name, GError **error)
{
    g_autofree char *folder = drt_library_dup_folder();
    g_autofree char *stem = dup_stem(program_name);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    g_autofree char *start = g_strdup_printf("%s/%s-%s", folder, stem, date);

    char *path = g_mkdir_with_parents(folder, 0700) == 0 ? create_unique(start) : NULL;
    if (!path) {
        const char *cause = g_strerror(errno);
        g_autofree char *shown = g_filename_display_name(folder);
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_OUTPUT,
                    _("Cannot write in the session library, %s: %s. Make that folder writable, or "
                      "point XDG_DATA_HOME elsewhere."),
                    shown, cause);
    }
    return path;
}

char *drt_library_dup_given_name(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    if (g_str_has_suffix(name, DRT_SESSION_SUFFIX))
        name[strlen(name) - strlen(DRT_SESSION_SUFFIX)] = '\0';
    static GRegex *made;
    if (g_once_init_enter(&made))
        g_once_init_leave(&made,
                          g_regex_new("^$|-\\d{4}-\\d\\d-\\d\\d-\\d{6}(-\\d+)?$", 0, 0, NULL));
    return g_regex_match(made, name, 0, NULL) ? NULL : g_steal_pointer(&name);
}
