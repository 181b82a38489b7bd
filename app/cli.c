#include "config.h"

#include "app/cli.h"

#include "app/task.h"
#include "engine/analysis/counters.h"
#include "engine/analysis/units.h"
#include "engine/formats/import.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>

void drt_cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = drt_escape_controls(text);
    fprintf(stderr, "drawtime: %s\n", safe);
}

int drt_cli_print(const char *text)
{
    if (fputs(text, stdout) >= 0 && fflush(stdout) == 0)
        return EXIT_SUCCESS;
    drt_cli_say(_("Cannot write to standard output: %s. Send it elsewhere."), g_strerror(errno));
    return DRT_EXIT_ERROR;
}

char **drt_cli_parse(const DrtVerb *verb, const GOptionEntry *entries, gboolean is_wrapper,
                     int argc, char **argv)
{
    g_autofree char *command = g_strconcat("drawtime ", verb->name, NULL);
    g_set_prgname(command);
    g_autoptr(GOptionContext) context = g_option_context_new(_(verb->parameters));
    g_option_context_set_summary(context, _(verb->summary));
    g_option_context_set_strict_posix(context, is_wrapper);
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        drt_cli_say(_("%s. See \"%s --help\"."), error->message, command);
        return NULL;
    }
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        /* What scripts read or publish is the same in every locale. */
        if (drt_is_among(entry->long_name, "json markdown") && *(gboolean *)entry->arg_data) {
            setlocale(LC_MESSAGES, "C");
            setlocale(LC_NUMERIC, "C");
        }
    }
    /* GOption leaves the separator in if something after it looks like an option. After a wrapper's
     * program, it is the program's own. */
    argv[argc] = NULL;
    for (int i = 1; i < (is_wrapper ? MIN(argc, 2) : argc); i++) {
        if (g_str_equal(argv[i], "--")) {
            memmove(argv + i, argv + i + 1, (argc - i) * sizeof *argv);
            break;
        }
    }
    return argv + 1;
}

gboolean drt_cli_parse_count(const char *option, const char *text, uint32_t *value)
{
    guint64 number = *value;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &number, NULL)) {
        drt_cli_say(_("%s cannot be \"%s\". Give a whole number from 1 to %u."), option, text,
                    UINT32_MAX);
        return FALSE;
    }
    *value = number;
    return TRUE;
}

gboolean drt_cli_check_session_name(const char *path)
{
    if (!path || (*path && !g_str_equal(path, "-")))
        return TRUE;
    drt_cli_say(_("A session can only be saved to a file. Give -o a file name."));
    return FALSE;
}

GOptionEntry drt_cli_json_option(gboolean *is_given)
{
    return (GOptionEntry){"json", 0, 0, G_OPTION_ARG_NONE, is_given, N_("Write JSON, for scripts")};
}

GOptionEntry drt_cli_force_option(gboolean *is_given)
{
    return (GOptionEntry){"force", .arg = G_OPTION_ARG_NONE, is_given,
                          N_("Replace the file if it exists")};
}

GOptionEntry drt_cli_stream_option(char **text)
{
    return (GOptionEntry){
        .long_name = "stream",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = text,
        .description = N_("Use this process and device, not the one with the most GPU time"),
        .arg_description = N_("ID"),
    };
}

GOptionEntry drt_cli_host_option(char **text)
{
    return (GOptionEntry){
        .long_name = "host",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = text,
        .description = N_("On another machine, through ssh"),
        .arg_description = N_("[USER@]HOST"),
    };
}

gboolean drt_cli_parse_host(const char *text, DrtMachine **machine)
{
    g_autoptr(GError) error = NULL;
    *machine = text ? drt_machine_new(text, &error) : NULL;
    return !drt_cli_say_error(error);
}

gboolean drt_cli_say_error(const GError *error)
{
    if (error)
        drt_cli_say("%s", error->message);
    return error != NULL;
}

int drt_cli_fail(const GError *error)
{
    drt_cli_say_error(error);
    return DRT_EXIT_ERROR;
}

DrtSession *drt_cli_open_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    DrtTask task;
    drt_task_begin(&task, _("Reading the log"));
    DrtSession *session = drt_open_any_full(path, &(DrtImportOptions){drt_task_progress, &task},
                                            task.cancellable, &error);
    drt_task_end(&task);
    drt_cli_say_error(error);
    return session;
}

DrtSession *drt_cli_open_session(const DrtVerb *verb, char **files, const char *stream_text,
                                 uint32_t *stream)
{
    if (g_strv_length(files) != 1) {
        drt_cli_say(_("\"%s\" takes one session file. See \"drawtime %s --help\"."), verb->name,
                    verb->name);
        return NULL;
    }
    *stream = 0;
    if (!drt_cli_parse_count("--stream", stream_text, stream))
        return NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_cli_open_file(files[0]);
    if (!session)
        return NULL;
    if (*stream)
        drt_session_get_stream(session, *stream, &error);
    return drt_cli_say_error(error) ? NULL : g_steal_pointer(&session);
}

const DrtStream *drt_cli_get_stream(DrtSession *session, uint32_t id)
{
    const DrtSessionInfo *info = drt_session_get_info(session);
    return id ? drt_session_info_get_stream(info, id) : drt_session_info_get_default_stream(info);
}

void drt_cli_say_problems(const DrtCatalogue *catalogue, const DrtFormulaFiles *only)
{
    uint32_t count = 0;
    const DrtFormulaProblem *problems = drt_catalogue_get_problems(catalogue, &count);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *text = drt_formula_problem_describe(&problems[i]);
        if (!only || drt_formula_files_has_own(only, problems[i].file))
            drt_cli_say("%s", text);
    }
}

DrtFormulaFiles *drt_cli_load_formulas(DrtSession *session, uint32_t stream)
{
    DrtFormulaFiles *formulas = drt_formula_files_load();
    for (const char *const *error = formulas->errors; *error; error++)
        drt_cli_say("%s", *error);

    const DrtStream *chosen = drt_cli_get_stream(session, stream);
    g_autoptr(DrtCounters) counters =
        chosen ? drt_counters_load(session, chosen->id, formulas, NULL) : NULL;
    /* Faults in the session's own copies are past mending. */
    if (counters)
        drt_cli_say_problems(counters->catalogue, formulas);
    return formulas;
}
