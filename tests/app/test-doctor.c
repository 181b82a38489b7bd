/* The doctor, on a machine that is made ill in one way after another. */
#include "tests/app/cli-harness.h"

/* Leaves the text, and the JSON with a line for each check. */
#define DOCTOR(before)                                                                             \
    before " sh -c 'drawtime doctor >out && drawtime doctor --json' >json && "                     \
           "tr -d '\\n' <json | sed 's/  *//g; s/{/\\n/g' >checks"
/* While another API works, nothing is broken. */
#define ALONE "DRAWTIME_APIS=vulkan "
#define HAS(id, health, rest)                                                                      \
    "grep '\"id\":\"" id "\",\"health\":\"" health "\".*" rest "' checks; "

static const ShellCase cases[] = {
    {"well", DOCTOR(""), 0, NULL,
     HAS("loader", "works", "Version1") HAS("drivers", "limited", "softwarerenderer.*llvmpipe")
         HAS("agent", "works", "") HAS("timestamps", "works", "Every1ns")
             HAS("counters", "works", "") "tail -n 1 out | grep 'can be recorded'"},
    {"no-driver", DOCTOR(ALONE "VK_DRIVER_FILES=/nowhere"), 0, NULL,
     HAS("drivers", "broken", "/nowhere.*unsetVK_DRIVER_FILES") "grep 'Nothing can be' out"},
    {"crashing-driver",
     "printf '{\"file_format_version\": \"1.0.0\", \"ICD\": {\"api_version\": \"1.3.0\", "
     "\"library_path\": \"%s/tests/app/libcrashing-driver.so\"}}' \"$G_TEST_BUILDDIR\" "
     ">driver; mv driver d.json; " DOCTOR(ALONE "VK_DRIVER_FILES=$PWD/d.json"),
     0, NULL, HAS("drivers", "broken", "crashed")},
    {"no-loader", "echo >libvulkan.so.1; " DOCTOR(ALONE "LD_LIBRARY_PATH=$PWD"), 0, NULL,
     HAS("loader", "broken", "libvulkan.so.1.*Install")},
    {"disabled", DOCTOR("DRAWTIME_DISABLE=1"), 0, NULL,
     HAS("agent", "broken", "unsetDRAWTIME_DISABLE")},
    {"library", "touch file; " DOCTOR("XDG_DATA_HOME=$PWD/file"), 0, NULL,
     HAS("library", "limited", "Notadirectory")},
#ifdef __x86_64__
    /* A copy of the build tree, as it is where the compiler makes no 32-bit programs. */
    {"no-32-bit-agent",
     "from=$G_TEST_BUILDDIR; mkdir -p app backends/vulkan; cp $from/app/drawtime app; "
     "ln -s $from/engine .; ln -s $from/backends/vulkan/*vulkan* backends/vulkan; " DOCTOR(
         "PATH=$PWD/app:$PATH"),
     0, NULL, HAS("agent", "works", "") HAS("agent-32", "limited", "builtwithoutit.*Install")},
#endif
    {"word", "drawtime doctor please", 2, "takes no \"please\""},
};

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/doctor", "true", cases, G_N_ELEMENTS(cases));
    return g_test_run();
}
