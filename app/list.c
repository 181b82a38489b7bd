/* drawtime list: which programs can be attached to. */
#include "config.h"

#include "app/cli.h"
#include "engine/analysis/units.h"
#include "engine/formats/json-text.h"
#include "engine/formats/plain-text.h"
#include "engine/record/discovery.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_NAME_COLUMNS 40
#define STATE_COLUMNS 14

static char *dup_json(const GPtrArray *programs)
{
    g_autoptr(JsonBuilder) json = json_builder_begin_array(json_builder_new());
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *program = programs->pdata[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "pid", program->pid);
        drt_json_add_text(json, "name", program->name);
        drt_json_add_known_text(json, "api", program->api);
        drt_json_add_boolean(json, "agent", program->has_agent);
        drt_json_add_known_text(json, "gpu", program->device);
        drt_json_add_number(json, "fps", program->frames_per_s);
        drt_json_add_boolean(json, "recorded", program->is_recorded);
        drt_json_add_known_text(json, "problem", program->problem);
        json_builder_end_object(json);
    }
    return drt_json_dup_text(json_builder_end_array(json));
}

static const char *describe_state(const DrtRunningProgram *program)
{
    if (program->problem)
        /* Translators: a running program that cannot be attached to. */
        return _("out of reach");
    if (!program->has_agent)
        return _("counters only");
    return program->is_recorded ? _("being recorded") : _("ready");
}

static void add_row(GString *text, int name_width, const char *const *cells)
{
    drt_append_line(text, "%7s  %-*s  %-9s  %8s  %-*s  %s", cells[0],
                    drt_text_get_width(cells[1], name_width), cells[1], cells[2], cells[3],
                    drt_text_get_width(cells[4], STATE_COLUMNS), cells[4], cells[5]);
}

static char *dup_table(const GPtrArray *programs)
{
    int name_width = (int)g_utf8_strlen(_("Name"), -1);
    for (guint i = 0; i < programs->len; i++) {
        g_autofree char *name =
            drt_escape_controls(((const DrtRunningProgram *)programs->pdata[i])->name);
        name_width = MAX(name_width, (int)MIN(g_utf8_strlen(name, -1), MAX_NAME_COLUMNS));
    }

    GString *text = g_string_new(NULL);
    add_row(text, name_width,
            DRT_CELLS(_("PID"), _("Name"), _("API"), _("Frames/s"), _("State"), _("GPU")));
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *program = programs->pdata[i];
        g_autofree char *pid = g_strdup_printf("%d", program->pid);
        g_autofree char *name = drt_escape_controls(program->name);
        g_autofree char *rate = isnan(program->frames_per_s)
                                    ? g_strdup("")
                                    : g_strdup_printf("%.1f", program->frames_per_s);
        add_row(text, name_width,
                DRT_CELLS(pid, name, program->api, rate, describe_state(program), program->device));
    }
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *program = programs->pdata[i];
        if (program->problem)
            drt_append_line(text, "%s", program->problem);
    }
    return g_string_free(text, FALSE);
}

int drt_verb_list(const DrtVerb *verb, int argc, char **argv)
{
    gboolean as_json = FALSE;
    g_autofree char *host = NULL;
    g_autoptr(DrtMachine) machine = NULL;
    const GOptionEntry entries[] = {
        drt_cli_json_option(&as_json),
        drt_cli_host_option(&host),
        {NULL},
    };
    char **words = drt_cli_parse(verb, entries, FALSE, argc, argv);
    if (words && words[0])
        drt_cli_say(_("\"list\" takes only options. See \"drawtime list --help\"."));
    if (!words || words[0] || !drt_cli_parse_host(host, &machine))
        return DRT_EXIT_ERROR;

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) programs = drt_machine_discover(machine, NULL, &error);
    if (drt_cli_say_error(error))
        return DRT_EXIT_ERROR;
    g_autofree char *text = as_json             ? dup_json(programs)
                            : programs->len > 0 ? dup_table(programs)
                                                : g_strdup("");
    const int status = drt_cli_print(text);
    if (!as_json && (programs->len == 0 || !((DrtRunningProgram *)programs->pdata[0])->has_agent))
        drt_cli_say(
            _("No running program has the agent. Start one with \"drawtime run -- "
              "PROGRAM\", or give it to all Vulkan programs with \"drawtime everywhere on\"."));
    return status;
}
