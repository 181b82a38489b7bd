#include "engine/session/inputs.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

void drt_copy_valid_text(char *to, const char *text, size_t size_bytes)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_strlcpy(to, valid, size_bytes);
    const char *whole_end = NULL;
    g_utf8_validate(to, -1, &whole_end);
    to[whole_end - to] = '\0';
}

const char *drt_explain_unreadable(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || access(path, R_OK) != 0)
        return g_strerror(errno);
    return S_ISREG(status->st_mode) ? NULL : _("it is not a regular file");
}
