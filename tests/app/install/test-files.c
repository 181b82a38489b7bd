/* The files that describe Drawtime to the system, each under its usual validator. */
#include "config.h"

#include "tests/app/cli-harness.h"

#define SOURCE "\"$G_TEST_SRCDIR\""
#define BUILT "\"$G_TEST_BUILDDIR\""

/* Runs the body with each $verb, and with its long options in the file "options". */
#define FOR_EACH_VERB(body)                                                                        \
    "set -ex; drawtime --help | awk '/^  drawtime [a-z]/ { print $2 }' >verbs; grep doctor verbs;" \
    "for verb in $(cat verbs); do drawtime $verb --help | "                                        \
    "sed -En 's/^  (-., )?(--[a-z-]*).*/\\2/p' | sort >options; " body "; done"

static const ShellCase command_cases[] = {
    {"man/valid", "mandoc -T lint -W warning " BUILT "/app/drawtime.1 >&2"},
    {"man/whole",
     FOR_EACH_VERB("sed 's/\\\\-/-/g' " BUILT "/app/drawtime.1 | "
                   "sed -n \"/^.SS .drawtime $verb /,/^.S[SH]/p\" >part; grep -q $verb part; "
                   "for option in $(grep -vx -e --help options); do "
                   "grep -qF -e \"$option\\\\fR\" part; done")},
    {"completion/options",
     FOR_EACH_VERB("[ \"$(" SOURCE "/tests/app/install/complete \"drawtime $verb --\")\" = "
                   "\"$(paste -sd ' ' options)\" ]")},
    {"manifest/path", BUILT "/backends/vulkan/write-manifest '/a b/é.so' '' | grep -F '/a b/é.so'"},
    {"debian/version", "head -n 1 " SOURCE "/debian/changelog | grep -F '(" DRT_VERSION ")'"},
};

static const ShellCase desktop_cases[] = {
    {"entry", "desktop-file-validate " BUILT "/data/" DRT_APP_ID ".desktop >out", 0, NULL,
     "! grep . out >&2"},
    /* Newer validators want a home page, and there is none. */
    {"appstream",
     "appstreamcli validate --no-net " BUILT "/data/" DRT_APP_ID ".metainfo.xml >out; cat out >&2",
     0, "Validation", "! grep '^[EW]:' out | grep -v url-homepage-missing >&2"},
    {"schema", "glib-compile-schemas --strict --dry-run " SOURCE "/data"},
    {"icons", "xmllint --noout " SOURCE "/data/icons/*.svg"},
    {"mime",
     "mkdir -p data/mime/packages && cp " BUILT "/data/" DRT_APP_ID ".xml data/mime/packages && "
     "update-mime-database -n data/mime 2>err && drawtime record -o nameless agent stream frames=2 "
     "&& "
     "cp nameless a.drawtime && echo B00P >b.rgp",
     0, NULL,
     "[ ! -s err ]; is() { gio info -a standard::content-type $1 | grep \": application/$2$\"; }; "
     "is nameless x-drawtime-session; is a.drawtime x-drawtime-session; is b.rgp x-rgp"},
};

static const char *const completions[][2] = {
    {"drawtime re", "record report"},
    {"drawtime --v", "--version"},
    {"drawtime a.d", "a.drawtime"},
    {"drawtime a.drawtime b", "b.drawtime"},
    {"drawtime record --mode ", "auto commandbuffer drawcall frame pipeline renderpass submit"},
    {"drawtime record --mode=d", "drawcall"},
    {"drawtime record --frames ", ""},
    {"drawtime record -o a", "a.drawtime"},
    {"drawtime record --counters power,process.m", "power,process.memory"},
    {"drawtime record --mode=frame --kill drawtim", "drawtime"},
    {"drawtime run -- drawtime export --format c", "chrome csv"},
    {"drawtime export a.drawtime --table=", "counters events frames"},
    {"drawtime export --format csv --force a", "a.drawtime"},
    {"drawtime report a.drawtime ", ""},
    {"drawtime compare a.drawtime b", "b.drawtime"},
    {"drawtime trigger ", "detail mark start stop toggle trace"},
    {"drawtime trigger mark ", ""},
    {"drawtime everywhere o", "off on"},
    {"drawtime counters process.cp", "process.cpu"},
};

static void test_completion(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(completions); i++) {
        g_autofree char *script = g_strdup_printf("touch a.drawtime b.drawtime; " SOURCE
                                                  "/tests/app/install/complete '%s'",
                                                  completions[i][0]);
        g_autoptr(DrtTestRun) run = run_shell(script);
        g_test_message("%s", completions[i][0]);
        g_assert_cmpstr(run->err, ==, "");
        g_assert_cmpstr(g_strchomp(run->out), ==, completions[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/files", "true", command_cases, G_N_ELEMENTS(command_cases));
    g_test_add_func("/files/completion/words", test_completion);
    if (DRT_HAS_WINDOW)
        add_shell_cases("/files/desktop", "true", desktop_cases, G_N_ELEMENTS(desktop_cases));
    return g_test_run();
}
