#include "config.h"

#include "backends/intel/oa-folder.h"

#include "engine/record/source.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#define IGT_URL "https://gitlab.freedesktop.org/drm/igt-gpu-tools/-/raw/master/lib/"

static char *dup_path(const char *data_folder, const DrtOaChip *chip)
{
    return g_strdup_printf("%s/drawtime/intel/oa-%s.xml", data_folder, chip->chipset);
}

static char *find_file(const DrtOaChip *chip)
{
    char *path = dup_path(g_get_user_data_dir(), chip);
    for (const char *const *folder = g_get_system_data_dirs();
         path && !g_file_test(path, G_FILE_TEST_EXISTS); folder++) {
        g_free(path);
        path = *folder ? dup_path(*folder, chip) : NULL;
    }
    return path;
}

static DrtOaMetrics *parse(GBytes *content, const DrtOaChip **chip, GError **error)
{
    g_autoptr(DrtOaMetrics) metrics =
        drt_oa_metrics_parse(g_bytes_get_data(content, NULL), g_bytes_get_size(content), error);
    if (!metrics)
        return NULL;
    const char *chipset = drt_oa_metrics_get(metrics, 0)->chipset;
    const DrtOaChip *own = drt_oa_chip_find_chipset(chipset);
    if (!own || (*chip && *chip != own)) {
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED,
                    own ? _("its sets are for another chip, %s.")
                        : _("its sets are for %s, which Drawtime does not know. “drawtime doctor” "
                            "names the file for this machine’s GPU."),
                    chipset);
        return NULL;
    }
    *chip = own;
    return g_steal_pointer(&metrics);
}

static char *dup_remedy(const DrtOaChip *chip)
{
    return g_strdup_printf(
        _("Download %s%s/oa-%s.xml and install it with “drawtime doctor --install oa-%s.xml”."),
        IGT_URL, chip->layout == DRT_OA_XE2 ? "xe/oa-configs" : "i915/perf-configs", chip->chipset,
        chip->chipset);
}

DrtOaMetrics *drt_oa_metrics_load(const DrtOaChip *chip, GError **error)
{
    g_autofree char *path = find_file(chip);
    g_autofree char *remedy = dup_remedy(chip);
    if (!path) {
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_NEEDS_FILE,
                    _("The hardware counters of Intel %s need its metric sets, which do not come "
                      "with Drawtime. %s"),
                    chip->name, remedy);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) content = drt_source_data_read(path, &cause);
    DrtOaMetrics *metrics = content ? parse(content, &chip, &cause) : NULL;
    g_autofree char *name = g_filename_display_name(path);
    if (!metrics)
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_NEEDS_FILE, _("Cannot use %s: %s %s"),
                    name, cause->message, remedy);
    return metrics;
}

char *drt_oa_metrics_install(GBytes *content, GError **error)
{
    const DrtOaChip *chip = NULL;
    g_autoptr(DrtOaMetrics) metrics = parse(content, &chip, error);
    if (!metrics)
        return NULL;
    g_autofree char *path = dup_path(g_get_user_data_dir(), chip);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_filename_display_name(path);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        g_set_error(error, DRT_SOURCE_ERROR, DRT_SOURCE_ERROR_FAILED,
                    _("the folder of %s cannot be made: %s. Check its permissions."), name,
                    g_strerror(errno));
        return NULL;
    }
    if (!g_file_set_contents(path, g_bytes_get_data(content, NULL),
                             (gssize)g_bytes_get_size(content), error))
        return NULL;
    return g_strdup_printf(ngettext("Installed %u metric set for Intel %s as %s.",
                                    "Installed %u metric sets for Intel %s as %s.",
                                    metrics->sets->len),
                           metrics->sets->len, chip->name, name);
}
