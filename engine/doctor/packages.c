#include "engine/doctor/parts.h"

#define APT "sudo apt-get install "
#define APT_32 "sudo dpkg --add-architecture i386 && sudo apt-get update && " APT
#define DNF "sudo dnf install "
#define PACMAN "sudo pacman -S "

/* In the order of DrtPackage. */
static const struct {
    const char *family; /* as in os-release's ID or ID_LIKE */
    const char *commands[DRT_PACKAGE_COUNT];
} distributions[] = {
    {"debian",
     {APT "libvulkan1", APT "mesa-vulkan-drivers",
      APT_32 "libvulkan1:i386 mesa-vulkan-drivers:i386", APT_32 "mesa-vulkan-drivers:i386",
      APT "gcc-multilib", APT "openssh-client"}},
    {"fedora",
     {DNF "vulkan-loader", DNF "mesa-vulkan-drivers",
      DNF "vulkan-loader.i686 mesa-vulkan-drivers.i686", DNF "mesa-vulkan-drivers.i686",
      DNF "glibc-devel.i686 libgcc.i686", DNF "openssh-clients"}},
    {"arch",
     {PACMAN "vulkan-icd-loader", PACMAN "vulkan-driver",
      PACMAN "lib32-vulkan-icd-loader lib32-vulkan-driver", PACMAN "lib32-vulkan-driver",
      PACMAN "lib32-glibc lib32-gcc-libs", PACMAN "openssh"}},
};

char *drt_package_dup_command(DrtPackage package)
{
    g_autofree char *id = g_get_os_info(G_OS_INFO_KEY_ID);
    g_autofree char *relatives = g_get_os_info("ID_LIKE");
    g_autofree char *words = g_strjoin(" ", id ? id : "", relatives, NULL);
    g_auto(GStrv) families = g_strsplit(words, " ", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(distributions); i++) {
        if (g_strv_contains((const char *const *)families, distributions[i].family))
            return g_strdup(distributions[i].commands[package]);
    }
    return NULL;
}
