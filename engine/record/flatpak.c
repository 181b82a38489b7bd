#include "config.h"

#include "engine/record/flatpak.h"

#include "engine/record/error.h"
#include "engine/record/helper.h"
#include "engine/record/manifests.h"
#include "engine/record/paths.h"
#include "engine/wire/message.h"

#include <glib/gi18n-lib.h>

#define FOLDERS_VARIABLE "XDG_CONFIG_DIRS"
#define USUAL_FOLDERS "/app/etc/xdg:/etc/xdg"

/* Programs that have the old library loaded keep it, because a new file takes its name. */
static gboolean copy_agent(const char *manifest, const char *folder, GError **error)
{
    g_autoptr(JsonNode) root = drt_manifest_read_own(manifest, error);
    JsonObject *layer = drt_manifest_get_layer(root);
    g_autofree char *library = NULL;
    size_t size_bytes = 0;
    if (!root || !g_file_get_contents(json_object_get_string_member(layer, "library_path"),
                                      &library, &size_bytes, error))
        return FALSE;

    const char *name = strrchr(manifest, '/') + 1;
    g_autofree char *manifest_copy = g_build_filename(folder, name, NULL);
    g_autofree char *library_name =
        g_strdup_printf("./lib%.*s.so", (int)(strrchr(name, '.') - name), name);
    g_autofree char *library_copy = g_build_filename(folder, library_name, NULL);
    json_object_set_string_member(layer, "library_path", library_name);
    g_autofree char *text = json_to_string(root, TRUE);
    return g_file_set_contents(library_copy, library, (gssize)size_bytes, error) &&
           g_file_set_contents(manifest_copy, text, -1, error);
}

/* Flatpak shares nothing that is under /usr. Each build of Drawtime has a folder of its own. */
static char *copy_agents(GError **error)
{
    g_autofree char *agents = drt_part_dup_path(DRT_PART_AGENTS, error);
    if (!agents)
        return NULL;
    g_autofree char *top =
        g_strdup_printf("%s/drawtime/agents-%08x", g_get_user_cache_dir(), g_str_hash(agents));
    g_autofree char *from = g_build_filename(agents, DRT_MANIFEST_FOLDER, NULL);
    g_autofree char *to = g_build_filename(top, DRT_MANIFEST_FOLDER, NULL);
    g_mkdir_with_parents(to, 0700);

    g_auto(GStrv) manifests = drt_list_manifests(from, "");
    g_autoptr(GError) cause = NULL;
    for (GStrv manifest = manifests; *manifest && copy_agent(*manifest, to, &cause); manifest++)
        continue;
    if (!cause)
        return g_steal_pointer(&top);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                _("Cannot copy the agent to where Flatpak can share it: %s. Check that your cache "
                  "folder is yours to write in."),
                cause->message);
    return NULL;
}

/* The application may have a value of its own, which must stay. The words follow "run". */
static char *dup_folders(const char *file, GStrv words, GStrv environment)
{
    while (*words && (**words == '-' || !strchr(*words, '.')))
        words++;
    g_autoptr(GByteArray) output = g_byte_array_new();
    g_autoptr(GKeyFile) permissions = g_key_file_new();
    const char *fault = NULL;
    char *folders = NULL;
    if (*words &&
        drt_helper_run((const char *const[]){file, "info", "--show-permissions", *words, NULL},
                       environment, output, &fault, NULL, NULL) &&
        output->len > 0 &&
        g_key_file_load_from_data(permissions, (const char *)output->data, output->len, 0, NULL))
        folders = g_key_file_get_string(permissions, "Environment", FOLDERS_VARIABLE, NULL);
    return folders ? folders : g_strdup(USUAL_FOLDERS);
}

G_GNUC_PRINTF(2, 3) static void add_word(GStrvBuilder *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(words, word);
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

    g_autofree char *agents = copy_agents(error);
    if (!agents)
        return NULL;
    g_strv_builder_add(words, *rest++);
    g_autofree char *folders = dup_folders(file, rest, environment);
    add_word(words, "--filesystem=%s:ro", agents);
    add_word(words, "--env=" FOLDERS_VARIABLE "=%s:%s", agents, folders);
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
