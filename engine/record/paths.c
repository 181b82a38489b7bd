#include "config.h"

#include "engine/record/paths.h"

#include "engine/record/error.h"

#include <glib/gi18n-lib.h>

static const DrtWhere parts[] = {
    [DRT_PART_COMMAND] = {"app/drawtime", DRT_BINDIR "/drawtime"},
    [DRT_PART_WINDOW] = {"app/drawtime-window", DRT_LIBEXECDIR "/drawtime-window"},
    [DRT_PART_DEMO] = {"app/demo/drawtime-demo", DRT_LIBEXECDIR "/drawtime-demo"},
    [DRT_PART_SCHEMAS] = {"data", DRT_SCHEMADIR},
    [DRT_PART_TRANSLATIONS] = {"po", DRT_LOCALEDIR},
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

char *drt_where_dup_path(const DrtWhere *place, GError **error)
{
    g_autofree char *tree = dup_build_tree();
    g_autofree char *path =
        tree ? g_build_filename(tree, place->built, NULL) : g_strdup(place->installed);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *shown = g_filename_display_name(path);
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_SETUP,
                    _("A part of Drawtime is missing: %s. Build or install Drawtime again."),
                    shown);
        return NULL;
    }
    return g_steal_pointer(&path);
}

char *drt_part_dup_path(DrtPart part, GError **error)
{
    return drt_where_dup_path(&parts[part], error);
}
