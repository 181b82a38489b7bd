/* The places where games live: 32-bit programs, launchers, sandboxes and Wine. */
#include "tests/app/cli-harness.h"

#define HELPERS "PATH=$G_TEST_SRCDIR/tests/app/games:$PATH; "
#define SMALL " --width 64 --height 64"
#define NARROW                                                                                     \
    "i386=$G_TEST_BUILDDIR/programs/i386; export LD_LIBRARY_PATH=$i386 "                           \
    "VK_DRIVER_FILES=$i386/lavapipe.json:$VK_DRIVER_FILES; "

/* Every frame of the session `s`, from the first, with its draw timed. */
#define RECORD(command) HELPERS "drawtime record -o s --mode drawcall -- " command " --c 20" SMALL
#define IS_WHOLE                                                                                   \
    "drawtime report s | grep '^Frames *20$'; "                                                    \
    "[ $(drawtime export s --format csv | grep -c ',draw,.*,[1-9][0-9]*,[1-9][0-9]*') = 20 ]"

/* Attaches to the launcher, and then to the process that the list shows as its descendant. */
#define ATTACH(command)                                                                            \
    HELPERS "drawtime run -- " command " & trap 'kill $! 2>&-' EXIT; "                             \
            "until grep -q DRAWTIME_FAMILY /proc/$!/environ; do sleep 0.02; done; "                \
            "drawtime attach $! -o s --frames 5 && "                                               \
            "pid=$(drawtime report s --json | sed -n 's/.*\"pid\" *: *\\([0-9]*\\).*/\\1/p' | "    \
            "head -n 1) && drawtime list >list && grep \"^ *$pid .*Vulkan\" list && "              \
            "drawtime attach $pid -o t --mode drawcall --frames 8 --kill"
#define IS_ATTACHED                                                                                \
    "drawtime report s | grep '^Frames *5$'; drawtime report t | grep '^Frames *8$'; "             \
    "drawtime export t --format csv | grep -E ',commandbuffer,.*,[1-9][0-9]*$' >timed"

static const ShellCase narrow_cases[] = {
    {"launch", NARROW RECORD("$i386/vkcube"), 0, NULL, IS_WHOLE},
    {"counters",
     NARROW "drawtime record -o s --counters pipeline.input_vertices $i386/vkcube --c 5" SMALL, 0,
     NULL, "[ $(drawtime export s --format csv | grep -c ',draw,.*,36$') = 5 ]"},
    {"attach", NARROW ATTACH("$i386/vkcube" SMALL), 0, NULL, IS_ATTACHED},
    /* A 64-bit launcher shows a frame, and leaves the game behind in a session of its own. */
    {"launcher",
     NARROW "echo 'vkcube --c 1" SMALL
            "; (setsid sh -c \"exec $*\" &)' >launcher; " RECORD("sh launcher $i386/vkcube"),
     0, NULL,
     "drawtime report s --stream 1 | grep '^Frames *1$'; "
     "drawtime report s --stream 2 | grep '^Frames *20$'"},
    {"doctor", NARROW "drawtime doctor --json | tr -d ' \\n' >out", 0, NULL,
     "grep '\"agent-32\",\"health\":\"works\"' out; grep '\"loader-32\",\"health\":\"works\"' out"},
};

#define LAUNCHER "sh -c '\"$@\" & wait' sh "
#define APP " org.example.Game"

static const ShellCase sandbox_cases[] = {
    {"steam/launch", RECORD("steam-container " LAUNCHER "./game"), 0, NULL, IS_WHOLE},
    {"steam/offline", RECORD("steam-container --unshare-net ./game"), 0, NULL, IS_WHOLE},
    {"steam/attach", ATTACH("steam-container " LAUNCHER "./game" SMALL), 0, NULL, IS_ATTACHED},
    {"flatpak/launch", RECORD("flatpak run --share=network" APP), 0, NULL, IS_WHOLE},
    {"flatpak/offline", RECORD("flatpak run" APP), 0, NULL, IS_WHOLE},
    {"flatpak/attach", ATTACH("flatpak run --share=network" APP SMALL), 0, NULL, IS_ATTACHED},
    {"flatpak/attach-offline", ATTACH("flatpak run" APP SMALL), 0, NULL, IS_ATTACHED},
    {"flatpak/opengl",
     HELPERS "ln -sf $G_TEST_BUILDDIR/tests/app/opengl/painter game; "
             "cp /usr/share/glvnd/egl_vendor.d/*mesa.json .; drawtime record -o s flatpak run "
             "--filesystem=$PWD:ro --env=__EGL_VENDOR_LIBRARY_DIRS=$PWD" APP " plain 3",
     0, NULL, "drawtime report s | grep '^Draws *9$'"},
    {"flatpak/own-folders",
     HELPERS "ln -sf /usr/bin/printenv game; drawtime run flatpak run org.example.Particular >out",
     0, NULL, "grep '^XDG_CONFIG_DIRS=/.*/agents-[0-9a-f]*:/its/own$' out"},
    /* The agent can reach neither of the recorder's sockets. */
    {"sealed",
     HELPERS "drawtime record -o s --frames 5 --kill -- sandbox --unshare-net "
             "--ro-bind $G_TEST_BUILDDIR $G_TEST_BUILDDIR vkcube" SMALL,
     0, NULL, "drawtime report s | grep '^Frames *5$'"},
    {"delay", HELPERS "drawtime record -o s --delay 0.5 --frames 5 --kill flatpak run" APP SMALL, 0,
     NULL, "drawtime report s | grep '^Frames *5$'"},
};

/* The prefix takes long to make, so it stays in the build folder. */
#define WINE                                                                                       \
    "export WINEPREFIX=$G_TEST_BUILDDIR/tests/app/games/wine WINEDEBUG=-all "                      \
    "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= WINE_D3D_CONFIG=renderer=vulkan; "

static const ShellCase wine_cases[] = {
    {"launch",
     WINE "drawtime record -o s --mode drawcall -- wine direct3d.exe 20 && wineserver -k; "
          "drawtime report s >report",
     0, NULL,
     "grep direct3d.exe report; grep '^Frames *20$' report; "
     "[ $(drawtime export s --format csv | grep -c ',draw,.*,[1-9][0-9]*$') = 60 ]"},
    {"opengl",
     WINE "WINE_D3D_CONFIG=renderer=gl drawtime record -o s -- wine direct3d.exe 20 && "
          "wineserver -k; drawtime report s >report",
     0, NULL, "grep '^API *OpenGL' report; grep '^Frames *20$' report"},
    {"attach", WINE "(" ATTACH("wine direct3d.exe") "); s=$?; wineserver -k; exit $s", 0, NULL,
     IS_ATTACHED "; grep direct3d.exe list; drawtime export t --format csv | grep ,draw, >draws"},
};

static void skip(gconstpointer reason)
{
    g_test_skip(reason);
}

static void add_if(const char *condition, const char *otherwise, const char *prefix,
                   const char *preparation, const ShellCase *cases, size_t count)
{
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV("sh", "-c", condition), NULL);
    if (run->status == 0)
        add_shell_cases(prefix, preparation, cases, count);
    else
        g_test_add_data_func(prefix, otherwise, skip);
}

int main(int argc, char **argv)
{
    drt_test_start_display();
    try_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    add_if("cd \"$G_TEST_BUILDDIR\" && ls programs/i386 backends/vulkan/i386/lib*.so",
           "There is no 32-bit agent, or tests/support/fetch-programs has not run", "/games/32-bit",
           "true", narrow_cases, G_N_ELEMENTS(narrow_cases));
    add_if("\"$G_TEST_SRCDIR/tests/app/games/sandbox\" --unshare-net true",
           "There is no bubblewrap, or no right to make namespaces", "/games/sandbox",
           "ln -s $(command -v vkcube) game", sandbox_cases, G_N_ELEMENTS(sandbox_cases));
    add_if("command -v wine && command -v x86_64-w64-mingw32-gcc", "There is no Wine or no MinGW",
           "/games/wine",
           "x86_64-w64-mingw32-gcc -Wall -Werror -o direct3d.exe "
           "\"$G_TEST_SRCDIR/tests/app/games/direct3d.c\" -ld3d11 -ld3dcompiler",
           wine_cases, G_N_ELEMENTS(wine_cases));
    return g_test_run();
}
