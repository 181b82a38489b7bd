/* drawtime import */
#include "config.h"

#include "app/cli.h"
#include "app/task.h"
#include "engine/formats/import.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>

static void say_notes(const char *path)
{
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtSessionInfo *info = session ? drt_session_get_info(session) : NULL;
    for (uint32_t i = 0; info && i < info->note_count; i++)
        drt_cli_say("%s", drt_translate_message(info->notes[i].text));
}

int drt_verb_import(const DrtVerb *verb, int argc, char **argv)
{
    g_autofree char *path = NULL;
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write the session to this file"),
         N_("SESSION")},
        drt_cli_force_option(&force),
        G_OPTION_ENTRY_NULL,
    };
    char **files = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (!files || !drt_cli_check_session_name(path))
        return DRT_EXIT_ERROR;
    if (g_strv_length(files) != 1 || !path) {
        drt_cli_say(_("\"import\" takes one log, and a file for its session: drawtime import "
                      "game.csv -o game.drawtime"));
        return DRT_EXIT_ERROR;
    }

    g_autoptr(GError) error = NULL;
    DrtTask task;
    drt_task_begin(&task, _("Importing"));
    drt_import(files[0], path, &(DrtImportOptions){drt_task_progress, &task, force},
               task.cancellable, &error);
    drt_task_end(&task);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    say_notes(path);
    return EXIT_SUCCESS;
}
