#include "engine/session/values.h"

#include "engine/session/reader.h"
#include "engine/session/value-block.h"

typedef struct {
    uint64_t start_index; /* it answers for the events from here, where it may have no values yet */
    uint64_t end_index;
    GArray *runs;
    GArray *values;
} Block;

struct DrtValueReader {
    DrtSession *session;
    uint32_t stream;
    GHashTable *blocks; /* by track */
};

static void block_free(void *data)
{
    Block *block = data;
    g_array_unref(block->runs);
    g_array_unref(block->values);
    g_free(block);
}

DrtValueReader *drt_value_reader_new(DrtSession *session, uint32_t stream)
{
    DrtValueReader *self = g_new(DrtValueReader, 1);
    *self = (DrtValueReader){session, stream, g_hash_table_new_full(NULL, NULL, NULL, block_free)};
    return self;
}

void drt_value_reader_free(DrtValueReader *self)
{
    g_hash_table_unref(self->blocks);
    g_free(self);
}

/* The first that ends after the event, or NULL. */
static const Block *get_block(DrtValueReader *self, uint32_t track, uint64_t index)
{
    Block *block = g_hash_table_lookup(self->blocks, GUINT_TO_POINTER(track));
    if (block && index >= block->start_index && index < block->end_index)
        return block;
    g_auto(DrtQuery) query =
        DRT_QUERY(&self->session->database,
                  "SELECT first_event, end_event, data FROM value_blocks WHERE stream = ?"
                  " AND track = ? AND end_event > ? ORDER BY end_event LIMIT 1",
                  self->stream, track, index);
    if (!drt_query_step(&query))
        return NULL;
    if (!block) {
        block = g_new(Block, 1);
        block->runs = g_array_new(FALSE, FALSE, sizeof(DrtValueRun));
        block->values = g_array_new(FALSE, FALSE, sizeof(double));
        g_hash_table_insert(self->blocks, GUINT_TO_POINTER(track), block);
    }
    uint64_t first_index = drt_query_read_count(&query);
    block->start_index = MIN(first_index, index);
    block->end_index = drt_query_read_count(&query);
    size_t size_bytes;
    const void *blob = drt_query_read_blob(&query, &size_bytes);
    if (block->end_index > index && drt_value_block_unpack(self->session->unpacker, blob,
                                                           size_bytes, block->runs, block->values))
        return block;
    block->end_index = 0;
    drt_session_fail_damaged(self->session);
    return NULL;
}

static uint32_t count_runs_before(const GArray *runs, uint64_t index)
{
    uint32_t low = 0;
    for (uint32_t high = runs->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const DrtValueRun *run = &g_array_index(runs, DrtValueRun, middle);
        if (run->first_index + run->count <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void drt_value_reader_read(DrtValueReader *self, uint32_t track, uint64_t first_index,
                           uint32_t count, double *const *columns, size_t offset)
{
    uint64_t end_index = first_index + count;
    const Block *block;
    for (uint64_t index = first_index; index < end_index && (block = get_block(self, track, index));
         index = block->end_index) {
        for (uint32_t i = count_runs_before(block->runs, index); i < block->runs->len; i++) {
            const DrtValueRun *run = &g_array_index(block->runs, DrtValueRun, i);
            uint64_t start = MAX(run->first_index, first_index);
            uint64_t end = MIN(run->first_index + run->count, end_index);
            if (start >= end_index)
                break;
            if (columns[run->number] && start < end)
                memcpy(
                    columns[run->number] + offset + (start - first_index),
                    &g_array_index(block->values, double, run->offset + start - run->first_index),
                    (end - start) * sizeof(double));
        }
    }
}

DrtSampleTotal drt_session_read_pass_values(DrtSession *session, uint32_t stream, uint32_t pass,
                                            uint32_t number)
{
    g_auto(DrtQuery) query =
        DRT_QUERY(&session->database,
                  "SELECT min, max, v.executions, total, elapsed_ns, area FROM pass_values v"
                  " CROSS JOIN passes p ON p.stream = v.stream AND p.id = pass"
                  " WHERE v.stream = ?1 AND counter = ?2 AND ?3 IN (id, merged_into)",
                  stream, number, pass);
    DrtSampleTotal sum = DRT_NO_SAMPLES;
    while (drt_query_step(&query)) {
        DrtSampleTotal total = {.min = drt_query_read_real(&query)};
        total.max = drt_query_read_real(&query);
        total.samples = drt_query_read_real(&query);
        total.sum = drt_query_read_real(&query);
        total.elapsed_ns = drt_query_read_real(&query);
        total.area = drt_query_read_real(&query);
        drt_sample_total_add(&sum, &total, 1);
    }
    return sum;
}

typedef struct {
    uint32_t index;
    double begun;   /* the area of the passes that begin in it */
    double resumed; /* that of a pass that began earlier, and goes on in it */
} Holder;

static void close_holder(Holder *open, uint32_t depth, double *pixels)
{
    const Holder *holder = &open[depth];
    double area = holder->begun + holder->resumed;
    pixels[holder->index] = area > 0 ? area : NAN;
    if (!depth)
        return;
    Holder *parent = &open[depth - 1];
    if (parent->begun + parent->resumed == 0)
        parent->resumed = holder->resumed;
    parent->begun += holder->begun;
}

void drt_count_pixels(const DrtEvent *events, size_t stride_bytes, uint32_t count, double *pixels)
{
    Holder open[DRT_MAX_DEPTH];
    uint32_t depth = 0;
    uint32_t pass_depth = DRT_MAX_DEPTH;
    for (uint32_t i = 0; i < count; i++) {
        const DrtEvent *event = (const DrtEvent *)((const char *)events + i * stride_bytes);
        if (event->depth > pass_depth) {
            pixels[i] = pixels[i - 1];
            continue;
        }
        pass_depth = DRT_MAX_DEPTH;
        while (depth > event->depth)
            close_holder(open, --depth, pixels);
        open[depth++] = (Holder){i};

        const DrtEvent *next = (const DrtEvent *)((const char *)event + stride_bytes);
        if (event->kind == DRT_KIND_PASS) {
            double area = (double)event->args[DRT_PASS_WIDTH] * event->args[DRT_PASS_HEIGHT];
            *(event->flags & DRT_EVENT_CONTINUED ? &open[depth - 1].resumed
                                                 : &open[depth - 1].begun) = area;
            pass_depth = event->depth;
            close_holder(open, --depth, pixels);
        } else if (event->flags & DRT_EVENT_OTHER_MODE &&
                   (i + 1 == count || next->depth <= event->depth)) {
            open[depth - 1].begun = NAN;
        }
    }
    while (depth)
        close_holder(open, --depth, pixels);
}
