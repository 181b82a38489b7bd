/* drawtime record and drawtime run: the verbs that start a program. */
#include "config.h"

#include "app/recording.h"
#include "engine/record/run.h"

#include <glib/gi18n.h>

static gboolean has_program(const DrtVerb *verb, const DrtCliRecording *recording)
{
    if (!recording->words[0])
        drt_cli_say(_("No program was named. Write \"drawtime %s -- PROGRAM\"."), verb->name);
    return recording->words[0] != NULL;
}

int drt_verb_record(const DrtVerb *verb, int argc, char **argv)
{
    g_auto(DrtCliRecording) recording = {0};
    if (!drt_cli_recording_parse(&recording, verb, DRT_CLI_STARTS | DRT_CLI_RECORDS, NULL, argc,
                                 argv) ||
        !has_program(verb, &recording))
        return DRT_EXIT_RECORD_FAILED;
    return drt_cli_record(&recording, DRT_TARGET_LAUNCH, 0);
}

static int print_steam_option(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *option = drt_run_dup_steam_option(&error);
    if (!option)
        return drt_cli_say_launch_error(error);
    g_autofree char *line = g_strconcat(option, "\n", NULL);
    return drt_cli_print(line);
}

int drt_verb_run(const DrtVerb *verb, int argc, char **argv)
{
    gboolean for_steam = FALSE;
    const GOptionEntry own[] = {
        {"steam", 0, 0, G_OPTION_ARG_NONE, &for_steam,
         N_("Only print the launch option to paste into Steam")},
        {NULL},
    };
    g_auto(DrtCliRecording) recording = {0};
    if (!drt_cli_recording_parse(&recording, verb, DRT_CLI_STARTS, own, argc, argv))
        return DRT_EXIT_RECORD_FAILED;
    if (for_steam && argc > 2) {
        drt_cli_say(_(
            "--steam stands alone. Add other options to the line that it prints, before \"--\"."));
        return DRT_EXIT_RECORD_FAILED;
    }
    if (for_steam)
        return print_steam_option();
    if (!has_program(verb, &recording))
        return DRT_EXIT_RECORD_FAILED;

    g_autoptr(GError) error = NULL;
    drt_run(recording.launch, drt_cli_say, &error);
    return drt_cli_say_launch_error(error);
}
