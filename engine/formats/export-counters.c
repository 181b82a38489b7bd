#include "engine/formats/export-counters.h"

#include "engine/analysis/counter-reader.h"
#include "engine/counters/formula.h"
#include "engine/session/values.h"

#define ROWS DRT_EVENT_VALUES_ROWS

struct DrtEventValues {
    const DrtCounters *counters;
    const GArray *columns;
    DrtValueReader *reader;
    GPtrArray *inputs; /* the columns that by_number has */
    double *by_number[DRT_FIRST_STREAMING_NUMBER];
    double elapsed_ns[ROWS];
    double values[];
};

GArray *drt_export_choose_counters(const DrtCounters *counters, unsigned samplings)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; counters && i < drt_catalogue_get_count(counters->catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(counters->catalogue, i);
        /* A source's raw formulas are the counts behind its rates, which add up over rows. */
        const bool is_count_or_measured =
            !counter->formula || (counter->traits.sampling == DRT_SAMPLING_STREAMING &&
                                  counter->traits.flags & DRT_COUNTER_RAW &&
                                  !drt_catalogue_is_users(counters->catalogue, i));
        if (samplings >> counter->traits.sampling & 1 &&
            (drt_counters_is_chosen(counters, i) || drt_counters_is_users(counters, i) ||
             (is_count_or_measured && drt_counters_is_recorded(counters, i))))
            g_array_append_val(columns, i);
    }
    return columns;
}

static const double *get_input(DrtEventValues *self, uint32_t number)
{
    if (!self->by_number[number])
        g_ptr_array_add(self->inputs, self->by_number[number] = g_new(double, ROWS));
    return self->by_number[number];
}

/* Sets the column's inputs, which are read from then on. */
static uint32_t get_inputs(DrtEventValues *self, uint32_t column, const double **inputs)
{
    uint32_t counter = g_array_index(self->columns, uint32_t, column);
    uint32_t count;
    const uint32_t *measured = drt_catalogue_get_inputs(self->counters->catalogue, counter, &count);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = get_input(self, drt_counters_get_stored(self->counters, measured[i])->number);
    return counter;
}

DrtEventValues *drt_event_values_new(DrtSession *session, const DrtCounters *counters,
                                     const GArray *columns)
{
    DrtEventValues *self = g_malloc0(sizeof *self + sizeof(double) * ROWS * columns->len);
    self->counters = counters;
    self->columns = columns;
    self->reader = drt_value_reader_new(session, counters->stream);
    self->inputs = g_ptr_array_new_with_free_func(g_free);
    get_input(self, DRT_PIXELS_NUMBER);
    const double *inputs[DRT_MAX_FORMULA_INPUTS];
    for (uint32_t i = 0; i < columns->len; i++)
        get_inputs(self, i, inputs);
    return self;
}

void drt_event_values_free(DrtEventValues *self)
{
    drt_value_reader_free(self->reader);
    g_ptr_array_unref(self->inputs);
    g_free(self);
}

const double *drt_event_values_read(DrtEventValues *self, const DrtEventCursor *cursor,
                                    uint32_t first)
{
    uint32_t count = MIN(cursor->count - first, ROWS);
    for (uint32_t row = 0; row < count; row++) {
        int64_t duration_ns = cursor->events[first + row].event.duration_ns;
        self->elapsed_ns[row] = duration_ns == DRT_UNMEASURED ? NAN : (double)duration_ns;
        for (uint32_t i = 0; i < self->inputs->len; i++)
            ((double *)self->inputs->pdata[i])[row] = NAN;
    }
    drt_value_reader_read(self->reader, cursor->track->id, cursor->first_index + first, count,
                          self->by_number, 0);
    const double *inputs[DRT_MAX_FORMULA_INPUTS];
    DrtFormulaColumns columns = {inputs, self->elapsed_ns, self->by_number[DRT_PIXELS_NUMBER],
                                 count};
    for (uint32_t i = 0; i < self->columns->len; i++)
        drt_catalogue_evaluate(self->counters->catalogue, get_inputs(self, i, inputs), &columns,
                               self->values + (size_t)i * ROWS);
    return self->values;
}
