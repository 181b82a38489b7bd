/* drawtime serve */
#include "config.h"

#include "app/cli.h"
#include "engine/remote/server.h"

#include <glib/gi18n.h>
#include <unistd.h>

int drt_verb_serve(const DrtVerb *verb, int argc, char **argv)
{
    char **words = drt_cli_parse(verb, (const GOptionEntry[]){{NULL}}, FALSE, argc, argv);
    if (!words)
        return DRT_EXIT_ERROR;
    if (*words || isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
        drt_cli_say(_("There is no need to start \"serve\": another machine's Drawtime does, "
                      "through ssh. Give that one --host and this machine's name."));
        return DRT_EXIT_ERROR;
    }
    drt_serve();
    return EXIT_SUCCESS;
}
