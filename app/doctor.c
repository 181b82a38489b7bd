/* drawtime doctor */
#include "config.h"

#include "app/cli.h"
#include "engine/analysis/units.h"
#include "engine/formats/json-text.h"
#include "engine/formats/plain-text.h"
#include "engine/record/source-data.h"

#include <glib/gi18n.h>

#define LABEL_START 2
#define INDENT 11

static const struct {
    const char *name; /* for scripts */
    const char *label;
} healths[DRT_HEALTH_COUNT] = {
    /* Translators: a state, in a narrow column, as are the next two. */
    {"works", N_("works")},
    {"limited", N_("limited")},
    {"broken", N_("BROKEN")},
};

/* The label takes the place of some of the first line's indent. */
static void add_finding(GString *text, const char *label, const char *paragraph)
{
    const gssize at = (gssize)text->len + LABEL_START;
    drt_text_add_paragraph(text, INDENT, paragraph);
    g_string_erase(text, at, MIN(g_utf8_strlen(label, -1), INDENT - LABEL_START - 1));
    g_string_insert(text, at, label);
}

static char *dup_text(const GPtrArray *checks)
{
    GString *text = g_string_new(NULL);
    const char *group = NULL;
    for (guint i = 0; i < checks->len; i++) {
        const DrtCheck *check = checks->pdata[i];
        if (g_strcmp0(check->group, group) != 0) {
            g_string_append(text, group ? "\n" : "");
            drt_append_line(text, "%s", check->group);
        }
        group = check->group;
        g_autofree char *finding = g_strdup_printf(_("%s: %s"), check->title, check->detail);
        add_finding(text, _(healths[check->health].label), finding);
        drt_text_add_paragraph(text, INDENT, check->remedy);
        if (*check->command)
            drt_append_line(text, "%*s%s", INDENT + 2, "", check->command);
    }
    g_string_append_printf(text, "\n%s\n", drt_checks_get_verdict(checks));
    return g_string_free(text, FALSE);
}

static char *dup_json(const GPtrArray *checks)
{
    g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
    drt_json_add_text(json, "health", healths[drt_checks_get_health(checks)].name);
    drt_json_begin_array(json, "checks");
    for (guint i = 0; i < checks->len; i++) {
        const DrtCheck *check = checks->pdata[i];
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", check->id);
        drt_json_add_text(json, "health", healths[check->health].name);
        drt_json_add_text(json, "group", check->group);
        drt_json_add_text(json, "title", check->title);
        drt_json_add_text(json, "detail", check->detail);
        drt_json_add_text(json, "remedy", check->remedy);
        drt_json_add_text(json, "command", check->command);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    return drt_json_dup_text(json_builder_end_object(json));
}

static int install(const char *path, const DrtMachine *machine)
{
    if (machine) {
        drt_cli_say(
            _("--install is for this machine. Copy the file to the other, and run it there."));
        return DRT_EXIT_ERROR;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *sentence = drt_source_data_install(path, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    drt_cli_say("%s", sentence);
    return EXIT_SUCCESS;
}

int drt_verb_doctor(const DrtVerb *verb, int argc, char **argv)
{
    gboolean as_json = FALSE;
    g_autofree char *host = NULL;
    g_autofree char *file = NULL;
    g_autoptr(DrtMachine) machine = NULL;
    const GOptionEntry entries[] = {
        drt_cli_json_option(&as_json),
        {"install", 0, 0, G_OPTION_ARG_FILENAME, &file,
         N_("Only install a file that counters need, such as Intel’s metric sets"), N_("FILE")},
        drt_cli_host_option(&host),
        G_OPTION_ENTRY_NULL,
    };
    char **words = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (words && *words)
        drt_cli_say(_("\"doctor\" takes no \"%s\". See \"drawtime doctor --help\"."), *words);
    if (!words || *words || !drt_cli_parse_host(host, &machine))
        return DRT_EXIT_ERROR;
    if (file)
        return install(file, machine);

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) checks = drt_machine_examine(machine, NULL, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    g_autofree char *text = (as_json ? dup_json : dup_text)(checks);
    return drt_cli_print(text);
}
