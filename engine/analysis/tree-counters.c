#include "engine/analysis/tree-counters.h"

#include "engine/analysis/counter-reader.h"
#include "engine/counters/formula.h"
#include "engine/session/events.h"
#include "engine/session/values.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

/* Further off, a scene has changed too much for a match to mean much. */
#define MAX_DISTANCE 32

typedef struct {
    DrtTreeCounters public;
    GPtrArray *owned;
} TreeCounters;

/* A measured discrete counter on the tree's rows, with the time and area that it was measured at.
 */
typedef struct {
    uint32_t counter;
    const DrtStoredCounter *stored;
    double *values;
    /* These three are NULL while all values are the tree's own. */
    uint32_t *frames;
    double *elapsed_ns;
    double *pixels;
    bool is_settled; /* a frame was found that has all of it */
} Input;

typedef struct {
    DrtSession *session;
    DrtCounters *counters;
    DrtTree *tree;
    DrtValueReader *reader;
    GPtrArray *scratch;
    GArray *inputs;
    double *elapsed_ns;
    double *pixels;
} Loader;

static void tree_counters_clear(void *data)
{
    TreeCounters *self = data;
    drt_tree_unref(self->public.tree);
    drt_counters_unref(self->public.counters);
    g_ptr_array_unref(self->owned);
}

DrtTreeCounters *drt_tree_counters_ref(DrtTreeCounters *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_tree_counters_unref(DrtTreeCounters *self)
{
    g_atomic_rc_box_release_full(self, tree_counters_clear);
}

static void *own(GPtrArray *owner, void *memory)
{
    g_ptr_array_add(owner, memory);
    return memory;
}

static double *new_column(GPtrArray *owner, const DrtTree *tree)
{
    double *column = own(owner, g_new(double, tree->node_count + 1));
    for (uint32_t i = 0; i < tree->node_count; i++)
        column[i] = NAN;
    return column;
}

static double get_elapsed(const DrtNode *node)
{
    return node->event.duration_ns == DRT_UNMEASURED ? NAN : (double)node->event.duration_ns;
}

static double *count_pixels(GPtrArray *owner, const DrtTree *tree)
{
    double *pixels = new_column(owner, tree);
    if (tree->node_count)
        drt_count_pixels(&tree->nodes->event, sizeof(DrtNode), tree->node_count, pixels);
    return pixels;
}

/* `columns` is by number. */
static void read_values(Loader *self, const DrtTree *tree, double *const *columns)
{
    for (uint32_t first = 0, end = 0; first < tree->node_count; first = end) {
        DrtEventRef ref = tree->nodes[first].ref;
        while (end < tree->node_count && tree->nodes[end].ref.track == ref.track)
            end = tree->nodes[end].end;
        drt_value_reader_read(self->reader, ref.track, ref.index, end - first, columns, first);
    }
}

static Input *find_input(const Loader *self, uint32_t counter)
{
    for (uint32_t i = 0; i < self->inputs->len; i++) {
        if (g_array_index(self->inputs, Input, i).counter == counter)
            return &g_array_index(self->inputs, Input, i);
    }
    return NULL;
}

static double read_frame_value(const Loader *self, uint32_t counter, const DrtFrame *frame)
{
    g_autoptr(DrtCounterReader) reader =
        drt_counter_reader_new(self->counters, self->session, counter);
    return drt_counter_reader_get_frame(reader, frame);
}

static bool is_streaming(const DrtCounters *counters, uint32_t counter)
{
    return drt_catalogue_get(counters->catalogue, counter)->traits.sampling ==
           DRT_SAMPLING_STREAMING;
}

static void read_inputs(Loader *self, const uint32_t *wanted, uint32_t wanted_count)
{
    g_autofree double **columns = g_new0(double *, DRT_FIRST_STREAMING_NUMBER);
    for (uint32_t i = 0; i < wanted_count; i++) {
        uint32_t count;
        const uint32_t *inputs =
            drt_catalogue_get_inputs(self->counters->catalogue, wanted[i], &count);
        for (uint32_t j = 0; j < count && !is_streaming(self->counters, wanted[i]); j++) {
            if (find_input(self, inputs[j]))
                continue;
            Input input = {inputs[j], drt_counters_get_stored(self->counters, inputs[j]),
                           new_column(self->scratch, self->tree)};
            input.is_settled = !input.stored->has_values || input.stored->rotation == 1 ||
                               !isnan(read_frame_value(self, input.counter, &self->tree->frame));
            columns[input.stored->number] = input.values;
            g_array_append_val(self->inputs, input);
        }
    }
    if (self->inputs->len)
        read_values(self, self->tree, columns);
}

static bool is_sought(const Input *input, uint32_t distance)
{
    /* A buffer may be submitted a frame or two after it was recorded, hence a second turn. */
    return !input->is_settled && distance <= 2 * input->stored->rotation;
}

static void begin_borrowing(Loader *self, Input *input)
{
    uint32_t count = self->tree->node_count;
    input->frames = own(self->scratch, g_new(uint32_t, count));
    input->elapsed_ns = own(self->scratch, g_memdup2(self->elapsed_ns, count * sizeof(double)));
    input->pixels = own(self->scratch, g_memdup2(self->pixels, count * sizeof(double)));
    for (uint32_t i = 0; i < count; i++)
        input->frames[i] = self->tree->frame.number;
}

/* Fills the rows that have no value yet from their matches in another frame. */
static void borrow(Loader *self, uint32_t frame, uint32_t distance)
{
    g_autoptr(DrtTree) other =
        drt_tree_load(self->session, self->tree->stream, frame, DRT_TREE_GPU, NULL);
    if (!other)
        return;
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    double **columns = own(scratch, g_new0(double *, DRT_FIRST_STREAMING_NUMBER));
    Input *inputs = (Input *)self->inputs->data;
    DRT_FOR_EACH (Input, input, inputs, self->inputs->len) {
        if (is_sought(input, distance))
            columns[input->stored->number] = new_column(scratch, other);
    }
    read_values(self, other, columns);
    const uint32_t *matches = own(scratch, drt_tree_match(self->tree, other));
    const double *pixels = count_pixels(scratch, other);
    /* A frame of another sort, such as an upload, does not end the search. */
    uint32_t matched = 0;
    for (uint32_t i = 0; i < self->tree->node_count; i++)
        matched += matches[i] != DRT_NO_NODE;
    bool is_alike = matched > self->tree->node_count / 2;

    DRT_FOR_EACH (Input, input, inputs, self->inputs->len) {
        const double *values = columns[input->stored->number];
        for (uint32_t i = 0; values && i < self->tree->node_count; i++) {
            if (!isnan(input->values[i]) || matches[i] == DRT_NO_NODE || isnan(values[matches[i]]))
                continue;
            if (!input->frames)
                begin_borrowing(self, input);
            input->values[i] = values[matches[i]];
            input->frames[i] = frame;
            input->elapsed_ns[i] = get_elapsed(&other->nodes[matches[i]]);
            input->pixels[i] = pixels[matches[i]];
        }
        if (values && is_alike)
            input->is_settled = !isnan(read_frame_value(self, input->counter, &other->frame));
    }
}

static bool is_any_sought(const Loader *self, uint32_t distance)
{
    for (uint32_t i = 0; i < self->inputs->len; i++) {
        if (is_sought(&g_array_index(self->inputs, Input, i), distance))
            return true;
    }
    return false;
}

/* The nearest first, and of two the earlier, which a live session already has. */
static void merge_passes(Loader *self)
{
    const DrtStream *stream = drt_session_get_stream(self->session, self->tree->stream, NULL);
    for (uint32_t step = 0; step < 2 * MAX_DISTANCE && self->tree->node_count; step++) {
        uint32_t distance = step / 2 + 1;
        uint32_t frame = self->tree->frame.number + (step % 2 ? distance : -distance);
        if (frame < drt_frame_list_get_length(stream->frames) && is_any_sought(self, distance))
            borrow(self, frame, distance);
    }
}

static void note_frames(const Loader *self, TreeCounters *result, DrtCounterColumn *column,
                        const uint32_t *counters, uint32_t count)
{
    bool is_borrowed = false;
    for (uint32_t i = 0; i < count; i++)
        is_borrowed |= find_input(self, counters[i])->frames != NULL;
    if (!is_borrowed)
        return;
    const DrtTree *tree = self->tree;
    DrtSourceFrames *ranges = own(result->owned, g_new(DrtSourceFrames, tree->node_count));
    column->value_frames = ranges;
    for (uint32_t node = 0; node < tree->node_count; node++)
        ranges[node] = (DrtSourceFrames){UINT32_MAX, 0};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *frames = find_input(self, counters[i])->frames;
        for (uint32_t node = 0; node < tree->node_count; node++) {
            const uint32_t frame = frames ? frames[node] : tree->frame.number;
            ranges[node].first = MIN(ranges[node].first, frame);
            ranges[node].last = MAX(ranges[node].last, frame);
        }
    }
}

static void evaluate(Loader *self, TreeCounters *result, DrtCounterColumn *column, double *values)
{
    uint32_t count;
    const uint32_t *counters =
        drt_catalogue_get_inputs(self->counters->catalogue, column->counter, &count);
    g_autofree const double **inputs = g_new(const double *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = find_input(self, counters[i])->values;
    const Input *lead = count ? find_input(self, counters[0]) : &(Input){0};
    DrtFormulaColumns columns = {inputs, lead->frames ? lead->elapsed_ns : self->elapsed_ns,
                                 lead->frames ? lead->pixels : self->pixels,
                                 self->tree->node_count};
    drt_catalogue_evaluate(self->counters->catalogue, column->counter, &columns, values);
    note_frames(self, result, column, counters, count);
}

static void attribute(Loader *self, uint32_t counter, double *values)
{
    g_autoptr(DrtCounterReader) reader =
        drt_counter_reader_new(self->counters, self->session, counter);
    for (uint32_t i = 0; i < self->tree->node_count; i++) {
        const DrtEvent *event = &self->tree->nodes[i].event;
        if (event->kind <= DRT_KIND_PASS && event->start_ns != DRT_UNMEASURED)
            values[i] = drt_counter_reader_attribute(reader, event->start_ns,
                                                     event->start_ns + event->duration_ns);
    }
}

DrtTreeCounters *drt_tree_counters_load(DrtSession *session, DrtCounters *counters, DrtTree *tree,
                                        const uint32_t *wanted, uint32_t wanted_count,
                                        GError **error)
{
    g_return_val_if_fail(tree->stream == counters->stream, NULL);
    TreeCounters *self = g_atomic_rc_box_new0(TreeCounters);
    self->owned = g_ptr_array_new_with_free_func(g_free);
    DrtCounterColumn *columns = own(self->owned, g_new0(DrtCounterColumn, wanted_count + 1));
    self->public =
        (DrtTreeCounters){drt_tree_ref(tree), drt_counters_ref(counters), columns, wanted_count};
    g_autoptr(DrtTreeCounters) result = &self->public;

    g_autoptr(DrtValueReader) reader = drt_value_reader_new(session, tree->stream);
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    Loader loader = {session, counters, tree, reader, scratch, inputs};
    loader.pixels = count_pixels(scratch, tree);
    loader.elapsed_ns = new_column(scratch, tree);
    for (uint32_t i = 0; i < tree->node_count; i++)
        loader.elapsed_ns[i] = get_elapsed(&tree->nodes[i]);

    drt_session_begin(session);
    read_inputs(&loader, wanted, wanted_count);
    merge_passes(&loader);
    for (uint32_t i = 0; i < wanted_count; i++) {
        double *values = new_column(self->owned, tree);
        columns[i] = (DrtCounterColumn){wanted[i], values,
                                        read_frame_value(&loader, wanted[i], &tree->frame)};
        if (is_streaming(counters, wanted[i]))
            attribute(&loader, wanted[i], values);
        else
            evaluate(&loader, self, &columns[i], values);
    }
    return drt_session_end(session, error) ? g_steal_pointer(&result) : NULL;
}

const DrtCounterColumn *drt_tree_counters_find(const DrtTreeCounters *values, const char *id)
{
    uint32_t index = values ? drt_catalogue_find_id(values->counters->catalogue, id) : 0;
    for (uint32_t i = 0; values && i < values->column_count; i++) {
        if (values->columns[i].counter == index)
            return &values->columns[i];
    }
    return NULL;
}

char *drt_tree_counters_dup_origin(const DrtTreeCounters *values, const DrtCounterColumn *column,
                                   uint32_t node)
{
    if (!column->value_frames || isnan(column->values[node]))
        return NULL;
    uint32_t first = column->value_frames[node].first;
    uint32_t last = column->value_frames[node].last;
    if (first != last)
        return g_strdup_printf(_("frames %u–%u"), first, last);
    return first == values->tree->frame.number ? NULL : g_strdup_printf(_("frame %u"), first);
}
