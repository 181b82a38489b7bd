#include "config.h"

#include "engine/record/flatpak.h"

#include "engine/record/entry.h"
#include "engine/record/error.h"
#include "engine/record/helper.h"
#include "engine/record/manifests.h"
#include "engine/wire/message.h"

#include <glib/gi18n-lib.h>

/* Programs that have the old library loaded keep it, because a new file takes its name. */
static gboolean copy_file(const char *from, const char *to, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(to);
    g_autofree char *bytes = NULL;
    size_t size_bytes = 0;
    g_mkdir_with_parents(folder, 0700);
    return g_file_get_contents(from, &bytes, &size_bytes, error) &&
           g_file_set_contents(to, bytes, (gssize)size_bytes, error);
}

static gboolean copy_manifest(const char *manifest, const char *folder, GError **error)
{
    g_autoptr(JsonNode) root = drt_manifest_read_own(manifest, error);
    JsonObject *layer = drt_manifest_get_layer(root);
    const char *name = strrchr(manifest, '/') + 1;
    g_autofree char *library_name =
        g_strdup_printf("./lib%.*s.so", (int)(strrchr(name, '.') - name), name);
    g_autofree char *library_copy = g_build_filename(folder, library_name, NULL);
    if (!root ||
        !copy_file(json_object_get_string_member(layer, "library_path"), library_copy, error))
        return FALSE;

    json_object_set_string_member(layer, "library_path", library_name);
    g_autofree char *manifest_copy = g_build_filename(folder, name, NULL);
    g_autofree char *text = json_to_string(root, TRUE);
    return g_file_set_contents(manifest_copy, text, -1, error);
}

static char *copy_manifests(const DrtApi *api, const char *agent, const char *top, GError **error)
{
    g_autofree char *from = g_build_filename(agent, api->manifest_folder, NULL);
    g_autofree char *to = g_build_filename(top, api->manifest_folder, NULL);
    g_auto(GStrv) manifests = drt_list_manifests(from, "");
    for (GStrv manifest = manifests; *manifest; manifest++) {
        if (!copy_manifest(*manifest, to, error))
            return NULL;
    }
    return g_strdup(top);
}

static gboolean copy_both_widths(const char *folder, const char *name, const char *top,
                                 GError **error)
{
    g_autofree char *own = g_build_filename(folder, name, NULL);
    g_autofree char *own_copy = g_build_filename(top, name, NULL);
    g_autofree char *narrow = g_build_filename(folder, "i386", name, NULL);
    g_autofree char *narrow_copy = g_build_filename(top, "i386", name, NULL);
    return copy_file(own, own_copy, error) &&
           (!g_file_test(narrow, G_FILE_TEST_EXISTS) || copy_file(narrow, narrow_copy, error));
}

/* The links for each processor are made again, around the copies. */
static char *copy_library(const DrtApi *api, const char *agent, const char *top, GError **error)
{
    const char *name = strrchr(agent, '/') + 1;
    g_autofree char *folder = g_path_get_dirname(agent);
    if (!copy_both_widths(folder, name, top, error) ||
        (api->companion && !copy_both_widths(folder, api->companion, top, error)))
        return NULL;

    g_autofree char *platforms = g_build_filename(folder, DRT_PLATFORMS_FOLDER, NULL);
    g_autoptr(GDir) names = g_dir_open(platforms, 0, NULL);
    for (const char *platform; names && (platform = g_dir_read_name(names));) {
        g_autofree char *link = g_build_filename(platforms, platform, name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);
        g_autofree char *place = g_build_filename(top, DRT_PLATFORMS_FOLDER, platform, NULL);
        g_autoptr(GFile) link_copy = g_file_new_build_filename(place, name, NULL);
        if (target && g_mkdir_with_parents(place, 0700) == 0)
            g_file_make_symbolic_link(link_copy, target, NULL, NULL);
    }
    return g_build_filename(top, name, NULL);
}

/* Flatpak shares nothing that is under /usr. Returns what goes first in the API's list. */
static char *copy_agent(const DrtApi *api, const char *top, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *agent = drt_entry_dup_agent(api, error);
    if (!agent)
        return NULL;
    g_autofree char *copy = api->entry == DRT_ENTRY_MANIFEST
                                ? copy_manifests(api, agent, top, &cause)
                                : copy_library(api, agent, top, &cause);
    if (!cause)
        return drt_entry_dup_item(api, copy);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                _("Cannot copy the agent to where Flatpak can share it: %s. Check that your cache "
                  "folder is yours to write in."),
                cause->message);
    return NULL;
}

/* The application may have values of its own, which must stay. The words follow "run". */
static GKeyFile *read_permissions(const char *file, GStrv words, GStrv environment)
{
    while (*words && (**words == '-' || !strchr(*words, '.')))
        words++;
    GKeyFile *permissions = g_key_file_new();
    if (*words) {
        g_autofree char *text = drt_helper_dup_text(
            (const char *const[]){file, "info", "--show-permissions", *words, NULL}, environment,
            NULL, NULL, NULL);
        g_key_file_load_from_data(permissions, text, strlen(text), 0, NULL);
    }
    return permissions;
}

G_GNUC_PRINTF(2, 3) static void add_word(GStrvBuilder *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(words, word);
}

static gboolean add_agents(GStrvBuilder *words, GKeyFile *permissions, GStrv environment,
                           GError **error)
{
    /* Each build of Drawtime has a folder of its own. */
    g_autofree char *command = drt_part_dup_path(DRT_PART_COMMAND, NULL);
    g_autofree char *top = g_strdup_printf("%s/drawtime/agents-%08x", g_get_user_cache_dir(),
                                           g_str_hash(command ? command : ""));
    add_word(words, "--filesystem=%s:ro", top);
    for (const DrtApi *const *each = drt_apis_get(); *each; each++) {
        const DrtApi *api = *each;
        /* The linker would cut the path in two, and complain in every process. */
        if (!drt_entry_is_wanted(api, environment) ||
            (api->entry == DRT_ENTRY_PRELOAD && strchr(top, ' ')))
            continue;
        g_autofree char *item = copy_agent(api, top, error);
        if (!item)
            return FALSE;
        g_autofree char *own =
            g_key_file_get_string(permissions, "Environment", api->variable, NULL);
        g_autofree char *list = g_strjoin(":", item, own && *own ? own : api->flatpak_list, NULL);
        add_word(words, "--env=%s=%s", api->variable, list);
    }
    return TRUE;
}

DrtLaunch *drt_flatpak_admit_agent(const DrtLaunch *launch, const char *file, GStrv environment,
                                   GError **error)
{
    g_autoptr(DrtLaunch) copy = drt_launch_copy(launch);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    GStrv rest = launch->arguments;
    while (*rest && **rest == '-')
        g_strv_builder_add(words, *rest++);
    if (!g_str_has_suffix(file, "/flatpak") || g_strcmp0(*rest, "run") != 0)
        return g_steal_pointer(&copy);

    g_strv_builder_add(words, *rest++);
    g_autoptr(GKeyFile) permissions = read_permissions(file, rest, environment);
    if (!add_agents(words, permissions, environment, error))
        return NULL;
    /* So that one without the network is recorded from its first frame too. */
    const char *socket = g_environ_getenv(environment, DRT_ENV_SOCKET_PATH);
    g_autofree char *socket_folder = socket ? g_path_get_dirname(socket) : NULL;
    if (socket_folder)
        add_word(words, "--filesystem=%s:ro", socket_folder);
    g_strv_builder_addv(words, (const char **)rest);

    g_strfreev(copy->arguments);
    copy->arguments = g_strv_builder_end(words);
    return g_steal_pointer(&copy);
}
