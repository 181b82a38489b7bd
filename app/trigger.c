/* drawtime trigger: for a key of the desktop, so that a player need not leave the game. */
#include "config.h"

#include "app/recording.h"
#include "engine/record/discovery.h"

#include <glib/gi18n.h>

static gboolean find_trigger(char **words, DrtTrigger *trigger)
{
    for (*trigger = 0; words[0] && *trigger < DRT_TRIGGER_COUNT; (*trigger)++) {
        if (drt_is_among(words[0], drt_triggers[*trigger].name) &&
            (!words[1] || *trigger == DRT_TRIGGER_MARK))
            return TRUE;
    }
    drt_cli_say(_(
        "Name one trigger: mark, which a text may follow, detail, trace, start, stop or toggle."));
    return FALSE;
}

static int record_game(const DrtCliRecording *recording, pid_t pid)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) programs =
        pid ? NULL : drt_machine_discover(recording->machine, NULL, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    const DrtRunningProgram *game = programs ? drt_choose_game(programs) : NULL;
    if (pid || game)
        return drt_cli_record(recording, DRT_TARGET_ATTACH, game ? game->pid : pid);
    drt_cli_say(_("There is no game to record. Start it with \"drawtime run -- PROGRAM\"."));
    return DRT_EXIT_ERROR;
}

int drt_verb_trigger(const DrtVerb *verb, int argc, char **argv)
{
    static const char *const without_effect[DRT_TRIGGER_COUNT] = {
        [DRT_TRIGGER_MARK] = N_("No mark was set: the recording has not begun. \"drawtime trigger "
                                "start\" ends its delay."),
        [DRT_TRIGGER_DETAIL] = N_("No detail frame was taken: that needs a recording that has "
                                  "begun, in auto mode, of a program with the agent."),
        [DRT_TRIGGER_TRACE] =
            N_("No thread trace was captured: that needs a recording that has begun, of a program "
               "that was started with --thread-traces, on a driver that has them."),
        [DRT_TRIGGER_START] = N_(
            "A recording is running already. Stop it first, or name another program with --pid."),
    };
    g_autofree char *pid_text = NULL;
    const GOptionEntry own[] = {
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text,
         N_("Only the recording of this process, or by it"), N_("PID")},
        {NULL},
    };
    g_auto(DrtCliRecording) recording = {0};
    DrtTrigger trigger = 0;
    pid_t pid = 0;
    if (!drt_cli_recording_parse(&recording, verb, DRT_CLI_RECORDS, own, argc, argv) ||
        !find_trigger(recording.words, &trigger) || !drt_cli_parse_pid(pid_text, &pid))
        return DRT_EXIT_ERROR;

    g_autofree char *text = g_strjoinv(" ", recording.words + 1);
    g_autoptr(GError) error = NULL;
    DrtTriggerResult result = {0};
    drt_machine_trigger(recording.machine, trigger, text, pid, &result, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    if (result.obeyed > 0 || (result.heard > 0 && !without_effect[trigger]))
        return EXIT_SUCCESS;
    if (result.heard == 0 && (trigger == DRT_TRIGGER_START || trigger == DRT_TRIGGER_TOGGLE))
        return record_game(&recording, pid);
    drt_cli_say("%s", result.heard > 0
                          ? _(without_effect[trigger])
                          : _("No recording is running. \"drawtime trigger start\" begins one."));
    return DRT_EXIT_ERROR;
}
