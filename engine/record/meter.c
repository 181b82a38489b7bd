#include "config.h"

#include "engine/record/meter.h"

#include "engine/record/backends.h"
#include "engine/record/counter-checker.h"
#include "engine/record/sampler.h"
#include "engine/session/counter-writer.h"

#include <glib/gi18n-lib.h>

#define HARDWARE_PREFIX "hw."

typedef struct {
    const DrtSource *batch; /* NULL for the polled sources */
    DrtSampler *sampler;    /* a batch source has none until it is needed */
    const DrtOffer *offer;
    uint32_t *numbers; /* the session's, for each counter of the offer */
} Lane;

struct DrtMeter {
    const DrtMeterContext *context;
    DrtMeterFacts facts;
    DrtCatalogue *discrete;
    GArray *is_hardware; /* a gboolean for each of the agent's counters */
    gboolean plans_hardware;
    gboolean wants_hardware;
    GArray *lanes;
    gboolean is_stopped;
};

static void clear_lane(gpointer data)
{
    Lane *lane = data;
    g_clear_pointer(&lane->sampler, drt_sampler_free);
    g_free(lane->numbers);
}

DrtMeter *drt_meter_new(const DrtMeterContext *context, uint32_t stream,
                        const DrtStreamMessage *message, const DrtStreamDescription *about)
{
    DrtMeter *self = g_new0(DrtMeter, 1);
    self->context = context;
    self->facts = (DrtMeterFacts){stream, *message, (pid_t)about->pid,
                                  g_utf8_make_valid(about->device, -1), g_strdup(about->driver)};
    self->discrete = drt_catalogue_new();
    self->is_hardware = g_array_new(FALSE, FALSE, sizeof(gboolean));
    self->lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    g_array_set_clear_func(self->lanes, clear_lane);
    return self;
}

void drt_meter_free(DrtMeter *self)
{
    g_array_unref(self->lanes);
    g_clear_pointer(&self->facts.gpu, drt_gpu_free);
    g_array_unref(self->is_hardware);
    drt_catalogue_free(self->discrete);
    g_free(self->facts.device);
    g_free(self->facts.driver);
    g_free(self);
}

const DrtMeterFacts *drt_meter_get_facts(const DrtMeter *self)
{
    return &self->facts;
}

void drt_meter_add_counter(DrtMeter *self, const DrtCounterMessage *message,
                           const char *const *texts)
{
    drt_catalogue_add_message(self->discrete, message, texts);
    const gboolean is_hardware = g_str_has_prefix(texts[0], HARDWARE_PREFIX);
    g_array_append_val(self->is_hardware, is_hardware);
}

void drt_meter_set_plan(DrtMeter *self, const DrtCounterPlanMessage *message)
{
    const DrtPlannedCounter *planned = (const void *)(message + 1);
    self->plans_hardware = FALSE;
    for (uint32_t i = 0; i < message->count; i++)
        self->plans_hardware |= g_array_index(self->is_hardware, gboolean, planned[i].number - 1);
    self->facts.pass_count = message->pass_count;
    self->facts.has_hardware_counters = self->plans_hardware || self->wants_hardware;
}

static Lane *get_lane(const DrtMeter *self, guint index)
{
    return &g_array_index(self->lanes, Lane, index);
}

static DrtCatalogue *make_catalogue(const DrtMeter *self)
{
    DrtCatalogue *catalogue = drt_catalogue_new();
    drt_catalogue_add_all(catalogue, self->discrete);
    for (guint i = 0; i < self->lanes->len; i++) {
        const Lane *lane = get_lane(self, i);
        if (lane->offer)
            drt_offer_add_to(lane->offer, catalogue);
        else if (lane->batch)
            drt_source_add_presumed(lane->batch, catalogue);
    }
    drt_sources_add_foreign(self->facts.gpu, catalogue);
    drt_formula_files_apply(self->context->formulas, catalogue);
    return catalogue;
}

static void note_what_is_missing(const DrtMeter *self, const DrtCatalogue *catalogue)
{
    g_auto(GStrv) items = g_strsplit(self->context->request, ",", -1);
    for (GStrv item = items; *item; item++) {
        g_auto(DrtChoice) choice = {0};
        drt_choice_init(&choice, catalogue, *item);
        for (uint32_t i = 0; i < choice.unavailable_count; i++) {
            const DrtCounter *counter = drt_catalogue_get(catalogue, choice.unavailable[i]);
            drt_sink_print_note(self->context->sink, self->facts.stream,
                                _("The counter %s is not recorded on %s. %s"), counter->id,
                                self->facts.device, counter->unavailable);
        }
        if (choice.chosen_count == 0 && choice.unavailable_count == 0 && *g_strstrip(*item))
            drt_sink_print_note(
                self->context->sink, self->facts.stream,
                _("“%s” is not recorded: %s has no such counter. “drawtime counters” says "
                  "what it has, and why not the rest."),
                *item, self->facts.device);
    }
}

static gboolean has_hardware_counter(const DrtChoice *choice, const DrtCatalogue *catalogue)
{
    for (uint32_t i = 0; i < choice->measured_count; i++) {
        if (g_str_has_prefix(drt_catalogue_get(catalogue, choice->measured[i])->id,
                             HARDWARE_PREFIX))
            return TRUE;
    }
    return FALSE;
}

void drt_meter_choose(DrtMeter *self)
{
    g_autoptr(DrtCatalogue) catalogue = make_catalogue(self);
    g_autofree char *request = g_strconcat(self->context->request, ",default", NULL);
    g_auto(DrtChoice) choice = {0};
    drt_choice_init(&choice, catalogue, request);
    self->wants_hardware = has_hardware_counter(&choice, catalogue);
    self->facts.has_hardware_counters = self->plans_hardware || self->wants_hardware;

    g_auto(GStrv) ids = drt_choice_dup_streaming_ids(&choice, catalogue);
    gboolean is_all_known = TRUE;
    for (guint i = 0; i < self->lanes->len; i++) {
        Lane *lane = get_lane(self, i);
        /* Until the polled sources have spoken, their counters look unknown. */
        if (!lane->sampler && !self->is_stopped && get_lane(self, 0)->offer &&
            drt_request_needs_source(request, catalogue, lane->batch))
            lane->sampler = drt_sampler_start(lane->batch, &self->facts.message, self->facts.pid);
        if (lane->offer)
            drt_sampler_choose(lane->sampler, (const char *const *)ids);
        is_all_known &= !lane->sampler || lane->offer;
    }
    if (is_all_known)
        note_what_is_missing(self, catalogue);
}

void drt_meter_start(DrtMeter *self)
{
    const DrtBackends *backends = drt_backends_get();
    self->facts.gpu = drt_gpu_find(backends->root, &self->facts.message);
    const Lane polled = {NULL, drt_sampler_start(NULL, &self->facts.message, self->facts.pid)};
    g_array_append_val(self->lanes, polled);
    for (const DrtSource *const *source = backends->sources; *source; source++) {
        const Lane lane = {*source};
        if ((*source)->batch && drt_source_serves(*source, self->facts.gpu))
            g_array_append_val(self->lanes, lane);
    }
    drt_meter_choose(self);
}

static void write_offer(const DrtMeter *self, Lane *lane, const DrtOffer *offer)
{
    DrtWriter *writer = self->context->sink->writer;
    const uint32_t stream = self->facts.stream, count = drt_catalogue_get_count(offer->counters);
    lane->offer = offer;
    lane->numbers = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count && offer->formulas->len == 0; i++)
        lane->numbers[i] =
            drt_writer_add_counter(writer, stream, drt_catalogue_get(offer->counters, i));
    for (guint i = 0; i < offer->constants->len; i++) {
        const DrtConstant *constant = &g_array_index(offer->constants, DrtConstant, i);
        drt_writer_add_constant(writer, stream, constant->id, constant->value, constant->unit);
    }
    for (guint i = 0; i < offer->failures->len; i++) {
        const DrtSourceFailure *failure = &g_array_index(offer->failures, DrtSourceFailure, i);
        drt_writer_add_unavailable_source(writer, stream, failure->source, failure->reason);
    }
}

/* A device may have more groups with formulas than a session has room for. */
static void write_group(const DrtMeter *self, const Lane *lane, const char *group)
{
    DrtWriter *writer = self->context->sink->writer;
    const DrtOffer *offer = lane->offer;
    for (uint32_t i = 0; i < drt_catalogue_get_count(offer->counters); i++) {
        const DrtCounter *counter = drt_catalogue_get(offer->counters, i);
        if (g_str_equal(counter->group, group))
            lane->numbers[i] =
                drt_writer_add_counter(writer, self->facts.stream, counter) ?: DRT_NO_COUNTER;
    }
    for (guint i = 0; i < offer->formulas->len; i++) {
        const DrtFormulaFile *file = &g_array_index(offer->formulas, DrtFormulaFile, i);
        if (g_str_equal(file->name, group))
            drt_writer_add_stream_formulas(writer, self->facts.stream, file);
    }
}

static void write_news(const DrtMeter *self, const Lane *lane, const DrtSamplerNews *news)
{
    DrtWriter *writer = self->context->sink->writer;
    const int64_t origin_ns = self->context->origin_ns;
    for (guint i = 0; i < news->samples->len; i++) {
        const DrtSample *sample = &g_array_index(news->samples, DrtSample, i);
        if (!lane->numbers[sample->counter] && lane->offer->formulas->len > 0)
            write_group(self, lane,
                        drt_catalogue_get(lane->offer->counters, sample->counter)->group);
        drt_writer_add_sample(writer, self->facts.stream, lane->numbers[sample->counter],
                              sample->start_ns - origin_ns, sample->end_ns - origin_ns,
                              sample->value);
    }
    for (guint i = 0; i < news->gaps->len; i++) {
        const DrtSampleGap *gap = &g_array_index(news->gaps, DrtSampleGap, i);
        drt_writer_add_gap(writer, self->facts.stream, gap->source, gap->start_ns - origin_ns,
                           gap->end_ns == DRT_UNMEASURED ? DRT_UNMEASURED : gap->end_ns - origin_ns,
                           gap->reason);
        drt_sink_print_note(self->context->sink, self->facts.stream,
                            _("The counters from %s have a gap. %s"), gap->source, gap->reason);
    }
    if (news->left_out->len > 0) {
        g_ptr_array_add(news->left_out, NULL);
        g_autofree char *ids = g_strjoinv(", ", (GStrv)news->left_out->pdata);
        drt_sink_print_note(
            self->context->sink, self->facts.stream,
            _("The GPU cannot count all the chosen counters at once, so these are not "
              "recorded: %s. Those that are named first get the room."),
            ids);
    }
}

gboolean drt_meter_update(DrtMeter *self)
{
    gboolean is_running = FALSE, has_new_offer = FALSE;
    for (guint i = 0; i < self->lanes->len; i++) {
        Lane *lane = get_lane(self, i);
        if (!lane->sampler)
            continue;
        g_auto(DrtSamplerNews) news = drt_sampler_take_news(lane->sampler);
        if (news.offer && !lane->offer) {
            write_offer(self, lane, news.offer);
            has_new_offer = TRUE;
        }
        write_news(self, lane, &news);
        is_running |= !news.has_ended;
    }
    if (has_new_offer)
        drt_meter_choose(self);
    return is_running;
}

void drt_meter_stop(DrtMeter *self)
{
    self->is_stopped = TRUE;
    for (guint i = 0; i < self->lanes->len; i++) {
        if (get_lane(self, i)->sampler)
            drt_sampler_stop(get_lane(self, i)->sampler);
    }
}

void drt_meter_wait(DrtMeter *self, gint64 until_us)
{
    for (guint i = 0; i < self->lanes->len; i++) {
        if (get_lane(self, i)->sampler)
            drt_sampler_wait(get_lane(self, i)->sampler, until_us);
    }
}
