#include "engine/analysis/pipeline-counters.h"

#include "engine/analysis/counter-reader.h"
#include "engine/counters/formula.h"
#include "engine/session/events.h"
#include "engine/session/values.h"
#include "engine/wire/each.h"

typedef struct {
    DrtPipelineCounters public;
    GHashTable *rows; /* 1 more than the row of each pipeline */
    double *values;   /* column by column */
} PipelineCounters;

typedef struct {
    uint32_t counter;
    uint32_t number;
    GArray *values; /* of the events in hand */
    GArray *totals; /* a DrtSampleTotal for each row, of the runs that have a value */
} Input;

typedef struct {
    double runs;
    double elapsed_ns;
    double pixels;
    uint64_t last_pass;
} Row;

typedef struct {
    PipelineCounters *result;
    DrtValueReader *reader;
    GArray *inputs;
    GArray *rows;
    double **columns; /* by number */
    uint64_t pass;    /* counts the passes met */
    double pass_pixels;
} Loader;

static void pipeline_counters_clear(void *data)
{
    PipelineCounters *self = data;
    drt_counters_unref(self->public.counters);
    g_free((void *)self->public.columns);
    g_hash_table_unref(self->rows);
    g_free(self->values);
}

DrtPipelineCounters *drt_pipeline_counters_ref(DrtPipelineCounters *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_pipeline_counters_unref(DrtPipelineCounters *self)
{
    g_atomic_rc_box_release_full(self, pipeline_counters_clear);
}

double drt_pipeline_counters_get(const DrtPipelineCounters *self, uint32_t pipeline,
                                 uint32_t column)
{
    const PipelineCounters *private = (const PipelineCounters *)self;
    size_t row = GPOINTER_TO_UINT(g_hash_table_lookup(private->rows, GUINT_TO_POINTER(pipeline)));
    return row ? private->values[(size_t)column * g_hash_table_size(private->rows) + row - 1] : NAN;
}

static void clear_input(void *data)
{
    g_array_unref(((Input *)data)->values);
    g_array_unref(((Input *)data)->totals);
}

static const Input *find_input(const Loader *self, uint32_t counter)
{
    for (guint i = 0; i < self->inputs->len; i++) {
        if (g_array_index(self->inputs, Input, i).counter == counter)
            return &g_array_index(self->inputs, Input, i);
    }
    return NULL;
}

static void choose_columns(Loader *self)
{
    DrtPipelineCounters *result = &self->result->public;
    const DrtCounters *counters = result->counters;
    uint32_t *columns = g_new(uint32_t, counters->recorded_count + 1);
    result->columns = columns;
    for (uint32_t i = 0; i < counters->recorded_count; i++) {
        uint32_t index = counters->recorded[i], count;
        const DrtCounter *counter = drt_catalogue_get(counters->catalogue, index);
        if (counter->traits.sampling != DRT_SAMPLING_DISCRETE ||
            !drt_counters_is_listed(counters, index))
            continue;
        columns[result->column_count++] = index;
        const uint32_t *inputs = drt_catalogue_get_inputs(counters->catalogue, index, &count);
        for (uint32_t j = 0; j < count; j++) {
            if (find_input(self, inputs[j]))
                continue;
            Input input = {inputs[j], drt_counters_get_stored(counters, inputs[j])->number,
                           g_array_new(FALSE, FALSE, sizeof(double)),
                           g_array_new(FALSE, FALSE, sizeof(DrtSampleTotal))};
            g_array_append_val(self->inputs, input);
        }
    }
}

static guint get_row(Loader *self, uint32_t pipeline)
{
    guint row =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->result->rows, GUINT_TO_POINTER(pipeline)));
    if (row)
        return row - 1;
    row = g_array_set_size(self->rows, self->rows->len + 1)->len;
    g_hash_table_insert(self->result->rows, GUINT_TO_POINTER(pipeline), GUINT_TO_POINTER(row));
    for (guint i = 0; i < self->inputs->len; i++)
        g_array_append_vals(g_array_index(self->inputs, Input, i).totals, &DRT_NO_SAMPLES, 1);
    return row - 1;
}

static void add_run(Loader *self, const DrtEvent *run, uint32_t index)
{
    guint row = get_row(self, run->pipeline);
    Row *sums = &g_array_index(self->rows, Row, row);
    double elapsed_ns = run->duration_ns == DRT_UNMEASURED ? NAN : (double)run->duration_ns;
    sums->runs++;
    sums->elapsed_ns += elapsed_ns;
    if (sums->last_pass != self->pass)
        sums->pixels += self->pass_pixels;
    sums->last_pass = self->pass;
    for (guint i = 0; i < self->inputs->len; i++) {
        const Input *input = &g_array_index(self->inputs, Input, i);
        double value = g_array_index(input->values, double, index);
        DrtSampleTotal one = drt_sample_total_of(value, elapsed_ns);
        if (isfinite(value))
            drt_sample_total_add(&g_array_index(input->totals, DrtSampleTotal, row), &one, 1);
    }
}

static void add_events(Loader *self, const DrtEventCursor *cursor)
{
    for (guint i = 0; i < self->inputs->len; i++) {
        const Input *input = &g_array_index(self->inputs, Input, i);
        double *values = (double *)g_array_set_size(input->values, cursor->count)->data;
        for (uint32_t j = 0; j < cursor->count; j++)
            values[j] = NAN;
        self->columns[input->number] = values;
    }
    drt_value_reader_read(self->reader, cursor->track->id, cursor->first_index, cursor->count,
                          self->columns, 0);
    for (uint32_t i = 0; i < cursor->count; i++) {
        const DrtEvent *event = &cursor->events[i].event;
        if (event->kind == DRT_KIND_PIPELINE && event->pipeline) {
            add_run(self, event, i);
        } else if (event->kind == DRT_KIND_PASS && !(event->flags & DRT_EVENT_CONTINUED)) {
            double pixels = (double)event->args[DRT_PASS_WIDTH] * event->args[DRT_PASS_HEIGHT];
            self->pass++;
            self->pass_pixels = pixels > 0 ? pixels : NAN;
        }
    }
}

/* Counters that take turns have values for only some of the runs, which stand for the rest. */
static double get_frame_mean(const DrtSampleTotal *total, DrtAggregation aggregation,
                             double frame_runs)
{
    return drt_sample_total_get_mean(total, aggregation) *
           (aggregation == DRT_AGGREGATE_SUM ? frame_runs : 1);
}

static void evaluate(Loader *self)
{
    const DrtPipelineCounters *result = &self->result->public;
    const DrtCatalogue *catalogue = result->counters->catalogue;
    size_t row_count = self->rows->len;
    g_autofree double *elapsed_ns = g_new(double, row_count + 1);
    g_autofree double *pixels = g_new(double, row_count + 1);
    const Row *rows = (const Row *)self->rows->data;
    double frames = result->sample.read;
    for (size_t row = 0; row < row_count; row++) {
        elapsed_ns[row] = rows[row].elapsed_ns / frames;
        pixels[row] = rows[row].pixels / frames;
    }
    for (guint i = 0; i < self->inputs->len; i++) {
        const Input *input = &g_array_index(self->inputs, Input, i);
        double *means = (double *)g_array_set_size(input->values, row_count)->data;
        for (size_t row = 0; row < row_count; row++)
            means[row] =
                get_frame_mean(&g_array_index(input->totals, DrtSampleTotal, row),
                               drt_catalogue_get(catalogue, input->counter)->traits.aggregation,
                               rows[row].runs / frames);
    }

    self->result->values = g_new(double, result->column_count *row_count + 1);
    for (uint32_t column = 0; column < result->column_count; column++) {
        uint32_t count;
        const uint32_t *counters =
            drt_catalogue_get_inputs(catalogue, result->columns[column], &count);
        g_autofree const double **inputs = g_new(const double *, count + 1);
        for (uint32_t i = 0; i < count; i++)
            inputs[i] = (const double *)find_input(self, counters[i])->values->data;
        drt_catalogue_evaluate(catalogue, result->columns[column],
                               &(DrtFormulaColumns){inputs, elapsed_ns, pixels, row_count},
                               self->result->values + column * row_count);
    }
}

static void read_frames(Loader *self, DrtSession *session, const DrtStream *stream, uint32_t first,
                        uint32_t count)
{
    g_autoptr(GArray) frames = drt_frame_sample_choose(
        session, stream, first, count, DRT_MODE_PIPELINE, &self->result->public.sample);
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count) {
        for (guint i = 0; track->kind == DRT_TRACK_QUEUE && i < frames->len; i++) {
            DrtEventCursor cursor = {session, stream->id, track,
                                     g_array_index(frames, uint32_t, i)};
            while (drt_event_cursor_next(&cursor))
                add_events(self, &cursor);
        }
    }
}

DrtPipelineCounters *drt_pipeline_counters_load(DrtSession *session, DrtCounters *counters,
                                                uint32_t first, uint32_t count, GError **error)
{
    const DrtStream *stream = drt_session_get_stream(session, counters->stream, error);
    if (!stream)
        return NULL;
    PipelineCounters *self = g_atomic_rc_box_new0(PipelineCounters);
    *self = (PipelineCounters){{drt_counters_ref(counters)}, g_hash_table_new(NULL, NULL)};
    g_autoptr(DrtPipelineCounters) result = &self->public;

    g_autoptr(DrtValueReader) reader = drt_value_reader_new(session, stream->id);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(Row));
    g_autofree double **columns = g_new0(double *, DRT_FIRST_STREAMING_NUMBER);
    g_array_set_clear_func(inputs, clear_input);
    Loader loader = {self, reader, inputs, rows, columns, .pass = 1, .pass_pixels = NAN};
    choose_columns(&loader);

    drt_session_begin(session);
    if (result->column_count)
        read_frames(&loader, session, stream, first, count);
    evaluate(&loader);
    return drt_session_end(session, error) ? g_steal_pointer(&result) : NULL;
}
