#include "config.h"

#include "app/apis.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MANIFEST_FOLDER "/vulkan/implicit_layer.d/"

/* clang-format off */
#define LIBRARY(id, name) {"backends/" id "/" name, DRT_AGENTDIR "/" name}
#define PROGRAM(id, folder, job)                                                                   \
    {"backends/" id folder "/drawtime-" id "-" job, DRT_LIBEXECDIR folder "/drawtime-" id "-" job}
/* clang-format on */

static const DrtApi vulkan = {
    "Vulkan",
    "vulkan",
    DRT_ENTRY_MANIFEST,
    "XDG_CONFIG_DIRS",
    .usual_list = "/etc/xdg",
    .flatpak_list = "/app/etc/xdg:/etc/xdg",
    .manifest_folder = MANIFEST_FOLDER,
    .agent = {"backends/vulkan" MANIFEST_FOLDER "drawtime.json",
              DRT_DATADIR MANIFEST_FOLDER "drawtime-launch.json"},
    .probe = PROGRAM("vulkan", "", "probe"),
    .checkup = PROGRAM("vulkan", "", "checkup"),
    .checkup_32 = PROGRAM("vulkan", "/i386", "checkup"),
    .driver_variables = LIST("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT",
                             "VK_LOADER_DRIVERS_DISABLE"),
    .agent_variables = LIST("VK_LOADER_LAYERS_DISABLE"),
    .driver_trial = "VK_LOADER_DEBUG=all vulkaninfo --summary",
    .agent_trial = "VK_LOADER_DEBUG=layer drawtime run -- vulkaninfo --summary",
    .loader_packages = {"libvulkan1", "vulkan-loader", "vulkan-icd-loader"},
    .driver_packages = {"mesa-vulkan-drivers", "mesa-vulkan-drivers", "vulkan-driver"},
};

static const DrtApi opengl = {
    "OpenGL",
    "opengl",
    DRT_ENTRY_PRELOAD,
    "LD_PRELOAD",
    .agent = LIBRARY("opengl", "libdrawtime-preload.so"),
    .companion = "libdrawtime-opengl.so",
    .probe = PROGRAM("opengl", "", "probe"),
    .checkup = PROGRAM("opengl", "", "checkup"),
    .checkup_32 = PROGRAM("opengl", "/i386", "checkup"),
    .driver_variables = LIST("__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS",
                             "MESA_LOADER_DRIVER_OVERRIDE", "LIBGL_ALWAYS_SOFTWARE",
                             "LIBGL_DRIVERS_PATH", "GALLIUM_DRIVER"),
    .driver_trial = "EGL_LOG_LEVEL=debug eglinfo",
    .agent_trial = "drawtime run -- env LD_DEBUG=libs true",
    .loader_packages = {"libegl1", "libglvnd-egl", "libglvnd"},
    .driver_packages = {"libegl-mesa0 libgl1-mesa-dri", "mesa-libEGL mesa-dri-drivers", "mesa"},
};

static const DrtApi opencl = {
    "OpenCL",
    "opencl",
    DRT_ENTRY_LAYER,
    "OPENCL_LAYERS",
    .agent = LIBRARY("opencl", "libdrawtime-opencl.so"),
    .stand_in = LIBRARY("opencl", "loader/libOpenCL.so.1"),
    .checkup = PROGRAM("opencl", "", "checkup"),
    .driver_variables = LIST("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"),
    .driver_trial = "OCL_ICD_DEBUG=7 clinfo --list",
    .agent_trial = "OCL_ICD_DEBUG=7 drawtime run -- clinfo --list",
    .loader_packages = {"ocl-icd-libopencl1", "ocl-icd", "ocl-icd"},
    .driver_packages = {"mesa-opencl-icd", "mesa-libOpenCL", "opencl-driver"},
};

const DrtApi *const drt_app_apis[] = {&vulkan, &opengl, &opencl, NULL};
