#include "config.h"

#include "ui/overview-cards.h"

#include "engine/analysis/verdict.h"
#include "ui/parts.h"
#include "ui/wording.h"

#include <glib/gi18n.h>
#include <math.h>

#define SHOWN_HITCHES 4
#define SHOWN_ROWS 5
#define SLOWED_NOTABLY 1.1

static char *dup_sample_note(DrtFrameSample sample)
{
    return drt_frame_sample_is_partial(sample) ? drt_frame_sample_describe(sample) : g_strdup("");
}

void drt_show_findings(DrtCardList *list, const DrtReport *report)
{
    const DrtFindings *findings = &report->findings;
    drt_card_list_begin(list, _("Findings"), findings->count ? _("Time at stake per frame") : "",
                        DRT_FINDING_KINDS);
    for (uint32_t i = 0; i < findings->count; i++) {
        const DrtFinding *finding = &findings->found[i];
        const DrtFindingText *text = drt_finding_get_text(finding->kind);
        g_autofree char *advice = g_strdup_printf(_("Try: %s"), _(text->advice));
        drt_card_list_add(list,
                          &(DrtCardRow){_(text->title), drt_format_duration(finding->stake_ns).text,
                                        .body = finding->evidence, .advice = advice,
                                        .leads = finding->frame != DRT_NO_FRAME});
    }
    if (!findings->count && findings->unchecked_count < DRT_FINDING_KINDS)
        drt_card_list_add(list, &(DrtCardRow){.body = _("None of the usual faults was found.")});
    g_auto(GStrv) unchecked = drt_report_list_unchecked(report);
    g_autofree char *note = g_strjoinv("\n", unchecked);
    drt_card_list_end(list, note);
}

void drt_show_hitches(DrtCardList *list, const DrtReport *report)
{
    g_autofree char *summary = drt_report_describe_hitches(report);
    drt_card_list_begin(list, _("Hitches"), report->hitch_count ? summary : "", SHOWN_HITCHES);
    for (uint32_t i = 0; i < report->hitch_count; i++) {
        const DrtHitch *hitch = &report->hitches[i];
        g_autofree char *title =
            g_strdup_printf(_("%s · Frame %u"), drt_cause_get_label(hitch->cause), hitch->frame);
        g_autofree char *value =
            g_strdup_printf(_("%s, usually %s"), drt_format_duration(hitch->duration_ns).text,
                            drt_format_duration(hitch->usual_ns).text);
        drt_card_list_add(list, &(DrtCardRow){title, value, .body = hitch->detail, .leads = TRUE});
    }
    if (!report->hitch_count && report->statistics.frame_time.samples)
        drt_card_list_add(list, &(DrtCardRow){.body = summary});
    g_autofree char *note = g_strdup_printf(
        _("Only the worst %u are explained. Select a range in the strip for others."),
        report->hitch_count);
    drt_card_list_end(list, report->hitches_found > report->hitch_count ? note : "");
}

static char *dup_cost_detail(const DrtCost *cost, uint64_t most_frames)
{
    GString *text = g_string_new(drt_format_share(cost->share).text);
    if (cost->frames < most_frames)
        g_string_append_printf(text, ngettext(" · in %s frame", " · in %s frames", cost->frames),
                               drt_format_count(cost->frames).text);
    if (cost->executions > cost->frames)
        g_string_append_printf(
            /* Translators: how many times it runs in a frame. */
            text, _(" · %s runs per frame"),
            drt_format_counter((double)cost->executions / (double)cost->frames, DRT_UNIT_COUNT)
                .text);
    g_string_append_printf(text, _(" · longest %s"), drt_format_duration(cost->max_ns).text);
    if (cost->slowdown >= SLOWED_NOTABLY)
        /* Translators: how many times longer it takes there. */
        g_string_append_printf(text, _(" · %.1f × in detail frames"), cost->slowdown);
    return g_string_free(text, FALSE);
}

static void add_costs(DrtCardList *list, const DrtCost *costs, uint32_t count, DrtKind kind,
                      uint64_t most_frames, DrtHues *hues)
{
    for (uint32_t i = 0; i < count; i++)
        most_frames = MAX(most_frames, costs[i].frames);
    for (const DrtCost *cost = costs; cost < costs + count; cost++) {
        g_autofree char *detail = dup_cost_detail(cost, most_frames);
        drt_card_list_add(list, &(DrtCardRow){cost->name, drt_format_duration(cost->mean_ns).text,
                                              detail, .has_bar = TRUE, .share = cost->share,
                                              .hue = drt_hues_get(hues, cost->colour, kind),
                                              .leads = TRUE});
    }
}

/* A log, or a program without an agent, has no work to list in any mode. */
static const char *explain_lack(const DrtReport *report, uint32_t count, const char *reason)
{
    return count || !report->stream->track_count ? "" : reason;
}

void drt_show_passes(DrtCardList *list, const DrtReport *report, DrtHues *hues)
{
    drt_card_list_begin(list, _("Costliest Passes"), report->pass_count ? _("Per frame") : "",
                        SHOWN_ROWS);
    add_costs(list, report->passes, report->pass_count, DRT_KIND_PASS,
              report->statistics.gpu_busy.samples, hues);
    drt_card_list_end(
        list,
        explain_lack(report, report->pass_count,
                     _("These frames list no passes. Record in Automatic or Render Passes mode.")));
}

void drt_show_pipelines(DrtCardList *list, const DrtReport *report, DrtHues *hues)
{
    const char *remark = report->statistics.detail_frames ? _("Per detail frame") : _("Per frame");
    drt_card_list_begin(list, _("Costliest Pipelines"), remark, SHOWN_ROWS);
    add_costs(list, report->pipelines, report->pipeline_count, DRT_KIND_PIPELINE, 0, hues);
    drt_card_list_end(list, "");
}

void drt_show_commands(DrtCardList *list, const DrtReport *report, DrtHues *hues)
{
    const DrtCommands *commands = &report->commands;
    drt_card_list_begin(list, _("Costliest Commands"), commands->count ? _("Per call") : "",
                        SHOWN_ROWS);
    for (uint32_t i = 0; i < commands->count; i++) {
        const DrtCommandCost *cost = &commands->costliest[i];
        g_autofree char *title = DRT_JOIN_FACTS(cost->command, cost->pipeline);
        DrtText bandwidth = drt_format_counter(cost->bytes_per_s, DRT_UNIT_BYTES_PER_SECOND);
        g_autofree char *detail =
            DRT_JOIN_FACTS(g_str_equal(cost->pass, cost->pipeline) ? NULL : cost->pass,
                           bandwidth.text, cost->arguments);
        drt_card_list_add(
            list,
            &(DrtCardRow){title, drt_format_duration(cost->mean_ns).text, detail, .has_bar = TRUE,
                          .share = (double)cost->mean_ns /
                                   (double)MAX(commands->costliest[0].mean_ns, 1),
                          .hue = drt_hues_get(hues, cost->colour, cost->kind), .leads = TRUE});
    }
    g_autofree char *note = drt_commands_describe(commands);
    drt_card_list_end(list, commands->count
                                ? note
                                : explain_lack(report, 0,
                                               _("These frames time no single command. Choose a "
                                                 "detail frame, or record in Draw Calls mode.")));
}

void drt_show_queues(DrtCardList *list, const DrtReport *report)
{
    const DrtQueues *queues = &report->queues;
    bool is_measured = queues->queue_count && queues->queues[0].busy_ns != DRT_UNMEASURED;
    drt_card_list_begin(list, _("GPU Queues"), C_("time of a queue", "Busy"), SHOWN_ROWS);
    for (uint32_t i = 0; is_measured && i < queues->queue_count; i++) {
        const DrtQueueTime *queue = &queues->queues[i];
        double share = drt_queue_get_busy_share(queue);
        g_autofree char *title = drt_queue_dup_title(queue);
        g_autofree char *detail = g_strdup_printf(_("Busy for %s and idle for %s per frame"),
                                                  drt_format_duration(queue->busy_ns).text,
                                                  drt_format_duration(queue->idle_ns).text);
        drt_card_list_add(list, &(DrtCardRow){title, drt_format_share(share).text, detail,
                                              .has_bar = TRUE, .share = share,
                                              .hue = drt_bound_get_hue(DRT_BOUND_GPU)});
    }
    g_autofree char *note = dup_sample_note(queues->times_sample);
    drt_card_list_end(list, is_measured ? note : "");
}

void drt_show_threads(DrtCardList *list, const DrtReport *report)
{
    drt_card_list_begin(list, _("Busiest Threads"), _("Running"), SHOWN_ROWS - 1);
    for (uint32_t i = 0; i < report->thread_count; i++) {
        const DrtThreadTime *thread = &report->threads[i];
        double share = drt_thread_get_share(thread, thread->running_ns);
        g_autofree char *title = g_strdup_printf("%s (%u)", thread->name, thread->id);
        g_autofree char *detail = g_strdup_printf(
            _("Waits for a core for %s of the time"),
            drt_format_share(drt_thread_get_share(thread, thread->waiting_ns)).text);
        drt_card_list_add(list, &(DrtCardRow){title, drt_format_share(share).text, detail,
                                              .has_bar = TRUE, .share = share,
                                              .hue = drt_bound_get_hue(DRT_BOUND_CPU)});
    }
    drt_card_list_end(list, "");
}

void drt_show_counts(DrtCardList *list, const DrtReport *report)
{
    drt_card_list_begin(list, _("Commands"), _("Per frame"), DRT_COMMAND_KINDS);
    for (DrtKind kind = DRT_KIND_DRAW; drt_kind_is_command(kind); kind++) {
        uint64_t total = drt_totals_get(&report->counts, kind);
        double mean = drt_report_get_mean_count(report, kind);
        g_autofree char *title = g_strdup_printf(_("%s (%s in all)"), drt_kind_get_plural(kind),
                                                 drt_format_count(total).text);
        if (total)
            drt_card_list_add(list,
                              &(DrtCardRow){title, drt_format_counter(mean, DRT_UNIT_COUNT).text});
    }
    drt_card_list_end(list, "");
}

static void show_fact(GtkGrid *grid, int *row, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    if (!gtk_grid_get_child_at(grid, 0, *row)) {
        GtkWidget *names = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, NULL);
        GtkWidget *values = drt_paragraph_new("", "numeric");
        gtk_widget_add_css_class(names, "secondary");
        g_object_set(values, "selectable", TRUE, "width-chars", 40, "hexpand", TRUE, NULL);
        gtk_grid_attach(grid, names, 0, *row, 1, 1);
        gtk_grid_attach(grid, values, 1, *row, 1, 1);
    }
    drt_label_update(GTK_LABEL(gtk_grid_get_child_at(grid, 0, *row)), name);
    drt_label_update(GTK_LABEL(gtk_grid_get_child_at(grid, 1, (*row)++)), value);
}

void drt_show_setup(GtkGrid *grid, const DrtReport *report, const DrtOverhead *overhead)
{
    int row = 0;
    g_auto(GStrv) facts = drt_report_list_setup(report);
    g_autofree char *when = drt_session_dup_date(report->info);
    for (GStrv fact = facts; *fact; fact += 2)
        show_fact(grid, &row, fact[0],
                  when && g_str_equal(fact[1], report->info->date) ? when : fact[1]);
    g_autofree char *cost = drt_overhead_describe(overhead);
    show_fact(grid, &row, _("Overhead"), cost);
    show_fact(grid, &row, _("Clock error"), drt_format_duration(overhead->clock_error_ns).text);
    if (report->dropped_events)
        show_fact(grid, &row, _("Dropped events"), drt_format_count(report->dropped_events).text);
    while (gtk_grid_get_child_at(grid, 0, row))
        gtk_grid_remove_row(grid, row);
}
