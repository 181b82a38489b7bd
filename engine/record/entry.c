#include "config.h"

#include "engine/record/entry.h"

#include "engine/record/error.h"
#include "engine/record/loaders.h"
#include "engine/wire/message.h"

#include <glib/gi18n-lib.h>

static GStrv dup_chosen_ids(GStrv environment)
{
    const char *list = g_environ_getenv(environment, DRT_ENV_APIS);
    return g_str_tokenize_and_fold(list ? list : "", NULL, NULL);
}

static gboolean is_chosen(const DrtApi *api, GStrv environment)
{
    g_auto(GStrv) ids = dup_chosen_ids(environment);
    return !*ids || g_strv_contains((const char *const *)ids, api->id);
}

gboolean drt_entry_is_wanted(const DrtApi *api, GStrv environment)
{
    g_autofree char *agent = drt_entry_dup_agent(api, NULL);
    /* A loader looks at the variable itself, by the manifest. */
    return agent && is_chosen(api, environment) &&
           (api->entry == DRT_ENTRY_MANIFEST || !g_environ_getenv(environment, DRT_ENV_DISABLE));
}

char *drt_entry_dup_agent(const DrtApi *api, GError **error)
{
    char *path = drt_where_dup_path(&api->agent, error);
    if (path && api->entry == DRT_ENTRY_MANIFEST)
        *g_strrstr(path, api->manifest_folder) = '\0';
    return path;
}

char *drt_entry_dup_item(const DrtApi *api, const char *agent)
{
    g_autofree char *folder = g_path_get_dirname(agent);
    const char *name = strrchr(agent, '/');
    g_autofree char *narrow = g_strconcat(folder, "/" DRT_PLATFORMS_FOLDER "/i686", name, NULL);
    return api->entry != DRT_ENTRY_MANIFEST && g_file_test(narrow, G_FILE_TEST_EXISTS)
               ? g_strconcat(folder, "/" DRT_PLATFORMS_FOLDER "/$PLATFORM", name, NULL)
               : g_strdup(agent);
}

/* A launcher that was started by Drawtime may start Drawtime in turn, and the item is there. */
static GStrv put_first(GStrv environment, const char *variable, const char *item, const char *usual)
{
    const char *others = g_environ_getenv(environment, variable);
    others = others && *others ? others : usual;
    g_auto(GStrv) items = g_strsplit(others ? others : "", ":", -1);
    g_autoptr(GString) list = g_string_new(item);
    for (GStrv other = items; *other; other++) {
        if (!g_str_equal(*other, item))
            g_string_append_printf(list, ":%s", *other);
    }
    return g_environ_setenv(environment, variable, list->str, TRUE);
}

static GStrv preload(GStrv environment, const DrtApi *api, const char *item)
{
    /* AddressSanitizer ends a program in which another library comes before its own. */
    environment = put_first(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", NULL);
    if (!strchr(item, ' '))
        return put_first(environment, api->variable, item, NULL);

    /* This list is also cut at spaces, but the linker's list of folders is not. */
    g_autofree char *folder = g_path_get_dirname(item);
    environment = put_first(environment, "LD_LIBRARY_PATH", folder, NULL);
    return put_first(environment, api->variable, strrchr(item, '/') + 1, NULL);
}

static gboolean check_choice(GStrv environment, GError **error)
{
    g_auto(GStrv) ids = dup_chosen_ids(environment);
    for (GStrv id = ids; *id; id++) {
        const DrtApi *const *api = drt_apis_get();
        while (*api && !g_str_equal((*api)->id, *id))
            api++;
        if (*api)
            continue;
        g_autofree char *names = drt_apis_dup_names();
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID,
                    _("The variable %s names \"%s\", which Drawtime has no agent for. Name %s, or "
                      "unset it."),
                    DRT_ENV_APIS, *id, names);
        return FALSE;
    }
    return TRUE;
}

/* One that is missing costs only its own API's programs, and the doctor tells of it. */
static gboolean check_agents(GStrv environment, GError **error)
{
    GError *missing = NULL;
    for (const DrtApi *const *api = drt_apis_get(); *api; api++) {
        g_autofree char *agent = is_chosen(*api, environment)
                                     ? drt_entry_dup_agent(*api, missing ? NULL : &missing)
                                     : NULL;
        if (!agent)
            continue;
        g_clear_error(&missing);
        if (!strchr(agent, ':'))
            return TRUE;
        g_autofree char *shown = g_filename_display_name(agent);
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("No agent can be loaded from %s, because the path has a colon. Move "
                      "Drawtime to another folder."),
                    shown);
        return FALSE;
    }
    if (missing)
        g_propagate_error(error, missing);
    return !missing;
}

GStrv drt_entry_set_up(GStrv environment, GError **error)
{
    if (!check_choice(environment, error) || !check_agents(environment, error)) {
        g_strfreev(environment);
        return NULL;
    }
    for (const DrtApi *const *each = drt_apis_get(); *each; each++) {
        const DrtApi *api = *each;
        g_autofree char *agent = drt_entry_dup_agent(api, NULL);
        if (!agent || !drt_entry_is_wanted(api, environment))
            continue;
        g_autofree char *item = drt_entry_dup_item(api, agent);
        environment = api->entry == DRT_ENTRY_PRELOAD
                          ? preload(environment, api, item)
                          : put_first(environment, api->variable, item, api->usual_list);
    }
    return g_environ_setenv(environment, DRT_ENV_ENABLE, "1", TRUE);
}

GStrv drt_entry_add_stand_ins(GStrv environment, const char *program)
{
    for (const DrtApi *const *each = drt_apis_get(); *each; each++) {
        const DrtApi *api = *each;
        g_autofree char *real = api->stand_in.built && drt_entry_is_wanted(api, environment)
                                    ? drt_loader_dup_unlayered(api, program, environment)
                                    : NULL;
        g_autofree char *stand_in = real ? drt_where_dup_path(&api->stand_in, NULL) : NULL;
        if (!stand_in)
            continue;
        g_autofree char *folder = g_path_get_dirname(stand_in);
        environment = put_first(environment, "LD_LIBRARY_PATH", real, NULL);
        environment = put_first(environment, "LD_LIBRARY_PATH", folder, NULL);
    }
    return environment;
}
