/* drawtime attach: which program is meant. */
#include "config.h"

#include "app/recording.h"
#include "engine/record/discovery.h"

#include <glib/gi18n.h>

/* Of several of that name, one with an agent is meant. */
static gboolean find_by_name(DrtMachine *machine, const char *typed, pid_t *pid)
{
    g_autofree char *name = g_utf8_make_valid(typed, -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) programs = drt_machine_discover(machine, NULL, &error);
    if (drt_cli_say_error(error))
        return FALSE;
    const DrtRunningProgram *found = NULL;
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *program = programs->pdata[i];
        if (g_ascii_strcasecmp(program->name, name) != 0)
            continue;
        if (found && found->has_agent == program->has_agent) {
            drt_cli_say(
                _("Several programs are called \"%s\". Give a process id, such as %d or %d."), name,
                found->pid, program->pid);
            return FALSE;
        }
        found = found ? found : program;
    }
    if (found)
        *pid = found->pid;
    else
        drt_cli_say(_("No program that can be attached to is called \"%s\". See \"drawtime list\", "
                      "or add --wait to record it when it starts."),
                    name);
    return found != NULL;
}

int drt_verb_attach(const DrtVerb *verb, int argc, char **argv)
{
    gboolean waits = FALSE;
    const GOptionEntry own[] = {
        {"wait", 0, 0, G_OPTION_ARG_NONE, &waits,
         N_("Record the next program of that name, or any, from its first frame")},
        {NULL},
    };
    g_auto(DrtCliRecording) recording = {0};
    if (!drt_cli_recording_parse(&recording, verb, DRT_CLI_RECORDS, own, argc, argv))
        return DRT_EXIT_ERROR;

    const char *word = recording.words[0];
    if (word ? recording.words[1] != NULL : !waits) {
        drt_cli_say(_("\"attach\" takes one process id or name. \"drawtime list\" shows them."));
        return DRT_EXIT_ERROR;
    }
    if (waits) {
        g_free(recording.launch->program);
        recording.launch->program = g_strdup(word ? word : "");
        return drt_cli_record(&recording, DRT_TARGET_AWAIT, 0);
    }

    pid_t pid = 0;
    const gboolean is_number = !word[strspn(word, G_CSET_DIGITS)];
    if (!(is_number ? drt_cli_parse_pid(word, &pid) : find_by_name(recording.machine, word, &pid)))
        return DRT_EXIT_ERROR;
    return drt_cli_record(&recording, DRT_TARGET_ATTACH, pid);
}
