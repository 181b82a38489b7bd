#include "engine/doctor/parts.h"

static const struct {
    const char *family; /* as in os-release's ID or ID_LIKE */
    const char *install;
    const char *before_32; /* what lets it install 32-bit packages */
    const char *name_32;   /* a format for the name of one */
    const char *packages[DRT_PACKAGE_COUNT];
} distributions[DRT_DISTRO_COUNT] = {
    [DRT_DEBIAN] = {"debian",
                    "sudo apt-get install",
                    "sudo dpkg --add-architecture i386 && sudo apt-get update && ",
                    " %s:i386",
                    {"gcc-multilib", "openssh-client"}},
    [DRT_FEDORA] = {"fedora",
                    "sudo dnf install",
                    "",
                    " %s.i686",
                    {"glibc-devel.i686 libgcc.i686", "openssh-clients"}},
    [DRT_ARCH] =
        {"arch", "sudo pacman -S", "", " lib32-%s", {"lib32-glibc lib32-gcc-libs", "openssh"}},
};

/* DRT_DISTRO_COUNT if it is none of them. */
static DrtDistro find_distribution(void)
{
    g_autofree char *id = g_get_os_info(G_OS_INFO_KEY_ID);
    g_autofree char *relatives = g_get_os_info("ID_LIKE");
    g_autofree char *words = g_strjoin(" ", id ? id : "", relatives, NULL);
    g_auto(GStrv) families = g_strsplit(words, " ", -1);
    DrtDistro found = 0;
    while (found < DRT_DISTRO_COUNT &&
           !g_strv_contains((const char *const *)families, distributions[found].family))
        found++;
    return found;
}

static char *dup_command(DrtDistro distribution, const char *packages, gboolean is_32_bit)
{
    GString *command = g_string_new(is_32_bit ? distributions[distribution].before_32 : "");
    g_string_append(command, distributions[distribution].install);
    g_auto(GStrv) names = g_strsplit(packages, " ", -1);
    for (GStrv name = names; *name; name++)
        g_string_append_printf(command, is_32_bit ? distributions[distribution].name_32 : " %s",
                               *name);
    return g_string_free(command, FALSE);
}

char *drt_package_dup_command(DrtPackage package)
{
    const DrtDistro here = find_distribution();
    return here < DRT_DISTRO_COUNT ? dup_command(here, distributions[here].packages[package], FALSE)
                                   : NULL;
}

char *drt_api_dup_install_command(const DrtApi *api, gboolean with_loader, gboolean is_32_bit)
{
    const DrtDistro here = find_distribution();
    if (here == DRT_DISTRO_COUNT)
        return NULL;
    g_autofree char *both =
        g_strjoin(" ", api->loader_packages[here], api->driver_packages[here], NULL);
    return dup_command(here, with_loader ? both : api->driver_packages[here], is_32_bit);
}
