#include "engine/analysis/units.h"
#include "engine/formats/report.h"

#include <glib/gi18n.h>
#include <math.h>

#define LISTED 10
#define PASSES_WITH_COUNTERS 5
#define LABEL_COLUMNS 12
#define NUMBER_COLUMNS 12

/* The width for printf, which counts bytes, that takes up so many columns. */
static int get_width(const char *text, int columns)
{
    return columns + (int)(strlen(text) - g_utf8_strlen(text, -1));
}

static void add_fact(GString *out, const char *label, const char *text)
{
    if (*text)
        drt_append_line(out, "%-*s %s", get_width(label, LABEL_COLUMNS), label, text);
}

/* Numbers to the right, and then text of any length. `cells` ends with NULL. */
static void add_row(GString *out, const char *const *cells, const char *text)
{
    g_autoptr(GString) row = g_string_new(NULL);
    for (; *cells; cells++)
        g_string_append_printf(row, " %*s", get_width(*cells, NUMBER_COLUMNS - 1), *cells);
    drt_append_line(out, "%s%s%s", row->str, *text ? "  " : "", text);
}

static void add_heading(GString *out, const char *heading)
{
    g_string_append_c(out, '\n');
    drt_append_line(out, "%s", heading);
}

static void add_listed(GString *list, const char *text)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", text);
}

static void add_session(GString *out, const DrtSessionInfo *info)
{
    g_autofree char *command = g_strjoinv(" ", (char **)info->argv);
    g_autofree char *ending = drt_describe_ending(info);
    add_fact(out, _("Program"), *command ? command : info->program);
    add_fact(out, _("Recorded"), info->date);
    add_fact(out, _("Ending"), ending);
}

static void add_stream(GString *out, const DrtReport *report)
{
    static const char *const kinds[DRT_COMMAND_KINDS] = {
        N_("Draws"),     N_("Dispatches"), N_("Ray traces"), N_("Builds"),
        N_("Transfers"), N_("Barriers"),   N_("Others"),
    };
    const DrtStream *stream = report->stream;
    g_autofree char *api = g_strjoin(" ", stream->about.api, stream->about.api_version, NULL);
    add_fact(out, _("Device"), stream->about.device);
    add_fact(out, _("Driver"), stream->about.driver);
    add_fact(out, _("API"), g_strstrip(api));

    g_autoptr(GString) modes = g_string_new(NULL);
    for (DrtMode mode = 0; mode < DRT_MODE_COUNT; mode++) {
        if (report->statistics.modes & 1u << mode)
            add_listed(modes, drt_mode_name(mode));
    }
    add_fact(out, _("Mode"), modes->str);
    add_fact(out, _("Length"), drt_format_duration(stream->end_ns - stream->about.start_ns).text);
    add_fact(out, _("Frames"), drt_format_count(report->statistics.frames).text);
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++) {
        if (stream->counts.of[i] || i == 0)
            add_fact(out, _(kinds[i]), drt_format_count(stream->counts.of[i]).text);
    }
    if (stream->dropped_events) {
        g_autofree char *dropped = g_strdup_printf(
            _("%s events, which pass and pipeline times lack. A coarser mode makes fewer."),
            drt_format_count(stream->dropped_events).text);
        add_fact(out, _("Dropped"), dropped);
    }
}

static void add_distribution(GString *out, const char *label, const DrtDistribution *times)
{
    if (times->samples)
        add_row(out,
                (const char *[]){drt_format_duration(times->mean_ns).text,
                                 drt_format_duration(times->median_ns).text,
                                 drt_format_duration(times->p99_ns).text,
                                 drt_format_duration(times->max_ns).text, NULL},
                label);
}

static void add_frames(GString *out, const DrtFrameStatistics *statistics)
{
    add_heading(out, _("Frame times"));
    if (!statistics->frame_time.samples) {
        drt_append_line(out, "  %s",
                        _("None: that takes two frames, since the first has no start."));
        return;
    }
    add_row(out, (const char *[]){_("Mean"), _("Median"), _("p99"), _("Longest"), NULL}, "");
    add_distribution(out, _("Frame"), &statistics->frame_time);
    add_distribution(out, _("GPU busy"), &statistics->gpu_busy);
}

static void add_costs(GString *out, const char *heading, const DrtCost *costs, uint32_t count)
{
    if (!count)
        return;
    add_heading(out, heading);
    add_row(out,
            (const char *[]){_("Share"), _("Per frame"), _("Runs/frame"), _("Longest run"),
                             _("Frames"), NULL},
            "");
    for (const DrtCost *cost = costs; cost < costs + MIN(count, LISTED); cost++)
        add_row(
            out,
            (const char *[]){
                drt_format_share(cost->share).text, drt_format_duration(cost->mean_ns).text,
                drt_format_counter((double)cost->executions / (double)cost->frames, DRT_UNIT_COUNT)
                    .text,
                drt_format_duration(cost->max_ns).text, drt_format_count(cost->frames).text, NULL},
            cost->name);
}

static void add_hitches(GString *out, const DrtReport *report)
{
    if (!report->statistics.frame_time.samples)
        return;
    add_heading(out, _("Hitches"));
    if (!report->hitch_count) {
        drt_append_line(out, "  %s", _("None."));
        return;
    }
    add_row(out, (const char *[]){_("Frame"), _("Time"), _("Usual"), NULL}, "");
    for (uint32_t i = 0; i < MIN(report->hitch_count, LISTED); i++) {
        const DrtHitch *hitch = &report->hitches[i];
        g_autofree char *number = g_strdup_printf("%u", hitch->frame);
        g_autofree char *why = g_strconcat(drt_cause_name(hitch->cause), ": ", hitch->detail, NULL);
        add_row(out,
                (const char *[]){number, drt_format_duration(hitch->duration_ns).text,
                                 drt_format_duration(hitch->usual_ns).text, NULL},
                why);
    }
    if (report->hitches_found > LISTED)
        drt_append_line(out, _("  These are the worst of %s."),
                        drt_format_count(report->hitches_found).text);
}

static const DrtCounter *get_counter(const DrtReport *report, const DrtCounterTotals *total)
{
    return drt_catalogue_get(report->counters->catalogue, total->counter);
}

static bool is_zero(const DrtCounterSummary *summary)
{
    return summary->min == 0 && summary->max == 0;
}

static void add_counters(GString *out, const DrtReport *report, DrtSampling sampling,
                         const char *heading)
{
    uint32_t shown = 0;
    g_autoptr(GString) zeros = g_string_new(NULL);
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterSummary *summary = &report->totals[i].summary;
        const DrtCounter *counter = get_counter(report, &report->totals[i]);
        if (counter->traits.sampling != sampling || (isnan(summary->mean) && isnan(summary->min)))
            continue;
        if (!shown++) {
            add_heading(out, heading);
            add_row(out, (const char *[]){_("Min"), _("Mean"), _("Max"), NULL}, "");
        }
        if (is_zero(summary)) {
            add_listed(zeros, counter->name);
            continue;
        }
        g_autofree char *name = g_strdup_printf("%s (%s)", counter->name, counter->id);
        add_row(out,
                (const char *[]){drt_format_counter(summary->min, counter->traits.unit).text,
                                 drt_format_counter(summary->mean, counter->traits.unit).text,
                                 drt_format_counter(summary->max, counter->traits.unit).text, NULL},
                name);
    }
    if (zeros->len)
        drt_append_line(out, _("  Always 0: %s."), zeros->str);
}

/* A ratio that the driver gives ready-made has no mean, only a range. */
static DrtText format_typical(const DrtCounterSummary *summary, DrtUnit unit)
{
    DrtText text = drt_format_counter(summary->mean, unit);
    if (!*text.text && !isnan(summary->min))
        g_snprintf(text.text, sizeof text.text, "%.3g–%.3g%s", summary->min, summary->max,
                   unit == DRT_UNIT_PERCENT ? " %" : "");
    return text;
}

static void add_pass_legend(GString *out, const DrtReport *report, uint32_t count)
{
    const char *numbers[PASSES_WITH_COUNTERS + 1] = {"1", "2", "3", "4", "5"};
    add_heading(out, _("Counters of the costliest passes, for a mean run"));
    for (uint32_t pass = 0; pass < count; pass++)
        drt_append_line(out, "  %u  %s", pass + 1, report->passes[pass].name);
    numbers[count] = NULL;
    add_row(out, numbers, "");
}

static void add_pass_counters(GString *out, const DrtReport *report)
{
    uint32_t count = MIN(report->pass_count, PASSES_WITH_COUNTERS);
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterTotals *total = &report->totals[i];
        const DrtCounter *counter = get_counter(report, total);
        DrtText texts[PASSES_WITH_COUNTERS];
        const char *cells[PASSES_WITH_COUNTERS + 1] = {NULL};
        bool has_value = false;
        for (uint32_t pass = 0; total->passes && pass < count; pass++) {
            texts[pass] = format_typical(&total->passes[pass], counter->traits.unit);
            cells[pass] = texts[pass].text;
            has_value |= *cells[pass] && total->passes[pass].mean != 0;
        }
        if (has_value && !shown++)
            add_pass_legend(out, report, count);
        if (has_value)
            add_row(out, cells, counter->name);
    }
    if (shown && report->counters->pass_count > 1)
        drt_append_line(out,
                        _("  These took %u passes, in turns: not all come from the same frames."),
                        report->counters->pass_count);
}

static void add_gaps(GString *out, const DrtCounters *counters)
{
    if (counters->gap_count)
        add_heading(out, _("Counter sources without values"));
    for (uint32_t i = 0; i < MIN(counters->gap_count, 3 * LISTED); i++) {
        const DrtCounterGap *gap = &counters->gaps[i];
        DrtText start = drt_format_duration(gap->start_ns);
        if (gap->start_ns == DRT_UNMEASURED)
            drt_append_line(out, "  %s: %s", gap->source, gap->reason);
        else if (gap->end_ns == DRT_UNMEASURED)
            drt_append_line(out, _("  %s, from %s on: %s"), gap->source, start.text, gap->reason);
        else
            drt_append_line(out, _("  %s, from %s to %s: %s"), gap->source, start.text,
                            drt_format_duration(gap->end_ns).text, gap->reason);
    }
    if (counters->gap_count > 3 * LISTED)
        drt_append_line(out, _("  These are the first of %s."),
                        drt_format_count(counters->gap_count).text);
}

static void add_streams(GString *out, const DrtReport *report)
{
    if (report->info->stream_count < 2)
        return;
    add_heading(out, _("Streams"));
    add_row(out, (const char *[]){_("Stream"), _("Frames"), _("GPU time"), NULL}, "");
    for (uint32_t i = 0; i < report->info->stream_count; i++) {
        const DrtStream *stream = &report->info->streams[i];
        g_autofree char *id = g_strdup_printf("%u", stream->id);
        g_autofree char *text = g_strdup_printf(
            stream == report->stream ? _("%s (%u), %s on %s: shown above") : _("%s (%u), %s on %s"),
            stream->about.process, stream->about.pid, stream->about.api, stream->about.device);
        int64_t busy_ns = stream->gpu_busy_ns ? stream->gpu_busy_ns : DRT_UNMEASURED;
        add_row(out,
                (const char *[]){id,
                                 drt_format_count(drt_frame_list_get_counted(stream->frames)).text,
                                 drt_format_duration(busy_ns).text, NULL},
                text);
    }
}

static void add_notes(GString *out, const DrtReport *report)
{
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->info->note_count; i++) {
        if (!drt_report_has_note(report, &report->info->notes[i]))
            continue;
        if (!shown++)
            add_heading(out, _("Notes"));
        drt_append_line(out, "  %s", report->info->notes[i].text);
    }
}

char *drt_report_to_text(const DrtReport *report)
{
    GString *out = g_string_new(NULL);
    add_session(out, report->info);
    if (report->stream) {
        add_stream(out, report);
        add_frames(out, &report->statistics);
        add_costs(out, _("Costliest passes"), report->passes, report->pass_count);
        add_costs(out, _("Costliest pipelines"), report->pipelines, report->pipeline_count);
        add_hitches(out, report);
        add_counters(out, report, DRT_SAMPLING_DISCRETE, _("Counters for a frame"));
        add_pass_counters(out, report);
        add_counters(out, report, DRT_SAMPLING_STREAMING, _("Counters over time"));
        add_gaps(out, report->counters);
        add_streams(out, report);
    } else {
        add_heading(out, _("The session holds no GPU work."));
    }
    add_notes(out, report);
    return g_string_free(out, FALSE);
}
