/* drawtime traces: the thread traces that a session keeps. */
#include "config.h"

#include "app/cli.h"
#include "app/destination.h"
#include "app/task.h"
#include "engine/analysis/units.h"
#include "engine/session/trace-files.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define TIME_STEP_NS 1000000

static int list(DrtSession *session, const GArray *files)
{
    const DrtStream *stream = drt_cli_get_stream(session, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%6s  %12s  %8s  %10s  %s\n", _("Trace"), _("Time"), _("Frame"),
                    _("Size"), _("Name"));
    for (guint i = 0; i < files->len; i++) {
        const DrtTraceFile *file = &g_array_index(files, DrtTraceFile, i);
        g_string_append_printf(text, "%6u  %12s  %8u  %10s  ", file->number,
                               drt_format_time(file->time_ns, TIME_STEP_NS).text,
                               stream ? drt_frame_list_find(stream->frames, file->time_ns) : 0,
                               drt_format_size(file->size_bytes).text);
        drt_append_escaped(text, file->name, "");
        g_string_append_c(text, '\n');
    }
    return drt_cli_print(text->str);
}

static const DrtTraceFile *choose(const GArray *files, uint32_t number)
{
    for (guint i = 0; i < files->len; i++) {
        const DrtTraceFile *file = &g_array_index(files, DrtTraceFile, i);
        if (number ? file->number == number : files->len == 1)
            return file;
    }
    if (number)
        drt_cli_say(_("There is no thread trace %u. Without a number, they are listed."), number);
    else
        drt_cli_say(ngettext("The session has %u thread trace. Give the number of one.",
                             "The session has %u thread traces. Give the number of one.",
                             files->len),
                    files->len);
    return NULL;
}

static int save(DrtSession *session, const DrtTraceFile *file, const char *path, gboolean force)
{
    if (g_str_equal(path, "-") && isatty(STDOUT_FILENO)) {
        drt_cli_say(_("A thread trace is no text. Send it to a file: -o %s"), file->name);
        return DRT_EXIT_ERROR;
    }
    DrtDestination destination;
    if (!drt_destination_open(&destination, path, force, drt_session_get_info(session)->path))
        return DRT_EXIT_ERROR;
    g_autoptr(GError) error = NULL;
    DrtTask task;
    drt_task_begin(&task, _("Saving"));
    drt_session_write_trace_file(session, file, destination.stream, task.cancellable, &error);
    return drt_destination_close_after(&destination, &task, error) ? EXIT_SUCCESS : DRT_EXIT_ERROR;
}

int drt_verb_traces(const DrtVerb *verb, int argc, char **argv)
{
    g_autofree char *path = NULL;
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
         N_("Save the trace to this file, as the driver wrote it"), N_("FILE")},
        drt_cli_force_option(&force),
        G_OPTION_ENTRY_NULL,
    };
    char **words = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (!words)
        return DRT_EXIT_ERROR;
    if (!words[0] || (words[1] && (words[2] || !path))) {
        drt_cli_say(_("\"traces\" lists a session's thread traces, or saves one: drawtime traces "
                      "game.drawtime 1 -o game.rgp"));
        return DRT_EXIT_ERROR;
    }
    uint32_t number = 0;
    g_autoptr(DrtSession) session = drt_cli_parse_count(_("The trace's number"), words[1], &number)
                                        ? drt_cli_open_file(words[0])
                                        : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) files = session ? drt_session_list_trace_files(session, &error) : NULL;
    if (drt_cli_say_error(error) || !files)
        return DRT_EXIT_ERROR;
    if (!files->len) {
        drt_cli_say(_("The session keeps no thread traces. Record with --thread-traces, and ask "
                      "for one with \"drawtime trigger trace\"."));
        return path ? DRT_EXIT_ERROR : EXIT_SUCCESS;
    }
    if (!path)
        return list(session, files);
    const DrtTraceFile *file = choose(files, number);
    return file ? save(session, file, path, force) : DRT_EXIT_ERROR;
}
