#include "engine/analysis/verdict.h"

#include <math.h>

/* Of the time, for the verdict to stand without "mostly". */
#define CLEAR_SHARE 0.8
/* A program whose busiest thread is ready to run for less than this share is not short of CPU. */
#define BUSY_THREAD_SHARE 0.5
#define BUSY_PROCESS_SHARE 0.75 /* of one core */
#define STARVED_SHARE 0.25
#define SATURATED_SHARE 0.9

static double get_activity(const DrtThreadTime *thread)
{
    return drt_thread_get_share(thread, thread->running_ns + thread->waiting_ns);
}

/* Several threads may take turns, each waiting for the other. */
static bool is_asleep(const DrtReport *report)
{
    double sum = 0;
    for (uint32_t i = 0; i < report->thread_count; i++)
        sum += drt_thread_get_share(&report->threads[i], report->threads[i].running_ns);
    return report->thread_count && get_activity(report->threads) < BUSY_THREAD_SHARE &&
           sum < BUSY_PROCESS_SHARE;
}

static double get_verdict_share(const DrtBounds *bounds)
{
    double total_ns = 0;
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++)
        total_ns += (double)bounds->time_ns[bound];
    return total_ns > 0 ? (double)bounds->time_ns[bounds->verdict] / total_ns : 1;
}

/* OpenGL may count the GPU's waiting as its work, and may make a draw wait for the GPU. */
static bool are_both_busy(const DrtBounds *bounds)
{
    return bounds->verdict == DRT_BOUND_GPU &&
           (double)bounds->own_ns >= SATURATED_SHARE * (double)bounds->frame_ns;
}

static const char *choose_headline(const DrtReport *report)
{
    static const char *const headlines[DRT_BOUNDS][2] = {
        [DRT_BOUND_GPU] = {N_("Mostly bound by the GPU"), N_("Bound by the GPU")},
        [DRT_BOUND_CPU] = {N_("Mostly bound by the CPU"), N_("Bound by the CPU")},
        [DRT_BOUND_PRESENT] = {N_("Mostly bound by presentation"), N_("Bound by presentation")},
        [DRT_BOUND_UNKNOWN] = {N_("What limits the rate is not known"),
                               N_("What limits the rate is not known")},
    };
    const DrtBounds *bounds = &report->bounds;
    if (!report->statistics.frame_time.samples)
        return _("No frame times");
    if (get_verdict_share(bounds) < 0.5)
        return _("Bound by different things in turn");
    if (are_both_busy(bounds))
        return _("Bound by the GPU or the CPU");
    if (bounds->verdict == DRT_BOUND_CPU && is_asleep(report))
        return _("The program sets its own pace");
    return _(headlines[bounds->verdict][get_verdict_share(bounds) >= CLEAR_SHARE]);
}

static void say_cpu(const DrtReport *report, DrtSaying *saying)
{
    const DrtThreadTime *busiest = report->threads;
    if (is_asleep(report)) {
        drt_say(saying,
                _("The busiest thread needs a core for only %s of the time, so the program "
                  "sleeps: on a timer or a frame limiter, or waiting for input."),
                drt_format_share(get_activity(busiest)).text);
        return;
    }
    drt_say(saying, _("The program spends %s a frame without waiting for the GPU or the display."),
            drt_format_duration(report->bounds.own_ns).text);
    if (!report->thread_count)
        return;
    if (get_activity(busiest) < BUSY_THREAD_SHARE)
        drt_say(saying, _("No one thread is busy, so they sleep or wait for each other."));
    drt_say(saying, _("The busiest thread, \"%s\", runs for %s of the time."), busiest->name,
            drt_format_share(drt_thread_get_share(busiest, busiest->running_ns)).text);
    double waiting = drt_thread_get_share(busiest, busiest->waiting_ns);
    if (waiting >= STARVED_SHARE)
        drt_say(saying, _("For another %s it waits for a core."), drt_format_share(waiting).text);
}

/* The shares of frames stand beside the verdict, and would seem to deny it. */
static void say_long_frames(const DrtBounds *bounds, DrtSaying *saying)
{
    uint32_t frames = bounds->frames[bounds->verdict];
    if (frames < bounds->sample.read / 2.0 && get_verdict_share(bounds) >= 0.5)
        drt_say(saying, _("This is so in only %s of the frames, but they take %s of the time."),
                drt_format_share((double)frames / bounds->sample.read).text,
                drt_format_share(get_verdict_share(bounds)).text);
}

void drt_report_give_verdict(DrtReport *report, DrtSaying *saying)
{
    const DrtBounds *bounds = &report->bounds;
    report->headline = choose_headline(report);
    if (bounds->gpu_ns != DRT_UNMEASURED)
        drt_say(saying, _("The GPU works for %s of the time."),
                drt_format_share((double)bounds->gpu_ns / (double)MAX(bounds->frame_ns, 1)).text);
    if (!report->statistics.frame_time.samples)
        drt_say(saying, _("A frame time takes two frames, since the first has no start."));
    else if (are_both_busy(bounds))
        drt_say(saying, _("The thread that ends frames is hardly ever seen to wait either. If a "
                          "lower resolution does not raise the rate, the CPU is the limit."));
    else if (bounds->verdict == DRT_BOUND_GPU && bounds->own_ns != DRT_UNMEASURED)
        drt_say(saying,
                _("The thread that ends frames spends %s a frame outside waiting and presenting."),
                drt_format_duration(bounds->own_ns).text);
    else if (bounds->verdict == DRT_BOUND_CPU)
        say_cpu(report, saying);
    else if (bounds->verdict == DRT_BOUND_PRESENT)
        drt_say(saying,
                _("The program waits %s a frame for the display: for its refresh, the compositor "
                  "or a copy."),
                drt_format_duration(bounds->held_ns).text);
    else if (bounds->verdict == DRT_BOUND_UNKNOWN)
        drt_say(saying, bounds->gpu_ns == DRT_UNMEASURED
                            ? _("The session holds no GPU times for these frames.")
                            : _("Most of these frames hold nothing on the program's threads."));
    say_long_frames(bounds, saying);
    report->verdict = drt_saying_take(saying);
}

static char *describe_slowed(const DrtReport *report)
{
    const DrtFrameStatistics *statistics = &report->statistics;
    uint32_t slowed = statistics->slowed_frames;
    if (slowed) {
        DrtFrameTime longest =
            drt_frame_list_get(report->stream->frames, statistics->longest_slowed);
        return g_strdup_printf(
            ngettext("Frame times and hitches leave out %s frame that timing every command "
                     "slowed: frame %u, which took %s.",
                     "Frame times and hitches leave out %s frames that timing every command "
                     "slowed. The longest of those, frame %u, took %s.",
                     slowed),
            drt_format_count(slowed).text, statistics->longest_slowed,
            drt_format_duration(drt_frame_get_time_ns(&longest)).text);
    }
    bool all_slowed =
        statistics->detail_frames && statistics->frame_time.samples && !statistics->filter;
    return g_strdup(all_slowed ? _("Timing every command slowed all of these frames.") : "");
}

char *drt_report_describe_frames(const DrtReport *report)
{
    const uint32_t traced = report->statistics.traced_frames;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *slowed = describe_slowed(report);
    if (traced)
        g_string_printf(
            text,
            ngettext("Frame times and hitches leave out %s frame that a thread trace held up.",
                     "Frame times and hitches leave out %s frames that a thread trace held up.",
                     traced),
            drt_format_count(traced).text);
    return g_strconcat(slowed, *slowed && traced ? " " : "", text->str, NULL);
}

char *drt_report_describe_pacing(const DrtReport *report)
{
    const DrtPacing *pacing = &report->pacing;
    if (pacing->change_ns == DRT_UNMEASURED)
        return g_strdup("");
    return g_strdup_printf(
        _("%s of the frames are within %d %% of the median. A frame differs from "
          "the one before by %s on average."),
        drt_format_share(pacing->steady_share).text, DRT_STEADY_PERCENT,
        drt_format_duration(pacing->change_ns).text);
}

char *drt_report_describe_hitches(const DrtReport *report)
{
    if (!report->hitches_found)
        return g_strdup(
            _("No frame takes both about twice as long as its neighbours and 4 ms more."));
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, ngettext("%s hitch cost %s.", "%s hitches cost %s in all.", report->hitches_found),
        drt_format_count(report->hitches_found).text,
        drt_format_duration(report->hitches_lost_ns).text);
    bool has_cause = false;
    for (uint32_t i = 0; i < report->hitch_count; i++)
        has_cause |= *report->hitches[i].detail != '\0';
    if (!has_cause)
        g_string_append(drt_begin_sentence(text), _("The log does not say why."));
    return g_string_free(text, FALSE);
}

const char *drt_describe_lows(void)
{
    /* xgettext:no-c-format */
    return _("The 1 % and 0.1 % lows are the rates of the longest 1 % and 0.1 % of the frames. "
             "They need at least 100 and 1,000 frames.");
}

GStrv drt_report_list_unchecked(const DrtReport *report)
{
    const DrtFindings *findings = &report->findings;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    uint32_t listed = 0;
    for (uint32_t i = 0; i < findings->unchecked_count; i++) {
        const char *reason = findings->unchecked[i].reason;
        g_autoptr(GString) line = g_string_new(NULL);
        for (uint32_t j = i; j < findings->unchecked_count; j++) {
            if (listed & 1u << j || !g_str_equal(findings->unchecked[j].reason, reason))
                continue;
            listed |= 1u << j;
            g_string_append_printf(line, "%s%s", line->len ? ", " : "",
                                   _(drt_finding_get_text(findings->unchecked[j].kind)->subject));
        }
        if (!line->len)
            continue;
        g_autofree char *text =
            !i && listed == (1u << DRT_FINDING_KINDS) - 1
                ? g_strdup_printf(_("Not checked. %s"), reason)
                : g_strdup_printf(_("Not checked for %s. %s"), line->str, reason);
        g_strv_builder_add(lines, text);
    }
    return g_strv_builder_end(lines);
}

static void add_fact(GStrvBuilder *facts, const char *name, const char *value)
{
    if (*value)
        g_strv_builder_add_many(facts, name, value, NULL);
}

static void add_stream(GStrvBuilder *facts, const DrtReport *report)
{
    static const char *const delimiters[DRT_DELIMITER_COUNT] = {
        [DRT_DELIMITER_PRESENT] = N_("Each present"),
        [DRT_DELIMITER_SUBMIT] = N_("Each submit"),
        [DRT_DELIMITER_BOUNDARY] = N_("The program's marks"),
        [DRT_DELIMITER_WAIT] = N_("Each wait for a kernel"),
    };
    const DrtStream *stream = report->stream;
    g_autofree char *api = g_strjoin(" ", stream->about.api, stream->about.api_version, NULL);
    add_fact(facts, _("Device"), stream->about.device);
    add_fact(facts, _("Driver"), stream->about.driver);
    add_fact(facts, _("API"), g_strstrip(api));
    add_fact(facts, _("Engine"), stream->about.engine);
    if (!stream->track_count)
        return;

    g_autofree char *modes = drt_frame_statistics_dup_modes(&report->statistics);
    add_fact(facts, _("Mode"), modes);
    if (delimiters[stream->delimiter])
        add_fact(facts, _("Frames end"), _(delimiters[stream->delimiter]));
}

GStrv drt_report_list_setup(const DrtReport *report)
{
    const DrtSessionInfo *info = report->info;
    g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
    g_autofree char *command = g_strjoinv(" ", (char **)info->argv);
    g_autofree char *environment = g_strjoinv(" ", (char **)info->environment);
    g_autofree char *ending = drt_describe_ending(info);
    add_fact(facts, _("Program"), *command ? command : info->program);
    add_fact(facts, _("Variables"), environment);
    add_fact(facts, _("Recorded"), info->date);
    add_fact(facts, *info->imported_from ? _("Source") : _("Ending"), ending);
    add_fact(facts, _("System"), info->system);
    add_fact(facts, _("Kernel"), info->kernel);
    add_fact(facts, _("Processor"), info->processor);
    if (report->stream)
        add_stream(facts, report);
    return g_strv_builder_end(facts);
}

const char *drt_kind_get_plural(DrtKind kind)
{
    static const char *const plurals[DRT_COMMAND_KINDS] = {
        N_("Draws"),     N_("Dispatches"), N_("Ray traces"), N_("Builds"),
        N_("Transfers"), N_("Barriers"),   N_("Others"),
    };
    return _(plurals[kind - DRT_KIND_DRAW]);
}

char *drt_command_cost_dup_title(const DrtCommandCost *cost)
{
    if (*cost->pipeline && g_str_equal(cost->pipeline, cost->pass))
        return g_strdup_printf(_("%s with %s"), cost->command, cost->pipeline);
    if (*cost->pipeline && *cost->pass)
        return g_strdup_printf(_("%s with %s in %s"), cost->command, cost->pipeline, cost->pass);
    if (*cost->pipeline || *cost->pass)
        return g_strdup_printf(*cost->pass ? _("%s in %s") : _("%s with %s"), cost->command,
                               *cost->pass ? cost->pass : cost->pipeline);
    return g_strdup(cost->command);
}

char *drt_queue_dup_title(const DrtQueueTime *queue)
{
    return *queue->track->name ? g_strdup(queue->track->name)
                               : g_strdup_printf(_("Queue %u"), queue->track->number);
}
