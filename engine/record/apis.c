#include "config.h"

#include "engine/record/apis.h"

#include <glib/gi18n-lib.h>

static const DrtApi *const none[] = {NULL};
static const DrtApi *const *current = none;

void drt_apis_set(const DrtApi *const *apis)
{
    current = apis;
}

const DrtApi *const *drt_apis_get(void)
{
    return current;
}

char *drt_apis_dup_names(void)
{
    GString *names = g_string_new(NULL);
    for (const DrtApi *const *api = current; *api; api++) {
        if (api > current)
            /* Translators: before the last of a list of APIs. */
            g_string_append(names, api[1] ? _(", ") : _(" or "));
        g_string_append(names, (*api)->name);
    }
    return g_string_free(names, FALSE);
}
