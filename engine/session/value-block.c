#include "engine/session/value-block.h"

#include "engine/session/series.h"
#include "engine/session/value-coding.h"

enum {
    RUNS,
    CODES,
    REALS,
    COLUMNS
};

/* A slice of rows, over all counters, is added whole, so that blocks share no event. */
#define SLICE_VALUES 16384
#define COLUMN_BYTES ((size_t)DRT_MAX_COLUMN_VALUES * 10)
#define SLICE_BYTES ((size_t)SLICE_VALUES * 10)

struct DrtValueBlockWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    uint32_t track;
    uint64_t first_index; /* of the block */
    uint64_t run_index;   /* of its last run */
    uint64_t end_index;
    uint8_t *at[COLUMNS];
    uint8_t columns[COLUMNS][COLUMN_BYTES]; /* only the pages that get used take memory */
};

static void begin_block(DrtValueBlockWriter *self)
{
    self->run_index = 0;
    for (uint32_t i = 0; i < COLUMNS; i++)
        self->at[i] = self->columns[i];
}

DrtValueBlockWriter *drt_value_block_writer_new(DrtDatabase *database, DrtPacker *packer,
                                                uint32_t stream, uint32_t track)
{
    DrtValueBlockWriter *self = g_new(DrtValueBlockWriter, 1);
    self->database = database;
    self->packer = packer;
    self->stream = stream;
    self->track = track;
    begin_block(self);
    return self;
}

void drt_value_block_writer_free(DrtValueBlockWriter *self)
{
    g_free(self);
}

void drt_value_block_writer_save(DrtValueBlockWriter *self)
{
    if (self->at[RUNS] == self->columns[RUNS])
        return;
    uint8_t *at[COLUMNS];
    drt_packer_begin(self->packer, at, COLUMNS);
    for (uint32_t i = 0; i < COLUMNS; i++)
        at[i] = mempcpy(at[i], self->columns[i], self->at[i] - self->columns[i]);
    const GByteArray *blob = drt_packer_end(self->packer, at, COLUMNS);
    DrtQuery query = DRT_QUERY(self->database, "INSERT INTO value_blocks VALUES (?,?,?,?,?)",
                               self->stream, self->track, self->first_index, self->end_index);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
    begin_block(self);
}

static void add_run(DrtValueBlockWriter *self, uint64_t first_index, uint32_t count,
                    uint32_t number, const double *values)
{
    if (self->at[RUNS] == self->columns[RUNS])
        self->first_index = first_index;
    drt_put_unsigned(&self->at[RUNS], first_index - self->run_index);
    drt_put_unsigned(&self->at[RUNS], count);
    drt_put_unsigned(&self->at[RUNS], number);
    self->run_index = first_index;
    self->end_index = first_index + count;
    uint8_t *codes = self->at[CODES];
    uint8_t *reals = self->at[REALS];
    for (uint32_t i = 0; i < count; i++)
        drt_put_value(&codes, &reals, values[i]);
    self->at[CODES] = codes;
    self->at[REALS] = reals;
}

void drt_value_block_writer_add(DrtValueBlockWriter *self, uint64_t first_index, uint32_t row_count,
                                const uint32_t *numbers, uint32_t number_count,
                                const double *columns)
{
    uint32_t slice_rows = SLICE_VALUES / number_count;
    for (uint32_t row = 0; row < row_count; row += slice_rows) {
        for (uint32_t i = 0; i < COLUMNS; i++) {
            if (self->at[i] - self->columns[i] + SLICE_BYTES + 16 > COLUMN_BYTES)
                drt_value_block_writer_save(self);
        }
        for (uint32_t i = 0; i < number_count; i++)
            add_run(self, first_index + row, MIN(slice_rows, row_count - row), numbers[i],
                    columns + (size_t)i * row_count + row);
    }
}

bool drt_value_block_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                            GArray *runs, GArray *values)
{
    DrtBlobColumn from[COLUMNS];
    g_array_set_size(runs, 0);
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS))
        return false;
    /* Each takes a byte at least. */
    double *to = (double *)g_array_set_size(values, from[CODES].size_bytes)->data;
    DrtValueRun run = {0};
    while (from[RUNS].at < from[RUNS].size_bytes) {
        run.offset += run.count;
        run.first_index += drt_take_unsigned(&from[RUNS]);
        uint64_t count = drt_take_unsigned(&from[RUNS]);
        uint64_t number = drt_take_unsigned(&from[RUNS]);
        if (count > values->len - run.offset || number >= DRT_FIRST_STREAMING_NUMBER ||
            run.first_index > INT64_MAX)
            return false;
        run.count = count;
        run.number = number;
        g_array_append_val(runs, run);
    }
    for (uint32_t i = 0; i < run.offset + run.count; i++)
        to[i] = drt_take_value(&from[CODES], &from[REALS]);
    return drt_columns_are_spent(from, COLUMNS);
}
