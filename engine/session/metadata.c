#include "engine/session/metadata.h"

#include "config.h"
#include "engine/session/trimmer.h"

#include <stdio.h>
#include <sys/utsname.h>

/* An environment holds secrets, so only what sets up graphics is stored. A plain VK_* would take
 * in the tokens of the social network of that name. */
static const char *const stored_variables[] = {
    "ACO_*",      "AMD_DEBUG",    "AMD_VULKAN_*", "ANV_*",          "DRAWTIME_*",
    "DRI_PRIME",  "DXVK_*",       "GALLIUM_*",    "INTEL_DEBUG",    "LIBGL_*",
    "LP_*",       "LVP_*",        "MANGOHUD*",    "MESA_*",         "NVK_*",
    "PROTON_*",   "RADV_*",       "SDL_VIDEO*",   "TU_DEBUG",       "VKD3D_*",
    "VKPROF_*",   "VK_ADD_*",     "VK_DRIVER_*",  "VK_ICD_*",       "VK_INSTANCE_LAYERS",
    "VK_LAYER_*", "VK_LOADER_*",  "ZINK_*",       "__GLX_VENDOR_*", "XDG_SESSION_TYPE",
    "__GL_*",     "__NV_PRIME_*", "__VK_LAYER_*", "vblank_mode",
};

static const char *const withheld_variables[] = {
    "DRAWTIME_FAMILY", "DRAWTIME_FAR_PATH", "DRAWTIME_SSH", "DRAWTIME_SOCKET*", "*TOKEN*",
    "*SECRET*",        "*PASSW*",           "*KEY",         "*CREDENTIAL*",     "*AUTH*",
};

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (g_pattern_match_simple(patterns[i], name))
            return true;
    }
    return false;
}

static void write_environment(DrtDatabase *database, const char *const *environment)
{
    for (; environment && *environment; environment++) {
        g_autofree char *entry = g_utf8_make_valid(*environment, -1);
        g_auto(GStrv) parts = g_strsplit(entry, "=", 2);
        if (g_strv_length(parts) == 2 &&
            matches_any(parts[0], stored_variables, G_N_ELEMENTS(stored_variables)) &&
            !matches_any(parts[0], withheld_variables, G_N_ELEMENTS(withheld_variables)))
            DRT_RUN(DRT_QUERY(database, "INSERT OR IGNORE INTO environment VALUES (?, ?)"),
                    parts[0], parts[1]);
    }
}

static char *dup_processor(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return NULL;
    char line[256];
    char *model = NULL;
    while (!model && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        if (colon && g_str_has_prefix(line, "model name"))
            model = g_strstrip(g_strdup(colon + 1));
    }
    fclose(file);
    return model;
}

void drt_metadata_write_program(DrtDatabase *database, const DrtWriterOptions *options)
{
    DRT_RUN(DRT_QUERY(database, "UPDATE session SET folder = ?"), options->folder);
    drt_database_execute(database, "DELETE FROM arguments; DELETE FROM environment");
    for (int i = 0; options->argv && options->argv[i]; i++)
        DRT_RUN(DRT_QUERY(database, "INSERT INTO arguments VALUES (?, ?)", i), options->argv[i]);
    write_environment(database, options->environment);
}

void drt_metadata_write_date(DrtDatabase *database, int64_t unix_us)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(unix_us / G_USEC_PER_SEC);
    g_autofree char *date = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S%:z");
    DRT_RUN(DRT_QUERY(database, "UPDATE session SET date = ?"), date);
}

void drt_metadata_write(DrtDatabase *database, const void *data)
{
    const DrtWriterOptions *options = data;
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *processor = dup_processor();
    struct utsname host = {0};
    uname(&host);
    g_autofree char *kernel = g_strjoin(" ", host.sysname, host.release, host.machine, NULL);

    DRT_RUN(
        DRT_QUERY(database, "INSERT INTO session VALUES (random(), 0, 0, 0, 0, 0, '','',?,?,?,?)"),
        system, kernel, processor, DRT_VERSION);
    drt_metadata_write_date(database, g_get_real_time());
    drt_metadata_write_program(database, options);
    if (options->keep_ns > 0)
        drt_trimmer_add_indexes(database);
}
