/* drawtime export */
#include "config.h"

#include "app/cli.h"
#include "app/destination.h"
#include "app/range.h"
#include "app/task.h"
#include "engine/formats/export.h"

#include <glib/gi18n.h>
#include <unistd.h>

static gboolean parse_format(const char *name, DrtExportFormat *format)
{
    for (*format = 0; name && *format < DRT_EXPORT_FORMAT_COUNT; (*format)++) {
        if (g_ascii_strcasecmp(name, drt_export_format_name(*format)) == 0)
            return TRUE;
    }
    if (name)
        drt_cli_say(_("There is no format \"%s\". Choose csv, perfetto or chrome."), name);
    else
        drt_cli_say(_("No format was chosen. Add --format csv, perfetto or chrome."));
    return FALSE;
}

static gboolean parse_table(const char *name, DrtExportOptions *options)
{
    if (options->format != DRT_EXPORT_CSV) {
        drt_cli_say(_("A trace holds all the tables. Leave --table out, or use --format csv."));
        return FALSE;
    }
    for (options->table = 0; options->table < DRT_CSV_TABLE_COUNT; options->table++) {
        if (g_ascii_strcasecmp(name, drt_csv_table_name(options->table)) == 0)
            return TRUE;
    }
    drt_cli_say(_("There is no table \"%s\". Choose events, frames or counters."), name);
    return FALSE;
}

static gboolean write_export(DrtSession *session, DrtExportOptions options,
                             DrtDestination *destination)
{
    g_autoptr(GError) error = NULL;
    /* Only a file leaves anything to clear away, and progress would run into a table on show. */
    if (!destination->draft_path) {
        drt_export(session, &options, destination->stream, NULL, &error);
        return drt_destination_close(destination, error);
    }
    DrtTask task;
    options.progress = drt_task_progress;
    options.progress_data = &task;
    drt_task_begin(&task, _("Exporting"));
    drt_export(session, &options, destination->stream, task.cancellable, &error);
    return drt_destination_close_after(destination, &task, error);
}

int drt_verb_export(const DrtVerb *verb, int argc, char **argv)
{
    g_autofree char *format = NULL;
    g_autofree char *table = NULL;
    g_autofree char *path = NULL;
    g_autofree char *stream_text = NULL;
    g_auto(DrtRangeOptions) range = {0};
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, N_("The format: csv, perfetto or chrome"),
         N_("FORMAT")},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &table,
         N_("For csv: events (the default), frames or counters"), N_("TABLE")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
         N_("Write to this file, not to standard output"), N_("FILE")},
        drt_cli_force_option(&force),
        drt_cli_stream_option(&stream_text),
        drt_range_frames_option(&range),
        drt_range_seconds_option(&range),
        G_OPTION_ENTRY_NULL,
    };
    char **files = drt_cli_parse(verb, entries, FALSE, argc, argv);
    DrtExportOptions options = {0};
    if (!files || !parse_format(format, &options.format) ||
        (table && !parse_table(table, &options)))
        return DRT_EXIT_ERROR;
    if (options.format == DRT_EXPORT_PERFETTO && (!path || g_str_equal(path, "-")) &&
        isatty(STDOUT_FILENO)) {
        drt_cli_say(_("Perfetto’s format is no text. Send it to a file: add -o game.pftrace."));
        return DRT_EXIT_ERROR;
    }

    g_autoptr(DrtSession) session = drt_cli_open_session(verb, files, stream_text, &options.stream);
    uint32_t count;
    if (!session ||
        !drt_range_options_resolve(&range, session, options.stream, &options.first_frame, &count))
        return DRT_EXIT_ERROR;
    options.frame_count = count == UINT32_MAX ? 0 : count;
    g_autoptr(DrtFormulaFiles) formulas = drt_cli_load_formulas(session, options.stream);
    options.formulas = formulas;
    DrtDestination destination;
    if (!drt_destination_open(&destination, path, force, files[0]) ||
        !write_export(session, options, &destination))
        return DRT_EXIT_ERROR;

    g_auto(GStrv) notes = drt_export_dup_notes(drt_session_get_info(session), &options);
    for (GStrv note = notes; *note; note++)
        drt_cli_say("%s", *note);
    return EXIT_SUCCESS;
}
