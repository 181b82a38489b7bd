/* drawtime export */
#include "config.h"

#include "app/cli.h"
#include "app/destination.h"
#include "engine/formats/csv.h"

#include <glib/gi18n.h>

static gboolean check_format(const char *format)
{
    if (!format)
        drt_cli_say(_("No format was chosen. Add --format csv."));
    else if (g_ascii_strcasecmp(format, "csv") != 0)
        drt_cli_say(_("This version cannot export the format \"%s\". Use --format csv."), format);
    else
        return TRUE;
    return FALSE;
}

static gboolean parse_table(const char *name, DrtCsvTable *table)
{
    for (*table = 0; *table < DRT_CSV_TABLE_COUNT; (*table)++) {
        if (g_ascii_strcasecmp(name, drt_csv_table_name(*table)) == 0)
            return TRUE;
    }
    drt_cli_say(_("There is no table \"%s\". Choose events, frames or counters."), name);
    return FALSE;
}

int drt_verb_export(const DrtVerb *verb, int argc, char **argv)
{
    g_autofree char *format = NULL;
    g_autofree char *table_name = NULL;
    g_autofree char *path = NULL;
    g_autofree char *stream_text = NULL;
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, N_("The format: csv"), N_("FORMAT")},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &table_name,
         N_("The table: events (the default), frames or counters"), N_("TABLE")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
         N_("Write to this file, not to standard output"), N_("FILE")},
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, N_("Replace the file if it exists")},
        drt_cli_stream_option(&stream_text),
        G_OPTION_ENTRY_NULL,
    };
    char **files = drt_cli_parse(verb, entries, FALSE, argc, argv);
    DrtCsvTable table = DRT_CSV_EVENTS;
    if (!files || !check_format(format) || (table_name && !parse_table(table_name, &table)))
        return DRT_EXIT_ERROR;

    uint32_t stream = 0;
    g_autoptr(DrtSession) session = drt_cli_open_session(verb, files, stream_text, &stream);
    DrtDestination destination;
    if (!session || !drt_destination_open(&destination, path, force, files[0]))
        return DRT_EXIT_ERROR;

    g_autoptr(DrtFormulaFiles) formulas = drt_cli_load_formulas(session, stream);
    g_autoptr(GError) error = NULL;
    drt_csv_export(session, stream, formulas, table, destination.stream, NULL, &error);
    return drt_destination_close(&destination, error) ? EXIT_SUCCESS : DRT_EXIT_ERROR;
}
