#include "engine/agent/tally.h"

#include <math.h>
#include <string.h>

/* No reading has reached the row yet. */
#define NOTHING (-INFINITY)

void drt_tally_finish(DrtTally *tally)
{
    drt_array_finish(&tally->columns);
    drt_array_finish(&tally->tail);
    drt_array_finish(&tally->parents);
    drt_array_finish(&tally->places);
    drt_array_finish(&tally->reading);
}

static size_t find_column(const DrtTally *tally, uint32_t number)
{
    size_t column = 0;
    while (column < tally->columns.count && tally->columns.at[column].number != number)
        column++;
    return column;
}

const double *drt_tally_find_column(const DrtTally *tally, uint32_t number)
{
    size_t column = find_column(tally, number);
    return column < tally->columns.count ? tally->values + column * tally->row_count : NULL;
}

static bool gather_columns(DrtTally *tally, const DrtSubmission *submission)
{
    const DrtCounterPass *last = NULL;
    for (size_t i = 0; i < submission->parts.count; i++) {
        const DrtCounterPass *pass = submission->parts.at[i].recording->state.options.counter_pass;
        for (size_t j = 0; pass && pass != last && j < pass->counters.count; j++) {
            if (find_column(tally, pass->counters.at[j].number) == tally->columns.count &&
                !drt_array_push(&tally->columns, pass->counters.at[j]))
                return false;
        }
        last = pass;
    }
    return tally->columns.count;
}

static bool make_room(DrtTally *tally, size_t rows)
{
    size_t columns = tally->columns.count;
    size_t numbers_bytes = DRT_ALIGN8(columns * sizeof(uint32_t));
    if (rows * columns > (DRT_MAX_MESSAGE_BYTES - 65536) / sizeof(double) ||
        !drt_array_add(&tally->tail, numbers_bytes + rows * columns * sizeof(double)) ||
        !drt_array_add(&tally->parents, rows) || !drt_array_add(&tally->places, columns) ||
        !drt_array_add(&tally->reading, columns))
        return false;

    uint32_t *numbers = memset(tally->tail.at, 0, numbers_bytes);
    for (size_t i = 0; i < columns; i++)
        numbers[i] = tally->columns.at[i].number;
    tally->row_count = rows;
    tally->values = (double *)(tally->tail.at + numbers_bytes);
    for (size_t i = 0; i < rows * columns; i++)
        tally->values[i] = NOTHING;
    return true;
}

static void add(double *total, double value, bool is_sum)
{
    if (*total == NOTHING)
        *total = value;
    else if (value != NOTHING)
        *total = is_sum ? *total + value : NAN;
}

/* Leaves in `places`, for each column, its index in `reading` or UINT32_MAX. */
static void take_reading(DrtTally *tally, const DrtSubmission *submission,
                         const DrtReading *reading, DrtReadCounters read)
{
    const DrtPart *part = &submission->parts.at[reading->part];
    const DrtCounterPass *pass = part->recording->state.options.counter_pass;
    if (reading->index == DRT_NO_SLOT)
        pass = NULL;
    if (pass != tally->pass || !pass) {
        memset(tally->places.at, 0xff, tally->places.count * sizeof *tally->places.at);
        for (size_t i = 0; pass && i < pass->counters.count; i++)
            tally->places.at[find_column(tally, pass->counters.at[i].number)] = i;
    }
    tally->pass = pass;
    if (pass)
        read(submission, part, reading->index, tally->reading.at);
}

static double get_read_value(const DrtTally *tally, size_t column)
{
    uint32_t place = tally->places.at[column];
    return place == UINT32_MAX ? NAN : tally->reading.at[place];
}

/* Children come after their parent, so going backwards each row is whole when it is reached. */
static void add_up(DrtTally *tally, const DrtTree *tree, const DrtSubmission *submission,
                   DrtReadCounters read)
{
    size_t totals = tree->totals.count;
    for (size_t row = tally->row_count; row-- > 0;) {
        bool has_total = totals && tree->totals.at[totals - 1].event == row;
        if (has_total)
            take_reading(tally, submission, &tree->totals.at[--totals], read);
        for (size_t column = 0; column < tally->columns.count; column++) {
            double *values = tally->values + column * tally->row_count;
            bool is_sum = tally->columns.at[column].is_sum;
            if (has_total && !isnan(get_read_value(tally, column)))
                values[row] = get_read_value(tally, column);
            if (row)
                add(&values[tally->parents.at[row]], values[row], is_sum);
            /* A submit of barriers alone adds nothing to its frame. */
            if (values[row] == NOTHING)
                values[row] = is_sum && !row ? 0 : NAN;
        }
    }
}

bool drt_tally_build(DrtTally *tally, const DrtTree *tree, const DrtSubmission *submission,
                     DrtReadCounters read)
{
    tally->columns.count = tally->parents.count = tally->places.count = tally->reading.count = 0;
    drt_array_clear(&tally->tail);
    tally->pass = NULL;
    bool has_columns = gather_columns(tally, submission);
    tally->is_too_large = has_columns && !make_room(tally, tree->events.count);
    if (!has_columns || tally->is_too_large) {
        tally->columns.count = 0;
        return false;
    }

    uint32_t path[DRT_MAX_DEPTH + 1] = {0};
    for (size_t row = 0; row < tally->row_count; row++) {
        tally->parents.at[row] = path[tree->events.at[row].depth];
        path[tree->events.at[row].depth + 1] = row;
    }
    for (size_t i = 0; i < tree->readings.count; i++) {
        const DrtReading *reading = &tree->readings.at[i];
        take_reading(tally, submission, reading, read);
        for (size_t column = 0; column < tally->columns.count; column++)
            add(&tally->values[column * tally->row_count + reading->event],
                get_read_value(tally, column), tally->columns.at[column].is_sum);
    }
    add_up(tally, tree, submission, read);
    return true;
}
