#include "engine/session/value-writer.h"

#include "engine/session/series-writer.h"
#include "engine/session/value-block.h"
#include "engine/session/values.h"

#define KIND(kind) (1u << ((kind)-DRT_KIND_DRAW))
#define MAX_OPEN_FRAMES 16384
#define MAX_PASS_TOTALS (1u << 20)

typedef struct {
    uint32_t work; /* a KIND() for each kind of command that can add to it */
    DrtAggregation aggregation;
    DrtSeriesWriter *series; /* from its first values */
} Counter;

/* One counter in a frame that has not ended. */
typedef struct {
    DrtSampleTotal total; /* over submits */
    uint64_t commands;    /* of its kinds, in those submits */
} FrameTotal;

typedef struct {
    int64_t key; /* pass << 32 | number */
    DrtSampleTotal opening;
    DrtSampleTotal rest;
    bool changed;
} PassTotal;

struct DrtValueWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    GArray *counters;   /* by number */
    GHashTable *tracks; /* DrtValueBlockWriter by id */
    GHashTable *frames; /* by number: a table of FrameTotal by counter */
    GHashTable *passes;
    bool with_opening;

    /* The values held, with the pixels last. */
    GArray *numbers;
    GArray *columns;
    uint32_t row_count;
};

static void free_track(void *track)
{
    drt_value_block_writer_free(track);
}

static void free_table(void *table)
{
    g_hash_table_unref(table);
}

static void clear_counter(void *counter)
{
    g_clear_pointer(&((Counter *)counter)->series, drt_series_writer_free);
}

DrtValueWriter *drt_value_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream)
{
    DrtValueWriter *self = g_new(DrtValueWriter, 1);
    *self = (DrtValueWriter){
        .database = database,
        .packer = packer,
        .stream = stream,
        .counters = g_array_new(FALSE, TRUE, sizeof(Counter)),
        .tracks = g_hash_table_new_full(NULL, NULL, NULL, free_track),
        .frames = g_hash_table_new_full(NULL, NULL, NULL, free_table),
        .passes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .columns = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    g_array_set_clear_func(self->counters, clear_counter);
    g_array_append_vals(self->counters, &(Counter){KIND(DRT_KIND_DRAW), DRT_AGGREGATE_SUM}, 1);
    return self;
}

void drt_value_writer_free(DrtValueWriter *self)
{
    g_array_unref(self->counters);
    g_hash_table_unref(self->tracks);
    g_hash_table_unref(self->frames);
    g_hash_table_unref(self->passes);
    g_array_unref(self->numbers);
    g_array_unref(self->columns);
    g_free(self);
}

/* A compute queue has no graphics statistics, and that must not cost the frame its total. */
static uint32_t get_work(const char *id)
{
    if (g_str_equal(id, "pipeline.compute_invocations"))
        return KIND(DRT_KIND_DISPATCH);
    return g_str_has_prefix(id, "pipeline.") ? KIND(DRT_KIND_DRAW) : ~KIND(DRT_KIND_BARRIER);
}

void drt_value_writer_define(DrtValueWriter *self, const DrtCounterMessage *message, const char *id)
{
    g_array_set_size(self->counters, MAX(self->counters->len, message->number + 1));
    Counter *counter = &g_array_index(self->counters, Counter, message->number);
    counter->work = get_work(id);
    counter->aggregation = message->traits.aggregation;
}

void drt_value_writer_hold(DrtValueWriter *self, const DrtValuesMessage *message,
                           const uint32_t *numbers, const double *columns)
{
    size_t count = (size_t)message->counter_count * message->row_count;
    self->row_count = 0;
    g_return_if_fail(message->counter_count <= DRT_MAX_COUNTERS);
    for (uint32_t i = 0; i < message->counter_count; i++)
        g_return_if_fail(numbers[i] && numbers[i] < self->counters->len);
    if (!count)
        return;
    self->row_count = message->row_count;
    g_array_append_vals(g_array_set_size(self->numbers, 0), numbers, message->counter_count);
    g_array_append_vals(self->numbers, &(uint32_t){DRT_PIXELS_NUMBER}, 1);
    g_array_set_size(self->columns, count + message->row_count);
    memcpy(self->columns->data, columns, count * sizeof *columns);
}

static double get_elapsed(int64_t duration_ns)
{
    return duration_ns == DRT_UNMEASURED ? NAN : (double)duration_ns;
}

static void add_to_frame(DrtValueWriter *self, const DrtEventsMessage *message, uint32_t number,
                         double value)
{
    GHashTable *totals = g_hash_table_lookup(self->frames, GUINT_TO_POINTER(message->frame));
    if (!totals) {
        if (g_hash_table_size(self->frames) >= MAX_OPEN_FRAMES)
            return;
        totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(self->frames, GUINT_TO_POINTER(message->frame), totals);
    }
    FrameTotal *frame = g_hash_table_lookup(totals, GUINT_TO_POINTER(number));
    if (!frame) {
        frame = g_memdup2(&(FrameTotal){DRT_NO_SAMPLES}, sizeof *frame);
        g_hash_table_insert(totals, GUINT_TO_POINTER(number), frame);
    }
    bool measured = message->start_ns != DRT_UNMEASURED && message->end_ns != DRT_UNMEASURED;
    DrtSampleTotal submit =
        drt_sample_total_of(value, measured ? (double)(message->end_ns - message->start_ns) : NAN);
    drt_sample_total_add(&frame->total, &submit, 1);
    uint32_t work = g_array_index(self->counters, Counter, number).work;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        frame->commands += work >> i & 1 ? message->counts.of[i] : 0;
}

static void add_to_pass(DrtValueWriter *self, const DrtSubmit *submit, uint32_t row,
                        uint32_t number, double value)
{
    const DrtEvent *event = &submit->events[row];
    bool is_resumed = event->flags & DRT_EVENT_CONTINUED;
    if (!isfinite(value) || (is_resumed && number == DRT_PIXELS_NUMBER))
        return;
    int64_t key = (int64_t)submit->passes[row] << 32 | number;
    PassTotal *pass = g_hash_table_lookup(self->passes, &key);
    if (!pass) {
        if (g_hash_table_size(self->passes) >= MAX_PASS_TOTALS)
            return;
        pass = g_memdup2(&(PassTotal){key, DRT_NO_SAMPLES, DRT_NO_SAMPLES}, sizeof *pass);
        g_hash_table_add(self->passes, pass);
    }
    DrtSampleTotal *to =
        submit->message->frame == submit->opening_frame ? &pass->opening : &pass->rest;
    DrtSampleTotal execution = drt_sample_total_of(value, get_elapsed(event->duration_ns));
    drt_sample_total_add(to, &execution, 1);
    to->samples -= is_resumed;
    pass->changed = true;
}

static void add_to_passes(DrtValueWriter *self, const DrtSubmit *submit)
{
    const double *columns = (const double *)self->columns->data;
    uint32_t count = submit->message->event_count;
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = 0; submit->events[row].kind == DRT_KIND_PASS && i < self->numbers->len;
             i++)
            add_to_pass(self, submit, row, g_array_index(self->numbers, uint32_t, i),
                        columns[(size_t)i * count + row]);
    }
}

static DrtValueBlockWriter *get_track(DrtValueWriter *self, uint32_t id)
{
    DrtValueBlockWriter *track = g_hash_table_lookup(self->tracks, GUINT_TO_POINTER(id));
    if (!track) {
        track = drt_value_block_writer_new(self->database, self->packer, self->stream, id);
        g_hash_table_insert(self->tracks, GUINT_TO_POINTER(id), track);
    }
    return track;
}

/* A pass that another submit began is in that one's area already. */
static double count_begun_pixels(const DrtSubmit *submit, double pixels)
{
    for (uint32_t i = 0; i < submit->message->event_count; i++) {
        const DrtEvent *event = &submit->events[i];
        if (event->kind == DRT_KIND_PASS && event->args[DRT_PASS_WIDTH])
            return pixels -
                   (event->flags & DRT_EVENT_CONTINUED
                        ? (double)event->args[DRT_PASS_WIDTH] * event->args[DRT_PASS_HEIGHT]
                        : 0);
    }
    return pixels;
}

void drt_value_writer_add_events(DrtValueWriter *self, const DrtSubmit *submit)
{
    const DrtEventsMessage *message = submit->message;
    uint32_t rows = self->row_count;
    self->row_count = 0;
    if (rows != MAX(message->event_count, 1))
        return;
    const uint32_t *numbers = (const uint32_t *)self->numbers->data;
    double *columns = (double *)self->columns->data;
    double *pixels = columns + self->columns->len - rows;
    *pixels = NAN;
    drt_count_pixels(submit->events, sizeof(DrtEvent), message->event_count, pixels);

    for (uint32_t i = 0; i < self->numbers->len; i++) {
        Counter *counter = &g_array_index(self->counters, Counter, numbers[i]);
        if (!counter->series)
            counter->series =
                drt_series_writer_new(self->database, self->packer, self->stream, numbers[i]);
        double value = numbers[i] == DRT_PIXELS_NUMBER ? count_begun_pixels(submit, *pixels)
                                                       : columns[(size_t)i * rows];
        if (isfinite(value) && !submit->is_late)
            add_to_frame(self, message, numbers[i], value);
    }
    if (message->frame >= submit->opening_frame)
        add_to_passes(self, submit);
    if (message->event_count)
        drt_value_block_writer_add(get_track(self, message->track), submit->first_index, rows,
                                   numbers, self->numbers->len, columns);
}

/* No value unless every command that could add to it was measured. */
static double get_frame_value(const Counter *counter, const FrameTotal *from, const DrtFrame *frame)
{
    uint64_t commands = 0;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        commands += counter->work >> i & 1 ? frame->counts.of[i] : 0;
    if (from->commands != commands || frame->time.flags & DRT_FRAME_INCOMPLETE)
        return NAN;
    if (counter->aggregation == DRT_AGGREGATE_SUM || from->total.samples == 1)
        return from->total.sum;
    return counter->aggregation == DRT_AGGREGATE_MEAN ? from->total.area / from->total.elapsed_ns
                                                      : NAN;
}

void drt_value_writer_end_frame(DrtValueWriter *self, const DrtFrame *frame)
{
    GHashTable *totals = g_hash_table_lookup(self->frames, GUINT_TO_POINTER(frame->number));
    if (!totals)
        return;
    GHashTableIter iter;
    void *number;
    void *total;
    g_hash_table_iter_init(&iter, totals);
    while (g_hash_table_iter_next(&iter, &number, &total)) {
        const Counter *counter = &g_array_index(self->counters, Counter, GPOINTER_TO_UINT(number));
        drt_series_writer_add(counter->series, frame->time.start_ns, frame->time.end_ns,
                              get_frame_value(counter, total, frame),
                              get_elapsed(frame->time.gpu_busy_ns));
    }
    g_hash_table_remove(self->frames, GUINT_TO_POINTER(frame->number));
}

void drt_value_writer_restart(DrtValueWriter *self)
{
    g_hash_table_remove_all(self->passes);
    DRT_RUN(DRT_QUERY(self->database, "DELETE FROM pass_values WHERE stream = ?", self->stream));
}

static void save_pass(DrtValueWriter *self, PassTotal *pass)
{
    DrtSampleTotal total = pass->rest;
    if (self->with_opening)
        drt_sample_total_add(&total, &pass->opening, 1);
    DrtQuery query =
        DRT_QUERY(self->database, "REPLACE INTO pass_values VALUES (?,?,?,?,?,?,?,?,?)",
                  self->stream, pass->key & UINT32_MAX, pass->key >> 32, (int64_t)total.samples);
    const double reals[] = {total.sum, total.min, total.max, total.elapsed_ns, total.area};
    for (size_t i = 0; i < G_N_ELEMENTS(reals); i++)
        drt_query_bind_real(&query, reals[i]);
    DRT_RUN(query);
    pass->changed = false;
}

void drt_value_writer_save(DrtValueWriter *self, bool with_opening)
{
    for (uint32_t i = 0; i < self->counters->len; i++) {
        DrtSeriesWriter *series = g_array_index(self->counters, Counter, i).series;
        if (series)
            drt_series_writer_save(series);
    }
    GHashTableIter iter;
    void *item;
    g_hash_table_iter_init(&iter, self->tracks);
    while (g_hash_table_iter_next(&iter, NULL, &item))
        drt_value_block_writer_save(item);

    bool all = with_opening != self->with_opening;
    self->with_opening = with_opening;
    g_hash_table_iter_init(&iter, self->passes);
    while (g_hash_table_iter_next(&iter, NULL, &item)) {
        if (all || ((PassTotal *)item)->changed)
            save_pass(self, item);
    }
}
