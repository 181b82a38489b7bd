#include "engine/analysis/counter-reader.h"

#include "engine/counters/formula.h"
#include "engine/session/query.h"
#include "engine/session/values.h"
#include "engine/wire/each.h"

#define BATCH 256

/* Of a span, for its samples to speak for it. Clocks round, so not all. */
#define MIN_COVERAGE 0.999

static const DrtCounterSummary no_summary = {NAN, NAN, NAN};

typedef struct {
    DrtSeries *series;
    uint32_t number;
    DrtAggregation aggregation;
    uint64_t next; /* the sample that is likely to be wanted next */
    DrtSampleTotal total;
} Input;

struct DrtCounterReader {
    const DrtCatalogue *catalogue;
    DrtSession *session;
    uint32_t stream;
    uint32_t index;
    const DrtCounter *counter;
    Input *inputs; /* and after them the pixels, if they are of use */
    uint32_t input_count;
    uint32_t column_count;
    Input *lead; /* whose samples and elapsed time the counter takes; NULL without inputs */

    /* Rows to evaluate. */
    double **columns;
    double elapsed_ns[BATCH];
    double values[BATCH];
};

static bool is_streaming(const DrtCounterReader *self)
{
    return self->counter->traits.sampling == DRT_SAMPLING_STREAMING;
}

DrtCounterReader *drt_counter_reader_new(const DrtCounters *counters, DrtSession *session,
                                         uint32_t counter)
{
    DrtCounterReader *self = g_new(DrtCounterReader, 1);
    *self = (DrtCounterReader){counters->catalogue, session, counters->stream, counter,
                               drt_catalogue_get(counters->catalogue, counter)};
    const uint32_t *inputs = drt_catalogue_get_inputs(self->catalogue, counter, &self->input_count);
    self->column_count = self->input_count + (self->counter->formula && !is_streaming(self));
    self->inputs = g_new0(Input, self->input_count + 1);
    self->columns = g_new0(double *, self->input_count + 1);
    int64_t longest_ns = -1;
    for (uint32_t i = 0; i < self->column_count; i++) {
        Input *input = &self->inputs[i];
        *input = (Input){.number = DRT_PIXELS_NUMBER, .aggregation = DRT_AGGREGATE_SUM};
        if (i < self->input_count) {
            const DrtCounter *measured = drt_catalogue_get(self->catalogue, inputs[i]);
            input->number = drt_counters_get_stored(counters, inputs[i])->number;
            input->aggregation = measured->traits.aggregation;
            self->lead = measured->period_ns > longest_ns ? input : self->lead;
            longest_ns = MAX(longest_ns, measured->period_ns);
        }
        input->series = drt_series_open(session, self->stream, input->number);
        self->columns[i] = g_new(double, BATCH);
    }
    if (!self->lead && self->column_count)
        self->lead = self->inputs;
    return self;
}

void drt_counter_reader_free(DrtCounterReader *self)
{
    for (uint32_t i = 0; i < self->column_count; i++) {
        drt_series_free(self->inputs[i].series);
        g_free(self->columns[i]);
    }
    g_free(self->inputs);
    g_free(self->columns);
    g_free(self);
}

double drt_sample_total_get_mean(const DrtSampleTotal *total, DrtAggregation aggregation)
{
    if (!(total->samples > 0))
        return NAN;
    if (aggregation == DRT_AGGREGATE_SUM)
        return total->sum / total->samples;
    if (total->min == total->max)
        return total->min;
    return aggregation == DRT_AGGREGATE_MEAN ? total->area / total->elapsed_ns : NAN;
}

/* Makes a row of the inputs' totals. Sources count over periods of their own, so what they count is
 * scaled to the row's elapsed time. A log has no period, but a sample for each frame. */
static void set_row(DrtCounterReader *self, uint32_t row, double elapsed_ns)
{
    self->elapsed_ns[row] = elapsed_ns;
    for (uint32_t i = 0; i < self->column_count; i++) {
        const Input *input = &self->inputs[i];
        const DrtSampleTotal *total = &input->total;
        bool is_scaled = is_streaming(self) && self->counter->period_ns > 0 &&
                         input->aggregation == DRT_AGGREGATE_SUM &&
                         elapsed_ns != total->elapsed_ns / total->samples;
        self->columns[i][row] = is_scaled ? total->sum * (elapsed_ns / total->elapsed_ns)
                                          : drt_sample_total_get_mean(total, input->aggregation);
    }
}

static void set_mean_row(DrtCounterReader *self, uint32_t row)
{
    set_row(self, row, self->lead->total.elapsed_ns / self->lead->total.samples);
}

static const double *evaluate(DrtCounterReader *self, uint32_t row_count)
{
    DrtFormulaColumns columns = {(const double *const *)self->columns, self->elapsed_ns,
                                 self->columns[self->input_count], row_count};
    drt_catalogue_evaluate(self->catalogue, self->index, &columns, self->values);
    return self->values;
}

static DrtCounterSummary summarise_totals(DrtCounterReader *self)
{
    set_mean_row(self, 0);
    double mean = *evaluate(self, 1);
    return self->counter->formula
               ? (DrtCounterSummary){NAN, mean, NAN}
               : (DrtCounterSummary){self->lead->total.min, mean, self->lead->total.max};
}

static bool is_covered(const DrtSampleTotal *total, int64_t span_ns)
{
    return total->elapsed_ns >= (double)span_ns * MIN_COVERAGE;
}

/* Sets each input's total to its sample with this very span; failing that, a streaming one's to its
 * samples over the span. */
static void take_span(DrtCounterReader *self, int64_t start_ns, int64_t end_ns)
{
    DRT_FOR_EACH (Input, input, self->inputs, self->column_count) {
        const DrtSeriesEntry *sample = drt_series_get_sample(input->series, input->next);
        if (!sample || sample->end_ns != end_ns) {
            input->next = drt_series_find(input->series, end_ns - 1);
            sample = drt_series_get_sample(input->series, input->next);
        }
        input->total = DRT_NO_SAMPLES;
        if (sample && sample->end_ns == end_ns &&
            (sample->start_ns == start_ns || !is_streaming(self))) {
            input->total = sample->total;
            input->next++;
        } else if (is_streaming(self)) {
            DrtSampleTotal total = drt_series_sum(input->series, start_ns, end_ns, 0);
            input->total = is_covered(&total, end_ns - start_ns) ? total : DRT_NO_SAMPLES;
        }
    }
}

uint64_t drt_counter_reader_find(DrtCounterReader *self, int64_t time_ns)
{
    return self->lead ? drt_series_find(self->lead->series, time_ns) : 0;
}

static uint32_t read_batch(DrtCounterReader *self, uint64_t first, uint32_t count,
                           DrtSample *samples)
{
    uint32_t rows = 0;
    const DrtSeriesEntry *entry;
    for (; rows < count && (entry = drt_series_get_sample(self->lead->series, first + rows));
         rows++) {
        samples[rows] = (DrtSample){entry->start_ns, entry->end_ns};
        self->lead->next = first + rows;
        take_span(self, entry->start_ns, entry->end_ns);
        set_mean_row(self, rows);
    }
    const double *values = evaluate(self, rows);
    for (uint32_t i = 0; i < rows; i++)
        samples[i].value = values[i];
    return rows;
}

uint32_t drt_counter_reader_read(DrtCounterReader *self, uint64_t first, uint32_t count,
                                 DrtSample *samples)
{
    uint32_t done = 0;
    for (uint32_t rows = BATCH; self->lead && rows == BATCH; done += rows)
        rows = read_batch(self, first + done, MIN(count - done, BATCH), samples + done);
    return done;
}

DrtTimeParts drt_time_parts_make(int64_t start_ns, int64_t end_ns, uint32_t count)
{
    start_ns = drt_clamp_time(start_ns);
    return (DrtTimeParts){start_ns, MAX(drt_clamp_time(end_ns), start_ns), count};
}

void drt_counter_reader_summarise(DrtCounterReader *self, int64_t start_ns, int64_t end_ns,
                                  uint32_t count, DrtCounterSummary *summaries)
{
    const DrtTimeParts parts = drt_time_parts_make(start_ns, end_ns, count);
    int64_t resolution_ns = count > 1 ? (parts.end_ns - parts.start_ns) / count : 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t from_ns = drt_time_parts_get_edge(&parts, i);
        int64_t to_ns = MAX(drt_time_parts_get_edge(&parts, i + 1), from_ns + 1);
        DRT_FOR_EACH (Input, input, self->inputs, self->column_count)
            input->total = drt_series_sum(input->series, from_ns, to_ns, resolution_ns);
        summaries[i] = self->lead ? summarise_totals(self) : no_summary;
    }
}

double drt_counter_reader_attribute(DrtCounterReader *self, int64_t start_ns, int64_t end_ns)
{
    if (start_ns == DRT_UNMEASURED || end_ns == DRT_UNMEASURED ||
        end_ns - start_ns <= self->counter->period_ns)
        return NAN;
    DRT_FOR_EACH (Input, input, self->inputs, self->column_count) {
        /* A source that was late has longer samples than its period says. */
        DrtSampleTotal total = drt_series_sum(input->series, start_ns, end_ns, 0);
        input->total =
            total.samples >= 1 && is_covered(&total, end_ns - start_ns) ? total : DRT_NO_SAMPLES;
    }
    set_row(self, 0, (double)(end_ns - start_ns));
    return *evaluate(self, 1);
}

double drt_counter_reader_get_frame(DrtCounterReader *self, const DrtFrame *frame)
{
    /* A log of frame times does not say when the GPU worked. */
    if (is_streaming(self) &&
        !drt_session_get_stream(self->session, self->stream, NULL)->track_count)
        return drt_counter_reader_attribute(self, frame->time.start_ns, frame->time.end_ns);
    if (is_streaming(self))
        return drt_counter_reader_attribute(self, frame->gpu_start_ns, frame->gpu_end_ns);
    if (!self->lead || frame->time.end_ns == frame->time.start_ns)
        return NAN;
    take_span(self, frame->time.start_ns, frame->time.end_ns);
    return summarise_totals(self).mean;
}

DrtCounterSummary drt_counter_reader_get_pass(DrtCounterReader *self, uint32_t pass)
{
    DRT_FOR_EACH (Input, input, self->inputs, self->column_count)
        input->total =
            drt_session_read_pass_values(self->session, self->stream, pass, input->number);
    return self->lead ? summarise_totals(self) : no_summary;
}
