#include "config.h"

#include "engine/record/meters.h"

#include "engine/counters/choice.h"
#include "engine/record/backends.h"
#include "engine/record/clock-keeper.h"
#include "engine/record/error.h"
#include "engine/session/counter-writer.h"

#include <glib/gi18n-lib.h>

/* The kernel allows a variable 128 KiB. */
#define MAX_AGENT_TEXT_BYTES (120u << 10)
#define LAST_SAMPLES_WAIT_US (3 * G_TIME_SPAN_SECOND)

#define TOO_LONG _("Too many counters were chosen. Choose fewer, or name whole groups: pipeline.*.")

struct DrtMeters {
    DrtMeterContext context;
    GHashTable *idle;    /* meters by stream, before their first work */
    GPtrArray *running;  /* of streams that are open */
    GPtrArray *stopping; /* with samples still to come */
    DrtClockKeeper *clocks;
    uint32_t pass_count;
};

static char *dup_agent_text(const DrtFormulaFiles *formulas, const char *request)
{
    g_autoptr(DrtCatalogue) catalogue = drt_catalogue_new();
    drt_formula_files_apply(formulas, catalogue);
    g_autofree char *text = drt_choice_expand_blindly(catalogue, request);
    return text && strlen(text) < MAX_AGENT_TEXT_BYTES ? g_steal_pointer(&text) : NULL;
}

char *drt_meters_dup_choice(const char *request, GError **error)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    char *text = dup_agent_text(formulas, request);
    if (!text)
        g_set_error_literal(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_INVALID, TOO_LONG);
    return text;
}

GStrv drt_meters_prepare(const DrtLaunch *launch, GStrv environment, GError **error)
{
    const DrtClockControl *clocks = drt_backends_get()->clocks;
    if (launch->stable_clocks && clocks)
        environment = clocks->prepare(environment);
    if (!launch->counters)
        return environment;

    g_autofree char *text = drt_meters_dup_choice(launch->counters, error);
    if (text)
        return g_environ_setenv(environment, DRT_ENV_COUNTERS, text, TRUE);
    g_strfreev(environment);
    return NULL;
}

/* Takes the formulas. */
static void put_in_force(DrtMeters *self, DrtFormulaFiles *formulas, const char *request)
{
    DrtMeterContext *context = &self->context;
    g_clear_pointer(&context->formulas, drt_formula_files_unref);
    g_free(context->request);
    context->formulas = formulas;
    context->request = g_strdup(request);
    for (uint32_t i = 0; i < formulas->count; i++)
        drt_writer_add_formulas(context->sink->writer, &formulas->files[i]);
    if (*request)
        drt_writer_add_request(context->sink->writer, request);
}

DrtMeters *drt_meters_new(DrtSink *sink, const DrtLaunch *launch)
{
    const GDestroyNotify free_meter = (GDestroyNotify)drt_meter_free;
    DrtMeters *self = g_new0(DrtMeters, 1);
    self->context = (DrtMeterContext){sink};
    self->idle = g_hash_table_new_full(NULL, NULL, NULL, free_meter);
    self->running = g_ptr_array_new_with_free_func(free_meter);
    self->stopping = g_ptr_array_new_with_free_func(free_meter);
    self->clocks = drt_clock_keeper_new(sink, launch->stable_clocks);
    put_in_force(self, drt_formula_files_load(), launch->counters ? launch->counters : "");
    return self;
}

void drt_meters_begin(DrtMeters *self, int64_t origin_ns, GStrv environment)
{
    self->context.origin_ns = origin_ns;
    drt_clock_keeper_set_environment(self->clocks, environment);
}

static void stop_meter(DrtMeters *self, guint index)
{
    DrtMeter *meter = g_ptr_array_steal_index(self->running, index);
    drt_meter_stop(meter);
    g_ptr_array_add(self->stopping, meter);
}

static void end_samples(DrtMeters *self, const DrtMeter *meter)
{
    drt_sink_end_samples(self->context.sink, drt_meter_get_facts(meter)->stream);
}

void drt_meters_free(DrtMeters *self)
{
    drt_clock_keeper_free(self->clocks);
    while (self->running->len > 0)
        stop_meter(self, 0);
    const gint64 until_us = g_get_monotonic_time() + LAST_SAMPLES_WAIT_US;
    for (guint i = 0; i < self->stopping->len; i++) {
        drt_meter_wait(self->stopping->pdata[i], until_us);
        drt_meter_update(self->stopping->pdata[i]);
        end_samples(self, self->stopping->pdata[i]);
    }

    g_hash_table_unref(self->idle);
    g_ptr_array_unref(self->running);
    g_ptr_array_unref(self->stopping);
    drt_formula_files_unref(self->context.formulas);
    g_free(self->context.request);
    g_free(self);
}

void drt_meters_add_stream(DrtMeters *self, uint32_t stream, const DrtStreamMessage *message,
                           const DrtStreamDescription *about)
{
    g_hash_table_insert(self->idle, GUINT_TO_POINTER(stream),
                        drt_meter_new(&self->context, stream, message, about));
}

static gboolean is_of_stream(gconstpointer meter, gconstpointer stream)
{
    return drt_meter_get_facts(meter)->stream == GPOINTER_TO_UINT(stream);
}

static gboolean find_running(const DrtMeters *self, uint32_t stream, guint *index)
{
    return g_ptr_array_find_with_equal_func(self->running, GUINT_TO_POINTER(stream), is_of_stream,
                                            index);
}

DrtMeter *drt_meters_get(const DrtMeters *self, uint32_t stream)
{
    guint index = 0;
    return find_running(self, stream, &index)
               ? self->running->pdata[index]
               : g_hash_table_lookup(self->idle, GUINT_TO_POINTER(stream));
}

static void write_last_samples(DrtMeters *self)
{
    for (guint i = self->stopping->len; i-- > 0;) {
        if (drt_meter_update(self->stopping->pdata[i]))
            continue;
        end_samples(self, self->stopping->pdata[i]);
        g_ptr_array_remove_index(self->stopping, i);
    }
}

void drt_meters_start_stream(DrtMeters *self, uint32_t stream)
{
    write_last_samples(self);
    DrtMeter *meter = g_hash_table_lookup(self->idle, GUINT_TO_POINTER(stream));
    if (meter && self->running->len + self->stopping->len >= DRT_MAX_SAMPLED_STREAMS) {
        drt_sink_add_note(self->context.sink, 0,
                          _("Some devices have no streaming counters, because more than 32 were "
                            "in use at once."));
    } else if (meter) {
        g_hash_table_steal(self->idle, GUINT_TO_POINTER(stream));
        g_ptr_array_add(self->running, meter);
        drt_meter_start(meter);
        drt_clock_keeper_update(self->clocks, self->running, TRUE);
    }
}

static void count_passes(DrtMeters *self)
{
    /* After the last stream has ended, its plan still tells how the recording was made. */
    if (self->running->len > 0)
        self->pass_count = 0;
    for (guint i = 0; i < self->running->len; i++)
        self->pass_count =
            MAX(self->pass_count, drt_meter_get_facts(self->running->pdata[i])->pass_count);
}

void drt_meters_end_stream(DrtMeters *self, uint32_t stream)
{
    count_passes(self);
    guint index = 0;
    if (find_running(self, stream, &index))
        stop_meter(self, index);
    else if (!g_ptr_array_find_with_equal_func(self->stopping, GUINT_TO_POINTER(stream),
                                               is_of_stream, NULL))
        drt_sink_end_samples(self->context.sink, stream);
    g_hash_table_remove(self->idle, GUINT_TO_POINTER(stream));
}

char *drt_meters_set_request(DrtMeters *self, const char *request)
{
    g_autoptr(DrtFormulaFiles) formulas = drt_formula_files_load();
    char *text = dup_agent_text(formulas, request);
    if (!text) {
        drt_sink_add_note(self->context.sink, 0, TOO_LONG);
        return NULL;
    }
    put_in_force(self, g_steal_pointer(&formulas), request);
    for (guint i = 0; i < self->running->len; i++)
        drt_meter_choose(self->running->pdata[i]);
    /* Before the agents hear of it, in case their driver now wants the clocks. */
    drt_clock_keeper_update(self->clocks, self->running, TRUE);
    return text;
}

void drt_meters_update(DrtMeters *self)
{
    for (guint i = 0; i < self->running->len; i++)
        drt_meter_update(self->running->pdata[i]);
    write_last_samples(self);
    count_passes(self);
    drt_clock_keeper_update(self->clocks, self->running, FALSE);
}

uint32_t drt_meters_get_pass_count(const DrtMeters *self)
{
    return self->pass_count;
}
