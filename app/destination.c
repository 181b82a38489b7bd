#include "config.h"

#include "app/destination.h"

#include "app/cli.h"

#include <glib/gi18n.h>

gboolean drt_destination_open(DrtDestination *self, const char *path, gboolean force,
                              const char *input_path)
{
    g_autoptr(GError) error = NULL;
    if (drt_outfile_open(self, g_strcmp0(path, "-") ? path : NULL, force, input_path, &error))
        return TRUE;
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_EXISTS))
        drt_cli_say(_("%s already exists. Choose another name, or replace it with --force."), path);
    else
        drt_cli_say_error(error);
    return FALSE;
}

gboolean drt_destination_close(DrtDestination *self, const GError *error)
{
    g_autoptr(GError) fault = NULL;
    gboolean is_whole = drt_outfile_close(self, error, &fault);
    if (!g_error_matches(fault, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        drt_cli_say_error(fault);
    return is_whole;
}

gboolean drt_destination_close_after(DrtDestination *self, DrtTask *task, const GError *error)
{
    drt_task_hide(task);
    gboolean is_whole = drt_destination_close(self, error);
    drt_task_end(task);
    return is_whole;
}
