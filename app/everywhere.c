/* drawtime everywhere */
#include "config.h"

#include "app/cli.h"
#include "engine/record/everywhere.h"

#include <glib/gi18n.h>

int drt_verb_everywhere(const DrtVerb *verb, int argc, char **argv)
{
    char **words = drt_cli_parse(verb, (const GOptionEntry[]){{NULL}}, FALSE, argc, argv);
    if (!words)
        return DRT_EXIT_ERROR;
    if (!words[0])
        return drt_cli_print(drt_everywhere_is_on() ? "on\n" : "off\n");

    const gboolean on = drt_is_among(words[0], "on");
    if (words[1] || (!on && !drt_is_among(words[0], "off"))) {
        drt_cli_say(_("\"everywhere\" takes on or off, or nothing to say which it is."));
        return DRT_EXIT_ERROR;
    }
    g_autoptr(GError) error = NULL;
    if (!drt_everywhere_set(on, &error))
        return drt_cli_fail(error);
    drt_cli_say("%s", on ? _("Each Vulkan program of yours can be attached to from its next start. "
                             "OpenGL and OpenCL programs still need \"drawtime run\".")
                         : _("From now on, only programs that Drawtime starts get the agent."));
    return EXIT_SUCCESS;
}
