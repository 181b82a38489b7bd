#include "config.h"

#include "engine/analysis/compare/gate.h"

#include "engine/analysis/compare/words.h"

#include <math.h>

#define LESS_IS_WORSE "less:"

void drt_gate_free(DrtGate *self)
{
    g_ptr_array_unref(self->failures);
    g_free(self);
}

static bool is_named(const DrtChange *change, const char *metric, bool as_pattern)
{
    const char *kind = drt_change_kind_name(change->kind);
    if (g_str_has_prefix(metric, kind) && metric[strlen(kind)] == ':')
        metric += strlen(kind) + 1;
    if (as_pattern)
        return g_pattern_match_simple(metric, change->name) ||
               (*change->id && g_pattern_match_simple(metric, change->id));
    return *metric && (g_ascii_strcasecmp(metric, change->name) == 0 ||
                       g_ascii_strcasecmp(metric, change->id) == 0);
}

static bool check_metric(DrtGate *self, const DrtComparison *comparison, const char *metric,
                         GHashTable *failed, double *reach, GError **error)
{
    const bool is_reversed = g_str_has_prefix(metric, LESS_IS_WORSE);
    const char *name = metric + (is_reversed ? strlen(LESS_IS_WORSE) : 0);
    const DrtChange *named = NULL;
    bool is_judged = false;
    for (int as_pattern = 0; as_pattern < 2 && !named; as_pattern++) {
        for (uint32_t i = 0; i < comparison->change_count; i++) {
            const DrtChange *change = comparison->changes[i];
            if (!is_named(change, name, as_pattern))
                continue;
            named = change;
            is_judged |= isfinite(change->margin);
            const double worse = is_reversed ? -change->difference : change->difference;
            const double limit = fabs(change->values[DRT_BASELINE]) * self->percent / 100;
            const double most = drt_change_get_share(change, worse + change->margin) * 100;
            if (change->is_significant && worse > 0 && !(worse <= limit))
                g_hash_table_add(failed, (void *)change);
            if (!change->is_significant && most > *reach) {
                *reach = most;
                self->doubt = change;
            }
        }
    }
    if (is_judged)
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                !named ? _("These runs have no metric \"%s\". Choose a name or an id that "
                           "\"drawtime compare --json\" lists.")
                : named->match == DRT_MATCH_UNMEASURED
                    ? _("\"%s\" was measured on one side only. Record both in the same way.")
                    : _("There are too few frames to judge \"%s\". Record for longer, or repeat "
                        "the runs."),
                metric);
    return false;
}

DrtGate *drt_gate_new(const DrtComparison *comparison, const char *const *metrics, double percent,
                      GError **error)
{
    g_autoptr(DrtGate) self = g_new(DrtGate, 1);
    *self = (DrtGate){percent, g_ptr_array_new()};
    g_autoptr(GHashTable) failed = g_hash_table_new(NULL, NULL);
    const char *const usual[] = {
        comparison->busy_cycles ? comparison->busy_cycles->id : "frame:frame_time", NULL};
    double reach = percent;
    for (const char *const *metric = metrics && *metrics ? metrics : usual; *metric; metric++) {
        if (!check_metric(self, comparison, *metric, failed, &reach, error))
            return NULL;
    }
    for (uint32_t i = 0; i < comparison->change_count; i++) {
        if (g_hash_table_contains(failed, comparison->changes[i]))
            g_ptr_array_add(self->failures, (void *)comparison->changes[i]);
    }
    return g_steal_pointer(&self);
}

char *drt_gate_dup_result(const DrtGate *self)
{
    const guint count = self->failures->len;
    if (!count && !self->doubt)
        return g_strdup_printf(_("Passed: nothing that was checked is worse by more than %g %%."),
                               self->percent);
    if (!count)
        return g_strdup_printf(_("Passed, but noise could hide more than %g %%: “%s” changed by "
                                 "%s. Repeat the runs, or record for longer."),
                               self->percent, drt_change_get_title(self->doubt),
                               drt_change_format_interval(self->doubt).text);
    const DrtChange *first = self->failures->pdata[0];
    DrtText share = drt_change_format_share(first);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Failed: “%s” changed by %s, which is worse by more than %g %%."),
                    drt_change_get_title(first),
                    *share.text ? share.text : drt_change_format_difference(first).text,
                    self->percent);
    if (count > 1)
        g_string_append_printf(drt_begin_sentence(text),
                               ngettext("So is %u more.", "So are %u more.", count - 1), count - 1);
    return g_string_free(text, FALSE);
}
