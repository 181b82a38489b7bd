#include "config.h"

#include "engine/record/manifests.h"

#include "engine/record/error.h"

#include <glib/gi18n-lib.h>

GStrv drt_list_manifests(const char *folder, const char *prefix)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, ".json"))
            g_strv_builder_add(builder, path);
    }
    return g_strv_builder_end(builder);
}

JsonNode *drt_manifest_read(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? json_from_string(text, NULL) : NULL;
}

JsonObject *drt_manifest_get_layer(JsonNode *root)
{
    JsonNode *member = root && JSON_NODE_HOLDS_OBJECT(root)
                           ? json_object_get_member(json_node_get_object(root), "layer")
                           : NULL;
    return member && JSON_NODE_HOLDS_OBJECT(member) ? json_node_get_object(member) : NULL;
}

JsonNode *drt_manifest_read_own(const char *path, GError **error)
{
    g_autoptr(JsonNode) root = drt_manifest_read(path);
    JsonObject *layer = drt_manifest_get_layer(root);
    if (!layer) {
        g_autofree char *shown = g_filename_display_name(path);
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("A part of Drawtime is damaged: %s. Build or install Drawtime again."),
                    shown);
        return NULL;
    }
    g_autofree char *own_folder = g_path_get_dirname(path);
    g_autofree char *library = g_canonicalize_filename(
        json_object_get_string_member_with_default(layer, "library_path", ""), own_folder);
    json_object_set_string_member(layer, "library_path", library);
    return g_steal_pointer(&root);
}
