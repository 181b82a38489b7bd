#include "engine/analysis/counters.h"

#include "engine/analysis/extremes.h"
#include "engine/counters/choice.h"
#include "engine/counters/formula.h"
#include "engine/session/events.h"

#include <glib/gi18n.h>

enum {
    RECORDED = 1,
    CHOSEN = 2
};

typedef struct {
    DrtCounters public;
    DrtCounterList list;
    uint64_t revision;
    uint8_t *marks; /* one for each counter */
    uint32_t *recorded;
    DrtExtremesMemo *extremes;
    int is_unfinished; /* atomic */
} Counters;

static void counters_clear(void *data)
{
    Counters *self = data;
    drt_counter_list_clear(&self->list);
    g_free(self->marks);
    g_free(self->recorded);
    drt_extremes_memo_free(self->extremes);
}

DrtCounters *drt_counters_ref(DrtCounters *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_counters_unref(DrtCounters *self)
{
    g_atomic_rc_box_release_full(self, counters_clear);
}

const DrtStoredCounter *drt_counters_get_stored(const DrtCounters *self, uint32_t counter)
{
    const GArray *stored = ((const Counters *)self)->list.stored;
    return counter < stored->len ? &g_array_index(stored, DrtStoredCounter, counter) : NULL;
}

static bool has_own_copy(const DrtFormulaFiles *formulas, const DrtFormulaFile *file)
{
    for (uint32_t i = 0; formulas && i < formulas->count; i++) {
        if (!formulas->files[i].shipped && g_str_equal(formulas->files[i].text, file->text))
            return true;
    }
    return false;
}

static void add_formulas(const DrtCounterList *list, const DrtFormulaFiles *formulas)
{
    drt_require_memory(drt_catalogue_add_shipped(list->catalogue));
    for (uint32_t i = 0; i < list->formulas->len; i++) {
        const DrtFormulaFile *file = &g_array_index(list->formulas, DrtFormulaFile, i);
        g_autofree char *name = g_strdup_printf(_("%s, as recorded"), file->name);
        if (!has_own_copy(formulas, file))
            drt_require_memory(drt_catalogue_add_formulas(
                list->catalogue,
                &(DrtFormulaFile){file->shipped ? file->name : name, file->text, .shipped = true}));
    }
    for (uint32_t i = 0; formulas && i < formulas->count; i++) {
        if (!formulas->files[i].shipped)
            drt_require_memory(drt_catalogue_add_formulas(list->catalogue, &formulas->files[i]));
    }
    drt_require_memory(drt_catalogue_compile(list->catalogue));
}

static bool has_values(const DrtCounters *self, uint32_t counter)
{
    if (drt_catalogue_get(self->catalogue, counter)->unavailable)
        return false;
    uint32_t count;
    const uint32_t *inputs = drt_catalogue_get_inputs(self->catalogue, counter, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!drt_counters_get_stored(self, inputs[i])->has_values)
            return false;
    }
    if (count)
        return true;
    /* A formula of times and areas alone has values in any tree. A constant is no measurement. */
    double value;
    drt_catalogue_evaluate(self->catalogue, counter, &(DrtFormulaColumns){.row_count = 1}, &value);
    return isnan(value);
}

static void mark(Counters *self)
{
    DrtCounters *counters = &self->public;
    uint32_t count = drt_catalogue_get_count(counters->catalogue);
    self->marks = g_new0(uint8_t, count + 1);
    counters->recorded = self->recorded = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (has_values(counters, i)) {
            self->marks[i] = RECORDED;
            self->recorded[counters->recorded_count++] = i;
        }
    }
    DrtChoice choice;
    drt_require_memory(drt_choice_init(&choice, counters->catalogue, self->list.request->str));
    for (uint32_t i = 0; i < choice.chosen_count; i++)
        self->marks[choice.chosen[i]] |= CHOSEN;
    drt_choice_finish(&choice);
}

DrtCounters *drt_counters_load(DrtSession *session, uint32_t stream,
                               const DrtFormulaFiles *formulas, GError **error)
{
    const DrtStream *from = drt_session_get_stream(session, stream, error);
    if (!from)
        return NULL;
    Counters *self = g_atomic_rc_box_new0(Counters);
    g_autoptr(DrtCounters) counters = &self->public;
    self->extremes = drt_extremes_memo_new();
    drt_session_begin(session);
    drt_counter_list_read(&self->list, session, stream);
    if (!drt_session_end(session, error))
        return NULL;

    self->revision = from->counter_revision;
    *counters = (DrtCounters){
        .stream = stream,
        .catalogue = self->list.catalogue,
        .gaps = (const DrtCounterGap *)self->list.gaps->data,
        .gap_count = self->list.gaps->len,
        .pass_count = from->counter_passes,
    };
    add_formulas(&self->list, formulas);
    mark(self);
    return g_steal_pointer(&counters);
}

bool drt_counters_is_current(const DrtCounters *self, DrtSession *session)
{
    const DrtStream *stream = drt_session_get_stream(session, self->stream, NULL);
    return stream && stream->counter_revision == ((const Counters *)self)->revision;
}

static bool has_mark(const DrtCounters *self, uint32_t counter, uint8_t wanted)
{
    return counter < drt_catalogue_get_count(self->catalogue) &&
           ((const Counters *)self)->marks[counter] & wanted;
}

bool drt_counters_is_recorded(const DrtCounters *self, uint32_t counter)
{
    return has_mark(self, counter, RECORDED);
}

bool drt_counters_is_chosen(const DrtCounters *self, uint32_t counter)
{
    return has_mark(self, counter, CHOSEN);
}

bool drt_counters_is_listed(const DrtCounters *self, uint32_t counter)
{
    return drt_counter_is_listed(drt_catalogue_get(self->catalogue, counter),
                                 drt_counters_is_chosen(self, counter));
}

bool drt_counters_is_users(const DrtCounters *self, uint32_t counter)
{
    /* The session's own formulas were added as shipped ones. */
    return has_mark(self, counter, RECORDED) && drt_catalogue_is_users(self->catalogue, counter) &&
           drt_counter_is_listed(drt_catalogue_get(self->catalogue, counter), false);
}

bool drt_counters_read_graph(const DrtCounters *self, DrtSession *session, uint32_t counter,
                             int64_t start_ns, int64_t end_ns, uint32_t pixels,
                             DrtCounterSummary *summaries, GError **error)
{
    g_return_val_if_fail(counter < drt_catalogue_get_count(self->catalogue), false);
    drt_session_begin(session);
    DrtCounterReader *reader = drt_counter_reader_new(self, session, counter);
    drt_counter_reader_summarise(reader, start_ns, end_ns, pixels, summaries);
    Counters *own = (Counters *)self;
    if (pixels && drt_catalogue_get(self->catalogue, counter)->formula &&
        !drt_extremes_find(own->extremes, reader, counter,
                           drt_time_parts_make(start_ns, end_ns, pixels), summaries))
        g_atomic_int_set(&own->is_unfinished, true);
    drt_counter_reader_free(reader);
    return drt_session_end(session, error);
}

bool drt_counters_take_unfinished(const DrtCounters *self)
{
    return g_atomic_int_compare_and_exchange(&((Counters *)self)->is_unfinished, true, false);
}

bool drt_counters_read_summary(const DrtCounters *self, DrtSession *session, uint32_t counter,
                               int64_t start_ns, int64_t end_ns, DrtCounterSummary *summary,
                               GError **error)
{
    return drt_counters_read_graph(self, session, counter, start_ns, end_ns, 1, summary, error);
}
