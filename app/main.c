/* The `drawtime` command. It links no GTK: the window is another program, which it executes. */
#include "config.h"

#include "app/backends.h"
#include "app/cli.h"
#include "engine/record/paths.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

static const DrtVerb verbs[] = {
    {"record", N_("-- PROGRAM [ARG...]"), N_("Launch a program and record it"), drt_verb_record},
    {"run", N_("-- PROGRAM [ARG...]"), N_("Start a program so that it can be attached to"),
     drt_verb_run},
    {"list", N_("[--json]"), N_("List the programs that can be attached to"), drt_verb_list},
    {"attach", N_("PID|NAME"), N_("Record a running program, or one that is to come"),
     drt_verb_attach},
    {"trigger", N_("ACTION [TEXT]"),
     N_("Control a recording: mark, detail, trace, start, stop, toggle"), drt_verb_trigger},
    {"everywhere", N_("[on|off]"), N_("Make every Vulkan program of yours attachable"),
     drt_verb_everywhere},
    {"report", N_("FILE"), N_("Sum up a session"), drt_verb_report},
    {"compare", N_("BASELINE CANDIDATE"), N_("Say what changed; repeated runs: OLD... vs NEW..."),
     drt_verb_compare},
    {"pipelines", N_("FILE [PIPELINE]"), N_("List pipelines, or show one and its shaders"),
     drt_verb_pipelines},
    {"traces", N_("FILE [NUMBER]"), N_("List a session's thread traces, or save one"),
     drt_verb_traces},
    {"export", N_("FILE --format FORMAT"), N_("Write CSV, or a trace for Perfetto or Chrome"),
     drt_verb_export},
    {"import", N_("FILE -o SESSION"), N_("Save another tool's log as a session"), drt_verb_import},
    {"copy", N_("FILE -o OUT"), N_("Copy a session, a range of it, or all but its shaders"),
     drt_verb_copy},
    {"counters", N_("[ID...]"), N_("List the counters that this machine offers"),
     drt_verb_counters},
    {"doctor", N_("[--json]"), N_("Say what works on this machine, and how to mend the rest"),
     drt_verb_doctor},
    {"serve", N_("(through ssh)"), N_("Be the far end of another machine's --host"),
     drt_verb_serve},
};

static int print_help(void)
{
    g_autoptr(GString) text = g_string_new(_("Drawtime shows where each frame's GPU time goes.\n"));
    g_string_append_printf(text, "\n  drawtime %-32s%s\n", _("[FILE...]"), _("Open the window"));
    for (const DrtVerb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
        g_string_append_printf(text, "  drawtime %-11s%-21s%s\n", verb->name, _(verb->parameters),
                               _(verb->summary));
    }
    g_string_append_printf(text, "  drawtime %-32s%s\n\n%s\n", "--version", _("Show the version"),
                           _("\"drawtime COMMAND --help\" lists a command's options."));
    return drt_cli_print(text->str);
}

static int open_window(char **argv)
{
    g_autofree char *window = DRT_HAS_WINDOW ? drt_part_dup_path(DRT_PART_WINDOW, NULL) : NULL;
    if (window) {
        execv(window, argv);
        drt_cli_say(_("Cannot start %s: %s. Build or install Drawtime again."), window,
                    g_strerror(errno));
    } else {
        drt_cli_say(_("This Drawtime is without its window. Install the package \"drawtime\", or "
                      "build with -Dgui=true. \"drawtime --help\" lists the commands."));
    }
    return DRT_EXIT_ERROR;
}

/* The window says what is wrong with a file. A bare word is more likely a mistyped verb. */
static gboolean is_meant_as_file(const char *word)
{
    return *word != '-' && (strpbrk(word, "./") || g_file_test(word, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    drt_app_init(argv);

    if (argc < 2)
        return open_window(argv);

    const char *word = argv[1];
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help"))
        return print_help();
    if (g_str_equal(word, "--version"))
        return drt_cli_print("drawtime " DRT_VERSION "\n");

    for (const DrtVerb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
        if (!g_str_equal(word, verb->name))
            continue;
        /* So that a limit on file size is an error to report, and not our end. */
        signal(SIGXFSZ, SIG_IGN);
        return verb->run(verb, argc - 1, argv + 1);
    }

    if (g_str_equal(word, "--") || is_meant_as_file(word))
        return open_window(argv);
    drt_cli_say(_("\"%s\" is not a command, an option or a file. See \"drawtime --help\"."), word);
    return DRT_EXIT_ERROR;
}
