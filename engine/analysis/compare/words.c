#include "config.h"

#include "engine/analysis/compare/words.h"

#include "engine/session/language.h"

#include <math.h>

/* Frame times that may differ by more than this share are not called the same. */
#define MAX_SAME_MARGIN 0.1

const char *drt_change_kind_name(DrtChangeKind kind)
{
    return (const char *[]){"frame", "pass", "pipeline", "counter"}[kind];
}

const char *drt_match_name(DrtMatch match)
{
    return (const char *[]){"both", "edited", "appeared", "vanished", "unmeasured"}[match];
}

const char *drt_outcome_name(DrtOutcome outcome)
{
    return (const char *[]){"same", "slower", "faster"}[outcome];
}

const char *drt_side_get_label(DrtSide side)
{
    return side == DRT_BASELINE ? _("Baseline") : _("Candidate");
}

const char *drt_change_get_title(const DrtChange *change)
{
    return change->kind == DRT_CHANGE_FRAME || change->kind == DRT_CHANGE_COUNTER
               ? drt_translate_message(change->name)
               : change->name;
}

const char *drt_change_get_finding(const DrtChange *change)
{
    const bool is_edited = change->match == DRT_MATCH_EDITED;
    if (change->match == DRT_MATCH_APPEARED)
        return _("Appeared");
    if (change->match == DRT_MATCH_VANISHED)
        return _("Vanished");
    if (change->match == DRT_MATCH_UNMEASURED)
        return _("One side only");
    if (isnan(change->margin))
        return _("Too few frames");
    if (change->kind == DRT_CHANGE_COUNTER && change->difference == 0)
        return _("Same");
    if (!change->is_significant)
        return is_edited ? _("Edited, within noise") : _("Within noise");
    if (change->kind == DRT_CHANGE_COUNTER)
        return change->difference > 0 ? _("Higher") : _("Lower");
    if (is_edited)
        return change->difference > 0 ? _("Edited, slower") : _("Edited, faster");
    return change->difference > 0 ? _("Slower") : _("Faster");
}

DrtText drt_change_format_value(const DrtChange *change, double value)
{
    return drt_format_counter(value, change->unit);
}

static DrtText add_sign(double value, DrtText size)
{
    DrtText result = {""};
    if (isfinite(value))
        g_snprintf(result.text, sizeof result.text, "%s%s",
                   value > 0   ? "+"
                   : value < 0 ? "−"
                               : "",
                   size.text);
    return result;
}

static DrtText format_amount(const DrtChange *change, double difference)
{
    return add_sign(difference, drt_change_format_value(change, fabs(difference)));
}

/* From here on a percentage is hard to read, and too wide for its column. */
#define FACTOR_FROM_SHARE 9.9995

static DrtText format_share(const DrtChange *change, double difference)
{
    const double share = drt_change_get_share(change, difference);
    DrtText large;
    if (isfinite(share) && share >= FACTOR_FROM_SHARE) {
        g_snprintf(large.text, sizeof large.text,
                   share < 998     ? "×%.1f"
                   : share < 99998 ? "×%.0f"
                                   : "×%.2g",
                   share + 1);
        return large;
    }
    return add_sign(fabs(share) < 0.0005 ? 0 : share, drt_format_share(fabs(share)));
}

DrtText drt_change_format_difference(const DrtChange *change)
{
    return format_amount(change, change->difference);
}

DrtText drt_change_format_share(const DrtChange *change)
{
    return format_share(change, change->difference);
}

DrtText drt_change_format_interval(const DrtChange *change)
{
    DrtText result = {""};
    DrtText (*format)(const DrtChange *, double) =
        fabs(change->values[DRT_BASELINE]) > change->margin ? format_share : format_amount;
    if (isfinite(change->margin))
        g_snprintf(result.text, sizeof result.text, _("%s to %s"),
                   format(change, drt_change_get_low(change)).text,
                   format(change, change->difference + change->margin).text);
    return result;
}

static char *dup_trace_headline(const DrtComparison *self)
{
    const DrtChange *busy = self->busy_cycles;
    DrtText share = drt_format_share(fabs(drt_change_get_share(busy, busy->difference)));
    if (busy->match == DRT_MATCH_UNMEASURED)
        return g_strdup(_("Only one side has a thread trace"));
    if (self->outcome == DRT_OUTCOME_SAME)
        return g_strdup(_("The same number of busy cycles, within noise"));
    if (busy->values[DRT_BASELINE] == 0)
        return g_strdup(_("Slower: no waves ran in the baseline"));
    return g_strdup_printf(self->outcome == DRT_OUTCOME_SLOWER
                               ? _("Slower: the waves take %s more cycles")
                               : _("Faster: the waves take %s fewer cycles"),
                           share.text);
}

char *drt_comparison_dup_headline(const DrtComparison *self)
{
    if (self->busy_cycles)
        return dup_trace_headline(self);
    const DrtChange *frame = self->figures[DRT_FIGURE_FRAME_TIME];
    if (!frame || frame->match == DRT_MATCH_UNMEASURED)
        return g_strdup(_("No frame times to compare"));
    if (isnan(frame->margin))
        return g_strdup(_("Too few frames to tell"));
    DrtText share = drt_format_share(fabs(drt_change_get_share(frame, frame->difference)));
    if (self->outcome == DRT_OUTCOME_SLOWER)
        return g_strdup_printf(_("Slower: frames take %s longer"), share.text);
    if (self->outcome == DRT_OUTCOME_FASTER)
        return g_strdup_printf(_("Faster: frames take %s less time"), share.text);
    if (drt_change_get_share(frame, frame->margin) > MAX_SAME_MARGIN)
        return g_strdup(_("Too noisy to tell"));
    return g_strdup(_("The same frame time, within noise"));
}

char *drt_comparison_dup_summary(const DrtComparison *self)
{
    GString *text = g_string_new(NULL);
    const DrtChange *frame = self->figures[DRT_FIGURE_FRAME_TIME];
    if (frame && isfinite(frame->difference))
        g_string_append_printf(text, _("The mean frame time went from %s to %s."),
                               drt_change_format_value(frame, frame->values[0]).text,
                               drt_change_format_value(frame, frame->values[1]).text);
    if (frame && isfinite(frame->margin))
        g_string_append_printf(drt_begin_sentence(text), _("Allowing for noise, the change is %s."),
                               drt_change_format_interval(frame).text);
    else if (frame && isfinite(frame->difference))
        g_string_append(drt_begin_sentence(text), _("Record for longer, or repeat the runs."));
    const DrtChange *busy = self->busy_cycles;
    if (busy && isfinite(busy->difference))
        g_string_append_printf(text,
                               _("The busiest engine’s cycles with a wave went from %s to %s. "
                                 "Cycles compare as times only at the same clock rate."),
                               drt_change_format_value(busy, busy->values[0]).text,
                               drt_change_format_value(busy, busy->values[1]).text);

    const DrtChange *first = self->significant_count ? self->changes[0] : NULL;
    if (first && first->kind != DRT_CHANGE_FRAME)
        g_string_append_printf(
            drt_begin_sentence(text), _("The largest change that stands out is in “%s”: %s."),
            drt_change_get_title(first), drt_change_format_difference(first).text);
    else if (!first)
        g_string_append(drt_begin_sentence(text), _("Nothing stands out from noise."));
    if (self->run_counts[DRT_BASELINE] + self->run_counts[DRT_CANDIDATE] == DRT_SIDES)
        g_string_append(drt_begin_sentence(text),
                        _("Single runs may differ by a few percent for no reason: repeat them to "
                          "see smaller changes."));
    return g_string_free(text, FALSE);
}

const char *drt_condition_get_label(const DrtCondition *condition)
{
    return g_str_equal(condition->id, "variable") ? condition->label : _(condition->label);
}

const char *drt_condition_get_value(const DrtCondition *condition, DrtSide side)
{
    return *condition->values[side] ? condition->values[side] : _("(none)");
}

char *drt_compared_run_dup_range(const DrtComparedRun *run)
{
    const uint32_t last = run->first + run->count - 1;
    if (!run->count)
        return g_strdup(run->has_waves ? _("Thread trace") : _("Counters only"));
    return run->warm_up ? g_strdup_printf(_("Frames %u–%u, after %u of warm-up"), run->first, last,
                                          run->warm_up)
                        : g_strdup_printf(_("Frames %u–%u"), run->first, last);
}
