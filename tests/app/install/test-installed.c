/* What `meson install` leaves does the main job, with the checkout and the build tree out of
 * sight. The files are staged, and a sandbox shows them at the prefix. */
#include "config.h"

#include "tests/support/support.h"

static char *stage;

static const struct {
    const char *path;
    const char *script;
} cases[] = {
    {"/installed/vulkan", "drawtime record -o s -- \"$HELPERS/drawtime-demo\" --headless "
                          "--size 64x64 --draws 100 --frames 3; "
                          "drawtime report s | grep '^API *Vulkan'"},
    {"/installed/opengl", "drawtime record -o s -- glmark2 -s 64x64 -b build:nframes=7; "
                          "drawtime report s | grep '^Draws *7$'"},
    {"/installed/opencl", "drawtime record -o s --frames 5 --kill -- clpeak --kernel-latency; "
                          "drawtime report s | grep '^API *OpenCL'"},
    {"/installed/helpers",
     "drawtime doctor --json | tr -d ' \\n' >out; "
     "for api in '' opengl- opencl-; do grep \"\\\"${api}agent\\\",.health.:.works\" out; done; "
     "drawtime counters >>out; ! grep 'part of Drawtime' out"},
    {"/installed/links", "! find -L \"$AGENTS\" -type l | grep ."},
    {"/installed/header",
     "printf '#include <%s.h>\\n' vulkan/vulkan GL/gl drawtime >a.c; "
     "export PKG_CONFIG_PATH=\"$DATA/../pkgconfig\"; pkgconf --validate drawtime; "
     "pkgconf --cflags drawtime | xargs cc -std=c99 -pedantic -Wall -Werror -fsyntax-only a.c"},
#if DRT_HAS_WINDOW
    {"/installed/window",
     "drawtime & until xdotool search --onlyvisible --name Drawtime; do kill -0 $!; sleep 0.1; "
     "done; kill $!; wait $!"},
#endif
};

static DrtTestRun *run_installed(const char *script)
{
    g_autofree char *folder = drt_test_dup_temp_path("");
    g_autofree char *files = g_strconcat(stage, DRT_PREFIX, NULL);
    g_autofree char *whole = g_strconcat(
        "set -ex; export HOME=$PWD PATH=\"$0:$PATH\" HELPERS=$1 AGENTS=$2 DATA=$3; ", script, NULL);
    return drt_test_run(DRT_STRV("bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs",
                                 g_getenv("G_TEST_BUILDDIR"), "--tmpfs", g_getenv("G_TEST_SRCDIR"),
                                 "--ro-bind", files, DRT_PREFIX, "--chdir", folder, "sh", "-c",
                                 whole, DRT_BINDIR, DRT_LIBEXECDIR, DRT_AGENTDIR, DRT_DATADIR),
                        DRT_STRV("XDG_DATA_DIRS=/usr/share", "OCL_ICD_VENDORS=pocl.icd"));
}

static void check(gconstpointer script)
{
    g_autoptr(DrtTestRun) run = run_installed(script);
    drt_test_assert_status(run, 0);
}

static void install(void)
{
    stage = drt_test_make_folder();
    g_autoptr(DrtTestRun) run = drt_test_run(
        DRT_STRV("meson", "install", "-C", g_getenv("G_TEST_BUILDDIR"), "--destdir", stage), NULL);
    drt_test_assert_status(run, 0);
    if (DRT_HAS_WINDOW) {
        /* Meson leaves this to whoever unpacks a staged installation. */
        g_autofree char *schemas = g_strconcat(stage, DRT_SCHEMADIR, NULL);
        g_autoptr(DrtTestRun) compiler =
            drt_test_run(DRT_STRV("glib-compile-schemas", schemas), NULL);
        drt_test_assert_status(compiler, 0);
    }
}

int main(int argc, char **argv)
{
    if (g_str_equal(DRT_PREFIX, "/usr") || !g_file_test(DRT_PREFIX, G_FILE_TEST_IS_DIR)) {
        g_print("1..0 # SKIP nothing can be shown at " DRT_PREFIX "\n");
        return EXIT_SUCCESS;
    }
    drt_test_start_display();
    enter_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    install();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, cases[i].script, check);
    return g_test_run();
}
