/* A report's costliest passes, pipelines and commands. */
#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"
#include "engine/wire/each.h"

static void add_costs(GString *out, const char *heading, const DrtCost *costs, uint32_t count)
{
    if (!count)
        return;
    drt_text_add_heading(out, heading);
    drt_text_add_row(
        out, DRT_CELLS(_("Share"), _("Per frame"), _("Runs/frame"), _("Longest run"), _("Frames")),
        "");
    DRT_FOR_EACH (const DrtCost, cost, costs, MIN(count, DRT_REPORT_LISTED))
        drt_text_add_row(
            out,
            DRT_CELLS(
                drt_format_share(cost->share).text, drt_format_duration(cost->mean_ns).text,
                drt_format_counter((double)cost->executions / (double)cost->frames, DRT_UNIT_COUNT)
                    .text,
                drt_format_duration(cost->max_ns).text, drt_format_count(cost->frames).text),
            cost->name);
}

static void add_commands(GString *out, const DrtCommands *commands)
{
    if (!commands->count)
        return;
    drt_text_add_heading(out, _("Costliest commands"));
    drt_text_add_row(out, DRT_CELLS(_("Mean"), _("Longest"), _("In frame"), _("Calls")), "");
    for (uint32_t i = 0; i < MIN(commands->count, DRT_REPORT_LISTED); i++) {
        const DrtCommandCost *cost = &commands->costliest[i];
        g_autofree char *frame = g_strdup_printf("%u", cost->longest.frame);
        g_autofree char *name = drt_command_cost_dup_title(cost);
        DrtText bandwidth = drt_format_counter(cost->bytes_per_s, DRT_UNIT_BYTES_PER_SECOND);
        g_autofree char *title =
            g_strconcat(name, *bandwidth.text ? ", " : "", bandwidth.text, NULL);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_duration(cost->mean_ns).text,
                                   drt_format_duration(cost->max_ns).text, frame,
                                   drt_format_count(cost->calls).text),
                         title);
    }
    g_autofree char *note = drt_commands_describe(commands);
    if (*note)
        drt_text_add_paragraph(out, 2, note);
}

void drt_costs_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    add_costs(out, _("Costliest passes"), report->passes, report->pass_count);
    drt_pipelines_add_text(out, report, session);
    add_commands(out, &report->commands);
}

static void add_passes_json(JsonBuilder *json, const DrtReport *report)
{
    const DrtCost *costs = report->passes;
    drt_json_begin_array(json, "passes");
    for (uint32_t i = 0; i < report->pass_count; i++) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "name", costs[i].name);
        drt_json_add_ms(json, "mean_ms", costs[i].mean_ns);
        drt_json_add_ms(json, "max_ms", costs[i].max_ns);
        drt_json_add_ms(json, "total_ms", costs[i].total_ns);
        drt_json_add_number(json, "share", costs[i].share);
        drt_json_add_integer(json, "frames", (int64_t)costs[i].frames);
        drt_json_add_integer(json, "executions", (int64_t)costs[i].executions);
        drt_json_add_number(json, "detail_slowdown", costs[i].slowdown);
        drt_pass_counters_add_json(json, report, i);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void drt_costs_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    add_passes_json(json, report);
    drt_pipelines_add_json(json, report, session);
    drt_json_begin_array(json, "commands");
    for (uint32_t i = 0; i < report->commands.count; i++) {
        const DrtCommandCost *cost = &report->commands.costliest[i];
        json_builder_begin_object(json);
        drt_json_add_text(json, "name", cost->command);
        drt_json_add_text(json, "kind", drt_kind_name(cost->kind));
        drt_json_add_text(json, "arguments", cost->arguments);
        drt_json_add_known_text(json, "pipeline", cost->pipeline);
        drt_json_add_known_text(json, "pass", cost->pass);
        drt_json_add_ms(json, "mean_ms", cost->mean_ns);
        drt_json_add_ms(json, "max_ms", cost->max_ns);
        drt_json_add_integer(json, "max_frame", cost->longest.frame);
        drt_json_add_integer(json, "calls", (int64_t)cost->calls);
        drt_json_add_number(json, "bytes_per_second", cost->bytes_per_s);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    drt_json_add_sample(json, "commands_sample", report->commands.sample);
}
