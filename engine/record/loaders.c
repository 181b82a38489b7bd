#include "config.h"

#include "engine/record/loaders.h"

#include "engine/record/helper.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>
#include <sys/auxv.h>

/* As a preload it is found as the program would find it, whether that links it or opens it. */
static char *dup_path(const char *soname, const char *program, GStrv environment)
{
    g_auto(GStrv) preloading = g_environ_setenv(g_strdupv(environment), "LD_PRELOAD", soname, TRUE);
    Dl_info linker;
    if (!dladdr((const void *)getauxval(AT_BASE), &linker))
        return NULL;
    g_autofree char *list =
        drt_helper_dup_text((const char *const[]){linker.dli_fname, "--list", program, NULL},
                            preloading, NULL, NULL, NULL);

    g_autofree char *start = g_strconcat("\t", soname, " => /", NULL);
    const char *line = strstr(list, start);
    const char *path = line ? line + strlen(start) - 1 : NULL;
    const char *end = path ? strstr(path, " (0x") : NULL;
    return end ? g_strndup(path, end - path) : NULL;
}

/* One that takes layers holds the name of the variable that lists them. */
static gboolean lacks_layers(const DrtApi *api, const char *path)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file && !memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                           api->variable, strlen(api->variable));
}

static gboolean is_stand_in(const DrtApi *api, const char *path)
{
    g_autofree char *own = drt_where_dup_path(&api->stand_in, NULL);
    return !g_strcmp0(own, path);
}

char *drt_loader_dup_unlayered(const DrtApi *api, const char *program, GStrv environment)
{
    if (!api->stand_in.built)
        return NULL;
    /* A script's programs are likely to get what any program does. */
    const char *soname = strrchr(api->stand_in.built, '/') + 1;
    g_autofree char *path = dup_path(soname, program, environment);
    if (!path)
        path = dup_path(soname, "/bin/sh", environment);
    return lacks_layers(api, path) && !is_stand_in(api, path) ? g_steal_pointer(&path) : NULL;
}

char *drt_loader_dup_complaint(const DrtApi *api, const char *program, GStrv environment)
{
    g_autofree char *path = drt_loader_dup_unlayered(api, program, environment);
    if (!path)
        return NULL;
    g_autofree char *shown = g_filename_display_name(path);
    return g_strdup_printf(
        _("The %s loader %s takes no layers, so the agent cannot get in. Install "
          "one that does (on Debian, %s), and start the program with LD_PRELOAD set to the "
          "full path of that one’s %s."),
        api->name, shown, api->loader_packages[DRT_DEBIAN], strrchr(path, '/') + 1);
}
