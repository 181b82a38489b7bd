#include "config.h"

#include "engine/record/everywhere.h"

#include "engine/record/apis.h"
#include "engine/record/error.h"
#include "engine/record/manifests.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

/* Before the name of each manifest's copy. */
#define PREFIX "drawtime-everywhere-"
/* How many of the folders around a copy were made for it. The loader passes over a member of the
 * layer, but would take one beside the layer for another. */
#define MADE_FOLDERS "drawtime_made_folders"

static char *dup_user_folder(const DrtApi *api)
{
    g_autofree char *path = g_build_filename(g_get_user_data_dir(), api->manifest_folder, NULL);
    return g_canonicalize_filename(path, NULL);
}

static gboolean fail(const char *path, const char *cause, GError **error)
{
    g_autofree char *shown = g_filename_display_name(path);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                _("Cannot change %s: %s. Check that its folder is yours to write in."), shown,
                cause);
    return FALSE;
}

static void remove_empty_folders(const char *innermost, gint64 count)
{
    g_autofree char *folder = g_strdup(innermost);
    for (; count > 0 && rmdir(folder) == 0; count--)
        *strrchr(folder, '/') = '\0';
}

static gboolean turn_off(const char *folder, GError **error)
{
    g_auto(GStrv) copies = drt_list_manifests(folder, PREFIX);
    gint64 made_folders = 0;
    for (GStrv path = copies; *path; path++) {
        g_autoptr(JsonNode) root = drt_manifest_read(*path);
        if (drt_manifest_get_layer(root))
            made_folders = json_object_get_int_member_with_default(drt_manifest_get_layer(root),
                                                                   MADE_FOLDERS, 0);
        if (unlink(*path) != 0)
            return fail(*path, g_strerror(errno), error);
    }
    remove_empty_folders(folder, made_folders);
    return TRUE;
}

/* The copy keeps the layer's name, so that the loader takes just one of the two. */
static gboolean copy_manifest(const char *path, const char *folder, int made_folders,
                              GError **error)
{
    g_autoptr(JsonNode) root = drt_manifest_read_own(path, error);
    if (!root)
        return FALSE;
    JsonObject *layer = drt_manifest_get_layer(root);
    json_object_remove_member(layer, "enable_environment");
    json_object_set_int_member(layer, MADE_FOLDERS, made_folders);

    g_autofree char *copy = g_strconcat(folder, "/" PREFIX, strrchr(path, '/') + 1, NULL);
    g_autofree char *text = json_to_string(root, TRUE);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(copy, text, -1, &cause) || fail(copy, cause->message, error);
}

static gboolean turn_on(const char *folder, const char *originals, GError **error)
{
    int made_folders = 0;
    g_autofree char *missing = g_strdup(folder);
    for (; *missing && !g_file_test(missing, G_FILE_TEST_EXISTS); made_folders++)
        *strrchr(missing, '/') = '\0';
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(folder, g_strerror(errno), error);

    g_auto(GStrv) manifests = drt_list_manifests(originals, "");
    for (GStrv path = manifests; *path; path++) {
        if (!copy_manifest(*path, folder, made_folders, error)) {
            turn_off(folder, NULL);
            remove_empty_folders(folder, made_folders);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean drt_everywhere_is_on(void)
{
    for (const DrtApi *const *api = drt_apis_get(); *api; api++) {
        g_autofree char *folder = (*api)->manifest_folder ? dup_user_folder(*api) : NULL;
        g_auto(GStrv) copies = folder ? drt_list_manifests(folder, PREFIX) : NULL;
        if (copies && *copies)
            return TRUE;
    }
    return FALSE;
}

static gboolean set_for(const DrtApi *api, gboolean on, GError **error)
{
    g_autofree char *folder = dup_user_folder(api);
    g_autofree char *manifest = on ? drt_where_dup_path(&api->agent, error) : NULL;
    g_autofree char *originals = manifest ? g_path_get_dirname(manifest) : NULL;
    return (!on || originals) && turn_off(folder, error) &&
           (!on || turn_on(folder, originals, error));
}

gboolean drt_everywhere_set(gboolean on, GError **error)
{
    for (const DrtApi *const *api = drt_apis_get(); *api; api++) {
        if ((*api)->manifest_folder && !set_for(*api, on, error))
            return FALSE;
    }
    return TRUE;
}
