/* drawtime report */
#include "config.h"

#include "app/cli.h"
#include "app/range.h"
#include "engine/formats/report.h"

#include <glib/gi18n.h>

int drt_verb_report(const DrtVerb *verb, int argc, char **argv)
{
    gboolean as_json = FALSE;
    g_autofree char *stream_text = NULL;
    g_auto(DrtRangeOptions) range = {0};
    const GOptionEntry entries[] = {
        drt_cli_json_option(&as_json),
        drt_cli_stream_option(&stream_text),
        drt_range_frames_option(&range),
        drt_range_seconds_option(&range),
        G_OPTION_ENTRY_NULL,
    };
    char **files = drt_cli_parse(verb, entries, FALSE, argc, argv);
    uint32_t stream = 0;
    g_autoptr(DrtSession) session =
        files ? drt_cli_open_session(verb, files, stream_text, &stream) : NULL;
    uint32_t first;
    uint32_t count;
    if (!session || !drt_range_options_resolve(&range, session, stream, &first, &count))
        return DRT_EXIT_ERROR;

    g_autoptr(DrtFormulaFiles) formulas = drt_cli_load_formulas(session, stream);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtReport) report = drt_report_new(session, stream, first, count, formulas, &error);
    g_autofree char *text =
        report ? (as_json ? drt_report_to_json : drt_report_to_text)(report, session, &error)
               : NULL;
    return text ? drt_cli_print(text) : drt_cli_fail(error);
}
