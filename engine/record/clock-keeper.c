#include "config.h"

#include "engine/record/clock-keeper.h"

#include "engine/record/backends.h"

#include <glib/gi18n-lib.h>

#define UPDATE_INTERVAL_US G_TIME_SPAN_SECOND

struct DrtClockKeeper {
    const DrtClockControl *control;
    DrtSink *sink;
    gboolean is_wanted;
    GStrv environment;
    GHashTable *holds; /* by render node */
    gint64 update_at_us;
};

DrtClockKeeper *drt_clock_keeper_new(DrtSink *sink, gboolean is_wanted)
{
    const DrtClockControl *control = drt_backends_get()->clocks;
    DrtClockKeeper *self = g_new(DrtClockKeeper, 1);
    *self = (DrtClockKeeper){
        control,
        sink,
        is_wanted,
        NULL,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, control ? control->release : NULL),
    };
    return self;
}

void drt_clock_keeper_set_environment(DrtClockKeeper *self, GStrv environment)
{
    g_strfreev(self->environment);
    self->environment = g_strdupv(environment);
}

void drt_clock_keeper_free(DrtClockKeeper *self)
{
    g_hash_table_unref(self->holds);
    g_strfreev(self->environment);
    g_free(self);
}

static void mark_as_stable(DrtClockKeeper *self, uint32_t stream)
{
    DrtRow row = {DRT_TABLE_SETUPS};
    drt_row_set(&row, DRT_SETUP_STABLE_CLOCKS, 1);
    drt_sink_add_row(self->sink, stream, &row);
}

static char *hold(DrtClockKeeper *self, const DrtGpu *gpu, const char *device)
{
    g_autoptr(GError) error = NULL;
    if (!self->control->serves(gpu))
        return g_strdup_printf(_("The clocks of %s are not stable: Drawtime cannot set them on "
                                 "this kind of device."),
                               device);
    if (!g_hash_table_contains(self->holds, gpu->render_node)) {
        void *held = self->control->hold(gpu, &error);
        if (!held)
            return g_strdup_printf(_("The clocks of %s are not stable. %s"), device,
                                   error->message);
        g_hash_table_insert(self->holds, g_strdup(gpu->render_node), held);
    }
    return g_strdup_printf(_("The clocks of %s are held at a stable level, so times are steadier "
                             "and usually longer than in a plain run."),
                           device);
}

void drt_clock_keeper_update(DrtClockKeeper *self, const GPtrArray *meters, gboolean is_urgent)
{
    const gint64 now_us = g_get_monotonic_time();
    if (!self->control || (!is_urgent && now_us < self->update_at_us))
        return;
    self->update_at_us = now_us + UPDATE_INTERVAL_US;

    /* Several streams may share a GPU, and one driver's claim goes for all of them. */
    g_autoptr(GHashTable) claimed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < meters->len; i++) {
        const DrtMeterFacts *facts = drt_meter_get_facts(meters->pdata[i]);
        g_autofree char *note = self->control->explain_driver_hold(facts->driver, self->environment,
                                                                   facts->has_hardware_counters);
        /* Of its hardware counters' effect, the agent tells. */
        if (note && !facts->has_hardware_counters)
            drt_sink_add_note(self->sink, facts->stream, note);
        if (note)
            mark_as_stable(self, facts->stream);
        if (note && facts->gpu->render_node) {
            g_hash_table_add(claimed, facts->gpu->render_node);
            g_hash_table_remove(self->holds, facts->gpu->render_node);
        }
    }
    for (guint i = 0; self->is_wanted && i < meters->len; i++) {
        const DrtMeterFacts *facts = drt_meter_get_facts(meters->pdata[i]);
        if (facts->gpu->render_node && g_hash_table_contains(claimed, facts->gpu->render_node))
            continue;
        g_autofree char *note = hold(self, facts->gpu, facts->device);
        drt_sink_add_note(self->sink, facts->stream, note);
        if (facts->gpu->render_node && g_hash_table_contains(self->holds, facts->gpu->render_node))
            mark_as_stable(self, facts->stream);
    }
}
