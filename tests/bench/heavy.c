#include "tests/bench/heavy.h"

#include "tests/bench/median.h"

#include <csv.h>
#include <glib.h>
#include <math.h>
#include <string.h>

/* In the events table. */
#define COLUMN_KIND 3
#define COLUMN_DURATION 7

typedef struct {
    const Shape *shape;
    uint32_t warm_up;
    uint32_t column;
    bool in_draw;
    uint64_t draws; /* in the rows before */
    GArray *durations_ns;
} Search;

static void read_cell(void *text, size_t length, void *data)
{
    Search *search = data;
    uint32_t column = search->column++;
    if (column == COLUMN_KIND)
        search->in_draw = g_strcmp0(text, "draw") == 0;
    if (column == COLUMN_DURATION && search->in_draw && length > 0 &&
        search->draws % search->shape->commands == search->shape->heavy_index &&
        search->draws / search->shape->commands >= search->warm_up) {
        double duration_ns = g_ascii_strtod(text, NULL);
        g_array_append_val(search->durations_ns, duration_ns);
    }
}

static void end_row(int terminator, void *data)
{
    Search *search = data;
    search->draws += search->in_draw;
    search->in_draw = false;
    search->column = 0;
}

double heavy_median_ns(const char *csv, const Shape *shape, uint32_t warm_up, uint32_t frames)
{
    g_autoptr(GArray) durations_ns = g_array_new(FALSE, FALSE, sizeof(double));
    Search search = {.shape = shape, .warm_up = warm_up, .durations_ns = durations_ns};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_parse(&parser, csv, strlen(csv), read_cell, end_row, &search);
    csv_fini(&parser, read_cell, end_row, &search);
    csv_free(&parser);
    return durations_ns->len == frames ? median((double *)durations_ns->data, frames) : NAN;
}
