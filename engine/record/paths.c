#include "config.h"

#include "engine/record/paths.h"

#include "engine/record/error.h"

#include <glib/gi18n-lib.h>

static const struct {
    const char *built;
    const char *installed;
    const char *proof; /* what must be inside it */
    const char *missing;
} parts[] = {
    [DRT_PART_AGENTS] = {"backends/vulkan", DRT_DATADIR, "vulkan/implicit_layer.d/drawtime.json",
                         N_("Drawtime's Vulkan layer is missing: there is no %s. Build or install "
                            "Drawtime again.")},
    [DRT_PART_WINDOW] = {"app/drawtime-window", DRT_LIBEXECDIR "/drawtime-window", NULL,
                         N_("Drawtime's window is missing: there is no %s. Build or install "
                            "Drawtime again.")},
    [DRT_PART_DEMO] = {"app/demo/drawtime-demo", DRT_LIBEXECDIR "/drawtime-demo", NULL,
                       N_("Drawtime's demo is missing: there is no %s. Build or install Drawtime "
                          "again.")},
};

/* Found by its stamp and not by a compiled-in path, so that the tree can be moved, and an
 * installed copy never reaches back into it. */
static char *dup_build_tree(void)
{
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    for (char *slash = path ? strrchr(path, '/') : NULL; slash; slash = strrchr(path, '/')) {
        *slash = '\0';
        if (g_str_equal(path, DRT_PREFIX))
            break;
        g_autofree char *stamp = g_strconcat(path, "/engine/record/build-tree.stamp", NULL);
        if (g_file_test(stamp, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

char *drt_part_dup_path(DrtPart part, GError **error)
{
    g_autofree char *tree = dup_build_tree();
    g_autofree char *path =
        tree ? g_build_filename(tree, parts[part].built, NULL) : g_strdup(parts[part].installed);
    g_autofree char *proof = g_build_filename(path, parts[part].proof, NULL);
    if (g_file_test(proof, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);

    g_autofree char *shown = g_filename_display_name(proof);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP, _(parts[part].missing), shown);
    return NULL;
}
